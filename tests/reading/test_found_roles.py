"""Roles follow from the words in a name and from the contents."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score, root_mean_squared_error

import evalaudit
from evalaudit import InputError
from tests.helpers import asked, codes, estimates, frame

N = 60
RNG = np.random.default_rng(0)
ROWS = np.arange(N)
TRUTH = (ROWS % 3 == 0).astype(int)
AMOUNT = RNG.normal(50, 10, N).round(3)
NOISE = RNG.normal(size=(4, N)).round(3)
QUESTIONS = [f"what is the capital of country {k}?" for k in ROWS]
REPLIES = [f"I believe that it is city number {k}." for k in ROWS]


def guessed(wrong):
    """The truth, with this many of the last rows turned round."""
    return np.where(N - wrong > ROWS, TRUTH, 1 - TRUTH)


def right(count):
    return np.random.default_rng(count).permutation(count > ROWS)


def rmse(*errors):
    return approx([root_mean_squared_error(AMOUNT, AMOUNT + error) for error in errors])


@pytest.fixture
def scores(write):
    """Summarizes columns from a file, so that they must also survive the choice of columns."""

    def scores(columns, **options):
        result = evalaudit.summarize(write("a.csv", pd.DataFrame(columns)), **options)
        several = len({model.name for model in result.models}) > 1
        return {m.name if several else m.metric: m.estimate for m in result.models}

    return scores


@pytest.mark.parametrize(
    ("truth", "guess"),
    [
        ("observed", "predicted"),
        ("ref", "hyp"),
        ("failure", "predicted_failure"),
        ("is_fraud", "fraud_pred"),
        ("y_test", "ypred"),
        ("TrueSentiment", "PredictedSentiment"),
        ("true_class", "class"),
        ("ground_truth", "label"),
        ("ground_truth", "answer"),
        ("expected_route", "actual_route"),
        ("correct_option", "selected_option"),
        ("churned", "pred"),
        ("passed", "predicted_passed"),
        ("真实标签", "预测标签"),
    ],
)
def test_classes_under_other_names(scores, truth, guess):
    columns = {"age": 20 + ROWS % 37, "smoker": ROWS % 2, truth: TRUTH, guess: guessed(6)}
    assert scores(columns) == {"accuracy": approx(0.9)}


@pytest.mark.parametrize(
    ("truth", "guess"),
    [
        ("True (eV)", "Predicted (eV)"),
        ("SalePrice", "pred"),
        ("Close", "Forecast"),
        ("score", "predicted_score"),
        ("score", "prediction"),
        ("actual_max_temp", "predicted_max_temp"),
        ("actual_time", "estimated_time"),
    ],
)
def test_quantities_under_other_names(scores, truth, guess):
    columns = {"area": 50 + 10 * NOISE[1], truth: AMOUNT, guess: AMOUNT + NOISE[0]}
    assert list(scores({**columns, "pred_std": NOISE[2] ** 2}).values()) == rmse(NOISE[0])


def test_whole_numbers_are_quantities_when_near_and_answers_when_exact(scores):
    counts = 100 + 7 * ROWS
    assert scores({"actual": counts, "predicted": counts + 2}) == {"rmse": 2}
    answers = {"gold_answer": counts, "model_answer": counts + ~right(45)}
    assert scores(answers) == {"accuracy": 0.75}


def test_a_difference_settles_which_of_two_like_columns_is_the_truth(write):
    table = frame(lagged=AMOUNT + NOISE[1] / 9, load=AMOUNT, other=1, pred=AMOUNT + NOISE[0])
    assert {"label": "load", "prediction": ["pred"]} in asked(evalaudit.summarize, table)
    assert estimates(evalaudit.summarize(table.assign(gap=NOISE[0]))) == rmse(NOISE[0])


def test_a_feature_that_foretells_the_prediction_is_not_taken_for_the_truth():
    table = frame(sex=TRUTH, fare=AMOUNT, prediction=guessed(6))
    with pytest.raises(InputError, match="If the truth is in another file"):
        evalaudit.summarize(table)


def test_features_beside_a_target_are_not_taken_for_models():
    with pytest.raises(InputError, match="predictions, or features"):
        evalaudit.summarize(frame(target=TRUTH, smoker=guessed(9), obese=guessed(15)))


def test_two_targets_are_asked_about_and_two_spellings_of_one_are_not():
    table = frame(true_x=AMOUNT, pred_x=AMOUNT + NOISE[0], true_z=AMOUNT, pred_z=AMOUNT + NOISE[1])
    for offers in (
        asked(evalaudit.compare, table, table),
        asked(evalaudit.summarize, table, gate_at=5),
    ):
        assert [own["label"] for own in offers] == ["true_x", "true_z"]
    animals = np.array(["cat", "dog"])
    twice = frame(
        true_idx=TRUTH, pred_idx=guessed(6), true_name=animals[TRUTH], pred_name=animals[guessed(6)]
    )
    assert estimates(evalaudit.summarize(twice)) == approx([0.9])


def test_words_are_matched_to_0_and_1_only_if_the_rows_bear_it_out():
    words = np.array(["normal", "attack"])
    result = evalaudit.summarize(frame(label=TRUTH, pred=words[guessed(6)]))
    assert estimates(result) == approx([0.9])
    assert "in 'pred', 'attack' is 1 and 'normal' is 0" in result.data["notes"]
    with pytest.raises(InputError, match="matches a label"):
        evalaudit.summarize(frame(label=TRUTH, pred=words[1 - guessed(6)]))


def test_a_check_of_the_format_does_not_stand_in_for_the_answers(scores):
    columns = {"gold_choice": TRUTH, "model_choice": guessed(6), "format_ok": right(57)}
    assert scores(columns) == {"accuracy": approx(0.9)}


def test_a_poor_model_is_read_as_the_good_one_is():
    pair = [frame(age=AMOUNT, churned=TRUTH, pred=guessed(wrong)) for wrong in (30, 6)]
    assert estimates(evalaudit.compare(*pair)) == approx([0.5, 0.9])


@pytest.mark.parametrize(
    ("truth", "models"),
    [
        ("actual", ["XGBoost_prediction", "LSTM_Pred"]),
        ("label", ["ft_pred", "baseline_pred"]),
        ("outcome", ["pred_a", "pred_b"]),
        ("gold", ["gpt4_answer", "claude_answer"]),
        ("y_true", ["alpha", "beta"]),
        ("label", ["svm", "random_forest"]),
    ],
)
def test_a_column_of_predictions_a_model(write, scores, truth, models):
    columns = {truth: TRUTH, models[0]: guessed(12), models[1]: guessed(6)}
    assert scores(columns) == approx(dict(zip(models, [0.8, 0.9], strict=True)))
    assert evalaudit.compare("a.csv").comparisons[0].estimate == approx(0.1)


def test_a_poor_model_under_an_unknown_name_is_not_left_out(scores):
    columns = {"y_true": AMOUNT, "arima": AMOUNT + NOISE[0], "theta": AMOUNT + 12 * NOISE[1]}
    assert list(scores(columns).values()) == rmse(NOISE[0], 12 * NOISE[1])


def test_forms_of_one_prediction_are_not_models(scores):
    columns = {"y_true": AMOUNT, "y_pred": AMOUNT + NOISE[0], "y_pred_rounded": AMOUNT.round()}
    assert list(scores(columns).values()) == rmse(NOISE[0])


def test_a_column_of_grades_a_model(scores):
    columns = {"question": QUESTIONS, "base_correct": right(30), "ft_correct": right(54)}
    assert scores(columns) == {"base_correct": 0.5, "ft_correct": 0.9}
    assert evalaudit.compare("a.csv", gate="better").exit_status == 0


def test_grades_of_parts_of_one_answer_are_not_compared_as_models(scores):
    assert scores({"city_correct": right(30), "year_correct": right(54)}) == {
        "city_correct": 0.5,
        "year_correct": 0.9,
    }
    assert asked(evalaudit.compare, "a.csv") == [{"score": ["city_correct", "year_correct"]}]


CHANCES = 1 / (1 + np.exp(1 - 2 * TRUTH + NOISE[:2]))


@pytest.mark.parametrize(
    ("truth", "names"),
    [("churn", ["churn_prob"]), ("y_test", ["y_pred_proba"]), ("label", ["rf_prob", "svm_prob"])],
)
def test_probabilities_under_other_names(scores, truth, names):
    found = scores({truth: TRUTH, **dict(zip(names, CHANCES, strict=False))})
    assert list(found.values()) == approx([roc_auc_score(TRUTH, p) for p in CHANCES[: len(names)]])


@pytest.mark.parametrize("pattern", ["{}", "p_{}", "{}_prob", "P({})", "score_{}"])
def test_probabilities_named_by_class(scores, pattern):
    classes = np.array(["ant", "bee", "cow"])
    shares = np.eye(3)[(ROWS + ~right(45)) % 3] * 0.7 + 0.1
    columns = dict(zip(map(pattern.format, classes), shares.T, strict=True))
    assert scores({"label": classes[ROWS % 3], **columns}) == {"accuracy": 0.75}


def test_a_score_beside_two_classes_may_rank_them():
    table = frame(label=TRUTH, anomaly_score=CHANCES[0])
    assert asked(evalaudit.summarize, table)[0] == {"probability": ["anomaly_score"]}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("answer_correct", (0, 1)),
        ("judge_passes", (False, True)),
        ("result", ("FAIL", "PASS")),
        ("xq7", ("failed", "passed")),
        ("label", ("incorrect", "correct")),
        ("status", ("❌ FAIL", "✅ PASS")),
        ("caught", (False, True)),
        ("evaluation.is_correct", ("no", "yes")),
    ],
)
def test_right_and_wrong_under_other_names(scores, name, words):
    columns = {"question": QUESTIONS, "answer": REPLIES, "tokens": 90 + ROWS, "cached": right(9)}
    cells = np.array(words)[right(45).astype(int)]
    assert list(scores({**columns, name: cells}).values()) == [0.75]


def test_a_column_that_is_the_match_of_two_others_is_the_grade(scores):
    columns = {"a": ROWS % 5, "b": (ROWS + ~right(45)) % 5, "same": right(45).astype(int)}
    assert list(scores(columns).values()) == [0.75]


def test_true_and_false_among_features_are_only_offered():
    table = frame(rainfall=AMOUNT / 100, weekend=right(20))
    assert {"score": ["weekend"]} in asked(evalaudit.summarize, table)


def test_a_lenient_grader_is_trusted_and_one_that_contradicts_the_labels_is_not():
    table = frame(label=list("ABAB"), prediction=["A", "B) Rome", "B", "B"], correct=[1, 1, 0, 1])
    assert estimates(evalaudit.summarize(table)) == [0.75]
    assert asked(evalaudit.summarize, table.assign(correct=1))


def test_sentences_are_not_matched_to_short_answers(scores):
    cities = [f"city{k}" for k in ROWS]
    columns = {"expected": cities, "output": cities[:6] + REPLIES[6:]}
    with pytest.raises(InputError, match="few can match exactly"):
        scores(columns)
    assert scores({**columns, "score": 1 + ROWS % 5}) == {"mean": 3}


def test_transcripts_are_scored_by_word_error_rate_unless_their_case_differs(scores):
    said = [f"one two three {k}" for k in ROWS]
    columns = {
        "audio": ROWS,
        "reference": said,
        "hypothesis": [s.replace("two", "to") for s in said],
    }
    assert scores(columns) == {"wer": 0.25}
    table = pd.DataFrame({**columns, "reference": list(map(str.upper, said))})
    assert asked(evalaudit.summarize, table)[0] == {"metric": ["wer"]}


@pytest.mark.parametrize(
    "parting",
    [
        {"method": ["x", "y"]},
        {"arm": ["x", "y"]},
        {"prompt_style": ["x", "y"]},
        {"who": ["gpt-4o", "llama-3"]},
    ],
)
@pytest.mark.parametrize("example", ["id", "image", "question"])
def test_the_column_that_parts_repeated_examples_names_the_model(scores, parting, example):
    ((name, models),) = parting.items()
    columns = {
        example: QUESTIONS * 2,
        name: np.repeat(models, N),
        "correct": [*right(30), *right(54)],
    }
    assert scores(columns) == dict(zip(models, [0.5, 0.9], strict=True))
    assert evalaudit.compare("a.csv").comparisons[0].estimate == approx(0.4)


def test_trials_are_draws_and_data_sets_are_part_of_the_id():
    table = pd.DataFrame({"task_id": [*ROWS] * 2, "reward": [*right(30), *right(54)]})
    for name, n in (("trial", N), ("dataset", 2 * N)):
        (model,) = evalaudit.summarize(table.assign(**{name: np.repeat([0, 1], N)})).models
        assert (model.n, model.estimate) == (n, approx(0.7))


def test_a_column_that_parts_repeated_ids_is_named():
    table = pd.DataFrame({"id": [*ROWS] * 2, "lane": np.repeat(["x", "y"], N), "correct": 1})
    with pytest.raises(InputError, match="They differ in 'lane'"):
        evalaudit.summarize(table)


def test_settings_in_a_table_of_folds_are_not_pooled(scores):
    columns = {"model": "svm", "features": list("aaabbb"), "fold": [1, 2, 3] * 2}
    found = scores({**columns, "accuracy": [0.5, 0.6, 0.7, 0.7, 0.8, 0.9]})
    assert found == approx({"svm/a": 0.6, "svm/b": 0.8})


def test_training_rows_are_not_pooled_with_test_rows():
    table = frame(split=["train"] * 30 + ["test"] * 30, label=TRUTH, pred=guessed(6))
    result = evalaudit.summarize(table)
    assert estimates(result) == approx([0.8])
    assert result.data["notes"][0] == "taking it that the rows of 'test' are meant"
    assert asked(evalaudit.summarize, table, gate_at="50%")[0] == {"where": ["split=test"]}


def test_two_validation_splits_are_asked_about():
    table = frame(split=["train", "val", "dev"] * 20, label=TRUTH, pred=guessed(7))
    assert {"where": ["split=dev"]} in asked(evalaudit.summarize, table)


def test_blank_labels_are_asked_about_and_can_be_dropped(write):
    for name, wrong in (("a.csv", 12), ("b.csv", 6)):
        write(name, frame(label=["", *TRUTH[1:].astype(str)], pred=guessed(wrong)))
    assert asked(evalaudit.compare, "a.csv", "b.csv") == [{"missing": "drop"}]
    result = evalaudit.compare("a.csv", "b.csv", missing="drop")
    assert estimates(result) == approx([47 / 59, 53 / 59])
    assert result.data["rows"][0]["left_out"] == {"not selected": 1}


def test_a_row_that_is_not_selected_needs_no_id(write):
    path = write("a.csv", "id,kind,correct / a,real,1 / ,control,0 / ,control,1 / b,real,0")
    assert estimates(evalaudit.summarize(path, where="kind=real")) == [0.5]
    with pytest.raises(InputError, match="line 3: the id in column 'id' is blank"):
        evalaudit.summarize(path)


def test_a_header_over_an_index_is_not_taken_for_a_title(write):
    path = write("a.csv", ",True word,Predicted word,Matched / 0,a,a,True / 1,b,c,False")
    assert estimates(evalaudit.summarize(path)) == [0.5]


def test_every_column_is_listed_where_none_is_found():
    with pytest.raises(InputError, match="'note40'"):
        evalaudit.summarize(pd.DataFrame({f"note{k}": ["x"] for k in range(41)}))


RAG = {
    "question": QUESTIONS,
    "answer": REPLIES,
    "latency_s": 1 + ROWS % 3 / 2,
    "faithfulness": 0.8 + ROWS % 2 / 10,
    "answer_relevancy": 0.4 + ROWS % 2 / 10,
    "tone": 0.6 + ROWS % 2 / 10,
}


def test_each_grade_is_reported_and_then_the_times(scores):
    found = scores(RAG)
    assert list(found) == ["faithfulness", "answer_relevancy", "tone", "latency_s"]
    assert list(found.values()) == approx([0.85, 0.45, 0.65, 1.5])


def test_two_grades_that_agree_on_every_row_are_both_reported(scores):
    assert list(scores({"precision": CHANCES[0], "recall": CHANCES[0]})) == ["precision", "recall"]


def test_a_gate_covers_the_grades_that_it_names_or_asks():
    table = pd.DataFrame(RAG)
    passed = evalaudit.summarize(table, gate_at={"faithfulness": 0.6})
    assert passed.exit_status == 0 and "the gate covers only 'faithfulness'" in passed.data["notes"]
    offers = asked(evalaudit.summarize, table, gate_at=0.6)
    assert offers[0] == {"gate_at": ["faithfulness=0.6", "answer_relevancy=0.6"]}
    assert evalaudit.summarize(table, **offers[0]).gate.outcome == "fail"
    worse = table.assign(answer_relevancy=ROWS % 2 / 10)
    for margin, outcome in (("faithfulness=10%", "pass"), ("10%", "fail")):
        assert (
            evalaudit.compare(table, worse, gate="no-worse", margin=margin).gate.outcome == outcome
        )


def test_a_grade_that_some_rows_lack_is_scored_on_the_others():
    table = pd.DataFrame(RAG)
    table.loc[ROWS % 2 == 0, "faithfulness"] = np.nan
    result = evalaudit.summarize(table)
    assert [(m.n, m.estimate) for m in result.models[:2]] == [(30, approx(0.9)), (60, approx(0.45))]
    assert "missing-data" in codes(result)
    assert {"missing": "drop"} in asked(evalaudit.summarize, table, gate_at={"faithfulness": 0.5})
    table.loc[0, ["answer_relevancy", "tone"]] = np.nan
    assert {"missing": "drop"} in asked(evalaudit.summarize, table)


def test_a_blank_verdict_is_missing_data_whatever_other_grades_say():
    table = frame(passed=[1, 0, None, 1], llm_score=[0.9, 0.2, 0, 0.8])
    assert {"missing": "drop"} in asked(evalaudit.summarize, table)


def test_a_word_in_one_models_name_does_not_hide_the_others(scores):
    errors = {"Ridge": NOISE[0], "Smoothing": 40 * NOISE[1], "Decision Tree": NOISE[2]}
    found = scores({"y_true": AMOUNT, **{name: AMOUNT + own for name, own in errors.items()}})
    assert list(found) == list(errors) and list(found.values()) == rmse(*errors.values())


def test_true_and_false_in_a_row_with_the_grades_are_reported(scores):
    graded = {"question": QUESTIONS, "response": REPLIES, "f1": ROWS / 100}
    assert scores({"multihop": right(9), **graded, "contains_answer": right(45)}) == approx(
        {"f1": 0.295, "contains_answer": 0.75}
    )


def test_an_extracted_answer_is_scored_and_not_the_text_that_it_came_from(scores):
    columns = {"answer": QUESTIONS, "model_output": REPLIES, "gold": ROWS + 10}
    assert scores(columns | {"extracted_answer": (ROWS + 10) * right(45)}) == {"accuracy": 0.75}


def test_each_value_of_a_swept_setting_is_a_model(scores):
    columns = {"query": QUESTIONS * 2, "k": np.repeat([1, 5], N)}
    assert scores(columns | {"hit": np.r_[right(30), right(45)]}) == {"1": 0.5, "5": 0.75}


def test_models_that_were_asked_different_questions_are_scored_apart():
    table = pd.DataFrame({"model": ["a", "b"] * 30, "question": QUESTIONS, "correct": ROWS % 4 > 0})
    result = evalaudit.summarize(table)
    assert estimates(result) == [0.5, 1] and "different-examples" in codes(result)
    with pytest.raises(InputError, match="not the same example"):
        evalaudit.compare(table)


def test_each_of_several_targets_is_summarized_and_a_gate_asks(scores):
    columns = {"true_mass": AMOUNT, "pred_mass": AMOUNT + NOISE[0]}
    columns |= {"true_spin": TRUTH, "pred_spin": guessed(6)}
    assert scores(columns) == approx(
        {"pred_mass": np.sqrt(np.mean(NOISE[0] ** 2)), "pred_spin": 0.9}
    )
    with pytest.raises(InputError, match="the truth may be in"):
        scores(columns, gate_at=0.05)


def test_what_should_happen_is_the_truth_of_what_did(scores):
    columns = {"prompt": QUESTIONS, "should_block": TRUTH == 1, "blocked": guessed(6) == 1}
    assert scores(columns) == approx({"accuracy": 0.9})


def test_a_retrievers_own_score_is_asked_about():
    table = frame(query=QUESTIONS, top_score=AMOUNT / 100)
    assert asked(evalaudit.summarize, table) == [{"score": ["top_score"]}]


def test_cases_that_come_once_for_each_of_a_few_names_are_not_pooled():
    columns = {"case_id": [f"c{k}" for k in ROWS] * 2, "vendor": np.repeat(["p", "q"], N)}
    table = pd.DataFrame(columns | {"passed": np.r_[right(30), right(45)]})
    assert asked(evalaudit.summarize, table)[0] == {"model": "vendor"}
    assert estimates(evalaudit.summarize(table, model="vendor")) == [0.5, 0.75]
    assert estimates(evalaudit.summarize(table, where="vendor=q")) == [0.75]
