"""Finding the rows in a JSON document, which may hold them under any key, beside a summary."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from evalaudit.errors import Doubt, InputError, first_few, quote, reading
from evalaudit.io.formats.id_lists import instances_in, is_id_report
from evalaudit.io.formats.records import Record, flatten
from evalaudit.io.formats.replicate_lists import replicates_in
from evalaudit.io.selection import Selection
from evalaudit.io.table import SECTION, key, leaf

DEEPEST, ROWS_SAMPLED, MOST_OFFERED = 4, 20, 6
# Under these keys are figures about the rows, or the settings of the run.
_NOT_ROWS = re.compile(
    r"(?i)summar|aggregat|breakdown|statistics|(^|_)(stats|config|args|by|averages?|overall)($|_)|"
    r"per.?(class|categor|type|label|topic|domain|dataset|subject|level|difficulty)|(?-i:^by[A-Z])|"
    r"^(categories|classes|classification_report)$"
)
_TOTALS = re.compile(r"(?i)(^|[\W_])(summary|aggregate[ds]?|stat(istic)?s|averages?|overall)($|_)")
_ROWS = re.compile(r"(?i)(results|details|cases|samples|examples|quer(y|ies)|questions?)$")
# A record with one of these counts several examples.
_TALLIES = {"support", "count", "total", "n", "numsamples", "nsamples"}
_DRAWS = frozenset(["trial", "rollout"])
FEWEST_KEYS = 8


class Found(NamedTuple):
    """The rows, and a remark on any others that the document holds."""

    rows: list[Record]
    remarks: Sequence[str] = ()


class _Part(NamedTuple):
    """Records, and the keys that lead to them."""

    path: tuple[str, ...]
    rows: list[Record]

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def fields(self) -> set[str]:
        return {field for row in self.rows[:ROWS_SAMPLED] for field in flatten(row)}

    def merit(self, selection: Selection) -> bool:
        """Whether some field could be an answer or a grade."""
        return any(map(selection.may_be_scored, self.fields))

    def lists_measures(self, selection: Selection) -> bool:
        """Whether it has a record for each overall figure, as `{"metrics": {"f1": {...}}}` does."""
        ids = [str(row.get("id", "")) for row in self.rows[:ROWS_SAMPLED]]
        return self.path[-1:] == ("metrics",) and any(map(selection.may_be_scored, ids))

    @property
    def is_summary(self) -> bool:
        has_flag = any(isinstance(value, bool) for value in self.rows[0].values())
        counts = any(key(field) in _TALLIES for field in self.rows[0]) and not has_flag
        # The `results` beside a summary's figures are still rows.
        path = self.path[-1:] if self.path and _ROWS.search(self.path[-1]) else self.path
        return counts or any(map(_NOT_ROWS.search, path))


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _are_alike(first: set[str], second: set[str]) -> bool:
    return 2 * len(first & second) > max(len(first), len(second))


def _without_totals(value: Record) -> Record:
    """Totals may follow the records. Elsewhere among them, only their other fields show them."""
    marked = set(filter(_NOT_ROWS.search, value))
    plain = [own for name, own in value.items() if name not in marked]
    if not marked or len(value) <= 2:
        return value
    usual, last = next((set(own) for own in plain if isinstance(own, dict)), set()), list(value)[-1]

    def is_totals(name: str, own: Any) -> bool:
        if isinstance(own, dict) and _are_alike(set(own), usual):
            # An example may be called `summarize_text` or `sort_by_date`, and has its own verdict.
            has_flag = any(isinstance(field, bool) for field in own.values())
            return name == last and bool(_TOTALS.search(name)) and not has_flag
        is_figures = isinstance(own, dict) and not any(map(_are_records, own.values()))
        return name == last or (is_figures and len(plain) > 2)

    return {n: own for n, own in value.items() if not (n in marked and is_totals(n, own))}


def _keyed(value: Record) -> list[Record] | None:
    """The records of an object that has one under each id."""
    value = _without_totals(value)
    records = list(value.values())
    if not _are_records(records) or not all(
        _are_alike(set(records[0]), set(record)) for record in records[:ROWS_SAMPLED]
    ):
        return None
    column = "(key)" if "id" in map(key, records[0]) else "id"
    return [{column: name, **record} for name, record in value.items()]


def _columns(value: Record) -> list[Record] | None:
    """The rows of an object that has a list for each column, and perhaps single figures too."""
    lists = {name: own for name, own in value.items() if isinstance(own, list) and own}
    longest = max(map(len, lists.values()), default=0)
    lists = {name: own for name, own in lists.items() if len(own) == longest}
    if not lists or any(map(_are_records, lists.values())):
        return None
    if len(lists) < len(value) and longest < 5:
        return None
    return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]


def _parts(value: Any, path: tuple[str, ...], selection: Selection) -> Iterator[_Part]:
    if _are_records(value):
        yield _Part(path, unnested(value, selection))
    elif isinstance(value, dict) and len(path) < DEEPEST:
        has_records = any(map(_are_records, value.values()))
        if not has_records and (folds := replicates_in(value, selection)):
            yield _Part(path, folds)
            return
        if (keyed := _keyed(value)) and not _holds_rows(keyed, selection):
            yield _Part(path, unnested(keyed, selection))
            return
        if columns := _columns(value):
            yield _Part(path, columns)
        for name, own in value.items():
            yield from _parts(own, (*path, name), selection)


def _has_verdict(record: Record, selection: Selection) -> bool:
    fields = flatten(record).items()
    return any(isinstance(value, bool) and selection.may_be_scored(name) for name, value in fields)


def _holds_rows(keyed: list[Record], selection: Selection) -> bool:
    """Whether the keys name models or groups, each of which has more rows than there are keys."""
    first = {name: value for name, value in keyed[0].items() if isinstance(value, list | dict)}
    inner = _parts(first, ("",), selection)
    holds = any(len(p.rows) > len(keyed) and p.merit(selection) and not p.is_summary for p in inner)
    return holds and not _has_verdict(
        {n: v for n, v in keyed[0].items() if n not in first}, selection
    )


def _inner_rows(records: list[Record], selection: Selection) -> str | None:
    """The field under which each record holds the real rows, if the records only group them."""
    first = records[0]
    lists = [name for name, value in first.items() if _are_records(value)]
    lists = [
        name
        for name in lists
        if all(_are_records(record.get(name)) for record in records)
        and (part := _Part((name,), first[name])).merit(selection)
        and not part.is_summary
    ]
    if len(lists) != 1:
        return None
    own = flatten({name: value for name, value in first.items() if name != lists[0]})
    is_graded = any(map(selection.may_be_scored, own))
    # A model's own figure stands beside its rows, and so does an example's beside its checks.
    names_model = any(leaf(name) in selection.names_for("model")[0] for name in own)
    has_verdict = _has_verdict(own, selection)
    is_group = (
        (names_model or not is_graded) and not has_verdict and len(first[lists[0]]) > len(records)
    )
    # An example may hold an answer for each model, or for each draw.
    parting = [selection.names_for(role)[0] for role in ("model", "run", "sample")]
    inner = set(map(key, first[lists[0]][0]))
    is_example = not is_graded and any(inner & names for names in [*parting, _DRAWS])
    return lists[0] if is_group or is_example else None


def _item_name(item: Record) -> str | None:
    """The measure that a record such as `{"name": "recall", "score": 1}` is about."""
    names = (item.get(field) for field in ("name", "metric", "metric_name", "criterion", "key"))
    name = next((name for name in names if isinstance(name, str)), None)
    return name if {"score", "value"} & item.keys() else None


def with_named_scores(records: Iterable[Record], head: Sequence[Record]) -> Iterable[Record]:
    """A list of named scores in each record becomes a field for each name, if the names recur."""
    fields = []
    for field in head[0] if head[1:] else ():
        lists = [record.get(field) for record in head[:ROWS_SAMPLED]]
        if all(map(_are_records, lists)):
            first, *others = ([*map(_item_name, own or ())] for own in lists)
            is_named = all(first) and len(set(first)) == len(first)
            fields += [field] * (is_named and all(own == first for own in others))

    def respelled(record: Record) -> Record:
        scores = {
            field: {
                str(_item_name(item)): item.get("score", item.get("value"))
                for item in record[field]
            }
            for field in fields
            if _are_records(record.get(field))
        }
        return {**record, **scores}

    return map(respelled, records) if fields else records


def unnested(records: list[Record], selection: Selection) -> list[Record]:
    """Where each record holds a model's or a group's rows, those rows, with its names for them."""
    records = list(with_named_scores(records, records))
    if not records or (field := _inner_rows(records, selection)) is None:
        return records
    rows = []
    has_ids = any(key(name) in selection.names_for("id")[0] for name in records[0][field][0])
    is_group = has_ids or len(records[0][field]) > len(records)
    for record in records:
        # Its numbers are figures about the rows, and must not pass for their grades.
        named = {
            f"group.{name}" if key(name) == "id" and is_group else name: value
            for name, value in record.items()
            if isinstance(value, str | int) and not selection.may_be_scored(name)
        }
        rows += [{**named, **row} for row in record[field]]
    return rows


def rows_within(document: Record, name: str, selection: Selection) -> Found:
    """Records under some key, a list or mapping for each column, or a single row."""
    if is_id_report(document):
        return Found(*instances_in(document, name))
    columns = list(document.values())
    if not any(map(_are_records, columns)) and (replicates := replicates_in(document, selection)):
        return Found(replicates)
    if _are_records(columns) and all(c.keys() == columns[0].keys() for c in columns):
        # pandas writes a mapping for each column, and others write one for each example.
        across, down = (sum(map(selection.may_be_scored, own)) for own in (document, columns[0]))
        if across > down or (not down and all(map(str.isdecimal, columns[0]))):
            return Found([{field: c[row] for field, c in document.items()} for row in columns[0]])
    if _is_a_value_by_id(document):
        return Found([{"id": name, "value": value} for name, value in document.items()])
    parts = list(_parts(document, (), selection))
    if (wanted := selection.sources.sheet) is not None and len(parts) > 1:
        if not (chosen := [part for part in parts if part.name == wanted]):
            listed = first_few((part.name for part in parts), 20)
            raise InputError(f"{name} has no list {quote(wanted)} for --sheet. It has {listed}.")
        return Found(chosen[0].rows)
    parts = [part for part in parts if not part.is_summary] or _only_list(document, parts)
    parts = [part for part in parts if not part.lists_measures(selection)] or parts
    if not parts or _is_one_example(document, selection):
        return Found([document])
    parts = _side_by_side(parts)
    likely = [part for part in parts if part.merit(selection)] or parts
    longest = max(likely, key=lambda part: len(part.rows))
    # A list of the failures repeats some of the rows, and a few figures are no rows.
    likely = [part for part in likely if part is longest or not _is_lesser(part, longest)]
    if not all(_are_alike(part.fields, longest.fields) for part in likely):
        raise Doubt(
            "lists of rows",
            f"{name} has several lists of rows: {first_few(part.name for part in likely)}.",
            [reading(f"{quote(p.name)} is meant", sheet=p.name) for p in likely[:MOST_OFFERED]],
            is_fault=True,
        )
    unread = [part.name for part in parts if not any(part is own for own in likely)]
    remarks = [f"{name}: not read as rows: {first_few(unread)}"] * bool(unread)
    return Found(_stacked(likely), remarks)


def _side_by_side(parts: list[_Part]) -> list[_Part]:
    """Lists with different fields about the same examples, in the same order, are one table."""
    joined: list[_Part] = []
    for part in parts:
        place = next((p for p, own in enumerate(joined) if _has_same_examples(own, part)), None)
        if place is None:
            joined.append(part)
        else:
            rows = [own | more for own, more in zip(joined[place].rows, part.rows, strict=True)]
            joined[place] = joined[place]._replace(rows=rows)
    return joined


def _has_same_examples(first: _Part, second: _Part) -> bool:
    if len(first.rows) != len(second.rows) or _are_alike(first.fields, second.fields):
        return False
    shared = [name for name in first.rows[0] if name in second.rows[0]]
    pairs = list(zip(first.rows, second.rows, strict=True))
    agree = all(own[name] == other[name] for own, other in pairs for name in own.keys() & other)
    return agree and any(len({str(r.get(n)) for r in first.rows}) == len(pairs) > 1 for n in shared)


def _is_one_example(document: Record, selection: Selection) -> bool:
    """Whether it is a question with its own grade, whose lists are only what the model made."""
    return isinstance(document.get("question"), str) and any(map(selection.may_be_scored, document))


def _is_a_value_by_id(document: Record) -> bool:
    """Whether each key is an example, as in `{"task_1": true}`, and not a field of one row."""
    if len(document) < FEWEST_KEYS or any(isinstance(v, list | dict) for v in document.values()):
        return False
    are_flags = all(isinstance(value, bool) for value in document.values())
    return are_flags or len({re.sub(r"\d+", "0", name) for name in document}) == 1


def _only_list(document: Record, parts: list[_Part]) -> list[_Part]:
    """The one list at the top holds the rows, whatever it is called."""
    found = [part for part in parts if len(part.path) == 1 and _are_records(document[part.name])]
    return found if len(found) == 1 else []


def _is_lesser(part: _Part, longest: _Part) -> bool:
    if not _are_alike(part.fields, longest.fields):
        return 2 * len(part.rows) <= len(longest.rows)
    shared = part.fields & longest.fields

    def spelled(row: Record) -> str:
        return repr(sorted((name, repr(v)) for name, v in flatten(row).items() if name in shared))

    is_shorter = len(part.rows) < len(longest.rows)
    return is_shorter and set(map(spelled, longest.rows)).issuperset(map(spelled, part.rows))


def _stacked(parts: list[_Part]) -> list[Record]:
    """Each row has, in the column SECTION, the keys that tell its list from the others."""
    if len(parts) == 1:
        return parts[0].rows
    common = set.intersection(*(set(part.path) for part in parts))
    titles = [".".join(step for step in part.path if step not in common) for part in parts]
    pairs = zip(titles, parts, strict=True)
    return [{SECTION: title or part.name, **row} for title, part in pairs for row in part.rows]
