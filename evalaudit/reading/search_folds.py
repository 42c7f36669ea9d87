"""The folds in scikit-learn's `cv_results_`, as a table with a row a configuration and fold."""

from __future__ import annotations

import numpy as np

from evalaudit.arrays import Floats, has_nan, is_binary
from evalaudit.cautions import caution
from evalaudit.errors import InputError, counted, first_few
from evalaudit.io import arrow, values
from evalaudit.io.log import Log
from evalaudit.io.table import INDEX, Table
from evalaudit.io.tools.optuna import is_study
from evalaudit.io.tools.scikit_learn import scorer_direction
from evalaudit.reading import names
from evalaudit.settings.data import Columns

CONFIGURATION, REPEAT, FOLD = "(configuration)", "(repeat)", "(split)"
# Between these numbers, splits are nearly always repeats. Beyond them, they leave one out.
MOST_FOLDS, MOST_SPLITS = 10, 100
# A mean may have been rounded, or weighted by the folds' sizes as old versions did.
SLACK = 2e-3


def fold_scores(table: Table, asked: Columns) -> dict[str, Floats]:
    """For each mean score that is the mean of its splits, those by configuration and split."""
    found = {}
    for column in filter(names.is_search_score, table.columns if table.log is None else ()):
        splits: list[Floats] = []
        while (name := column.replace("mean", f"split{len(splits)}", 1)) in table.columns:
            splits.append(values.parsed(table, name).numbers)
        if len(splits) > 1:
            scores, means = np.column_stack(splits), values.parsed(table, column).numbers
            if np.allclose(scores.mean(axis=1), means, SLACK, SLACK, equal_nan=True):
                found[column] = scores
    is_other_score = any(table.find(name) not in found for name in asked.score)
    is_even = len({scores.shape for scores in found.values()}) == 1
    return found if is_even and not is_other_score else {}


def last_round(table: Table) -> tuple[Table, int]:
    """A halving search's last round, and how many configurations it had dropped by then.

    Its earlier rounds use fewer resources, so their scores cannot win.
    """
    if "iter" not in table.columns or not any(map(names.is_search_score, table.columns)):
        return table, 0
    rounds = values.numbers(table, "iter")
    if np.isnan(rounds).any():
        raise table.error(
            int(np.isnan(rounds).argmax()), "the round in 'iter' is blank. Fill it in."
        )
    is_last = rounds == rounds.max(initial=0)
    if is_last.all():
        return table, 0
    finalists = table.keep(is_last, "earlier rounds of a halving search")
    earlier = table.rows - finalists.rows
    message = (
        f"Left out {counted(earlier, 'row')} from the earlier rounds of a halving search, which "
        "used fewer resources. To see one of those rounds, use --where iter=N."
    )
    finalists.cautions.append(caution("rows-skipped", message, rows=earlier))
    return finalists, max(int(np.sum(rounds == rounds.min())) - finalists.rows, 0)


def direction(table: Table, column: str) -> bool | None:
    rank = column.replace("mean_", "rank_", 1)
    ranks = values.numbers(table, rank) if rank in table.columns else None
    return scorer_direction(column, values.numbers(table, column), ranks)


def by_fold(table: Table, asked: Columns) -> Table:
    """Any other table comes back as it is. A `mean_test_` column then has each fold's score."""
    if not fold_scores(table, asked):
        _check_not_trials(table, asked)
        return table
    if not any(table.find(one.column) == "iter" for one in asked.conditions):
        table = last_round(table)[0]
    found, titles = fold_scores(table, asked), np.array(_titles(table), object)
    ways = {column: direction(table, column) for column in found}
    in_use = [found[name] for name in found if name in map(table.find, asked.score or found)]
    is_whole = ~has_nan(np.hstack(in_use))
    if is_whole.any() and not is_whole.all():
        table = table.keep(is_whole, "configurations that failed on a fold")
        message = (
            f"Left out {counted(int(np.sum(~is_whole)), 'configuration')} with no score on some "
            f"folds: {first_few(titles[~is_whole], 3)}."
        )
        table.cautions.append(caution("missing-data", message, missing=int(np.sum(~is_whole))))
        found, titles = {n: scores[is_whole] for n, scores in found.items()}, titles[is_whole]
    first = next(iter(found.values()))
    splits, folds = first.shape[1], _folds_a_round(first)
    rows, split = np.divmod(np.arange(first.size), splits)
    columns = {name: arrow.from_numpy(scores.ravel()) for name, scores in found.items()}
    columns[CONFIGURATION] = arrow.take(arrow.strings(titles.tolist()), rows)
    columns[REPEAT], columns[FOLD] = map(arrow.from_numpy, np.divmod(split, folds))
    table = table.without([INDEX]).take(rows).with_columns(columns)
    if folds < splits:
        table.remarks.append(f"the {splits} splits are taken as repeats of {folds} folds")
    table.format = "scikit-learn"
    table.log = Log(
        {"model": CONFIGURATION, "sample": REPEAT, "fold": FOLD},
        list(found),
        {column: way for column, way in ways.items() if way is not None},
        undirected=[column for column, way in ways.items() if way is None],
    )
    return table


def _check_not_trials(table: Table, asked: Columns) -> None:
    is_search = "params" in table.header and any(map(names.is_search_score, table.header))
    if (is_search or is_study(table.header)) and not (asked.score or table.log):
        raise InputError(
            f"{table.name} has one score for each trial of a search, and trials are not examples. "
            "Give it alone to sweep-correct, which ranks them."
        )


def _folds_a_round(scores: Floats) -> int:
    """The table does not say. Taking repeats for more folds would make intervals too narrow."""
    splits = int(scores.shape[1])
    if not MOST_FOLDS < splits <= MOST_SPLITS or is_binary(scores):
        return splits
    return next((folds for folds in (5, 4, 3) if splits % folds == 0), splits)


def _titles(table: Table) -> list[str]:
    settings = [name for name in table.columns if name.startswith("param_")]
    titles = [f"row {row + 1}" for row in table.origins(np.arange(table.rows))]
    if "params" in table.columns:
        own = table.text("params").to_pylist()
    else:
        own = [
            ", ".join(f"{name.removeprefix('param_')}={table.cell(name, row)}" for name in settings)
            for row in range(table.rows)
        ]
    if not all(own):
        return titles
    is_distinct = len(set(own)) == len(own)
    return own if is_distinct else [f"{a} ({b})" for a, b in zip(own, titles, strict=True)]
