"""Unused columns that could be the grade, whatever their names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from evalaudit.arrays import is_binary
from evalaudit.io import arrow, values
from evalaudit.io.table import FILE, INDEX
from evalaudit.reading import grade_names, names
from evalaudit.reading.members import Member
from evalaudit.reading.titles import parts, title

ROWS_SAMPLED = 200
MOST_VERDICTS = 15
# A remark is not worth comparing every feature of a wide table.
MOST_COMPARED = 12
_ENDS = slice(1), slice(-1, None)


def unused_columns(models: Sequence[Member]) -> list[str]:
    """The columns that every model has, and that no flag or name has a use for."""
    first, asked = models[0], models[0].roles.asked
    if first.table.log is not None:
        return []
    chosen = [asked.by, asked.macro, *(condition.column for condition in asked.conditions)]
    taken = {INDEX, FILE, *map(first.table.find, filter(None, chosen))}
    return [
        name
        for name in first.table.columns
        if name not in taken
        and not first.roles.is_claimed(name)
        and all(name in member.table.columns for member in models)
    ]


def rivals(models: Sequence[Member], counts_shared_flags: bool) -> Iterator[str]:
    """The unused columns that vary as a grade would.

    With `counts_shared_flags`, a right/wrong column counts even if every model has the same.
    """
    for name in unused_columns(models):
        if has_numbers(models, name):
            known = [values.if_numbers(member.table, name) for member in models]
            pooled = np.concatenate([np.zeros(0), *(own for own in known if own is not None)])
            is_flag = is_binary(pooled)
            is_told = grade_names.describes(name) or title(name).is_firm
            is_told = is_told and not grade_names.may_judge(name)
            is_possible = names.may_be_grade(name) and len(pooled) > 0 and not is_told
            if is_possible and is_flag and counts_shared_flags:
                yield name
                continue
            # A first column of numbers is an id.
            is_possible &= is_flag or name != models[0].table.header[0]
            is_possible = is_possible and bool(np.ptp(pooled))
        else:
            is_possible = _has_verdicts(models, name)
        if is_possible and (len(models) == 1 or differs_between(models, name)):
            yield name


def like_grades(models: Sequence[Member]) -> list[str]:
    """The unused numbers that end in a grade's name, or that differ between the models."""
    unused = filter(names.may_be_grade, unused_columns(models))
    numeric = [name for name in unused if has_numbers(models, name)]
    named = list(filter(names.ends_in_grade, numeric))
    others = [name for name in numeric if name not in named and not names.is_about_a_call(name)]
    return [*named, *(name for name in others[:MOST_COMPARED] if differs_between(models, name))]


def siblings(models: Sequence[Member], grades: Sequence[str]) -> list[str]:
    """The unused numbers that begin or end as all these grades do, or that may be verdicts."""
    ends = [set[str](), set[str]()]
    if len(set(grades)) > 1:
        ends = [{"".join(parts(name)[end]) for name in grades} for end in _ENDS]

    def is_sibling(name: str) -> bool:
        if any({"".join(parts(name)[end])} == own for end, own in zip(_ENDS, ends, strict=True)):
            return has_numbers(models, name)
        return grade_names.has_a_verdict_word(name) and models[0].roles.contents[name].is_binary

    return list(filter(is_sibling, unused_columns(models)))


def has_numbers(models: Sequence[Member], name: str) -> bool:
    """A few rows tell, which spares parsing a long column of text."""
    heads = (values.parse_numbers(m.table.columns[name][:ROWS_SAMPLED]) for m in models)
    return all(head.unreadable.mean() < 0.5 for head in heads)


def differs_between(models: Sequence[Member], name: str) -> bool:
    """Whether the models have different values, in whatever order."""
    first, *others = (member.table.columns[name] for member in models)
    if all(map(first.equals, others)):
        return False
    known = [values.if_numbers(m.table, name) for m in models] if has_numbers(models, name) else []
    if len(numbers := [np.sort(own) for own in known if own is not None]) == len(models):
        return not all(np.array_equal(numbers[0], own) for own in numbers[1:])
    codes, _ = arrow.encode([member.table.text(name) for member in models])
    return not all(np.array_equal(np.bincount(codes[0]), np.bincount(own)) for own in codes[1:])


def _has_verdicts(models: Sequence[Member], name: str) -> bool:
    """A few words under a name such as `verdict`, or letters that are each model's own."""
    _, distinct = arrow.encode([member.table.text(name)[:ROWS_SAMPLED] for member in models])
    are_letters = len(models) > 1 and bool(arrow.matches(distinct, r"^([A-F][-+]?)?$").all())
    return 1 < len(distinct) <= MOST_VERDICTS and (names.is_verdict(name) or are_letters)
