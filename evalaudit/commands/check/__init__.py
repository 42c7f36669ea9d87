"""Is this test set a fair sample at all?"""

from __future__ import annotations

from evalaudit.call import Call
from evalaudit.commands.check import copies, sequence
from evalaudit.commands.check.audit import Audit
from evalaudit.commands.check.covariate_shift import covariate_shift
from evalaudit.commands.check.label_shift import label_shift
from evalaudit.commands.check.overfitting import overfitting
from evalaudit.errors import counted
from evalaudit.progress import track
from evalaudit.reading.selection import Needs
from evalaudit.reading.test_sets import TestSet
from evalaudit.results.types import CheckResult

CHECKS = (
    copies.leakage,
    copies.contamination,
    copies.duplicates,
    sequence.row_order,
    overfitting,
    sequence.drift,
    label_shift,
    covariate_shift,
)


def run(call: Call) -> CheckResult:
    if call.checking.target is None:
        call.columns.refuse(["by"], "in check without --target, whose groups it compares")
    loaded = call.load(Needs(text=True), one_metric=True)
    test = TestSet(loaded, call.checking)
    audit = Audit(test, call.columns, call.checking, call.inference)
    checks = [check(audit) for check in track(CHECKS, "Checking")]
    loaded.reader.note(call.checking.corpus)
    problems = [one.name for one in checks if one.status == "problem"]
    ran = sum(one.status != "skipped" for one in checks)
    found = (
        f"{counted(len(problems), 'problem')}: {', '.join(problems)}"
        if problems
        else "No problem found"
        if ran
        else "Nothing could be checked"
    )
    if noted := [one.name for one in checks if one.status == "note"]:
        found += f"; see the {'note' if len(noted) == 1 else 'notes'} on {' and '.join(noted)}"
    summary = f"{found}. {ran} of {len(checks)} checks ran."
    evidence, sources = audit.evidence, [test.assembly] if test.assembly else []
    notes = [f"text from '{test.text_column}'"] if test.text_column else []
    if evidence is not None and len(evidence.names) > 1:
        notes.append(f"tests of the score use the first model, {evidence.names[0]}")
    result = CheckResult(
        models=evidence.models() if evidence else [],
        checks=checks,
        strict=call.checking.strict,
        summary=[summary],
        **call.fields(sources, [evidence.units] if evidence else [], test.cautions, notes),
    )
    return result
