"""How closely predicted numbers, or ordered classes, follow the labels."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, Ints, ratio, renumber, shares, total_by
from evalaudit.errors import InputError, flag
from evalaudit.metrics.base import Answers, Metric, Needs, TotalsMetric, in_blocks
from evalaudit.metrics.discrimination import EXACT_CLUSTERS, left_out_in_turn
from evalaudit.stats.statistic import Resampler

# Among this many distinct values, errors come in all sizes, and those seen show their scale.
MANY_VALUES = 20


class Correlation(Metric):
    """The first two columns stand for the label and the prediction."""

    needs: Needs = "numbers"
    low, high = -1.0, 1.0
    reaches_range = False
    furthest = 25  # an unseen example is then at most this many times as far off as the average one
    undefined_when = "the labels, or the model's predictions, are all the same"

    def room(self, data: Floats, weight: Floats, value: float) -> tuple[Floats, Floats]:
        down, up = super().room(data, weight, value)
        if abs(value) > 1 - 1e-12 or any(len(np.unique(own)) < MANY_VALUES for own in data.T[:2]):
            return down, up
        most = self.mass(data, weight) * self.furthest * (1 - abs(value))
        return np.minimum(down, most), np.minimum(up, most)


def _moments(x: Floats, y: Floats) -> Floats:
    return np.column_stack([x, y, x * x, y * y, x * y])


def _spread(total: Floats, squares: Floats, weight: Floats) -> Floats:
    """The sum of squares about the mean, which is 0 where only rounding error is left."""
    spread = squares - ratio(total**2, weight)
    return np.where(spread > 1e-12 * squares, spread, 0)


class Pearson(Correlation, TotalsMetric):
    name = "pearson"

    def extract(self, answers: Answers) -> Floats:
        # Centred, so that large numbers do not cancel away their own variance.
        return _moments(*(own - np.median(own) for own in (answers.labels, answers.given)))

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        x, y, xx, yy, xy = np.moveaxis(totals, -1, 0)
        scale = np.sqrt(_spread(x, xx, weight)) * np.sqrt(_spread(y, yy, weight))
        return np.clip(ratio(xy - ratio(x * y, weight), scale), -1, 1)


class QuadraticKappa(Correlation, TotalsMetric):
    """1 less the squared distance between the classes' places, over what chance would give."""

    name = "qwk"
    undefined_when = "the labels and the predictions are all one class"

    def prepare(self, models: Iterable[Answers]) -> None:
        for answers in models:
            strays = np.setdiff1d(answers.given, answers.labels)
            if len(fractions := strays[strays % 0.5 != 0]):
                raise InputError(
                    f"qwk needs predicted classes, and {fractions[0]:g} is not among the labels. "
                    f"Round the predictions to classes, or use {flag('metric', 'pearson')}."
                )

    def extract(self, answers: Answers) -> Floats:
        classes = np.union1d(answers.labels, answers.given)
        places = (np.searchsorted(classes, own) for own in (answers.labels, answers.given))
        return _moments(*(own.astype(float) for own in places))

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        x, y, xx, yy, xy = np.moveaxis(totals, -1, 0)
        by_chance = xx + yy - 2 * ratio(x * y, weight)
        by_chance = np.where(by_chance > 1e-12 * (xx + yy), by_chance, 0)
        return np.clip(1 - ratio(xx + yy - 2 * xy, by_chance), -1, 1)

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any] | None:
        return answers.labels if best else None

    def example_scores(self, data: Floats) -> Floats:
        return -np.abs(data[:, 0] - data[:, 1])


def _total_above(place: Ints, amounts: Floats) -> Floats:
    """For each row, the total of the rows in higher places, and half of those in its own."""
    places, stacked = int(place.max()) + 1, np.atleast_2d(amounts)
    cells = place + places * np.arange(len(stacked))[:, None]
    totals = np.bincount(cells.ravel(), stacked.ravel()).reshape(-1, places)
    above = totals.sum(axis=1, keepdims=True) - np.cumsum(totals, axis=1) + totals / 2
    return np.asarray(np.take(above, place, axis=1).reshape(amounts.shape))


class Spearman(Correlation):
    """The columns are each number's place among the distinct ones. Ties share their mean rank."""

    name = "spearman"
    furthest = 10  # ranks have no heavy tails

    def extract(self, answers: Answers) -> Floats:
        places = [np.unique(own, return_inverse=True)[1] for own in (answers.labels, answers.given)]
        return np.column_stack(places).astype(float)

    def _places(self, data: Floats) -> list[Ints]:
        return [renumber(column.astype(np.intp))[1] for column in data.T]

    def value(self, data: Floats, weight: Floats) -> float:
        return float(self.resampler(data, weight, None, len(data))(np.ones((1, len(data))))[0])

    def resampler(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Resampler:
        places = self._places(data)

        def values(counts: Floats) -> Floats:
            weights = (counts if unit is None else np.take(counts, unit, axis=1)) * weight
            mass = ratio(weights, weights.sum(axis=1, keepdims=True))
            x, y = (0.5 - _total_above(place, mass) for place in places)
            xx, yy, xy = (np.sum(mass * product, axis=1) for product in (x * x, y * y, x * y))
            scale = np.where(np.minimum(xx, yy) > 1e-20, np.sqrt(xx * yy), 0)
            return np.clip(ratio(xy, scale), -1, 1)

        return in_blocks(values, len(data))

    def changes(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Floats:
        """Linearised beyond a few units. A row counts by its own ranks, and by moving others'."""
        if units <= EXACT_CLUSTERS:
            return left_out_in_turn(self.resampler(data, weight, unit, units), units)
        places, mass = self._places(data), shares(weight)
        ranks = [0.5 - _total_above(place, mass) for place in places]

        def covariance(i: int, j: int) -> tuple[float, Floats]:
            """With what each unit adds to it."""
            own = ranks[i] * ranks[j]
            moved = sum(_total_above(places[a], mass * ranks[b]) for a, b in ((i, j), (j, i)))
            whole, added = float(mass @ own), mass * (own + moved - 3 * (mass @ own))
            return whole, ratio(total_by(unit, added, units), 1 - total_by(unit, mass, units))

        (xx, of_xx), (yy, of_yy), (xy, of_xy) = (covariance(*at) for at in ((0, 0), (1, 1), (0, 1)))
        return ratio(of_xy - xy * (ratio(of_xx, xx) + ratio(of_yy, yy)) / 2, np.sqrt(xx * yy))
