"""How one model's rows divide into training runs, and into draws of each example."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Ints, renumber, split_by
from evalaudit.errors import InputError, counted, quote
from evalaudit.reading.aligned import Aligned, Placed

Rows = Ints | slice


class Layout(NamedTuple):
    """The rows of each run, and the columns that divided them."""

    runs: Sequence[Rows]
    columns: dict[str, str]
    most_draws: int


def layout_of(placed: Placed, aligned: Aligned, repeats: bool) -> Layout:
    """With `repeats`, a repeated id is a further draw whatever the columns say."""
    member, example = placed
    found = {role: group for role in ("run", "sample", "fold") if (group := member.grouping(role))}
    columns = {role: member.roles.need(role, "this") for role in found}
    if "sample" in found and member.ids is None and len(found["sample"][1]) < len(example):
        raise InputError(
            f"{member.table.name} has draws in column {quote(columns['sample'])}, and no ids to "
            "say whose they are. Name the example's column with --id, or use --ignore "
            f"{columns['sample']}."
        )
    if "fold" in found and "run" not in found and len(example) == aligned.n * len(found["fold"][1]):
        # Every fold's model was tested on every example, so the folds are training runs.
        found["run"] = found["fold"]
    draw, runs = example, list[Rows]([slice(None)])
    if "run" in found:
        run, run_names = found["run"]
        draw, runs = renumber(run * aligned.n + example)[1], list(split_by(run, len(run_names)))
    most_draws = int(np.bincount(draw).max())
    if most_draws > 1 and not repeats:
        for codes, labels in (found[role] for role in ("sample", "fold") if role in found):
            draw = renumber(draw)[1] * len(labels) + codes
        # In repeated cross-validation an example may fall in the same fold twice.
        if "sample" in found or "fold" not in found:
            _check_distinct(renumber(draw)[1], placed, aligned)
    if most_draws == 1:
        columns.pop("sample", None)
    return Layout(runs, columns, most_draws)


def _check_distinct(draw: Ints, placed: Placed, aligned: Aligned) -> None:
    repeated = np.bincount(draw)[draw] > 1
    if repeated.any():
        first, second = np.flatnonzero(draw == draw[repeated.argmax()])[:2]
        table, example = placed.member.table, placed.example
        raise table.error(
            second,
            f"the id {quote(aligned.ids(example[[first]])[0].as_py())} is also at "
            f"{table.place(first)} ({counted(len(set(example[repeated].tolist())), 'repeated id')} "
            "in all). If these are repeated draws, use --repeats. Otherwise name the column that "
            "tells them apart, with --model, --run, --sample or a second --id, or keep one set "
            "with --where.",
        )
