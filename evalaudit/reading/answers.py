"""Each model's answers in the form that a metric needs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, Ints, Mask, has_nan
from evalaudit.dataset import Responses
from evalaudit.errors import Doubt, InputError, quote, reading
from evalaudit.io import arrow, values
from evalaudit.metrics.base import Metric, Needs, Task
from evalaudit.metrics.discrimination import AreaUnderCurve
from evalaudit.metrics.ranking import Rankings
from evalaudit.metrics.registry import Choice
from evalaudit.metrics.sets import MacroAuc
from evalaudit.metrics.tokens import MECAB, script_of, usual_tokenizer
from evalaudit.reading import function_arguments, label_checks, logged_scores, scales
from evalaudit.reading.answer_metrics import is_probability
from evalaudit.reading.choice import Request
from evalaudit.reading.failures import failed_rows
from evalaudit.reading.grades import Grade
from evalaudit.reading.labels import Labels
from evalaudit.reading.members import Member
from evalaudit.reading.probabilities import Probabilities, check_threshold, read_probabilities
from evalaudit.reading.rankings import RANKING
from evalaudit.reading.scales import check_within
from evalaudit.reading.structured import StructuredReader
from evalaudit.settings.data import Scoring
from evalaudit.stats.estimate import UNBOUNDED

# Probabilities are often saved to two decimals.
SUM_TOLERANCE = 0.02


def graded(request: Request, grade: Grade, scoring: Scoring) -> tuple[Metric, list[Floats]]:
    """The metric of a grade that the files already hold, and each model's numbers."""
    chosen, columns = request.choice, []
    if chosen.kind.needs not in ("score", "grade"):
        raise InputError(f"--metric {chosen.name} is not a statistic of one column.")
    for member, column in grade.pairs():
        log = member.table.log
        if log is not None and column in log.refusals:
            raise InputError(f"{member.table.name}: {log.refusals[column]}")
        # A metric with a K counts draws, which a tool may already have combined.
        columns.append(log.draws.get(column, column) if log and chosen.cutoff else column)
    grade = grade._replace(columns=columns)
    given, task, binary = scales.scored(grade, scoring)
    is_accuracy = chosen.kind.needs == "grade"
    for (member, column), scores in zip(grade.pairs(), given, strict=True) if is_accuracy else ():
        check_within(member, column, scores, 0, 1, "Use --metric mean.")
    if chosen.cutoff and not binary:
        raise InputError(f"{chosen.name} needs draws that are right or wrong, not partial scores.")
    if is_accuracy and task.higher_is_better is None:
        task = task._replace(higher_is_better=True)
    metric = chosen.build(task._replace(has_stated_range=scoring.range is not None))
    metric.is_rate = is_accuracy or (binary and task.scale == (0, 1) and metric.is_mean)
    metric.grade = grade.name
    if request.title:
        metric.name, metric.column = request.title, grade.name
    return metric, given


