"""Searching a large corpus for test items, a block at a time, by hashes of runs of words."""

from __future__ import annotations

import gzip
import io
import json
import os
import unicodedata
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalaudit import limits
from evalaudit.arrays import Ints, Mask
from evalaudit.errors import InputError, quote
from evalaudit.io.folders import visible_files
from evalaudit.io.source import BLOCK, BOM, GZIP, JSON, Source, encoding_of
from evalaudit.limits import LONGEST_RUN, SHORTEST_RUN
from evalaudit.progress import report

# A run that this many different items share is their template, not their content.
TEMPLATE_ITEMS = 10
CARRIED_BYTES = 1024
FILTER_BITS = 24

Hashes = NDArray[np.uint64]
_FOLD = bytes(c if c > 127 else ord(chr(c).lower()) if chr(c).isalnum() else 32 for c in range(256))
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_ODD = np.array(
    [
        0x9E3779B97F4A7C15,
        0xBF58476D1CE4E5B9,
        0x94D049BB133111EB,
        0xD6E8FEB86659FD93,
        0xC2B2AE3D27D4EB4F,
    ],
    np.uint64,
)


def _folded(text: str) -> bytes:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).lower()
    return text.encode(errors="replace").translate(_FOLD)


def _runs(folded: bytes) -> tuple[Hashes, Ints]:
    """A hash of the eight words from each word on, and where each word starts."""
    data = np.frombuffer(b" " + folded + b" " * 9, np.uint8)
    in_word = data != 32
    if folded.isascii():
        edges = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
        starts, ends = edges[::2], edges[1::2]
    else:
        # Typographic punctuation parts words; and in Chinese or Japanese each character is one.
        marks = np.flatnonzero((data[:-2] - np.uint8(0xE2) < 2) & (data[1:-1] == 0x80))
        in_word[np.add.outer(marks, [0, 1, 2])] = False
        first, last = in_word[1:] & ~in_word[:-1], in_word[:-1] & ~in_word[1:]
        alone = np.flatnonzero((data[:-4] - np.uint8(0xE3) < 7) & in_word[:-4])
        first[alone - 1], last[alone + 2] = True, True
        first[alone + 2], last[alone - 1] = in_word[alone + 3], in_word[alone - 1]
        starts, ends = np.flatnonzero(first) + 1, np.flatnonzero(last) + 1
    # A word is known by its length and its first and last eight bytes.
    windows: Hashes = np.ndarray(len(data) - 7, np.uint64, data, strides=(1,))
    lengths = ends - starts
    hashes = windows[starts] & _FIRST_BYTES[np.minimum(lengths, 8)]
    long = np.flatnonzero(lengths > 8)
    hashes[long] += windows[ends[long] - 8] * _ODD[4] + lengths[long].astype(np.uint64)
    hashes *= _ODD[0]
    hashes ^= hashes >> np.uint64(32)
    for step, factor in zip((1, 2, 4), _ODD[1:], strict=False):
        hashes = hashes[:-step] * factor + hashes[step:]
    return hashes, starts - 1


def _extended(runs: Hashes, first: Ints, further: Any) -> Hashes:
    """The hash of a run from `first` that is `further` words longer than eight."""
    hashes: Hashes = runs[first] * _ODD[4] + runs[first + further]
    return hashes


