"""Spotting an unused column whose groups the examples really depend on."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from evalaudit.arrays import Ints, centred_by, ratio, renumber, total_by
from evalaudit.cautions import Caution, caution
from evalaudit.dataset import Dataset
from evalaudit.errors import flag, quote
from evalaudit.inference.example_evidence import ExampleEvidence
from evalaudit.stats.calibrated import calibrated
from evalaudit.stats.clustering import Resemblance, resemblance
from evalaudit.stats.contrast import FEWEST_CLUSTERS, Contrast
from evalaudit.stats.dependence import cells_of, is_nested

MATERIAL_WIDENING = 1.2
# A column that is named like a grouping needs less proof than any other.
CHANCE_IF_NAMED, CHANCE_OTHERWISE = 0.005, 0.001

Contrasts = Sequence[tuple[int, int | None]]


def widening_of(wider: Contrast, own: Contrast, z: float) -> float:
    """How many times as wide its interval is; 1 where only its degrees of freedom do that."""
    (low, high), (own_low, own_high) = (calibrated(c).interval(z) for c in (wider, own))
    is_real = ratio(wider.units.variance, own.units.variance) >= MATERIAL_WIDENING
    return (high - low) / (own_high - own_low) if is_real and own_high > own_low else 1.0


def whose(evidence: ExampleEvidence, model: int, baseline: int | None) -> str:
    return f"{evidence.names[model]}'s {'score' if baseline is None else 'difference'}"


def hidden_clustering(
    dataset: Dataset, evidence: ExampleEvidence, contrasts: Contrasts
) -> Iterator[Caution]:
    sample = evidence.sample
    in_use = [] if sample.cluster is None else [sample.cluster, *sample.crossed]
    for column, codes, _, is_named in dataset.groupings:
        distinct, group = renumber(codes[evidence.examples])
        if not FEWEST_CLUSTERS <= len(distinct) <= evidence.n / 1.5:
            continue
        if any(is_nested(group, own) for own in in_use):
            continue
        # An outer grouping takes the place of those within it. A crossed one joins them.
        kept = [place for place, own in enumerate(in_use) if not is_nested(own, group)]
        design = sample._replace(cluster=group, crossed=tuple(in_use[place] for place in kept))
        for pair in contrasts:
            contrast = evidence.contrast(*pair)
            if contrast.obstacle:
                continue
            alike = _resemblance(contrast, group)
            # Groups that decide the score outright were made from it, like a kind of error.
            derived = alike.icc > 0.999 and not is_named and group.max() < 4 * FEWEST_CLUSTERS
            if derived or alike.p_value * len(contrasts) > (
                CHANCE_IF_NAMED if is_named else CHANCE_OTHERWISE
            ):
                continue
            clustered = evidence.redesigned(design).contrast(*pair)
            if (widening := widening_of(clustered, contrast, evidence.z)) >= MATERIAL_WIDENING:
                columns = [*(dataset.cluster_columns[place] for place in kept), column]
                flags = " ".join(flag("cluster", name) for name in columns)
                message = (
                    f"Examples with the same {quote(column)} are alike, and as "
                    f"{len(distinct):,} clusters they make the interval for "
                    f"{whose(evidence, *pair)} {widening:.1f} times as wide. If the result should "
                    f"hold for new groups, use {flags}. To see each of these groups, use "
                    f"{flag('by', column)}."
                )
                yield caution(
                    "hidden-clustering",
                    message,
                    column=column,
                    widening=widening,
                    clusters=len(distinct),
                )
                break


def _resemblance(contrast: Contrast, group: Ints) -> Resemblance:
    """Beyond what the clusters in use explain: of whole clusters, or of their parts."""
    pushes, cluster = contrast.pushes(False), contrast.sample.cluster
    if cluster is None:
        return resemblance(pushes, group)
    if is_nested(group, cluster):
        return Resemblance(math.nan, 1.0)
    cells = cells_of([cluster, group])
    if not is_nested(cluster, group):
        pushes = centred_by(cluster, pushes)
    sizes = np.bincount(cells)
    owner = np.empty(len(sizes), np.intp)
    owner[cells] = group
    return resemblance(total_by(cells, pushes, 0) / sizes, owner)
