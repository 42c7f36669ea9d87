"""The evidence in a judge's grades, corrected by people's, and how good the judge is."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from evalaudit.arrays import Floats, Ints, Mask, effective_n, is_binary, renumber, total_by
from evalaudit.inference.example_evidence import ExampleEvidence
from evalaudit.metrics.agreement import Kappa
from evalaudit.metrics.base import Metric, Task
from evalaudit.metrics.judged import HUMAN, JUDGE, LABELLED, Corrected, Leniency, is_labelled
from evalaudit.metrics.scores import Accuracy
from evalaudit.results.types import Figures, known
from evalaudit.stats.calibrated import calibrated
from evalaudit.stats.contrast import Contrast
from evalaudit.stats.dependence import with_dependence
from evalaudit.stats.estimate import Bounds, Estimate
from evalaudit.stats.labelling import MOST_GRADES
from evalaudit.stats.power import PLANNED_POWER, Design
from evalaudit.stats.profile import Profile
from evalaudit.stats.sample import Run, Sample
from evalaudit.stats.spread import Spread

# The corrected estimate varies no more than the labels' own mean, but for the noise in its slope.
WIDEST = 1.05
# The labels speak for themselves while their weights cost no more than this factor of variance.
MOST_UNEVEN = 1.3
# A judge adds nothing if the labels are worth under this many times their number.
ADDS_LITTLE = 1.15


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
            (down, up), most = estimate.sides(z), WIDEST * sum(alone.sides(z))
            # The longer side gives way first.
            longest = max(most - min(down, up), most / 2)
            return estimate.value - min(down, longest), estimate.value + min(up, longest)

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

    def _labels_alone(self, model: int, baseline: int | None) -> Estimate | None:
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
            data, example = Run(run.data[:, [HUMAN]], run.example).take(examples, self.n)
            assert example is not None
            is_single = len(example) == len(examples)
            return Run(data[np.argsort(example)]) if is_single else Run(data, example)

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

    def _ends(self, name: str, estimate: Estimate | None) -> Figures:
        numbers = (estimate.value, *estimate.interval(self.z)) if estimate else (math.nan,) * 3
        keys = (name, f"{name}_low", f"{name}_high") if name else ("estimate", "low", "high")
        return dict(zip(keys, map(known, numbers), strict=True))

    def labelled(self, model: int) -> int:
        return sum(len(run.data) for run in self._labelled_runs(self.profiles[model]))

    def _describe(self, model: int) -> Figures:
        judge = self._ends("", self._judge_alone(model)) | {"labelled": self.labelled(model)}
        for name, estimate in self._agreement(model).items():
            judge |= self._ends(name, estimate)
        worth = self._worth(model)
        judge |= {"worth": worth, "adds_nothing": (worth or 0) < ADDS_LITTLE * judge["labelled"]}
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

    def _agreement(self, model: int) -> dict[str, Estimate | None]:
        """On the labelled rows, weighted by the inverse of their chance of a label."""
        runs = self._labelled_runs(self.profiles[model])
        data, example = (np.concatenate(part) for part in zip(*runs, strict=True))
        judge, human = data[:, JUDGE], data[:, HUMAN]
        found: dict[str, Estimate | None] = dict.fromkeys(
            ["agreement", "kappa", "false_passes", "false_fails"]
        )
        grades, codes = np.unique([judge, human], return_inverse=True)
        if not (self.metric.shares_scale and 0 < len(grades) <= MOST_GRADES):
            return found
        on = partial(self._on_rows, example, data[:, LABELLED])
        rate, every = Accuracy(Task()), np.ones(len(data), bool)
        found["agreement"] = on(rate, (judge == human)[:, None], every)
        found["kappa"] = on(Kappa(Task(len(grades))), codes.reshape(2, -1)[::-1].T, every)
        if self.metric.is_rate and is_binary(grades):
            found["false_passes"] = on(rate, judge[:, None], human == 0)
            found["false_fails"] = on(rate, 1 - judge[:, None], human == 1)
        return found

    def _on_rows(
        self, example: Ints, weight: Floats, metric: Metric, data: Any, rows: Mask
    ) -> Estimate | None:
        if not rows.any():
            return None
        example, weight = example[rows], weight[rows]
        cluster = renumber(
            example if self.sample.cluster is None else self.sample.cluster[example]
        )[1]
        sample = Sample(
            len(example),
            cluster if cluster.max() + 1 < len(example) else None,
            weight if np.ptp(weight) else None,
        )
        return calibrated(Contrast(Profile(metric, sample, [Run(data[rows].astype(float))])))

    def particulars(self, model: int, baseline: int) -> dict[str, Any]:
        favour = None
        if self.metric.shares_scale:
            favour = self._of(Leniency(self.metric), lambda data: data, model, baseline)
        judge = self._ends("", self._judge_alone(model, baseline)) | self._ends("favour", favour)
        return {"judge": judge}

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
        each = (whole - least) / max(1 / labels - 1 / self.n, 1e-300)
        return Design(variance=each, runs=Spread(max(least - each / self.n, 1e-300), math.inf))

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
