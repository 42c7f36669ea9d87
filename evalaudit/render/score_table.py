"""The one table of scores and differences, for every metric, model and group."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evalaudit.ordering import group_order
from evalaudit.render import grids
from evalaudit.render.figure_cells import (
    CHANGES,
    COUNTS,
    GATE_NEEDS,
    SCORE_INTERVAL,
    difference_cells,
    margins_of,
    score_cells,
    signatures,
)
from evalaudit.render.gate_table import bar_text, rules_beside_figures
from evalaudit.render.grids import Axis, Entry, Grid, as_headed, span_of, usual_digits
from evalaudit.results.sentences import MOST_SENTENCES
from evalaudit.results.types import Comparison, Group, Model, Result, Rule
from evalaudit.results.units import Units, percent

LONGEST_HEADING = 12
MINOR = ("effective n", "clusters", "runs", *CHANGES, "p")


class Subject(NamedTuple):
    """The figures of one row: a model in one metric, overall or in one group."""

    units: Units
    group: str | None
    model: Model
    pair: Comparison | None
    baseline: Model | None
    rule: Rule | None


def score_grid(result: Result, most: int) -> Grid:
    every = list(subjects(result))
    pairs = {(own.pair.baseline, own.pair.candidate) for own in every if own.pair}
    baselines = {baseline for baseline, _ in pairs}
    # A baseline gets rows where it serves several candidates, and otherwise a column.
    is_paired = len(baselines) > 1 or (len(pairs) == 1 and len(every) > 2)
    if is_paired:
        every = [own for own in every if own.pair or own.model.name not in baselines]
    shown = _most_telling(every, most)
    notes = []
    if len(shown) < len(every):
        notes = [f"{grids.left_out(len(every) - len(shown))} Those here stand out most."]
    return subject_grid(result, shown, is_paired, notes)


def subjects(result: Result) -> Iterator[Subject]:
    """By metric and then by model, each overall and then in its groups."""
    rules, by_value = rules_beside_figures(result), {own.value: own for own in result.groups}
    parts: list[tuple[str | None, Result | Group]] = [(None, result)]
    parts += [(value, by_value[value]) for value in sorted(by_value, key=group_order)]
    units = {own.name: own for own in result.metrics}
    found: dict[str, dict[str, list[Subject]]] = {}
    for value, part in parts:
        scores = {(model.metric, model.name): model for model in part.models}
        pairs = {(pair.metric, pair.candidate): pair for pair in part.comparisons}
        for (metric, name), model in scores.items():
            pair = pairs.get((metric, name))
            baseline = scores.get((metric, str(pair.baseline))) if pair else None
            rule = rules.get((metric, name, value))
            own = Subject(units[metric], value, model, pair, baseline, rule)
            found.setdefault(metric, {}).setdefault(name, []).append(own)
    for models in found.values():
        for rows in sorted(models.values(), key=lambda rows: rows[0].pair is not None):
            yield from rows


def _most_telling(every: list[Subject], most: int) -> list[Subject]:
    """What blocks a gate, then overall rows, then what is worse. Metrics take turns."""
    if len(every) <= most:
        return every
    overall = {(s.units.name, s.model.name): s.model.estimate for s in every if s.group is None}

    def strength(own: Subject) -> float:
        model = own.model
        if own.pair:
            return -(1.0 if own.pair.p_value is None else own.pair.p_value)
        if model.estimate is None:
            return -float("inf")
        if own.group is None:
            return model.estimate * own.units.sign
        usual = overall.get((own.units.name, model.name))
        if usual is None:
            return -model.estimate * own.units.sign
        if model.low is None or model.high is None:
            return -float("inf")
        return abs(model.estimate - usual) / (model.high - model.low or 1.0)

    baselines = {own.pair.baseline for own in every if own.pair}
    turns, keys = Counter[tuple[str, bool]](), {}
    for place in sorted(range(len(every)), key=lambda place: -strength(every[place])):
        own = every[place]
        is_group = own.group is not None
        urgency = {"worse": 0, "inconclusive": 2}.get(own.pair.verdict, 1) if own.pair else 3
        if own.model.name in baselines and not is_group:
            urgency = -1
        turns[own.units.name, is_group] += 1
        blocks = bool(own.rule and own.rule.blocks) or urgency < 0
        keys[place] = not blocks, is_group, urgency, turns[own.units.name, is_group]
    return [every[place] for place in sorted(sorted(keys, key=keys.__getitem__)[:most])]


def subject_grid(
    result: Result,
    shown: Sequence[Subject],
    is_paired: bool = False,
    notes: Sequence[str] = (),
    *,
    what: str = "model",
    score: str = "score",
    extra: Mapping[str, Mapping[str, str]] | None = None,
) -> Grid:
    """`what` and `score` are headings. `extra` holds more columns, each with its cells by model."""
    extra = extra or {}
    metrics = list(dict.fromkeys(own.units for own in shown))
    pairs = [own.pair for own in shown if own.pair]
    sides = _sides(pairs)
    digits = _digits(shown)
    entries, passing = [], _passing_groups(result, shown)
    for own in shown:
        entry = _entry(result, own, digits[own.units.name, own.group is None], sides, is_paired)
        more = {key: cells.get(own.model.name, "") for key, cells in extra.items()}
        more |= {"gate": "pass"} if id(own) in passing else {}
        entries.append(entry._replace(cells={**entry.cells, **more}))
    names = {own.model.name for own in shown} | {m.name for m in result.models if not pairs}
    by = result.groups[0].by if any(own.group is not None for own in shown) else ""
    is_alone = len(names) == 1 and bool(by or len(metrics) > 1)
    labels = [grids.metric_label(metrics), "" if is_alone else what, by]
    subject = grids.title_of(metrics[0]) if len(metrics) == 1 else "scores"
    title = f"{subject} by {by}" if by else subject
    if sides:
        title += f": {sides.candidate}" if sides.candidate and is_paired else ""
        title += f" against {sides.baseline or 'their namesakes'}"
    elif is_alone:
        title += f": {shown[0].model.name}"
    changed = [own.units for own in shown if own.pair]
    in_points = {units.is_rate for units in changed}
    notes = [
        *signatures(own.model for own in shown),
        grids.direction_note(metrics),
        "Changes in rates are in points." if len(in_points) > 1 else "",
        _judge_note(shown),
        _gate_note(result, shown),
        *notes,
    ]
    is_plain = {pair.interval_adjusted for pair in pairs} - {None} == {False}
    interval = grids.interval_heading(result)
    before, after = _score_headings(sides) if sides and is_paired else ("", score)
    headings = {
        "the baseline's score": before,
        "score": after,
        SCORE_INTERVAL: interval,
        **as_headed(*extra, *COUNTS),
        "change": "points" if in_points == {True} else "change",
        "interval": f"{percent(result.confidence)} unadjusted" if is_plain else interval,
        **as_headed("p", *CHANGES, "verdict"),
        GATE_NEEDS: "must be",
        "gate": "gate",
    }
    minor, major = list(MINOR), [GATE_NEEDS, "n"]
    # Each score's own interval matters less as the differences grow in number.
    if len(pairs) > 1:
        minor.insert(0, SCORE_INTERVAL)
    elif pairs:
        major.insert(0, SCORE_INTERVAL)
    is_unanimous = len(pairs) > MOST_SENTENCES and len({pair.verdict for pair in pairs}) == 1
    if extra or is_unanimous or any(own.rule for own in shown):
        major.insert(0, "verdict")
    return grids.assembled(title, labels, entries, headings, notes, minor, major)


def _passing_groups(result: Result, shown: Sequence[Subject]) -> set[int]:
    """The ids of the rows. A gate has a rule for a group only if the group fails."""
    if result.gate is None or not any(own.rule for own in shown):
        return set()
    exempt = {pair.metric for pair in result.comparisons} - {r.metric for r in result.gate.rules}
    return {
        id(own)
        for own in shown
        if own.group is not None and own.pair and not own.rule and own.units.name not in exempt
    }


def _gate_note(result: Result, shown: Sequence[Subject]) -> str:
    """For a gate that asks less of a group than of the whole."""
    has_both = any(own.rule for own in shown) and any(own.group is not None for own in shown)
    if result.gate is None or result.gate.rule == "no-regression" or not has_both:
        return ""
    if result.gate.rule == "at":
        return "The gate judges only the overall scores."
    return "A group fails the gate only if it is shown to be worse."


def _judge_note(shown: Sequence[Subject]) -> str:
    judged = [s.units for s in shown if s.pair and s.pair.judge and s.pair.fixed is not None]
    if not judged:
        return ""
    counts = CHANGES[2:] if judged[0].higher_is_better is None else CHANGES[:2]
    return f"{' and '.join(counts).capitalize()} are by the judge's grades, uncorrected."


class _Sides(NamedTuple):
    """What is compared: two models, or two inputs that hold models of the same names."""

    baseline: str
    candidate: str
    are_inputs: bool = False


def _sides(pairs: Sequence[Comparison]) -> _Sides | None:
    """A side is blank if it has no one name."""
    if not pairs:
        return None
    names = [(str(pair.baseline), pair.candidate) for pair in pairs]
    are_inputs = len({baseline for baseline, _ in names}) > 1
    if are_inputs:
        names = [_inputs_of(*both) for both in names]
    before, after = (side[0] if len(set(side)) == 1 else "" for side in zip(*names, strict=True))
    return _Sides(before, after, are_inputs)


def _inputs_of(baseline: str, candidate: str) -> tuple[str, str]:
    """Namesakes are each called "input/model", and either part may hold slashes."""
    for slash in re.finditer("/", baseline):
        if candidate.endswith(model := baseline[slash.start() :]):
            return baseline.removesuffix(model), candidate.removesuffix(model)
    return "", ""


def _score_headings(sides: _Sides) -> tuple[str, str]:
    names = sides.baseline, sides.candidate
    fit = all(0 < len(name) <= LONGEST_HEADING and name not in grids.WORD_COLUMNS for name in names)
    return names if fit else ("baseline", "candidate")


def _digits(shown: Sequence[Subject]) -> dict[tuple[str, bool], tuple[int, int]]:
    """For each metric, overall and in groups: the decimals of its scores and of its differences."""
    alike: dict[tuple[str, bool], list[Subject]] = {}
    for own in shown:
        alike.setdefault((own.units.name, own.group is None), []).append(own)
    found = {}
    for key, rows in alike.items():
        pairs = [own.pair for own in rows if own.pair]
        of_pairs = usual_digits(pairs, rows[0].units)
        found[key] = usual_digits([own.model for own in rows], rows[0].units), of_pairs
    return found


def _entry(
    result: Result, own: Subject, digits: tuple[int, int], sides: _Sides | None, is_paired: bool
) -> Entry:
    units, name, pair, rule = own.units, own.model.name, own.pair, own.rule
    if sides and sides.are_inputs and sides.candidate:
        name = name.removeprefix(f"{sides.candidate}/")
    path = (units.title, name) if own.group is None else (units.title, name, own.group or "''")
    bars: tuple[float, ...] = () if rule is None or pair else (rule.bar,)
    cells = score_cells(own.model, units, digits[0], bars)
    if rule:
        cells |= {GATE_NEEDS: bar_text(result, rule), "gate": rule.outcome}
    if pair is None and sides is None:
        tone = rule.outcome if rule else ""
        return Entry(path, cells, span_of(own.model), tone, Axis(units, False, bars))
    if pair is None:
        verdict = "baseline" if sides and name == sides.baseline else ""
        return Entry(path, cells | {"verdict": verdict}, axis=Axis(units, True))
    cells |= difference_cells(pair, units, digits[1])
    if is_paired:
        # Beside two scores, one interval would be taken for that of their difference.
        del cells[SCORE_INTERVAL]
        before = own.baseline.estimate if own.baseline else None
        cells["the baseline's score"] = units.score(before, digits[0])
    return Entry(path, cells, span_of(pair), pair.verdict, Axis(units, True, margins_of(pair)))
