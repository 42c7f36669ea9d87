"""Evidence that paired rows really are the same examples: shared text, and unsorted scores."""

import math

import numpy as np
import pyarrow.compute as pc

from evalaudit.arrays import Mask
from evalaudit.errors import Doubt, InputError, quote, quote_apart, reading
from evalaudit.io import arrow, values
from evalaudit.io.arrow import Column
from evalaudit.io.table import FILE, INDEX, key
from evalaudit.reading import names
from evalaudit.reading.aligned import Aligned, Holder
from evalaudit.reading.identifiers import MOSTLY, are_numbers, is_counter, is_varied
from evalaudit.reading.members import Member
from evalaudit.reading.pairing import ADD_IDS

# An order this unlikely to come about by chance was made by sorting.
SORTED_BY_CHANCE = 1e-3
ROWS_SAMPLED = 2000
FEWEST_CODES = 4
_DATE = r"\d[-/]\d\d?[-/]\d|\d:\d\d|^\d{8}[T_-]\d{4}"
_MEDIA = r"(?i)\.(jpe?g|png|bmp|tiff?|webp|dcm|nii(\.gz)?|wav|flac|mp[34]|ogg|avi|pdf)$"


def check_pairing(aligned: Aligned) -> None:
    _check_found_ids_meet(aligned)
    if aligned.pairs_rows and not _text_confirms(aligned):
        # Arrays are in the order that their caller put them in.
        for member in (m for m, _ in aligned.models if m.table.format != "array"):
            index = values.if_numbers(member.table, INDEX) if INDEX in member.roles.ids else None
            if aligned.by_row or (index is not None and np.all(np.diff(index) == 1)):
                for role in ("score", "probability"):
                    for name in member.roles.candidates(role):
                        _check_not_sorted(member, name)


def _check_found_ids_meet(aligned: Aligned) -> None:
    """A column that was taken for the id, and has no value in common, may belong to the run."""
    (first, example), *others = aligned.everyone
    name = first.roles.fixed.get("id")
    for member, own in others:
        if name and name == member.roles.fixed.get("id") and not np.isin(own, example).any():
            ours, theirs = (m.table.text(name)[:3].to_pylist() for m in (first, member))
            shown = quote_apart(*ours, *theirs)
            ours, theirs = ", ".join(shown[: len(ours)]), ", ".join(shown[len(ours) :])
            meaning = f"{quote(name)} may differ for one example, and the rows are in one order"
            raise Doubt(
                f"pairing by {name}",
                f"{member.name} and {first.name} have no id in common: in column {quote(name)}, "
                f"one has {theirs} and the other {ours}. Check that these are the right files, or "
                "name the right column with --id.",
                [reading(meaning, ignore=[name])],
                is_fault=True,
            )


def _text_confirms(aligned: Aligned) -> bool:
    """Check the unused columns that files share. True if they show that all rows line up."""
    (member, example), *others = aligned.everyone
    unused = [
        name
        for name in member.table.columns
        if name not in (INDEX, FILE) and not member.roles.is_used(name)
    ]

    def confirms(name: str, is_settled: bool = False) -> bool:
        own = Holder(member, example, name)
        copies = [Holder(*placed, name) for placed in others if name in placed.member.table.columns]
        agree = [_agrees(aligned, own, copy, is_settled) for copy in copies]
        return len(agree) == len(others) and all(agree)

    texts = list(filter(names.is_input_or_prompt, unused))
    by_position, confirmed = _pairs_by_position(aligned), False
    for name in sorted(texts, key=lambda name: key(name) not in names.INPUT_TEXT):
        confirmed |= confirms(name, confirmed or not by_position)
    # Once the questions line up, whatever else differs belongs to the run.
    if confirmed or not by_position:
        return confirmed
    rest = [name for name in unused if name not in texts and not member.roles.is_claimed(name)]
    return sum(map(confirms, rest)) > 0


