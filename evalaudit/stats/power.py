"""How often the default test succeeds on n examples, and the n or difference that it needs."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evalaudit.stats.contrast import FEWEST_CLUSTERS, Contrast
from evalaudit.stats.distributions import boundary, chi_squared_ratio, normal_cdf, t_from_z
from evalaudit.stats.proportions import tango, tango_rejects, wilson
from evalaudit.stats.spread import Spread, bad_cluster_shift, with_bad_cluster
from evalaudit.stats.unseen import Unseen

PLANNED_POWER = 0.8
LARGEST_N = 10**12
MOST_CHANGES_ENUMERATED = 150
# With no more evidence than this on the spread, a pilot is read at its upper 97.5% bound.
THIN_PILOT = 10
NORMAL_ENOUGH = 5
# The changed examples that the sign test needs at 95%.
SIGN_TEST = 6


class Design(NamedTuple):
    """What one example is worth. `variance` is its own, as if examples were independent.

    For right/wrong outcomes, `disagreement` (two models) or `accuracy` (one) stands in for it.
    """

    variance: float = 0.0
    disagreement: float | None = None
    accuracy: float | None = None
    cluster_size: float = 1.0
    design_effect: float = 1.0
    evenness: float = 1.0  # degrees of freedom for each unit
    unseen: Unseen = Unseen((0.0,), (1.0,))  # with counts for each example
    activity: float = math.inf
    continuity: float = 0.0  # for a sample of one
    fewest: int = 0  # examples, under which the spread is not what decides
    runs: Spread = Spread(0.0, math.inf)
    to_bound: int = 0  # independent examples, under which a quantile's interval has an open side

    @classmethod
    def from_pilot(cls, contrast: Contrast, is_cautious: bool = True) -> Design:
        """With caution, the less a pilot shows, the nearer its upper bound the spread is read."""
        n, units, counts = contrast.sample.n, contrast.sample.units, contrast.counts
        clustered = units < n

        def caution(evidence: float) -> float:
            return 1.96 * THIN_PILOT / max(evidence, THIN_PILOT) if is_cautious else 0.0

        def inflation(df: float) -> float:
            return 1 / chi_squared_ratio(-caution(df), df) if is_cautious else 1.0

        lasting = sum(max(p.run_effect, 0) / len(p.runs) for p in contrast.profiles)
        fading = contrast.runs.variance - min(lasting, contrast.runs.variance)
        design = cls(runs=Spread(contrast.runs.variance - fading, contrast.runs.df))
        if contrast.changed and counts is None:
            design = design._replace(fewest=math.ceil(SIGN_TEST * n / contrast.changed))
        if counts is not None and contrast.baseline is not None:
            rate = wilson(sum(counts) / n, n, caution(sum(counts)))[1]
            design = design._replace(disagreement=rate)
        elif counts is not None:
            low, high = wilson(counts[0] / n, n, caution(min(counts)))
            design = design._replace(accuracy=min(max(0.5, low), high))
        else:
            variance, carriers = contrast.examples.variance, contrast.examples.carriers
            carriers = min(carriers, n) if variance else 1.0
            widest = max(contrast.unseen, key=lambda unseen: unseen.stakes[-1])
            least = widest.stakes[-1] * widest.reach() * widest.side(caution(carriers))
            variance *= n * inflation(min(contrast.examples.df, 2 * carriers))
            variance += fading * n * (t_from_z(1.96, contrast.runs.df) / 1.96) ** 2
            continuity = contrast.continuity
            if contrast.baseline is not None and contrast.model.is_plain:
                # Such a share gets the test of paired accuracy, on its own rows.
                among = contrast.statistic.counts_among(contrast.model.runs[0].data)
                continuity = 1 / among if among else continuity
            design = design._replace(
                variance=max(variance, least),
                unseen=widest.per_example(n),
                evenness=(contrast.examples.df + 1) / n,
                continuity=continuity * n,
            )
        design = design._replace(to_bound=contrast.statistic.fewest_examples(1.96))
        if not clustered:
            return design
        seen, size = contrast.examples.variance, n / units
        between = contrast.units.variance / contrast.units.excess**2
        effect = between * inflation(contrast.units.df) / seen if seen else size
        return design._replace(
            cluster_size=size,
            design_effect=max(effect, 1),
            evenness=(contrast.units.df + 1) / units,
            activity=min(contrast.activity),
        )

    def _changes(self, delta: float) -> tuple[float, float]:
        """The shares of examples fixed and broken."""
        changed = max(self.disagreement or 0, abs(delta))
        return (changed + delta) / 2, (changed - delta) / 2

    def se(self, n: float, delta: float = 0.0) -> float:
        variance = self.variance
        if self.disagreement is not None:
            variance = sum(self._changes(delta)) - delta**2
        elif self.accuracy is not None:
            variance = self.accuracy * (1 - self.accuracy)
        return math.sqrt(max(variance, 0) * self.design_effect / n)

    def _df(self, n: float) -> float:
        return max(n / self.cluster_size * self.evenness - 1, 1)

    def _estimated_side(self, n: float, delta: float, z: float) -> float:
        """The side that rests on a variance estimated from the data; 0 where counts suffice."""
        counted = self.disagreement is not None or self.accuracy is not None
        if counted and self.cluster_size == 1:
            return 0.0
        df = self._df(n)
        # Chance skew in a small sample stretches the side by about this much.
        side = Spread(self.se(n, delta) ** 2, df).sides(z)[0] * (1 + 1 / (df + 1))
        if self.cluster_size == 1:
            return side + self.continuity / n
        stake = 1.0 if counted else self.unseen.stakes[-1] * self.unseen.reach(n)
        activity = self.activity if self.disagreement is None else sum(self._changes(delta))
        clusters = n / self.cluster_size
        return with_bad_cluster(side, z, bad_cluster_shift(stake, clusters, clusters - 1), activity)

    def _least_side(self, n: float, delta: float, z: float) -> float:
        if self.disagreement is not None:
            fixed, broken = self._changes(delta)
            return delta - tango(fixed * n, broken * n, n, z)[0]
        if self.accuracy is not None:
            low, high = wilson(self.accuracy, n, z)
            return (high - low) / 2
        return self.unseen.side(z, n) + self.continuity / n

    @property
    def bounded_from(self) -> int:
        """The fewest examples at which `half_width` holds."""
        return math.ceil(self.to_bound * self.design_effect)

    def half_width(self, n: float, z: float) -> float:
        side = self._least_side(n, 0, z)
        if self.accuracy is not None:
            usual = z * self.se(n)
            ample = n * self.accuracy * (1 - self.accuracy) >= NORMAL_ENOUGH
            side = usual if ample else max(usual, side)
        return math.hypot(max(side, self._estimated_side(n, 0, z)), self.runs.sides(z)[0])

    def power(self, n: float, delta: float, threshold: float, z: float) -> float:
        """The chance that the interval lies above `threshold` when the truth is `delta`."""
        fewest = FEWEST_CLUSTERS * self.cluster_size if self.cluster_size > 1 else 0
        if n < max(fewest, self.fewest, self.bounded_from) - 0.5:
            return 0.0
        fixed, broken = self._changes(delta)
        plain_pairs = self.disagreement is not None and self.cluster_size == 1
        if plain_pairs and n * (fixed + broken) <= MOST_CHANGES_ENUMERATED:
            return _enumerated(round(n), fixed, broken, threshold, z)
        noise = max(self.se(n, delta) ** 2 + self.runs.variance, 1e-300)
        run_side, df = self.runs.sides(z)[0], self._df(n)
        side = self._estimated_side(n, delta, z)
        wobble = side**2 / (2 * df) + run_side**2 / (2 * self.runs.df)
        estimated = math.hypot(side * (1 - 1 / (4 * df)), run_side)
        least = self._least_side(n, delta, z)
        if self.disagreement is not None:
            # The test judges by the variance at the threshold, not at the truth.
            least = self._least_side(n, min(threshold + least, 1), z)
        return min(
            normal_cdf((delta - threshold - estimated) / math.sqrt(noise + wobble)),
            normal_cdf((delta - threshold - least) / math.sqrt(noise)),
        )

    def smallest_n(self, enough: Callable[[float], bool]) -> int | None:
        """In whole clusters. None where no number of examples is enough."""
        too_few = FEWEST_CLUSTERS - 1 if self.cluster_size > 1 else 1
        too_few = max(too_few, math.ceil(self.bounded_from / self.cluster_size) - 1)
        units = too_few + 1
        while not enough(units * self.cluster_size):
            too_few, units = units, units * 4
            if units * self.cluster_size > LARGEST_N:
                return None
        while units - too_few > 1:
            middle = (units + too_few) // 2
            too_few, units = (
                (too_few, middle) if enough(middle * self.cluster_size) else (middle, units)
            )
        return math.ceil(units * self.cluster_size - 1e-9)

    def examples_for(self, power: float, delta: float, threshold: float, z: float) -> int | None:
        return self.smallest_n(lambda n: self.power(n, delta, threshold, z) >= power)


def smallest_delta(power_at: Callable[[float], float], power: float, most: float) -> float | None:
    """The least difference, up to `most`, that has the power."""
    return boundary(lambda d: power_at(d) >= power, most, 0) if power_at(most) >= power else None


def _enumerated(n: int, fixed: float, broken: float, threshold: float, z: float) -> float:
    """Sum over every likely count of fixed and broken examples."""

    def likely(rate: float) -> tuple[np.ndarray, int]:
        top = min(n, int(n * rate + 6 * math.sqrt(n * rate) + 6))
        return np.arange(top + 1), top

    (ups, most_up), (downs, most_down) = likely(fixed), likely(broken)
    changed = np.add.outer(ups, downs)
    steps = np.arange(most_up + most_down)
    log_factorial = np.concatenate([[0], np.cumsum(np.log(steps + 1))])
    log_falling = np.concatenate([[0], np.cumsum(np.log(np.maximum(n - steps, 1)))])
    log_up, log_down, log_same = np.log(np.maximum([fixed, broken, 1 - fixed - broken], 1e-300))
    log_chance = (
        log_falling[changed]
        + np.add.outer(ups * log_up - log_factorial[ups], downs * log_down - log_factorial[downs])
        + (n - changed) * log_same
    )
    passes = tango_rejects(ups[:, None], downs, n, threshold, z) & (changed <= n)
    return min(float(np.exp(log_chance[passes]).sum()), 1.0)
