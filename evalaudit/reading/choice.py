"""Which metrics a file calls for, and whether right and wrong come from a grade or from labels."""

from collections.abc import Sequence
from typing import NamedTuple, NoReturn

import numpy as np

from evalaudit.arrays import is_binary
from evalaudit.errors import Doubt, InputError, counted, first_few, quote, reading
from evalaudit.io import arrow, values
from evalaudit.io.table import key
from evalaudit.metrics.registry import Choice, find_metric
from evalaudit.metrics.sets import ExactMatch
from evalaudit.reading import names, rivals, scales, structured
from evalaudit.reading.answer_metrics import (
    MOSTLY,
    as_rankings,
    by_metric,
    is_probability,
    metric_for,
)
from evalaudit.reading.candidates import check_no_candidates, with_last_resort
from evalaudit.reading.grades import Grade, Grades, named_grade
from evalaudit.reading.labels import Labels, kind_of
from evalaudit.reading.members import Member


class Request(NamedTuple):
    """A metric to report. Where it is one of a grade, it may go by a `title` of its own."""

    choice: Choice
    grade: Grade | None = None
    title: str | None = None


def requests_for(
    chosen: Sequence[Choice], grades: Grades, labels: Labels | None, only_one: str | None
) -> list[Request]:
    """The metrics that were named, or else those that the columns call for.

    There are no `labels` in a table of runs or folds. `only_one` names a command that answers
    for a single metric.
    """
    of_columns = [
        Request(one, named_grade(grades.models, one.column, "--metric"), one.name)
        for one in chosen
        if one.column
    ]
    plain = [one for one in chosen if not one.column]
    if of_columns and not plain and not grades.are_named:
        return of_columns
    found = []
    for one in plain:
        needs = one.kind.needs
        if one.kind is ExactMatch and (grade := _exact_match_column(grades, labels)):
            found.append(Request(find_metric("accuracy"), grade, one.name))
        elif needs == "score" or (needs == "grade" and _is_already_graded(grades, labels)):
            own = grades.to_score()
            if needs == "grade" and not grades.are_named:
                own = [grade for grade in own if grade.is_binary] or own
            is_alone = len(plain) == 1 and one.kind.is_mean and not one.cutoff
            found += [
                Request(
                    one,
                    g,
                    None if len(own) == 1 else g.name if is_alone else f"{one.name}:{g.name}",
                )
                for g in own
            ]
        else:
            found.append(Request(one))
    if not plain:
        found = _by_default(grades, labels)
        if of_columns:
            found = [one._replace(title=one.grade and one.grade.name) for one in found]
    if len(found) > 1 and len(plain) < 2 and only_one:
        found = [_only_one(found, grades, only_one)]
    return [*found, *of_columns]


def _exact_match_column(grades: Grades, labels: Labels | None) -> Grade | None:
    """A file's own exact match follows its own rules, so it is not worked out again."""
    if labels is not None and labels.asked.prediction:
        return None
    return next((own for own in grades.shared if key(own.name) in ("exactmatch", "em")), None)


def _only_one(found: Sequence[Request], grades: Grades, command: str) -> Request:
    """For the commands that answer for one metric."""
    first = found[0]
    if first.grade is None or (
        key(first.grade.name) in names.RIGHT_OR_WRONG and not grades.are_named
    ):
        grades.note_unused([first.grade] if first.grade else [])
        return first._replace(title=None)
    columns = [request.grade.name for request in found if request.grade]
    raise Doubt(
        "grade",
        f"{command} answers for one score, and there are several: {first_few(columns, 20)}.",
        [reading(f"the score is {quote(name)}", score=[name]) for name in columns],
    )


def _of_grades(own: Sequence[Grade], grades: Grades, is_titled: bool = False) -> list[Request]:
    def default(grade: Grade) -> Choice:
        is_accuracy = grade.is_binary and scales.direction(grade, grades.scoring)
        return find_metric("accuracy" if is_accuracy and not grades.scoring.range else "mean")

    return [Request(default(g), g, g.name if is_titled or len(own) > 1 else None) for g in own]


def _has_predictions(labels: Labels) -> bool:
    models = labels.aligned.models
    return labels.exist and all(labels.prediction_column(member) for member, _ in models)


