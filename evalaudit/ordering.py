"""The order in which people expect names."""

import re


def natural_order(name: str) -> list[tuple[int, float, str]]:
    """Sorts `fold 2` before `fold 10`."""
    parts = re.split(r"([0-9]+)", name)
    return [(place % 2, float(part) if place % 2 else 0, part) for place, part in enumerate(parts)]
