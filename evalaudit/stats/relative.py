"""A difference as a share of the baseline's value, which has noise of its own."""

import math

from evalaudit.arrays import Floats
from evalaudit.stats.distributions import boundary
from evalaudit.stats.estimate import Bounds, Estimate, difference_sides

# A change of more than this many times the baseline counts as unbounded.
LARGEST_SHARE = 1e9


def relative_change(difference: Estimate, baseline: Estimate, covariance: Floats) -> Estimate:
    """The shares r for which the interval of difference - r·|baseline| includes zero.

    That is Fieller's method, with MOVER's sides in place of normal ones. `covariance` is that of
    the candidate and the baseline. If the baseline may be zero, any change may be a huge share.
    """
    size, way = abs(baseline.value), -1 if baseline.value < 0 else 1
    share = difference.value / size if size else math.nan
    if not size or difference.bounds is None or baseline.bounds is None:
        return Estimate(share, math.nan, "none")
    (ours, shared), (_, theirs) = covariance.tolist()
    noise = (ours + theirs - 2 * shared) * theirs
    correlation = way * (shared - theirs) / math.sqrt(noise) if noise > 0 else 0.0

    def bounds(z: float) -> Bounds:
        own, (below, above) = difference.sides(z), baseline.sides(z)[::way]
        may_be_zero, below = below >= size, min(below, size)

        def is_plausible(r: float) -> bool:
            if r > 0:
                down, up = difference_sides(own, (r * below, r * above), correlation)
            elif r < 0:
                down, up = difference_sides(own, (-r * above, -r * below), -correlation)
            else:
                down, up = own
            return -up <= difference.value - r * size <= down

        def end(direction: int, side: float) -> float:
            if may_be_zero and direction * difference.value + side > 0:
                return direction * math.inf
            step = max(side / size, 1e-12)
            while step < LARGEST_SHARE:
                if not is_plausible(share + direction * step):
                    return boundary(is_plausible, share, share + direction * step)
                step *= 2
            return direction * math.inf

        return end(-1, own[0]), end(1, own[1])

    return Estimate(share, math.nan, "fieller", bounds)
