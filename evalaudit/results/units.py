"""Writing a metric's numbers: percent and points for rates, with digits that fit the interval."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

UNKNOWN = "n/a"
# Beyond these, a number is written with an exponent.
MOST_DECIMALS, HUGE = 8, 1e12


class Units(NamedTuple):
    """How a metric's numbers are read and written.

    `name` is the metric's. `higher_is_better` is None where no direction is known. A metric that
    `is_rate` is held as a fraction and shown in percent, with its differences in points.
    `column` holds the scores, where the name, such as "mean", does not say what is measured.
    """

    name: str
    higher_is_better: bool | None
    is_rate: bool
    column: str | None = None

    @property
    def title(self) -> str:
        """What a reader calls it, such as "mean latency_ms". Options and the JSON use `name`."""
        column = self.column or ("score" if self.name == "mean" else None)
        return self.name if column is None else f"{self.name} {column}"

    @property
    def sign(self) -> int:
        """Multiplying by this makes higher better."""
        return -1 if self.higher_is_better is False else 1

    @property
    def scale(self) -> int:
        """Rates are shown in percent."""
        return 100 if self.is_rate else 1

    def labelled(self, label: str, rate_unit: str) -> str:
        """A title or an axis label, with its unit in brackets if the metric is a rate."""
        return f"{label} ({rate_unit})" if self.is_rate else label

    def digits(self, *numbers: float | None) -> int:
        """Decimals that show the numbers' range to two figures, and none of them as a false 0."""
        scaled = [number * self.scale for number in numbers if number is not None]
        sizes = [abs(number) for number in scaled if number]
        width = (max(scaled) - min(scaled)) / 2 or max(sizes, default=10) / 10 if scaled else 1
        digits = max(1 - math.floor(math.log10(width)), int(self.is_rate))
        smallest = -math.floor(math.log10(2 * min(sizes, default=1)))
        return max(digits, min(smallest, digits + 2))

    def number(self, number: float | None, digits: int | None = None, signed: bool = False) -> str:
        """Without `digits`, a number that someone typed keeps all its figures."""
        if number is None:
            return UNKNOWN
        figure = self._figure(abs(number), digits)
        if not float(figure.replace(",", "")):
            return figure
        return f"{'-' if number < 0 else '+' if signed else ''}{figure}"

    def _figure(self, size: float, digits: int | None) -> str:
        scaled = size * self.scale
        if digits is not None and digits <= MOST_DECIMALS and scaled < HUGE:
            return f"{scaled:,.{digits}f}"
        if digits is not None and 0 < scaled < HUGE:
            figures = digits + math.floor(math.log10(scaled)) + 1
            return f"{scaled:,.{min(max(figures, 4), 15)}g}"
        is_typed = math.isclose(float(f"{scaled:.8g}"), scaled, rel_tol=1e-13)
        if 1000 <= scaled < HUGE and not (is_typed and scaled % 1):
            return f"{scaled:,.0f}"
        return f"{scaled:,.{8 if is_typed else 4}g}"

    def digits_beside(self, end: float | None, digits: int, bars: Sequence[float]) -> int:
        """At least `digits`, and enough that rounding does not take `end` onto or over a bar."""
        if end is None:
            return digits

        def is_faithful(bar: float, decimals: int) -> bool:
            shown = math.copysign(float(self._figure(abs(end), decimals).replace(",", "")), end)
            mark = float(f"{bar * self.scale:.13g}")
            return (shown > mark, shown < mark) == (end > bar, end < bar)

        # An end that is off a bar only by the error of floating point is on it.
        near = [bar for bar in bars if abs(end - bar) * self.scale > 1e-9 * 10.0**-digits]
        enough = (d for d in range(digits, digits + 10) if all(is_faithful(b, d) for b in near))
        return next(enough, digits)

    def score(self, number: float | None, digits: int | None = None) -> str:
        text = self.number(number, digits)
        return f"{text}%" if self.is_rate and number is not None else text

    def amount(self, number: float | None, digits: int | None = None, signed: bool = False) -> str:
        """A difference, with its unit."""
        text = self.number(number, digits, signed)
        return (
            f"{text} point{'' if text.lstrip('+-') == '1' else 's'}"
            if self.is_rate and number is not None
            else text
        )

    def interval(
        self,
        low: float | None,
        high: float | None,
        digits: int,
        signed: bool = False,
        bars: Sequence[float] = (),
    ) -> str:
        """Each end is seen to be on its true side of the `bars`, and of zero if it is `signed`."""
        if low is None and high is None:
            return UNKNOWN
        marks = [*bars, 0.0] if signed else bars
        first, last = (self.end(end, digits, signed, marks) for end in (low, high))
        return f"{'-inf' if low is None else first} to {'inf' if high is None else last}"

    def end(self, end: float | None, digits: int, signed: bool, bars: Sequence[float]) -> str:
        return self.number(end, self.digits_beside(end, digits, bars), signed)

    def range_in_words(
        self,
        low: float | None,
        high: float | None,
        digits: int,
        signed: bool = False,
        bars: Sequence[float] = (),
    ) -> str:
        """The interval for a sentence, where an open end is no "inf"."""
        if (low is None) == (high is None):
            return self.interval(low, high, digits, signed, bars) if low is not None else "unknown"
        end = self.end(high if low is None else low, digits, signed, [*bars, *[0.0] * signed])
        return f"{end} or {'less' if low is None else 'more'}"

    def score_with_interval(
        self, score: float | None, low: float | None, high: float | None
    ) -> str:
        digits = self.digits(score, low, high)
        if low is None and high is None:
            return self.score(score, digits)
        return f"{self.score(score, digits)} ({self.interval(low, high, digits)})"


def by_name(metrics: Iterable[Units]) -> dict[str, Units]:
    """Metrics of one name, as of files that are scored apart, keep only what they agree on."""
    found: dict[str, Units] = {}
    for units in metrics:
        other = found.setdefault(units.name, units)
        way = units.higher_is_better
        found[units.name] = units._replace(
            column=units.column if units.column == other.column else None,
            higher_is_better=way if way == other.higher_is_better else None,
        )
    return found


class RelativeUnits(Units):
    """For changes that are shares of the baseline's value."""

    @classmethod
    def of(cls, units: Units) -> "RelativeUnits":
        return cls(units.name, units.higher_is_better, True, units.column)

    def number(self, number: float | None, digits: int | None = None, signed: bool = False) -> str:
        return UNKNOWN if number is None else f"{super().number(number, digits, signed)}%"

    def amount(self, number: float | None, digits: int | None = None, signed: bool = False) -> str:
        return self.number(number, digits, signed)


def percent(share: float) -> str:
    return f"{share * 100:.3g}%" if share < 0.999 else f"{share * 100:g}%"


def p_text(p: float | None) -> str:
    if p is None:
        return UNKNOWN
    # Near the usual cut-off, two figures could round across it.
    return "< 0.0001" if p < 1e-4 else f"{p:.{4 if 0.045 < p < 0.055 else 2}g}"


def p_stated(text: str) -> str:
    """For a sentence, from `p_text`. A very small p brings its own sign."""
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def about(count: int) -> str:
    """A count rounded up to two figures."""
    step = 10 ** max(len(str(count)) - 2, 0)
    return f"about {math.ceil(count / step) * step:,}"
