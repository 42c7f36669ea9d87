"""What inference needs from a metric."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from evalaudit.arrays import Floats, Ints, shares

Resampler = Callable[[Floats], Floats]


class Statistic(ABC):
    """A function of weighted rows of numbers. It is NaN where it is undefined.

    `unit` gives the independent unit of each row; None means that each row is its own.
    """

    low = -math.inf
    high = math.inf
    is_mean = False  # the weighted mean of the first column
    is_median = False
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

    def mass(self, data: Floats, weight: Floats) -> Floats:
        """Each row's share in the value. A rare class's rows count for more."""
        return shares(weight)

    def room(self, data: Floats, weight: Floats, value: float) -> tuple[Floats, Floats]:
        """How far down, and how far up, each row could move the value. Zero where unknown."""
        mass = self.mass(data, weight)
        down, up = np.nan_to_num([value - self.low, self.high - value], posinf=0)
        return mass * down, mass * up

    def fixed_classes(self, data: Floats) -> Ints | None:
        """Each row's class, where the value does not depend on how large the classes are."""
        return None

    def overshoot(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> float:
        """An allowance for upward bias that the jackknife cannot see."""
        return 0.0
