"""Metrics that divide one total by another, from a tool's log of each example's two parts."""

from collections.abc import Sequence

import numpy as np

from evalaudit.arrays import Floats, ratio, shares
from evalaudit.metrics.base import Answers, Needs, TotalsMetric
from evalaudit.stats.calibrated import calibrated
from evalaudit.stats.contrast import Contrast
from evalaudit.stats.profile import Profile
from evalaudit.stats.statistic import OwnInterval

# The exponential of anything larger would overflow once it is squared.
_LARGEST_LOSS = 300


class PooledMetric(TotalsMetric):
    """A row has an amount, and the number of words, bytes or instructions that it covers."""

    needs: Needs = "numbers"
    undefined_when = "the examples are all empty"

    def extract(self, answers: Answers) -> Floats:
        return answers.given.astype(float, copy=False)

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        return ratio(totals[..., 0], totals[..., 1])

    def mass(self, data: Floats, weight: Floats) -> Floats:
        return shares(data[:, 1] * weight)

    def example_scores(self, data: Floats) -> Floats:
        return np.nan_to_num(self.from_totals(data, np.ones(len(data))))


class PooledShare(PooledMetric):
    name = "share"
    low, high, is_rate = 0.0, 1.0, True


class BitsPerUnit(PooledMetric):
    """The amount is a log-likelihood."""

    name = "bits"
    low, higher_is_better, reaches_range = 0.0, False, False

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        return np.asarray(-super().from_totals(totals, weight) / np.log(2))


class Perplexity(PooledMetric):
    """The amount is a log-likelihood."""

    name = "perplexity"
    low, higher_is_better, reaches_range = 1.0, False, False

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        return np.exp(np.minimum(-super().from_totals(totals, weight), _LARGEST_LOSS))

    def own_interval(self, profiles: Sequence[Profile]) -> OwnInterval | None:
        """One perplexity takes the interval of its logarithm, which is far less skewed."""
        profile = profiles[0]
        if len(profiles) > 1 or len(profile.parts) > 1:
            return None
        in_bits = Profile(BitsPerUnit(self.task), profile.sample, profile.runs)
        bits = calibrated(Contrast(in_bits, None))

        def sides(z: float) -> tuple[float, float]:
            low, high = np.exp2(np.minimum(bits.interval(z), _LARGEST_LOSS / np.log(2)))
            return profile.value - float(low), float(high) - profile.value

        return None if bits.obstacle else (bits.method, sides)
