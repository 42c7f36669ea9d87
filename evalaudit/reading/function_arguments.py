"""Labels and predictions as a user's own function should get them: numbers, or else text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats
from evalaudit.io import arrow, values
from evalaudit.reading.labels import Labels
from evalaudit.reading.members import Member

_NUMBER = r"(?i)^(|nan|true|false|[-+]?(0|[1-9]\d*)?([.,]\d*)?(e[-+]?\d+)?)$"


class Arguments(NamedTuple):
    """`kinds` has, for the truth and the answers, the words that they index or their type."""

    truth: Floats
    given: list[Floats]
    kinds: Sequence[NDArray[Any]]


def _are_numbers(member: Member, column: str) -> bool:
    """`yes` and `007` are text, though a grade could be written so."""
    distinct = arrow.as_text(arrow.encode([member.table.columns[column]])[1])
    return bool(arrow.matches(distinct, _NUMBER).all())


def _type_of(columns: Sequence[Floats]) -> NDArray[Any]:
    is_whole = not any(np.any(numbers % 1 > 0) for numbers in columns)
    return np.zeros(0, np.int64 if is_whole else float)


def of_predictions(labels: Labels, columns: Sequence[tuple[Member, str]]) -> Arguments:
    holder = labels.holders[0]
    texts = [member.table.text(column) for member, column in columns]
    if all(_are_numbers(*pair) for pair in columns):
        given = [values.numbers(member.table, column) for member, column in columns]
        if not _are_numbers(holder.member, holder.column):
            return of_probabilities(labels, given)
        return Arguments(labels.numbers, given, [_type_of([labels.numbers]), _type_of(given)])
    codes, words = arrow.encode_sorted([labels.aligned.texts(labels.holders, "label"), *texts])
    truth, *given = (own.astype(float) for own in codes)
    return Arguments(truth, given, [np.array(words.to_pylist(), dtype=object)] * 2)


def of_probabilities(labels: Labels, given: list[Floats]) -> Arguments:
    holder, answers = labels.holders[0], np.zeros(0, float)
    if not _are_numbers(holder.member, holder.column):
        words = np.array(labels.names, dtype=object)
        return Arguments(labels.codes.astype(float), given, [words, answers])
    if given[0].ndim > 1:
        # The columns come in the order of the classes' names, where 10 stands before 2.
        order = np.argsort([float(name) for name in labels.keys])
        if len(order) == given[0].shape[1]:
            given = [own[:, order] for own in given]
    return Arguments(labels.numbers, given, [_type_of([labels.numbers]), answers])
