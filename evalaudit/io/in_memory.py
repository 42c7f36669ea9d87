"""Arrays, Series and lists, as inputs and as columns. They are read as tables, like any file."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evalaudit.arrays import is_binary
from evalaudit.errors import InputError, counted, quote
from evalaudit.io import arrow, values
from evalaudit.io.arrow import Column
from evalaudit.io.formats.registry import data_suffixes
from evalaudit.io.reader import Input, as_inputs
from evalaudit.io.selection import PREVIEW_ROWS
from evalaudit.io.source import Source
from evalaudit.io.tools import scikit_learn
from evalaudit.settings import OPTIONS

# A longer list of text, given for an option that can name several columns, is an array.
MOST_COLUMN_NAMES = 200
# What a column of grades is called where it has no name. It says nothing of their direction.
UNNAMED = "values"
_LABEL_NAMES = ("label", "labels", "y_true")


class _Array(NamedTuple):
    """`index` is a Series' own, and `name` too."""

    cells: NDArray[Any]
    index: Any = None
    name: str | None = None

    @classmethod
    def of(cls, given: Any, what: str, as_lists: bool = False) -> _Array:
        """With `as_lists`, a row that holds several values becomes one cell, written as JSON."""
        index, name = None, None
        if hasattr(given, "iloc"):
            index, name = given.index, given.name if given.ndim == 1 else None
            if not isinstance(getattr(given, "dtype", np.dtype(float)), np.dtype):
                given = given.astype(object).where(given.notna(), None)
        if as_lists:
            rows = given if isinstance(given, list | tuple) else _dense(given).tolist()
            cells = np.array([_as_list(row) for row in rows], dtype=object)
            return cls(cells, index, name if isinstance(name, str) else None)
        try:
            # A list that mixes text and numbers keeps each as it is.
            is_mixed = isinstance(given, list | tuple) and any(isinstance(x, str) for x in given)
            cells = np.asarray(given, dtype=object if is_mixed else None)
        except ValueError:
            raise InputError(
                f"The rows of {what} have different lengths. Give one value a row."
            ) from None
        if np.ma.is_masked(given):
            cells = np.where(given.mask, np.array(None), cells)
        cells = cells[:, 0] if cells.shape[1:] == (1,) else cells
        return cls(cells, index, name if isinstance(name, str) else None)

    def ordered_as(self, index: Any) -> NDArray[Any]:
        """Series that hold the same rows in different orders are lined up by their index."""
        if _is_reordering(self.index, index):
            return np.asarray(self.cells[self.index.get_indexer(index)])
        return self.cells


def _dense(given: Any) -> NDArray[Any]:
    return np.asarray(given.toarray() if hasattr(given, "toarray") else given)


def _is_list(cell: Any) -> bool:
    return isinstance(cell, list | tuple | set | frozenset) or np.ndim(cell) > 0


def _holds_lists(given: Any) -> bool:
    """Whether the rows are lists. A column of single values may have a second axis too."""
    if isinstance(given, list | tuple):
        rows = [row for row in given if _is_list(row)]
        return any(len(row) != 1 or isinstance(next(iter(row)), str) for row in rows)
    shape: Sequence[int] = getattr(given, "shape", ())
    if len(shape) == 1 and given.dtype == object:
        return any(map(_is_list, np.asarray(given)[:PREVIEW_ROWS]))
    return len(shape) == 2 and shape[1] > 1


def _as_list(row: Any) -> Any:
    if not _is_list(row):
        return row
    items = sorted(row, key=str) if isinstance(row, set | frozenset) else list(row)
    return json.dumps(items, ensure_ascii=False, default=lambda item: item.tolist())


def _differ(one: Any, other: Any) -> bool:
    """Whether two indexes could pair by position, and do not list the same rows in order."""
    is_known = one is not None and other is not None
    return is_known and len(one) == len(other) and not one.equals(other)


def _is_reordering(one: Any, other: Any) -> bool:
    return _differ(one, other) and one.is_unique and other.is_unique and one.isin(other).all()


def _check_pairing(indexes: Sequence[tuple[str, Any]]) -> None:
    """Refuse what pairs one way by index and another by position. A plain array's is None."""
    for (first, one), (second, other) in combinations(indexes, 2):
        if not _differ(one, other):
            continue
        is_count = any(np.array_equal(own, np.arange(len(own))) for own in (one, other))
        start = f"Two indexes have the same rows in different orders ({first}, {second})"
        if not _is_reordering(one, other):
            if not is_count and not set(one).isdisjoint(other):
                raise InputError(
                    f"Two indexes share rows but do not match one to one ({first}, {second}). Give "
                    "them the same rows to pair by index, or use .to_numpy() on each to pair by "
                    "position."
                )
        elif is_count:
            raise InputError(
                f"{start}, and one of them only counts the rows, so they could pair by index or by "
                "position. Use .sort_index() on each for the first, or .to_numpy() for the second."
            )
        else:
            for name, own in indexes:
                if own is None or (_differ(own, one) and not _is_reordering(own, one)):
                    raise InputError(
                        f"{start}, and either could be the order of {name}. Make it a Series with "
                        "the index of the one that it follows."
                    )


