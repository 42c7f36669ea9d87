"""The power curve, and the best score to expect from each search budget."""

from __future__ import annotations

from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from evalaudit.render.lettering import Lettering
from evalaudit.render.panels import BLUE, FAINT, ORANGE, Panel, wrapped
from evalaudit.render.typeset import metric_name
from evalaudit.results.types import PowerResult, SweepResult
from evalaudit.results.units import percent


def _log_counts(axes: Axes, label: str) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)) if high < 300 * low else LogLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda count, _: f"{count:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xlabel(label)
    axes.grid(color=FAINT)


def power_panel(result: PowerResult) -> Panel:
    answer, units = result.power, result.metrics[0]
    by_width = any(point["power"] is None for point in answer.curve)
    if by_width:
        what = units.labelled("half-width", "points")
        title = (
            f"half-width of the {percent(result.confidence)} interval of a {answer.half_width_of}"
        )
        heights = [point["half_width"] * units.scale for point in answer.curve]
        reached = None if answer.half_width is None else answer.half_width * units.scale
    else:
        what = "power (%)" if answer.margin is None else "chance of passing (%)"
        title = f"chance of detecting a difference of {units.amount(answer.delta)}"
        if answer.margin is not None:
            title = f"chance of passing a gate with a margin of {units.amount(answer.margin)}"
        heights = [(point["power"] or 0) * 100 for point in answer.curve]
        reached = None if answer.power is None else answer.power * 100
    counted = "examples" if answer.more_labels is None else "labelled examples"

    def draw(axes: Axes, _: Lettering) -> None:
        axes.plot([point["n"] for point in answer.curve], heights, color=BLUE, label=what)
        if answer.n is not None:
            label = f"n = {answer.n:,} {counted}"
            label += f" in {answer.clusters:,} clusters" if answer.clusters else ""
            axes.axvline(answer.n, color=ORANGE, linestyle="--", linewidth=0.9, label=label)
        if answer.n is not None and reached is not None:
            axes.plot(answer.n, reached, "o", color=ORANGE, label=f"{what} = {reached:.3g}")
        axes.set_ylim(0, None if by_width else 102)
        axes.set_ylabel(what)
        _log_counts(axes, counted)

    return Panel(draw, title)


def budget_panel(result: SweepResult) -> Panel:
    return Panel(partial(_budget_curve, result), "expected best by budget, for random search")


def _budget_curve(result: SweepResult, axes: Axes, lettering: Lettering) -> None:
    units, curve, winner = result.metrics[0], result.expected_best, result.winner
    axes.plot(
        [point["budget"] for point in curve],
        [point["estimate"] * units.scale for point in curve],
        color=BLUE,
        label="expected best raw score",
    )
    if winner is not None and winner.corrected is not None:
        label = "the winner, corrected"
        axes.axhline(winner.corrected * units.scale, color=ORANGE, linestyle="--", label=label)
    axes.set_ylabel(units.labelled(wrapped(metric_name(result, units), lettering), "%"))
    _log_counts(axes, "trials")
