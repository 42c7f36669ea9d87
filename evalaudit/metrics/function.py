"""Any function of the true answers and the predictions, as a metric."""

from __future__ import annotations

import inspect
import math
import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, Ints, renumber, shares
from evalaudit.errors import InputError
from evalaudit.metrics.base import Answers, Metric, Needs, Task
from evalaudit.metrics.classification import class_balanced
from evalaudit.settings.data import MetricFunction
from evalaudit.stats.statistic import Influence, Resampler

# Each unit that is left out costs a call. Past this many, they are left out in random blocks.
MOST_SINGLY, BLOCKS = 400, 100
HALF_SAMPLES = 200
# With up to this many true values, a rare one may count for as much as a common one.
MOST_CLASSES = 20
ROWS_PROBED = 41


class FunctionMetric(Metric):
    """The first column is the truth and the rest the answer: numbers, or places in `words`."""

    needs: Needs = "values"
    takes_scale = finds_own_room = True
    undefined_when = "the function gives no finite number for this data"

    def __init__(self, task: Task, cutoff: int | None = None) -> None:
        super().__init__(task, cutoff)
        assert task.function is not None
        self.function, self.name = task.function, name_of(task.function)
        (self.low, self.high), self.higher_is_better = task.scale, task.higher_is_better

    def extract(self, answers: Answers) -> Floats:
        return np.column_stack([answers.labels, answers.given]).astype(float)

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any] | None:
        return answers.labels if best and answers.given.ndim == 1 else None

    def _decoded(self, column: Floats, kind: NDArray[Any]) -> NDArray[Any]:
        """`kind` holds the words that the numbers stand for, or else just has their type."""
        return kind[column.astype(np.intp)] if len(kind) else column.astype(kind.dtype)

    @cached_property
    def _takes_weights(self) -> bool:
        with suppress(TypeError, ValueError):  # a built-in function may have no signature
            return "sample_weight" in inspect.signature(self.function).parameters
        return False

    def _call(self, data: Floats, weight: Floats) -> float:
        truth = self._decoded(data[:, 0], self.task.kinds[0])
        given = self._decoded(data[:, 1] if data.shape[1] == 2 else data[:, 1:], self.task.kinds[1])
        weights = {} if weight.min() == weight.max() else {"sample_weight": weight}
        if weights and not self._takes_weights:
            raise InputError(
                f"{self.name} has no sample_weight argument, which weights and unequal numbers of "
                "draws need. Add one to it."
            )
        # A function that warns of a rare class would do so on every call.
        with warnings.catch_warnings(action="ignore"):
            result = self.function(truth, given, **weights)
        result = getattr(result, "statistic", result)  # as scipy's tests give it
        if result is None or isinstance(result, str) or np.ndim(result):
            raise InputError(f"{self.name} must return one number, not {type(result).__name__}.")
        return float(result) if math.isfinite(result) else math.nan

    def _on_part(self, data: Floats, weight: Floats) -> float:
        """Part of the data may lack a class, which many functions refuse."""
        try:
            return self._call(data, weight) if len(data) else math.nan
        except InputError:
            raise
        except (ValueError, ZeroDivisionError):
            return math.nan

    def value(self, data: Floats, weight: Floats) -> float:
        value = self._call(data, weight)
        if value < self.low or value > self.high:
            raise InputError(
                f"{self.name} gave {value:g}, which is outside the range given for it."
            )
        return value

    def resampler(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Resampler:
        def values(counts: Floats) -> Floats:
            copies = (counts if unit is None else counts[:, unit]).astype(np.intp)
            drawn = (np.repeat(np.arange(len(data)), own) for own in copies)
            return np.array([self._on_part(data[rows], weight[rows]) for rows in drawn])

        return values

    def changes(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Floats:
        value, kind = self._call(data, weight), np.arange(units)
        if unit is None:
            # Equal rows change the value equally, so one call serves them all.
            rows = np.column_stack([data, weight])
            _, first, kind = np.unique(rows, axis=0, return_index=True, return_inverse=True)
            kept = (np.arange(units) != row for row in first)
        else:
            kept = (unit != own for own in range(units))
        without = np.array([self._on_part(data[rows], weight[rows]) for rows in kept])
        return np.asarray(value - without[kind.ravel()])

    def influence(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Influence:
        """Over random halves of the units where the function is rough, or over random blocks."""
        present = units if unit is None else len(renumber(unit)[0])
        if self.is_smooth and present <= MOST_SINGLY:
            return super().influence(data, weight, unit, units)
        generator = np.random.default_rng(0)
        unit = np.arange(units) if unit is None else unit
        if self.is_smooth:
            # The delete-a-group jackknife (Kott 2001).
            block = (generator.permutation(units) % BLOCKS)[unit]
            return super().influence(data, weight, block, BLOCKS)._replace(df=BLOCKS - 1)
        # The delete-d jackknife with d = n / 2, which holds for quantiles too (Shao and Wu 1989).
        draws = min(HALF_SAMPLES, units)
        halves = ((generator.permutation(units) < units / 2)[unit] for _ in range(draws))
        values = np.array([self._on_part(data[rows], weight[rows]) for rows in halves])
        pushes = np.nan_to_num(self._call(data, weight) - values) / math.sqrt(draws)
        return Influence(np.arange(draws), pushes, df=draws / 2)

    def prepare(self, models: Iterable[Answers]) -> None:
        """Find out whether the function is rough: whether, like a median, it hangs on one row."""
        for answers in models:
            distinct = np.unique(self.extract(answers), axis=0)
            if len(distinct) > ROWS_PROBED / 2:
                rows = distinct[np.random.default_rng(0).permutation(len(distinct))[:ROWS_PROBED]]
                without = [
                    self._on_part(np.delete(rows, k, 0), np.ones(len(rows) - 1))
                    for k in range(len(rows))
                ]
                is_continuous = len(np.unique(rows[:, 1])) > MOST_CLASSES
                if is_continuous and 1 < len(np.unique(np.round(without, 12))) <= 3:
                    self.is_smooth = False

    def mass(self, data: Floats, weight: Floats) -> Floats:
        kinds, label = np.unique(data[:, 0], return_inverse=True)
        has_classes = len(kinds) <= min(MOST_CLASSES, len(data) / 3)
        return class_balanced(label, weight) if has_classes else shares(weight)

    def room(self, data: Floats, weight: Floats, value: float) -> tuple[Floats, Floats]:
        """With no range given, its values for perfect and for random answers stand in."""
        if math.isfinite(self.high - self.low):
            return super().room(data, weight, value)
        mass, perfect, shuffled = self.mass(data, weight), data.copy(), data.copy()
        if len(np.unique(data[:, 0])) > MOST_CLASSES and not len(self.task.kinds[0]):
            return mass * 0, mass * 0  # as for any error on real numbers, its spread must do
        shuffled[:, 0] = np.random.default_rng(0).permutation(data[:, 0])
        if data.shape[1] > 2:
            classes = np.unique(data[:, 0], return_inverse=True)[1]
            perfect[:, 1:] = np.eye(data.shape[1] - 1)[np.minimum(classes, data.shape[1] - 2)]
        else:
            perfect[:, 1] = data[:, 0]
        ends = np.array([value, self._on_part(perfect, weight), self._on_part(shuffled, weight)])
        return mass * (value - np.nanmin(ends)), mass * (np.nanmax(ends) - value)


def name_of(function: MetricFunction) -> str:
    inner = getattr(function, "func", function)  # through functools.partial
    name = str(getattr(inner, "__name__", type(inner).__name__))
    return "custom" if name == "<lambda>" else name
