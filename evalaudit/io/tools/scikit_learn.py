"""scikit-learn's tables: the folds of `cross_validate`, and a search's `cv_results_`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from evalaudit.arrays import Floats
from evalaudit.errors import InputError, quote
from evalaudit.io import arrow, values
from evalaudit.io.formats.records import Record, from_records
from evalaudit.io.log import ROW_ORDER, Log
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.table import INDEX, Table, by_number, key
from evalaudit.io.tools.examples import added_roles
from evalaudit.io.tools.tool import Tool

_TIMES = ("fit_time", "score_time")
_OWN = re.compile(r"(fit|score)_time|(test|train)_.+|estimator|indices(\..+)?")
_SEARCH = re.compile(r"iter|n_resources|params|param_.+|(mean|rank|split\d+)_test_.+")
_LOSS_WORDS = re.compile(
    r"errors?|err|loss|logloss|r?msl?e|nrmse|mae|medae|s?mape|brier|deviance|cost|nll|perplexity"
)


class ScikitLearn(Tool):
    def read_document(self, source: Source, document: Record, selection: Selection) -> Table | None:
        """In `cv_results_` saved as JSON, the list `params` would pass for the file's rows."""
        if "params" not in document or (columns := columns_of(document)) is None:
            return None
        rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        return from_records(source.name, rows, by_number(source.name, "item"), selection)

    def read_table(self, table: Table, selection: Selection) -> Table | None:
        return _read_folds(table, selection) if _is_cross_validation(list(table.columns)) else None

    def needed_columns(self, header: Sequence[str]) -> Iterable[str]:
        """Any column may tell folds apart. Of `cv_results_`, its settings and test scores."""
        if _is_cross_validation(header):
            return header
        is_search = any(name.startswith("mean_test_") for name in header)
        return [name for name in header if is_search and _SEARCH.fullmatch(name)]


def columns_of(given: Mapping[Any, Any]) -> dict[str, list[Any]] | None:
    """The columns of a dictionary, if it is `cv_results_` or what `cross_validate` returns."""
    fields = list(map(str, given))
    is_search = any(name.startswith("mean_test_") for name in fields) and any(
        name == "params" or name.startswith("split0_test_") for name in fields
    )
    if not (is_search or _is_cross_validation(fields)):
        return None
    columns = {
        str(name): cells.tolist() if hasattr(cells, "tolist") else cells
        for name, cells in given.items()
        if name not in ("estimator", "indices")
    }
    sizes = {len(cells) if isinstance(cells, list) else None for cells in columns.values()}
    return columns if len(sizes) == 1 and None not in sizes else None


def scorer_direction(column: str, scores: Floats, ranks: Floats | None = None) -> bool | None:
    """Whether higher is better, or None where the name, the signs and the ranks conflict.

    Scorers negate losses so that higher is always better. A loss that is positive was either
    negated again by hand, or came from a scorer that was made with the wrong direction.
    """
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).lower())
    # The D² scores are named for a loss, and are the share of it that a model explains.
    is_loss = any(map(_LOSS_WORDS.fullmatch, words)) and "d2_" not in column
    is_reversed = False
    if ranks is not None and (known := ~np.isnan(scores + ranks)).any():
        best = scores[known][ranks[known].argmin()]
        is_reversed = bool(best < scores[known].max())
    if "neg" in words:
        return None if is_reversed or (is_loss and np.any(scores > 0)) else True
    if is_loss and np.any(scores > 0):
        return False if is_reversed else None
    return None if is_reversed else True


def _is_cross_validation(header: Sequence[str]) -> bool:
    return set(_TIMES) <= set(header) and any(name.startswith("test_") for name in header)


def _read_folds(table: Table, selection: Selection) -> Table:
    """Columns that were added to name a model, a seed, a repeat or a fold keep those parts."""
    scores = [name for name in table.columns if name.startswith("test_")]
    roles = added_roles(table, selection, ["model", "run", "sample", "fold"])
    if "fold" not in roles:
        groups = list(zip(*(table.text(name).to_pylist() for name in roles.values()), strict=True))
        groups = groups or [()] * table.rows
        _check_one_set_of_folds(table, groups, selection)
        seen: Counter[tuple[str, ...]] = Counter()
        numbers = []
        for group in groups:
            seen[group] += 1
            numbers.append(str(seen[group]))
        table, roles["fold"] = table.with_columns({ROW_ORDER: arrow.strings(numbers)}), ROW_ORDER
        if not roles.keys() & {"run", "sample"}:
            table.remarks.append("the folds are taken as one round, as no column is named repeat")
    table = table.without([INDEX])
    directions = {
        name: scorer_direction(name, values.parse_numbers(table.columns[name]).numbers)
        for name in table.columns
        if name.startswith(("test_", "train_"))
    } | dict.fromkeys(_TIMES, False)
    table.format = "scikit-learn"
    table.log = Log(
        roles,
        scores,
        {name: higher for name, higher in directions.items() if higher is not None},
        undirected=[name for name, higher in directions.items() if higher is None],
    )
    return table


def _check_one_set_of_folds(
    table: Table, groups: Sequence[tuple[str, ...]], selection: Selection
) -> None:
    """Several models' results, stacked, must not pass for many folds of one."""
    rows = np.flatnonzero([group == groups[0] for group in groups])
    settled = set(
        map(key, [*selection.asked.ignore, *(one.column for one in selection.asked.conditions)])
    )
    for name in table.columns:
        if name == INDEX or _OWN.fullmatch(name) or key(name) in settled:
            continue
        sizes = Counter(arrow.take(table.text(name), rows).to_pylist()).values()
        is_even, is_text = min(sizes) == max(sizes), values.if_numbers(table, name) is None
        if 1 < len(sizes) < len(rows) and (is_even or is_text):
            raise InputError(
                f"{table.name}: the column {quote(name)} divides these folds into sets. Use "
                f"--model {name} if they are models, --sample {name} if they are repeats, or "
                f"--ignore {name} if they are one set."
            )
    index = arrow.take(table.text(INDEX), rows).to_pylist() if INDEX in table.columns else []
    if len(set(index)) < len(index):
        raise InputError(
            f"{table.name}: the index starts again, so these are several sets of folds. Add a "
            "column named model or repeat that tells them apart."
        )
