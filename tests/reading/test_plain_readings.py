"""Files that a careful reader would not ask about, whatever their names and layout."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import evalaudit
from tests.helpers import asked, estimates

SCORES = [0.61, 0.66, 0.63, 0.64, 0.71]
OTHERS = [0.52, 0.58, 0.55, 0.51, 0.59]
BOTH = approx([0.65, 0.55])
TRUTH = np.arange(40) % 10 + 0.5


def summary(**columns):
    return evalaudit.summarize(pd.DataFrame(columns))


def test_days_that_have_no_truth_yet_are_left_out():
    table = pd.DataFrame({"actual": [*TRUTH, np.nan], "predicted": [*TRUTH + 2, 9.5]})
    result = evalaudit.summarize(table)
    assert (estimates(result), result.models[0].n) == ([approx(2)], 40)
    assert "1 row left out: not selected" in result.data["notes"]
    assert asked(evalaudit.summarize, table, gate_at="3") == [{"missing": "drop"}]


def test_a_missing_prediction_is_not_left_out_along_with_them():
    table = pd.DataFrame({"actual": [*TRUTH, np.nan], "predicted": [np.nan, *TRUTH[1:], 9.5]})
    assert asked(evalaudit.summarize, table) == [{"missing": "drop"}]


@pytest.mark.parametrize("column", ["Methode", "método", "模型"])
def test_the_models_column_may_be_named_in_another_language(column):
    columns = {"Bild": list("vwxyz") * 2, column: ["p"] * 5 + ["q"] * 5, "dice": SCORES + OTHERS}
    assert estimates(summary(**columns)) == BOTH


def test_a_setting_of_a_fold_table_is_not_taken_for_its_examples():
    settings = {"classifier": np.repeat(["svm", "knn"], 10), "blocking": [*"aaaaabbbbb"] * 2}
    result = summary(**settings, fold=[*range(5)] * 4, auc=(SCORES + OTHERS) * 2)
    assert estimates(result) == approx([0.65, 0.55] * 2)


def test_the_real_numbers_of_a_fold_table_are_its_scores():
    result = summary(fold=range(5), n_train=90, lr=0.1, valence_ccc=SCORES, arousal_ccc=OTHERS)
    assert estimates(result) == BOTH


@pytest.mark.parametrize("names", [("cnn", "svm"), ("CNN_macroF1", "RF_macroF1")])
def test_a_row_a_subject_may_have_a_column_a_model(names):
    result = summary(subject=[2, 4, 5, 8, 9], **dict(zip(names, (SCORES, OTHERS), strict=True)))
    assert [model.name for model in result.models] == list(names)
    assert estimates(result) == BOTH


def test_the_probabilities_of_several_models_are_no_scores():
    with pytest.raises(evalaudit.InputError):
        summary(id=[2, 4, 5, 8, 9], cnn=SCORES, svm=OTHERS)


def test_a_second_metric_that_one_fold_lacks_is_not_scored():
    result = summary(fold=range(5), accuracy=SCORES, roc_auc=[np.nan, *OTHERS[1:]])
    assert estimates(result) == approx([0.65])
    assert "not scored: 'roc_auc'" in result.data["notes"]
    with pytest.raises(evalaudit.InputError, match="blank"):
        summary(fold=range(5), accuracy=[np.nan, *SCORES[1:]], roc_auc=OTHERS)


def test_a_second_metric_that_one_model_lacks_is_not_scored():
    rows = {"model": ["p"] * 5 + ["q"] * 5, "id": [*range(5)] * 2}
    assert estimates(summary(**rows, mae=SCORES + OTHERS, coverage=[np.nan] * 5 + OTHERS)) == BOTH


def test_a_baseline_does_not_hide_the_model_beside_it():
    result = summary(y_observed=TRUTH, y_loocv=TRUTH + 0.25, y_baseline=5.1)
    assert {model.name for model in result.models} == {"y_loocv", "y_baseline"}


def test_small_counts_are_quantities_and_small_codes_are_classes():
    truth, guess = np.arange(40) % 8, (np.arange(40) + 1) % 8
    assert summary(true_count=truth, predicted_count=guess).models[0].metric == "rmse"
    assert summary(true_digit=truth, predicted_digit=guess).models[0].metric == "accuracy"


def test_a_sample_id_that_recurs_numbers_the_draws():
    result = summary(problem_id=np.arange(40) // 2, sample_id=[0, 1] * 20, passed=TRUTH > 4)
    assert (result.models[0].n, estimates(result)) == (20, [approx(0.6)])


def test_a_measure_is_not_offered_as_what_tells_repeats_apart():
    table = pd.DataFrame({"id": [0, 1, 2] * 2, "wer_raw": [0.1] * 3 + [0.2] * 3, "wer": 0.3})
    assert asked(evalaudit.summarize, table) == [{"repeats": True}]


@pytest.mark.parametrize(
    "own",
    [
        lambda scores: {"r_mean": 0.6, "r_per_seed": scores, "seeds": [7, 8, 9, 10, 11]},
        lambda scores: {"mean": 0.6, "per_seed": dict(zip("12345", scores, strict=True))},
    ],
)
def test_each_model_may_hold_its_scores_by_seed(write, own):
    result = evalaudit.summarize(write("a.json", json.dumps({"p": own(SCORES), "q": own(OTHERS)})))
    assert (estimates(result), result.models[0].runs) == (BOTH, 5)


def test_runs_under_their_seeds_may_be_followed_by_a_summary(write):
    runs = {str(seed): {"seed": seed, "acc": score} for seed, score in enumerate(SCORES)}
    file = write("a.json", json.dumps(runs | {"summary": {"mean": 0.65}}))
    assert estimates(evalaudit.summarize(file)) == approx([0.65])


def test_a_list_for_each_test_holds_its_trials(write):
    tests = {f"adds {thing}": [{"pass": True}, {"pass": thing < "d"}] for thing in "abcdef"}
    result = evalaudit.summarize(write("a.json", json.dumps(tests)))
    assert (result.models[0].n, estimates(result)) == (6, [0.75])


def test_questions_that_go_by_their_documents_id_are_clustered_by_it():
    questions = [f"what does part {k} say?" for k in range(40)]
    result = summary(id=[f"doc {k // 2}" for k in range(40)], question=questions, passed=TRUTH > 4)
    assert (result.models[0].n, result.models[0].clusters) == (40, 20)


def test_an_error_column_shows_that_a_score_is_the_truth():
    truth, guess = np.arange(40) * 7 % 40 + 20, 90 - np.arange(40) % 7
    result = summary(benchmark_score=truth, llm_predicted=guess, abs_error=guess - truth)
    assert estimates(result) == approx([np.sqrt(np.mean((guess - truth) ** 2))])


def test_results_inside_a_summary_are_rows(write):
    rows = [{"query": f"q{k}", "mrr": score} for k, score in enumerate(SCORES)]
    document = {"summary": {"mrr": 0.65, "detailed_results": rows}, "gaps": {"a": {"mean": 1}}}
    assert estimates(evalaudit.summarize(write("a.json", json.dumps(document)))) == approx([0.65])


def test_a_conversation_that_some_rows_lack_is_no_cluster():
    said = ["", *(f"user: how is number {k} made?" for k in range(4))]
    assert estimates(summary(conversation=said, overall_score=SCORES)) == approx([0.65])


def test_ragas_metrics_that_agree_on_every_row_are_both_reported():
    texts = {"user_input": list("abcde"), "retrieved_contexts": "[]"}
    assert estimates(summary(**texts, context_recall=SCORES, faithfulness=SCORES)) == approx(
        [0.65] * 2
    )


def test_a_switch_that_gives_each_question_twice_names_the_systems():
    result = summary(id=[*range(5)] * 2, has_context=[True] * 5 + [False] * 5, f1=SCORES + OTHERS)
    assert estimates(result) == BOTH


def test_whole_numbers_that_recur_and_are_nearly_right_are_quantities():
    truth = np.arange(400) % 60
    assert summary(y_true=truth, y_pred=truth + 2).models[0].metric == "rmse"
    assert summary(y_true=truth, y_pred=truth * 7 % 60).models[0].metric == "accuracy"


def test_a_line_inside_a_long_cell_is_not_taken_for_the_header(write):
    reply = "First, think.\n| Label | Score |\n| high | 3 |\nIt is so."
    table = pd.DataFrame({"topic": list("abcde"), "reply": reply, "bleu_4": SCORES})
    assert estimates(evalaudit.summarize(write("a.csv", table))) == approx([0.65])


def test_a_measure_in_mixed_case_is_one_word():
    assert estimates(summary(ImageID=range(5), IoU_yoloV3=SCORES, IoU_yoloV2=OTHERS)) == BOTH


@pytest.mark.parametrize("form", ["[[ {}]]", "tensor({}, device='cuda:0')", "np.float32({})"])
def test_numbers_may_be_saved_inside_their_arrays(form):
    result = summary(actual=list(map(form.format, TRUTH)), pred=list(map(form.format, TRUTH + 2)))
    assert estimates(result) == approx([2])


def test_transcripts_without_their_punctuation_are_scored_and_it_is_said():
    said = [f"The {thing} sat on the mat" for thing in ("cat", "dog", "hen", "fox")]
    columns = {"audio": list("abcd"), "reference": [f"{text}." for text in said]}
    result = summary(**columns, prediction=said)
    assert estimates(result) == approx([1 / 6])
    assert "punctuation counts" in result.data["notes"][0]
    shouted = pd.DataFrame(columns | {"prediction": [text.upper() for text in said]})
    assert asked(evalaudit.summarize, shouted)[0] == {"metric": ["wer"]}


def test_a_question_that_comes_twice_does_not_hide_the_systems():
    questions = [f"what is number {max(k, 1)}?" for k in range(20)] * 2
    result = summary(mode=np.repeat(["dense", "sparse"], 20), question=questions, hit=TRUTH > 4)
    assert [model.name for model in result.models] == ["dense", "sparse"]


def test_a_sample_index_with_different_questions_numbers_examples():
    places = {"dataset_id": np.repeat(["sums", "logic"], 20), "sample_index": [*range(20)] * 2}
    result = summary(**places, question=[f"why {k}?" for k in range(40)], correct=TRUTH > 4)
    assert result.models[0].n == 40


def test_latency_is_not_the_score_while_the_grades_are_blank():
    with pytest.raises(evalaudit.InputError, match="blank"):
        summary(id=range(5), latency_sec=SCORES, correctness_score=[None] * 5)


def test_a_row_for_each_model_key_is_not_averaged():
    with pytest.raises(evalaudit.InputError, match="overall score"):
        summary(model_key=["capable", "cheap"], ndcg=SCORES[:2])


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ({"SVM": SCORES, "RF": OTHERS}, BOTH),
        ({"fold_accuracies": SCORES, "mean_accuracy": 65.0, "epochs": [9, 9]}, approx([0.65])),
        (
            {"p": {"f1": {"per_fold": SCORES}}, "q": {"f1": {"per_fold": OTHERS}}, "tests": {}},
            BOTH,
        ),
    ],
)
def test_short_lists_of_scores_are_folds(write, document, expected):
    result = evalaudit.summarize(write("a.json", json.dumps(document)))
    assert estimates(result) == expected
    assert "one score per fold" in result.data["notes"]


def test_two_lists_about_the_same_questions_are_one_table(write):
    lists = {
        name: [{"question": f"q{k}", name: score} for k, score in enumerate(scores)]
        for name, scores in (("recall", SCORES), ("word_overlap", OTHERS))
    }
    assert estimates(evalaudit.summarize(write("a.json", json.dumps(lists)))) == BOTH


def test_a_few_amounts_with_their_errors_are_quantities():
    truth, guess = np.arange(40) % 4 * 5, np.arange(40) % 5 * 5
    result = summary(actual_tip=truth, predicted_tip=guess, error=guess - truth)
    assert result.models[0].metric == "rmse"


def test_graded_sentences_need_not_match_their_short_references():
    said = [f"It came to about {k} billion in all" for k in range(5)]
    result = summary(expected=[f"${k}bn" for k in range(5)], actual=said, correctness=SCORES)
    assert estimates(result) == approx([0.65])


def test_a_count_does_not_outrank_a_suite_that_all_passed():
    assert estimates(summary(id=list("abcde"), passed=True, recs=[2, 3, 2, 5, 4])) == [1]


def test_the_day_befores_truth_is_not_the_truth():
    truths = {"real_close": TRUTH, "lagged_real_close": np.roll(TRUTH, 1)}
    result = summary(**truths, wide_predicted=TRUTH + 1, deep_predicted=TRUTH + 2)
    assert estimates(result) == approx([1, 2])


def test_classes_may_be_printed_as_arrays():
    result = summary(predicted=["[0.]", "[1.]"] * 2, actual=["[0]", "[1]", "[1]", "[1]"])
    assert (result.models[0].metric, estimates(result)) == ("accuracy", [0.75])


def test_whole_degrees_are_quantities_and_ratings_out_of_ten_are_not():
    for top, metric in ((20, "rmse"), (10, "accuracy")):
        truth = np.arange(400) % (top + 1)
        result = summary(y_true=truth, y_pred=(truth + np.arange(400) % 5 - 2).clip(0, top))
        assert result.models[0].metric == metric


@pytest.mark.parametrize("name", ["judge_pass", "is_answer_correct", "overall_passed"])
def test_a_verdict_is_better_higher_whoever_gave_it(name):
    assert summary(id=range(40), **{name: TRUTH > 4}).models[0].metric == "accuracy"


def test_two_columns_for_one_class_are_refused():
    table = pd.DataFrame({"label": list("xy") * 2, "prob_x": 0.2, "prob_X": 0.3, "prob_y": 0.5})
    with pytest.raises(evalaudit.InputError, match="spelled in two ways"):
        evalaudit.summarize(table, metric="auc")


@pytest.mark.parametrize("role", ["score", "prediction"])
def test_a_marker_beside_two_named_classes_is_offered_as_an_auc(role):
    table = pd.DataFrame({"outcome": np.where(TRUTH > 6, "Poor", "Good"), "marker": TRUTH})
    options = {"label": "outcome", role: "marker"}
    offers = asked(evalaudit.summarize, table, **options)
    assert {"metric": ["auc"], "positive": "Poor"} in offers[:2]
    assert estimates(evalaudit.summarize(table, **options, metric="auc", positive="Poor")) == [1]


def test_labels_that_grade_each_models_answer_are_explained():
    rows = {"id": [*range(20)] * 2, "model": np.repeat(["p", "q"], 20)}
    table = pd.DataFrame(rows | {"label": np.arange(40) % 3 > 0, "prediction": TRUTH > 4})
    with pytest.raises(evalaudit.InputError, match="label of its own"):
        evalaudit.summarize(table)
    (pooled,) = evalaudit.summarize(table, id=["id", "model"], cluster="id").models
    assert (pooled.n, pooled.clusters) == (40, 20)


def test_a_column_of_errors_is_not_suggested_as_a_cluster():
    miss = np.arange(400) % 9 - 4
    result = summary(actual=np.arange(400) / 7, predicted=np.arange(400) / 7 + miss, error=miss)
    assert "hidden-clustering" not in {warning.code for warning in result.warnings}


def test_classes_may_differ_only_in_their_signs():
    classes, truth = np.array(["A+", "A-", "O"]), np.arange(30) % 3
    chances = {f"prob_{name}": 0.2 + 0.4 * (truth == k) for k, name in enumerate(classes)}
    assert estimates(summary(label=classes[truth], **chances)) == [1]


def test_a_baseline_may_be_typed_with_separate_accents():
    table = pd.DataFrame({"model": ["p"] * 20 + ["\xe9"] * 20, "correct": TRUTH > 4})
    assert evalaudit.compare(table, baseline="e\u0301").comparisons[0].baseline == "\xe9"


def test_arrays_of_bytes_may_hold_accents():
    labels = np.array(["\xe9".encode(), b"b"] * 10)
    assert estimates(evalaudit.summarize(labels, label=labels)) == [1]


def test_the_order_of_the_models_does_not_choose_the_metric():
    truth = np.arange(400) % 60
    near, far = (pd.DataFrame({"y_true": truth, "y_pred": own}) for own in (truth + 2, truth[::-1]))
    assert {evalaudit.compare(*p).models[0].metric for p in ((near, far), (far, near))} == {"rmse"}


def test_bands_of_a_quantity_are_classes():
    truth = np.arange(40) % 5
    assert summary(true_age_group=truth, pred_age_group=truth[::-1]).models[0].metric == "accuracy"
