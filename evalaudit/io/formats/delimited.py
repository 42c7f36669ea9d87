"""CSV and its relatives. Arrow reads a regular file; an irregular one is read row by row."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.csv

from evalaudit import limits
from evalaudit.errors import InputError
from evalaudit.io import arrow
from evalaudit.io.arrow import Column
from evalaudit.io.formats.grid import Layout, Record, find_layout, from_records, tidy
from evalaudit.io.growing import GrowingText
from evalaudit.io.selection import PREVIEW_ROWS, Selection
from evalaudit.io.source import BLOCK, Source
from evalaudit.io.table import Table

SEPARATORS = ",\t;|"
# Each column of each batch takes a step in Python, so this many columns take larger batches.
MANY_COLUMNS = 32


def read_delimited(source: Source, selection: Selection) -> Table:
    separator, layout = sniff(source, selection)
    if "\0" in "".join(layout.header.cells):
        raise InputError(
            f"{source.name} is not text, or is UTF-16 with no byte-order mark. Save it as UTF-8 "
            "CSV."
        )
    chosen = layout.choose(selection, source.name)
    survey = source.survey
    quoted = survey.quotes > 0
    # Every quote must open or close a cell, for Arrow would let a stray one swallow rows.
    regular = survey.quotes % 2 == 0 and survey.outside_quotes <= set(f'{separator}"\r\n'.encode())
    # Tab-separated text is often written with no quoting at all.
    literal_quotes = not regular and separator == "\t"

    def body() -> Iterator[Record]:
        rows = _records(source, separator, literal_quotes)
        return (record for record in rows if record.line > layout.header.last_line)

    def locate(row: int) -> str:
        if survey.lines - layout.header.last_line == rows_read:
            return f"{source.name}, line {layout.header.last_line + 1 + row}"
        filled = (record for record in body() if not record.is_blank)
        return f"{source.name}, line {next(islice(filled, row, None)).line}"

    table = None
    if regular or literal_quotes:
        columns = _read_regular(source, separator, layout, chosen, quoted and regular)
        if columns is not None:
            rows_read = len(columns[0])
            named = dict(zip((layout.names[i] for i in chosen), columns, strict=True))
            table = Table(source.name, named, rows_read, locate, layout.names)
    if table is None or _has_blank_row(table):
        table = from_records(source.name, "line", body(), layout, chosen)
    table.separator = separator
    return tidy(table, layout)


def sniff(source: Source, selection: Selection) -> tuple[str, Layout]:
    """The separator under which the first rows look most like a table."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_BYTES.most))
    lines: list[str] = []
    size = 0
    with source.text() as stream:
        while size < BLOCK and len(lines) < PREVIEW_ROWS and (line := stream.readline(BLOCK)):
            lines.append(line)
            size += len(line)
    readings, start = [], "".join(lines)
    present = [separator for separator in SEPARATORS if separator in start]
    absent = [separator for separator in SEPARATORS if separator not in present]
    for separator in present + absent[:1]:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        records, done = [], 0
        for cells in reader:
            records.append(Record(done + 1, done := reader.line_num, cells))
        if layout := find_layout(records, selection):
            readings.append((separator, layout))
    if not readings:
        raise InputError(f"{source.name} is empty. It needs a header and a row for each example.")
    return max(readings, key=lambda reading: reading[1].fit)


def _read_regular(
    source: Source, separator: str, layout: Layout, chosen: list[int], quoted: bool
) -> list[Column] | None:
    names = [str(place) for place in range(len(layout.names))]
    parse = pyarrow.csv.ParseOptions(
        delimiter=separator,
        quote_char='"' if quoted else False,
        newlines_in_values=quoted,
        ignore_empty_lines=len(names) > 1,
    )
    convert = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(names, arrow.TEXT),
        include_columns=[names[place] for place in chosen],
    )
    together = 1 + len(chosen) // MANY_COLUMNS
    # Arrow holds dozens of blocks ahead, so small ones save memory. But a row must fit in one.
    for size in (BLOCK // 4, BLOCK) if len(chosen) < MANY_COLUMNS else (BLOCK,):
        read = pyarrow.csv.ReadOptions(
            use_threads=False,
            block_size=size,
            skip_rows=layout.header.last_line,
            column_names=names,
        )
        columns = [GrowingText(source.survey.size / size / together) for _ in chosen]
        with suppress(pa.ArrowInvalid):
            batches = pyarrow.csv.open_csv(source.arrow_stream(), read, parse, convert)
            while some := list(islice(batches, together)):
                batch = pa.concat_batches(some) if some[1:] else some[0]
                for column, cells in zip(columns, batch.columns, strict=True):
                    column.append(cells)
            return [column.column() for column in columns]
    return None


def _has_blank_row(table: Table) -> bool:
    blank = np.ones(table.rows, bool)
    for column in table.columns.values():
        blank &= arrow.is_blank(column)
        if not blank.any():
            return False
    return True


def _records(source: Source, separator: str, literal_quotes: bool) -> Iterator[Record]:
    taken: list[str] = []

    def lines() -> Iterator[str]:
        with source.text() as stream:
            while line := stream.readline(limits.ROW_BYTES.most + 1):
                limits.ROW_BYTES.check(len(line), "Shorten it.", f"{source.name}, line {first}")
                taken.append(line)
                yield line
        taken.append("")  # lets a quote that is still open show as a row of several lines

    quoting: Literal[0, 3] = csv.QUOTE_NONE if literal_quotes else csv.QUOTE_MINIMAL
    first = 1
    try:
        for cells in csv.reader(
            lines(), delimiter=separator, skipinitialspace=True, quoting=quoting
        ):
            if len(taken) > 1:
                next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
            yield Record(first, first + len(taken) - 1, cells)
            first += len(taken)
            taken.clear()
    except csv.Error:
        raise InputError(
            f"{source.name}, line {first}: a quote opens here and is not closed at the end of its "
            f"cell, within the limit of {limits.ROW_BYTES.most:,} bytes. Close it, and write a "
            'quote inside a cell as "".'
        ) from None
