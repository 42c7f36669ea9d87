"""How far a judge agrees with people, on the rows that both graded."""

import math
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, Mask, is_binary, renumber
from evalaudit.metrics.agreement import Kappa
from evalaudit.metrics.base import Metric, Task
from evalaudit.metrics.scores import Accuracy
from evalaudit.results.types import Figures, known
from evalaudit.stats.calibrated import calibrated
from evalaudit.stats.contrast import Contrast
from evalaudit.stats.estimate import Estimate
from evalaudit.stats.labelling import MOST_GRADES
from evalaudit.stats.profile import Profile
from evalaudit.stats.sample import Run, Sample

# A judge adds nothing if the labels are worth under this many times their number.
ADDS_LITTLE = 1.15


def with_ends(name: str, estimate: Estimate | None, z: float) -> Figures:
    """The value and its interval, under this name or else as `estimate`, `low` and `high`."""
    numbers = (estimate.value, *estimate.interval(z)) if estimate else (math.nan,) * 3
    keys = (name, f"{name}_low", f"{name}_high") if name else ("estimate", "low", "high")
    return dict(zip(keys, map(known, numbers), strict=True))


def of_labels(labelled: int, worth: int | None) -> Figures:
    adds_nothing = (worth or 0) < ADDS_LITTLE * labelled
    return {"labelled": labelled, "worth": worth, "adds_nothing": adds_nothing}


class Graded(NamedTuple):
    """`weight` is the inverse of a row's chance of a label, and `unit` its example or cluster."""

    judge: Floats
    human: Floats
    weight: Floats
    unit: Ints

    def agreement(self, shares_scale: bool, z: float) -> Figures:
        judge, human = self.judge, self.human
        found: dict[str, Estimate | None] = dict.fromkeys(
            ["agreement", "kappa", "false_passes", "false_fails"]
        )
        grades, codes = np.unique([human, judge], return_inverse=True)
        if shares_scale and 0 < len(grades) <= MOST_GRADES:
            rate, every = Accuracy(Task()), np.ones(len(judge), bool)
            found["agreement"] = self._on(every, rate, 1.0 * (judge == human)[:, None])
            found["kappa"] = self._on(every, Kappa(Task(len(grades))), 1.0 * codes.reshape(2, -1).T)
            if is_binary(grades):
                found["false_passes"] = self._on(human == 0, rate, judge[:, None])
                found["false_fails"] = self._on(human == 1, rate, 1 - judge[:, None])
        return {k: v for name, own in found.items() for k, v in with_ends(name, own, z).items()}

    def _on(self, rows: Mask, metric: Metric, data: Floats) -> Estimate | None:
        if not rows.any():
            return None
        weight, cluster = self.weight[rows], renumber(self.unit[rows])[1]
        is_clustered = cluster.max() + 1 < len(cluster)
        sample = Sample(
            len(cluster), cluster if is_clustered else None, weight if np.ptp(weight) else None
        )
        return calibrated(Contrast(Profile(metric, sample, [Run(data[rows])])))
