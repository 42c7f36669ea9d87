"""HELM's `per_instance_stats.json`, alone or in the folder of a run or a suite."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evalaudit.errors import InputError, first_few, quote
from evalaudit.io import shapes
from evalaudit.io.formats.records import Record, cell_text, from_records
from evalaudit.io.ledger import Ledger
from evalaudit.io.log import Log
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.table import Table
from evalaudit.io.tools.examples import MOST
from evalaudit.io.tools.tool import Folder, Rows, Tool

_STAT = {"name": {"name": str, "split?": str, "sub_split?": str}, "count": int, "sum": int | float}
_INSTANCE = {
    "instance_id": str,
    "train_trial_index": int,
    "perturbation?": {"name": str},
    "stats": [_STAT],
}
_RUN_SPEC = {"name": str, "adapter_spec": {"model": str}}
_BOOKKEEPING = re.compile(
    r"num_.*|finish_reason_.*|inference_.*|training_.*|batch_size|prompt_truncated|max_prob"
    r"|logprob|predicted_index"
)
# The directions are those of `lower_is_better` in HELM's schemas.
_LOWER = re.compile(
    r"inference_.*runtime|(chinese_)?[cmw]er(_score)?|error_rate|absolute_value_difference"
    r"|(toxic|nsfw|nudity|watermark)_frac|expected_max_toxicity|max_toxicity_probability"
    r"|longest_common_prefix_length"
)
_HIGHER = re.compile(
    r"(\w*(exact|set)_match\w*|\w*accuracy|f1_(score|strings)|rouge\w+|bleu(_\d)?|math_equiv\w*"
    r"|chain_of_thought_correctness|safety_score|air_score|wildbench_score\w*|code_eval_acc|pass"
    r"|test_avg|strict_acc|cider|meteor|summac|BERTScore-[FPR]|NDCG|RR|Recall|Success)(@\d+)?"
)
_MODEL_IN_NAME = re.compile(r"(?<=[:,])model(_deployment)?=[^,]*,?")


class _Run(NamedTuple):
    """Each instance's columns, and how many values went into each of its statistics."""

    rows: list[Record]
    counts: list[dict[str, int]]
    left_out: Counter[str]


class Helm(Tool):
    def read_rows(self, rows: Rows, selection: Selection) -> Table | None:
        if not (rows.first.keys() >= {"instance_id", "stats"}):
            return None
        if not isinstance(rows.first["stats"], list):
            return None  # HELM's display_predictions.json
        records = shapes.checked(rows.records, _INSTANCE, rows.locate, "HELM")
        return _table(rows.source.name, [_run(records, {}, selection)], selection)

    def is_one_input(self, files: Sequence[Path]) -> bool:
        return True

    def read_folder(self, folder: Folder, selection: Selection) -> Table | None:
        runs, present = [], set(folder.files)
        for file in (file for file in folder.files if file.name == "per_instance_stats.json"):
            labels = {"task": file.parent.name}
            if (beside := file.with_name("run_spec.json")) in present:
                spec = _document(folder.open(beside), _RUN_SPEC)
                task = _MODEL_IN_NAME.sub("", spec["name"]).rstrip(":,")
                labels = {"task": task, "model": spec["adapter_spec"]["model"]}
            runs.append(_run(_document(folder.open(file), [_INSTANCE]), labels, selection))
        table = _table(folder.path, runs, selection)
        table.is_folder = len({run.rows[0]["task"] for run in runs if run.rows}) > 1
        specs = (file for file in folder.files if file.name == "run_spec.json")
        if lacking := [
            f.parent for f in specs if f.with_name("per_instance_stats.json") not in present
        ]:
            raise InputError(
                f"{lacking[0]} is a HELM run with no per_instance_stats.json. Finish the run, or "
                f"move it out of {folder.path}."
            )
        return table


def _document(source: Source, shape: shapes.Shape) -> Any:
    with source.text() as stream:
        try:
            document = json.load(stream)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{source.name} is not valid JSON ({error}). Copy it again.") from None
    shapes.check(document, shape, source.name, "HELM")
    return document


