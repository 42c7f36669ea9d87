"""Which metric suits the labels and predictions of a file, by what kind of answers they are."""

from collections.abc import Sequence

import numpy as np

from evalaudit.arrays import is_binary
from evalaudit.errors import Doubt, Reading, first_few, quote, reading
from evalaudit.io import arrow, values
from evalaudit.io.table import key
from evalaudit.reading import grade_names, names
from evalaudit.reading.aligned import Holder
from evalaudit.reading.contents import derives_from
from evalaudit.reading.grades import Grades
from evalaudit.reading.labels import POSITIVE_NAMES, Kind, Labels, kind_of
from evalaudit.reading.members import Member

# Predictions are free text, not classes, when fewer than this share of them are labels.
MOSTLY = 0.5
# Of so many estimates of a whole number, no more than this share are exactly right.
FEWEST_TO_TELL, SELDOM = 20, 0.15
# With few values, more estimates are right by luck. A rating from 0 to 10 is still a class.
SELDOM_OF_FEW, LONGEST_RATING = 0.3, 11
_CASES = r"\p{Lu}", r"\p{Ll}"


def is_probability(member: Member, column: str) -> bool:
    numbers = values.if_numbers(member.table, column)
    return (
        numbers is not None and 0 <= numbers.min() <= numbers.max() <= 1 and not is_binary(numbers)
    )


def as_rankings(labels: Labels) -> list[Reading]:
    """Where neither of two classes is plainly the positive one, either may be."""
    if len(labels.keys) != 2 or labels.scoring.positive or set(labels.keys) & set(POSITIVE_NAMES):
        return [by_metric("auc", "the numbers rank two classes")]
    return [
        reading(f"a high number stands for {quote(name)}", metric=["auc"], positive=name)
        for name in labels.names
    ]


def by_metric(name: str, meaning: str) -> Reading:
    return reading(meaning, metric=[name])


def _is_open_ended(grades: Grades, labels: Labels) -> bool:
    """Whether an exact match would miss right answers, or a `score` has already judged them."""
    member, truth = grades.models[0], labels.holders[0]
    given, expected = (
        member.roles.contents[labels.need_prediction(member)],
        truth.member.roles.contents[truth.column],
    )
    if given.is_prose and not expected.is_prose:
        matched = labels.share_in_labels(0)
        if matched < MOSTLY and (matched or grades.shared):
            return True
    is_open = len(expected.classes) > max(len(expected.keys) / 2, FEWEST_TO_TELL / 2)
    scores = [grade for grade in grades.shared if key(grade.name) == "score"]
    return is_open and expected.numbers is None and bool(scores)


def _are_graded_transcripts(grades: Grades, labels: Labels) -> bool:
    """Sentences that recur for each system look like classes, but classes have no `wer`."""
    truth = labels.holders[0]
    is_graded = any({"wer", "cer"} & {*names.words(grade.name)} for grade in grades.shared)
    return is_graded and truth.member.roles.contents[truth.column].is_prose


def _are_written_alike(labels: Labels, columns: Sequence[str], marks: Sequence[str]) -> bool:
    """Whether the texts share their use of these marks, which would else count as errors."""
    models = labels.aligned.models
    texts = [m.table.text(c) for (m, _), c in zip(models, columns, strict=True)]
    styles = {
        tuple(arrow.matches(text, mark).mean() > MOSTLY for mark in marks)
        for text in (labels.holders[0].text, *texts)
    }
    return len(styles) == 1


def _may_be_amounts(labels: Labels) -> bool:
    """Whether labels that recur are counts by their name, or whole numbers of many values."""
    truth = labels.holders[0]
    known = truth.member.roles.contents[truth.column].known
    return len(known) > 0 and (names.is_count(truth.column) or len(set(known)) > LONGEST_RATING)


def _has_errors(truth: Holder, prediction: str) -> bool:
    """Whether a column holds the size of each miss, which only a quantity has."""
    cells = truth.member.roles.contents
    errors = [cells[name] for name in truth.member.table.columns if grade_names.is_error(name)]
    if not errors or len(cells[truth.column].classes) <= 2:
        return False
    pair = cells[truth.column], cells[prediction]
    return any(not own.is_binary and derives_from(own, *pair) for own in errors)


def _are_estimates(truth: Holder, prediction: str, kind: Kind) -> bool:
    """Answers to problems are often exactly right, and estimates of a quantity are near it."""
    cells = truth.member.roles.contents
    own, given = cells[truth.column].numbers, cells[prediction].numbers
    if own is None or given is None or truth.member.table.rows < FEWEST_TO_TELL:
        return False
    exact = np.mean(own == given)
    if names.is_count(truth.column):
        return bool(exact < MOSTLY)
    if kind == "integers":
        like = cells.likeness(truth.column, prediction)
        return bool(like and like.kind == "numbers" and like.skill > 0 and exact < SELDOM)
    # Codes for classes beat their mean only where over half are exactly right.
    return bool(exact < SELDOM_OF_FEW and np.nanmean((own - given) ** 2) < np.nanvar(own))


