"""Spotting an unused column whose groups the examples really depend on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evalaudit.arrays import renumber
from evalaudit.cautions import Caution, caution
from evalaudit.dataset import Groups
from evalaudit.errors import flag, quote
from evalaudit.inference.example_evidence import ExampleEvidence
from evalaudit.stats.calibrated import calibrated
from evalaudit.stats.clustering import design_effect, resemblance
from evalaudit.stats.contrast import FEWEST_CLUSTERS

MATERIAL_WIDENING = 1.2
# A column that is named like a grouping needs less proof than any other.
CHANCE_IF_NAMED, CHANCE_OTHERWISE = 0.005, 0.001


def hidden_clustering(
    groupings: Sequence[Groups],
    evidence: ExampleEvidence,
    contrasts: Sequence[tuple[int, int | None]],
) -> Iterator[Caution]:
    for column, codes, _, is_named in groupings:
        distinct, group = renumber(codes[evidence.examples])
        if not FEWEST_CLUSTERS <= len(distinct) <= evidence.n / 1.5:
            continue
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
                    f"{widening:.1f} times as wide. Use {flag('cluster', column)} to speak "
                    f"about new groups, or {flag('by', column)} for these groups."
                )
                yield caution(
                    "hidden-clustering",
                    message,
                    column=column,
                    widening=widening,
                    clusters=clustered.sample.units,
                )
                break
