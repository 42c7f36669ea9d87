"""How well scores rank positives over negatives. Several classes are averaged, one against rest."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, Ints, Mask, mean_of_defined, ratio, total_by
from evalaudit.metrics.base import Answers, in_blocks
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
        ordered = np.take(weights, self.order, axis=-1)
        positives = ordered * self.positive
        if len(self.starts) == len(self.order):
            return positives, ordered - positives
        negatives = np.add.reduceat(ordered - positives, self.starts, axis=-1)
        return np.add.reduceat(positives, self.starts, axis=-1), negatives

    def sides(self, weight: Floats, unit: Ints | None) -> tuple["Side", "Side"]:
        """The positives, and the negatives."""
        ties = np.repeat(np.arange(len(self.starts)), np.diff(self.starts, append=len(self.order)))
        is_even = weight.min() == weight.max()

        def side(is_own: Mask) -> Side:
            rows = self.order[is_own]
            before = np.concatenate([[0], np.cumsum(is_own)])[np.append(self.starts, len(is_own))]
            units = rows if unit is None else unit[rows]
            return Side(units, None if is_even else weight[rows], ties[is_own], before)

        return side(self.positive), side(~self.positive)


class Side(NamedTuple):
    """One class's rows from the highest score down, ready to be resampled.

    `tie` numbers each row's run of tied scores. `before` counts these rows above each run, and
    then in all. Equal weights cancel, and are None.
    """

    unit: Ints
    weight: Floats | None
    tie: Ints
    before: Ints

    def drawn(self, counts: Floats) -> Floats:
        drawn = np.take(counts, self.unit, axis=1)
        return drawn if self.weight is None else drawn * self.weight


def running_totals(weights: Floats) -> Floats:
    """Column k has the total of the first k columns."""
    totals = np.zeros((len(weights), weights.shape[1] + 1))
    np.cumsum(weights, axis=1, out=totals[:, 1:])
    return totals


class RankMetric(ProbabilityMetric):
    """The first column is the class (with one score, 1 for positive); the rest are scores."""

    low, high = 0.0, 1.0

    @abstractmethod
    def from_tallies(self, positives: Floats, negatives: Floats) -> Floats: ...

    @abstractmethod
    def slopes(self, positives: Floats, negatives: Floats, typical: float) -> tuple[Floats, Floats]:
        """What a positive, and a negative, at each score adds to the value, per unit of weight."""

    @abstractmethod
    def from_sides(self, positives: Side, negatives: Side) -> Resampler:
        """What `from_tallies` gives for each resample, without tallying every score."""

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
        each = [
            in_blocks(self.from_sides(*ranked.sides(weight, unit)), len(data))
            for ranked in self._rankings(data)
        ]
        if len(each) == 1:
            return each[0]
        return lambda counts: mean_of_defined(np.array([own(counts) for own in each]), axis=0)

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

    def from_sides(self, positives: Side, negatives: Side) -> Resampler:
        above, down_to = positives.before[negatives.tie], positives.before[negatives.tie + 1]
        has_ties = bool(np.any(above != down_to))

        def values(counts: Floats) -> Floats:
            totals, drawn = running_totals(positives.drawn(counts)), negatives.drawn(counts)
            wins = np.vecdot(drawn, np.take(totals, above, axis=1))
            if has_ties:
                wins = (wins + np.vecdot(drawn, np.take(totals, down_to, axis=1))) / 2
            return ratio(wins, totals[:, -1] * drawn.sum(axis=1))

        return values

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

    def from_sides(self, positives: Side, negatives: Side) -> Resampler:
        right, wrong = (side.before[positives.tie + 1] for side in (positives, negatives))

        def values(counts: Floats) -> Floats:
            drawn = positives.drawn(counts)
            hits = np.take(running_totals(drawn), right, axis=1)
            called = hits + np.take(running_totals(negatives.drawn(counts)), wrong, axis=1)
            precision = hits / np.maximum(called, np.finfo(float).tiny)
            return ratio(np.vecdot(drawn, precision), drawn.sum(axis=1))

        return values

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
