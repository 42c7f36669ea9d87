"""Inspect's logs: one JSON document, or a zip archive of them (.eval)."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evalaudit import limits
from evalaudit.cautions import caution
from evalaudit.errors import InputError, counted, first_few, quote
from evalaudit.io import shapes
from evalaudit.io.formats.records import Record, flatten, from_records
from evalaudit.io.log import Log
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.table import Table
from evalaudit.io.tools import inspect_scorers
from evalaudit.io.tools.inspect_epochs import ScoreColumns
from evalaudit.io.tools.tool import Tool

_INDEXES = ("logs.json", "listing.json", "eval-set.json")
_USED = ("id", "epoch", "input", "metadata", "scores", "error")
_TO_READ = ("target", "output")
_CUT_SHORT = "...\n(content truncated)"
_HEADER = {
    "status?": str,
    "eval": {
        "task": str,
        "model?": str,
        "config?": {"epochs?": int, "epochs_reducer?": [str]},
        "dataset?": {"sample_ids?": [int | str]},
        "scorers?": [{"name": str, "options?": dict}],
    },
    "results?": {"scores?": [{"name?": str, "params?": dict, "metrics?": {"*": dict}}]},
}
_SAMPLE = {"id": int | str, "epoch?": int, "metadata?": dict, "scores?": {"*": dict}}


class Inspect(Tool):
    def read_document(self, source: Source, document: Record, selection: Selection) -> Table | None:
        spec = document.get("eval")
        if not (isinstance(spec, dict) and "task" in spec):
            return None
        shapes.check(document, {**_HEADER, "samples?": [_SAMPLE]}, source.name, "Inspect")
        return _read_log(source.name, document, selection)

    def read_archive(
        self, source: Source, members: Sequence[str], selection: Selection
    ) -> Table | None:
        # A run that was killed leaves only its journal.
        header = next((n for n in ("header.json", "_journal/start.json") if n in members), None)
        if header is None:
            return None
        log = _unpacked(source, header, selection.needs.every_column)
        return _read_log(source.name, log, selection)

    def side_files(self, files: Sequence[Path]) -> Iterable[Path]:
        return [path for path in files if path.name in _INDEXES]


def _unpacked(source: Source, header: str, with_outputs: bool) -> Record:
    if sys.version_info >= (3, 14):
        import zipfile
    else:
        from backports.zstd import zipfile

    with source.open() as stream:
        with _unpacking(source.name):
            archive = zipfile.ZipFile(stream)
        names, unpacked = archive.namelist(), 0

        def load(name: str, shape: shapes.Shape) -> Any:
            nonlocal unpacked
            unpacked += archive.getinfo(name).file_size
            limits.UNPACKED_BYTES.check(unpacked, "Export its scores as CSV.", source.name)
            with _unpacking(source.name):
                part = json.loads(archive.read(name))
            shapes.check(part, shape, f"{source.name}, {name}", "Inspect")
            return part

        log = load(header, _HEADER)
        samples = load("summaries.json", [_SAMPLE]) if "summaries.json" in names else []
        if with_outputs or not _has_whole_metadata(log, samples) or _has_cut_input(samples):
            whole = (load(name, _SAMPLE) for name in names if name.startswith("samples/"))
            used = [*_USED, *(_TO_READ if with_outputs else ())]
            order = {_place(sample): row for row, sample in enumerate(samples)}
            samples = [{field: s.get(field) for field in used} for s in whole] or samples
            samples.sort(key=lambda sample: order.get(_place(sample), len(order)))
    return {**log, "samples": samples}


def _place(sample: Record) -> tuple[str, int]:
    return str(sample["id"]), sample.get("epoch") or 1


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    """For calls to libraries only, since each decompressor has errors of its own."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(f"{name} is a damaged Inspect log ({error}). Copy it again.") from None


def _has_whole_metadata(log: Record, summaries: list[Record]) -> bool:
    """Summaries cut long values short, which could make one cluster of several."""
    clusters = inspect_scorers.declared_clusters(log)
    cells = (str((s.get("metadata") or {}).get(name)) for s in summaries for name in clusters)
    is_cut = any(cell.endswith("...") or cell.startswith("Key removed") for cell in cells)
    return any("metadata" in sample for sample in summaries) and not is_cut


def _has_cut_input(summaries: list[Record]) -> bool:
    """Inputs that are cut short may look alike, or unlike the same inputs in another log."""
    return any(_CUT_SHORT in _text(sample.get("input")) for sample in summaries)


