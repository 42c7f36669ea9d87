"""One metric's evidence on every model, from examples or from one score a run or fold."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from evalaudit.arrays import Floats, Ints, is_binary, renumber, split_by
from evalaudit.cautions import Caution, caution
from evalaudit.errors import InputError
from evalaudit.metrics.base import Metric
from evalaudit.options import Options
from evalaudit.reading import scoring
from evalaudit.reading.answers import Responses
from evalaudit.reading.dataset import Dataset
from evalaudit.reading.replicates import Measure, Replicates
from evalaudit.results.types import Figures, Model, known
from evalaudit.results.units import Units
from evalaudit.stats import multiplicity, replicates, textbook
from evalaudit.stats.calibrated import calibrated
from evalaudit.stats.contrast import Contrast
from evalaudit.stats.distributions import z_from_p
from evalaudit.stats.estimate import Estimate
from evalaudit.stats.profile import Profile
from evalaudit.stats.proportions import count_changes
from evalaudit.stats.selection import FEWEST_DRAWS

MOST_NOISE = 500_000


class Evidence(ABC):
    def __init__(self, metric: Metric, names: list[str], n: int, options: Options) -> None:
        self.metric, self.names, self.n, self.options = metric, names, n, options
        self.units = Units(metric.name, metric.higher_is_better, metric.is_rate)
        self.alpha = 1 - options.confidence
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

    def changes(self, model: int, baseline: int) -> tuple[int, int] | tuple[None, None]:
        """How many examples the model fixed, and how many it broke."""
        return None, None

    def estimate(self, model: int, baseline: int | None = None) -> Estimate:
        if (model, baseline) not in self._estimates:
            self._estimates[model, baseline] = self._estimate(model, baseline)
        return self._estimates[model, baseline]

    @cached_property
    def covariance(self) -> Floats:
        return self._covariance()

    @cached_property
    def noise(self) -> Floats:
        """Draws of every model's error: models by draws."""
        ordered = self.covariance[np.ix_(self.by_name, self.by_name)]
        draws = min(self.options.resamples, max(MOST_NOISE // len(ordered), FEWEST_DRAWS))
        return multiplicity.normal_draws(ordered, draws, self.options.seed)[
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


class ExampleEvidence(Evidence):
    """`examples` gives the dataset's number for each example, in the profiles' order."""

    def __init__(
        self,
        metric: Metric,
        names: list[str],
        profiles: list[Profile],
        examples: Ints,
        options: Options,
    ) -> None:
        super().__init__(metric, names, len(examples), options)
        self.profiles, self.examples, self.sample = profiles, examples, profiles[0].sample
        self._contrasts: dict[tuple[int, int | None], Contrast] = {}
        self._scores: dict[int, Floats | None] = {}

    @classmethod
    def of(
        cls, dataset: Dataset, responses: Responses, fills: Sequence[scoring.Fill] | None = None
    ) -> ExampleEvidence | None:
        found = scoring.profiles(dataset, responses, fills)
        return found and cls(responses.metric, dataset.names, *found, dataset.options)

    def _with(self, profiles: list[Profile], examples: Ints) -> ExampleEvidence:
        return ExampleEvidence(self.metric, self.names, profiles, examples, self.options)

    def subset(self, wanted: np.ndarray) -> ExampleEvidence | None:
        """Of the dataset's examples that `wanted` marks, if there are any."""
        places = np.flatnonzero(wanted[self.examples])
        if not len(places):
            return None
        return self._with(
            [profile.take(places) for profile in self.profiles], self.examples[places]
        )

    def reweighted(self, factors: Floats) -> ExampleEvidence:
        """`factors` has one entry for each of the dataset's examples."""
        weight = factors[self.examples] * (1 if self.sample.weight is None else self.sample.weight)
        sample = self.sample._replace(weight=weight)
        return self._with(
            [Profile(self.metric, sample, p.runs) for p in self.profiles], self.examples
        )

    def split(self, codes: Ints) -> Iterator[tuple[int, ExampleEvidence]]:
        """By a code for each of the dataset's examples."""
        present, group = renumber(codes[self.examples])
        members = split_by(group, len(present))
        runs = [[run.split(group, members) for run in profile.runs] for profile in self.profiles]
        samples = [self.sample.take(examples) for examples in members]
        # Where the groups are the clusters, each result is about its own cluster alone.
        within_cluster = all(sample.units == 1 for sample in samples)
        for place, (code, sample) in enumerate(zip(present.tolist(), samples, strict=True)):
            sample = sample._replace(cluster=None) if within_cluster else sample
            profiles = [Profile(self.metric, sample, [run[place] for run in own]) for own in runs]
            yield code, self._with(profiles, self.examples[members[place]])

    def contrast(self, model: int, baseline: int | None = None) -> Contrast:
        if (model, baseline) not in self._contrasts:
            other = None if baseline is None else self.profiles[baseline]
            self._contrasts[model, baseline] = Contrast(self.profiles[model], other)
        return self._contrasts[model, baseline]

    def _estimate(self, model: int, baseline: int | None) -> Estimate:
        contrast, method = self.contrast(model, baseline), self.options.method
        if method == "auto" or contrast.obstacle:
            return calibrated(contrast)
        if method == "exact":
            if textbook.has_exact(contrast):
                return textbook.exact(contrast, self.options.resamples, self.options.seed)
            if baseline is None and self.options.command == "compare":
                return calibrated(contrast)
            raise InputError(
                f"--method exact has nothing for {self.metric.name} here. It covers one plain "
                "accuracy, and a difference of means without runs or --macro. Use --method auto."
            )
        estimate = (
            textbook.normal(contrast) if method == "normal" else self.bootstrap(model, baseline)
        )
        if estimate.se:
            return estimate
        message = (
            f"--method {method} gives {self.names[model]} an interval of no width, because the "
            "sample is constant. The calibrated interval is shown in its place."
        )
        self.cautions.append(caution("textbook-degenerate", message, model=self.names[model]))
        return calibrated(contrast)

    @cached_property
    def _resampled(self) -> Floats:
        from evalaudit.stats.bootstrap import resample

        ordered = [self.profiles[model] for model in self.by_name]
        return resample(ordered, self.options.resamples, self.options.seed)[
            np.argsort(self.by_name)
        ]

    def bootstrap(self, model: int, baseline: int | None) -> Estimate:
        from evalaudit.stats.bootstrap import percentile

        values = self._resampled[model] - (0 if baseline is None else self._resampled[baseline])
        return percentile(self.contrast(model, baseline), values)

    def run_values(self, model: int) -> Floats:
        return self.profiles[model].run_values

    def _covariance(self) -> Floats:
        return multiplicity.covariance(self.profiles)

    def scores(self, model: int) -> Floats | None:
        """Each example's own score, over its draws and runs, where the metric has such a thing."""
        if model not in self._scores:
            profile = self.profiles[model]
            rows = [self.metric.example_scores(run.data) for run in profile.runs]
            found = [scores for scores in rows if scores is not None]
            self._scores[model] = profile.per_example(found) if found else None
        return self._scores[model]

    def gains(self, model: int, baseline: int) -> Floats | None:
        """How much better the model did on each example."""
        after, before = self.scores(model), self.scores(baseline)
        if after is None or before is None:
            return None
        gains = after - before if self.units.sign > 0 else before - after
        if self.contrast(model, baseline).counts is not None:
            return gains
        # Averages of equal draws may round differently.
        return np.where(np.abs(gains) > 1e-13 * np.abs(before), gains, 0)

    def changes(self, model: int, baseline: int) -> tuple[int, int] | tuple[None, None]:
        if (counts := self.contrast(model, baseline).counts) is not None:
            return counts if self.units.sign > 0 else (counts[1], counts[0])
        gains = self.gains(model, baseline)
        return (None, None) if gains is None else count_changes(0, gains)

    def is_unchanged(self, model: int, baseline: int) -> bool:
        if self.metric.is_mean:
            return self.changes(model, baseline) == (0, 0)
        ours, theirs = self.profiles[model].runs, self.profiles[baseline].runs
        same = (np.array_equal(a.data, b.data) for a, b in zip(ours, theirs, strict=False))
        return len(ours) == len(theirs) and all(same)

    def _describe(self, model: int) -> Figures:
        profile, sample = self.profiles[model], self.sample
        fields: Figures = {"signature": self.metric.signature}
        if sample.cluster is not None:
            fields["clusters"] = sample.units
        if sample.weight is not None:
            fields["effective_n"] = float(sample.weight.sum() ** 2 / (sample.weight**2).sum())
        if len(profile.runs) > 1:
            fields |= {"runs": len(profile.runs), "across_runs": self._across(model)}
            fields["squared_error"] = self.metric.squared_error(profile)
        if self.metric.needs == "score" and not is_binary(scores := profile.example_scores):
            sd = float(scores.std(ddof=1)) if self.n > 1 else None
            fields["spread"] = {
                "median": float(np.median(scores)),
                "sd": sd,
                "min": float(scores.min()),
                "max": float(scores.max()),
            }
        return fields


class ReplicateEvidence(Evidence):
    def __init__(self, table: Replicates, measure: Measure) -> None:
        super().__init__(measure.metric, table.names, min(map(len, measure.scores)), table.options)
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


def evidence_of(dataset: Dataset, responses: Responses) -> ExampleEvidence:
    if (evidence := ExampleEvidence.of(dataset, responses)) is None:
        raise InputError(
            f"--missing wrong needs a worst score, and this {responses.metric.name} has none. For "
            "a score column, give its --range and its direction. Otherwise use --missing drop."
        )
    return evidence


def example_evidence(dataset: Dataset) -> list[ExampleEvidence]:
    return [evidence_of(dataset, responses) for responses in dataset.responses]


def gather_evidence(study: Dataset | Replicates) -> Sequence[Evidence]:
    if isinstance(study, Replicates):
        return [ReplicateEvidence(study, measure) for measure in study.measures]
    return example_evidence(study)
