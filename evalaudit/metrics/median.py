"""The median of a score that each example already has."""

from collections.abc import Sequence

import numpy as np

from evalaudit.arrays import Floats, Ints, ratio, total_by
from evalaudit.metrics.scores import ScoreMetric
from evalaudit.stats.median import median_sides
from evalaudit.stats.profile import Profile
from evalaudit.stats.sample import Run
from evalaudit.stats.statistic import OwnInterval, Resampler


class Median(ScoreMetric):
    name = "median"
    counterpart, allows_strata = "mean", False
    is_smooth = False

    def own_interval(self, profiles: Sequence[Profile]) -> OwnInterval | None:
        if not any(np.ptp(profile.example_scores) for profile in profiles):
            return None
        return "order-statistics", median_sides(profiles)

    def collapse(self, run: Run, n: int) -> Run:
        return Run(run.average(run.data[:, 0], n)[:, None])

    def value(self, data: Floats, weight: Floats) -> float:
        if weight.min() == weight.max():
            return float(np.median(data[:, 0]))
        return float(self.resampler(data, weight, None, len(data))(np.ones((1, len(data))))[0])

    def resampler(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Resampler:
        order = np.argsort(data[:, 0])
        scores, weight, drawn = (
            data[order, 0],
            weight[order],
            order if unit is None else unit[order],
        )

        def values(counts: Floats) -> Floats:
            below = np.cumsum(counts[:, drawn] * weight, axis=1)
            half = below[:, -1:] / 2
            lower = np.argmax(below >= half * (1 - 1e-12), axis=1)
            upper = np.argmax(below > half * (1 + 1e-12), axis=1)
            return np.where(half[:, 0] > 0, (scores[lower] + scores[upper]) / 2, np.nan)

        return values

    def changes(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Floats:
        """Linearised, since the plain jackknife of a median is inconsistent."""
        scores, median = data[:, 0], self.value(data, weight)
        reach = min(float(np.sqrt(weight @ weight) / weight.sum()), 0.5)
        ends = np.quantile(
            scores, [0.5 - reach, 0.5 + reach], weights=weight, method="inverted_cdf"
        )
        side = np.sign(scores - median) / 2
        side -= np.average(side, weights=weight)
        others = weight.sum() - total_by(unit, weight, units)
        pull = ratio(total_by(unit, side * weight, units), others)
        # Where ties hide the slope at the median, the average slope stands in.
        return pull * (float(ends[1] - ends[0]) / (2 * reach) or float(np.ptp(scores)))
