"""What became of each row of an input: it was scored, or left out for a stated reason."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Ints

_UNACCOUNTED, _SCORED = 0, 1


class Account(NamedTuple):
    """`left_out` counts rows by reason. With `scored`, it adds up to `read`."""

    input: str
    read: int
    scored: int
    left_out: dict[str, int]


class Ledger:
    """`earlier` counts the rows that were left out before these were numbered."""

    def __init__(self, name: str, rows: int, earlier: Counter[str] | None = None) -> None:
        self.name, self._earlier = name, earlier or Counter()
        self._fate = np.zeros(rows, np.int8)
        self._reasons: dict[str, int] = {}
        self._merges: list[tuple[Ints, Ints]] = []

    def score(self, rows: Ints | slice) -> None:
        self._fate[rows] = _SCORED

    def leave_out(self, rows: Ints, reason: str) -> None:
        """A row that another model of a wide file has scored stays scored."""
        code = self._reasons.setdefault(reason, _SCORED + 1 + len(self._reasons))
        self._fate[rows[self._fate[rows] == _UNACCOUNTED]] = code

    def merge(self, rows: Ints, into: Ints) -> None:
        """Each row shares the fate of another, as a document shares its query's."""
        self._merges.append((rows, into))

    def left_out(self) -> Counter[str]:
        counts = {why: int(np.count_nonzero(self._fate == c)) for why, c in self._reasons.items()}
        return self._earlier + Counter(counts)

    def close(self) -> Account:
        """The one place that checks that no row was dropped without a word."""
        for rows, into in self._merges:
            self._fate[rows] = self._fate[into]
        if lost := int(np.count_nonzero(self._fate == _UNACCOUNTED)):
            raise RuntimeError(f"{lost} rows of {self.name} were neither scored nor left out.")
        read, left_out = len(self._fate) + self._earlier.total(), self.left_out()
        return Account(self.name, read, read - left_out.total(), dict(left_out))
