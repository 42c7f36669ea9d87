"""A folder's data files, and the one table that several files make."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

import numpy as np
import pyarrow as pa

from evalaudit import limits
from evalaudit.errors import InputError, first_few
from evalaudit.io import arrow
from evalaudit.io.arrow import Column
from evalaudit.io.formats.registry import LESSER_SUFFIXES, data_suffixes
from evalaudit.io.ledger import Ledger
from evalaudit.io.log import Log
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.table import FILE, Table, key
from evalaudit.io.tools import registry

# How our own JSON report, CSV reports and list of flips begin.
_OWN_REPORT = re.compile(
    rb'\{\s*"schema_version": \d+,\s*"command"|kind,(by,value,)?(name|baseline),|'
    rb"n,clusters,half_width,|name,status,message\b|id,change,baseline,candidate,metric,"
)


class Listing(NamedTuple):
    """`remarks` name the files that are not read."""

    files: list[Path]
    remarks: list[str]


def visible_files(folder: str) -> list[Path]:
    """Links are followed, and a folder that two paths lead to is listed once."""

    def refuse(error: OSError) -> NoReturn:
        raise InputError(f"Cannot read the folder {error.filename}: {error.strerror}.")

    def walk() -> Iterator[Path]:
        seen = set()
        for parent, children, names in os.walk(folder, onerror=refuse, followlinks=True):
            if (real := os.path.realpath(parent)) in seen:
                children.clear()
                continue
            seen.add(real)
            children[:] = sorted(name for name in children if not name.startswith("."))
            yield from (Path(parent, name) for name in names if not name.startswith((".", "~$")))

    paths = sorted(walk())
    if broken := next((path for path in paths if not path.exists()), None):
        raise InputError(f"{broken} is a link that leads nowhere. Repair it, or remove it.")
    return [path for path in paths if path.is_file()]


def _is_own_report(path: Path) -> bool:
    try:
        return _OWN_REPORT.match(Source(str(path)).head(100)) is not None
    except OSError:
        return False  # reading it as data names the cause


def data_files(folder: str) -> Listing:
    present = visible_files(folder)
    tools = registry.suggested_by({path.name for path in present})
    beside = {path for tool in tools for path in tool.side_files(present)}
    present, suffixes = [path for path in present if path not in beside], data_suffixes()
    files = [path for path in present if Source(path.name).suffix in suffixes]
    # Beside any JSON Lines, a file that is named as lm-eval names its totals is a summary.
    if any(path.name.endswith(".jsonl") for path in files):
        from evalaudit.io.tools.lm_eval_results import is_results_file

        files = [path for path in files if not is_results_file(path)]
    files = [path for path in files if not _is_own_report(path)]
    # Beside tables, these are settings, embeddings, notes and logs.
    for suffix in LESSER_SUFFIXES:
        files = [path for path in files if path.suffix != suffix] or files
    if not files:
        raise InputError(f"The folder {folder} has no data files ({', '.join(sorted(suffixes))}).")
    limits.GROUPS.check(len(files), "Join its files into one.", folder)
    unread = [path.relative_to(folder).as_posix() for path in sorted(set(present) - set(files))]
    return Listing(files, [f"{folder}: not read as data: {first_few(unread)}"] if unread else [])


def inputs_in(folder: str) -> Listing:
    """Each data file, or the folder itself if its files mean something only together."""
    present = visible_files(folder)
    tools = registry.suggested_by({path.name for path in present})
    is_whole = any(tool.is_one_input(present) for tool in tools)
    return Listing([Path(folder)], []) if is_whole else data_files(folder)


def stems(folder: str, files: Sequence[Path]) -> list[str]:
    """Each file's path in the folder, without its suffix unless that alone tells it apart."""
    paths = [path.relative_to(folder).as_posix() for path in files]
    short = [re.sub(r"(?i)\.\w+(\.gz)?$", "", path) for path in paths]
    uses = Counter(short)
    return [stem if uses[stem] == 1 else path for stem, path in zip(short, paths, strict=True)]


def stacked(
    name: str, tables: Sequence[Table], titles: Sequence[str], selection: Selection
) -> Table:
    """One table, with each part's title in the column FILE."""
    first, is_log = tables[0], tables[0].log is not None
    if any(table.format != first.format for table in tables):
        raise InputError(f"{name} mixes kinds of file. Give it one tool's output.")
    names = {key(column): column for table in reversed(tables) for column in table.columns}
    # A column that only some files kept in memory would look blank in the others.
    for table in tables:
        for unread in set(map(key, table.header)) - set(map(key, table.columns)):
            if not selection.recognised([unread]):
                names.pop(unread, None)
    starts = np.cumsum([0, *(table.rows for table in tables)])

    def part(table: Table, title: str, column: str) -> Column:
        def filled(text: str) -> Column:
            return arrow.take(arrow.strings([text]), np.zeros(table.rows, np.int32))

        if column == FILE:
            within = [table.text(FILE)] if FILE in table.columns else []
            return arrow.concatenated([filled(title), *within])
        if key(column) in map(key, table.columns) or (
            selection.recognised([column]) and not is_log
        ):
            return table.text(table.require(column, f"joining it to the other files of {name}"))
        return filled("")

    def locate(row: int) -> str:
        file = int(np.searchsorted(starts, row, "right")) - 1
        return tables[file].place(row - starts[file])

    columns = {
        column: pa.concat_arrays([part(*pair, column) for pair in zip(tables, titles, strict=True)])
        for column in dict.fromkeys([*names.values(), FILE])
    }
    header = [column for table in tables for column in table.header if column != FILE]
    whole = Table(name, columns, int(starts[-1]), locate, list(dict.fromkeys(header)))
    whole.ledger = Ledger(name, whole.rows, sum((t.ledger.left_out() for t in tables), Counter()))
    whole.format, whole.decimal, whole.separator = first.format, first.decimal, first.separator
    whole.is_folder = any(table.is_folder for table in tables)
    whole.log = Log.merged([table.log for table in tables if table.log]) if is_log else None
    whole.cautions = [caution for table in tables for caution in table.cautions]
    whole.remarks = list(dict.fromkeys(remark for table in tables for remark in table.remarks))[:5]
    return whole
