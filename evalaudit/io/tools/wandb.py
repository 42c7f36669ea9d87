"""Weights & Biases: the runs, from the web page's export or the API; and a run's logged table."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from evalaudit.errors import InputError, counted, quote
from evalaudit.io import arrow, shapes, values
from evalaudit.io.formats.records import Record, flatten, from_records
from evalaudit.io.ledger import Ledger
from evalaudit.io.log import ROW_ORDER, Log
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.table import INDEX, Table, by_number, column_names, key, leaf
from evalaudit.io.tools.tool import Tool

_PAGE_MARKS = {"Created", "Runtime", "Sweep", "_wandb"}
_BOOKKEEPING = re.compile(
    r"_.*|Name|ID|State|Created|Updated|End Time|Runtime|Sweep|GPU Count|(.*[/._])?(epoch|step)"
)
# The page's export does not say which columns are settings, so the usual ones are known by name.
_SETTING = re.compile(
    r"(?i)(.*[/._])?(lr|learning_rate|batch_size|dropout|weight_decay|momentum|optimizer|epochs"
    r"|temperature|warmup_(ratio|steps)|hidden_(size|dim)|n(um)?_layers|max_depth|dataset)"
)
_OF_A_SPLIT = re.compile(r"(?i)((best|final)[/._])?(train|val|valid|validation|test|eval)[/._].+")
_NESTED = ("summary", "config")


class Wandb(Tool):
    def read_document(self, source: Source, document: Record, selection: Selection) -> Table | None:
        """A logged table is read as any other table is.

        MLflow saves one in the same shape, and so does pandas as `split`, with an `index` too.
        """
        header, rows = document.get("columns"), document.get("data")
        if not (isinstance(header, list) and isinstance(rows, list) and rows):
            return None
        if not isinstance(rows[0], list):
            return None
        shapes.check(document, {"data": [list], "index?": list}, source.name, "a run tracker")
        if (index := document.get("index")) is not None:
            if len(index) != len(rows):
                raise InputError(
                    f"{source.name} has {counted(len(rows), 'row')}, and its index names "
                    f"{len(index):,}. Save the table again."
                )
            header = ["", *header]
            rows = [[label, *cells] for label, cells in zip(index, rows, strict=True)]
        names, locate = column_names(header), by_number(source.name, "row")
        for row, cells in enumerate(rows):
            if len(cells) != len(names):
                raise InputError(
                    f"{locate(row)}: this row has {counted(len(cells), 'cell')}, and there are "
                    f"{counted(len(names), 'column')}. Save the table again."
                )
        records = (flatten(dict(zip(names, cells, strict=True))) for cells in rows)
        return from_records(source.name, records, locate, selection)

    def read_table(self, table: Table, selection: Selection) -> Table | None:
        return _read_runs(table, selection) if _may_be_runs(list(table.columns)) else None

    def needed_columns(self, header: Sequence[str]) -> Iterable[str]:
        """A table of runs is short, and any of its columns may tell its rows apart."""
        return header if _may_be_runs(header) else ()


def _may_be_runs(header: Sequence[str]) -> bool:
    if "Name" in header:
        is_marked = "State" in header or len(_PAGE_MARKS.intersection(header)) > 1
        return is_marked or _has_settings_and_scores(header)
    parts = {name.partition(".")[0] for name in header}
    return "name" in header and (parts >= set(_NESTED) or bool(parts & {"_runtime", "_wandb"}))


def _has_settings_and_scores(header: Sequence[str]) -> bool:
    """The page exports only the columns on show, and `Name` is the one that cannot be hidden."""
    settings = [n for n in header if n == "seed" or (_SETTING.fullmatch(n) and n != "dataset")]
    is_first = "Name" in header[: 1 + (INDEX in header)]
    return is_first and bool(settings) and any(map(_OF_A_SPLIT.fullmatch, header))


def _read_runs(table: Table, selection: Selection) -> Table | None:
    """None if the table's contents show that it is not one of runs."""
    if _is_something_else(table) or (opened := _opened(table)) is None:
        return None
    runs, settings = opened
    titles, states = runs.text(title_column(runs)).to_pylist(), _states(runs)
    scores = [
        name for name in runs.columns if name not in settings and _is_score(runs, name, selection)
    ]
    columns = {**runs.columns, ROW_ORDER: arrow.strings([str(n + 1) for n in range(runs.rows)])}
    unfinished = {row for row, state in enumerate(states) if state != "finished"}
    # A run that stopped early keeps the last score that it logged, which is not its result.
    for name in {*scores, *filter(None, map(runs.find, selection.asked.score))}:
        cells = enumerate(runs.text(name).to_pylist())
        columns[name] = arrow.strings(["" if row in unfinished else cell for row, cell in cells])

    def locate(row: int) -> str:
        place = f"{table.place(row)} (the run {quote(titles[row])}"
        if row in unfinished:
            return f"{place}, whose state is {quote(states[row])}, so it has no score)"
        return f"{place})"

    roles = {"run": _named(runs, {"seed", "randomseed"}) or ROW_ORDER}
    if model := _named(runs, selection.names_for("model")[0]) or _named(runs, {"group"}):
        roles["model"] = model
    read = Table(table.name, columns, runs.rows, locate, list(runs.columns))
    read.format, read.cautions, read.remarks = "tracked runs", table.cautions, table.remarks
    read.ledger = Ledger(table.name, runs.rows, table.ledger.left_out())
    read.log = Log(roles, scores, settings=[name for name in settings if "seed" not in key(name)])
    if not states:
        read.remarks.append(f"{table.name} gives no states, so every run counts as finished")
    return read


