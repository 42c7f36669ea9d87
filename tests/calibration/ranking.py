"""Whether the rank ranges of `rank` all hold at once, and how wide they are."""

from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pyarrow as pa

import evalaudit
from evalaudit.inference import ranks
from tests.calibration import sweeps
from tests.calibration.judging import at_least, verdict
from tests.calibration.measuring import COVERAGE

HEADER = ["Scenario", "All ranges cover", "Best may be first", "Mean width, places", "Goal"]


class Scenario(NamedTuple):
    """`draw` gives models named 0, 1, ..., whose true scores are in the order of `truth`."""

    name: str
    truth: tuple
    draw: object
    options: dict
    most_pairs: int = ranks.MOST_PAIRS
    by_mean_rank: bool = False


def accuracies(name, rates, options=None, **design):
    world = sweeps.Scenario(name, tuple(rates), **design)
    return Scenario(name, world.rates, lambda rng: sweeps.predictions(world, rng), options or {})


def scores(name, shifts, n, shape=np.asarray, column="id", seeds=1, **options):
    """Models differ by a shift under a rising `shape`, so every metric puts them in one order."""

    def draw(rng):
        own = rng.normal(size=(len(shifts), 1, n)) + rng.normal(size=(len(shifts), seeds, n))
        latent = 0.8 * rng.normal(size=n) + 0.4 * own + np.array(shifts)[:, None, None]
        model, seed, example = np.indices(latent.shape).reshape(3, -1)
        return pa.table(
            {"model": model, "seed": seed, column: example, "score": shape(latent.ravel())}
        )

    return Scenario(name, tuple(shifts), draw, options)


def trial(scenario, rng):
    """Equal models could take any of their places, so a range must hold all of those."""
    with patch.object(ranks, "MOST_PAIRS", scenario.most_pairs):
        models = evalaudit.rank(scenario.draw(rng), **scenario.options).models
    truth = np.array(scenario.truth)
    own = truth[[int(model.name) for model in models]][:, None]
    places = [model.mean_rank if scenario.by_mean_rank else vars(model) for model in models]
    low, high = np.array([(place["rank_low"], place["rank_high"]) for place in places]).T
    covers = (low <= 1 + (truth > own).sum(axis=1)) & (high >= (truth >= own).sum(axis=1))
    return covers.all(), np.all(low[own[:, 0] == truth.max()] == 1), np.mean(high - low + 1)


def run(scenario, trials, rng):
    covered, retained, width = np.array([trial(scenario, rng) for _ in range(trials)], float).T
    met = at_least(covered, COVERAGE)
    cells = [f"{covered.mean():.1%}", f"{retained.mean():.1%}", f"{width.mean():.1f}"]
    return [scenario.name, *cells, verdict(met)], met


def spread(count, low=0.6, high=0.85):
    return np.linspace(low, high, count)


SCENARIOS = {
    "Rank ranges: accuracy on 500 examples, unless stated": [
        *(accuracies(f"{count} equal", [0.8] * count) for count in (3, 20)),
        accuracies("20 equal, correlated 0.8", [0.8] * 20, correlation=0.8),
        accuracies("20 spread over 25 points", spread(20), correlation=0.5),
        accuracies("two tiers of 10", [0.6] * 10 + [0.8] * 10),
        accuracies("one far ahead of 19 equal", [0.6] * 19 + [0.9]),
        accuracies("one narrowly ahead of 19 equal", [0.7] * 19 + [0.79]),
        accuracies("10 equal, 20 clusters", [0.8] * 10, clusters=20),
        accuracies("10 spread over 25 points, 20 clusters", spread(10), clusters=20),
        accuracies("10 equal, 3 seeds, n=200", [0.8] * 10, n=200, seeds=3),
        scores("10 equal, normal scores, n=200", [0] * 10, 200),
        scores("two tiers of 5, normal scores, n=200", [0] * 5 + [1] * 5, 200),
        scores("one far ahead of 11 equal, normal scores, n=200", [0] * 11 + [1], 200),
        scores("one narrowly ahead of 11 equal, normal scores, n=200", [0] * 11 + [0.2], 200),
        scores("10 equal, lognormal scores, n=50", [0] * 10, 50, np.exp),
        scores("8 equal, iqm, n=85", [0] * 8, 85, metric="iqm"),
        scores("8 equal, 30 data sets, 3 seeds", [0] * 8, 30, column="dataset", seeds=3),
        scores("8 equal by mean rank, 30 data sets", [0] * 8, 30, column="dataset")._replace(
            by_mean_rank=True
        ),
        scores("three tiers of 10, judged as thousands are", [0, 0.3, 1] * 10, 200)._replace(
            most_pairs=0
        ),
    ]
}
