"""What `check` looks at: the test set, and the training, corpus and live data beside it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from evalaudit.arrays import Floats, Ints, Mask, first_places
from evalaudit.dataset import Dataset
from evalaudit.errors import InputError, counted
from evalaudit.io import arrow, values
from evalaudit.io.reader import Input
from evalaudit.reading.aligned import BLANK, Aligned
from evalaudit.reading.answer_metrics import is_probability
from evalaudit.reading.assembly import Assembly
from evalaudit.reading.groupings import find_clusters
from evalaudit.reading.labels import Labels
from evalaudit.reading.loading import Loaded
from evalaudit.reading.members import Member, side_member, split_models
from evalaudit.reading.overlap import Overlap, example_texts, shared_examples
from evalaudit.reading.roles import ANSWER_ROLES
from evalaudit.reading.times import find_order, is_row_order, moments_of
from evalaudit.reading.written import WrittenExamples
from evalaudit.settings.analysis import Checking


class Contamination(NamedTuple):
    """The examples that a corpus holds, those long enough to look for, and the corpus's size."""

    found: Mask
    searchable: Mask
    characters: int


class Kinds(NamedTuple):
    """The kind of each test example, and of each live one, numbered together."""

    tested: Ints
    live: Ints
    names: Sequence[str]


def _has_answers(member: Member) -> bool:
    roles = member.roles
    return any(map(roles.has, ANSWER_ROLES)) or bool(roles.class_probabilities)


