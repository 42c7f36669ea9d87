"""What every reader returns: named columns that remember where each row came from."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalaudit import limits
from evalaudit.arrays import Ints, Mask
from evalaudit.cautions import Caution
from evalaudit.errors import InputError, first_few, quote
from evalaudit.io import arrow
from evalaudit.io.arrow import Column
from evalaudit.io.ledger import Ledger
from evalaudit.io.log import Log

T = TypeVar("T")
INDEX = "(unnamed first column)"
PANDAS_INDEX = "(index)"
FILE = "(which file)"
SECTION = "(section)"
SEGMENT = "(each line)"
PADDING = " \t\r\n\0\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}\N{ZERO WIDTH SPACE}\ufeff"
MOST_LISTED = 150
_COPY = re.compile(r" \(copy \d+\)$")


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", _COPY.sub("", name).casefold()) or name


def leaf(name: str) -> str:
    """The key of a nested field's last part."""
    return key(name.rpartition(".")[2])


def column_names(cells: Iterable[object]) -> list[str]:
    """Header cells as distinct names. Copies keep one key, so that using either is ambiguous."""
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        name = str(cell).strip(PADDING)
        if name in ("", "Unnamed: 0", "__index_level_0__"):
            name = INDEX if INDEX not in names and (name or place == 1) else f"(column {place})"
        names[f"{name} (copy {place})" if name in names else name] = None
    return list(names)


class Table:
    """`header` has every column's name, and `columns` those that may be needed.

    A table that a known tool wrote has a `log`, which says what its columns are. Tables that
    are taken from one input share its `ledger`. `decimal` is the decimal mark where the user has
    named it, and `separator` is what parts the cells of a text file.
    """

    def __init__(
        self,
        name: str,
        columns: Mapping[str, Column],
        rows: int,
        locate: Callable[[int], str],
        header: Sequence[str] | None = None,
    ) -> None:
        limits.ROWS.check(rows, "Split it, or take a sample.", name)
        self.name, self.rows, self._locate = name, rows, locate
        self.columns = {column: trimmed(values) for column, values in columns.items()}
        self.header = list(columns if header is None else header)
        self.origin: Ints | None = None
        self.ledger = Ledger(name, rows)
        self.decimal: str | None = None
        self.separator: str | None = None
        self.format, self.is_folder = "table", False
        self.index_title = INDEX  # what the report calls the column INDEX
        self.log: Log | None = None
        self.parts: Mapping[str, list[str]] = {}  # the columns that a column of lists was made from
        self.remarks: list[str] = []
        self.cautions: list[Caution] = []
        self._parsed: dict[str, Any] = {}
        self._encoded: dict[str, arrow.Encoded] = {}

    @property
    def scores(self) -> Sequence[str]:
        """The columns that the tool which wrote the table offers as scores."""
        return () if self.log is None else self.log.scores

    @property
    def is_plain(self) -> bool:
        """Whether it is of the user's own making, with columns that no format or tool explains."""
        return self.log is None and self.format == "table"

    @property
    def listed_columns(self) -> str:
        return first_few(self.header, MOST_LISTED)

    def place(self, row: int) -> str:
        return self._locate(int(row if self.origin is None else self.origin[row]))

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.place(row)}: {problem}")

    def origins(self, rows: Ints) -> Ints:
        """The rows' numbers in the ledger."""
        return rows if self.origin is None else self.origin[rows]

    def leave_out(self, rows: Ints, reason: str) -> None:
        self.ledger.leave_out(self.origins(rows), reason)

    def mark_scored(self, scored: Mask | None = None, otherwise: str = "") -> None:
        """All rows, or those that are marked; the rest are left out for the reason given."""
        if scored is None:
            self.ledger.score(slice(None) if self.origin is None else self.origin)
        else:
            self.ledger.score(self.origins(np.flatnonzero(scored)))
            self.leave_out(np.flatnonzero(~scored), otherwise)

    def keep(self, kept: Mask, otherwise: str) -> Table:
        """The marked rows. The rest are left out, for the reason given."""
        self.leave_out(np.flatnonzero(~kept), otherwise)
        return self.take(np.flatnonzero(kept))

    def take(self, rows: Ints) -> Table:
        is_range = len(rows) and rows[-1] - rows[0] == len(rows) - 1 and np.all(np.diff(rows) == 1)
        pairs = self.columns.items()
        table = self.with_columns(
            {n: c.slice(rows[0], len(rows)) if is_range else arrow.take(c, rows) for n, c in pairs}
        )
        table.rows, table.origin = len(rows), self.origins(rows)
        return table

    def with_columns(self, added: Mapping[str, Column]) -> Table:
        table = copy.copy(self)
        table.columns = {**self.columns, **added}
        table.header = [*self.header, *(name for name in added if name not in self.columns)]
        table.cautions, table.remarks, table._parsed = list(self.cautions), list(self.remarks), {}
        table._encoded = {}
        return table

    def without(self, names: Iterable[str | None]) -> Table:
        table, gone = self.with_columns({}), set(names)
        table.columns = {name: c for name, c in self.columns.items() if name not in gone}
        return table

    def text(self, name: str) -> Column:
        return arrow.as_text(self.columns[name])

    def parsed(self, name: str, parse: Callable[[Column], T]) -> T:
        """A column as numbers, worked out once."""
        if name not in self._parsed:
            self._parsed[name] = parse(self.columns[name])
        return cast(T, self._parsed[name])

    def encoded(self, name: str) -> arrow.Encoded:
        """Worked out once, since a column's distinct values answer many questions about it."""
        if name not in self._encoded:
            self._encoded[name] = arrow.Encoded.of(self.columns[name])
        return self._encoded[name]

    def cell(self, name: str, row: int) -> str:
        return str(arrow.as_text(self.columns[name].slice(int(row), 1))[0].as_py())

    def find(self, wanted: str) -> str | None:
        """The column that a user means by this name."""
        copies = [name for name in self.columns if _COPY.sub("", name) == wanted]
        loosely = [name for name in self.columns if key(name) == key(wanted)]
        found = (
            copies or loosely or [n for n in self.columns if "." in n and leaf(n) == key(wanted)]
        )
        if len(found) > 1:
            raise InputError(
                f"{self.name}: {quote(wanted)} could be any of the columns {first_few(found)}. "
                "Give the whole name, or rename one."
            )
        return found[0] if found else None

    def lacks(self, wanted: str, flag: str) -> InputError:
        return InputError(
            f"{self.name} has no column {quote(wanted)} for {flag}. Its columns are "
            f"{self.listed_columns}."
        )

    def require(self, wanted: str, flag: str) -> str:
        if (found := self.find(wanted)) is None:
            raise self.lacks(wanted, flag)
        return found


def trimmed(column: Column) -> Column:
    """Numbers and booleans stay as they are; the rest becomes text without padding."""
    if isinstance(column, pa.ChunkedArray):
        column = arrow.joined(column)
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        return column
    column = arrow.as_text(column)
    may_be_padded = arrow.bytes_of(column).min(initial=127) <= ord(" ")
    return pc.utf8_trim(column, PADDING) if may_be_padded else column


def by_number(name: str, noun: str) -> Callable[[int], str]:
    return lambda row: f"{name}, {noun} {row + 1}"
