"""Intervals for a quantile, from order statistics, and for the difference of two."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from evalaudit.arrays import Floats
from evalaudit.stats.distributions import p_from_z, t_from_z
from evalaudit.stats.estimate import Sides, difference_sides
from evalaudit.stats.ladder import Ladder, tiedness
from evalaudit.stats.profile import Profile


def quantile_sides(profiles: Sequence[Profile], q: float) -> Callable[[float], Sides]:
    """For one model, or for a candidate less its baseline."""
    ladders = [Ladder(profile, q) for profile in profiles]
    return ladders[0].sides if len(ladders) == 1 else _Difference(*ladders).sides


class _Difference:
    """MOVER (Zou and Donner 2008) for smooth medians, and a joint region on steps or in a tail."""

    def __init__(self, ours: Ladder, theirs: Ladder) -> None:
        self.ours, self.theirs, self.sample = ours, theirs, ours.profile.sample
        self.value = ours.profile.value - theirs.profile.value
        own, other = ours.profile.by_unit.pushes, theirs.profile.by_unit.pushes
        scale = math.sqrt(float(own @ own)) * math.sqrt(float(other @ other))
        self.seen = min(max(float(own @ other) / scale, -1), 1) if scale else 0.0
        self.coarseness, crowding = np.mean([ours.grain, theirs.grain], axis=0).tolist()
        self.tied, self.doubted = tiedness(crowding), 1.0
        if ours.q != 0.5:
            # MOVER takes the ladders to be straight, and a tail's is not, so the region serves
            # throughout. Its allowances for steps fade as the scores get smoother.
            self.coarseness *= self.tied
            self.tied, self.doubted = 1.0, (1 + self.tied) / 2

    def sides(self, z: float) -> Sides:
        if self.tied == 1:
            return self._on_steps(z)
        smooth = difference_sides(self.ours.sides(z), self.theirs.sides(z), self._correlation(z))
        if not self.tied:
            return smooth
        down, up = np.average([smooth, self._on_steps(z)], 0, (1 - self.tied, self.tied)).tolist()
        return down, up

    def _correlation(self, z: float, kept: float = 1.0) -> float:
        """Few examples fall on opposite sides of two close quantiles: allow for z² more."""
        q = self.ours.q
        doubt = z * z / self.sample.n / (4 * q * (1 - q))
        if self.sample.cluster is not None:
            doubt += (1 - self.seen) * z / math.sqrt(self.sample.units)
        return max(self.seen * kept - self.doubted * doubt, min(self.seen, 0))

    def _on_steps(self, z: float) -> Sides:
        ours, theirs = self.ours, self.theirs
        # At the edge of a step either quantile alone can change the difference, so the region
        # grows from one degree of freedom to two as the steps get coarser.
        joint = math.sqrt(z * z + self.coarseness * (-2 * math.log(p_from_z(z)) - z * z))
        radius = t_from_z(math.sqrt(joint**2 + max(ours.for_runs, theirs.for_runs)), ours.df)
        radius += self.coarseness * ours.step / (ours.share_se + theirs.share_se)
        correlation = self._correlation(z, math.sqrt(ours.untied * theirs.untied))
        lead, deficit = (
            max(_bound(gain.ours, gain.theirs, z, radius, correlation), gain.lead(z, joint))
            for gain in self._gains
        )
        return max(self.value - lead, 0), max(-deficit - self.value, 0)

    @cached_property
    def _gains(self) -> tuple["_Gain", "_Gain"]:
        return _Gain(self.ours, self.theirs), _Gain(self.theirs, self.ours)


class _Gain:
    """Where we lead on every example, only an unseen kind of example could undo the lead.

    Examples that both models leave at one end of the scale are excused, if the quantile is clear
    of that end.
    """

    def __init__(self, ours: Ladder, theirs: Ladder) -> None:
        self.ours, self.theirs = ours, theirs
        own, other = _lowest(ours.profile, 1), -_lowest(theirs.profile, -1)
        at_top, at_bottom = ((own == other) & (own == end) for end in (own.max(), other.min()))
        self.top = own.max() if at_top.any() else math.inf
        self.bottom = other.min() if at_bottom.any() else -math.inf
        gains = (own - other)[~(at_top | at_bottom)]
        self.least = float(gains.min()) if len(gains) else 0.0
        # Times and costs change by a factor, so their least gain says little of a tail's.
        is_scaled = ours.q != 0.5 and self.least > 0 and other.min() > 0
        self.factor = float(np.min(own / other)) if is_scaled else 1.0
        self.units = min(ours.profile.sample.units, ours.df + 1, len(gains))

    def lead(self, z: float, joint: float) -> float:
        """A positive bound on the difference, or minus infinity if there is none."""
        if self.least <= 0 or 2 * 0.5**self.units >= p_from_z(z):
            return -math.inf
        if self.theirs.ends(joint)[1] >= self.top < math.inf:
            return -math.inf
        if self.ours.ends(joint)[0] <= self.bottom > -math.inf:
            return -math.inf
        side = float(np.mean([self.ours.sides(z), self.theirs.sides(z)]))
        q = self.ours.q
        unseen = z / math.sqrt(2 * q * (1 - q) * self.units)
        lead = self.least - unseen * side
        if (
            self.factor > 1
            and (ends := np.array([self.ours.ends(z), self.theirs.ends(z)])).min() > 0
        ):
            log_side = float(np.mean(np.diff(np.log(ends)))) / 2
            lead = max(lead, ends[1, 0] * math.expm1(math.log(self.factor) - unseen * log_side))
        return lead if lead > 0 else -math.inf


def _lowest(profile: Profile, sign: int) -> Floats:
    """Each example's least score over its draws and runs, after multiplying by `sign`."""
    found = np.full(profile.sample.n, math.inf)
    for run in profile.runs:
        np.minimum.at(found, run.examples, sign * run.data[:, 0])
    return found


def _bound(ours: Ladder, theirs: Ladder, z: float, radius: float, correlation: float) -> float:
    """The least lead. Past the scores that were seen, only the models' own intervals can say."""
    lead = _least_lead(ours, theirs, radius, correlation)
    if ours.open_ends(z)[0] or theirs.open_ends(z)[1]:
        return min(lead, ours.ends(z)[0] - theirs.ends(z)[1])
    return lead


def _least_lead(ours: Ladder, theirs: Ladder, radius: float, correlation: float) -> float:
    """The least of our score less theirs, over an ellipse of the two shares around (q, q).

    Each score that they can reach is set against the lowest that we can have at the same time.
    """
    ends = -correlation * radius, radius
    # In a tail the outermost step holds much of the chance, which `_bound` takes exactly.
    outer = int(ours.q != 0.5)
    places = np.searchsorted(theirs.deviates, ends)
    first, last = np.clip(places, 1, len(theirs.shares) - outer).tolist()
    across = np.concatenate([[-correlation * radius], theirs.deviates[first:last]])
    spare = np.sqrt((1 - correlation**2) * np.maximum(radius**2 - across**2, 0))
    lowest = np.searchsorted(ours.deviates[:-1], correlation * across - spare, "right")
    own = ours.scores[np.maximum(lowest, outer)]
    return float(np.min(own - theirs.scores[first : last + 1]))
