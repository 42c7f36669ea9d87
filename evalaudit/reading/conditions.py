"""Which rows pass --where."""

from collections.abc import Sequence

import numpy as np

from evalaudit.arrays import Mask
from evalaudit.errors import Doubt, InputError, first_few, quote, reading
from evalaudit.io import arrow, values
from evalaudit.io.table import Table, key
from evalaudit.settings.data import Columns, Condition

NOT_SELECTED = "not selected"


def _wanted(condition: Condition, seen: Sequence[str]) -> list[str]:
    """A value that holds a comma is whole if some cell is just that."""
    if condition.listed in seen:
        return [condition.listed]
    return [value.strip() for value in condition.listed.split(",")]


def matching_rows(table: Table, asked: Columns) -> Mask | None:
    """Which rows pass the --where conditions whose columns this table has."""
    keep = None
    for condition in asked.conditions:
        if name := table.find(condition.column):
            (codes,), distinct = arrow.encode([table.columns[name]])
            seen = arrow.as_text(distinct).to_pylist()
            matches = np.zeros(len(seen), bool)
            for value in _wanted(condition, seen):
                spelling = str if value in seen else values.class_key
                matches |= [spelling(cell) == spelling(value) for cell in seen]
            passes = matches[codes] != condition.excludes
            if name == "filter" and table.is_folder and table.log and not condition.excludes:
                # Each task names its own filters, so picking one says nothing of other tasks.
                (task,), _ = arrow.encode([table.columns["task"]])
                passes |= np.bincount(task, passes)[task] == 0
            keep = passes if keep is None else keep & passes
    return keep


def check_conditions(tables: Sequence[Table], asked: Columns) -> None:
    """A mistyped column or value must not quietly match nothing."""
    for condition in asked.conditions:
        holders = [(table, name) for table in tables if (name := table.find(condition.column))]
        if not holders:
            raise tables[0].lacks(condition.column, "--where")
        seen = arrow.encode([table.text(name) for table, name in holders])[1].to_pylist()
        known = set(map(values.class_key, seen))
        for value in _wanted(condition, seen):
            if values.class_key(value) not in known:
                raise InputError(
                    f"--where: no row has {quote(value)} in column {quote(condition.column)}. Its "
                    f"values are {first_few(sorted(seen), 20)}."
                )


def check_unpooled(table: Table, keep: Mask | None, asked: Columns) -> None:
    """A task's filters, or separate evaluations, are different measurements."""
    chosen = {key(condition.column) for condition in asked.conditions}
    for name in table.log.unpooled if table.log else ():
        if name == "timestamp" and asked.repeats:
            continue
        part = table if keep is None else table.take(np.flatnonzero(keep))
        by_task = name == "filter" or key(name) in chosen
        tasks = part.text("task") if by_task and part.is_folder else None
        pairs = zip(
            [""] * part.rows if tasks is None else tasks.to_pylist(),
            part.text(name).to_pylist(),
            strict=True,
        )
        found: dict[str, list[str]] = {}
        for task, value in sorted(set(pairs)):
            found.setdefault(task, []).append(value)
        if distinct := next((own for own in found.values() if len(own) > 1), None):
            what = "run" if name == "timestamp" else "filter"
            readings = [
                reading(f"the {what} {quote(value)} is meant", where=[f"{name}={value}"])
                for value in distinct
            ]
            if name == "timestamp":
                readings.append(reading("the runs are all of one system", repeats=True))
            raise Doubt(
                f"{name} {distinct}",
                f"{table.name} holds several {what}s ({first_few(distinct, 20)}), and one score "
                "over all of them would mix different results.",
                readings,
                is_fault=True,
            )
