"""Every tool whose output is known. A tool is imported only when the input suggests it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from pkgutil import resolve_name

from evalaudit.errors import InputError
from evalaudit.io import arrow
from evalaudit.io.selection import Selection
from evalaudit.io.table import FILE, Table
from evalaudit.io.tools.tool import Tool

# Each Tool in this package, and a pattern for the names that suggest it. A name is that of a JSON
# field, a column, a file in a folder or an archive, or the `format` that the tool gives its tables.
TOOLS = {
    "deepeval:Deepeval": r"testCases|testRunData|testRunLink",
    "helm:Helm": r"train_trial_index|per_instance_stats\.json",
    "inspect_logs:Inspect": r"eval|(header|_journal/start|logs|listing|eval-set)\.json",
    "junit_folders:JUnitFolder": r".*\.xml(\.gz)?",
    "lm_eval:LmEval": r"lm-eval|filtered_resps|configs|samples_.*|.*__.*",
    "optuna:Optuna": r"values?_.+",
    "promptfoo:Promptfoo": r"promptfoo|results|promptIdx|Named Scores|\[.+?\] (?s:.*)",
    "mlflow_runs:MlflowRuns": r"experiment_id|tags\.mlflow\..*|Source Type|meta\.yaml",
    "mlflow_tables:MlflowTables": r".+/(score|value)",
    "ragas:Ragas": r"user_input|contexts",
    "scikit_learn:ScikitLearn": r"fit_time|mean_test_.*",
    "wandb:Wandb": r"[Nn]ame|columns",
}


def suggested_by(names: Collection[str]) -> Iterator[Tool]:
    for tool, pattern in TOOLS.items():
        if any(map(re.compile(pattern).fullmatch, names)):
            yield resolve_name(f"{__package__}.{tool}")()


def needed_columns(header: Sequence[str]) -> frozenset[str]:
    """The columns that must be kept for a tool's table to be understood."""
    return frozenset(name for tool in suggested_by(header) for name in tool.needed_columns(header))


def interpreted(table: Table, selection: Selection) -> Table:
    """The table with what its tool says about it, or unchanged if no known tool wrote it."""
    if table.log is None:
        found = (tool.read_table(table, selection) for tool in suggested_by(table.header))
        return next(filter(None, found), table)
    if not table.is_folder:
        return table
    for tool in suggested_by([table.format]):
        table = tool.completed(table, selection)
    assert table.log is not None
    # Only tasks tell one file's examples from another's.
    if table.is_folder and not (table.log.has_examples and "task" in table.columns):
        if len(arrow.encode([table.text(FILE)])[1]) > 1:
            kind = f"{table.format} logs" if table.log.has_examples else "tables of folds or runs"
            raise InputError(
                f"The folder {table.name} has several {kind}, which do not make one model. Give "
                "its files one by one."
            )
        if table.log.has_examples:
            table = table.without([FILE])
            table.is_folder = False
    return table
