"""People's grades on some rows: where they are, and the judge's grade that they correct."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, is_binary
from evalaudit.dataset import ModelRows, Responses
from evalaudit.errors import Doubt, InputError, counted, first_few, quote, reading
from evalaudit.io import values
from evalaudit.io.table import Table, key
from evalaudit.metrics.base import Metric, Task
from evalaudit.metrics.judged import Corrected
from evalaudit.metrics.scores import Accuracy, Mean
from evalaudit.reading import names
from evalaudit.reading.aligned import Aligned, Placed
from evalaudit.reading.choice import Request
from evalaudit.reading.sheets import HUMAN, Sheet
from evalaudit.settings.data import Columns

# Grades beyond the judge's scale are typing errors while they are at most this share.
MOST_STRAYS = 0.25


class People(NamedTuple):
    """One column for every model, or one each. It `is_found` if only its name asked for it."""

    columns: tuple[str, ...]
    sheet: Sheet | None = None
    is_found: bool = False


def find_people(tables: Sequence[Table], asked: Columns, sheet: Sheet | None) -> People | None:
    """From --human, a sheet, or a partly filled column of that name beside a judge's grade."""
    if asked.human or sheet:
        return People(asked.human or (HUMAN,), sheet)
    spoken_for = set(map(key, [*asked.named, *asked.ignore]))
    columns = [(table, name) for table in tables for name in table.columns]
    found = {
        key(name): name
        for table, name in columns
        if names.is_human_grade(name)
        and key(name) not in spoken_for
        and _is_partial(table, name, tables)
    }
    is_judged = asked.score or any(
        not names.is_human_grade(name) and (names.is_grade(name) or names.is_judges(name))
        for _, name in columns
    )
    for table, name in columns if is_judged and not found else ():
        if names.is_human_grade(name) and key(name) not in spoken_for:
            table.remarks.append(f"{quote(name)} is not used to correct a judge without --human")
    if not (found and is_judged):
        return None
    if len(found) > 1:
        readings = [reading(f"the human labels are in {quote(n)}", human=n) for n in found.values()]
        raise Doubt("human", f"The human labels could be in {first_few(found.values())}.", readings)
    return People(tuple(found.values()), is_found=True)


def _is_partial(table: Table, name: str, tables: Sequence[Table]) -> bool:
    filled = values.if_numbers(table, name)
    return filled is not None and 0 < len(filled) < max(own.rows for own in tables)


