"""Whether live data has the test set's mix of classes and groups, and what score to expect."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from evalaudit.analyses.checks.audit import Audit, skipped
from evalaudit.analyses.evidence import ExampleEvidence
from evalaudit.arrays import Floats, Ints, ratio, renumber, total_by
from evalaudit.errors import first_few, quote
from evalaudit.inputs import arrow, values
from evalaudit.inputs.aligned import BLANK
from evalaudit.inputs.choice import is_probability
from evalaudit.inputs.members import Member
from evalaudit.results.types import Check, Model, known
from evalaudit.results.units import p_text, percent
from evalaudit.stats.shift import Confusion
from evalaudit.stats.trend import mix_p

# The share of examples that would have to change kind to turn one mix into the other.
MATERIAL_SHIFT = 0.03
MOST_CLASSES = 2000
NEEDS_TARGET = "the model's predictions on live data (--target)"


def _live_clusters(audit: Audit, target: Member) -> Ints | None:
    column = audit.clusters_of(target)
    return None if column is None else arrow.encode([column])[0][0]


def _variance(pushes: Floats, cluster: Ints | None) -> float:
    totals = total_by(cluster, pushes, 0 if cluster is None else int(cluster.max()) + 1)
    return float(totals @ totals)


def _expected(audit: Audit, live: ExampleEvidence, added_variance: float) -> list[Model]:
    """The score as tested and as reweighted, whose interval also allows for doubt about the mix."""
    assert audit.evidence is not None
    estimate, added = live.estimate(0), live.z * math.sqrt(max(added_variance, 0))
    low, high = estimate.interval(live.z)
    low = max(estimate.value - math.hypot(estimate.value - low, added), live.metric.low)
    high = min(estimate.value + math.hypot(high - estimate.value, added), live.metric.high)
    se = math.hypot(estimate.se, added / live.z)
    expected = replace(
        live.model(0), name="expected live", low=known(low), high=known(high), se=known(se)
    )
    return [replace(audit.evidence.model(0), name="as tested"), expected]


def _to_expect(live: ExampleEvidence, expected: Model) -> str:
    return (
        f"Expect {live.units.name} "
        f"{live.units.score_with_interval(expected.estimate, expected.low, expected.high)} there"
    )


def _largest_move(names: list[str], tested: Floats, live: Floats) -> str:
    place = int(np.argmax(live - tested))
    return (
        f"{quote(names[place])} is {percent(tested[place])} of the test set and about "
        f"{percent(live[place])} of live data"
    )


def _answers(member: Member, column: str | None) -> arrow.Column | None:
    """The model's answers as text. Any fixed rule will do, so a probability is cut in two."""
    if column is not None and not is_probability(member, column):
        return member.table.text(column)
    if (column := column or member.roles.one("probability")) is None:
        return None
    threshold = member.roles.options.threshold
    called = values.numbers(member.table, column) >= (0.5 if threshold is None else threshold)
    return arrow.as_text(arrow.from_numpy(called.astype(np.int8)))


def label_shift(audit: Audit) -> Check:
    name, target, evidence = "label-shift", audit.target, audit.evidence
    if target is None:
        return skipped(name, NEEDS_TARGET)
    member, example = audit.aligned.models[0]
    if evidence is None or audit.classes is None or len(audit.labels.keys) > MOST_CLASSES:
        return skipped(
            name, f"predictions and class labels (up to {MOST_CLASSES:,} classes) in the test file"
        )
    columns = [
        _answers(member, audit.labels.prediction_column(member)),
        _answers(target, target.roles.one("prediction")),
    ]
    if any(column is None for column in columns):
        return skipped(
            name, "a prediction or probability column in both the test file and --target"
        )
    if len(example) != audit.aligned.n or evidence.contrast(0).obstacle or audit.options.macro:
        return skipped(
            name, "one prediction an example, a score that has an interval, and no --macro"
        )
    found = values.classes(columns)
    by_example = np.empty(audit.aligned.n, np.intp)
    by_example[example] = found.codes[0]
    answer, live_answer, kinds = by_example[evidence.examples], found.codes[1], len(found.keys)
    if kinds > 2 * MOST_CLASSES or not np.isin(live_answer, answer).any():
        return skipped(
            name, "predictions in --target that are the test file's classes, written alike"
        )
    present, label = renumber(audit.classes[evidence.examples])
    sample, live_cluster = evidence.sample, _live_clusters(audit, target)
    weight = np.ones(evidence.n) if sample.weight is None else sample.weight
    confusion = Confusion.of(label, answer, weight, kinds)
    p = mix_p([answer, live_answer], [sample.cluster, live_cluster], kinds)
    if confusion.is_near_singular():
        message = (
            "The confusion matrix is too near singular to tell the live class mix: the predictions "
            "barely separate some classes, or the test set has too few of them."
            + (
                f" The mix of predictions does differ (p {p_text(p)}), so label a sample of live "
                "data."
            )
            * (p < audit.alpha)
        )
        return Check(name, "note", message, {"near_singular": True, "p_value": p}, [])
    tested, mix = np.bincount(label, weight) / weight.sum(), confusion.live_mix(live_answer)
    factors = np.zeros(audit.aligned.n)
    factors[evidence.examples] = (mix / tested)[label]
    live = evidence.reweighted(factors)
    pushes = live.contrast(0).pushes(False)
    by_class = np.bincount(label, pushes)
    through_test, through_live = confusion.mix_pushes(mix, by_class / mix, live_answer)
    within = pushes - by_class[label] * confusion.weight
    added = _variance(within + through_test, sample.cluster) - _variance(pushes, sample.cluster)
    scores = _expected(audit, live, added + _variance(through_live, live_cluster))
    distance, names = (
        float(np.abs(mix - tested).sum() / 2),
        [audit.labels.names[code] for code in present],
    )
    status = audit.graded(p, distance >= MATERIAL_SHIFT)
    start = "The live class mix matches the test set's within noise"
    if status != "ok":
        start = f"The live class mix differs: {_largest_move(names, tested, mix)}"
    message = (
        f"{start} (p {p_text(p)}). {_to_expect(live, scores[1])}, if each class itself looks as "
        "it did."
    )
    figures = {
        "near_singular": False,
        "p_value": p,
        "distance": distance,
        "mix": [
            {"value": n, "test": t, "live": m} for n, t, m in zip(names, tested, mix, strict=True)
        ],
    }
    return Check(name, status, message, figures, scores)


