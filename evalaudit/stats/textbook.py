"""The normal and exact methods, which reproduce published figures."""

import math

import numpy as np

from evalaudit.arrays import Floats, total_by
from evalaudit.stats.calibrated import calibrated
from evalaudit.stats.contrast import Contrast
from evalaudit.stats.distributions import p_from_z, t_from_z
from evalaudit.stats.estimate import Bounds, Estimate

MOST_UNITS_ENUMERATED = 20
SIGNS_AT_ONCE = 2_000_000


def normal(contrast: Contrast) -> Estimate:
    """Wald, which for AUC is DeLong. A mean of real numbers takes Student's t."""
    value, se = contrast.value, math.sqrt(contrast.units.variance + contrast.runs.variance)
    student = contrast.statistic.is_mean and contrast.counts is None
    df = max(contrast.sample.units - 1, 1) if student else math.inf

    def bounds(z: float) -> Bounds:
        side = t_from_z(z, df) * se
        return value - side, value + side

    return Estimate(value, se, "t" if student else "normal", bounds, contrast.limits)


def has_exact(contrast: Contrast) -> bool:
    if contrast.has_runs or contrast.sample.stratum is not None:
        return False
    if contrast.baseline is not None:
        return contrast.statistic.is_mean
    return contrast.counts is not None and contrast.sample.cluster is None


def exact(contrast: Contrast, resamples: int, seed: int) -> Estimate:
    """A test has no interval of its own, so a difference keeps the calibrated one."""
    estimate = calibrated(contrast)
    if contrast.counts is not None and contrast.sample.cluster is None:
        if contrast.baseline is None:
            return estimate._replace(
                method="clopper-pearson", bounds=_ClopperPearson(*contrast.counts)
            )
        return estimate._replace(method="exact-mcnemar", test=sign_test(*contrast.counts))
    assert contrast.baseline is not None
    scores = contrast.model.example_scores, contrast.baseline.example_scores
    sample = contrast.sample
    gains = total_by(sample.cluster, (scores[0] - scores[1]) * contrast.mass, sample.units)
    return estimate._replace(method="sign-flip", test=sign_flip(gains, resamples, seed))


class _ClopperPearson:
    def __init__(self, right: int, wrong: int) -> None:
        self.right, self.wrong = right, wrong

    def __call__(self, z: float) -> Bounds:
        from scipy.special import betaincinv

        def lowest(hits: int, misses: int) -> float:
            return float(betaincinv(hits, misses + 1, p_from_z(z) / 2)) if hits else 0.0

        return lowest(self.right, self.wrong), 1 - lowest(self.wrong, self.right)


def sign_test(fixed: int, broken: int) -> float:
    from scipy.special import bdtr

    if fixed == broken:
        return 1.0
    return float(np.clip(2 * bdtr(min(fixed, broken), fixed + broken, 0.5), 1e-300, 1))


def sign_flip(gains: Floats, resamples: int, seed: int) -> float:
    """How often flipping signs at random gives a total as far from zero. Ties count."""
    sizes = np.sort(np.abs(gains[gains != 0]))
    reach = abs(float(gains.sum())) - 1e-10 * float(sizes.sum())
    if len(sizes) <= MOST_UNITS_ENUMERATED:
        totals = np.zeros(1)
        for size in sizes:
            totals = np.concatenate([totals + size, totals - size])
        return float(np.mean(np.abs(totals) >= reach))
    generator, as_far = np.random.default_rng(seed), 0
    batch = max(SIGNS_AT_ONCE // len(sizes), 1)
    for start in range(0, resamples, batch):
        kept = generator.integers(0, 2, (min(batch, resamples - start), len(sizes)), dtype=bool)
        as_far += int(np.sum(np.abs(2 * (kept @ sizes) - sizes.sum()) >= reach))
    return (as_far + 1) / (resamples + 1)
