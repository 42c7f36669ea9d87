"""Metrics of predicted numbers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, ratio
from evalaudit.metrics.base import Answers, Needs, TotalsMetric
from evalaudit.metrics.scores import Mean


class RegressionMetric(TotalsMetric):
    """The first column is the loss, and the last the signed error."""

    needs: Needs = "numbers"

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any] | None:
        return answers.labels if best else None

    def example_scores(self, data: Floats) -> Floats:
        return -data[:, 0] if self.higher_is_better else data[:, 0]

    def details(self, data: list[Floats]) -> Mapping[str, float]:
        if len(data) < 2:
            return {}
        errors = np.array([rows[:, -1] for rows in data])
        total, variance = float(np.mean(errors**2)), float(errors.var(axis=0).mean())
        return {"mse": total, "run_variance": variance, "bias2_plus_noise": total - variance}


class MeanAbsoluteError(RegressionMetric, Mean):
    name = "mae"
    low, higher_is_better = 0.0, False

    def extract(self, answers: Answers) -> Floats:
        errors = answers.given - answers.labels
        return np.column_stack([np.abs(errors), errors])


class RootMeanSquaredError(RegressionMetric):
    name = "rmse"
    low, higher_is_better = 0.0, False

    def extract(self, answers: Answers) -> Floats:
        errors = answers.given - answers.labels
        return np.column_stack([errors**2, errors])

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        return np.sqrt(np.maximum(ratio(totals[..., 0], weight), 0))


class RSquared(RegressionMetric):
    name = "r2"
    high = 1.0
    undefined_when = "the labels are all the same"

    def extract(self, answers: Answers) -> Floats:
        errors = answers.given - answers.labels
        # Centred, so that large labels do not cancel away their own variance.
        centred = answers.labels - np.median(answers.labels)
        return np.column_stack([errors**2, centred, centred**2, errors])

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        spread = totals[..., 2] - ratio(totals[..., 1] ** 2, weight)
        return 1 - ratio(totals[..., 0], np.where(spread > 1e-12 * totals[..., 2], spread, 0))
