import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.power import TTestPower

import evalaudit
from evalaudit import InputError
from tests.calibration import planning, worlds
from tests.helpers import changes, codes, frame


def said(result):
    return " ".join(result.summary)


def test_half_widths():
    table = evalaudit.power(accuracy=0.9).power.table
    assert {row["n"]: round(100 * row["half_width"], 2) for row in table} == {
        100: 5.88,
        1000: 1.86,
        10_000: 0.59,
        100_000: 0.19,
    }
    assert evalaudit.power(accuracy=0.9, half_width="1%").power.n == 3458
    assert evalaudit.power(accuracy=1, n=50).power.half_width > 0.03


@pytest.mark.parametrize(
    ("n", "delta", "rate"), [(80, 0.1, 0.2), (400, 0.02, 0.02), (3000, 0.02, 0.15)]
)
def test_power_is_mcnemars_by_enumeration(n, delta, rate):
    changed = np.arange(1, n + 1)
    fewest = np.floor((changed + 1 + stats.norm.ppf(0.975) * np.sqrt(changed)) / 2)
    exact = stats.binom.pmf(changed, n, rate) @ stats.binom.sf(
        fewest, changed, (rate + delta) / (2 * rate)
    )
    assert evalaudit.power(n=n, delta=f"{delta:%}", disagreement=rate).power.power == approx(
        exact, abs=0.003
    )


def test_a_mean_needs_about_what_the_t_test_does():
    assert evalaudit.power(delta=1, sd=5).power.n == approx(
        TTestPower().solve_power(0.2, power=0.8, alpha=0.05), rel=0.02
    )


@pytest.mark.parametrize(
    "known",
    [{"disagreement": 0.15}, {"accuracy": 0.8}, {"accuracy": 0.8, "cluster_size": 10, "icc": 0.1}],
)
def test_the_three_solutions_agree(known):
    n = evalaudit.power(delta="3%", **known).power.n
    assert evalaudit.power(n=n, **known).power.delta == approx(0.03, rel=0.01)
    assert evalaudit.power(n=n, delta="3%", **known).power.power == approx(0.8, abs=0.01)


def test_an_assumption_is_stated_and_varied():
    result = evalaudit.power(accuracy=0.8, delta="3%")
    sizes = [row["n"] for row in result.power.sensitivity]
    assert "assumes" in said(result) and sizes == sorted(set(sizes)) and result.power.n in sizes


def test_a_pilot_gives_the_disagreement_and_never_observed_power():
    tables = changes(2000, 200, 100)
    assert evalaudit.power(*tables, delta="2%").power.n == approx(
        evalaudit.power(disagreement=0.15, delta="2%").power.n, rel=0.02
    )
    answer = evalaudit.power(*tables).power
    assert (answer.n, answer.power, answer.solved) == (2000, 0.8, "delta")


@pytest.mark.parametrize(
    "tables", [changes(20, 0, 0), changes(30, 1, 0), [frame(score=[0.4, 0.7] * 10)] * 2]
)
def test_a_thin_pilot_is_not_rosy(tables):
    result = evalaudit.power(*tables, delta="3%", range="0:1")
    assert result.power.n > 1000 and "thin-pilot" in codes(result)


def test_says_when_larger_clusters_cannot_get_there():
    tables = [
        frame(**own) for own in planning.changes(0.3, 0, 20, 0.2)(np.random.default_rng(0), 600)
    ]
    result = evalaudit.power(*tables, delta="3%")
    assert result.power.n == 20 * result.power.clusters
    assert "more examples in the pilot's 30 clusters cannot get there" in said(result)


def test_says_when_more_draws_cannot_get_there():
    rng, example = np.random.default_rng(0), np.repeat(np.arange(100), 4)
    tables = [frame(id=example, correct=rng.random(400) < rng.random(100)[example]) for _ in "ab"]
    assert "more draws of the pilot's 100 cannot get there" in said(
        evalaudit.power(*tables, repeats=True, delta="3%")
    )


def test_says_when_only_more_runs_can():
    tables = map(pd.DataFrame, worlds.seeds(500, (3, 3), 0.3)(np.random.default_rng(0))[0])
    with pytest.raises(InputError, match="Add runs"):
        evalaudit.power(*tables, delta="1%")


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"accuracy": 0.99, "delta": "5%"}, "cannot change by"),
        ({"disagreement": 0.01, "delta": "5%"}, "cannot differ by more"),
        ({"delta": "1%", "n": 100, "power": 0.9}, "leave out the one to solve for"),
        ({"delta": "1%", "power": 1}, "power= must be"),
        ({"delta": 3}, "3 points or 300 points"),
        ({"half_width": 0}, "no width"),
        ({"n": 3}, "no possible difference"),
        ({"delta": "1%", "icc": 0.1}, "cluster_size="),
        ({"delta": "1%", "metric": "f1"}, "give a pilot"),
        ({"delta": "1%", "cluster": "speaker"}, "without a pilot"),
    ],
)
def test_refusals(question, message):
    with pytest.raises(InputError, match=message):
        evalaudit.power(**question)
