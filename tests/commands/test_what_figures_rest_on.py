"""A figure counts the examples that it rests on, and has one interval however it is asked for."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import binomtest

import evalaudit
from tests.calibration import worlds
from tests.helpers import frame, span

# Of 40 positives the candidate fixes 10 and breaks 2. Of 60 negatives it breaks 7.
LABEL = [1] * 40 + [0] * 60
OLD = frame(label=LABEL, prediction=[0] * 10 + [1] * 30 + [0] * 60)
NEW = frame(label=LABEL, prediction=[1] * 38 + [0] * 2 + [1] * 7 + [0] * 53)


@pytest.mark.parametrize(
    ("name", "sizes", "counts"),
    [
        ("recall", [40, 40], (40, 10, 2)),
        ("specificity", [60, 60], (60, 0, 7)),
        ("precision", [30, 45], (47, 10, 9)),
        ("npv", [70, 55], (72, 10, 9)),
        ("f1", [40, 47], (47, 10, 9)),
        ("accuracy", [100, 100], (100, 10, 9)),
    ],
)
def test_counts(name, sizes, counts):
    result = evalaudit.compare(OLD, NEW, metric=name)
    (pair,) = result.comparisons
    assert [model.n for model in result.models] == sizes
    assert (pair.n, pair.fixed, pair.broken) == counts


@pytest.mark.parametrize(("method", "theirs"), [("auto", "wilson"), ("exact", "exact")])
def test_a_share_has_the_interval_of_its_counts(method, theirs):
    models = evalaudit.summarize(NEW, metric=["recall", "ppv"], method=method).models
    for model, total in zip(models, (40, 45), strict=True):
        assert span(model) == approx(tuple(binomtest(38, total).proportion_ci(method=theirs)))


@pytest.mark.parametrize("design", ["plain", "clusters", "weights"])
def test_one_quantity_has_one_interval(design):
    rng, speaker = np.random.default_rng(0), np.arange(200) % 25
    shared = {"clusters": {"speaker": speaker}, "weights": {"w": rng.uniform(1, 3, 200)}}
    tables = [
        pd.DataFrame(own | {"id": np.arange(200)} | shared.get(design, {}))
        for own in worlds.classes((3, 1), 0.8, 0.9)(rng, 200, speaker)
    ]
    options = {
        "metric": ["precision", "recall", "f1"],
        "weight": "w" if design == "weights" else None,
    }
    per_class = evalaudit.compare(*tables, per_class=True, **options)
    by_label = evalaudit.compare(*tables, by="label", **options)

    def shown(models):
        return [number for model in models for number in (model.n, *span(model))]

    assert shown(per_class.groups[1].models) == approx(shown(per_class.models))
    assert shown(by_label.groups[1].models) == approx(shown(per_class.models[2:4]))
    overall = per_class.comparisons[1]
    for own in (per_class.groups[1].comparisons[1], by_label.groups[1].comparisons[0]):
        assert (own.n, own.fixed, own.broken) == (overall.n, overall.fixed, overall.broken)
        assert own.p_unadjusted == approx(overall.p_value)


def test_a_group_with_no_positives_does_not_vanish_from_an_average():
    table = NEW.assign(site=["a"] * 70 + ["b"] * 30)
    assert evalaudit.summarize(table, metric="recall", macro="site").models[0].estimate is None


def test_the_examples_needed_include_the_negatives():
    old, new = (own[4:] for own in (OLD, NEW))
    needed = [
        evalaudit.compare(old[:rows], new[:rows], metric="recall").comparisons[0].examples_needed
        for rows in (48, 96)
    ]
    assert needed[1] == approx(2 * needed[0], abs=1)


def test_a_plan_for_recall_is_that_for_the_positives():
    alone = [own[:40].assign(correct=own.prediction[:40])[["id", "correct"]] for own in (OLD, NEW)]
    copies = [pd.concat([own] * 10).assign(id=range(10 * len(own))) for own in (OLD, NEW, *alone)]
    whole = evalaudit.power(*copies[:2], metric="recall", delta="20%").power.n
    assert whole * 0.4 == approx(evalaudit.power(*copies[2:], delta="20%").power.n, rel=0.08)
