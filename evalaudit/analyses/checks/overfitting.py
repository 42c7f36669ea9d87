"""The gap between a model's score on its training set and on the test set."""

from __future__ import annotations

import math

from evalaudit.analyses.checks.audit import Audit, has_answers, skipped
from evalaudit.analyses.evidence import ExampleEvidence, example_evidence
from evalaudit.io.reader import Input
from evalaudit.reading.aligned import Aligned
from evalaudit.reading.dataset import Dataset
from evalaudit.reading.members import Member, split_models
from evalaudit.results.types import Check


def _trained(audit: Audit, train: Member, test: ExampleEvidence) -> ExampleEvidence:
    """The same model and metric on the training set, which need not have every flagged column."""
    assert audit.dataset is not None
    design = ("cluster", "weight", "macro", "run", "sample", "fold", "model")
    dropped = [role for role in design if not train.table.find(getattr(audit.options, role) or "")]
    dropped += ["answers", "metadata", "where", "ignore", *["id"] * (not train.roles.ids)]
    options = audit.options.but(repeats=True, **dict.fromkeys(dropped))
    models = split_models([Input(None)], [train.table], options)
    own = [model for model in models if model.name == test.names[0]] or models[:1]
    dataset = Dataset(Aligned(own, None, None, options), [audit.dataset.requests[0].choice])
    return example_evidence(dataset)[0]


def overfitting(audit: Audit) -> Check:
    test, train = audit.evidence, audit.train
    if train is None or test is None or not has_answers(train):
        return skipped("overfitting", "predictions in both the test file and --train")
    if test.metric.needs == "ranking":
        return skipped("overfitting", "a metric other than a ranking one")
    trained = _trained(audit, train, test)
    first, second = trained.estimate(0), test.estimate(0)
    (low, high), (test_low, test_high) = first.interval(test.z), second.interval(test.z)
    if not math.isfinite(high - low + test_high - test_low):
        return skipped("overfitting", "a score that has an interval, on both sets")
    # The two sets are independent, so each side of the gap adds the sides that feed it.
    gap, units = first.value - second.value, test.units
    low = gap - math.hypot(first.value - low, test_high - second.value)
    high = gap + math.hypot(high - first.value, second.value - test_low)
    digits, is_real = units.digits(gap, low, high), low > 0 or high < 0
    message = (
        f"Training {units.name} is {units.score(first.value, digits)} and test "
        f"{units.score(second.value, digits)}: a gap of {units.amount(gap, digits, True)} "
        f"({units.interval(low, high, digits, True)})."
    )
    if is_real:
        message += " Some gap is healthy; the test score is the one to report."
    scores = audit.scores(trained, "training") + audit.scores(test, "test")
    figures = {"gap": gap, "low": low, "high": high}
    return Check("overfitting", "note" if is_real else "ok", message, figures, scores)
