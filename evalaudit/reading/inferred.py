"""The roles that no flag or usual name gives, worked out for all the inputs together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from evalaudit.errors import Doubt, first_few
from evalaudit.io import arrow
from evalaudit.io.table import Table, key
from evalaudit.reading import grade_names
from evalaudit.reading.divisions import DivisionFinder, check_one_split, with_numbered_samples
from evalaudit.reading.found_answers import AnswerFinder, Found
from evalaudit.reading.named_replicates import with_replicates_apart
from evalaudit.reading.roles import Roles
from evalaudit.reading.titles import title
from evalaudit.reading.wide import wide_grades
from evalaudit.reading.written_grades import with_plain_grades
from evalaudit.reading.yes_and_no import with_classes_alike
from evalaudit.settings.data import Columns


class Purpose(NamedTuple):
    """What the call is after.

    Attributes:
        wants_answers: Its metric needs labels and predictions, even beside a grade.
        has_key: The truth is in another file.
        needs_two: It compares models.
        as_written: An option speaks of the classes as the file spells them.
        each_target: It can score each of several targets apart.
    """

    wants_answers: bool = False
    has_key: bool = False
    needs_two: bool = False
    as_written: bool = False
    each_target: bool = False


def inferred_roles(
    tables: Sequence[Table], asked: Columns, purpose: Purpose
) -> list[tuple[Table, Found]]:
    """Each table, with what its names and contents show."""
    tables = with_plain_grades(tables, asked, purpose.has_key)
    divided = [_divided(Roles(table, asked), purpose.as_written) for table in tables]
    outcomes: list[Found | Doubt] = []
    for roles in divided:
        try:
            outcomes.append(_answers(roles, purpose, is_alone=len(tables) == 1))
        except Doubt as doubt:
            outcomes.append(doubt)
    clear = [found for found in outcomes if isinstance(found, Found) and found.columns]
    results = []
    for roles, found in zip(divided, outcomes, strict=True):
        if isinstance(found, Doubt) or not found.columns:
            # A poor model's answers show little, but its file has the same columns as a good one's.
            alike = (own for own in clear if roles.table.columns.keys() >= set(own.columns))
            found = next(alike, found)
        if isinstance(found, Doubt):
            raise found
        _note_other_answers(roles, found)
        results.append((roles.table, found._replace(fixed={**roles.fixed, **found.fixed})))
    return results


def _note_other_answers(roles: Roles, found: Found) -> None:
    """Name the columns that are called as the chosen answers are, and were not chosen."""
    table, asked = roles.table, roles.asked
    if asked.prediction or asked.probability or not found.columns:
        return
    sides = {found.role, *found.fixed} & {"prediction", "probability"}
    used = {*found.columns, *map(key, asked.named), *map(key, asked.ignore)}
    others = [
        name
        for name in table.header
        if any(map(title(name).is_firmly, sides))
        and not (title(name).is_about_an_answer or title(name).is_amount)
        and used.isdisjoint([name, key(name)])
        and not grade_names.may_judge(name)
    ]
    if others:
        table.remarks.append(f"not read as a model's answers: {first_few(others)}")


def _divided(roles: Roles, as_written: bool) -> Roles:
    table = roles.table
    if not table.is_plain:
        return roles
    check_one_split(roles)
    if (table := with_replicates_apart(roles)) is not roles.table:
        roles = Roles(table, roles.asked)
    if not roles.asked.repeats and (table := with_numbered_samples(table)) is not roles.table:
        roles = Roles(table, roles.asked)
    if not as_written and (table := with_classes_alike(roles)) is not roles.table:
        roles = Roles(table, roles.asked)
    fixed = {}
    for role, columns in DivisionFinder(roles).find().items():
        # Each variant of each model is a system of its own.
        columns = [*roles.candidates(role)[:1], *columns] if role == "model" else columns
        fixed[role] = " + ".join(columns)
        if columns[1:]:
            joined = arrow.concatenated(list(map(table.text, columns)))
            table = table.with_columns({fixed[role]: joined})
    return Roles(table, roles.asked, fixed) if fixed else roles


def _answers(roles: Roles, purpose: Purpose, is_alone: bool) -> Found:
    if not roles.table.is_plain or roles.asked.score:
        return Found()
    is_told = roles.asked.label or roles.asked.prediction or purpose.wants_answers
    each_target = purpose.each_target and is_alone and not is_told
    finder = AnswerFinder(roles, purpose.wants_answers, each_target)
    if purpose.has_key:
        return finder.beside_a_key()
    found = finder.find()
    if found.columns or not is_alone or roles.has("model") or not finder.grades:
        return found
    return wide_grades(roles, finder.grades, purpose.needs_two)
