"""MLflow's runs: a `search_runs` frame, the web page's CSV export, or an `mlruns` folder."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from evalaudit import limits
from evalaudit.errors import InputError, quote
from evalaudit.io import arrow, values
from evalaudit.io.arrow import Column
from evalaudit.io.ledger import Ledger
from evalaudit.io.log import ROW_ORDER, Log
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.table import Table, key, leaf
from evalaudit.io.tools.examples import is_grade
from evalaudit.io.tools.tool import Folder, Tool

_PAGE = ("Run ID", "Name", "Source Type", "Source Name", "User", "Status")
_STATUSES = {"1": "RUNNING", "2": "SCHEDULED", "3": "FINISHED", "4": "FAILED", "5": "KILLED"}
_SEEDS = {"seed", "randomseed", "randomstate"}
_MODELS = {"modeltype", "algorithm", "estimatorname"}
_MEASURE = re.compile(r"(?i)(.*[\W_])?(loss|error|r?mse|mae|mape|r2|auc|acc|f1)([\W_].*)?")
_BOOKKEEPING = re.compile(r"system/.*|(.*[/._])?(epoch|step)")
# Runs that differ in these are not repeats, whatever their parameters.
_ORIGINS = {"experiment_id": "experiment", "tags.mlflow.parentRunId": "parent run"}


class MlflowRuns(Tool):
    def needed_columns(self, header: Sequence[str]) -> Iterable[str]:
        """A table of runs is short, and any of its columns may tell its rows apart."""
        return header if _is_frame(header) or _is_page(header) else ()

    def read_table(self, table: Table, selection: Selection) -> Table | None:
        if _is_page(list(table.columns)):
            return _read(_as_frame(table, selection), selection)
        return _read(table, selection) if _is_frame(list(table.columns)) else None

    def is_one_input(self, files: Sequence[Path]) -> bool:
        return any(
            file.name == "meta.yaml" and file.with_name("metrics").is_dir() for file in files
        )

    def read_folder(self, folder: Folder, selection: Selection) -> Table | None:
        table = _stored_runs(folder)
        return table and _read(table, selection)


def _is_frame(header: Sequence[str]) -> bool:
    return (
        "run_id" in header
        and any(name.startswith("metrics.") for name in header)
        and ("experiment_id" in header or any(name.startswith("tags.mlflow.") for name in header))
    )


def _is_page(header: Sequence[str]) -> bool:
    return set(_PAGE) <= set(header)


def _as_frame(page: Table, selection: Selection) -> Table:
    """The page lists parameters, then metrics, then tags, and does not say where each starts."""
    names = list(page.columns)
    # The page puts a quote mark before a minus sign, so that spreadsheets see no formula.
    page = page.with_columns(
        {name: pc.replace_substring_regex(page.text(name), "^'-", "-") for name in names}
    )
    columns = {"status": page.text("Status"), "tags.mlflow.runName": page.text("Name")}
    named, has_metrics = set(map(key, selection.asked.score)), False
    for name in names[names.index("Status") + 1 :]:
        numbers = values.if_numbers(page, name)
        has_fractions = numbers is not None and bool(np.any(numbers % 1))
        is_measure = is_grade(name, selection) or _MEASURE.fullmatch(name)
        is_metric = key(name) in named or bool(has_fractions and (has_metrics or is_measure))
        has_metrics |= is_metric
        kind = "metrics" if is_metric else "tags" if has_metrics else "params"
        columns[f"{kind}.{name}"] = page.columns[name]
    table = Table(page.name, columns, page.rows, page.place)
    table.ledger, table.cautions, table.remarks = page.ledger, page.cautions, page.remarks
    return table


def _text(source: Source) -> str:
    with source.text() as stream:
        try:
            return stream.read()
        except UnicodeError:
            raise InputError(
                f"{source.name} is not text in UTF-8, as MLflow writes it. Copy the run again."
            ) from None


def _last_value(source: Source) -> str:
    """As in MLflow, a metric's value is that of its highest step, and then of its latest time."""
    logged = []
    for number, line in enumerate(_text(source).splitlines(), 1):
        parts = line.split()
        try:
            logged.append((int(parts[2]) if len(parts) > 2 else 0, int(parts[0]), float(parts[1])))
        except (IndexError, ValueError):
            raise InputError(
                f"{source.name}, line {number}: this is not a time, a value and a step, as MLflow "
                "writes them. Correct the line, or remove it."
            ) from None
    return repr(max(logged)[2]) if logged else ""


