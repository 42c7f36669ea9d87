"""Whether examples differ along an order, or between two sets, by more than chance."""

import math
from collections.abc import Sequence

import numpy as np

from evalaudit.arrays import Floats, Ints, centred_by, ratio, renumber, total_by
from evalaudit.stats import serial
from evalaudit.stats.distributions import p_from_z, z_from_t


def ordering_p(values: Floats) -> float:
    """How rarely a random order's running total strays this far (Kolmogorov's tail)."""
    centred = values - values.mean()
    scale = float(centred @ centred)
    reach = float(np.abs(np.cumsum(centred)).max()) ** 2 / scale if scale else 0.0
    return min(2 * math.exp(-2 * reach), 1.0)


def streaks_p(codes: Ints) -> float:
    """How rarely a random order puts this many rows next to one of their own class."""
    sizes, n = np.bincount(codes).astype(float), len(codes)
    expected = float(sizes @ (sizes - 1)) / n
    seen = int(np.sum(codes[1:] == codes[:-1]))
    # Neighbours that differ are the rare event when one class dominates.
    z = (seen - expected - 1) / math.sqrt(max(min(expected, n - 1 - expected), 1))
    return p_from_z(max(z, 0))


def _short_swings(pushes: Floats, period: Ints, time: Ints) -> float:
    """How far correlation within the periods raises the variance of a period's total."""
    rest = centred_by(period, pushes)
    totals = total_by(time, rest, 0)
    # Only neighbours count: a slower swing is the very thing that is being looked for.
    if not (found := [lag for lag in serial.shown(totals) if lag.length == 1]):
        return 1.0
    phi, length = serial.persistence(found, len(totals)), len(totals) / (int(period.max()) + 1)
    effect = float(totals @ totals) / float(rest @ rest)
    return max(effect * serial.variance_of_sum(phi, length) / length, 1)


def drift_p(pushes: Floats, period: Ints, cluster: Ints | None, time: Ints) -> float:
    """A trend gets half of the chance of a false alarm; steps and odd periods share the rest."""
    periods, units = (
        int(period.max()) + 1,
        len(pushes) if cluster is None else int(cluster.max()) + 1,
    )
    shapes = [np.arange(periods, dtype=float)]
    if periods > 2:
        shapes += [*np.eye(periods), *np.tri(periods)[1:-2]]
    pushes = pushes - pushes.mean()
    pooled, chances = float(np.mean(pushes**2)) * _short_swings(pushes, period, time), []
    for shape in shapes:
        contrast = shape[period] - shape[period].mean()
        terms = total_by(cluster, contrast * pushes, units)
        # A quiet period shows too little spread of its own, so the pooled spread is a floor.
        variance = max(float(terms @ terms), float(contrast @ contrast) * pooled)
        chances.append(p_from_z(float(terms.sum()) / math.sqrt(variance) if variance else 0))
    trend, *others = chances
    return min(2 * trend, 2 * len(others) * min(others), 1.0) if others else trend


def _effective_counts(
    codes: Ints, cluster: Ints | None, kinds: int
) -> tuple[Floats, Floats, float]:
    """Each kind's share, how many independent examples that share rests on, and the df."""
    n = len(codes)
    share = np.bincount(codes, minlength=kinds) / n
    if cluster is None:
        return share, np.full(kinds, float(n)), math.inf
    sizes = np.bincount(cluster).astype(float)
    cells, place = renumber(cluster.astype(np.int64) * kinds + codes)
    count, kind = np.bincount(place).astype(float), cells % kinds
    crossed = total_by(kind, count * (count - 2 * share[kind] * sizes[cells // kinds]), kinds)
    variance = (crossed + share**2 * float(sizes @ sizes)) / n**2
    effect = ratio(variance * n, share * (1 - share))
    # A kind that is rare or absent shows nothing of how it clusters, so it borrows the average.
    usual = float(
        np.nansum(effect * share) / max(np.sum(share[~np.isnan(effect)]), 1e-12)
    ) or n / len(sizes)
    return share, n / np.fmax(np.fmax(effect, usual), 1), max(n**2 / float(sizes @ sizes) - 1, 1)


def mix_p(codes: Sequence[Ints], clusters: Sequence[Ints | None], kinds: int) -> float:
    """How rarely two samples of one population differ this much in some kind's share."""
    sets = [_effective_counts(*pair, kinds) for pair in zip(codes, clusters, strict=True)]
    pooled = sum(share * n for share, n, _ in sets) / sum(n for _, n, _ in sets)
    deviance = np.zeros(kinds)
    for share, n, _ in sets:
        for seen, expected in ((share, pooled), (1 - share, 1 - pooled)):
            deviance += 2 * n * seen * np.log(np.where(seen > 0, ratio(seen, expected), 1))
    z = z_from_t(math.sqrt(max(float(np.nanmax(deviance)), 0)), min(df for _, _, df in sets))
    return min(p_from_z(z) * (kinds if kinds > 2 else 1), 1.0)
