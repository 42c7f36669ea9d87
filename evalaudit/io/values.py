"""Cells as numbers or as classes, however people wrote them."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalaudit.arrays import Floats, Ints, Mask, looked_up
from evalaudit.errors import Doubt, quote, reading
from evalaudit.io import arrow
from evalaudit.io.arrow import Column
from evalaudit.io.table import Table

_RIGHT = (
    r"^([✓✔✅] ?)?"
    r"(true|yes|y|t|pass|passed|correct|right|success|resolved|ok|wahr|vrai|✓|✔|✅)\.?$"
)
_WRONG = (
    r"^([✗✘❌] ?)?"
    r"(false|no|n|f|fail|failed|incorrect|wrong|failure|unresolved|falsch|faux|✗|✘|❌)\.?$"
)
_ABSENT = (
    r"^(|nan|n/?a|<na>|null|none|-+|\?|error|[-+]?inf(inity)?|#[a-z/0]+[!?]?|"
    r"skip(ped)?|not.run|pending|running)$"
)
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$"
_GROUPED = r"^[-+]?[1-9]\d{{0,2}}({0}\d{{3}})+({1}\d*)?$"
# Squares, cubes and fourth powers of scores must stay within a float.
LARGEST = 1e60


class Parsed(NamedTuple):
    """`numbers` is NaN where a cell is blank or not finite, and where it is `unreadable`."""

    numbers: Floats
    unreadable: Mask
    cause: str = "is not a number. Correct it, or leave the cell blank"

    @property
    def is_ambiguous(self) -> bool:
        """Whether the cells are numbers whose decimal mark is in doubt."""
        return self.cause in (_EITHER_COMMA, _EITHER_POINT)


_EITHER_COMMA = "could have a decimal or a thousands comma"
_EITHER_POINT = "could have a decimal or a thousands point"


def is_grade_word(lowered: str) -> bool:
    return bool(re.match(_RIGHT, lowered) or re.match(_WRONG, lowered))


def parse_numbers(
    column: Column, decimal: str | None = None, separator: str | None = None
) -> Parsed:
    """`decimal` is "point" or "comma" where that is known. `separator` is the file's."""
    is_text = column.type == arrow.TEXT
    if is_text and decimal is None and (points := _may_group(column, separator)) is not None:
        return Parsed(np.full(len(column), np.nan), points, _EITHER_POINT)
    if not (is_text and decimal == "comma"):
        with suppress(pa.ArrowInvalid):
            # Casting is slow to fail, so a few cells go first.
            column.slice(0, 50).cast(pa.float64(), safe=False)
            return _parse_plain(column.cast(pa.float64(), safe=False))
    (codes,), distinct = arrow.encode([column])
    found = _parse_written(distinct, decimal)
    return Parsed(found.numbers[codes], found.unreadable[codes], found.cause)


def _may_group(text: Column, separator: str | None) -> Mask | None:
    """The cells like `1.250`, if every point could as well part the thousands."""
    whole, grouped = r"^[-+]?\d{0,3}$", _GROUPED.format(r"\.", "$^")
    for cells in (text[:50], text):
        points = arrow.matches(cells, grouped)
        if not (points | arrow.matches(cells, whole)).all():
            return None
        if len(cells) < len(text) and arrow.matches(cells, r"^\d?$").all():
            return None  # a column of 0 and 1, which is not worth a second pass
    # Software that writes three decimals writes them in every cell, and seldom uses semicolons.
    is_suspect = separator == ";" or arrow.matches(text, r"^\d{2,3}$").any()
    return points if points.any() and is_suspect else None


def _parse_plain(floats: Column) -> Parsed:
    if floats.null_count:
        floats = pc.coalesce(floats, arrow.from_numpy(np.array([np.nan]))[0])
    numbers = arrow.to_numpy(floats)
    finite = np.isfinite(numbers)
    return Parsed(numbers if finite.all() else np.where(finite, numbers, np.nan), finite & False)


def _parse_written(text: Column, decimal: str | None) -> Parsed:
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
    if decimal == "comma":
        text = _with_decimal_point(text)
    elif commas.any():
        grouped = arrow.matches(text, _GROUPED.format(",", r"\."))
        points = arrow.matches(text, r"^[-+\d.,e]*\.[-+\d.,e]*$")
        grouped_by_points = arrow.matches(text, _GROUPED.format(r"\.", ","))
        if grouped[commas].all():
            if not (decimal or points.any() or arrow.matches(text, ",.*,").any()):
                return Parsed(numbers, commas, _EITHER_COMMA)
            text = pc.replace_substring(text, ",", "")
        elif grouped_by_points[points].all():
            text = _with_decimal_point(text)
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


