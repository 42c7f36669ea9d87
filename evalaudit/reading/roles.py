"""Which column of a table plays which part. A doubt is raised only when that part is needed."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from evalaudit.arrays import is_binary
from evalaudit.errors import Doubt, InputError, first_few, quote, reading
from evalaudit.io import arrow, values
from evalaudit.io.table import INDEX, SEGMENT, Table, key, leaf
from evalaudit.options import Options
from evalaudit.reading import names

ANSWER_ROLES = ("prediction", "probability", "score")
INDEPENDENT = reading("the examples are independent", no_cluster=True)


class Roles:
    """`fixed` holds columns that are already decided, such as one model's in a wide file."""

    def __init__(self, table: Table, options: Options, fixed: dict[str, str] | None = None) -> None:
        self.table, self.options, self.fixed = table, options, fixed or {}

    def flagged(self, role: str) -> list[str]:
        given = getattr(self.options, role)
        return list(given) if isinstance(given, tuple) else [given] * (given is not None)

    @cached_property
    def _taken(self) -> set[str | None]:
        """Columns that a flag has claimed, which no name can then give another part."""
        roles = [*names.ROLE_NAMES, "weight", "text", "time"]
        return {self.table.find(name) for role in roles for name in self.flagged(role)}

    def candidates(self, role: str) -> list[str]:
        table = self.table
        if role in self.fixed:
            return [self.fixed[role]]
        if flagged := self.flagged(role):
            return list(filter(None, map(table.find, flagged)))
        free = [name for name in table.columns if name not in self._taken]
        if role == "cluster" and not (table.log and "cluster" in table.log.roles):
            return [name for name in free if self._is_cluster(name)]
        if table.log is not None:
            if role == "score":
                # In a folder, a score may belong only to tasks that --where has left out.
                scores = [
                    n for n in table.scores if n in free and not arrow.is_blank(table.text(n)).all()
                ] or list(table.scores)
                return [name for name in scores if key(name) in names.ROLE_NAMES[role]] or scores
            return [name for name in free if name == table.log.roles.get(role)]
        found = [name for name in free if key(name) in names.ROLE_NAMES[role]]
        if role == "id":
            # The more general of these names give way to any other id.
            return [name for name in found if key(name) not in ("docid", "taskid")] or found
        if role == "probability" and not found and len(self.class_probabilities) == 1:
            return list(self.class_probabilities.values())
        return found or [name for name in free if key(name) in names.SECOND_NAMES.get(role, ())]

    def _is_cluster(self, name: str) -> bool:
        if name in self.ids or name in self.table.scores:
            return False
        return key(name) == "docid" or leaf(name) in names.ROLE_NAMES["cluster"]

    def is_used(self, name: str) -> bool:
        return name in (*self.ids, SEGMENT) or any(
            name in self.candidates(role) for role in names.ROLE_NAMES
        )

    def has(self, role: str) -> bool:
        return bool(self.candidates(role))

    def one(self, role: str) -> str | None:
        found = self.candidates(role)
        if role == "score" and len(found) > 1:
            found = self._best_scores(found)
        if len(found) > 1:
            readings = [reading(f"the {role} is {quote(n)}", **{role: n}) for n in found]
            raise Doubt(
                role,
                f"{self.table.name}: the {role} could be any of the columns "
                f"{first_few(found, 20)}.",
                [*readings, INDEPENDENT] if role == "cluster" else readings,
            )
        log = self.table.log
        if role == "score" and found and log and found[0] in log.refusals:
            raise InputError(f"{self.table.name}: {log.refusals[found[0]]}")
        return found[0] if found else None

    def need(self, role: str, purpose: str) -> str:
        if found := self.one(role):
            return found
        if flagged := self.flagged(role):
            raise self.table.lacks(flagged[0], f"--{role}")
        raise InputError(
            f"{self.table.name} has no {role} column, which {purpose} needs. Name one with "
            f"--{role}; its columns are {first_few(self.table.header, 20)}."
        )

    def optional(self, role: str) -> str | None:
        return self.need(role, "this") if self.flagged(role) else self.one(role)

    def _best_scores(self, found: list[str]) -> list[str]:
        """A column named for right and wrong beats other scores; copies count once."""
        parsed = {name: values.if_numbers(self.table, name) for name in found}
        numeric = {name: column for name, column in parsed.items() if column is not None}
        graded = [n for n, c in numeric.items() if key(n) in names.RIGHT_OR_WRONG and is_binary(c)]
        best = graded or list(numeric) or found
        same = numeric and all(np.array_equal(numeric[best[0]], numeric[name]) for name in best)
        return best[:1] if same else best

    @cached_property
    def class_probabilities(self) -> dict[str, str]:
        """The columns named like `prob_cat`, by class."""
        pairs = ((names.class_in_name(name), name) for name in self.table.columns)
        return {found: name for found, name in pairs if found and self.table.log is None}

    @cached_property
    def ids(self) -> list[str]:
        """The columns that together name an example. Failing those, an unnamed index."""
        if "id" in self.fixed:
            found = [self.fixed["id"]] * bool(self.fixed["id"])
        elif self.options.id:
            found = self.candidates("id")
            found = found if len(found) == len(self.options.id) else []
        else:
            one = self.one("id")
            found = [one] if one else [INDEX] * (INDEX in self.table.columns)
        return ["task", *found] if found and self.table.is_folder and "task" not in found else found

    @property
    def has_own_ids(self) -> bool:
        return bool(self.ids) and INDEX not in self.ids
