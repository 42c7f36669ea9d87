"""A grade's scale and direction, and the values that do not fit them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, is_binary
from evalaudit.errors import Doubt, InputError, counted, quote, reading
from evalaudit.io import values
from evalaudit.io.table import key
from evalaudit.metrics.base import Task
from evalaudit.reading import names
from evalaudit.reading.grades import Grade
from evalaudit.reading.members import Member
from evalaudit.reading.metric_column import measured
from evalaudit.settings.base import parse_number
from evalaudit.settings.data import Scoring

# A share that was computed in single precision can overshoot 1 by this much.
ROUNDING = 1e-6
# Values that do not fit the others are faults while they are at most this share of a column.
MOST_STRAYS = 0.25
# Codes that people write for a score that could not be had.
SENTINELS = (-1, -99, -100, -999, -9999)
# Seconds and milliseconds differ by 1,000, and two real systems seldom by as much as this.
OTHER_UNIT = 200


class Scored(NamedTuple):
    """Each model's numbers, and what is known of their scale and direction."""

    numbers: list[Floats]
    task: Task
    is_binary: bool


def scored(grade: Grade, scoring: Scoring) -> Scored:
    numbers = [values.numbers(member.table, column) for member, column in grade.pairs()]
    known = grade.known()
    binary = all(map(is_binary, known))
    scale, runs_to_one, is_higher = (0.0, 1.0), True, direction(grade, scoring)
    seen = None
    if scoring.range is not None:
        scale = parse_range(scoring.range)
        for (member, column), own in zip(grade.pairs(), numbers, strict=True):
            check_within(member, column, own, *scale, "Correct it, or widen --range.")
        runs_to_one = scale[1] == 1
    elif not binary:
        _check_no_strays(grade, numbers)
        _check_same_full_marks(grade, numbers)
        _check_one_scale(grade, known)
        pooled = np.concatenate(known)
        scale, runs_to_one = _seen_scale(grade, pooled, is_higher)
        if scale == (0, 1):
            numbers = [np.clip(own, 0, 1) for own in numbers]
        elif not (runs_to_one or _is_amount(_titles(grade), is_higher)):
            seen = float(pooled.min()), float(pooled.max())
    task = Task(scale=scale, higher_is_better=is_higher, runs_to_one=runs_to_one, seen=seen)
    is_amount = not binary and _is_amount(_titles(grade), is_higher)
    return Scored(numbers, task._replace(is_amount=is_amount), binary)


def direction(grade: Grade, scoring: Scoring) -> bool | None:
    """From a flag, the tool's own log or a whole name that we know; and the same for all models."""
    for column, is_higher in scoring.directions.items():
        if any(member.table.find(column) == own for member, own in grade.pairs()):
            return is_higher
    if scoring.stated_direction is not None:
        return scoring.stated_direction
    ways = {_stated_direction(*pair) for pair in grade.pairs()}
    return ways.pop() if len(ways) == 1 else None


def _stated_direction(member: Member, column: str) -> bool | None:
    log = member.table.log
    if log is not None and (column in log.higher_is_better or column in log.undirected):
        return log.higher_is_better.get(column)
    ways = set(map(names.is_higher_better, measured(member, column)))
    return ways.pop() if len(ways) == 1 else None


def _titles(grade: Grade) -> list[str]:
    return [title for pair in grade.pairs() for title in measured(*pair)]


def check_within(
    member: Member, column: str, numbers: Floats, low: float, high: float, why: str
) -> None:
    if (outside := (numbers < low) | (numbers > high)).any():
        row = int(outside.argmax())
        cell = quote(member.table.cell(column, row))
        raise member.table.error(
            row, f"{cell} in column {quote(column)} is outside {low:g} to {high:g}. {why}"
        )


def parse_range(text: str) -> tuple[float, float]:
    ends = text.split(":")
    if len(ends) != 2:
        raise InputError(f"--range needs the form LOW:HIGH, as in 1:5, not {quote(text)}.")
    low, high = (
        float(end) if end.strip() in ("inf", "-inf") else parse_number(end, "--range")
        for end in ends
    )
    if not low < high:
        raise InputError(f"--range {text} must have its lower end first.")
    return low, high


def _is_amount(titles: Sequence[str], is_higher: bool | None) -> bool:
    """Whether the score has no upper end. An unknown one that is better lower may be a cost."""
    is_known = all(map(names.is_grade, titles))
    return any(map(names.is_quantity, titles)) or (is_higher is False and not is_known)


