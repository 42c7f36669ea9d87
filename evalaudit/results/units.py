"""Writing a metric's numbers: percent and points for rates, with digits that fit the interval."""

import math
from typing import NamedTuple

UNKNOWN = "n/a"


class Units(NamedTuple):
    """How a metric's numbers are read and written.

    `name` is the metric's. `higher_is_better` is None where no direction is known. A metric that
    `is_rate` is held as a fraction and shown in percent, with its differences in points.
    """

    name: str
    higher_is_better: bool | None
    is_rate: bool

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
        if number is None:
            return UNKNOWN
        scaled, sign = number * self.scale + 0.0, "+" if signed and number else ""
        if digits is None or digits > 8 or abs(scaled) >= 1e12:
            return f"{scaled:{sign}.4g}"
        return f"{scaled:{sign},.{digits}f}"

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
        self, low: float | None, high: float | None, digits: int, signed: bool = False
    ) -> str:
        if low is None and high is None:
            return UNKNOWN
        ends = [self.number(end, digits, signed) for end in (low, high)]
        return f"{'-inf' if low is None else ends[0]} to {'inf' if high is None else ends[1]}"

    def score_with_interval(
        self, score: float | None, low: float | None, high: float | None
    ) -> str:
        digits = self.digits(score, low, high)
        if low is None and high is None:
            return self.score(score, digits)
        return f"{self.score(score, digits)} ({self.interval(low, high, digits)})"


class RelativeUnits(Units):
    """For changes that are shares of the baseline's value."""

    @classmethod
    def of(cls, units: Units) -> "RelativeUnits":
        return cls(units.name, units.higher_is_better, True)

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
    return "<0.0001" if p < 1e-4 else f"{p:.{4 if 0.045 < p < 0.055 else 2}g}"


def about(count: int) -> str:
    """A count rounded up to two figures."""
    step = 10 ** max(len(str(count)) - 2, 0)
    return f"about {math.ceil(count / step) * step:,}"
