"""What a sample of a table's rows shows about its columns, and how well one predicts another."""

from __future__ import annotations

from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, Mask, is_binary
from evalaudit.io import arrow, values
from evalaudit.io.table import Table

ROWS_SAMPLED = 1000
MOST_CLASSES = 30
LONGEST_ANSWER = 200
# Answers that are read as classes are among the labels at least this often.
SOME_ARE_LABELS = 0.3
# Fewer rows than this can match another column by chance.
TELLING_ROWS = 8
MOST_PAIRED, FEWEST_OF_EACH = 30, 2


class Cells:
    """One column's cells, from rows spread over the whole table, which may be sorted."""

    def __init__(self, table: Table, name: str) -> None:
        rows = np.linspace(0, table.rows - 1, min(table.rows, ROWS_SAMPLED)).astype(np.intp)
        self.name, self._decimal = name, table.decimal
        self.text = arrow.as_text(arrow.take(table.columns[name], rows))

    @cached_property
    def filled(self) -> Mask:
        return ~arrow.is_blank(self.text)

    @cached_property
    def keys(self) -> NDArray[np.str_]:
        (codes,), distinct = arrow.encode([self.text])
        keys = [values.class_key(cell[:LONGEST_ANSWER]) for cell in distinct.to_pylist()]
        return np.array(keys, str)[codes]

    @cached_property
    def classes(self) -> set[str]:
        return set(self.keys.tolist()) - {""}

    @cached_property
    def numbers(self) -> Floats | None:
        """NaN where a cell is blank; None unless nearly all the others are numbers or verdicts."""
        found = values.parse_numbers(self.text, self._decimal)
        if found.is_ambiguous:
            found = values.parse_numbers(self.text, "point")
        known = np.count_nonzero(~np.isnan(found.numbers))
        return (
            np.clip(found.numbers, -values.LARGEST, values.LARGEST)
            if known > 9 * found.unreadable.sum()
            else None
        )

    @cached_property
    def known(self) -> Floats:
        return np.zeros(0) if self.numbers is None else self.numbers[~np.isnan(self.numbers)]

    @property
    def is_binary(self) -> bool:
        return len(self.known) > 0 and is_binary(self.known)

    @property
    def is_real(self) -> bool:
        return len(self.known) > 0 and bool(np.mean(self.known % 1 != 0) >= 0.25)

    @property
    def is_share(self) -> bool:
        """Whether it runs from 0 to 1, with values between."""
        return len(self.known) > 0 and self.within(0, 1) and not self.is_binary

    @property
    def is_closed(self) -> bool:
        """Whether a few values recur, as classes do."""
        return not self.is_real and len(self.classes) <= min(MOST_CLASSES, len(self.keys) / 2)

    @property
    def is_prose(self) -> bool:
        return bool(
            arrow.matches(self.text, r"\S+(\s+\S+){3}|" + arrow.LETTER + "{20}").mean() > 0.3
        )

    @property
    def is_counter(self) -> bool:
        steps = np.diff(self.known)
        return len(steps) > 1 and not self.is_real and bool(np.all(steps > 0))

    def within(self, low: float, high: float) -> bool:
        return bool(np.all((self.known >= low) & (self.known <= high + 1e-6)))

    def share_matching(self, pattern: str) -> float:
        """Of the cells that are filled."""
        return int(arrow.matches(self.text, pattern).sum()) / max(int(self.filled.sum()), 1)

    def all_match(self, pattern: str) -> bool:
        return self.share_matching(pattern) == 1


class Likeness(NamedTuple):
    """How a column answers the truth. `skill` is 1 if it is perfect, and 0 at chance."""

    kind: Literal["classes", "numbers", "probability", "text"]
    skill: float