def _seen_scale(
    grade: Grade, pooled: Floats, is_higher: bool | None
) -> tuple[tuple[float, float], bool]:
    """The range of the scores, and whether a percentage of them means points."""
    titles = _titles(grade)
    if _is_amount(titles, is_higher):
        return (-math.inf, math.inf), False
    inside = (pooled >= -ROUNDING) & (pooled <= 1 + ROUNDING)
    # Under a name that we do not know, small values may as well be dollars or seconds.
    is_share = all(map(names.is_grade, titles)) or bool(pooled.max() > 0.5)
    if inside.all():
        return (0.0, 1.0), is_share
    return (-math.inf, math.inf), is_share and float(np.mean(np.abs(pooled) <= 1)) >= 0.9


def _strays(name: str, pooled: Floats, is_signed: bool) -> Floats:
    """The values that do not fit the scale of the others. A signed scale is -1, 0 and 1."""
    outside = pooled[(pooled < -ROUNDING) | (pooled > 1 + ROUNDING)]
    inside = pooled[(pooled >= 0) & (pooled <= 1)]
    if names.is_rate(name) and len(outside) <= len(inside):
        return outside
    if not (names.is_grade(name) or names.is_verdict(name)) or key(name) == "reward":
        return outside[:0]
    negative = np.unique(pooled[pooled < 0])
    if len(negative) == 1 and negative[0] in SENTINELS:
        outside = pooled[pooled < 0]
        if not is_signed:
            return outside
    elif not (is_binary(inside) and outside.min(initial=3) >= 3):
        return outside[:0]
    return outside if len(outside) <= MOST_STRAYS * len(pooled) else outside[:0]


def _check_no_strays(grade: Grade, numbers: Sequence[Floats]) -> None:
    known = grade.known()
    is_signed = all(is_binary(np.abs(own)) for own in known)
    for (member, column), own, filled in zip(grade.pairs(), numbers, known, strict=True):
        if len(strays := _strays(column, filled, is_signed)):
            rows, pooled = np.flatnonzero(np.isin(own, strays)), np.concatenate(known)
            cells = list(dict.fromkeys(member.table.cell(column, row) for row in rows[:20]))
            error = member.table.error(
                rows[0],
                f"{quote(cells[0])} in column {quote(column)} does not fit the scale of the other "
                f"scores ({counted(len(rows), 'row')} in all). Correct it if it is a slip.",
            )
            ends = f"{min(pooled.min(), 0):.17g}:{max(pooled.max(), 1):.17g}"
            readings = [
                reading("it stands for no score", where=[f"{column}!={','.join(cells)}"]),
                reading("it is a real score", range=ends),
            ]
            raise Doubt("strays", str(error), readings, is_fault=True)


def _check_same_full_marks(grade: Grade, numbers: Sequence[Floats]) -> None:
    """A 5 out of 10 must not be compared with a 5 out of 5."""
    found = []
    for member, own in zip(grade.models, numbers, strict=True):
        for name in member.table.columns:
            if key(name) in names.FULL_MARKS:
                full = values.parsed(member.table, name).numbers
                if np.all(full % 1 == 0) and not np.any(own > full):
                    found.append((float(full.max()), member.name, name))
    if found and (low := min(found))[0] < (high := max(found))[0]:
        raise Doubt(
            "scales",
            f"By the column {quote(low[2])}, the scores of {low[1]} are out of {low[0]:g} and "
            f"those of {high[1]} out of {high[0]:g}. Convert one to the other's scale.",
            [reading("they are on one scale", ignore=sorted({low[2], high[2]}))],
        )


def _check_one_scale(grade: Grade, known: Sequence[Floats]) -> None:
    """A share must not be compared with a percentage, nor seconds with milliseconds."""
    filled = [(member, own) for member, own in zip(grade.models, known, strict=True) if len(own)]
    (small, low), (large, high) = (
        pick(filled, key=lambda pair: float(pair[1].max())) for pick in (min, max)
    )
    if small is large or low.min() < 0:
        return
    lower, upper = float(np.median(low)), float(np.median(high))
    is_unlike = upper > OTHER_UNIT * lower > 0
    if not any(map(names.is_quantity, _titles(grade))):
        is_unlike = any(low.max() <= top < upper and high.max() > 2 * top for top in (1, 10))
        # Whole ratings are no shares, even where most of them are 1.
        is_unlike |= bool(
            low.max() <= 1 and high.max() > 2 and np.any(low % 1) and not np.any(high % 1)
        )
    if is_unlike:
        top = next((end for end in (5, 10, 100) if high.max() <= end), math.inf)
        top = math.inf if names.is_quantity(grade.name) else top
        raise Doubt(
            "scales",
            f"The scores of {small.name} go up to {low.max():g} and those of {large.name} up to "
            f"{high.max():g}, so they seem to be on different scales. If they are, convert one "
            "to the other's.",
            [reading("they are on one scale", range=f"{min(high.min(), 0):g}:{top:g}")],
        )
