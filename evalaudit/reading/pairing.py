"""Deciding which rows of different files are the same example: by id, or else by position."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Ints, renumber, split_by
from evalaudit.errors import InputError, counted, first_few
from evalaudit.io import arrow, values
from evalaudit.io.arrow import Column
from evalaudit.io.table import FILE, INDEX
from evalaudit.reading.members import Member

ADD_IDS = "Give every file an id column (or name it with --id)"


class Pairing(NamedTuple):
    """Each member's example for each row; -1 for a row that has none."""

    examples: list[Ints]
    n: int
    ids: Column | None
    by_row: bool


def pair(members: Sequence[Member]) -> Pairing:
    keys = [member.ids for member in members]
    if all(member.table.is_folder and member.ids is None for member in members):
        return _pair_folders(members)
    named = [place for place, ids in enumerate(keys) if ids is not None]
    if not named:
        return _pair_by_row(members, {}, None)
    codes, ids = arrow.encode([keys[place] for place in named])
    if all(INDEX in members[place].roles.ids for place in named):
        sizes = [len(renumber(code)[0]) for code in codes]
        if len(named) > 1 and sum(sizes) == len(ids):
            # Indexes with nothing in common are slices of one long table.
            return _pair_by_row(members, {}, None)
    known = dict(zip(named, codes, strict=True))
    if len(named) < len(members):
        return _pair_by_row(members, known, ids)
    return Pairing(codes, len(ids), ids, by_row=False)


def _positions(member: Member, within: Ints | None, filtered: bool) -> tuple[Ints, list[int]]:
    """Each row's place in its group, and each group's size."""
    rows = np.arange(member.table.rows)
    if filtered and member.keep is not None:
        rows = rows[member.keep]
    places, sizes = np.full(member.table.rows, -1), []
    groups = [slice(None)] if within is None else split_by(within[rows], int(within.max()) + 1)
    for group in groups:
        if size := len(rows[group]):
            places[rows[group]] = np.arange(size)
            sizes.append(size)
    return places, sizes


def _pair_by_row(members: Sequence[Member], known: dict[int, Ints], ids: Column | None) -> Pairing:
    """`known` has the examples of those members that do have ids."""
    for place, codes in known.items():
        member = members[place]
        in_turn = np.diff(np.maximum.accumulate(codes), prepend=-1).max() <= 1
        index = values.if_numbers(member.table, INDEX) if INDEX in member.roles.ids else None
        if not in_turn or (index is not None and np.any(np.diff(index) < 0)):
            unnamed = next(m for m in members if m.ids is None)
            raise InputError(
                f"{unnamed.table.name} has no ids, and cannot be paired by row, because the ids of "
                f"{member.table.name} show a different order. {ADD_IDS}."
            )
    runs = {place: _runs_of(member) for place, member in enumerate(members) if place not in known}
    for filtered in (False, True):
        found = {place: _positions(members[place], run, filtered) for place, run in runs.items()}
        sizes = {place: [int(codes.max()) + 1] for place, codes in known.items()}
        sizes |= {place: sizes for place, (_, sizes) in found.items()}
        counts = {size: members[place] for place in sorted(sizes) for size in sizes[place]}
        if len(counts) == 1:
            examples = known | {place: places for place, (places, _) in found.items()}
            return Pairing(
                [examples[p] for p in range(len(members))], next(iter(counts)), ids, True
            )
    listed = "; ".join(f"{m.table.name} has {counted(size, 'row')}" for size, m in counts.items())
    raise InputError(
        f"Without ids, rows pair by position, but their counts differ: {listed}. {ADD_IDS}, or "
        "check for a missing row or header."
    )


def _runs_of(member: Member) -> Ints | None:
    """Each row's run or file, in each of which the examples start again."""
    run = member.grouping("run") if member.roles.has("run") else None
    if FILE not in member.table.columns:
        return None if run is None else run[0]
    (file,), files = arrow.encode([member.table.columns[FILE]])
    return file if run is None else renumber(run[0] * len(files) + file)[1]


def _pair_folders(members: Sequence[Member]) -> Pairing:
    keys = []
    for member in members:
        (task,), _ = arrow.encode([member.table.text("task")])
        run = _runs_of(member)
        places, _ = _positions(
            member, task if run is None else task * (int(run.max()) + 1) + run, False
        )
        numbers = arrow.as_text(arrow.from_numpy(places + 1))
        keys.append(arrow.concatenated([member.table.text("task"), numbers], "/row "))
    codes, ids = arrow.encode(keys)
    for member, code in zip(members, codes, strict=True):
        if len(absent := np.flatnonzero(np.bincount(code, minlength=len(ids)) == 0)):
            raise InputError(
                f"Without ids, rows pair by file and position, but {member.table.name} lacks "
                f"{first_few(arrow.take(ids, absent[:6]).to_pylist())}. {ADD_IDS}."
            )
    return Pairing(codes, len(ids), ids, by_row=True)
