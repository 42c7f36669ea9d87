"""Rows whose score of nothing records that the evaluation failed, and not that the model did."""

import numpy as np

from evalaudit.arrays import Floats, Mask, is_binary
from evalaudit.io import arrow, values
from evalaudit.io.table import key
from evalaudit.reading import names
from evalaudit.reading.members import Member

_NOT_SET = r"(?i)^(|0|0\.0|false|no|none|null|nan|n/a|-|ok|\[\]|\{\})$"
_NOT_THE_MODELS_FAULT = (
    r"(?i)time(d.?)?out|rate.?limit|quota|connect|\b(429|5\d\d)\b|api|judge|grader|server|"
    r"overload|unavailable|pars(e|ing)"
)


def failed_rows(member: Member, grade: str, scores: Floats) -> tuple[Mask, str] | None:
    """The rows scored 0 on which a column such as `judge_failed` is set, and that column."""
    table = member.table
    if table.log is not None:
        return None
    for name in table.columns:
        if name == grade or not names.is_failure(name) or member.roles.is_claimed(name):
            continue
        numbers, cells = values.if_numbers(table, name), table.text(name)
        is_flag = numbers is not None and is_binary(numbers)
        if numbers is not None and not is_flag and np.any(numbers % 1):
            continue  # the size of an error
        is_set, is_nothing = ~arrow.matches(cells, _NOT_SET), scores <= 0
        if not (is_set & is_nothing).any() or np.mean(~(scores[is_set] > 0)) < 0.9:
            continue
        # Set on every wrong answer, it is the reason for each, or the grade turned round.
        explains_grade = key(grade) in names.RIGHT_OR_WRONG and is_set[is_nothing].all()
        is_outside = arrow.matches(cells, _NOT_THE_MODELS_FAULT).any()
        is_outside |= arrow.matches(arrow.strings([name]), _NOT_THE_MODELS_FAULT)[0]
        if is_outside or not explains_grade:
            return is_set & is_nothing, name
    return None
