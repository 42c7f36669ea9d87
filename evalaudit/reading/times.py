"""The examples' order in time: from a column of dates or numbers, or from the rows themselves."""

from __future__ import annotations

import warnings
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from evalaudit.arrays import Floats, Ints, first_places
from evalaudit.dataset import Order
from evalaudit.errors import InputError, quote
from evalaudit.io import arrow, values
from evalaudit.io.table import leaf
from evalaudit.reading import names
from evalaudit.reading.aligned import Aligned, Holder
from evalaudit.reading.members import Member
from evalaudit.stats.contrast import FEWEST_CLUSTERS

ROW = "row"
ROWS_SAMPLED = 200
# Under these names a whole number is a time too. Under `time` or `month` it is seldom an order.
_COUNTED = ("date", "datetime", "ds", "timestamp", "timestep", "day", "week", "period")
_WORDS = {*_COUNTED, "time", "dt", "month", "quarter", "hour", "at"}
_DATE = (
    r"(?i)^(\d{4}([-/.]\d\d?[-/.]\d\d?|[-/]\d\d$|-?Q\d$)|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    r"|(\d\d?[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- .].*\d\d)"
)


class Dated(NamedTuple):
    """The `column` of times, if there is one, and each example's place in their `order`."""

    column: str | None = None
    order: Order | None = None
    remark: str | None = None


def find_order(aligned: Aligned) -> Dated:
    """From --time, or from a column of dates that are the same for every model and draw."""
    asked = aligned.asked
    if asked.time:
        return _asked_order(aligned, asked.time)
    column = next(filter(None, (_date_column(member) for member, _ in aligned.everyone)), None)
    if column is None or _differs_by_model(aligned, holders := aligned.holders(column)):
        return Dated()
    try:
        moments, is_own = _earliest(aligned, holders)
    except InputError as error:
        return Dated(remark=f"{quote(column)} gives no time order ({str(error).rstrip('.')})")
    codes = _ranks(moments)
    if asked.no_cluster or not is_own or codes.max() + 1 < FEWEST_CLUSTERS:
        return Dated(column)
    return Dated(column, Order(column, codes), f"in time order by {quote(column)}")


def _asked_order(aligned: Aligned, column: str) -> Dated:
    if is_row_order(aligned, column):
        codes = _ranks(first_places(aligned.models[0].example, aligned.n).astype(float))
        return Dated(ROW, Order(None, codes), "in time order by row")
    holders = aligned.holders(column, "--time")
    (moments, is_own), column = _earliest(aligned, holders), holders[0].column
    remark = f"in time order by {quote(column)}{'' if is_own else ' of the first draw'}"
    return Dated(column, Order(column, _ranks(moments)), remark)


def is_row_order(aligned: Aligned, column: str) -> bool:
    return column == ROW and not aligned.holders(ROW)


def _date_column(member: Member) -> str | None:
    """A tool's log says when it ran, which is not when its examples happened."""
    table, roles = member.table, member.roles
    named = [
        name
        for name in (() if table.log else table.columns)
        if _WORDS.intersection(words := names.words(name)) and "birth" not in words
        if name in [*roles.ids, *roles.candidates("cluster")] or not roles.is_claimed(name)
    ]
    for name in sorted(named, key=lambda name: leaf(name) not in _COUNTED):
        head = arrow.as_text(table.columns[name][:ROWS_SAMPLED])
        pattern = rf"{_DATE}|^-?\d+$" if leaf(name) in _COUNTED else _DATE
        if arrow.matches(head, pattern).mean() > 0.5:
            return name
    return None


def _differs_by_model(aligned: Aligned, holders: list[Holder]) -> bool:
    """Then it holds when each model was run."""
    first, *others = (own.by_example(aligned.n, slice(ROWS_SAMPLED)) for own in holders[:2])
    if not others or first.equals(others[0]):
        return False
    ours, theirs = _readings(first)[0], _readings(others[0])[0]
    return bool(np.any(np.abs(ours - theirs) > 0))


def _earliest(aligned: Aligned, holders: list[Holder]) -> tuple[Floats, bool]:
    """Each example's first time in the first input that has it, and whether it has no other."""
    merged, is_own = np.full(aligned.n, np.nan), True
    for holder in holders:
        rows, own = moments_of(holder), np.full(aligned.n, np.nan)
        own[holder.example] = rows
        if not np.array_equal(own[holder.example], rows):
            np.fmin.at(own, holder.example, rows)
            is_own = False
        merged = np.where(np.isnan(merged), own, merged)
        if not np.isnan(merged).any():
            return merged, is_own
    lacking = aligned.describe(np.flatnonzero(np.isnan(merged)))
    raise InputError(f"{holders[0].member.table.name} has no time for {lacking}. Add them there.")


def _ranks(moments: Floats) -> Ints:
    if np.all((steps := np.diff(moments)) >= 0):
        return np.concatenate([[0], np.cumsum(steps > 0)])
    return np.unique(moments, return_inverse=True)[1]


def moments_of(holder: Holder) -> Floats:
    """Each of its rows' time, as a number."""
    table, readings = holder.member.table, _readings(holder.text)

    def error(row: int, problem: str) -> InputError:
        cell = f"{quote(table.cell(holder.column, row))} in column {quote(holder.column)}"
        return InputError(f"{table.place(row)}: {cell} {problem}. Write dates as 2027-01-31.")

    if (unread := np.isnan(readings[0])).any():
        raise error(int(unread.argmax()), "is not a date or a number")
    if len(readings) > 1 and not np.array_equal(_ranks(readings[0]), _ranks(readings[1])):
        row = int(np.argmax(readings[0] != readings[1]))
        raise error(row, "could have the day or the month first")
    return readings[0]


def _readings(written: arrow.Column) -> list[Floats]:
    """Every complete reading of the column; or, if there is none, the one that reads most."""
    if not values.parse_numbers(written[:20]).unreadable.any():
        return [values.parse_numbers(written).numbers]
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        try:
            written[:20].cast(kind)
            return [arrow.to_numpy(written.cast(kind).cast(pa.int64())).astype(float) / 1e6]
        except pa.ArrowInvalid:
            continue
    import pandas as pd

    (codes,), distinct = arrow.encode([written])
    readings, has_month_names = [], arrow.matches(distinct, "[A-Za-z]{3}").all()
    # A date that starts with its year always has the month next.
    for day_first in [False] if arrow.matches(distinct[:1], r"^\d{4}").all() else [False, True]:
        for layout in (None, "mixed" if has_month_names else "ISO8601"):
            with warnings.catch_warnings(action="ignore"):
                parsed = pd.to_datetime(
                    distinct.to_pylist(),
                    format=layout,
                    dayfirst=day_first,
                    errors="coerce",
                    utc=True,
                )
            readings.append(np.asarray((parsed - pd.Timestamp(0, tz="UTC")).total_seconds())[codes])
    complete = [reading for reading in readings if not np.isnan(reading).any()]
    return (
        [complete[0], complete[-1]]
        if complete
        else [min(readings, key=lambda r: np.isnan(r).sum())]
    )
