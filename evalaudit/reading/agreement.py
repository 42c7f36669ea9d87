"""Evidence that paired rows really are the same examples: shared text, and unsorted scores."""

import math

import numpy as np
import pyarrow.compute as pc

from evalaudit.arrays import Mask
from evalaudit.errors import InputError, quote
from evalaudit.io import arrow, values
from evalaudit.io.arrow import Column
from evalaudit.io.table import INDEX, key
from evalaudit.reading import names
from evalaudit.reading.aligned import Aligned, Holder
from evalaudit.reading.members import Member
from evalaudit.reading.pairing import ADD_IDS

# An order this unlikely to come about by chance was made by sorting.
SORTED_BY_CHANCE = 1e-3
ROWS_SAMPLED = 2000


def check_pairing(aligned: Aligned) -> None:
    if aligned.pairs_rows and not _text_confirms(aligned):
        for member, _ in aligned.models:
            index = values.if_numbers(member.table, INDEX) if INDEX in member.roles.ids else None
            if aligned.by_row or (index is not None and np.all(np.diff(index) == 1)):
                for role in ("score", "probability"):
                    for name in member.roles.candidates(role):
                        _check_not_sorted(member, name)


def _text_confirms(aligned: Aligned) -> bool:
    """Check the text that files share. True if it shows that all their rows line up."""
    (member, example), *others = aligned.everyone
    weak_ids, confirmed = aligned.by_row or INDEX in member.roles.ids, False
    for name in member.table.columns:
        is_input = key(name) in names.INPUT_TEXT
        if not member.roles.is_used(name) and (is_input or weak_ids or key(name) in names.PROMPT):
            own = Holder(member, example, name)
            copies = [
                Holder(*placed, name) for placed in others if name in placed.member.table.columns
            ]
            agree = [_same_text(aligned, own, copy, is_input) for copy in copies]
            confirmed |= len(agree) == len(others) and all(agree)
    return confirmed


def _same_text(aligned: Aligned, own: Holder, other: Holder, must_agree: bool) -> bool:
    """Text that need not agree, such as a prompt, must still not be the same text shuffled."""
    if (
        len(own.example) > aligned.n
        and _differing(own.by_example(aligned.n, own.example), own.text).any()
    ):
        return False  # it varies between draws, so it does not describe the example
    in_step = np.array_equal(own.example, other.example)
    differs = _differing(
        own.text if in_step else own.by_example(aligned.n, other.example), other.text
    )
    telling = len(arrow.encode([own.text[:ROWS_SAMPLED]])[1]) > 0.9 * min(aligned.n, ROWS_SAMPLED)
    if not differs.any():
        return telling
    if must_agree or (telling and differs.sum() > 1 and _is_shuffled(own.text, other.text)):
        raise aligned.disagreement([own, other], other, differs, quote(own.column))
    return False


def _differing(first: Column, second: Column) -> Mask:
    """Apart from white space and the form of accents. A blank differs from nothing."""
    differs: Mask = (
        arrow.to_numpy(pc.not_equal(first, second))
        & ~arrow.is_blank(first)
        & ~arrow.is_blank(second)
    )
    if len(suspects := np.flatnonzero(differs)):
        texts = (arrow.composed(arrow.take(text, suspects)) for text in (first, second))
        differs[suspects] = arrow.to_numpy(
            pc.not_equal(*(pc.replace_substring_regex(t, r"[\s\pZ]+", " ") for t in texts))
        )
    return differs


def _is_shuffled(first: Column, second: Column) -> bool:
    is_prose = arrow.matches(first[:100], r"\pL").mean() > 0.5
    return bool(is_prose and arrow.is_in(second, first).all())


def _check_not_sorted(member: Member, name: str) -> None:
    """Rows that were sorted by a model's own scores no longer line up with another file's."""
    scores = values.if_numbers(member.table, name)
    if scores is None or (np.any(np.diff(scores) > 0) and np.any(np.diff(scores) < 0)):
        return
    ties = np.unique(scores, return_counts=True)[1]
    log_orders = math.lgamma(len(scores) + 1) - sum(math.lgamma(t + 1) for t in ties[ties > 1])
    if 2 * math.exp(-log_orders) < SORTED_BY_CHANCE:
        raise InputError(
            f"{member.table.name} is sorted by {quote(name)}, so its rows cannot be paired with "
            f"another file's by position. {ADD_IDS}."
        )