class AnswerReader:
    """Reads each kind of answer that a metric can need, and records the columns that it used."""

    def __init__(self, labels: Labels, rankings: Rankings | None, per_class: bool = False) -> None:
        self.labels, self.asked, self.scoring = labels, labels.asked, labels.scoring
        self.rankings = rankings
        self.failure_columns: list[str] = []
        self.models = [member for member, _ in labels.aligned.models]
        self.used: dict[str, list[str]] = {}
        self.remarks: list[str] = []
        self.uses_classes = False
        self.structured = StructuredReader(labels, self.remarks, per_class)

    def read(self, request: Request) -> Responses:
        request, aligned = logged_scores.as_logged(request, self.models), self.labels.aligned
        if (grade := request.grade) is not None:
            if found := logged_scores.from_parts(request, aligned, self.scoring):
                self._columns("score", list(grade.columns))
            found = found or self._scores(request, grade)
            return logged_scores.over_own_tasks(found, grade, aligned, self.remarks)
        chosen = request.choice
        if self.rankings is None:
            self.used["label"] = [holder.column for holder in self.labels.need(chosen.name)]
            if chosen.kind is MacroAuc and self.labels.listed.form == "single":
                chosen = Choice(AreaUnderCurve)  # it averages over classes too
            if (listed := self.structured.read(chosen)) is not None:
                self._columns("prediction", list(map(self.labels.need_answer, self.models)))
                return listed
            if chosen.kind.needs != "text":
                self.labels.check_not_lists()
        return _READERS[chosen.kind.needs](self, chosen)

    def _rankings(self, chosen: Choice) -> Responses:
        given = [arrow.to_numpy(member.table.columns[RANKING]) for member in self.models]
        return Responses(chosen.build(Task(rankings=self.rankings)), given, _none_blank(given))

    def _prediction_columns(self) -> list[tuple[Member, str]]:
        return self._columns("prediction", list(map(self.labels.need_prediction, self.models)))

    def _numbers(self, chosen: Choice) -> Responses:
        given = [values.numbers(m.table, column) for m, column in self._prediction_columns()]
        blank = [np.isnan(row) for row in given]
        return Responses(chosen.build(Task()), given, blank, self.labels.numbers)

    def _text(self, chosen: Choice) -> Responses:
        columns = [member.table.text(column) for member, column in self._prediction_columns()]
        for member, cells in zip(self.models, columns, strict=True):
            label_checks.check_one_text(member, cells, self.labels.scoring)
        given = [np.array(column.to_pylist(), dtype=object) for column in columns]
        references = self.labels.listed.references()
        script, tokenizer = script_of([own[0] for own in references]), self.scoring.tokenize
        if (most := max(map(len, references))) > 1:
            self.remarks.append(f"up to {most} references for an example")
        if (
            chosen.name == "bleu"
            and script in MECAB
            and not tokenizer
            and usual_tokenizer(script) == "char"
        ):
            usual, extra, _ = MECAB[script]
            self.remarks.append(
                f"BLEU counts characters, since the usual tokeniser, {usual}, needs "
                f'pip install "sacrebleu[{extra}]"'
            )
        metric = chosen.build(Task(script=script, tokenizer=tokenizer))
        return Responses(metric, given, _none_blank(given), np.fromiter(references, object))

    def _values(self, chosen: Choice) -> Responses:
        """For a function: the answers as numbers where they all are, and else as written."""
        labels, scoring = self.labels, self.scoring
        if self.asked.probability or not all(map(labels.prediction_column, self.models)):
            found = self._probabilities_of
            matrices = [1 - own if found.is_reversed else own for own in found.matrices]
            given = [own[:, 0] if own.shape[1] == 1 else own for own in matrices]
            arguments = function_arguments.of_probabilities(labels, given)
        else:
            arguments = function_arguments.of_predictions(labels, self._prediction_columns())
        scale = UNBOUNDED if scoring.range is None else scales.parse_range(scoring.range)
        task = Task(scale=scale, higher_is_better=scoring.stated_direction, kinds=arguments.kinds)
        blank = [has_nan(own.reshape(len(own), -1)) for own in arguments.given]
        return Responses(chosen.build(task), arguments.given, blank, arguments.truth)

    def _columns(self, role: str, columns: list[str]) -> list[tuple[Member, str]]:
        self.used[role] = [*self.used.get(role, []), *columns]
        return list(zip(self.models, columns, strict=True))

    def _scores(self, request: Request, grade: Grade) -> Responses:
        metric, given = graded(request, grade, self.scoring)
        self._columns("score", list(grade.columns))
        if metric.task.scale == (0, 1) and not (metric.is_rate or self.scoring.range):
            self.remarks.append("scores are taken to run from 0 to 1 (--range changes that)")
        blank = [np.isnan(scores) for scores in given]
        for model, (member, column) in enumerate(grade.pairs()):
            for rows, cause in failed_rows(member, column, given[model], metric.higher_is_better):
                blank[model] |= rows
                self.failure_columns.append(cause)
        return Responses(metric, given, blank)

    def _classes(self, chosen: Choice) -> Responses:
        labels, (predicted, blank) = self.labels, self.predictions
        positive = self._positive(chosen.name) if chosen.kind.needs_positive else None
        if positive is not None and len(labels.keys) <= 2 and "prediction" in self.used:
            predicted = [
                labels.with_strays_wrong(model, codes) for model, codes in enumerate(predicted)
            ]
        return Responses(
            chosen.build(Task(len(labels.keys), positive, higher_is_better=True)),
            list(predicted),
            blank,
            labels.codes,
        )

    def _sets_of_one(self, chosen: Choice) -> Responses:
        """Single classes, for a metric that is written for sets."""
        predicted, blank = self.predictions
        classes = max(len(self.labels.keys), *(int(codes.max()) + 1 for codes in predicted))
        given = [codes[:, None] for codes in predicted]
        return Responses(chosen.build(Task(classes)), given, blank, self.labels.codes[:, None])

    def _positive(self, purpose: str) -> int:
        positive = self.labels.positive(purpose)
        self.remarks += [
            f"the positive class is {quote(name)}"
            for name in self.labels.names[positive : positive + 1]
        ]
        return positive

    @cached_property
    def predictions(self) -> tuple[list[Ints], list[Mask]]:
        """Predicted classes, from their own column or from probabilities; and the blank rows."""
        labels, first = self.labels, self.models[0]
        self.uses_classes = True
        column = None if self.asked.probability else labels.prediction_column(first)
        has_probability = first.roles.has("probability") or first.roles.class_probabilities
        is_class = column and not (len(labels.keys) == 2 and is_probability(first, column))
        if self.scoring.threshold is None and (is_class or not (column or has_probability)):
            self._prediction_columns()
            predicted = [labels.predicted(model) for model in range(len(self.models))]
            if self.scoring.match is None:
                label_checks.check_classes(labels, predicted)
            return predicted, _none_blank(predicted)
        probabilities, _, positive, is_reversed = self._probabilities_of
        blank = [has_nan(rows) for rows in probabilities]
        if positive is None:
            self.scoring.refuse(["threshold"], "with several classes and no --positive")
            return [rows.argmax(axis=1) for rows in probabilities], blank
        if self.scoring.threshold is None:
            raise Doubt(
                "threshold",
                f"{first.table.name} has probabilities, and this metric needs predictions. Turn "
                "them into predictions with --threshold, or use --metric auc.",
                [reading("a probability of 0.5 or more is a positive", threshold=0.5)],
            )
        check_threshold(first, probabilities, self.scoring)
        way = "under" if is_reversed else "from"
        self.remarks.append(f"positive {way} a probability of {self.scoring.threshold:g}")
        # With several classes, 'not the positive class' is right for any of the others.
        truths = [labels.codes[example] for _, example in labels.aligned.models]
        others = [np.where(truth == positive, int(positive == 0), truth) for truth in truths]
        called = [(rows[:, 0] >= self.scoring.threshold) != is_reversed for rows in probabilities]
        return [
            np.where(c, positive, other) for c, other in zip(called, others, strict=True)
        ], blank

    @cached_property
    def _probabilities_of(self) -> Probabilities:
        found = read_probabilities(self.labels, self._positive, self.remarks)
        self.used["probability"] = [
            c[0] if len(c) == 1 else f"{c[0]} and {len(c) - 1} more" for c in found.columns
        ]
        return found

    def _probabilities(self, chosen: Choice) -> Responses:
        matrices, columns, positive, is_reversed = self._probabilities_of
        for member, matrix, own in zip(self.models, matrices, columns, strict=True):
            for column, numbers in (
                zip(own, matrix.T, strict=True) if chosen.kind.needs_unit_interval else ()
            ):
                check_within(
                    member,
                    column,
                    numbers,
                    0,
                    1,
                    f"{chosen.name} needs probabilities; auc takes any score.",
                )
            slack = max(SUM_TOLERANCE, 0.005 * math.sqrt(len(own)))
            off = np.abs(matrix.sum(axis=1) - 1) > slack
            if chosen.kind.needs_unit_interval and len(own) > 1 and off.any():
                problem = (
                    f"the class probabilities add up to {matrix[off][0].sum():.3g}. {chosen.name} "
                    "needs them to add up to 1."
                )
                raise member.table.error(int(off.argmax()), problem)
        if is_reversed:
            matrices = [1 - matrix for matrix in matrices]
        task = Task(len(self.labels.keys), positive, bins=self.scoring.bins)
        return Responses(
            chosen.build(task),
            list(matrices),
            list(map(has_nan, matrices)),
            self.labels.codes,
        )


def _none_blank(given: Sequence[NDArray[Any]]) -> list[Mask]:
    return [np.zeros(len(rows), bool) for rows in given]


_READERS: dict[Needs, Callable[[AnswerReader, Choice], Responses]] = {
    "grade": AnswerReader._classes,
    "classes": AnswerReader._classes,
    "sets": AnswerReader._sets_of_one,
    "probabilities": AnswerReader._probabilities,
    "numbers": AnswerReader._numbers,
    "text": AnswerReader._text,
    "ranking": AnswerReader._rankings,
    "values": AnswerReader._values,
}
