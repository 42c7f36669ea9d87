"""Models, key and metadata lined up on one set of examples, whose columns must agree."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalaudit import limits
from evalaudit.arrays import Floats, Ints, Mask, looked_up, marks, narrowed
from evalaudit.dataset import Groups
from evalaudit.errors import Doubt, InputError, counted, first_few, quote, quote_apart, reading
from evalaudit.io import arrow, values
from evalaudit.io.arrow import Column
from evalaudit.reading.conditions import NOT_SELECTED
from evalaudit.reading.members import Member
from evalaudit.reading.pairing import pair
from evalaudit.settings.data import Columns

BLANK = "(blank)"


class Placed(NamedTuple):
    """A member, and the example of each of its rows."""

    member: Member
    example: Ints


class Holder(NamedTuple):
    """One member's copy of a column that describes examples."""

    member: Member
    example: Ints
    column: str

    @property
    def text(self) -> Column:
        return self.member.table.text(self.column)

    @property
    def encoded(self) -> arrow.Encoded:
        return self.member.table.encoded(self.column)

    def by_example(self, n: int, examples: Ints | slice = slice(None)) -> Column:
        """The text for each of `examples`: blank where this member has no row for one."""
        row_of = np.full(n, -1, np.int32)
        own = np.flatnonzero(looked_up(marks(examples, n), self.example))
        row_of[self.example[own]] = own
        rows = row_of[examples]
        found = arrow.take(self.text, np.maximum(rows, 0))
        return (
            found
            if rows.min() >= 0
            else pc.if_else(arrow.from_mask(rows >= 0), found, arrow.strings([""])[0])
        )

    def cell(self, example: int) -> tuple[str, str]:
        """Where this example's value stands, and the value."""
        row = int(np.argmax(self.example == example))
        return self.member.table.place(row), self.member.table.cell(self.column, row)


