"""A table with one row a configuration: Optuna's trials, `cv_results_`, runs, or p-values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalaudit import limits
from evalaudit.arrays import Floats, is_binary, split_by
from evalaudit.errors import Doubt, InputError, first_few, quote, reading
from evalaudit.io import arrow, values
from evalaudit.io.table import Table, key
from evalaudit.io.tools.optuna import objectives
from evalaudit.io.tools.wandb import title_column
from evalaudit.metrics.base import Metric
from evalaudit.metrics.scores import Mean
from evalaudit.reading import names, scales, search_folds
from evalaudit.reading.conditions import matching_rows
from evalaudit.reading.grades import Grade
from evalaudit.reading.loading import Loaded
from evalaudit.reading.members import Member
from evalaudit.reading.metric_column import MOST_OFFERED
from evalaudit.reading.run_tables import why_not_repeats
from evalaudit.reading.scales import check_within
from evalaudit.settings.data import Scoring


class Trials(NamedTuple):
    """`values` is NaN for a trial that did not finish.

    `eliminated` counts the configurations that a halving search dropped before its last round.
    """

    member: Member
    column: str
    names: list[str]
    values: Floats
    are_p_values: bool
    eliminated: int = 0

    @property
    def table(self) -> Table:
        return self.member.table

    @property
    def is_adaptive(self) -> bool:
        return bool({"state", "nresources"}.intersection(map(key, self.table.header)))

    def metric(self, scoring: Scoring) -> Metric:
        grade = Grade([self.member], [self.column])
        task = scales.scored(grade, scoring).task
        is_flagged = scoring.stated_direction is not None or scoring.direction
        if names.is_search_score(self.column) and not is_flagged:
            task = task._replace(higher_is_better=self._search_direction())
        elif not is_flagged and (name := objectives(self.table.header).get(self.column)):
            task = task._replace(higher_is_better=names.is_higher_better(name))
        return Mean(task)

    def _search_direction(self) -> bool:
        if (higher := search_folds.direction(self.table, self.column)) is None:
            raise Doubt(
                "direction",
                f"{self.table.name}: scikit-learn negates losses and ranks the highest score "
                f"first, and the values of {quote(self.column)} do not fit that.",
                [
                    reading(f"{way} is better", **{f"{way}_is_better": True})
                    for way in ("lower", "higher")
                ],
                is_fault=True,
            )
        return higher

    def columns(self) -> dict[str, list[str]]:
        return {"p-value" if self.are_p_values else "score": [self.column]}

    def remarks(self) -> list[str]:
        return self.table.remarks

    def mark_rows(self) -> None:
        counts = None if self.are_p_values else ~np.isnan(self.values)
        self.table.mark_scored(counts, "trials with no score")


def read_trials(loaded: Loaded, wants_bound: bool) -> Trials | None:
    """None if the inputs have a score for each example, run or fold.

    With `wants_bound`, the user has asked for a bound that takes one score a trial.
    """
    asked, (table, *others) = loaded.asked, loaded.tables
    member = Member(table.name, table, asked, keep=matching_rows(table, asked)).filtered()
    table, roles = member.table, member.roles
    if (
        others
        or (table.log and table.format != "tracked runs")
        or len(asked.score) > 1
        or roles.has("prediction")
        or roles.has("probability")
    ):
        return None
    if table.log:
        return _runs(member, table.scores)
    # A halving search chose its finalists on the same data, which their folds cannot show.
    is_plain_search = 1 < table.rows <= limits.MODELS.most and "iter" not in table.columns
    if is_plain_search and not wants_bound and search_folds.fold_scores(table, asked):
        return None
    model = roles.optional("model")
    if model and len(arrow.encode([table.columns[model]])[1]) < table.rows:
        return None
    p_values = [name for name in table.columns if key(name) in names.P_VALUE]
    searched = [
        name for name in table.columns if key(name) == "value" or names.is_search_score(name)
    ] or list(objectives(table.header))
    found = (
        [roles.need("score", "this")]
        if asked.score
        else p_values or searched or roles.candidates("score")
    )
    if len(found) > 1:
        raise _several_scores(table, found)
    if not found:
        return None
    table, eliminated = search_folds.last_round(table)
    member = Member(member.name, table, asked)
    scores, are_p_values = values.numbers(table, found[0]), found[0] in p_values
    if not (are_p_values or searched or model) and (roles.has_own_ids or is_binary(scores)):
        return None
    if are_p_values:
        check_within(member, found[0], scores, 0, 1, "It is not a p-value.")
    elif state := table.find("state"):
        scores = np.where(arrow.matches(table.text(state), "(?i)complete"), scores, np.nan)
    if np.isnan(scores).all():
        raise InputError(f"{table.name} has no finished trial with a number in {quote(found[0])}.")
    titles = _names(member, model, found[0])
    return Trials(member, found[0], titles, scores, are_p_values, eliminated)


def _several_scores(table: Table, found: Sequence[str]) -> Doubt:
    likeliest = sorted(found, key=lambda name: not names.ends_in_grade(name))[:MOST_OFFERED]
    return Doubt(
        "grade",
        f"{table.name}: the score could be any of {first_few(found, 20)}. Choose with --score.",
        [reading(f"the score is {quote(name)}", score=[name]) for name in likeliest],
        is_fault=True,
    )


def _runs(member: Member, offered: Sequence[str]) -> Trials | None:
    """A tracker's runs are trials, unless they are repeats of several models."""
    table, roles = member.table, member.roles
    if model := roles.optional("model"):
        (codes,), labels = arrow.encode([table.text(model)])
        parts = map(member.take, split_by(codes, len(labels)))
        if 1 < len(labels) < table.rows and not any(map(why_not_repeats, parts)):
            return None
    if len(offered) > 1 and not roles.flagged("score"):
        raise _several_scores(table, offered)
    column = roles.need("score", "a table of runs")
    scores = values.numbers(table, column)
    if np.isnan(scores).all():
        raise InputError(f"{table.name} has no finished run with a number in {quote(column)}.")
    titles = table.text(title_column(table)).to_pylist()
    uses = Counter(titles)
    titles = [name if uses[name] == 1 else f"{name} ({row})" for row, name in enumerate(titles, 1)]
    return Trials(member, column, titles, scores, False)


def _names(member: Member, model: str | None, score: str) -> list[str]:
    table = member.table
    named = [name for name in table.columns if key(name) in names.CONFIGURATION]
    texts = [
        name for name in table.columns if name != score and values.if_numbers(table, name) is None
    ]
    for column in filter(None, [model, *named, *member.roles.candidates("id"), *texts]):
        cells = table.text(column).to_pylist()
        if len(set(cells)) == len(cells):
            return [
                f"trial {cell}" if key(column) in ("number", "trial") else cell for cell in cells
            ]
    return [f"row {row + 1}" for row in range(table.rows)]
