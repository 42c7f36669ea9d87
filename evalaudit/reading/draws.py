"""How each model's rows divide into training runs and draws, and which draws are absent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Ints, are_distinct, renumber, split_by
from evalaudit.dataset import Rows
from evalaudit.errors import Doubt, InputError, counted, first_few, quote, reading
from evalaudit.io import arrow
from evalaudit.io.table import FILE, key
from evalaudit.reading.aligned import Aligned, Placed
from evalaudit.reading.repeated_inputs import check_asked_once, separators


class Layout(NamedTuple):
    """The rows of each run, and the columns that divided them.

    `draw_names` counts the numbers that the draws go by, and `skips_numbers` is whether some
    example lacks one and has a later one. `planned` and `possible` are as in ModelRows.
    """

    runs: Sequence[Rows]
    columns: dict[str, str]
    most_draws: int
    draw_names: int
    skips_numbers: bool
    planned: Ints | int = 1
    possible: Ints | int | None = None


def layouts_of(aligned: Aligned, repeats: bool, may_be_uneven: bool) -> list[Layout]:
    """With `repeats`, a repeated id is a further draw whatever the columns say."""
    layouts = [_layout_of(placed, aligned, repeats) for placed in aligned.models]
    check_asked_once(aligned.models[0])
    if max(layout.most_draws for layout in layouts) == 1 or may_be_uneven:
        return layouts
    counts = [
        np.array([np.bincount(example[rows], minlength=aligned.n) for rows in layout.runs])
        for layout, (_, example) in zip(layouts, aligned.models, strict=True)
    ]
    return [_with_plan(model, layouts, counts) for model in range(len(layouts))]


def _with_plan(model: int, layouts: Sequence[Layout], counts: Sequence[Ints]) -> Layout:
    """`counts` has each model's draws, by run and example. Draws that fail are often not saved."""
    layout, own = layouts[model], counts[model]
    others = [other.max(axis=0) for place, other in enumerate(counts) if place != model]
    most, present = layout.most_draws, own[own > 0]
    if present.min() == most:
        # The draws' own numbers can show that every example lost as many.
        if any(layout.draw_names == other.most_draws > most for other in layouts):
            return layout._replace(planned=layout.draw_names)
        return layout._replace(planned=most)
    alike = [other for other in others if np.all((own == other) | (own == 0))]
    if others and len(alike) == len(others):
        return layout._replace(planned=np.maximum(others[0], 1))
    for other in others:
        if other[other > 0].min() == other.max():
            return layout._replace(planned=max(most, min(layout.draw_names, int(other.max()))))
        if np.all(own <= other) and np.any(own < other):
            return layout._replace(planned=other)
    if layout.draw_names == most and layout.skips_numbers:
        return layout._replace(planned=most)
    return layout._replace(possible=np.max([own.max(axis=0), *others], axis=0) if others else most)


def _layout_of(placed: Placed, aligned: Aligned, repeats: bool) -> Layout:
    member, example = placed
    found = {role: group for role in ("run", "sample", "fold") if (group := member.grouping(role))}
    columns = {role: member.roles.need(role, "this") for role in found}
    if "sample" in found and member.ids is None and len(found["sample"][1]) < len(example):
        raise InputError(
            f"{member.table.name} has draws in column {quote(columns['sample'])}, and no ids to "
            "say whose they are. Name the example's column with --id, or use --ignore "
            f"{columns['sample']}."
        )
    if "fold" in found and "run" not in found and _tests_every_fold(example, found["fold"][0]):
        found["run"] = found["fold"]
    draw, runs = example, list[Rows]([slice(None)])
    if "run" in found:
        run, run_names = found["run"]
        draw, runs = renumber(run * aligned.n + example)[1], list(split_by(run, len(run_names)))
    most_draws = 1 if are_distinct(draw, int(draw.max()) + 1) else int(np.bincount(draw).max())
    if most_draws == 1:
        columns.pop("sample", None)
    name: Ints = np.broadcast_to(np.intp(0), len(example))
    if "sample" in found:
        name = found["sample"][0]
    if FILE in member.table.columns and most_draws > 1:
        (file,), files = arrow.encode([member.table.columns[FILE]])
        name = renumber(name * len(files) + file)[1]
    # In repeated cross-validation an example may fall in the same fold twice.
    if most_draws > 1 and not repeats and ("sample" in found or "fold" not in found):
        whole = renumber(draw)[1] * (int(name.max()) + 1) + name
        if "fold" in found:
            whole = renumber(whole)[1] * len(found["fold"][1]) + found["fold"][0]
        _check_distinct(renumber(whole)[1], placed, aligned)
    skips = most_draws > 1 and bool(np.any(name >= np.bincount(draw)[draw]))
    return Layout(runs, columns, most_draws, int(name.max()) + 1, skips)


def _tests_every_fold(example: Ints, fold: Ints) -> bool:
    """If every fold's model was tested on every example, the folds are training runs."""
    return len(example) == len(renumber(example)[0]) * (int(fold.max()) + 1)


def _check_distinct(draw: Ints, placed: Placed, aligned: Aligned) -> None:
    repeated = np.bincount(draw)[draw] > 1
    if not repeated.any():
        return
    first, second = np.flatnonzero(draw == draw[repeated.argmax()])[:2]
    (member, example), table = placed, placed.member.table
    readings, found = [], separators(member, draw)
    for name in found:
        if not aligned.asked.model:
            readings.append(reading(f"{quote(name)} names the model", model=name))
        readings += [
            reading(f"{quote(name)} is a training run", run=name),
            reading(f"{quote(name)} is part of the id", id=[*member.roles.ids, name]),
        ]
    # A column of names more likely holds models, and one that counts 1, 2, 3 holds draws.
    are_named = any(not arrow.matches(table.text(name), r"^\d+$").all() for name in found)
    as_draws = reading("the rows with one id are repeated draws", repeats=True)
    readings.insert(int(are_named and not aligned.asked.model), as_draws)
    # Several questions about one document may each go by that document's id.
    asked = [name for name in table.header if key(name) in ("question", "query")]
    if is_a_source := len(asked) == 1 and len(member.roles.ids) == 1 and set(found) <= set(asked):
        source, meaning = member.roles.ids, f"each {quote(asked[0])} is an example of its own"
        readings.insert(0, reading(meaning, id=[*source, *asked], cluster=source))
    apart = f"They differ in {first_few(found)}. " if found else ""
    error = table.error(
        second,
        f"the id {quote(aligned.ids(example[[first]])[0].as_py())} is also at "
        f"{table.place(first)} ({counted(len(set(example[repeated].tolist())), 'repeated id')} "
        f"in all). {apart}If these are repeated draws, use --repeats. Otherwise name the column "
        "that tells them apart, with --model, --run, --sample or a second --id, or keep one set "
        "with --where.",
    )
    raise Doubt("repeated ids", str(error), readings, is_fault=True, is_plain=is_a_source)
