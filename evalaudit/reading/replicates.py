"""Tables with no examples: one score for each training run, or each cross-validation fold."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from evalaudit.arrays import Floats, Ints
from evalaudit.cautions import Caution, caution
from evalaudit.errors import InputError, first_few, quote
from evalaudit.io import values
from evalaudit.metrics.base import Task
from evalaudit.metrics.scores import Mean
from evalaudit.options import Options
from evalaudit.reading import choice
from evalaudit.reading.answers import score_scale
from evalaudit.reading.members import Member
from evalaudit.reading.run_tables import check_repeats

_ROLES = ("run", "sample", "fold")


def _cells(member: Member) -> tuple[Ints, dict[str, list[str]]]:
    """Each row's place in the order of run, repeat and fold; and the labels of each of those."""
    cell, labels = np.zeros(member.table.rows, np.intp), {}
    for role in _ROLES:
        if grouping := member.grouping(role):
            cell, labels[role] = cell * len(grouping[1]) + grouping[0], grouping[1]
    return cell, labels


def has_one_score_a_replicate(member: Member) -> bool:
    roles, log = member.roles, member.table.log
    if log is not None and not log.has_examples:
        return True
    has_examples = roles.has_own_ids and not (roles.flagged("run") or roles.flagged("fold"))
    if has_examples or roles.has("label") or not (roles.has("run") or roles.has("fold")):
        return False
    cell, labels = _cells(member.filtered())
    return bool(labels.keys() - {"sample"}) and len(np.unique(cell)) == len(cell)


class Replicates:
    """`folds` is their number in one repeat, or None for training runs."""

    def __init__(self, models: Sequence[Member], options: Options) -> None:
        options.refuse(
            [
                "by",
                "macro",
                "weight",
                "cluster",
                "per_class",
                "flips",
                "method",
                "answers",
                "metadata",
                "threshold",
                "holdout",
            ],
            "with one score a run or fold, which has no examples",
        )
        models = [member.filtered() for member in models]
        check_repeats(models)
        self.options, self.models = options, models
        self.names = [member.name for member in models]
        columns = [
            (member, member.roles.need("score", "a table of runs or folds")) for member in models
        ]
        if set(options.metric) - {"mean", "accuracy"}:
            raise InputError(
                "With one score a run or fold, the result is their mean. Leave out --metric, and "
                "name the column with --score."
            )
        higher = choice.direction(*columns[0], options)
        self.metric = Mean(Task(scale=score_scale(columns, options), higher_is_better=higher))
        self._columns = {"score": list(dict.fromkeys(column for _, column in columns))}
        cells = [_cells(member) for member in models]
        self.folds = len(cells[0][1]["fold"]) if "fold" in cells[0][1] else None
        self.scores: list[Floats] = []
        self._dropped = 0
        for (member, column), (cell, labels) in zip(columns, cells, strict=True):
            self._columns |= {role: [member.roles.need(role, "this")] for role in labels}
            if len(np.unique(cell)) < len(cell):
                raise InputError(
                    f"{member.name} does not have one score a run, as {self.names[0]} does. Give "
                    "both the same form."
                )
            if self.folds and (
                labels != cells[0][1] or len(cell) != np.prod([*map(len, labels.values())])
            ):
                raise InputError(
                    f"{member.name} lacks some folds or repeats. Every model needs a score on each."
                )
            self.scores.append(self._scores(member, column)[np.argsort(cell)])
        if not self.folds:
            self.scores = [scores[~np.isnan(scores)] for scores in self.scores]

    def _scores(self, member: Member, column: str) -> Floats:
        scores = values.numbers(member.table, column)
        if (blank := np.isnan(scores)).any():
            if self.folds or self.options.missing != "drop" or blank.all():
                remedy = "Fill it in" if self.folds else "Fill it in, or use --missing drop"
                raise member.table.error(
                    int(blank.argmax()),
                    f"the score in column {quote(column)} is blank or not finite. {remedy}.",
                )
            self._dropped += int(blank.sum())
        return scores

    @property
    def has_gaps(self) -> bool:
        return bool(self._dropped)

    def columns(self) -> dict[str, list[str]]:
        return self._columns

    def remarks(self) -> list[str]:
        own = f"one score a {'fold' if self.folds else 'training run'}"
        return [own, *(remark for member in self.models for remark in member.table.remarks)]

    def cautions(self) -> list[Caution]:
        found = [c for member in self.models for c in member.table.cautions]
        if self._dropped:
            message = (
                f"Runs with no score ({self._dropped}) were left out. A run that fails is seldom a "
                "typical one."
            )
            found.append(caution("missing-data", message, missing=self._dropped))
        if self.folds:
            five_by_two = self.folds == 2 and len(self.scores[0]) == 10 and len(self.names) > 1
            method = "Dietterich's 5x2cv t-test" if five_by_two else "the Nadeau-Bengio correction"
            message = (
                "Folds share training data, so their spread over the root of their number is not "
                f"a standard error. This uses {method}, which allows for that but has no "
                "guarantee. Confirm a close result on a held-out set."
            )
            return [*found, caution("cross-validation", message, folds=self.folds)]
        message = (
            f"With one score a run ({first_few(self._columns['score'])}), the interval covers "
            "training randomness on this one test set. Give per-example predictions to cover the "
            "choice of examples too."
        )
        return [*found, caution("no-example-data", message)]
