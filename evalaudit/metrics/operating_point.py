"""Sensitivity at a fixed specificity, and the reverse. The threshold is set on the same data."""

import math
from collections.abc import Sequence
from decimal import Decimal
from functools import cache

import numpy as np

from evalaudit.arrays import Floats, Ints, effective_n, ratio, shares
from evalaudit.errors import InputError, flag
from evalaudit.metrics.base import Answers
from evalaudit.metrics.discrimination import RankMetric, Side, running_totals
from evalaudit.stats.estimate import Sides
from evalaudit.stats.profile import Profile
from evalaudit.stats.proportions import proportion
from evalaudit.stats.statistic import OwnInterval, Resampler


def _share_called(negatives: Floats, rate: float) -> Floats:
    """How much of each tied score is called positive, at this rate of false positives."""
    total = negatives.sum(axis=-1, keepdims=True)
    spare = rate * total - (np.cumsum(negatives, axis=-1) - negatives)
    partly = np.clip(ratio(spare, negatives), 0, 1)
    return np.where(total > 0, np.where(negatives > 0, partly, spare >= -1e-12 * total), np.nan)


def _found(positives: Floats, negatives: Floats, rate: float) -> Floats:
    called = _share_called(negatives, rate)
    return np.minimum(ratio(np.sum(positives * called, axis=-1), positives.sum(axis=-1)), 1)


class SensitivityAt(RankMetric):
    """The height of the ROC curve at a `rate` of false positives. Ties make a straight line."""

    rate: float
    is_rate = True
    threshold_class = "negative"
    undefined_when = "the labels are all one class"

    @property
    def fewest_to_set_threshold(self) -> int:
        """Fewer negatives all fall under the true threshold in over 2.5% of samples."""
        return math.ceil(math.log(0.025) / math.log1p(-self.rate))

    def from_tallies(self, positives: Floats, negatives: Floats) -> Floats:
        return _found(positives, negatives, self.rate)

    def from_sides(self, positives: Side, negatives: Side) -> Resampler:
        if not len(negatives.tie):
            return lambda counts: np.full(len(counts), np.nan)

        def tallies(side: Side, totals: Floats, tie: Ints) -> Floats:
            """The weight above the tie, in it, and below it."""
            ends = np.take_along_axis(totals, side.before[np.column_stack([tie, tie + 1])], 1)
            return np.diff(ends, prepend=0, append=totals[:, -1:])

        def values(counts: Floats) -> Floats:
            hits, alarms = (running_totals(side.drawn(counts)) for side in (positives, negatives))
            is_past = alarms[:, 1:] > (self.rate + 1e-12) * alarms[:, -1:]
            tie = negatives.tie[is_past.argmax(axis=1)]
            return self.from_tallies(tallies(positives, hits, tie), tallies(negatives, alarms, tie))

        return values

    def slopes(self, positives: Floats, negatives: Floats, typical: float) -> tuple[Floats, Floats]:
        """A negative moves the threshold, which moves the value by the slope of the curve."""
        rate, total = self.rate, float(negatives.sum())
        reach = 2 * math.sqrt(rate * (1 - rate) * typical / (total or typical))
        ends = max(rate - reach, 0), min(rate + reach, 1)
        bottom, top = (_found(positives, negatives, end) for end in ends)
        slope, called = (top - bottom) / (ends[1] - ends[0]), _share_called(negatives, rate)
        return (
            ratio(called - self.from_tallies(positives, negatives), positives.sum()),
            ratio(slope * (rate - called), total),
        )

    def own_interval(self, profiles: Sequence[Profile]) -> OwnInterval | None:
        """One plain curve is bent, so its threshold's noise is read off it on each side."""
        profile = profiles[0]
        data, weight, _, value = profile.parts[0]
        is_plain = profile.is_plain and profile.sample.units == profile.sample.n
        if len(profiles) > 1 or not is_plain or data.shape[1] > 2:
            return None
        positives, negatives = next(self._rankings(data)).tallies(weight)
        rate, total, cases = self.rate, float(negatives.sum()), float(positives.sum())

        def side(z: float, way: int, at_threshold: float) -> float:
            # The binomial quantile of the negatives above the true threshold, by Cornish-Fisher.
            skew = max(z * z - 1, 0) * (1 - 2 * rate) / (6 * total)
            reach = max(z * math.sqrt(rate * (1 - rate) / total) + way * skew, 0)
            moved = float(_found(positives, negatives, rate + way * reach)) - value
            return math.hypot(at_threshold, moved)

        def sides(z: float) -> Sides:
            down, up = proportion(value * cases, cases).sides(z)
            return side(z, -1, down), side(z, 1, up)

        return "order-statistics", sides

    def fixed_classes(self, data: Floats) -> Ints:
        return data[:, 0].astype(np.intp)

    def room(self, data: Floats, weight: Floats, value: float) -> tuple[Floats, Floats]:
        is_single = data.shape[1] == 2
        mass = shares(weight * data[:, 0]) if is_single else self.mass(data, weight)
        return mass * value, mass * (1 - value)

    def overshoot(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> float:
        """With too few negatives, the true threshold may lie above every score that was seen."""
        lost = []
        for ranked in self._rankings(data):
            own = weight[ranked.order][~ranked.positive]
            # An example's draws share one example's weight, and count as one.
            negatives = min(effective_n(own), float(own.sum()))
            is_open = round(negatives) < self.fewest_to_set_threshold
            lost.append(float(self.from_tallies(*ranked.tallies(weight))) if is_open else 0.0)
        return float(np.mean(lost))


class SpecificityAt(SensitivityAt):
    """The same curve with the two classes swapped, and the scores turned over."""

    threshold_class = "positive"

    def extract(self, answers: Answers) -> Floats:
        if answers.given.shape[1] > 1:
            raise InputError(
                f"{self.name} needs a positive class. Name one with {flag('positive')}."
            )
        return np.column_stack([1 - self.outcomes(answers), -answers.given])


KINDS = {"sensitivity": SensitivityAt, "specificity": SpecificityAt}


@cache
def at_fixed(what: str, percent: Decimal) -> type[SensitivityAt]:
    members = {"name": f"{what}@{percent:f}", "rate": float(1 - percent / 100)}
    return type("OperatingPoint", (KINDS[what],), members)