def _with_decimal_point(text: Column) -> Column:
    """Only a point that parts thousands goes, so that a plain `0.5` keeps its value."""
    grouped = arrow.from_mask(arrow.matches(text, _GROUPED.format(r"\.", ",")))
    text = pc.if_else(grouped, pc.replace_substring(text, ".", ""), text)
    return pc.replace_substring(text, ",", ".")


def parsed(table: Table, name: str) -> Parsed:
    return table.parsed(name, lambda cells: parse_numbers(cells, table.decimal, table.separator))


def numbers(table: Table, name: str) -> Floats:
    found = parsed(table, name)
    huge = np.abs(found.numbers) > LARGEST
    for faulty, cause in (
        (found.unreadable, found.cause),
        (huge, f"is over the limit of {LARGEST}"),
    ):
        if faulty.any():
            row = int(faulty.argmax())
            error = table.error(
                row, f"{quote(table.cell(name, row))} in column {quote(name)} {cause}."
            )
            if cause not in (_EITHER_COMMA, _EITHER_POINT):
                raise error
            marks = ("point", "comma") if cause == _EITHER_COMMA else ("comma", "point")
            readings = [reading(f"the decimal mark is a {mark}", decimal=mark) for mark in marks]
            raise Doubt("decimal", str(error), readings, is_fault=True)
    return found.numbers


def if_numbers(table: Table, name: str) -> Floats | None:
    """The column's numbers, if most of its cells are numbers."""
    found = parsed(table, name)
    if found.is_ambiguous:
        # Until the mark is settled, the likelier reading shows what kind of column this is.
        decimal = "point" if found.cause == _EITHER_COMMA else "comma"
        found = parse_numbers(table.columns[name], decimal)
    known = found.numbers[~np.isnan(found.numbers)]
    return known if len(known) > found.unreadable.sum() else None


_DECIMAL = re.compile(r"[-+]?(?:0|[1-9]\d*)[.,](\d+)(e[-+]?\d{1,2})?")


def exact_key(name: str) -> str:
    """As written, apart from the two ways of storing an accent."""
    return unicodedata.normalize("NFC", name)


def _plain_letters(name: str) -> str:
    """Wide letters and ligatures become plain ones. `2³` is not `23`, so raised digits stay."""
    parts = re.split("([²³¹¼-¾\u2070-\u209f\u2150-\u215f\u2460-\u24ff])", name)
    return "".join(p if n % 2 else unicodedata.normalize("NFKC", p) for n, p in enumerate(parts))


def class_key(name: str) -> str:
    """One spelling for a class: `1`, `1.0` and `True` are one, as are `Cat` and `cat.`."""
    folded = " ".join((name if name.isascii() else _plain_letters(name)).casefold().split())
    if folded.endswith(".") and folded[-2:-1].isalnum():
        folded = folded[:-1]
    # `1,000` may be a thousand, so a comma is a decimal one only before one or two digits.
    if (match := _DECIMAL.fullmatch(folded)) and ("," not in folded or len(match[1]) < 3):
        number = float(folded.replace(",", "."))
        if number.is_integer() and abs(number) < 2**53:
            return str(int(number))
        if "," not in folded and not match[2]:
            return folded.rstrip("0")
    return {"true": "1", "false": "0"}.get(folded, folded)


class Classes(NamedTuple):
    """Codes for each column given, `keys` for each code, and each code's spellings."""

    codes: list[Ints]
    keys: list[str]
    spellings: list[list[str]]


def classes(columns: Sequence[Column], spell: Callable[[str], str] = class_key) -> Classes:
    return classes_of(list(map(arrow.Encoded.of, columns)), spell)


def classes_of(columns: Sequence[arrow.Encoded], spell: Callable[[str], str]) -> Classes:
    """Number the classes of several columns together, in an order that row order cannot change."""
    places, distinct = arrow.encode([column.distinct for column in columns])
    written = distinct.to_pylist()
    folded = list(map(spell, written))
    keys = sorted(set(folded))
    place = {name: code for code, name in enumerate(keys)}
    spellings: list[list[str]] = [[] for _ in keys]
    for name, fold in sorted(zip(written, folded, strict=True)):
        spellings[place[fold]].append(name)
    recode = np.array([place[name] for name in folded], np.int32)
    pairs = zip(places, columns, strict=True)
    return Classes([looked_up(recode[own], column.codes) for own, column in pairs], keys, spellings)
