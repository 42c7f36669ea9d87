"""What inference needs from a metric."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, renumber, shares

if TYPE_CHECKING:
    from evalaudit.stats.profile import Profile

Resampler = Callable[[Floats], Floats]
# A method's name, and how far its interval reaches down and up at a normal score.
OwnInterval = tuple[str, Callable[[float], tuple[float, float]]]


class Influence(NamedTuple):
    """How far each of `units` moves the value. The squares of `pushes` sum to its variance.

    `df` limits the degrees of freedom, where the variance rests on fewer terms than units.
    """

    units: Ints | slice
    pushes: Floats
    bias: float = 0.0
    overshoot: float = 0.0
    df: float = math.inf


class Statistic(ABC):
    """A function of weighted rows of numbers. It is NaN where it is undefined.

    `unit` gives the independent unit of each row; None means that each row is its own.
    """

    low = -math.inf
    high = math.inf
    is_mean = False  # the weighted mean of the first column
    is_smooth = True  # leaving out a row then shows the estimate's bias
    # Whether an unseen example may lie anywhere in the range. If not, the data says how far.
    reaches_range = True
    reaches_range_in_differences = True
    takes_scale = False  # its range is that of the user's scores, and no part of its definition
    keeps_order = False  # its value for log scores is the log of its value, as a quantile's is
    averages_classes = False  # each class, given by the first column, has an equal share in it
    finds_own_room = False  # no room on a side means that the value is at its end there
    adds_up = False  # a unit's rows can be summed once, ahead of resampling
    grain = 1.0  # the share of a row's room that one changed answer uses up

    @abstractmethod
    def resampler(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Resampler:
        """A function from how often each unit is drawn (resamples by units) to the values."""

    @abstractmethod
    def changes(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Floats:
        """For each unit, the value less the value without that unit."""

    @abstractmethod
    def value(self, data: Floats, weight: Floats) -> float: ...

    def influence(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Influence:
        """The jackknife (Tukey 1958): sqrt(1 - 1/G) times the change from leaving out each unit.

        The bias is Quenouille's, -(G - 1) times the mean change.
        """
        present, local = (None, None) if unit is None else renumber(unit)
        count = units if present is None else len(present)
        change = np.nan_to_num(self.changes(data, weight, local, count))
        classes = self.fixed_classes(data) if local is None else None
        peers = count if classes is None else np.bincount(classes)[classes]
        return Influence(
            slice(None) if present is None else present,
            change * np.sqrt(1 - 1 / peers),
            -float(change.sum()) * (1 - 1 / count),
            self.overshoot(data, weight, local, count),
        )

    def own_interval(self, profiles: Sequence[Profile]) -> OwnInterval | None:
        """For one profile or the difference of two, where the jackknife's will not do."""
        return None

    def fewest_examples(self, z: float) -> int:
        """With fewer independent examples than this, a side of the interval has no bound."""
        return 0

    def mass(self, data: Floats, weight: Floats) -> Floats:
        """Each row's share in the value. A rare class's rows count for more."""
        return shares(weight)

    def room(self, data: Floats, weight: Floats, value: float) -> tuple[Floats, Floats]:
        """How far down, and how far up, each row could move the value. Zero where unknown."""
        mass = self.mass(data, weight)
        down, up = np.nan_to_num([value - self.low, self.high - value], posinf=0)
        return mass * down, mass * up

    def counts_among(self, data: Floats) -> int | None:
        """Where the value is a plain share of some rows that all models have: how many."""
        return None

    def fixed_classes(self, data: Floats) -> Ints | None:
        """Each row's class, where the value does not depend on how large the classes are."""
        return None

    def overshoot(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> float:
        """An allowance for upward bias that the jackknife cannot see."""
        return 0.0
