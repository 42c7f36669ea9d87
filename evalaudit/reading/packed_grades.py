"""Grades inside a cell, as where a judge's reply of JSON was saved in one column of a CSV."""

import ast
import json
from typing import Any

from evalaudit.errors import first_few, quote
from evalaudit.io import arrow
from evalaudit.io.formats.records import Record, cell_text, flatten
from evalaudit.io.table import Table
from evalaudit.reading import grade_names, names
from evalaudit.reading.found_grades import grade_columns, scores_itself
from evalaudit.reading.roles import Roles
from evalaudit.reading.selection import holds_judgments, systems_with_answers
from evalaudit.settings.data import Columns

ROWS_SAMPLED, MOST_FIELDS, LONGEST_CELL = 20, 50, 100_000


def with_unpacked_grades(table: Table, asked: Columns) -> Table:
    """The table with a dotted column for each grade in such cells, if it has no plainer one."""
    if not table.is_plain:
        return table
    answered = systems_with_answers(table.header)
    packed = [
        name
        for name, cells in table.columns.items()
        if cells.type == arrow.TEXT
        and holds_judgments(name, cells[:ROWS_SAMPLED].to_pylist(), answered)
    ]
    if not packed:
        return table
    rest = Roles(table.without(packed), asked)
    is_wanted = not all(map(table.find, asked.score))
    if not is_wanted and (grade_columns(rest) or scores_itself(rest)):
        return table
    for name in packed:
        (codes,), distinct = arrow.encode([table.text(name)])
        records = [flatten(_object_in(cell), f"{name}.") for cell in distinct.to_pylist()]
        found = (f for own in records for f, value in own.items() if _is_grade(f, value, name))
        fields = [field for field in dict.fromkeys(found) if field not in table.columns]
        if 0 < len(fields) <= MOST_FIELDS:
            cells = {f: arrow.strings([cell_text(own.get(f)) for own in records]) for f in fields}
            table = table.without([name]).with_columns(
                {field: arrow.take(own, codes) for field, own in cells.items()}
            )
            table.remarks.append(f"the cells of {quote(name)} give {first_few(fields)}")
    return table


def _is_grade(field: str, value: Any, column: str) -> bool:
    own = field.removeprefix(f"{column}.")
    is_named = names.is_grade(own) or grade_names.may_judge(own)
    return is_named and value is not None and not isinstance(value, list)


def _object_in(cell: str) -> Record:
    """JSON, or a dictionary as Python prints it. A cell with neither has no grades."""
    text = cell[cell.find("{") : cell.rfind("}") + 1]
    for parse in (json.loads, ast.literal_eval) if len(text) <= LONGEST_CELL else ():
        try:
            found = parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if isinstance(found, dict):
            # Python's keys need not be text.
            return dict(json.loads(json.dumps(found, default=str, skipkeys=True)))
    return {}
