"""Excel workbooks."""

import zipfile
import zlib
from collections.abc import Sequence
from datetime import date
from itertools import takewhile

from python_calamine import CalamineError, CalamineWorkbook

from evalaudit import limits
from evalaudit.errors import InputError, first_few, quote
from evalaudit.io.formats.grid import Layout, Record, find_layout, from_records, tidy
from evalaudit.io.formats.sparse_sheets import compacted
from evalaudit.io.selection import PREVIEW_ROWS, Selection
from evalaudit.io.source import Source
from evalaudit.io.table import Table, column_names


def read_workbook(source: Source, selection: Selection) -> Table:
    wanted = selection.sources.sheet
    with source.open() as stream:
        archive = zipfile.ZipFile(stream)
        size = sum(member.file_size for member in archive.infolist())
        limits.UNPACKED_BYTES.check(size, "Save it as CSV.", source.name)
        try:
            compact = compacted(archive)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            compact = None  # Calamine names the damage, if it is in a part that matters
        stream.seek(0)
        try:
            book = CalamineWorkbook.from_filelike(compact.book if compact else stream)
            names = [name for name in book.sheet_names if wanted in (None, name)]
            found = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            grids = {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in found}
        except CalamineError as error:
            raise InputError(
                f"{source.name} cannot be read as a workbook ({error}). Save it as CSV."
            ) from None
    if not names:
        raise InputError(
            f"{source.name} has no sheet {quote(wanted)}, only {first_few(book.sheet_names)}."
        )
    sheets = []
    for name, grid in grids.items():
        records = _records(grid, compact.rows if compact else range(1, len(grid) + 1))
        if layout := find_layout(takewhile(lambda r: r.line <= PREVIEW_ROWS, records), selection):
            layout = _renumbered(layout, compact.columns) if compact else layout
            sheets.append((name, layout, [r for r in records if r.line > layout.header.line]))
    sheets = [sheet for sheet in sheets if sheet[1].fit.known_names] or sheets
    if not sheets:
        raise InputError(f"{source.name} is empty. It needs a header and a row for each example.")
    if len(sheets) > 1:
        listed = first_few(sheet[0] for sheet in sheets)
        raise InputError(f"{source.name} has data on the sheets {listed}. Pick one with --sheet.")
    name, layout, records = sheets[0]
    table = from_records(source.name, "row", records, layout, layout.choose(selection, source.name))
    table.remarks += [f"{source.name}: sheet {quote(name)}"] * (len(grids) > 1)
    return tidy(table, layout)


def _records(grid: Sequence[Sequence[object]], numbers: Sequence[int]) -> list[Record]:
    rows = {number: list(map(_text, cells)) for number, cells in zip(numbers, grid, strict=False)}
    if grid and len(grid[0]) == 1:
        # With one column, an empty row is an empty cell, so each one counts.
        rows = {number: rows.get(number, [""]) for number in range(1, max(rows) + 1)}
    return [Record(number, number, cells) for number, cells in rows.items()]


def _renumbered(layout: Layout, numbers: Sequence[int]) -> Layout:
    """Columns with no name go by their place in the sheet as it was saved."""
    cells = dict(zip(numbers, layout.header.cells, strict=False))
    names = column_names(cells.get(number, "") for number in range(1, max(cells) + 1))
    return layout._replace(names=[names[number - 1] for number in cells])


def refuse_old(source: Source, _: Selection) -> Table:
    raise InputError(f"{source.name} is an old or locked workbook. Save it as .xlsx or CSV.")


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, date) else str(cell)
