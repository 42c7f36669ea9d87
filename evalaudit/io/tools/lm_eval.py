"""What lm-evaluation-harness writes with --log_samples."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from evalaudit import limits
from evalaudit.cautions import caution
from evalaudit.errors import InputError, quote
from evalaudit.io import shapes
from evalaudit.io.formats.records import Record, cell_text, flatten, from_records
from evalaudit.io.log import Log
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.table import Table
from evalaudit.io.tools import lm_eval_folders
from evalaudit.io.tools.lm_eval_parts import cell_of
from evalaudit.io.tools.lm_eval_results import Results, agree, is_results_file, results_beside
from evalaudit.io.tools.tool import Rows, Tool

_FILE_NAME = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+?)(?:\.jsonl?)?(?:\.gz)?")
_NOT_SCORES = {"doc_id", "doc", "doc_hash", "task", "timestamp", "target"}
_SAMPLE = {"doc_id": int | float | str, "filter?": str, "metrics?": [str]}
# The names that lm-eval registers, and whether it takes higher to be better.
_REGISTERED = {
    **dict.fromkeys(["acc", "acc_norm", "acc_mutual_info", "acc_bytes", "acc_all"], True),
    **dict.fromkeys(["exact_match", "likelihood", "mcc", "f1", "bleu", "chrf", "chrf++"], True),
    **dict.fromkeys(["brier_score", "ter", "bits_per_byte"], False),
    **dict.fromkeys(["perplexity", "word_perplexity", "byte_perplexity"], False),
}
_MEANS = (None, "mean", "nanmean")
# These tinyBenchmarks tasks log plain grades, and report an item-response model's estimate.
_MODELLED_TASK = re.compile("tiny(Arc|GSM8k|Hellaswag|MMLU|TruthfulQA|Winogrande)")
# RULER names a score for each context length, and logs this for documents of other lengths.
_OTHER_LENGTH = -1
_UNKNOWN_PARTS = "(several values)"


class LmEval(Tool):
    def read_document(self, source: Source, document: Record, selection: Selection) -> Table | None:
        if "results" in document and "configs" in document:
            raise InputError(
                f"{source.name} has only lm-evaluation-harness's totals. Run it with "
                "--log_samples, and give the samples_*.jsonl file or the output folder."
            )
        return None

    def read_rows(self, rows: Rows, selection: Selection) -> Table | None:
        if not rows.first.keys() >= {"doc_id", "filtered_resps"}:
            return None
        return _read_samples(rows.source, rows.records, rows.locate, selection)

    def side_files(self, files: Sequence[Path]) -> Iterable[Path]:
        has_samples = any(path.name.startswith("samples_") or "__" in path.name for path in files)
        return filter(is_results_file, files) if has_samples else ()

    def completed(self, stacked: Table, selection: Selection) -> Table:
        assert stacked.log is not None
        return lm_eval_folders.completed(stacked, stacked.log, selection)


def _task_and_results(path: Path) -> tuple[str, Results]:
    if match := _FILE_NAME.fullmatch(path.name):
        return match[1], results_beside(path, match[2])
    results = Results(path.parent / "results.json")
    # The old layout puts the model's arguments before the task's name.
    fitting = (name for name in results.tasks if path.stem.endswith(f"_{name}"))
    return max(fitting, key=len, default=path.stem), results


def _read_samples(
    source: Source, samples: Iterable[Record], locate: Callable[[int], str], selection: Selection
) -> Table:
    task, results = _task_and_results(Path(source.path))
    filters = results.filters(task)
    scores: dict[str, None] = {}
    seen: Counter[Any] = Counter()
    other_lengths: set[int] = set()
    aggregation = cache(partial(results.aggregation, task))

    def rows() -> Iterator[Record]:
        for row, sample in enumerate(shapes.checked(samples, _SAMPLE, locate, "lm-eval")):
            graded = dict(_scores_of(sample, aggregation))
            scores.update(dict.fromkeys(graded))
            for name in [n for n, v in graded.items() if v == _OTHER_LENGTH and n.isdigit()]:
                other_lengths.add(row)
                del graded[name]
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
                "filter": sample.get("filter") or unnamed,
                "timestamp": results.timestamp,
                **flatten({"doc": document} if isinstance(document, dict) else {}),
                **(_to_read(sample) if selection.needs.every_column else {}),
            }

    records = list(rows())
    absent = _absent_rows(source.name, task, records, results)
    logged = len(records)

    def locate_any(row: int) -> str:
        if row >= logged:
            return f"{source.name} (which lacks documents that {results.path.name} counts)"
        if row in other_lengths:
            return f"{locate(row)} (whose -1 for another length is no score)"
        return locate(row)

    kept = [*scores, "filter", "timestamp"]
    table = from_records(source.name, [*records, *absent], locate_any, selection, kept)
    table.format = "lm-eval"
    directions = {score: _direction(task, score, results) for score in scores}
    causes = {score: _why_no_mean(task, score, records, results) for score in scores}
    table.log = Log(
        {"id": "doc_id"},
        sorted(scores, key=lambda score: isinstance(records[0].get(score), str)),
        {score: higher for score, higher in directions.items() if higher is not None},
        refusals={score: cause for score, cause in causes.items() if cause},
        unpooled=["timestamp", "filter"],
        undirected=[score for score, higher in directions.items() if higher is None],
    )
    if task not in results.tasks and scores.keys() - _REGISTERED.keys():
        table.remarks.append(f"{source.name} has no results file, so its scores are taken as means")
    if absent:
        message = (
            f"{source.name} has fewer documents than the {results.size(task):,} that "
            f"{results.path.name} counts, and the rest are missing data. Restore the whole file."
        )
        table.cautions.append(caution("incomplete-run", message, rows=len(absent)))
    return table


def _to_read(sample: Record) -> Record:
    """A task that scores choices by likelihood has pairs of numbers in place of any text."""

    def text(replies: Any) -> str | None:
        while isinstance(replies, list) and len(replies) == 1:
            (replies,) = replies
        return replies if isinstance(replies, str) else None

    reply, kept = text(sample.get("resps")), text(sample["filtered_resps"])
    filtered = None if kept == reply else kept
    return {"target": sample.get("target"), "response": reply, "filtered_response": filtered}


def _scores_of(
    sample: Record, aggregation: Callable[[str], str | None]
) -> Iterator[tuple[str, float | str]]:
    for name, value in sample.items():
        if name in _NOT_SCORES or not isinstance(value, int | float | list):
            continue
        if cell := cell_of(name, value, aggregation(name)):
            yield name, cell
        elif not isinstance(value, list):
            yield name, value
        elif name in (sample.get("metrics") or _REGISTERED):
            yield name, _UNKNOWN_PARTS


def _direction(task: str, score: str, results: Results) -> bool | None:
    stated = results.direction(task, score)
    return _REGISTERED.get(score) if stated is None else stated


def _by_filter(records: list[Record]) -> dict[str, list[Record]]:
    parts = defaultdict(list)
    for record in records:
        parts[record["filter"]].append(record)
    return parts


def _absent_rows(name: str, task: str, records: list[Record], results: Results) -> list[Record]:
    """A row with no score for each document that was evaluated, and is not in the file."""
    size, absent = results.size(task), []
    limits.ROWS.check(size, "Split it.", name)
    for filter_name, part in _by_filter(records).items():
        ids = {record["doc_id"] for record in part}
        if len(ids) >= size:
            continue
        if not ids <= set(range(size)):
            raise InputError(
                f"{name} has {len(ids):,} of the {size:,} documents that {results.path.name} "
                "counts. Restore the whole file, or move the results file away to score just these."
            )
        shared = {"task": task, "filter": filter_name, "timestamp": results.timestamp}
        absent += [{"doc_id": number, **shared} for number in range(size) if number not in ids]
    return absent


def _why_no_mean(task: str, score: str, records: list[Record], results: Results) -> str | None:
    """Why the mean of this score is not lm-eval's figure, if there is evidence that it is not."""
    aggregation, figures = results.aggregation(task, score), results.figures(task)
    subject = f"{quote(score)} of the task {quote(task)}"
    remedy = (
        "Choose another score with --score, or leave out this task's file. To average the logged "
        "values anyway, save them as a table with the columns id and score."
    )
    if texts := {row[score] for row in records if isinstance(row.get(score), str)}:
        if _UNKNOWN_PARTS not in texts:
            return None
        return (
            f"lm-eval works out {subject} from several values a document, by a formula that "
            "evalaudit does not have. Choose another score with --score, or save the answers and "
            "the references as a table."
        )
    if aggregation is None and _MODELLED_TASK.fullmatch(task):
        return f"lm-eval estimates {subject} with a model, and not by the mean. {remedy}"
    if aggregation not in _MEANS and str(aggregation).isidentifier():
        return f"lm-eval aggregates {subject} by {quote(aggregation)}, not by the mean. {remedy}"
    for filter_name, part in _by_filter(records).items():
        values = [row[score] for row in part if math.isfinite(row.get(score, math.nan))]
        if not values:
            continue
        figure, mean = figures.get((score, filter_name), math.nan), sum(values) / len(values)
        if math.isfinite(figure) and len(part) >= results.size(task):
            if not agree(mean, figure):
                return (
                    f"{results.path.name} gives {figure:.7g} for {subject}, and the mean of its "
                    f"samples is {mean:.7g}, so it is not a mean or the files differ. {remedy}"
                )
        elif aggregation not in _MEANS:
            return f"lm-eval aggregates {subject} by the task's own function. {remedy}"
    return None
