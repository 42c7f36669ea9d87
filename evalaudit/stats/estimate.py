"""An estimate with its whole family of intervals, from which its p-value follows."""

import math
from collections.abc import Callable
from typing import NamedTuple

from evalaudit.stats.distributions import LARGEST_Z, boundary, p_from_z

Bounds = tuple[float, float]
UNBOUNDED = (-math.inf, math.inf)


class Estimate(NamedTuple):
    """`bounds(z)` is the interval whose confidence matches the normal score z.

    Without `bounds` the data supports no interval, and `obstacle` says why. `test` gives the
    p-value where a formula or a count is at hand; otherwise the interval is inverted.
    """

    value: float
    se: float
    method: str
    bounds: Callable[[float], Bounds] | None = None
    limits: Bounds = UNBOUNDED
    test: float | None = None
    obstacle: str | None = None

    def interval(self, z: float) -> Bounds:
        if self.bounds is None:
            return math.nan, math.nan
        low, high = self.bounds(z)
        return max(low, self.limits[0]), min(high, self.limits[1])

    def excludes_zero(self, z: float) -> bool:
        if self.test is not None:
            return self.test < p_from_z(z)
        low, high = self.interval(z)
        return low > 0 or high < 0

    def p_value(self, critical: float) -> float:
        """Against zero. It is under the tail of `critical` just when that interval excludes 0."""
        if self.test is not None:
            return self.test
        if self.bounds is None:
            return math.nan
        inside, outside = 0.0, critical
        while inside < LARGEST_Z and self.excludes_zero(outside):
            inside, outside = outside, min(outside * 1.5, LARGEST_Z)
        return p_from_z(boundary(self.excludes_zero, inside, outside))
