"""The tables that a paper would print for each command."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import singledispatch
from typing import Any

from evalaudit.errors import counted
from evalaudit.render import layout
from evalaudit.render.cluster_table import three_intervals
from evalaudit.render.grids import Span
from evalaudit.render.latex import captions, matrices
from evalaudit.render.latex.floats import Column, Table
from evalaudit.render.latex.matrices import as_fraction, figure_column, paper_digits, size_columns
from evalaudit.render.rank_grids import models_in
from evalaudit.render.typeset import metric_name, rank_range, shortened, with_interval
from evalaudit.results.types import (
    CheckResult,
    Comparison,
    Figure,
    Model,
    PowerResult,
    RankedModel,
    RankResult,
    Result,
    SheetResult,
    SweepResult,
    Winner,
)
from evalaudit.results.units import UNKNOWN, Units, percent

MOST_CONFIGURATIONS = 20


@singledispatch
def tables(result: Result) -> Iterator[Table]:
    yield from matrices.overall(result, result.models)
    yield from matrices.overall(result, result.comparisons)
    yield from matrices.by_group(result)
    if result.command == "cluster-bootstrap":
        yield _three_ways(result)


def _three_ways(result: Result) -> Table:
    figures: list[Figure] = [*result.models, *result.comparisons]
    names = [m.name for m in result.models]
    names += [f"{pair.candidate} \N{MINUS SIGN} {pair.baseline}" for pair in result.comparisons]
    ways: dict[str, list[str]] = {}
    for own in figures:
        units = as_fraction(result.units(own.metric))
        digits = paper_digits(result, own.metric, figures)
        for way, span in three_intervals(own):
            text = with_interval(span, units, digits, isinstance(own, Comparison))
            ways.setdefault(way.capitalize(), []).append(text)
    effects = [UNKNOWN if f.design_effect is None else f"{f.design_effect:.2f}" for f in figures]
    columns = [
        Column("Model", names, is_text=True),
        *(Column(way, cells) for way, cells in ways.items()),
        Column("Design effect", effects),
    ]
    caption = (
        f"{percent(result.confidence)} confidence intervals by three methods, of which the other "
        "tables give the calibrated one. The design effect is the variance with clusters over the "
        "variance without them."
    )
    sections = [metric_name(result, result.units(own.metric)) for own in figures]
    return Table("Intervals by three methods", caption, columns, sections)


def _scores(result: Result, models: Sequence[Model]) -> list[Column]:
    name = metric_name(result, result.units(models[0].metric))
    sizes = size_columns(models) if len({model.n for model in models}) > 1 else []
    return [figure_column(result, name, models, models), *sizes]


@tables.register
def _ranking(result: RankResult) -> Iterator[Table]:
    for units in result.metrics:
        if not (models := models_in(result, units)):
            continue
        columns = [
            Column("Model", [model.name for model in models], is_text=True),
            Column("Rank", [str(model.rank or UNKNOWN) for model in models]),
            Column("Rank range", [rank_range(m.rank_low, m.rank_high) for m in models]),
            *_scores(result, models),
        ]
        caption = captions.caption(
            captions.of_figures("Ranks and scores", models, result.confidence),
            f"The rank ranges hold for all models at once, with {percent(result.confidence)} "
            "confidence. Each interval is for its score alone.",
            captions.of_metrics(result, models),
        )
        yield Table("Ranking", caption, columns)
        if models[0].mean_rank:
            yield _mean_ranks(result, models, units)
    yield from matrices.by_group(result)


def _span(score: Mapping[str, Any]) -> Span:
    return score["low"], score["estimate"], score["high"]


def _mean_ranks(result: RankResult, models: Sequence[RankedModel], units: Units) -> Table:
    found = [(m.name, m.mean_rank, m.iqm) for m in models if m.mean_rank and m.iqm]
    found.sort(key=lambda own: own[1]["estimate"] or 0)
    units, digits = as_fraction(units), paper_digits(result, units.name, models)
    columns = [
        Column("Model", [name for name, _, _ in found], is_text=True),
        Column("Mean rank", [with_interval(_span(rank), units, 2) for _, rank, _ in found]),
        Column("Rank range", [rank_range(r["rank_low"], r["rank_high"]) for _, r, _ in found]),
        Column("IQM", [with_interval(_span(iqm), units, digits) for _, _, iqm in found]),
    ]
    caption = (
        f"Mean rank and interquartile mean (IQM) of {shortened(metric_name(result, units))} over "
        f"n = {models[0].n:,} data sets, with {percent(result.confidence)} confidence intervals in "
        "brackets. The rank ranges are by mean rank, and hold for all models at once."
    )
    return Table("Mean ranks", caption, columns)


@tables.register
def _sweep(result: SweepResult) -> Iterator[Table]:
    if result.winner is None:
        yield _p_values(result.comparisons)
        return
    top, tried = layout.ranked(result)[:MOST_CONFIGURATIONS], len(result.models)
    columns = [Column("Configuration", [m.name for m in top], is_text=True), *_scores(result, top)]
    if tied := set(result.tied_with_best):
        columns.append(Column("May be best", ["yes" if m.name in tied else "no" for m in top]))
    which = f"the best {len(top)} of the" if len(top) < tried else "the"
    caption = captions.caption(
        captions.of_figures(
            f"Raw scores of {which} {tried:,} configurations tried", top, result.confidence
        ),
        *_of_winner(result, result.winner, paper_digits(result, top[0].metric, top)),
        captions.of_metrics(result, top),
    )
    yield Table("Configurations", caption, columns)
    by_name = {pair.candidate: pair for pair in result.comparisons}
    pairs = [by_name[model.name] for model in top if model.name in by_name]
    yield from matrices.overall(result, pairs, "Configuration")


def _of_winner(result: SweepResult, winner: Winner, digits: int) -> Iterator[str]:
    units, name = as_fraction(result.metrics[0]), shortened(winner.name)
    if winner.corrected is None:
        yield f"Being chosen inflates the score of the winner, {name}."
    else:
        score = with_interval((winner.low, winner.corrected, winner.high), units, digits)
        yield f"Corrected for being chosen, the winner, {name}, scores {score}."
    if (holdout := result.holdout) is not None:
        score = with_interval(_span(holdout), units, digits)
        size = "" if holdout["n"] is None else f", with n = {holdout['n']:,}"
        shared = f", of which the search also used {holdout['shared']:,}" * bool(holdout["shared"])
        yield f"On held-out data it scores {score}{size}{shared}."


def _p_values(pairs: Sequence[Comparison]) -> Table:
    columns = [
        Column("Test", [pair.candidate for pair in pairs], is_text=True),
        matrices.p_column("p", [pair.p_unadjusted for pair in pairs]),
        matrices.p_column("Adjusted p", [pair.p_value for pair in pairs]),
    ]
    names = {captions.ADJUSTMENTS[pair.adjustment] for pair in pairs if pair.adjustment}
    caption = (
        f"The p-values of {counted(len(pairs), 'test')}, before and after adjustment for "
        f"multiple comparisons ({', '.join(names)})."
    )
    return Table("Tests", caption, columns)


@tables.register
def _power(result: PowerResult) -> Iterator[Table]:
    answer, units = result.power, as_fraction(result.metrics[0])

    def size(value: float) -> str:
        return units.number(value, units.digits(value))

    writers = {
        "n": ("Examples" if answer.more_labels is None else "Labelled examples", "{:,}".format),
        "clusters": ("Clusters", "{:,}".format),
        "half_width": ("Half-width", size),
        "delta": ("Detectable difference", size),
        "power": (
            "Power" if answer.margin is None else "Passes the gate",
            lambda chance: f"{chance:.0%}" if chance < 0.995 else ">99%",
        ),
    }
    rows = result.to_rows()
    columns = [
        Column(heading, ["" if row[field] is None else write(row[field]) for row in rows])
        for field, (heading, write) in writers.items()
        if any(row[field] is not None for row in rows)
    ]
    caption = (
        "What test sets of each size can show. The half-width is that of the "
        f"{percent(result.confidence)} confidence interval of a {answer.half_width_of}."
    )
    if result.metrics[0].is_rate:
        caption += " Sizes are fractions, so 0.01 is one percentage point."
    if answer.delta is not None and any(row["power"] is not None for row in rows):
        caption += f" The last column is for a true difference of {answer.delta:.3g}."
    if answer.margin is not None:
        caption += f" The gate allows a loss of {answer.margin:.3g}."
    yield Table("Test set sizes", caption, columns)


def _of_text(title: str, caption: str, rows: Sequence[Mapping[str, str]]) -> Table:
    columns = [Column(name, [row[name] for row in rows], is_text=True) for name in rows[0]]
    return Table(title, caption, columns)


@tables.register
def _checks(result: CheckResult) -> Iterator[Table]:
    rows = [{"Check": c.name, "Status": c.status, "Finding": c.message} for c in result.checks]
    yield _of_text("Checks", "Checks of the test set.", rows)


@tables.register
def _sheet(result: SheetResult) -> Iterator[Table]:
    yield _of_text("Answers to grade", result.summary[0], result.sheet)
