"""Each model's answers in the form that a metric needs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, Ints, Mask, has_nan, is_binary
from evalaudit.errors import InputError, first_few, quote
from evalaudit.io import values
from evalaudit.io.table import key
from evalaudit.metrics.base import Metric, Task
from evalaudit.metrics.registry import Choice
from evalaudit.options import Options, parse_number
from evalaudit.reading import choice, names
from evalaudit.reading.labels import POSITIVE_NAMES, Labels, kind_of
from evalaudit.reading.members import Member

# Probabilities are often saved to two decimals.
SUM_TOLERANCE = 0.02


class Responses(NamedTuple):
    """What each model gave on each row, which rows are blank, and each example's truth."""

    metric: Metric
    given: list[NDArray[Any]]
    blank: list[Mask]
    truth: NDArray[Any] | None = None


def check_within(
    member: Member, column: str, numbers: Floats, low: float, high: float, why: str
) -> None:
    if (outside := (numbers < low) | (numbers > high)).any():
        row = int(outside.argmax())
        cell = quote(member.table.cell(column, row))
        raise member.table.error(
            row, f"{cell} in column {quote(column)} is outside {low:g} to {high:g}. {why}"
        )


def score_scale(columns: Sequence[tuple[Member, str]], options: Options) -> tuple[float, float]:
    """From --range, or 0 to 1 if every score fits."""
    scores = [values.numbers(member.table, column) for member, column in columns]
    if options.range is None:
        fits = not any(np.any((numbers < 0) | (numbers > 1)) for numbers in scores)
        return (0.0, 1.0) if fits else (-math.inf, math.inf)
    ends = options.range.split(":")
    if len(ends) != 2:
        raise InputError(f"--range needs the form LOW:HIGH, as in 1:5, not {quote(options.range)}.")
    low, high = (
        float(end) if end.strip() in ("inf", "-inf") else parse_number(end, "--range")
        for end in ends
    )
    if not low < high:
        raise InputError(f"--range {options.range} must have its lower end first.")
    for (member, column), numbers in zip(columns, scores, strict=True):
        check_within(member, column, numbers, low, high, "Correct it, or widen --range.")
    return low, high


