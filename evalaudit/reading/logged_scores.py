"""Scores in a tool's log that are no plain mean, or that only some of a folder's tasks have."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from evalaudit.arrays import Floats, has_nan
from evalaudit.dataset import Responses
from evalaudit.errors import InputError, first_few, quote
from evalaudit.io import arrow, values
from evalaudit.io.tools.lm_eval_parts import CELL
from evalaudit.metrics import classification, pooled
from evalaudit.metrics.base import Metric, Task
from evalaudit.reading.aligned import Aligned
from evalaudit.reading.choice import Request
from evalaudit.reading.grades import Grade, named_grade
from evalaudit.reading.members import Member
from evalaudit.settings.data import Scoring

_FORMULAS: dict[str, type[Metric]] = {
    kind.name: kind
    for kind in (
        classification.F1,
        classification.MacroF1,
        classification.WeightedF1,
        classification.MatthewsCorrelation,
        pooled.BitsPerUnit,
        pooled.Perplexity,
        pooled.PooledShare,
    )
}


def as_logged(request: Request, models: Sequence[Member]) -> Request:
    """In lm-eval's log, `--metric mcc` means the score of that name."""
    name = request.choice.name
    if request.grade or not all(name in m.table.scores and _formulas(m, name) for m in models):
        return request
    return request._replace(grade=named_grade(models, name, "--metric"))


def _formulas(member: Member, column: str) -> set[str]:
    if member.table.format != "lm-eval":
        return set()
    found = pc.extract_regex(member.table.text(column), CELL).drop_null()
    return set(found.field("formula").unique().to_pylist())


def _parts(member: Member, column: str) -> Floats:
    cells, parts = member.table.text(column), []
    if (odd := ~(arrow.matches(cells, CELL) | arrow.is_blank(cells))).any():
        raise member.table.error(
            int(odd.argmax()),
            f"{quote(column)} is not logged here as it is elsewhere. Keep one task with --where "
            "task=NAME, or restore the file.",
        )
    for part in (r"\2", r"\3"):
        parts.append(values.parse_numbers(pc.replace_substring_regex(cells, CELL, part)).numbers)
    return np.column_stack(parts)


def from_parts(request: Request, aligned: Aligned, scoring: Scoring) -> Responses | None:
    """The tool's own formula, where each example logs parts of a score."""
    assert request.grade is not None
    grade, name = request.grade, request.grade.name
    formulas = {formula for pair in grade.pairs() for formula in _formulas(*pair)}
    refused = any(m.table.log and c in m.table.log.refusals for m, c in grade.pairs())
    if refused or not formulas:
        return None
    kind = _FORMULAS.get(min(formulas))
    if kind is None or len(formulas) > 1:
        raise InputError(
            f"{quote(name)} is worked out in different ways ({first_few(sorted(formulas))}). Keep "
            "one task with --where task=NAME, and give runs of the same version of it."
        )
    is_asked = request.choice.name in map(str, scoring.metrics)
    if is_asked and request.choice.name != name:
        raise InputError(
            f"{quote(name)} is worked out over a whole task, so it has no {request.choice.name}. "
            f"Leave out --metric, and use --score {name}."
        )
    parts = [_parts(*pair) for pair in grade.pairs()]
    blank = list(map(has_nan, parts))
    parts = [np.where(gaps[:, None], 0, own) for own, gaps in zip(parts, blank, strict=True)]
    if kind.needs == "classes":
        classes = np.unique(np.concatenate([[0, 1], *(own.ravel() for own in parts)]))
        codes, truth = [np.searchsorted(classes, own) for own in parts], np.zeros(aligned.n, int)
        for own, gaps, (_, example) in zip(codes, blank, aligned.models, strict=True):
            truth[example[~gaps]] = own[~gaps, 0]
        metric = kind(Task(len(classes), int(np.searchsorted(classes, 1)), higher_is_better=True))
        found = Responses(metric, [own[:, 1] for own in codes], blank, truth)
    else:
        found = Responses(kind(Task()), parts, blank)
    found.metric.name = found.metric.column = name
    return found


def over_own_tasks(
    responses: Responses, grade: Grade, aligned: Aligned, remarks: list[str]
) -> Responses:
    """A score covers the tasks that have it in any model. A task with no score at all is a gap."""
    tables = [member.table for member in grade.models]
    if not all(table.log and table.is_folder and "task" in table.columns for table in tables):
        return responses
    codes, titles = arrow.encode([table.text("task") for table in tables])
    has_this, has_any = np.zeros((2, len(titles)), bool)
    for table, column, task in zip(tables, grade.columns, codes, strict=True):
        has_this[task[~arrow.is_blank(table.text(column))]] = True
        for score in set(table.scores) & set(table.columns):
            has_any[task[~arrow.is_blank(table.text(score))]] = True
    covered = has_this | ~has_any
    if covered.all() or not covered.any():
        return responses
    scope = np.zeros(aligned.n, bool)
    for task, (_, example) in zip(codes, aligned.models, strict=True):
        scope[example] = covered[task]
    tasks = arrow.take(titles, np.flatnonzero(covered)).to_pylist()
    remarks.append(f"{grade.name} covers {first_few(tasks)}")
    blank = [own & covered[task] for own, task in zip(responses.blank, codes, strict=True)]
    return responses._replace(blank=blank, scope=scope)
