"""Fitting a grid to a terminal, with each bar beside its row."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from rich.cells import cell_len

from evalaudit.render.bars import Glyphs, Scale, sharing_of
from evalaudit.render.figure_cells import CHANGES, GATE_NEEDS
from evalaudit.render.grids import (
    ALL,
    PROSE_COLUMNS,
    TONED_COLUMNS,
    WORD_COLUMNS,
    Axis,
    Grid,
    Row,
    Spare,
)
from evalaudit.render.names import shortened
from evalaudit.render.terminal_table import GAP, Column, Line, table_lines
from evalaudit.render.text import harmless
from evalaudit.results.overall_sentences import joined
from evalaudit.results.units import p_stated

STYLES = {
    **dict.fromkeys(["better", "pass", "ok", "significant"], "green"),
    **dict.fromkeys(["worse", "fail", "problem"], "red"),
    **dict.fromkeys(["inconclusive", "note"], "yellow"),
    **dict.fromkeys(["equivalent", "higher", "lower"], "cyan"),
    **dict.fromkeys(["skipped", "baseline", "header"], "dim"),
    **dict.fromkeys(["chosen", "heading"], "bold"),
}
SHORT_WORDS = {"inconclusive": "unclear"}
NARROWEST_BAR, SHORT_BAR, GOOD_BAR, WIDEST_BAR = 9, 12, 17, 48
NARROWEST_NAME, SHORT_NAME, GOOD_NAME = 20, 24, 40
NARROWEST_PROSE, WIDEST_FIGURE = 24, 7
INDENT = "  "
_UNBROKEN = re.compile(r" [<=>] (?=[-+\d])|\[[a-z]\] ")


class _Line(NamedTuple):
    """A row, or with no `row`, the header, a heading or an axis."""

    name: str
    depth: int
    cells: list[str]
    tone: str = ""
    row: Row | None = None
    bar: str = ""


def wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """Never within a word, so that a long name stays whole."""
    # No harmless text holds a NUL, so one can stand for a space that must not break.
    text = _UNBROKEN.sub(lambda match: match[0].replace(" ", "\0"), harmless(text))
    lines = textwrap.wrap(
        text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return [line.replace("\0", " ") for line in lines]


def fitted(grid: Grid, width: int, glyphs: Glyphs) -> tuple[list[Line], list[str]]:
    """The grid's lines, and notes on what they leave out."""
    fit = _Fit(grid, width, glyphs)
    fit.make_room()
    if fit.has_bars and fit.room(NARROWEST_NAME) < NARROWEST_BAR:
        # Very long numbers leave no room for a bar, and they matter more.
        fit = _Fit(grid, width, glyphs, may_draw=False)
        fit.make_room()
    return list(fit.drawn()), fit.notes


def fits(grid: Grid, width: int, glyphs: Glyphs) -> bool:
    """Whether all its columns can stand side by side, if need be with no bars."""
    fit = _Fit(grid, width, glyphs, may_draw=False)
    fit.key_long_headings()
    return fit.room(SHORT_NAME) >= 0


def _tree(grid: Grid) -> Iterator[_Line]:
    """Each name once, with the rows that share it indented below."""
    header = [harmless(cell) for cell in grid.header]
    yield _Line(header[max(len(grid.rows[0].path) - 1, 0) if grid.rows else 0], 0, header, "header")
    above: tuple[str, ...] = ()
    for row in grid.rows:
        path = row.path or (row.cells[0],)
        for depth, name in enumerate(path[:-1]):
            if path[: depth + 1] != above[: depth + 1]:
                yield _Line(harmless(name), depth, [""] * len(header), "heading")
        yield _Line(
            harmless(path[-1]), len(path) - 1, list(map(harmless, row.cells)), row.tone, row
        )
        above = path


