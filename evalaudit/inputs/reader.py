"""From a path, a folder or a frame to a table, by whichever reader fits."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from evalaudit import limits
from evalaudit.errors import InputError, quote
from evalaudit.inputs import arrow
from evalaudit.inputs.formats import columnar, delimited, plain_text
from evalaudit.inputs.selection import Selection
from evalaudit.inputs.source import Source
from evalaudit.inputs.table import Table, key
from evalaudit.options import Options
from evalaudit.progress import track

DELIMITED = {".csv", ".tsv", ".tab", ".psv"}
JSON = {".json", ".jsonl", ".ndjson"}
DATA_FILES = DELIMITED | JSON | {".parquet", ".xlsx", ".eval", ".txt", ".run", ".trec"}


class Input(NamedTuple):
    """A path or a frame, and the name that the user gave it."""

    item: Any
    name: str | None = None

    @property
    def path(self) -> str | None:
        return self.item if isinstance(self.item, str) else None


def as_inputs(items: Sequence[Any]) -> list[Input]:
    inputs: list[Input] = []
    for item in items:
        if isinstance(item, Mapping):
            inputs += [
                as_inputs([value])[0]._replace(name=str(name)) for name, value in item.items()
            ]
        elif isinstance(item, list | tuple) and item:
            inputs += as_inputs(item)
        elif isinstance(item, str | os.PathLike):
            text = os.fspath(item)
            name, equals, path = text.partition("=")
            named = equals and name and path and not os.path.exists(text)
            inputs.append(Input(path, name) if named else Input(text))
        elif columnar.is_frame(item):
            inputs.append(Input(item))
        else:
            raise InputError(f"Expected a path or a DataFrame, not {type(item).__name__}.")
    return inputs


def visible_files(folder: str) -> list[Path]:
    def is_hidden(path: Path) -> bool:
        return any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)

    return sorted(
        path for path in Path(folder).rglob("*") if path.is_file() and not is_hidden(path)
    )


def data_files(folder: str) -> list[Path]:
    from evalaudit.inputs.formats.lm_eval import is_results_file

    files = [path for path in visible_files(folder) if Source(path.name).suffix in DATA_FILES]
    # Text files beside tables are notes and logs.
    files = [path for path in files if path.suffix != ".txt"] or files
    if any(path.name.endswith(".jsonl") for path in files):
        files = [path for path in files if not is_results_file(path)]
    files = [
        path for path in files if path.name not in ("logs.json", "listing.json", "eval-set.json")
    ]
    if not files:
        raise InputError(
            f"The folder {folder} has no data files ({', '.join(sorted(DATA_FILES))})."
        )
    limits.GROUPS.check(len(files), "Join its files into one.", folder)
    return files


class Reader:
    """Reads each input of one call, and records what it read."""

    def __init__(self, options: Options) -> None:
        self.options, self.selection = options, Selection(options)
        self.digests: dict[str, str | None] = {}

    def read_all(self, inputs: Sequence[Input]) -> list[Table]:
        if sum(item.path == "-" for item in inputs) > 1:
            raise InputError(
                "Standard input can be read only once. Save one of the inputs to a file."
            )
        names = [item.name or f"table {place}" for place, item in enumerate(inputs, 1)]
        self.digests |= {i.path or name: None for i, name in zip(inputs, names, strict=True)}
        items = [item.item for item in inputs]
        if len(inputs) == 1 or not any(item.path for item in inputs):
            return list(map(self.read, track(items, "Reading"), names))
        with ThreadPoolExecutor(2) as pool:
            return list(track(pool.map(self.read, items, names), "Reading", len(inputs)))

    def read_option(self, name: str) -> Table | None:
        given = getattr(self.options, name)
        return None if given is None else self.read(as_inputs([given])[0].item, f"--{name}")

    def read(self, item: Any, name: str) -> Table:
        if not isinstance(item, str):
            self.digests.setdefault(name, None)
            table = columnar.read_frame(item, name, self.selection)
        else:
            table = self._read_folder(item) if os.path.isdir(item) else self._read_file(item)
        if not table.rows:
            raise InputError(f"{table.name} has no rows of data. It needs one for each example.")
        return table

    def _read_file(self, path: str) -> Table:
        try:
            source = Source.at(path)
            self.digests[path] = source.survey.sha256
            return self._read_source(source.unpacked())
        except FileNotFoundError:
            raise InputError(f"There is no file {quote(path, 300)}. Check the path.") from None
        except OSError as error:
            raise InputError(
                f"Cannot read {quote(path, 300)}: {error.strerror or error}."
            ) from None
        except UnicodeError:
            raise InputError(f"{path} is not text, or mixes encodings. Save it as UTF-8.") from None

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
            if self.options.answers is not None and not self._is_header(lines[0]):
                return plain_text.read_segments(source)
        return delimited.read_delimited(source, self.selection)

    def _is_header(self, line: str) -> bool:
        cells = re.split(f"[{delimited.SEPARATORS}]", line)
        is_prose = any(len(cell.split()) > 3 for cell in cells)
        return bool(self.selection.recognised(cells)) and not is_prose

    def _read_structured(self, source: Source, is_zip: bool) -> Table:
        """These readers walk nested data, in which any part may be absent or of the wrong type."""
        import zipfile

        from evalaudit.inputs.formats import inspect_logs, json_files

        try:
            if not is_zip:
                return json_files.read_json(source, self.selection)
            with source.open() as stream:
                members = zipfile.ZipFile(stream).namelist()
            if "header.json" in members or "_journal/start.json" in members:
                return inspect_logs.read_archive(source, self.selection)
            from evalaudit.inputs.formats.workbook import read_workbook

            return read_workbook(source, self.selection)
        except (InputError, UnicodeError):
            raise
        except (
            zipfile.BadZipFile,
            NotImplementedError,
            LookupError,
            TypeError,
            AttributeError,
            ValueError,
            RecursionError,
        ) as error:
            raise InputError(
                f"{source.name} is damaged, or not laid out as its format should be "
                f"({type(error).__name__}: {error}). Save it again, or export it as CSV."
            ) from None

    def _read_folder(self, folder: str) -> Table:
        """One table, in which each file's name is its rows' `task`."""
        self.digests.pop(folder, None)
        files = data_files(folder)
        tables = [self.read(str(path), "") for path in files]
        starts = np.cumsum([0, *(table.rows for table in tables)])
        names = {key(name): name for table in reversed(tables) for name in table.columns}
        is_log = bool(tables[0].roles)
        if any(table.format != tables[0].format for table in tables):
            raise InputError(f"The folder {folder} mixes kinds of file. Give it one tool's output.")

        def part(table: Table, path: Path, name: str) -> Any:
            own = [column for column in table.columns if key(column) == key(name)]
            task = re.sub(r"(?i)\.\w+(\.gz)?$", "", path.relative_to(folder).as_posix())
            if name == "task" and not (own and is_log):
                return arrow.take(arrow.strings([task]), np.zeros(table.rows, np.int32))
            return (
                table.text(table.require(name, "a folder"))
                if own
                else arrow.strings([""] * table.rows)
            )

        def locate(row: int) -> str:
            file = int(np.searchsorted(starts, row, "right")) - 1
            return tables[file].place(row - starts[file])

        columns = {
            name: pa.concat_arrays([part(t, p, name) for t, p in zip(tables, files, strict=True)])
            for name in {**names, "task": "task"}.values()
        }
        if not is_log:
            self._check_same_columns(tables, list(columns))
        whole = Table(folder, columns, int(starts[-1]), locate)
        whole.format, whole.unpooled, whole.is_folder = tables[0].format, tables[0].unpooled, True
        whole.roles = tables[0].roles
        whole.scores = list(dict.fromkeys(score for table in tables for score in table.scores))
        whole.cautions = [caution for table in tables for caution in table.cautions]
        return whole

    def _check_same_columns(self, tables: list[Table], names: list[str]) -> None:
        needed = [name for name in names if name != "task" and self.selection.recognised([name])]
        for table in tables:
            for name in needed:
                table.require(name, "joining it to the other files of its folder")
