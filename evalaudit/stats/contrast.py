"""The quantity to be estimated, one model's value or a difference, and its sources of error."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from evalaudit.arrays import Floats, Ints, Mask, is_binary, ratio, total_by
from evalaudit.stats.estimate import Bounds, Estimate, Sides
from evalaudit.stats.profile import Profile
from evalaudit.stats.proportions import count_changes, paired_proportions, proportion
from evalaudit.stats.score_interval import ScoreInterval
from evalaudit.stats.spread import (
    Spread,
    degrees_of_freedom,
    jackknife_excess,
    run_spread,
    size_pull,
)
from evalaudit.stats.unseen import Unseen, absent_classes, count_deviations, span_of, unfamiliar

FEWEST_CLUSTERS = 5
# An example is of a rare class or group if it counts this many times as much as the usual one.
# Such parts are bounded apart while they make up at most this share of the average.
RARE, MOST_RARE = 8, 0.7


class Contrast:
    """A model's value, less its baseline's where it has one."""

    def __init__(self, model: Profile, baseline: Profile | None = None) -> None:
        self.model, self.baseline = model, baseline
        self.profiles = [model] if baseline is None else [model, baseline]
        self.sample, self.statistic = model.sample, model.statistic
        self.value = self._signed(lambda profile: profile.value)
        low, high = self.statistic.low, self.statistic.high
        self.limits: Bounds = (low, high) if baseline is None else (low - high, high - low)
        self.has_runs = any(len(profile.runs) > 1 for profile in self.profiles)

    def _signed(self, read: Callable[[Profile], float]) -> float:
        return read(self.model) - (0 if self.baseline is None else read(self.baseline))

    @cached_property
    def runs(self) -> Spread:
        """What the luck of training adds."""
        effects = [profile.run_effect for profile in self.profiles]
        return run_spread([profile.run_values for profile in self.profiles], effects)

    def with_clusters(self, cluster: Ints | None) -> Contrast:
        return Contrast(*(profile.with_clusters(cluster) for profile in self.profiles))

    def pushes(self, by_unit: bool = True) -> Floats:
        own, *other = ((p.by_unit if by_unit else p.by_example).pushes for p in self.profiles)
        pushes, size = own - other[0] if other else own, abs(self.model.value)
        # Constant scores, or a constant difference, leave rounding error, which is not spread.
        rounding = 1e-13 * max(float(np.abs(own).max()), size / len(own))
        rounding += 0 if self.statistic.is_mean else 1e-15 * size
        return pushes if np.abs(pushes).max() > rounding else np.zeros_like(pushes)

    @cached_property
    def mass(self) -> Floats:
        return self.model.mass if not self.baseline else (self.model.mass + self.baseline.mass) / 2

    @cached_property
    def counts(self) -> tuple[int, int] | None:
        """Right and wrong, or fixed and broken, where examples are 0/1 and count equally."""
        right = self.model.successes
        if right is None:
            return None
        if self.baseline is None:
            return int(right.sum()), len(right) - int(right.sum())
        before = self.baseline.successes
        return None if before is None else count_changes(before, right)

    @cached_property
    def counted(self) -> Estimate | None:
        """The interval that those counts give if the examples are independent."""
        if self.counts is None:
            return self._two_valued()
        if self.baseline is None:
            return proportion(self.counts[0], self.sample.n)
        return paired_proportions(*self.counts, self.sample.n)

    def _two_valued(self) -> Estimate | None:
        """Scores of 0 and 100 are right and wrong in other units."""
        if self.baseline is None or not (self.takes_floor_from_data and self.statistic.is_mean):
            return None
        if not all(profile.is_plain for profile in self.profiles):
            return None
        after, before = (profile.example_scores for profile in self.profiles)
        low, high = min(after.min(), before.min()), max(after.max(), before.max())
        if low == high or not all(np.all((own == low) | (own == high)) for own in (after, before)):
            return None
        return paired_proportions(*count_changes(before, after), self.sample.n, float(high - low))

    @cached_property
    def examples(self) -> Spread:
        """The spread if examples were independent."""
        if self.counted is not None and self.sample.cluster is None:
            return Spread(self.counted.se**2, max(self.sample.n - 1, 1))
        df = degrees_of_freedom(self.mass, None, self.sample.n)
        return Spread.of(self.pushes(False), min(df, self.model.by_example.df))

    @cached_property
    def units(self) -> Spread:
        if self.sample.cluster is None:
            return self.examples
        df = degrees_of_freedom(self.mass, self.sample.cluster, self.sample.units)
        spread = Spread.of(self.pushes(), min(df, self.model.by_unit.df))
        # Clusters of unequal size look skewed even where their effects are not.
        evenness = math.sqrt(min(spread.df / (self.sample.units - 1 or 1), 1))
        excess = jackknife_excess(self.mass, self.sample.cluster, self.sample.units)
        return spread._replace(lean=spread.lean * evenness, excess=excess)

    @cached_property
    def score_interval(self) -> ScoreInterval:
        return ScoreInterval(self.pushes(False), self.examples.df, self.baseline is not None)

    @cached_property
    def openness(self) -> float:
        """For one mean: the room beyond the end of its long tail over that tail's length, up to 1.

        Zero ends scores that are not negative. A range that was only guessed ends nothing.
        """
        low, high = float(self._scores.min()), float(self._scores.max())
        if self.value - low > high - self.value:
            return min(low / (self.value - low), 1) if low >= 0 else 1.0
        is_closed = self._is_binary or not self.statistic.takes_scale
        room = self.statistic.high - high if is_closed else math.inf
        return min(room / (high - self.value), 1) if high > self.value else 1.0

    @cached_property
    def room(self) -> tuple[Floats, Floats]:
        """How far down, and how far up, each example could move the value within its range."""
        down, up = self.model.room
        if self.baseline is None:
            return down, up
        return down + self.baseline.room[1], up + self.baseline.room[0]

    @cached_property
    def takes_floor_from_data(self) -> bool:
        statistic = self.statistic
        is_right_or_wrong = statistic.is_mean and (statistic.low, statistic.high) == (0, 1)
        # Near 100%, a few clusters can hide one that is all wrong, and that is in plain range.
        if is_right_or_wrong and self.sample.cluster is not None and self._is_binary:
            return False
        if self.baseline is None:
            return not statistic.reaches_range
        return not (statistic.reaches_range and statistic.reaches_range_in_differences)

    @cached_property
    def _is_binary(self) -> bool:
        return all(is_binary(run.data[:, 0]) for p in self.profiles for run in p.runs)

    @cached_property
    def _scores(self) -> Floats:
        """For a mean: each example's score, or its difference."""
        own = self.model.example_scores
        return own if self.baseline is None else own - self.baseline.example_scores

    @cached_property
    def _span(self) -> float:
        rows = [run.data[:, 0] for profile in self.profiles for run in profile.runs]
        statistic = self.statistic
        return span_of(rows, statistic.high - statistic.low, not statistic.takes_scale)

    @cached_property
    def unseen(self) -> tuple[Unseen, Unseen]:
        if self.takes_floor_from_data and self.statistic.is_mean:
            return self._unseen_scores()
        down, up = (Unseen.of(own, self.statistic.grain) for own in self.room)
        if not self.takes_floor_from_data:
            return down, up
        shares = np.nan_to_num(ratio(self.pushes(False), (self.room[0] + self.room[1]) / 2))
        shares -= np.median(shares)
        shares = np.clip(shares, -1, 1)
        # Every example moves such a metric a little, so only those that carry the variance count.
        seen = min(count_deviations(shares), self.examples.carriers / 2)
        return down.from_data(-shares, seen), up.from_data(shares, seen)

    def _unseen_scores(self) -> tuple[Unseen, Unseen]:
        """An unseen score, or difference, lies at most the span of the scores from the median."""
        span, scores = self._span, self._scores
        whole = Unseen.of(self.mass * span, self.statistic.grain)
        if not span:
            return whole, whole
        seen = count_deviations((scores - np.median(scores)) / span)
        if self.baseline is not None:
            seen = max(seen, count_deviations(scores / span))
            # A model that nearly always gets one score has shown little of what else it can get.
            for own in (profile.example_scores for profile in self.profiles):
                seen = min(seen, count_deviations((own - np.median(own)) / span))
        shares = (scores - self.value) / span
        return whole.from_data(-shares, seen), whole.from_data(shares, seen)

    @cached_property
    def extremity(self) -> float:
        """How nearly a difference of means is one of right and wrong answers, from 0 to 1.

        It is the square of sum d⁴ / sum d², for differences d as shares of the scores' span.
        """
        if self.baseline is None or not (self.statistic.is_mean and self._span):
            return 0.0
        shares = self._scores / self._span
        squares = shares * shares
        seen = float(squares @ squares / squares.sum()) ** 2 if squares.any() else 1.0
        return min(max(seen, unfamiliar(count_deviations(shares))), 1)

    @cached_property
    def continuity(self) -> float:
        """The correction that paired accuracy has, span / n, as far as the scores are like it."""
        return self.extremity and self.extremity * self._span / self.sample.n

    @cached_property
    def changed(self) -> int | None:
        """For a difference of means: how many examples have another score."""
        if self.baseline is None or not self.statistic.is_mean:
            return None
        return int(np.count_nonzero(self._scores))

    @cached_property
    def rare(self) -> Mask | None:
        """The examples of the rare classes or groups of an average, if they are a small part."""
        statistic, mass = self.statistic, self.mass
        is_average = statistic.averages_classes or self.sample.stratum is not None
        if (
            not is_average
            or self.sample.weight is not None
            or math.isinf(statistic.high - statistic.low)
        ):
            return None
        rare = mass > RARE / self.sample.n
        return rare if 0 < mass[rare].sum() <= MOST_RARE else None

    @cached_property
    def allowance(self) -> Sides:
        """Room for the estimate's own bias, on the side where the truth would lie."""
        if not self.statistic.is_smooth:
            return 0.0, 0.0
        down, up = max(-self._size_pull, 0), max(self._size_pull, 0)
        if self.statistic.is_mean:
            return down, up
        bias = self._signed(lambda profile: profile.by_example.bias)
        above = 0.0 if self.baseline is None else self.baseline.by_unit.overshoot
        absent = self._absent_classes
        return (
            down + max(bias, self.model.by_unit.overshoot, absent[0]),
            up + max(-bias, above, absent[1]),
        )

    @cached_property
    def _absent_classes(self) -> Sides:
        if not self.statistic.averages_classes or not self.sample.is_uniform:
            return 0.0, 0.0
        label = np.rint(self.model.example_scores).astype(np.intp)
        return absent_classes(label, ratio(self.pushes(False), self.mass))

    @cached_property
    def _size_pull(self) -> float:
        cluster = self.sample.cluster
        if cluster is None:
            return 0.0
        return size_pull(self.pushes(), total_by(cluster, self.mass, self.sample.units))

    @cached_property
    def activity(self) -> Sides:
        """How much has been seen of what would pull the value down, and up."""
        if self.baseline is None:
            return self.limits[1] - self.value, self.value - self.limits[0]
        moved = float(np.abs(self.pushes(False)).sum())
        return moved, moved

    @cached_property
    def obstacle(self) -> str | None:
        """Why no method can give an interval, if none can."""
        if np.isnan(self.value):
            return "undefined"
        cluster, units = self.sample.cluster, self.sample.units
        if cluster is None or units == self.sample.n:
            return None
        # Clusters with no bearing on the metric, such as those with no positives, do not count.
        bearing = np.count_nonzero(total_by(cluster, self.mass, units))
        return "too-few-clusters" if bearing < FEWEST_CLUSTERS else None
