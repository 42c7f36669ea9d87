"""What the tools that give their examples no ids have in common."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from evalaudit.errors import first_few
from evalaudit.io import arrow, values
from evalaudit.io.log import Log
from evalaudit.io.selection import Selection
from evalaudit.io.table import INDEX, Table, key

# A score that fewer of the examples have belongs to a part of the test set.
MOST = 0.5
_ABOUT_THE_ANSWER = ("answer", "response", "outputs", "state")
_FAULTS = re.compile(r"(?i)(\w+_)?(error|exception|failed|status)(_message|_msg)?")
_NO_GRADE = re.compile(
    r"id|idx|index|no|number|row|k|p|cost|usd|latency|time|duration|elapsed|s|ms|sec(ond)?s?"
    r"|tokens?|num|count|temperature|threshold|confidence|error|failed|failure|timeout|skipped"
)


def added_roles(table: Table, selection: Selection, roles: Sequence[str]) -> dict[str, str]:
    """The column that a flag or a usual name gives to each of these roles."""
    found, ignored = {}, set(map(key, selection.asked.ignore))
    for role in roles:
        flagged = getattr(selection.asked, role)
        named = (
            name
            for known in selection.names_for(role)
            for name in table.columns
            if key(name) in known - ignored
        )
        if name := table.find(flagged) if isinstance(flagged, str) else next(named, None):
            found[role] = name
    return found


def numbered(names: Sequence[str], within: Sequence[object] | None = None) -> list[str]:
    """The names, with a number after each one that has come before in its part of the rows."""
    seen: dict[tuple[object, str], int] = {}
    found = []
    for part, name in zip(within or [None] * len(names), names, strict=True):
        seen[part, name] = copy = seen.get((part, name), 0) + 1
        found.append(name if copy == 1 else f"{name} ({copy})")
    return found


def identified_by(table: Table, question: str, rest: Sequence[str], selection: Selection) -> Table:
    """The table, with questions that can serve as ids. `rest` holds the rest of an example.

    A test set may hold a few questions twice, or ask one question about many passages. Where most
    examples recur whole, they may be draws or several models' answers, so they stay repeated ids.
    """
    parts = list(added_roles(table, selection, ["model", "run", "sample"]).values())
    (asked,), distinct = arrow.encode(
        [arrow.concatenated(list(map(table.text, [*parts, question])))]
    )
    is_blank = arrow.is_blank(table.text(question)).any()
    if selection.asked.id or not (is_blank or len(distinct) < len(asked)):
        return table
    whole = arrow.concatenated(list(map(table.text, [*parts, question, *rest])))
    (example,), _ = arrow.encode([whole])
    is_repeated = selection.asked.repeats or np.mean(np.bincount(example)[example] > 1) > MOST
    questions = [text or "(blank)" for text in table.text(question).to_pylist()]
    if not is_repeated:
        within = arrow.concatenated(list(map(table.text, parts))).to_pylist() if parts else None
        questions = numbered(questions, within)
    return table.with_columns({question: arrow.strings(questions)})


def is_no_grade(name: str) -> bool:
    """Whether the name is that of a cost, a setting, an id or a fault."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return any(map(_NO_GRADE.fullmatch, words))


def is_grade(name: str, selection: Selection) -> bool:
    return selection.is_telling(name) and not is_no_grade(name)


def _has_faults(table: Table) -> bool:
    """Whether a column may mark rows whose scores only stand in for a failed evaluation."""
    noted = (name for name in table.columns if _FAULTS.fullmatch(name))
    return any(len(arrow.encode([table.text(name)])[1]) > 1 for name in noted)


def _ids_hide_repeats(table: Table, ids: str, question: str) -> bool:
    """Row numbers make several models' answers to one question look like several examples."""
    examples, questions = (len(arrow.encode([table.text(name)])[1]) for name in (ids, question))
    return questions <= MOST * examples


def scored_table(
    table: Table,
    selection: Selection,
    tool: str,
    question: str,
    rest: Sequence[str],
    scores: Collection[str],
    higher_is_better: Mapping[str, bool],
) -> Table | None:
    """A tool's frame, to which people add columns for ids, models and grades of their own.

    None if what they added needs the checks that any other table gets.
    """
    roles = added_roles(table, selection, ["id", "model", "run", "sample", "fold"])
    if _has_faults(table) or ("id" in roles and _ids_hide_repeats(table, roles["id"], question)):
        return None
    if "id" not in roles:
        table, roles["id"] = identified_by(table, question, rest, selection), question
    if selection.needs.answers:
        roles |= added_roles(table, selection, ["label", "prediction"])
        if "answer" in table.columns and roles.get("label") != "answer":
            roles.setdefault("prediction", "answer")
    taken = {*roles.values(), *rest, question, INDEX, *_ABOUT_THE_ANSWER}
    others = [
        name
        for name in table.columns
        if name not in taken and name not in scores and values.if_numbers(table, name) is not None
    ]
    grades = [name for name in others if is_grade(name, selection)]
    table = table.without([INDEX])
    table.format, table.log = tool, Log(roles, [*scores, *grades], higher_is_better)
    unused = [name for name in others if name not in grades and not is_no_grade(name)]
    if unused and not selection.asked.score:
        table.remarks.append(f"not scored: {first_few(unused)}")
    return table
