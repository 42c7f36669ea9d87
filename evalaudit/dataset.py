"""An evaluation as plain arrays: its examples, and each model's draws, runs and answers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, Ints, Mask, marks
from evalaudit.metrics.base import Metric
from evalaudit.settings.data import Missing
from evalaudit.stats.bradley_terry import Judgments
from evalaudit.stats.labelling import corrected_verdicts
from evalaudit.stats.sample import Sample

Rows = Ints | slice


class Groups(NamedTuple):
    """A group for each example, numbered in the order of `names`.

    `is_plain` is whether the user, or the column's own name, says that it is a grouping.
    """

    column: str
    codes: Ints
    names: Sequence[str]
    is_plain: bool = True


class Order(NamedTuple):
    """Each example's place among the distinct times. Without a `column`, the rows give it."""

    column: str | None
    codes: Ints


class ModelRows(NamedTuple):
    """One model's rows: the `example` that each is a draw of, and the rows of each training run.

    `planned` is how many draws each example should have in a run. `possible` is how many it may
    have had, where the counts are uneven and nothing shows whether any draw is absent.
    `has_every_example` is true where each run is already known to have a row for each.
    """

    name: str
    example: Ints
    runs: Sequence[Rows] = (slice(None),)
    planned: Ints | int = 1
    possible: Ints | int | None = None
    has_every_example: bool = False

    def draws(self, run: Rows, n: int, usable: Mask | None = None) -> Ints:
        """How many draws each example has in a run."""
        example = self.example[run]
        return np.bincount(example if usable is None else example[usable[run]], minlength=n)


class Responses(NamedTuple):
    """For one metric: what each model gave on each row, the blank rows, and each truth.

    `scope` marks the examples that the metric covers, where others belong to other metrics.
    """

    metric: Metric
    given: list[NDArray[Any]]
    blank: list[Mask]
    truth: NDArray[Any] | None = None
    scope: Mask | None = None


class Written(Protocol):
    """The examples as they were written, to show to people."""

    def ids(self, examples: Ints) -> list[str]: ...

    def first_by_id(self, examples: Ints, most: int) -> Ints:
        """The places of the `most` of these that come first by id."""

    def answers(self, model: int, baseline: int, examples: Ints) -> Mapping[str, list[str]]:
        """The label and both models' answers, where there are any."""


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """Models on one set of examples.

    Attributes:
        responses: What each metric to report is computed from.
        missing: Whether absent scores count as the worst, or their examples are left out.
        crossed: Further clusters, which cut across `clusters`.
        order: The examples' order in time, where it is known.
        may_be_ordered: Whether nothing yet speaks for or against the rows being in time order.
        by: The groups that are to have results of their own.
        by_class: The predicted classes, where those groups are the true classes.
        per_class: Whether each class is to have its own precision, recall and F1.
        classes: Each example's true class, where that is plain.
        groupings: Unused columns whose groups the examples might depend on.
        label_bias: Why people's labels are no random draw, where they plainly are not.
        is_filtered: Whether the user selected some of the examples.
    """

    sample: Sample
    models: Sequence[ModelRows]
    responses: Sequence[Responses]
    written: Written
    missing: Missing | None = None
    clusters: Groups | None = None
    crossed: Sequence[Groups] = ()
    order: Order | None = None
    may_be_ordered: bool = False
    by: Groups | None = None
    by_class: Responses | None = None
    per_class: bool = False
    classes: Groups | None = None
    groupings: Sequence[Groups] = ()
    is_filtered: bool = False
    label_bias: str | None = None

    @property
    def n(self) -> int:
        return self.sample.n

    @property
    def names(self) -> list[str]:
        return [model.name for model in self.models]

    @property
    def cluster_columns(self) -> list[str]:
        return [groups.column for groups in filter(None, [self.clusters, *self.crossed])]

    @cached_property
    def gaps(self) -> Gaps:
        return Gaps(self.n, self.models, self.responses)

    @cached_property
    def kept(self) -> Ints:
        """The examples that count: all, less any that are dropped or have no weight."""
        kept = np.ones(self.n, bool) if self.sample.weight is None else self.sample.weight > 0
        scopes = [own.scope for own in self.responses if own.scope is not None]
        if len(scopes) == len(self.responses):
            kept &= np.any(scopes, axis=0)
        if self.gaps.exist and self.missing == "drop":
            for model, blank in zip(self.models, self.gaps.blank, strict=True):
                for run in model.runs:
                    kept &= model.draws(run, self.n, ~blank) > 0
        return np.arange(self.n, dtype=np.int32) if kept.all() else np.flatnonzero(kept)

    @cached_property
    def is_partial(self) -> bool:
        """Whether any score is missing, or may be."""
        return self.gaps.exist or any(model.possible is not None for model in self.models)


class Gaps:
    """For each model, the `blank` rows and the `examples` with a draw that is blank or absent."""

    def __init__(self, n: int, models: Sequence[ModelRows], responses: Sequence[Responses]) -> None:
        by_model = zip(*(own.blank for own in responses), strict=True)
        self.blank: list[Mask] = [np.any(rows, axis=0) for rows in by_model]
        self.examples: list[Ints] = []
        for model, blank in zip(models, self.blank, strict=True):
            lacking, planned = marks(model.example[blank], n), np.maximum(model.planned, 1)
            for run in model.runs:
                if planned.max() > 1 or not model.has_every_example:
                    lacking |= model.draws(run, n) < planned
            self.examples.append(np.flatnonzero(lacking))
        self.exist = any(map(len, self.examples))


class Measure(NamedTuple):
    """One metric, and each model's scores in the order of its runs or folds."""

    metric: Metric
    scores: list[Floats]


class Replicates(NamedTuple):
    """One score a training run, or a fold. `folds` is their number in one repeat."""

    names: list[str]
    measures: Sequence[Measure]
    folds: int | None = None
    is_partial: bool = False


class Counts(NamedTuple):
    """For each model, how many examples it got right and how many it was given."""

    names: list[str]
    metric: Metric
    counts: list[tuple[int, int]]


class Battles(NamedTuple):
    """Verdicts on pairs of models. Each of the `groupings` gives every judgment's cluster.

    `human` has people's verdict on each judgment, or NaN, where they are to correct a judge's.
    """

    names: list[str]
    judgments: Judgments
    groupings: Sequence[Ints]
    is_partial: bool = False
    by: Groups | None = None
    human: Floats | None = None

    @property
    def to_fit(self) -> Judgments:
        """With labels, battles are weighted down, so that a virtual tie counts as a label."""
        if self.human is None:
            return self.judgments
        share = float(np.mean(~np.isnan(self.human)))
        score = corrected_verdicts(self.judgments.score, self.human)
        return self.judgments._replace(score=score, weight=self.judgments.weight * share)
