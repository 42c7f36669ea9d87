"""The interquartile mean: the mean of the middle half of the scores."""

import math

import numpy as np

from evalaudit.arrays import Floats, Ints, effective_n, ratio, total_by
from evalaudit.metrics.base import in_blocks
from evalaudit.metrics.median import rows_near
from evalaudit.metrics.scores import ScoreMetric
from evalaudit.stats.sample import Run
from evalaudit.stats.statistic import Influence, Resampler

# Smooth scores lie up to this many times as far apart just outside a quartile as inside it.
USUAL_THINNING = 3


def _cut(count: int) -> float:
    """The share left out at each end: a quarter, rounded down to whole scores as scipy does."""
    return count // 4 / count


def _kept(weights: Floats, start: Floats | float, first: Floats, last: Floats) -> Floats:
    """How much of each weight lies from `first` to `last`, in a row that begins at `start`."""
    below = np.clip(start + np.cumsum(weights, axis=1), first, last)
    kept = np.diff(below, axis=1, prepend=np.clip(start, first, last))
    # Rounding must not let in a sliver of an outlier.
    kept[kept < 1e-13 * last] = 0
    return kept


def _trimmed(scores: Floats, weights: Floats, cut: float) -> Floats:
    """The trimmed mean of scores in order, for each row of weights."""
    whole = weights.sum(axis=1, keepdims=True)
    kept = _kept(weights, 0.0, cut * whole, (1 - cut) * whole)
    return ratio(kept @ scores, kept.sum(axis=1))


class InterquartileMean(ScoreMetric):
    name = "iqm"
    is_smooth = False

    def collapse(self, run: Run, n: int) -> Run:
        return Run(run.average(run.data[:, 0], n)[:, None])

    def value(self, data: Floats, weight: Floats) -> float:
        order = np.argsort(data[:, 0])
        scores, middle = data[order, 0], data[order[len(order) // 2], 0]
        found = middle + _trimmed(scores - middle, weight[order][None], _cut(len(data)))[0]
        return float(np.clip(found, scores[0], scores[-1]))

    def resampler(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Resampler:
        """Only rows near a quartile are in doubt, so those between count by each unit's totals."""
        order, cut = np.argsort(data[:, 0]), _cut(len(data))
        drawn, middle = order if unit is None else unit[order], data[order[len(order) // 2], 0]
        scores, weight = data[order, 0] - middle, weight[order]
        whole = total_by(drawn, weight, units)
        low, high = (rows_near(q, weight, drawn, whole) for q in (cut, 1 - cut))

        def weights(counts: Floats, rows: slice) -> Floats:
            return np.asarray(np.take(counts, drawn[rows], axis=1) * weight[rows])

        in_full = in_blocks(
            lambda own: middle + _trimmed(scores, weights(own, slice(None)), cut), len(data)
        )
        if low.stop >= high.start:
            return in_full
        between = slice(low.stop, high.start)
        parts = slice(low.start), between, slice(high.stop, None)
        masses = (total_by(drawn[rows], weight[rows], units) for rows in parts)
        inner_scores = total_by(drawn[between], (weight * scores)[between], units)
        sums = np.column_stack([whole, *masses, inner_scores])

        def values(counts: Floats) -> Floats:
            total, under, inner, over, summed = (counts @ sums).T[..., None]
            first, last = cut * total, (1 - cut) * total
            lower, upper = weights(counts, low), weights(counts, high)
            passed = under + lower.sum(axis=1, keepdims=True)
            lower, upper = (
                _kept(lower, under, first, last),
                _kept(upper, passed + inner, first, last),
            )
            kept = inner[:, 0] + lower.sum(axis=1) + upper.sum(axis=1)
            found = middle + ratio(summed[:, 0] + lower @ scores[low] + upper @ scores[high], kept)
            is_near = (
                (np.maximum(under, over) <= first) & (first <= passed) & (passed + inner <= last)
            )
            if len(far := np.flatnonzero(~is_near)):
                found[far] = in_full(counts[far])
            return np.asarray(found)

        return in_blocks(values, 2 * (low.stop - low.start + high.stop - high.start))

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