def _stored_runs(folder: Folder) -> Table | None:
    """The frame that `search_runs` would give for a file store, or for one of its experiments."""
    runs: dict[Path, dict[str, str]] = {}
    deleted: Counter[str] = Counter()
    for file in (file for file in folder.files if file.name == "meta.yaml"):
        meta = dict(re.findall(r"(?m)^(\w+): *'?(.*?)'?\r?$", _text(folder.open(file))))
        if meta.keys() >= {"experiment_id", "status", "start_time", "lifecycle_stage"}:
            if meta["lifecycle_stage"] == "deleted":
                deleted["deleted runs"] += 1
            else:
                status = _STATUSES.get(meta["status"], meta["status"])
                own = {"experiment_id": meta["experiment_id"], "status": status}
                runs[file.parent] = {
                    "run_id": file.parent.name,
                    "start_time": meta["start_time"],
                    **own,
                }
    if not runs and not deleted:
        return None
    # The earliest model comes first, and so is the baseline.
    runs = dict(sorted(runs.items(), key=lambda pair: pair[1]["start_time"].zfill(20)))
    for file in folder.files:
        if run := next((parent for parent in file.parents if parent in runs), None):
            kind, _, name = file.relative_to(run).as_posix().partition("/")
            if kind in ("metrics", "params", "tags") and name:
                read: Callable[[Source], str] = _last_value if kind == "metrics" else _text
                runs[run][f"{kind}.{name}"] = read(folder.open(file))
    names = dict.fromkeys(name for run in runs.values() for name in run)
    limits.COLUMNS.check(len(names), "Give one experiment's folder.", folder.path)
    columns = {name: arrow.strings([run.get(name, "") for run in runs.values()]) for name in names}
    places = list(map(str, runs))
    table = Table(folder.path, columns, len(runs), places.__getitem__)
    table.ledger = Ledger(folder.path, len(runs), deleted)
    return table


def _short_names(table: Table) -> dict[str, str]:
    """`metrics.accuracy` is `accuracy`, unless a parameter or a tag has that name too."""
    parts = {
        name: name.partition(".")[2]
        for name in table.columns
        if name.startswith(("metrics.", "params.", "tags.")) and not name.startswith("tags.mlflow.")
    }
    uses = Counter(map(key, [*parts.values(), *_ORIGINS.values(), "Name", "status"]))
    short = {name: part if uses[key(part)] == 1 else name for name, part in parts.items()}
    return short | {name: own for name, own in _ORIGINS.items() if name in table.columns}


def _read(table: Table, selection: Selection) -> Table:
    def cells(name: str) -> list[str]:
        return list(table.text(name).to_pylist()) if name in table.columns else [""] * table.rows

    metrics = [name for name in table.columns if name.startswith("metrics.")]
    short, states = _short_names(table), [state.upper() or "FINISHED" for state in cells("status")]
    titles = [
        own or run for own, run in zip(cells("tags.mlflow.runName"), cells("run_id"), strict=True)
    ]
    is_done = np.array([state == "FINISHED" for state in states], bool)
    # A run that only groups others, or only saves a model, measured nothing.
    is_empty = is_done & np.all([arrow.is_blank(table.text(name)) for name in metrics], axis=0)
    kept = np.flatnonzero(~is_empty) if metrics else np.arange(table.rows)
    if is_empty.all() and metrics:
        raise InputError(f"No run in {table.name} logged a metric. Give runs that have a score.")
    columns: dict[str, Column] = {"Name": arrow.strings(titles), "status": arrow.strings(states)}
    for name, own in short.items():
        # A run that stopped early keeps the last score that it logged, which is not its result.
        is_kept = is_done if name in metrics else np.ones(table.rows, bool)
        columns[own] = arrow.strings(
            [c if k else "" for c, k in zip(cells(name), is_kept, strict=True)]
        )
    # An option may spell a column as the frame does.
    spelled = {name: own for name, own in short.items() if key(name) in selection.named}
    short |= {name: name for name in spelled}
    for name, own in spelled.items():
        columns[name] = columns.pop(own)
    columns = {name: arrow.take(column, kept) for name, column in columns.items()}
    header = list(columns)
    columns[ROW_ORDER] = arrow.strings([str(row + 1) for row in range(len(kept))])

    def locate(row: int) -> str:
        place = f"{table.place(kept[row])} (the run {quote(titles[kept[row]])}"
        if is_done[kept[row]]:
            return f"{place})"
        return f"{place}, whose status is {quote(states[kept[row]])}, so it has no score)"

    def named(keys: Iterable[str]) -> str | None:
        labels = (own for name, own in short.items() if name not in metrics and leaf(name) in keys)
        return next((own for own in labels if not arrow.is_blank(columns[own]).any()), None)

    roles = {"run": named(_SEEDS - {"randomstate"}) or named(_SEEDS) or ROW_ORDER}
    if model := named(selection.names_for("model")[0]) or named(_MODELS):
        roles["model"] = model
    scores = [short[name] for name in metrics if not _BOOKKEEPING.fullmatch(name.partition(".")[2])]
    settings = [
        own
        for name, own in short.items()
        if (name.startswith("params.") or name in _ORIGINS)
        and not ("seed" in key(name) or key(name).endswith("randomstate"))
    ]
    runs = Table(table.name, columns, len(kept), locate, header)
    # The rules for a tracker's runs go by this format.
    runs.format, runs.cautions, runs.remarks = "tracked runs", table.cautions, table.remarks
    empty = Counter({"runs that logged no metric": table.rows - len(kept)})
    runs.ledger = Ledger(table.name, runs.rows, table.ledger.left_out() + empty)
    runs.log = Log(roles, scores, settings=settings)
    return runs