def _is_already_graded(grades: Grades, labels: Labels | None) -> bool:
    """Whether accuracy comes from a score column, and not from labels and predictions."""
    if labels is None:
        return True
    member = labels.aligned.models[0].member
    if labels.asked.score or labels.asked.prediction or labels.scoring.threshold is not None:
        return bool(labels.asked.score)
    if not labels.exist:
        _check_correct_is_a_grade(grades)
    if not grades.exist or not _has_predictions(labels):
        return grades.exist
    if (grade := grades.right_or_wrong) is None:
        return False
    is_free_text = (
        labels.kind != "classes" or kind_of(member, labels.need_prediction(member)) != "classes"
    )
    if is_free_text or labels.share_in_labels(0) < MOSTLY:
        if all(own.may_be_status for own in grades.shared):
            raise Doubt(
                "grade",
                f"{member.table.name}: {quote(grade.name)} is true in all rows or nearly all, so "
                f"it may be a status that says nothing of {quote(labels.need_prediction(member))}.",
                [
                    reading("the answers are to be compared", ignore=[grade.name]),
                    reading(f"the grade is {quote(grade.name)}", score=[grade.name]),
                ],
            )
        return True
    for model, (member, column) in enumerate(grade.pairs()):
        matched = labels.predicted(model) == labels.codes[labels.aligned.models[model].example]
        given = values.numbers(member.table, column)
        if (differs := np.abs(given - matched) > 0).any():
            # A grader that takes `B) Paris` for `B` is only more lenient than an exact match.
            is_stray = labels.predicted(model)[differs] >= labels.first_stray
            is_filled = ~arrow.is_blank(member.table.text(labels.need_prediction(member)))[differs]
            if np.all(is_stray & is_filled & (given[differs] == 1)):
                return True
            error = member.table.error(
                int(differs.argmax()),
                f"the column {quote(column)} disagrees with the label and prediction "
                f"({counted(int(differs.sum()), 'row')} in all).",
            )
            readings = [
                reading(f"{quote(column)} is to be trusted", score=[column]),
                reading(
                    "the answers are to be compared", prediction=[labels.need_prediction(member)]
                ),
            ]
            raise Doubt("grade", str(error), readings, is_fault=True)
    return False


def _check_correct_is_a_grade(grades: Grades) -> None:
    """Beside a prediction with the same values, `correct` may be the correct answer."""
    member = grades.models[0]
    table = member.table
    column = next((name for name in table.columns if key(name) == "correct"), None)
    if column is None or not (given := member.roles.candidates("prediction")):
        return
    (correct, predicted), _, _ = values.classes([table.text(column), table.text(given[0])])
    numbers = values.if_numbers(table, column)
    as_label = reading(f"{quote(column)} is the true answer", label=column)
    message = (
        f"{table.name}: {quote(column)} could be the true answer, since it has the values of "
        f"{quote(given[0])}."
    )
    if np.isin(predicted, correct).mean() < 0.9 and not np.isin(correct, predicted).all():
        return
    if numbers is None or not is_binary(numbers):
        raise Doubt("correct", message, [as_label])
    grade = grades.right_or_wrong
    # The true answers are the same for every model, and two models' grades seldom are.
    is_same = len(grades.models) == 1 or grade is None or grade.is_alike_in_all_models
    if is_same and len(arrow.encode([table.columns[given[0]]])[1]) <= 2:
        as_grade = reading(f"{quote(column)} says whether the answer is right", score=[column])
        raise Doubt("correct", message, [as_label, as_grade])


def _by_default(grades: Grades, labels: Labels | None) -> list[Request]:
    if labels is None or (grades.are_named and labels.scoring.threshold is None):
        if labels is not None and labels.asked.label:
            _check_scores_rank_no_classes(grades, labels)
        return _of_grades(grades.to_score(), grades)
    name = _from_answers(grades, labels)
    if name is None:
        own = grades.to_score()
        return _of_grades([*own, *grades.spending(own)], grades)
    # A bare `score` beside predictions is their confidence. A named grade is a second opinion.
    others = [
        grade
        for grade in ([] if grades.are_named else grades.shared)
        if grades.is_second_opinion(grade)
        and (names.is_higher_better(grade.name) or grades.scoring.directions)
        and not names.is_cost(grade.name)
        and key(grade.name) not in names.ROLE_NAMES["score"]
        and grade.constant is None
        and not labels.asked.prediction
    ]
    answers = [labels.prediction_column(m) for m in grades.models if not labels.asked.probability]
    if not grades.are_named:
        grades.note_unused(others, ["score", *names.RIGHT_OR_WRONG, *filter(None, answers)])
    return [Request(find_metric(name)), *_of_grades(others, grades, is_titled=True)]


def _check_scores_rank_no_classes(grades: Grades, labels: Labels) -> None:
    """Someone who names two classes and a marker wants its AUC, and seldom its mean."""
    grade, truth = grades.shared[0], labels.holders[0]
    if grade.is_binary or len(truth.member.roles.contents[truth.column].classes) != 2:
        return
    raise Doubt(
        "score",
        f"{truth.member.table.name}: the mean of {quote(grade.name)} would make no use of the "
        f"label {quote(truth.column)}.",
        [*as_rankings(labels), by_metric("mean", "the scores are grades, to be averaged")],
        is_fault=True,
    )


