"""Forest plots: a row for each estimate, with its interval drawn and its values written out."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes

from evalaudit.render.grids import Span
from evalaudit.render.lettering import Lettering
from evalaudit.render.panels import BLUE, GREEN, GREY, ORANGE, RED, Panel, write_columns
from evalaudit.render.typeset import with_interval
from evalaudit.results.units import Units, percent


class Look(NamedTuple):
    """How a kind of row is drawn, and its `label` in the key. Shapes differ, for print in grey."""

    label: str
    colour: str
    marker: str = "o"
    is_hollow: bool = False


SCORE = Look("score", BLUE)
VERDICTS = {
    "better": Look("better", GREEN, "^"),
    "worse": Look("worse", RED, "v"),
    "higher": Look("higher", BLUE, "^"),
    "lower": Look("lower", BLUE, "v"),
    "equivalent": Look("equivalent", BLUE, "s"),
    "inconclusive": Look("inconclusive", GREY, is_hollow=True),
}


class Line(NamedTuple):
    """One row. `p` is the text of its p-value."""

    name: str
    span: Span
    n: int | None = None
    look: Look = SCORE
    p: str = ""


class Forest(NamedTuple):
    """`marks` are the dashed lines: a margin among differences, or else a gate."""

    title: str
    lines: Sequence[Line]
    units: Units
    digits: int
    confidence: float
    is_difference: bool = False
    marks: Sequence[float] = ()
    interval: str = "interval"


def forest_panel(forest: Forest) -> Panel:
    names = [line.name for line in forest.lines]
    scale = forest.units.name, forest.is_difference
    return Panel(partial(_draw, forest), forest.title, names, scale)


def plot_points(axes: Axes, points: Sequence[tuple[float, int, Look]]) -> None:
    """Each point is a value, a row and a look."""
    for look in dict.fromkeys(own for _, _, own in points):
        values, places = zip(*((at, row) for at, row, own in points if own == look), strict=True)
        axes.plot(
            values,
            places,
            look.marker,
            color=look.colour,
            markerfacecolor="white" if look.is_hollow else look.colour,
            markersize=5.5,
            label=look.label,
            zorder=3,
        )


def _draw(forest: Forest, axes: Axes, _: Lettering) -> None:
    units, lines = forest.units, forest.lines
    interval = f"{percent(forest.confidence)} {forest.interval}"
    points = [
        (line.span[1] * units.scale, place, line.look)
        for place, line in enumerate(lines)
        if line.span[1] is not None
    ]
    plot_points(axes, points)
    axes.tick_params(axis="x", bottom=bool(points), labelbottom=bool(points))
    has_intervals = _plot_intervals(axes, lines, units.scale)
    if forest.is_difference:
        axes.axvline(0, color="black", linewidth=0.8)
    for mark in forest.marks:
        label = "margin" if forest.is_difference else "gate"
        axes.axvline(mark * units.scale, color=ORANGE, linestyle="--", linewidth=0.9, label=label)
    what, unit = ("difference", "points") if forest.is_difference else ("score", "%")
    axes.set_xlabel(units.labelled(what, unit) + f", with {interval}" * has_intervals)
    values = [with_interval(own.span, units, forest.digits, forest.is_difference) for own in lines]
    # A paper's table gives rates as fractions, so each number here must carry its unit.
    heading = unit.replace("%", "percent") if units.is_rate else what
    columns = {
        heading + f" ({percent(forest.confidence)} CI)" * has_intervals: values,
        "n": ["" if line.n is None else f"{line.n:,}" for line in lines],
        "p": [line.p for line in lines],
    }
    write_columns(axes, columns)


def _plot_intervals(axes: Axes, lines: Sequence[Line], scale: int) -> bool:
    """Whether there were any. An end that the data cannot bound is an arrow to the edge."""
    bars = []
    for place, (_, (low, estimate, high), _, look, _) in enumerate(lines):
        if estimate is None or (low is None and high is None):
            continue
        ends = [(estimate if end is None else end) * scale for end in (low, high)]
        bars.append((place, *ends, look.colour))
        if low is None or high is None:
            axes.annotate(
                "",
                (int(high is None), place),
                (estimate * scale, place),
                xycoords=axes.get_yaxis_transform(),
                textcoords="data",
                arrowprops={"arrowstyle": "->", "color": look.colour, "linewidth": 1.5},
            )
    if bars:
        places, lows, highs, colours = zip(*bars, strict=True)
        axes.hlines(places, lows, highs, colors=colours, linewidth=1.5)
    return bool(bars)
