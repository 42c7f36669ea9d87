"""Which columns hold a model's probabilities, and which class each is the probability of."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats
from evalaudit.errors import Doubt, InputError, first_few, quote, reading
from evalaudit.io import values
from evalaudit.io.table import key
from evalaudit.reading import names
from evalaudit.reading.labels import NEGATIVE_NAMES, POSITIVE_NAMES, Labels, kind_of
from evalaudit.reading.members import Member
from evalaudit.settings.data import Scoring


class Probabilities(NamedTuple):
    """Each model's probabilities and their columns. With one column, `positive` is known too.

    `is_reversed` means that the one column is the probability of the other of two classes.
    """

    matrices: list[Floats]
    columns: list[list[str]]
    positive: int | None
    is_reversed: bool = False


def read_probabilities(
    labels: Labels, find_positive: Callable[[str], int], remarks: list[str]
) -> Probabilities:
    models = [member for member, _ in labels.aligned.models]
    by_class = [
        {labels.spell(name): column for name, column in member.roles.class_probabilities.items()}
        for member in ([] if labels.asked.probability else models)
    ]
    for member, found in zip(models, by_class, strict=False):
        if lost := [
            n for n in member.roles.class_probabilities.values() if n not in found.values()
        ]:
            raise InputError(
                f"{member.table.name}: the column {quote(lost[0])} and another are named for one "
                "class, spelled in two ways. Remove one, or use --match exact if they differ."
            )
    if not by_class or min(map(len, by_class)) < 2:
        return _single_column(labels, find_positive, remarks)
    if not by_class[0].keys() & labels.keys:
        raise InputError(
            f"{models[0].table.name}: the columns {first_few(by_class[0].values())} are not named "
            "for the classes. Choose one with --probability, or repeat it if each is a model's."
        )
    keys, positive = [*labels.keys, *sorted(set(by_class[0]) - set(labels.keys))], None
    if labels.scoring.positive or len(keys) == 2:
        named = labels.scoring.positive or set(labels.keys) & set(POSITIVE_NAMES)
        positive = find_positive("A probability") if named else 1
        keys = keys[positive : positive + 1]
    for member, found in zip(models, by_class, strict=True):
        if lacking := [name for name in keys if name not in found]:
            raise member.table.lacks(f"prob_{lacking[0]}", f"the class {quote(lacking[0])}")
    columns = [[found[name] for name in keys] for found in by_class]
    matrices = [
        np.column_stack([values.numbers(member.table, name) for name in own])
        for member, own in zip(models, columns, strict=True)
    ]
    return Probabilities(matrices, columns, positive)


def _single_column(
    labels: Labels, find_positive: Callable[[str], int], remarks: list[str]
) -> Probabilities:
    models = [member for member, _ in labels.aligned.models]
    columns = [_one_probability(labels, member) for member in models]
    numbers = [values.numbers(m.table, column) for m, column in zip(models, columns, strict=True)]
    stated = {labels.spell(names.class_in_name(column) or "") for column in columns}
    stated = (
        {labels.spell(labels.scoring.probability_of)}
        if labels.scoring.probability_of
        else stated & {*labels.keys}
    )
    if len(stated) > 1:
        raise InputError(
            f"The columns {first_few(dict.fromkeys(columns))} are the probabilities of different "
            "classes. Give every model's probability of one class."
        )
    if not stated <= set(labels.keys):
        raise InputError(
            f"--probability-of {quote(labels.scoring.probability_of)} is not among the labels: "
            f"{first_few(labels.names, 20)}."
        )
    own = labels.keys.index(stated.pop()) if stated else None
    positive = own if own is not None and not labels.scoring.positive else None
    positive = find_positive("A single probability column") if positive is None else positive
    if own is None:
        for model, column in enumerate(columns):
            if (
                converted := _from_confidence(labels, model, column, numbers[model], positive)
            ) is not None:
                numbers[model] = converted
                remarks.append(f"{quote(column)} is the confidence in each prediction")
        _check_is_of_positive(labels, columns[0], numbers, positive)
    elif own != positive and len(labels.keys) > 2:
        raise InputError(
            f"The column {quote(columns[0])} is not the probability of the positive class."
        )
    matrices = [column[:, None] for column in numbers]
    return Probabilities(matrices, [[c] for c in columns], positive, own not in (None, positive))


def _one_probability(labels: Labels, member: Member) -> str:
    roles = member.roles
    if not (roles.has("probability") or roles.flagged("probability")):
        column = labels.prediction_column(member)
        scores = [n for n in roles.candidates("score") if labels.asked.score or key(n) == "score"]
        if column and kind_of(member, column) == "real":
            return column
        if scores and column and not labels.asked.score:
            raise Doubt(
                "score",
                f"{member.table.name}: beside a prediction, {quote(scores[0])} may be a grade, and "
                "not a probability or a confidence.",
                [reading("it is the model's own probability", probability=scores[:1])],
            )
        if scores:
            return scores[0]
        if column and values.if_numbers(member.table, column) is not None:
            return column
    return roles.need("probability", "this metric")


def _from_confidence(
    labels: Labels, model: int, column: str, numbers: Floats, positive: int
) -> Floats | None:
    """The positive class's probability, where the column is that of the predicted class."""
    models = [member for member, _ in labels.aligned.models]
    answers = [member.roles.candidates("prediction")[:1] for member in models]
    if (
        not all(answers)
        or column in answers[model]
        or kind_of(models[model], answers[model][0]) != "classes"
    ):
        return None
    predicted = labels.predicted(model)
    is_called, is_known = (
        predicted == positive,
        ~np.isnan(numbers) & (predicted < labels.first_stray),
    )
    called, others = numbers[is_called & is_known], numbers[~is_called & is_known]
    if (
        not len(called)
        or not len(others)
        or called.min() >= others.max()
        or called.max() < others.min()
    ):
        return None
    top = 100 if np.nanmax(numbers) > 1 else 1
    if len(labels.keys) > 2 and np.median(others) > top / 2:
        raise InputError(
            f"{models[model].table.name}: {quote(column)} is high for every predicted class, so it "
            "is a confidence and not the positive class's probability. Give a column for each "
            "class, named as in prob_cat."
        )
    if np.nanmin(numbers) < top / 2 or np.nanmax(numbers) > top:
        return None
    return np.where(is_called, numbers, top - numbers)


