"""The columns that group the examples: the clusters in use, and any that might be."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from evalaudit.arrays import Ints, renumber
from evalaudit.dataset import Groups
from evalaudit.errors import Doubt, InputError, first_few, quote, reading
from evalaudit.io import arrow
from evalaudit.io.table import FILE, leaf
from evalaudit.reading import names
from evalaudit.reading.aligned import Aligned
from evalaudit.reading.answers import AnswerReader
from evalaudit.reading.roles import INDEPENDENT

ROWS_SAMPLED = 50_000


def find_clusters(aligned: Aligned) -> Groups | None:
    """From --cluster, or from a column with a cluster's name that really groups the examples."""
    asked, column = aligned.asked, aligned.asked.cluster
    if column is None and not asked.no_cluster:
        found = {leaf(name): name for m, _ in aligned.everyone if (name := m.roles.one("cluster"))}
        # Groups that are averaged over are fixed, not a sample of clusters.
        found.pop(leaf(asked.macro or ""), None)
        if len(found) > 1:
            readings = [reading(f"the cluster is {quote(n)}", cluster=n) for n in found.values()]
            message = f"The cluster could be any of {first_few(found.values())}."
            raise Doubt("cluster", message, [*readings, INDEPENDENT])
        column = next(iter(found.values()), None)
    if column is None:
        return None
    groups = aligned.groups(aligned.holders(column, "--cluster"), "cluster")
    if asked.cluster:
        return groups
    return groups._replace(is_plain=False) if len(groups.names) < aligned.n else None


def unused(answers: AnswerReader) -> Iterator[Groups]:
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
        if is_answer or column in chosen or any(column in used for used in answers.used.values()):
            continue
        # A column's first rows show whether it has too many values to be a grouping.
        head = member.table.columns[column][:ROWS_SAMPLED]
        if len(arrow.encode([head])[1]) > 0.9 * len(head):
            continue
        try:
            groups = aligned.groups(aligned.holders(column), "group", allow_blank=True)
        except InputError:
            continue  # it differs between models, so it does not describe the example
        if not _is_answer(answers, groups.codes):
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
