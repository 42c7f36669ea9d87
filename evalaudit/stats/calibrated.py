"""The default interval for a model's value, or for the difference of two, under any design.

docs/methods.md gives the reason for each step, and docs/calibration.md its coverage.
"""

import math
from collections.abc import Callable
from functools import partial

from evalaudit.stats.contrast import Contrast
from evalaudit.stats.distributions import t_from_z
from evalaudit.stats.estimate import Bounds, Estimate, Sides, difference_sides
from evalaudit.stats.proportions import wilson
from evalaudit.stats.spread import Spread, bad_cluster_shift, with_bad_cluster

DOWN, UP = 0, 1
LONGEST_STRETCH = 0.5
FEWEST_CARRIERS = 4


def calibrated(contrast: Contrast) -> Estimate:
    value, sample = contrast.value, contrast.sample
    if contrast.obstacle:
        return Estimate(value, math.nan, "none", obstacle=contrast.obstacle)
    clustered = sample.units < sample.n
    if contrast.counted is not None and not clustered:
        return contrast.counted
    variance = contrast.units.variance + contrast.runs.variance
    sides: Callable[[float], Sides]
    if own := contrast.statistic.own_interval(contrast.profiles):
        method, sides = own
    elif variance or _has_known_room(contrast):
        method = "cluster-jackknife" if clustered else "jackknife"
        sides = partial(_cluster_sides if clustered else _example_sides, contrast)
    else:
        same = 1.0 if contrast.baseline is not None and value == 0 else None
        return Estimate(value, math.nan, "none", test=same, obstacle="no-spread")
    below, above = contrast.allowance

    def bounds(z: float) -> Bounds:
        down, up = difference_sides(sides(z), contrast.runs.sides(z))
        return value - down - below, value + up + above

    method += "+runs" if contrast.has_runs else ""
    return Estimate(value, math.sqrt(variance), method, bounds, contrast.limits)


def _has_known_room(contrast: Contrast) -> bool:
    if contrast.statistic.finds_own_room and any(own.stakes[-1] for own in contrast.unseen):
        return True
    ends = zip(contrast.unseen, contrast.limits, strict=True)
    return all(unseen.stakes[-1] or end == contrast.value for unseen, end in ends)


def _example_sides(contrast: Contrast, z: float) -> Sides:
    if contrast.counted is not None:
        return contrast.counted.sides(z)
    down, up = _shaped(contrast, contrast.examples, z)
    return max(down, contrast.unseen[DOWN].side(z)), max(up, contrast.unseen[UP].side(z))


def _cluster_sides(contrast: Contrast, z: float) -> Sides:
    """Never narrower than for independent examples, with room for one more bad cluster."""
    clustered, independent = _shaped(contrast, contrast.units, z), _example_sides(contrast, z)

    def side(way: int) -> float:
        shift = bad_cluster_shift(
            contrast.unseen[way].stakes[-1], contrast.sample.units, contrast.units.df
        )
        longer = max(clustered[way], independent[way])
        return with_bad_cluster(longer, z, shift, contrast.activity[way])

    return side(DOWN), side(UP)


def _shaped(contrast: Contrast, spread: Spread, z: float) -> Sides:
    """The spread's sides: at least Wilson's within a range, and stretched where it is open."""
    low, high = contrast.limits
    if math.isinf(low) and math.isinf(high):
        spread = spread._replace(df=min(spread.df, max(spread.carriers, FEWEST_CARRIERS)))
    down, up = spread.sides(z)
    below, above = contrast.value - low, high - contrast.value
    if not spread.variance:
        return down, up
    if contrast.baseline is None and 0 < below * above < math.inf:
        span, rate = high - low, below / (high - low)
        bottom, top = wilson(rate, below * above / spread.variance, t_from_z(z, spread.df))
        return max(down, (rate - bottom) * span), max(up, (top - rate) * span)

    def stretched(side: float, way: int) -> float:
        return side * (1 + min(side * _growth(contrast, spread, way), LONGEST_STRETCH))

    return stretched(down, DOWN), stretched(up, UP)


def _growth(contrast: Contrast, spread: Spread, way: int) -> float:
    """On an open side, spread grows with distance from the closed end or the short tail.

    This is the reciprocal of that distance, and zero for symmetric data.
    """
    if math.isfinite(contrast.limits[way]):
        return 0.0
    long, short = spread.tails[way], spread.tails[1 - way]
    growth = 1 / short - 1 / long if 0 < short < long else 0.0
    ends = contrast.statistic.low, contrast.statistic.high
    if contrast.baseline is None or (contrast.value > 0) == (way == UP):
        gap = max(min(abs(p.value - end) for end in ends) for p in contrast.profiles)
        growth = max(growth, 1 / gap if gap else 0.0)
    return growth
