"""Forest plots, the power curve, and a sweep's ranking and budget curve."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator
from functools import partial, singledispatch
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from evalaudit.errors import InputError
from evalaudit.render import layout, rank_grids, rank_plots
from evalaudit.render.figure import ResultFigure, plot_settings
from evalaudit.render.grids import Grid, Row, span_of
from evalaudit.render.text import harmless
from evalaudit.results.types import (
    PowerResult,
    RankedModel,
    RankResult,
    Result,
    SweepResult,
    Winner,
)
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


@_panels.register
def _rank_panels(result: RankResult) -> Iterator[Panel]:
    for units in result.metrics:
        if not (models := rank_grids.models_in(result, units)):
            continue
        grid = rank_grids.leaderboard(result, models, units, MOST_RANKED)
        if len(models) > MOST_RANKED:
            grid = grid._replace(title=f"{grid.title}: top {MOST_RANKED} of {len(models):,}")
        yield _forest_panel(grid, result.confidence)
        if models[0].mean_rank and len(models) <= MOST_RANKED:
            yield _tied_sets_panel(result, models)
        else:
            yield _ranges_panel(models[:MOST_RANKED], result.confidence)


def _ranges_panel(models: list[RankedModel], confidence: float) -> Panel:
    labels = [_wrapped(model.name) for model in models]

    def draw(axes: Axes) -> None:
        colours = [BLUE if model.rank_low == 1 else GREY for model in models]
        rank_plots.draw_ranges(axes, models, labels, colours)
        _set_title(axes, "rank ranges; grey is shown not to be first")
        axes.set_xlabel(f"rank, with ranges that all hold at {percent(confidence)} confidence")

    return Panel(_height(labels), draw, len(labels))


def _tied_sets_panel(result: RankResult, models: list[RankedModel]) -> Panel:
    ordered = rank_grids.by_mean_rank(models)
    names = [model.name for _, model in ordered]
    labels = list(map(_wrapped, names))
    sets = [
        list(map(names.index, own["models"]))
        for own in result.tied_sets
        if own["metric"] == models[0].metric
    ]

    def draw(axes: Axes) -> None:
        rank_plots.draw_tied_sets(axes, [rank for rank, _ in ordered], labels, sets, BLUE)
        _set_title(axes, f"mean rank over {models[0].n:,} data sets")
        axes.set_xlabel(
            "mean rank (1 is best); models with no bar in common differ, at "
            f"{percent(result.confidence)} confidence"
        )

    return Panel(_height(labels + [""] * len(sets)), draw, len(labels))


def _height(labels: list[str]) -> float:
    lines = max(label.count("\n") for label in labels)
    return (len(labels) + 0.5) * LINE_HEIGHT * (1 + 0.6 * lines)


def _set_title(axes: Axes, title: str) -> None:
    axes.set_title(_wrapped(title, 60), loc="left", fontweight="bold", fontsize=10)


def _forest_panel(grid: Grid, confidence: float) -> Panel:
    height = _height([_wrapped(row.cells[0]) for row in grid.rows])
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
    _set_title(axes, grid.title)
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
