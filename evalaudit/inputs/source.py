"""The bytes of one input, unpacked and as UTF-8, without holding a plain file in memory."""

from __future__ import annotations

import hashlib
import io
import os
import sys
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO

import pyarrow as pa

from evalaudit import limits
from evalaudit.errors import InputError

BLOCK = 1 << 20
GZIP = b"\x1f\x8b"
STANDARD_INPUT = "standard input"


class Survey(NamedTuple):
    sha256: str
    lines: int
    has_quotes: bool
    beyond_ascii: bytes  # the first block that says anything about the encoding


def blocks(stream: BinaryIO) -> Iterator[bytes]:
    """About a megabyte at a time, ending where a line does."""
    while block := stream.read(BLOCK):
        yield block + stream.readline(limits.ROW_BYTES.most)


def encoding_of(block: bytes) -> str:
    from ftfy import guess_bytes

    # A block may end half-way through a UTF-16 line end, so it is padded to an even length.
    return guess_bytes(block + b"\n" * (len(block) % 2))[1].removesuffix("-variants")


class Source:
    def __init__(self, path: str, data: bytes | None = None) -> None:
        self.path, self.data = path, data
        self.name = STANDARD_INPUT if path == "-" else path
        self.suffix = Path(path.lower().removesuffix(".gz")).suffix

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

    @cached_property
    def survey(self) -> Survey:
        digest, lines, has_quotes, beyond_ascii = hashlib.sha256(), 0, False, b""
        with self.open() as stream:
            for block in blocks(stream):
                digest.update(block)
                lines += block.count(b"\n")
                has_quotes = has_quotes or b'"' in block
                beyond_ascii = beyond_ascii or (b"" if block.isascii() else block)
        return Survey(digest.hexdigest(), lines, has_quotes, beyond_ascii)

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
