"""What choosing the best of many does to its score. Here, higher is always better."""

import math

import numpy as np

from evalaudit.arrays import Floats, Mask
from evalaudit.progress import track
from evalaudit.stats.multiplicity import inverse_errors

# The noise added for choosing, as a share of the real noise. Less gives less bias against a
# narrow winner, and a more variable answer.
CHOOSING_NOISE = 0.6
PAIRS_AT_ONCE = 8e7
FEWEST_DRAWS = 2000
# Each model is set against this many of its closest on every draw.
NEIGHBOURS = 8
# The log of a chance too small to change any figure.
NEGLIGIBLE_LOG = -100


def corrected_best(values: Floats, noise: Floats) -> float:
    """Split each estimate into two independent halves, choose on one and score on the other.

    It is the large-sample form of choosing on a resample and scoring on the examples left out.
    """
    scored, draws = [], np.ascontiguousarray(noise.T[: 2 * FEWEST_DRAWS])
    for share in (CHOOSING_NOISE, -CHOOSING_NOISE):
        chosen = np.argmax(values + share * draws, axis=1)
        scored.append(values[chosen] - draws[np.arange(len(chosen)), chosen] / share)
    return min(float(np.mean(scored)), float(values.max()))


def chance_gaps(covariance: Floats, noise: Floats, among: Mask) -> Floats:
    """For each draw, the largest gap in standard errors between one of `among` and any other."""
    scaled, scales = _in_single_precision(covariance, noise)
    return _largest_leads(scaled, scales * np.logical_or.outer(among, among))


def chance_leads(covariance: Floats, noise: Floats, claims: Mask) -> Floats:
    """For each draw, the largest lead in standard errors of a row over a column in `claims`."""
    scaled, scales = _in_single_precision(covariance, noise)
    return _largest_leads(scaled, scales * claims)


def _largest_leads(noise: Floats, scales: Floats) -> Floats:
    """For each draw, the largest `(noise[i] - noise[j]) * scales[i, j]`, and at least 0.

    Most pairs need no look. Beyond a model's closest neighbours, its lead is at most its lead over
    the draw's lowest model times the largest scale that is left.
    """
    by_draw, lowest = np.ascontiguousarray(noise.T), noise.min(axis=0)
    top = by_draw.argmax(axis=1)
    largest = ((noise.max(axis=0)[:, None] - by_draw) * scales[top]).max(axis=1, initial=0)
    count = min(NEIGHBOURS, len(noise) - 1)
    closest = np.argpartition(-scales, count, axis=1)[:, : count + 1]
    for model in track(range(len(noise)), "Comparing models"):
        own, scale, near = noise[model], scales[model], closest[model]
        np.maximum(largest, ((own - noise[near]) * scale[near, None]).max(axis=0), out=largest)
        draws = np.flatnonzero((own - lowest) * scale[near[-1]] > largest)
        leads = by_draw[draws]
        np.subtract(own[draws, None], leads, out=leads)
        leads *= scale
        largest[draws] = np.maximum(largest[draws], leads.max(axis=1))
    return np.asarray(largest, float)


def _in_single_precision(covariance: Floats, noise: Floats) -> tuple[np.ndarray, np.ndarray]:
    """As many draws as there is time for, and 1 / se for each pair, in units that fit."""
    draws = max(FEWEST_DRAWS, int(PAIRS_AT_ONCE / len(noise) ** 2))
    unit = math.sqrt(covariance.diagonal().max()) or 1.0
    scales = inverse_errors(covariance) * unit
    return (noise[:, :draws] / unit).astype(np.float32), scales.astype(np.float32)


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
    # The best of many trials is all but never among the lowest values, so those are passed over.
    starts = (np.exp(NEGLIGIBLE_LOG / np.array(budgets)) * len(values)).astype(int).tolist()
    return [
        float(np.diff(shares[start:] ** budget) @ ordered[start:])
        for start, budget in zip(starts, budgets, strict=True)
    ]


def largest_inflation(se: float, trials: int) -> float:
    """A bound on the mean of the largest of so many errors, however they are correlated."""
    return se * math.sqrt(2 * math.log(trials))
