"""The plain sentence that states a judge's position bias."""

from collections.abc import Iterator

from evalaudit.results.details import PositionBias
from evalaudit.results.units import Units, percent


def of_position(bias: PositionBias | None, confidence: float) -> Iterator[str]:
    if bias is None:
        return
    units, estimate, low, high = Units("", True, False), bias["estimate"], bias["low"], bias["high"]
    digits = units.digits(estimate, low, high)
    size = f"{units.number(estimate, digits, True)} rating points"
    if low is not None and high is not None:
        size += f" ({percent(confidence)} interval {units.interval(low, high, digits, True)})"
    yield f"Position bias: being shown first is worth {size}. The ratings have it removed."
