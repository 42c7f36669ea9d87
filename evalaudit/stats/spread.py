"""How far an interval reaches on each side, from a jackknife and what it might have missed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, total_by
from evalaudit.stats.distributions import t_from_z
from evalaudit.stats.estimate import Sides

# The runs that it takes to part their own variance from the examples'.
FEWEST_RUNS = 3
# How many standard errors from zero a slope must be, before any of it is believed.
CLEAR_SLOPE = 2.0
# Chosen by simulation: a dozen very unequal clusters still cover 97% of the time.
EXCESS_POWER = 1.3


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


def jackknife_excess(mass: Floats, cluster: Ints, units: int) -> float:
    """How many times too large the jackknife's standard error runs when clusters are unequal.

    It is the root of its expected variance over the true one, for independent examples (Hansen
    2024), which is 1 for equal clusters. The low degrees of freedom of such clusters are cautious
    too, so the ratio is raised to EXCESS_POWER.
    """
    share, noise = total_by(cluster, mass, units), total_by(cluster, mass * mass, units)
    residual = noise * (1 - 2 * share) + share**2 * noise.sum()
    expected = (1 - 1 / units) * float(np.sum(residual / np.maximum(1 - share, 1e-9) ** 2))
    return math.pow(max(expected / float(noise.sum()), 1), EXCESS_POWER / 2)


class Spread(NamedTuple):
    """`lean` is how fast the variance grows as the truth is supposed further up.

    `tails` holds how far the most extreme units lie below and above the value. `carriers` is
    about how many units the variance rests on: few, where the tails are heavy. `excess` is
    how many times too large its root is known to run.
    """

    variance: float
    df: float
    lean: float = 0.0
    tails: Sides = (0.0, 0.0)
    carriers: float = math.inf
    excess: float = 1.0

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
        side = t_from_z(z, self.df) * se / self.excess
        stretched = side * math.exp(math.asinh(z * abs(self.lean) / (2 * se)))
        return (side, stretched) if self.lean > 0 else (stretched, side)


def bad_cluster_shift(stake: float, clusters: float, df: float) -> float:
    """How far one more cluster could move a value that has `stake` of room.

    It is stake / (clusters + 1) for equal clusters. Among unequal ones, whose df is lower, the bad
    cluster may be a large one.
    """
    return stake / float(np.cbrt((clusters + 1) ** 2 * (df + 2)))


def size_pull(pushes: Floats, share: Floats) -> float:
    """Where a cluster's score goes with its size, how far two more of the largest would pull.

    Most samples hold too few of the largest clusters, which weigh most. Scores are regressed on
    log size, and the slope is shrunk by 1 - (CLEAR_SLOPE / t)², to nothing if it may be chance.
    """
    pushes, share = pushes[share > 0], share[share > 0]
    size = np.log(share)
    if len(share) <= 3 or np.ptp(size) < 1e-9:
        return 0.0
    # The scores of small clusters are noisy, so they count for less.
    weight, scores = share / (share + np.median(share)), pushes * (1 - share) / share
    x, y = (np.sqrt(weight) * (own - np.average(own, weights=weight)) for own in (size, scores))
    slope = float(x @ y / (x @ x))
    noise = float(np.sum((y - slope * x) ** 2) / (len(share) - 2) / (x @ x))
    if slope**2 <= CLEAR_SLOPE**2 * noise:
        return 0.0
    shrunk = slope - CLEAR_SLOPE**2 * noise / slope
    added = 2 * float(share.max())
    return shrunk * float(size.max() - share @ size) * added / (1 + added)


def with_bad_cluster(side: float, z: float, shift: float, activity: float) -> float:
    """Add room for one more cluster of the worst kind, which would move the value by `shift`.

    The room fades as more is seen (`activity`) of what such a cluster would consist of.
    """
    scarcity = side / max(activity, side) if side else 0.0
    return math.hypot(side, shift * scarcity**2 * z / 2)


def run_spread(run_values: Sequence[Floats], effects: Sequence[float] | None = None) -> Spread:
    """What training runs add to one model's mean, or to the difference of two.

    A model with one run is taken to vary as the other model's runs do. `effects` has each
    model's variance between runs less what the examples' noise puts there, which is counted with
    the examples. With two runs that is too rough a figure, so their whole variance stands.
    """
    measured = [values for values in run_values if len(values) > 1]
    if not measured:
        return Spread(0.0, math.inf)
    dfs = [len(values) - 1 for values in measured]
    parts = [
        float(v.var(ddof=1)) / len(v) if np.ptp(v) > 1e-14 * abs(v[0]) else 0.0 for v in measured
    ]
    if effects is not None and min(dfs) >= FEWEST_RUNS - 1:
        own = [e for e, values in zip(effects, run_values, strict=True) if len(values) > 1]
        parts = [max(effect, 0) / (df + 1) for effect, df in zip(own, dfs, strict=True)]
    if len(measured) < len(run_values):
        return Spread(parts[0] * (1 + len(measured[0])), dfs[0])
    if not sum(parts):
        return Spread(0.0, min(dfs))
    if min(dfs) == max(dfs):
        return Spread(sum(parts), dfs[0] * sum(parts) ** 2 / sum(part**2 for part in parts))
    # Welch's figure runs high when the model with fewer runs happens to look steady.
    harmonic = sum(parts) / sum(part / df for part, df in zip(parts, dfs, strict=True))
    return Spread(sum(parts), min(harmonic, 1.5 * min(dfs)))
