"""What each command's report shows. The terminal, Markdown and plots all draw from this."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import singledispatch
from typing import Any

from evalaudit.render.grids import (
    Grid,
    Row,
    Span,
    count_text,
    detail_grids,
    difference_grid,
    model_grid,
    pruned,
    span_of,
    title_of,
    usual_digits,
)
from evalaudit.render.judge_table import judge_grids
from evalaudit.render.rank_grids import rank_grids
from evalaudit.results.types import (
    CheckResult,
    Figure,
    Model,
    PowerResult,
    RankResult,
    Result,
    SweepResult,
)
from evalaudit.results.units import UNKNOWN, Units, p_text, percent

MOST_RANKED = 10
MOST_COLUMNS_OF_A_ROLE = 4
MOST_WARNINGS_OF_A_KIND = 3


def context(result: Result) -> str:
    used = ", ".join(_role_text(role, names) for role, names in result.data["columns"].items())
    notes = result.data["notes"]
    return "; ".join([f"Columns: {used}", *notes] if used else notes)


def _role_text(role: str, columns: list[str]) -> str:
    if columns == [role]:
        return role
    text = f"{role} = {' / '.join(columns[:MOST_COLUMNS_OF_A_ROLE])}"
    return f"{text} / ..." if len(columns) > MOST_COLUMNS_OF_A_ROLE else text


def shown_warnings(result: Result) -> Iterator[tuple[str, str]]:
    counts, seen = Counter(warning.code for warning in result.warnings), Counter[str]()
    for code, message, _ in result.warnings:
        seen[code] += 1
        hidden = counts[code] - MOST_WARNINGS_OF_A_KIND
        if seen[code] == MOST_WARNINGS_OF_A_KIND and hidden:
            yield code, f"{message} ({hidden} more like this in the JSON.)"
        elif seen[code] <= MOST_WARNINGS_OF_A_KIND:
            yield code, message


@singledispatch
def grids(result: Result) -> Iterator[Grid]:
    """The tables of a report. A kind of result with tables of its own registers them."""
    for units in result.metrics:
        yield from _metric(result, units)


grids.register(RankResult, rank_grids)


def _spread(model: Model, units: Units) -> Mapping[str, Any] | None:
    if model.spread is None or units.higher_is_better is None:
        return model.spread
    worst, best = (model.spread["min"], model.spread["max"])[:: units.sign]
    return {
        "median": model.spread["median"],
        "sd": model.spread["sd"],
        "worst": worst,
        "best": best,
    }


def _metric(result: Result, units: Units) -> Iterator[Grid]:
    models = [model for model in result.models if model.metric == units.name]
    pairs = [pair for pair in result.comparisons if pair.metric == units.name]
    if result.command == "cluster-bootstrap":
        yield from _three_ways(result, units, [(model.name, model) for model in models], False)
        yield from _three_ways(
            result, units, [(f"{p.candidate} - {p.baseline}", p) for p in pairs], True
        )
    elif models:
        yield model_grid(
            result, title_of(units), "model", [(model.name, model) for model in models], units
        )
    yield from judge_grids(models, units)
    yield from detail_grids("across examples", models, lambda model: _spread(model, units), units)
    yield from detail_grids("across training runs", models, lambda model: model.across_runs, units)
    yield from detail_grids("across folds", models, lambda model: model.across_folds, units)
    yield from detail_grids("squared error", models, lambda model: model.squared_error, units)
    if pairs:
        yield difference_grid(
            result, units.name, "candidate", [(pair.candidate, pair) for pair in pairs], units
        )
    if result.groups:
        title, by = f"{units.name} by {result.groups[0].by}", result.groups[0].by
        for name, own in in_groups(result, units, "models").items():
            yield model_grid(result, f"{title}: {name}", by, own, units)
        for name, own in in_groups(result, units, "comparisons").items():
            yield difference_grid(result, f"{title}: {name}", by, own, units)


def in_groups(result: Result, units: Units, part: str) -> dict[str, list[tuple[str, Any]]]:
    """For each model or candidate, its figure in each group."""
    found: dict[str, list[tuple[str, Any]]] = {}
    for group in result.groups:
        for figure in getattr(group, part):
            if figure.metric == units.name:
                name = figure.name if part == "models" else figure.candidate
                found.setdefault(name, []).append((group.value, figure))
    return found


def three_intervals(figure: Figure) -> list[tuple[str, Span]]:
    naive, resampled = figure.naive, figure.bootstrap
    assert naive is not None and resampled is not None
    return [
        ("ignoring clusters", (naive["low"], figure.estimate, naive["high"])),
        ("cluster bootstrap", (resampled["low"], figure.estimate, resampled["high"])),
        ("calibrated", span_of(figure)),
    ]


def _three_ways(
    result: Result, units: Units, named: Sequence[tuple[str, Figure]], signed: bool
) -> Iterator[Grid]:
    for name, figure in named:
        digits = units.digits(*span_of(figure))
        rows = [
            Row([way, units.interval(span[0], span[2], digits, signed)], span)
            for way, span in three_intervals(figure)
        ]
        value = (
            units.amount(figure.estimate, digits, True)
            if signed
            else units.score(figure.estimate, digits)
        )
        facts = {"design effect": figure.design_effect, "intra-cluster correlation": figure.icc}
        note = ", ".join(
            f"{what} {UNKNOWN if at is None else f'{at:.2f}'}" for what, at in facts.items()
        )
        note += f", effective n {count_text(figure.effective_n) or UNKNOWN}"
        moves = (
            f"{c['cluster']} ({c['n']:,}) {units.number(c['shift'], digits, True)}"
            for c in figure.influential or []
        )
        if figure.influential:
            note += f". Change on leaving out a cluster (its size): {', '.join(moves)}"
        yield Grid(
            f"{name}: {units.name} {value}",
            ["method", f"{percent(result.confidence)} interval"],
            rows,
            units,
            signed,
            footnote=note,
        )


@grids.register
def _power(result: PowerResult) -> Iterator[Grid]:
    units, answer = result.metrics[0], result.power

    def cells(row: Mapping[str, Any]) -> list[str]:
        def size(name: str) -> str:
            if name not in row:
                return ""
            return units.number(
                row[name],
                max(units.digits(row[name]) - 1, 2) if units.is_rate else units.digits(row[name]),
            )

        chance = (
            ""
            if row["power"] is None
            else f"{row['power']:.0%}"
            if row["power"] < 0.995
            else ">99%"
        )
        return [
            count_text(row["n"]),
            count_text(row["clusters"]),
            size("half_width"),
            size("delta"),
            chance,
        ]

    chance = "power" if answer.margin is None else "passes gate"
    header = [
        "examples" if answer.more_labels is None else "labelled examples",
        "clusters",
        f"half-width of {answer.half_width_of}",
        "detectable difference",
        chance,
    ]
    rows = [Row(cells(row), tone="chosen" if row["n"] == answer.n else "") for row in answer.table]
    yield pruned(Grid(units.labelled(units.name, "points"), header, rows))
    if answer.sensitivity:
        rows = [
            Row(
                [
                    f"{row['correlation']:g}",
                    "" if row["disagreement"] is None else percent(row["disagreement"]),
                    *cells(row),
                ]
            )
            for row in answer.sensitivity
        ]
        yield pruned(
            Grid(
                "if the models are more or less alike",
                ["correlation", "disagreement", *header],
                rows,
            )
        )


def ranked(result: Result) -> list[Model]:
    sign = result.metrics[0].sign
    return sorted(
        result.models, key=lambda m: (m.estimate is None, -sign * (m.estimate or 0), m.name)
    )


@grids.register
def _sweep(result: SweepResult) -> Iterator[Grid]:
    units = result.metrics[0]

    def rest(count: int) -> str:
        return f"{count - MOST_RANKED:,} more are in the JSON." if count > MOST_RANKED else ""

    if result.winner is None:
        pairs = sorted(
            result.comparisons,
            key=lambda pair: 2 if pair.p_unadjusted is None else pair.p_unadjusted,
        )
        rows = [
            Row([p.candidate, p_text(p.p_unadjusted), p_text(p.p_value), p.verdict], tone=p.verdict)
            for p in pairs[:MOST_RANKED]
        ]
        yield Grid(
            "p-values", ["test", "p", "adjusted p", "verdict"], rows, footnote=rest(len(pairs))
        )
        return
    top = ranked(result)[:MOST_RANKED]
    digits = max(
        usual_digits(top, units),
        0 if result.comparisons else units.digits(top[0].estimate, top[-1].estimate),
    )
    tied = set(result.tied_with_best)
    rows = [
        Row(
            [
                m.name,
                units.score(m.estimate, digits),
                units.interval(m.low, m.high, digits) if tied else "",
                "yes" if m.name in tied else "",
            ],
            span_of(m) if tied else None,
        )
        for m in top
    ]
    header = ["configuration", "raw score", f"{percent(result.confidence)} interval", "may be best"]
    yield pruned(Grid(title_of(units), header, rows, units, footnote=rest(len(result.models))))
    by_name = {pair.candidate: pair for pair in result.comparisons}
    if named := [(model.name, by_name[model.name]) for model in top if model.name in by_name]:
        yield difference_grid(result, units.name, "configuration", named, units)
    curve = result.expected_best
    budgets = {step * 10**power for step in (1, 3) for power in range(8)}
    shown = [point for point in curve if point["budget"] in budgets or point is curve[-1]][-7:]
    scores = Row(["raw score", *(units.score(point["estimate"], digits) for point in shown)])
    yield Grid(
        "expected best by search budget",
        ["trials", *(count_text(point["budget"]) for point in shown)],
        [scores],
    )


@grids.register
def _checks(result: CheckResult) -> Iterator[Grid]:
    rows = [
        Row([check.name, check.status, check.message], tone=check.status) for check in result.checks
    ]
    yield Grid("checks", ["check", "status", "finding"], rows)
    for check in result.checks:
        if check.scores and (check.status != "ok" or check.name == "drift"):
            named = [(score.name, score) for score in check.scores]
            yield model_grid(
                result,
                f"{check.name}: {result.metrics[0].name}",
                "examples",
                named,
                result.metrics[0],
            )
