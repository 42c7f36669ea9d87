"""At the n that `power` returns for 80% power, how often does `compare` really succeed?"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import evalaudit
from tests.calibration import worlds
from tests.calibration.judging import at_least, at_most, verdict
from tests.calibration.measuring import as_table

HEADER = ["Scenario", "Median n", "Success", "Goal"]
PILOTS = 40


class Scenario(NamedTuple):
    """`draw(rng, n)` gives two models' columns. `pilot` is the size of a pilot to plan from."""

    name: str
    draw: Callable
    question: dict
    pilot: int | None = None


def changes(disagreement, delta, size=1, icc=0.0):
    """The chance of a fix, against a break, varies between clusters by as much as `icc` takes."""

    def draw(rng, n):
        cluster = np.arange(n) // size
        lead = delta + np.sqrt(icc * (disagreement - delta**2)) * rng.choice([-1, 1], n)[cluster]
        u = rng.random(n)
        fixed, changed = u < (disagreement + lead) / 2, u < disagreement
        group = {"speaker": cluster} if size > 1 else {}
        return [{"correct": ~fixed} | group, {"correct": fixed | ~changed} | group]

    return draw


def scores(rng, n):
    before = rng.normal(50, 10, n)
    return [{"score": before}, {"score": before + rng.normal(1, 4, n)}]


def overlaps(sd, delta):
    """Scores from 0 to 1, which vary far more than their differences do."""

    def draw(rng, n):
        before = rng.uniform(0.5, 0.85, n)
        return [{"score": before}, {"score": before + rng.normal(delta, sd, n)}]

    return draw


def f1(rng, n):
    return worlds.classes((7, 3), 0.85, 0.88)(rng, n, np.arange(n))


def run(scenario, trials, rng):
    metric = {name: value for name, value in scenario.question.items() if name == "metric"}
    gate = (
        {"gate": "no-worse", "margin": scenario.question["margin"]}
        if "margin" in scenario.question
        else {"gate": "better"}
    )

    def plan():
        pilot = map(as_table, scenario.draw(rng, scenario.pilot)) if scenario.pilot else []
        return evalaudit.power(*pilot, **scenario.question).power.n

    sizes = [plan() for _ in range(min(PILOTS, trials) if scenario.pilot else 1)]
    results = (
        evalaudit.compare(
            *map(as_table, scenario.draw(rng, sizes[k % len(sizes)])), **gate, **metric
        )
        for k in range(trials)
    )
    wins = [result.gate.outcome == "pass" for result in results]
    met = at_least(wins, 0.78) and at_most(wins, 0.85)
    return [scenario.name, f"{np.median(sizes):,.0f}", f"{np.mean(wins):.1%}", verdict(met)], met


SCENARIOS = {
    "Power: the goal is 78% to 85%": [
        Scenario(
            "3 points, 15% disagree", changes(0.15, 0.03), {"delta": "3%", "disagreement": 0.15}
        ),
        Scenario(
            "10 points, 20% disagree", changes(0.2, 0.1), {"delta": "10%", "disagreement": 0.2}
        ),
        Scenario(
            "2 points, nothing broken", changes(0.02, 0.02), {"delta": "2%", "disagreement": 0.02}
        ),
        Scenario(
            "no worse within 2 points", changes(0.08, 0), {"margin": "2%", "disagreement": 0.08}
        ),
        Scenario(
            "no worse within 1 point, 1% disagree",
            changes(0.01, 0),
            {"margin": "1%", "disagreement": 0.01},
        ),
        Scenario(
            "4 points, clusters of 20, ICC 0.05",
            changes(0.2, 0.04, 20, 0.05),
            {"delta": "4%", "disagreement": 0.2, "cluster_size": 20, "icc": 0.05},
        ),
        Scenario(
            "10 points, clusters of 40, ICC 0.05",
            changes(0.3, 0.1, 40, 0.05),
            {"delta": "10%", "disagreement": 0.3, "cluster_size": 40, "icc": 0.05},
        ),
        Scenario(
            "5 points, clusters of 5, ICC 0",
            changes(0.15, 0.05, 5),
            {"delta": "5%", "disagreement": 0.15, "cluster_size": 5, "icc": 0},
        ),
        Scenario("a mean, sd 4", scores, {"delta": 1, "sd": 4}),
        Scenario("scores from 0 to 1, sd 0.02", overlaps(0.02, 0.01), {"delta": 0.01, "sd": 0.02}),
        Scenario(
            "scores from 0 to 1, sd 0.01", overlaps(0.01, 0.008), {"delta": 0.008, "sd": 0.01}
        ),
        Scenario("scores from 0 to 1, a pilot of 200", overlaps(0.02, 0.01), {"delta": 0.01}, 200),
        Scenario("from a pilot of 500", changes(0.15, 0.04), {"delta": "4%"}, 500),
        Scenario("from a pilot of 60 clusters", changes(0.2, 0.05, 10, 0.08), {"delta": "5%"}, 600),
        Scenario("a mean, from a pilot of 200", scores, {"delta": 1}, 200),
        # The F1 of those two models differs by 0.0421.
        Scenario("F1, from a pilot of 1,000", f1, {"delta": "4.21%", "metric": "f1"}, 1000),
    ]
}
