"""Inference from one score a training run, or one a cross-validation fold."""

import math

import numpy as np

from evalaudit.arrays import Floats
from evalaudit.stats.estimate import Bounds, Estimate
from evalaudit.stats.spread import Spread, run_spread


def _student(value: float, centre: float, spread: Spread, method: str, limits: Bounds) -> Estimate:
    if spread.variance <= (1e-14 * abs(value)) ** 2:
        return Estimate(value, math.nan, "none", obstacle="no-spread")

    def bounds(z: float) -> Bounds:
        side, _ = spread.sides(z)
        return min(centre - side, value), max(centre + side, value)

    return Estimate(value, math.sqrt(spread.variance), method, bounds, limits)


def across_runs(model: Floats, baseline: Floats | None, limits: Bounds) -> Estimate:
    """Student's t, or Welch's for two models: equal seed numbers do not pair two methods."""
    if baseline is None:
        value, spread, method = float(model.mean()), run_spread([model]), "t"
    else:
        value = float(model.mean() - baseline.mean())
        spread, method = run_spread([model, baseline]), "welch"
    return _student(value, value, spread, method, limits)


def fold_factor(scores: int, folds: int) -> float:
    """Nadeau and Bengio (2003) add the ratio of test to training examples to the usual 1 / k."""
    return 1 / scores + 1 / (folds - 1)


def across_folds(scores: Floats, folds: int, paired: bool, limits: Bounds) -> Estimate:
    """`scores` are in order of repeat, then fold. When `paired`, they are differences."""
    value = float(scores.mean())
    if paired and (len(scores), folds) == (10, 2):
        # Dietterich (1998) centres the test on the first difference alone.
        variance = float(scores.reshape(5, 2).var(axis=1, ddof=1).mean())
        return _student(value, float(scores[0]), Spread(variance, 5), "5x2cv", limits)
    variance = float(np.var(scores, ddof=1)) * fold_factor(len(scores), folds)
    return _student(value, value, Spread(variance, len(scores) - 1), "nadeau-bengio", limits)