class Correction:
    """`responses` are the metrics' own, with the judge's at `place` in its corrected form.

    `problem` says why a sheet's labels no longer fit the answers, if they do not.
    """

    def __init__(
        self,
        people: People,
        aligned: Aligned,
        models: Sequence[ModelRows],
        requests: Sequence[Request],
        responses: Sequence[Responses],
    ) -> None:
        self.people, self.aligned, self.responses = people, aligned, list(responses)
        self.place, self.problem = self._judges_place(requests), None
        if self.place is None:
            return
        if people.sheet is not None:
            runs = [model.runs for model in models]
            labels, self.problem = people.sheet.labels(people.columns[0], aligned, runs)
        else:
            labels = [self._labels(model) for model in range(len(models))]
        for model, own in zip(models, labels, strict=True):
            if np.count_nonzero(~np.isnan(own)) < 2:
                found = f", or use --ignore {quote(people.columns[0])}" if people.is_found else ""
                raise InputError(
                    f"{model.name} has fewer than 2 human labels in {first_few(people.columns)}, "
                    f"and each model needs its own, since a judge can favour one. Add some{found}."
                )
        judged = responses[self.place]
        given = [
            np.column_stack([judge, human, np.full(len(judge), np.nan)])
            for judge, human in zip(judged.given, labels, strict=True)
        ]
        metric = Corrected(judged.metric, self._peoples_metric(judged.metric, given), given)
        self.responses[self.place] = judged._replace(metric=metric, given=given)

    def _judges_place(self, requests: Sequence[Request]) -> int | None:
        grades = {
            place: request.grade.name
            for place, (request, own) in enumerate(zip(requests, self.responses, strict=True))
            if request.grade is not None
            and own.metric.is_mean
            and not own.metric.needs_draws
            and (own.metric.is_rate or not names.is_quantity(request.grade.name))
        }
        if len(grades) > 1:
            readings = [
                reading(f"the judge's grade is {quote(n)}", score=n) for n in grades.values()
            ]
            message = (
                f"People's labels correct one grade, which could be {first_few(grades.values())}."
            )
            raise Doubt("judge", message, readings, is_fault=True)
        is_judged = any(own.grade and not names.is_quantity(own.grade.name) for own in requests)
        if not grades and (is_judged or not self.people.is_found):
            column = quote(self.people.columns[0])
            raise InputError(
                "People's labels correct the mean of a judge's grades, and none is in use. Name "
                "the judge's column with --score, and use --metric accuracy or mean."
                + (
                    f" For the judge's own score, use --ignore {column}."
                    if self.people.is_found
                    else ""
                )
            )
        return next(iter(grades), None)

    def _labels(self, model: int) -> Floats:
        columns, models = self.people.columns, self.aligned.models
        if len(columns) not in (1, len(models)):
            raise InputError(
                f"--human is given {len(columns)} times for {counted(len(models), 'model')}. Give "
                "it once, or once for each model in their order."
            )
        wanted, (member, example) = columns[model % len(columns)], models[model]
        if column := member.table.find(wanted):
            if self.aligned.shares_rows and len(columns) == 1:
                raise self._whose(member.table, column)
            return values.numbers(member.table, column)
        for side in self.aligned.everyone[len(models) :]:
            if column := side.member.table.find(wanted):
                return self._from_side(side, column, model)
        if any(other.table.find(wanted) for other, _ in models):
            return np.full(len(example), np.nan)
        raise member.table.lacks(wanted, "--human")

    def _whose(self, table: Table, column: str) -> InputError:
        return InputError(
            f"{table.name} does not say which model's answers {quote(column)} grades. Give it a "
            "model column, or repeat --human with a column for each model."
        )

    def _from_side(self, side: Placed, column: str, model: int) -> Floats:
        """From --metadata, by the example and by any model and draw that it names."""
        (member, example), table = self.aligned.models[model], side.member.table
        grades = values.numbers(table, column)
        is_own = ~np.isnan(grades)
        if model_column := side.member.roles.one("model"):
            written = np.array(table.text(model_column).to_pylist())
            known = {
                name
                for other, _ in self.aligned.models
                for name in (other.name, other.origin.model)
            }
            if not known & set(written):
                theirs = first_few(dict.fromkeys(written))
                ours = first_few(other.name for other, _ in self.aligned.models)
                raise InputError(
                    f"{table.name} labels the models {theirs}, and these are {ours}. Name them "
                    "alike."
                )
            is_own &= np.isin(written, [member.name, member.origin.model])
        elif len(self.aligned.models) > len(self.people.columns):
            raise self._whose(table, column)
        places: dict[tuple[object, ...], int] = {}
        roles = [r for r in ("run", "sample") if side.member.roles.has(r) and member.roles.has(r)]

        def cells(own: Placed) -> Iterator[tuple[object, ...]]:
            parts = (
                own.member.table.text(own.member.roles.need(r, "this")).to_pylist() for r in roles
            )
            return zip(own.example.tolist(), *parts, strict=True)

        for row, cell in enumerate(cells(side)):
            if is_own[row] and grades[places.setdefault(cell, row)] != grades[row]:
                raise table.error(row, "this answer already has another label. Keep one.")
        rows = np.array([places.get(cell, -1) for cell in cells(Placed(member, example))])
        if np.bincount(rows[rows >= 0], minlength=1).max() > 1:
            raise InputError(
                f"{table.name} does not say which of {member.name}'s draws each label grades. Give "
                "both files the same sample column."
            )
        return np.where(rows >= 0, grades[rows], np.nan)

    def _peoples_metric(self, judge: Metric, given: list[Floats]) -> Metric:
        """The plain mean of people's grades, on the judge's scale if they fit it."""
        judges, labels = (own[~np.isnan(own)] for own in np.concatenate(given).T[:2])
        low, high = judge.low, judge.high
        if not np.isfinite(high - low):
            low, high = judges.min() - np.ptp(judges), judges.max() + np.ptp(judges)
        strays = labels[(labels < low) | (labels > high)]
        if len(strays) and (
            len(strays) <= MOST_STRAYS * len(labels) or judge.task.has_stated_range
        ):
            raise InputError(
                f"The human label {strays[0]:g} in {first_few(self.people.columns)} is far outside "
                f"the judge's grades, {judges.min():g} to {judges.max():g}. Correct it."
            )
        if not len(strays) and (judge.is_rate or not is_binary(labels)):
            return judge
        task = Task(higher_is_better=judge.higher_is_better)
        metric = Accuracy(task) if is_binary(labels) else Mean(task)
        metric.name = judge.name if judge.column else metric.name
        return metric
