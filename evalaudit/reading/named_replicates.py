"""A model column whose names, such as `fold_1` or `rf_seed2`, number folds or runs."""

import re

from evalaudit.errors import quote
from evalaudit.io import arrow
from evalaudit.io.table import Table
from evalaudit.reading.roles import Roles

_NUMBERED = re.compile(r"(?i)(?:(.+?)[\W_]+)??(?:cv[\W_]?)?(fold|seed|run)[\W_]?(\d+)")
MOST_ROWS = 1000


def with_replicates_apart(roles: Roles) -> Table:
    """The table with those numbers in a column of their own, if each name has a single row."""
    table, columns = roles.table, roles.candidates("model")
    if roles.asked.model or len(columns) != 1 or not 1 < table.rows <= MOST_ROWS:
        return table
    names = table.text(columns[0]).to_pylist()
    found = list(filter(None, map(_NUMBERED.fullmatch, set(names))))
    if len(found) < table.rows or len({own[2].lower() for own in found}) > 1:
        return table
    found.sort(key=lambda own: names.index(own[0]))
    models, numbers = [own[1] or "" for own in found], [own[3] for own in found]
    role = "fold" if found[0][2].lower() == "fold" else "run"
    if any(models) != all(models) or len(set(models)) == table.rows or roles.has("label"):
        return table
    given = roles.candidates(role)
    if given and len(roles.contents[given[0]].classes) != len(set(numbers)):
        return table
    added = {} if given else {f"({role})": arrow.strings(numbers)}
    added |= {columns[0]: arrow.strings(models)} if all(models) else {}
    table = table.without(columns).with_columns(added)
    table.remarks.append(f"the names in {quote(columns[0])} number the {role}s")
    return table
