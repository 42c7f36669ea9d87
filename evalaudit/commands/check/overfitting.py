"""The gap between a model's score on its training set and on the test set."""

from __future__ import annotations

import math

from evalaudit.commands.check.audit import Audit, skipped
from evalaudit.inference.study import ExampleStudy
from evalaudit.results.types import Check
from evalaudit.stats.estimate import UNBOUNDED, combined


def overfitting(audit: Audit) -> Check:
    test = audit.evidence
    if test is not None and audit.test.has_train and test.metric.needs == "ranking":
        return skipped("overfitting", "a metric other than a ranking one")
    if test is None or (training := audit.test.training_data()) is None:
        return skipped("overfitting", "predictions in both the test file and --train")
    trained, units = ExampleStudy(training, test.inference).evidence[0], test.units
    first, second = trained.estimate(0), test.estimate(0)
    if not math.isfinite(sum(first.sides(test.z) + second.sides(test.z))):
        return skipped("overfitting", "a score that has an interval, on both sets")
    gap, (low, high) = (
        first.value - second.value,
        combined(first, second, UNBOUNDED).interval(test.z),
    )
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
