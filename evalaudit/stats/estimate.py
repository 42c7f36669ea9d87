"""An estimate with its whole family of intervals, from which its p-value follows."""

import math
from collections.abc import Callable
from typing import NamedTuple

from evalaudit.stats.distributions import LARGEST_Z, last_positive, p_from_z

Bounds = tuple[float, float]
Sides = tuple[float, float]
UNBOUNDED = (-math.inf, math.inf)


class Estimate(NamedTuple):
    """`bounds(z)` is the interval whose confidence matches the normal score z.

    Without `bounds` the data supports no interval, and `obstacle` says why. `test` gives the
    p-value where a formula or a count is at hand; otherwise the interval is inverted. `unfloored`
    gives the bounds from the observed spread alone, with no room for unseen examples.
    """

    value: float
    se: float
    method: str
    bounds: Callable[[float], Bounds] | None = None
    limits: Bounds = UNBOUNDED
    test: float | None = None
    obstacle: str | None = None
    unfloored: Callable[[float], Bounds] | None = None

    @classmethod
    def normal(cls, value: float, se: float) -> "Estimate":
        return cls(value, se, "normal", lambda z: (value - z * se, value + z * se))

    def sides(self, z: float) -> Sides:
        """How far the interval reaches below the value, and above it."""
        low, high = self.interval(z)
        return self.value - low, high - self.value

    def interval(self, z: float) -> Bounds:
        if self.bounds is None:
            return math.nan, math.nan
        low, high = self.bounds(z)
        return max(low, self.limits[0]), min(high, self.limits[1])

    def excludes_zero(self, z: float) -> bool:
        if self.test is not None:
            return self.test < p_from_z(z)
        return self._clearance(z) > 0

    def _clearance(self, z: float) -> float:
        """How far the interval lies from zero, or less than 0 by how far it reaches past."""
        low, high = self.interval(z)
        return -high if high < 0 or -high > low else low

    def is_floored_across(self, bar: float, z: float) -> bool:
        """Whether only the room left for unseen examples keeps `bar` inside the interval."""
        if self.unfloored is None:
            return False
        (low, high), (seen_low, seen_high) = self.interval(z), self.unfloored(z)
        return low <= bar <= high and not seen_low <= bar <= seen_high

    def p_value(self, critical: float) -> float:
        """Against zero. It is under the tail of `critical` just when that interval excludes 0."""
        if self.test is not None:
            return self.test
        if self.bounds is None:
            return math.nan
        inside, outside = 0.0, critical
        while inside < LARGEST_Z and self.excludes_zero(outside):
            inside, outside = outside, min(outside * 1.5, LARGEST_Z)
        return p_from_z(last_positive(self._clearance, inside, outside))


def difference_sides(ours: Sides, theirs: Sides, correlation: float = 0.0) -> Sides:
    """The sides of one estimate less another, by MOVER (Zou and Donner 2008).

    Each is sqrt(a² + b² - 2·r·a·b), from our side a and their opposite side b.
    """

    def side(own: float, other: float) -> float:
        if math.isinf(own + other):
            return math.inf
        return math.sqrt(max(own**2 + other**2 - 2 * correlation * own * other, 0))

    return side(ours[0], theirs[1]), side(ours[1], theirs[0])


def combined(ours: Estimate, theirs: Estimate, limits: Bounds | None = None) -> Estimate:
    """One estimate less an independent other. It keeps our limits unless it is given some."""
    value = ours.value - theirs.value

    def bounds(z: float) -> Bounds:
        down, up = difference_sides(ours.sides(z), theirs.sides(z))
        return value - down, value + up

    return Estimate(
        value, math.hypot(ours.se, theirs.se), ours.method, bounds, limits or ours.limits
    )
