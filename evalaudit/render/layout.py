"""What each command's report shows. The terminal, Markdown and HTML all draw from this."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import singledispatch
from typing import Any

from evalaudit.errors import counted
from evalaudit.ordering import group_order
from evalaudit.render.cluster_table import cluster_grids
from evalaudit.render.figure_cells import COUNTS, SCORE_INTERVAL, score_cells
from evalaudit.render.grids import (
    MOST_ROWS,
    Axis,
    Entry,
    Grid,
    Row,
    as_headed,
    assembled,
    count_text,
    interval_heading,
    left_out,
    pruned,
    span_of,
    title_of,
    usual_digits,
)
from evalaudit.render.judge_table import judge_grids
from evalaudit.render.rank_grids import rank_grids
from evalaudit.render.score_table import Subject, score_grid, subject_grid
from evalaudit.render.spread_table import spread_grids
from evalaudit.results.types import (
    Check,
    CheckResult,
    Model,
    PowerResult,
    RankResult,
    Result,
    SweepResult,
)
from evalaudit.results.units import Units, p_text, percent

MOST_RANKED = 10
MOST_COLUMNS_OF_A_ROLE = 4
MOST_WARNINGS_OF_A_KIND = 3
MOST_SENTENCES = 12


def context(result: Result) -> str:
    used = ", ".join(_role_text(role, names) for role, names in result.data["columns"].items())
    notes = result.data["notes"]
    return "; ".join([f"Columns: {used}", *notes] if used else notes)


def _role_text(role: str, columns: list[str]) -> str:
    if columns == [role]:
        return role
    text = f"{role} = {' / '.join(columns[:MOST_COLUMNS_OF_A_ROLE])}"
    return f"{text} / ..." if len(columns) > MOST_COLUMNS_OF_A_ROLE else text


def later_sentences(result: Result) -> list[str]:
    """Those after the verdict. The last says what the result is about, so it always stays."""
    later = result.summary[1:]
    if len(later) <= MOST_SENTENCES + 1:
        return later
    hidden = left_out(len(later) - MOST_SENTENCES, "sentence")
    return [*later[: MOST_SENTENCES - 1], hidden, later[-1]]


def shown_warnings(result: Result) -> Iterator[tuple[str, str]]:
    """One text for each kind of warning, which gives each remedy once."""
    kinds: dict[str, dict[str, list[str]]] = {}
    for code, message in dict.fromkeys((own.code, own.message) for own in result.warnings):
        finding, _, remedy = message.rpartition(". ")
        kinds.setdefault(code, {}).setdefault(remedy, []).append(finding)
    for kind, remedies in kinds.items():
        count = sum(map(len, remedies.values()))
        each = count if count <= MOST_WARNINGS_OF_A_KIND else 1
        shown = [(own[:each], remedy) for remedy, own in remedies.items()][:MOST_WARNINGS_OF_A_KIND]
        text = " ".join(_told_once(findings, remedy) for findings, remedy in shown)
        if hidden := count - sum(len(findings) for findings, _ in shown):
            text += f" (The JSON has {counted(hidden, 'more warning')} of this kind.)"
        yield kind, text


def _told_once(findings: list[str], remedy: str) -> str:
    """The sentences that all the findings end with come once, after what is each one's own."""
    parts, ending = [finding.split(". ") for finding in findings if finding], [remedy]
    while parts and all(len(own) > 1 and own[-1] == parts[0][-1] for own in parts):
        ending.insert(0, parts[0][-1])
        parts = [own[:-1] for own in parts]
    return ". ".join([*(sentence for own in parts for sentence in own), *ending])


@singledispatch
def grids(result: Result, most: int = MOST_ROWS) -> Iterator[Grid]:
    """The tables of a report, the main one first, each with at most about `most` rows.

    A kind of result with tables of its own registers them.
    """
    if result.command == "cluster-bootstrap":
        yield from cluster_grids(result, most)
    elif result.models or any(group.models for group in result.groups):
        yield score_grid(result, most)
    yield from judge_grids(result, most)
    yield from spread_grids(result, most)