class TestSet:
    """There is an `assembly` only if the test set has predictions or scores."""

    def __init__(self, loaded: Loaded, checking: Checking) -> None:
        self._loaded, self._aligned = loaded, loaded.align()
        self._member, self.example_of_row = self._aligned.models[0]
        self.n, self.written = self._aligned.n, WrittenExamples(self._aligned)
        flagged = loaded.scoring.metric or any(map(self._member.roles.flagged, ANSWER_ROLES))
        is_scored = flagged or loaded.key or _has_answers(self._member)
        self.assembly = loaded.assembled(self._aligned) if is_scored else None
        self.labels = (
            self.assembly.labels if self.assembly else Labels(self._aligned, loaded.scoring)
        )
        clusters = self.assembly.clusters if self.assembly else find_clusters(self._aligned)
        self.clusters = clusters.first
        self.time = (self.assembly.dated if self.assembly else find_order(self._aligned)).column
        self.cautions = self.assembly.cautions() if self.assembly else self._member.table.cautions
        self._texts = example_texts(self._aligned)
        self.text_column = self._texts and self._texts.column
        self._train = self._beside(checking.train, "train")
        self._target = self._beside(checking.target, "target")
        self.has_train, self.has_target = self._train is not None, self._target is not None

    def _beside(self, given: object, option: str) -> Member | None:
        member = side_member(self._loaded.reader.read_side(given, option), self._loaded.asked)
        if member is not None and member.keep is not None and not member.keep.any():
            raise InputError(f"No row of {member.table.name} passes --where. Loosen it.")
        return member and member.filtered()

    @cached_property
    def classes(self) -> Ints | None:
        return self.labels.codes if self.labels.exist and self.labels.kind == "classes" else None

    def _clusters_of(self, other: Member | None) -> arrow.Column | None:
        name = self.clusters and other and other.table.find(self.clusters.column)
        return other.table.text(name) if other and name else None

    def examples_in_training(self) -> Overlap:
        assert self._train is not None
        if self._loaded.asked.text:
            self._train.table.require(self._loaded.asked.text, "--text")
        return shared_examples(self._aligned, self._texts, self._train)

    def clusters_in_training(self) -> Mask | None:
        """For each cluster, whether the training set has it too."""
        if self.clusters is None or (theirs := self._clusters_of(self._train)) is None:
            return None
        return arrow.is_in(arrow.strings(list(self.clusters.names)), arrow.composed(theirs))

    def training_data(self) -> Dataset | None:
        """The first model and its metric on the training set, which need not have every column."""
        train, loaded = self._train, self._loaded
        if train is None or self.assembly is None or not _has_answers(train):
            return None
        optional = ("weight", "macro", "run", "sample", "fold", "model", "time")
        absent = [
            role for role in optional if not train.table.find(getattr(loaded.asked, role) or "")
        ]
        asked = replace(
            loaded.asked.without(absent),
            id=loaded.asked.id if train.roles.ids else (),
            cluster=tuple(filter(train.table.find, loaded.asked.cluster)),
            repeats=True,
            by=None,
            where=(),
            ignore=(),
        )
        models = split_models([Input(None)], [train.table], asked)
        own = [model for model in models if model.name == self._member.name] or models[:1]
        chosen = [self.assembly.requests[0].choice]
        design = replace(loaded.design, uneven=True)
        return Assembly(
            Aligned(own, None, None, asked), chosen, loaded.scoring, design, "check"
        ).data

    def search(self, paths: Sequence[str]) -> Contamination:
        """The corpus is read only if some example is long enough to look for."""
        from evalaudit.io import corpus

        assert self._texts is not None
        index = corpus.Index(self._texts.written.to_pylist())
        characters = corpus.scan(paths, index) if index.searchable.any() else 0
        return Contamination(index.matched(), index.searchable, characters)

    def text_codes(self) -> tuple[Ints, Mask]:
        """A code that is equal for equal texts, and which examples have no text."""
        assert self._texts is not None
        return arrow.encode([self._texts.plain])[0][0], arrow.is_blank(self._texts.plain)

    def times(self) -> tuple[Floats, Sequence[str]]:
        """The time of each of the first model's rows, as a number and as written."""
        assert self.time is not None
        example = self.example_of_row
        if is_row_order(self._aligned, self.time):
            rows = first_places(example, self.n)[example]
            return rows.astype(float), arrow.Texts(arrow.as_text(arrow.from_numpy(rows + 1)))
        holder = self._aligned.holders(self.time)[0]
        moments, written = moments_of(holder), holder.text
        if holder.member is self._member:
            return moments, arrow.Texts(written)
        rows = first_places(holder.example, self.n)[example]
        return moments[rows], arrow.Texts(arrow.take(written, rows))

    def live_clusters(self) -> Ints | None:
        column = self._clusters_of(self._target)
        return None if column is None else arrow.encode([column])[0][0]

    def groups(self, by: str) -> tuple[str, Kinds]:
        """The column's own name, and its groups in both sets."""
        assert self._target is not None
        holders, table = self._aligned.holders(by, "--by"), self._target.table
        groups = self._aligned.groups(holders, "--by group", allow_blank=True)
        written = pc.replace_substring_regex(table.text(table.require(by, "--by")), "^$", BLANK)
        (own, live), names = arrow.encode_sorted([arrow.strings(list(groups.names)), written])
        return groups.column, Kinds(own[groups.codes], live, names.to_pylist())

    def answers(self) -> Kinds | None:
        """The first model's answer on each of its rows, and on live data, if both have any."""
        assert self._target is not None
        tested = self._answers(self._member, self.labels.prediction_column(self._member))
        live = self._answers(self._target, self._target.roles.one("prediction"))
        if tested is None or live is None:
            return None
        (by_row, live_answer), names, _ = values.classes([tested, live])
        return Kinds(by_row, live_answer, names)

    def _answers(self, member: Member, column: str | None) -> arrow.Column | None:
        """Any fixed rule will do, so a probability is cut in two."""
        if column is not None and not is_probability(member, column):
            return member.table.text(column)
        if (column := column or member.roles.one("probability")) is None:
            return None
        threshold, probability = (
            self._loaded.scoring.threshold,
            values.numbers(member.table, column),
        )
        called = probability >= (0.5 if threshold is None else threshold)
        return arrow.take(arrow.strings(["0", "1", ""]), np.where(np.isnan(probability), 2, called))

    def blank_live_answers(self, blank: Mask) -> InputError:
        assert self._target is not None
        return self._target.table.error(
            int(blank.argmax()),
            f"the prediction is blank ({counted(int(blank.sum()), 'row')} in all), so the live "
            "class mix is unknown. Fill in or remove such rows.",
        )
