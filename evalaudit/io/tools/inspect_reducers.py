"""Inspect's reducers, which make one score from a sample's epochs."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

Reducer = Callable[[Sequence[Any]], float]
# Correct, partial, incorrect and no answer, as Inspect's value_to_float maps them.
GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
_WORDS = {"yes": 1, "true": 1, "no": 0, "false": 0}


def as_number(value: Any) -> float:
    """NaN for a value that is absent, or is no grade."""
    if isinstance(value, str):
        value = GRADES.get(value, _WORDS.get(value.lower(), value))
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan


def _mode(values: Sequence[Any]) -> float:
    """Grades are counted as written, so `I` is not `N`. The earliest wins a tie."""
    return as_number(statistics.mode(values))


def _majority(values: Sequence[Any]) -> float:
    return _mode(values) if 2 * max(Counter(values).values()) > len(values) else math.nan


_PLAIN: dict[str, Reducer] = {
    "max": lambda values: max(map(as_number, values)),
    "min": lambda values: min(map(as_number, values)),
    "median": lambda values: statistics.median(map(as_number, values)),
    "mode": _mode,
    "majority": _majority,
}
# Each is a function of the number of epochs, how many were right, and the K in its name.
_COUNTING: dict[str, Callable[[int, int, int], float]] = {
    "at_least": lambda _, right, k: float(right >= k),
    "pass_at": lambda n, right, k: 1 - math.comb(n - right, k) / math.comb(n, k),
    "pass_k": lambda n, right, k: math.comb(right, k) / math.comb(n, k),
}


def find_reducer(name: str) -> Reducer | None:
    match = re.fullmatch(r"(\w+)_(\d+)", name)
    if match is None or match[1] not in _COUNTING:
        return _PLAIN.get(name)
    formula, k = _COUNTING[match[1]], int(match[2])

    def reduce(values: Sequence[Any]) -> float:
        try:
            return formula(len(values), sum(as_number(value) >= 1 for value in values), k)
        except ZeroDivisionError:  # there are fewer than K epochs
            return math.nan

    return reduce


def reduced(reducer: Reducer, values: Sequence[Any]) -> float:
    """An epoch with no score could have changed the outcome, so the sample then has none."""
    if all(math.isfinite(as_number(value)) for value in values):
        return reducer(values)
    return math.nan
