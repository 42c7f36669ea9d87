"""How often a gate blocks: for an unchanged system, a worse one, and one right at its margin."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

import evalaudit
from tests.calibration.judging import at_least, at_most, verdict
from tests.calibration.measuring import FALSE_PASSES, as_table

HEADER = ["Scenario", "Outcome", "How often", "Bound", "Goal"]


class Scenario(NamedTuple):
    """`outcome` may come at most 3.5% of the time, or must come at `least` so often."""

    name: str
    draw: Callable
    options: dict
    outcome: str = "blocks"
    least: float | None = None


def agent(n, draws=(5, 1), drop=0.0, price=1.0, topics=1, dropped_topics=None):
    """Tasks are mostly always passed or always failed, and each has a usual cost and time.

    The candidate loses `drop` of the pass rate, which is 50%, and its costs are `price` times.
    """

    def draw(rng):
        chance, size, tables = ndtr(2 * rng.normal(size=n)), rng.lognormal(0, 0.7, n), []
        topic = np.arange(n) % topics
        loss = 2 * drop * (topic < (dropped_topics or topics))
        for count, own, factor in zip(
            draws, (chance, chance * (1 - loss)), (1, price), strict=True
        ):
            task = np.repeat(np.arange(n), count)
            cost, time = size[task] * rng.lognormal(0, 0.4, (2, len(task)))
            tables.append(
                {"id": task, "topic": topic[task], "passed": rng.random(len(task)) < own[task]}
                | {"cost": 0.01 * factor * cost, "latency_ms": 900 * time}
            )
        return tables

    return draw


def slower(n, factor):
    def draw(rng):
        before, after = agent(n)(rng)
        return [before, after | {"latency_ms": factor * after["latency_ms"]}]

    return draw


def spiky(n, factor):
    """Whole milliseconds, and one call in twenty that is far slower, so p95 lies in the gap."""

    def draw(rng):
        size = rng.lognormal(0, 0.2, n)
        times = size * rng.lognormal(0, 0.05, (2, n)) * np.where(rng.random((2, n)) < 0.045, 5, 1)
        return [{"latency_ms": own} for own in np.round(50 * times) * [[1], [factor]]]

    return draw


def run(scenario, trials, rng):
    options = {"gate": "no-regression", "repeats": True} | scenario.options
    results = (
        evalaudit.compare(*map(as_table, scenario.draw(rng)), **options) for _ in range(trials)
    )
    events = [result.gate.blocks == (scenario.outcome == "blocks") for result in results]
    met, bound = at_most(events, FALSE_PASSES), f"at most {FALSE_PASSES:.1%}"
    if scenario.least is not None:
        met, bound = at_least(events, scenario.least), f"at least {scenario.least:.0%}"
    return [scenario.name, scenario.outcome, f"{np.mean(events):.1%}", bound, verdict(met)], met


QUALITY = {"score": "passed"}
ALL = {"score": ["passed", "cost"], "metric": "p95:latency_ms"}
COST = {"score": "cost", "relative_margin": "10%"}
STRICT = {"gate": "no-worse"}
NO_WORSE = COST | STRICT
TAIL = {"score": "latency_ms", "metric": "p95", "relative_margin": "10%"}
SCENARIOS = {
    "The no-regression gate: five stored runs against one, unless stated": [
        Scenario("unchanged, 20 tasks", agent(20), QUALITY),
        Scenario("unchanged, 80 tasks", agent(80), QUALITY),
        Scenario("unchanged, 80 tasks, one run each", agent(80, (1, 1)), QUALITY),
        Scenario("unchanged, 500 tasks", agent(500), QUALITY),
        Scenario("unchanged, 80 tasks, 3 metrics", agent(80), ALL),
        Scenario(
            "unchanged, 200 tasks, 3 metrics, 5 groups", agent(200, topics=5), ALL | {"by": "topic"}
        ),
        Scenario("10 points worse, 80 tasks", agent(80, drop=0.1), QUALITY, least=0.35),
        Scenario("20 points worse, 80 tasks", agent(80, drop=0.2), QUALITY, least=0.9),
        Scenario("20 points worse, 80 tasks, 3 metrics", agent(80, drop=0.2), ALL, least=0.8),
        Scenario(
            "10 points worse, 80 tasks, five runs each", agent(80, (5, 5), 0.1), QUALITY, least=0.8
        ),
        Scenario("5 points worse, 500 tasks", agent(500, drop=0.05), QUALITY, least=0.7),
        Scenario(
            "one of 5 groups 40 points worse, 200 tasks",
            agent(200, drop=0.4, topics=5, dropped_topics=1),
            QUALITY | {"by": "topic"},
            least=0.9,
        ),
    ],
    "A relative margin of 10% on cost": [
        Scenario("no-regression, 10% dearer, 80 tasks", agent(80, price=1.1), COST),
        Scenario("no-regression, 50% dearer, 80 tasks", agent(80, price=1.5), COST, least=0.9),
        Scenario("no-worse, 10% dearer, 30 tasks", agent(30, price=1.1), NO_WORSE, "passes"),
        Scenario("no-worse, 10% dearer, 300 tasks", agent(300, price=1.1), NO_WORSE, "passes"),
        Scenario("no-worse, unchanged, 500 tasks", agent(500), NO_WORSE, "passes", 0.8),
    ],
    "A relative margin of 10% on p95 latency": [
        Scenario("no-regression, 10% slower, with spikes", spiky(400, 1.1), TAIL),
        Scenario("no-worse, 10% slower, with spikes", spiky(400, 1.1), TAIL | STRICT, "passes"),
        Scenario(
            "no-worse, 10% slower, 5 runs against 1", slower(300, 1.1), TAIL | STRICT, "passes"
        ),
        Scenario("no-regression, twice as slow, 5 runs against 1", slower(300, 2), TAIL, least=0.9),
    ],
}
