"""An estimate with its whole family of intervals, from which its p-value follows."""

import math
from collections.abc import Callable
from typing import NamedTuple

from evalaudit.stats.distributions import LARGEST_Z, boundary, p_from_z, z_from_p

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
        low, high = self.interval(z)
        return low > 0 or high < 0

    def p_value(self, critical: float) -> float:
        """Against zero. It is under the tail of `critical` just when that interval excludes 0."""
        if self.test is not None:
            return self.test
        if self.bounds is None:
            return math.nan
        if self.excludes_zero(critical):
            return p_from_z(boundary(self.excludes_zero, critical, LARGEST_Z))
        return p_from_z(boundary(self.excludes_zero, 0.0, critical))

    def z_score(self, critical: float) -> float:
        p = self.p_value(critical)
        return 0.0 if math.isnan(p) else z_from_p(p)
