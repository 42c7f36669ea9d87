"""How far apart one model's scores in different groups are, as a check of fairness."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, renumber
from evalaudit.dataset import Dataset
from evalaudit.inference.example_evidence import ExampleEvidence
from evalaudit.ordering import natural_order
from evalaudit.results.types import Gap, known
from evalaudit.stats.estimate import Sides, difference_sides
from evalaudit.stats.multiplicity import Family

# With more groups than this, only the pairs at the extremes are listed.
MOST_GROUPS_PAIRED = 10


class _Score(NamedTuple):
    """A model's score in one group, with its interval's sides at the level for all pairs."""

    group: str
    value: float
    sides: Sides
    evidence: ExampleEvidence


def group_gaps(dataset: Dataset, overall: ExampleEvidence) -> Iterator[Gap]:
    """Each model's pairs of groups are one family. A group with no interval takes no part."""
    groups = dataset.by
    if groups is None or dataset.by_class is not None:
        return
    if dataset.classes is not None and dataset.classes.column == groups.column:
        return
    parts = sorted(overall.parts(groups), key=lambda part: natural_order(groups.names[part[0]]))
    for model, name in enumerate(overall.names):
        bounded = [(code, part) for code, part in parts if part.estimate(model).bounds]
        if not (pairs := math.comb(len(bounded), 2)):
            continue
        z = Family(pairs).critical(overall.alpha)
        scores = [
            _Score(groups.names[code], own.value, own.sides(z), part)
            for code, part in bounded
            for own in [part.estimate(model)]
        ]
        gaps = []
        for pair in _pairs(scores):
            higher, lower = sorted((scores[place] for place in pair), key=lambda own: -own.value)
            alike = _correlation(dataset, higher.evidence, lower.evidence, model, z)
            down, up = difference_sides(higher.sides, lower.sides, alike)
            value = higher.value - lower.value
            where = groups.column, higher.group, lower.group
            ends = known(value - down), known(value + up)
            gaps.append(Gap(name, overall.metric.name, *where, value, *ends, pairs))
        yield from sorted(gaps, key=lambda gap: math.inf if gap.low is None else -gap.low)


def _pairs(scores: Sequence[_Score]) -> list[tuple[int, int]]:
    """All of them; or of many, the widest gap, the clearest, and the one that could be largest."""
    if len(scores) <= MOST_GROUPS_PAIRED:
        return list(combinations(range(len(scores)), 2))
    value = np.array([score.value for score in scores])
    down, up = np.array([score.sides for score in scores]).T
    found = set()
    for top, bottom in ((value, value), (value - down, value + up), (value + up, value - down)):
        first = int(top.argmax())
        second = next(place for place in np.argsort(bottom, kind="stable") if place != first)
        found.add((min(first, int(second)), max(first, int(second))))
    return sorted(found)


def _correlation(
    dataset: Dataset, ours: ExampleEvidence, theirs: ExampleEvidence, model: int, z: float
) -> float:
    """Two groups share no examples, but they may share clusters and training runs.

    A positive correlation narrows the interval, so from G of those it counts for G / (G + z²).
    """
    sources = []
    if ours.sample.cluster is not None:
        (own, own_pushes), (other, pushes) = (
            _by_cluster(dataset, e, model) for e in (ours, theirs)
        )
        _, here, there = np.intersect1d(own, other, assume_unique=True, return_indices=True)
        sources.append((float(own_pushes[here] @ pushes[there]), len(here)))
    variances = [float(np.sum(e.profiles[model].by_unit.pushes ** 2)) for e in (ours, theirs)]
    if (runs := len(ours.run_values(model))) > 1:
        between = np.cov(ours.run_values(model), theirs.run_values(model)) / runs
        sources.append((float(between[0, 1]), runs))
        variances = (variances + between.diagonal()).tolist()
    shared = sum(min(own, own * count / (count + z * z)) for own, count in sources)
    return shared / math.sqrt(math.prod(variances)) if shared else 0.0


def _by_cluster(dataset: Dataset, part: ExampleEvidence, model: int) -> tuple[Ints, Floats]:
    """The dataset's clusters that are in this group, and the push of each."""
    assert dataset.sample.cluster is not None
    return renumber(dataset.sample.cluster[part.examples])[0], part.profiles[model].by_unit.pushes
