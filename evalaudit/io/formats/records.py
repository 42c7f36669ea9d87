"""JSON objects as rows, with nested fields under dotted names."""

import json
from collections.abc import Callable, Iterable, Mapping
from itertools import chain, islice
from typing import Any

from evalaudit.io import arrow
from evalaudit.io.selection import PREVIEW_ROWS, Selection
from evalaudit.io.table import Table

Record = dict[str, Any]


def flatten(record: Mapping[str, Any], prefix: str = "") -> Record:
    flat: Record = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat.update(flatten(value, f"{prefix}{name}."))
        else:
            flat[prefix + name] = value
    return flat


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, sort_keys=True)
    return "" if value is None or value != value else str(value)


def choose_fields(
    name: str, head: list[Record], selection: Selection
) -> tuple[list[str], list[str]]:
    """Every field of the first rows, and those worth keeping."""
    names = list(dict.fromkeys(chain.from_iterable(head)))

    def preview(place: int) -> list[str]:
        return [cell_text(record.get(names[place])) for record in head]

    return names, [names[place] for place in selection.choose(names, preview, name) if names]


def from_records(
    name: str,
    records: Iterable[Record],
    locate: Callable[[int], str],
    selection: Selection,
    also: Iterable[str] = (),
) -> Table:
    """`records` are flat. The fields in `also` are kept whatever their names."""
    records = iter(records)
    head = list(islice(records, PREVIEW_ROWS))
    names, kept = choose_fields(name, head, selection)
    columns: dict[str, list[str]] = {field: [] for field in [*kept, *also]}
    seen, rows = set(names), 0
    for rows, record in enumerate(chain(head, records), 1):
        if not seen.issuperset(record):
            for field in [field for field in record if field not in seen]:
                seen.add(field)
                names.append(field)
                if (
                    selection.recognised([field]) or selection.is_telling(field)
                ) and field not in columns:
                    columns[field] = [""] * (rows - 1)
        for field, values in columns.items():
            value = record.get(field)
            values.append(value if type(value) is str else cell_text(value))
    texts = {field: arrow.strings(values) for field, values in columns.items()}
    return Table(name, texts, rows, locate, list(dict.fromkeys([*names, *columns])))
