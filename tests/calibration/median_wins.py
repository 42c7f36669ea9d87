"""How often a real win in the median of tied scores is found.

The textbook interval does not cover on ties, so the yardstick here is a rule that is safe: the
two models' own intervals do not touch.
"""

from typing import NamedTuple

import numpy as np

from tests.calibration import measuring
from tests.calibration.judging import at_least, verdict
from tests.calibration.medians import (
    MILLISECONDS,
    STEPS,
    TOKENS,
    median,
    paired,
    ratings,
    smooth,
    spiky,
    tail,
)

HEADER = ["Scenario", "True difference", "Wins found", "By separate intervals", "Goal"]
POWER = 0.8


class Outcome(NamedTuple):
    truth: float
    is_found: bool
    are_apart: bool


def trial(scenario, rng):
    columns, (before, after) = scenario.draw(rng)
    evidence = measuring.evidence_for(columns, scenario.options)
    difference, ours, theirs = (
        evidence.estimate(*which).interval(evidence.z) for which in ((1, 0), (1,), (0,))
    )
    return Outcome(after - before, difference[0] > 0, ours[0] > theirs[1])


def run(scenario, trials, rng):
    truth, found, apart = np.array([trial(scenario, rng) for _ in range(trials)], float).T
    met = at_least(found, POWER)
    cells = [f"{truth[0]:g}", f"{found.mean():.0%}", f"{apart.mean():.0%}", verdict(met)]
    return [scenario.name, *cells], met


def usual(latent):
    """Latencies whose p95 is 2.3 times their median."""
    return smooth(latent / 2)


DOUBLED = np.log(2)
SCENARIOS = {
    "Wins in a median: the goal is to find 80%": [
        median("ratings, n=150", paired(ratings, 150, (0.5, 1.5))),
        median("ratings, n=40", paired(ratings, 40, (0.5, 2.2))),
        median("ratings, all up by one from an edge, n=40", paired(ratings, 40, (-1, 0), 1)),
        median("ratings, 30 clusters of 10", paired(ratings, 300, (0.5, 2), clusters=30)),
        median(
            "ratings, weights, n=300", paired(ratings, 300, (0.5, 1.5), weighted=True), weight="w"
        ),
        median("steps, n=100", paired(STEPS, 100, (0.1, 0.7))),
        median("milliseconds, n=300", paired(MILLISECONDS, 300, (0.03, 0.3), 0.95)),
        median("tokens, n=1,000", paired(TOKENS, 1000, (0.005, 0.1), 0.98)),
    ],
    "Rises in a tail: the goal is to find 80%": [
        tail(95, "each latency doubled", usual, 80, (0, 2 * DOUBLED), correlation=1),
        tail(95, "each latency doubled, long tail", smooth, 80, (0, DOUBLED), correlation=1),
        tail(95, "doubled and rerun", usual, 80, (0, 2 * DOUBLED)),
        tail(95, "doubled, 5 draws against 1", usual, 80, (0, 2 * DOUBLED), draws=(5, 1)),
        tail(95, "up by 30%", usual, 300, (0, 0.52)),
        tail(95, "up by 15%, whole milliseconds", MILLISECONDS, 300, (0, 0.47)),
        tail(95, "doubled, 30 clusters", usual, 300, (0, 2 * DOUBLED), clusters=30),
        tail(95, "spikes up from 3% to 8%", spiky(0.03), 2000, (0, 0.48)),
        tail(99, "up by 25%", usual, 2000, (0, 0.45)),
    ],
}
