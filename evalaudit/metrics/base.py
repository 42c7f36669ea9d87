"""What a metric is: how it turns a model's answers into rows of numbers, and what they mean."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, Ints, Mask, total_by
from evalaudit.settings.data import MetricFunction
from evalaudit.stats.profile import Profile
from evalaudit.stats.sample import Run
from evalaudit.stats.statistic import Resampler, Statistic

if TYPE_CHECKING:
    from evalaudit.metrics.ranking import Rankings

Needs = Literal[
    "grade",
    "score",
    "classes",
    "probabilities",
    "numbers",
    "text",
    "ranking",
    "values",
    "sets",
    "spans",
    "label-scores",
]
Script = Literal["spaced", "chinese", "japanese", "korean", "unspaced"]
# Arrays of this many numbers stay in the processor's cache, and their memory is reused.
CACHED_CELLS = 80_000


def in_blocks(values: Resampler, rows: int) -> Resampler:
    """For a resampler that makes several arrays of `rows` numbers for each resample."""
    size = max(CACHED_CELLS // max(rows, 1), 1)
    return lambda counts: np.concatenate(
        [values(counts[start : start + size]) for start in range(0, len(counts), size)]
    )


class Task(NamedTuple):
    """What is known about the problem as a whole."""

    classes: int = 0
    positive: int | None = None
    scale: tuple[float, float] = (-np.inf, np.inf)
    higher_is_better: bool | None = None
    bins: int = 10
    runs_to_one: bool | None = None  # whether scores are shares, where the scale alone does not say
    seen: tuple[float, float] | None = None  # the lowest and highest grade, on an unknown scale
    has_stated_range: bool = False
    is_amount: bool = False  # a time, cost or count, which each draw incurs, and no grade
    script: Script = "spaced"
    tokenizer: str | None = None  # one of sacrebleu's, where the user has chosen it
    class_names: Sequence[str] = ()  # where an answer is a set
    repeats_classes: bool = False  # an answer can hold a class twice, as a sentence's spans do
    rankings: Rankings | None = None
    function: MetricFunction | None = None
    kinds: Sequence[NDArray[Any]] = ()  # for a function: the words or the type of its two arguments


class Answers(NamedTuple):
    """A row a draw. `given` is the model's part; `truth` is None where it is already graded."""

    given: NDArray[Any]
    truth: NDArray[Any] | None = None

    @property
    def labels(self) -> NDArray[Any]:
        assert self.truth is not None
        return self.truth


class Metric(Statistic):
    name: str
    needs: Needs
    higher_is_better: bool | None = True
    is_rate = False  # shown in percent and points
    needs_positive = False
    needs_unit_interval = False
    needs_draws = False  # a repeated id is then a further draw
    allows_strata = True
    takes_tokenizer = False
    hides_classes = False  # a high value can hide a rare class that is never found
    counterpart: str | None = None  # the metric that tells the other story about skewed scores
    undefined_when = "there is nothing to score"
    signature: str | None = None
    column: str | None = None  # where it is one of several grades
    grade: str | None = None  # the column that it is of, even where that is the only one

    def __init__(self, task: Task, cutoff: int | None = None) -> None:
        self.task, self.cutoff = task, cutoff
        if cutoff is not None:
            self.name = self.name_with(cutoff)

    @classmethod
    def name_with(cls, cutoff: int | None) -> str:
        """A name such as `pass@K` or `top-K` takes the cutoff in place of its K."""
        return cls.name if cutoff is None else f"{cls.name.removesuffix('K')}{cutoff}"

    @property
    def runs_to_one(self) -> bool:
        """Whether a percentage of this metric means points."""
        stated = self.task.runs_to_one
        return self.is_rate or (self.high == 1 if stated is None else stated)

    @abstractmethod
    def extract(self, answers: Answers) -> Floats:
        """The statistics of each draw, a row each."""

    def prepare(self, models: Iterable[Answers]) -> None:
        """Look at every model's answers, before any is scored."""

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any] | None:
        """The best or worst that could have been given in place of these, if there is one."""
        return None

    def collapse(self, run: Run, n: int) -> Run:
        """For a metric that needs an example's draws together, reduce them to one row."""
        return run

    @property
    def draws_remark(self) -> str | None:
        """How an example's draws enter the value, where there is more than one way."""
        return None

    def example_scores(self, data: Floats) -> Floats | None:
        """A score for each row, in the metric's direction, to tell fixed from broken."""
        return None

    def bearing(self, data: Floats) -> Mask | None:
        """The rows that the value rests on, where the others play no part in it."""
        return None

    def as_mean(self, runs: Iterable[Run]) -> Metric | None:
        """The same metric as a mean of the first column, where on these rows it is one."""
        return None

    def squared_error(self, profile: Profile) -> dict[str, float] | None:
        """For regression with several runs: how much of the squared error is their variance."""
        return None


class TotalsMetric(Metric):
    """A function of column totals, so a cluster is a sum and leaving it out a subtraction."""

    adds_up = True

    @abstractmethod
    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        """The value, for totals along the last axis and the summed weight of their rows."""

    def value(self, data: Floats, weight: Floats) -> float:
        return float(self.from_totals(np.einsum("ij,i->j", data, weight), weight.sum()))

    def resampler(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Resampler:
        totals = total_by(unit, np.column_stack([data * weight[:, None], weight]), units)

        def values(counts: Floats) -> Floats:
            drawn = counts @ totals
            return self.from_totals(drawn[:, :-1], drawn[:, -1])

        return values

    def changes(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Floats:
        totals = total_by(unit, data * weight[:, None], units)
        weights = total_by(unit, weight, units)
        without = self.from_totals(totals.sum(axis=0) - totals, weights.sum() - weights)
        return self.value(data, weight) - without
