"""Each label's own figures, where an example has several labels or spans."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from evalaudit.arrays import Floats, split_by
from evalaudit.dataset import Dataset, Responses
from evalaudit.inference.example_evidence import ExampleEvidence, evidence_of
from evalaudit.metrics import sets
from evalaudit.metrics.base import Answers, Metric, Task
from evalaudit.metrics.classification import F1, Precision, Recall, Specificity
from evalaudit.metrics.discrimination import AreaUnderCurve
from evalaudit.settings.analysis import Inference
from evalaudit.stats.profile import Profile
from evalaudit.stats.sample import Run

Parts = list[tuple[int, ExampleEvidence]]
OF_LABELS: list[type[Metric]] = [Precision, Recall, Specificity, F1]
OF_SPANS: list[type[Metric]] = [sets.SpanPrecision, sets.SpanRecall, sets.SpanF1]


def per_label(dataset: Dataset, inference: Inference) -> Iterator[Parts]:
    """For each metric, the evidence on each label that some example has."""
    assert dataset.by_class is not None
    if dataset.by_class.metric.needs == "sets":
        yield from _of_sets(evidence_of(dataset, dataset.by_class, inference))
    scored = (own for own in dataset.responses if own.metric.needs == "label-scores")
    if (responses := next(scored, None)) is not None:
        yield _of_scores(dataset, responses, inference)


def _of_scores(dataset: Dataset, responses: Responses, inference: Inference) -> Parts:
    whole, task = evidence_of(dataset, responses, inference), responses.metric.task
    assert dataset.by is not None
    codes = {name: code for code, name in enumerate(dataset.by.names)}
    return [
        (
            codes[name],
            _rescored(whole, AreaUnderCurve(Task(2, 1)), _columns(whole, place, task.classes)),
        )
        for place, name in enumerate(task.class_names)
    ]


def _columns(whole: ExampleEvidence, first: int, step: int) -> list[Floats]:
    return [run.data[:, first::step] for run in _runs(whole)]


def _runs(whole: ExampleEvidence) -> list[Run]:
    return [run for profile in whole.profiles for run in profile.runs]


def _of_sets(whole: ExampleEvidence) -> Iterator[Parts]:
    task = whole.metric.task
    outcomes = [sets.Outcomes.unpacked(run.data) for run in _runs(whole)]
    places = [split_by(own.kind, task.classes) for own in outcomes]
    kinds = OF_SPANS if task.repeats_classes else OF_LABELS
    parts: list[Parts] = [[] for _ in kinds]
    for code in range(task.classes):
        counts = [own.where(at[code]).counts() for own, at in zip(outcomes, places, strict=True)]
        if not any(own[:, : sets.FALSE_ALARM].any() for own in counts):
            continue
        for kind, own in zip(kinds, parts, strict=True):
            metric = kind(Task(2, 1))
            rows = counts if task.repeats_classes else list(map(_as_two_classes(metric), counts))
            own.append((code, _rescored(whole, metric, rows)))
    yield from filter(None, parts)


def _as_two_classes(metric: Metric) -> Callable[[Floats], Floats]:
    def rows(counts: Floats) -> Floats:
        hits, misses, false_alarms = counts.T
        return metric.extract(Answers(hits + false_alarms, hits + misses))

    return rows


def _rescored(whole: ExampleEvidence, metric: Metric, rows: Sequence[Floats]) -> ExampleEvidence:
    """`rows` has the new statistics of every run of every model."""
    fresh = iter(rows)
    profiles = [
        Profile(metric, whole.sample, [Run(next(fresh), run.example) for run in own.runs])
        for own in whole.profiles
    ]
    return ExampleEvidence(metric, whole.names, profiles, whole.examples, whole.inference)
