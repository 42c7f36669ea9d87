"""The median and other quantiles of a score that each example already has."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache

import numpy as np

from evalaudit.arrays import Floats, Ints, ratio, total_by
from evalaudit.errors import quote
from evalaudit.metrics.scores import ScoreMetric
from evalaudit.stats.ladder import examples_to_bound, share_under
from evalaudit.stats.median import quantile_sides
from evalaudit.stats.profile import Profile
from evalaudit.stats.sample import Run
from evalaudit.stats.statistic import OwnInterval, Resampler

# Weights that agree this closely are equal.
ROUNDING = 1e-12
# A resample's quantile is first sought within this many standard errors of the sample's.
NEAR = 3.5


def _reached(scores: Floats, below: Floats, wanted: Floats) -> Floats:
    """For each row of running weights, the score at which it reaches the weight that is wanted."""
    lower = np.argmax(below >= wanted * (1 - ROUNDING), axis=1)
    upper = np.argmax(below > wanted * (1 + ROUNDING), axis=1)
    return np.where(wanted[:, 0] > 0, (scores[lower] + scores[upper]) / 2, np.nan)


def rows_near(q: float, weight: Floats, unit: Ints, whole: Floats) -> slice:
    """Of rows in order of score. `whole` is each unit's weight."""
    below = np.cumsum(weight)
    middle = int(np.searchsorted(below, q * below[-1]))
    pushes = total_by(unit[:middle], weight[:middle], len(whole)) - q * whole
    reach = NEAR * np.sqrt(pushes @ pushes)
    first, last = np.searchsorted(below, [q * below[-1] - reach, q * below[-1] + reach]).tolist()
    return slice(first, last + 1)


class Quantile(ScoreMetric):
    """The score with a share `q` of the weight under it; the midpoint, if that falls in a gap."""

    q: float
    allows_strata, keeps_order = False, True
    is_smooth = False

    def own_interval(self, profiles: Sequence[Profile]) -> OwnInterval | None:
        varies = any(np.ptp(run.data) for profile in profiles for run in profile.runs)
        # Equal scores say nothing of a tail that the sample is too small to reach.
        if self.q == 0.5 and not varies:
            return None
        return "order-statistics", quantile_sides(profiles, self.q)

    def fewest_examples(self, z: float) -> int:
        return examples_to_bound(self.q, z)

    def collapse(self, run: Run, n: int) -> Run:
        """Averaging would hide a slow draw, and hide it better in the model with more draws."""
        return run if self.task.is_amount else Run(run.average(run.data[:, 0], n)[:, None])

    @property
    def draws_remark(self) -> str:
        subject = f"quantiles of {quote(self.column) if self.column else 'the score'}"
        if self.task.is_amount:
            return f"{subject} are over all draws, which share their example's weight"
        return f"{subject} are over examples, each with the mean of its draws"

    def value(self, data: Floats, weight: Floats) -> float:
        if weight.min() == weight.max():
            return float(np.quantile(data[:, 0], self.q, method="averaged_inverted_cdf"))
        order = np.argsort(data[:, 0])
        below = np.cumsum(weight[order])[None]
        return float(_reached(data[order, 0], below, below[:, -1:] * self.q)[0])

    def resampler(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Resampler:
        """A resample's quantile is nearly always close to the sample's, so it is sought there."""
        order = np.argsort(data[:, 0])
        scores, weight = data[order, 0], weight[order]
        drawn = order if unit is None else unit[order]
        whole = total_by(drawn, weight, units)
        near = rows_near(self.q, weight, drawn, whole)
        under = total_by(drawn[: near.start], weight[: near.start], units)

        def running(counts: Floats, rows: slice) -> Floats:
            return np.cumsum(np.take(counts, drawn[rows], axis=1) * weight[rows], axis=1)

        def values(counts: Floats) -> Floats:
            wanted, start = (counts @ whole)[:, None] * self.q, (counts @ under)[:, None]
            below = start + running(counts, near)
            found = _reached(scores[near], below, wanted)
            is_near = (start < wanted * (1 - ROUNDING)) & (below[:, -1:] > wanted * (1 + ROUNDING))
            if len(far := np.flatnonzero(~is_near)):
                found[far] = _reached(scores, running(counts[far], slice(None)), wanted[far])
            return found

        return values

    def changes(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Floats:
        """Linearised, since the plain jackknife of a quantile is inconsistent."""
        scores, q = data[:, 0], self.q
        reach = 2 * float(np.sqrt(q * (1 - q) * (weight @ weight)) / weight.sum())
        shares = np.clip([q - reach, q + reach], 0, 1)
        ends = np.quantile(scores, shares, weights=weight, method="inverted_cdf")
        side = q - share_under(scores, weight, self.value(data, weight), q)
        others = weight.sum() - total_by(unit, weight, units)
        pull = ratio(total_by(unit, side * weight, units), others)
        # Where ties hide the slope at the quantile, the average slope stands in.
        return pull * (float(np.ptp(ends) / np.ptp(shares)) or float(np.ptp(scores)))


class Median(Quantile):
    name, q = "median", 0.5
    counterpart = "mean"


@cache
def percentile(percent: Decimal) -> type[Quantile]:
    return type("Percentile", (Quantile,), {"name": f"p{percent:f}", "q": float(percent / 100)})
