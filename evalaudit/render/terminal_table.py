"""Columns of text, set side by side in a rich table."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Table

GAP = 2
Line = list[tuple[str, Style | str | None]]  # pieces of text, each with its style


class Column(NamedTuple):
    """Each of the `cells` is one line that fits the `width`, and has one of the `styles`."""

    cells: Sequence[str]
    styles: Sequence[str]
    width: int
    is_numeric: bool = False


def table_lines(columns: Sequence[Column]) -> list[Line]:
    """A line for each row, with no trailing spaces."""
    table = Table.grid()
    for column in columns:
        table.add_column(width=column.width + GAP)
    table.add_row(*map(_one_cell, columns))
    # The console is as wide as the table, so that rich never folds or cuts a name.
    width = sum(column.width + GAP for column in columns)
    console = Console(width=width, height=1, force_jupyter=False, legacy_windows=False)
    return [_stripped(line) for line in Segment.split_lines(console.render(table))]


def _one_cell(column: Column) -> Segments:
    """A whole column as finished lines: rich takes seconds to wrap thousands of cells."""
    cells = column.cells
    if column.is_numeric:
        cells = [" " * (column.width - cell_len(cell)) + cell for cell in cells]
    styles = {name: Style.parse(name) for name in set(column.styles) if name}
    pieces = zip(cells, column.styles, strict=True)
    return Segments([Segment(cell, styles.get(name)) for cell, name in pieces], new_lines=True)


def _stripped(segments: list[Segment]) -> Line:
    line: Line = [(segment.text, segment.style) for segment in segments]
    while line:
        text, style = line.pop()
        if text := text.rstrip():
            return [*line, (text, style)]
    return line