def _from_answers(grades: Grades, labels: Labels) -> str | None:
    """The metric for the model's own answers, or None where its grades are to be used."""
    member = labels.aligned.models[0].member
    roles = member.roles
    is_judged = grades.exist and not (labels.asked.prediction or labels.asked.probability)
    # A grade has already judged one answer against a list of references.
    if name := structured.default_metric(labels, is_judged):
        return name
    if labels.scoring.threshold is not None:
        return "accuracy"
    if not labels.asked.probability and _has_predictions(labels):
        if grades.right_or_wrong and _is_already_graded(grades, labels):
            return None
        return metric_for(grades, labels)
    is_graded = grades.exist and not labels.asked.probability
    has_probability = roles.has("probability") or roles.class_probabilities
    if labels.exist and has_probability and not (is_graded and grades.right_or_wrong):
        return "auc" if len(labels.keys) <= 2 or labels.scoring.positive else "accuracy"
    if is_graded and not labels.asked.prediction:
        if not labels.exist:
            _check_correct_is_a_grade(grades)
        if [key(grade.name) for grade in grades.shared] == ["score"] or _may_rank(grades, labels):
            _check_score_is_a_grade(grades, labels)
        return None
    if not (labels.asked.prediction or labels.asked.probability):
        check_no_candidates(grades.models)
    try:
        _say_what_lacks(labels)
    except InputError as error:
        raise with_last_resort(error, grades.models) from None


def _say_what_lacks(labels: Labels) -> NoReturn:
    member = labels.aligned.models[0].member
    roles, file = member.roles, member.table.name
    has_probability = roles.has("probability") or roles.class_probabilities
    if labels.exist or roles.has("prediction") or has_probability or labels.asked.prediction:
        labels.need("scoring its predictions")
        for other, _ in labels.aligned.models:
            other.roles.need(
                "probability" if labels.asked.probability else "prediction",
                "scoring against its labels",
            )
    raise InputError(
        f"{file} has no column that is named like a prediction or a score; its columns are "
        f"{member.table.listed_columns}. Name them with --label and either --prediction or "
        "--probability, or with --score. If the truth is in another file, give it with --answers."
    )


def _may_rank(grades: Grades, labels: Labels) -> bool:
    """Whether the one grade, such as `anomaly_score`, could be what ranks two classes."""
    if len(grades.shared) != 1 or not labels.exist or not labels.are_plainly_named:
        return False
    grade, member = grades.shared[0], grades.models[0]
    is_unknown = names.is_higher_better(grade.name) is None and not grade.is_binary
    found = member.roles.candidates("label")
    return is_unknown and len(found) == 1 and len(member.roles.contents[found[0]].classes) == 2


def _check_score_is_a_grade(grades: Grades, labels: Labels) -> None:
    grades.check_not_detections()
    member, score = grades.shared[0].pairs()[0]
    file, as_grade = member.table.name, reading("the score is a grade", score=[score])
    if labels.exist and labels.kind == "classes":
        raise Doubt(
            "score",
            f"{file} has a label and a {quote(score)}, and no prediction. If the label is the "
            "model's own answer, give the truth with --answers.",
            [reading("the score ranks the positive class", probability=[score]), as_grade],
        )
    guesses = member.roles.candidates("prediction")
    if guesses and kind_of(member, guesses[0]) == "classes" and not grades.right_or_wrong:
        raise Doubt(
            "score",
            f"{file} has a prediction and a {quote(score)}, and no label. If the score is a "
            "confidence, give the truth with --label or --answers.",
            [as_grade],
        )
    if not guesses and (column := _classified_in(grades.models, score)):
        raise Doubt(
            "score",
            f"{file}: {quote(score)} may be a classifier's confidence in its {quote(column)}. If "
            "so, give the truth with --label or --answers, and name the answer with --prediction.",
            [as_grade],
        )


def _classified_in(models: Sequence[Member], score: str) -> str | None:
    """The column that holds a classifier's answers, if the score could be its confidence."""
    first = models[0]
    if first.table.log is not None or not is_probability(first, score):
        return None
    lowest = np.nanmin(values.numbers(first.table, score))
    for name in rivals.unused_columns(models):
        is_plain = key(name) in names.CLASSIFIED or names.words(name)[:1] in (
            ["predicted"],
            ["pred"],
        )
        if not (is_plain or key(name) in names.CLASSIFIED_OR_GROUP):
            continue
        # What is the same for every model describes the example.
        if kind_of(first, name) != "classes" or (
            models[1:] and not rivals.differs_between(models, name)
        ):
            continue
        classes = len(arrow.encode([first.table.columns[name]])[1])
        if classes == first.table.rows and "text" not in map(key, first.table.header):
            continue  # a score for each class
        # The likeliest of k classes has a probability of at least 1/k.
        fits = lowest * classes >= 1
        if is_plain or (fits and (models[1:] or "text" in map(key, first.table.header))):
            return name
    return None
