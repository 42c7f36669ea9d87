"""Human labels that are plainly no random draw, not even within each of the judge's grades."""

import numpy as np

from evalaudit.arrays import Floats
from evalaudit.dataset import Battles, Dataset, ModelRows
from evalaudit.errors import quote
from evalaudit.stats import labelling

REMEDY = "Label examples that `evalaudit to-label` draws."


def label_bias(data: Dataset, place: int) -> str | None:
    """What is wrong with the labels of the corrected metric at `place`, if anything plainly is."""
    models = zip(data.models, data.responses[place].given, strict=True)
    found = next(filter(None, (_of_model(data, *model) for model in models)), None)
    return found and f"{found} {REMEDY}"


def battle_label_bias(data: Battles) -> str | None:
    """The same for the battles of several models."""
    assert data.human is not None
    judgments, labelled = data.judgments, ~np.isnan(data.human)
    start = "The human labels are not a random draw"
    if labelling.unlabelled_grades(judgments.score, labelled).any():
        return f"{start}: one of the judge's verdicts never got a human label. {REMEDY}"
    chance = labelling.chances(judgments.score, labelled)
    draws = len(np.unique(data.groupings[0][labelled]))
    for side in (judgments.first, judgments.second):
        if (odd := labelling.odd_group(side, labelled, chance, draws)) is not None:
            return f"{start}: {data.names[odd]} has far more or fewer than its share. {REMEDY}"
    return None


def _of_model(data: Dataset, model: ModelRows, given: Floats) -> str | None:
    is_judged = ~np.isnan(given[:, 0])
    judge, example = given[is_judged, 0], model.example[is_judged]
    if not (labelled := ~np.isnan(given[is_judged, 1])).any():
        return None
    if (lacking := labelling.unlabelled_grades(judge, labelled)).any():
        low, high = judge[lacking].min(), judge[lacking].max()
        grade = f"{low:g}" if low == high else f"{low:g} to {high:g}"
        return (
            f"The human labels are not a random draw: none is on the {lacking.sum():,} answers of "
            f"{model.name} that the judge graded {grade}, so its mistakes there are unknown."
        )
    labels = given[is_judged, 1][labelled]
    if not np.ptp(labels) and np.ptp(labelling.chances(judge, labelled)):
        return (
            f"The human labels are not a random draw: all of {model.name}'s are {labels[0]:g}, and "
            "they follow the judge's grade, as if the other labels had been left blank."
        )
    chance = labelling.chances_by_grade(labelling.grades_of(judge), labelled)
    cluster = data.sample.cluster
    draws = len(np.unique(example[labelled] if cluster is None else cluster[example[labelled]]))
    for groups in filter(None, [data.by, *data.groupings]):
        codes = groups.codes[example]
        if (odd := labelling.odd_group(codes, labelled, chance, draws)) is not None:
            return (
                f"The human labels are not a random draw: {np.mean(codes[labelled] == odd):.0%} of "
                f"{model.name}'s are where {groups.column} is {quote(groups.names[odd])}, against "
                f"{np.mean(codes == odd):.0%} of its answers."
            )
    return None
