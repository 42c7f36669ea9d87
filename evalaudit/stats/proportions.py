"""Score intervals for one proportion and for the difference of two paired ones."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from evalaudit.stats.distributions import boundary, p_from_z
from evalaudit.stats.estimate import Bounds, Estimate, combined


def wilson(rate: float, n: float, z: float) -> Bounds:
    centre = rate + z * z / (2 * n)
    side = z * math.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
    low, high = (centre - side) / (1 + z * z / n), (centre + side) / (1 + z * z / n)
    return (0.0 if rate <= 0 else low), (1.0 if rate >= 1 else high)


def proportion(right: float, n: float) -> Estimate:
    rate = right / n
    se = math.sqrt(rate * (1 - rate) / n)
    return Estimate(rate, se, "wilson", lambda z: wilson(rate, n, z), (0.0, 1.0))


def tango_rejects(fixed: Any, broken: Any, n: float, difference: float, z: float) -> Any:
    """Whether Tango's continuity-corrected score test puts the truth above `difference`.

    The counts may be numbers or arrays.
    """
    linear = -fixed - broken + (2 * n - fixed + broken) * difference
    constant = -broken * difference * (1 - difference)
    broken_rate = (abs(linear * linear - 8 * n * constant) ** 0.5 - linear) / (4 * n)
    variance = n * (2 * broken_rate + difference * (1 - difference))
    return fixed - broken - n * difference - 1 > z * abs(variance) ** 0.5


@lru_cache(maxsize=16)
def tango(fixed: float, broken: float, n: float, z: float) -> Bounds:
    def lowest(up: float, down: float) -> float:
        def plausible(difference: float) -> bool:
            return not tango_rejects(up, down, n, difference, z)

        return -1.0 if plausible(-1.0) else boundary(plausible, (up - down) / n, -1.0)

    return lowest(fixed, broken), -lowest(broken, fixed)


def paired_proportions(fixed: float, broken: float, n: float, unit: float = 1.0) -> Estimate:
    """`unit` is the difference between a right answer's score and a wrong one's."""
    changed, difference = fixed + broken, (fixed - broken) / n
    se = math.sqrt(max(changed / n - difference**2, 0) / n)
    p = p_from_z(max(abs(fixed - broken) - 1, 0) / math.sqrt(changed)) if changed else 1.0

    def bounds(z: float) -> Bounds:
        low, high = tango(fixed, broken, n, z)
        return low * unit, high * unit

    return Estimate(difference * unit, se * unit, "mcnemar", bounds, (-unit, unit), p)


def unpaired_proportions(ours: tuple[int, int], theirs: tuple[int, int]) -> Estimate:
    """Newcombe's (1998) hybrid score interval, from each model's right answers and total."""
    difference = combined(proportion(*ours), proportion(*theirs), (-1.0, 1.0))
    return difference._replace(method="newcombe-unpaired")


def count_changes(before: Any, after: Any) -> tuple[int, int]:
    """How many scores rose, and how many fell."""
    return int(np.count_nonzero(after > before)), int(np.count_nonzero(after < before))
