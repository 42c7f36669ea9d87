"""The interquartile mean: the mean of the middle half of the scores."""

import math

import numpy as np

from evalaudit.arrays import Floats, Ints, effective_n, ratio, total_by
from evalaudit.metrics.base import in_blocks
from evalaudit.metrics.scores import ScoreMetric
from evalaudit.stats.sample import Run
from evalaudit.stats.statistic import Influence, Resampler

# Smooth scores lie up to this many times as far apart just outside a quartile as inside it.
USUAL_THINNING = 3


def _cut(count: int) -> float:
    """The share left out at each end: a quarter, rounded down to whole scores as scipy does."""
    return count // 4 / count


class InterquartileMean(ScoreMetric):
    name = "iqm"
    is_smooth = False

    def collapse(self, run: Run, n: int) -> Run:
        return Run(run.average(run.data[:, 0], n)[:, None])

    def value(self, data: Floats, weight: Floats) -> float:
        found = self.resampler(data, weight, None, len(data))(np.ones((1, len(data))))[0]
        return float(np.clip(found, data[:, 0].min(), data[:, 0].max()))

    def resampler(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Resampler:
        order, cut = np.argsort(data[:, 0]), _cut(len(data))
        scores, weight = data[order, 0], weight[order]
        drawn, middle = order if unit is None else unit[order], scores[len(scores) // 2]

        def values(counts: Floats) -> Floats:
            below = np.cumsum(np.take(counts, drawn, axis=1) * weight, axis=1)
            first, last = cut * below[:, -1:], (1 - cut) * below[:, -1:]
            kept = np.diff(np.clip(below, first, last), axis=1, prepend=first)
            # Rounding must not let in a sliver of an outlier.
            kept[kept < 1e-13 * last] = 0
            return np.asarray(middle + ratio(kept @ (scores - middle), kept.sum(axis=1)))

        return in_blocks(values, len(data))

    def changes(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Floats:
        """Linearised: a score beyond a quartile counts as one at it (Tukey and McLaughlin)."""
        scores = np.clip(data[:, 0], *_ends(data[:, 0], weight))
        scores = scores - scores[0]
        excess = total_by(unit, (scores - np.average(scores, weights=weight)) * weight, units)
        others = weight.sum() - total_by(unit, weight, units)
        return ratio(excess, others) / (1 - 2 * _cut(len(data)))

    def influence(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Influence:
        kept = len(data) - 2 * (len(data) // 4)
        return super().influence(data, weight, unit, units)._replace(df=max(kept - 1, 1))

    def room(self, data: Floats, weight: Floats, value: float) -> tuple[Floats, Floats]:
        """An unseen outlier is trimmed too, so it counts only as a score at the quartile."""
        low, high = _ends(data[:, 0], weight)
        if low == high:
            low = self.low if math.isfinite(self.low) else data[:, 0].min()
            high = self.high if math.isfinite(self.high) else data[:, 0].max()
        mass = self.mass(data, weight)
        return mass * max(value - low, 0), mass * max(high - value, 0)


def _ends(scores: Floats, weight: Floats) -> tuple[float, float]:
    """The quartiles, moved out across any step in the scores that they may truly lie beyond."""
    cut = _cut(len(scores)) + 1e-9
    reach = min(2 * math.sqrt(3 / 16 / effective_n(weight)), cut - 1e-9)
    shares = [cut - reach, cut, 0.5, 1 - cut, 1 - cut + reach]
    far_low, low, median, high, far_high = np.quantile(
        scores, shares, weights=weight, method="inverted_cdf"
    ).tolist()
    usual = USUAL_THINNING * reach / (0.5 - cut)
    return min(low, far_low + usual * (median - low)), max(high, far_high - usual * (high - median))