def _read_log(name: str, log: Record, selection: Selection) -> Table:
    spec, status = log["eval"], log.get("status") or "started"
    samples = {_place(s): s for s in log.get("samples") or []}
    if not samples:
        raise InputError(
            f"{name} has no samples (the run's status is '{status}'). Run the evaluation to the "
            "end, without --no-log-samples."
        )
    planned = (spec.get("dataset") or {}).get("sample_ids") or []
    epochs = (spec.get("config") or {}).get("epochs") or 1
    limits.ROWS.check(len(planned) * epochs, "Split it.", name)
    for sample_id in planned:
        for epoch in range(1, epochs + 1):
            samples.setdefault((str(sample_id), epoch), {})
    scores_errors = bool((spec.get("config") or {}).get("score_on_error"))
    grades = [_grades(sample, scores_errors) for sample in samples.values()]
    scores = list(dict.fromkeys(score for grade in grades for score in grade))
    if not scores:
        raise InputError(
            f"{name} has no scores. Add them with `inspect score`, or give the task a scorer."
        )
    places = list(samples)
    columns = ScoreColumns(log, places, selection.named)
    for score in scores:
        columns.add(score, [grade.get(score) for grade in grades])
    rows = [
        {
            **flatten({"metadata": sample.get("metadata") or {}}),
            **{column: cells[row] for column, cells in columns.cells.items()},
            "id": sample_id,
            "epoch": epoch,
            "input": _text(sample.get("input")),
            "model": spec.get("model"),
            "task": spec["task"],
            **(_to_read(sample) if selection.needs.every_column else {}),
        }
        for row, ((sample_id, epoch), sample) in enumerate(samples.items())
    ]

    def locate(row: int) -> str:
        unfinished = "" if status == "success" else f" (a run with status '{status}')"
        return f"{name}{unfinished}, sample {places[row][0]}, epoch {places[row][1]}"

    roles = {"id": "id", "sample": "epoch", "model": "model", **_cluster(name, log, selection)}
    table = from_records(name, rows, locate, selection, [*columns.cells, *roles.values()])
    table.format = "inspect"
    higher = {
        column: True
        for column, score in columns.scorers.items()
        if inspect_scorers.grades_correctness(log, score)
    }
    refusals = columns.refusals | {
        column: f"{quote(score)} holds each sample's loss, whose mean is not Inspect's perplexity. "
        "Choose another score with --score, or save the losses as a table to compare those."
        for column, score in columns.scorers.items()
        if inspect_scorers.is_log_likelihood(log, score)
    }
    table.log = Log(roles, scores, higher, refusals, draws=columns.draws)
    if columns.draws:
        table.remarks.append(f"{name} combines epochs by {columns.reducers[0]}")
    if (
        errors := sum(bool(s.get("error") and s.get("scores")) for s in samples.values())
        * scores_errors
    ):
        table.remarks.append(
            f"{name}: {counted(errors, 'sample')} scored after an error, as score_on_error asks"
        )
    if status != "success":
        message = (
            f"{name} is from a run with status '{status}'. The samples that finished first may be "
            "the easy ones: run it to the end."
        )
        table.cautions.append(caution("incomplete-run", message, status=status))
    return table


def _cluster(name: str, log: Record, selection: Selection) -> dict[str, str]:
    declared = [f"metadata.{field}" for field in inspect_scorers.declared_clusters(log)]
    if not declared or selection.asked.cluster or selection.asked.no_cluster:
        return {}
    if len(declared) > 1:
        raise InputError(
            f"{name} declares several clusters: {first_few(declared)}. Choose with --cluster, or "
            "use --no-cluster."
        )
    return {"cluster": declared[0]}


def _grades(sample: Record, scores_errors: bool) -> Record:
    scores = sample.get("scores") or {}
    values = flatten({name: score.get("value") for name, score in scores.items()})
    return dict.fromkeys(values) if sample.get("error") and not scores_errors else values


def _to_read(sample: Record) -> Record:
    reply = shapes.at(sample, "output", "choices", 0, "message")
    return {"target": _text(sample.get("target")), "output": _text(reply)}


def _text(content: Any) -> str:
    """A prompt may be text, chat messages, or parts of one."""
    if isinstance(content, list):
        return "\n".join(map(_text, content))
    if isinstance(content, dict):
        return _text(content.get("content", content.get("text")))
    return str(content or "")
