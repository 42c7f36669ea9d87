"""The evidence in battles: a rating for each model, and the advantage of being shown first."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from evalaudit.arrays import Floats, ratio
from evalaudit.cautions import Caution, caution
from evalaudit.dataset import Battles
from evalaudit.errors import flag
from evalaudit.inference.evidence import Evidence
from evalaudit.inference.judge_agreement import Graded, of_labels, with_ends
from evalaudit.metrics.base import Task
from evalaudit.metrics.battles import Rating
from evalaudit.results.details import PositionBias
from evalaudit.results.sentences import listed
from evalaudit.results.types import Figures, known
from evalaudit.settings.analysis import Inference
from evalaudit.stats import bradley_terry
from evalaudit.stats.contrast import FEWEST_CLUSTERS
from evalaudit.stats.estimate import Bounds, Estimate
from evalaudit.stats.labelling import chances
from evalaudit.stats.rating_intervals import Reach

ELO, AVERAGE = 400 / math.log(10), 1000.0
FEW_CLUSTERS = 10
METHOD = "bradley-terry"


def position_bias(evidence: Evidence) -> PositionBias | None:
    """None for evidence of another kind."""
    return evidence.position_bias() if isinstance(evidence, BattleEvidence) else None


class BattleEvidence(Evidence):
    def __init__(self, data: Battles, inference: Inference) -> None:
        judgments = self.judgments = data.judgments
        battles = round(judgments.weight.sum())
        super().__init__(Rating(Task(higher_is_better=True)), data.names, battles, inference)
        self.fit = bradley_terry.fit(data.to_fit, data.groupings)
        self.reach = Reach(self.fit)
        self.clusters = min(int(codes.max()) + 1 for codes in data.groupings)
        self._battles = judgments.by_model(judgments.weight, judgments.weight)
        self.cautions += self._thin_records()
        self._data = data

    def _scaled(self, one: int, other: int | None, origin: float) -> Estimate:
        values = self.fit.values
        value = origin + ELO * float(values[one] - (0 if other is None else values[other]))
        if self.clusters < min(FEWEST_CLUSTERS, self.n):
            return Estimate(value, math.nan, METHOD, obstacle="too-few-clusters")

        def bounds(z: float) -> Bounds:
            down, up = self.reach.sides(one, other, z)
            return value - ELO * down, value + ELO * up

        return Estimate(value, ELO * self.reach.se(one, other), METHOD, bounds)

    def _estimate(self, model: int, baseline: int | None) -> Estimate:
        return self._scaled(model, baseline, AVERAGE if baseline is None else 0)

    def _describe(self, model: int) -> Figures:
        clusters = self.clusters if self.clusters < self.n else None
        fields = {"n": round(self._battles[model]), "clusters": clusters}
        human = self._data.human
        return fields if human is None else fields | {"judge": self._of_judge(model, human)}

    @cached_property
    def _uncorrected(self) -> BattleEvidence:
        return BattleEvidence(self._data._replace(human=None), self.inference)

    def _of_judge(self, model: int, human: Floats) -> Figures:
        """The judge's own rating, and how it does on this model's labelled battles."""
        judgments, is_labelled = self.judgments, ~np.isnan(human)
        rows = is_labelled & ((judgments.first == model) | (judgments.second == model))
        is_first, weight = judgments.first[rows] == model, judgments.weight[rows]
        judge, people = (
            np.where(is_first, own[rows], 1 - own[rows]) for own in (judgments.score, human)
        )
        inverse = weight / chances(judgments.score, is_labelled)[rows]
        graded = Graded(judge, people, inverse, self._data.groupings[0][rows])
        # Labels are worth as much more as the judge explains of them, on the unlabelled battles.
        covariance = np.cov(judge, people)
        explained = float(np.nan_to_num(ratio(covariance[0, 1] ** 2, covariance.diagonal().prod())))
        labelled = float(weight.sum())
        worth = 1 / ((1 - explained) / labelled + explained / self._battles[model])
        own = with_ends("", self._uncorrected.estimate(model), self.z)
        return own | of_labels(round(labelled), round(worth)) | graded.agreement(True, self.z)

    def run_values(self, model: int) -> Floats:
        return np.array([self.estimate(model).value])

    def _covariance(self) -> Floats:
        return ELO**2 * (self.fit.seen + self.fit.unseen)[:-1, :-1]

    def position_bias(self) -> PositionBias | None:
        """In rating points for the side shown first. None where the battles cannot show it."""
        if not self.judgments.lead.any():
            return None
        estimate = self._scaled(len(self.names), None, 0)
        low, high = estimate.interval(self.z)
        return {"estimate": estimate.value, "low": known(low), "high": known(high)}

    def obstacle(self, model: int, baseline: int | None) -> Caution | None:
        if self.estimate(model, baseline).obstacle is None:
            return None
        message = (
            f"Too few clusters for any conclusion: there are {self.clusters}, and an interval "
            f"needs {FEWEST_CLUSTERS}. Collect battles on more prompts. To speak of just these, "
            f"use {flag('no_cluster')}."
        )
        return caution("too-few-clusters", message, clusters=self.clusters)

    def _thin_records(self) -> Iterator[Caution]:
        is_rare = self.fit.clusters[:-1] < min(FEW_CLUSTERS, self.clusters / 2)
        for marked, record in (
            (self.fit.streak > 0, "Never beaten or tied"),
            (self.fit.streak < 0, "Beaten every time"),
            (is_rare & (self.fit.streak == 0), "Judged mostly on a few prompts"),
        ):
            if names := [self.names[model] for model in np.flatnonzero(marked)]:
                message = (
                    f"{record}: {listed(names, 8)}. Such a rating is rough, so go by its interval. "
                    "Add battles on new prompts, against models of about the same strength."
                )
                yield caution("few-battles", message, models=names)
