"""A truth that is spread over several columns or files becomes one column of lists."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from evalaudit.arrays import is_binary
from evalaudit.errors import InputError, first_few, quote
from evalaudit.io import arrow, values
from evalaudit.io.arrow import Column
from evalaudit.io.table import INDEX, Table, key
from evalaudit.metrics.base import Needs
from evalaudit.metrics.registry import Choice
from evalaudit.reading import label_checks, names
from evalaudit.reading.aligned import Aligned, Holder
from evalaudit.reading.found_grades import grade_columns
from evalaudit.reading.members import Member
from evalaudit.reading.roles import Roles
from evalaudit.reading.titles import title
from evalaudit.settings.data import Columns

# The models' answers go by this name where no option said which columns are labels.
SHARED_COLUMNS = "the columns shared with the key"


class Gathered(NamedTuple):
    """The models' tables and the key, and the options that name their columns."""

    tables: list[Table]
    key: Table | None
    asked: Columns


def gathered(
    tables: list[Table], keys: Sequence[Table], asked: Columns, chosen: Sequence[Choice]
) -> Gathered:
    found = Gathered(tables, _one_key(keys, asked) if keys[1:] else next(iter(keys), None), asked)
    if keys[1:]:
        return found
    needs = {one.kind.needs for one in chosen}
    labels = asked.label if isinstance(asked.label, tuple) else _shared_marks(found)
    if not labels:
        return _with_named_lists(found, needs)
    if len(set(labels)) < len(labels):
        raise InputError("--label names one column twice. Name each once.")
    holder = found.key or tables[0]
    numbers = [values.if_numbers(holder, holder.require(name, "--label")) for name in labels]
    if "text" not in needs and all(own is not None and is_binary(own) for own in numbers):
        return _a_column_a_label(found, labels)
    if "numbers" in needs or all(own is not None and np.any(own % 1) for own in numbers):
        raise InputError(
            f"--label is repeated, and {first_few(labels)} are quantities. Score one at a time."
        )
    name = _title(labels)

    def with_references(table: Table) -> Table:
        if not any(map(table.find, labels)):
            return table
        columns = [table.require(label, "--label") for label in labels]
        return table.without(columns).with_columns({name: _texts(list(map(table.text, columns)))})

    key_table = found.key and with_references(found.key)
    return Gathered(list(map(with_references, tables)), key_table, replace(asked, label=name))


def _title(columns: Sequence[str]) -> str:
    return f"{columns[0]} and {len(columns) - 1} more"


def _texts(columns: Sequence[Column]) -> Column:
    """A blank cell is no reference."""
    rows = zip(*(column.to_pylist() for column in columns), strict=True)
    return arrow.strings([json.dumps(list(filter(None, row)), ensure_ascii=False) for row in rows])


def _one_key(keys: Sequence[Table], asked: Columns) -> Table:
    if isinstance(asked.label, tuple):
        raise InputError("Repeat only one of --label and --answers.")
    members = [Member(table.name, table, asked) for table in keys]
    aligned, columns = Aligned(members, None, None, asked), []
    for member, example in aligned.everyone:
        others = [name for name in member.table.columns if name not in member.roles.ids]
        column = member.roles.need("label", "--answers") if others[1:] else others[0]
        if not len(example) == aligned.n == len(np.unique(example)):
            raise InputError(
                f"Each file of --answers needs one row for each of the {aligned.n:,} examples, and "
                f"{member.table.name} has {len(example):,}. Leave a reference blank if it has none."
            )
        columns.append(Holder(member, example, column))
    texts = [holder.by_example(aligned.n, columns[0].example) for holder in columns]
    return keys[0].with_columns({columns[0].column: _texts(texts)})


def _shared_marks(found: Gathered) -> list[str]:
    """The columns of 0 and 1 in a key that has no label column, if every model has them too."""
    table, asked = found.key, found.asked
    if table is None or table.format != "table" or asked.label or asked.prediction or asked.score:
        return []
    roles = Roles(table, asked)
    taken = {*map(key, [*asked.named, *asked.ignore, INDEX, *roles.ids])}
    shared = [
        name
        for name in table.header
        if key(name) not in taken and all(name in own.header for own in found.tables)
    ]
    if len(shared) < 2 or not set(roles.candidates("label")) <= set(shared):
        return []
    marks = [
        name
        for name in shared
        if name in table.columns
        and (numbers := values.if_numbers(table, name)) is not None
        and is_binary(numbers)
    ]
    has_own = any(Roles(own, asked).has("prediction") for own in found.tables)
    if len(marks) < 2 or has_own or roles.has("label"):
        return []
    unread = [n for n in shared if any(n not in own.columns for own in (table, *found.tables))]
    if any(name in marks or name not in table.columns for name in unread) and len(marks) > 10:
        raise InputError(
            f"{table.name} has a column for each label, and too many columns to tell which they "
            "are. Name each with --label, or give each row its labels as a list."
        )
    return marks


