"""How long errors stay alike in time, and the variance that this gives their total.

Persistence is stated as the φ of an AR(1) process. It only sets the length of Newey and West's
window, and corrects for what that window misses: the variance itself comes from the errors.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, centred_by, renumber
from evalaudit.stats.contrast import FEWEST_CLUSTERS
from evalaudit.stats.distributions import boundary

# Normal scores. A hint counts between neighbours, or where the next shorter scale counted.
HINT, PROOF = 1.5, 3.0
FEWEST_SUMS = 8
# Anything weaker would widen an interval by under 1%.
LEAST_CORRELATION = 0.01
# The window is this multiple of the root of the number of times by the correlation's span.
WINDOW = 0.7
# Bartlett's window has the degrees of freedom of this many blocks for each of its lengths.
BLOCKS_A_WINDOW = 1.5
# The errors are taken to start afresh at least this often in the whole period.
FEWEST_SPELLS = 3


class Blocks(NamedTuple):
    """Each time's block, and the factor on the variance between blocks that gives the true one.

    `expected` is what that factor would be on average, for errors as persistent as these.
    """

    codes: Ints
    inflation: float = 1.0
    expected: float = 1.0


class Lag(NamedTuple):
    """The correlation `r` of neighbouring sums of `length` times, over this many `pairs`."""

    length: int
    r: float
    pairs: int

    @property
    def z(self) -> float:
        return self.r * math.sqrt(self.pairs)


def variance_of_sum(phi: float, length: float) -> float:
    """Of `length` consecutive terms of an AR(1) process with variance 1."""
    rest = 1 - phi
    return float(length * (1 + phi) / rest - 2 * phi * (1 - phi**length) / rest**2)


def lags(totals: Floats) -> Iterator[Lag]:
    """For sums of 1, 2, 4... times. A weak, slow correlation shows only in the longer sums."""
    length = 1
    while (count := len(totals)) >= (FEWEST_SUMS if length > 1 else FEWEST_CLUSTERS):
        centred = totals - totals.mean()
        if not (squares := float(centred @ centred)):
            return
        yield Lag(length, float(centred[1:] @ centred[:-1]) / squares + 1 / count, count)
        totals, length = totals[: count - 1 : 2] + totals[1::2], 2 * length


def persistence(found: Sequence[Lag], times: int) -> float:
    """The largest φ that one of these correlations implies, less its bias of -3r / pairs."""

    def is_under(phi: float) -> bool:
        return any(
            variance_of_sum(phi, 2 * length) / variance_of_sum(phi, length)
            < 2 * (1 + r * (1 + 3 / pairs))
            for length, r, pairs in found
        )

    return boundary(is_under, 0.0, max(1 - FEWEST_SPELLS / times, 0.5))


def shown(totals: Floats) -> list[Lag]:
    """The scales at which neighbours are alike."""
    found, follows = [], True
    for lag in lags(totals):
        if follows := lag.z > (HINT if follows else PROOF) and lag.r > LEAST_CORRELATION:
            found.append(lag)
    return found


def within(pushes: Floats, time: Ints, series: Ints) -> Lag:
    """The correlation of neighbours in one series, about that series' own mean."""
    centred, count = centred_by(series, pushes), int(series.max()) + 1
    order = np.argsort(series.astype(np.int64) * (int(time.max()) + 1) + time)
    centred, is_pair = centred[order], np.diff(series[order]) == 0
    squares, pairs = float(centred @ centred), len(pushes) - count
    if not squares:
        return Lag(1, 0.0, 1)
    r = float((centred[1:] * centred[:-1])[is_pair].sum()) / squares + count / len(pushes)
    return Lag(1, r, pairs)


def same_time_z(pushes: Floats, totals: Floats) -> float:
    """For examples of one time being alike, by Wilson and Hilferty's form of chi-squared."""
    n, df = len(pushes), len(totals) - 1
    if not 0 < df < n - 1:
        return 0.0
    effect = float(totals @ totals) * (1 + 1 / df) / float(pushes @ pushes) * (1 - 1 / n)
    variance = 2 / (9 * df) * (1 - df / n)
    return float(effect ** (1 / 3) - 1 + variance) / math.sqrt(variance)


def robust_z(values: Floats) -> float:
    """For neighbours being alike. Two large values that happen to meet cannot make it large."""
    centred = values - values.mean()
    products = centred[1:] * centred[:-1]
    usual = float(centred @ centred) ** 2 / len(values)
    variance = max(float(products @ products), usual)
    return float(products.sum()) / math.sqrt(variance) if variance else 0.0


def newey_west(totals: Floats, window: int) -> float:
    """The variance of the sum, with Bartlett's weights on `window` - 1 lags."""
    padded = np.pad(totals - totals.mean(), (window, window - 1))
    running = np.cumsum(padded)
    moving = running[window:] - running[:-window]
    return float(moving @ moving) / window


def window_share(phi: float, times: int, window: int) -> float:
    """The share of the true variance that `newey_west` finds, on average, in an AR(1) process."""
    lag, whole = np.abs(np.arange(1 - window, window)), variance_of_sum(phi, times)
    return float(((1 - lag / window) * (times - lag)) @ (phi**lag - whole / times**2)) / whole


def blocks_of(totals: Floats, sizes: Ints, found: Sequence[Lag]) -> Blocks:
    """Blocks of about equal size that stand in for the window, and have its degrees of freedom."""
    times = len(totals)
    if not found or times < FEWEST_CLUSTERS:
        return Blocks(np.arange(times))
    phi = persistence(found, times)
    length = WINDOW * math.sqrt(times * 2 * phi / (1 - phi * phi))
    window = max(round(min(length, BLOCKS_A_WINDOW * times / FEWEST_CLUSTERS)), 1)
    count = int(np.clip(BLOCKS_A_WINDOW * times / window, FEWEST_CLUSTERS, times / 2 + 2.5))
    middles = np.cumsum(sizes) - sizes / 2
    present, block = renumber((middles * count / sizes.sum()).astype(np.intp))
    if len(present) < max(count / 2, FEWEST_CLUSTERS):
        block = np.arange(times) * count // times  # a few times hold most of the examples
    count = int(block[-1]) + 1
    whole, own = variance_of_sum(phi, times), variance_of_sum(phi, times / count)
    expected = whole * (count - 1) / (count * count * own - whole)
    sums = np.bincount(block, totals)
    between = float(sums @ sums) * count / (count - 1)
    variance = newey_west(totals, window) / window_share(phi, times, window)
    # Errors that cancel within every block leave only rounding to scale up.
    return Blocks(block, variance / between if between > 1e-9 * variance else expected, expected)
