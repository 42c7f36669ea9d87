"""Excel workbooks."""

import zipfile
from datetime import date

from python_calamine import CalamineError, CalamineWorkbook

from evalaudit import limits
from evalaudit.errors import InputError, first_few, quote
from evalaudit.io.formats.grid import Record, find_layout, from_records, tidy
from evalaudit.io.selection import PREVIEW_ROWS, Selection
from evalaudit.io.source import Source
from evalaudit.io.table import Table


def read_workbook(source: Source, selection: Selection) -> Table:
    wanted = selection.sources.sheet
    with source.open() as stream:
        size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
        limits.UNPACKED_BYTES.check(size, "Save it as CSV.", source.name)
        stream.seek(0)
        try:
            book = CalamineWorkbook.from_filelike(stream)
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
        records = [Record(row, row, list(map(_text, cells))) for row, cells in enumerate(grid, 1)]
        if layout := find_layout(records[:PREVIEW_ROWS], selection):
            sheets.append((name, layout, records[layout.header.line :]))
    sheets = [sheet for sheet in sheets if sheet[1].fit[0]] or sheets
    if not sheets:
        raise InputError(f"{source.name} is empty. It needs a header and a row for each example.")
    if len(sheets) > 1:
        listed = first_few(sheet[0] for sheet in sheets)
        raise InputError(f"{source.name} has data on the sheets {listed}. Pick one with --sheet.")
    name, layout, records = sheets[0]
    table = from_records(source.name, "row", records, layout, layout.choose(selection, source.name))
    table.remarks += [f"{source.name}: sheet {quote(name)}"] * (len(grids) > 1)
    return tidy(table, layout)


def refuse_old(source: Source, _: Selection) -> Table:
    raise InputError(f"{source.name} is an old or locked workbook. Save it as .xlsx or CSV.")


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, date) else str(cell)
