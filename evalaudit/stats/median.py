"""Intervals for a median, from order statistics, and for the difference of two."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from evalaudit.arrays import Floats
from evalaudit.stats.distributions import t_from_z
from evalaudit.stats.estimate import Sides, difference_sides
from evalaudit.stats.profile import Profile
from evalaudit.stats.spread import degrees_of_freedom


def median_sides(profiles: Sequence[Profile]) -> Callable[[float], Sides]:
    """For one model, or by MOVER (Zou and Donner 2008) for a candidate and its baseline."""
    sides = [_woodruff(profile) for profile in profiles]
    if len(profiles) == 1:
        return sides[0]
    candidate, baseline = (profile.by_unit.pushes for profile in profiles)
    scale = math.sqrt(float(candidate @ candidate) * float(baseline @ baseline))
    seen = float(candidate @ baseline) / scale if scale else 0.0
    sample = profiles[0].sample

    def combined(z: float) -> Sides:
        # Few examples fall on opposite sides of two close medians: allow for z² more.
        doubt = z * z / sample.n
        if sample.cluster is not None:
            doubt += (1 - seen) * z / math.sqrt(sample.units)
        correlation = max(seen - doubt, min(seen, 0))
        return difference_sides(sides[0](z), sides[1](z), correlation)

    return combined


def _woodruff(profile: Profile) -> Callable[[float], Sides]:
    """Turn the interval for the share of scores under the median into one for the median."""
    sample, statistic, mass = profile.sample, profile.statistic, profile.mass
    step = float(mass @ mass)
    variances = [float(j.pushes @ j.pushes) for j in (profile.by_unit, profile.by_example)]
    design_effect = max(variances[0] / variances[1], 1) if variances[1] else 1.0
    share_se = math.sqrt(step * design_effect) / 2
    plain = sample.cluster is None and sample.weight is None
    df = math.inf if plain else degrees_of_freedom(mass, sample.cluster, sample.units)
    ladders: list[tuple[Floats, Floats]] = []
    for part in profile.parts:
        order = np.argsort(part.data[:, 0])
        scores = np.concatenate([[statistic.low], part.data[order, 0], [statistic.high]])
        shares = np.concatenate([[0], np.cumsum(part.weight[order]) / part.weight.sum()])
        ladders.append((scores, shares))

    def sides(z: float) -> Sides:
        reach = t_from_z(z, df) * share_se + step / 2
        low = np.mean([s[np.searchsorted(shares, 0.5 - reach, "right")] for s, shares in ladders])
        high = np.mean([s[np.searchsorted(shares, 0.5 + reach, "left")] for s, shares in ladders])
        return profile.value - float(low), float(high) - profile.value

    return sides