def _check_is_of_positive(
    labels: Labels, column: str, numbers: Sequence[Floats], positive: int
) -> None:
    """Naming the other class positive does not turn a column into that class's probability."""
    if not labels.scoring.positive or len(labels.keys) != 2:
        return
    is_turned = values.class_key(labels.keys[positive]) in NEGATIVE_NAMES
    leads = []
    for own, (_, example) in zip(numbers, labels.aligned.models, strict=True):
        if np.nanmin(own, initial=0) < 0 or (np.nanmax(own, initial=0) > 1 and not is_turned):
            return
        known = ~np.isnan(own)
        is_positive = labels.codes[example][known] == positive
        if 0 < is_positive.sum() < len(is_positive) and np.ptp(own[known]):
            leads.append(np.corrcoef(own[known], is_positive)[0, 1] * np.sqrt(len(is_positive)))
    # In standard errors: how much higher the column is on the positive class.
    if leads and max(leads) < (2 if is_turned else -2):
        classes = [labels.names[1 - positive], labels.names[positive]]
        raise Doubt(
            "probability of",
            f"The positive class is {quote(classes[1])}, and {quote(column)} may be the "
            f"probability of {quote(classes[0])}.",
            [reading(f"it is the probability of {quote(c)}", probability_of=c) for c in classes],
        )


def check_threshold(member: Member, matrices: Sequence[Floats], scoring: Scoring) -> None:
    """A threshold for shares must not be held against percentages, nor the other way round."""
    threshold = scoring.threshold
    assert threshold is not None
    spans = [(np.nanmin(m, initial=np.inf), np.nanmax(m, initial=-np.inf)) for m in matrices]
    in_percent = [low >= 0 and 10 < high <= 100 for low, high in spans]
    in_shares = [low >= 0 and high <= 1 for low, high in spans]
    if any(in_percent) and any(in_shares):
        raise InputError(
            "Some models' probabilities run to 1 and others to 100, so no one --threshold fits "
            "them. Convert them to one scale."
        )
    if any(in_percent) and 0 < threshold < 1 and not scoring.range:
        readings = [
            reading("they are percentages", threshold=round(threshold * 100, 10)),
            reading("the threshold is on their scale", range="0:100"),
        ]
    elif all(in_shares) and 1 < threshold <= 100:
        readings = [reading("the threshold is a percentage", threshold=threshold / 100)]
    else:
        return
    raise Doubt(
        "threshold",
        f"{member.table.name}: the probabilities go up to {max(high for _, high in spans):g}, and "
        f"the threshold is {threshold:g}.",
        readings,
        is_fault=True,
    )
