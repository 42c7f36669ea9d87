"""How well scores rank positives over negatives. Several classes are averaged, one against rest."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, Ints, Mask, mean_of_defined, ratio, total_by
from evalaudit.metrics.base import Answers
from evalaudit.metrics.classification import class_balanced
from evalaudit.metrics.probability import ProbabilityMetric
from evalaudit.stats.statistic import Resampler

# Up to this many clusters are left out exactly; more are each small, so their rows' effects add.
EXACT_CLUSTERS = 40


def left_out_in_turn(values: Resampler, units: int) -> Floats:
    """For each unit, the value less the value that is recomputed without it."""
    without = np.concatenate([values(kept[None]) for kept in 1 - np.eye(units)])
    return values(np.ones((1, units))) - without


class Ranked(NamedTuple):
    """Rows from the highest score down. `starts` marks each run of tied scores."""

    order: Ints
    positive: Mask
    starts: Ints

    def tallies(self, weights: Floats) -> tuple[Floats, Floats]:
        """The weight of positives, and of negatives, at each distinct score."""
        ordered = weights[..., self.order]
        positives = ordered * self.positive
        if len(self.starts) == len(self.order):
            return positives, ordered - positives
        negatives = np.add.reduceat(ordered - positives, self.starts, axis=-1)
        return np.add.reduceat(positives, self.starts, axis=-1), negatives


class RankMetric(ProbabilityMetric):
    """The first column is the class (with one score, 1 for positive); the rest are scores."""

    low, high = 0.0, 1.0

    @abstractmethod
    def from_tallies(self, positives: Floats, negatives: Floats) -> Floats: ...

    @abstractmethod
    def slopes(self, positives: Floats, negatives: Floats, typical: float) -> tuple[Floats, Floats]:
        """What a positive, and a negative, at each score adds to the value, per unit of weight."""

    def extract(self, answers: Answers) -> Floats:
        single = answers.given.shape[1] == 1
        return np.column_stack(
            [self.outcomes(answers) if single else answers.labels, answers.given]
        )

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any]:
        return np.where(self.outcomes(answers) == best, np.inf, -np.inf)

    def _rankings(self, data: Floats) -> Iterator[Ranked]:
        single = data.shape[1] == 2
        for positive in [1] if single else np.unique(data[:, 0]).astype(int).tolist():
            scores = np.ascontiguousarray(data[:, 1 if single else 1 + positive])
            order = np.argsort(-scores)
            ordered = scores[order]
            starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
            yield Ranked(order, (data[:, 0] == positive)[order], starts)

    def value(self, data: Floats, weight: Floats) -> float:
        return float(np.mean([self.from_tallies(*r.tallies(weight)) for r in self._rankings(data)]))

    def resampler(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Resampler:
        rankings = list(self._rankings(data))

        def values(counts: Floats) -> Floats:
            weights = (counts if unit is None else counts[:, unit]) * weight
            by_class = [self.from_tallies(*ranked.tallies(weights)) for ranked in rankings]
            return mean_of_defined(np.array(by_class), axis=0)

        return values

    def changes(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Floats:
        if unit is not None and units <= EXACT_CLUSTERS:
            return left_out_in_turn(self.resampler(data, weight, unit, units), units)
        added, classes = np.zeros(len(data)), 0
        for ranked in self._rankings(data):
            tallies = ranked.tallies(weight)
            classes += 1
            ties = np.diff(ranked.starts, append=len(data))
            up, down = (np.repeat(s, ties) for s in self.slopes(*tallies, float(weight.mean())))
            added[ranked.order] += np.nan_to_num(np.where(ranked.positive, up, down))
        return total_by(unit, added * weight, units) / classes

    def mass(self, data: Floats, weight: Floats) -> Floats:
        return class_balanced(data[:, 0].astype(np.intp), weight)


class AreaUnderCurve(RankMetric):
    name = "auc"
    reaches_range_in_differences = False
    undefined_when = "the labels are all one class"

    def from_tallies(self, positives: Floats, negatives: Floats) -> Floats:
        above = np.cumsum(positives, axis=-1)
        wins = np.sum(negatives * (above - positives / 2), axis=-1)
        return ratio(wins, above[..., -1] * negatives.sum(axis=-1))

    def slopes(self, positives: Floats, negatives: Floats, typical: float) -> tuple[Floats, Floats]:
        auc = self.from_tallies(positives, negatives)
        beats = 1 - (np.cumsum(negatives) - negatives / 2) / negatives.sum()
        beaten_by = (np.cumsum(positives) - positives / 2) / positives.sum()
        return (
            (beats - auc) / _without_one(positives.sum(), typical),
            (beaten_by - auc) / _without_one(negatives.sum(), typical),
        )

    def fixed_classes(self, data: Floats) -> Ints:
        return data[:, 0].astype(np.intp)


class AveragePrecision(RankMetric):
    name = "average-precision"
    undefined_when = "no label is the positive class"

    def from_tallies(self, positives: Floats, negatives: Floats) -> Floats:
        hits = np.cumsum(positives, axis=-1)
        precision = np.nan_to_num(ratio(hits, hits + np.cumsum(negatives, axis=-1)))
        return ratio(np.sum(positives * precision, axis=-1), hits[..., -1])

    def slopes(self, positives: Floats, negatives: Floats, typical: float) -> tuple[Floats, Floats]:
        called = np.cumsum(positives + negatives)
        precision = np.nan_to_num(ratio(np.cumsum(positives), called))
        per_call = np.nan_to_num(ratio(1, _without_one(called, typical)))

        def from_here_down(values: Floats) -> Floats:
            return np.cumsum((values * positives * per_call)[::-1])[::-1]

        own = precision - typical * (1 - precision) * per_call
        gain = own + from_here_down(1 - precision) - self.from_tallies(positives, negatives)
        total = positives.sum()
        return gain / _without_one(total, typical), -from_here_down(precision) / total


def _without_one(total: Any, typical: float) -> Floats:
    """A total less one row's weight, which makes the slopes exact for equal weights."""
    less: Floats = np.maximum(total - typical, total / 2)
    return less
