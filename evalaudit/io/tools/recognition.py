"""Tools that are known only from a whole table, whatever format it was saved in."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalaudit.io.table import Table

if TYPE_CHECKING:
    from evalaudit.reading.selection import Selection


def interpreted(table: Table, selection: Selection) -> Table:
    """The table with what its tool says about it, or unchanged if no known tool wrote it."""
    if table.log is not None and table.is_folder and table.format == "lm-eval":
        from evalaudit.io.tools import lm_eval_folders

        return lm_eval_folders.completed(table, table.log, selection)
    return table
