"""Results for each group (--by) or each class (--per-class)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evalaudit import limits
from evalaudit.analyses.comparing import Matches, compare_pairs, pairs_of
from evalaudit.analyses.diagnostics import obstacles
from evalaudit.analyses.evidence import Evidence, ExampleEvidence, evidence_of
from evalaudit.arrays import Ints, renumber, split_by
from evalaudit.cautions import Caution
from evalaudit.errors import counted, first_few, quote
from evalaudit.io.values import natural_order
from evalaudit.metrics.base import Answers, Metric, Task
from evalaudit.metrics.classification import F1, MacroF1, Precision, Recall
from evalaudit.metrics.registry import Choice
from evalaudit.metrics.scores import Accuracy
from evalaudit.progress import track
from evalaudit.reading.aligned import Groups
from evalaudit.reading.choice import Request
from evalaudit.reading.dataset import Dataset
from evalaudit.reading.loading import Study
from evalaudit.results.types import Comparison, Group, Model
from evalaudit.results.units import Units
from evalaudit.stats.multiplicity import Family
from evalaudit.stats.profile import Profile
from evalaudit.stats.sample import Run

Parts = list[tuple[int, ExampleEvidence]]
Margins = Mapping[str, float]


class Grouped(NamedTuple):
    groups: list[Group]
    units: list[Units]
    cautions: list[Caution]


def group_results(
    study: Study,
    overall: Sequence[Evidence],
    matches: Matches = (),
    margins: Margins | None = None,
) -> Grouped:
    """Each metric's comparisons, over all the groups, are one family."""
    options, found = study.options, Grouped([], [], [])
    if not isinstance(study, Dataset) or not (options.by or options.per_class):
        return found
    if options.per_class:
        options.refuse(["macro"], "with --per-class")
        study.labels.need("--per-class")
    groups = study.labels.groups() if options.per_class else study.groups(options.by, "--by")
    limits.GROUPS.check(
        len(groups.names), "Group by a coarser column.", f"The column {quote(groups.column)}"
    )
    names = groups.names.to_pylist()
    models: dict[int, list[Model]] = defaultdict(list)
    comparisons: dict[int, list[Comparison]] = defaultdict(list)
    split = (
        _per_class(study, margins or {})
        if options.per_class
        else _by(study, overall, groups, margins or {})
    )
    for parts, margin in split:
        found.units.append(parts[0][1].units)
        for code, part in track(parts, "Groups"):
            models[code] += part.models()
        found.cautions.extend(_gaps(parts, names))
        if matches:
            pairs = [(code, pair) for code, part in parts for pair in pairs_of(part, matches)]
            compared = compare_pairs([pair for _, pair in pairs], Family(len(pairs)), margin)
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
            for warning in obstacles(part, model, None):
                affected[warning.code].setdefault(names[code], warning)
    for by_group in affected.values():
        first = next(iter(by_group.values()))
        where = f"In {counted(len(by_group), 'group')} ({first_few(by_group)})"
        yield Caution(first.code, f"{where}: {first.message}", {"groups": list(by_group)})


def _by(
    study: Dataset, overall: Sequence[Evidence], groups: Groups, margins: Margins
) -> Iterator[tuple[Parts, float | None]]:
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
        evidence = evidence_of(study, study.answers.right_or_wrong(recall))
        yield list(evidence.split(groups.codes)), recall_margins[0]


def _per_class(study: Dataset, margins: Margins) -> Iterator[tuple[Parts, float | None]]:
    """A class's figures rest on just the examples that have it as their label or prediction."""
    confusion = evidence_of(study, study.answers.read(Request(Choice(MacroF1))))
    classes, n = len(study.labels.keys), confusion.n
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
        metric, confusion.names, profiles, confusion.examples[examples], confusion.options
    )
