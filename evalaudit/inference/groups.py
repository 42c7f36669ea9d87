"""Results for each group, or for each class."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evalaudit import limits
from evalaudit.arrays import Ints, renumber, split_by
from evalaudit.cautions import Caution
from evalaudit.dataset import Dataset, Groups
from evalaudit.errors import counted, first_few, quote
from evalaudit.inference.comparisons import Matches, compare_pairs, pairs_of
from evalaudit.inference.example_evidence import ExampleEvidence, evidence_of
from evalaudit.inference.per_label import per_label
from evalaudit.metrics.base import Answers, Metric, Task
from evalaudit.metrics.classification import F1, Precision, Recall
from evalaudit.metrics.scores import Accuracy
from evalaudit.ordering import natural_order
from evalaudit.progress import track
from evalaudit.results.types import Comparison, Group, Model
from evalaudit.results.units import Units
from evalaudit.settings.analysis import Inference, Margin
from evalaudit.stats.multiplicity import Family
from evalaudit.stats.profile import Profile
from evalaudit.stats.sample import Run

Parts = list[tuple[int, ExampleEvidence]]
Margins = Mapping[str, Margin]


class Grouped(NamedTuple):
    groups: list[Group]
    units: list[Units]
    cautions: list[Caution]


def group_results(
    dataset: Dataset,
    overall: Sequence[ExampleEvidence],
    matches: Matches,
    margins: Margins,
    is_one_family: bool,
) -> Grouped:
    """Each metric's comparisons, over all the groups, are one family.

    With `is_one_family`, all the metrics' are, and they share the error rate equally with the
    overall comparisons.
    """
    groups, found = dataset.by, Grouped([], [], [])
    if groups is None:
        return found
    limits.GROUPS.check(
        len(groups.names), "Group by a coarser column.", f"The column {quote(groups.column)}"
    )
    names = list(groups.names)
    models: dict[int, list[Model]] = defaultdict(list)
    comparisons: dict[int, list[Comparison]] = defaultdict(list)
    split = _by(dataset, overall, groups, margins)
    if dataset.per_class:
        split = _per_class(dataset, overall[0].inference, margins)
    by_metric = list(split)
    in_all = 2 * len(matches) * sum(len(parts) for parts, _ in by_metric)
    for parts, margin in by_metric:
        found.units.append(parts[0][1].units)
        for code, part in track(parts, "Groups"):
            models[code] += part.models()
        found.cautions.extend(_gaps(parts, names))
        if matches:
            pairs = [(code, pair) for code, part in parts for pair in pairs_of(part, matches)]
            family = Family(in_all if is_one_family else len(pairs))
            compared = compare_pairs([pair for _, pair in pairs], family, margin)
            for (code, _), comparison in zip(pairs, compared, strict=True):
                comparisons[code].append(comparison)
    for code in sorted(models, key=lambda code: natural_order(names[code])):
        found.groups.append(Group(groups.column, names[code], models[code], comparisons[code]))
    return found


def _gaps(parts: Parts, names: list[str]) -> Iterator[Caution]:
    """One warning for each reason that groups have no score or no interval."""
    affected: dict[str, dict[str, Caution]] = defaultdict(dict)
    for code, part in parts:
        for model in range(len(part.names)):
            if warning := part.obstacle(model, None):
                affected[warning.code].setdefault(names[code], warning)
    for by_group in affected.values():
        first = next(iter(by_group.values()))
        where = f"In {counted(len(by_group), 'group')} ({first_few(by_group)})"
        yield Caution(first.code, f"{where}: {first.message}", {"groups": list(by_group)})


def _by(
    dataset: Dataset, overall: Sequence[ExampleEvidence], groups: Groups, margins: Margins
) -> Iterator[tuple[Parts, Margin | None]]:
    recall_margins = []
    for evidence in overall:
        if dataset.by_class is not None and evidence.metric.needs == "classes":
            recall_margins.append(margins.get(evidence.metric.name))
        else:
            yield evidence.parts(groups), margins.get(evidence.metric.name)
    if dataset.by_class is not None:
        # Within one class, all that is left of these metrics is the share of it that was found.
        recall = Accuracy(Task(higher_is_better=True))
        recall.name = Recall.name
        evidence = evidence_of(
            dataset, dataset.by_class._replace(metric=recall), overall[0].inference
        )
        yield list(evidence.split(groups.codes)), recall_margins[0]


def _per_class(
    dataset: Dataset, inference: Inference, margins: Margins
) -> Iterator[tuple[Parts, Margin | None]]:
    """A class's figures rest on just the examples that have it as their label or prediction."""
    assert dataset.by_class is not None
    if dataset.by_class.metric.task.class_names:
        for own in per_label(dataset, inference):
            yield own, margins.get(own[0][1].metric.name, min(margins.values(), default=None))
        return
    confusion = evidence_of(dataset, dataset.by_class, inference)
    classes, n = confusion.metric.task.classes, confusion.n
    runs = [run for profile in confusion.profiles for run in profile.runs]

    def examples_by_class(column: int) -> list[Ints]:
        cells = [run.data[:, column].astype(np.intp) * n + run.examples for run in runs]
        code, example = np.divmod(renumber(np.concatenate(cells))[0], n)
        is_class = (code >= 0) & (code < classes)
        return [example[is_class][rows] for rows in split_by(code[is_class], classes)]

    labelled, called = examples_by_class(0), examples_by_class(1)
    relevant: dict[type[Metric], list[Ints]] = {
        Precision: [own if len(own) else true for own, true in zip(called, labelled, strict=True)],
        Recall: labelled,
        F1: list(map(np.union1d, labelled, called)),
    }
    for kind, members in relevant.items():
        parts = [
            (code, _one_class(confusion, kind(Task(classes, code)), examples))
            for code, examples in enumerate(members)
            if len(labelled[code])
        ]
        yield parts, margins.get(kind.name, min(margins.values(), default=None))


def _one_class(confusion: ExampleEvidence, metric: Metric, examples: Ints) -> ExampleEvidence:
    def rescored(run: Run) -> Run:
        data, example = run.take(examples, confusion.n)
        return Run(metric.extract(Answers(data[:, 1], data[:, 0])), example)

    sample = confusion.sample.take(examples)
    profiles = [Profile(metric, sample, list(map(rescored, p.runs))) for p in confusion.profiles]
    return ExampleEvidence(
        metric, confusion.names, profiles, confusion.examples[examples], confusion.inference
    )