def _column(cells: NDArray[Any]) -> Column:
    if cells.dtype == bool:
        return arrow.from_mask(cells)
    if cells.dtype.kind in "iuf":
        # Arrow takes numbers only in this machine's byte order, and floats of these two sizes.
        is_odd_float = cells.dtype.kind == "f" and cells.dtype.itemsize not in (4, 8)
        cells = cells.astype(float if is_odd_float else cells.dtype.newbyteorder("="), copy=False)
        column, absent = arrow.from_numpy(cells), np.isnan(cells)
        if not absent.any():
            return column
        return pc.if_else(arrow.from_mask(absent), pa.nulls(len(cells), column.type), column)
    if cells.dtype.kind in "Mm":
        cells = np.where(np.isnat(cells), "", cells.astype(str))
    if cells.dtype.kind == "S":
        cells = np.char.decode(cells, "utf-8", "backslashreplace")
    listed = cells.tolist()
    return arrow.strings(["" if _is_absent(cell) else str(cell) for cell in listed])


def _is_absent(cell: Any) -> bool:
    return (
        cell is None
        or (isinstance(cell, float | np.floating) and bool(cell != cell))
        or type(cell).__name__ in ("NAType", "NaTType")
    )


def _is_table(item: Any) -> bool:
    return isinstance(item, str | os.PathLike | Mapping) or any(
        hasattr(item, part) for part in ("columns", "schema")
    )


def _is_path(text: str) -> bool:
    path = text.partition("=")[2] or text
    return Source(path).suffix in data_suffixes() or os.path.exists(path) or text == "-"


def _is_array(item: Any, label_rows: int | None) -> bool:
    """Whether this is one model's answers, and not a table or a list of several inputs."""
    if not isinstance(item, list | tuple | range):
        if hasattr(item, "toarray"):
            return True
        return not _is_table(item) and hasattr(item, "__array__") and np.ndim(item) > 0
    if len(item) and all(isinstance(one, str) for one in item):
        return len(item) == label_rows or not all(_is_path(str(one)) for one in item)
    if any(_is_table(one) and not isinstance(one, str) for one in item):
        return False
    is_nested = any(hasattr(one, "__len__") and not isinstance(one, str) for one in item)
    return not is_nested or len(item) == label_rows


def _flattened(
    item: Any, name: str | None, label_rows: int | None, as_lists: bool = False
) -> Iterator[Input]:
    if isinstance(item, Mapping) and (columns := scikit_learn.columns_of(item)):
        cells = {title: _column(np.fromiter(own, object)) for title, own in columns.items()}
        yield Input(pa.table(cells), name)
    elif isinstance(item, Mapping):
        for own, value in item.items():
            if isinstance(value, int | float | np.number):
                raise InputError(
                    f"A mapping gives inputs their names, and {quote(own)} names one number. Give "
                    "rows as pandas.DataFrame(rows), or grades by id as pandas.Series(grades)."
                )
        for own, value in item.items():
            yield from _flattened(value, str(own), label_rows, as_lists)
    elif _is_array(item, label_rows):
        yield Input(_Array.of(item, name or "an input", as_lists), name)
    elif isinstance(item, list | tuple):
        for value in item:
            yield from _flattened(value, name, label_rows, as_lists)
    else:
        (found,) = as_inputs([item])
        yield found._replace(name=name or found.name)


def _gives_cells(name: str, value: Any, inputs: Sequence[Any]) -> bool:
    """Whether an option that names a column was given the column itself."""
    if OPTIONS[name].metavar != "COL" or name == "ignore" or isinstance(value, str | int | set):
        return False
    if not isinstance(value, list | tuple) or not all(isinstance(one, str) for one in value):
        return True
    if not OPTIONS[name].is_repeatable or (name == "label" and len(value) < 2):
        return len(value) > 1
    if name in ("cluster", "label") and len(set(value)) < len(value):
        return True
    first = next((one for item in inputs for one in _flattened(item, None, None)), Input(None)).item
    if isinstance(first, _Array):
        return True
    if hasattr(first, "columns"):
        names = getattr(first, "column_names", first.columns)
        return len(value) == len(first) and not set(value) & set(names)
    return len(value) > MOST_COLUMN_NAMES


