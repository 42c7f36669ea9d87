"""Whether live data has the test set's mix of classes, judged from the model's predictions."""

from __future__ import annotations

import numpy as np

from evalaudit.analyses.checks.audit import Audit, skipped
from evalaudit.analyses.checks.live import (
    MATERIAL_SHIFT,
    Mixes,
    expected_scores,
    live_clusters,
    variance_of,
)
from evalaudit.analyses.evidence import ExampleEvidence
from evalaudit.arrays import Ints, renumber
from evalaudit.errors import counted
from evalaudit.io import arrow, values
from evalaudit.reading.choice import is_probability
from evalaudit.reading.members import Member
from evalaudit.results.types import Check
from evalaudit.results.units import p_text
from evalaudit.stats.shift import Confusion
from evalaudit.stats.trend import mix_p

NAME = "label-shift"
MOST_CLASSES = 2000


def label_shift(audit: Audit) -> Check:
    target, evidence, (member, example) = audit.target, audit.evidence, audit.aligned.models[0]
    if target is None:
        return skipped(NAME, "the model's predictions on live data (--target)")
    if evidence is None or audit.classes is None or len(audit.labels.keys) > MOST_CLASSES:
        return skipped(NAME, f"predictions, and labels of up to {MOST_CLASSES:,} classes")
    tested = _answers(member, audit.labels.prediction_column(member))
    live = _answers(target, target.roles.one("prediction"))
    if tested is None or live is None:
        return skipped(NAME, "predictions or probabilities in both the test file and --target")
    if len(example) != audit.aligned.n or evidence.contrast(0).obstacle or audit.options.macro:
        return skipped(NAME, "one prediction an example, a score with an interval, and no --macro")
    (by_row, live_answer), kinds, _ = values.classes([tested, live])
    answer = by_row[np.argsort(example)][evidence.examples]
    if len(kinds) > 2 * MOST_CLASSES or not np.isin(live_answer, answer).any():
        return skipped(NAME, "predictions in --target that are written like the test file's")
    blank = arrow.is_blank(live)
    # A blank says something of the class only if the test set shows which classes draw one.
    if blank.any() and live_answer[blank.argmax()] not in answer:
        raise target.table.error(
            int(blank.argmax()),
            f"the prediction is blank ({counted(int(blank.sum()), 'row')} in all), so the live "
            "class mix is unknown. Fill in or remove such rows.",
        )
    present, label = renumber(audit.classes[evidence.examples])
    weight = np.ones(evidence.n) if evidence.sample.weight is None else evidence.sample.weight
    confusion = Confusion.of(label, answer, weight, len(kinds))
    live_cluster = live_clusters(audit, target)
    p = mix_p([answer, live_answer], [evidence.sample.cluster, live_cluster], len(kinds))
    if confusion.is_near_singular():
        return _cannot_tell(p, audit.alpha)
    names, shares = [audit.labels.names[code] for code in present], np.bincount(label, weight)
    mixes = Mixes(names, shares / shares.sum(), confusion.live_mix(live_answer), p)
    factors = np.zeros(audit.aligned.n)
    factors[evidence.examples] = (mixes.live / mixes.tested)[label]
    reweighted = evidence.reweighted(factors)
    added = _added_variance(reweighted, confusion, mixes, live_answer, live_cluster)
    scores, expect = expected_scores(evidence, reweighted, added)
    status = audit.graded(p, mixes.distance >= MATERIAL_SHIFT)
    finding = mixes.sentence("The live class mix", status != "ok")
    message = f"{finding} {expect}, if each class itself looks as it did."
    return Check(NAME, status, message, {"near_singular": False, **mixes.figures()}, scores)


def _answers(member: Member, column: str | None) -> arrow.Column | None:
    """The model's answers as text. Any fixed rule will do, so a probability is cut in two."""
    if column is not None and not is_probability(member, column):
        return member.table.text(column)
    if (column := column or member.roles.one("probability")) is None:
        return None
    threshold = member.roles.options.threshold
    probability = values.numbers(member.table, column)
    called = probability >= (0.5 if threshold is None else threshold)
    return arrow.take(arrow.strings(["0", "1", ""]), np.where(np.isnan(probability), 2, called))


def _cannot_tell(p: float, alpha: float) -> Check:
    message = (
        "The confusion matrix is too near singular to tell the live class mix: the predictions "
        "barely separate some classes, or the test set has too few of them."
    )
    if p < alpha:
        message += f" The mix of predictions does differ (p {p_text(p)}), so label some live data."
    return Check(NAME, "note", message, {"near_singular": True, "p_value": p}, [])


def _added_variance(
    reweighted: ExampleEvidence,
    confusion: Confusion,
    mixes: Mixes,
    live_answer: Ints,
    live_cluster: Ints | None,
) -> float:
    """The score's variance with the mix estimated, less its variance with the weights as given."""
    pushes, cluster = reweighted.contrast(0).pushes(False), reweighted.sample.cluster
    by_class = np.bincount(confusion.label, pushes)
    through_test, through_live = confusion.mix_pushes(
        mixes.live, by_class / mixes.live, live_answer
    )
    within = pushes - by_class[confusion.label] * confusion.weight
    estimated = variance_of(within + through_test, cluster) + variance_of(
        through_live, live_cluster
    )
    return estimated - variance_of(pushes, cluster)