class Index:
    """The runs of words in the test items. `searchable` marks the items that have any."""

    def __init__(self, items: Sequence[str]) -> None:
        folded = list(map(_folded, items))
        distinct = {text: place for place, text in enumerate(dict.fromkeys(folded))}
        self._item = np.array([distinct[text] for text in folded])
        runs, starts = _runs(b" ".join(distinct))
        owner = np.searchsorted(np.cumsum([len(text) + 1 for text in distinct]), starts, "right")
        words = np.bincount(owner, minlength=len(distinct))
        length = np.clip(words, SHORTEST_RUN, LONGEST_RUN)[owner]
        first = np.flatnonzero(np.arange(len(owner)) + length <= np.cumsum(words)[owner])
        further = length[first] - SHORTEST_RUN
        self._patterns, place = np.unique(_extended(runs, first, further), return_inverse=True)
        # An item that repeats a phrase still counts once.
        uses = np.bincount(np.unique(place * len(distinct) + owner[first]) // len(distinct))
        own = uses[place] <= TEMPLATE_ITEMS
        self._pattern, self._owner, self._further = (
            place[own],
            owner[first][own],
            np.unique(further).tolist(),
        )
        self._filter = np.zeros(1 << FILTER_BITS, bool)
        self._filter[self._slots(runs[first[own]])] = True
        self._found = np.zeros(len(self._patterns), bool)
        self.searchable = self._items_with(slice(None))

    @staticmethod
    def _slots(hashes: Hashes) -> Ints:
        return (hashes >> np.uint64(64 - FILTER_BITS)).view(np.int64)

    def _items_with(self, patterns: Mask | slice) -> Mask:
        marked = np.zeros(len(self._item), bool)
        marked[self._owner[patterns]] = True
        return np.asarray(marked[self._item])

    def search(self, folded: bytes) -> None:
        runs, _ = _runs(folded)
        likely = np.flatnonzero(self._filter[self._slots(runs)])
        for further in self._further:
            hashes = _extended(runs, likely[likely + further < len(runs)], further)
            place = np.minimum(np.searchsorted(self._patterns, hashes), len(self._patterns) - 1)
            self._found[place[self._patterns[place] == hashes]] = True

    def matched(self) -> Mask:
        return self._items_with(self._found[self._pattern])


def scan(paths: Sequence[str], index: Index) -> int:
    """Search every file, and return how many characters were read."""
    files = [
        str(f) for path in paths for f in (visible_files(path) if os.path.isdir(path) else [path])
    ]
    characters = 0
    pending: deque[Future[None]] = deque()
    with ThreadPoolExecutor(2) as pool:
        for path in files:
            carried = b""
            for text in _texts(path):
                characters += 0 if text.isspace() else len(text)
                folded = carried + _folded(text)
                carried = folded[-CARRIED_BYTES:]
                pending.append(pool.submit(index.search, folded))
                while len(pending) > 3:
                    pending.popleft().result()
        for future in pending:
            future.result()
    if not characters:
        raise InputError(f"--corpus {', '.join(paths)} holds no text to search. Check the path.")
    return characters


def _texts(path: str) -> Iterator[str]:
    try:
        with ExitStack() as stack:
            raw: Any = stack.enter_context(
                open(0 if path == "-" else path, "rb", BLOCK, closefd=path != "-")
            )
            size = os.fstat(raw.fileno()).st_size if raw.seekable() else None
            stream: Any = (
                io.BufferedReader(gzip.GzipFile(fileobj=raw), BLOCK)
                if raw.peek(2)[:2] == GZIP
                else raw
            )
            head = stream.peek(BLOCK)
            encoding = encoding_of(head[: head.rfind(b"\n") + 1] or head[:2])
            text = io.TextIOWrapper(stream, encoding, errors="replace")
            is_json = Source(path).suffix in JSON or head.lstrip(BOM).startswith(b'{"')
            line = 1
            while block := text.read(BLOCK // 2):
                if line == 1 and block.count("\0") > len(block) / 1000:
                    raise InputError(
                        f"--corpus {path} is not text. Give plain text or JSON Lines, gzipped or "
                        "not."
                    )
                if is_json:
                    block += text.readline(limits.ROW_BYTES.most)
                yield "\n".join(_strings_of_lines(block, path, line)) + "\n" if is_json else block
                line += block.count("\n")
                report("Searching the corpus", raw.tell() if size else 0, size)
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise InputError(
            f"Cannot read --corpus {quote(path, 300)}: {getattr(error, 'strerror', None) or error}."
        ) from None


def _strings_of_lines(block: str, path: str, first: int) -> Iterator[str]:
    for number, line in enumerate(block.removeprefix("\ufeff").split("\n"), first):
        try:
            yield from _strings(json.loads(line)) if line.strip() else ()
        except (ValueError, RecursionError):
            raise InputError(
                f"{path}, line {number}: this is not valid JSON. Give one JSON value a line."
            ) from None


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
