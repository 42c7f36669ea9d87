"""Pearson's score interval for a mean, which takes its shape from the sample itself."""

import math
from functools import cached_property

import numpy as np

from evalaudit.arrays import Floats
from evalaudit.stats.distributions import t_from_z
from evalaudit.stats.estimate import Sides

# A larger sample is summed up in this many bins, each of which keeps its mean and variance.
BINS = 128
# The equation is solved once on this grid of r + min d, in standard deviations, and interpolated.
_GRID = np.geomspace(1e5, 1e-5, 120)
# The skew of paired differences is mostly chance, so a side takes this share of what it adds.
SKEW_TRUSTED = 0.7
# A long tail's side grows at this rate, for one mean and for a difference, and by at most so much.
STRETCH, PAIRED_STRETCH, LONGEST_STRETCH = 25.0, 20.0, 0.8
# For one mean, the short tail's side grows by this share of that.
SHORT_STRETCH = 0.25
# Scores within this share of the span from the most extreme one count as tied with it.
TIED = 0.01


class ScoreInterval:
    """The means that a chi-squared test on the sample's own values does not reject.

    With deviations d from the mean and k = t² / (n - 1), solve mean(1 / (1 + d/r)) = 1 + k for
    r > -min d. The low side is r·k / (1 + k), and the high side is the same for -d. With z²/n for
    k, this is Wilson's (1927) interval for zeros and ones.
    """

    def __init__(self, pushes: Floats, df: float, is_paired: bool = False) -> None:
        self.n, self.df = len(pushes), df
        self.se = math.sqrt(float(pushes @ pushes))
        if is_paired and self.n > 3:
            # One outlier has already pulled the difference its way, and is no sign of a long tail.
            pushes = np.clip(pushes, *np.partition(pushes, (1, -2))[[1, -2]])
            pushes = pushes - pushes.mean()
        # The shape counts as far as these pushes still carry the variance.
        self._kept = float(pushes @ pushes) / self.se**2 if self.se else 0.0
        centred = pushes - pushes.mean()
        points, shares = _summarised(centred / (centred.std() or 1.0))
        self._shapes = [_shape(way * points, shares) for way in (1, -1)]
        self._pushes = pushes

    def sides(self, z: float, openness: float = 1.0) -> Sides:
        t = t_from_z(z, self.df)
        k = t * t / max(self.n - 1, 1)
        if not k or not self.se:
            return 0.0, 0.0
        down, up = (
            float(np.interp(math.log(k), *shape)) / math.sqrt(1 + k) for shape in self._shapes
        )
        # It never passes the values seen, which is too little in a small sample. So it is at
        # least as wide as Student's interval, unless no value can lie further out.
        scale = t * self.se * (1 + openness * max(2 / (down + up) - 1, 0))
        return down * scale, up * scale

    def paired_sides(self, z: float, extremity: float) -> Sides:
        """Student's sides, with the one toward the long tail moved toward the score interval's.

        Differences whose `extremity` is 1 are as large as can be, so their tail goes no further.
        """
        student = t_from_z(z, self.df) * self.se
        sides = self._stretched(self.sides(z), PAIRED_STRETCH * (1 - extremity), 0, z)
        trust = min(SKEW_TRUSTED, self._kept)
        down, up = (student + trust * max(side - student, 0) for side in sides)
        return down, up

    def open_sides(self, z: float, openness: float) -> Sides:
        """`openness` is how much further the long tail could go, as a share of its length."""
        return self._stretched(self.sides(z, openness), STRETCH * openness, SHORT_STRETCH, z)

    def _stretched(self, sides: Sides, rate: float, other: float, z: float) -> Sides:
        """A long tail goes on beyond the values seen, so its side grows.

        It grows by rate·(g·t·se)³ of itself, where g is 1/(short tail) - 1/(long tail). The
        `other` side takes that share of the same growth.
        """
        student = t_from_z(z, self.df) * self.se
        down, up = (min(rate * (student * growth) ** 3, LONGEST_STRETCH) for growth in self._growth)
        return sides[0] * (1 + down + other * up), sides[1] * (1 + up + other * down)

    @cached_property
    def _growth(self) -> Sides:
        return _tail_growth(-self._pushes, self.df), _tail_growth(self._pushes, self.df)


def _tail_growth(pushes: Floats, df: float) -> float:
    """For the upper tail. Scores that heap at its end show that it stops there."""
    long, short = float(pushes.max()), -float(pushes.min())
    if not 0 < short < long:
        return 0.0
    heaped = float(np.maximum(1 - (long - pushes) / (TIED * (long + short)), 0).sum())
    return (1 / short - 1 / long) / (df + 1) / heaped**2


def _summarised(values: Floats) -> tuple[Floats, Floats]:
    """Points, and the share of the values that each stands for."""
    if len(values) <= 2 * BINS or not np.ptp(values):
        return values, np.full(len(values), 1 / len(values))
    # The bins lie evenly about zero, so that negating the values mirrors them.
    place = np.rint(values * (BINS / 2 / np.abs(values).max())).astype(np.intp) + BINS // 2
    counts, sums, squares = (np.bincount(place, own) for own in (None, values, values * values))
    filled = counts > 0
    means = sums[filled] / counts[filled]
    sd = np.sqrt(np.maximum(squares[filled] / counts[filled] - means**2, 0))
    return np.concatenate([means - sd, means + sd]), np.tile(counts[filled], 2) / (2 * len(values))


def _shape(points: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """log k, and the low side over sqrt(k / (1 + k)), for points of mean 0 and variance 1."""
    r = _GRID - min(points.min(), 0)
    # As the mean is 0, mean(1 / (1 + d/r)) - 1 is mean(d² / (r + d)) / r, which loses no digits.
    k = np.maximum((1 / np.add.outer(r, points)) @ (shares * points**2) / r, 1e-300)
    return np.log(k), np.maximum(r * np.sqrt(k / (1 + k)), 1e-12)
