"""Tools that are known only from a whole table, whatever format it was saved in."""

from __future__ import annotations

from collections.abc import Sequence

from evalaudit.errors import InputError
from evalaudit.io import arrow
from evalaudit.io.selection import Selection
from evalaudit.io.table import FILE, Table
from evalaudit.io.tools import scikit_learn, wandb


def needed_columns(header: Sequence[str]) -> frozenset[str]:
    """The columns that must be kept for a tool's table to be understood."""
    # A table of folds or runs is short, and any of its columns may tell its rows apart.
    if scikit_learn.is_cross_validation(header) or wandb.may_be_runs(header):
        return frozenset(header)
    return frozenset(scikit_learn.search_columns(header))


def interpreted(table: Table, selection: Selection) -> Table:
    """The table with what its tool says about it, or unchanged if no known tool wrote it."""
    if table.log is None:
        if scikit_learn.is_cross_validation(list(table.columns)):
            return scikit_learn.read_folds(table, selection)
        if wandb.may_be_runs(list(table.columns)):
            return wandb.read_runs(table, selection)
    elif table.is_folder and table.format == "lm-eval":
        from evalaudit.io.tools import lm_eval_folders

        return lm_eval_folders.completed(table, table.log, selection)
    elif table.is_folder and not table.log.has_examples and _has_several_files(table):
        raise InputError(
            f"The folder {table.name} has several tables of folds or runs, which do not make one "
            "model. Give its files one by one."
        )
    return table


def _has_several_files(folder: Table) -> bool:
    return len(arrow.encode([folder.text(FILE)])[1]) > 1
