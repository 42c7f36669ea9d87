"""Intervals drawn in characters, with the axes that they stand on."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from evalaudit.render.grids import Axis, Grid, Row, Span


class Glyphs(NamedTuple):
    line: str
    left: str
    right: str
    dot: str
    zero: str
    crossing: str
    mark: str
    cut: str


BOXES, PLAIN = Glyphs._make("─├┤●│┼┊…"), Glyphs._make([*"-[]o|+:", "..."])


class Sharing(NamedTuple):
    """The rows that each scale serves, and what a reader must know about the scales."""

    rows: list[list[tuple[Axis, Row]]]
    is_centred: bool = False
    note: str = ""


def sharing_of(grid: Grid) -> Sharing:
    """Rates share a scale, and any other metric has its own, if there is room to label each."""
    found: dict[tuple[bool, str], list[tuple[Axis, Row]]] = {}
    for row in grid.rows:
        if axis := grid.axis_of(row):
            key = axis.zero, "" if axis.units.is_rate else axis.units.name
            found.setdefault(key, []).append((axis, row))
    scales = [rows for rows in found.values() if any(_estimate(r) is not None for _, r in rows)]
    if len(scales) <= 1 or any(len(row.path) > 1 for row in grid.rows):
        return Sharing(scales)
    # Each row is a metric, so no line is free for an axis.
    if grid.zero:
        has_rates = len(found.get((True, ""), ())) > 1
        return Sharing(
            scales, True, f"Each bar has its own scale{', but rates share one' * has_rates}."
        )
    return _of_like_size([own for rows in scales for own in rows])


def _estimate(row: Row) -> float | None:
    return row.span[1] if row.span else None


def _of_like_size(rows: list[tuple[Axis, Row]]) -> Sharing:
    """A lone score would only fill its scale, so the scores of the commonest size share one."""
    sizes: dict[int, list[tuple[Axis, Row]]] = {}
    for axis, row in rows:
        power = math.ceil(math.log10(max(abs(_estimate(row) or 0), 1)))
        sizes.setdefault(power, []).append((axis, row))
    alike = max(sizes.values(), key=len)
    if len(alike) == 1:
        return Sharing([])
    return Sharing([alike], note="Scores of other sizes have no bar." * (len(sizes) > 1))


class Scale:
    """Where numbers fall in `width` columns. One that `is_centred` has zero in the middle."""

    def __init__(
        self, bars: Sequence[tuple[Axis, Span | None]], width: int, is_centred: bool = False
    ) -> None:
        # The axis is in percent only if every bar is.
        self.units, self.zero, _ = min(
            (axis for axis, _ in bars), key=lambda own: own.units.is_rate
        )
        points = [
            at for axis, span in bars for at in (*axis.marks, *(span or ())) if at is not None
        ]
        points += [0.0] if self.zero or not points else []
        self.low, self.high, self.width = min(points), max(points), width
        if is_centred:
            self.high = max(self.high, -self.low) or 1.0
            self.low = -self.high
        self.is_centred = is_centred
        # Putting zero exactly on a column can take one column more.
        self.step = (self.high - self.low) / (width - 1 - self.zero) or 1.0
        self.start = self.low
        if self.zero:
            self.start = -math.ceil(-self.low / self.step - 1e-9) * self.step

    def place(self, at: float) -> int:
        column, zero = round((at - self.start) / self.step), round(-self.start / self.step)
        # An end that is clear of zero must not be drawn on it.
        if self.zero and column == zero and at:
            column += 1 if at > 0 else -1
        return min(max(column, 0), self.width - 1)

    def labels(self) -> str:
        if self.is_centred:
            return " " * self.place(0) + "0"
        for digits in range(self.units.digits(self.low, self.high), -1, -1)[:3]:
            left, right = (self.units.number(at, digits, self.zero) for at in (self.low, self.high))
            if len(left) + len(right) < self.width:
                axis = list(f"{left}{right:>{self.width - len(left)}}")
                if self.zero and len(left) < self.place(0) < self.width - len(right) - 1:
                    axis[self.place(0)] = "0"
                return "".join(axis)
        return " " * self.place(0) + "0" if self.zero else ""

    def bar(self, span: Span | None, marks: Sequence[float], glyphs: Glyphs) -> str:
        cells, place = [" "] * self.width, self.place
        low, estimate, high = span or (None, None, None)
        if low is not None or high is not None:
            first = 0 if low is None else place(low)
            last = self.width - 1 if high is None else place(high)
            cells[first : last + 1] = glyphs.line * (last - first + 1)
            cells[first] = glyphs.line if low is None else glyphs.left
            cells[last] = glyphs.line if high is None else glyphs.right
        for at in marks:
            if cells[place(at)] in (" ", glyphs.line):
                cells[place(at)] = glyphs.mark
        if self.zero:
            is_clear = cells[place(0)] in (" ", glyphs.mark)
            cells[place(0)] = glyphs.zero if is_clear else glyphs.crossing
        if estimate is not None:
            cells[place(estimate)] = glyphs.dot
        return "".join(cells)
