"""What the checks share: the test set, its scores if it has any, and the sets beside it."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from evalaudit.analyses.evidence import ExampleEvidence, example_evidence
from evalaudit.arrays import Ints, Mask
from evalaudit.errors import InputError
from evalaudit.io import arrow
from evalaudit.reading.aligned import Groups
from evalaudit.reading.dataset import Dataset, find_clusters
from evalaudit.reading.labels import Labels
from evalaudit.reading.loading import Loaded
from evalaudit.reading.members import Member, side_member
from evalaudit.reading.overlap import example_texts
from evalaudit.reading.roles import ANSWER_ROLES
from evalaudit.results.types import Check, Model, Status

# Three checks rest on a test, and together they may raise a false alarm 5% of the time.
FALSE_ALARM_SHARE = 0.28


def has_answers(member: Member) -> bool:
    roles = member.roles
    return any(map(roles.has, ANSWER_ROLES)) or bool(roles.class_probabilities)


def skipped(name: str, need: str) -> Check:
    return Check(name, "skipped", f"Needs {need}.", {}, [])


class Audit:
    def __init__(self, loaded: Loaded) -> None:
        self.loaded, self.options = loaded, loaded.options
        self.alpha = (1 - self.options.confidence) * FALSE_ALARM_SHARE
        self.aligned = loaded.align()
        self.member = self.aligned.models[0].member
        flagged = self.options.metric or any(map(self.member.roles.flagged, ANSWER_ROLES))
        self.dataset: Dataset | None = None
        self.evidence: ExampleEvidence | None = None
        if flagged or loaded.key or has_answers(self.member):
            self.dataset = Dataset(self.aligned, loaded.chosen)
            self.evidence, *others = example_evidence(self.dataset)
            if others:
                raise InputError(
                    "check shows each fault's effect on one metric. Give one --metric."
                )
        self.labels = self.dataset.labels if self.dataset else Labels(self.aligned)
        self.clusters: Groups | None = (
            self.dataset.clusters if self.dataset else find_clusters(self.aligned)
        )
        self.texts = example_texts(self.aligned)
        self.train, self.target = (self._beside(name) for name in ("train", "target"))

    def _beside(self, option: str) -> Member | None:
        member = side_member(self.loaded.reader.read_option(option), self.options)
        if member is not None and member.keep is not None and not member.keep.any():
            raise InputError(f"No row of {member.table.name} passes --where. Loosen it.")
        return member and member.filtered()

    @cached_property
    def classes(self) -> Ints | None:
        return self.labels.codes if self.labels.exist and self.labels.kind == "classes" else None

    def clusters_of(self, other: Member) -> arrow.Column | None:
        """Another set's cluster column, where it has one."""
        name = self.clusters and other.table.find(self.clusters.column)
        return other.table.text(name) if name else None

    def scores(self, evidence: ExampleEvidence | None, label: str) -> list[Model]:
        """Every model's score on part of the data, under a name for that part."""
        models = [] if evidence is None else evidence.models()
        return [replace(m, name=f"{m.name}: {label}" if len(models) > 1 else label) for m in models]

    def with_and_without(self, marked: Mask, label: str) -> list[Model]:
        evidence = self.evidence
        if evidence is None or not marked.any() or marked[evidence.examples].all():
            return []
        parts = {"all": evidence, "clean": evidence.subset(~marked), label: evidence.subset(marked)}
        return [score for name, part in parts.items() for score in self.scores(part, name)]

    def effect(self, scores: list[Model], condition: str = "Without them") -> str:
        """A sentence on the first model's score: on all the data, and on the second part."""
        if self.evidence is None or len(scores) <= len(self.evidence.names):
            return ""
        units, whole, part = self.evidence.units, scores[0], scores[len(self.evidence.names)]
        moved = units.score_with_interval(part.estimate, part.low, part.high)
        return (
            f" {condition}, {units.name} is {moved}, against "
            f"{units.score(whole.estimate, units.digits(part.estimate, part.low, part.high))} "
            "overall."
        )

    def graded(self, p: float, is_material: bool) -> Status:
        """A real change that is too small to matter is only a note."""
        return "ok" if p >= self.alpha else "problem" if is_material else "note"