def covariate_shift(audit: Audit) -> Check:
    name, target, by, evidence = "covariate-shift", audit.target, audit.options.by, audit.evidence
    if target is None or by is None:
        return skipped(name, "live data (--target) and a column of groups in both sets (--by)")
    groups = audit.aligned.groups(audit.aligned.holders(by, "--by"), "--by group", allow_blank=True)
    written = target.table.text(target.table.require(by, "--by"))
    written = (
        pc.replace_substring_regex(written, "^$", BLANK)
        if arrow.is_blank(written).any()
        else written
    )
    (own, live_group), distinct = arrow.encode_sorted([groups.names, written])
    examples = np.arange(audit.aligned.n) if evidence is None else evidence.examples
    group, names, live_cluster = (
        own[groups.codes[examples]],
        distinct.to_pylist(),
        _live_clusters(audit, target),
    )
    cluster = None if audit.clusters is None else renumber(audit.clusters.codes[examples])[1]
    weight = None if evidence is None else evidence.sample.weight
    tested, mix = (
        np.bincount(group, weight, len(names)),
        np.bincount(live_group, minlength=len(names)) / len(live_group),
    )
    tested = tested / tested.sum()
    p, distance = (
        mix_p([group, live_group], [cluster, live_cluster], len(names)),
        float(np.abs(mix - tested).sum() / 2),
    )
    lacking = sorted(np.flatnonzero(tested == 0).tolist(), key=lambda code: -mix[code])
    status = audit.graded(p, distance >= MATERIAL_SHIFT or bool(lacking))
    message = (
        f"The live mix of {quote(groups.column)} matches the test set's within noise (p "
        f"{p_text(p)})."
    )
    if status != "ok":
        message = (
            f"The live mix of {quote(groups.column)} differs: "
            f"{_largest_move(names, tested, mix)} (p {p_text(p)})."
        )
    if lacking:
        message += (
            f" The test set lacks {first_few(names[code] for code in lacking)} "
            f"({percent(mix[lacking].sum())} of live data), and says nothing about them."
        )
    factors = np.zeros(audit.aligned.n)
    factors[examples] = np.nan_to_num(ratio(mix, tested))[group]
    figures = {
        "p_value": p,
        "distance": distance,
        "missing_groups": [names[code] for code in lacking],
        "missing_share": mix[lacking].sum(),
        "effective_n": ratio(factors.sum() ** 2, factors @ factors),
    }
    figures["mix"] = [
        {"value": n, "test": t, "live": m} for n, t, m in zip(names, tested, mix, strict=True)
    ]
    scores = []
    if (
        evidence is not None
        and not audit.options.macro
        and (relevant := evidence.subset(factors > 0))
    ):
        live = relevant.reweighted(factors)
        if not live.contrast(0).obstacle:
            pushes = total_by(
                own[groups.codes[live.examples]], live.contrast(0).pushes(False), len(names)
            )
            through_live = np.nan_to_num(ratio(pushes, mix))[live_group] / len(live_group)
            scores = _expected(audit, live, _variance(through_live, live_cluster))
            message += (
                f" {_to_expect(live, scores[1])}{', on the groups that it has' * bool(lacking)}; "
                f"reweighted, the test set is worth {scores[1].effective_n:,.0f} examples."
            )
    return Check(name, "note" if status == "ok" and lacking else status, message, figures, scores)
