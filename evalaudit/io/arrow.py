"""Moving between Arrow and numpy by buffer. Arrow's own converters would import pandas."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evalaudit.arrays import THREADS, Ints, Mask, in_parallel, looked_up, narrowed
from evalaudit.io.first_copies import Cells, first_copies

Column: TypeAlias = Any  # a pyarrow.Array
TEXT = pa.large_string()
# With fewer rows than this, neither threads nor sorting make it quicker to number their values.
MANY_ROWS = 1 << 17
ROWS_SAMPLED = 4000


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
    column = column if column.type == TEXT else column.cast(TEXT)
    return pc.coalesce(column, strings([""])[0]) if column.null_count else column


def offsets_of(text: Column) -> Ints:
    """Where each cell's bytes start, and where the last cell's end."""
    if not len(text):
        return np.zeros(1, np.int64)
    return np.frombuffer(text.buffers()[1], np.int64, len(text) + 1, 8 * text.offset)


def is_blank(text: Column) -> Mask:
    offsets = offsets_of(text)
    return np.asarray(offsets[1:] == offsets[:-1])


# For patterns: a letter, or anything beyond ASCII. RE2 takes 7 ms to compile 20 of its own \pL.
LETTER = r"[^\x00-\x40\x5b-\x60\x7b-\x7f]"


def matches(text: Column, pattern: str) -> Mask:
    return to_numpy(pc.match_substring_regex(text, pattern))


def is_in(text: Column, values: Column) -> Mask:
    return to_numpy(pc.is_in(text, value_set=values))


def is_equal(text: Column, value: str) -> Mask:
    return to_numpy(pc.equal(text, strings([value])[0]))


def bytes_of(text: Column) -> NDArray[np.int8]:
    """Every cell's bytes, end to end. Those beyond ASCII are negative."""
    offsets = offsets_of(text)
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
    found = None
    if len(fresh[0]) >= MANY_ROWS and all(c.type == TEXT and not c.null_count for c in fresh):
        found = _encode_by_sorting(fresh) if _seldom_repeats(fresh[0]) else _encode_in_parts(fresh)
    numbers, distinct = found or _encode_by_table(fresh)
    parts = np.split(numbers, np.cumsum(list(map(len, fresh[:-1])), dtype=int))
    codes = dict(zip(map(id, fresh), parts, strict=True))
    return [codes.get(id(column), parts[0]) for column in columns], distinct


def _seldom_repeats(column: Column) -> bool:
    # Steps of the golden ratio fall evenly, and keep time with no pattern in the rows.
    spread = (np.arange(ROWS_SAMPLED) * 0.618033988749895 % 1 * len(column)).astype(np.intp)
    return len(take(column, spread).unique()) > 0.97 * ROWS_SAMPLED


def _encode_by_table(columns: Sequence[Column]) -> tuple[Ints, Column]:
    chunks = pa.chunked_array(columns).dictionary_encode("encode").chunks
    if not chunks:
        return np.zeros(0, np.int32), columns[0]
    return to_numpy(joined(pa.chunked_array([c.indices for c in chunks]))), chunks[-1].dictionary


def _encode_in_parts(columns: Sequence[Column]) -> tuple[Ints, Column]:
    """A few values that recur: each thread numbers some rows, and Arrow merges their tables."""
    whole = pa.chunked_array(columns)
    ends = np.linspace(0, len(whole), THREADS + 1).astype(int).tolist()
    parts = in_parallel(
        lambda rows: _encode_by_table(whole[slice(*rows)].chunks), [*pairwise(ends)]
    )
    coded = [pa.DictionaryArray.from_arrays(from_numpy(c), own, safe=False) for c, own in parts]
    merged = pa.concat_arrays(coded)
    return to_numpy(merged.indices), merged.dictionary


def _encode_by_sorting(columns: Sequence[Column]) -> tuple[Ints, Column] | None:
    """So many distinct values that a hash table of them is slow."""
    cells = [Cells(offsets_of(c), np.frombuffer(c.buffers()[2] or b"", np.uint8)) for c in columns]
    if (codes := first_copies(cells)) is None:
        return None
    is_first = codes == np.arange(len(codes), dtype=np.int32)
    cuts = np.cumsum(list(map(len, columns)))[:-1]
    # Where the distinct values all come before any repeat, their places are their numbers.
    if not is_first[: codes.max() + 1].all():
        codes = looked_up(np.cumsum(is_first, dtype=np.int32) - 1, codes)
    parts = [
        column if own.all() else column.filter(from_mask(own))
        for column, own in zip(columns, np.split(is_first, cuts), strict=True)
        if own.any()
    ]
    return codes, joined(pa.chunked_array(parts))


class Encoded(NamedTuple):
    """A column as the text of its `distinct` values, and each row's place among them."""

    codes: Ints
    distinct: Column

    @classmethod
    def of(cls, column: Column) -> "Encoded":
        (codes,), distinct = encode([column])
        return cls(narrowed(codes), as_text(distinct))


def sorted_together(columns: Sequence[Encoded]) -> tuple[list[Ints], Column]:
    """As `encode`, with numbers that do not depend on the order of rows."""
    places, names = encode([composed(column.distinct) for column in columns])
    order = to_numpy(pc.sort_indices(names)).astype(np.intp)
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    pairs = zip(places, columns, strict=True)
    return [looked_up(rank[own], column.codes) for own, column in pairs], take(names, order)


def encode_sorted(columns: Sequence[Column]) -> tuple[list[Ints], Column]:
    return sorted_together(list(map(Encoded.of, columns)))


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