def _a_column_a_label(found: Gathered, labels: Sequence[str]) -> Gathered:
    asked, name = found.asked, _title(labels)
    key_table = found.key and _folded(found.key, {name: labels}, "--label")
    flagged, role = (
        (asked.probability, "probability")
        if asked.probability
        else (asked.prediction, "prediction")
    )
    if flagged and len(flagged) != len(labels):
        raise InputError(
            f"There are {len(labels)} labels, so --{role} needs {len(labels)} columns, in the same "
            "order."
        )
    tables, answers = [], "the columns of those labels" if asked.label else SHARED_COLUMNS
    for table in found.tables:
        has_labels = all(map(table.find, labels))
        if key_table is not None and has_labels and not flagged:
            folds = {answers: labels}
        else:
            folds = {answers: flagged or [_answer_to(table, label, labels) for label in labels]}
            folds |= {name: labels} if has_labels or key_table is None else {}
        tables.append(_folded(table, folds, f"--{role}" if flagged else "--label"))
    return Gathered(
        tables, key_table, replace(asked, label=name, prediction=(answers,), probability=())
    )


def _answer_to(table: Table, label: str, labels: Sequence[str]) -> str:
    """The column that is named for a label's prediction, as `cat_pred` is for `cat_true`."""
    for side in ("prediction", "probability"):
        own = [
            name
            for name in table.columns
            if title(name).is_firmly(side)
            and title(name).stem == title(label).stem
            and name not in labels
        ]
        if len(own) == 1:
            return own[0]
    raise InputError(
        f"{table.name} has no single column that is named as the prediction of {quote(label)}. "
        "Repeat --prediction or --probability in the order of --label, or give the truth with "
        "--answers."
    )


def _folded(table: Table, folds: Mapping[str, Sequence[str]], flag: str) -> Table:
    """With each group of columns as one, whose cells are rows of numbers."""
    added, parts = {}, {}
    for name, wanted in folds.items():
        parts[name] = [table.require(column, flag) for column in wanted]
        cells = [arrow.as_text(arrow.from_numpy(values.numbers(table, c))) for c in parts[name]]
        start, end, nothing = arrow.strings(["[", "]", ""])
        added[name] = pc.binary_join_element_wise(
            start, arrow.concatenated(cells, ","), end, nothing
        )
    table = table.without(c for own in parts.values() for c in own).with_columns(added)
    table.parts = parts
    return table


def _with_named_lists(found: Gathered, needs: set[Needs]) -> Gathered:
    """Columns of lists go by further names, such as `tags` and `pred_tags`, or `retrieved`."""
    asked, table, holder = found.asked, found.tables[0], found.key or found.tables[0]
    if asked.score or asked.probability or table.log is not None:
        return found
    is_ranked = "ranking" in needs
    is_usual = Roles(holder, asked).has("label") and Roles(table, asked).has("prediction")
    if is_usual and not is_ranked:
        return found

    def holds_lists(own: Table, name: str) -> bool:
        cells = own.text(name)[: label_checks.ROWS_SAMPLED]
        return key(name) not in map(key, asked.ignore) and bool(label_checks.kind_of_list(cells))

    guesses = list(asked.prediction)
    if not guesses and (is_ranked or not needs):
        guesses = [n for n in table.columns if names.is_retrieved(n) and holds_lists(table, n)]
    if guesses and all(map(names.is_retrieved, guesses)):
        truths = [name for name in holder.columns if key(name) in names.RELEVANT]
        labels = Roles(holder, asked).candidates("label")
        truths = truths or [name for name in labels if is_ranked or holds_lists(holder, name)]
    else:
        guesses = guesses or [n for n in table.columns if title(n).is_firmly("prediction")]
        truths = [
            name
            for name in holder.columns
            if (key(name) in names.LISTED_TRUTH | names.RELEVANT or title(name).is_firmly("truth"))
            and name not in guesses
            and holds_lists(holder, name)
        ]
        truths *= is_ranked or not Roles(holder, asked).has("label")
    truths = (
        [asked.label]
        if isinstance(asked.label, str) and any(map(names.is_retrieved, guesses))
        else truths
    )
    is_graded = (
        not (needs or asked.label or asked.prediction)
        and truths
        and grade_columns(Roles(table, asked))
    )
    if len(truths) != 1 or is_graded or (guesses[1:] and not asked.prediction):
        return found
    return found._replace(asked=replace(asked, label=truths[0], prediction=tuple(guesses)))
