"""A report for the terminal, whole at 80 columns, when piped, and without colour."""

from __future__ import annotations

import math
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from evalaudit.render import layout
from evalaudit.render.gate_table import gate_grid, headline
from evalaudit.render.grids import TONED_COLUMNS, WORD_COLUMNS, Grid, Row
from evalaudit.render.terminal_table import GAP, Column, Line, table_lines
from evalaudit.render.text import harmless
from evalaudit.results.types import Result

STYLES = {
    **dict.fromkeys(["better", "pass", "ok", "significant"], "green"),
    **dict.fromkeys(["worse", "fail", "problem"], "red"),
    **dict.fromkeys(["inconclusive", "note"], "yellow"),
    **dict.fromkeys(["equivalent", "higher", "lower"], "cyan"),
    "skipped": "dim",
    "header": "dim",
    "chosen": "bold",
}
PLAIN_WIDTH = 80
NARROWEST_BAR, WIDEST_BAR, WIDEST_TEXT = 17, 48, 100
INDENT = "  "
# The line, its two ends, the estimate, zero, zero inside the line, and a margin.
GLYPHS, PLAIN_GLYPHS = "─├┤●│┼┊", "-[]o|+:"


def report(result: Result, width: int, can_draw: bool) -> Text:
    """`can_draw` is whether the terminal has box-drawing characters."""
    page = Text()

    def say(text: str, style: str = "", indent: str = "") -> None:
        page.append("\n".join(_wrapped(text, min(width, WIDEST_TEXT), indent)) + "\n", style)

    def show(grid: Grid, style: str) -> None:
        say(grid.title, style)
        for line in _grid_lines(grid, width, GLYPHS if can_draw else PLAIN_GLYPHS):
            page.append_tokens([*line, ("\n", "")])
        if grid.footnote:
            say(grid.footnote, "dim")
        page.append("\n")

    if context := layout.context(result):
        say(context, "dim")
        page.append("\n")
    if result.gate is not None:
        show(gate_grid(result), f"bold {STYLES[result.gate.outcome]}")
        for reason in result.gate.reasons:
            say(reason, indent=INDENT)
        page.append("\n")
    for grid in layout.grids(result):
        show(grid, "bold")
    for place, sentence in enumerate(result.summary):
        say(sentence, "" if place else "bold")
    for code, message in layout.shown_warnings(result):
        page.append("\n")
        say(f"warning [{code}]: {message}", "yellow", INDENT)
    if result.gate is not None:
        # The end of a CI log is what people see first.
        page.append("\n")
        say(f"{headline(result)}.", f"bold {STYLES[result.gate.outcome]}")
    return page