def likeness(truth: Cells, guess: Cells) -> Likeness | None:
    """None where the second column does not hold the kind of thing that the first does."""
    both = truth.filled & guess.filled
    if not both.any():
        return None
    if len(truth.classes) == 2 and guess.is_share and guess.numbers is not None:
        # With named classes, nothing here says which is positive.
        is_positive = truth.numbers if truth.is_binary else truth.keys == max(truth.classes)
        skill = _correlation(np.asarray(is_positive, float), guess.numbers)
        return Likeness("probability", skill if truth.is_binary else abs(skill))
    if truth.numbers is not None and guess.numbers is not None:
        differ = truth.is_binary != guess.is_binary and len(guess.classes) > 1 < len(truth.classes)
        if differ and (truth.is_binary or not guess.classes <= truth.classes):
            return None
        if truth.is_real or guess.is_real:
            return _as_numbers(truth.numbers, guess.numbers)
    ours, theirs = truth.keys[both], guess.keys[both]
    is_count = (
        truth.numbers is not None
        and guess.numbers is not None
        and len(truth.classes) > MOST_CLASSES
    )
    # np.isin would import numpy.ma, which takes longer than all the rest of this.
    are_labels = list(map(set(ours.tolist()).__contains__, theirs.tolist()))
    if np.mean(are_labels) >= SOME_ARE_LABELS and not (
        is_count and np.mean(ours == theirs) < SOME_ARE_LABELS
    ):
        (_, codes), size = np.unique(np.r_[ours, theirs], return_inverse=True), len(ours)
        counts = [np.bincount(own, minlength=2 * size) for own in (codes[:size], codes[size:])]
        chance = float(counts[0] @ counts[1]) / size**2
        return Likeness("classes", (float(np.mean(ours == theirs)) - chance) / (1 - chance or 1))
    if truth.numbers is not None and guess.numbers is not None:
        return _as_numbers(truth.numbers, guess.numbers)
    return Likeness("text", 0) if truth.is_prose and guess.is_prose else None


def _correlation(first: Floats, second: Floats) -> float:
    both = ~np.isnan(first + second)
    if not (both.any() and np.ptp(first[both]) and np.ptp(second[both])):
        return 0.0
    return float(np.corrcoef(first[both], second[both])[0, 1])


def _as_numbers(truth: Floats, guess: Floats) -> Likeness | None:
    both = ~np.isnan(truth + guess)
    if not both.any():
        return None
    truth, guess = truth[both], guess[both]
    sizes = np.abs(truth).mean(), np.abs(guess).mean()
    overlap = guess.min() <= truth.max() and truth.min() <= guess.max()
    if not overlap and max(sizes) > 3 * min(sizes):
        return None
    return Likeness("numbers", float(1 - np.mean((truth - guess) ** 2) / (truth.var() or 1)))


def derives_from(derived: Cells, first: Cells, second: Cells) -> bool:
    """Whether a column is the match of two others, or their difference."""
    if derived.numbers is None or len(derived.known) < TELLING_ROWS or not np.ptp(derived.known):
        return False
    known = ~np.isnan(derived.numbers)
    if derived.is_binary:
        is_mixed = min(derived.known.sum(), (1 - derived.known).sum()) >= FEWEST_OF_EACH
        return is_mixed and np.array_equal(derived.known == 1, (first.keys == second.keys)[known])
    if first.numbers is None or second.numbers is None:
        return False
    gaps, size = np.abs(first.numbers - second.numbers)[known], np.abs(derived.known)
    return any(np.allclose(size, own, 0.01, 0.02 * size.mean()) for own in (gaps, gaps**2))


class Contents:
    """The sampled cells of a table's columns, each worked out when it is first needed."""

    def __init__(self, table: Table) -> None:
        self.table, self._cells = table, dict[str, Cells]()

    def __getitem__(self, name: str) -> Cells:
        if name not in self._cells:
            self._cells[name] = Cells(self.table, name)
        return self._cells[name]

    def likeness(self, truth: str, guess: str) -> Likeness | None:
        return likeness(self[truth], self[guess])

    def confirms(self, first: str, second: str) -> bool:
        """Whether some third column is worked out from these two."""
        others = (self[name] for name in self.table.columns if name not in (first, second))
        return any(derives_from(other, self[first], self[second]) for other in others)

    def is_match_of_others(self, name: str) -> bool:
        """Whether a column of 0 and 1 says where two columns of other values agree."""
        others = [self[other] for other in self.table.columns if not self[other].is_binary]
        pairs = combinations(others[:MOST_PAIRED], 2)
        return self[name].is_binary and any(derives_from(self[name], *pair) for pair in pairs)
