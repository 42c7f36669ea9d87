"""The points at which a tool's module can take over the reading."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from evalaudit.io.formats.records import Record
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.table import Table


class Rows(NamedTuple):
    """The objects of a JSON list, or of JSON Lines.

    `records` includes the `first`, and can be walked only once. `locate` gives a row's place.
    """

    source: Source
    first: Record
    records: Iterable[Record]
    locate: Callable[[int], str]


class Folder(NamedTuple):
    """`files` are at any depth. Files are read through `open`, so that the report lists them."""

    path: str
    files: Sequence[Path]
    open: Callable[[Path], Source]


class Tool:
    """A tool overrides the methods for what it writes.

    Each `read_` method returns None for what is not the tool's, and otherwise a table with a `Log`.
    """

    def read_document(self, source: Source, document: Record, selection: Selection) -> Table | None:
        """A file that is one JSON object."""
        return None

    def read_rows(self, rows: Rows, selection: Selection) -> Table | None:
        """Decide from the first row, and leave the rest untouched if they are another tool's."""
        return None

    def read_archive(
        self, source: Source, members: Sequence[str], selection: Selection
    ) -> Table | None:
        """A zip archive."""
        return None

    def read_table(self, table: Table, selection: Selection) -> Table | None:
        """A table that is known by its columns, whatever format it was saved in."""
        return None

    def read_folder(self, folder: Folder, selection: Selection) -> Table | None:
        """A folder whose files mean something only together. Others are read file by file."""
        return None

    def is_one_input(self, files: Sequence[Path]) -> bool:
        """Whether a folder's files stay together even where each file would be a model."""
        return False

    def needed_columns(self, header: Sequence[str]) -> Iterable[str]:
        """The columns that must be kept in memory for the tool's table to be understood."""
        return ()

    def side_files(self, files: Sequence[Path]) -> Iterable[Path]:
        """The totals and indexes among a folder's files, which hold no examples."""
        return ()

    def completed(self, stacked: Table, selection: Selection) -> Table:
        """The table that a folder of the tool's files made, with what only the whole shows."""
        return stacked
