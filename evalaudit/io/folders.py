"""A folder's data files, and the one table that they make."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from evalaudit import limits
from evalaudit.errors import InputError
from evalaudit.io import arrow
from evalaudit.io.arrow import Column
from evalaudit.io.log import Log
from evalaudit.io.source import DELIMITED, JSON, Source
from evalaudit.io.table import Table, key
from evalaudit.reading.selection import Selection

DATA_FILES = DELIMITED | JSON | {".parquet", ".xlsx", ".eval", ".txt", ".run", ".trec"}


def visible_files(folder: str) -> list[Path]:
    def is_hidden(path: Path) -> bool:
        return any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)

    return sorted(
        path for path in Path(folder).rglob("*") if path.is_file() and not is_hidden(path)
    )


def data_files(folder: str) -> list[Path]:
    from evalaudit.io.tools.lm_eval import is_results_file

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


def joined(
    folder: str, files: Sequence[Path], tables: Sequence[Table], selection: Selection
) -> Table:
    """Each file's name becomes its rows' `task`, unless it is a log that names its own."""
    first, is_log = tables[0], tables[0].log is not None
    if any(table.format != first.format for table in tables):
        raise InputError(f"The folder {folder} mixes kinds of file. Give it one tool's output.")
    names = {key(name): name for table in reversed(tables) for name in table.columns} | {
        "task": "task"
    }
    starts = np.cumsum([0, *(table.rows for table in tables)])

    def part(table: Table, path: Path, name: str) -> Column:
        is_present, filler = key(name) in map(key, table.columns), ""
        if name == "task" and not (is_log and is_present):
            filler = re.sub(r"(?i)\.\w+(\.gz)?$", "", path.relative_to(folder).as_posix())
        elif is_present or (selection.recognised([name]) and not is_log):
            return table.text(table.require(name, "joining it to the other files of its folder"))
        return arrow.take(arrow.strings([filler]), np.zeros(table.rows, np.int32))

    def locate(row: int) -> str:
        file = int(np.searchsorted(starts, row, "right")) - 1
        return tables[file].place(row - starts[file])

    columns = {
        name: pa.concat_arrays([part(*pair, name) for pair in zip(tables, files, strict=True)])
        for name in names.values()
    }
    whole = Table(folder, columns, int(starts[-1]), locate)
    whole.format, whole.is_folder = first.format, True
    whole.log = Log.merged([table.log for table in tables if table.log]) if is_log else None
    whole.cautions = [caution for table in tables for caution in table.cautions]
    return whole