grids.register(RankResult, rank_grids)


def in_groups(result: Result, units: Units, part: str) -> dict[str, list[tuple[str, Any]]]:
    """For each model or candidate, its figure in each group."""
    found: dict[str, list[tuple[str, Any]]] = {}
    by_value = {group.value: group for group in result.groups}
    for group in map(by_value.__getitem__, sorted(by_value, key=group_order)):
        for figure in getattr(group, part):
            if figure.metric == units.name:
                name = figure.name if part == "models" else figure.candidate
                found.setdefault(name, []).append((group.value, figure))
    return found


@grids.register
def _power(result: PowerResult, most: int = MOST_ROWS) -> Iterator[Grid]:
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
def _sweep(result: SweepResult, most: int = MOST_ROWS) -> Iterator[Grid]:
    units, most = result.metrics[0], min(most, MOST_RANKED)
    if result.winner is None:
        pairs = sorted(
            result.comparisons,
            key=lambda pair: 2 if pair.p_unadjusted is None else pair.p_unadjusted,
        )
        rows = [
            Row([p.candidate, p_text(p.p_unadjusted), p_text(p.p_value), p.verdict], tone=p.verdict)
            for p in pairs[:most]
        ]
        rest = left_out(len(pairs) - most, "test")
        yield Grid("p-values", ["test", "p", "adjusted p", "verdict"], rows, footnote=rest)
        return
    top, rest = ranked(result)[:most], left_out(len(result.models) - most, "configuration")
    digits = usual_digits(top, units)
    if result.tied_with_best or result.comparisons:
        by_name = {pair.candidate: pair for pair in result.comparisons}
        yield subject_grid(
            result,
            [Subject(units, None, model, by_name.get(model.name), None, None) for model in top],
            notes=[rest],
            what="configuration",
            score="raw score",
            extra={"may be best": dict.fromkeys(result.tied_with_best, "yes")},
        )
    else:
        digits = max(digits, units.digits(top[0].estimate, top[-1].estimate))
        rows = [Row([model.name, units.score(model.estimate, digits)]) for model in top]
        yield Grid(title_of(units), ["configuration", "raw score"], rows, units, footnote=rest)
    curve = result.expected_best
    budgets = {step * 10**power for step in (1, 3) for power in range(8)}
    shown = [point for point in curve if point["budget"] in budgets or point is curve[-1]][-7:]
    scores = Row(["raw score", *(units.score(point["estimate"], digits) for point in shown)])
    yield Grid(
        "expected best by search budget",
        ["trials", *(count_text(point["budget"]) for point in shown)],
        [scores],
    )


def scored_checks(result: CheckResult) -> list[Check]:
    """Those whose scores are worth showing: what found something, and the course over time."""
    scored = (check for check in result.checks if check.scores)
    return [check for check in scored if check.status != "ok" or check.name == "drift"]


@grids.register
def _checks(result: CheckResult, most: int = MOST_ROWS) -> Iterator[Grid]:
    rows = [
        Row([check.name, check.status, check.message], tone=check.status) for check in result.checks
    ]
    yield Grid("checks", ["check", "status", "finding"], rows)
    entries = []
    for check in scored_checks(result):
        units = result.metrics[0]
        digits = usual_digits(check.scores, units)
        entries += [
            Entry(
                (check.name, m.name),
                score_cells(m, units, digits),
                span_of(m),
                axis=Axis(units),
            )
            for m in check.scores
        ]
    if entries:
        headings = {
            "score": "score",
            SCORE_INTERVAL: interval_heading(result),
            **as_headed(*COUNTS),
        }
        title, notes = title_of(result.metrics[0]), [left_out(len(entries) - most)]
        yield assembled(title, ["check", "examples"], entries[:most], headings, notes, COUNTS[::-1])
