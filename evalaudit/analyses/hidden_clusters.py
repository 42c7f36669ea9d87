"""Spotting an unused column whose groups the examples really depend on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from evalaudit.analyses.evidence import ExampleEvidence
from evalaudit.arrays import Ints, renumber
from evalaudit.cautions import Caution, caution
from evalaudit.errors import InputError, quote
from evalaudit.io import arrow
from evalaudit.io.table import FILE, leaf
from evalaudit.reading import names
from evalaudit.reading.dataset import Dataset
from evalaudit.stats.calibrated import calibrated
from evalaudit.stats.clustering import design_effect, resemblance
from evalaudit.stats.contrast import FEWEST_CLUSTERS

MATERIAL_WIDENING = 1.2
# A column that is named like a grouping needs less proof than any other.
CHANCE_IF_NAMED, CHANCE_OTHERWISE = 0.005, 0.001


def hidden_clustering(
    dataset: Dataset, evidence: ExampleEvidence, contrasts: Sequence[tuple[int, int | None]]
) -> Iterator[Caution]:
    options = dataset.options
    if dataset.clusters is not None or options.no_cluster:
        return
    for column, group in _groupings(dataset, evidence):
        is_named = leaf(column) in names.GROUPING
        for model, baseline in contrasts:
            contrast = evidence.contrast(model, baseline)
            if contrast.obstacle:
                continue
            alike = resemblance(contrast.pushes(False), group)
            # Groups that decide the score outright were made from it, like a kind of error.
            derived = alike.icc > 0.999 and not is_named and group.max() < 4 * FEWEST_CLUSTERS
            if derived or alike.p_value * len(contrasts) > (
                CHANCE_IF_NAMED if is_named else CHANCE_OTHERWISE
            ):
                continue
            clustered = contrast.with_clusters(group)
            (low, high), (own_low, own_high) = (
                calibrated(c).interval(evidence.z) for c in (clustered, contrast)
            )
            widening = (high - low) / (own_high - own_low) if own_high > own_low else 1.0
            if widening >= MATERIAL_WIDENING and design_effect(clustered) >= MATERIAL_WIDENING:
                whose = f"{evidence.names[model]}'s {'score' if baseline is None else 'difference'}"
                message = (
                    f"Examples with the same {quote(column)} are alike, and as "
                    f"{clustered.sample.units:,} clusters they make the interval for {whose} "
                    f"{widening:.1f} times as wide. Use --cluster {column} to speak about new "
                    f"groups, or --by {column} for these groups."
                )
                yield caution(
                    "hidden-clustering",
                    message,
                    column=column,
                    widening=widening,
                    clusters=clustered.sample.units,
                )
                break


def _groupings(dataset: Dataset, evidence: ExampleEvidence) -> Iterator[tuple[str, Ints]]:
    aligned, options = dataset.aligned, dataset.options
    sides = aligned.everyone[len(aligned.models) :]
    holding = {
        name: m for m, _ in reversed([aligned.models[0], *sides]) for name in m.table.columns
    }
    for column, member in holding.items():
        chosen = [
            member.table.find(name) for name in (options.by, options.macro, options.weight) if name
        ]
        is_answer = member.roles.is_claimed(column) or column == FILE
        in_use = any(column in used for used in dataset.answers.used.values()) or column in chosen
        if (is_answer and not (column == "task" and member.table.is_folder)) or in_use:
            continue
        # A column's first rows show whether it has too many values to be a grouping.
        head = member.table.columns[column][:50_000]
        if len(arrow.encode([head])[1]) > 0.9 * len(head):
            continue
        try:
            codes = aligned.groups(aligned.holders(column), "group", allow_blank=True).codes
        except InputError:
            continue  # it differs between models, so it does not describe the example
        distinct, group = renumber(codes[evidence.examples])
        if FEWEST_CLUSTERS <= len(distinct) <= evidence.n / 1.5 and not _is_answer(dataset, codes):
            yield column, group


def _is_answer(dataset: Dataset, codes: Ints) -> bool:
    """Whether the groups are the labels or the predictions under other names."""
    if not dataset.answers.uses_classes:
        return False
    example = dataset.aligned.models[0].example
    for answer in (dataset.labels.codes[example], dataset.answers.predictions[0][0]):
        pairs = renumber(codes[example].astype(np.int64) * (int(answer.max()) + 1) + answer)[0]
        if len(pairs) == len(renumber(answer)[0]):
            return True
    return False
