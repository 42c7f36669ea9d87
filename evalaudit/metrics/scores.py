"""Metrics of a grade or score that each example already has."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, Ints, ratio, total_by
from evalaudit.errors import InputError, counted, flag
from evalaudit.metrics.base import Answers, Metric, Needs, Task, TotalsMetric
from evalaudit.stats.sample import Run


class ScoreMetric(Metric):
    """Takes its range and direction from the score column."""

    needs: Needs = "score"

    def __init__(self, task: Task, cutoff: int | None = None) -> None:
        super().__init__(task, cutoff)
        if self.needs == "score":
            self.low, self.high = task.scale
            self.takes_scale = True
        if task.has_stated_range:
            self.reaches_range = True
        if self.needs in ("score", "grade"):
            self.higher_is_better = task.higher_is_better

    def extract(self, answers: Answers) -> Floats:
        return answers.given.astype(float, copy=False)[:, None]

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any] | None:
        end = self.high if best == self.higher_is_better else self.low
        known = np.isfinite(end) and self.higher_is_better is not None
        return np.full(len(answers.given), end) if known else None

    def example_scores(self, data: Floats) -> Floats:
        return data[:, 0]


class Mean(ScoreMetric, TotalsMetric):
    name = "mean"
    counterpart = "median"
    is_mean = True
    reaches_range = False

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        return ratio(totals[..., 0], weight)

    def value(self, data: Floats, weight: Floats) -> float:
        # Rounding must not take a constant's mean away from it.
        scores = data[:, 0]
        # Equal weights are one number repeated, and need no array of products.
        is_equal = weight.strides == (0,)
        mean = scores.mean() if is_equal else (scores * weight).sum() / weight.sum()
        return float(min(max(mean, scores.min()), scores.max()))

    def changes(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Floats:
        # Centring first keeps the digits of scores that lie far from zero.
        excess = total_by(unit, (data[:, 0] - self.value(data, weight)) * weight, units)
        return ratio(excess, weight.sum() - total_by(unit, weight, units))


class Accuracy(Mean):
    name = "accuracy"
    needs: Needs = "grade"
    low, high, is_rate, hides_classes = 0.0, 1.0, True, True

    def extract(self, answers: Answers) -> Floats:
        """From grades, or from predicted classes where there are labels."""
        right = answers.given if answers.truth is None else answers.given == answers.truth
        return super().extract(Answers(right))

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any] | None:
        if answers.truth is None:
            return super().extreme(answers, best)
        return answers.truth if best else np.full(len(answers.truth), -1)


class PassAtK(Accuracy):
    """The chance that one of K draws is right, by the unbiased estimator (Chen et al. 2021)."""

    name = "pass@K"
    needs_draws, hides_classes = True, False

    def collapse(self, run: Run, n: int) -> Run:
        assert self.cutoff is not None
        draws = total_by(run.example, np.ones(len(run.data)), n)
        if short := int(np.sum(draws < self.cutoff)):
            raise InputError(
                f"{self.name} needs {self.cutoff} draws of every example, and "
                f"{counted(short, 'example')} had fewer (as few as {draws.min():.0f}). Lower K, or "
                f"name the column that numbers the draws with {flag('sample')}."
            )
        return Run(self.chance(total_by(run.example, run.data[:, 0], n), draws)[:, None])

    def chance(self, right: Floats, draws: Floats) -> Floats:
        return 1 - self._all_among(draws - right, draws)

    def _all_among(self, some: Floats, draws: Floats) -> Floats:
        """The chance that K of the draws, taken at random, are all among `some` of them."""
        chance = np.ones(len(draws))
        for drawn in range(self.cutoff or 0):
            chance *= np.maximum(some - drawn, 0) / (draws - drawn)
        return chance


class PassAllK(PassAtK):
    """The chance that all of K draws are right, which is tau-bench's measure of reliability."""

    name = "pass^K"

    def chance(self, right: Floats, draws: Floats) -> Floats:
        return self._all_among(right, draws)
