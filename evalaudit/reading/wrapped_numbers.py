"""Numbers that were saved inside their array or tensor, as `[[4.55]]` or `tensor(0.3)`."""

import pyarrow.compute as pc

from evalaudit.io import arrow
from evalaudit.io.table import Table

_OPENING = r"(?:\[|(?:tensor|array|np\.float\d+)\()"
# Only a number with a point, since `[3]` may be a set of one label.
_WRAPPED = rf"^(?:{_OPENING}\s*)+(-?\d+\.\d*(?:e[-+]?\d+)?)[\s\]]*(?:(?:, \w+=[^)]+)?\))?$"


def with_bare_numbers(table: Table) -> Table:
    """The table without the wrapping, in each column that has it on every row."""
    if table.log is not None:
        return table
    bare = {
        name: pc.replace_substring_regex(cells, _WRAPPED, r"\1")
        for name, cells in table.columns.items()
        if cells.type == arrow.TEXT
        and len(cells)
        and all(arrow.matches(some, _WRAPPED).all() for some in (cells[:1], cells))
    }
    return table.with_columns(bare) if bare else table
