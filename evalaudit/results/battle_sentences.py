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
        size += f" ({percent(confidence)} interval {units.range_in_words(low, high, digits, True)})"
    is_shown = (low or 0) > 0 or (high or 0) < 0
    start = "Position bias" if is_shown else "No clear position bias"
    yield f"{start}: being shown first is worth {size}. The ratings are corrected for it."
