"""Which metric a file calls for when none is named, and where right and wrong come from."""

import numpy as np

from evalaudit.arrays import is_binary
from evalaudit.errors import InputError, counted, first_few, quote
from evalaudit.io import values
from evalaudit.io.table import key
from evalaudit.options import Options
from evalaudit.reading import names
from evalaudit.reading.labels import Labels, kind_of
from evalaudit.reading.members import Member

# Predictions are free text, not classes, when fewer than this share of them are labels.
MOSTLY = 0.5


def direction(member: Member, column: str, options: Options) -> bool | None:
    if options.higher_is_better or options.lower_is_better:
        return bool(options.higher_is_better)
    log = member.table.log
    if log is not None and column in log.higher_is_better:
        return log.higher_is_better[column]
    if log is not None and column in log.undirected:
        return None
    return names.is_higher_better(column)


def is_probability(member: Member, column: str) -> bool:
    numbers = values.if_numbers(member.table, column)
    return (
        numbers is not None and 0 <= numbers.min() <= numbers.max() <= 1 and not is_binary(numbers)
    )


def _right_or_wrong_column(labels: Labels) -> bool:
    """Whether every model has a score column that is all 0 and 1."""
    for member, _ in labels.aligned.models:
        column = member.roles.one("score")
        if column is None:
            return False
        numbers = values.if_numbers(member.table, column)
        if not (key(column) in names.RIGHT_OR_WRONG if numbers is None else is_binary(numbers)):
            return False
    return True


def _has_predictions(labels: Labels) -> bool:
    models = labels.aligned.models
    return labels.exist and all(labels.prediction_column(member) for member, _ in models)


def is_already_graded(labels: Labels) -> bool:
    """Whether accuracy comes from a score column, and not from labels and predictions."""
    options, (member, _) = labels.options, labels.aligned.models[0]
    if options.score or options.prediction or options.threshold is not None:
        return bool(options.score)
    if not member.roles.has("score") or not _has_predictions(labels):
        return member.roles.has("score")
    if not _right_or_wrong_column(labels):
        return False
    is_free_text = (
        labels.kind != "classes" or kind_of(member, labels.need_prediction(member)) != "classes"
    )
    if is_free_text or labels.share_in_labels(0) < MOSTLY:
        return True
    for model, (member, example) in enumerate(labels.aligned.models):
        column = member.roles.need("score", "accuracy")
        matched = labels.predicted(model) == labels.codes[example]
        if (differs := np.abs(values.numbers(member.table, column) - matched) > 0).any():
            raise member.table.error(
                int(differs.argmax()),
                f"the column {quote(column)} disagrees with the label and prediction "
                f"({counted(int(differs.sum()), 'row')} in all). Use --score {column} to trust it, "
                f"or --prediction {labels.need_prediction(member)} to compare the answers.",
            )
    return False


def default_metric(labels: Labels) -> str:
    options, (member, _) = labels.options, labels.aligned.models[0]
    roles, file = member.roles, member.table.name
    if options.threshold is not None:
        return "accuracy"
    if options.score:
        return _for_scores(labels)
    if not options.probability and _has_predictions(labels):
        if _right_or_wrong_column(labels) and is_already_graded(labels):
            return _for_scores(labels)
        return _for_predictions(labels)
    score = None if options.probability else roles.one("score")
    has_probability = roles.has("probability") or roles.class_probabilities
    if labels.exist and has_probability and not (score and _right_or_wrong_column(labels)):
        return "auc" if len(labels.keys) <= 2 or options.positive else "accuracy"
    if score and key(score) == "score" and labels.exist and labels.kind == "classes":
        raise InputError(
            f"{file} has a label and a {quote(score)}, and no prediction. If the score ranks the "
            f"positive class, use --probability {score}. If it is a grade, use --score {score}. If "
            "the label is the model's own answer, give the truth with --answers."
        )
    guess = roles.one("prediction") if score and key(score) == "score" else None
    if guess and kind_of(member, guess) == "classes" and not _right_or_wrong_column(labels):
        raise InputError(
            f"{file} has a prediction and a {quote(score)}, and no label. If the score is a "
            "confidence, give the truth with --label or --answers. If it is a grade, use --score "
            f"{score}."
        )
    if score:
        return _for_scores(labels)
    if labels.exist or roles.has("prediction") or has_probability or options.prediction:
        labels.need("scoring its predictions")
        for other, _ in labels.aligned.models:
            other.roles.need(
                "probability" if options.probability else "prediction", "scoring against its labels"
            )
    raise InputError(
        f"{file} has no column that is named like a prediction or a score; its columns are "
        f"{first_few(member.table.header, 20)}. Name them with --label and --prediction (or "
        "--probability), or with --score. If the truth is in another file, give it with --answers."
    )


def _for_scores(labels: Labels) -> str:
    member = labels.aligned.models[0].member
    higher = direction(member, member.roles.need("score", "this"), labels.options)
    return (
        "accuracy"
        if higher and _right_or_wrong_column(labels) and not labels.options.range
        else "mean"
    )


def _for_predictions(labels: Labels) -> str:
    models = [member for member, _ in labels.aligned.models]
    file, truth = models[0].table.name, labels.kind
    columns = [labels.need_prediction(member) for member in models]
    if truth == "sentences":
        raise InputError(
            f"{file} has sentences as its answers. Choose --metric bleu, chrf or wer, or --metric "
            "accuracy for exact matches."
        )
    given = kind_of(models[0], columns[0])
    if truth == "classes" and len(labels.keys) <= 2 and any(map(is_probability, models, columns)):
        return "auc"
    pairs = (models[0], columns[0]), (labels.holders[0].member, labels.holders[0].column)
    numeric = "real" in (truth, given) and all(
        values.if_numbers(m.table, c) is not None for m, c in pairs
    )
    if numeric and (truth != "classes" or len(labels.keys) > 2):
        return "rmse"
    if truth != "classes" or given == "real":
        raise InputError(
            f"{file}: the labels and predictions could be quantities or classes. Choose --metric "
            "rmse or mae for quantities, --metric accuracy for exact answers, or --metric auc for "
            "scores that rank two classes."
        )
    for model, (member, column) in enumerate(zip(models, columns, strict=True)):
        if not labels.share_in_labels(model):
            raise member.table.error(
                0,
                f"no prediction, such as {quote(member.table.cell(column, 0))}, is one of the "
                f"labels ({first_few(labels.names)}). Write them alike, or use --metric accuracy "
                "to count them all wrong, or --metric bleu, chrf or wer for text.",
            )
        others = member.roles.has("score") or member.roles.has("probability")
        truths = labels.codes[labels.aligned.models[model].example]
        if (
            others
            and not member.roles.has("prediction")
            and np.array_equal(labels.predicted(model), truths)
        ):
            raise InputError(
                f"{member.table.name}: the column {quote(column)} is the same as the key. If it is "
                f"the model's answer, use --prediction {column}; if it is a copy of the truth, use "
                "--probability or --score."
            )
    return "accuracy"
