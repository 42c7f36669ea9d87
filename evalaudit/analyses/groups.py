"""Results for each group (--by) or each class (--per-class)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from evalaudit import limits
from evalaudit.analyses.comparing import against, compare_pairs
from evalaudit.analyses.evidence import Evidence, ExampleEvidence
from evalaudit.errors import InputError
from evalaudit.inputs.aligned import Groups
from evalaudit.inputs.answers import Reading
from evalaudit.inputs.dataset import Dataset
from evalaudit.inputs.loading import Study
from evalaudit.inputs.values import natural_order
from evalaudit.metrics.base import Task
from evalaudit.metrics.classification import F1, Precision, Recall
from evalaudit.metrics.scores import Accuracy
from evalaudit.progress import track
from evalaudit.results.types import Comparison, Group, Model
from evalaudit.results.units import Units
from evalaudit.stats.multiplicity import Family

Parts = list[tuple[int, ExampleEvidence]]


def group_results(
    study: Study,
    overall: Sequence[Evidence],
    baseline: int | None = None,
    margins: Mapping[str, float] | None = None,
) -> tuple[list[Group], list[Units]]:
    """The groups, and the units of their metrics. Each metric's comparisons are one family."""
    options, margins = study.options, margins or {}
    if not isinstance(study, Dataset) or not (options.by or options.per_class):
        return [], []
    if options.per_class:
        study.labels.need("--per-class")
    groups = study.labels.groups() if options.per_class else study.groups(options.by, "--by")
    limits.GROUPS.check(
        len(groups.names), "Group by a coarser column.", f"The column '{groups.column}'"
    )
    models: dict[int, list[Model]] = defaultdict(list)
    comparisons: dict[int, list[Comparison]] = defaultdict(list)
    units = []
    for parts, margin in _parts(study, overall, groups, margins):
        units.append(parts[0][1].units)
        for code, part in track(parts, "Groups"):
            models[code] += part.models()
        if baseline is not None:
            pairs = [(code, pair) for code, part in parts for pair in against(part, baseline)]
            compared = compare_pairs([pair for _, pair in pairs], Family(len(pairs)), margin)
            for (code, _), comparison in zip(pairs, compared, strict=True):
                comparisons[code].append(comparison)
    names = groups.names.to_pylist()
    order = sorted(models, key=lambda code: natural_order(names[code]))
    return [
        Group(groups.column, names[code], models[code], comparisons[code]) for code in order
    ], units


def _parts(
    study: Dataset, overall: Sequence[Evidence], groups: Groups, margins: Mapping[str, float]
) -> Iterator[tuple[Parts, float | None]]:
    if study.options.per_class:
        predicted, blank = study.answers.predictions
        for kind in (Precision, Recall, F1):
            tasks = [Task(len(groups.names), code) for code in range(len(groups.names))]
            readings = (Reading(kind(task), list(predicted), blank, groups.codes) for task in tasks)
            parts = [(code, _evidence(study, reading)) for code, reading in enumerate(readings)]
            yield parts, margins.get(kind.name, min(margins.values(), default=None))
        return
    by_label = study.is_label(study.aligned.holders(study.options.by)[0])
    recall_margins = []
    for evidence in overall:
        assert isinstance(evidence, ExampleEvidence)
        if by_label and evidence.metric.needs == "classes":
            recall_margins.append(margins.get(evidence.metric.name))
        else:
            yield list(evidence.split(groups.codes)), margins.get(evidence.metric.name)
    if recall_margins:
        # Within one class, all that is left of these metrics is the share of it that was found.
        recall = Accuracy(Task(higher_is_better=True))
        recall.name = Recall.name
        evidence = _evidence(study, study.answers.right_or_wrong(recall))
        yield list(evidence.split(groups.codes)), recall_margins[0]


def _evidence(study: Dataset, reading: Reading) -> ExampleEvidence:
    if study.labels.kind != "classes" and len(np.unique(study.labels.codes)) > study.aligned.n / 2:
        raise InputError(
            "Results for each class need labels that are classes. Use --by with another column."
        )
    evidence = ExampleEvidence.of(study, reading)
    assert evidence is not None
    return evidence
