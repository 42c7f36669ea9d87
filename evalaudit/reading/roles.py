"""Which column of a table plays which part. A doubt is raised only when that part is needed."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from evalaudit.errors import Doubt, InputError, first_few, quote, reading
from evalaudit.io import values
from evalaudit.io.table import INDEX, SEGMENT, Table, key, leaf
from evalaudit.reading import names
from evalaudit.reading.contents import Contents
from evalaudit.settings.data import Columns

ANSWER_ROLES = ("prediction", "probability", "score")
# Among the fixed columns, this and a class name the column of that class's probability.
CLASS_PREFIX = "probability of "
ROWS_SAMPLED, SOME_IN_COMMON = 500, 0.1
INDEPENDENT = reading("the examples are independent", no_cluster=True)


class Roles:
    """`fixed` holds columns that are already decided, such as one model's in a wide file."""

    def __init__(self, table: Table, asked: Columns, fixed: dict[str, str] | None = None) -> None:
        self.table, self.asked, self.fixed = table, asked, fixed or {}

    @cached_property
    def contents(self) -> Contents:
        return Contents(self.table)

    def flagged(self, role: str) -> list[str]:
        given = getattr(self.asked, role)
        return list(given) if isinstance(given, tuple) else [given] * (given is not None)

    @cached_property
    def taken(self) -> set[str | None]:
        """Columns that a flag has claimed, which no name can then give another part."""
        roles = [*names.ROLE_NAMES, "weight", "text", "time", "human"]
        return {self.table.find(name) for role in roles for name in self.flagged(role)}

    def candidates(self, role: str) -> list[str]:
        table = self.table
        if role in self.fixed:
            return [self.fixed[role]]
        if flagged := self.flagged(role):
            return list(filter(None, map(table.find, flagged)))
        taken = {*self.taken, *self.fixed.values()}
        free = [name for name in table.columns if name not in taken]
        if role == "cluster" and not (table.log and "cluster" in table.log.roles):
            return [name for name in free if self._is_cluster(name)]
        if table.log is not None:
            if role == "score":
                return [name for name in table.scores if name in free]
            return [name for name in free if name == table.log.roles.get(role)]
        found = [name for name in free if key(name) in names.ROLE_NAMES[role]]
        if role == "id":
            found = [name for name in found if not self._numbers_draws(name, found)]
            # The more general of these names give way to any other id.
            return [name for name in found if key(name) not in ("docid", "taskid")] or found
        if role == "prediction" and "premise" in map(key, table.header):
            found = [name for name in found if key(name) != "hypothesis"]  # it is an input
        if role == "probability" and len(self.class_probabilities) > 1:
            # Without its punctuation, `prob_A` spells `proba`.
            found = [name for name in found if name not in self.class_probabilities.values()]
        if role == "probability" and not found and len(self.class_probabilities) == 1:
            return list(self.class_probabilities.values())
        second = [name for name in free if key(name) in names.SECOND_NAMES.get(role, ())]
        if role not in ("label", "prediction"):
            return found or second
        expected = [name for name in self.table.columns if key(name) in names.EXPECTED]
        # Beside what was expected, what is `actual` is the model's answer.
        given = [name for name in free if expected and key(name) in {*names.ACTUAL, "answer"}]
        if role == "prediction":
            if (
                second
                and not expected
                and self.candidates("label") != (answer := self._named("answer"))
            ):
                given = answer
            return found or [*given, *second]
        if any(key(name) in names.ROLE_NAMES["prediction"] for name in table.columns):
            given = [name for name in given if key(name) == "answer"]
        rivals = [name for name in [*expected, *found] if name in free and name not in given]
        return rivals or second

    def _numbers_draws(self, name: str, ids: list[str]) -> bool:
        """Beside a `task_id` with more values, a `sample_id` that recurs counts its draws."""
        if key(name) != "sampleid" or len(ids) == 1 or not self.contents[name].is_closed:
            return False
        return len(self.contents[name].classes) < max(len(self.contents[n].classes) for n in ids)

    def _named(self, *keys: str) -> list[str]:
        return [name for name in self.table.columns if key(name) in keys and name not in self.taken]

    def _is_cluster(self, name: str) -> bool:
        if name in self.ids or name in self.table.scores:
            return False
        if key(name) != "docid" and leaf(name) not in names.ROLE_NAMES["cluster"]:
            return False
        # A `conversation` that only some rows have is what was said, and not its name.
        return bool(self.contents[name].filled.all()) or not self.contents[name].is_prose

    @cached_property
    def _used(self) -> set[str]:
        found = (name for role in names.ROLE_NAMES for name in self.candidates(role))
        return {*self.ids, SEGMENT, *found, *self.fixed.values()}

    def is_used(self, name: str) -> bool:
        return name in self._used

    def has_role(self, name: str) -> bool:
        return name in self.taken or self.is_used(name)

    def is_claimed(self, name: str) -> bool:
        """Whether a flag, a role or a grade's name has a use for this column."""
        is_answer = names.is_grade(name) or names.class_in_name(name) is not None
        return is_answer or name in self.table.scores or self.has_role(name)

    def has(self, role: str) -> bool:
        return bool(self.candidates(role))

    def one(self, role: str) -> str | None:
        found = self.candidates(role)
        # A column that is plainly named as a prediction is one, even if it is never right.
        is_plain = role == "prediction" and bool(self._named(*names.ROLE_NAMES[role]))
        if role in ("label", "prediction") and len(found) > 1 and not is_plain:
            found = self._matching(found, "prediction" if role == "label" else "label") or found
        if len(found) > 1:
            readings = [reading(f"the {role} is {quote(n)}", **{role: n}) for n in found]
            raise Doubt(
                role,
                f"{self.table.name}: the {role} could be any of the columns "
                f"{first_few(found, 20)}.",
                [*readings, INDEPENDENT] if role == "cluster" else readings,
            )
        return found[0] if found else None

    def need(self, role: str, purpose: str) -> str:
        if found := self.one(role):
            return found
        if flagged := self.flagged(role):
            raise self.table.lacks(flagged[0], f"--{role}")
        raise InputError(
            f"{self.table.name} has no {role} column, which {purpose} needs. Name one with "
            f"--{role}; its columns are {self.table.listed_columns}."
        )

    def optional(self, role: str) -> str | None:
        return self.need(role, "this") if self.flagged(role) else self.one(role)

    def _matching(self, found: list[str], other_role: str) -> list[str]:
        """The columns that share values with the other role's. Labels and predictions must."""
        others = [self.table.text(name)[:ROWS_SAMPLED] for name in self.candidates(other_role)]

        def shares_values(name: str) -> bool:
            own, *theirs = values.classes([self.table.text(name)[:ROWS_SAMPLED], *others]).codes
            return any(np.isin(own, codes).mean() >= SOME_IN_COMMON for codes in theirs)

        return list(filter(shares_values, found))

    @cached_property
    def class_probabilities(self) -> dict[str, str]:
        """The columns named like `prob_cat`, by class."""
        fixed = {role.removeprefix(CLASS_PREFIX): name for role, name in self.fixed.items()}
        found = {role: name for role, name in fixed.items() if role not in self.fixed}
        if found or "probability" in self.fixed:
            return found
        pairs = ((names.class_in_name(name), name) for name in self.table.columns)
        return {found: name for found, name in pairs if found and self.table.log is None}

    @cached_property
    def ids(self) -> list[str]:
        """The columns that together name an example. Failing those, an unnamed index."""
        if "id" in self.fixed:
            found = [self.fixed["id"]] * bool(self.fixed["id"])
        elif self.asked.id:
            found = self.candidates("id")
            found = found if len(found) == len(self.asked.id) else []
            if self.table.is_folder and found == ["task"]:
                return []  # the rows of each file go by their position
        else:
            one = self.one("id")
            found = [one] if one else [INDEX] * (INDEX in self.table.columns)
        return ["task", *found] if found and self.table.is_folder and "task" not in found else found

    @property
    def has_own_ids(self) -> bool:
        return bool(self.ids) and INDEX not in self.ids
