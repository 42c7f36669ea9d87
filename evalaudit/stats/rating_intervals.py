"""Intervals for Bradley-Terry strengths and their differences, in log-odds."""

from __future__ import annotations

import math

from evalaudit.arrays import Floats
from evalaudit.stats.bradley_terry import Fit
from evalaudit.stats.distributions import p_from_z, t_from_z
from evalaudit.stats.estimate import Sides


def _variance(covariance: Floats, one: int, other: int | None) -> float:
    if other is None:
        return max(float(covariance[one, one]), 0)
    total = covariance[one, one] + covariance[other, other] - 2 * covariance[one, other]
    return max(float(total), 0)


def _degrees_of_freedom(clusters: list[float]) -> float:
    """Satterthwaite's, where each part's variance goes as one over its number of clusters."""
    parts = [(1 / count, max(count - 1, 1)) for count in clusters]
    pooled = sum(size for size, _ in parts) ** 2 / sum(size**2 / df for size, df in parts)
    # The parts may well come from the same clusters.
    return min(pooled, max(df for _, df in parts))


class Reach:
    """How far the interval goes for one of a fit's values, or for one strength less another."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self._unseen = fit, fit.unseen

    def se(self, one: int, other: int | None) -> float:
        return math.sqrt(_variance(self.fit.seen, one, other) + _variance(self._unseen, one, other))

    def sides(self, one: int, other: int | None, z: float) -> Sides:
        return self._side(one, other, z, 1), self._side(one, other, z, -1)

    def _side(self, one: int, other: int | None, z: float, way: int) -> float:
        """Downwards where `way` is 1: there `one` is weaker than it looks, or `other` stronger."""
        fit, models = self.fit, len(self.fit.edge)
        ways = {one: way} if other is None else {one: way, other: -way}
        df = _degrees_of_freedom([fit.clusters[place] for place in ways])
        seen = t_from_z(z, df) ** 2 * _variance(fit.seen, one, other)
        unseen = _variance(self._unseen, one, other)
        least, has_streak = 0.0, False
        for model, own in ways.items() if one < models else ():
            least = max(least, self._sweep_limit(model, own, z))
            if fit.streak[model] == own:
                # The likelihood is flat beyond an unbeaten model and steep below it, so the limit
                # from the count of its wins takes the place of its own curvature.
                moves = fit.response[one, model] - (
                    0 if other is None else fit.response[other, model]
                )
                unseen, has_streak = max(unseen - moves**2 / 4, 0), True
        # A model's lead over the average, which includes itself, is less than that over the rest.
        least *= (models - 1) / models if other is None else 1
        side = math.sqrt(seen + z * z * unseen)
        return math.hypot(side, least) if has_streak else max(side, least)

    def _sweep_limit(self, model: int, way: int, z: float) -> float:
        """Winning in all of G clusters shows a chance of only (alpha/2)^(1/G), at best."""
        log_chance = math.log(p_from_z(z) / 2) / self.fit.clusters[model]
        limit = log_chance - math.log(-math.expm1(log_chance))
        return max(way * float(self.fit.edge[model]) - limit, 0)
