"""Metrics of predicted classes. Classes are numbered from 0; -1 is an answer that is no class."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, Ints, Mask, ratio, renumber, shares, total_by
from evalaudit.metrics.base import Answers, Metric, Needs, Task, TotalsMetric
from evalaudit.metrics.binned import BinnedMetric, Entries
from evalaudit.metrics.scores import Accuracy
from evalaudit.stats.sample import Run


def class_balanced(label: Ints, weight: Floats) -> Floats:
    """Shares that give each class the same total."""
    support = np.bincount(label, weight)
    return np.nan_to_num(ratio(weight, support[label] * np.count_nonzero(support)))


class ClassMetric(Metric):
    needs: Needs = "classes"
    low, high, is_rate = 0.0, 1.0, True

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any]:
        if best:
            return answers.labels
        if self.needs_positive:
            return np.where(answers.labels == self.task.positive, -1, self.task.positive or 0)
        return np.asarray((answers.labels + 1) % max(self.task.classes, 2))


class PositiveClassMetric(ClassMetric, TotalsMetric):
    """Hits over a count of relevant rows. Further columns mark right answers, and positives."""

    needs_positive = True
    on_truth, on_prediction = 1.0, 1.0
    is_of_negatives = False  # all the other classes then stand in for the positive one

    def extract(self, answers: Answers) -> Floats:
        actual, called = answers.labels == self.task.positive, answers.given == self.task.positive
        if self.is_of_negatives:
            actual, called = ~actual, ~called
        relevant = self.on_truth * actual + self.on_prediction * called
        return np.column_stack([actual & called, relevant, actual == called, actual])

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        return ratio(totals[..., 0], totals[..., 1])

    def mass(self, data: Floats, weight: Floats) -> Floats:
        return shares(data[:, 1] * weight)

    def example_scores(self, data: Floats) -> Floats:
        return data[:, 2]

    def bearing(self, data: Floats) -> Mask:
        return data[:, 1] > 0


class ShareFound(PositiveClassMetric):
    """On the rows that it rests on, it is a plain share of right answers."""

    def as_mean(self, runs: Iterable[Run]) -> Metric | None:
        if not all(self.bearing(run.data).all() for run in runs):
            return None
        mean = Accuracy(Task(higher_is_better=True))
        mean.name = self.name
        return mean


class Precision(ShareFound):
    name = "precision"
    on_truth = 0.0
    undefined_when = "the model never predicts the positive class"


class Recall(ShareFound):
    name = "recall"
    on_prediction = 0.0
    undefined_when = "no label is the positive class"

    def example_scores(self, data: Floats) -> Floats:
        """A change on a negative example neither fixes nor breaks anything here."""
        return data[:, 0]

    def counts_among(self, data: Floats) -> int:
        return int(self.bearing(data).sum())


class Specificity(Recall):
    name = "specificity"
    is_of_negatives = True
    undefined_when = "every label is the positive class"


class NegativePredictiveValue(Precision):
    name = "npv"
    is_of_negatives = True
    undefined_when = "the model always predicts the positive class"


class F1(PositiveClassMetric):
    name = "f1"
    on_truth = on_prediction = grain = 0.5
    undefined_when = "no label is the positive class"

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        return np.where(totals[..., 3] > 0, super().from_totals(totals, weight), np.nan)


class F2(F1):
    name = "f2"
    on_truth, on_prediction, grain = 0.8, 0.2, 0.8


class MicroF1(Accuracy):
    """With one label an example, each mistake is one false positive and one false negative."""

    name = "micro-f1"
    needs: Needs = "classes"


def _cells(data: Floats) -> tuple[Floats, Ints]:
    """The distinct pairs of label and prediction, and each row's place among them."""
    low, width = data.min(), int(np.ptp(data)) + 1
    codes, cell = renumber((data @ [width, 1] - low * (width + 1)).astype(np.intp))
    return np.column_stack(np.divmod(codes, width)) + low, cell


