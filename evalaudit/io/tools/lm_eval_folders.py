"""What only a whole lm-eval folder shows: tasks that are absent, and how groups are averaged."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from evalaudit import limits
from evalaudit.cautions import caution
from evalaudit.errors import first_few, quote
from evalaudit.io import arrow
from evalaudit.io.log import Log
from evalaudit.io.selection import Selection
from evalaudit.io.table import Table, key
from evalaudit.io.tools.lm_eval_parts import CELL
from evalaudit.io.tools.lm_eval_results import Results, is_results_file


def completed(table: Table, log: Log, selection: Selection) -> Table:
    paths = sorted(Path(table.name).rglob("*.json"))
    runs = [Results(path) for path in paths if is_results_file(path)]
    table.log = log = _without_pooled_parts(table, log, selection)
    held = set(zip(*(table.text(n).to_pylist() for n in ("timestamp", "task")), strict=True))
    tasks, timestamps = {task for _, task in held}, {timestamp for timestamp, _ in held}
    listed = {task for run in runs for task in run.tasks}
    # A samples file that was renamed no longer says which of the listed tasks it holds.
    if any(not timestamp and task not in listed for timestamp, task in held):
        return table
    for run in runs:
        if absent := [task for task in run.tasks if task not in tasks]:
            message = (
                f"{run.path} lists tasks that have no samples file: {first_few(absent)}. Restore "
                "the files, or run the tasks again with --log_samples."
            )
            table.cautions.append(caution("incomplete-run", message, tasks=absent))
            # A run that logged no samples at all is another evaluation, not a gap in this one.
            if run.timestamp in timestamps:
                table = _with_blank_rows(table, run, absent)
                own = [score for task in absent for score, _ in run.figures(task)]
                table, log = _with_blank_scores(table, log, own)
    sampled = [run for run in runs if run.timestamp in timestamps]
    table.log = _weighted(log, sampled, set(table.text("task").to_pylist()), selection)
    return table


def _without_pooled_parts(table: Table, log: Log, selection: Selection) -> Log:
    """One correlation or perplexity over several tasks' documents is no figure of lm-eval's."""
    tasks, refusals = table.text("task"), {}
    for score in () if selection.asked.macro else log.scores:
        cells = table.text(score)
        holders = set(tasks.filter(arrow.from_mask(~arrow.is_blank(cells))).unique().to_pylist())
        if arrow.matches(cells, CELL).any() and len(_picked_tasks(selection, holders)) > 1:
            refusals[score] = (
                f"lm-eval works out {quote(score)} for each task alone. Keep one with --where "
                "task=NAME, or give every task equal weight with --macro task."
            )
    return replace(log, refusals={**refusals, **log.refusals})


def _with_blank_rows(table: Table, run: Results, tasks: Sequence[str]) -> Table:
    """The documents of an absent task are missing data, so that losing a file passes no gate."""
    parts = [
        (task, name)
        for task in tasks
        for name in dict.fromkeys(filter_name for _, filter_name in run.figures(task))
    ]
    limits.ROWS.check(sum(run.size(task) for task, _ in parts), "Split it.", table.name)
    rows = [
        {"doc_id": str(number), "task": task, "filter": name, "timestamp": run.timestamp}
        for task, name in parts
        for number in range(run.size(task))
    ]
    columns = {
        name: pa.concat_arrays([table.text(name), arrow.strings([r.get(name, "") for r in rows])])
        for name in table.columns
    }

    def locate(row: int) -> str:
        if row < table.rows:
            return table.place(row)
        return (
            f"{run.path} (whose task {quote(rows[row - table.rows]['task'])} has no samples file)"
        )

    whole = Table(table.name, columns, table.rows + len(rows), locate, table.header)
    whole.format, whole.is_folder = table.format, True
    whole.cautions, whole.remarks = table.cautions, table.remarks
    return whole


def _with_blank_scores(table: Table, log: Log, scores: Sequence[str]) -> tuple[Table, Log]:
    """A score that only an absent task has must still be compared with another model's."""
    fresh = [score for score in dict.fromkeys(scores) if score not in table.columns]
    blank = dict.fromkeys(fresh, arrow.strings([""] * table.rows))
    return table.with_columns(blank), replace(log, scores=[*log.scores, *fresh])


def _weighted(log: Log, runs: Sequence[Results], tasks: set[str], selection: Selection) -> Log:
    """Tasks count equally where lm-eval's figure for their group counts them so."""
    if selection.asked.macro:
        return log
    in_use = [score for score in log.scores if key(score) in selection.named] or log.scores
    picked = _picked_tasks(selection, tasks)
    found = [
        (group, score, equally)
        for run in runs
        for group, score, equally in run.weightings()
        if score in in_use and len(run.tasks_of(group) & picked) > 1
    ]
    refusals = {}
    for group, score, equally in found:
        start = f"lm-eval averages {quote(score)} over the tasks of {quote(group)}"
        if equally is None:
            refusals[score] = (
                f"{start} neither by size nor equally. Keep one task with --where task=NAME, or "
                "give every task equal weight with --macro task."
            )
        elif equally and not any(picked <= run.tasks_of(group) for run in runs):
            refusals[score] = (
                f"{start} with equal weight, and the folder has other tasks too. Keep the group's "
                "tasks with --where task=A,B, or give every task equal weight with --macro task."
            )
        elif equally and not all(other for _, _, other in found):
            refusals[score] = (
                f"{start} with equal weight, and other figures by size. Name one score with "
                "--score, or give every task equal weight with --macro task."
            )
    is_macro = bool(found) and all(equally for _, _, equally in found)
    roles = {**log.roles, "macro": "task"} if is_macro else log.roles
    return replace(log, roles=roles, refusals={**refusals, **log.refusals})


def _picked_tasks(selection: Selection, tasks: set[str]) -> set[str]:
    for column, listed, excludes in selection.asked.conditions:
        if key(column) == "task":
            wanted = set(map(key, [listed, *listed.split(",")]))
            tasks = {task for task in tasks if (key(task) in wanted) != excludes}
    return tasks
