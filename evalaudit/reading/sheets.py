"""The sheet that people fill in: which answer each of its rows is about.

A sheet is a stored format. Its keys must mean the same in every later release.
"""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from evalaudit.arrays import Floats, Ints
from evalaudit.dataset import Rows
from evalaudit.errors import InputError, counted, quote
from evalaudit.io import arrow, values
from evalaudit.io.reader import Files, Reader
from evalaudit.io.table import Table, key
from evalaudit.reading.aligned import Aligned
from evalaudit.reading.selection import ColumnSelection, Needs
from evalaudit.settings.data import Columns, Scoring, Sources

KEY, HUMAN = "label_key", "human"
# It starts with a letter, so that no spreadsheet takes it for a number or a date.
_KEY = re.compile(r"k[0-9a-f]{12}-[0-9a-f]{8}")


def example_key(example_id: str) -> str:
    return "k" + hashlib.sha256(example_id.encode()).hexdigest()[:12]


def row_key(example_id: str, column: str, answer: str) -> str:
    """It names an answer by its text, so it hides the model and outlives a file's name."""
    # The id is in the digest too, or one model's stock answer would give itself away.
    digest = hashlib.sha256("\0".join([example_id, key(column), *answer.split()]).encode())
    return f"{example_key(example_id)}-{digest.hexdigest()[:8]}"


class _NoSheetError(Exception):
    pass


class _IfSheet(ColumnSelection):
    """Every column of a sheet. The reading of any other table stops at its header."""

    def choose(
        self, header: Sequence[str], preview: Callable[[int], list[str]], file: str
    ) -> list[int]:
        if key(KEY) not in map(key, header):
            raise _NoSheetError
        return list(range(len(header)))


def read_sheet(given: Any, sources: Sources, files: Files) -> Sheet | None:
    """None if there is no table, or if it is some other table."""
    selection = _IfSheet(Columns(human=(KEY, HUMAN)), sources, Scoring(), Needs())
    reader = Reader(selection, files)
    try:
        table = reader.read_side(given, "metadata")
    except _NoSheetError:
        return None
    return Sheet(table, reader.digests) if table is not None and table.find(KEY) else None


class Sheet:
    def __init__(self, table: Table, digests: Mapping[str, str | None]) -> None:
        self.table, self.digests = table, digests
        self.keys: list[str] = table.text(table.require(KEY, "a sheet")).to_pylist()
        for row, own in enumerate(self.keys):
            if not _KEY.fullmatch(own):
                raise table.error(
                    row, f"to-label did not write the {KEY} {quote(own)}. Restore it."
                )
        self.examples = {own.partition("-")[0] for own in self.keys}

    def has_entries(self, ours: Iterable[str]) -> bool:
        """Whether anyone has written in it: a label, or a column that is not one of `ours`."""
        human = self.table.find(HUMAN)
        if human is None or set(map(key, self.table.header)) - set(map(key, [KEY, HUMAN, *ours])):
            return True
        return any(self.table.text(human).to_pylist())

    def rows(self) -> list[dict[str, str]]:
        columns = {name: self.table.text(name).to_pylist() for name in self.table.columns}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def by_key(self, numbers: Floats) -> dict[str, float]:
        """From each row's grade, which is NaN where the row is still blank."""
        found: dict[str, float] = {}
        for row, (own, grade) in enumerate(zip(self.keys, numbers.tolist(), strict=True)):
            earlier = found.get(own, np.nan)
            if earlier != grade and not np.isnan([earlier, grade]).any():
                raise self.table.error(row, "this answer already has another label. Keep one.")
            found[own] = earlier if np.isnan(grade) else grade
        return found

    def labels(
        self, column: str, aligned: Aligned, runs: Sequence[Sequence[Rows]]
    ) -> tuple[list[Floats], str | None]:
        """Each model's label for each row, and what is wrong if its answers have since changed."""
        grades = self.by_key(values.numbers(self.table, self.table.require(column, "--human")))
        check_one_model_a_row(aligned)
        found, problem = [], None
        ids = aligned.ids(np.arange(aligned.n)).to_pylist()
        drawn = np.array([example_key(own) in self.examples for own in ids])
        for (member, example), own_runs in zip(aligned.models, runs, strict=True):
            labels, lost = np.full(len(example), np.nan), 0
            for run in own_runs:
                rows = np.arange(len(example))[run][drawn[example[run]]]
                own_ids = [ids[k] for k in example[rows]]
                matched = {
                    row: own
                    for name in member.table.columns
                    for row, own in drawn_answers(member.table, name, rows, own_ids).items()
                    if own in grades
                }
                labels[list(matched)] = [grades[own] for own in matched.values()]
                lost += len(np.unique(example[rows])) - len(np.unique(example[list(matched)]))
            if lost and np.isnan(labels).all():
                raise InputError(
                    f"No label in {self.table.name} is about an answer of {member.name}. Draw a "
                    "new sheet from these files with to-label."
                )
            if lost:
                problem = (
                    f"{self.table.name} lacks {member.name}'s present answer to "
                    f"{counted(lost, 'drawn example')}, so its labels are not a random draw. "
                    "Restore the rows, or draw a new sheet with to-label."
                )
            found.append(labels)
        return found, problem


def drawn_answers(table: Table, column: str, rows: Ints, ids: list[str]) -> dict[int, str]:
    """One of each example's rows, with its key. Every draw is as likely to be that one.

    The lots are digests, so the same row is found again when the sheet comes back.
    """
    cells = arrow.take(table.text(column), rows).to_pylist()
    copies, lowest = Counter[str](), dict[str, tuple[bytes, int, str]]()
    for row, example_id, cell in zip(rows.tolist(), ids, cells, strict=True):
        own = row_key(example_id, column, cell or "")
        copies[own] += 1
        lot = hashlib.sha256(f"{own} {copies[own]}".encode()).digest(), row, own
        lowest[example_id] = min(lowest.get(example_id, lot), lot)
    return {row: own for _, row, own in lowest.values()}


def check_one_model_a_row(aligned: Aligned) -> None:
    if aligned.shares_rows:
        raise InputError(
            f"{aligned.models[0].member.table.name} has several models in each row, so one label "
            "could not say whose answer it grades. Give each model a file of its own, or use a "
            "model column."
        )
