"""Clinical, agreement, error and agents' metrics: their edges, and the names that they go by."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import comb
from sklearn.metrics import cohen_kappa_score, get_scorer

import evalaudit
from evalaudit import InputError
from evalaudit.metrics.aliases import ALIASES
from evalaudit.metrics.base import Answers, Task
from evalaudit.metrics.registry import METRICS, find_metric
from tests.calibration import scalar_metrics, worlds
from tests.helpers import frame
from tests.metrics.test_values import drawn
from tests.oracles import ORACLES

GRADES = scalar_metrics.grades(0.8, 0.8)


def score(table, metric, **options):
    return evalaudit.summarize(pd.DataFrame(table), metric=metric, **options).models[0]


@pytest.mark.parametrize("name", ["pearson", "spearman"])
@pytest.mark.parametrize("make", [GRADES, worlds.regression(1, 1)])
def test_correlations_equal_scipy(name, make):
    table = drawn(make, 0, 90)
    table["label"] = table["label"] + 1e7
    assert score(table, name).estimate == approx(ORACLES[name](table))
    table["w"] = np.arange(90) % 3 + 1
    assert score(table, name, weight="w").estimate == approx(ORACLES[name](table))


@pytest.mark.parametrize("make", [GRADES, worlds.regression(1, 1)])
@pytest.mark.parametrize("units", [20, 100, 400])
def test_spearman_changes_are_near_those_of_recomputing(make, units):
    table, metric, ones = drawn(make, 0, 400), find_metric("spearman").build(Task()), np.ones(400)
    data, unit = (
        metric.extract(Answers(table["prediction"], table["label"])),
        np.arange(400) % units,
    )
    without = [metric.value(data[unit != k], ones[unit != k]) for k in range(units)]
    expected = metric.value(data, ones) - np.array(without)
    assert metric.changes(data, ones, unit, units) == approx(expected, abs=0.05 * expected.std())


@pytest.mark.parametrize("name", ["pearson", "spearman"])
def test_a_constant_has_no_correlation(name):
    assert score(frame(label=[1.5, 2.5, 4.0], prediction=[0.1] * 3), name).estimate is None


def test_qwk_takes_classes_in_numeric_order():
    label, prediction = [1, 2, 10, 10, 5, 2], [2, 2, 5, 10, 10, 1]
    table = frame(label=list(map(str, label)), prediction=list(map(str, prediction)))
    expected = cohen_kappa_score(label, prediction, weights="quadratic")
    assert score(table, "qwk").estimate == approx(expected)


def test_a_tie_for_the_last_of_the_top_places_is_shared():
    table = frame(label=list("abc"), prob_a=[0.6] * 3, prob_b=[0.2] * 3, prob_c=[0.2] * 3)
    assert score(table[1:], "top-2").estimate == 0.5


def test_smape_of_two_zeros_is_no_error():
    assert score(frame(label=[0, 1.0], prediction=[0, 3.0]), "smape").estimate == 0.5


def test_all_of_k_draws_pass():
    draws, right = np.array([5, 8, 3, 10]), np.array([0, 4, 3, 9])
    passes = [np.arange(n) < c for n, c in zip(draws, right, strict=True)]
    table = frame(id=np.repeat(list("abcd"), draws), correct=np.concatenate(passes))
    assert score(table, "pass^3").estimate == approx(np.mean(comb(right, 3) / comb(draws, 3)))


def test_the_threshold_adds_its_own_noise():
    """With the same positives, fewer negatives place the threshold less well."""
    table = pd.DataFrame(drawn(worlds.probabilities(0.5, 1.5, 1.5), 0, 4000))
    few = pd.concat([table[table.label == 1], table[table.label == 0][:100]])
    wide, narrow = (score(own, "sensitivity@90") for own in (few, table))
    assert wide.high - wide.low > 3 * (narrow.high - narrow.low)


def test_too_few_negatives_leave_no_lower_bound():
    table = drawn(worlds.probabilities(0.5, 3, 3), 0, 200)
    assert score(table, "sensitivity@99").low == 0 < score(table, "sensitivity@90").low
    warnings = evalaudit.summarize(pd.DataFrame(table), metric="sensitivity@99").warnings
    assert "takes 368 negative examples" in warnings[0].message
    again = {"redrawn": [pd.DataFrame(table).assign(id=range(200))] * 5}
    assert evalaudit.summarize(again, metric="sensitivity@99").models[0].low == 0


@pytest.mark.parametrize(
    ("name", "columns", "why"),
    [
        ("mape", {"label": [0, 1.5], "prediction": [1, 2.5]}, "some labels are 0"),
        ("rmsle", {"label": [0, 1.5], "prediction": [-2, 2.5]}, "a prediction is -2"),
        ("qwk", {"label": [1, 2, 3], "prediction": [1.2, 2, 3]}, "1.2 is not among the labels"),
        ("top-1", {"label": [0, 1], "probability": [0.2, 0.7]}, "three or more classes"),
        ("top-3", {"label": list("abc"), **{f"prob_{c}": [0.3] * 3 for c in "abc"}}, "Lower K"),
        (
            "specificity@90",
            {"label": list("abc"), **{f"prob_{c}": [0.3] * 3 for c in "abc"}},
            "needs a positive class",
        ),
    ],
)
def test_answers_that_a_metric_cannot_score(name, columns, why):
    with pytest.raises(InputError, match=why):
        score(frame(**columns), name)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("roc_auc", "auc"),
        ("roc_auc_score", "auc"),
        ("F1_macro", "macro-f1"),
        ("Sensitivity", "recall"),
        ("PPV", "precision"),
        ("cohen_kappa_score", "kappa"),
        ("neg_brier_score", "brier"),
        ("top5", "top-5"),
        ("top_5_accuracy", "top-5"),
        ("sensitivity@99.50%", "sensitivity@99.5"),
        ("recall@90", "recall@90"),
    ],
)
def test_other_names(typed, name):
    assert find_metric(typed).name == name and find_metric(typed) == find_metric(name)


def test_other_names_lead_to_metrics_and_hide_none():
    assert set(ALIASES.values()) <= set(METRICS) and not set(ALIASES) & set(METRICS)


@pytest.mark.parametrize(
    "scorer",
    [
        "matthews_corrcoef",
        "f1_weighted",
        "f1_micro",
        "neg_mean_squared_error",
        "neg_root_mean_squared_log_error",
        "neg_mean_absolute_percentage_error",
    ],
)
def test_a_scorer_means_what_it_means_in_scikit_learn(scorer):
    table, own = drawn(GRADES, 0, 60), get_scorer(scorer)
    expected = own._score_func(table["label"], table["prediction"], **own._kwargs)
    assert score(table, scorer).estimate == approx(expected)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("acuracy", r"Did you mean accuracy\b"),
        ("sensitivty", r"Did you mean recall\b"),
        ("ncdg@5", "Did you mean ndcg@5"),
        ("zzz", r"'zzz'\. Choose from"),
        ("neg_accuracy", "Unknown metric"),
        ("top_k_accuracy", "needs a whole K, as in top-10"),
        ("pass^0", r"needs a whole K, as in pass\^10"),
        ("sensitivity@0.9", "needs a percentage"),
        ("sensitivity@100", "needs a percentage"),
    ],
)
def test_a_name_that_is_no_metric(typed, message):
    with pytest.raises(InputError, match=message):
        find_metric(typed)


@pytest.mark.parametrize("name", ["pearson", "spearman"])
def test_a_correlation_near_1_leaves_room_for_a_gross_error_only_among_few_values(name):
    assert score(drawn(worlds.regression(0.1, 0.1), 0, 100), name).low > 0.98
    assert score(frame(label=[0, 1] * 50, prediction=[1, 1] + [0, 1] * 49), name).low < 0.92
