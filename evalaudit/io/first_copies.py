"""Finding equal cells among millions of short, mostly distinct texts, such as ids.

A hash table of that size misses the processor's cache on every cell, so hashes are sorted instead.
A hash only proposes that two cells are equal. Their bytes decide.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Ints, in_parallel

Words = NDArray[np.uint64]
# So many cells are worked on at a time, which keeps the steps' arrays in the cache.
BLOCK = 1 << 15
# Every cell is padded to the longest, so longer ones than this are better off in a hash table.
LONGEST = 128
_ODD = 0x9E3779B97F4A7C15


class Cells:
    """Cell i is `data[offsets[i] : offsets[i + 1]]`."""

    def __init__(self, offsets: Ints, data: NDArray[np.uint8]) -> None:
        self.offsets, self.data = offsets, data

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def blocks(self) -> list[slice]:
        return [slice(at, min(at + BLOCK, len(self))) for at in range(0, len(self), BLOCK)]

    def lengths(self, rows: Ints | slice) -> Ints:
        return self.offsets[1:][rows] - self.offsets[:-1][rows]

    def padded(self, rows: Ints | slice, lengths: Ints, width: int) -> Words:
        """Each cell as a row of `width` bytes, filled up with zeros, in words of eight."""
        starts, last = self.offsets[:-1][rows], len(self.data) - width
        if starts.max() <= last:
            found = _windows(self.data, width)[starts]
        else:
            # The last cells' windows would run off the end of the data.
            is_late, cut = starts > last, max(last, 0)
            tail = np.append(self.data[cut:], np.zeros(width, np.uint8))
            found = _windows(tail, width)[np.where(is_late, starts - cut, 0)]
            if not is_late.all():
                found[~is_late] = _windows(self.data, width)[starts[~is_late]]
        masks = (np.tri(width + 1, width, -1, np.uint8) * np.uint8(255)).view(np.uint64)
        words: Words = found.view(np.uint64).reshape(len(starts), -1)
        words &= masks.take(lengths, axis=0)
        return words


def _windows(data: NDArray[np.uint8], width: int) -> NDArray[np.void]:
    """The `width` bytes that start at each place."""
    return np.ndarray(len(data) - width + 1, f"V{width}", data, strides=(1,))


def _hashes(words: Words) -> Words:
    hashes = np.zeros(len(words), np.uint64)
    for word in words.T:
        hashes ^= word
        hashes *= np.uint64(_ODD)
        hashes ^= hashes >> np.uint64(32)
    hashes *= np.uint64(_ODD)
    return hashes


def first_copies(columns: Sequence[Cells]) -> Ints | None:
    """With the columns end to end: for each cell, the place of the first one that equals it.

    None if the cells are too long or too many for this method.
    """
    starts = [0, *accumulate(map(len, columns))]
    blocks = [(place, rows) for place, cells in enumerate(columns) for rows in cells.blocks()]
    longest = max(int(columns[place].lengths(rows).max()) for place, rows in blocks)
    if longest > LONGEST or starts[-1] >= 2**31:
        return None
    width = 8 * (max(longest - 1, 0) // 8 + 1)
    # A key is a cell's hash, with its place in the lowest bits.
    keys, place_bits = np.empty(starts[-1], np.uint64), np.uint64(2 ** starts[-1].bit_length() - 1)

    def write_keys(block: tuple[int, slice]) -> None:
        (place, rows), start = block, starts[block[0]]
        hashes = _hashes(columns[place].padded(rows, columns[place].lengths(rows), width))
        own = np.arange(start + rows.start, start + rows.stop, dtype=np.uint64)
        keys[start:][rows] = hashes & ~place_bits | own

    def mistaken(block: tuple[int, slice]) -> Ints:
        """The places of the cells that differ from the first cell with their hash."""
        place, rows = block
        own = np.arange(rows.start, rows.stop)
        proposed, wrong = first[starts[place] :][rows].astype(np.intp), [own[:0]]
        is_copy, latest = proposed != own + starts[place], proposed.max()
        for source, (low, high) in zip(columns, pairwise(starts), strict=True):
            if low <= latest and (mask := is_copy & (proposed >= low) & (proposed < high)).any():
                some = slice(None) if mask.all() else np.flatnonzero(mask)
                ours = rows if isinstance(some, slice) else own[some]
                differ = _differing(columns[place], ours, source, proposed[some] - low, width)
                wrong.append(own[some][differ] + starts[place])
        return np.concatenate(wrong)

    in_parallel(write_keys, blocks)
    keys.sort()
    first = _first_with_each_hash(keys, place_bits)
    # Every copy of such a cell has the same hash, and so is among these too.
    seen: dict[bytes, int] = {}
    for at in np.sort(np.concatenate(in_parallel(mistaken, blocks))).tolist():
        place = int(np.searchsorted(starts, at, "right")) - 1
        begin, end = columns[place].offsets[at - starts[place] :][:2]
        first[at] = seen.setdefault(columns[place].data[begin:end].tobytes(), at)
    return first


def _first_with_each_hash(keys: Words, place_bits: np.uint64) -> Ints:
    first = np.arange(len(keys), dtype=np.int32)

    def link(ends: tuple[int, int]) -> None:
        own = keys[slice(*ends)]
        repeats = np.flatnonzero((own[1:] ^ own[:-1]) <= place_bits)
        places = (own & place_bits).view(np.int64)
        # In a run of repeats, each goes back to the key before the run.
        heads = np.maximum.accumulate(repeats * (np.diff(repeats, prepend=-2) > 1))
        first[places[repeats + 1]] = places[heads]

    cuts = np.searchsorted(keys, keys[::BLOCK] & ~place_bits).tolist()
    in_parallel(link, list(pairwise([*cuts, len(keys)])))
    return first


def _differing(ours: Cells, rows: Ints | slice, theirs: Cells, others: Ints, width: int) -> Ints:
    """Which of these pairs of cells are not equal."""
    lengths, their_lengths = ours.lengths(rows), theirs.lengths(others)
    unequal = ours.padded(rows, lengths, width) != theirs.padded(others, their_lengths, width)
    differs = lengths != their_lengths
    differs[np.flatnonzero(unequal) // (width // 8)] = True
    return np.flatnonzero(differs)
