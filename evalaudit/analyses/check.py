"""Is this test set a fair sample at all?"""

from __future__ import annotations

from evalaudit.analyses.call import Call
from evalaudit.analyses.checks import copies, sequence
from evalaudit.analyses.checks.audit import Audit
from evalaudit.analyses.checks.covariate_shift import covariate_shift
from evalaudit.analyses.checks.label_shift import label_shift
from evalaudit.analyses.checks.overfitting import overfitting
from evalaudit.errors import counted
from evalaudit.progress import track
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


def check(call: Call) -> CheckResult:
    if call.options.target is None:
        call.options.refuse(["by"], "in check without --target, whose groups it compares")
    audit = Audit(call.load())
    checks = [run(audit) for run in track(CHECKS, "Checking")]
    call.reader.note(call.options.corpus)
    problems = [one.name for one in checks if one.status == "problem"]
    ran = sum(one.status != "skipped" for one in checks)
    found = (
        f"{counted(len(problems), 'problem')}: {', '.join(problems)}"
        if problems
        else "No problem found"
        if ran
        else "Nothing could be checked"
    )
    summary = f"{found}. {ran} of {len(checks)} checks ran."
    evidence, dataset = audit.evidence, audit.dataset
    notes = [f"text from '{audit.texts.column}'"] if audit.texts else []
    if evidence is not None and len(evidence.names) > 1:
        notes.append(f"tests of the score use the first model, {evidence.names[0]}")
    warnings = dataset.cautions() if dataset else audit.member.table.cautions
    result = CheckResult(
        models=evidence.models() if evidence else [],
        checks=checks,
        strict=bool(call.options.strict),
        summary=[summary],
        **call.fields(
            [dataset] if dataset else [], [evidence.units] if evidence else [], warnings, notes
        ),
    )
    return result
