"""The gap between a model's score on its training set and on the test set."""

from __future__ import annotations

import math

from evalaudit.analyses.checks.audit import Audit, has_answers, skipped
from evalaudit.analyses.evidence import example_evidence
from evalaudit.inputs.aligned import Aligned
from evalaudit.inputs.dataset import Dataset
from evalaudit.inputs.members import split_models
from evalaudit.inputs.reader import Input
from evalaudit.metrics.registry import find_metric
from evalaudit.results.types import Check


def overfitting(audit: Audit) -> Check:
    test, train = audit.evidence, audit.train
    if train is None or test is None or not has_answers(train):
        return skipped("overfitting", "predictions in both the test file and --train")
    if test.metric.needs == "ranking":
        return skipped("overfitting", "a metric other than a ranking one")
    absent = {
        name: None
        for name in ("cluster", "weight", "macro", "run", "sample", "fold", "model")
        if not train.table.find(getattr(audit.options, name) or "")
    }
    options = audit.options.but(
        answers=None, metadata=None, where=None, ignore=None, repeats=True, **absent
    )
    if options.id and not train.roles.ids:
        options = options.but(id=None)
    models = split_models([Input(None, "train")], [train.table], options)
    own = [
        model for model in models if model.name.removeprefix("train/") == test.names[0]
    ] or models[:1]
    (trained,) = example_evidence(
        Dataset(Aligned(own, None, None, options), [find_metric(test.metric.name)])
    )
    first, second = trained.estimate(0), test.estimate(0)
    if not all(map(math.isfinite, [*first.interval(test.z), *second.interval(test.z)])):
        return skipped("overfitting", "a score that has an interval, on both sets")
    # The two sets are independent, so each side of the gap adds the sides that feed it.
    (low, high), (test_low, test_high) = first.interval(test.z), second.interval(test.z)
    gap, units = first.value - second.value, test.units
    low = gap - math.hypot(first.value - low, test_high - second.value)
    high = gap + math.hypot(high - first.value, second.value - test_low)
    digits, real = units.digits(gap, low, high), low > 0 or high < 0
    message = (
        f"Training {units.name} is {units.score(first.value, digits)} and test "
        f"{units.score(second.value, digits)}: "
        f"a gap of {units.amount(gap, digits, True)} ({units.interval(low, high, digits, True)})."
        + " Some gap is healthy; the test score is the one to report."
        * real
    )
    scores = audit.scores(trained, "training") + audit.scores(test, "test")
    return Check(
        "overfitting",
        "note" if real else "ok",
        message,
        {"gap": gap, "low": low, "high": high},
        scores,
    )
