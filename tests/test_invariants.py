"""What must hold for every metric under every design."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import evalaudit
from evalaudit.metrics.registry import METRICS, find_metric
from tests.calibration import scalar_metrics, structured, worlds
from tests.helpers import figures

NAMES = [name.replace("K", "3") for name in METRICS] + ["sensitivity@80", "specificity@80"]
NAMES += ["micro-f1 of sets", "macro-f1 of sets"]
DESIGNS = ["plain", "clusters", "draws", "runs", "weights", "macro", "everything"]


def scores(rng, n, group):
    return [{"score": rng.normal(10, 2, n).round(1)} for _ in "ab"]


MAKERS = {
    "score": scores,
    "grade": worlds.classes((1, 1), 0.7, 0.8),
    "classes": worlds.classes((1, 1), 0.7, 0.8),
    "probabilities": worlds.probabilities(0.5, 1, 1.5),
    "numbers": worlds.regression(0.5, 0.4),
    "text": worlds.text(0.3, 0.2),
    "sets": structured.label_sets(structured.COMMON, 2, 3),
    "label-scores": structured.label_sets(structured.COMMON, 1, 2, as_scores=True),
    "spans": structured.tagged(0.1, 0.05, shortest=20),
    "ranking": worlds.ranking(0.5, 1),
}
OWN_MAKERS = {
    "qwk": scalar_metrics.grades(0.8, 0.6),
    "top-3": worlds.class_probabilities(12),
    **dict.fromkeys(["mape", "smape", "rmsle"], scalar_metrics.amounts(0.3, 0.2)),
}
ANSWERS = ("prediction", "probability", "prob_0", "hypothesis", "score")
RESTS_ON = {
    "recall": "label == 1",
    "specificity": "label == 0",
    "precision": "prediction == 1",
    "npv": "prediction == 0",
    **dict.fromkeys(["f1", "f2"], "label == 1 or prediction == 1"),
}


def resting(name, rows):
    return rows.query(RESTS_ON[name])["id"].nunique()


def evaluation(name, design, seed, n=48):
    """Two models' tables, and the options that go with them."""
    rng, needs = np.random.default_rng(seed), find_metric(name.split()[0]).kind.needs
    has = {design} | (set(DESIGNS) if design == "everything" else set())
    draws, runs = 3 if "draws" in has or name.startswith("pass") else 1, 2 if "runs" in has else 1
    make = OWN_MAKERS.get(name) or MAKERS[name.partition(" of ")[2] or needs]
    tables = [pd.DataFrame(columns) for columns in make(rng, n, np.arange(n))]
    example = tables[0]["query"].to_numpy() if needs == "ranking" else np.arange(n)
    shared = {} if needs == "ranking" else {"id": example}
    options = {"metric": name.split()[0]}
    if "clusters" in has:
        shared["speaker"] = example % 8
    if "weights" in has:
        shared["w"], options["weight"] = rng.uniform(0.5, 2, n)[example], "w"
    if "macro" in has and name != "median":
        shared["task"], options["macro"] = example // (n // 2), "task"
    answer = next(c for c in ANSWERS if c in tables[0])

    def redrawn(table, run, draw):
        # A quarter of the answers change places in each further draw.
        moved = np.where(
            rng.random(len(table)) < 0.25 * bool(run or draw),
            np.roll(table[answer], 1),
            table[answer],
        )
        return table.assign(**shared, **{answer: moved}, seed=run, sample=draw)

    return [
        pd.concat([redrawn(t, r, d) for r in range(runs) for d in range(draws)], ignore_index=True)
        for t in tables
    ], options


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("name", NAMES)
def test_every_metric_under_every_design(name, design):
    (a, b), options = evaluation(name, design, seed=1)
    result = evalaudit.compare({"a": a, "b": b}, **options)
    (pair,), kind = result.comparisons, find_metric(options["metric"]).kind
    assert pair.n == (resting(name, pd.concat([a, b])) if name in RESTS_ON else 48)
    assert pair.estimate == approx(result.models[1].estimate - result.models[0].estimate)
    assert pair.low < pair.estimate < pair.high
    assert all(kind.low <= m.low <= m.estimate <= m.high <= kind.high for m in result.models)

    (swapped,) = evalaudit.compare({"b": b, "a": a}, **options).comparisons
    assert (-swapped.high, -swapped.low, swapped.p_value) == approx(
        (pair.low, pair.high, pair.p_value)
    )

    shuffled = {"a": a.sample(frac=1, random_state=1), "b": b.sample(frac=1, random_state=2)}
    assert figures(evalaudit.compare(shuffled, **options)) == figures(result)

    (itself,) = evalaudit.compare(a, a, **options).comparisons
    assert (itself.estimate, itself.p_value, itself.verdict) == (0, 1, "inconclusive")
    assert itself.low is None or itself.low < 0 < itself.high


@pytest.mark.parametrize("name", NAMES)
def test_every_metric_in_every_command(name):
    (a, b), options = evaluation(name, "clusters", seed=2)
    (calibrated,) = evalaudit.compare(a, b, **options).comparisons
    (view,) = evalaudit.cluster_bootstrap(a, b, resamples=200, **options).comparisons
    assert (view.low, view.high) == (calibrated.low, calibrated.high)
    assert view.bootstrap["low"] < view.bootstrap["high"]
    assert (
        evalaudit.power(
            a, b, half_width=calibrated.se / 4 if calibrated.se < 0.4 else calibrated.se, **options
        ).power.n
        > 0
    )
    winner = evalaudit.sweep_correct(a, b, **options).winner
    assert winner.low <= winner.corrected <= winner.high
    assert (
        evalaudit.check(a, **options).models[0].estimate
        == evalaudit.summarize(a, **options).models[0].estimate
    )
    grouped = evalaudit.compare(a, b, by="speaker", **options)
    sizes = [group.models[0].n for group in grouped.groups]
    if name in RESTS_ON:
        assert sizes == [resting(name, rows) or 6 for _, rows in a.groupby("speaker")]
    else:
        assert sizes == [6] * 8
    assert grouped.comparisons[0] == calibrated


@settings(max_examples=150)
@given(
    st.sampled_from(["accuracy", "mean", "median", "f1", "macro-f1", "auc", "ece", "rmse"]),
    st.sampled_from(DESIGNS),
    st.sampled_from(["auto", "normal", "bootstrap"]),
    st.sampled_from([0.6, 0.8, 0.95]),
    st.integers(0, 1000),
    st.booleans(),
)
def test_interval_excludes_zero_just_when_p_is_small(name, design, method, confidence, seed, three):
    (a, b), options = evaluation(name, design, seed)
    result = evalaudit.compare(
        a, b, *[a] * three, method=method, confidence=confidence, resamples=400, **options
    )
    for pair in result.comparisons:
        excludes = (pair.low or 0) > 0 or (pair.high or 0) < 0
        assert excludes == (pair.p_value < 1 - confidence) == (pair.verdict != "inconclusive")
        assert 0 < pair.p_value <= 1


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("name", ["accuracy", "median", "macro-f1", "auc"])
def test_bootstrap_ignores_row_order_and_mirrors(name, design):
    (a, b), options = evaluation(name, design, seed=3)
    options |= {"method": "bootstrap", "resamples": 300}
    (pair,) = evalaudit.compare({"a": a, "b": b}, **options).comparisons
    (other,) = evalaudit.compare(
        {"b": b.sample(frac=1, random_state=0), "a": a[::-1]}, **options
    ).comparisons
    assert (-other.high, -other.low, other.p_value) == approx((pair.low, pair.high, pair.p_value))
