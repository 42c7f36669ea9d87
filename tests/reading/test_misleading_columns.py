"""Columns whose names invite a wrong reading, or that could be passed over in silence."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import evalaudit
from tests.helpers import asked, estimates

N = 60
ROWS = np.arange(N)
TRUTH = (ROWS % 3 == 0).astype(int)
FOLDS = [0.61, 0.66, 0.63, 0.64, 0.71]


def guessed(wrong):
    return np.where(N - wrong > ROWS, TRUTH, 1 - TRUTH)


@pytest.fixture
def saved(write):
    return lambda **columns: write("a.csv", pd.DataFrame(columns))


def said(result):
    return " ".join(str(result).split())


def test_logistic_regression_is_a_model_and_not_a_logarithm(saved):
    file = saved(true_label=TRUTH, pred_LogReg=guessed(30), pred_RF=guessed(6), pred_MLP=guessed(3))
    assert estimates(evalaudit.summarize(file)) == approx([0.5, 0.9, 0.95])


@pytest.mark.parametrize("options", [{}, {"metric": "f1"}])
def test_a_prediction_that_is_left_out_is_named(saved, options):
    file = saved(true_label=TRUTH, pred_raw=guessed(30), pred_RF=guessed(6), pred_MLP=guessed(3))
    assert "not read as a model's answers: 'pred_raw'" in said(evalaudit.summarize(file, **options))
    assert "pred_raw" not in said(evalaudit.summarize(file, ignore="pred_raw", **options))


def test_a_grade_that_is_left_out_of_its_family_is_named(saved):
    file = saved(correct_base=guessed(3), correct_ft=guessed(6), correct_max=guessed(9))
    assert "correct_max" in said(evalaudit.summarize(file))


@pytest.mark.parametrize(
    "name", ["citation_match_gold", "matches_expected", "agrees_with_reference"]
)
def test_a_match_with_the_truth_is_a_grade(saved, name):
    result = evalaudit.summarize(saved(grounded=ROWS >= 6, **{name: ROWS >= 15}))
    assert {m.metric: m.estimate for m in result.models} == approx({"grounded": 0.9, name: 0.75})


def test_a_possible_verdict_that_is_not_scored_is_named(saved):
    result = evalaudit.summarize(saved(grounded=ROWS >= 6, match_at_max_len=ROWS >= 15))
    assert "not scored: 'match_at_max_len'" in said(result)


def transcripts(sentence):
    """Six recordings, for each of two models at each of two beam sizes."""
    rows = [(m, b, k) for m in ("small", "large") for b in (1, 5) for k in range(6)]
    return {
        "model": [m for m, _, _ in rows],
        "beam_size": [b for _, b, _ in rows],
        "file": [f"{k}.wav" for _, _, k in rows],
        "ground_truth": [f"{sentence}{k}" for _, _, k in rows],
        "prediction": [f"{sentence}{k % 4}" for _, _, k in rows],
    }


@pytest.mark.parametrize("sentence", ["turn on light number ", "今天天氣很好" * 4])
def test_transcripts_are_scored_by_their_own_error_rates_at_each_beam_size(saved, sentence):
    wer = np.arange(24) / 50
    result = evalaudit.summarize(saved(**transcripts(sentence), wer=wer, cer=wer / 2))
    assert {(m.metric, m.n) for m in result.models} == {("wer", 6), ("cer", 6)}
    found = [m.estimate for m in result.models if m.metric == "wer"]
    assert found == approx(wer.reshape(4, 6).mean(axis=1))


def test_long_sentences_without_spaces_are_no_classes_even_if_they_recur(saved):
    columns = transcripts("今天天氣很好" * 4)
    truth, guess = columns["ground_truth"], columns["prediction"]
    assert {"metric": ["chrf"]} in asked(evalaudit.summarize, saved(label=truth, prediction=guess))


@pytest.mark.parametrize("more", [{}, {"fold": range(5)}])
def test_the_names_of_folds_are_no_models(saved, more):
    file = saved(model=[f"fold_{k}" for k in range(5)], mse=FOLDS, **more)
    plain = evalaudit.summarize(pd.DataFrame({"fold": range(5), "mse": FOLDS})).models[0]
    (model,) = evalaudit.summarize(file).models
    assert (model.estimate, model.low, model.high) == approx((0.65, plain.low, plain.high))
    assert len(evalaudit.summarize(file, model="model").models) == 5


def test_a_models_name_before_its_seed_is_kept(saved):
    names = [f"{model}_seed{k}" for model in ("rf", "svm") for k in range(5)]
    result = evalaudit.summarize(saved(model=names, accuracy=[*FOLDS, *np.add(FOLDS, 0.1)]))
    assert {m.name: m.estimate for m in result.models} == approx({"rf": 0.65, "svm": 0.75})


def test_the_models_of_several_folds_on_one_test_set_stay_apart(saved):
    correct = np.r_[ROWS >= 6, ROWS >= 15]
    file = saved(model=np.repeat(["fold_1", "fold_2"], N), id=np.tile(ROWS, 2), correct=correct)
    assert estimates(evalaudit.summarize(file)) == approx([0.9, 0.75])


def summed_up(models, name):
    scores = {f"m{k}": np.add(FOLDS, k / 100) for k in range(models)}
    return {
        model: {name: list(own), "mean_accuracy": own.mean(), "std_accuracy": own.std()}
        for model, own in scores.items()
    }


@pytest.mark.parametrize("models", [2, 7])
@pytest.mark.parametrize("name", ["cv_accuracy", "fold_scores"])
def test_lists_of_folds_under_each_model_are_read(write, models, name):
    result = evalaudit.summarize(write("a.json", json.dumps(summed_up(models, name)).encode()))
    expected = {f"m{k}": 0.65 + k / 100 for k in range(models)}
    assert {m.name: m.estimate for m in result.models} == approx(expected)
    assert "one score per fold" in said(result)


def test_summaries_of_models_are_not_averaged(write, saved):
    document = write("a.json", json.dumps(summed_up(7, "history")).encode())
    assert asked(evalaudit.summarize, document) == [{"score": ["mean_accuracy"]}]
    table = saved(name=list("abcde"), f1_mean=FOLDS, f1_std=np.divide(FOLDS, 9))
    assert asked(evalaudit.summarize, table) == [{"score": ["f1_mean"]}]


def test_an_examples_own_mean_is_scored_without_its_spread(saved):
    file = saved(question_id=list("abcde"), mean_f1=FOLDS, std_f1=np.divide(FOLDS, 9))
    assert estimates(evalaudit.summarize(file)) == approx([0.65])


OWN_SCORE = np.where(guessed(6), -0.2, 0.1) + np.random.default_rng(0).random(N) / 10


def test_a_detectors_own_score_is_no_grade(saved):
    file = saved(Class=TRUTH, AnomalyScore=OWN_SCORE, AnomalyPrediction=1 - 2 * guessed(6))
    offers = asked(evalaudit.summarize, file)
    found = [estimates(evalaudit.summarize(file, **offer))[0] for offer in offers]
    assert found == approx([0.9, roc_auc_score(TRUTH, -OWN_SCORE), OWN_SCORE.mean()])


def test_a_score_that_gives_the_prediction_is_no_grade(saved):
    file = saved(margin_score=OWN_SCORE, flag_pred=np.where(guessed(6), "stop", "go"))
    assert asked(evalaudit.summarize, file) == [{"score": ["margin_score"]}]
    file = saved(margin_score=OWN_SCORE, flag_pred=np.where(ROWS % 2, "stop", "go"))
    assert estimates(evalaudit.summarize(file)) == approx([OWN_SCORE.mean()])


def test_summaries_of_transcripts_are_not_scored_as_speech(saved):
    texts = [f"the council has passed the motion number {k}" for k in ROWS]
    file = saved(transcript=texts, gold_summary=texts, prediction=texts[::-1])
    assert {"metric": ["chrf"]} in asked(evalaudit.summarize, file)


def test_grades_that_are_packed_under_each_systems_name_are_read(saved):
    texts = [f"I believe that it is city number {k}." for k in ROWS]
    columns = {"ground_truth": texts, "answer_baseline": texts[::-1], "answer_neural": texts[::-1]}
    for name, least in (("baseline", 2), ("neural", 3)):
        columns[name] = [str({"overall": least + k % 3, "reasoning": "so " * 90}) for k in range(N)]
    assert estimates(evalaudit.summarize(saved(**columns))) == approx([3, 4])


@pytest.mark.parametrize(
    "columns",
    [
        {"name": ["Random Forest", "SVM", "my idea"], "accuracy": FOLDS[:3]},
        {"id": ["stacked", "svm", "voting"], "f1": FOLDS[:3], "roc_auc": FOLDS[2:]},
        {"epoch": range(1, 6), "train_loss": FOLDS[::-1], "val_acc": FOLDS},
    ],
)
def test_a_leaderboard_or_a_training_log_is_not_averaged(saved, columns):
    with pytest.raises(evalaudit.InputError, match="cannot be averaged as examples"):
        evalaudit.summarize(saved(**columns))


@pytest.mark.parametrize(
    "columns",
    [
        {"name": ["oak tree", "rose", "fern", "moss", "ivy"], "iou": FOLDS},
        {"id": [f"rag_{k}" for k in range(5)], "f1": FOLDS},
        {"dataset": ["forest", "tree", "iris", "wine", "bayes"], "auc": FOLDS},
        {"step": range(1, 6), "reward": FOLDS},
        {"path": [f"unet/{pet}.png" for pet in ("cat", "dog", "ox", "hen", "yak")], "auc": FOLDS},
    ],
)
def test_examples_whose_names_sound_like_models_are_averaged(saved, columns):
    assert estimates(evalaudit.summarize(saved(**columns))) == approx([np.mean(FOLDS)])


@pytest.mark.parametrize(("grade", "size"), [("dice", "voxels"), ("sacrebleu", "n_words")])
def test_the_size_of_an_answer_does_not_displace_its_grade(saved, grade, size):
    sizes = {f"true_{size}": 100 + 7 * ROWS, f"pred_{size}": 103 + 7 * ROWS}
    assert estimates(evalaudit.summarize(saved(**{grade: ROWS / 100}, **sizes))) == approx([0.295])


def test_a_flag_for_changed_predictions_is_no_model(saved):
    old, new = guessed(30), guessed(6)
    file = saved(label=TRUTH, base_pred=old, tuned_pred=new, prediction_changed=old != new)
    assert estimates(evalaudit.summarize(file)) == approx([0.5, 0.9])


def test_a_sentiment_score_is_no_grade(saved):
    with pytest.raises(evalaudit.InputError):
        evalaudit.summarize(saved(prediction=["good", "bad"] * 30, sentiment_score=ROWS / 100))


def test_a_measure_that_happens_to_equal_another_is_still_reported(saved):
    result = evalaudit.summarize(saved(**{"correct": TRUTH, "recall@3": TRUTH, "score": TRUTH}))
    assert [model.metric for model in result.models] == ["correct", "recall@3"]


def test_a_measure_that_every_model_gets_full_marks_on_is_reported(saved):
    file = saved(model=["a", "b"] * 30, faithfulness=ROWS / 100, relevancy=1.0)
    assert {m.metric for m in evalaudit.summarize(file).models} == {"faithfulness", "relevancy"}


def test_a_count_is_no_rival_to_a_perfect_score(saved):
    assert estimates(
        evalaudit.summarize(saved(name="x", total_steps=3, total_cards=ROWS, f1=1))
    ) == [1]


def test_a_patchy_second_opinion_leaves_the_accuracy_whole(saved):
    some = np.where(ROWS < 20, ROWS / 20, np.nan)
    result = evalaudit.summarize(saved(label=TRUTH, pred=guessed(6), faithfulness=some))
    assert [(m.n, m.estimate) for m in result.models] == [(60, approx(0.9)), (20, approx(0.475))]


def test_models_under_two_names_are_not_pooled_as_draws(saved):
    models = {"model_tier": ["haiku"] * 30 + ["opus"] * 30, "model_id": ["h-4"] * 30 + ["o-4"] * 30}
    file = saved(task_id=ROWS % 10, **models, passed=ROWS >= 15)
    assert estimates(evalaudit.summarize(file, repeats=True)) == approx([0.5, 1])


def test_a_run_id_for_each_call_is_no_training_run_though_a_retry_repeats_it(saved):
    file = saved(task_id=ROWS % 10, run_id=ROWS.clip(1), passed=ROWS >= 15)
    assert estimates(evalaudit.summarize(file, repeats=True)) == approx([0.75])


def test_grades_that_no_example_has_in_every_run_are_refused(saved):
    file = saved(id=ROWS % 30, seed=ROWS // 20, f1=ROWS / 99, recall=np.r_[np.nan, ROWS[1:] / 70])
    with pytest.raises(evalaudit.InputError, match="leaves nothing"):
        evalaudit.summarize(file, missing="drop")


def test_any_names_that_come_once_for_each_condition_are_the_examples(saved):
    file = saved(condition=["A"] * 4 + ["B"] * 4, chore=list("wxyz") * 2, passed=ROWS[:8] > 1)
    assert estimates(evalaudit.summarize(file)) == approx([0.5, 1])


def test_a_condition_with_examples_of_its_own_is_no_model(saved):
    file = saved(condition=["A"] * 4 + ["B"] * 4, chore=list("stuvwxyz"), passed=ROWS[:8] > 1)
    assert estimates(evalaudit.summarize(file)) == approx([0.75])


def test_a_perfect_verdict_is_shown_beside_a_score_that_few_rows_have(saved):
    result = evalaudit.summarize(saved(passed=True, score=np.where(ROWS < 3, ROWS / 4, np.nan)))
    assert [(m.metric, m.n) for m in result.models] == [("passed", 60), ("score", 3)]


def test_a_count_of_passed_checks_gives_way_to_the_verdict(saved):
    file = saved(passed=2 + ROWS % 4, status=np.where(ROWS < 45, "PASS", "FAIL"))
    assert estimates(evalaudit.summarize(file)) == approx([0.75])


def test_an_answer_is_no_rival_to_a_perfect_grade(saved):
    file = saved(name="x", review_correct=True, actual_review=TRUTH == 1)
    assert estimates(evalaudit.summarize(file)) == [1]
