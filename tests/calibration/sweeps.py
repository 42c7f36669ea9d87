"""What `sweep-correct` says about a winner, against the winner's true score."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import ndtri

import evalaudit
from tests.calibration.judging import at_least, at_most, verdict

HEADER = [
    "Scenario",
    "Raw bias, points",
    "Corrected bias",
    "Corrected RMSE",
    "Coverage",
    "Best retained",
    "Stands alone",
    "Any false win",
    "Real wins: max-t",
    "Holm",
    "Goal",
]


class Scenario(NamedTuple):
    """`rates` are the true accuracies. With `baseline`, comparisons are against the first."""

    name: str
    rates: tuple
    n: int = 500
    correlation: float = 0.0
    is_close: bool = False
    baseline: bool = False
    clusters: int | None = None
    seeds: int = 1


def predictions(scenario, rng):
    count, n, seeds = len(scenario.rates), scenario.n, scenario.seeds
    group = np.arange(n) % (scenario.clusters or n)
    own = (
        np.sqrt(0.9) * rng.normal(size=(count, seeds, n))
        + np.sqrt(0.1) * rng.normal(size=(count, 1, n))[..., group]
    )
    noise = (
        np.sqrt(scenario.correlation) * rng.normal(size=n) + np.sqrt(1 - scenario.correlation) * own
    )
    config, seed, example = np.indices(noise.shape).reshape(3, -1)
    columns = {
        "config": config,
        "seed": seed,
        "id": example,
        "correct": (noise < ndtri(scenario.rates)[:, None, None]).ravel(),
    }
    return pa.table(columns | ({"speaker": group[example]} if scenario.clusters else {}))


def trial(scenario, rng):
    table, rates = predictions(scenario, rng), np.array(scenario.rates)
    options = {"baseline": "0"} if scenario.baseline else {}
    result = evalaudit.sweep_correct(table, **options)
    winner, truth = result.winner, rates[int(result.winner.name)]

    def claims(comparisons):
        """How many verdicts are true, and how many false."""
        signs = [
            np.sign(rates[int(c.candidate)] - rates[int(c.baseline)]) == np.sign(c.estimate)
            for c in comparisons
            if c.verdict != "inconclusive"
        ]
        return sum(signs), len(signs) - sum(signs)

    true, false = claims(result.comparisons)
    by_holm = (
        claims(evalaudit.sweep_correct(table, correction="holm", **options).comparisons)[0]
        if scenario.baseline
        else np.nan
    )
    retained = str(len(rates) - 1 - rates[::-1].argmax()) in result.tied_with_best
    return (
        winner.estimate - truth,
        winner.corrected - truth,
        winner.low <= truth <= winner.high,
        retained,
        len(result.tied_with_best) == 1,
        false > 0,
        true,
        by_holm,
    )


def run(scenario, trials, rng):
    raw, error, covered, retained, alone, false, true, by_holm = np.array(
        [trial(scenario, rng) for _ in range(trials)], float
    ).T
    met = at_least(covered, 0.94) and at_least(retained, 0.94) and at_most(false, 0.05)
    met &= not scenario.is_close or abs(error.mean()) <= 0.005 + 3 * error.std() / np.sqrt(trials)
    met &= not scenario.baseline or true.mean() >= by_holm.mean()
    cells = [
        f"{100 * raw.mean():+.2f}",
        f"{100 * error.mean():+.2f}",
        f"{100 * np.sqrt(np.mean(error**2)):.2f}",
    ]
    cells += [f"{events.mean():.1%}" for events in (covered, retained, alone, false)]
    cells += [f"{true.mean():.2f}", f"{by_holm.mean():.2f}"] if scenario.baseline else ["", ""]
    return [scenario.name, *cells, verdict(met)], bool(met)


SCENARIOS = {
    "Sweeps: n=500 and a true accuracy of 0.80, unless stated": [
        Scenario("40 equal", (0.8,) * 40, is_close=True),
        *(
            Scenario(
                f"40, one leads by {lead}", (0.8,) * 39 + (0.8 + lead / 100,), is_close=lead <= 2
            )
            for lead in (1, 2, 4, 6, 8, 10)
        ),
        Scenario(
            "40 spread evenly over 4 points", tuple(np.linspace(0.78, 0.82, 40)), is_close=True
        ),
        Scenario("40 equal, correlated 0.8", (0.8,) * 40, correlation=0.8, is_close=True),
        Scenario("10 equal at 0.95, n=100", (0.95,) * 10, n=100, is_close=True),
        Scenario("10 equal, 20 clusters", (0.8,) * 10, is_close=True, clusters=20),
        Scenario("10 equal, 3 seeds, n=200", (0.8,) * 10, n=200, is_close=True, seeds=3),
        Scenario("3 equal, n=2,000", (0.8,) * 3, n=2000, is_close=True),
        Scenario("3 equal and 17 far behind, n=2,000", (0.7,) * 17 + (0.8,) * 3, n=2000),
        Scenario("10, one leads by 10, n=2,000", (0.8,) * 9 + (0.9,), n=2000),
        Scenario(
            "20 against a baseline, none better",
            (0.8,) * 21,
            n=2000,
            correlation=0.8,
            baseline=True,
        ),
        Scenario(
            "20 against a baseline, 3 better by 2.5",
            (0.8,) * 18 + (0.825,) * 3,
            n=2000,
            correlation=0.8,
            baseline=True,
        ),
    ]
}
