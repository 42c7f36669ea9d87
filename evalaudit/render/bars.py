"""Intervals drawn in characters, with the axes that they stand on."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from evalaudit.render.grids import Axis, Span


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


def scale_key(axis: Axis) -> tuple[bool, str]:
    """Rates share a scale. Any other metric has its own."""
    return axis.zero, "" if axis.units.is_rate else axis.units.name


class Scale:
    """Where numbers fall in `width` columns. One that `is_centred` has zero in the middle."""

    def __init__(
        self, bars: Sequence[tuple[Axis, Span | None]], width: int, is_centred: bool = False
    ) -> None:
        self.units, self.zero, _ = bars[0][0]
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
