"""Which answers should people grade, to correct a judge?"""

from __future__ import annotations

import numpy as np

from evalaudit.arrays import Ints
from evalaudit.call import Call
from evalaudit.errors import InputError, counted
from evalaudit.reading.aligned import Aligned
from evalaudit.reading.battle_sheets import Pairs
from evalaudit.reading.draws import layouts_of
from evalaudit.reading.selection import Needs
from evalaudit.reading.sheets import (
    HUMAN,
    KEY,
    Sheet,
    check_one_model_a_row,
    drawn_answers,
    example_key,
)
from evalaudit.reading.shown import shown_columns
from evalaudit.results.types import SheetResult

USUAL_N = 100
# Excel holds 32,767 characters in a cell, and spills the rest of a longer one over other rows.
LONGEST_CELL, CUT = 32_000, " [cut short]"


def run(call: Call) -> SheetResult:
    if len(call.outputs.output) > 1 or any(
        not path.lower().endswith(".csv") for path in call.outputs.output
    ):
        raise InputError("to-label writes one sheet. Give one --output that ends in .csv.")
    path = next(iter(call.outputs.output), None)
    loaded = call.load(Needs(every_column=True))
    ours = ["id", "A", "B", *(name for table in loaded.tables for name in table.header)]
    earlier = _earlier_round(call, loaded.sheet, path, ours)
    battles, done = loaded.battles, earlier.examples if earlier else set()
    generator = np.random.default_rng([call.inference.seed, len(done)])
    wanted = call.planning.n or USUAL_N
    if battles is None:
        aligned = loaded.align()
        ids = aligned.ids(np.arange(aligned.n)).to_pylist()
        drawn = _drawn(ids, done, wanted, generator)
        rows = _rows(aligned, drawn, [ids[example] for example in drawn])
    else:
        pairs = Pairs(battles.table, battles.prompt_columns)
        drawn = _drawn(ids := pairs.ids, done, wanted, generator)
        rows = [pairs.sheet_row(row, call.columns.show) for row in drawn.tolist()]
    rows = [{name: _fitted(cell) for name, cell in row.items()} | {HUMAN: ""} for row in rows]
    scale = "on the judge's scale" if battles is None else "with A, B or tie"
    summary = [
        f"Drew {counted(len(drawn), 'example')} of {len(set(ids)):,} at random, in "
        f"{counted(len(rows), 'row')} to grade."
    ]
    kept = earlier.rows() if earlier else []
    if kept:
        summary.append(f"They follow the {counted(len(kept), 'row')} that the sheet already had.")
    summary.append(
        f"Fill in the column '{HUMAN}' {scale}, from the top down. Then run summarize, "
        f"compare or rank with --metadata {path}."
        if path
        else "To save the sheet, add --output todo.csv."
    )
    columns = dict.fromkeys(name for row in (*kept[:1], rows[0]) for name in row)
    sheet = [{name: row.get(name) or "" for name in columns} for row in (*kept, *rows)]
    return SheetResult(sheet=sheet, summary=summary, **call.fields([], [], []))


def _drawn(ids: list[str], done: set[str], most: int, generator: np.random.Generator) -> Ints:
    """In the order of their keys, so that the draw does not depend on the order of the rows."""
    left = {own: place for place, own in enumerate(map(example_key, ids)) if own not in done}
    if not left:
        raise InputError("Every example is already in the sheet.")
    return generator.permutation([left[own] for own in sorted(left)])[:most]


def _earlier_round(
    call: Call, given: Sheet | None, path: str | None, ours: list[str]
) -> Sheet | None:
    """The sheet to add to: the output, if people have written in it, or else the `given` one."""
    if path is None or not call.has_content(path):
        return given
    if (present := call.read_sheet(path)) is None:
        raise InputError(f"{path} exists, and is not a to-label sheet. Choose another name.")
    if given is not None:
        raise InputError(
            f"{path} is a sheet already. To add to it, leave out --metadata. Otherwise choose "
            "another name."
        )
    return present if present.has_entries(ours) else None


def _rows(aligned: Aligned, drawn: Ints, ids: list[str]) -> list[dict[str, str]]:
    """One draw of each example from each model, with equal answers once and the models shuffled."""
    check_one_model_a_row(aligned)
    shown = shown_columns(aligned, drawn)
    place_of = {example: place for place, example in enumerate(drawn.tolist())}
    by_example: list[dict[str, dict[str, str]]] = [{} for _ in drawn]
    layouts = layouts_of(aligned, repeats=True, may_be_uneven=True)
    for (member, example), layout in zip(aligned.models, layouts, strict=True):
        table = member.table
        for run in layout.runs:
            rows = np.arange(len(example))[run][np.isin(example[run], drawn)]
            own_ids = [ids[place_of[number]] for number in example[rows].tolist()]
            column = table.require(shown.answer, "--show")
            for row, key in drawn_answers(table, column, rows, own_ids).items():
                own = {name: table.cell(table.require(name, "--show"), row) for name in shown.own}
                by_example[place_of[int(example[row])]][key] = own
    return [
        {KEY: key, "id": ids[place]}
        | {name: cells[place] for name, cells in shown.shared.items()}
        | answers[key]
        for place, answers in enumerate(by_example)
        for key in sorted(answers)
    ]


def _fitted(cell: str) -> str:
    return cell if len(cell) <= LONGEST_CELL else cell[:LONGEST_CELL] + CUT
