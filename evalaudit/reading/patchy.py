"""Several grades of which some rows lack a few, as where a judge gave none or none applies."""

from collections.abc import Sequence

import numpy as np

from evalaudit.dataset import Gaps, ModelRows, Responses
from evalaudit.io.table import key
from evalaudit.reading import names
from evalaudit.reading.answers import AnswerReader
from evalaudit.reading.grades import Grades
from evalaudit.settings.data import Design


def are_patchy(
    grades: Grades,
    answers: AnswerReader,
    models: Sequence[ModelRows],
    responses: Sequence[Responses],
    design: Design,
) -> bool:
    """Whether each grade is to be scored on the examples that have it.

    A row with no grade at all, or with no verdict, may be the model's own failure. Only --missing
    can say what becomes of that.
    """
    n, columns = answers.labels.aligned.n, [own.metric.column for own in responses]
    table = grades.models[0].table
    # A tool's blank is an error of its run, except among the judges' scores of ragas.
    is_of_a_tool = table.log is not None and "retrieved_contexts" not in table.header
    if grades.are_named or design.missing == "wrong" or is_of_a_tool:
        return False
    blanks = {
        name: np.concatenate(own.blank)
        for name, own in zip(columns, responses, strict=True)
        if name
    }
    if len(responses) < 2 or not any(blank.any() for blank in blanks.values()):
        return False
    # What is worked out from the answers covers every row.
    answered = [own for name, own in zip(columns, responses, strict=True) if not name]
    if any(blank.any() for own in answered for blank in own.blank):
        return False
    for own in responses:
        filled = (
            model.draws(slice(None), n, ~b) > 0 for model, b in zip(models, own.blank, strict=True)
        )
        if not np.all(list(filled), axis=0).any():
            return False
    if design.missing == "drop":
        return True
    judged = [blank for name, blank in blanks.items() if name not in grades.spent]
    lacks_verdict = any(key(n) in names.RIGHT_OR_WRONG and b.any() for n, b in blanks.items())
    as_filled = responses[0]._replace(blank=[np.zeros_like(own) for own in responses[0].blank])
    lacks_rows = Gaps(n, models, [as_filled]).exist
    lacks_all = not answered and np.all(judged, 0).any()
    return not (lacks_verdict or lacks_rows or answers.failure_columns or lacks_all)
