"""Which panels each kind of result is plotted as."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import singledispatch
from typing import Any

from evalaudit.render import curves, layout, rank_plots
from evalaudit.render.cluster_table import three_intervals
from evalaudit.render.figure_cells import margins_of
from evalaudit.render.forest import SCORE, VERDICTS, Forest, Line, Look, forest_panel
from evalaudit.render.grids import span_of
from evalaudit.render.panels import BLUE, GREY, ORANGE, Panel
from evalaudit.render.rank_grids import models_in
from evalaudit.render.typeset import column_digits, metric_name
from evalaudit.results.types import (
    CheckResult,
    Comparison,
    Figure,
    PowerResult,
    RankResult,
    Result,
    SweepResult,
    Winner,
)
from evalaudit.results.units import Units, p_text

MOST_PLOTTED, MOST_RANKED = 400, 50
BEST, BEHIND = Look("may be best", BLUE), Look("shown not to be best", GREY, is_hollow=True)
CORRECTED, HELD_OUT = (
    Look("corrected for being chosen", ORANGE, "D"),
    Look("held out", "black", "s"),
)
Named = Sequence[tuple[str, Any]]


@singledispatch
def panels(result: Result) -> Iterator[Panel]:
    for units in result.metrics:
        title = metric_name(result, units)
        models = [(m.name, m) for m in result.models if m.metric == units.name]
        pairs = [(p.candidate, p) for p in result.comparisons if p.metric == units.name]
        if result.command == "cluster-bootstrap":
            yield from (_three_ways(result, units, f"{title}: {name}", m) for name, m in models)
            for name, pair in pairs:
                yield _three_ways(result, units, f"{title}: {name} minus {pair.baseline}", pair)
        else:
            if models:
                yield _panel(result, units, title, models)
            if pairs:
                baselines = {pair.baseline for _, pair in pairs}
                baseline = baselines.pop() if len(baselines) == 1 else "each model's baseline"
                yield _panel(result, units, f"{title} against {baseline}", pairs)
        yield from _by_group(result, units)


def _by_group(result: Result, units: Units) -> Iterator[Panel]:
    for part in ("models", "comparisons"):
        found = layout.in_groups(result, units, part)
        spans = [span_of(own) for named in found.values() for _, own in named]
        digits = column_digits(result, spans, units)
        for name, named in found.items():
            title = f"{metric_name(result, units)} by {result.groups[0].by}: {name}"
            if part == "comparisons":
                title += f" against {named[0][1].baseline}"
            yield _panel(result, units, title, named, digits)


def _line(name: str, figure: Figure) -> Line:
    if isinstance(figure, Comparison):
        look = VERDICTS[figure.verdict]
        return Line(name, span_of(figure), figure.n, look, p_text(figure.p_value))
    return Line(name, span_of(figure), figure.n, SCORE)


def _panel(
    result: Result, units: Units, title: str, named: Named, digits: int | None = None
) -> Panel:
    lines = [_line(name, figure) for name, figure in named]
    return forest_panel(_forest(result, units, title, lines, named[0][1], digits))


def _forest(
    result: Result,
    units: Units,
    title: str,
    lines: list[Line],
    first: Figure,
    digits: int | None = None,
) -> Forest:
    """`first` is one of the figures, which are all scores or all differences."""
    if digits is None:
        digits = column_digits(result, [line.span for line in lines], units)
    title += " (lower is better)" * (units.higher_is_better is False)
    forest = Forest(title, lines, units, digits, result.confidence)
    if isinstance(first, Comparison):
        intervals = {True: "adjusted interval", False: "unadjusted interval", None: "interval"}
        return forest._replace(
            is_difference=True,
            marks=margins_of(first),
            interval=intervals[first.interval_adjusted],
        )
    rules = result.gate.rules if result.gate and result.gate.rule == "at" else []
    return forest._replace(marks=sorted({own.bar for own in rules if own.metric == units.name}))


def _three_ways(result: Result, units: Units, title: str, figure: Figure) -> Panel:
    """The verdict and the p-value belong to the calibrated interval, which is the last."""
    *others, (name, _) = three_intervals(figure)
    look = Look("for comparison", GREY, "x")
    lines = [*(Line(way, span, figure.n, look) for way, span in others), _line(name, figure)]
    return forest_panel(_forest(result, units, title, lines, figure)._replace(interval="interval"))


@panels.register
def _checks(result: CheckResult) -> Iterator[Panel]:
    for check in layout.scored_checks(result):
        units = result.metrics[0]
        named = [(score.name, score) for score in check.scores]
        yield _panel(result, units, f"{check.name}: {metric_name(result, units)}", named)


@panels.register
def _power(result: PowerResult) -> Iterator[Panel]:
    yield curves.power_panel(result)


def _top(title: str, count: int) -> str:
    return f"{title}: top {MOST_RANKED} of {count:,}" if count > MOST_RANKED else title


@panels.register
def _sweep(result: SweepResult) -> Iterator[Panel]:
    if result.winner is not None:
        yield _configurations(result, result.winner)
    if result.expected_best:
        yield curves.budget_panel(result)


def _configurations(result: SweepResult, winner: Winner) -> Panel:
    tied, units, top = set(result.tied_with_best), result.metrics[0], layout.ranked(result)
    lines = []
    if winner.corrected is not None:
        span = winner.low, winner.corrected, winner.high
        lines.append(Line(f"{winner.name}, corrected", span, top[0].n, CORRECTED))
    if (fresh := result.holdout) is not None:
        held_out = fresh["low"], fresh["estimate"], fresh["high"]
        lines.append(Line(f"{winner.name}, held out", held_out, fresh["n"], HELD_OUT))
    for model in top[:MOST_RANKED]:
        look = (BEST if model.name in tied else BEHIND) if tied else Look("raw score", BLUE)
        lines.append(Line(model.name, span_of(model), model.n, look))
    title = _top(metric_name(result, units), len(top))
    return forest_panel(_forest(result, units, title, lines, top[0]))


@panels.register
def _ranking(result: RankResult) -> Iterator[Panel]:
    """A leaderboard of any size has a plot, so its groups are drawn only if they fit."""
    overall = list(_leaderboards(result))
    groups = [panel for units in result.metrics for panel in _by_group(result, units)]
    if groups and overall and sum(len(own.names) for own in overall + groups) > MOST_PLOTTED:
        overall[0] = overall[0]._replace(title=f"{overall[0].title}; too many groups to plot")
        groups = []
    yield from overall + groups


def _leaderboards(result: RankResult) -> Iterator[Panel]:
    for units in result.metrics:
        if not (models := models_in(result, units)):
            continue
        top, title = models[:MOST_RANKED], _top(metric_name(result, units), len(models))
        lines = [Line(m.name, span_of(m), m.n, rank_plots.look_of(m)) for m in top]
        yield forest_panel(_forest(result, units, title, lines, top[0]))
        if models[0].mean_rank and len(models) <= MOST_RANKED:
            yield rank_plots.tied_sets_panel(result, models)
        else:
            yield rank_plots.ranges_panel(top, metric_name(result, units), result.confidence)
