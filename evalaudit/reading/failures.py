"""Rows whose score records that the evaluation failed, and not that the model did."""

from collections.abc import Iterator

import numpy as np

from evalaudit.arrays import Floats, Mask, is_binary
from evalaudit.io import arrow, values
from evalaudit.io.table import Table
from evalaudit.reading import names
from evalaudit.reading.members import Member

# A column marks failures only if this share of the rows that it marks have no real score.
MOSTLY = 0.9

_NOT_SET = r"(?i)^(|0|0\.0|false|no|none|null|nan|n/a|-|ok|\[\]|\{\})$"
_MODELS_FAULT = r"(?i)assert|(syntax|name|indentation)error|^wrong|incorrect|mismatch|\bexpected\b"
_EVALUATIONS_FAULT = (
    r"(?i)rate.?limit|too many requests|quota|overload|unavailable|bad gateway|"
    r"connect(ion)?.?(error|refused|reset|closed|aborted|fail|lost)|"
    r"(^|(http|status|code|error)\W{0,3})(429|5\d\d)\b|"
    r"^api$|(^|[^a-z])api.{0,20}(error|exception|fail|key|limit|time.{0,2}out|down|returned)|"
    r"(judge|grad(er|ing)|scor(er|ing)|eval(uat\w+)?|server|network|pars(e|er|ing))"
    r".{0,12}(error|fail|exception|crash|time.{0,2}out)|(to|not) (parse|connect)"
)
_TIMEOUT = r"(?i)time(d.?)?out"
_CRASH = r"(?i)^(error|errored|exception|crash|crashed)$"


def failed_rows(
    member: Member, grade: str, scores: Floats, is_higher_better: bool | None
) -> Iterator[tuple[Mask, str]]:
    """The rows whose score stands in for a failure, and each column that shows it."""
    table = member.table
    tests = names.is_failure, names.is_status, names.is_evaluation_success
    for name in table.columns if table.log is None else ():
        if name == grade or not any(t(name) for t in tests) or member.roles.is_claimed(name):
            continue
        is_known = ~np.isnan(scores)
        marked = _marked(table, name, scores) & is_known
        if not marked.any():
            continue
        known = scores[is_known]
        # A call that fails is quick and cheap, and a judge that fails may leave a default.
        is_default = names.is_evaluation_failure(name) and not np.ptp(scores[marked])
        if is_higher_better is False or (is_default and not is_binary(known)):
            yield marked, name
            continue
        floor = 1 if known.min() == 1 < known.max() else 0
        if np.mean(scores[marked] <= floor) >= MOSTLY:
            yield marked & (scores <= floor), name


def _marked(table: Table, name: str, scores: Floats) -> Mask:
    """The rows whose own flag or message shows a failure of the evaluation."""
    (codes,), distinct = arrow.encode([table.columns[name]])
    cells, parsed = arrow.as_text(distinct), values.parse_numbers(distinct)
    is_verdict = is_binary(scores[~np.isnan(scores)])
    is_set = ~arrow.matches(cells, _NOT_SET)
    if names.is_evaluation_failure(name) and parsed.unreadable.any():
        return is_set[codes]
    if names.is_status(name) or parsed.unreadable.any():
        found = arrow.matches(cells, _EVALUATIONS_FAULT)
        # Beside right and wrong, a status of `timeout` or `error` is one way to be wrong.
        if names.is_failure(name) or not is_verdict:
            found = found | arrow.matches(cells, f"{_TIMEOUT}|{_CRASH}")
        if names.is_bare_failure(name) and not is_verdict:
            found = is_set
        return (found & ~arrow.matches(cells, _MODELS_FAULT))[codes]
    if np.any(parsed.numbers % 1 > 0):
        return np.zeros(table.rows, bool)  # the size of an error
    if names.is_evaluation_failure(name):
        # A `timeout` of 30 is a setting.
        is_count = "timeout" not in names.words(name)
        return (is_set & (is_count | ~(parsed.numbers > 1)))[codes]
    if names.is_evaluation_success(name):
        marked: Mask = (parsed.numbers == 0)[codes]
    else:
        marked = (is_set & (names.is_bare_failure(name) and not np.any(parsed.numbers > 1)))[codes]
    # Set on every wrong answer, it is the grade turned round.
    return marked & (not (is_verdict and np.array_equal(marked, scores == 0)))
