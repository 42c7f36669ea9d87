"""Adjusting many comparisons together."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats
from evalaudit.stats.distributions import z_from_p
from evalaudit.stats.profile import Profile

# With more models than this, the symmetric root would take most of a command's time.
MOST_FOR_SYMMETRIC_ROOT = 500


def covariance(profiles: Sequence[Profile]) -> Floats:
    """Of the models' values, from examples and from training runs."""
    pushes = np.array([profile.by_unit.pushes for profile in profiles])
    repeated = [profile for profile in profiles if len(profile.runs) > 1]
    # A few runs say little about one model's own spread, so the models pool theirs.
    between = max(float(np.mean([p.run_effect for p in repeated])), 0) if repeated else 0.0
    matrix = pushes @ pushes.T
    matrix[np.diag_indices_from(matrix)] += [between / len(profile.runs) for profile in profiles]
    return np.asarray(np.nan_to_num(matrix, copy=False))


def normal_draws(covariance: Floats, draws: int, seed: int) -> Floats:
    """Models by draws."""
    normals = np.random.default_rng(seed).standard_normal((len(covariance), draws))
    noise: Floats = _root(covariance) @ normals
    return noise


def _root(covariance: Floats) -> Floats:
    """An R with `R @ R.T` equal to the covariance, and one that rounding cannot rotate."""
    if len(covariance) > MOST_FOR_SYMMETRIC_ROOT:
        # Cholesky's needs full rank, which a trace of each model's own noise gives.
        trace = np.maximum(covariance.diagonal() * 1e-10, np.finfo(float).tiny)
        with suppress(np.linalg.LinAlgError):
            return np.linalg.cholesky(covariance + np.diag(trace))
    variances, axes = np.linalg.eigh(covariance)
    variances[variances < 1e-12 * variances[-1]] = 0
    return np.asarray((axes * np.sqrt(np.maximum(variances, 0))) @ axes.T)


def inverse_errors(covariance: Floats) -> Floats:
    """1 / se for the difference of each pair of models; 0 where two are identical."""
    total = np.add.outer(covariance.diagonal(), covariance.diagonal())
    variance = total - 2 * covariance
    variance[~(variance > 1e-12 * total)] = np.inf
    return np.asarray(np.reciprocal(np.sqrt(variance, out=variance), out=variance))


class Family(NamedTuple):
    """`size` tests with matching intervals: Šidák's bound, tightened to max-t by `maxima`.

    `maxima` are sorted draws of the largest |z| when no difference is real. With `additive`, the
    bound is Bonferroni's.
    """

    size: float
    maxima: Floats | None = None
    additive: bool = False

    @classmethod
    def of_pairs(
        cls, pairs: Sequence[tuple[int, int]], covariance: Floats, noise: Floats
    ) -> "Family":
        models, baselines = np.array(pairs).T
        scale = inverse_errors(covariance)[baselines, models][:, None]
        largest = np.abs((noise[models] - noise[baselines]) * scale).max(axis=0)
        return cls(len(pairs), np.sort(largest))

    def critical(self, alpha: float) -> float:
        each = alpha / self.size if self.additive else -math.expm1(math.log1p(-alpha) / self.size)
        z = z_from_p(each)
        if self.maxima is not None:
            beyond = math.ceil(alpha * (len(self.maxima) + 1) - 1e-9) - 1
            z = min(z, float(self.maxima[-beyond])) if beyond > 0 else z
        return max(z, z_from_p(alpha))

    def adjust(self, p: float) -> float:
        if self.size == 1 or not p < 1:
            return p
        adjusted = (
            min(p * self.size, 1) if self.additive else -math.expm1(math.log1p(-p) * self.size)
        )
        if self.maxima is not None:
            beyond = len(self.maxima) - int(np.searchsorted(self.maxima, z_from_p(p)))
            adjusted = min(adjusted, (beyond + 1) / (len(self.maxima) + 1))
        return max(adjusted, p)


def adjust_p_values(p_values: Floats, correction: str) -> Floats:
    """An undefined p-value counts in the family, and stays undefined."""
    filled = np.nan_to_num(p_values, nan=1.0)
    order, size = np.argsort(filled), len(filled)
    ranks = np.arange(1, size + 1)
    if correction == "bonferroni":
        ranked = filled[order] * size
    elif correction == "holm":
        ranked = np.maximum.accumulate(filled[order] * ranks[::-1])
    else:
        dependence = np.sum(1 / ranks) if correction == "by" else 1
        ranked = np.minimum.accumulate((filled[order] * size * dependence / ranks)[::-1])[::-1]
    adjusted = np.empty(size)
    adjusted[order] = np.minimum(ranked, 1)
    return np.where(np.isnan(p_values), np.nan, adjusted)
