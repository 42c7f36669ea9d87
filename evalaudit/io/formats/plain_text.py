"""Files with no header: one segment a line, TREC's files, CoNLL's, and WMT's document lists."""

import re

import numpy as np
import pyarrow.compute as pc

from evalaudit.errors import InputError
from evalaudit.io import arrow
from evalaudit.io.arrow import Column
from evalaudit.io.formats import conll, delimited
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.table import SEGMENT, Table, by_number, key

# Only ASCII's white space parts fields, as when they are read. A name may hold any other.
_RUN = re.compile(r"(?ai)\S+\s+(\S+)\s+\S+\s+\d+\s+[-+]?[\d.]+(e[-+]?\d+)?\s+\S+.*")
_QRELS = re.compile(r"(?a)\S+\s+(\S+)\s+\S+\s+-?\d+\s*")
_ITERATION = re.compile(r"Q?[\d.]+", re.I)
_FIELDS = {
    "trec-run": {"query": 0, "document": 2, "score": 4},
    "trec-qrels": {"query": 0, "document": 2, "relevance": 3},
    "wmt-docs": {"domain": 0, "document": 1},
}


def read_text(source: Source, selection: Selection) -> Table:
    """Text whose name does not say what it is. If it has a header, it is a delimited table."""
    lines = _first_lines(source)
    if kind := "wmt-docs" if source.suffix == ".docs" else trec_format(lines):
        return read_fields(source, kind)
    if conll.is_conll(lines):
        return read_conll(source, selection)
    if selection.sources.answers is not None and not _is_header(lines[0], selection):
        return read_segments(source)
    return delimited.read_delimited(source, selection)


def read_tabbed(source: Source, selection: Selection) -> Table:
    """TREC's and CoNLL's files are often written with tabs, and named for that."""
    lines = _first_lines(source)
    if kind := trec_format(lines):
        return read_fields(source, kind)
    return (read_conll if conll.is_conll(lines) else delimited.read_delimited)(source, selection)


def read_conll(source: Source, selection: Selection) -> Table:
    return conll.sentences(source.name, _lines(source), selection.sources.answers is not None)


def _first_lines(source: Source) -> list[str]:
    with source.text(newline=None) as stream:
        head = stream.read(4096)
    return head.removesuffix("\n").split("\n")[: -1 if len(head) == 4096 else None] or [head]


def _is_header(line: str, selection: Selection) -> bool:
    cells = re.split(f"[{delimited.SEPARATORS}]", line)
    # One known word is not enough in a line that reads like a sentence.
    is_terse = re.fullmatch(r"[a-z0-9_,;|\t]+", line) or selection.named.intersection(
        map(key, cells)
    )
    return selection.recognised(cells) >= (1 if is_terse else 2)


def trec_format(lines: list[str]) -> str | None:
    filled = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
    for name, pattern in (("trec-run", _RUN), ("trec-qrels", _QRELS)):
        unused = [match[1] for match in map(pattern.fullmatch, filled) if match]
        # trec_eval ignores the second field. Any word will do there, if it is always the same.
        is_constant = len(unused) > 1 and len(set(unused)) == 1
        if 0 < len(unused) == len(filled) and (
            is_constant or all(map(_ITERATION.fullmatch, unused))
        ):
            return name
    return None


def _lines(source: Source) -> Column:
    """Split at line feeds only, as sacrebleu does, unless the file has none."""
    with source.text() as stream:
        text = stream.read()
    end = "\n" if "\n" in text else "\r"
    return pc.split_pattern(arrow.strings([text.removesuffix(end)]), end).flatten()


def read_segments(source: Source) -> Table:
    """An empty line is a segment."""
    lines = _lines(source)
    rows = len(lines) if source.head(1) else 0
    table = Table(source.name, {SEGMENT: lines[:rows]}, rows, by_number(source.name, "line"))
    table.format = "segments"
    return table


def read_fields(source: Source, kind: str) -> Table:
    """Fields apart by white space. As in trec_eval, any after the last needed one are ignored."""
    lines = pc.ascii_trim_whitespace(_lines(source))
    numbers = np.flatnonzero(~(arrow.is_blank(lines) | arrow.to_numpy(pc.starts_with(lines, "#"))))
    fields, places = pc.ascii_split_whitespace(arrow.take(lines, numbers)), _FIELDS[kind]
    starts = arrow.to_numpy(fields.offsets)
    short = np.diff(starts) <= max(places.values())
    if short.any():
        raise InputError(
            f"{source.name}, line {numbers[short.argmax()] + 1}: too few fields to give the "
            f"{', '.join(places)}. Complete the line, or remove it."
        )
    columns = {name: arrow.take(fields.values, starts[:-1] + at) for name, at in places.items()}
    table = Table(
        source.name, columns, len(numbers), lambda row: f"{source.name}, line {numbers[row] + 1}"
    )
    table.format = kind
    return table
