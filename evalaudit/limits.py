"""The sizes past which input is refused."""

from typing import NamedTuple

from evalaudit.errors import InputError


class Limit(NamedTuple):
    most: int
    what: str

    def check(self, amount: float, remedy: str, place: str | None = None) -> None:
        if amount > self.most:
            subject = f"{place} is" if place else "This is"
            raise InputError(f"{subject} over the limit of {self.most:,} {self.what}. {remedy}")


ROWS = Limit(50_000_000, "rows in a file")
COLUMNS = Limit(20_000, "columns in a file")
MODELS = Limit(2_000, "models")
GROUPS = Limit(10_000, "groups")
ROW_BYTES = Limit(32 << 20, "bytes in a row")
FILE_BYTES = Limit(16 << 30, "bytes in a file")
UNPACKED_BYTES = Limit(1 << 30, "bytes from a pipe or a compressed file")
RESAMPLES = Limit(1_000_000, "resamples")
RESAMPLED_CELLS = Limit(20_000_000_000, "resamples times distinct examples")
SET_CELLS = Limit(200_000_000, "examples times the labels or spans of the fullest one")
EXAMPLE_CELLS = Limit(1_000_000_000, "examples times models")

# A corpus holds an item if they share 13 words in a row or, where it has from 8 to 12, all of them.
LONGEST_RUN, SHORTEST_RUN = 13, 8
