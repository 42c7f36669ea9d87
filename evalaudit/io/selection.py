"""What a reader must be told about the columns that are wanted."""

from collections.abc import Callable, Sequence
from typing import Protocol

from evalaudit.settings.data import Columns, Sources

PREVIEW_ROWS = 500


class Wants(Protocol):
    @property
    def answers(self) -> bool:
        """Whether the options may have a model's answers scored, even beside a grade."""

    @property
    def every_column(self) -> bool:
        """Whether people are to read the examples, and so need the models' outputs too."""


class Selection(Protocol):
    """`named` has the key of every column that an option names."""

    asked: Columns
    sources: Sources
    named: frozenset[str]

    @property
    def needs(self) -> Wants: ...

    def recognised(self, cells: Sequence[str]) -> int:
        """How many of these cells name a column that has a use."""

    def is_telling(self, name: str) -> bool:
        """Whether the words of a name give its column a possible use."""

    def may_be_scored(self, name: str) -> bool:
        """Whether the words of a name are those of a grade, a label or a prediction."""

    def names_a_system(self, name: str) -> bool:
        """Whether the words of a name are those of a model, such as `XGBoost`."""

    def names_for(self, role: str) -> Sequence[frozenset[str]]:
        """The keys of the names that a role goes by, the plainest first."""

    def choose(
        self, header: Sequence[str], preview: Callable[[int], list[str]], file: str
    ) -> list[int]:
        """The places of the columns to keep. `preview` gives a column's first values."""