def title_column(table: Table) -> str:
    return "Name" if "Name" in table.columns else "name"


def _states(table: Table) -> list[str]:
    column = "State" if "Name" in table.columns else "state"
    cells = table.text(column).to_pylist() if column in table.columns else []
    return [cell.lower() for cell in cells]


def _is_something_else(table: Table) -> bool:
    if "Name" in table.columns:
        is_marked = len(_PAGE_MARKS.intersection(table.columns)) > 1
        if _has_settings_and_scores(table.header):
            is_marked |= len(arrow.encode([table.text("Name")])[1]) == table.rows
        return not is_marked and "finished" not in _states(table)
    # The steps of a run's history have the same columns as its summary, apart from `_wandb`.
    has_steps = "_step" in table.columns and not any(n.startswith("_wandb") for n in table.columns)
    return has_steps and len(arrow.encode([table.text("name")])[1]) < table.rows


def _named(table: Table, keys: frozenset[str] | set[str]) -> str | None:
    filled = [n for n in table.columns if not np.all(np.isin(table.text(n).to_pylist(), ["", "-"]))]
    exact, nested = ([n for n in filled if fold(n) in keys] for fold in (key, leaf))
    return next(iter(exact or nested), None)


def _is_score(table: Table, name: str, selection: Selection) -> bool:
    if _BOOKKEEPING.fullmatch(name) or (numbers := values.if_numbers(table, name)) is None:
        return False
    return key(name) in selection.names_for("score")[0] or bool(np.any(numbers % 1))


def _opened(table: Table) -> tuple[Table, list[str]] | None:
    """A column for each key of the summary and the config, and which columns are settings."""
    columns = {name: column for name, column in table.columns.items() if name != INDEX}
    for part in _NESTED if "Name" not in columns else ():
        if part in columns:
            rows = [_mapping(cell) for cell in table.text(part).to_pylist()]
            if None in rows:
                if not _has_own_fields(table):
                    return None
                raise table.error(
                    rows.index(None),
                    f"the field {quote(part)} is not a whole dictionary, as Weights & Biases "
                    "gives it. Export the runs again.",
                )
            del columns[part]
            for field in dict.fromkeys(field for row in rows for field in row or ()):
                cells = ((row or {}).get(field) for row in rows)
                texts = ["" if cell is None else str(cell) for cell in cells]
                columns[f"{part}.{field}"] = arrow.strings(texts)
    short, settings = {}, []
    for name, column in columns.items():
        part, _, field = name.partition(".")
        is_free = part in _NESTED and field and field not in short and field not in columns
        short[field if is_free else name] = column
        if part == "config" or _SETTING.fullmatch(name):
            settings.append(field if is_free else name)
    return Table(table.name, short, table.rows, table.place, [*table.header, *short]), settings


def _has_own_fields(table: Table) -> bool:
    """Whether a summary has a field that Weights & Biases adds to every run."""
    cells = table.text("summary").to_pylist() if "summary" in table.columns else []
    fields = [*table.columns, *(field for cell in cells for field in _mapping(cell) or ())]
    return any({"_runtime", "_wandb"}.intersection(field.split(".")) for field in fields)


def _mapping(cell: str) -> dict[str, Any] | None:
    """A dictionary as Python or JSON writes it, with dotted names for what is nested."""

    def fields(node: ast.Dict, prefix: str) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for label, value in zip(node.keys, node.values, strict=True):
            name = prefix + str(label.value if isinstance(label, ast.Constant) else "")
            if isinstance(value, ast.Dict):
                found |= fields(value, f"{name}.")
            else:
                found[name] = value.value if isinstance(value, ast.Constant) else ast.unparse(value)
        return found

    try:
        node = ast.parse(cell or "{}", mode="eval").body
        return fields(node, "") if isinstance(node, ast.Dict) else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
