"""How good predicted probabilities are.

The answers are the positive class's probability (one column) or every class's (a column each).
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, Ints, ratio, total_by
from evalaudit.errors import InputError, flag
from evalaudit.metrics.base import Answers, Metric, Needs, Task
from evalaudit.metrics.binned import BinnedMetric, Entries
from evalaudit.metrics.scores import Mean
from evalaudit.stats.distributions import normal_cdf


class ProbabilityMetric(Metric):
    needs: Needs = "probabilities"

    def outcomes(self, answers: Answers) -> Floats:
        """1 where a column's class is the true one, else 0."""
        columns = answers.given.shape[1]
        classes = np.arange(columns) if columns > 1 else np.array([self.task.positive])
        return np.asarray(answers.labels[:, None] == classes, dtype=float)

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any] | None:
        outcomes = self.outcomes(answers)
        if best:
            return outcomes
        return 1 - outcomes if outcomes.shape[1] == 1 else np.roll(outcomes, 1, axis=1)


class TopK(ProbabilityMetric, Mean):
    """Whether the label is among the K highest scores. A tie for the last place is shared."""

    name = "top-K"
    low, high, is_rate = 0.0, 1.0, True

    def extract(self, answers: Answers) -> Floats:
        given, places = answers.given, self.cutoff or 0
        if given.shape[1] == 1:
            raise InputError(
                f"{self.name} needs a score for each of three or more classes, in columns named as "
                f"in prob_cat, and no {flag('positive')}. For two classes, use "
                f"{flag('metric', 'accuracy')}."
            )
        if given.shape[1] <= places:
            raise InputError(f"With {given.shape[1]} classes, {self.name} is always 100%. Lower K.")
        own = given[np.arange(len(given)), answers.labels][:, None]
        ahead, tied = np.sum(given > own, axis=1), np.sum(given == own, axis=1)
        return np.clip(ratio(places - ahead, tied), 0, 1)[:, None]

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any]:
        return self.outcomes(answers) if best else 1 - self.outcomes(answers)


class Brier(ProbabilityMetric, Mean):
    name = "brier"
    low, high, higher_is_better, needs_unit_interval = 0.0, 1.0, False, True

    def __init__(self, task: Task, cutoff: int | None = None) -> None:
        super().__init__(task, cutoff)
        self.high = 2.0 if task.positive is None else 1.0

    def extract(self, answers: Answers) -> Floats:
        errors = answers.given - self.outcomes(answers)
        return np.asarray(np.sum(errors * errors, axis=1, keepdims=True))


class LogLoss(ProbabilityMetric, Mean):
    """The second column is the loss that a typical wrong label would have brought."""

    name = "log-loss"
    low, higher_is_better, needs_unit_interval, grain = 0.0, False, True, 0.5
    reaches_range = True  # a confident model shows what one mistake would cost

    def extract(self, answers: Answers) -> Floats:
        given = answers.given
        if given.shape[1] == 1:
            right = np.where(self.outcomes(answers)[:, 0], given[:, 0], 1 - given[:, 0])
        else:
            right = given[np.arange(len(given)), answers.labels]
        tiny = np.finfo(float).eps
        losses: Floats = -np.log(np.clip(np.column_stack([right, 1 - right]), tiny, 1 - tiny))
        return losses

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any] | None:
        return self.outcomes(answers) if best else None

    def room(self, data: Floats, weight: Floats, value: float) -> tuple[Floats, Floats]:
        mass = self.mass(data, weight)
        return mass * value, mass * float(mass @ data.max(axis=1))


class CalibrationError(ProbabilityMetric, BinnedMetric):
    """Expected calibration error over equal bins, each closed on the right."""

    name = "ece"
    low, high, higher_is_better, needs_unit_interval, is_rate = 0.0, 1.0, False, True, True

    def extract(self, answers: Answers) -> Floats:
        rows, top = np.arange(len(answers.given)), answers.given.argmax(axis=1)
        return np.column_stack([answers.given[rows, top], self.outcomes(answers)[rows, top]])

    def entries(self, data: Floats, weight: Floats) -> Entries:
        confidence, outcome = data.T
        place = np.searchsorted(np.arange(1, self.task.bins) / self.task.bins, confidence)
        amounts = np.column_stack([(outcome - confidence) * weight, weight])
        return Entries(np.arange(len(data)), place, amounts, self.task.bins)

    def terms(self, totals: Floats) -> Floats:
        return np.abs(totals)

    def from_terms(self, sums: Floats) -> Floats:
        return ratio(sums[..., 0], sums[..., 1])

    def overshoot(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> float:
        """Noise adds to a bin's absolute gap, and most where the true gap is zero."""
        rows = self.entries(data, weight)
        cells, totals = rows.pooled(unit), rows.totals()
        gap = np.nan_to_num(ratio(totals[:, 0], totals[:, 1]))
        residuals = cells.amounts[:, 0] - gap[cells.bin] * cells.amounts[:, 1]
        seen = total_by(cells.bin, residuals**2, rows.bins)
        if_calibrated = total_by(rows.bin, weight**2 * data[:, 0] * (1 - data[:, 0]), rows.bins)
        added = 0.0
        for total, noise in zip(
            totals[:, 0], np.sqrt(np.maximum(seen, if_calibrated)), strict=True
        ):
            if noise:
                least = max(abs(total) / noise - 1, 0)
                density = math.exp(-least * least / 2) / math.sqrt(2 * math.pi)
                added += 2 * noise * (density - least * normal_cdf(-least))
        return added / float(weight.sum())