class ConfusionMetric(ClassMetric, BinnedMetric):
    """A class's totals are its hits, its labels and its predictions."""

    strays_are_classes = False

    def extract(self, answers: Answers) -> Floats:
        return np.column_stack([answers.labels, answers.given]).astype(float)

    def entries(self, data: Floats, weight: Floats) -> Entries:
        label, prediction = data.T.astype(np.intp)
        bins = int(data.max()) + 2
        hit, missed = label == prediction, label != prediction
        if not self.strays_are_classes:
            missed &= (np.bincount(label, minlength=bins) > 0)[prediction]
        wrong = np.flatnonzero(missed)
        amounts = np.zeros((len(label) + len(wrong), 3))
        amounts[: len(label)] = np.column_stack([hit * weight, weight, hit * weight])
        amounts[len(label) :, 2] = weight[wrong]
        rows = np.concatenate([np.arange(len(label)), wrong])
        return Entries(rows, np.concatenate([label, prediction[wrong] % bins]), amounts, bins)

    def totals(self, data: Floats, weight: Floats) -> Floats:
        cells, cell = _cells(data)
        return super().totals(cells, total_by(cell, weight, len(cells)))

    def changes(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Floats:
        if unit is not None or np.ptp(weight):
            return super().changes(data, weight, unit, units)
        cells, cell = _cells(data)
        totals = super().totals(cells, total_by(cell, weight, len(cells)))
        return self._left_out(self.entries(cells, weight[: len(cells)]), totals, len(cells))[cell]

    def mass(self, data: Floats, weight: Floats) -> Floats:
        return class_balanced(data[:, 0].astype(np.intp), weight)

    def example_scores(self, data: Floats) -> Floats:
        return np.asarray(data[:, 0] == data[:, 1], dtype=float)


class ClassAverage(ConfusionMetric):
    """A weighted mean of class scores: the terms are score times weight, and weight."""

    averages_classes = True

    def from_terms(self, sums: Floats) -> Floats:
        return ratio(sums[..., 0], sums[..., 1])

    def room(self, data: Floats, weight: Floats, value: float) -> tuple[Floats, Floats]:
        scores = self.from_terms(self.terms(self.totals(data, weight)))
        own, mass = np.nan_to_num(scores)[data[:, 0].astype(np.intp)], self.mass(data, weight)
        return mass * own, mass * (1 - own)


class BalancedAccuracy(ClassAverage):
    name = "balanced-accuracy"

    def terms(self, totals: Floats) -> Floats:
        hits, labels = totals[..., 0], totals[..., 1]
        return np.stack([np.nan_to_num(ratio(hits, labels)), labels > 0], axis=-1)


def _f1(totals: Floats) -> Floats:
    return np.nan_to_num(ratio(2 * totals[..., 0], totals[..., 1] + totals[..., 2]))


class MacroF1(ClassAverage):
    name = "macro-f1"
    grain = 0.5

    def terms(self, totals: Floats) -> Floats:
        return np.stack([_f1(totals), totals[..., 1] + totals[..., 2] > 0], axis=-1)


class WeightedF1(ClassAverage):
    name = "weighted-f1"
    hides_classes, averages_classes = True, False

    def terms(self, totals: Floats) -> Floats:
        return np.stack([_f1(totals) * totals[..., 1], totals[..., 1]], axis=-1)

    def mass(self, data: Floats, weight: Floats) -> Floats:
        return shares(weight)


class MatthewsCorrelation(ConfusionMetric):
    name = "mcc"
    low, is_rate, grain, strays_are_classes = -1.0, False, 0.5, True
    undefined_when = "the labels, or the model's predictions, are all one class"

    def terms(self, totals: Floats) -> Floats:
        hits, labels, called = np.moveaxis(totals, -1, 0)
        return np.stack([hits, labels, labels * called, labels**2, called**2], axis=-1)

    def from_terms(self, sums: Floats) -> Floats:
        hits, total, crossed, labels, called = np.moveaxis(sums, -1, 0)
        spreads = [np.where(x < total**2 * (1 - 1e-12), total**2 - x, 0) for x in (labels, called)]
        return ratio(hits * total - crossed, np.sqrt(spreads[0] * spreads[1]))

    def mass(self, data: Floats, weight: Floats) -> Floats:
        # A row matters as much as its class is unexpected, which with two classes balances them.
        label = data[:, 0].astype(np.intp)
        surprise = weight * (1 - np.bincount(label, weight)[label] / weight.sum())
        return shares(surprise)
