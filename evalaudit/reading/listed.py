"""Labels and predictions whose cells are lists: what kind they are, and their items."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, Mask, is_binary
from evalaudit.errors import InputError, quote
from evalaudit.io import arrow, lists, values
from evalaudit.io.arrow import Column
from evalaudit.reading import label_checks
from evalaudit.reading.aligned import Holder
from evalaudit.reading.members import Member

if TYPE_CHECKING:
    from evalaudit.reading.labels import Labels

# Answers are "accepted" where the truth is a list and each model gives one answer. Those that are
# "unclear" could be sets, or single answers that only look like lists.
Form = Literal["single", "sets", "tags", "accepted", "unclear"]
TAG_SEPARATORS, LABEL_SEPARATORS = " ,;|", "|;,"


class Listed(NamedTuple):
    """A column's items, row by row. A row is `blank` if its cell is, where others have brackets."""

    row: Ints
    code: Ints
    names: Column
    blank: Mask

    @classmethod
    def of(cls, cells: Column, separators: str) -> tuple[Listed, Mask]:
        """With the rows that are no plain list."""
        (codes,), distinct = arrow.encode([cells])
        items = lists.split(distinct, separators)
        blank = arrow.is_blank(cells) & has_brackets(distinct)
        return cls(*items.of(codes), items.names, blank), items.unreadable[codes]

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.row, minlength=len(self.blank))

    @property
    def width(self) -> int:
        """The length that all the lists have, or 0 if they differ."""
        sizes = self.sizes[~self.blank]
        return int(sizes[0]) if len(sizes) and not np.ptp(sizes) else 0

    def numbers(self) -> Floats | None:
        """Of each name, if all are numbers."""
        if not arrow.matches(self.names, r"(?i)^([-+.\d]|(true|false|nan|null|none)$)").all():
            return None
        found = values.parse_numbers(self.names, "point")
        return None if found.unreadable.any() else found.numbers

    def matrix(self) -> Floats | None:
        """If there is a number for every label: a 0 or 1, or a score. Blank rows are NaN."""
        if self.width < 2 or (numbers := self.numbers()) is None:
            return None
        numbers = numbers[self.code]
        known = numbers[~np.isnan(numbers)]
        if not is_binary(known) and not np.any(known % 1):
            return None
        matrix = np.full((len(self.blank), self.width), np.nan)
        matrix[~self.blank] = numbers.reshape(-1, self.width)
        return matrix

    def repeats(self) -> Mask:
        """The items that come earlier in their own list too."""
        keys = self.row.astype(np.int64) * len(self.names) + self.code
        order, repeated = np.argsort(keys, kind="stable"), np.zeros(len(keys), bool)
        repeated[order[1:]] = np.diff(keys[order]) == 0
        return repeated


def has_brackets(cells: Column) -> bool:
    head = cells[: label_checks.ROWS_SAMPLED]
    return bool(2 * arrow.matches(head, lists.BRACKETED).sum() > np.sum(~arrow.is_blank(head)))


def _has_several(cells: Column) -> bool:
    is_tags = label_checks.kind_of_list(cells) == label_checks.TAGS
    return has_brackets(cells) or is_tags or label_checks.joins_labels(cells)


def holds_rankings(member: Member) -> bool:
    """Whether a row is a query with its list of ids, and not one document."""
    texts = (member.table.text(name) for name in member.roles.candidates("prediction"))
    return any(label_checks.kind_of_list(own[: label_checks.ROWS_SAMPLED]) for own in texts)


def _not_a_list(cell: str) -> str:
    return f'{quote(cell)} is not a plain list. Write its items side by side, as in ["a", "b"].'


