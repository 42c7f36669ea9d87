"""Numbers that were saved inside their array or tensor, as `[[4.55]]` or `tensor(0.3)`."""

import pyarrow.compute as pc

from evalaudit.io import arrow
from evalaudit.io.table import Table

_OPENING = r"(?:\[|(?:tensor|array|np\.float\d+)\()"
_WRAPPED = rf"^(?:{_OPENING}\s*)+(-?\d+\.?\d*(?:e[-+]?\d+)?)[\s\]]*(?:(?:, \w+=[^)]+)?\))?$"


def with_bare_numbers(table: Table) -> Table:
    """The table without the wrapping, in each column that has it on every row."""
    if table.log is not None:
        return table
    wrapped = {
        name: cells
        for name, cells in table.columns.items()
        if cells.type == arrow.TEXT
        and len(cells)
        and all(arrow.matches(some, _WRAPPED).all() for some in (cells[:1], cells))
    }
    # Cells such as `[3]` may be sets of one label, unless another column shows them to be arrays.
    if all(arrow.matches(cells, r"^\[\d+\]$").all() for cells in wrapped.values()):
        return table
    return table.with_columns(
        {name: pc.replace_substring_regex(own, _WRAPPED, r"\1") for name, own in wrapped.items()}
    )
