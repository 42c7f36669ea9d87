"""From tables to models: one a file, one a value of the model column, or one a column."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from evalaudit import limits
from evalaudit.arrays import Ints, Mask, split_by
from evalaudit.errors import InputError, quote, quote_apart
from evalaudit.io import arrow, values
from evalaudit.io.arrow import Column
from evalaudit.io.reader import Input
from evalaudit.io.table import INDEX, Table, key
from evalaudit.ordering import natural_order
from evalaudit.reading.conditions import (
    NOT_SELECTED,
    check_conditions,
    check_unpooled,
    matching_rows,
)
from evalaudit.reading.found_answers import Found
from evalaudit.reading.inferred import Purpose, inferred_roles
from evalaudit.reading.roles import ANSWER_ROLES, Roles
from evalaudit.settings.data import Columns

LONGEST_STEM = 30
# A `run_id` that differs on this share of the rows names each call, and a retry repeats it.
NEARLY_ALL = 0.9


class Origin(NamedTuple):
    """The input that a model came from, and what the model is called there."""

    input: str
    model: str


class Member:
    """The rows of one model, or of the key or metadata beside the models.

    `keep` marks the rows that pass --where, and is None where no condition applies to the table.
    `whole` has the roles of the table that it shares with other models, if it has all its rows.
    """

    def __init__(
        self,
        name: str,
        table: Table,
        asked: Columns,
        fixed: dict[str, str] | None = None,
        keep: Mask | None = None,
        whole: Roles | None = None,
    ) -> None:
        self.name, self.table, self.keep, self.whole = name, table, keep, whole
        self.roles = Roles(table, asked, fixed)
        self.origin = Origin("", "")

    def take(self, rows: Ints) -> Member:
        return self._with(self.table.take(rows), {}, None)

    def with_id(self, column: str) -> Member:
        return self._with(self.table, {"id": column}, self.keep)

    def _with(self, table: Table, fixed: dict[str, str], keep: Mask | None) -> Member:
        member = Member(self.name, table, self.roles.asked, self.roles.fixed | fixed, keep)
        member.origin = self.origin
        return member

    def without_unlabelled(self) -> Member:
        """With the rows that have no label left out, as if by --where."""
        if len(labels := self.roles.candidates("label")) != 1:
            return self
        blank = arrow.is_blank(self.table.text(labels[0]))
        cells = self.roles.contents
        guesses = [cells[name] for name in self.roles.candidates("prediction")]
        are_estimates = any(own.is_real and not own.is_share for own in guesses)
        if cells[labels[0]].is_real or are_estimates:
            found = values.parsed(self.table, labels[0])
            blank = np.isnan(found.numbers) & ~found.unreadable
        if not blank.any():
            return self
        self.table.remarks.append(f"{self.table.name}: rows with no label are not selected")
        return self._with(self.table, {}, ~blank if self.keep is None else self.keep & ~blank)

    def filtered(self) -> Member:
        if self.keep is None:
            return self
        return self._with(self.table.keep(self.keep, NOT_SELECTED), {}, None)

    @cached_property
    def ids(self) -> Column | None:
        parts = [arrow.composed(self.table.text(name)) for name in self.roles.ids]
        for name, part in zip(self.roles.ids, parts, strict=True):
            blank = arrow.is_blank(part)
            # A row that --where leaves out needs no id.
            if (blank := blank if self.keep is None else blank & self.keep).any():
                problem = f"the id in column {quote(name)} is blank. Fill it in, or remove the row."
                raise self.table.error(int(blank.argmax()), problem)
        return arrow.concatenated(parts) if parts else None

    def grouping(self, role: str) -> tuple[Ints, list[str]] | None:
        """The sample, run or fold of each row, unless the column does not divide the rows."""
        name = self.roles.optional(role)
        if name is None:
            return None
        (codes,), distinct = arrow.encode([self.table.columns[name]])
        noise = len(distinct) > NEARLY_ALL * self.table.rows and self.roles.has_own_ids
        if len(distinct) == 1 or (noise and not self.roles.flagged(role)):
            return None
        labels = arrow.as_text(distinct).to_pylist()
        if "" in labels:
            row = int(np.argmax(codes == labels.index("")))
            raise self.table.error(row, f"the {role} in column {quote(name)} is blank. Fill it in.")
        order = sorted(range(len(labels)), key=lambda code: natural_order(labels[code]))
        return np.argsort(order)[codes], [labels[code] for code in order]


def check_named(tables: Sequence[Table], asked: Columns, directed: Iterable[str]) -> None:
    """A mistyped column or value must not quietly match nothing."""
    for role in ("label", *ANSWER_ROLES):
        for column in Roles(tables[0], asked).flagged(role):
            if not any(table.find(column) for table in tables):
                raise tables[0].lacks(column, f"--{role}")
    for column in directed:
        if not any(table.find(column) for table in tables):
            raise tables[0].lacks(column, "--direction")
    check_conditions(tables, asked)


def side_member(table: Table | None, asked: Columns) -> Member | None:
    if table is None:
        return None
    return Member(table.name, table, asked, keep=matching_rows(table, asked))


def split_models(
    inputs: Sequence[Input], tables: Sequence[Table], asked: Columns, purpose: Purpose | None = None
) -> list[Member]:
    for name in asked.ignore:
        if not any(key(name) in map(key, table.header) or table.find(name) for table in tables):
            raise tables[0].lacks(name, "--ignore")
    wide = [role for role in ANSWER_ROLES if len(getattr(asked, role)) > 1]
    if len(tables) > 1 or Roles(tables[0], asked).has("model"):
        wide = [role for role in wide if role != "score"]  # each column is then a metric
    if len(wide) > 1:
        raise InputError(f"Repeat only one of --{wide[0]} and --{wide[1]}: each column is a model.")
    models, fallbacks = [], []
    tables = [table.without(map(table.find, asked.ignore)) for table in tables]
    layouts = inferred_roles(tables, asked, purpose or Purpose())
    for given, (table, layout), short in zip(inputs, layouts, _short_names(inputs), strict=True):
        found = list(_models_in(table, asked, wide, layout))
        if not found and given.folder is None:
            raise InputError(
                f"No row of {table.name} passes every --where condition. Loosen one, or leave "
                "out this input."
            )
        for model in found:
            model.origin = Origin(short, model.name)
            fallbacks.append(short if len(found) == 1 else f"{short}/{model.name}")
            model.name = fallbacks[-1] if given.name or not model.name else model.name
        models += found
        limits.MODELS.check(len(models), "Select some with --where.", table.name)
    if not models:
        raise InputError("No row passes every --where condition. Loosen one.")
    uses = Counter(model.name for model in models)
    seen: Counter[str] = Counter()
    for model, fallback in zip(models, fallbacks, strict=True):
        name = fallback if uses[model.name] > 1 else model.name
        seen[name] += 1
        model.name = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return models


def _models_in(table: Table, asked: Columns, wide: list[str], found: Found) -> Iterator[Member]:
    keep, roles = matching_rows(table, asked), Roles(table, asked, dict(found.fixed))
    check_unpooled(table, keep, asked)
    if asked.id and not roles.ids:
        for name in asked.id:
            table.require(name, "--id")
    column = roles.optional("model")
    groups: list[tuple[str, Ints | None]] = [("", None)]
    if column is not None:
        (codes,), distinct = arrow.encode([arrow.composed(table.text(column))])
        limits.MODELS.check(len(distinct), f"Use --ignore {column} if it is not one.", table.name)
        labels = distinct.to_pylist()
        if "" in labels:
            row = int(np.argmax(codes == labels.index("")))
            raise table.error(row, f"the model in column {quote(column)} is blank. Fill it in.")
        _check_spellings(table, labels, codes)
        several = len(labels) > 1
        groups = list(zip(labels, split_by(codes, len(labels)) if several else [None], strict=True))
    fixed = dict(found.fixed)
    if INDEX in roles.ids and (len(groups) > 1 or roles.has("run") or roles.has("sample")):
        # An index that runs on across models or runs numbers rows, not examples.
        is_row_number = len(arrow.encode([table.columns[INDEX]])[1]) == table.rows
        divided = len(groups) > 1 or any(
            map(Member("", table, asked, fixed).grouping, ("run", "sample"))
        )
        fixed |= {"id": ""} if is_row_number and divided else {}
    if wide and not roles.has(wide[0]):
        raise table.lacks(roles.flagged(wide[0])[0], f"--{wide[0]}")
    role, each = (wide[0], roles.candidates(wide[0])) if wide else (found.role, found.each)
    whole = Roles(table, asked, fixed) if len(groups) > 1 and keep is None else None
    for label, rows in groups:
        kept = keep if keep is None or rows is None else keep[rows]
        part = table if rows is None else table.take(rows)
        if kept is not None and not kept.any():
            part.leave_out(np.arange(part.rows), "models of which no row is selected")
            continue
        if not each:
            yield Member(label, part, asked, fixed, kept, whole)
        for name in each:
            title = f"{label}/{name}" if len(groups) > 1 else name
            truth = {"label": found.truths[name]} if found.truths else {}
            yield Member(title, part, asked, {**fixed, **truth, role: name}, kept)


def _check_spellings(table: Table, labels: list[str], codes: Ints) -> None:
    """Names that are nearly one, on different numbers of rows, are a slip and not two models."""
    sizes, first = np.bincount(codes), dict[str, int]()
    for code, label in enumerate(labels):
        other = first.setdefault(values.class_key(label), code)
        if sizes[other] != sizes[code]:
            rare, usual = sorted([code, other], key=sizes.__getitem__)
            odd, common = quote_apart(labels[rare], labels[usual])
            raise table.error(
                int(np.argmax(codes == rare)),
                f"the model {odd} looks like {common} spelled "
                "another way. Write them alike, or rename one if they are two models.",
            )


def _short_names(inputs: Sequence[Input]) -> list[str]:
    """The shortest part of each path that tells the inputs apart."""
    paths = {item.path: _parts(item.path) for item in inputs if item.path and not item.name}
    depth = max(map(len, paths.values()), default=0)
    # Each part alone from the end, and then ever longer endings.
    choices = [slice(-back, 1 - back or None) for back in range(1, depth + 1)]
    choices += [slice(-back, None) for back in range(2, depth + 1)]
    namings = [{path: "/".join(parts[part]) for path, parts in paths.items()} for part in choices]
    telling = [n for n in namings if len(set(n.values()) - {""}) == len(paths)]
    brief = [n for n in telling if max(map(len, n.values())) <= LONGEST_STEM and len(paths) > 1]
    chosen = (brief or telling or [{path: path for path in paths}])[0]
    return [
        item.name or (chosen[item.path] if item.path else f"model {place}")
        for place, item in enumerate(inputs, 1)
    ]


def _parts(path: str) -> list[str]:
    if path == "-":
        return ["stdin"]
    if os.path.isdir(path):
        return list(PurePath(os.path.abspath(path)).parts[1:]) or [path]
    pure = PurePath(path.removesuffix(".gz"))
    return [*pure.parts[:-1], pure.stem]
