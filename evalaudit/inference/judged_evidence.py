"""The evidence in a judge's grades, corrected by people's, and how good the judge is."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np

from evalaudit.arrays import Floats, effective_n, total_by
from evalaudit.inference.example_evidence import ExampleEvidence
from evalaudit.inference.judge_agreement import Graded, of_labels, with_ends
from evalaudit.metrics.base import Metric
from evalaudit.metrics.judged import HUMAN, JUDGE, LABELLED, Corrected, Leniency, is_labelled
from evalaudit.results.types import Figures
from evalaudit.stats.calibrated import calibrated
from evalaudit.stats.contrast import Contrast
from evalaudit.stats.dependence import with_dependence
from evalaudit.stats.estimate import Bounds, Estimate
from evalaudit.stats.power import PLANNED_POWER, Design
from evalaudit.stats.profile import Profile
from evalaudit.stats.sample import Run
from evalaudit.stats.spread import Spread

# The corrected estimate varies no more than the labels' own mean, but for the noise in its slope.
WIDEST = 1.09
# The labels speak for themselves while their weights cost no more than this factor of variance.
MOST_UNEVEN = 1.3


class JudgedEvidence(ExampleEvidence):
    metric: Corrected

    def _estimate(self, model: int, baseline: int | None) -> Estimate:
        self.inference.refuse(["method"], "with human labels, which have one method")
        alone = self._labels_alone(model, baseline)
        if alone is not None and self._is_all_labelled(model, baseline):
            return alone
        estimate = super()._estimate(model, baseline)
        if estimate.bounds is None:
            return estimate
        estimate = estimate._replace(method=f"corrected-{estimate.method}")
        if alone is None or alone.bounds is None:
            return estimate

        def bounds(z: float) -> Bounds:
            own, theirs = np.array(estimate.sides(z)), np.array(alone.sides(z))
            kept = np.minimum(own, theirs)
            # Only what a side has beyond the labels' own gives way.
            excess, room = own - kept, WIDEST * theirs.sum() - kept.sum()
            down, up = (kept + excess * min(room / (excess.sum() or 1), 1)).tolist()
            return estimate.value - down, estimate.value + up

        return estimate._replace(bounds=bounds)

    def _subjects(self, model: int, baseline: int | None) -> list[Profile]:
        return [self.profiles[one] for one in (model, baseline) if one is not None]

    def _is_all_labelled(self, model: int, baseline: int | None) -> bool:
        profiles = self._subjects(model, baseline)
        return all(is_labelled(run.data).all() for own in profiles for run in own.runs)

    def _labelled_runs(self, profile: Profile) -> list[Run]:
        return [
            Run(run.data[rows], run.examples[rows])
            for run in profile.runs
            for rows in [is_labelled(run.data)]
        ]

    @cached_property
    def _labels_alone(self) -> Callable[[int, int | None], Estimate | None]:
        """Worked out once for each figure."""
        return cache(self._estimate_from_labels)

    def _estimate_from_labels(self, model: int, baseline: int | None) -> Estimate | None:
        """From the labels with no judge, if they are an even draw of the same examples."""
        profiles = self._subjects(model, baseline)
        labelled = [self._labelled_runs(profile) for profile in profiles]
        has_label = [
            np.bincount(run.examples, minlength=self.n) > 0 for own in labelled for run in own
        ]
        examples = np.flatnonzero(np.all(has_label, axis=0))
        if len(examples) < max(2, np.sum(has_label, axis=1).max() / MOST_UNEVEN):
            return None
        weights = [run.data[:, LABELLED] for own in labelled for run in own]
        if any(len(own) > MOST_UNEVEN * effective_n(own) for own in weights):
            return None

        def plain(run: Run) -> Run:
            labels = Run(run.data[:, [HUMAN]], run.example).take(examples, self.n)
            assert labels.example is not None
            return labels.plain_if_single(len(examples))

        sample = self.sample.take(examples)
        own = (Profile(self.metric.people, sample, list(map(plain, runs))) for runs in labelled)
        return calibrated(with_dependence(Contrast(*own)))

    def _of(self, metric: Metric, rows: Callable[[Floats], Floats], *models: int) -> Estimate:
        """Another metric on the same rows: one model's, or the difference of two."""
        profiles = (
            Profile(metric, self.sample, [run._replace(data=rows(run.data)) for run in own.runs])
            for own in (self.profiles[model] for model in models)
        )
        return calibrated(with_dependence(Contrast(*profiles)))

    def _judge_alone(self, *models: int) -> Estimate:
        return self._of(self.metric.judge, lambda data: data[:, [JUDGE]], *models)

    def labelled(self, model: int) -> int:
        return sum(len(run.data) for run in self._labelled_runs(self.profiles[model]))

    def _describe(self, model: int) -> Figures:
        runs, cluster = self._labelled_runs(self.profiles[model]), self.sample.cluster
        data, example = (np.concatenate(part) for part in zip(*runs, strict=True))
        unit = example if cluster is None else cluster[example]
        graded = Graded(data[:, JUDGE], data[:, HUMAN], data[:, LABELLED], unit)
        judge = with_ends("", self._judge_alone(model), self.z)
        judge |= of_labels(len(data), self._worth(model))
        judge |= graded.agreement(self.metric.shares_scale, self.z)
        return super()._describe(model) | {"judge": judge}

    def _worth(self, model: int) -> int | None:
        """How many labels would give an interval as narrow as this, with no judge."""
        width = sum(self.estimate(model).sides(self.z))
        if not width > 0:
            return None
        if (alone := self._labels_alone(model, None)) is not None and alone.bounds is not None:
            worth = self.labelled(model) * (sum(alone.sides(self.z)) / width) ** 2
        else:
            data = np.concatenate([run.data for run in self._labelled_runs(self.profiles[model])])
            spread = np.cov(data[:, HUMAN], aweights=data[:, LABELLED], ddof=0)
            worth = float(spread) * (2 * self.z / width) ** 2
        rows = sum(len(run.data) for run in self.profiles[model].runs)
        return min(max(round(worth), 1), rows)

    def particulars(self, model: int, baseline: int) -> dict[str, Any]:
        favour = None
        if self.metric.shares_scale:
            favour = self._of(Leniency(self.metric), lambda data: data, model, baseline)
        judge = with_ends("", self._judge_alone(model, baseline), self.z)
        return {"judge": judge | with_ends("favour", favour, self.z)}

    def label_design(self, model: int, baseline: int | None) -> Design:
        """A design whose examples are labels. What more labels cannot remove stands as its runs."""
        contrast, labels = self.contrast(model, baseline), self.labels_in(model, baseline)
        pushes = np.zeros(self.n)
        for sign, profile in zip((1, -1), contrast.profiles, strict=False):
            for data, weight, example, _ in profile.parts:
                own = self.metric.mass(data, weight) * self.metric.residuals(data, weight)
                pushes += sign * total_by(example, own, self.n) / len(profile.parts)
        estimate = self.estimate(model, baseline)
        of_labels = float(pushes @ pushes) * (1 - labels / self.n)
        whole = (sum(estimate.sides(self.z)) / (2 * self.z)) ** 2
        # With every example labelled, the variance would be this.
        least = min(max(estimate.se**2 - of_labels, 0), whole)
        # The labels can account for no more than the whole, even if few examples lack one.
        each = min((whole - least) / max(1 / labels - 1 / self.n, 1e-300), whole * labels)
        return Design(variance=each, runs=Spread(max(whole - each / labels, 1e-300), math.inf))

    def labels_in(self, model: int, baseline: int | None) -> int:
        """The number of examples with a label, for whichever model has fewer."""
        runs = (run for own in self._subjects(model, baseline) for run in self._labelled_runs(own))
        return min(len(np.unique(run.examples)) for run in runs)

    def examples_to_settle(
        self, model: int, baseline: int | None, bar: float, z: float
    ) -> int | None:
        """With labels on the same share of them."""
        if self._is_all_labelled(model, baseline):
            return super().examples_to_settle(model, baseline, bar, z)
        estimate = self.estimate(model, baseline)
        if estimate.bounds is None or estimate.value == bar:
            return None
        variance = self.n * (sum(estimate.sides(z)) / (2 * z)) ** 2
        needed = Design(variance).examples_for(PLANNED_POWER, abs(estimate.value - bar), 0, z)
        return needed and max(needed, math.ceil(1.2 * self.n))
