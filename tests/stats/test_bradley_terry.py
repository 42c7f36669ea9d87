"""The fit and its covariance against statsmodels, and the rules for thin records."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit
from scipy.stats import binomtest, t

from evalaudit.stats.bradley_terry import Judgments, fit, leagues, shows_position
from evalaudit.stats.rating_intervals import Reach

Z = 1.959964


def judged(first, second, score, lead=1):
    first, second, n = np.array(first), np.array(second), len(first)
    models = max(first.max(), second.max()) + 1
    return Judgments(models, first, second, np.array(score, float), np.full(n, lead), np.ones(n))


def round_robin(prompts=12, models=4, repeats=40):
    rng = np.random.default_rng(0)
    first, second = (np.tile(side, prompts * repeats) for side in np.nonzero(1 - np.eye(models)))
    prompt = np.repeat(np.arange(prompts), len(first) // prompts)
    strength = np.linspace(-1, 1, models) + rng.normal(0, 0.5, (prompts, models))
    chance = expit(strength[prompt, first] - strength[prompt, second] + 0.3)
    return judged(first, second, rng.binomial(2, chance) / 2), prompt


def design(judgments):
    eye = np.eye(judgments.models)
    return np.c_[(eye[judgments.first] - eye[judgments.second])[:, 1:], judgments.lead]


def against_the_first(models):
    """From our parameters to the oracle's, which holds the first model at 0."""
    return np.c_[np.r_[-np.ones(models - 1), 0], np.eye(models)]


def test_the_fit_is_a_logistic_regression_with_virtual_ties():
    judgments, prompt = round_robin(repeats=1)
    eye = np.eye(4)
    rows = np.c_[eye[judgments.first] - eye[judgments.second], judgments.lead]
    oracle = sm.GLM(
        np.r_[judgments.score, [0.5] * 5],
        np.r_[rows, np.eye(5)],
        sm.families.Binomial(),
        var_weights=np.r_[judgments.weight, [0.5] * 5],
    ).fit()
    expected = np.r_[oracle.params[:4] - oracle.params[:4].mean(), oracle.params[4]]
    assert fit(judgments, [prompt]).values == pytest.approx(expected, abs=1e-7)


def test_the_covariance_and_interval_are_the_cluster_sandwich_with_t():
    judgments, prompt = round_robin()
    oracle = sm.GLM(judgments.score, design(judgments), sm.families.Binomial()).fit(
        cov_type="cluster", cov_kwds={"groups": prompt}
    )
    ours, turn = fit(judgments, [prompt]), against_the_first(4)
    assert turn @ ours.values == pytest.approx(oracle.params, abs=2e-3)
    assert turn @ ours.seen @ turn.T == pytest.approx(oracle.cov_params(), rel=0.01, abs=1e-5)
    assert Reach(ours).sides(1, 0, Z) == pytest.approx([t.isf(0.025, 11) * oracle.bse[0]] * 2, 0.01)


def test_crossed_clusters_give_at_least_the_two_way_sandwich():
    judgments, prompt = round_robin()
    judge = np.random.default_rng(1).integers(30, size=len(prompt))
    oracle = sm.GLM(judgments.score, design(judgments), sm.families.Binomial()).fit(
        cov_type="cluster", cov_kwds={"groups": np.c_[judge, prompt]}
    )
    turn = against_the_first(4)
    ours = np.diag(turn @ fit(judgments, [judge, prompt]).seen @ turn.T)
    assert ours[:3] == pytest.approx(oracle.bse[:3] ** 2, rel=0.03)
    assert np.all(ours >= 0.99 * oracle.bse**2)


@pytest.mark.parametrize("wins", [3, 5, 6, 10, 200])
def test_an_unbeaten_model_claims_a_little_less_than_the_exact_limit(wins):
    found = fit(judged([1] * wins, [0] * wins, [1] * wins, lead=0), [np.arange(wins)])
    down, up = Reach(found).sides(1, 0, Z)
    lowest = expit(found.values[1] - found.values[0] - down)
    exact = binomtest(wins, wins).proportion_ci().low
    assert exact - 0.5 / wins < lowest <= exact and (lowest > 0.5) == (wins >= 6)
    assert up > 2


def test_many_wins_on_three_prompts_show_no_more_than_three_wins():
    found = fit(judged([1] * 300, [0] * 300, [1] * 299 + [0], lead=0), [np.arange(300) % 3])
    assert found.values[1] - found.values[0] < Reach(found).sides(1, 0, Z)[0]


def test_a_long_chain_of_routs_converges():
    first = np.repeat(np.arange(30), 500)
    found = fit(judged(first, first + 1, np.ones(len(first)), lead=0), [np.arange(len(first))])
    assert np.all(np.diff(found.values[:-1]) < 0)
    assert found.streak.tolist() == [1, *[0] * 29, -1]


def test_leagues_follow_chains_of_battles():
    assert leagues(judged([5, 3, 4, 1], [3, 2, 0, 5], [1] * 4)).tolist() == [0, 1, 1, 1, 0, 1]


@pytest.mark.parametrize(
    ("first", "second", "shows"),
    [
        ([0, 0], [1, 1], False),
        ([0, 1], [1, 0], True),
        ([0, 0, 0], [1, 2, 3], False),
        ([0, 0, 1, 1], [2, 3, 2, 3], False),
        ([0, 1, 0], [1, 2, 2], True),
    ],
)
def test_position_shows_only_where_strengths_cannot_explain_it(first, second, shows):
    assert shows_position(judged(first, second, [1] * len(first))) == shows


def test_sparse_and_dense_clusters_give_one_covariance(monkeypatch):
    judgments, prompt = round_robin(repeats=2)
    dense = fit(judgments, [prompt])
    monkeypatch.setattr("evalaudit.stats.bradley_terry.DENSE_CELLS", 0)
    sparse = fit(judgments, [prompt])
    assert sparse.seen == pytest.approx(dense.seen)
    assert sparse.clusters == pytest.approx(dense.clusters)