class _Fit:
    def __init__(self, grid: Grid, width: int, glyphs: Glyphs, may_draw: bool = True) -> None:
        self.grid, self.width, self.glyphs = grid, width, glyphs
        self.lines, self.notes = list(_tree(grid)), list[str]()
        self.places = list(range(grid.labels, len(grid.header)))
        self.words: dict[str, str] = {}
        self.sharing = sharing_of(grid)
        self.has_bars = may_draw and bool(self.sharing.rows)
        # A long heading has its line to itself anyway.
        named = [own for own in self.lines if own.tone != "heading" or len(own.name) <= SHORT_NAME]
        self.longest_name = max(len(INDENT) * line.depth + cell_len(line.name) for line in named)

    def cells(self, place: int) -> list[str]:
        cells = [line.cells[place] for line in self.lines]
        if self.grid.header[place] in WORD_COLUMNS:
            return [self.words.get(cell, cell) for cell in cells]
        return cells

    def width_of(self, place: int) -> int:
        return max(map(cell_len, self.cells(place)))

    def room(self, name_width: int) -> int:
        """What is left for a bar, beside names of at most this width."""
        figures = sum(self.width_of(place) + GAP for place in self.places)
        return self.width - min(self.longest_name, name_width) - figures - GAP * self.has_bars

    def make_room(self) -> None:
        """Columns with one value go first, since a note can give it."""
        good, least = (GOOD_BAR, SHORT_BAR) if self.has_bars else (0, 0)
        values = {spare: self._only_value(spare) for spare in self.grid.spares}
        if not all(value for spare, value in values.items() if spare.name in CHANGES):
            values |= {spare: "" for spare in values if spare.name in CHANGES}
        free = [spare for spare in values if values[spare]]
        gone: list[Spare] = []

        def drop(spares: Sequence[Spare], name_width: int, bar: int) -> None:
            for spare in spares:
                if spare not in gone and self.room(name_width) < bar:
                    # Either count of changed examples would mislead without the other.
                    names = CHANGES if spare.name in CHANGES else [spare.name]
                    gone.extend(own for own in values if own.name in names)
                    self.places = [at for at in self.places if all(at != o.place for o in gone)]

        drop([*free, *(spare for spare in values if spare.minor)], GOOD_NAME, good)
        if self.room(GOOD_NAME) < least:
            self.words = SHORT_WORDS
        drop(list(values), SHORT_NAME, least)
        self.notes += self._of_columns_gone({spare: values[spare] for spare in sorted(gone)})

    def _of_columns_gone(self, values: dict[Spare, str]) -> Iterator[str]:
        """Nothing is said of what the report gives in words, such as the number of clusters."""
        given = {spare.name: value for spare, value in values.items() if value}
        lost = [spare for spare in values if spare.name not in (*given, "verdict", GATE_NEEDS)]
        verdict = given.pop("verdict", "")
        if stated := [
            _stated(*own) for own in given.items() if own[0] not in ("clusters", GATE_NEEDS)
        ]:
            yield f"{', '.join(stated)}."
        if verdict and sum(row.span is not None for row in self.grid.rows) > 1:
            yield f"Every comparison is {verdict}."
        totals = [row for row in self.grid.rows if ALL in row.cells[: self.grid.labels]]
        if len(totals) == 1:
            counts = {s: totals[0].cells[s.place] for s in lost if s.name in CHANGES}
            if counts and all(counts.values()):
                yield f"Overall, {', '.join(_stated(s.name, n) for s, n in counts.items())}."
                lost = [spare for spare in lost if spare not in counts]
        if lost:
            yield f"A wider terminal also shows {joined([spare.name for spare in lost])}."

    def _only_value(self, spare: Spare) -> str:
        rows = self.grid.rows
        # A baseline's row has no span, and no figures of a comparison.
        found = {r.cells[spare.place] for r in rows if r.span or r.cells[spare.place]}
        found.discard("baseline")
        return found.pop() if len(found) == 1 else ""

    def drawn(self) -> Iterator[Line]:
        if self.has_bars:
            # Whole names come before a bar that is any wider than it must be.
            spare = max(self.room(0) - SHORT_BAR, min(self.room(0) - NARROWEST_BAR, SHORT_NAME))
            name_width = min(self.longest_name, spare, max(GOOD_NAME, self.room(0) - GOOD_BAR))
            bar_width = min(self.room(name_width), WIDEST_BAR)
            self.lines = list(self._with_bars(bar_width))
            yield from self._table(name_width, self.places, bar_width)
            return
        if self.grid.header[-1] in PROSE_COLUMNS:
            room = self.width_of(self.places[-1]) + self.room(SHORT_NAME)
            self.lines = list(self._with_last_cell_wrapped(max(room, NARROWEST_PROSE)))
        elif self.room(SHORT_NAME) < 0:
            self.key_long_headings()
        room = self.room(0)
        name_width = min(self.longest_name, room if room >= NARROWEST_NAME else SHORT_NAME)
        for count, block in enumerate(self._blocks(name_width)):
            yield from [[]] * bool(count)
            yield from self._table(name_width, block)

    def key_long_headings(self) -> None:
        """Many columns of short figures fit if a key under the table holds their long headings."""
        header, key = self.lines[0].cells, list[str]()
        start = len(header) - self.grid.group_columns
        long = [at for at in self.places if at >= start and cell_len(header[at]) > WIDEST_FIGURE]
        for letter, place in zip(ascii_lowercase, long, strict=False):
            key.append(f"[{letter}] {header[place]}")
            header[place] = f"[{letter}]"
        self.notes += [f"{', '.join(key)}."] if key else []

    def _blocks(self, name_width: int) -> list[list[int]]:
        blocks, room = list[list[int]](), 0
        for place in self.places:
            needed = self.width_of(place) + GAP
            if room < needed:
                blocks.append([])
                room = self.width - name_width
            blocks[-1].append(place)
            room -= needed
        return blocks

    def _with_last_cell_wrapped(self, width: int) -> Iterator[_Line]:
        for line in self.lines:
            *others, last = line.cells
            first, *rest = wrapped(last, width) or [""]
            yield line._replace(cells=[*others, first])
            yield from (_Line("", 0, [""] * len(others) + [text]) for text in rest)

    def _with_bars(self, width: int) -> Iterator[_Line]:
        """An axis stands over its bars: in the header, in a heading, or on a line of its own."""
        scales: dict[int, tuple[Scale, Axis]] = {}
        for rows in self.sharing.rows:
            scale = Scale([(axis, row.span) for axis, row in rows], width, self.sharing.is_centred)
            scales |= {id(row): (scale, axis) for axis, row in rows}
        self.notes.append(self.sharing.note)
        header, *lines = self.lines
        waiting, labels = list[_Line](), next(iter(scales.values()))[0].labels()
        yield header._replace(bar=labels)
        for line in lines:
            if line.row is None:
                waiting.append(line)
                continue
            if id(line.row) in scales:
                scale, axis = scales[id(line.row)]
                if labels != (labels := scale.labels()):
                    waiting = waiting or [_Line("", 0, [""] * len(line.cells))]
                    waiting[0] = waiting[0]._replace(bar=labels)
                line = line._replace(bar=scale.bar(line.row.span, axis.marks, self.glyphs))
            yield from (*waiting, line)
            waiting = []

    def _names(self, width: int) -> list[str]:
        """A name that would lose over half of itself, or look like another, stays whole."""
        short = {}
        for depth in {line.depth for line in self.lines}:
            room = width - len(INDENT) * depth
            names = [line.name for line in self.lines if line.depth == depth and line.row]
            cuts = shortened(names, room, self.glyphs.cut)
            short[depth] = {name: cut for name, cut in cuts.items() if cell_len(name) <= 2 * room}
        return [
            INDENT * line.depth + (short[line.depth].get(line.name, line.name))
            for line in self.lines
        ]

    def _table(self, name_width: int, places: list[int], bar_width: int = 0) -> Iterator[Line]:
        """A name too long for its column gets a line to itself."""
        lines, names = self.lines, self._names(name_width)
        whole = [STYLES[line.tone] if line.tone in ("header", "chosen") else "" for line in lines]
        of_names = [
            STYLES["heading"] if below and below.depth > line.depth else style
            for line, below, style in zip(lines, [*lines[1:], None], whole, strict=True)
        ]
        fitting = [name if cell_len(name) <= name_width else "" for name in names]
        columns = [Column(fitting, of_names, name_width)]
        for place in places:
            heading, styles = self.grid.header[place], whole
            if heading in (*TONED_COLUMNS, "gate"):
                styles = [whole[0], *(STYLES.get(line.cells[place], "") for line in lines[1:])]
            width = self.width_of(place)
            columns.append(Column(self.cells(place), styles, width, heading not in WORD_COLUMNS))
        if bar_width:
            tones = [STYLES.get(line.tone, "") if line.row else "dim" for line in lines]
            columns.append(Column([line.bar for line in lines], tones, bar_width))
        for name, shown, style, line in zip(
            names, fitting, of_names, table_lines(columns), strict=True
        ):
            if name != shown:
                for text in wrapped(name, self.width, INDENT * 2):
                    yield [(text, style)]
            if line:
                yield line


def _stated(name: str, value: str) -> str:
    return p_stated(value) if name == "p" else f"{name} = {value}"
