"""Optuna's `trials_dataframe()`."""

import re
from collections.abc import Iterable, Sequence

from evalaudit.io.tools.tool import Tool


class Optuna(Tool):
    def needed_columns(self, header: Sequence[str]) -> Iterable[str]:
        return objectives(header)


def is_study(header: Sequence[str]) -> bool:
    return {"number", "state"} <= set(header) and ("value" in header or bool(objectives(header)))


def objectives(header: Sequence[str]) -> dict[str, str]:
    """Each column of an objective that has a name or a number, and that name or number."""
    has_trials = any(re.fullmatch(r"number|datetime_start|params_.+", name) for name in header)
    found = (re.fullmatch(r"values?_(.+)", name) for name in header if has_trials)
    return {match[0]: match[1] for match in found if match}
