"""One metric's evidence on every model, from a row for each example."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, Mask, effective_n, is_binary, renumber, split_by
from evalaudit.cautions import Caution, caution
from evalaudit.dataset import Dataset, Groups, Responses
from evalaudit.errors import InputError, counted, flag
from evalaudit.inference import scoring
from evalaudit.inference.evidence import Evidence
from evalaudit.metrics.base import Metric
from evalaudit.results.types import Figures
from evalaudit.results.units import percent
from evalaudit.settings.analysis import Inference
from evalaudit.stats import multiplicity, textbook
from evalaudit.stats.calibrated import calibrated
from evalaudit.stats.contrast import FEWEST_CLUSTERS, Contrast
from evalaudit.stats.dependence import Dependent, Regrouped, with_dependence
from evalaudit.stats.estimate import Bounds, Estimate
from evalaudit.stats.power import PLANNED_POWER, Design
from evalaudit.stats.profile import Profile
from evalaudit.stats.proportions import count_changes
from evalaudit.stats.relative import LARGEST_SHARE
from evalaudit.stats.sample import Sample


class Narrowed(NamedTuple):
    """The evidence for one figure, and the places of its model and baseline in that evidence."""

    evidence: ExampleEvidence
    model: int
    baseline: int | None


class ExampleEvidence(Evidence):
    """`examples` gives the dataset's number for each example, in the profiles' order."""

    def __init__(
        self,
        metric: Metric,
        names: list[str],
        profiles: list[Profile],
        examples: Ints,
        inference: Inference,
    ) -> None:
        super().__init__(metric, names, len(examples), inference)
        self.profiles, self.examples, self.sample = profiles, examples, profiles[0].sample
        self._contrasts: dict[tuple[int, int | None], Contrast] = {}
        self._scores: dict[int, Floats | None] = {}
        self._narrowed: dict[tuple[int, int | None], Narrowed | None] = {}
        self._parts: dict[str, list[tuple[int, ExampleEvidence]]] = {}

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        responses: Responses,
        inference: Inference,
        fills: Sequence[scoring.Fill] | None = None,
    ) -> ExampleEvidence | None:
        found = scoring.profiles(dataset, responses, fills)
        return found and cls(responses.metric, dataset.names, *found, inference)

    def _with(self, profiles: list[Profile], examples: Ints) -> ExampleEvidence:
        return type(self)(self.metric, self.names, profiles, examples, self.inference)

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
        return self.redesigned(self.sample._replace(weight=weight))

    def redesigned(self, sample: Sample) -> ExampleEvidence:
        """The same examples, with other weights, clusters or times."""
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

    def parts(self, groups: Groups) -> list[tuple[int, ExampleEvidence]]:
        """As `split`, and kept, so that each group's estimates are made once."""
        if groups.column not in self._parts:
            self._parts[groups.column] = list(self.split(groups.codes))
        return self._parts[groups.column]

    def contrast(self, model: int, baseline: int | None = None) -> Contrast:
        if (model, baseline) not in self._contrasts:
            other = None if baseline is None else self.profiles[baseline]
            self._contrasts[model, baseline] = with_dependence(
                Contrast(self.profiles[model], other)
            )
        return self._contrasts[model, baseline]

    def forget(self, model: int, baseline: int) -> None:
        super().forget(model, baseline)
        self._contrasts.pop((model, baseline), None)
        self._narrowed.pop((model, baseline), None)

    def narrowed(self, model: int, baseline: int | None = None) -> Narrowed:
        """On just the examples that a figure rests on, such as the positives for recall.

        A quantity then has one interval, whichever other examples it was asked for with.
        """
        if (model, baseline) not in self._narrowed:
            other = None if baseline is None else 1
            found = self._narrow([model] if baseline is None else [model, baseline])
            self._narrowed[model, baseline] = None if found is None else Narrowed(found, 0, other)
        return self._narrowed[model, baseline] or Narrowed(self, model, baseline)

    def _narrow(self, models: Sequence[int]) -> ExampleEvidence | None:
        profiles, bears = [self.profiles[model] for model in models], np.zeros(self.n, bool)
        for profile in profiles:
            for run in profile.runs:
                # Without its examples, a group that leaves the value undefined would vanish.
                if (rows := self.metric.bearing(run.data)) is None or math.isnan(profile.value):
                    return None
                bears[run.examples[rows]] = True
        places = np.flatnonzero(bears)
        runs = [[run.take(places, self.n) for run in profile.runs] for profile in profiles]
        metric = self.metric.as_mean(run for own in runs for run in own) or self.metric
        if metric is self.metric and bears.all():
            return None
        sample, names = self.sample.take(places), [self.names[model] for model in models]
        profiles = [Profile(metric, sample, own) for own in runs]
        found = ExampleEvidence(metric, names, profiles, self.examples[places], self.inference)
        found.cautions = self.cautions
        return found

    def count(self, model: int, baseline: int | None = None) -> int:
        return self.narrowed(model, baseline).evidence.n

    def _estimate(self, model: int, baseline: int | None) -> Estimate:
        if (own := self.narrowed(model, baseline)).evidence is not self:
            return own.evidence.estimate(own.model, own.baseline)
        contrast, method = self.contrast(model, baseline), self.inference.method
        if method == "auto" or contrast.obstacle:
            estimate = calibrated(contrast)
            if isinstance(contrast, Dependent) and contrast.blocks:
                return estimate._replace(method=estimate.method.replace("cluster", "block"))
            return estimate
        if method == "exact":
            if textbook.has_exact(contrast):
                return textbook.exact(contrast, self.inference.resamples, self.inference.seed)
            if baseline is not None:
                raise self._no_exact()
            return calibrated(contrast)
        estimate = (
            textbook.normal(contrast) if method == "normal" else self.bootstrap(model, baseline)
        )
        if estimate.se:
            return estimate
        message = (
            f"{flag('method', method)} gives {self.names[model]} an interval of no width, because "
            "the sample is constant. The calibrated interval is shown in its place."
        )
        self.cautions.append(caution("textbook-degenerate", message, model=self.names[model]))
        return calibrated(contrast)

    def relative_change(self, model: int, baseline: int) -> Estimate:
        """A ratio of quantiles is a difference of their logs, whose interval holds on ties too."""
        general = super().relative_change(model, baseline)
        pair = [self.profiles[model], self.profiles[baseline]]
        if not self.metric.keeps_order or math.isnan(general.value):
            return general
        scores = np.concatenate([run.data for own in pair for run in own.runs])
        if scores.min() < 0:
            return general
        metric, least = copy.copy(self.metric), scores[scores > 0].min() / LARGEST_SHARE
        metric.low, metric.high = -math.inf, math.log(metric.high)
        logs = (
            [run._replace(data=np.log(np.maximum(run.data, least))) for run in own.runs]
            for own in pair
        )
        contrast = Contrast(*(Profile(metric, self.sample, runs) for runs in logs))
        difference = calibrated(with_dependence(contrast))
        if difference.bounds is None:
            return general

        def bounds(z: float) -> Bounds:
            low, high = map(math.expm1, difference.interval(z))
            return min(low, general.value), max(high, general.value)

        return general._replace(bounds=bounds)

    def _no_exact(self) -> InputError:
        return InputError(
            f"{flag('method', 'exact')} cannot be used for {self.metric.name} here. It covers one "
            f"plain accuracy, and a difference of means without runs or {flag('macro')}. Use "
            f"{flag('method', 'auto')}."
        )

    def check_method(self) -> None:
        for model in range(len(self.names)) if self.inference.method == "exact" else ():
            evidence, place, _ = self.narrowed(model)
            contrast = evidence.contrast(place)
            if not (contrast.obstacle or textbook.has_exact(contrast)):
                raise self._no_exact()

    def obstacle(self, model: int, baseline: int | None) -> Caution | None:
        obstacle, name, metric = (
            self.estimate(model, baseline).obstacle,
            self.names[model],
            self.metric,
        )
        if obstacle == "undefined" and baseline is None:
            has_parts = len(self.profiles[model].parts) > 1
            where = " (in at least one group or run)" if has_parts else ""
            message = (
                f"{metric.name} is undefined for {name}, because {metric.undefined_when}{where}. "
                "Check the labels, or use another metric."
            )
            return caution("undefined-metric", message, model=name, metric=metric.name)
        if obstacle == "too-few-clusters":
            contrast = self.contrast(model, baseline)
            units = contrast.sample.units
            if isinstance(contrast, Dependent) and contrast.blocks == units:
                message = (
                    f"Too few times for any conclusion: examples of one time are alike, and there "
                    f"are {units} where an interval needs {FEWEST_CLUSTERS} that bear on "
                    f"{metric.name}. Collect more, or use {flag('no_cluster')} without "
                    f"{flag('time')} to speak of just these."
                )
                return caution("too-few-clusters", message, clusters=units)
            message = (
                f"Too few clusters for any conclusion: there are {units}, and an "
                f"interval needs {FEWEST_CLUSTERS} that bear on {metric.name}. Collect more. To "
                f"speak of just these, use {flag('by')} in place of {flag('cluster')}, or "
                f"{flag('no_cluster')}."
            )
            return caution("too-few-clusters", message, clusters=units)
        if obstacle == "no-spread":
            scale = f", or give the scores' {flag('range')}" if metric.takes_scale else ""
            return self._no_spread(model, baseline, f"Add examples{scale}")
        return None

    def examples_to_settle(
        self, model: int, baseline: int | None, bar: float, z: float
    ) -> int | None:
        """For an estimate right on the bar, it is how many would halve the interval."""
        if self.estimate(model, baseline).bounds is None:
            return None
        if (own := self.narrowed(model, baseline)).evidence is not self:
            needed = own.evidence.examples_to_settle(own.model, own.baseline, bar, z)
            return needed and math.ceil(needed * self.n / own.evidence.n)
        contrast = self.contrast(model, baseline)
        design, value = Design.from_pilot(contrast, is_cautious=False), contrast.value
        if math.isclose(value, bar, abs_tol=1e-12):
            half = design.half_width(self.n, z) / 2
            return design.smallest_n(lambda n: design.half_width(n, z) <= half)
        way = 1 if value > bar else -1
        needed = design.examples_for(PLANNED_POWER, way * value, way * bar, z)
        # This sample did not settle it, so it takes more than this.
        return needed and max(needed, math.ceil(1.2 * self.n))

    def outruns(self, model: int, baseline: int, bar: float, z: float) -> bool | None:
        if not self.metric.keeps_order or self.estimate(model, baseline).bounds is None:
            return None
        sign = self.units.sign
        worst = min(float((sign * run.data).min()) for run in self.profiles[baseline].runs)
        return max(sign * end for end in self.estimate(model).interval(z)) < worst + sign * bar

    def blind_spot(self, model: int, baseline: int | None) -> str:
        sample = self.narrowed(model, baseline).evidence.sample
        units = sample.units
        kind = "example" if units == sample.n else "cluster"
        share = percent(float(f"{1 - self.alpha ** (1 / units):.2g}"))
        remedy = ""
        if self.metric.takes_scale and self.contrast(model, baseline).takes_floor_from_data:
            remedy = f" To allow for the worst score that one could have, give {flag('range')}."
        return (
            f"Blind spot: a set of {counted(units, kind)} can miss a failure that affects under "
            f"{share} of {kind}s.{remedy}"
        )

    @cached_property
    def _resampled(self) -> Floats:
        from evalaudit.stats.bootstrap import resample

        ordered = [self.profiles[model] for model in self.by_name]
        return resample(ordered, self.inference.resamples, self.inference.seed)[
            np.argsort(self.by_name)
        ]

    def bootstrap(self, model: int, baseline: int | None) -> Estimate:
        from evalaudit.stats.bootstrap import percentile, resample

        if isinstance(contrast := self.contrast(model, baseline), Dependent):
            # It has clusters of its own, so it cannot share the other models' resamples.
            is_turned = baseline is not None and self.names[baseline] < self.names[model]
            way = slice(None, None, -1 if is_turned else 1)
            draws = resample(contrast.profiles[way], self.inference.resamples, self.inference.seed)
            own, *other = draws[way]
            return percentile(contrast, own - sum(other))
        values = self._resampled[model] - (0 if baseline is None else self._resampled[baseline])
        return percentile(self.contrast(model, baseline), values)

    def run_values(self, model: int) -> Floats:
        return self.profiles[model].run_values

    def _covariance(self) -> Floats:
        if self.sample.time is None and not self.sample.crossed:
            return multiplicity.covariance(self.profiles)
        # A covariance needs the same clusters for all, so one difference chooses them.
        if isinstance(typical := self.contrast(*self.by_name[:2]), Dependent):
            return multiplicity.covariance([Regrouped(p, typical.grouping) for p in self.profiles])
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

    def flaky(self, model: int, baseline: int) -> Mask | None:
        """The examples that the baseline both passes and fails, where it had several tries."""
        runs = self.profiles[baseline].runs
        if sum(len(run.data) for run in runs) == self.n or self.metric.higher_is_better is None:
            return None
        rows = (self.metric.example_scores(run.data) for run in (*runs, *self.profiles[model].runs))
        if not all(own is not None and is_binary(own) for own in rows):
            return None
        scores = np.asarray(self.scores(baseline))
        return (scores > 0) & (scores < 1)

    def particulars(self, model: int, baseline: int) -> Figures:
        flaky = self.flaky(model, baseline)
        if flaky is None or (gains := self.gains(model, baseline)) is None:
            return {}
        return {"flaky": int(flaky.sum()), "newly_broken": int(np.sum((gains < 0) & ~flaky))}

    def is_unchanged(self, model: int, baseline: int) -> bool:
        if self.metric.is_mean:
            return self.changes(model, baseline) == (0, 0)
        ours, theirs = self.profiles[model].runs, self.profiles[baseline].runs
        same = (np.array_equal(a.data, b.data) for a, b in zip(ours, theirs, strict=False))
        return len(ours) == len(theirs) and all(same)

    def _describe(self, model: int) -> Figures:
        if (own := self.narrowed(model)).evidence is not self:
            return {"n": own.evidence.n, **own.evidence._describe(own.model)}
        profile, sample = self.profiles[model], self.sample
        fields: Figures = {"signature": self.metric.signature}
        if sample.cluster is not None:
            fields["clusters"] = sample.units
        if (draws := np.mean([len(run.data) for run in profile.runs]) / self.n) > 1:
            fields["draws"] = float(draws)
        if sample.weight is not None:
            fields["effective_n"] = effective_n(sample.weight)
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


def evidence_of(
    dataset: Dataset,
    responses: Responses,
    inference: Inference,
    kind: type[ExampleEvidence] = ExampleEvidence,
) -> ExampleEvidence:
    if (evidence := kind.of(dataset, responses, inference)) is None:
        raise InputError(
            f"{flag('missing', 'wrong')} needs a worst score, and this {responses.metric.name} has "
            f"none. For a score column, give its {flag('range')} and its direction. Otherwise use "
            f"{flag('missing', 'drop')}."
        )
    return evidence
