"""The columns that group the examples: the clusters in use, and any that might be."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Ints, renumber
from evalaudit.dataset import Groups, Order
from evalaudit.errors import Doubt, InputError, first_few, quote, reading
from evalaudit.io import arrow
from evalaudit.io.table import FILE, key, leaf
from evalaudit.reading import grade_names, names
from evalaudit.reading.aligned import Aligned
from evalaudit.reading.answers import AnswerReader
from evalaudit.reading.roles import INDEPENDENT
from evalaudit.stats.dependence import cells_of, is_nested

_DIFFERENCES = ("diff", "difference", "residual", "residuals")
ROWS_SAMPLED = 50_000


class Clusters(NamedTuple):
    """The groupings in `use`, the coarsest first. Each `inner` one lies within one of them."""

    use: Sequence[Groups] = ()
    inner: Sequence[Groups] = ()

    @property
    def first(self) -> Groups | None:
        return self.use[0] if self.use else None


def find_clusters(aligned: Aligned) -> Clusters:
    """From --cluster, or from a column with a cluster's name that really groups the examples."""
    asked = aligned.asked
    if asked.cluster:
        named = (aligned.groups(aligned.holders(c, "--cluster"), "cluster") for c in asked.cluster)
        return outermost({groups.column: groups for groups in named}.values())
    if asked.no_cluster:
        return Clusters()
    found = {leaf(name): name for m, _ in aligned.everyone if (name := m.roles.one("cluster"))}
    # Groups that are averaged over are fixed, not a sample of clusters.
    found.pop(leaf(asked.macro or ""), None)
    if len(found) > 1:
        readings = [reading(f"the cluster is {quote(n)}", cluster=n) for n in found.values()]
        message = f"The cluster could be any of {first_few(found.values())}."
        raise Doubt("cluster", message, [*readings, INDEPENDENT])
    named = (aligned.groups(aligned.holders(name), "cluster") for name in found.values())
    return Clusters([own._replace(is_plain=False) for own in named if len(own.names) < aligned.n])


def outermost(groupings: Iterable[Groups]) -> Clusters:
    """The groupings to use, apart from those that lie within one of them."""
    use, inner = list[Groups](), list[Groups]()
    for groups in sorted(groupings, key=lambda own: (own.codes.max(), own.column)):
        is_inner = any(is_nested(groups.codes, outer.codes) for outer in use)
        (inner if is_inner else use).append(groups)
    return Clusters(use, inner)


def find_series(aligned: Aligned, order: Order, known: Iterable[Groups]) -> Groups | None:
    """The coarsest grouping in which no time comes twice, where times are shared."""
    times, ids = int(order.codes.max()) + 1, aligned.models[0].member.roles.ids
    if times == aligned.n:
        return None
    parts = [aligned.groups(aligned.holders(name), "id") for name in ids if len(ids) > 1]
    for groups in sorted([*known, *parts], key=lambda own: (len(own.names), own.column)):
        is_possible = aligned.n / times <= len(groups.names) <= aligned.n / 2
        if is_possible and cells_of([groups.codes, order.codes]).max() + 1 == aligned.n:
            return groups
    return None


def unused(answers: AnswerReader, taken: Sequence[str]) -> Iterator[Groups]:
    """The columns with no other use whose values recur, and are the same for every model."""
    aligned = answers.labels.aligned
    asked, sides = aligned.asked, aligned.everyone[len(aligned.models) :]
    holding = {
        name: m for m, _ in reversed([aligned.models[0], *sides]) for name in m.table.columns
    }
    for column, member in holding.items():
        chosen = [member.table.find(name) for name in (asked.by, asked.macro, asked.weight) if name]
        is_task = column == "task" and member.table.is_folder
        is_answer = (member.roles.is_claimed(column) and not is_task) or column == FILE
        # Examples with the same error are alike in their error, and are no group for that.
        is_answer |= grade_names.is_error(column) or key(column) in _DIFFERENCES
        if is_answer or any(column in used for used in (chosen, taken, *answers.used.values())):
            continue
        # A column's first rows show whether it has too many values to be a grouping.
        head = member.table.columns[column][:ROWS_SAMPLED]
        if len(arrow.encode([head])[1]) > 0.9 * len(head):
            continue
        try:
            holders = aligned.holders(column)
        except InputError:
            continue  # its name fits several columns
        # One that differs between models does not describe the example.
        if (groups := aligned.groups_if_agreed(holders)) and not _is_answer(answers, groups.codes):
            yield groups._replace(column=column, is_plain=leaf(column) in names.GROUPING)


def _is_answer(answers: AnswerReader, codes: Ints) -> bool:
    """Whether the groups are the labels or the predictions under other names."""
    if not answers.uses_classes:
        return False
    example = answers.labels.aligned.models[0].example
    for answer in (answers.labels.codes[example], answers.predictions[0][0]):
        pairs = renumber(codes[example].astype(np.int64) * (int(answer.max()) + 1) + answer)[0]
        if len(pairs) == len(renumber(answer)[0]):
            return True
    return False
