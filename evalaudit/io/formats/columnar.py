"""Parquet files, and frames that are already in memory."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import pyarrow as pa

from evalaudit import limits
from evalaudit.errors import InputError
from evalaudit.io import arrow
from evalaudit.io.arrow import Column
from evalaudit.io.selection import PREVIEW_ROWS, Selection
from evalaudit.io.source import Source
from evalaudit.io.table import PANDAS_INDEX, Table, by_number, column_names


def flattened(table: pa.Table) -> pa.Table:
    """Nested fields become columns with dotted names."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def _castable(column: Column) -> Column:
    """Lists, bytes and extension types have no text form in Arrow."""
    if pa.types.is_nested(column.type) or re.search("binary|extension", str(column.type)):
        return arrow.strings(["" if value is None else str(value) for value in column.to_pylist()])
    return arrow.joined(column) if isinstance(column, pa.ChunkedArray) else column


def _select(
    name: str,
    header: Sequence[object],
    head: Callable[[int], Column],
    whole: Callable[[list[int]], list[Column]],
    selection: Selection,
) -> Table:
    names = column_names(header)

    def preview(place: int) -> list[str]:
        return list(arrow.as_text(_castable(head(place))).to_pylist())

    if not names:
        raise InputError(f"{name} has no columns.")
    chosen = selection.choose(names, preview, name)
    columns = {names[p]: _castable(c) for p, c in zip(chosen, whole(chosen), strict=True)}
    return Table(name, columns, len(columns[names[chosen[0]]]), by_number(name, "row"), names)


def read_parquet(source: Source, selection: Selection) -> Table:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(source.arrow_stream())
        limits.ROWS.check(file.metadata.num_rows, "Split it, or take a sample.", source.name)
        first = islice(file.iter_batches(PREVIEW_ROWS), 1)
        head = flattened(pa.Table.from_batches(list(first), file.schema_arrow))

        def whole(chosen: list[int]) -> list[Column]:
            wanted = [head.column_names[place] for place in chosen]
            table = flattened(file.read(wanted))
            table.validate(full=True)
            return [table.column(table.column_names.index(name)) for name in wanted]

        return _select(source.name, head.column_names, head.column, whole, selection)
    except MemoryError:
        raise
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source.name} is a damaged Parquet file ({error}).") from None


def is_frame(item: object) -> bool:
    return hasattr(item, "iloc") or hasattr(item, "__arrow_c_stream__")


def rereadable(frame: Any) -> Any:
    """An Arrow stream gives its rows only once."""
    return frame if hasattr(frame, "iloc") else pa.table(frame)


def read_frame(frame: Any, name: str, selection: Selection) -> Table:
    """A pandas DataFrame, whose index counts as a column, or any Arrow table."""
    if not hasattr(frame, "iloc"):
        table = flattened(pa.table(frame))
        columns = table.columns
        return _select(
            name,
            table.column_names,
            lambda place: columns[place].slice(0, PREVIEW_ROWS),
            lambda chosen: [columns[place] for place in chosen],
            selection,
        )
    frame = frame.to_frame() if frame.ndim == 1 else frame
    index = frame.index
    series = [(label, values.array) for label, values in frame.items()]
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    named = [(level.name, level) for level in levels if level.name not in (None, *frame.columns)]
    series = (named or ([("", index)] if index.nlevels == 1 and index.is_unique else [])) + series

    def convert(values: Any) -> Column:
        with suppress(pa.ArrowException, OverflowError):
            column = pa.array(values, from_pandas=True)
            if "extension" not in str(column.type):
                return column
        # Mixed objects, intervals and periods read best as pandas writes them.
        pairs = zip(values, values.isna(), strict=True)
        return arrow.strings(["" if absent else str(value) for value, absent in pairs])

    table = _select(
        name,
        [label for label, _ in series],
        lambda place: convert(series[place][1][:PREVIEW_ROWS]),
        lambda chosen: [convert(series[place][1]) for place in chosen],
        selection,
    )
    if series and series[0][1] is index:
        table.index_title = PANDAS_INDEX
    return table
