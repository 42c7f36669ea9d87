"""Finding the same example in two sets: by its text, or by an id that is more than a row number."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from evalaudit.arrays import Ints, Mask
from evalaudit.io import arrow
from evalaudit.io.arrow import Column
from evalaudit.io.table import key
from evalaudit.reading import names
from evalaudit.reading.aligned import Aligned, Holder
from evalaudit.reading.members import Member

# So many labels in agreement, row for row, are not chance.
TELLING_LABELS = 30


class Overlap(NamedTuple):
    """`mask` marks the shared examples, and is None if there is nothing to match them `by`."""

    mask: Mask | None
    by: str = ""


@dataclass(frozen=True)
class Texts:
    written: Column
    column: str

    @cached_property
    def plain(self) -> Column:
        return normalised(self.written)


def text_column(member: Member) -> str | None:
    if (named := member.roles.asked.text) is not None:
        return member.table.find(named)
    known = (name for name in member.table.columns if key(name) in names.INPUT_TEXT | names.PROMPT)
    # `source` and `doc` often say where a text is from, so the plainer names come first.
    found = sorted(known, key=lambda name: key(name) in ("source", "doc", "prompt"))
    for name in found:
        head = member.table.text(name)[:1000]
        if key(name) != "source" or arrow.matches(head, r"\S+ \S+ \S").mean() > 0.5:
            return name
    return None


def example_texts(aligned: Aligned) -> Texts | None:
    """Each example's text, from the first file that has any."""
    if aligned.asked.text is not None:
        aligned.holders(aligned.asked.text, "--text")
    for member, example in aligned.everyone:
        if name := text_column(member):
            return Texts(Holder(member, example, name).by_example(aligned.n), name)
    return None


def normalised(text: Column) -> Column:
    """Without case, spacing, quotes or sentence punctuation. Signs such as + and - still count."""
    if not arrow.is_ascii(text):
        text = pc.utf8_normalize(text, "NFKC")
    text = pc.replace_substring_regex(pc.utf8_lower(text), r"['\x{2018}\x{2019}]", "")
    text = pc.replace_substring_regex(text, r"""[.,!?;:…]+(?:[\s"“”]|$)|["“”\t\r\n]""", " ")
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(text, "  +", " "))


def are_row_numbers(ids: Column) -> bool:
    """Whether the ids are 0, 1, 2... or 1, 2, 3..., perhaps after one prefix."""
    distinct = arrow.encode([ids])[1]
    prefixes = pc.utf8_rtrim(distinct, "0123456789")
    if not arrow.matches(distinct, r"^\D*\d{1,15}$").all() or len(arrow.encode([prefixes])[1]) > 1:
        return False
    numbers = arrow.to_numpy(pc.replace_substring_regex(distinct, r"\D", "").cast("int64"))
    return bool(numbers.min() <= 1 and np.ptp(numbers) == len(numbers) - 1)


def shared_examples(aligned: Aligned, texts: Texts | None, other: Member) -> Overlap:
    column = text_column(other)
    member, ids, by_text = aligned.models[0].member, aligned.ids(np.arange(aligned.n)), None
    if texts is not None and column is not None:
        ours = texts.plain
        by_text = arrow.is_in(ours, normalised(other.table.text(column))) & ~arrow.is_blank(ours)
    if member.ids is None or other.ids is None:
        return Overlap(by_text, "text" * (by_text is not None))
    shared = arrow.is_in(ids, other.ids)
    numbered = [are_row_numbers(ids), are_row_numbers(other.ids)]
    if by_text is not None:
        return (
            Overlap(by_text, "text") if any(numbered) else Overlap(by_text | shared, "text or id")
        )
    if not all(numbered):
        return Overlap(shared, "id")
    # Row numbers mean nothing across files, unless the other file is plainly this set again.
    labels = [
        one.table.text(name)
        for one in (member, other)
        for name in one.roles.candidates("label")[:1]
    ]
    if len(labels) == 2 and member.table.rows == other.table.rows >= TELLING_LABELS:
        ours, theirs = (
            arrow.concatenated([member.ids, labels[0]]),
            arrow.concatenated([other.ids, labels[1]]),
        )
        if arrow.is_in(ours, theirs).all() and not _has_a_pattern(arrow.encode(labels[:1])[0][0]):
            return Overlap(shared, "id and label")
    return Overlap(None)


def _has_a_pattern(codes: Ints) -> bool:
    """Labels that are sorted, or that cycle, would agree between any two sets."""
    return len(np.unique(np.diff(codes))) < 3
