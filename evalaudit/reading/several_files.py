"""Several files of one system: repeated draws of the same examples, or different tasks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Ints, split_by
from evalaudit.errors import Doubt, first_few, reading
from evalaudit.io import arrow, folders
from evalaudit.io.arrow import Column
from evalaudit.io.reader import Input
from evalaudit.io.selection import Selection
from evalaudit.io.table import FILE, Table, key
from evalaudit.reading import names
from evalaudit.reading.roles import Roles
from evalaudit.settings.data import Columns

# Two files hold the same examples if this share of their common ids have the same text or label.
MOSTLY = 0.9
# Fewer labels than this can agree by chance.
TELLING_LABELS = 10
MOST_TASKS_COMPARED = 100


def joined_by_name(
    inputs: Sequence[Input], tables: Sequence[Table], selection: Selection
) -> tuple[list[Input], list[Table]]:
    """Inputs that were given one name are draws of one system."""
    systems: dict[str | int, list[int]] = {}
    for place, item in enumerate(inputs):
        systems.setdefault(item.name or place, []).append(place)
    joined = []
    for places in systems.values():
        parts = [tables[place] for place in places]
        if len(parts) > 1:
            name = " + ".join(dict.fromkeys(part.name for part in parts))
            parts = [_without_own_name(part, selection.asked) for part in parts]
            parts = [folders.stacked(name, parts, list(map(str, places)), selection)]
        joined += parts
    return [inputs[places[0]] for places in systems.values()], joined


def _without_own_name(table: Table, asked: Columns) -> Table:
    column = Roles(table, asked).one("model")
    is_constant = column is not None and len(arrow.encode([table.columns[column]])[1]) == 1
    return table.without([column]) if is_constant and not asked.model else table


class _File(NamedTuple):
    """Codes for one file's distinct ids, and for those ids with their text or label."""

    ids: Ints
    described: Ints


def with_tasks(table: Table, asked: Columns) -> Table:
    """A folder's table, with a `task` for each set of examples where it holds several."""
    if not table.is_folder or table.log is not None:
        return table
    (file,), titles = arrow.encode([table.text(FILE)])
    plain = table.with_columns({})
    plain.is_folder = False
    if "task" in map(key, asked.id) and "task" not in map(key, table.columns):
        task: Ints = np.arange(len(titles))
    else:
        task = _tasks_of_files(Roles(plain, asked), file, titles.to_pylist())
    if len(titles) > 1 and not task.any():
        return plain
    # A column of the files' own keeps its values under a longer name.
    own = {f"file.{name}": cells for name, cells in table.columns.items() if key(name) == "task"}
    table = table.without(name for name in table.columns if key(name) == "task")
    table = table.with_columns({**own, "task": arrow.take(titles, task[file])})
    return table.without([FILE]) if len(set(task.tolist())) == len(task) else table


def _tasks_of_files(roles: Roles, file: Ints, titles: list[str]) -> Ints:
    """For each file, the first file that holds the same examples."""
    table, asked, alone = roles.table, roles.asked, np.arange(len(titles))
    rows = split_by(file, len(titles))
    like_ids = [name for name in table.columns if names.is_id(name)]
    # One that is the same throughout a file names the run.
    named = roles.ids or [name for name in like_ids if _varies(table.text(name), rows[0])][:1]
    if named:
        (ids,), _ = arrow.encode([arrow.concatenated(list(map(table.text, named)))])
    else:
        ids = np.concatenate([np.arange(len(own)) for own in rows])
    distinct = [np.unique(ids[own]) for own in rows]
    if sum(map(len, distinct)) == ids.max() + 1 or (not named and len(titles) == table.rows):
        return alone
    if (evidence := _evidence(roles)) is not None:
        (text,), _ = arrow.encode([evidence])
        described = ids.astype(np.int64) * (int(text.max()) + 1) + text
        files = [
            _File(own, np.unique(described[at])) for own, at in zip(distinct, rows, strict=True)
        ]
        task = _by_evidence(files)
        is_telling = text.any() and (min(map(len, rows)) >= TELLING_LABELS or _is_prose(evidence))
        if np.array_equal(task, alone) or asked.repeats:
            return task
        if is_telling and not _names_tasks(asked):
            return task
    elif asked.repeats or _is_told_apart(roles, rows):
        return alone * 0
    elif _names_tasks(asked) or (not roles.has_own_ids and not named and _differ_in_size(rows)):
        return alone
    raise Doubt(
        "folder",
        f"The files in {table.name} ({first_few(titles, 3)}) may hold the same examples, and "
        "nothing in them settles it.",
        [
            reading("the files are repeated runs on the same examples", repeats=True),
            reading("each file is a task with examples of its own", id=["task", *named]),
        ],
    )


def _varies(cells: Column, rows: Ints) -> bool:
    return len(rows) == 1 or len(arrow.encode([arrow.take(cells, rows)])[1]) > 1


def _differ_in_size(rows: Sequence[Ints]) -> bool:
    return len(set(map(len, rows))) > 1


def _names_tasks(asked: Columns) -> bool:
    columns = [asked.by, asked.macro, *asked.cluster]
    return "task" in [*columns, *(condition.column for condition in asked.conditions)]


def _is_prose(text: Column) -> bool:
    return bool(arrow.matches(text[:100], r"\S \S+ \S|" + arrow.LETTER + "{20}").mean() > 0.5)


def _evidence(roles: Roles) -> Column | None:
    """What identifies an example apart from its id: its text, or else its label."""
    table = roles.table
    unused = [name for name in table.columns if not roles.is_used(name) and name != FILE]
    first = [name for name in unused if name == table.header[0]]
    texts = [name for name in unused if names.is_input(name)]
    columns = [name for name in [*texts, *first] if _is_prose(table.text(name))] or texts
    columns = columns[:1] + [n for n in roles.candidates("label") if key(n) != "answer"][:1]
    return arrow.concatenated(list(map(table.text, columns))) if columns else None


def _by_evidence(files: Sequence[_File]) -> Ints:
    task, firsts = np.arange(len(files)), list[int]()
    for place, own in enumerate(files):
        for first in firsts[-MOST_TASKS_COMPARED:]:
            common, alike = (
                len(np.intersect1d(ours, theirs, assume_unique=True))
                for ours, theirs in zip(own, files[first], strict=True)
            )
            if common and alike >= MOSTLY * common:
                task[place] = first
                break
        else:
            firsts.append(place)
    return task


def _is_told_apart(roles: Roles, rows: Sequence[Ints]) -> bool:
    """Whether each file names a model, run or draw of its own."""
    columns = [name for role in ("model", "run", "sample") for name in roles.candidates(role)]
    heads = {tuple(roles.table.cell(name, own[0]) for name in columns) for own in rows}
    return len(heads) == len(rows)
