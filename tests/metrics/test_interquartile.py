"""The interquartile mean against scipy."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import mstats, trim_mean

import evalaudit
from tests.helpers import frame, span


def iqm(scores, weight=None):
    table = frame(score=scores) if weight is None else frame(score=scores, w=weight)
    return evalaudit.summarize(table, metric="iqm", weight=weight and "w").models[0]


@pytest.mark.parametrize("n", [2, 3, 4, 5, 6, 7, 8, 85, 1002])
def test_equals_scipy(n):
    scores = np.random.default_rng(n).lognormal(2, 1, n)
    assert iqm(scores).estimate == approx(trim_mean(scores, 0.25), rel=1e-12)


def test_the_standard_error_is_tukey_and_mclaughlins():
    scores = np.random.default_rng(0).normal(size=400)
    assert iqm(scores).se == approx(mstats.trimmed_stde(scores, (0.25, 0.25)), rel=1e-6)


def test_a_weight_counts_as_copies():
    scores, copies = np.arange(8.0) ** 2, [1, 3, 1, 2, 1, 4, 2, 2]
    assert iqm(scores, copies).estimate == approx(trim_mean(np.repeat(scores, copies), 0.25))


def test_an_outlier_changes_nothing():
    scores = np.sort(np.random.default_rng(0).normal(size=85))
    usual, wild = iqm(np.append(scores[:-1], 9)), iqm(np.append(scores[:-1], 1e15))
    assert (wild.estimate, *span(wild)) == approx((usual.estimate, *span(usual)))


@pytest.mark.parametrize(("right", "reaches"), [(78, 0.94), (97, 0.999)])
def test_a_constant_middle_half_still_has_an_interval(right, reaches):
    # A true rate of 72% could well give 78 of 100, and its interquartile mean is 0.94.
    model = iqm([1.0] * right + [0.0] * (100 - right))
    assert model.estimate == 1 and model.low < reaches
