"""The variances for time order and crossed clusters, against statsmodels and plain matrices."""

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups

import evalaudit
from evalaudit.stats import serial
from tests.calibration.dependence import autoregressive, crossed, dates
from tests.helpers import frame


def mean_of(values):
    return sm.OLS(values, np.ones(len(values)))


def correlations(phi, n):
    return phi ** np.abs(np.subtract.outer(np.arange(n), np.arange(n)))


@pytest.mark.parametrize("window", [1, 2, 17])
def test_newey_west_is_statsmodels(window):
    values = autoregressive(np.random.default_rng(0), 0.7, 200)
    fit = mean_of(values).fit(cov_type="HAC", cov_kwds={"maxlags": window - 1})
    assert serial.newey_west(values, window) == pytest.approx((200 * fit.bse[0]) ** 2)


@pytest.mark.parametrize(("phi", "window"), [(0, 5), (0.5, 8), (0.9, 22)])
def test_the_window_finds_the_share_that_matrices_give(phi, window):
    n = 100
    true, centring = correlations(phi, n), np.eye(n) - 1 / n
    weights = np.maximum(1 - np.abs(np.subtract.outer(np.arange(n), np.arange(n))) / window, 0)
    exact = np.sum(weights * (centring @ true @ centring)) / true.sum()
    assert serial.variance_of_sum(phi, n) == pytest.approx(true.sum())
    assert serial.window_share(phi, n, window) == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize(("phi", "noise"), [(0.5, 0), (0.9, 0), (0.98, 4)])
def test_a_long_series_gets_its_true_standard_error(phi, noise):
    rng, n = np.random.default_rng(1), 100_000
    scores = autoregressive(rng, phi, n) + noise * rng.normal(size=n)
    true = np.sqrt(((1 + phi) / (1 - phi) + noise**2) / n)
    assert evalaudit.summarize(scores, time="row").models[0].se == pytest.approx(true, rel=0.12)


def test_several_series_get_driscoll_and_kraays_standard_error():
    rng, n = np.random.default_rng(2), 3000
    scores = np.tile(autoregressive(rng, 0.6, n), 4) + autoregressive(rng, 0.6, n, 4)
    options = {"time": np.tile(np.arange(n), 4), "maxlags": 50, "use_correction": False}
    fit = mean_of(scores).fit(cov_type="hac-groupsum", cov_kwds=options)
    model = evalaudit.summarize(frame(score=scores, **dates(n, 4))).models[0]
    assert model.se == pytest.approx(fit.bse[0], rel=0.06)


def test_crossed_clusters_get_the_two_way_variance():
    (table, _), _ = crossed(30, 20, [0.2, 0.2])(np.random.default_rng(3))
    both = cov_cluster_2groups(mean_of(table["score"]).fit(), table["speaker"], table["template"])
    model = evalaudit.summarize(frame(**table), cluster=["speaker", "template"]).models[0]
    assert model.se == pytest.approx(np.sqrt(both[0].item()))
