"""What people would say, from a judge's grade on every row and their own on a few."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, Mask, ratio, shares
from evalaudit.metrics.base import Answers, Metric, Needs, TotalsMetric
from evalaudit.stats.labelling import chances
from evalaudit.stats.unseen import count_deviations, unfamiliar

# The columns of a row. From LABELLED on, each is multiplied by the inverse chance of a label.
JUDGE, HUMAN, FIXED, FIXED_SCORE, LABELLED, X, Y, XX, XY = range(9)


class Fit(NamedTuple):
    """The least-squares line of people's grades on the judge's, and the judge's mean over all."""

    judge_mean: Floats
    x_mean: Floats
    y_mean: Floats
    x_variance: Floats
    slope: Floats

    def at(self, judge: Floats) -> Floats:
        return self.y_mean + self.slope * (judge - self.x_mean)


class Corrected(TotalsMetric):
    """The regression estimator of survey sampling. With two grades, it stratifies by them.

    A row gives the judge's grade, people's or NaN, and NaN. One that stands in for a missing
    example gives the score that it is to count as in the last place.
    """

    needs: Needs = "grade"
    undefined_when = "it has no human labels"

    def __init__(self, judge: Metric, people: Metric, given: list[Floats]) -> None:
        """`judge` and `people` are the plain means of their grades. `given` is every model's."""
        super().__init__(people.task)
        self.judge, self.people, self.given_ends = judge, people, _ends(given)
        self.name, self.column = people.name, judge.column
        self.low, self.high, self.is_rate = people.low, people.high, people.is_rate
        self.higher_is_better, self.takes_scale = people.higher_is_better, people.takes_scale
        (judge_low, judge_high), (low, high) = self.given_ends
        self.judge_span = judge_high - judge_low
        self.shares_scale = judge.is_rate == people.is_rate and judge.high == people.high
        if self.shares_scale and not people.is_rate:
            overlap = min(high, judge_high) - max(low, judge_low)
            self.shares_scale = overlap >= 0 and 0.2 < (judge_high or 1) / (high or 1) < 5
        self.ends = (
            (min(low, judge_low), max(high, judge_high)) if self.shares_scale else (low, high)
        )
        self.has_ends = people.is_rate or people.task.has_stated_range
        if self.has_ends:
            self.ends = self.low, self.high

    def extract(self, answers: Answers) -> Floats:
        judge, human, fixed = answers.given.T
        is_fixed, is_labelled = ~np.isnan(fixed), ~np.isnan(human)
        chance = np.ones(len(judge))
        chance[~is_fixed] = chances(judge[~is_fixed], is_labelled[~is_fixed])
        inverse = np.where(is_labelled, ratio(1, chance), 0)
        x, y = np.where(is_fixed, 0, judge), np.nan_to_num(human)
        products = inverse[:, None] * np.column_stack([np.ones(len(x)), x, y, x * x, x * y])
        return np.column_stack([x, y, is_fixed, np.nan_to_num(fixed), products])

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any] | None:
        if (scores := self.people.extreme(Answers(answers.given[:, 0]), best)) is None:
            return None
        return np.column_stack([np.zeros(len(scores)), np.full(len(scores), np.nan), scores])

    def _fit(self, totals: Floats, weight: Floats) -> Fit:
        # Leaving out the only label must leave none, and not a rounding error.
        labelled = np.where(totals[..., LABELLED] > 1e-9 * weight, totals[..., LABELLED], 0)
        x, y, xx, xy = (ratio(totals[..., column], labelled) for column in (X, Y, XX, XY))
        variance = np.where(xx - x * x > 1e-10 * xx, xx - x * x, 0)
        # Where every label has one grade from the judge, only the judge speaks for the others.
        slope = np.where(variance > 0, ratio(xy - x * y, variance), float(self.shares_scale))
        return Fit(ratio(totals[..., JUDGE], weight - totals[..., FIXED]), x, y, variance, slope)

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        fit = self._fit(totals, weight)
        corrected = np.clip(fit.at(fit.judge_mean), self.people.low, self.people.high)
        return ratio(corrected * (weight - totals[..., FIXED]) + totals[..., FIXED_SCORE], weight)

    def _fit_of(self, data: Floats, weight: Floats) -> Fit:
        return self._fit(weight @ data, weight.sum())

    def mass(self, data: Floats, weight: Floats) -> Floats:
        """Each label's weight in the estimate. Grades with no label rest on one of their rows."""
        fit, judge = self._fit_of(data, weight), data[:, JUDGE]
        if not (own := weight * data[:, LABELLED]).any():
            return shares(weight)
        gap, away = float(fit.judge_mean - fit.x_mean), judge - fit.x_mean
        if fit.x_variance:
            return shares(own * np.maximum(1 + gap * away / fit.x_variance, 0))
        unseen = min(abs(gap) / self.judge_span, 1) if self.judge_span else 0.0
        mass = shares(own) * (1 - unseen)
        mass[np.argmax(np.abs(away) * (1 - data[:, FIXED]))] += unseen
        return mass

    def residuals(self, data: Floats, weight: Floats) -> Floats:
        """How far each label lies from the line, and 0 on a row without one."""
        fitted = self._fit_of(data, weight).at(data[:, JUDGE])
        return np.where(is_labelled(data), data[:, HUMAN] - fitted, 0)

    def room(self, data: Floats, weight: Floats, value: float) -> tuple[Floats, Floats]:
        """A label may lie at either end of the scale or, for ratings, as far off as any seen."""
        low, high = self.ends
        fitted = np.clip(np.nan_to_num(self._fit_of(data, weight).at(data[:, JUDGE])), low, high)
        reach = high - low
        if reach and not self.has_ends:
            off = np.nan_to_num(self.residuals(data, weight)) / reach
            far = float(np.abs(off).max())
            reach *= far + max(1 - far, 0) * unfamiliar(count_deviations(off))
        mass = self.mass(data, weight)
        return mass * np.minimum(fitted - low, reach), mass * np.minimum(high - fitted, reach)

    def example_scores(self, data: Floats) -> Floats:
        return data[:, JUDGE] + data[:, FIXED_SCORE]


class Leniency(Corrected):
    """How far the judge's mean lies above what people would say."""

    def __init__(self, corrected: Corrected) -> None:
        vars(self).update(vars(corrected))
        self.low, self.high = corrected.low - corrected.high, corrected.high - corrected.low

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        judge = ratio(totals[..., JUDGE] + totals[..., FIXED_SCORE], weight)
        return judge - super().from_totals(totals, weight)

    def room(self, data: Floats, weight: Floats, value: float) -> tuple[Floats, Floats]:
        down, up = super().room(data, weight, value)
        return up, down


def is_labelled(data: Floats) -> Mask:
    return data[:, LABELLED] > 0


def _ends(given: list[Floats]) -> list[tuple[float, float]]:
    """The lowest and highest of the judge's grades, and of people's."""
    columns = np.concatenate(given).T[:2]
    return [(float(np.nanmin(own)), float(np.nanmax(own))) for own in columns]
