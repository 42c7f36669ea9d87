"""How far an interval reaches on each side, from a jackknife and what it might have missed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, total_by
from evalaudit.stats.distributions import t_from_z
from evalaudit.stats.estimate import Sides


def degrees_of_freedom(mass: Floats, cluster: Ints | None, units: int) -> float:
    """Bell and McCaffrey's: units - 1 for equal units, and fewer where some dominate."""
    share, noise = total_by(cluster, mass, units), total_by(cluster, mass * mass, units)
    if share.min() == share.max():
        return max(units - 1, 1)
    inflation = 1 / np.maximum(1 - share, 1e-9) ** 2
    cross = noise - noise.sum() * share / 2
    own, shared = inflation * noise, inflation * share * cross
    squares = (
        own @ (own - 4 * shared)
        + 2 * shared.sum() ** 2
        + 2 * (inflation @ share**2) * (inflation @ cross**2)
    )
    df = (own.sum() - 2 * shared.sum()) ** 2 / squares if squares > 0 else 1.0
    return float(np.clip(df, 1, max(units - 1, 1)))


class Spread(NamedTuple):
    """`lean` is how fast the variance grows as the truth is supposed further up.

    `tails` holds how far the most extreme units lie below and above the value. `carriers` is
    about how many units the variance rests on: few, where the tails are heavy.
    """

    variance: float
    df: float
    lean: float = 0.0
    tails: Sides = (0.0, 0.0)
    carriers: float = math.inf

    @classmethod
    def of(cls, pushes: Floats, df: float) -> Spread:
        squares = pushes * pushes
        variance = float(squares.sum())
        if not variance:
            return cls(0.0, df)
        # Units of unequal size look skewed even where their effects are not.
        evenness = math.sqrt(df / max(len(pushes) - 1, 1))
        shares = squares / variance
        lean = float((shares * pushes).sum()) * evenness
        tails = -float(pushes.min()) * (df + 1), float(pushes.max()) * (df + 1)
        unevenness = float((shares * shares).sum()) - 1 / len(pushes)
        return cls(variance, df, lean, tails, 1 / max(unevenness, 1e-12))

    def sides(self, z: float) -> Sides:
        """A score interval: the long tail's side is stretched, and the other is left as t."""
        if not self.variance:
            return 0.0, 0.0
        se = math.sqrt(self.variance)
        side = t_from_z(z, self.df) * se
        stretched = side * math.exp(math.asinh(z * abs(self.lean) / (2 * se)))
        return (side, stretched) if self.lean > 0 else (stretched, side)


def bad_cluster_shift(stake: float, clusters: float, df: float) -> float:
    """How far one more cluster could move a value that has `stake` of room.

    It is stake / (clusters + 1) for equal clusters. Among unequal ones, whose df is lower, the bad
    cluster may be a large one.
    """
    return stake / math.sqrt((clusters + 1) * (df + 2))


def with_bad_cluster(side: float, z: float, shift: float, activity: float) -> float:
    """Add room for one more cluster of the worst kind, which would move the value by `shift`.

    The room fades as more is seen (`activity`) of what such a cluster would consist of.
    """
    scarcity = side / max(activity, side) if side else 0.0
    return math.hypot(side, shift * scarcity**2 * z / 2)


class Unseen(NamedTuple):
    """The reach of a kind of example so rare that the sample could have missed it.

    If the `count` examples with most room hold `stake` between them, Wilson's bound on an event
    that was never seen leaves stake * z² / (count + z²).
    """

    stakes: tuple[float, ...]
    counts: tuple[float, ...]

    @classmethod
    def of(cls, room: Floats, grain: float) -> Unseen:
        if room.min() == room.max():
            return cls((float(room.sum()),), (len(room) / grain,))
        stakes = np.cumsum(np.sort(room)[::-1])
        counts = np.unique(np.geomspace(1, len(room), 32).round().astype(int))
        return cls(tuple(stakes[counts - 1].tolist()), tuple((counts / grain).tolist()))

    def side(self, z: float, growth: float = 1.0) -> float:
        """`growth` is for a sample that many times as large."""
        pairs = zip(self.stakes, self.counts, strict=True)
        return max(stake * z * z / (count * growth + z * z) for stake, count in pairs)


def run_spread(run_values: Sequence[Floats]) -> Spread:
    """What training runs add to one model's mean, or to the difference of two.

    A model with one run is taken to vary as the other model's runs do.
    """
    measured = [values for values in run_values if len(values) > 1]
    if not measured:
        return Spread(0.0, math.inf)
    dfs = [len(values) - 1 for values in measured]
    parts = [
        float(v.var(ddof=1)) / len(v) if np.ptp(v) > 1e-14 * abs(v[0]) else 0.0 for v in measured
    ]
    if len(measured) < len(run_values):
        return Spread(parts[0] * (1 + len(measured[0])), dfs[0])
    if not sum(parts):
        return Spread(0.0, min(dfs))
    if min(dfs) == max(dfs):
        return Spread(sum(parts), dfs[0] * sum(parts) ** 2 / sum(part**2 for part in parts))
    # Welch's figure runs high when the model with fewer runs happens to look steady.
    harmonic = sum(parts) / sum(part / df for part, df in zip(parts, dfs, strict=True))
    return Spread(sum(parts), min(harmonic, 1.5 * min(dfs)))
