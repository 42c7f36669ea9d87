"""Finding the id of files that name none: an unused column whose values pick out the rows."""

from __future__ import annotations

from collections.abc import Sequence

from evalaudit.io import arrow, values
from evalaudit.io.arrow import Column
from evalaudit.io.table import FILE, INDEX, key
from evalaudit.reading import names
from evalaudit.reading.members import Member
from evalaudit.reading.selection import counts_rows
from evalaudit.reading.titles import title

# Two columns hold the same things when they have this share of their values in common.
MOSTLY = 0.5
ROWS_SAMPLED = 1000
ROWS_AT_ONCE = 50_000


def with_found_ids(members: Sequence[Member]) -> list[Member]:
    """The members, with an id for each that lacks one if their contents show it."""
    asked = members[0].roles.asked
    if asked.id:
        return list(members)
    if all(member.roles.has_own_ids for member in members):
        are_of_calls = _share_no_id(members) and _ask_the_same(members)
        return [member.with_id("") if are_of_calls else member for member in members]
    are_in_step = _ask_the_same(members)
    unique = [_unique_columns(member) for member in members]
    lead = next((p for p, member in enumerate(members) if member.roles.has_own_ids), 0)
    found = []
    for name in dict.fromkeys([*unique[lead], *(name for own in unique for name in own)]):
        if name not in members[lead].table.columns:
            continue
        cells = members[lead].table.text(name)
        columns = [_counterpart(name, cells, *pair) for pair in zip(members, unique, strict=True)]
        if all(columns):
            own = list(filter(None, columns))
            copies = (member.table.text(n) for member, n in zip(members, own, strict=True))
            # A column that is the same row for row only confirms the pairing by position.
            # One that differs while the questions do not is no id of the questions.
            if names.is_id(name) if all(map(cells.equals, copies)) else not are_in_step:
                found.append(own)
    # A column that merely counts the rows may have been written after a shuffle.
    found.sort(key=lambda own: is_counter(members[lead], own[lead]))
    if not found:
        return list(members)
    return [
        member if member.roles.has_own_ids else member.with_id(name)
        for member, name in zip(members, found[0], strict=True)
    ]


def _share_no_id(members: Sequence[Member]) -> bool:
    if any(member.table.log or member.table.is_folder for member in members):
        return False
    first, *others = (member.table.text(member.roles.ids[-1]) for member in members)
    # Files of the same examples show a shared id long before their ends.
    parts = (
        own[at : at + ROWS_AT_ONCE] for own in others for at in range(0, len(own), ROWS_AT_ONCE)
    )
    return not any(arrow.is_in(part, first[:ROWS_SAMPLED]).any() for part in parts)


def _ask_the_same(members: Sequence[Member]) -> bool:
    """Whether the members have the same varied input text, row for row."""
    first, *others = (member.table for member in members)
    return bool(others) and any(
        all(name in t.columns and t.text(name).equals(first.text(name)) for t in others)
        and is_varied(first.text(name), first.rows)
        and not is_counter(members[0], name)
        for name in filter(names.is_input_or_prompt, first.columns)
    )


def is_varied(cells: Column, examples: int) -> bool:
    """Whether nearly every example has a value of its own."""
    return len(arrow.encode([cells[:ROWS_SAMPLED]])[1]) > 0.9 * min(examples, ROWS_SAMPLED)


def is_counter(member: Member, name: str) -> bool:
    return counts_rows(arrow.as_text(member.table.columns[name][:20]).to_pylist())


def shared_share(ours: Column, theirs: Column) -> float:
    """Of the shorter column's values, the share that the longer one holds too."""
    shorter, longer = sorted([ours, theirs], key=len)
    return float(arrow.is_in(shorter, longer).mean())


def are_numbers(cells: Column) -> bool:
    return not values.parse_numbers(cells[:ROWS_SAMPLED]).unreadable.any()


def is_unique(member: Member, name: str) -> bool:
    """Whether no value comes twice, within one run, draw and file."""
    table = member.table
    within = [n for role in ("run", "sample") for n in member.roles.candidates(role)]
    within += [n for n in (FILE, "task" if table.is_folder else FILE) if n in table.columns]
    for rows in (slice(ROWS_SAMPLED), slice(None)):
        cells = arrow.concatenated([table.text(column)[rows] for column in [name, *within]])
        if len(arrow.encode([cells])[1]) < len(cells):
            return False
    return not arrow.is_blank(table.text(name)).any()


def _unique_columns(member: Member) -> list[str]:
    """The columns that could be this member's id, those that are named like one first."""
    table, roles = member.table, member.roles
    if roles.has_own_ids:
        return roles.ids[-1:]
    is_repeated = roles.asked.repeats or roles.has("sample")
    found = [
        name
        for name in table.columns
        if len(table.header) > 1
        and name not in (INDEX, FILE, "task" if table.is_folder else FILE)
        and not names.is_input_or_prompt(name)
        and not roles.is_claimed(name)
        and (names.is_id(name) or not (names.is_no_grade(name) or names.is_about_a_call(name)))
        and ((is_repeated and names.is_id(name)) or is_unique(member, name))
    ]
    if not roles.asked.repeats and any(_differ(member, n) for n in roles.candidates("sample")):
        # A `sample_idx` that never recurs numbers the rows, and explains no repeat of `batch_idx`.
        found = [name for name in found if _may_name_examples(name) or _differ(member, name)]
    return sorted(found, key=lambda name: not names.is_id(name))


def _differ(member: Member, name: str) -> bool:
    return len(arrow.encode([member.table.columns[name]])[1]) == member.table.rows


def _may_name_examples(name: str) -> bool:
    return names.is_id(name) and not (title(name).is_firm or names.is_about_a_machine(name))


def _counterpart(name: str, cells: Column, member: Member, unique: list[str]) -> str | None:
    """This member's column that holds the same ids as `cells`, which are called `name`."""
    table = member.table
    if names.is_id(name) and not member.roles.has_own_ids:
        for own in table.columns:
            if key(own) == key(name) and not member.roles.is_claimed(own):
                return own
    for own in sorted(unique, key=lambda own: key(own) != key(name)):
        theirs, is_first = table.text(own), own == next(n for n in table.header if n != INDEX)
        if not names.is_id(own) and not member.roles.has_own_ids:
            # A rank is also a shuffle of the same numbers, and two models' replies often match.
            is_reply = arrow.matches(theirs[:ROWS_SAMPLED], r"\s").any()
            is_fraction = are_numbers(theirs) and arrow.matches(theirs[:100], r"\.").any()
            if is_fraction or ((are_numbers(theirs) or is_reply) and not is_first):
                continue
            if not is_first and shared_share(cells, theirs) < 1:
                continue
        if shared_share(cells, theirs) >= MOSTLY:
            return own
    return None
