"""Whether the score depends on an example's place in the file, or in time."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from evalaudit.arrays import Floats, Ints, centred_by, first_places, renumber
from evalaudit.commands.check.audit import Audit, skipped
from evalaudit.dataset import Dataset, ModelRows, Responses
from evalaudit.errors import quote
from evalaudit.inference.example_evidence import ExampleEvidence, evidence_of
from evalaudit.results.types import Check
from evalaudit.results.units import p_stated, p_text
from evalaudit.settings.analysis import Inference
from evalaudit.stats import trend

NEEDS_SCORES = "predictions or scores in the test file"
FEWEST_ROWS = 20
PERIODS = 6
# As a share of one example's standard deviation: about a point of accuracy.
MATERIAL_DRIFT = 0.03
# Examples recur if over this share of draws lie in another period than their example's first.
LATER_DRAWS = 0.25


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
        message = f"The rows show no order by {' or '.join(chances)}."
        return Check("row-order", "ok", message, figures, [])
    count = max(n // 10, FEWEST_ROWS // 2)
    first = np.isin(np.arange(n), order[:count])
    scores = audit.scores(evidence, "all") + audit.scores(
        evidence and evidence.subset(first), f"first {count:,}"
    )
    message = (
        f"The rows are ordered or grouped by {' and '.join(causes)}, so taking the first few could "
        f"mislead.{audit.effect(scores, f'On the first {count:,}')} Shuffle before taking a part."
    )
    return Check("row-order", "note", message, figures, scores)


def _periods(moments: Floats, counted: Ints) -> Ints:
    """Periods of about equal size, which never part examples of one time."""
    own, n = np.sort(moments[counted]), len(counted)
    wanted = int(np.clip(n // (2 * FEWEST_ROWS), 2, PERIODS))
    middle = (np.searchsorted(own, moments, "left") + np.searchsorted(own, moments, "right")) // 2
    return np.asarray(np.minimum(middle * wanted // n, wanted - 1))


def _by_draw(data: Dataset, inference: Inference) -> ExampleEvidence:
    """The first model with each of its rows as an example, clustered by the example it is of."""
    model, responses, whole = data.models[0], data.responses[0], data.sample
    example, rows = model.example, len(model.example)
    sample = whole._replace(
        cluster=np.arange(data.n) if whole.cluster is None else whole.cluster,
        weight=(1 if whole.weight is None else whole.weight)
        / np.maximum(np.bincount(example, minlength=data.n), 1),
        time=None,
    ).take(example)
    truth = None if responses.truth is None else responses.truth[example]
    responses = Responses(responses.metric, responses.given[:1], responses.blank[:1], truth)
    models = [ModelRows(model.name, np.arange(rows))]
    return evidence_of(
        replace(data, sample=sample, models=models, responses=[responses]), responses, inference
    )


def drift(audit: Audit) -> Check:
    evidence, test = audit.evidence, audit.test
    if test.time is None:
        return skipped("drift", "a column of dates or times (--time)")
    if evidence is None or test.assembly is None:
        return skipped("drift", NEEDS_SCORES)
    (moments, written), example = test.times(), test.example_of_row
    first = np.minimum(first_places(example, test.n), len(example) - 1)
    period = _periods(moments, np.arange(len(moments)))
    # Where examples are asked again in later periods, each draw counts at its own time.
    recurs = np.mean(period != period[first][example]) > LATER_DRAWS
    if recurs and evidence.metric.needs_draws:
        return skipped("drift", f"a metric of single draws, and not {evidence.metric.name}")
    if recurs:
        evidence, first = _by_draw(test.assembly.data, evidence.inference), np.arange(len(example))
    if evidence.contrast(0).obstacle:
        return skipped("drift", "a score that has an interval")
    moments = moments[first]
    period = _periods(moments, evidence.examples)
    parts = list(evidence.split(period))
    if len(parts) < 2 or evidence.n < FEWEST_ROWS:
        return skipped(
            "drift",
            f"{FEWEST_ROWS} or more examples, at more than one time in {quote(test.time)}",
        )
    pushes = evidence.contrast(0).pushes(False)
    place = np.searchsorted([code for code, _ in parts], period[evidence.examples])
    # An example's own difficulty is the same in every period, so it is no part of the noise.
    changes = centred_by(renumber(example[evidence.examples])[1], pushes) if recurs else pushes
    time = np.unique(moments[evidence.examples], return_inverse=True)[1]
    p = trend.drift_p(changes, place, evidence.sample.cluster, time)
    scores = []
    for _, part in parts:
        ends = (part.examples[pick(moments[part.examples])] for pick in (np.argmin, np.argmax))
        scores += audit.scores(
            part, " to ".join(dict.fromkeys(written[int(first[end])] for end in ends))
        )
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
    stated = p_stated(p_text(p))
    message = f"The score does not move over time beyond noise ({stated}): {course}."
    if status != "ok":
        message = (
            f"The score moves over time by {units.amount(swing, digits)}, beyond noise "
            f"({stated}): {course}. Trust the latest period over the average."
        )
    return Check(
        "drift", status, message, {"p_value": p, "swing": swing, "periods": len(parts)}, scores
    )
