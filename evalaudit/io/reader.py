"""From a path, a folder or a frame to a table, by whichever reader fits."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from evalaudit.errors import InputError, counted, quote
from evalaudit.io import arrow, folders
from evalaudit.io.arrow import Column
from evalaudit.io.formats import columnar, delimited, plain_text
from evalaudit.io.selection import Selection
from evalaudit.io.source import DELIMITED, JSON, Source
from evalaudit.io.summary_rows import without_summaries
from evalaudit.io.table import Table, key, trimmed
from evalaudit.io.tools import recognition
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
        table.format = "array" if item.is_array else table.format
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
        table.decimal = self.selection.sources.decimal
        if table.format == "table" and not table.is_folder:
            table = without_summaries(table)
        return recognition.interpreted(table, self.selection)

    def _read_file(self, path: str) -> Table:
        with _naming_the_cause(path):
            source = self.files.at(path)
            self._digests[path] = {path: source.survey.sha256}
            return self._read_source(source.unpacked())

    def _read_source(self, source: Source) -> Table:
        start = source.head(4)
        if start == b"PAR1" or source.suffix == ".parquet":
            return columnar.read_parquet(source, self.selection)
        if start == b"PK\3\4" or source.suffix in (".xlsx", ".eval"):
            return self._read_structured(source, is_zip=True)
        if start == b"\xd0\xcf\x11\xe0":
            raise InputError(
                f"{source.name} is an old or locked workbook. Save it as .xlsx or CSV."
            )
        source = source.as_utf8()
        with source.text(newline=None) as stream:
            head = stream.read(4096)
        if source.suffix in JSON or re.match(r'\s*(\[\s*)?\{\s*"', head):
            return self._read_structured(source, is_zip=False)
        if source.suffix not in DELIMITED:
            lines = head.splitlines()[: -1 if len(head) == 4096 else None] or [head]
            if kind := "wmt-docs" if source.suffix == ".docs" else plain_text.trec_format(lines):
                return plain_text.read_fields(source, kind)
            if self.selection.sources.answers is not None and not self._is_header(lines[0]):
                return plain_text.read_segments(source)
        return delimited.read_delimited(source, self.selection)

    def _is_header(self, line: str) -> bool:
        cells = re.split(f"[{delimited.SEPARATORS}]", line)
        # One known word is not enough in a line that reads like a sentence.
        is_terse = re.fullmatch(r"[a-z0-9_,;|\t]+", line) or self.selection.named.intersection(
            map(key, cells)
        )
        return self.selection.recognised(cells) >= (1 if is_terse else 2)

    def _read_structured(self, source: Source, is_zip: bool) -> Table:
        import zipfile

        from evalaudit.io.formats import json_files
        from evalaudit.io.tools import inspect_logs

        if not is_zip:
            return json_files.read_json(source, self.selection)
        with source.open() as stream:
            try:
                members = zipfile.ZipFile(stream).namelist()
            except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
                raise InputError(
                    f"{source.name} is a damaged zip archive ({error}). Copy it again."
                ) from None
        if "header.json" in members or "_journal/start.json" in members:
            return inspect_logs.read_archive(source, self.selection)
        from evalaudit.io.formats.workbook import read_workbook

        return read_workbook(source, self.selection)

    def _read_folder(self, folder: str) -> Table:
        files, remarks = folders.data_files(folder)
        tables = [self.read(str(path), "") for path in files]
        self._digests[folder] = {str(path): self._digests[str(path)][str(path)] for path in files}
        table = folders.stacked(folder, tables, folders.stems(folder, files), self.selection)
        table.is_folder, table.remarks = True, remarks + table.remarks
        return table
