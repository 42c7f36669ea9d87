"""The default interval for a model's value, or for the difference of two, under any design.

docs/methods.md gives the reason for each step, and docs/calibration.md its coverage and power.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from evalaudit.arrays import Mask
from evalaudit.stats.contrast import Contrast
from evalaudit.stats.distributions import p_from_z, t_from_z
from evalaudit.stats.estimate import Bounds, Estimate, Sides, difference_sides
from evalaudit.stats.proportions import wilson
from evalaudit.stats.spread import Spread, bad_cluster_shift, with_bad_cluster
from evalaudit.stats.unseen import unfamiliar

DOWN, UP = 0, 1
# An open side of a metric that is no mean grows by at most this share of itself.
LONGEST_STRETCH = 0.5
# Heavy tails take the degrees of freedom no lower than this.
FEWEST_CARRIERS = 4

SidesAt = Callable[[float], Sides]


def calibrated(contrast: Contrast) -> Estimate:
    value, sample = contrast.value, contrast.sample
    if contrast.obstacle:
        return Estimate(value, math.nan, "none", obstacle=contrast.obstacle)
    clustered = sample.units < sample.n
    if contrast.counted is not None and not clustered:
        return contrast.counted
    variance = contrast.units.variance + contrast.runs.variance
    seen: SidesAt | None = None
    if own := contrast.statistic.own_interval(contrast.profiles):
        method, sides = own
    elif variance or _has_known_room(contrast):
        method = "cluster-jackknife" if clustered else "jackknife"
        sides = partial(_cluster_sides if clustered else _example_sides, contrast)
        seen = partial(_seen_sides, contrast)
    else:
        same = 1.0 if contrast.baseline is not None and value == 0 else None
        return Estimate(value, math.nan, "none", test=same, obstacle="no-spread")
    capped = _share_cap(contrast)

    def bounds(of_examples: SidesAt, z: float) -> Bounds:
        down, up = difference_sides(of_examples(z), contrast.runs.sides(z))
        down, up = down + contrast.allowance[DOWN], up + contrast.allowance[UP]
        if capped is not None:
            down, up = map(min, (down, up), capped(z))
        return _with_sign_test(contrast, (value - down, value + up), z)

    return Estimate(
        value,
        math.sqrt(variance),
        f"{method}+runs" if contrast.has_runs else method,
        partial(bounds, sides),
        contrast.limits,
        unfloored=seen and partial(bounds, seen),
    )


def _has_known_room(contrast: Contrast) -> bool:
    if contrast.statistic.finds_own_room and any(own.stakes[-1] for own in contrast.unseen):
        return True
    ends = zip(contrast.unseen, contrast.limits, strict=True)
    return all(unseen.stakes[-1] or end == contrast.value for unseen, end in ends)


def _with_sign_test(contrast: Contrast, bounds: Bounds, z: float) -> Bounds:
    """m changed examples all go one way with chance 2^(1 - m), so too few can show nothing."""
    if contrast.changed is not None and 2.0 ** (1 - contrast.changed) >= p_from_z(z):
        return min(bounds[0], 0.0), max(bounds[1], 0.0)
    return bounds


def _seen_sides(contrast: Contrast, z: float) -> Sides:
    """From the spread that was observed, with no room for what was not."""
    if contrast.sample.units < contrast.sample.n:
        return _shaped(contrast, contrast.units, z)
    return _independent_sides(contrast, z)


def _independent_sides(contrast: Contrast, z: float) -> Sides:
    if not contrast.statistic.is_mean:
        return _shaped(contrast, contrast.examples, z)
    if contrast.baseline is not None:
        return contrast.score_interval.paired_sides(z, contrast.extremity)
    if contrast.takes_floor_from_data:
        return contrast.score_interval.open_sides(z, contrast.openness)
    return contrast.score_interval.sides(z)


def _example_sides(contrast: Contrast, z: float) -> Sides:
    if contrast.counted is not None:
        return contrast.counted.sides(z)
    seen = _independent_sides(contrast, z)

    def side(way: int) -> float:
        unseen = contrast.unseen[way]
        room = unseen.side(z)
        longer, both = max(seen[way], room), math.hypot(seen[way], room)
        # With a handful of right and wrong changes, Tango's interval has room for both at once.
        scarcity = contrast.extremity * unfamiliar(unseen.deviations)
        return longer + scarcity * (both - longer) + contrast.continuity

    return side(DOWN), side(UP)


def _cluster_sides(contrast: Contrast, z: float) -> Sides:
    """Never narrower than for independent examples, with room for one more bad cluster."""
    clustered, independent = _shaped(contrast, contrast.units, z), _example_sides(contrast, z)

    def side(way: int) -> float:
        unseen = contrast.unseen[way]
        stake = unseen.stakes[-1] * unseen.reach()
        shift = bad_cluster_shift(stake, contrast.sample.units, contrast.units.df)
        longer = max(clustered[way], independent[way])
        return with_bad_cluster(longer, z, shift, contrast.activity[way])

    return side(DOWN), side(UP)


def _share_cap(contrast: Contrast) -> SidesAt | None:
    """Rare parts of an average can move it by no more than their share of it.

    With a share s of the average, each side is at most (1 - s) times that of the other parts, plus
    the room that the rare ones have.
    """
    rare: Mask | None = contrast.rare
    if rare is None:
        return None
    rest = calibrated(Contrast(*(p.take(np.flatnonzero(~rare)) for p in contrast.profiles)))
    if rest.bounds is None:
        return None
    share = float(contrast.mass[rare].sum())
    span = contrast.statistic.high - contrast.statistic.low
    room = [min(float(own[rare].sum()), share * span) for own in contrast.room]

    def sides(z: float) -> Sides:
        down, up = rest.sides(z)
        return (1 - share) * down + room[DOWN], (1 - share) * up + room[UP]

    return sides


def _shaped(contrast: Contrast, spread: Spread, z: float) -> Sides:
    """The spread's sides: at least Wilson's within a range, and stretched where it is open."""
    low, high = contrast.limits
    if contrast.takes_floor_from_data and contrast.statistic.is_mean:
        return spread.sides(z)
    if math.isinf(low) and math.isinf(high):
        spread = spread._replace(df=min(spread.df, max(spread.carriers, FEWEST_CARRIERS)))
    down, up = spread.sides(z)
    below, above = contrast.value - low, high - contrast.value
    if not spread.variance:
        return down, up
    if contrast.baseline is None and 0 < below * above < math.inf:
        span, rate = high - low, below / (high - low)
        t = t_from_z(z, spread.df) / spread.excess
        bottom, top = wilson(rate, below * above / spread.variance, t)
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
