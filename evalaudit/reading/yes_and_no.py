"""Two classes that one column writes as 0 and 1, and the other in words or as 1 and -1."""

import re

import numpy as np

from evalaudit.errors import quote
from evalaudit.io import arrow, values
from evalaudit.io.table import Table
from evalaudit.reading import names
from evalaudit.reading.contents import Cells
from evalaudit.reading.found_answers import SOME_SKILL
from evalaudit.reading.roles import Roles

_NEGATIVE = re.compile(
    r"^(no|neg|negative|normal|benign|healthy|ham|legit|legitimate|absent)$|^(no|not|non)[ _-]"
)
# Fewer rows than this can agree with either pairing of the classes by chance.
FEWEST_ROWS = 30


def marks_outliers(truth: Cells, guess: Cells) -> bool:
    """Whether the guess is a scikit-learn detector's, with -1 where the truth has 1."""
    are_coded = truth.classes == {"0", "1"} and guess.classes == {"-1", "1"}
    if not (are_coded and names.is_about_outliers(guess.name)) or len(truth.keys) < FEWEST_ROWS:
        return False
    return bool(np.corrcoef(truth.keys == "1", guess.keys == "-1")[0, 1] >= SOME_SKILL)


def with_classes_alike(roles: Roles) -> Table:
    """The table with the words as 0 and 1, if one word is plainly the 0 and the rows agree."""
    table, cells = roles.table, roles.contents
    sides = [roles.candidates(role) for role in ("label", "prediction")]
    if any(len(side) != 1 for side in sides) or table.rows < FEWEST_ROWS:
        return table
    coded, worded = sorted(
        (cells[side[0]] for side in sides), key=lambda own: own.classes != {"0", "1"}
    )
    zeros = list(filter(_NEGATIVE.match, worded.classes))
    if marks_outliers(*(cells[side[0]] for side in sides)):
        zeros = ["1"]
    if coded.classes != {"0", "1"} or len(worded.classes) != 2 or len(zeros) != 1:
        return table
    if np.corrcoef(coded.keys == "0", worded.keys == zeros[0])[0, 1] < SOME_SKILL:
        return table
    (one,) = worded.classes - set(zeros)
    (codes,), distinct = arrow.encode([table.text(worded.name)])
    number = {zeros[0]: "0", one: "1"}
    written = [number.get(values.class_key(cell), cell) for cell in distinct.to_pylist()]
    table = table.with_columns({worded.name: arrow.take(arrow.strings(written), codes)})
    table.remarks.append(f"in {quote(worded.name)}, {quote(one)} is 1 and {quote(zeros[0])} is 0")
    return table
