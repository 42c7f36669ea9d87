"""One model's scores in order, from which the bounds of a quantile are read."""

import math
from functools import cached_property

import numpy as np

from evalaudit.arrays import Floats
from evalaudit.stats.distributions import t_from_z
from evalaudit.stats.estimate import Bounds, Sides
from evalaudit.stats.profile import Profile
from evalaudit.stats.spread import degrees_of_freedom

# How many examples share a step when scores begin to count as tied, and when they fully do.
# Continuous scores have about two by this measure, because their gaps are uneven.
CROWDED = (2.5, 4.0)
NEARBY_Z = 2.0


def share_under(scores: Floats, weight: Floats, value: float, q: float) -> Floats:
    """1 under the q-quantile `value` and 0 over it. Ties with it share what is left of q."""
    under, tied = scores < value, scores == value
    left, room = q * weight.sum() - weight[under].sum(), weight[tied].sum()
    return np.where(tied, min(max(left / room, 0), 1) if room else 0.0, under)


def tiedness(crowding: float) -> float:
    """From 0 for continuous scores to 1 for tied ones."""
    return float(np.interp(crowding, CROWDED, (0, 1)))


class Ladder:
    """A model's scores in order, and how far along them its true q-quantile may lie.

    `scores[k]` spans the shares from `shares[k - 1]` to `shares[k]`. The first and last scores are
    the ends of the range. With several runs, it is the mean of their ladders.
    """

    def __init__(self, profile: Profile, q: float) -> None:
        self.profile, self.q = profile, q
        sample, mass = profile.sample, profile.mass
        self.step = float(mass @ mass)
        variances = [float(j.pushes @ j.pushes) for j in (profile.by_unit, profile.by_example)]
        self.design_effect = max(variances[0] / variances[1], 1) if variances[1] else 1.0
        self.share_se = math.sqrt(self.step * self.design_effect * q * (1 - q))
        plain = sample.cluster is None and sample.weight is None
        self.df = math.inf if plain else degrees_of_freedom(mass, sample.cluster, sample.units)
        runs = []
        for part in profile.parts:
            own = part.data[:, 0]
            # Ties go in order of weight, so that the order of rows changes nothing.
            order = np.argsort(own) if sample.weight is None else np.lexsort((part.weight, own))
            reached = np.cumsum(part.weight[order])
            runs.append((own[order], reached / reached[-1]))
        tops = np.unique(np.concatenate([shares for _, shares in runs]))
        self.by_run = np.array([own[np.searchsorted(shares, tops)] for own, shares in runs])
        scores = self.by_run.mean(axis=0)
        self.scores = np.concatenate([[profile.statistic.low], scores, [profile.statistic.high]])
        self.shares = np.concatenate([[0], tops])

    def _places(self, z: float) -> tuple[int, int]:
        reach = t_from_z(z, self.df) * self.share_se + self.step / 2
        low = np.searchsorted(self.shares, self.q - reach, "right")
        return int(low), int(np.searchsorted(self.shares, self.q + reach, "left"))

    def ends(self, z: float) -> Bounds:
        """Woodruff's: the interval for the share under the quantile, read off the ladder."""
        low, high = self._places(math.sqrt(z * z + self.for_runs))
        return float(self.scores[low]), float(self.scores[high])

    def sides(self, z: float) -> Sides:
        low, high = self.ends(z)
        return self.profile.value - low, high - self.profile.value

    @cached_property
    def grain(self) -> tuple[float, float]:
        """Near the quantile: one over the number of steps, and the examples to a step.

        Both come from the gaps between scores, so that scores which nearly tie count as ties.
        """
        low, high = self._places(NEARBY_Z)
        gaps = np.diff(self.by_run[:, max(low - 1, 0) : high])
        steps = [np.sum((own / own.sum()) ** 2) if own.any() else 1.0 for own in gaps]
        coarseness = float(np.mean(steps))
        return coarseness, coarseness * gaps.shape[1]

    @cached_property
    def for_runs(self) -> float:
        """What to add to z², since any one run that leaves its step takes the mean off it."""
        coarseness, crowding = self.grain
        return 2 * math.log(len(self.by_run)) * coarseness * tiedness(crowding)

    @cached_property
    def untied(self) -> float:
        """The part of the share's variance that is left if ties are not broken at random."""
        q, from_ties = self.q, 0.0
        for part in self.profile.parts:
            under = share_under(part.data[:, 0], part.weight, part.value, q)
            from_ties += np.average(under * (1 - under), weights=part.weight**2)
        from_ties /= len(self.profile.parts)
        seen = self.design_effect * max(q * (1 - q) - from_ties, 0)
        return seen / (seen + from_ties)
