"""From a path, a folder or a frame to a table, by whichever reader fits."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from evalaudit.errors import InputError, counted, quote
from evalaudit.io import arrow, folders
from evalaudit.io.arrow import Column
from evalaudit.io.formats import columnar
from evalaudit.io.formats import registry as formats
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.summary_rows import without_summaries
from evalaudit.io.table import PANDAS_INDEX, Table, trimmed
from evalaudit.io.tools import registry as tools
from evalaudit.io.tools.tool import Folder
from evalaudit.progress import track


class Input(NamedTuple):
    """A path or a frame, and the name that the user gave it.

    `folder` is one that it came from. `added` has further columns, with a cell for each row.
    """

    item: Any
    name: str | None = None
    folder: str | None = None
    added: Mapping[str, Column] = {}
    is_array: bool = False

    @property
    def path(self) -> str | None:
        return self.item if isinstance(self.item, str) else None


def as_inputs(items: Sequence[Any]) -> list[Input]:
    inputs: list[Input] = []
    for item in items:
        if isinstance(item, Input):
            inputs.append(item)
        elif isinstance(item, Mapping):
            for name, value in item.items():
                inputs += [one._replace(name=str(name)) for one in as_inputs([value])]
        elif isinstance(item, list | tuple) and item:
            inputs += as_inputs(item)
        elif isinstance(item, str | os.PathLike):
            text = os.fspath(item)
            name, equals, path = text.partition("=")
            named = equals and name and path and not os.path.exists(text)
            inputs.append(Input(path, name) if named else Input(text))
        elif columnar.is_frame(item):
            inputs.append(Input(columnar.rereadable(item)))
        else:
            raise InputError(
                f"Expected a path, a DataFrame or an array, not {type(item).__name__}."
            )
    return inputs


@contextmanager
def _naming_the_cause(path: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"There is no file {quote(path, 300)}. Check the path.") from None
    except OSError as error:
        raise InputError(f"Cannot read {quote(path, 300)}: {error.strerror or error}.") from None
    except UnicodeError:
        raise InputError(f"{path} is not text, or mixes encodings. Save it as UTF-8.") from None


class Files:
    """Opens each path once, since a pipe cannot be read again for another reading."""

    def __init__(self) -> None:
        self._sources: dict[str, Source] = {}

    def at(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = Source.at(path)
        return self._sources[path]


class Reader:
    """Reads each input of one call, and records what it read."""

    def __init__(self, selection: Selection, files: Files) -> None:
        self.selection, self.files = selection, files
        self._asked: list[str] = []
        self._digests: dict[str, dict[str, str | None]] = {}

    @property
    def digests(self) -> dict[str, str | None]:
        """The SHA-256 of each file, in the order asked for. A frame or a corpus has none."""
        found = (self._digests.get(name, {name: None}) for name in self._asked)
        return {path: digest for files in found for path, digest in files.items()}

    def note(self, names: Iterable[str]) -> None:
        self._asked += names

    def note_read(self, digests: Mapping[str, str | None]) -> None:
        """For files that another reader has read."""
        self.note(digests)
        self._digests |= {path: {path: digest} for path, digest in digests.items()}

    def read_all(self, inputs: Sequence[Input]) -> list[Table]:
        if sum(item.path == "-" for item in inputs) > 1:
            raise InputError(
                "Standard input can be read only once. Save one of the inputs to a file."
            )
        names = [item.name or f"table {place}" for place, item in enumerate(inputs, 1)]
        self.note(item.path or name for item, name in zip(inputs, names, strict=True))
        if len(inputs) == 1 or not any(item.path for item in inputs):
            return list(map(self._read_input, track(inputs, "Reading"), names))
        # Ctrl-C reaches only the main thread, so that is where to wait for a pipe.
        for item in inputs:
            if item.path and not (os.path.isfile(item.path) or os.path.isdir(item.path)):
                with _naming_the_cause(item.path):
                    self.files.at(item.path)
        with ThreadPoolExecutor(2) as pool:
            return list(track(pool.map(self._read_input, inputs, names), "Reading", len(inputs)))

    def read_side(self, given: Any, name: str) -> Table | None:
        """The table that the option of this name gives, if it was given."""
        if given is None:
            return None
        first, *others = as_inputs([given])
        if others:
            raise InputError(
                f"--{name} takes one table, and was given {len(others) + 1}. Keep one."
            )
        return self.read_all([first._replace(name=f"--{name}")])[0]

    def _read_input(self, item: Input, name: str) -> Table:
        table, added = self.read(item.item, name), {}
        if item.is_array:
            table.format, table.index_title = "array", PANDAS_INDEX
        for column, cells in item.added.items():
            if (
                table.origin is not None
                and len(cells) == table.rows + table.ledger.left_out().total()
            ):
                cells = arrow.take(cells, table.origin)
            if len(cells) != table.rows:
                raise InputError(
                    f"--{column} has {counted(len(cells), 'value')}, and {table.name} has "
                    f"{counted(table.rows, 'row')}. Give one for each row, or one column's name."
                )
            added[column] = trimmed(cells)
        return table.with_columns(added) if added else table

    def read(self, item: Any, name: str) -> Table:
        if not isinstance(item, str):
            table = columnar.read_frame(item, name, self.selection)
        else:
            table = self._read_folder(item) if os.path.isdir(item) else self._read_file(item)
        if not table.rows:
            raise InputError(f"{table.name} has no rows of data. It needs one for each example.")
        if table.format == "npy matrix":
            from evalaudit.io.formats.npy import with_class_names

            given, *_ = as_inputs([self.selection.sources.answers])
            answers = self.read(given.item, "--answers")
            table = with_class_names(table, answers, self.selection)
        table.decimal = self.selection.sources.decimal
        if table.format == "table" and not table.is_folder:
            table = without_summaries(table)
        return tools.interpreted(table, self.selection)

    def _read_file(self, path: str) -> Table:
        with _naming_the_cause(path):
            source = self.files.at(path)
            self._digests[path] = {path: source.survey.sha256}
            return formats.read(source, self.selection)

    def _read_folder(self, path: str) -> Table:
        digests: dict[str, str | None] = {}

        def opened(file: Path) -> Source:
            with _naming_the_cause(str(file)):
                source = self.files.at(str(file))
                digests[str(file)] = source.survey.sha256
            return source

        folder = Folder(path, folders.visible_files(path), opened)
        suggested = tools.suggested_by({file.name for file in folder.files})
        found = (tool.read_folder(folder, self.selection) for tool in suggested)
        table = next(filter(None, found), None) or self._stacked(folder)
        self._digests[path] = digests
        return table

    def _stacked(self, folder: Folder) -> Table:
        files, remarks = folders.data_files(folder.path)
        tables = [self.read(folder.open(file).path, "") for file in files]
        titles = folders.stems(folder.path, files)
        table = folders.stacked(folder.path, tables, titles, self.selection)
        table.is_folder, table.remarks = True, remarks + table.remarks
        return table