def prepared(items: Sequence[Any], given: Mapping[str, Any]) -> tuple[list[Input], dict[str, Any]]:
    """The inputs, with each array as a table; and the options, with each array as its column."""
    as_lists = _holds_lists(given.get("label"))
    cells = {
        name: _Array.of(
            value, f"--{name}", as_lists and name in ("label", "prediction", "probability")
        )
        for name, value in given.items()
        if _gives_cells(name, value, items)
    }
    for name, array in cells.items():
        if array.cells.ndim != 1:
            kind = type(given[name]).__name__
            what = f"the shape {array.cells.shape}" if array.cells.ndim else f"a {kind}"
            raise InputError(
                f"--{name} needs one value for each row, and was given {what}. Give one array, "
                "Series or list."
            )
    options = {**given, **{name: name for name in cells}}
    label_rows = len(cells["label"].cells) if "label" in cells else None
    inputs = [one for item in items for one in _flattened(item, None, label_rows, as_lists)]
    arrays = [one.item for one in inputs if isinstance(one.item, _Array)]
    index = next((a.index for a in [*arrays, *cells.values()] if a.index is not None), None)
    role = "prediction" if given.keys() & {"label", "answers"} else _grades_name(arrays)
    if arrays and role != "prediction":
        for one in inputs:
            if isinstance(one.item, _Array) and one.name in _LABEL_NAMES:
                raise InputError(
                    f"A mapping names models, so {quote(one.name)} would be scored as one. Give "
                    "the true answers as --label, or the columns as one pandas.DataFrame."
                )
        options.setdefault("score", role)
    of_options = [(f"--{name}", array.index) for name, array in cells.items()]
    titled = [(one.name or f"input {place}", one) for place, one in enumerate(inputs, 1)]
    _check_pairing(
        [(what, one.item.index) for what, one in titled if isinstance(one.item, _Array)]
        + of_options
    )
    found = []
    for what, one in titled:
        own, is_array = index, isinstance(one.item, _Array)
        if not is_array:
            table_index = one.item.index if hasattr(one.item, "iloc") else None
            _check_pairing([(what, table_index), *of_options])
            own = index if table_index is None else table_index
        added = {name: _column(array.ordered_as(own)) for name, array in cells.items()}
        if is_array:
            columns = _answer_columns(one.item.ordered_as(index), role, cells.get("label"), what)
            if (
                len(arrays) == len(inputs)
                and index is not None
                and index.is_unique
                and len(index) == len(one.item.cells)
            ):
                columns["Unnamed: 0"] = _column(np.asarray(index.to_flat_index()))
            is_own_name = sum(array.name == one.item.name for array in arrays) == 1 < len(arrays)
            one = Input(pa.table(columns), one.name or (one.item.name if is_own_name else None))
        found.append(one._replace(added=added, is_array=is_array))
    return found, options


def _grades_name(arrays: Sequence[_Array]) -> str:
    """Grades take a name that all their Series share. Zeros and ones are wrong and right."""
    names = {array.name for array in arrays}
    if len(names) == 1 and (name := names.pop()):
        return name
    found = (values.parse_numbers(_column(array.cells.ravel())).numbers for array in arrays)
    return "correct" if all(is_binary(own[~np.isnan(own)]) for own in found) else UNNAMED


def _answer_columns(
    cells: NDArray[Any], role: str, label: _Array | None, what: str
) -> dict[str, Column]:
    if cells.ndim == 1:
        return {role: _column(cells)}
    if cells.ndim > 2 or label is None:
        raise InputError(
            f"{what} has the shape {cells.shape}. Give one grade a row, or with --label, a "
            "probability for each class."
        )
    classes = classes_of_columns(label.cells.tolist(), cells.shape[1], what, "--label")
    return {f"prob_{name}": _column(own) for name, own in zip(classes, cells.T, strict=True)}


def classes_of_columns(labels: Sequence[Any], count: int, what: str, truth: str) -> Sequence[Any]:
    """As in scikit-learn, the columns of probabilities are for the classes in sorted order."""
    known = {cell for cell in labels if not _is_absent(cell)}
    if known <= set(range(count)):
        return range(count)
    if len(known) != count:
        raise InputError(
            f"{what} has {counted(count, 'column')}, and {truth} has {len(known)} classes. Give a "
            "column for each, in sorted order."
        )
    return sorted(known, key=lambda cell: (isinstance(cell, str), cell))


def as_columns(arrays: Mapping[str, NDArray[Any]]) -> dict[str, Column]:
    return {name: _column(cells) for name, cells in arrays.items()}
