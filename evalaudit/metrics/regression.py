"""Metrics of predicted numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, ratio
from evalaudit.errors import InputError, flag
from evalaudit.metrics.base import Answers, Needs, TotalsMetric
from evalaudit.metrics.scores import Mean
from evalaudit.stats.profile import Profile


class RegressionMetric(TotalsMetric):
    """The first column is the loss, and the last the signed error."""

    needs: Needs = "numbers"
    is_in_label_units = True  # otherwise the parts of the squared error say nothing about it

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any] | None:
        return answers.labels if best else None

    def example_scores(self, data: Floats) -> Floats:
        return -data[:, 0] if self.higher_is_better else data[:, 0]

    def squared_error(self, profile: Profile) -> dict[str, float] | None:
        if not self.is_in_label_units:
            return None
        runs, n = profile.runs, profile.sample.n
        total = float(profile.mass @ profile.per_example([run.data[:, -1] ** 2 for run in runs]))
        variance = float(profile.mass @ np.var([r.average(r.data[:, -1], n) for r in runs], axis=0))
        return {"mse": total, "run_variance": variance, "bias2_plus_noise": total - variance}


class MeanAbsoluteError(RegressionMetric, Mean):
    name = "mae"
    low, higher_is_better = 0.0, False

    def extract(self, answers: Answers) -> Floats:
        errors = answers.given - answers.labels
        return np.column_stack([np.abs(errors), errors])


class MeanSquaredError(RegressionMetric, Mean):
    name = "mse"
    low, higher_is_better = 0.0, False

    def extract(self, answers: Answers) -> Floats:
        errors = answers.given - answers.labels
        return np.column_stack([errors**2, errors])


class PercentageError(RegressionMetric, Mean):
    name = "mape"
    low, higher_is_better, is_rate, is_in_label_units = 0.0, False, True, False

    def extract(self, answers: Answers) -> Floats:
        if not answers.labels.all():
            raise InputError(
                "mape divides each error by its label, and some labels are 0. Use "
                f"{flag('metric', 'smape')} or {flag('metric', 'mae')}, or leave those rows out "
                f"with {flag('where')}."
            )
        return np.asarray(np.abs((answers.given - answers.labels) / answers.labels)[:, None])


class SymmetricPercentageError(PercentageError):
    """Each error over the mean size of its label and prediction. Two zeros are no error."""

    name = "smape"
    high = 2.0

    def extract(self, answers: Answers) -> Floats:
        sizes = (np.abs(answers.given) + np.abs(answers.labels)) / 2
        return np.nan_to_num(ratio(np.abs(answers.given - answers.labels), sizes))[:, None]


class RootMeanSquaredError(RegressionMetric):
    name = "rmse"
    low, higher_is_better = 0.0, False

    def extract(self, answers: Answers) -> Floats:
        errors = answers.given - answers.labels
        return np.column_stack([errors**2, errors])

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        return np.sqrt(np.maximum(ratio(totals[..., 0], weight), 0))


class RootMeanSquaredLogError(RootMeanSquaredError):
    name = "rmsle"
    is_in_label_units = False

    def extract(self, answers: Answers) -> Floats:
        for what, numbers in (("label", answers.labels), ("prediction", answers.given)):
            if (numbers <= -1).any():
                raise InputError(
                    f"rmsle takes the logarithm of 1 plus each number, and a {what} is "
                    f"{numbers.min():g}. Raise negative {what}s to 0, or use "
                    f"{flag('metric', 'rmse')}."
                )
        return super().extract(Answers(np.log1p(answers.given), np.log1p(answers.labels)))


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