class Aligned:
    def __init__(
        self,
        models: Sequence[Member],
        key: Member | None,
        metadata: Member | None,
        asked: Columns,
    ) -> None:
        self.asked = asked
        members = [*models, *(side for side in (key, metadata) if side is not None)]
        pairing = pair(members)
        self.by_row = pairing.by_row
        # The models of a wide file share their rows, so there is nothing to pair.
        self.pairs_rows = len({id(member.table) for member in members}) > 1
        limits.EXAMPLE_CELLS.check(pairing.n * len(models), "Check that the ids match.")
        wanted = _wanted(members, pairing.examples, pairing.n, len(models), key is not None)
        self._numbers = None if wanted.all() else np.flatnonzero(wanted)
        self.n, self._ids = int(np.count_nonzero(wanted)), pairing.ids
        if not self.n:
            raise InputError("No example passes every --where condition. Loosen one.")
        self.everyone = []
        for member, example in zip(members, pairing.examples, strict=True):
            if member.keep is not None or self.n < pairing.n:
                kept = wanted[example] & (True if member.keep is None else member.keep)
                member.table.leave_out(np.flatnonzero(~kept), NOT_SELECTED)
                rows = np.flatnonzero(kept)
                member, example = member.take(rows), (np.cumsum(wanted) - 1)[example[rows]]
            self.everyone.append(Placed(member, example))
        self.models = self.everyone[: len(models)]
        self.key = self.everyone[len(models)] if key is not None else None
        for member, example in self.models:
            if not len(example):
                raise InputError(f"{member.table.name} has none of the examples that pass --where.")

    @property
    def shares_rows(self) -> bool:
        """Whether some models are columns of one table."""
        wide = [id(m.table.ledger) for m, _ in self.models if not m.roles.has("model")]
        return len(set(wide)) < len(wide)

    @property
    def has_ids(self) -> bool:
        return self._ids is not None

    def ids(self, examples: Ints) -> Column:
        numbers = examples if self._numbers is None else self._numbers[examples]
        if self._ids is not None:
            return arrow.take(self._ids, numbers)
        return arrow.as_text(arrow.from_numpy(numbers + 1))

    def describe(self, examples: Ints) -> str:
        listed = first_few(self.ids(examples[:6]).to_pylist())
        return f"ids {listed}" if self.has_ids else f"rows {listed}"

    def holders(self, wanted: str, flag: str | None = None) -> list[Holder]:
        """With a flag, the column must be somewhere."""
        found = [Holder(m, e, name) for m, e in self.everyone if (name := m.table.find(wanted))]
        if flag and not found:
            raise self.models[0].member.table.lacks(wanted, flag)
        return found

    def codes(self, holders: Sequence[Holder], rows: Sequence[Ints], what: str) -> Ints:
        """One code an example, from each holder's code for each row. A blank cell is -1."""
        rows = list(map(narrowed, rows))
        merged = self._merged(holders, rows)
        for holder, given in zip(holders, rows, strict=True):
            self._check_filled(holder, given < 0, what)
            if (differs := (looked_up(merged, holder.example) != given) & (given >= 0)).any():
                raise self.disagreement(holders, holder, differs, what)
        self._check_complete(holders, merged < 0, what)
        return merged.astype(np.int32)

    def _merged(self, holders: Sequence[Holder], rows: Sequence[Ints]) -> Ints:
        """Each example's code in the first holder that has one."""
        merged = np.full(self.n, -1, np.result_type(*{given.dtype for given in rows}))
        for holder, given in zip(holders, rows, strict=True):
            is_new = given >= 0
            if merged.max() >= 0:
                is_new &= looked_up(merged, holder.example) < 0
            known = slice(None) if is_new.all() else is_new
            merged[holder.example[known]] = given[known]
            if merged.min() >= 0:
                break
        return merged

    def disagreement(
        self, holders: Sequence[Holder], holder: Holder, differs: Mask, what: str
    ) -> InputError:
        row = int(differs.argmax())
        table, example = holder.member.table, int(holder.example[row])
        cell = table.cell(holder.column, row)
        copies = (
            (other.member.table.place(at), other.member.table.cell(other.column, at))
            for other in holders
            for at in np.flatnonzero(other.example == example).tolist()
        )
        place, value = next((copy for copy in copies if copy[1] != cell), (table.name, ""))
        remedy = (
            "These rows are not the same example: was an index reset after a shuffle? Pair by a "
            f"real id with --id, or use --ignore {quote(holder.column)} if the column may differ."
        )
        roles = holder.member.roles
        if what == "label" and roles.has_own_ids and (model := roles.one("model")):
            ids = " ".join(f"--id {quote(name)}" for name in [*roles.ids, model])
            remedy = (
                f"If each model's answer has a label of its own, {ids} --cluster "
                f"{quote(roles.ids[-1])} scores all the answers together. Otherwise these rows are "
                "not the same example, so pair them by a real id."
            )
        if what.startswith("--"):
            remedy = "Group by a column that describes the example, not the model or its answer."
        ours, theirs = quote_apart(cell, value)
        return table.error(
            row,
            f"the {what} of example {quote(self.ids(np.array([example]))[0].as_py())} is "
            f"{ours}, but {theirs} at {place} ({counted(int(differs.sum()), 'row')} "
            f"in all). {remedy}",
        )

    def _check_filled(self, holder: Holder, blank: Mask, what: str) -> None:
        # A log has empty rows for the samples that never ran.
        if blank.any() and holder.member.table.log is None:
            error = holder.member.table.error(
                int(blank.argmax()),
                f"the {what} in column {quote(holder.column)} is blank or not a value "
                f"({counted(int(blank.sum()), 'row')} in all). Fill it in, or remove the row.",
            )
            if what != "label":
                raise error
            # A quantity may not have been observed yet, while a blank class is as often a slip.
            cells = holder.member.roles.contents[holder.column]
            is_alone = len({member.table.name for member, _ in self.everyone}) == 1
            is_plain = is_alone and cells.numbers is not None and not cells.is_closed
            left_out = reading("examples with no label are to be left out", missing="drop")
            raise Doubt("blank labels", str(error), [left_out], is_fault=True, is_plain=is_plain)

    def _check_complete(self, holders: Sequence[Holder], unknown: Mask, what: str) -> None:
        if len(examples := np.flatnonzero(unknown)):
            raise InputError(
                f"{holders[0].member.table.name} has no {what} for "
                f"{counted(len(examples), 'example')} ({self.describe(examples)}). Add them there, "
                "or remove them from the other files."
            )

    def groups(self, holders: Sequence[Holder], what: str, allow_blank: bool = False) -> Groups:
        rows, labels = _named_groups(holders, allow_blank)
        return Groups(holders[0].column, self.codes(holders, rows, what), labels)

    def groups_if_agreed(self, holders: Sequence[Holder]) -> Groups | None:
        """None where `groups` has an error, which is slow to word since it must find the lines."""
        rows, labels = _named_groups(holders, allow_blank=True)
        merged = self._merged(holders, rows)
        agree = (np.array_equal(merged[h.example], r) for h, r in zip(holders, rows, strict=True))
        return (
            Groups(holders[0].column, merged, labels) if merged.min() >= 0 and all(agree) else None
        )

    def numbers(self, holders: Sequence[Holder], what: str) -> Floats:
        rows = [values.numbers(holder.member.table, holder.column) for holder in holders]
        merged = np.full(self.n, np.nan)
        for holder, given in zip(holders, rows, strict=True):
            self._check_filled(holder, np.isnan(given), what)
            np.fmax.at(merged, holder.example, given)
        for holder, given in zip(holders, rows, strict=True):
            # Numbers saved at different precisions still agree.
            if (differs := merged[holder.example] - given > 1e-5 * np.abs(given)).any():
                raise self.disagreement(holders, holder, differs, what)
        self._check_complete(holders, np.isnan(merged), what)
        return merged

    def texts(self, holders: Sequence[Holder], what: str) -> Column:
        codes, distinct = arrow.encode([holder.text for holder in holders])
        return arrow.take(distinct, self.codes(holders, codes, what))


def _named_groups(holders: Sequence[Holder], allow_blank: bool) -> tuple[list[Ints], arrow.Texts]:
    """Each holder's group for each row, and the groups' names. A blank is a group, or else -1."""
    rows, labels = arrow.sorted_together([holder.encoded for holder in holders])
    if len(labels) and labels[0].as_py() == "":
        labels = pa.concat_arrays([arrow.strings([BLANK] * allow_blank), labels[1:]])
        rows = [codes - (not allow_blank) for codes in rows]
    return rows, arrow.Texts(labels)


def _wanted(
    members: Sequence[Member], examples: Sequence[Ints], count: int, models: int, has_key: bool
) -> Mask:
    """The examples of any model or of the key, less those that --where rules out.

    An example that passes in one model and not in another is missing from the second.
    """

    def seen(rows: Ints) -> Mask:
        return marks(rows, count + 1)[:count]

    wanted, passed, failed, excluded = (np.zeros(count, bool) for _ in range(4))
    for place, (member, example) in enumerate(zip(members, examples, strict=True)):
        if place < models + has_key and not wanted.all():
            wanted |= seen(example)
        if member.keep is not None and place < models:
            passed |= seen(example[member.keep])
            failed |= seen(example[~member.keep])
        elif member.keep is not None:
            excluded |= seen(example[~member.keep]) & ~seen(example[member.keep])
    return wanted & ~excluded & (passed | ~failed)
