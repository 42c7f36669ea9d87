"""All the evidence in some data. Each kind of study knows what it can add to a report."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import replace

from evalaudit.cautions import Caution, caution
from evalaudit.dataset import Battles, Counts, Dataset, Replicates, Responses
from evalaudit.errors import InputError, flag
from evalaudit.inference import diagnostics, flips
from evalaudit.inference.battle_evidence import BattleEvidence
from evalaudit.inference.battle_groups import rated_groups
from evalaudit.inference.comparisons import Matches, compare_pairs, family_of, pairs_of
from evalaudit.inference.count_evidence import CountEvidence
from evalaudit.inference.evidence import Evidence, ReplicateEvidence
from evalaudit.inference.example_evidence import ExampleEvidence, evidence_of
from evalaudit.inference.group_gaps import group_gaps
from evalaudit.inference.groups import Grouped, Margins, group_results
from evalaudit.inference.hidden_clusters import hidden_clustering
from evalaudit.inference.judged_evidence import JudgedEvidence
from evalaudit.inference.scoring import Fill
from evalaudit.inference.time_order import time_order
from evalaudit.metrics.base import Metric
from evalaudit.metrics.judged import Corrected
from evalaudit.results.types import BrokenExample, Comparison, Figures, Gap
from evalaudit.settings.analysis import Inference, Margin


class Study(ABC):
    """`evidence` has an entry for each metric. `is_partial` is whether any score is missing."""

    evidence: Sequence[Evidence]
    is_partial: bool
    veto: str | None = None  # why no gate may pass

    @property
    def metrics(self) -> list[Metric]:
        return [evidence.metric for evidence in self.evidence]

    def group_gaps(self) -> list[Gap]:
        """How far apart each model's scores in the groups are."""
        return []

    def compare(
        self, place: int, matches: Matches, margin: Margin | None, families: int = 1
    ) -> list[Comparison]:
        """Each candidate against its baseline in one metric, and what would settle a doubt."""
        evidence = self.evidence[place]
        family = family_of(evidence, matches, families)
        z, results = family.critical(evidence.alpha), []
        found = compare_pairs(pairs_of(evidence, matches), family, margin)
        for (model, baseline), result in zip(matches, found, strict=True):
            if result.verdict == "inconclusive":
                bar = 0 if result.estimate else -(result.margin or 0)
                needed = evidence.examples_to_settle(model, baseline, bar, z)
                result = replace(result, examples_needed=needed)
            results.append(replace(result, first_broken=self._first_broken(place, model, baseline)))
        return results

    def _first_broken(self, place: int, model: int, baseline: int) -> list[BrokenExample] | None:
        return None

    def worst_case(self, place: int, baselines: Collection[int]) -> Evidence | None:
        """With what is missing scored best for the baselines, and worst for the others."""
        return None

    @property
    def has_groups(self) -> bool:
        return False

    @property
    def is_in_time_order(self) -> bool:
        return False

    def groups(
        self, matches: Matches = (), margins: Margins | None = None, is_one_family: bool = False
    ) -> Grouped:
        return Grouped([], [], [])

    @abstractmethod
    def flips(self, matches: Matches) -> list[Figures]:
        """A row for each example that a candidate fixed or broke."""

    @abstractmethod
    def diagnose(
        self, matches: Matches = (), models: Sequence[int] | None = None, lists_flips: bool = False
    ) -> list[Caution]:
        """`models` limits the warnings about single models to some of them."""


def _kind(responses: Responses) -> type[ExampleEvidence]:
    return JudgedEvidence if isinstance(responses.metric, Corrected) else ExampleEvidence


class ExampleStudy(Study):
    evidence: Sequence[ExampleEvidence]

    def __init__(self, dataset: Dataset, inference: Inference) -> None:
        self.dataset, self.inference, self.is_partial = dataset, inference, dataset.is_partial
        self.evidence = [
            evidence_of(dataset, own, inference, _kind(own)) for own in dataset.responses
        ]
        self.veto = dataset.label_bias

    def _first_broken(self, place: int, model: int, baseline: int) -> list[BrokenExample] | None:
        return flips.first_broken(self.dataset.written, self.evidence[place], model, baseline)

    def worst_case(self, place: int, baselines: Collection[int]) -> Evidence | None:
        if not self.is_partial:
            return None
        models = range(len(self.dataset.models))
        fills: list[Fill] = ["best" if model in baselines else "worst" for model in models]
        return type(self.evidence[place]).of(
            self.dataset, self.dataset.responses[place], self.inference, fills
        )

    @property
    def has_groups(self) -> bool:
        return self.dataset.by is not None

    @property
    def is_in_time_order(self) -> bool:
        return self.dataset.order is not None

    def groups(
        self, matches: Matches = (), margins: Margins | None = None, is_one_family: bool = False
    ) -> Grouped:
        return group_results(self.dataset, self.evidence, matches, margins or {}, is_one_family)

    def group_gaps(self) -> list[Gap]:
        return [gap for evidence in self.evidence for gap in group_gaps(self.dataset, evidence)]

    def flips(self, matches: Matches) -> list[Figures]:
        return flips.all_flips(self.dataset.written, self.evidence, matches)

    def diagnose(
        self, matches: Matches = (), models: Sequence[int] | None = None, lists_flips: bool = False
    ) -> list[Caution]:
        dataset, found = self.dataset, list[Caution]()
        if self.veto:
            found.append(caution("labels-not-random", self.veto))
        shown = range(len(dataset.models)) if models is None else models
        for evidence in self.evidence:
            found += diagnostics.of_estimates(evidence, shown, matches)
            found += diagnostics.of_examples(dataset, evidence, shown, matches, lists_flips)
            if evidence is self.evidence[0]:
                contrasts = [*matches[:3], *((model, None) for model in shown[:2])]
                found += hidden_clustering(dataset, evidence, contrasts)
                found += time_order(dataset, evidence, contrasts)
        return found


class SummaryStudy(Study):
    """From figures that have no examples behind them. `source` says what they are."""

    def __init__(self, evidence: Sequence[Evidence], source: str, is_partial: bool = False) -> None:
        self.evidence, self.is_partial = evidence, is_partial
        self._lack = f"with {source}, which has no examples"
        evidence[0].inference.refuse(["method"], self._lack)

    def flips(self, matches: Matches) -> list[Figures]:
        raise InputError(f"{flag('flips')} cannot be used {self._lack}.")

    def diagnose(
        self, matches: Matches = (), models: Sequence[int] | None = None, lists_flips: bool = False
    ) -> list[Caution]:
        shown = range(len(self.evidence[0].names)) if models is None else models
        return [c for own in self.evidence for c in diagnostics.of_estimates(own, shown, matches)]


class BattleStudy(SummaryStudy):
    def __init__(self, data: Battles, inference: Inference) -> None:
        super().__init__([BattleEvidence(data, inference)], "a rating", data.is_partial)
        self.data, self.inference = data, inference

    def groups(
        self, matches: Matches = (), margins: Margins | None = None, is_one_family: bool = False
    ) -> Grouped:
        return rated_groups(self.data, self.inference)


def study_of(data: Dataset | Replicates | Counts | Battles, inference: Inference) -> Study:
    if isinstance(data, Dataset):
        return ExampleStudy(data, inference)
    if isinstance(data, Battles):
        return BattleStudy(data, inference)
    if isinstance(data, Counts):
        return SummaryStudy([CountEvidence(data, inference)], "a count")
    evidence = [ReplicateEvidence(data, own, inference) for own in data.measures]
    return SummaryStudy(evidence, "one score per run or fold", data.is_partial)
