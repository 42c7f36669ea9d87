"""Every option, as a field of one small frozen class that checks itself."""

from collections.abc import Mapping
from typing import Any

from evalaudit.settings.analysis import (
    Checking,
    Gating,
    Inference,
    Outputs,
    Planning,
    Search,
    Stored,
)
from evalaudit.settings.base import Settings
from evalaudit.settings.data import Columns, Design, Scoring, Sources

# In the order of the help.
GROUPS: tuple[type[Settings], ...] = (
    Gating,
    Planning,
    Search,
    Checking,
    Outputs,
    Columns,
    Scoring,
    Design,
    Sources,
    Inference,
    Stored,
)
OPTIONS = {option.name: option for group in GROUPS for option in group.options()}


def converted(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were set to other than their defaults, each in its one internal form."""
    values = {name: OPTIONS[name].convert(value) for name, value in given.items()}
    return {
        name: value
        for name, value in values.items()
        if value is not None and not OPTIONS[name].is_default(value)
    }
