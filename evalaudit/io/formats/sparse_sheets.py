"""Closing up the empty space in a workbook, before it is read.

Calamine makes room for every cell up to the furthest, so one stray cell can cost it gigabytes.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import NamedTuple

# A run of empty rows or columns is cut to this many, which still parts what lies on either side.
LONGEST_GAP = 3
FEW_CELLS = 100_000
_DIMENSION = re.compile(rb"<(?:\w+:)?dimension\s+ref=.[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})\b")
_CELL = re.compile(rb"<(?:\w+:)?c[\s/>]")
_PLACED_CELL = re.compile(rb"(<(?:\w+:)?c\s(?:[^<>]*?\s)?r=.)([A-Z]{1,3})([1-9]\d{0,6})\b")


class Compacted(NamedTuple):
    """A workbook, and the number that each of its rows and columns had before, in every sheet."""

    book: io.BytesIO
    rows: Sequence[int]
    columns: Sequence[int]


def compacted(book: zipfile.ZipFile) -> Compacted | None:
    """None where no sheet is mostly empty, or where some cell does not state its place."""
    sheets = [m for m in book.infolist() if re.search(r"worksheets/[^/]+\.xml$", m.filename)]
    if not any(_may_be_sparse(book, sheet) for sheet in sheets):
        return None
    texts = {sheet.filename: book.read(sheet) for sheet in sheets}
    found = [cell for text in texts.values() for cell in _PLACED_CELL.findall(text)]
    if not found or len(found) != sum(len(_CELL.findall(text)) for text in texts.values()):
        return None
    numbers = {letters: _number(letters) for letters in {cell[1] for cell in found}}
    rows, columns = _kept(int(cell[2]) for cell in found), _kept(numbers.values())
    if len(rows) == rows[-1] and len(columns) == columns[-1]:
        return None
    new_row = {b"%d" % old: b"%d" % new for new, old in enumerate(rows, 1)}
    new_column = {_letters(old): _letters(new) for new, old in enumerate(columns, 1)}

    def moved(cell: re.Match[bytes]) -> bytes:
        return cell[1] + new_column[cell[2]] + new_row[cell[3]]

    with zipfile.ZipFile(written := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(book.namelist()):
            is_sheet = name in texts
            copy.writestr(
                name, _PLACED_CELL.sub(moved, texts[name]) if is_sheet else book.read(name)
            )
    written.seek(0)
    return Compacted(written, rows, columns)


def _may_be_sparse(book: zipfile.ZipFile, sheet: zipfile.ZipInfo) -> bool:
    """A sheet that claims more cells than it has bytes is mostly empty. Not all make a claim."""
    with book.open(sheet) as stream:
        claim = _DIMENSION.search(stream.read(4096))
    return not claim or _number(claim[1]) * int(claim[2]) > max(sheet.file_size, FEW_CELLS)


def _kept(used: Iterable[int]) -> list[int]:
    """The numbers in use, and the first few of each gap between them."""
    kept = [0]
    for number in sorted(set(used)):
        kept += [*range(kept[-1] + 1, min(kept[-1] + 1 + LONGEST_GAP, number)), number]
    return kept[1:]


def _number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _letters(number: int) -> bytes:
    before, last = divmod(number - 1, 26)
    return (_letters(before) if before else b"") + ascii_uppercase[last].encode()
