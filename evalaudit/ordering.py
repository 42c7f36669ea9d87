"""The order in which people expect names."""

import math
import re

_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def natural_order(name: str) -> list[tuple[int, float, str]]:
    """Sorts `fold 2` before `fold 10`."""
    parts = re.split(r"([0-9]+)", name)
    return [(place % 2, float(part) if place % 2 else 0, part) for place, part in enumerate(parts)]


def group_order(name: str) -> tuple[float, list[tuple[int, float, str]]]:
    """Groups that are numbers go first and by value, so -1 is before 0.25, and that before 0.5."""
    return float(name) if _NUMBER.fullmatch(name) else math.inf, natural_order(name)
