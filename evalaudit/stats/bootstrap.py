"""The plain percentile bootstrap over whole units, in batches of bounded size."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from evalaudit import limits
from evalaudit.arrays import Floats, Ints, mean_of_defined
from evalaudit.errors import flag
from evalaudit.progress import track
from evalaudit.stats.contrast import Contrast
from evalaudit.stats.distributions import p_from_z
from evalaudit.stats.estimate import Bounds, Estimate
from evalaudit.stats.profile import Part, Profile
from evalaudit.stats.sample import fingerprints, pool_hashes
from evalaudit.stats.statistic import Resampler

CELLS_AT_ONCE = 500_000
DRAWS_AT_ONCE = 100_000
LARGEST_BATCH = 250
# A multinomial draw costs about this many plain ones, so collapsing pays only beyond it.
COLLAPSE_GAIN = 10


def resample(profiles: Sequence[Profile], resamples: int, seed: int) -> Floats:
    """Every model's value on the same resamples: models by resamples."""
    statistic, sample = profiles[0].statistic, profiles[0].sample
    runs = [run for profile in profiles for run in profile.runs]
    # Ordering units by content makes the draws the same in any row order.
    hashes = pool_hashes(fingerprints(sample, runs), sample.cluster, sample.units)
    _, kept, copies = np.unique(hashes, return_index=True, return_counts=True)
    collapsed = len(kept) * COLLAPSE_GAIN < len(hashes)
    if not collapsed:
        kept = np.argsort(hashes)
    place = np.full(len(hashes), -1)
    place[kept] = np.arange(len(kept))
    models = [_model_resampler(profile, place, len(kept)) for profile in profiles]
    rows = max(len(run.data) for run in runs) * len(kept) // len(hashes)
    width = len(kept) if statistic.adds_up else max(rows, len(kept))
    limits.RESAMPLED_CELLS.check(
        width * resamples, f"Lower {flag('resamples')}, or use {flag('method', 'auto')}."
    )
    batch = int(np.clip(CELLS_AT_ONCE // width, 1, LARGEST_BATCH))

    def draw(start: int) -> Floats:
        generator, size = np.random.default_rng([seed, start]), min(batch, resamples - start)
        if collapsed:
            counts = generator.multinomial(len(hashes), copies / len(hashes), size).astype(float)
        else:
            counts = _drawn_evenly(generator, size, len(kept))
        return np.array([model(counts, generator) for model in models])

    starts = range(0, resamples, batch)
    with ThreadPoolExecutor(2) as pool:
        return np.hstack(list(track(pool.map(draw, starts), "Resampling", len(starts))))


def _drawn_evenly(generator: np.random.Generator, resamples: int, units: int) -> Floats:
    """How often each unit is drawn. A few resamples at a time stay in the processor's cache."""
    counts, at_once = np.empty((resamples, units)), max(DRAWS_AT_ONCE // units, 1)
    for start in range(0, resamples, at_once):
        rows = counts[start : start + at_once]
        drawn = generator.integers(units, size=rows.shape)
        drawn[1:] += np.arange(1, len(rows))[:, None] * units
        rows[:] = np.bincount(drawn.ravel(), minlength=rows.size).reshape(rows.shape)
    return counts


def _model_resampler(
    profile: Profile, place: Ints, units: int
) -> Callable[[Floats, np.random.Generator], Floats]:
    def of_part(part: Part) -> Resampler:
        unit = part.units_of(profile.sample.cluster)
        unit = place if unit is None else place[unit]
        kept = unit >= 0
        return profile.statistic.resampler(part.data[kept], part.weight[kept], unit[kept], units)

    parts, runs = [of_part(part) for part in profile.parts], len(profile.runs)

    def values(counts: Floats, generator: np.random.Generator) -> Floats:
        by_part = np.array([part(counts) for part in parts]).reshape(runs, -1, len(counts))
        by_run = mean_of_defined(by_part, axis=1)
        drawn: Floats = np.take_along_axis(by_run, generator.integers(runs, size=by_run.shape), 0)
        return np.asarray(drawn.mean(axis=0))

    return values


def percentile(contrast: Contrast, values: Floats) -> Estimate:
    """Resamples on which the metric is undefined are left out."""
    values = np.sort(values[~np.isnan(values)])
    if len(values) < 2:
        return Estimate(contrast.value, 0.0, "bootstrap")
    values[np.abs(values) < 1e-12 * abs(contrast.model.value)] = 0

    def bounds(z: float) -> Bounds:
        rank = math.ceil(p_from_z(z) * (len(values) + 1) / 2 - 1e-9) - 2
        return (float(values[rank]), float(values[-1 - rank])) if rank >= 0 else contrast.limits

    crossing = min(np.sum(values <= 0), np.sum(values >= 0))
    p = min(2 * (int(crossing) + 1) / (len(values) + 1), 1.0)
    se = float(values.std(ddof=1)) if np.ptp(values) > 1e-12 * abs(contrast.model.value) else 0.0
    return Estimate(contrast.value, se, "bootstrap", bounds, contrast.limits, p)
