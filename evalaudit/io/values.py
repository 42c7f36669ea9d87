"""Cells as numbers or as classes, however people wrote them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalaudit.arrays import Floats, Ints, Mask
from evalaudit.errors import quote
from evalaudit.io import arrow
from evalaudit.io.arrow import Column
from evalaudit.io.table import Table

_RIGHT = r"^(true|yes|y|t|pass|passed|correct|right|success|resolved|ok|wahr|vrai|✓|✔|✅)\.?$"
_WRONG = r"^(false|no|n|f|fail|failed|incorrect|wrong|failure|unresolved|falsch|faux|✗|✘|❌)\.?$"
_ABSENT = r"^(|nan|n/?a|<na>|null|none|-+|\?|error|[-+]?inf(inity)?|#[a-z/0]+[!?]?)$"
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$"
_GROUPED = r"^[-+]?[1-9]\d{{0,2}}({0}\d{{3}})+({1}\d*)?$"
# Squares, cubes and fourth powers of scores must stay within a float.
LARGEST = 1e60


class Parsed(NamedTuple):
    """`numbers` is NaN where a cell is blank or not finite, and where it is `unreadable`."""

    numbers: Floats
    unreadable: Mask
    cause: str = "is not a number. Correct it, or leave the cell blank"


def parse_numbers(column: Column) -> Parsed:
    try:
        # Casting is slow to fail, so a few cells go first.
        column.slice(0, 50).cast(pa.float64(), safe=False)
        floats = column.cast(pa.float64(), safe=False)
    except pa.ArrowInvalid:
        (codes,), distinct = arrow.encode([column])
        parsed = _parse_written(distinct)
        return Parsed(parsed.numbers[codes], parsed.unreadable[codes], parsed.cause)
    if floats.null_count:
        floats = pc.coalesce(floats, arrow.from_numpy(np.array([np.nan]))[0])
    numbers = arrow.to_numpy(floats)
    finite = np.isfinite(numbers)
    return Parsed(numbers if finite.all() else np.where(finite, numbers, np.nan), finite & False)


def _parse_written(text: Column) -> Parsed:
    if not arrow.is_ascii(text):
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "\N{MINUS SIGN}", "-")
    text = pc.utf8_lower(text)
    percent = arrow.to_numpy(pc.ends_with(text, "%"))
    text = pc.utf8_rtrim(text, "% ") if percent.any() else text
    if arrow.matches(text, r"\d[ ']\d{3}").any():
        text = pc.replace_substring_regex(text, r"(\d)[ '](\d{3})", r"\1\2")
        text = pc.replace_substring_regex(text, r"(\d)[ '](\d{3})", r"\1\2")
    numbers = np.full(len(text), np.nan)
    commas = arrow.matches(text, r"^[-+\d.]*,[-+\d.,e]*$")
    if commas.any():
        grouped = arrow.matches(text, _GROUPED.format(",", r"\."))
        points = arrow.matches(text, r"^[-+\d.,e]*\.[-+\d.,e]*$")
        grouped_by_points = arrow.matches(text, _GROUPED.format(r"\.", ","))
        if grouped[commas].all():
            if not points.any() and not arrow.matches(text, ",.*,").any():
                return Parsed(
                    numbers,
                    commas,
                    "could have a decimal or a thousands comma. Write it without one",
                )
            text = pc.replace_substring(text, ",", "")
        elif grouped_by_points[points].all():
            text = pc.replace_substring(pc.replace_substring(text, ".", ""), ",", ".")
        else:
            return Parsed(
                numbers,
                commas & ~grouped,
                "has a decimal comma, and other cells a point. Use one of them",
            )
    readable = arrow.matches(text, _PLAIN)
    plain = np.flatnonzero(readable)
    numbers[plain] = arrow.to_numpy(arrow.take(text, plain).cast(pa.float64()))
    if percent.any():
        if (bare := ~percent & (np.abs(numbers) > 1)).any():
            return Parsed(numbers, bare, "has no % sign, and other cells do. Write them alike")
        numbers[percent] = np.round(numbers[percent] / 100, 15)
    words = np.flatnonzero(~readable)
    for pattern, number in ((_RIGHT, 1), (_WRONG, 0), (_ABSENT, np.nan)):
        found = words[arrow.matches(arrow.take(text, words), pattern)]
        numbers[found], readable = number, readable | np.isin(np.arange(len(text)), found)
    return Parsed(np.where(np.isfinite(numbers), numbers, np.nan), ~readable)


def numbers(table: Table, name: str) -> Floats:
    parsed = table.parsed(name, parse_numbers)
    huge = np.abs(parsed.numbers) > LARGEST
    for faulty, cause in (
        (parsed.unreadable, parsed.cause),
        (huge, f"is over the limit of {LARGEST}"),
    ):
        if faulty.any():
            row = int(faulty.argmax())
            raise table.error(
                row, f"{quote(table.cell(name, row))} in column {quote(name)} {cause}."
            )
    return parsed.numbers


def if_numbers(table: Table, name: str) -> Floats | None:
    """The column's numbers, if most of its cells are numbers."""
    parsed = table.parsed(name, parse_numbers)
    found = parsed.numbers[~np.isnan(parsed.numbers)]
    return found if len(found) > parsed.unreadable.sum() else None


_DECIMAL = re.compile(r"[-+]?(?:0|[1-9]\d*)[.,](\d+)(e[-+]?\d{1,2})?")


def class_key(name: str) -> str:
    """One spelling for a class: `1`, `1.0` and `True` are one, as are `Cat` and `cat.`."""
    folded = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    if folded.endswith(".") and folded[-2:-1].isalnum():
        folded = folded[:-1]
    # `1,000` may be a thousand, so a comma is a decimal one only before one or two digits.
    if (match := _DECIMAL.fullmatch(folded)) and ("," not in folded or len(match[1]) < 3):
        number = float(folded.replace(",", "."))
        if number.is_integer() and abs(number) < 2**53:
            return str(int(number))
    return {"true": "1", "false": "0"}.get(folded, folded)


class Classes(NamedTuple):
    """Codes for each column given, `keys` for each code, and each code's spellings."""

    codes: list[Ints]
    keys: list[str]
    spellings: list[list[str]]


def classes(columns: Sequence[Column]) -> Classes:
    """Number the classes of several columns together, in an order that row order cannot change."""
    codes, distinct = arrow.encode(columns)
    written = distinct.to_pylist()
    folded = [class_key(name) for name in written]
    keys = sorted(set(folded))
    place = {name: code for code, name in enumerate(keys)}
    spellings: list[list[str]] = [[] for _ in keys]
    for name, fold in sorted(zip(written, folded, strict=True)):
        spellings[place[fold]].append(name)
    recode = np.array([place[name] for name in folded], np.int32)
    return Classes([recode[code] for code in codes], keys, spellings)


def natural_order(name: str) -> list[tuple[int, float, str]]:
    """Sorts `fold 2` before `fold 10`."""
    parts = re.split(r"([0-9]+)", name)
    return [(place % 2, float(part) if place % 2 else 0, part) for place, part in enumerate(parts)]
