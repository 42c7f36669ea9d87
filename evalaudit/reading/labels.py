"""The true answers, as classes, numbers or text, and each model's predictions in the same terms."""

from __future__ import annotations

from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from evalaudit.arrays import Floats, Ints, looked_up
from evalaudit.dataset import Groups
from evalaudit.errors import InputError, first_few, quote
from evalaudit.io import arrow, values
from evalaudit.io.table import SEGMENT, key
from evalaudit.reading import label_checks
from evalaudit.reading.aligned import Aligned, Holder
from evalaudit.reading.listed import ListedAnswers
from evalaudit.reading.members import Member
from evalaudit.reading.names import ROLE_NAMES
from evalaudit.settings.data import Scoring

POSITIVE_NAMES = ("1", "yes", "positive", "pos")
NEGATIVE_NAMES = ("0", "no", "negative", "neg")
MANY_VALUES = 20
Kind = Literal["classes", "real", "integers", "sentences"]


def kind_of(member: Member, column: str) -> Kind:
    """What a column of answers looks like."""
    table = member.table
    # A few rows tell whether parsing all of them as numbers is worth it.
    is_text = values.parse_numbers(table.columns[column][:200]).unreadable.all()
    numbers = None if is_text else values.if_numbers(table, column)
    if numbers is not None and np.mean(numbers != np.round(numbers)) >= 0.25:
        return "real"
    if numbers is not None and np.ptp(numbers) <= MANY_VALUES:
        return "classes"
    distinct = table.encoded(column).distinct
    mostly_distinct = 2 * len(distinct) > table.rows
    if numbers is not None:
        return "integers" if mostly_distinct and len(distinct) > MANY_VALUES else "classes"
    words = arrow.to_numpy(pc.count_substring(distinct, " ")).mean() + 1
    # Scripts that are written without spaces take three bytes a character.
    unspaced = arrow.to_numpy(pc.binary_length(distinct)) - arrow.to_numpy(pc.utf8_length(distinct))
    # A class may have a long name too, but then it recurs.
    length = max(words, unspaced.mean() * 3 / 20)
    is_long = length >= 6 or (mostly_distinct and length >= 3)
    is_named = key(column) in ("reference", "hypothesis") and words >= 2
    return "sentences" if is_long or is_named else "classes"


