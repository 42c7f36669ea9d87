"""Reading a table of methods on data sets or benchmarks, whose columns have names of their own."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from evalaudit.errors import Doubt, quote, reading
from evalaudit.io import arrow
from evalaudit.io.table import INDEX, Table, key
from evalaudit.reading.roles import Roles
from evalaudit.settings.data import Columns


def _named(words: str) -> frozenset[str]:
    return frozenset(key(word + end) for word in words.split() for end in ("", "_name"))


DATA_SET = _named("dataset benchmark suite task environment env game") | {"datasetid", "envid"}
METHOD = _named("method classifier algorithm algo estimator learner agent system")
RUN = _named("iteration trial resample rep")


def are_data_sets(columns: dict[str, list[str]]) -> bool:
    """Whether each example is a whole data set, given the columns in use."""
    return "id" in columns and "score" in columns and {*map(key, columns["id"])} <= DATA_SET


def _only(names: Iterable[str], wanted: frozenset[str]) -> str | None:
    found = [name for name in names if key(name) in wanted]
    return found[0] if len(found) == 1 else None


def implied_columns(table: Table, asked: Columns, tables: int) -> dict[str, Any]:
    """The column options that this table implies, and that were not given."""
    roles, by = Roles(table, asked), table.find(asked.by) if asked.by else None
    if table.log is not None:
        return {}
    ids = roles.ids if roles.has_own_ids else []
    if not {*map(key, ids)} <= DATA_SET:
        # Each benchmark may number its own examples.
        is_part = by and key(by) in DATA_SET and not asked.id and by not in ids
        return {"id": (*ids, by)} if is_part else {}
    spoken_for = {*map(table.find, [*asked.ignore, *asked.cluster, asked.macro or ""])}
    free = [name for name in table.columns if not roles.has_role(name) and name not in spoken_for]
    data_set = _only(ids or free, DATA_SET)
    if data_set is None or roles.has("label") or roles.has("prediction"):
        return {}
    found: dict[str, Any] = {"id": (data_set,)}
    if not roles.has("model") and (method := _only(free, METHOD)):
        found["model"] = method
    if not (roles.has("run") or roles.has("sample")) and (run := _only(free, RUN)):
        found["run"] = run
    if roles.has("fold") and not (asked.fold or roles.has("sample")):
        found["sample"] = roles.one("fold")  # a data set's score is the mean of its folds
    parts = [found.get(role) or roles.one(role) for role in ("model", "run", "sample")]
    if not _tell_rows_apart(table, [data_set, *filter(None, parts)]):
        return {}
    others = [name for name in table.header if name not in (data_set, INDEX)]
    if tables == 1 and not (parts[0] or roles.has("score")) and len(others) > 1:
        message = f"{table.name} has a row for each {quote(data_set)}, and no column of models."
        raise Doubt(
            "models",
            message,
            [reading("each other column is a model", id=[data_set], score=others)],
        )
    return found


def _tell_rows_apart(table: Table, columns: list[str]) -> bool:
    cells = arrow.concatenated([table.text(name) for name in columns])
    return len(arrow.encode([cells])[1]) == table.rows
