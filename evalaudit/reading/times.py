"""A column of numbers or dates as an order in time."""

import warnings

import numpy as np
import pyarrow as pa

from evalaudit.arrays import Floats
from evalaudit.errors import InputError, quote
from evalaudit.io import arrow, values
from evalaudit.reading.aligned import Aligned


def times(aligned: Aligned, wanted: str) -> tuple[Floats, arrow.Column]:
    """Each example's time as a number, and as written in the first file that has it."""
    holder = aligned.holders(wanted, "--time")[0]
    written = holder.by_example(aligned.n)
    moments = _moments(written)
    if (unread := np.isnan(moments[0])).any():
        place, cell = holder.cell(int(unread.argmax()))
        raise _error(
            place, f"{quote(cell)} in column {quote(holder.column)} is not a date or a number"
        )
    if len({np.argsort(reading, kind="stable").tobytes() for reading in moments}) > 1:
        place, cell = holder.cell(int(np.argmax(moments[0] != moments[1])))
        raise _error(place, f"{quote(cell)} could have the day or the month first")
    return moments[0], written


def _error(place: str, problem: str) -> InputError:
    return InputError(f"{place}: {problem}. Write dates as 2027-01-31.")


def _moments(written: arrow.Column) -> list[Floats]:
    """Every complete reading of the column; or, if there is none, the one that reads most."""
    if not values.parse_numbers(written[:20]).unreadable.any():
        return [values.parse_numbers(written).numbers]
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        try:
            written[:20].cast(kind)
            return [arrow.to_numpy(written.cast(kind).cast(pa.int64())).astype(float)]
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