class ListedAnswers:
    def __init__(self, labels: Labels) -> None:
        self.labels, self.aligned = labels, labels.aligned
        self.models = [member for member, _ in self.aligned.models]

    def column(self, member: Member) -> str | None:
        """Of a model's answers, which may be a score for each label."""
        labels = self.labels
        own = None if labels.asked.probability else labels.prediction_column(member)
        return own or member.roles.optional("probability")

    @cached_property
    def form(self) -> Form:
        holder = self.labels.holders[0]
        head = holder.text[: label_checks.ROWS_SAMPLED]
        kind = label_checks.kind_of_list(head)
        if holder.member.table.format == "conll" or kind == label_checks.TAGS:
            return "tags"
        texts = (m.table.text(name) for m in self.models if (name := self.column(m)))
        given = [own[: label_checks.ROWS_SAMPLED] for own in texts]
        if kind != label_checks.LISTS:
            is_joined = label_checks.joins_labels(head, LABEL_SEPARATORS if kind else "|;")
            if is_joined or any(label_checks.reorders(own, head) for own in given):
                # Among many sentences, a few will have a semicolon.
                return "sets" if kind or self.labels.kind != "sentences" else "unclear"
            return "unclear" if kind else "single"
        truth, unreadable = Listed.of(head, "")
        # Beside one-hot rows, a single answer is the place of a label.
        is_hot = truth.matrix() is not None and not arrow.matches(head, "[\"']").any()
        if not (is_hot or any(map(_has_several, given))):
            return "accepted"
        is_tag, is_telling = (arrow.matches(truth.names, p) for p in (f"^({lists.TAG})$", "^O|.."))
        if is_tag.all() and is_telling.any():
            return "tags"
        if unreadable.any():
            return "unclear"
        if (matrix := truth.matrix()) is not None:
            return "sets" if is_binary(matrix[~truth.blank]) else "unclear"
        # Pairs of numbers are likelier coordinates, and a list that repeats an item is a sequence.
        is_point = truth.width > 1 and truth.numbers() is not None
        is_sequence = len(np.unique(truth.row[truth.repeats()])) > 0.1 * len(head)
        return "unclear" if is_point or is_sequence else "sets"

    def truth(self, separators: str, is_ordered: bool = False) -> Listed:
        """A list for each example."""
        holders = self.labels.holders
        codes, distinct = arrow.encode([holder.text for holder in holders])
        if has_brackets(distinct):
            codes = [np.where(arrow.is_blank(distinct)[own], -1, own) for own in codes]
        try:
            merged = self.aligned.codes(holders, codes, "label")
        except InputError:
            # The files may only write their lists in different ways.
            first = _first_alike(distinct, separators, is_ordered)
            merged = self.aligned.codes(holders, [first[own] for own in codes], "label")
        found, unreadable = Listed.of(arrow.take(distinct, merged), separators)
        if unreadable.any():
            raise self.error(int(unreadable.argmax()), _not_a_list("{}"))
        return found

    def error(self, example: int, problem: str) -> InputError:
        """About an example's label, which takes the place of `{}`."""
        holder: Holder = next(own for own in self.labels.holders if example in own.example)
        place, cell = holder.cell(example)
        return InputError(f"{place}: {problem.replace(quote('{}'), quote(cell))}")

    def given(self, member: Member, separators: str) -> Listed:
        column = self.labels.need_answer(member)
        found, unreadable = Listed.of(member.table.text(column), separators)
        if unreadable.any():
            row = int(unreadable.argmax())
            raise member.table.error(row, _not_a_list(member.table.cell(column, row)))
        return found

    def references(self) -> list[tuple[str, ...]]:
        """Each example's accepted texts. With an empty list, only an empty answer is right."""
        cells = self.aligned.texts(self.labels.holders, "reference")
        if self.labels.scoring.match == "exact" or self.form != "accepted":
            return [(cell,) for cell in cells.to_pylist()]
        found = []
        is_list = arrow.matches(cells, rf"(?s)^\[.*\]$|{label_checks.QUOTED_LIST}").tolist()
        for example, cell in enumerate(cells.to_pylist()):
            if (items := lists.parse(cell) if is_list[example] else [cell]) is None:
                raise self.error(example, _not_a_list("{}"))
            found.append(tuple(item.strip() for item in items) or ("",))
        return found


def _first_alike(cells: Column, separators: str, is_ordered: bool) -> Ints:
    """For each cell, the first with the same items. A last place keeps -1 as it is."""
    found, unreadable = Listed.of(cells, separators)
    is_ordered = is_ordered or found.matrix() is not None
    names, first = list(map(values.class_key, found.names.to_pylist())), dict[object, int]()
    places = []
    for place, codes in enumerate(np.split(found.code, np.cumsum(found.sizes)[:-1])):
        items = (tuple if is_ordered else frozenset)(names[code] for code in codes.tolist())
        places.append(first.setdefault(place if unreadable[place] else items, place))
    return np.array([*places, -1])
