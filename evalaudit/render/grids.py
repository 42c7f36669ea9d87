"""Titled grids of text, with the spans to draw beside them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from evalaudit.results.sentences import baseline_of
from evalaudit.results.types import (
    Comparison,
    Figure,
    Model,
    Result,
)
from evalaudit.results.units import Units, p_text, percent

TONED_COLUMNS = ("verdict", "status", "outcome")
WORD_COLUMNS = (*TONED_COLUMNS, "finding")
Span = tuple[float | None, float | None, float | None]


class Row(NamedTuple):
    """`span` is the low end, estimate and high end to draw. `tone` is a verdict or a status."""

    cells: list[str]
    span: Span | None = None
    tone: str = ""


class Grid(NamedTuple):
    """`zero` and `marks` are the lines that bars are drawn against.

    Where one that `folds` is too wide for a terminal, it loses its bars and is cut into blocks of
    columns, each with the names.
    """

    title: str
    header: list[str]
    rows: list[Row]
    units: Units | None = None
    zero: bool = False
    marks: tuple[float, ...] = ()
    footnote: str = ""
    folds: bool = False


def span_of(figure: Figure) -> Span:
    return figure.low, figure.estimate, figure.high


def usual_digits(figures: Sequence[Figure], units: Units) -> int:
    """One precision for a column: that of its typical interval, and more if an end nears zero."""
    digits = sorted(units.digits(*span_of(figure)) for figure in figures)
    return digits[len(digits) // 2]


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
    return f"{units.name} (lower is better)" if units.higher_is_better is False else units.name


def model_grid(
    result: Result, title: str, what: str, named: Sequence[tuple[str, Model]], units: Units
) -> Grid:
    digits = usual_digits([model for _, model in named], units)
    rows = [
        Row(
            [
                name,
                units.score(m.estimate, digits),
                units.interval(m.low, m.high, digits),
                count_text(m.n),
                count_text(m.clusters),
                count_text(m.runs),
                count_text(m.effective_n),
            ],
            span_of(m),
        )
        for name, m in named
    ]
    header = [
        what,
        "score",
        f"{percent(result.confidence)} interval",
        "n",
        "clusters",
        "runs",
        "effective n",
    ]
    bar = None if result.gate is None else result.gate.threshold
    signature = next((model.signature for _, model in named if model.signature), "")
    return pruned(
        Grid(title, header, rows, units, marks=() if bar is None else (bar,), footnote=signature)
    )


def difference_grid(
    result: Result, title: str, what: str, named: Sequence[tuple[str, Comparison]], units: Units
) -> Grid:
    usual, first = usual_digits([pair for _, pair in named], units), named[0][1]
    rows = []
    for name, pair in named:
        near_zero = any(
            end and not float(units.number(end, usual).replace(",", ""))
            for end in (pair.low, pair.high)
        )
        digits = max(usual, units.digits(*span_of(pair))) if near_zero else usual
        cells = [
            name,
            units.number(pair.estimate, digits, True),
            units.interval(pair.low, pair.high, digits, True),
            p_text(pair.p_value),
            count_text(pair.fixed),
            count_text(pair.broken),
            pair.verdict,
        ]
        rows.append(Row(cells, span_of(pair), pair.verdict))
    changes = ["up", "down"] if units.higher_is_better is None else ["fixed", "broken"]
    unadjusted = first.interval_adjusted is False
    interval = f"{percent(result.confidence)} {'unadjusted' if unadjusted else 'interval'}"
    header = [what, "points" if units.is_rate else "change", interval, "p", *changes, "verdict"]
    marks = (-first.margin, first.margin) if first.margin else ()
    baseline = baseline_of([pair for _, pair in named])
    return pruned(Grid(f"{title} against {baseline}", header, rows, units, True, marks))


def detail_grids(
    title: str,
    models: Sequence[Model],
    read: Callable[[Model], Mapping[str, Any] | None],
    units: Units,
) -> Iterator[Grid]:
    found = [(model.name, figures) for model in models if (figures := read(model))]
    if found:
        digits = usual_digits(models, units)
        rows = [
            Row([name, *(units.number(value, digits) for value in figures.values())])
            for name, figures in found
        ]
        yield Grid(
            units.labelled(title, "%"),
            ["model", *(name.replace("_", " ") for name in found[0][1])],
            rows,
        )
