"""Each statistic against scipy, statsmodels or a direct calculation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import optimize, stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import evalaudit
from evalaudit.stats import distributions, selection
from evalaudit.stats.multiplicity import Family, adjust_p_values, normal_draws
from evalaudit.stats.proportions import tango, wilson
from evalaudit.stats.spread import degrees_of_freedom
from tests.helpers import changes, frame, span

Z = stats.norm.ppf(0.975)


@given(
    st.integers(1, 300), st.floats(0, 1), st.sampled_from([("auto", "wilson"), ("exact", "beta")])
)
def test_one_accuracy(n, rate, methods):
    right = round(n * rate)
    (model,) = evalaudit.summarize(frame(correct=np.arange(n) < right), method=methods[0]).models
    assert span(model) == approx(proportion_confint(right, n, method=methods[1]), abs=1e-9)


@pytest.mark.parametrize(
    ("n", "fixed", "broken", "ends", "p"),
    [
        (100, 8, 0, (0.02246, 0.16226), 0.01333),
        (100, 3, 5, (-0.09921, 0.05507), 0.72367),
        (15, 4, 0, (-0.08775, 0.58286), 0.13361),
        (50, 3, 3, (-0.13896, 0.13896), 1),
        (1000, 0, 0, (-0.00564, 0.00564), 1),
    ],
)
def test_paired_accuracy_reference_values(n, fixed, broken, ends, p):
    (pair,) = evalaudit.compare(*changes(n, fixed, broken)).comparisons
    assert (*span(pair), pair.p_value) == approx((*ends, p), abs=6e-6)
    assert (pair.fixed, pair.broken) == (fixed, broken)


@given(st.integers(0, 40), st.integers(0, 40).filter(bool), st.booleans())
def test_mcnemar(fixed, more, exact):
    result = evalaudit.compare(
        *changes(200, fixed, fixed + more), method="exact" if exact else "auto"
    )
    assert result.comparisons[0].p_value == approx(
        mcnemar([[0, fixed], [fixed + more, 0]], exact).pvalue
    )


def test_tango_bound_is_where_the_constrained_score_test_rejects():
    fixed, broken, n = 14, 5, 80
    low = tango(fixed, broken, n, Z)[0]

    def loss(rate):
        return -(
            fixed * np.log(rate + low)
            + broken * np.log(rate)
            + (n - 19) * np.log(1 - 2 * rate - low)
        )

    rate = optimize.minimize_scalar(
        loss, bounds=(max(-low, 0) + 1e-9, 0.4), options={"xatol": 1e-12}
    ).x
    assert (fixed - broken - n * low - 1) / np.sqrt(n * (2 * rate + low - low**2)) == approx(
        Z, abs=1e-5
    )


@pytest.mark.parametrize("n", [15, 50, 200, 1000])
@pytest.mark.parametrize("centre", [0.5, 0.8, 0.9])
def test_wilson_coverage_by_enumeration(n, centre):
    counts, rates = np.arange(n + 1), np.linspace(centre - 0.05, centre + 0.05, 41)[:, None]
    low, high = np.array([wilson(count / n, n, Z) for count in counts]).T
    assert (
        np.sum(stats.binom.pmf(counts, n, rates) * (low <= rates) * (rates <= high), axis=1).mean()
        > 0.94
    )


@pytest.mark.parametrize("n", [15, 60])
def test_paired_coverage_by_enumeration(n):
    cells = np.array(
        [(up, down, n - up - down) for up in range(n + 1) for down in range(n + 1 - up)]
    )
    low, high = np.array([tango(up, down, n, Z) for up, down, _ in cells.tolist()]).T
    for up in (0.001, 0.02, 0.1, 0.3):
        for down in (0.001, 0.05, 0.1, 0.4):
            chance = stats.multinomial.pmf(cells, n, [up, down, 1 - up - down])
            assert max(chance[low > up - down].sum(), chance[high < up - down].sum()) < 0.025


def test_normal_method_is_students_t():
    before, after = np.random.default_rng(0).normal(50, 5, (2, 25))
    result = evalaudit.compare(frame(score=before), frame(score=after), method="normal")
    paired = stats.ttest_rel(after, before)
    assert (*span(result.comparisons[0]), result.comparisons[0].p_value) == approx(
        (*paired.confidence_interval(), paired.pvalue)
    )
    assert span(result.models[0]) == approx(stats.ttest_1samp(before, 0).confidence_interval())
    assert result.models[0].spread == approx(
        {
            "median": np.median(before),
            "sd": before.std(ddof=1),
            "min": before.min(),
            "max": before.max(),
        }
    )


def test_normal_method_is_delong():
    rng = np.random.default_rng(1)
    label = rng.random(70) < 0.3
    scores = (rng.normal(size=(2, 70)) + label * np.array([[0.8], [1.5]])).round(1)
    wins = (np.sign(scores[:, label, None] - scores[:, None, ~label]) + 1) / 2
    gain = wins[1] - wins[0]
    se = np.hypot(stats.sem(gain.mean(axis=0)), stats.sem(gain.mean(axis=1)))
    (pair,) = evalaudit.compare(
        *(frame(label=label, y_score=own) for own in scores), method="normal"
    ).comparisons
    assert (pair.estimate, pair.se, pair.p_value) == approx(
        (gain.mean(), se, 2 * stats.norm.sf(abs(gain.mean()) / se))
    )


@pytest.mark.parametrize("n", [12, 40])
def test_sign_flip(n):
    gains = np.random.default_rng(n).normal(0.4, 1, n)
    expected = stats.permutation_test(
        [gains], np.mean, permutation_type="samples", n_resamples=50_000, rng=0
    ).pvalue
    (pair,) = evalaudit.compare(
        frame(score=gains * 0 + 9), frame(score=gains + 9), method="exact"
    ).comparisons
    assert pair.p_value == approx(expected, abs=1e-12 if n == 12 else 0.01)


@pytest.mark.parametrize(("metric", "digits"), [("mean", 3), ("mean", 0), ("median", 3)])
def test_bootstrap_is_the_percentile_bootstrap(metric, digits):
    scores = np.random.default_rng(2).lognormal(size=400).round(digits)
    expected = stats.bootstrap([scores], getattr(np, metric), method="percentile", rng=0)
    (model,) = evalaudit.summarize(frame(score=scores), metric=metric, method="bootstrap").models
    assert span(model) == approx(expected.confidence_interval, abs=0.15 * expected.standard_error)


@pytest.mark.parametrize("n", [6, 9, 20, 55, 400])
def test_median_interval_is_the_sign_tests(n):
    scores = np.random.default_rng(n).lognormal(size=n) + 1
    (model,) = evalaudit.summarize(frame(score=scores), metric="median").models
    assert span(model) == approx(stats.quantile_test(scores).confidence_interval())


def test_cluster_error_is_the_jackknifes():
    rng = np.random.default_rng(3)
    speaker = np.repeat(np.arange(9), rng.integers(2, 30, 9))
    score = rng.normal(size=9)[speaker] + rng.normal(size=len(speaker))
    (model,) = evalaudit.summarize(frame(score=score, speaker=speaker)).models
    without = np.array([score[speaker != one].mean() for one in range(9)])
    assert model.se == approx(np.sqrt(8 / 9 * np.sum((without - score.mean()) ** 2)))


def test_equal_clusters_match_statsmodels():
    speaker, score = np.arange(300) % 30, np.random.default_rng(4).normal(size=300)
    fit = sm.OLS(score, np.ones(300)).fit(cov_type="cluster", cov_kwds={"groups": speaker})
    assert evalaudit.summarize(frame(score=score, speaker=speaker)).models[0].se == approx(
        fit.bse[0]
    )


def test_bell_mccaffrey_from_its_definition():
    rng = np.random.default_rng(5)
    cluster, mass = np.repeat(np.arange(6), [20, 9, 5, 3, 2, 1]), rng.dirichlet(np.ones(40) * 3)
    member = (cluster == np.arange(6)[:, None]) * mass
    shares = member.sum(axis=1, keepdims=True)
    pushes = (member - shares * mass) / (1 - shares)
    spectrum = np.linalg.eigvalsh(pushes @ pushes.T)
    assert degrees_of_freedom(mass, cluster, 6) == approx(spectrum.sum() ** 2 / np.sum(spectrum**2))


def test_scores_far_from_zero_keep_their_digits():
    noise = np.random.default_rng(6).normal(size=(2, 500))
    near, far = (
        evalaudit.compare(*(frame(score=own + offset) for own in noise)).comparisons[0]
        for offset in (0, 1e9)
    )
    assert span(far) == approx(span(near), abs=1e-5)


def test_runs_are_welchs():
    before, after = [88, 87, 89, 88, 88], [95, 78, 92, 80, 97]
    tables = [pd.DataFrame({"seed": range(5), "accuracy": own}) for own in (before, after)]
    (pair,), welch = (
        evalaudit.compare(*tables).comparisons,
        stats.ttest_ind(after, before, equal_var=False),
    )
    assert (*span(pair), pair.p_value) == approx((*welch.confidence_interval(), welch.pvalue))


@pytest.mark.parametrize(("repeats", "folds"), [(1, 10), (3, 5), (5, 2)])
def test_folds(repeats, folds):
    before, after = np.random.default_rng(7).normal([[0.8], [0.83]], 0.02, (2, repeats * folds))
    repeat, fold = np.divmod(np.arange(repeats * folds), folds)
    tables = [
        pd.DataFrame({"repeat": repeat, "fold": fold, "accuracy": own})[::-1]
        for own in (before, after)
    ]
    (pair,), gain = evalaudit.compare(*tables).comparisons, after - before
    t, df, method = (
        gain.mean() / np.sqrt(gain.var(ddof=1) * (1 / len(gain) + 1 / (folds - 1))),
        len(gain) - 1,
        "nadeau-bengio",
    )
    if folds == 2:
        t, df, method = gain[0] / np.sqrt(np.mean((gain[::2] - gain[1::2]) ** 2 / 2)), 5, "5x2cv"
    assert (pair.method, pair.p_value) == (method, approx(2 * stats.t.sf(abs(t), df)))


@given(
    st.lists(st.floats(0, 1), min_size=1, max_size=20),
    st.sampled_from(["holm", "bonferroni", "bh", "by"]),
)
def test_corrections(p_values, name):
    with np.errstate(all="ignore"):
        expected = multipletests(p_values, method=f"fdr_{name}" if len(name) == 2 else name)[1]
    assert adjust_p_values(np.array(p_values), name) == approx(expected)


def test_max_t_is_dunnetts_for_independent_models():
    family = Family.of_pairs(
        [(k, 0) for k in range(1, 5)], np.eye(5), normal_draws(np.eye(5), 200_000, 0)
    )
    groups = np.random.default_rng(8).normal([[0], [0.04], [0], [0], [0]], size=(5, 5000))
    dunnett = stats.dunnett(*groups[1:], control=groups[0], rng=0)
    assert [family.adjust(distributions.p_from_z(z)) for z in dunnett.statistic] == approx(
        dunnett.pvalue, abs=0.005
    )


def test_all_pairs_is_tukeys():
    noise = normal_draws(np.eye(6), 100_000, 0)
    largest = selection.chance_gaps(np.eye(6), noise, np.full(6, True))
    assert np.quantile(largest, 0.95) == approx(
        stats.studentized_range.ppf(0.95, 6, np.inf) / np.sqrt(2), abs=0.02
    )


def test_expected_best_by_enumeration():
    values = np.array([0.3, 0.9, 0.5, 0.5])
    expected = [np.max(np.meshgrid(*[values] * budget), axis=0).mean() for budget in (1, 2, 3)]
    assert selection.expected_best(values, [1, 2, 3]) == approx(expected)


@given(st.floats(0.01, 8), st.floats(1, 1e5))
def test_t_quantile(z, df):
    assert distributions.t_from_z(z, df) == approx(stats.t.isf(stats.norm.sf(z), df), rel=1e-6)


@pytest.mark.parametrize("df", [1, 2, 12])
def test_f_and_chi_squared(df):
    assert distributions.f_tail(2.5, df, 400) == approx(stats.f.sf(2.5, df, 400))
    assert distributions.chi_squared_ratio(-1.96, df) == approx(
        stats.chi2.ppf(stats.norm.cdf(-1.96), df) / df
    )
