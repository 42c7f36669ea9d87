"""How much examples that share a group or a prompt resemble each other."""

import math
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, ratio, total_by
from evalaudit.stats.contrast import Contrast
from evalaudit.stats.distributions import f_tail
from evalaudit.stats.profile import Profile


class Resemblance(NamedTuple):
    """The intra-cluster correlation, and the chance of one so large among unrelated groups."""

    icc: float
    p_value: float


def resemblance(values: Floats, group: Ints) -> Resemblance:
    """By one-way analysis of variance."""
    sizes = np.bincount(group)
    n, groups = len(values), len(sizes)
    centred = values - values.mean()
    total = float((centred**2).sum())
    if not total or not 1 < groups < n:
        return Resemblance(math.nan, 1.0)
    explained = float((total_by(group, centred, groups) ** 2 / sizes).sum())
    between, within = explained / (groups - 1), max(total - explained, 0) / (n - groups)
    typical_size = (n - float(sizes @ sizes) / n) / (groups - 1)
    icc = (between - within) / (between + (typical_size - 1) * within)
    return Resemblance(icc, f_tail(between / within, groups - 1, n - groups) if within else 0.0)


def design_effect(contrast: Contrast) -> float:
    return float(ratio(contrast.units.variance, contrast.examples.variance))


def cluster_shifts(contrast: Contrast) -> Floats:
    """How the value changes when each cluster is left out."""
    return -contrast.pushes() / math.sqrt(1 - 1 / max(contrast.sample.units, 2))


def draw_variances(contrast: Contrast) -> list[float]:
    """For each model, the part of the variance that more draws of each example would remove.

    A model with one draw of each is taken to vary from draw to draw as the other does.
    """
    found = list(map(_within_examples, contrast.profiles))
    rows = [len(profile.runs[0].data) for profile in contrast.profiles]
    single = max(variance * count for variance, count in zip(found, rows, strict=True))
    n = contrast.sample.n
    return [single / n if count == n else own for own, count in zip(found, rows, strict=True)]


def _within_examples(profile: Profile) -> float:
    variance = 0.0
    for data, weight, example, _ in profile.parts:
        if example is None:
            continue
        changes = np.nan_to_num(profile.statistic.changes(data, weight, None, len(data)))
        draws = np.bincount(example)[example]
        centred = changes - np.bincount(example, changes)[example] / draws
        variance += float(np.nansum(ratio(centred**2 * draws, draws - 1)))
    return variance / len(profile.parts) ** 2
