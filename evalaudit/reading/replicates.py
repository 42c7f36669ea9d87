"""Tables with no examples: one score for each training run, or each cross-validation fold."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from evalaudit.arrays import Ints
from evalaudit.cautions import Caution, caution
from evalaudit.dataset import Measure, Replicates
from evalaudit.errors import Doubt, InputError, first_few, quote, reading
from evalaudit.io.table import key
from evalaudit.metrics.registry import Choice
from evalaudit.metrics.scores import Accuracy, Mean
from evalaudit.reading import choice
from evalaudit.reading.answers import graded
from evalaudit.reading.grades import Grades
from evalaudit.reading.members import Member
from evalaudit.reading.names import RIGHT_OR_WRONG
from evalaudit.reading.run_tables import check_repeats
from evalaudit.reading.selection import Needs
from evalaudit.settings.data import Design, Scoring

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


def check_no_run_is_absent(models: Sequence[Member]) -> None:
    """For a gate: seeds that another model has, and this one skips, may be its failures."""
    runs = [found[1] if (found := member.filtered().grouping("run")) else [] for member in models]
    for member, own in zip(models, runs, strict=True):
        for other in runs:
            if own and set(own) < set(other) and own != other[: len(own)]:
                raise Doubt(
                    "runs",
                    f"{member.name} lacks runs that another model has "
                    f"({first_few(run for run in other if run not in own)}). A gate must see the "
                    "runs that went badly too.",
                    [reading("the numbers of runs differ by design", uneven=True)],
                )


NEEDS_EXAMPLES = "with one score per run or fold, which has no examples"


class ReplicateTable:
    """`data` has the scores. `only_one` names a command that answers for a single metric."""

    def __init__(
        self,
        models: Sequence[Member],
        chosen: Sequence[Choice],
        scoring: Scoring,
        design: Design,
        only_one: str | None,
        needs: Needs,
    ) -> None:
        for settings in (models[0].roles.asked, design, scoring):
            names = ["by", "macro", "weight", "cluster", "time", "per_class", "threshold"]
            settings.refuse(names, NEEDS_EXAMPLES)
        models = [member.filtered() for member in models]
        check_repeats(models)
        self.scoring, self.design, self.models = scoring, design, models
        self.names = [member.name for member in models]
        if {one.kind for one in chosen} - {Mean, Accuracy}:
            raise InputError(
                "With one score per run or fold, the result is their mean. Leave out --metric, "
                "and name the column with --score."
            )
        cells = [_cells(member) for member in models]
        self.folds = len(cells[0][1]["fold"]) if "fold" in cells[0][1] else None
        self._grades, self._columns = (
            Grades(models, scoring, needs._replace(spending=False)),
            dict[str, list[str]](score=[]),
        )
        for member, (cell, labels) in zip(models, cells, strict=True):
            self._columns |= {role: [member.roles.need(role, "this")] for role in labels}
            if len(np.unique(cell)) < len(cell):
                raise InputError(
                    f"{member.name} does not have one score per run, as {self.names[0]} does. Give "
                    "both the same form."
                )
            if self.folds and (
                labels != cells[0][1] or len(cell) != np.prod([*map(len, labels.values())])
            ):
                raise InputError(
                    f"{member.name} lacks some folds or repeats. Every model needs a score on each."
                )
        self._blank = [np.zeros(member.table.rows, bool) for member in models]
        orders = [np.argsort(cell) for cell, _ in cells]
        requests = choice.requests_for(
            [one for one in chosen if one.column], self._grades, None, only_one
        )
        if needs.each_grade_apart and not (chosen or self._grades.are_named or design.missing):
            requests = self._without_patchy(requests)
        measures = [self._measure(request, orders) for request in requests]
        self._dropped = sum(int(blank.sum()) for blank in self._blank)
        self.data = Replicates(self.names, measures, self.folds, bool(self._dropped))

    def _without_patchy(self, requests: list[choice.Request]) -> list[choice.Request]:
        """Beside a grade that every run has, one that only some have is not scored."""
        whole = [
            (request, grade)
            for request in requests
            if (grade := request.grade)
            and all(
                len(own) == m.table.rows for own, m in zip(grade.known(), self.models, strict=True)
            )
        ]
        verdicts = {g.name for r in requests if (g := r.grade) and key(g.name) in RIGHT_OR_WRONG}
        # A run that lacks its verdict, or its first grade, may have failed.
        main = verdicts or {grade.name for r in requests[:1] if (grade := r.grade)}
        if not main <= {grade.name for _, grade in whole}:
            return requests
        self._grades.note_unused([grade for _, grade in whole])
        return [request for request, _ in whole]

    def _measure(self, request: choice.Request, orders: Sequence[Ints]) -> Measure:
        assert request.grade is not None
        as_mean = request._replace(choice=Choice(Mean))
        metric, given = graded(as_mean, request.grade, self.scoring)
        metric.is_rate = False
        self._columns["score"] = list(
            dict.fromkeys([*self._columns["score"], *request.grade.columns])
        )
        for model, (member, column) in enumerate(request.grade.pairs()):
            blank = np.isnan(given[model])
            if blank.any() and (self.folds or self.design.missing != "drop" or blank.all()):
                remedy = "Fill it in" if self.folds else "Fill it in, or use --missing drop"
                error = member.table.error(
                    int(blank.argmax()),
                    f"the score in column {quote(column)} is blank or not finite. {remedy}.",
                )
                if self.folds or blank.all():
                    raise error
                left_out = reading("runs with no score are to be left out", missing="drop")
                raise Doubt("blank runs", str(error), [left_out], is_fault=True)
            self._blank[model] |= blank
        ordered = (scores[order] for scores, order in zip(given, orders, strict=True))
        return Measure(metric, [scores[~np.isnan(scores)] for scores in ordered])

    def columns(self) -> dict[str, list[str]]:
        return self._columns

    def mark_rows(self) -> None:
        for member, blank in zip(self.models, self._blank, strict=True):
            member.table.mark_scored(~blank, "runs with no score")

    def remarks(self) -> list[str]:
        own = f"one score per {'fold' if self.folds else 'training run'}"
        return [
            own,
            *self._grades.remarks,
            *(remark for member in self.models for remark in member.table.remarks),
        ]

    def cautions(self) -> list[Caution]:
        found = [c for member in self.models for c in member.table.cautions]
        if self._dropped:
            message = (
                f"Runs with no score ({self._dropped}) were left out. A run that fails is seldom a "
                "typical one."
            )
            found.append(caution("missing-data", message, missing=self._dropped))
        if self.folds:
            five_by_two = (
                self.folds == 2
                and len(self.data.measures[0].scores[0]) == 10
                and len(self.names) > 1
            )
            method = "Dietterich's 5x2cv t-test" if five_by_two else "the Nadeau-Bengio correction"
            message = (
                "Folds share training data, so the usual standard error would be too small. "
                f"The interval uses {method}, which allows for that but is only approximate. "
                "Confirm a close result on a held-out set."
            )
            return [*found, caution("cross-validation", message, folds=self.folds)]
        message = (
            f"With one score per run ({first_few(self._columns['score'])}), the interval covers "
            "training randomness on this one test set. Give per-example predictions to cover the "
            "choice of examples too."
        )
        return [*found, caution("no-example-data", message)]