def plain_report(result: Result) -> str:
    """For print(), which adds the last newline and fails on characters that stdout lacks."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return report(result, PLAIN_WIDTH, encoding.lower().startswith("utf")).plain.rstrip("\n")


def _wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """Never within a word, so that a long name stays whole."""
    return textwrap.wrap(
        harmless(text),
        width,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _grid_lines(grid: Grid, width: int, glyphs: str) -> Iterator[Line]:
    """The bars go beside the figures where they fit, and else under them."""
    rows = [
        Row(list(map(harmless, row.cells)), row.span, row.tone)
        for row in [Row(grid.header, tone="header"), *grid.rows]
    ]
    widths = [
        max(map(cell_len, column)) for column in zip(*(row.cells for row in rows), strict=True)
    ]
    spare = width - sum(widths) - GAP * len(widths)
    has_bars = any(row.span and row.span[1] is not None for row in rows)
    if has_bars and spare >= NARROWEST_BAR:
        yield from _table(rows, widths, _bars(grid, min(spare, WIDEST_BAR), glyphs))
        return
    if grid.folds:
        yield from _folded(rows, widths, width)
        return
    name_width, excess = min(widths[0], width // 2), max(-spare - GAP, 0)
    if grid.header[-1] == "finding":
        rows = list(_with_last_cell_wrapped(rows, widths[-1] - excess))
        widths[-1] = max(cell_len(row.cells[-1]) for row in rows)
    else:
        widths[0] = max(widths[0] - excess, 0)
    yield from _table(rows, widths)
    if has_bars:
        names = [Row([""], tone="header"), *(Row(row.cells[:1], tone=row.tone) for row in rows[1:])]
        bars = _bars(grid, min(width - name_width - GAP, WIDEST_BAR), glyphs)
        yield from _table(names, [name_width], bars)


def _folded(rows: list[Row], widths: list[int], width: int) -> Iterator[Line]:
    name_width, blocks, room = min(widths[0], width // 2), list[list[int]](), 0
    for place in range(1, len(widths)):
        if room < widths[place] + GAP:
            blocks.append([])
            room = width - name_width
        blocks[-1].append(place)
        room -= widths[place] + GAP
    for block in blocks:
        if block is not blocks[0]:
            yield []
        cut = [row._replace(cells=[row.cells[place] for place in (0, *block)]) for row in rows]
        yield from _table(cut, [name_width, *(widths[place] for place in block)])


def _with_last_cell_wrapped(rows: list[Row], width: int) -> Iterator[Row]:
    for row in rows:
        *others, last = row.cells
        first, *rest = _wrapped(last, width)
        yield row._replace(cells=[*others, first])
        yield from (Row([""] * len(others) + [line]) for line in rest)


def _table(rows: list[Row], widths: list[int], bars: Sequence[str] = ()) -> Iterator[Line]:
    """The first row is the header. A name too long for its column gets a line to itself."""
    tones = [STYLES.get(row.tone, "") for row in rows]
    whole_rows = [STYLES[row.tone] if row.tone in ("header", "chosen") else "" for row in rows]
    names = [row.cells[0] for row in rows]
    fitting = [name if cell_len(name) <= widths[0] else "" for name in names]
    columns = [Column(fitting, whole_rows, widths[0])]
    for place, heading in enumerate(rows[0].cells[1:], 1):
        styles = tones if heading in TONED_COLUMNS else whole_rows
        cells = [row.cells[place] for row in rows]
        columns.append(Column(cells, styles, widths[place], heading not in WORD_COLUMNS))
    if bars:
        columns.append(Column(bars, tones, max(map(cell_len, bars))))
    lines = table_lines(columns)
    for name, shown, style, line in zip(names, fitting, whole_rows, lines, strict=True):
        if name != shown:
            yield [(name.rstrip(), style)]
        yield line


def _bars(grid: Grid, width: int, glyphs: str) -> list[str]:
    """The axis, and then a bar for each row."""
    assert grid.units is not None
    rows = grid.rows
    points = [at for row in rows for at in row.span or () if at is not None]
    points += [*grid.marks, 0.0] if grid.zero else grid.marks
    low, high = min(points), max(points)
    # Putting zero exactly on a column can take one column more.
    step = (high - low) / (width - 2 if grid.zero else width - 1) or 1.0
    start = -math.ceil(-low / step - 1e-9) * step if grid.zero else low

    def place(at: float) -> int:
        column, zero = round((at - start) / step), round(-start / step)
        # An end that is clear of zero must not be drawn on it.
        if grid.zero and column == zero and at:
            column += 1 if at > 0 else -1
        return min(max(column, 0), width - 1)

    digits = grid.units.digits(low, high)
    left, right = (grid.units.number(at, digits, grid.zero) for at in (low, high))
    axis = list(f"{left}{right:>{width - len(left)}}")
    if grid.zero and len(left) < place(0) < width - len(right) - 1:
        axis[place(0)] = "0"
    return ["".join(axis), *(_bar(row, grid, place, width, glyphs) for row in rows)]


def _bar(row: Row, grid: Grid, place: Callable[[float], int], width: int, glyphs: str) -> str:
    line, left, right, dot, zero, crossing, mark = list(glyphs)
    cells = [" "] * width
    low, estimate, high = row.span or (None, None, None)
    if low is not None or high is not None:
        first, last = 0 if low is None else place(low), width - 1 if high is None else place(high)
        cells[first : last + 1] = line * (last - first + 1)
        cells[first], cells[last] = line if low is None else left, line if high is None else right
    for at in grid.marks:
        cells[place(at)] = mark if cells[place(at)] in (" ", line) else cells[place(at)]
    if grid.zero:
        cells[place(0)] = zero if cells[place(0)] in (" ", mark) else crossing
    if estimate is not None:
        cells[place(estimate)] = dot
    return "".join(cells)
