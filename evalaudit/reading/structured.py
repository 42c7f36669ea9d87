"""The metric that answers in lists call for, and those answers in the form that it needs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from evalaudit.arrays import is_binary
from evalaudit.dataset import Responses
from evalaudit.errors import Doubt, InputError, counted, first_few, quote, reading
from evalaudit.io import arrow
from evalaudit.metrics import sets
from evalaudit.metrics.base import Metric, Task
from evalaudit.metrics.ranking import Lists, Rankings
from evalaudit.metrics.registry import Choice, find_metric
from evalaudit.metrics.scores import Accuracy
from evalaudit.reading import label_checks, names
from evalaudit.reading.label_sets import SetReader, Sets, read_spans
from evalaudit.reading.labels import Labels
from evalaudit.reading.listed import LABEL_SEPARATORS, Listed

# What the usual names mean where an example has several labels.
_OF_SETS: dict[str, type[Metric]] = {
    "accuracy": sets.ExactMatch,
    "micro-f1": sets.MicroF1,
    "macro-f1": sets.MacroF1,
    "auc": sets.MacroAuc,
}
_POOLED: dict[str, tuple[type[Metric], type[Metric]]] = {
    "precision": (sets.MicroPrecision, sets.SpanPrecision),
    "recall": (sets.MicroRecall, sets.SpanRecall),
    "f1": (sets.MicroF1, sets.SpanF1),
}
NEEDS = ("sets", "spans", "label-scores")


def default_metric(labels: Labels, is_graded: bool) -> str | None:
    """For labels that are lists. Others have None."""
    if not labels.exist or labels.scoring.match == "exact":
        return None
    answers = labels.listed
    member = answers.models[0]
    if is_graded and not (member.roles.has("prediction") and labels.are_plainly_named):
        return None
    if not labels.holders:
        return None
    if (answers.form == "single" and not labels.asked.prediction) or not (
        column := answers.column(member)
    ):
        return None
    if names.is_retrieved(column):
        return "ndcg@10"
    if answers.form == "accepted" and not is_graded:
        raise Doubt(
            "metric",
            f"{labels.holders[0].member.table.name} has a list of answers for each example, and "
            f"{member.name} gives one.",
            [
                reading("it must be one of them", metric=["exact-match"]),
                reading("it earns credit for the words that it shares", metric=["token-f1"]),
                reading("they are translations", metric=["chrf"]),
                label_checks.AS_WRITTEN,
            ],
            is_fault=True,
        )
    if answers.form != "sets":
        return "span-f1" if answers.form == "tags" else None
    head, _ = Listed.of(member.table.text(column)[: label_checks.ROWS_SAMPLED], LABEL_SEPARATORS)
    matrix = head.matrix()
    has_scores = matrix is not None and not is_binary(matrix[~np.isnan(matrix)])
    return "macro-auc" if has_scores and labels.scoring.threshold is None else "micro-f1"


class StructuredReader:
    """It adds to the `remarks`. `per_class` is whether each class is to have its own figures."""

    def __init__(self, labels: Labels, remarks: list[str], per_class: bool) -> None:
        self.labels, self.remarks, self.per_class = labels, remarks, per_class
        self.answers = labels.listed

    def read(self, chosen: Choice) -> Responses | None:
        """None where the answers are to be read as single ones."""
        needs, form = chosen.kind.needs, self.answers.form
        if needs == "ranking":
            return self._rankings(chosen)
        is_as_written = self.labels.scoring.match == "exact"
        is_exact = chosen.kind is sets.ExactMatch
        if form == "accepted" and not is_as_written and chosen.name == "accuracy":
            return self._any_accepted(chosen)
        if is_exact and form in ("accepted", "single"):
            return self._any_accepted(chosen)
        if needs == "sets" and form == "single":
            return None
        if needs not in NEEDS:
            is_micro = chosen.name == "micro-f1" and form != "single"
            if not is_micro and (is_as_written or form not in ("sets", "tags")):
                return None
            if chosen.function is not None:
                return None
        return self._responses(chosen.kind if needs in NEEDS else self._meant_by(chosen.name))

    def _meant_by(self, name: str) -> type[Metric]:
        is_tags = self.answers.form == "tags"
        is_by_label = self.per_class or self.labels.scoring.positive is not None
        if name == "specificity" and is_by_label and not is_tags:
            return sets.MicroSpecificity
        if name in _POOLED:
            if is_tags or is_by_label:
                return _POOLED[name][is_tags]
            raise Doubt(
                "average",
                f"An example has several labels, so {name} needs an average over them.",
                [
                    reading(meaning, metric=self._averaged(way))
                    for way, meaning in (
                        ("micro", "every decision counts equally"),
                        ("macro", "every label counts equally"),
                    )
                ],
            )
        if name not in _OF_SETS or (is_tags and name in ("accuracy", "auc")):
            offered = (
                "span-f1, span-precision, span-recall, macro-f1, or exact-match for whole sentences"
                if is_tags
                else "exact-match, or precision, recall, f1 or auc with micro- or macro- before it"
            )
            holder, kind = (
                self.labels.holders[0],
                label_checks.TAGS if is_tags else "sets of labels",
            )
            raise Doubt(
                "lists",
                f"{holder.member.table.name}: the column {quote(holder.column)} holds {kind}, and "
                f"{name} takes one answer for an example. Use {offered}.",
                [
                    reading(
                        "that is how to score them", metric=["span-f1" if is_tags else "micro-f1"]
                    ),
                    label_checks.AS_WRITTEN,
                ],
                is_fault=True,
            )
        return _OF_SETS[name]

    def _averaged(self, way: str) -> list[Any]:
        asked = ((one, find_metric(one).name) for one in self.labels.scoring.metrics)
        return [f"{way}-{name}" if name in _POOLED else one for one, name in asked]

    @cached_property
    def _reader(self) -> SetReader:
        return SetReader(self.answers)

    @cached_property
    def _spans(self) -> Sets:
        self.remarks.append("a sentence is an example, and spans are found as conlleval finds them")
        return read_spans(self.answers)

    @cached_property
    def _sets(self) -> Sets:
        found = self._reader.sets()
        listed = f"{counted(len(found.names), 'label')} ({first_few(found.names, 8)})"
        self.remarks.append(f"each answer is a set from {listed}")
        if (threshold := self.labels.scoring.threshold) is not None:
            self.remarks.append(f"a label is given from a score of {threshold:g}")
        return found

    def _responses(self, kind: type[Metric]) -> Responses:
        is_spans = kind.needs == "spans" or self.answers.form == "tags"
        if kind.needs == "label-scores":
            found, is_spans = self._reader.scores(), False
            counts = np.ptp(found.truth, axis=0)
        else:
            found = self._spans if is_spans else self._sets
            true = found.truth[found.truth >= 0] % len(found.names)
            counts = np.bincount(true, minlength=len(found.names))
        if kind.name.startswith("macro") and not counts.all():
            absent = first_few(found.names[code] for code in np.flatnonzero(counts == 0).tolist())
            self.remarks.append(f"{kind.name} leaves out what it cannot score: {absent}")
        positive = self._positive(kind, found)
        task = Task(len(found.names), positive, higher_is_better=True)
        metric = kind(task._replace(class_names=found.names, repeats_classes=is_spans))
        if positive is not None:
            metric.name = metric.name.removeprefix("micro-")
        return Responses(metric, list(found.given), found.blank, found.truth)

    def _positive(self, kind: type[Metric], found: Sets) -> int | None:
        wanted, spell = self.labels.scoring.positive, self.labels.spell
        if wanted is None:
            return None
        if not issubclass(kind, sets.Pooled):
            raise InputError(
                f"--positive picks one label for precision, recall or f1, and not for {kind.name}. "
                "Use --per-class."
            )
        places = [code for code, name in enumerate(found.names) if spell(name) == spell(wanted)]
        if not places:
            raise InputError(
                f"--positive {quote(wanted)} is not among the labels: {first_few(found.names, 20)}."
            )
        self.remarks.append(f"only {quote(found.names[places[0]])} is scored")
        return places[0]

    def by_class(self, overall: Sequence[Responses]) -> Responses | None:
        """What each label's own figures come from, where answers are lists."""
        found = [own for own in overall if own.metric.task.class_names]
        if not found:
            return None
        own = next((own for own in found if own.metric.needs != "label-scores"), found[0])
        kind = sets.MacroAuc if own.metric.needs == "label-scores" else sets.MacroF1
        return own._replace(metric=kind(own.metric.task._replace(positive=None)))

    def _any_accepted(self, chosen: Choice) -> Responses:
        spell, given = self.labels.spell, []
        accepted = [set(map(spell, own)) for own in self.answers.references()]
        for member, example in self.labels.aligned.models:
            answers = member.table.text(self.labels.need_prediction(member)).to_pylist()
            pairs = zip(answers, example.tolist(), strict=True)
            given.append(np.array([spell(answer) in accepted[own] for answer, own in pairs], float))
        if self.answers.form == "accepted":
            self.remarks.append("an answer is right if it matches any that is listed")
        metric = Accuracy(Task(higher_is_better=True))
        metric.name, metric.hides_classes = chosen.name, False
        return Responses(metric, list(given), [np.zeros(len(own), bool) for own in given])

    @cached_property
    def _ranked(self) -> tuple[Rankings, list[Listed]]:
        relevant, aligned = self.answers.truth(LABEL_SEPARATORS), self.labels.aligned
        if relevant.matrix() is not None and relevant.repeats().any():
            raise InputError("Ranking metrics need the ids of the relevant items, not 0s and 1s.")
        retrieved = [self.answers.given(m, LABEL_SEPARATORS) for m in self.answers.models]
        (own_ids, *their_ids), ids = arrow.encode([own.names for own in (relevant, *retrieved)])
        judged = np.unique(relevant.row.astype(np.int64) * len(ids) + own_ids[relevant.code])
        ranked = []
        for (member, example), own, codes in zip(aligned.models, retrieved, their_ids, strict=True):
            if len(own.code) and len(judged) and not np.isin(codes, own_ids).any():
                given, true = (first_few(one.names[:6].to_pylist()) for one in (own, relevant))
                raise InputError(
                    f"{member.table.name}: no retrieved id ({given}) is among the relevant ones "
                    f"({true}). Write them alike."
                )
            pairs = example[own.row].astype(np.int64) * len(ids) + codes[own.code]
            hits = np.flatnonzero(sets.is_among(pairs, judged))
            again = own._replace(row=own.row[hits], code=own.code[hits]).repeats()
            if again.any():
                self.remarks.append("an id that is retrieved twice counts only the first time")
            gains = np.bincount(hits[~again], minlength=len(pairs)).astype(float)
            ranked.append((Lists(own.row, gains, len(example)), example))
        ideal = Lists(judged // max(len(ids), 1), np.ones(len(judged)), aligned.n)
        return Rankings(ranked, ideal), retrieved

    def _rankings(self, chosen: Choice) -> Responses:
        rankings, retrieved = self._ranked
        ends = np.cumsum([len(own.blank) for own in retrieved])
        is_judged = rankings.ideal.total(rankings.ideal.relevance) > 0
        if not is_judged.any():
            raise InputError("No example has a relevant id, so there is nothing to retrieve.")
        if unjudged := int(np.sum(~is_judged)):
            self.remarks.append(f"{counted(unjudged, 'ranking')} with no relevant id left out")
        return Responses(
            chosen.build(Task(rankings=rankings)),
            list(np.split(np.arange(ends[-1]), ends[:-1])),
            [own.blank for own in retrieved],
            scope=is_judged if unjudged else None,
        )
