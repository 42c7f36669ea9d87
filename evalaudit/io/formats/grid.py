"""Finding the table in a grid of cells: under any title, and without repeats of its header."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from evalaudit.errors import InputError, counted
from evalaudit.io import arrow, values
from evalaudit.io.selection import Selection
from evalaudit.io.summary_rows import without_rows
from evalaudit.io.table import PADDING, Table, column_names, key

LONGEST_PREAMBLE = 50
# So many rows like the data, above a header, are a table's own rows and not its title.
FEWEST_DATA_ROWS = 3
LONGEST_FOOTER = 60
MOSTLY_EVEN = 0.75
_FOOTER_TITLE = re.compile(
    r"(?i)\W*(\w+ ){0,2}(summary|totals?|overall|averages?|avg|mean|accuracy|correct|metrics?|"
    r"statistics|aggregates?)\b( \w+){0,3}\W*(: ?[\d.%/ ]+)?"
)


class Record(NamedTuple):
    """A row of cells, and the lines on which it starts and ends."""

    line: int
    last_line: int
    cells: list[str]

    @property
    def width(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def is_blank(self) -> bool:
        text = "".join(self.cells).strip(PADDING)
        return not text or (text.startswith("```") and len(self.cells) == 1)


class Fit(NamedTuple):
    """It ranks the ways of reading one file, by its fields in this order."""

    is_table: bool
    known_names: int
    share_even: float
    columns: int


class Layout(NamedTuple):
    header: Record
    names: list[str]
    preview: list[list[str]]
    fit: Fit

    def choose(self, selection: Selection, file: str) -> list[int]:
        def first_cells(place: int) -> list[str]:
            return [cells[place] for cells in self.preview if place < len(cells)]

        return selection.choose(self.names, first_cells, file)


def find_layout(records: Iterable[Record], selection: Selection) -> Layout | None:
    """The header is the row above the data: the first full row, unless that is a title."""
    filled = [record for record in records if not record.is_blank]
    if not filled:
        return None

    usual = Counter(record.width for record in filled).most_common(1)[0][0]
    place, best = 0, (-1, False)
    for candidate, record in enumerate(filled[:LONGEST_PREAMBLE]):
        known = selection.recognised(record.cells)
        merit = known, record.width >= max(usual - 1, min(usual, 2))
        if merit > best and (
            not best[1] or _is_header_under_a_title(filled, place, candidate, known)
        ):
            place, best = candidate, merit
    header, rows = filled[place], [record.cells for record in filled[place + 1 :]]
    even = sum(len(cells) == len(header.cells) for cells in rows) / max(len(rows), 1)
    # Inside a long quoted cell, a line that says `Answer` looks like a header of one column.
    is_table = place == 0 and len(header.cells) > 2 and even >= MOSTLY_EVEN
    fit = Fit(is_table, best[0], even, len(header.cells))
    return Layout(header, column_names(header.cells), rows, fit)


def _shape(cell: str) -> str:
    """One spelling for cells of a kind: `t21` and `t3`, `0.5` and `12`, `pass` and `fail`."""
    text = cell.strip().lower()
    return "(grade)" if values.is_grade_word(text) else re.sub(r"-?\d[\d.,]*", "0", text)


def _is_header_under_a_title(filled: list[Record], title: int, place: int, known: int) -> bool:
    """Whether a later row with more known words is the header, and not a row of data."""
    header = filled[place]
    # A header leaves its first cell blank above an index.
    has_index = len(filled[title].cells) == len(header.cells) > 2 and not filled[title].cells[0]
    if known == 1 and header.width <= filled[title].width + has_index:
        return False
    below = [record.cells for record in filled[place + 1 :] if record.cells != header.cells]
    shapes = [set(map(_shape, filter(None, column))) for column in zip_longest(*below)]

    def like_data(record: Record) -> list[bool]:
        return [_shape(cell) in seen for cell, seen in zip(record.cells, shapes, strict=False)]

    above = [record for record in filled[title:place] if record.width >= header.width]
    if sum(all(like_data(record)) for record in above) >= FEWEST_DATA_ROWS:
        return False
    # A narrower table under a longer one is its summary.
    wider = [record for record in above if record.width > header.width]
    if len(wider) > max(FEWEST_DATA_ROWS, len(below) / 2) and len(filled[title].cells) > 2:
        return False
    if not above:
        return True
    # A header may itself be a word for a grade, as `correct` is, and a title's words are few.
    is_grade = [_shape(cell) == "(grade)" for cell in header.cells]
    alike = [like and not grade for like, grade in zip(like_data(header), is_grade, strict=False)]
    return not any(alike) and known > sum(is_grade)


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


def _before_footer(records: Iterable[Record], width: int, footer: list[Record]) -> Iterator[Record]:
    """All but a last block of figures, which goes in `footer`.

    It follows an empty row, starts with a title such as `Summary`, and has no row like the data.
    """
    fewest, seen, is_after_gap = width, 0, False
    for record in records:
        if not (footer or is_after_gap or record.is_blank):
            seen += 1
            fewest = min(fewest, record.width) if seen <= LONGEST_PREAMBLE else fewest
            yield record
            continue
        is_after_gap = record.is_blank
        is_odd = len(record.cells) != width or record.width < fewest
        first = next(filter(str.strip, record.cells), "")
        is_titled = seen >= FEWEST_DATA_ROWS and bool(_FOOTER_TITLE.fullmatch(first[:200]))
        if (footer or is_titled) and is_odd and len(footer) < LONGEST_FOOTER:
            footer.append(record)
        else:
            yield from (*footer, record)
            footer.clear()


def from_records(
    name: str, noun: str, records: Iterable[Record], layout: Layout, chosen: Sequence[int]
) -> Table:
    """`records` are those after the header."""
    columns: list[list[str]] = [[] for _ in chosen]
    lines: list[int] = []
    gaps: list[Record] = []
    width, place = len(layout.names), f"{name}, {noun}"
    footer: list[Record] = []
    for record in _before_footer(records, width, footer):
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
    body = len(lines)
    for record in (record for record in footer if not record.is_blank):
        lines.append(record.line)
        for column in columns:
            column.append(next(filter(str.strip, record.cells)))
    named = {layout.names[i]: arrow.strings(c) for i, c in zip(chosen, columns, strict=True)}
    numbers = np.array(lines)
    table = Table(name, named, len(lines), lambda row: f"{place} {numbers[row]}", layout.names)
    return without_rows(table, np.arange(len(lines)) >= body)


def tidy(table: Table, layout: Layout) -> Table:
    """Leave out repeats of the header and a rule under it, and say so."""
    if layout.header.line > 1:
        table.remarks.append(f"{table.name}: the header is on line {layout.header.line}")
    named = [name for name in table.columns if not name.startswith("(")]
    if not named or not table.rows:
        return table
    skipped = np.ones(table.rows, bool)
    for name in named:
        if skipped.any():
            skipped &= arrow.is_equal(table.text(name), name)
    if len(named) == 1 and key(named[0]) in ("correct", "pass", "passed", "resolved", "success"):
        skipped[:] = False  # these are also words for a right answer
    skipped[0] |= all(re.fullmatch(":?-{3,}:?", table.cell(name, 0)) for name in named)
    return without_rows(table, skipped)
