"""Titled grids of text, with the spans to draw beside them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from evalaudit.errors import counted
from evalaudit.results.sentences import listed
from evalaudit.results.types import Figure, Result
from evalaudit.results.units import Units, percent

MOST_ROWS = 120
TONED_COLUMNS = ("verdict", "status", "outcome")
PROSE_COLUMNS = ("finding", "largest shifts")
WORD_COLUMNS = (*TONED_COLUMNS, *PROSE_COLUMNS, "gate")
ALL = "(all)"
Span = tuple[float | None, float | None, float | None]


class Axis(NamedTuple):
    """What a bar is measured in, and the lines that it is drawn against."""

    units: Units
    zero: bool = False
    marks: tuple[float, ...] = ()


class Row(NamedTuple):
    """`span` is the low end, estimate and high end to draw. `tone` is a verdict or a status.

    `path` is the row's names, outermost first, such as its metric, model and group. It is shorter
    than a grid's `labels` in a row that covers all the groups. `axis` overrides the grid's.
    """

    cells: list[str]
    span: Span | None = None
    tone: str = ""
    path: tuple[str, ...] = ()
    axis: Axis | None = None


class Spare(NamedTuple):
    """A column that a narrow terminal can do without. The `minor` ones go first."""

    place: int
    name: str
    minor: bool


class Grid(NamedTuple):
    """`zero` and `marks` are the lines that bars are drawn against.

    The first `labels` columns name a row. `spares` are in the order in which they can be left out.
    The last `group_columns` are headed by groups' names. `parts` are narrower grids that say the
    same, for a terminal that cannot hold this one.
    """

    title: str
    header: list[str]
    rows: list[Row]
    units: Units | None = None
    zero: bool = False
    marks: tuple[float, ...] = ()
    footnote: str = ""
    labels: int = 1
    spares: tuple[Spare, ...] = ()
    group_columns: int = 0
    parts: tuple[Grid, ...] = ()

    def axis_of(self, row: Row) -> Axis | None:
        return row.axis or (self.units and Axis(self.units, self.zero, self.marks))


class Entry(NamedTuple):
    """A row whose cells go by key, so that rows with different figures can share a grid."""

    path: tuple[str, ...]
    cells: Mapping[str, str]
    span: Span | None = None
    tone: str = ""
    axis: Axis | None = None


def assembled(
    title: str,
    labels: Sequence[str],
    entries: Sequence[Entry],
    headings: Mapping[str, str],
    notes: Iterable[str] = (),
    minor: Sequence[str] = (),
    major: Sequence[str] = (),
) -> Grid:
    """One grid, with a column for each key of `headings` that some entry fills.

    `labels` say what the parts of a path are. One that is blank is the same in every entry, and
    is left out. `minor` and `major` are the keys of the spare columns.
    """
    keys = [key for key in headings if any(entry.cells.get(key) for entry in entries)]
    named, rows = [label for label in labels if label], []
    for entry in entries:
        path = tuple(part for part, label in zip(entry.path, labels, strict=False) if label)
        cells = [*path, *[ALL] * (len(named) - len(path))]
        cells += [entry.cells.get(key, "") for key in keys]
        rows.append(Row(cells, entry.span, entry.tone, path or (ALL,), entry.axis))
    spares = tuple(
        Spare(len(named) + keys.index(key), key, key in minor)
        for key in (*minor, *major)
        if key in keys
    )
    header = [*named, *(headings[key] for key in keys)]
    grid = Grid(title, header, rows, footnote=joined_notes(notes), labels=len(named), spares=spares)
    axis = next((entry.axis for entry in entries if entry.axis), None)
    return grid._replace(units=axis.units, zero=axis.zero, marks=axis.marks) if axis else grid


def as_headed(*keys: str) -> dict[str, str]:
    """Columns whose keys are their headings."""
    return {key: key for key in keys}


def joined_notes(notes: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, notes)))


def left_out(count: int, noun: str = "row") -> str:
    if count <= 0:
        return ""
    return f"{counted(count, f'more {noun}')} {'is' if count == 1 else 'are'} only in the JSON."


def interval_heading(result: Result) -> str:
    return f"{percent(result.confidence)} interval"


def span_of(figure: Figure) -> Span:
    return figure.low, figure.estimate, figure.high


def usual_digits(figures: Sequence[Figure], units: Units) -> int:
    """One precision for a column: that of its typical interval, and more if an end nears zero."""
    digits = sorted(units.digits(*span_of(figure)) for figure in figures)
    return digits[len(digits) // 2] if digits else 0


def count_text(number: float | None) -> str:
    return "" if number is None else f"{number:,.0f}"


def pruned(grid: Grid) -> Grid:
    """Without the columns that are empty in every row."""
    kept = [
        place
        for place in range(len(grid.header))
        if not place or any(row.cells[place] for row in grid.rows)
    ]
    rows = [row._replace(cells=[row.cells[place] for place in kept]) for row in grid.rows]
    return grid._replace(header=[grid.header[place] for place in kept], rows=rows)


def title_of(units: Units) -> str:
    return f"{units.title} (lower is better)" if units.higher_is_better is False else units.title


def metric_label(metrics: Sequence[Units]) -> str:
    """A lone metric is named in the title, and needs no column."""
    return "metric" if len(metrics) > 1 else ""


def direction_note(metrics: Sequence[Units]) -> str:
    lower = [units.title for units in metrics if units.higher_is_better is False]
    return f"Lower is better for {listed(lower)}." if lower and len(metrics) > 1 else ""