def _run(records: Iterable[Record], labels: dict[str, str], selection: Selection) -> _Run:
    """Each of a run's metrics writes an entry of its own for an instance."""
    rows: dict[tuple[str, int, str], Record] = {}
    counts: dict[tuple[str, int, str], dict[str, int]] = {}
    for record in records:
        instance, trial = record["instance_id"], record["train_trial_index"]
        change = record.get("perturbation")
        which = instance, trial, cell_text(change)
        row = rows.setdefault(
            which, {"instance_id": instance, "train_trial_index": trial, **labels}
        )
        row["perturbation"], own = (
            change["name"] if change else "none",
            counts.setdefault(which, {}),
        )
        for stat in record["stats"]:
            name, count = stat["name"]["name"], stat["count"]
            row |= {
                part: stat["name"][part]
                for part in ("split", "sub_split")
                if stat["name"].get(part)
            }
            if count > 0 and (name in own or name not in row):
                before, own[name] = own.get(name, 0), own.get(name, 0) + count
                total = float(str(stat["sum"]))  # a whole number may be too long to convert
                row[name] = (row.get(name, 0) * before + total) / own[name]
    reasons = dict(zip(rows, _reasons(list(rows.values()), selection), strict=True))
    kept = [which for which, reason in reasons.items() if reason is None]
    left_out = Counter(filter(None, reasons.values()))
    return _Run([rows[which] for which in kept], [counts[which] for which in kept], left_out)


def _reasons(rows: list[Record], selection: Selection) -> Iterator[str | None]:
    """Why each row is left out. HELM never pools splits, nor perturbed with plain instances."""
    has_test = any(row.get("split") == "test" for row in rows)
    has_plain = any(row["perturbation"] == "none" for row in rows)
    for row in rows:
        if has_plain and row["perturbation"] != "none" and "perturbation" not in selection.named:
            yield "perturbed instances"
        elif has_test and row.get("split", "test") != "test" and "split" not in selection.named:
            yield "instances outside the test split"
        else:
            yield None


def _is_variant(name: str, present: Iterable[str]) -> bool:
    """`exact_match@5` is the best of five answers, and `prefix_exact_match` a looser match."""
    plain = re.sub(r"@\d+$|prefix_(?=exact_match)", "", name)
    return plain != name and plain in present


def _table(name: str, runs: list[_Run], selection: Selection) -> Table:
    rows = [row for run in runs for row in run.rows]
    sizes: dict[str, set[int]] = {}
    common: dict[str, None] = {}
    for run in runs:
        uses = Counter(stat for own in run.counts for stat in own)
        common |= dict.fromkeys(stat for stat, n in uses.items() if n > MOST * len(run.rows))
        for own in run.counts:
            for stat, count in own.items():
                sizes.setdefault(stat, set()).add(count)
    grades = [stat for stat in sizes if not _BOOKKEEPING.fullmatch(stat)]
    scores = [stat for stat in grades if stat in common and not _is_variant(stat, common)] or grades
    roles = {"id": "instance_id", "run": "train_trial_index"}
    roles |= {"model": "model"} if any("model" in row for row in rows) else {}
    labels = [part for part in ("task", "split", "perturbation") if rows and part in rows[0]]

    def locate(row: int) -> str:
        labels = (rows[row].get(part) for part in ("task", "model", "instance_id"))
        return ", ".join([name, *filter(None, labels)])

    table = from_records(name, rows, locate, selection, [*roles.values(), *labels, *scores])
    directions = {stat: True for stat in sizes if _HIGHER.fullmatch(stat)}
    directions |= {stat: False for stat in sizes if _LOWER.fullmatch(stat)}
    refusals = {
        stat: f"HELM weights each instance's {quote(stat)} by its number of values, which varies, "
        "so the mean over instances is not HELM's figure. Choose another score with --score."
        for stat, seen in sizes.items()
        if len(seen) > 1
    }
    table.format, table.log = "HELM", Log(roles, scores, directions, refusals)
    table.ledger = Ledger(name, table.rows, sum((run.left_out for run in runs), Counter()))
    if not selection.asked.score and (unused := [stat for stat in grades if stat not in scores]):
        table.remarks.append(f"other statistics: {first_few(unused)}")
    return table
