"""Counts such as 91/100 in place of files, for a reader who has only a paper's table."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from evalaudit.cautions import Caution, caution
from evalaudit.dataset import Counts
from evalaudit.errors import InputError, first_few, quote
from evalaudit.io.reader import Input
from evalaudit.metrics.base import Task
from evalaudit.metrics.scores import Accuracy
from evalaudit.reading.loading import place_of_baseline
from evalaudit.settings.data import Scoring

_NUMBER = r"\s*([-+]?\d[\d,_]*(?:\.\d+)?)\s*"
_COUNT = re.compile(f"{_NUMBER}/{_NUMBER}", re.ASCII)
_WHOLE = re.compile(r"\d{1,15}|\d{1,3}([,_]\d{3}){1,4}")


def is_count(given: Input) -> bool:
    return bool(given.path and _COUNT.fullmatch(given.path) and not os.path.exists(given.path))


def _parsed(text: str) -> tuple[int, int]:
    parts = [part.strip() for part in text.split("/")]
    if not all(map(_WHOLE.fullmatch, parts)):
        raise InputError(
            f"{quote(text)} is neither a file nor a count. A count is two whole numbers, the "
            "examples that were right and all the examples, as in 91/100."
        )
    right, total = (int(re.sub("[,_]", "", part)) for part in parts)
    if not total or right > total:
        raise InputError(
            f"{quote(text)} cannot be a count of right answers out of a total. Give the right ones "
            "first, and a total of at least 1."
        )
    return right, total


class CountTable:
    """Stands where loaded files do: it names the models, and is its own source of data."""

    def __init__(self, inputs: Sequence[Input], scoring: Scoring) -> None:
        if files := [one.path or "a table" for one in inputs if not is_count(one)]:
            raise InputError(
                f"Counts cannot be mixed with files ({first_few(files)}). Give every model as a "
                "count, or every model as a file."
            )
        if set(scoring.metrics) - {"accuracy"}:
            raise InputError("Counts give an accuracy, and no other --metric. Give the files.")
        names = [one.name or str(one.path).strip() for one in inputs]
        self.models = [
            name if names.count(name) == 1 else f"{name} ({place + 1})"
            for place, name in enumerate(names)
        ]
        metric = Accuracy(Task(scale=(0, 1), higher_is_better=not scoring.lower_is_better))
        metric.name = "rate" if scoring.lower_is_better else metric.name
        self.data = Counts(self.models, metric, [_parsed(str(one.path)) for one in inputs])

    def source(self) -> CountTable:
        return self

    def sources_apart(self, holds_together: bool) -> tuple[list[CountTable], list[Caution]]:
        return [self], []

    def pairs(self, wanted: str | None) -> list[tuple[int, int]]:
        baseline = place_of_baseline(self.models, wanted)
        return [(model, baseline) for model in range(len(self.models)) if model != baseline]

    def cautions(self) -> list[Caution]:
        if len(self.models) == 1:
            return []
        message = (
            "Counts do not show which examples each model got right, so a difference is unpaired. "
            "If the models saw the same examples, their files would usually give a narrower "
            "interval."
        )
        return [caution("no-example-data", message)]

    def columns(self) -> dict[str, list[str]]:
        return {}

    def remarks(self) -> list[str]:
        return ["Counts of independent examples" + (", unpaired" if len(self.models) > 1 else "")]

    def mark_rows(self) -> None:
        """There are no rows to account for."""
