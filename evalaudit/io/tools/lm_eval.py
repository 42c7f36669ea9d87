"""What lm-evaluation-harness writes with --log_samples."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from evalaudit.io.formats.records import Record, cell_text, flatten, from_records
from evalaudit.io.log import Log
from evalaudit.io.source import Source
from evalaudit.io.table import Table
from evalaudit.reading.selection import Selection

_FILE_NAME = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+?)(?:\.jsonl?)?(?:\.gz)?")
# `perplexity` is logged as a log-likelihood, whose mean is not the figure that is reported.
_NOT_SCORES = {"doc_id", "target", "perplexity"}


def is_sample(record: Record) -> bool:
    return "doc_id" in record and "filtered_resps" in record


def is_results_file(path: Path) -> bool:
    return re.fullmatch(r"results(_\d{4}-.*)?\.json", path.name) is not None


def _task_and_settings(path: Path) -> tuple[str, str, Record]:
    """The task, the run's timestamp, and the task's settings if the results file is beside it."""
    match = _FILE_NAME.fullmatch(path.name)
    task, timestamp = match.groups() if match else (path.stem, "")
    results = path.with_name(f"results_{timestamp}.json" if match else "results.json")
    configs = json.loads(results.read_bytes()).get("configs", {}) if results.is_file() else {}
    if not match:
        # The old layout puts the model's arguments before the task's name.
        task = max((name for name in configs if task.endswith(f"_{name}")), key=len, default=task)
    return task, timestamp, configs.get(task, {})


def read_samples(
    source: Source, samples: Iterable[Record], locate: Callable[[int], str], selection: Selection
) -> Table:
    task, timestamp, settings = _task_and_settings(Path(source.path))
    filters = [entry["name"] for entry in settings.get("filter_list") or []]
    scores: dict[str, None] = {}
    seen: Counter[Any] = Counter()

    def rows() -> Iterator[Record]:
        for sample in samples:
            graded = {
                name: value
                for name, value in sample.items()
                if isinstance(value, int | float) and name not in _NOT_SCORES
            }
            scores.update(dict.fromkeys(graded))
            # Old versions repeat each document once a filter, in order, without naming it.
            turn = seen[sample["doc_id"]]
            seen[sample["doc_id"]] += 1
            unnamed = filters[turn] if turn < len(filters) else str(turn + 1)
            document = sample.get("doc")
            identity = (
                {"doc_hash": sample["doc_hash"]}
                if "doc_hash" in sample
                else {"doc": cell_text(document)}
            )
            yield {
                "doc_id": sample["doc_id"],
                **graded,
                **identity,
                "task": task,
                "filter": sample.get("filter", unnamed),
                "timestamp": timestamp,
                **flatten({"doc": document} if isinstance(document, dict) else {}),
            }

    records = list(rows())
    table = from_records(source.name, records, locate, selection, [*scores, "filter", "timestamp"])
    table.format = "lm-eval"
    table.log = Log(
        {"id": "doc_id"},
        list(scores),
        dict.fromkeys(scores, True),
        unpooled=["timestamp", "filter"],
    )
    return table
