"""Metrics of answers that are sets: of labels, or of the spans in a sentence.

An answer is a row of item codes in rising order, with NOTHING in the unused places. An item's
class is its code modulo the number of classes, so a label is its own class and a span has a type.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, Ints, Mask, ratio, shares, total_by
from evalaudit.metrics.base import Answers, Metric, Needs, TotalsMetric
from evalaudit.metrics.binned import BinnedMetric, Entries
from evalaudit.metrics.discrimination import AreaUnderCurve, Ranked
from evalaudit.metrics.scores import Accuracy
from evalaudit.stats.statistic import Resampler

NOTHING = -1
# This stands for the worst answer: no true item, and a false one of every class that can have one.
ALL_WRONG = -2
HIT, MISS, FALSE_ALARM = range(3)


def padded(row: Ints, items: NDArray[Any], rows: int) -> NDArray[Any]:
    """Items that are listed row by row, as a matrix."""
    sizes = np.bincount(row, minlength=rows)
    matrix = np.full((rows, max(int(sizes.max(initial=0)), 1)), NOTHING, items.dtype)
    matrix[np.arange(matrix.shape[1]) < sizes[:, None]] = items
    return matrix


def _listed(matrix: NDArray[Any]) -> tuple[Ints, Ints]:
    places = np.flatnonzero(matrix >= 0)
    return places // matrix.shape[1], matrix.ravel()[places].astype(np.int64)


def is_among(keys: Ints, ordered: Ints) -> Mask:
    return np.asarray(np.append(ordered, NOTHING)[np.searchsorted(ordered, keys)] == keys)


class Outcomes(NamedTuple):
    """Each item that is true or was given: its row, its class, and which of the three it is."""

    row: Ints
    kind: Ints
    outcome: Ints
    rows: int

    @classmethod
    def of(cls, answers: Answers, classes: int) -> "Outcomes":
        room = (
            max(int(answers.given.max(initial=0)), int(answers.labels.max(initial=0)), classes) + 1
        )
        true, given = (
            row * room + item for row, item in map(_listed, (answers.labels, answers.given))
        )
        worst = np.flatnonzero(answers.given[:, 0] == ALL_WRONG)
        every = (worst[:, None] * room + np.arange(classes)).ravel()
        false = np.append(given[~is_among(given, true)], every[~is_among(every, true)])
        outcome = np.where(is_among(true, given), HIT, MISS)
        row, item = np.divmod(np.append(true, false), room)
        outcome = np.append(outcome, np.full(len(false), FALSE_ALARM))
        return cls(row, item % classes, outcome, len(answers.given))

    @classmethod
    def unpacked(cls, data: Floats) -> "Outcomes":
        row, cells = _listed(data)
        return cls(row, cells // 3, cells % 3, len(data))

    def packed(self) -> Floats:
        order = np.argsort(self.row, kind="stable")
        return padded(self.row[order], (3.0 * self.kind + self.outcome)[order], self.rows)

    def where(self, kept: Mask | Ints) -> "Outcomes":
        return Outcomes(self.row[kept], self.kind[kept], self.outcome[kept], self.rows)

    def counts(self) -> Floats:
        """Each row's hits, misses and false alarms."""
        cells = np.bincount(3 * self.row + self.outcome, minlength=3 * self.rows)
        return cells.reshape(-1, 3).astype(float)


class SetMetric(Metric):
    """Its score is the hits over a blend of the true items and the given ones."""

    needs: Needs = "sets"
    low, high, is_rate = 0.0, 1.0, True
    on_truth = 0.5
    undefined_when = "no example has a true label"

    def outcomes(self, answers: Answers) -> Outcomes:
        return Outcomes.of(answers, self.task.classes)

    @property
    def relevance(self) -> Floats:
        """What a hit, a miss and a false alarm add to the divisor."""
        return np.array([1, self.on_truth, 1 - self.on_truth])

    def own_scores(self, counts: Floats) -> Floats:
        """Each example's score by itself. With nothing to count, it has no mistake."""
        return np.nan_to_num(ratio(counts[:, HIT], counts @ self.relevance), nan=1.0)

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any]:
        return answers.labels if best else np.full_like(answers.labels, ALL_WRONG)


class Pooled(SetMetric, TotalsMetric):
    """The columns count hits, misses and false alarms: of the positive class, if there is one."""

    def extract(self, answers: Answers) -> Floats:
        found, only = self.outcomes(answers), self.task.positive
        return (found if only is None else found.where(found.kind == only)).counts()

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        return ratio(totals[..., HIT], totals @ self.relevance)

    def mass(self, data: Floats, weight: Floats) -> Floats:
        return shares(data @ self.relevance * weight)

    def bearing(self, data: Floats) -> Mask | None:
        return None if self.task.positive is None else data @ self.relevance > 0

    def example_scores(self, data: Floats) -> Floats:
        return self.own_scores(data)


class MicroF1(Pooled):
    name, grain = "micro-f1", 0.5


class MicroPrecision(Pooled):
    name, on_truth = "micro-precision", 0.0
    undefined_when = "the model never gives a label"


class MicroRecall(Pooled):
    name, on_truth = "micro-recall", 1.0


class MicroSpecificity(MicroRecall):
    """The recall of the labels that an example lacks."""

    name = "micro-specificity"
    undefined_when = "every example has every label"

    def extract(self, answers: Answers) -> Floats:
        hits, misses, false_alarms = super().extract(answers).T
        lacked = (self.task.classes if self.task.positive is None else 1) - hits - misses
        return np.column_stack([lacked - false_alarms, false_alarms, misses])


