"""One metric's evidence on every model, in general and from one score a run or fold."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from evalaudit.arrays import Floats
from evalaudit.cautions import Caution, caution
from evalaudit.dataset import Measure, Replicates
from evalaudit.metrics.base import Metric
from evalaudit.metrics.judged import Corrected
from evalaudit.results.types import Figures, Model, known
from evalaudit.results.units import Units
from evalaudit.settings.analysis import Inference
from evalaudit.stats import multiplicity, replicates
from evalaudit.stats.distributions import z_from_p
from evalaudit.stats.estimate import Estimate
from evalaudit.stats.relative import relative_change
from evalaudit.stats.selection import FEWEST_DRAWS

MOST_NOISE = 500_000


def units_of(metric: Metric, models: Sequence[str] = ()) -> Units:
    # Where each column is a model, the first one's name does not describe the others.
    is_a_model = any(f"/{name}".endswith(f"/{metric.grade}") for name in models)
    is_unnamed = metric.needs == "score" and not metric.column and metric.grade != metric.name
    column = metric.grade if is_unnamed and not is_a_model else None
    if isinstance(metric, Corrected) and metric.name == "mean":
        column = "human grade"
    return Units(metric.name, metric.higher_is_better, metric.is_rate, column)


class Evidence(ABC):
    def __init__(self, metric: Metric, names: list[str], n: int, inference: Inference) -> None:
        self.metric, self.names, self.n, self.inference = metric, names, n, inference
        self.units = units_of(metric, names)
        self.alpha = 1 - inference.confidence
        self.z = z_from_p(self.alpha)
        self.cautions: list[Caution] = []
        self._estimates: dict[tuple[int, int | None], Estimate] = {}
        # Random draws go to the models in order of name, so that swapping two mirrors the result.
        self.by_name = sorted(range(len(names)), key=names.__getitem__)

    @abstractmethod
    def _estimate(self, model: int, baseline: int | None) -> Estimate: ...

    @abstractmethod
    def _describe(self, model: int) -> Figures:
        """A model's fields beyond its estimate."""

    @abstractmethod
    def run_values(self, model: int) -> Floats: ...

    @abstractmethod
    def _covariance(self) -> Floats: ...

    def count(self, model: int, baseline: int | None = None) -> int:
        """How many examples the figure rests on."""
        return self.n

    def changes(self, model: int, baseline: int) -> tuple[int, int] | tuple[None, None]:
        """How many examples the model fixed, and how many it broke."""
        return None, None

    def particulars(self, model: int, baseline: int) -> dict[str, Any]:
        """A comparison's fields that only this kind of evidence has."""
        return {}

    def is_unchanged(self, model: int, baseline: int) -> bool:
        return False

    def examples_to_settle(
        self, model: int, baseline: int | None, bar: float, z: float
    ) -> int | None:
        """How many examples would put the interval clear of `bar`, if the estimate is the truth."""
        return None

    def outruns(self, model: int, baseline: int, bar: float, z: float) -> bool | None:
        """For a quantile: whether it is surely worse, by the bar, than the baseline's worst score.

        That shows a regression where a tail is too thin to bound. It is None for other metrics.
        """
        return None

    def blind_spot(self, model: int, baseline: int | None) -> str | None:
        """What this test set could have missed altogether."""
        return None

    def floor_remark(self, model: int, baseline: int | None, bar: float, z: float) -> str | None:
        """Why the interval includes `bar`, where the spread that was seen would not."""
        if not self.estimate(model, baseline).is_floored_across(bar, z):
            return None
        return (
            "The examples seen would settle it, but the interval leaves room for rare cases that "
            "a test set of this size could have missed."
        )

    def check_method(self) -> None:  # noqa: B027
        """Raise an error if the chosen method has nothing for one model's score."""

    @abstractmethod
    def obstacle(self, model: int, baseline: int | None) -> Caution | None:
        """Why there is no estimate or no interval, if there is none."""

    def _no_spread(self, model: int, baseline: int | None, remedy: str) -> Caution:
        name = self.names[model]
        what = f"{name}'s {self.units.title}"
        if baseline is not None:
            what = f"The difference between {name} and {self.names[baseline]}"
        message = f"{what} does not vary and has no known range, so it has no interval. {remedy}."
        return caution("no-spread", message, model=name)

    def seed_values(self, model: int) -> Floats:
        """The model's value in each of its training runs."""
        return self.run_values(model)

    def estimate(self, model: int, baseline: int | None = None) -> Estimate:
        if (model, baseline) not in self._estimates:
            self._estimates[model, baseline] = self._estimate(model, baseline)
        return self._estimates[model, baseline]

    def forget(self, model: int, baseline: int) -> None:
        """Free what was kept for this pair. All the pairs of many models would not fit."""
        self._estimates.pop((model, baseline), None)

    def relative_change(self, model: int, baseline: int) -> Estimate:
        pair = np.ix_([model, baseline], [model, baseline])
        difference = self.estimate(model, baseline)
        return relative_change(difference, self.estimate(baseline), self.covariance[pair])

    @cached_property
    def covariance(self) -> Floats:
        return self._covariance()

    @cached_property
    def noise(self) -> Floats:
        """Draws of every model's error: models by draws."""
        ordered = self.covariance[np.ix_(self.by_name, self.by_name)]
        draws = min(self.inference.resamples, max(MOST_NOISE // len(ordered), FEWEST_DRAWS))
        return multiplicity.normal_draws(ordered, draws, self.inference.seed)[
            np.argsort(self.by_name)
        ]

    def figure(self, estimate: Estimate, z: float) -> dict[str, Any]:
        low, high = estimate.interval(z)
        numbers = {"estimate": estimate.value, "low": low, "high": high, "se": estimate.se}
        fields = {name: known(number) for name, number in numbers.items()}
        return {"metric": self.metric.name, "n": self.n, "method": estimate.method, **fields}

    def model(self, model: int) -> Model:
        fields = self.figure(self.estimate(model), self.z) | self._describe(model)
        return Model(name=self.names[model], **fields)

    def models(self) -> list[Model]:
        return [self.model(model) for model in range(len(self.names))]

    def _across(self, model: int) -> Figures:
        values = self.run_values(model)
        worst, best = (float(values.min()), float(values.max()))[:: self.units.sign]
        sd = values.std(ddof=1) if len(values) > 1 else math.nan
        figures = {"mean": values.mean(), "sd": sd, "worst": worst, "best": best}
        return {name: known(figure) for name, figure in figures.items()}


class ReplicateEvidence(Evidence):
    def __init__(self, table: Replicates, measure: Measure, inference: Inference) -> None:
        super().__init__(measure.metric, table.names, min(map(len, measure.scores)), inference)
        self.table, self.scores = table, measure.scores

    def _estimate(self, model: int, baseline: int | None) -> Estimate:
        scores, (low, high) = self.scores, (self.metric.low, self.metric.high)
        limits = (low, high) if baseline is None else (low - high, high - low)
        other = None if baseline is None else scores[baseline]
        if self.table.folds is None:
            return replicates.across_runs(scores[model], other, limits)
        paired = scores[model] - (0 if other is None else other)
        return replicates.across_folds(paired, self.table.folds, other is not None, limits)

    def run_values(self, model: int) -> Floats:
        return self.scores[model]

    def seed_values(self, model: int) -> Floats:
        return self.scores[model][:1] if self.table.folds else self.scores[model]

    def obstacle(self, model: int, baseline: int | None) -> Caution | None:
        if self.estimate(model, baseline).obstacle is None:
            return None
        return self._no_spread(model, baseline, "Add runs")

    def _describe(self, model: int) -> Figures:
        count = len(self.scores[model])
        if self.table.folds:
            return {"n": count, "across_folds": self._across(model)}
        return {"n": count, "runs": count, "across_runs": self._across(model)}

    def _covariance(self) -> Floats:
        scores, folds = self.scores, self.table.folds
        if folds:
            return np.atleast_2d(np.cov(scores)) * replicates.fold_factor(self.n, folds)
        variances = [run.var(ddof=1) for run in scores if len(run) > 1]
        return np.diag([math.fsum(variances) / max(len(variances), 1) / len(run) for run in scores])
