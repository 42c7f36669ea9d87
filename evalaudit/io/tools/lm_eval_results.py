"""lm-evaluation-harness's results file: its own figures, and what it says of each score."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path

from evalaudit.errors import InputError
from evalaudit.io import shapes
from evalaudit.io.formats.records import Record

_USUAL_NAME = re.compile(r"results(_\d{4}-.*)?\.json")
_STAMPED_NAME = re.compile(r"(?!samples_).+_(\d{4}-\d\d-\d\dT[\d.-]+)\.json")
_RESULTS = {
    "configs?": {"*?": {"filter_list?": [{"name": str}], "metric_list?": [dict]}},
    "group_subtasks?": {"*?": [str]},
    "n-samples?": {"*?": {"effective?": int | float}},
    "higher_is_better?": {"*?": dict},
}


def is_results_file(path: Path) -> bool:
    """With `--output_path x.json` it is named for x, and shares its samples' timestamp."""
    if _USUAL_NAME.fullmatch(path.name):
        return True
    match = _STAMPED_NAME.fullmatch(path.name)
    return match is not None and any(path.parent.glob(f"samples_*_{match[1]}.jsonl*"))


def results_beside(samples: Path, timestamp: str) -> Results:
    usual = samples.with_name(f"results_{timestamp}.json")
    others = filter(is_results_file, samples.parent.glob(f"*_{timestamp}.json"))
    return Results(usual if usual.is_file() else min(others, default=usual))


def agree(ours: float, theirs: float) -> bool:
    """The slack is for sums that were taken in single precision."""
    return math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-9)


class Results:
    """A file that is absent says nothing, and so does one that leaves a part out."""

    def __init__(self, path: Path) -> None:
        match = _STAMPED_NAME.fullmatch(path.name)
        self.path, self.timestamp = path, match[1] if match else ""
        try:
            document = json.loads(path.read_bytes()) if path.is_file() else {}
        except (ValueError, RecursionError, OSError) as error:
            raise InputError(
                f"Cannot read {path} ({error}). Restore it, or move it away from the samples."
            ) from None
        self._document: Record = document if isinstance(document, dict) else {}
        shapes.check(self._document, _RESULTS, str(path), "lm-eval")

    def _part(self, *path: str) -> Record:
        part = self._document
        for name in path:
            inner = part.get(name)
            part = inner if isinstance(inner, dict) else {}
        return part

    @property
    def tasks(self) -> list[str]:
        return [name for name in self._part("configs") if not self._members(name)]

    def filters(self, task: str) -> list[str]:
        return [entry["name"] for entry in self._part("configs", task).get("filter_list") or []]

    def size(self, task: str) -> int:
        """How many documents were evaluated, or 0 if the file does not say."""
        size = self._part("n-samples", task).get("effective")
        return int(size) if isinstance(size, int | float) and math.isfinite(size) else 0

    def _declared(self, task: str, score: str) -> Record:
        entries = self._part("configs", task).get("metric_list") or []
        return next((entry for entry in entries if str(entry.get("metric")) == score), {})

    def direction(self, task: str, score: str) -> bool | None:
        stated = self._part("higher_is_better", task).get(score)
        if stated is None:
            stated = self._declared(task, score).get("higher_is_better")
        return stated if isinstance(stated, bool) else None

    def aggregation(self, task: str, score: str) -> str | None:
        """A registered name, or the source of the task's own function."""
        stated = self._declared(task, score).get("aggregation")
        return None if stated is None else str(stated)

    def figures(self, name: str) -> dict[tuple[str, str], float]:
        """A task's or a group's figure for each score and filter."""
        found = {}
        for label, value in self._part("results", name).items():
            score, comma, filter_name = label.rpartition(",")
            if comma and isinstance(value, int | float) and not score.endswith("_stderr"):
                found[score, filter_name] = float(value)
        return found

    def _members(self, group: str) -> list[str]:
        return list(self._part("group_subtasks").get(group) or [])

    def tasks_of(self, group: str) -> set[str]:
        seen, waiting = {group}, [group]
        while waiting:
            fresh = set(self._members(waiting.pop())) - seen
            seen |= fresh
            waiting += fresh
        return {name for name in seen if not self._members(name)}

    def weightings(self) -> Iterator[tuple[str, str, bool | None]]:
        """Each outermost group and score, and whether its tasks count equally or by size.

        The file does not record `weight_by_size`, so it is read from the figures. Where both
        weightings give the same figure, nothing is yielded, and where neither does, None.
        """
        groups = [name for name in self._part("group_subtasks") if self._members(name)]
        averaged = [name for name in groups if self.figures(name)]
        inner = {member for name in averaged for member in self._members(name)}
        for group in (name for name in averaged if name not in inner):
            tasks = [(self.figures(task), self.size(task)) for task in sorted(self.tasks_of(group))]
            for label, figure in self.figures(group).items():
                parts = [(own[label], size) for own, size in tasks if label in own]
                if (total := sum(size for _, size in parts)) and math.isfinite(figure):
                    by_size = agree(sum(value * size for value, size in parts) / total, figure)
                    equally = agree(sum(value for value, _ in parts) / len(parts), figure)
                    if not (by_size and equally):
                        yield group, label[0], equally if by_size or equally else None