def _pairs_by_position(aligned: Aligned) -> bool:
    """Ids that count each file's rows are no better than none."""
    members = [member for member, _ in aligned.everyone]
    return aligned.by_row or all(
        INDEX in member.roles.ids or is_counter(member, member.roles.ids[-1]) for member in members
    )


def _agrees(aligned: Aligned, own: Holder, other: Holder, is_settled: bool) -> bool:
    """Whether the two copies are equal and varied. It is an error if they show other examples.

    The pairing `is_settled` where real ids or other text already show it.
    """
    if (
        len(own.example) > aligned.n
        and _differing(own.by_example(aligned.n, own.example), own.text).any()
    ):
        return False  # it varies between draws, so it does not describe the example
    in_step = np.array_equal(own.example, other.example)
    ours = own.text if in_step else own.by_example(aligned.n, other.example)
    differs = _differing(ours, other.text)
    telling = is_varied(own.text, aligned.n)
    if not differs.any():
        return telling
    name = own.column
    # Each model has its own ranking of the examples, and its own order of finishing them.
    is_order = not {"rank", "order", "position"}.isdisjoint(names.words(name))
    is_order |= not telling and (names.is_about_a_machine(name) or names.is_about_a_call(name))
    is_shuffled = (
        not is_order and differs.sum() > 1 and _is_shuffled(ours, other.text, telling, differs)
    )
    must_agree = key(name) in names.INPUT_TEXT or (not is_settled and _must_agree(own, telling))
    if must_agree or is_shuffled:
        readings = [
            reading(f"{quote(name)} is the id", id=[name]),
            reading(f"{quote(name)} may differ for one example", ignore=[name]),
        ]
        error = aligned.disagreement([own, other], other, differs, quote(name))
        raise Doubt(f"pairing by {name}", str(error), readings, is_fault=True)
    return False


def _must_agree(own: Holder, is_unique: bool) -> bool:
    """Whether a column names the example, by its own name or because each row has a code."""
    name, cells = own.column, own.text[:ROWS_SAMPLED]
    if names.is_input(name):
        # An instruction that many examples share is part of the prompt.
        return is_unique
    if names.is_example_id(name):
        return True
    if names.is_about_a_machine(name) and not is_unique:
        return False
    if own.member.roles.has_own_ids:
        if is_unique and names.is_record_id(name):
            return True
        # The ids agree, so a path, link or hash is the run's, unless it is a picture or a sound.
        return not names.is_about_a_call(name) and bool(arrow.matches(cells, _MEDIA).all())
    if names.is_id(name):
        return len(arrow.encode([own.text])[1]) > 1
    if not is_unique or len(cells) < FEWEST_CODES or names.is_no_grade(name):
        return False
    if names.is_about_a_call(name):
        return False
    if are_numbers(cells):
        return name == own.member.table.header[0] and not arrow.matches(cells, r"\.").any()
    is_date = arrow.matches(cells, _DATE).any()
    return bool(arrow.matches(cells, r"^\S*\d\S*$").all() and not is_date)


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


def _is_shuffled(ours: Column, theirs: Column, is_unique: bool, differs: Mask) -> bool:
    """Whether two columns hold the same values in another order, beyond chance."""
    if is_unique:
        is_shared = arrow.is_in(theirs, ours)
        # Some numbers and times are shared by chance. Text that has moved shows rows that have.
        by_chance = are_numbers(ours) or arrow.matches(ours[:ROWS_SAMPLED], _DATE).any()
        has_moved = differs.sum() > FEWEST_CODES and is_shared[differs].mean() > MOSTLY
        return bool(is_shared.all() or (has_moved and not by_chance))
    codes, distinct = arrow.encode([ours, theirs])
    tallies = [np.bincount(code, minlength=len(distinct)) for code in codes]
    # With few values, equal tallies are not rare: two models may time out equally often.
    is_rare = len(distinct) > FEWEST_CODES and differs.sum() > 2 * FEWEST_CODES
    return bool(is_rare and np.array_equal(tallies[0], tallies[1]))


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
