"""Whether live data has the test set's mix of classes, judged from the model's predictions."""

from __future__ import annotations

import numpy as np

from evalaudit.arrays import Ints, renumber
from evalaudit.commands.check.audit import Audit, skipped
from evalaudit.commands.check.live import (
    MATERIAL_SHIFT,
    Mixes,
    expected_scores,
    variance_of,
)
from evalaudit.inference.example_evidence import ExampleEvidence
from evalaudit.results.types import Check, CheckName
from evalaudit.results.units import p_stated, p_text
from evalaudit.stats.shift import Confusion
from evalaudit.stats.trend import mix_p

NAME: CheckName = "label-shift"
MOST_CLASSES = 2000


def label_shift(audit: Audit) -> Check:
    test, evidence, example = audit.test, audit.evidence, audit.test.example_of_row
    if not test.has_target:
        return skipped(NAME, "the model's predictions on live data (--target)")
    if evidence is None or test.classes is None or len(test.labels.keys) > MOST_CLASSES:
        return skipped(NAME, f"predictions, and labels of up to {MOST_CLASSES:,} classes")
    if (answers := test.answers()) is None:
        return skipped(NAME, "predictions or probabilities in both the test file and --target")
    if (
        len(example) != test.n
        or evidence.contrast(0).obstacle
        or evidence.sample.stratum is not None
    ):
        return skipped(NAME, "one prediction an example, a score with an interval, and no --macro")
    by_row, live_answer, kinds = answers
    answer = by_row[np.argsort(example)][evidence.examples]
    if len(kinds) > 2 * MOST_CLASSES or not np.isin(live_answer, answer).any():
        return skipped(NAME, "predictions in --target that are written like the test file's")
    # A blank says something of the class only if the test set shows which classes draw one.
    if kinds[0] == "" and 0 not in answer and 0 in live_answer:
        raise test.blank_live_answers(live_answer == 0)
    present, label = renumber(test.classes[evidence.examples])
    weight = np.ones(evidence.n) if evidence.sample.weight is None else evidence.sample.weight
    confusion = Confusion.of(label, answer, weight, len(kinds))
    live_cluster = test.live_clusters()
    p = mix_p([answer, live_answer], [evidence.sample.cluster, live_cluster], len(kinds))
    if confusion.is_near_singular():
        return _cannot_tell(p, audit.alpha)
    names, shares = [test.labels.names[code] for code in present], np.bincount(label, weight)
    mixes = Mixes(names, shares / shares.sum(), confusion.live_mix(live_answer), p)
    factors = np.zeros(test.n)
    factors[evidence.examples] = (mixes.live / mixes.tested)[label]
    reweighted = evidence.reweighted(factors)
    added = _added_variance(reweighted, confusion, mixes, live_answer, live_cluster)
    scores, expect = expected_scores(evidence, reweighted, added)
    status = audit.graded(p, mixes.distance >= MATERIAL_SHIFT)
    finding = mixes.sentence("The live class mix", status != "ok")
    message = f"{finding} {expect}, if each class itself looks as it did."
    return Check(NAME, status, message, {"near_singular": False, **mixes.figures()}, scores)


def _cannot_tell(p: float, alpha: float) -> Check:
    message = (
        "The live class mix cannot be estimated: the predictions "
        "barely separate some classes, or the test set has too few of them."
    )
    if p < alpha:
        stated = p_stated(p_text(p))
        message += f" The mix of predictions does differ ({stated}), so label some live data."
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
