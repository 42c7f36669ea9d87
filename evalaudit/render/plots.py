"""Forest plots, the power curve, and a sweep's ranking and budget curve."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator
from functools import partial, singledispatch
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from evalaudit.errors import InputError
from evalaudit.render import layout
from evalaudit.render.figure import ResultFigure, plot_settings
from evalaudit.render.grids import Grid, Row, span_of
from evalaudit.render.text import harmless
from evalaudit.results.types import PowerResult, Result, SweepResult, Winner
from evalaudit.results.units import percent

BLUE, GREY, ORANGE = "#2b5c8a", "#777777", "#c96a00"
COLOURS = {
    "better": "#1a7f4b",
    "worse": "#c0392b",
    "inconclusive": GREY,
    "behind": GREY,
    "corrected": ORANGE,
}
WIDTH, LINE_HEIGHT, PANEL_HEIGHT, CURVE_HEIGHT = 8.5, 0.24, 1.0, 2.8
NAME_WIDTH, MOST_PLOTTED, MOST_RANKED = 40, 400, 50


class Panel(NamedTuple):
    """One pair of axes: its height in inches, how to draw it, and its number of named rows."""

    height: float
    draw: Callable[[Axes], None]
    rows: int = 0


def as_figure(
    result: Result,
    if_empty: str = "Print it instead.",
    if_too_long: str = "Select fewer with where=, or use to_frame().",
) -> ResultFigure:
    """`if_empty` and `if_too_long` are the remedies to offer when there can be no plot."""
    panels = list(_panels(result))
    if not panels:
        raise InputError(f"This result has no scores to plot. {if_empty}")
    if sum(panel.rows for panel in panels) > MOST_PLOTTED:
        raise InputError(f"A plot has a limit of {MOST_PLOTTED} rows. {if_too_long}")
    heights = [panel.height for panel in panels]
    size = WIDTH, sum(heights) + PANEL_HEIGHT * len(heights)
    with plot_settings():
        figure = ResultFigure(size, layout="constrained")
        column = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
        for axes, panel in zip(column, panels, strict=True):
            panel.draw(axes)
    return figure


def as_image(result: Result, kind: str) -> bytes:
    figure = as_figure(
        result,
        if_empty="Write --output as .json, .md or .csv.",
        if_too_long="Select fewer with --where, or write .csv.",
    )
    return figure.as_bytes(kind)


def as_svg(result: Result) -> bytes:
    return as_image(result, "svg")


def as_png(result: Result) -> bytes:
    return as_image(result, "png")


def _wrapped(text: str, width: int = NAME_WIDTH) -> str:
    return "\n".join(textwrap.wrap(harmless(text), width, max_lines=6))


@singledispatch
def _panels(result: Result) -> Iterator[Panel]:
    for grid in layout.grids(result):
        if any(row.span for row in grid.rows):
            yield _forest_panel(grid, result.confidence)


@_panels.register
def _power_panels(result: PowerResult) -> Iterator[Panel]:
    yield Panel(CURVE_HEIGHT, partial(_power_curve, result=result))


@_panels.register
def _sweep_panels(result: SweepResult) -> Iterator[Panel]:
    if result.winner is not None:
        yield _forest_panel(_ranking(result, result.winner), result.confidence)
    if result.expected_best:
        yield Panel(CURVE_HEIGHT, partial(_budget_curve, result=result))


def _forest_panel(grid: Grid, confidence: float) -> Panel:
    lines = max(_wrapped(row.cells[0]).count("\n") for row in grid.rows)
    height = (len(grid.rows) + 0.5) * LINE_HEIGHT * (1 + 0.6 * lines)
    return Panel(height, partial(_forest, grid=grid, confidence=confidence), len(grid.rows))


def _ranking(result: SweepResult, winner: Winner) -> Grid:
    tied, units = set(result.tied_with_best), result.metrics[0]
    rows = [
        Row([m.name], span_of(m), "behind" if tied and m.name not in tied else "")
        for m in layout.ranked(result)[:MOST_RANKED]
    ]
    title = f"{units.name}: top {len(rows)} of {len(result.models):,}"
    if tied:
        title += "; grey is shown not to be best"
    if winner.corrected is not None:
        span = winner.low, winner.corrected, winner.high
        rows.insert(0, Row([f"{winner.name}, corrected"], span, "corrected"))
    return Grid(title, [], rows, units)


def _forest(axes: Axes, grid: Grid, confidence: float) -> None:
    assert grid.units is not None
    scale, has_intervals = grid.units.scale, False
    for place, row in enumerate(grid.rows):
        low, estimate, high = row.span or (None, None, None)
        colour = COLOURS.get(row.tone, BLUE)
        if low is not None and high is not None:
            has_intervals = True
            axes.plot([low * scale, high * scale], [place, place], "-|", color=colour)
        if estimate is not None:
            axes.plot(estimate * scale, place, "o", color=colour, markersize=5)
    if grid.zero:
        axes.axvline(0, color="black", linewidth=0.8)
    for mark in grid.marks:
        axes.axvline(mark * scale, color=ORANGE, linestyle="--", linewidth=0.9)
    axes.set_yticks(range(len(grid.rows)), [_wrapped(row.cells[0]) for row in grid.rows])
    axes.set_ylim(len(grid.rows) - 0.3, -0.7)
    axes.grid(axis="both", color="#eeeeee")
    axes.set_title(_wrapped(grid.title, 60), loc="left", fontweight="bold", fontsize=10)
    if grid.zero:
        label = grid.units.labelled("difference", "points")
    else:
        label = grid.units.labelled("score", "%")
    if has_intervals:
        label += f" with {percent(confidence)} interval"
    if grid.marks:
        label += "; dashed: margin" if grid.zero else "; dashed: gate"
    axes.set_xlabel(label)


def _log_counts(axes: Axes, label: str) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(
        LogLocator(subs=(1, 2, 5))
        if axes.get_xlim()[1] < 300 * axes.get_xlim()[0]
        else LogLocator()
    )
    axes.xaxis.set_major_formatter(FuncFormatter(lambda count, _: f"{count:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xlabel(label)
    axes.grid(color="#eeeeee")


def _power_curve(axes: Axes, result: PowerResult) -> None:
    answer, units = result.power, result.metrics[0]
    by_width = any(point["power"] is None for point in answer.curve)
    if by_width:
        heights = [point["half_width"] * units.scale for point in answer.curve]
    else:
        heights = [(point["power"] or 0) * 100 for point in answer.curve]
    axes.plot([point["n"] for point in answer.curve], heights, color=BLUE)
    if answer.n is not None:
        axes.axvline(answer.n, color=ORANGE, linestyle="--", linewidth=0.9)
    if not by_width and answer.power is not None:
        axes.axhline(answer.power * 100, color=ORANGE, linestyle="--", linewidth=0.9)
    axes.set_ylim(0, None if by_width else 100)
    axes.set_ylabel(units.labelled("half-width", "points") if by_width else "power (%)")
    axes.set_title(_wrapped(result.summary[0], 90), loc="left", fontweight="bold", fontsize=10)
    _log_counts(axes, "examples")


def _budget_curve(axes: Axes, result: SweepResult) -> None:
    units, curve, winner = result.metrics[0], result.expected_best, result.winner
    scale = units.scale
    axes.plot(
        [point["budget"] for point in curve],
        [point["estimate"] * scale for point in curve],
        color=BLUE,
        label="expected best raw score",
    )
    if winner is not None and winner.corrected is not None:
        axes.axhline(
            winner.corrected * scale, color=ORANGE, linestyle="--", label="the winner, corrected"
        )
    axes.legend(frameon=False)
    axes.set_ylabel(units.labelled(_wrapped(units.name), "%"))
    axes.set_title(
        "expected best by budget, for random search", loc="left", fontweight="bold", fontsize=10
    )
    _log_counts(axes, "trials")