class Labels:
    def __init__(self, aligned: Aligned, scoring: Scoring) -> None:
        self.aligned, self.asked, self.scoring = aligned, aligned.asked, scoring
        self.spell = values.exact_key if self.scoring.match == "exact" else values.class_key

    @cached_property
    def _key_column(self) -> str | None:
        """The key's label column: by name, as named for the predictions, or the only other one."""
        if self.aligned.key is None:
            return None
        member = self.aligned.key.member
        others = [name for name in member.table.columns if name not in member.roles.ids]
        named = member.table.find(self.asked.prediction[0]) if self.asked.prediction else None
        only = others[0] if len(member.table.header) - len(member.roles.ids) == 1 else None
        found = member.roles.one("label") or (None if self.asked.label else named or only)
        return found or member.roles.need("label", "--answers")

    def prediction_column(self, member: Member) -> str | None:
        """Beside a key, a model's label column is its prediction."""
        roles = member.roles
        if roles.has("prediction") or roles.flagged("prediction") or self._key_column is None:
            return roles.optional("prediction")
        return (
            roles.one("label") or member.table.find(self._key_column) or member.table.find(SEGMENT)
        )

    @cached_property
    def holders(self) -> list[Holder]:
        found = []
        if self.aligned.key is not None and self._key_column is not None:
            found.append(Holder(*self.aligned.key, self._key_column))
        for placed in self.aligned.everyone:
            name = None if placed is self.aligned.key else placed.member.roles.one("label")
            if name and (self._key_column is None or name != self.prediction_column(placed.member)):
                found.append(Holder(*placed, name))
        return found

    @property
    def exist(self) -> bool:
        everyone = self.aligned.everyone
        return self.aligned.key is not None or any(m.roles.has("label") for m, _ in everyone)

    @property
    def are_plainly_named(self) -> bool:
        """Whether the column is surely the truth. One named `answer` may be the model's."""
        columns = (name for m, _ in self.aligned.everyone for name in m.roles.candidates("label"))
        is_found = any("label" in m.roles.fixed for m, _ in self.aligned.everyone)
        return (
            bool(self.asked.label)
            or is_found
            or any(key(name) in ROLE_NAMES["label"] for name in columns)
        )

    def check_agreement(self) -> None:
        """Labels that the score does not need still show whether rows were paired rightly."""
        members = [member for member, _ in self.aligned.everyone]
        if self.are_plainly_named and all(len(m.roles.candidates("label")) < 2 for m in members):
            filled = not any(arrow.is_blank(holder.text).any() for holder in self.holders)
            if filled and len(self.holders) > 1:
                _ = self.numbers if self.kind == "real" else self.codes

    def need(self, purpose: str) -> list[Holder]:
        if not self.holders:
            self.aligned.models[0].member.roles.need("label", purpose)
        return self.holders

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.holders[0].member, self.holders[0].column)

    @property
    def may_be_versions(self) -> bool:
        """Whether a few labels such as `3.1` and `3.10` differ only as text."""
        written = self.holders[0].encoded.distinct
        if len(written) > MANY_VALUES:
            return False
        return len(set(map(values.class_key, written.to_pylist()))) < len(written)

    @cached_property
    def listed(self) -> ListedAnswers:
        return ListedAnswers(self)

    def check_not_lists(self) -> None:
        if self.scoring.match != "exact":
            label_checks.check_not_lists(self.holders[0].member, self.holders[0].column)
            for member, _ in self.aligned.models:
                if column := self.prediction_column(member):
                    label_checks.check_not_lists(member, column, self.holders[0].text)

    @cached_property
    def numbers(self) -> Floats:
        return self.aligned.numbers(self.holders, "label")

    @cached_property
    def _classes(self) -> tuple[Ints, values.Classes]:
        found = values.classes_of([holder.encoded for holder in self.holders], self.spell)
        for holder in self.holders if self.scoring.match is None else ():
            label_checks.check_one_spelling(holder.member, holder.column, found)
        has_blank = found.keys[0] == ""
        rows = [codes - 1 for codes in found.codes] if has_blank else found.codes
        codes = self.aligned.codes(self.holders, rows, "label")
        return codes, values.Classes([], found.keys[has_blank:], found.spellings[has_blank:])

    @property
    def codes(self) -> Ints:
        return self._classes[0]

    @property
    def keys(self) -> list[str]:
        return self._classes[1].keys

    @cached_property
    def names(self) -> list[str]:
        return [min(spellings, key=len) for spellings in self._classes[1].spellings]

    def groups(self) -> Groups:
        return Groups(self.holders[0].column, self.codes, self.names)

    def positive(self, purpose: str) -> int:
        """A class that no label has is numbered after the others."""
        keys, given = self.keys, self.scoring.positive
        if given is not None:
            wanted = self.spell(given)
            if wanted not in keys and len(keys) > 1:
                raise InputError(
                    f"--positive {quote(given)} is not among the labels: "
                    f"{first_few(self.names, 20)}."
                )
            return keys.index(wanted) if wanted in keys else len(keys)
        named = [
            place for place, name in enumerate(keys) if values.class_key(name) in POSITIVE_NAMES
        ]
        # With 1 and 2, neither is plainly the positive one.
        if len(named) == 1 and len(keys) <= 2 and "2" not in keys:
            return named[0]
        if len(keys) == 1 and keys[0] in NEGATIVE_NAMES:
            return 1
        several = " For several classes, use macro-f1 or --per-class." if len(keys) > 2 else ""
        raise InputError(
            f"{purpose} needs a positive class, and the labels are {first_few(self.names)}. Name "
            f"one with --positive.{several}"
        )

    @cached_property
    def _predicted(self) -> tuple[list[Ints], list[str]]:
        """Each model's predicted classes. Answers that are no label are numbered after them."""
        columns = [m.table.encoded(self.need_prediction(m)) for m, _ in self.aligned.models]
        # Only the distinct answers are classed, so that each row is looked up once.
        found = values.classes([column.distinct for column in columns], self.spell)
        code_of = {name: code for code, name in enumerate(self.keys)}
        if len(self.keys) == 1:
            # The class that the labels lack may still be the positive one.
            absent = (
                [self.spell(self.scoring.positive)] if self.scoring.positive else POSITIVE_NAMES
            )
            code_of = dict.fromkeys(absent, 1) | code_of
        recode, strays = [], []
        for name, spellings in zip(found.keys, found.spellings, strict=True):
            code = code_of.get(name)
            strays += [spellings[0]] * (code is None)
            recode.append(self.first_stray + len(strays) - 1 if code is None else code)
        final, pairs = np.array(recode, np.int32), zip(found.codes, columns, strict=True)
        return [looked_up(final[own], column.codes) for own, column in pairs], strays

    @property
    def first_stray(self) -> int:
        return max(len(self.keys), 2)

    def need_prediction(self, member: Member) -> str:
        return self.prediction_column(member) or member.roles.need("prediction", "this metric")

    def need_answer(self, member: Member) -> str:
        """The column of its predictions, or else of its scores for each label."""
        return self.listed.column(member) or self.need_prediction(member)

    def predicted(self, model: int) -> Ints:
        return self._predicted[0][model]

    @property
    def strays(self) -> list[str]:
        """The answers that are no label, in the order of their codes."""
        return self._predicted[1]

    def with_strays_wrong(self, model: int, predicted: Ints) -> Ints:
        """With two classes, an answer that is neither is the wrong one, and no right 'no'."""
        truth = self.codes[self.aligned.models[model].example]
        return np.where(predicted >= self.first_stray, 1 - truth, predicted)

    def share_in_labels(self, model: int) -> float:
        is_label = self.predicted(model) < self.first_stray
        return int(np.count_nonzero(is_label)) / len(is_label)
