"""What choosing the best of many does to its score. Here, higher is always better."""

import math

import numpy as np

from evalaudit.arrays import Floats, Mask
from evalaudit.progress import track
from evalaudit.stats.distributions import z_from_p
from evalaudit.stats.multiplicity import inverse_errors

# The noise added for choosing, as a share of the real noise. Less gives less bias against a
# narrow winner, and a more variable answer.
CHOOSING_NOISE = 0.6
PAIRS_AT_ONCE = 8e7
FEWEST_DRAWS = 2000


def corrected_best(values: Floats, noise: Floats) -> float:
    """Split each estimate into two independent halves, choose on one and score on the other.

    It is the large-sample form of choosing on a resample and scoring on the examples left out.
    """
    scored, draws = [], np.ascontiguousarray(noise.T[: 2 * FEWEST_DRAWS])
    for share in (CHOOSING_NOISE, -CHOOSING_NOISE):
        chosen = np.argmax(values + share * draws, axis=1)
        scored.append(values[chosen] - draws[np.arange(len(chosen)), chosen] / share)
    return min(float(np.mean(scored)), float(values.max()))


def chance_deficits(covariance: Floats, noise: Floats) -> Floats:
    """For each model and draw, how many standard errors its luckiest rival leads it by."""
    draws = max(FEWEST_DRAWS, int(PAIRS_AT_ONCE / len(noise) ** 2))
    unit = math.sqrt(covariance.diagonal().max()) or 1.0
    scaled = (noise[:, :draws] / unit).astype(np.float32)
    scales = (inverse_errors(covariance) * unit).astype(np.float32)
    deficits = np.zeros_like(scaled)
    for model in track(range(1, len(noise)), "Comparing configurations"):
        leads = scaled[:model] - scaled[model]
        leads *= scales[model, :model, None]
        np.maximum(leads.max(axis=0), 0, out=deficits[model])
        np.maximum(deficits[:model], np.negative(leads, out=leads), out=deficits[:model])
    return deficits


def strongest_rivals(values: Floats, covariance: Floats) -> list[int]:
    """For each model, the one that leads it by most standard errors; the best if none does."""
    leads = (values - values[:, None]) * inverse_errors(covariance)
    return list(np.where(leads.max(axis=1) > 0, leads.argmax(axis=1), values.argmax()))


def luckiest_z(covariance: Floats, noise: Floats, among: Mask, tail: float) -> float:
    """How many standard errors too high the luckiest of these models is, but for `tail`."""
    se = np.sqrt(covariance.diagonal())
    varied = among & (se > 0)
    if varied.sum() < 2:
        return 0.0
    return float(np.quantile((noise[varied] / se[varied, None]).max(axis=0), 1 - tail))


def expected_best(values: Floats, budgets: list[int]) -> list[float]:
    """The mean best of each number of random trials (Dodge et al. 2019)."""
    shares, ordered = np.arange(len(values) + 1) / len(values), np.sort(values)
    return [float(np.diff(shares**budget) @ ordered) for budget in budgets]


def largest_inflation(se: float, trials: int) -> float:
    """A bound on the mean of the largest of so many errors, however they are correlated."""
    return se * math.sqrt(2 * math.log(trials))


def one_sided_z(alpha: float) -> float:
    return z_from_p(2 * alpha)