class SpanF1(MicroF1):
    name = "span-f1"
    needs: Needs = "spans"
    undefined_when = "no sentence has a span"


class SpanPrecision(SpanF1):
    name, on_truth, grain = "span-precision", 0.0, 1.0
    undefined_when = "the model never marks a span"


class SpanRecall(SpanF1):
    name, on_truth, grain = "span-recall", 1.0, 1.0


class ExactMatch(SetMetric, Accuracy):
    name, hides_classes = "exact-match", False

    def extract(self, answers: Answers) -> Floats:
        return np.asarray(np.all(answers.given == answers.labels, axis=1, keepdims=True), float)


class Averaged(SetMetric, BinnedMetric):
    """The mean over the classes that some example truly has. A row is its packed outcomes."""

    def extract(self, answers: Answers) -> Floats:
        return self.outcomes(answers).packed()

    def entries(self, data: Floats, weight: Floats) -> Entries:
        """A class's totals are its hits, its divisor, and its true and given items."""
        found, classes = Outcomes.unpacked(data), self.task.classes
        is_true = np.bincount(found.kind[found.outcome != FALSE_ALARM], minlength=classes) > 0
        found = found if is_true.all() else found.where(is_true[found.kind])
        amounts = np.column_stack([[1, 0, 0], self.relevance, np.ones(3)])[found.outcome]
        entries = Entries(found.row, found.kind, amounts * weight[found.row, None], classes)
        return entries.pooled(np.arange(len(data)) if self.task.repeats_classes else None)

    def terms(self, totals: Floats) -> Floats:
        score = np.nan_to_num(ratio(totals[..., 0], totals[..., 1]))
        return np.stack([score, totals[..., 2] > 0], axis=-1)

    def from_terms(self, sums: Floats) -> Floats:
        return ratio(sums[..., 0], sums[..., 1])

    def room(self, data: Floats, weight: Floats, value: float) -> tuple[Floats, Floats]:
        entries = self.entries(data, weight)
        totals = entries.totals()
        # A class that is never given has no divisor for precision, and rests on its true items.
        column = np.where(totals[:, 1] > 0, 1, 2)[entries.bin]
        part = entries.amounts[np.arange(len(column)), column]
        share = shares(np.nan_to_num(ratio(part, totals[entries.bin, column])))
        down = share * self.terms(totals)[entries.bin, 0]
        return total_by(entries.row, down, len(data)), total_by(
            entries.row, share - down, len(data)
        )

    def mass(self, data: Floats, weight: Floats) -> Floats:
        down, up = self.room(data, weight, np.nan)
        return down + up

    def example_scores(self, data: Floats) -> Floats:
        return self.own_scores(Outcomes.unpacked(data).counts())


class MacroF1(Averaged):
    name, grain = "macro-f1", 0.5


class MacroPrecision(Averaged):
    name, on_truth = "macro-precision", 0.0


class MacroRecall(Averaged):
    name, on_truth = "macro-recall", 1.0


class MacroAuc(AreaUnderCurve):
    """The answers have a column a label. A row has the 0 or 1 of each, and then their scores."""

    name = "macro-auc"
    needs: Needs = "label-scores"
    undefined_when = "no label is true of some examples and false of others"

    def extract(self, answers: Answers) -> Floats:
        return np.column_stack([answers.labels, answers.given])

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any]:
        return np.where(answers.labels == best, np.inf, -np.inf)

    def each_label(self, data: Floats) -> Iterator[tuple[int, Floats]]:
        """The two columns of each label that has an AUC, or of the first if none has."""
        labels = data.shape[1] // 2
        for label in np.flatnonzero(np.ptp(data[:, :labels], axis=0)).tolist() or [0]:
            yield label, data[:, label::labels]

    def _rankings(self, data: Floats) -> Iterator[Ranked]:
        for _, columns in self.each_label(data):
            yield from super()._rankings(columns)

    def mass(self, data: Floats, weight: Floats) -> Floats:
        each = [AreaUnderCurve.mass(self, own, weight) for _, own in self.each_label(data)]
        return np.asarray(np.mean(each, axis=0))

    def fixed_classes(self, data: Floats) -> Any:
        return None


class MicroAuc(MacroAuc):
    """One curve through every pair of example and label. An example's pairs move together."""

    name = "micro-auc"

    def _pairs(
        self, data: Floats, weight: Floats, unit: Ints | None = None
    ) -> tuple[Floats, Floats, Ints]:
        labels = data.shape[1] // 2
        pairs = np.column_stack([data[:, :labels].ravel(), data[:, labels:].ravel()])
        unit = np.arange(len(data)) if unit is None else unit
        return pairs, np.repeat(weight, labels), np.repeat(unit, labels)

    def value(self, data: Floats, weight: Floats) -> float:
        return AreaUnderCurve(self.task).value(*self._pairs(data, weight)[:2])

    def resampler(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Resampler:
        return AreaUnderCurve(self.task).resampler(*self._pairs(data, weight, unit), units)

    def changes(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Floats:
        return AreaUnderCurve(self.task).changes(*self._pairs(data, weight, unit), units)

    def mass(self, data: Floats, weight: Floats) -> Floats:
        labels = data.shape[1] // 2
        true = data[:, :labels].sum(axis=1)
        sides = [shares(own * weight) for own in (true, labels - true)]
        return shares(np.nansum(sides, axis=0))
