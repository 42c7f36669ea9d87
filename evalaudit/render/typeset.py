"""Numbers, names and titles as they appear in print, for LaTeX tables and for plots."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from evalaudit.render import names
from evalaudit.render.grids import Span
from evalaudit.render.text import harmless
from evalaudit.results.types import Result
from evalaudit.results.units import UNKNOWN, Units

MINUS, DASH = "\N{MINUS SIGN}", "\N{EN DASH}"
LONGEST_NAME, MOST_EXTRA_DIGITS = 200, 3
_ACRONYM = re.compile(r"\b(auc|f1|f2|mcc|npv|qwk|ece|mae|r?mse|mape|bleu|wer|cer|mrr|iqm)$")


def metric_name(result: Result, units: Units) -> str:
    """`latency` for the mean of that column, or `mean latency` beside other metrics."""
    if units.column is None:
        return _ACRONYM.sub(lambda found: found[0].upper(), units.title)
    return units.column if units.name == "mean" and len(result.metrics) == 1 else units.title


def shortened(name: str, longest: int = LONGEST_NAME) -> str:
    """One name, cut in the middle and safe to print."""
    (cut,) = names.shortened([harmless(name)], longest).values()
    return cut


def column_digits(result: Result, spans: Sequence[Span], units: Units) -> int:
    """Decimals for a metric's scores or differences.

    They give its scores three figures, as in 0.849 or 84.9, or more if that would hide the typical
    interval. Without intervals, they tell the estimates apart.
    """
    estimates = [estimate for _, estimate, _ in spans]
    scores = [model.estimate for model in result.models if model.metric == units.name] or estimates
    largest = max((abs(score or 0) for score in scores), default=0)
    least = 1 if units.is_rate else 3 if largest <= 1 else 2 - math.floor(math.log10(largest))
    needed = sorted(units.digits(*span) - 1 for span in spans if None not in span)
    return max(needed[len(needed) // 2] if needed else units.digits(*estimates), least, 0)


def with_interval(span: Span, units: Units, digits: int, signed: bool = False) -> str:
    """An estimate with its interval in brackets. Beside a sign, a dash would read as a minus."""
    low, estimate, high = span
    if estimate is None:
        return UNKNOWN

    def number(value: float) -> str:
        shown, size = digits, abs(value) * units.scale
        # Which side of zero a number lies on can decide a verdict, so rounding never hides it.
        if (signed or value < 0) and size and not round(size, digits):
            shown = -math.floor(math.log10(size))
            if shown > digits + MOST_EXTRA_DIGITS:
                return f"{value * units.scale:+.0e}".replace("-", MINUS)
        return units.number(value, shown, signed).replace("-", MINUS)

    if low is None and high is None:
        return number(estimate)
    ends = (
        f"{MINUS}\N{INFINITY}" if low is None else number(low),
        "\N{INFINITY}" if high is None else number(high),
    )
    link = " to " if signed or MINUS in "".join(ends) else DASH
    return f"{number(estimate)} ({link.join(ends)})"


def rank_range(low: int | None, high: int | None, link: str = DASH) -> str:
    return UNKNOWN if low is None else f"{low}" if low == high else f"{low}{link}{high}"
