"""The bytes of one input, unpacked and as UTF-8, without holding a plain file in memory."""

from __future__ import annotations

import hashlib
import io
import os
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO

import numpy as np
import pyarrow as pa

from evalaudit import limits
from evalaudit.errors import InputError

BLOCK = 1 << 20
GZIP, BOM = b"\x1f\x8b", b"\xef\xbb\xbf"
STANDARD_INPUT = "standard input"
JSON = {".json", ".jsonl", ".ndjson"}


class Survey(NamedTuple):
    """What one pass over the bytes shows."""

    sha256: str
    size: int
    lines: int
    beyond_ascii: bytes  # the first block that says anything about the encoding
    outside_quotes: set[int]  # the bytes just before an opening quote or after a closing one
    quotes: int


def encoding_of(block: bytes) -> str:
    with suppress(UnicodeDecodeError):
        block.decode()
        return "utf-8"
    from ftfy import guess_bytes

    # A block may end half-way through a UTF-16 line end, so it is padded to an even length.
    return guess_bytes(block + b"\n" * (len(block) % 2))[1].removesuffix("-variants")


class Source:
    def __init__(self, path: str, data: bytes | None = None) -> None:
        self.path, self.data = path, data
        self.name = STANDARD_INPUT if path == "-" else path
        self.suffix = Path(path.lower().removesuffix(".gz")).suffix
        self._survey: Survey | None = None

    @classmethod
    def at(cls, path: str) -> Source:
        if path == "-" and (sys.stdin is None or sys.stdin.isatty()):
            raise InputError("'-' means standard input, and nothing is piped in.")
        if path != "-" and Path(path).is_file():
            limits.FILE_BYTES.check(Path(path).stat().st_size, "Split it.", path)
            return cls(path)
        # A pipe can be read only once.
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as stream:
            return cls(path, _read_whole(stream, path))

    def open(self) -> BinaryIO:
        return open(self.path, "rb") if self.data is None else io.BytesIO(self.data)

    def arrow_stream(self) -> pa.NativeFile:
        return (
            pa.OSFile(os.fsencode(self.path)) if self.data is None else pa.BufferReader(self.data)
        )

    def text(self, newline: str | None = "") -> TextIO:
        return io.TextIOWrapper(self.open(), encoding="utf-8-sig", newline=newline)

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    @property
    def survey(self) -> Survey:
        # Python 3.11's cached_property has one lock for all instances, so files would take turns.
        self._survey = self._survey or self._surveyed()
        return self._survey

    def _surveyed(self) -> Survey:
        digest, lines, quotes, beyond_ascii = hashlib.sha256(), 0, 0, b""
        outside, before = np.zeros(256, bool), ord("\n")
        with self.open() as stream:
            while block := stream.read(BLOCK):
                if not beyond_ascii and not block.isascii():
                    # Ending at a line's end keeps its last character whole.
                    beyond_ascii = block = block + stream.readline(limits.ROW_BYTES.most)
                digest.update(block)
                data = np.frombuffer(block, np.uint8)[len(BOM) * block.startswith(BOM) :]
                lines += int(np.count_nonzero(data == ord("\n")))
                if before == ord('"') and quotes % 2 == 0:
                    outside[block[0]] = True
                if b'"' in block:
                    places = np.flatnonzero(data == ord('"'))
                    opening, closing = places[quotes % 2 :: 2], places[1 - quotes % 2 :: 2]
                    outside[np.where(opening > 0, data[opening - 1], before)] = True
                    outside[data.take(closing + 1, mode="clip")] = True
                    quotes += len(places)
                before = block[-1]
            size = stream.tell()
        outside_quotes = set(np.flatnonzero(outside).tolist())
        return Survey(digest.hexdigest(), size, lines, beyond_ascii, outside_quotes, quotes)

    def unpacked(self) -> Source:
        if self.head(2) != GZIP:
            return self
        import gzip

        try:
            with self.open() as packed, gzip.GzipFile(fileobj=packed) as stream:
                return Source(self.path, _read_whole(stream, self.name))
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(
                f"{self.name} is a damaged gzip file ({error}). Copy it again."
            ) from None

    def as_utf8(self) -> Source:
        limits.ROWS.check(self.survey.lines - 1, "Split it, or take a sample.", self.name)
        encoding = encoding_of(self.survey.beyond_ascii) if self.survey.beyond_ascii else "utf-8"
        if encoding == "utf-8":
            return self
        with self.open() as stream:
            return Source(self.path, stream.read().decode(encoding).encode())


def _read_whole(stream: BinaryIO | io.BufferedIOBase, name: str) -> bytes:
    whole = io.BytesIO()
    while block := stream.read(16 * BLOCK):
        whole.write(block)
        limits.UNPACKED_BYTES.check(whole.tell(), "Save it as a plain file first.", name)
    return whole.getvalue()
