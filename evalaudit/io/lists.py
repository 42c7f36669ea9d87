"""Cells that hold lists: as JSON, Python or numpy write them, or joined by a separator."""

import ast
import json
import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from evalaudit.arrays import Ints, Mask
from evalaudit.io import arrow
from evalaudit.io.arrow import Column

TAG = r"O|[BIESLU]([-_]\S+)?"
BRACKETED = r"(?s)^(\[.*\]|\(.*\)|\{.*\}|set\(\))$"
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_BARE = r"""[^\s"'\[\](){},](?:[^"'\[\](){},]*[^\s"'\[\](){},])?"""
_ITEM = re.compile(rf"(?s)[\s,]*(?:(?:np\.\w+\()?({_QUOTED}|{_BARE})\)?|(\S))")
_SIMPLE = rf"""^("[^"\\]*"|'[^'\\]*'|{_BARE}|)$"""


class Items(NamedTuple):
    """The items of some cells, in order: each one's cell, and its place among `names`.

    A cell is `unreadable` if it has lists within it, or a quote that never ends.
    """

    cell: Ints
    code: Ints
    names: Column
    unreadable: Mask

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.cell, minlength=len(self.unreadable))

    def of(self, cells: Ints) -> tuple[Ints, Ints]:
        """For the items of each of these cells: its place among the cells, and the item's code."""
        sizes = self.sizes
        row = np.repeat(np.arange(len(cells)), sizes[cells])
        shift = np.cumsum(sizes)[cells] - np.cumsum(sizes[cells])
        return row, self.code[np.arange(len(row)) + shift[row]]


def split(cells: Column, separators: str = "") -> Items:
    """A cell without brackets is cut at any of the `separators`, and is otherwise one item."""
    is_list = arrow.matches(cells, BRACKETED)
    parts = [
        (rows, read(arrow.take(cells, rows)))
        for rows, read in (
            (np.flatnonzero(is_list), _bracketed),
            (np.flatnonzero(~is_list), lambda own: _joined(own, separators)),
        )
        if len(rows)
    ]
    if len(parts) == 1:
        return parts[0][1]
    codes, names = arrow.encode([own.names for _, own in parts])
    cell = np.concatenate([rows[own.cell] for rows, own in parts])
    code = np.concatenate([new[own.code] for new, (_, own) in zip(codes, parts, strict=True)])
    order, unreadable = np.argsort(cell, kind="stable"), np.zeros(len(cells), bool)
    for rows, own in parts:
        unreadable[rows] = own.unreadable
    return Items(cell[order], code[order], names, unreadable)


def _items(pieces: Column, quotes: bool = False) -> Items | None:
    """From an Arrow list for each cell. With `quotes`, None if a piece is no whole item."""
    (code,), names = arrow.encode([pieces.values])
    names = pc.utf8_trim_whitespace(names)
    if quotes and not arrow.matches(names, _SIMPLE).all():
        return None
    is_item = ~arrow.is_blank(names)
    names = arrow.take(names, np.flatnonzero(is_item))
    (merged,), names = arrow.encode([pc.ascii_trim(names, "\"'") if quotes else names])
    cell = np.repeat(np.arange(len(pieces)), np.diff(arrow.to_numpy(pieces.offsets)))
    if not is_item.all():
        cell, code = cell[is_item[code]], (np.cumsum(is_item) - 1)[code[is_item[code]]]
    return Items(cell, merged[code], names, np.zeros(len(pieces), bool))


def _joined(cells: Column, separators: str) -> Items:
    for other in separators[1:]:
        cells = pc.replace_substring(cells, other, separators[0])
    found = _items(pc.split_pattern(cells, separators[:1] or "\0"))
    assert found is not None
    return found


def _bracketed(cells: Column) -> Items:
    inner = pc.utf8_slice_codeunits(cells, 1, -1)
    # numpy parts numbers by spaces alone.
    is_spaced = not np.any(arrow.bytes_of(inner) == ord(",")) and (
        arrow.matches(inner, r"^([-+\d\s.e]|True|False|nan)*$").all()
    )
    pieces = pc.ascii_split_whitespace(inner) if is_spaced else pc.split_pattern(inner, ",")
    if (found := _items(pieces, quotes=True)) is not None:
        return found
    lists = list(map(parse, cells.to_pylist()))
    (code,), names = arrow.encode([arrow.strings([item for own in lists for item in own or ()])])
    cell = np.repeat(np.arange(len(lists)), [len(own or ()) for own in lists])
    return Items(cell, code, names, np.array([own is None for own in lists]))


def parse(cell: str) -> list[str] | None:
    """The items of one cell in brackets, or None if it is no plain list."""
    found = _ITEM.findall("" if cell == "set()" else cell[1:-1].rstrip(", \n"))
    if any(stray for _, stray in found) or (cell[0] == "{" and any(i[0] == ":" for i, _ in found)):
        return None
    return [_unquoted(item) if item[0] in "\"'" else item for item, _ in found]


def _unquoted(item: str) -> str:
    if "\\" in item:
        for read in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError):
                return str(read(item))
    return item[1:-1]
