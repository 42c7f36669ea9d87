"""Finding the table in a grid of cells: under any title, and above any totals."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from evalaudit.cautions import caution
from evalaudit.errors import InputError, counted, first_few
from evalaudit.io import arrow
from evalaudit.io.table import PADDING, Table, column_names, key
from evalaudit.io.values import parse_numbers
from evalaudit.reading.selection import Selection

LONGEST_PREAMBLE = 50
LONGEST_FOOTER = 12
_STATISTICS: dict[str, Callable[..., object]] = {
    r"(grand |sub)?totals?|sum|summe|gesamt": np.nansum,
    r"mean|average|avg|overall|all": np.nanmean,
    r"median": np.nanmedian,
    r"min|minimum": np.nanmin,
    r"max|maximum": np.nanmax,
    r"std|sd|stdev|std\.? ?dev|standard deviation": lambda values: np.nanstd(values, ddof=1),
}
_SUMMARY = re.compile(f"(?i)({'|'.join(_STATISTICS)})[.:]?")


class Record(NamedTuple):
    """A row of cells, and the lines on which it starts and ends."""

    line: int
    last_line: int
    cells: list[str]

    @property
    def is_blank(self) -> bool:
        text = "".join(self.cells).strip(PADDING)
        return not text or (text.startswith("```") and len(self.cells) == 1)


class Layout(NamedTuple):
    """`fit` ranks the ways of reading one file."""

    header: Record
    names: list[str]
    preview: list[list[str]]
    fit: tuple[int, float, int]

    def choose(self, selection: Selection, file: str) -> list[int]:
        def values(place: int) -> list[str]:
            return [cells[place] for cells in self.preview if place < len(cells)]

        return selection.choose(self.names, values, file)


def find_layout(records: Iterable[Record], selection: Selection) -> Layout | None:
    """The header is the first row to name most columns of use, or else the first full one."""
    filled = [record for record in records if not record.is_blank]
    if not filled:
        return None

    def width(record: Record) -> int:
        return sum(bool(cell.strip()) for cell in record.cells)

    usual = Counter(map(width, filled)).most_common(1)[0][0]
    place, best = 0, (-1, False)
    for candidate, record in enumerate(filled[:LONGEST_PREAMBLE]):
        known = selection.recognised(record.cells)
        merit = known, width(record) >= max(usual - 1, min(usual, 2))
        # Under a plausible header, one cell such as `pass` is data and not a better header.
        if merit > best and (known > 1 or not best[1] or width(record) > width(filled[place])):
            place, best = candidate, merit
    header, rows = filled[place], [record.cells for record in filled[place + 1 :]]
    even = sum(len(cells) == len(header.cells) for cells in rows) / max(len(rows), 1)
    return Layout(header, column_names(header.cells), rows, (best[0], even, len(header.cells)))


def cells_of(record: Record, layout: Layout, place: str) -> list[str]:
    width = len(layout.names)
    named = max((p for p, cell in enumerate(layout.header.cells, 1) if cell.strip()), default=1)
    if len(record.cells) < named or any(cell.strip() for cell in record.cells[width:]):
        raise InputError(
            f"{place} {record.line}: this row has {counted(len(record.cells), 'cell')}, and the "
            f"header has {width}. Quote any cell that holds the separator, and complete or remove "
            "a row that was cut short."
        )
    return record.cells + [""] * (width - len(record.cells))


def from_records(
    name: str, noun: str, records: Iterable[Record], layout: Layout, chosen: Sequence[int]
) -> Table:
    """`records` are those after the header."""
    columns: list[list[str]] = [[] for _ in chosen]
    lines: list[int] = []
    gaps: list[Record] = []
    width, place = len(layout.names), f"{name}, {noun}"
    for record in records:
        if record.is_blank:
            # With one column, an empty line between rows is an empty cell.
            gaps += [record._replace(cells=[""])] * (width == 1 and bool(lines))
            continue
        for row in [*gaps, record]:
            cells = row.cells if len(row.cells) == width else cells_of(row, layout, place)
            lines.append(row.line)
            for column, index in zip(columns, chosen, strict=True):
                column.append(cells[index])
        gaps = []
    named = {layout.names[i]: arrow.strings(c) for i, c in zip(chosen, columns, strict=True)}
    numbers = np.array(lines)
    return Table(name, named, len(lines), lambda row: f"{place} {numbers[row]}", layout.names)


def tidy(table: Table, layout: Layout) -> Table:
    """Leave out repeats of the header, a rule under it, and summary rows, and say so."""
    if layout.header.line > 1:
        table.remarks.append(f"{table.name}: the header is on line {layout.header.line}")
    named = [name for name in table.columns if not name.startswith("(")]
    if not named or not table.rows:
        return table
    skipped = np.ones(table.rows, bool)
    for name in named:
        if skipped.any():
            skipped &= arrow.is_in(table.text(name), arrow.strings([name]))
    if len(named) == 1 and key(named[0]) in ("correct", "pass", "passed", "resolved", "success"):
        skipped[:] = False  # these are also words for a right answer
    skipped[0] |= all(re.fullmatch(":?-{3,}:?", table.cell(name, 0)) for name in named)
    skipped[table.rows - _summary_rows(table) :] = True
    if not skipped.any():
        return table
    rows = np.flatnonzero(skipped)
    first_cells = (table.cell(next(iter(table.columns)), row) for row in rows.tolist())
    message = (
        f"{table.place(rows[0])}: left out {counted(len(rows), 'row')} of headings or summary "
        f"figures ({first_few(first_cells)}). Rename a row that is real data."
    )
    table.cautions.append(caution("rows-skipped", message, rows=len(rows)))
    return table.take(np.flatnonzero(~skipped))


def _summary_rows(table: Table) -> int:
    """How many of the last rows are totals or averages of the others."""
    for name in table.columns:
        count = 0
        while count < min(LONGEST_FOOTER, table.rows - 1) and _SUMMARY.fullmatch(
            table.cell(name, table.rows - 1 - count)
        ):
            count += 1
        if count and _looks_like_summary(table, name, table.rows - count):
            return count
    return 0


def _looks_like_summary(table: Table, name: str, start: int) -> bool:
    """A row named `sum` or a label `average` may be real, so the word alone is not enough."""
    word, above = table.cell(name, start), table.text(name).slice(0, start)
    if arrow.is_in(above, arrow.strings([word])).any():
        return False
    if start > 1 and arrow.matches(above, r"\d").all():
        return True
    statistic = next(f for words, f in _STATISTICS.items() if re.match(f"(?i){words}", word))
    for other in table.columns:
        blank = arrow.is_blank(table.text(other))
        values = parse_numbers(table.columns[other]).numbers
        known = values[:start][~np.isnan(values[:start])]
        if blank[start] and not blank[:start].any() and not len(known):
            return True
        if len(set(known.tolist())) > 1:
            figures = np.array([statistic(known), known.mean()])
            if values[start] not in (0, 1) and np.isclose(values[start], figures, 5e-3).any():
                return True
    return False
