"""The quantity to be estimated, one model's value or a difference, and its sources of error."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from evalaudit.arrays import Floats, Ints, total_by
from evalaudit.stats.estimate import Bounds, Estimate, Sides
from evalaudit.stats.profile import Profile
from evalaudit.stats.proportions import count_changes, paired_proportions, proportion
from evalaudit.stats.spread import Spread, Unseen, degrees_of_freedom, run_spread

FEWEST_CLUSTERS = 5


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
        self.runs = run_spread([profile.run_values for profile in self.profiles])

    def _signed(self, read: Callable[[Profile], float]) -> float:
        return read(self.model) - (0 if self.baseline is None else read(self.baseline))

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
            return None
        if self.baseline is None:
            return proportion(self.counts[0], self.sample.n)
        return paired_proportions(*self.counts, self.sample.n)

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
        return Spread.of(self.pushes(), min(df, self.model.by_unit.df))

    @cached_property
    def unseen(self) -> tuple[Unseen, Unseen]:
        down, up = self.model.room
        if self.baseline is not None:
            down, up = down + self.baseline.room[1], up + self.baseline.room[0]
        return Unseen.of(down, self.statistic.grain), Unseen.of(up, self.statistic.grain)

    @cached_property
    def allowance(self) -> Sides:
        """Room for the estimate's own bias, on the side where the truth would lie."""
        if self.statistic.is_mean or not self.statistic.is_smooth:
            return 0.0, 0.0
        bias = self._signed(lambda profile: profile.by_example.bias)
        above = 0.0 if self.baseline is None else self.baseline.by_unit.overshoot
        return max(bias, self.model.by_unit.overshoot, 0), max(-bias, above, 0)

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
