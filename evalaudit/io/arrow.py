"""Moving between Arrow and numpy by buffer. Arrow's own converters would import pandas."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evalaudit.arrays import Ints, Mask

Column: TypeAlias = Any  # a pyarrow.Array
TEXT = pa.large_string()


def strings(values: Sequence[str]) -> Column:
    joined = "".join(values)
    parts = values if joined.isascii() else [v.encode(errors="backslashreplace") for v in values]
    offsets = np.zeros(len(values) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, parts), np.int64, len(values)), out=offsets[1:])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(joined.encode(errors="backslashreplace"))]
    return pa.Array.from_buffers(TEXT, len(values), buffers)


def from_numpy(values: NDArray[Any]) -> Column:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def from_mask(mask: Mask) -> Column:
    return from_numpy(mask.view(np.uint8)).cast(pa.bool_())


def to_numpy(column: Column) -> NDArray[Any]:
    """For numbers or booleans, with no nulls."""
    if pa.types.is_boolean(column.type):
        return to_numpy(column.cast(pa.uint8())).view(bool)
    return np.from_dlpack(column)


def joined(chunks: Any) -> Column:
    return chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()


def take(column: Column, rows: Ints) -> Column:
    return column.take(from_numpy(rows))


def as_text(column: Column) -> Column:
    column = column.cast(TEXT)
    return pc.coalesce(column, strings([""])[0]) if column.null_count else column


def _offsets(text: Column) -> Ints:
    """Where each cell's bytes start, and where the last cell's end."""
    if not len(text):
        return np.zeros(1, np.int64)
    return np.frombuffer(text.buffers()[1], np.int64, len(text) + 1, 8 * text.offset)


def is_blank(text: Column) -> Mask:
    offsets = _offsets(text)
    return np.asarray(offsets[1:] == offsets[:-1])


# For patterns: a letter, or anything beyond ASCII. RE2 takes 7 ms to compile 20 of its own \pL.
LETTER = r"[^\x00-\x40\x5b-\x60\x7b-\x7f]"


def matches(text: Column, pattern: str) -> Mask:
    return to_numpy(pc.match_substring_regex(text, pattern))


def is_in(text: Column, values: Column) -> Mask:
    return to_numpy(pc.is_in(text, value_set=values))


def bytes_of(text: Column) -> NDArray[np.int8]:
    """Every cell's bytes, end to end. Those beyond ASCII are negative."""
    offsets = _offsets(text)
    return np.frombuffer(text.buffers()[2] or b"", np.int8)[offsets[0] : offsets[-1]]


def is_ascii(text: Column) -> bool:
    return bool(bytes_of(text).min(initial=0) >= 0)


def composed(text: Column) -> Column:
    """One spelling for accents, which macOS stores as separate characters."""
    if is_ascii(text) or not matches(text, r"\p{M}|[\x{1100}-\x{11FF}]").any():
        return text
    import unicodedata

    return strings([unicodedata.normalize("NFC", value) for value in text.to_pylist()])


def concatenated(parts: Sequence[Column], separator: str = "/") -> Column:
    """Join several text columns, row by row."""
    if len(parts) == 1:
        return parts[0]
    return pc.binary_join_element_wise(*parts, strings([separator])[0])


def encode(columns: Sequence[Column]) -> tuple[list[Ints], Column]:
    """Number the distinct values of several columns together, in order of first appearance."""
    fresh = [columns[0], *(column for column in columns[1:] if not column.equals(columns[0]))]
    chunks = pa.chunked_array(fresh).dictionary_encode("encode").chunks
    if not chunks:
        return [np.zeros(0, np.int32) for _ in columns], columns[0]
    parts = iter(to_numpy(chunk.indices) for chunk in chunks)
    codes = {id(column): next(parts) if len(column) else np.zeros(0, np.int32) for column in fresh}
    return [codes.get(id(column), codes[id(columns[0])]) for column in columns], chunks[
        -1
    ].dictionary


def encode_sorted(columns: Sequence[Column]) -> tuple[list[Ints], Column]:
    """As `encode`, with numbers that do not depend on the order of rows."""
    codes, names = encode(columns)
    (merged,), names = encode([composed(names)])
    order = to_numpy(pc.sort_indices(names)).astype(np.intp)
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    return [rank[merged][code] for code in codes], take(names, order)


class Texts(Sequence[str]):
    """A text column as a sequence, whose cells become Python strings only when asked for."""

    def __init__(self, column: Column) -> None:
        self._column = column

    def __len__(self) -> int:
        return len(self._column)

    def __getitem__(self, place: Any) -> Any:
        found = self._column[place]
        return Texts(found) if isinstance(place, slice) else found.as_py()

    def __iter__(self) -> Iterator[str]:
        yield from self._column.to_pylist()
