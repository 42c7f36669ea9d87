"""Turning records into the plain values of the JSON and the CSV."""

import math
from dataclasses import fields, is_dataclass
from typing import Any

from evalaudit.results.details import Figures
from evalaudit.results.units import Units

# Marks a field that is left out of the JSON while it is None.
OPTIONAL = {"optional": True}
# Marks a field that is only for people to read, and is never in the JSON.
NOT_SERIALISED = {"serialised": False}


def known(number: float) -> float | None:
    """None for a number that is not finite, and 0 for minus 0."""
    return float(number) + 0.0 if math.isfinite(number) else None


def plain(value: Any) -> Any:
    """As JSON holds it, with None for any number that is not finite."""
    if isinstance(value, float):
        return known(value)
    if value is None or isinstance(value, str | int):
        return value
    if is_dataclass(value):
        pairs = [(f, getattr(value, f.name)) for f in fields(value) if f.metadata != NOT_SERIALISED]
        kept = {f.name: item for f, item in pairs if item is not None or not f.metadata}
        names = {name: kept[name] for name in ("name", "baseline", "candidate") if name in kept}
        return plain(names | kept)
    if hasattr(value, "_asdict"):
        members = value._asdict()
        if isinstance(value, Units):
            del members["column"]  # the JSON has it under data.columns
        figures = members.pop("figures", {})
        return plain(members | figures)
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return plain(value.item())


def flat(value: Any) -> Figures:
    """Nested figures get joined names; lists are left to the JSON."""
    row: Figures = {}
    for name, item in plain(value).items():
        if isinstance(item, dict):
            row |= {f"{name}_{part}": figure for part, figure in item.items()}
        elif not isinstance(item, list):
            row[name] = item
    return row
