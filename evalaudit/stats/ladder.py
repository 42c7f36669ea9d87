"""One model's scores in order, from which the bounds of a quantile are read."""

import math
from functools import cached_property

import numpy as np

from evalaudit.arrays import Floats, total_by
from evalaudit.stats.distributions import boundary, p_from_z, t_from_z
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


def examples_to_bound(q: float, z: float) -> int:
    """The fewest that are unlikely to lie all on one side of the q-quantile (Wilks 1941)."""
    return math.ceil(math.log(p_from_z(z) / 2) / math.log(max(q, 1 - q)))


def _least_share(size: float, rate: float, z: float) -> float:
    """The share that a binomial count is at most with the chance of z's tail, or else -1."""
    from scipy.special import betainc

    def is_rare(count: float) -> bool:
        return bool(betainc(size - count, count + 1, 1 - rate) <= p_from_z(z) / 2)

    return boundary(is_rare, 0, size) / size if is_rare(0) else -1.0


def _design_effect(profile: Profile, q: float) -> float:
    """How many times clusters raise the variance of the share under the q-quantile."""
    sample = profile.sample
    variances = [float(j.pushes @ j.pushes) for j in (profile.by_unit, profile.by_example)]
    effect = max(variances[0] / variances[1], 1) if variances[1] else 1.0
    if q == 0.5 or sample.cluster is None:
        return effect
    # A tail holds too few examples to show how alike a cluster's are, so the middle sets a floor.
    scores, mass = profile.example_scores, profile.mass
    middle = np.quantile(scores, 0.5, weights=mass, method="inverted_cdf")
    pushes = mass * (share_under(scores, mass, float(middle), 0.5) - 0.5)
    totals = total_by(sample.cluster, pushes, sample.units)
    return max(effect, float(totals @ totals / (pushes @ pushes))) if pushes.any() else effect


def _draw_effect(profile: Profile, q: float) -> float:
    """The part of that variance which is left with several draws of an example.

    It is drawn toward 1, as for identical draws, where few examples lie beyond the quantile.
    """
    if all(part.example is None for part in profile.parts):
        return 1.0
    squares, between, total = profile.mass**2, 0.0, 0.0
    for run, part in zip(profile.runs, profile.parts, strict=True):
        side = share_under(part.data[:, 0], part.weight, part.value, q) - q
        between += float(squares @ run.average(side, len(squares)) ** 2)
        total += float(squares @ run.average(side**2, len(squares)))
    seen, beyond = between / total if total else 1.0, min(q, 1 - q) / float(squares.sum())
    return (seen * beyond + NEARBY_Z**2) / (beyond + NEARBY_Z**2)


class Ladder:
    """A model's scores in order, and how far along them its true q-quantile may lie.

    `scores[k]` spans the shares from `shares[k - 1]` to `shares[k]`. The first and last scores are
    the ends of the range. With several runs, it is the mean of their ladders.
    """

    def __init__(self, profile: Profile, q: float) -> None:
        self.profile, self.q = profile, q
        sample, mass = profile.sample, profile.mass
        self.step = float(mass @ mass)
        self.design_effect = _design_effect(profile, q)
        # How many independent scores the sample is worth.
        self.size = 1 / (self.step * self.design_effect * _draw_effect(profile, q))
        self.share_se = math.sqrt(q * (1 - q) / self.size)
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
        t, q = t_from_z(z, self.df), self.q
        if q == 0.5:
            reach = t * self.share_se + self.step / 2
            under = over = q - reach
        else:
            under, over = (_least_share(self.size, rate, t) for rate in (q, 1 - q))
        # However many draws there are, a whole kind of example may be missing from them.
        if self.size * self.step > 1 + 1e-9:
            under = under if (1 - q) ** (1 / self.step) <= p_from_z(z) / 2 else -1.0
            over = over if q ** (1 / self.step) <= p_from_z(z) / 2 else -1.0
        low = np.searchsorted(self.shares, under, "right")
        return int(low), int(np.searchsorted(self.shares, 1 - over, "left"))

    def open_ends(self, z: float) -> tuple[bool, bool]:
        """Whether the quantile may lie under every score that was seen, and over every one."""
        low, high = self._places(math.sqrt(z * z + self.for_runs))
        return low == 0, high == len(self.shares)

    def examples_needed(self, z: float) -> int:
        """How many examples like these would close both ends, or 0 if these do."""
        if not any(self.open_ends(z)):
            return 0
        sample, z = self.profile.sample, math.sqrt(z * z + self.for_runs)
        cost = max(sample.n / self.size, sample.n * self.step)
        # Student's t falls toward z as the sample grows.
        needed = sample.n + 1
        while needed < round(
            cost * examples_to_bound(self.q, t_from_z(z, self.df * needed / sample.n))
        ):
            needed = max(math.ceil(1.02 * needed), round(cost * examples_to_bound(self.q, z)))
        return needed

    @cached_property
    def deviates(self) -> Floats:
        """How far each of `shares` lies from q, as a normal score.

        Away from the median a share is skewed, so it is the signed root of the binomial deviance.
        """
        shares, q = self.shares, self.q
        if q == 0.5:
            return np.asarray((shares - q) / self.share_se)
        from scipy.special import rel_entr

        deviance = 2 * self.size * (rel_entr(shares, q) + rel_entr(1 - shares, 1 - q))
        found: Floats = np.sign(shares - q) * np.sqrt(np.maximum(deviance, 0))
        return found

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