def _for_whole_numbers(labels: Labels, columns: Sequence[str]) -> str | None:
    """Any one model can show a quantity, so that the models' order does not choose the metric."""
    truths = {id(holder.member): holder for holder in labels.holders}
    models = zip(labels.aligned.models, columns, strict=True)
    pairs = [(truths[id(m)], column) for (m, _), column in models if id(m) in truths]
    if any(_has_errors(*pair) for pair in pairs):
        return "rmse"
    if not pairs or not (labels.kind == "integers" or _may_be_amounts(labels)):
        return None
    truth, column = pairs[0]
    if "answer" in names.words(f"{truth.column} {column}"):
        return "accuracy" if truth.member.table.rows >= FEWEST_TO_TELL else None
    return "rmse" if any(_are_estimates(*pair, labels.kind) for pair in pairs) else None


def metric_for(grades: Grades, labels: Labels) -> str | None:
    models = grades.models
    file, truth = models[0].table.name, labels.kind
    columns = [labels.need_prediction(member) for member in models]
    exactly = by_metric("accuracy", "only an exact match is right")
    graded = [reading(f"{quote(g.name)} is the grade", score=[g.name]) for g in grades.shared[:2]]
    if grades.shared and not labels.asked.prediction and labels.listed.form == "accepted":
        return None
    labels.check_not_lists()
    if not labels.asked.prediction and _are_graded_transcripts(grades, labels):
        return None
    if truth == "sentences":
        if grades.shared and not labels.asked.prediction:
            return None
        is_speech = names.is_about_speech(labels.holders[0].member.table.header)
        if is_speech and _are_written_alike(labels, columns, [*_CASES, "[.,?!]"]):
            return "wer"
        by_kind = [
            by_metric("chrf", "they are translations"),
            by_metric("wer", "they are transcripts, whose punctuation counts as errors"),
        ]
        raise Doubt(
            "metric",
            f"{file} has sentences as its answers. Choose a metric for text (bleu, chrf or wer), "
            "or accuracy for exact matches.",
            [*(by_kind[::-1] if is_speech else by_kind), exactly],
            is_fault=True,
            is_plain=is_speech and _are_written_alike(labels, columns, _CASES),
        )
    if truth == "classes" and not labels.asked.prediction and _is_open_ended(grades, labels):
        if grades.shared:
            return None
        raise Doubt(
            "metric",
            f"{file}: the predictions are sentences and the labels are not, so few can match "
            "exactly. Extract each answer, or give a column of grades with --score.",
            [exactly],
            is_fault=True,
        )
    kinds = list(map(kind_of, models, columns))
    given = "real" if "real" in kinds else kinds[0]
    if truth == "classes" and len(labels.keys) <= 2 and any(map(is_probability, models, columns)):
        return "auc"
    pairs = (models[0], columns[0]), (labels.holders[0].member, labels.holders[0].column)
    numeric = "real" in (truth, given) and all(
        values.if_numbers(m.table, c) is not None for m, c in pairs
    )
    if numeric and (truth != "classes" or len(labels.keys) > 2) and not labels.may_be_versions:
        return "rmse"
    if truth in ("integers", "classes") and (name := _for_whole_numbers(labels, columns)):
        return name
    if truth != "classes" or given == "real":
        raise Doubt(
            "metric",
            f"{file}: the labels and predictions could be quantities or classes.",
            [
                by_metric("rmse", "they are quantities"),
                *((*as_rankings(labels), exactly) if truth == "classes" else [exactly]),
                *graded,
            ],
            is_fault=True,
        )
    for model, (member, column) in enumerate(zip(models, columns, strict=True)):
        if not labels.share_in_labels(model):
            error = member.table.error(
                0,
                f"none of the predictions, such as {quote(member.table.cell(column, 0))}, matches "
                f"a label ({first_few(labels.names)}). Write them alike, or choose a metric "
                "for text (bleu, chrf or wer).",
            )
            by_rank = (
                as_rankings(labels) if values.if_numbers(member.table, column) is not None else []
            )
            readings = [*graded, *by_rank, by_metric("accuracy", "they are all wrong")]
            raise Doubt("metric", str(error), readings, is_fault=True)
        others = grades.exist or member.roles.has("probability")
        example = labels.aligned.models[model].example
        if (
            others
            and not (member.roles.has("prediction") or labels.asked.prediction)
            and np.array_equal(labels.predicted(model), labels.codes[example])
        ):
            ranked = member.roles.candidates("probability")[:1]
            raise Doubt(
                "copy",
                f"{member.table.name}: the column {quote(column)} is the same as the key, so it "
                "may be a copy of the truth.",
                [
                    *(
                        reading(f"{quote(n)} is the model's answer", probability=[n])
                        for n in ranked
                    ),
                    *graded,
                    reading("it is the model's own answer", prediction=[column]),
                ],
                is_fault=True,
            )
    return "accuracy"