class AnswerReader:
    def __init__(self, labels: Labels) -> None:
        self.labels, self.options = labels, labels.options
        self.models = [member for member, _ in labels.aligned.models]
        self.used: dict[str, list[str]] = {}
        self.remarks: list[str] = []
        self.uses_classes = False

    def read(self, chosen: Choice) -> Responses:
        needs = chosen.kind.needs
        if needs == "ranking":
            given = [values.numbers(member.table, chosen.name) for member in self.models]
            return Responses(chosen.build(Task()), given, [np.isnan(row) for row in given])
        if needs == "score" or (needs == "grade" and choice.is_already_graded(self.labels)):
            return self._scores(chosen)
        self.used["label"] = [holder.column for holder in self.labels.need(chosen.name)]
        if needs == "probabilities":
            return self._probabilities(chosen)
        if needs in ("grade", "classes"):
            return self._classes(chosen)
        columns = self._columns("prediction", list(map(self.labels.need_prediction, self.models)))
        if needs == "numbers":
            given = [values.numbers(member.table, column) for member, column in columns]
            return Responses(
                chosen.build(Task()), given, [np.isnan(row) for row in given], self.labels.numbers
            )
        texts = [np.array(m.table.text(column).to_pylist(), dtype=object) for m, column in columns]
        truth = np.array(
            self.labels.aligned.texts(self.labels.holders, "reference").to_pylist(), dtype=object
        )
        return Responses(
            chosen.build(Task()), texts, [np.zeros(len(t), bool) for t in texts], truth
        )

    def _columns(self, role: str, columns: list[str]) -> list[tuple[Member, str]]:
        self.used[role] = columns
        return list(zip(self.models, columns, strict=True))

    def _scores(self, chosen: Choice) -> Responses:
        found = [member.roles.need("score", chosen.name) for member in self.models]
        if chosen.cutoff:  # it counts draws, which a tool may already have combined
            logs = (member.table.log for member in self.models)
            found = [log.draws.get(c, c) if log else c for log, c in zip(logs, found, strict=True)]
        columns = self._columns("score", found)
        given = [values.numbers(member.table, column) for member, column in columns]
        directions = {choice.direction(member, column, self.options) for member, column in columns}
        graded = chosen.kind.needs == "grade"
        if directions >= {True, False} and not any("score" in m.roles.fixed for m in self.models):
            raise InputError(
                "The models' scores are different things: "
                f"{first_few(dict.fromkeys(self.used['score']))}. Name one column with --score."
            )
        higher = directions.pop() if len(directions) == 1 else None
        scale = score_scale(columns, self.options)
        binary = all(is_binary(scores[~np.isnan(scores)]) for scores in given)
        for (member, column), scores in zip(columns, given, strict=True) if graded else ():
            check_within(member, column, scores, 0, 1, "Use --metric mean.")
        if chosen.cutoff and not binary:
            raise InputError(
                f"{chosen.name} needs draws that are right or wrong, not partial scores."
            )
        metric = chosen.build(
            Task(scale=scale, higher_is_better=True if graded and higher is None else higher)
        )
        metric.is_rate = graded or (binary and scale == (0, 1) and metric.is_mean)
        if scale == (0, 1) and not (binary or graded or self.options.range):
            self.remarks.append("scores are taken to run from 0 to 1 (--range changes that)")
        return Responses(metric, given, [np.isnan(scores) for scores in given])

    def right_or_wrong(self, metric: Metric) -> Responses:
        predicted, blank = self.predictions
        truths = (self.labels.codes[example] for _, example in self.labels.aligned.models)
        return Responses(
            metric,
            [np.equal(*pair).astype(float) for pair in zip(predicted, truths, strict=True)],
            blank,
        )

    def _classes(self, chosen: Choice) -> Responses:
        if chosen.kind.needs == "grade":
            return self.right_or_wrong(chosen.build(Task(higher_is_better=True)))
        labels, (predicted, blank) = self.labels, self.predictions
        positive = self._positive(chosen.name) if chosen.kind.needs_positive else None
        if positive is not None and len(labels.keys) == 2 and "prediction" in self.used:
            predicted = [
                labels.with_blanks_wrong(model, codes) for model, codes in enumerate(predicted)
            ]
        return Responses(
            chosen.build(Task(len(labels.keys), positive)), list(predicted), blank, labels.codes
        )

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
        labels, options, first = self.labels, self.options, self.models[0]
        self.uses_classes = True
        column = None if options.probability else labels.prediction_column(first)
        has_probability = first.roles.has("probability") or first.roles.class_probabilities
        is_class = column and not (len(labels.keys) == 2 and choice.is_probability(first, column))
        if options.threshold is None and (is_class or not (column or has_probability)):
            self._columns("prediction", list(map(labels.need_prediction, self.models)))
            predicted = [labels.predicted(model) for model in range(len(self.models))]
            return predicted, [np.zeros(len(codes), bool) for codes in predicted]
        probabilities, _, positive = self._probability_columns
        blank = [has_nan(rows) for rows in probabilities]
        if positive is None:
            options.refuse(["threshold"], "with several classes and no --positive")
            return [rows.argmax(axis=1) for rows in probabilities], blank
        if options.threshold is None:
            raise InputError(
                f"{first.table.name} has probabilities, and this metric needs predictions. Turn "
                "them into predictions with --threshold 0.5, or use --metric auc."
            )
        self.remarks.append(f"positive from a probability of {options.threshold:g}")
        # With several classes, 'not the positive class' is right for any of the others.
        truths = [labels.codes[example] for _, example in labels.aligned.models]
        others = [np.where(truth == positive, int(positive == 0), truth) for truth in truths]
        called = [rows[:, 0] >= options.threshold for rows in probabilities]
        return [
            np.where(c, positive, other) for c, other in zip(called, others, strict=True)
        ], blank

    @cached_property
    def _probability_columns(self) -> tuple[list[Floats], list[list[str]], int | None]:
        """Each model's probabilities and their columns. With one column, the positive class too."""
        labels, options = self.labels, self.options
        by_class = [] if options.probability else [self._by_class(member) for member in self.models]
        positive: int | None = None
        if by_class and min(map(len, by_class)) > 1:
            if not by_class[0].keys() & labels.keys:
                raise InputError(
                    f"{self.models[0].table.name}: the columns {first_few(by_class[0].values())} "
                    "are not named for the classes. Choose one with --probability, or repeat it "
                    "for a model a column."
                )
            keys = [*labels.keys, *sorted(set(by_class[0]) - set(labels.keys))]
            if options.positive or len(keys) == 2:
                named = options.positive or set(labels.keys) & set(POSITIVE_NAMES)
                positive = self._positive("A probability") if named else 1
                keys = keys[positive : positive + 1]
            for member, found in zip(self.models, by_class, strict=True):
                if lacking := [name for name in keys if name not in found]:
                    raise member.table.lacks(f"prob_{lacking[0]}", f"the class {quote(lacking[0])}")
            columns = [[found[name] for name in keys] for found in by_class]
        else:
            columns = [[self._one_probability(member)] for member in self.models]
            own = values.class_key(names.class_in_name(columns[0][0]) or "")
            if own in labels.keys and not options.positive:
                positive = labels.keys.index(own)
            else:
                positive = self._positive("A single probability column")
                if own in labels.keys and labels.keys.index(own) != positive:
                    raise InputError(
                        f"The column {quote(columns[0][0])} is not the probability of the positive "
                        "class."
                    )
        self.used["probability"] = [
            c[0] if len(c) == 1 else f"{c[0]} and {len(c) - 1} more" for c in columns
        ]
        matrices = [
            np.column_stack([values.numbers(member.table, name) for name in own_columns])
            for member, own_columns in zip(self.models, columns, strict=True)
        ]
        return matrices, columns, positive

    def _by_class(self, member: Member) -> dict[str, str]:
        return {values.class_key(name): c for name, c in member.roles.class_probabilities.items()}

    def _one_probability(self, member: Member) -> str:
        roles = member.roles
        if not (roles.has("probability") or roles.flagged("probability")):
            column = self.labels.prediction_column(member)
            score = roles.one("score")
            if column and kind_of(member, column) == "real":
                return column
            if score and (self.options.score or key(score) == "score"):
                if column and not self.options.score:
                    raise InputError(
                        f"{member.table.name}: beside a prediction, {quote(score)} may be the "
                        "confidence in that prediction. If it is the positive class's "
                        f"probability, use --probability {score}."
                    )
                return score
            if column and values.if_numbers(member.table, column) is not None:
                return column
        return roles.need("probability", "this metric")

    def _probabilities(self, chosen: Choice) -> Responses:
        matrices, columns, positive = self._probability_columns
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
        task = Task(len(self.labels.keys), positive, bins=self.options.bins)
        return Responses(
            chosen.build(task),
            list(matrices),
            list(map(has_nan, matrices)),
            self.labels.codes,
        )
