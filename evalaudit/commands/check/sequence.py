"""Whether the score depends on an example's place in the file, or in time."""

from __future__ import annotations

import math

import numpy as np

from evalaudit.commands.check.audit import Audit, skipped
from evalaudit.errors import quote
from evalaudit.results.types import Check
from evalaudit.results.units import p_text
from evalaudit.stats import trend

NEEDS_SCORES = "predictions or scores in the test file"
FEWEST_ROWS = 20
PERIODS = 6
# As a share of one example's standard deviation: about a point of accuracy.
MATERIAL_DRIFT = 0.03


def row_order(audit: Audit) -> Check:
    evidence, n = audit.evidence, audit.test.n
    example = audit.test.example_of_row
    order = example[np.sort(np.unique(example, return_index=True)[1])]
    chances = {}
    if audit.test.classes is not None:
        labels = audit.test.classes[order]
        commonest = (labels == np.bincount(labels).argmax()).astype(float)
        chances["label"] = 2 * min(trend.streaks_p(labels), trend.ordering_p(commonest))
    elif audit.test.labels.exist and audit.test.labels.kind != "sentences":
        chances["label"] = trend.ordering_p(audit.test.labels.numbers[order])
    if evidence is not None and not evidence.contrast(0).obstacle:
        pushes = np.zeros(n)
        pushes[evidence.examples] = evidence.contrast(0).pushes(False)
        chances["difficulty"] = trend.ordering_p(pushes[order])
    if not chances or n < FEWEST_ROWS:
        return skipped("row-order", f"labels or scores on {FEWEST_ROWS} or more examples")
    causes = [cause for cause, p in chances.items() if p * len(chances) < audit.alpha]
    figures = {"ordered_by": causes, "p_value": min(min(chances.values()) * len(chances), 1)}
    if not causes:
        return Check("row-order", "ok", "The rows look shuffled.", figures, [])
    count = max(n // 10, FEWEST_ROWS // 2)
    first = np.isin(np.arange(n), order[:count])
    scores = audit.scores(evidence, "all") + audit.scores(
        evidence and evidence.subset(first), f"first {count:,}"
    )
    message = (
        f"The rows are ordered by {' and '.join(causes)}, so taking the first few would "
        f"mislead.{audit.effect(scores, f'On the first {count:,}')} Shuffle before taking a part."
    )
    return Check("row-order", "note", message, figures, scores)


def drift(audit: Audit) -> Check:
    evidence = audit.evidence
    if audit.time is None:
        return skipped("drift", "a column of dates or times (--time)")
    moments, written = audit.test.times(audit.time)
    if evidence is None or evidence.contrast(0).obstacle:
        return skipped(
            "drift", NEEDS_SCORES if evidence is None else "a score that has an interval"
        )
    # Periods of about equal size, which never part examples of one time.
    wanted = int(np.clip(evidence.n // (2 * FEWEST_ROWS), 2, PERIODS))
    own = np.sort(moments[evidence.examples])
    middle = (np.searchsorted(own, moments, "left") + np.searchsorted(own, moments, "right")) // 2
    period = np.minimum(middle * wanted // evidence.n, wanted - 1)
    parts = list(evidence.split(period))
    if len(parts) < 2 or evidence.n < FEWEST_ROWS:
        return skipped(
            "drift",
            f"{FEWEST_ROWS} or more examples, at more than one time in {quote(audit.time)}",
        )
    pushes = evidence.contrast(0).pushes(False)
    place = np.searchsorted([code for code, _ in parts], period[evidence.examples])
    p = trend.drift_p(pushes, place, evidence.sample.cluster)
    scores = []
    for _, part in parts:
        ends = (part.examples[pick(moments[part.examples])] for pick in (np.argmin, np.argmax))
        scores += audit.scores(part, " to ".join(dict.fromkeys(written[int(end)] for end in ends)))
    values = [value for _, part in parts if not math.isnan(value := part.profiles[0].value)] or [
        0.0
    ]
    swing, units = max(values) - min(values), evidence.units
    status = audit.graded(
        p, swing >= MATERIAL_DRIFT * math.sqrt(evidence.n * float(pushes @ pushes))
    )
    digits = units.digits(min(values), max(values))
    course = (
        f"{units.name} goes from {units.score(values[0], digits)} in the first of {len(parts)} "
        f"periods to {units.score(values[-1], digits)} in the last"
    )
    message = f"The score does not move over time beyond noise (p {p_text(p)}): {course}."
    if status != "ok":
        message = (
            f"The score moves over time by {units.amount(swing, digits)}, beyond noise (p "
            f"{p_text(p)}): {course}. Trust the latest period over the average."
        )
    return Check(
        "drift", status, message, {"p_value": p, "swing": swing, "periods": len(parts)}, scores
    )
