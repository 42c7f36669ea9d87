"""From a winner as it is written to what the first side earned: 1, a half, 0, or NaN if blank."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, Mask
from evalaudit.errors import counted, quote
from evalaudit.io import arrow, values
from evalaudit.io.arrow import Column
from evalaudit.io.table import Table, key

TIE, UNREAD = 0.5, -1.0
_NOUN = "(winner)?(model|system|response|answer|output|assistant|option|player|team)?"
_WON = "(wins|won|win|better|isbetter|vote)?"
_SPELLINGS = {
    1.0: re.compile(f"{_NOUN}(a|left|first|home|(?<=[a-z])1){_WON}"),
    0.0: re.compile(f"{_NOUN}(b|right|second|away|(?<=[a-z])2){_WON}"),
    TIE: re.compile(
        "(tie|tied|draw|equal|same|even|both|neither|nopreference)"
        "(both)?(bad|good|inconsistent)?(vote)?"
    ),
}
_SIGNS = {"a>b": 1.0, "a>>b": 1.0, "b<a": 1.0, "b>a": 0.0, "b>>a": 0.0, "a<b": 0.0}
_SIGNS |= {"a=b": TIE, "b=a": TIE, "=": TIE, "[[c]]": TIE}
_NO_VERDICT = ("", "error", "nan", "null", "n/a", "na")


class Sides(NamedTuple):
    """Each row's two models, as places in `names`, and the `columns` that give them, if any do."""

    first: Ints
    second: Ints
    names: Sequence[str]
    columns: Sequence[str] = ()

    @classmethod
    def of(cls, cells: Sequence[Column], columns: Sequence[str] = ()) -> Sides:
        (first, second), names = arrow.encode(cells)
        return cls(first, second, names.to_pylist(), columns)


def _earned(cell: str) -> float:
    bare = cell.casefold().replace(" ", "")
    if bare in _NO_VERDICT:
        return np.nan
    for sign in (bare, bare.strip("[]")):
        if sign in _SIGNS:
            return _SIGNS[sign]
    return next((s for s, words in _SPELLINGS.items() if words.fullmatch(key(cell))), UNREAD)


def _by_place(cells: Column, side_columns: Sequence[str] = ()) -> Floats:
    """From the words that say which side won, which include the names of the sides' columns."""
    (codes,), distinct = arrow.encode([cells])
    written = distinct.to_pylist()
    own = dict(zip(map(key, side_columns), (1.0, 0.0), strict=False))
    earned = np.array([own.get(key(cell), _earned(cell)) for cell in written])
    numbers = [values.class_key(cell) for cell in written]
    # Without a 2, a 1 may as well mean "true" or "the second". So may 0, 1, 2 mean A, B, tie.
    are_numbered = bool(side_columns) and "1" in key(side_columns[0])
    signs = "2" in numbers, are_numbered
    if all(signs) if "0" in numbers else any(signs):
        meant = {"1": 1.0, "2": 0.0, "0": TIE, "1.5": TIE}
        earned = np.array([meant.get(*pair) for pair in zip(numbers, earned, strict=True)])
    return np.asarray(earned[codes])


def _by_name(cells: Column, sides: Sides | None) -> Floats:
    if sides is None:
        return np.full(len(cells), UNREAD)
    (codes,), distinct = arrow.encode([cells])
    place = {name.casefold(): code for code, name in enumerate(sides.names)}
    written = arrow.composed(distinct).to_pylist()
    winner = np.array([place.get(cell.casefold(), -1) for cell in written])[codes]
    return np.where(winner == sides.first, 1.0, np.where(winner == sides.second, 0.0, UNREAD))


def are_verdicts(cells: Column, sides: Sides | None) -> bool:
    """Whether most of the filled cells say in words which side won."""
    by_place = _by_place(cells)
    is_read = (by_place >= 0) | (_by_name(cells, sides) >= 0)
    is_word = ~arrow.matches(cells, r"^[-+\d.]*$|^(?i:right|true|false)$")
    # Beside `wrong`, `right` is a grade.
    return bool(np.any(is_read & is_word) and is_read.sum() > 0.8 * np.sum(~np.isnan(by_place)))


def names_among(cells: Column) -> list[str]:
    """The distinct winners, if none is a number or a word for a side."""
    distinct = arrow.encode([cells])[1]
    earned = _by_place(distinct)
    if (
        np.isin(earned, (0, 1)).any()
        or arrow.matches(distinct, r"^[-+\d.]+$|^(?i:true|false)$").any()
    ):
        return []
    return list(arrow.take(distinct, np.flatnonzero(earned == UNREAD)).to_pylist())


def winner_scores(table: Table, column: str, sides: Sides) -> Floats:
    """From a column that gives the winner by its side or by its name."""
    cells = table.text(column)
    by_place, by_name = _by_place(cells, sides.columns), _by_name(cells, sides)
    is_named, is_placed = by_name >= 0, (by_place == 0) | (by_place == 1)
    clash = is_named & is_placed & (by_name != by_place)
    if np.any(is_placed & ~is_named):
        is_named &= ~is_placed  # those rows show that the words stand for sides
    elif clash.any() and not np.any(is_named & ~is_placed):
        row = int(clash.argmax())
        raise table.error(
            row,
            f"the winner {quote(table.cell(column, row))} could be the model of that name, or the "
            "side of that name. Rename the models, or write the winner as left or right.",
        )
    scores = np.where(is_named, by_name, by_place)
    remedy = "Write model_a, model_b or tie, or the name of one of the row's two models"
    if not sides.columns:
        remedy = "Write A, B or tie, or add the columns model_a and model_b to name who met"
    _check(table, column, scores == UNREAD, remedy)
    return scores


def one_hot_scores(table: Table, columns: Sequence[str]) -> Floats:
    """From a column for each side's win, and perhaps one for a tie."""
    first, second, *tie = (values.numbers(table, name) for name in columns)
    marks = np.array([first, second, *(tie or [1 - np.maximum(first, second)])])
    is_blank = np.isnan(marks).all(axis=0) | ~marks.any(axis=0)
    is_sound = (marks >= 0).all(axis=0) & np.isclose(marks.sum(axis=0), 1, atol=0.02)
    remedy = f"Of the columns {', '.join(columns)}, one must be 1 and the rest 0"
    _check(table, columns[0], ~(is_sound | is_blank), remedy)
    return np.where(is_blank, np.nan, np.minimum(first + marks[2] / 2, 1))


def preference_scores(table: Table, column: str) -> Floats:
    """AlpacaEval's runs from 1 for the first side to 2 for the second. It once wrote a tie as 0."""
    preference = values.numbers(table, column)
    preference = np.where(preference == 0, 1.5, preference)
    _check(table, column, (preference < 1) | (preference > 2), "AlpacaEval writes 1 to 2, or 0")
    return 2 - preference


def _check(table: Table, column: str, is_unread: Mask, remedy: str) -> None:
    if is_unread.any():
        row = int(is_unread.argmax())
        raise table.error(
            row,
            f"the winner {quote(table.cell(column, row))} in column {quote(column)} cannot be read "
            f"({counted(int(is_unread.sum()), 'row')} in all). {remedy}.",
        )
