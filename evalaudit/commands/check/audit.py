"""What the checks share: the test set, its scores if it has any, and how to word a finding."""

from __future__ import annotations

from dataclasses import replace

from evalaudit.arrays import Mask
from evalaudit.errors import InputError
from evalaudit.inference.example_evidence import ExampleEvidence
from evalaudit.inference.study import ExampleStudy
from evalaudit.reading.test_sets import TestSet
from evalaudit.results.types import Check, CheckName, Model, Status
from evalaudit.settings.analysis import Checking, Inference
from evalaudit.settings.data import Columns

# Three checks rest on a test, and together they may raise a false alarm 5% of the time.
FALSE_ALARM_SHARE = 0.28


def skipped(name: CheckName, need: str) -> Check:
    return Check(name, "skipped", f"Needs {need}.", {}, [])


class Audit:
    def __init__(
        self, test: TestSet, asked: Columns, checking: Checking, inference: Inference
    ) -> None:
        self.test, self.by, self.corpus = test, asked.by, checking.corpus
        self.alpha = (1 - inference.confidence) * FALSE_ALARM_SHARE
        self.evidence: ExampleEvidence | None = None
        if test.assembly is not None:
            self.evidence, *others = ExampleStudy(test.assembly.data, inference).evidence
            if others:
                raise InputError(
                    "check shows each fault's effect on one metric. Give one --metric."
                )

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
