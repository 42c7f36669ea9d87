"""Rows that ask one question again, and the columns that tell such repeats apart."""

from collections.abc import Sequence

import numpy as np

from evalaudit.arrays import Ints, renumber
from evalaudit.errors import Doubt, counted, quote, reading
from evalaudit.io import arrow
from evalaudit.io.table import FILE, INDEX, key
from evalaudit.reading import grade_names, names
from evalaudit.reading.aligned import Placed
from evalaudit.reading.identifiers import MOSTLY, is_counter
from evalaudit.reading.members import Member
from evalaudit.reading.titles import title

MOST_SEPARATORS = 2
ROWS_SAMPLED = 50
# Fewer texts than this, with no column to tell their repeats apart, may be templates.
FEWEST_QUESTIONS = 5
# A test set may hold a few questions twice.
NEARLY_ALL = 0.95


def separators(member: Member, group: Ints, share: float = 1) -> dict[str, int]:
    """The unused columns that tell this share of each group's rows apart, with their sizes."""
    found = {}
    for name, cells in member.table.columns.items():
        # What the model made, or what it spent, differs between repeats without explaining them.
        is_outcome = title(name).is_firm or names.is_quantity(name) or grade_names.is_measure(name)
        if not (member.roles.is_claimed(name) or is_outcome) and name not in (FILE, INDEX):
            (codes,), distinct = arrow.encode([cells])
            pairs = group.astype(np.int64) * len(distinct) + codes
            if len(distinct) < len(group) and len(np.unique(pairs)) >= share * len(group):
                found[name] = len(distinct)
    return dict(sorted(found.items(), key=lambda item: item[1])[:MOST_SEPARATORS])


def check_asked_once(placed: Placed) -> None:
    """Without real ids, the same questions once a model would pass for more examples."""
    member, roles = placed.member, placed.member.roles
    texts = [n for n in member.table.columns if names.is_input_or_prompt(n)]
    texts = [name for name in texts if not roles.has_role(name)]
    if not texts or member.table.log or roles.asked.id or roles.has("cluster"):
        return
    if roles.has_own_ids and not is_counter(member, roles.ids[-1]):
        return
    if not all(_first_rows_recur(member, name) for name in texts):
        return
    member = member.take(np.sort(np.unique(placed.example, return_index=True)[1]))
    table = member.table
    # One question about several images, or with several true answers, is several examples.
    rest = names.REST_OF_INPUT | ({"hypothesis"} if "premise" in map(key, texts) else set())
    others = [n for n in table.columns if names.is_example_id(n) or key(n) in rest]
    others = [name for name in others if name not in roles.ids]
    others += ["task"] * (table.is_folder and "task" in table.columns)
    question: Ints = np.zeros(table.rows, np.int64)
    sizes = {}
    for name in [*texts, *others, *roles.candidates("label")]:
        (codes,), distinct = arrow.encode([table.columns[name]])
        question = renumber(question.astype(np.int64) * len(distinct) + codes)[1]
        sizes[name] = len(distinct)
    copies, text = np.bincount(question), max(texts, key=sizes.__getitem__)
    if np.mean(copies[question] > 1) <= MOSTLY:
        return
    found = [
        n for n, size in separators(member, question, NEARLY_ALL).items() if size <= sizes[text]
    ]
    is_prose = (
        arrow.matches(table.text(text)[:ROWS_SAMPLED], r"\S \S+ \S|" + arrow.LETTER + "{10}").mean()
        > MOSTLY
    )
    if not found and (roles.has_own_ids or not is_prose or sizes[text] < FEWEST_QUESTIONS):
        return
    by_text = {"id": [text]} if roles.has_own_ids else {}
    readings = [
        *(reading(f"{quote(name)} names the model", model=name, **by_text) for name in found),
        reading(f"the rows with one {quote(text)} are repeated draws", id=[text], repeats=True),
        reading("each row is an example of its own", ignore=texts),
    ]
    first, second = np.flatnonzero(question == copies.argmax())[:2]
    error = table.error(
        second,
        f"the {quote(text)} is the same as at {table.place(first)} "
        f"({counted(int(np.sum(copies > 1)), 'repeated text')} in all), so these rows may be "
        "several models' answers, or repeated draws.",
    )
    raise Doubt("repeated inputs", str(error), readings, is_fault=True)


def have_no_question_in_common(models: Sequence[Member]) -> bool:
    """Whether models with no ids were each asked their own questions."""
    table = models[0].table
    texts = [n for n in table.columns if names.is_input(n) and models[0].roles.contents[n].is_prose]
    if not texts or not models[1:] or any(member.roles.ids for member in models):
        return False
    codes, distinct = arrow.encode([member.table.text(texts[0]) for member in models])
    return sum(np.count_nonzero(np.bincount(own)) for own in codes) == len(distinct)


def _first_rows_recur(member: Member, name: str) -> bool:
    """A quick test that spares sorting a long column of distinct texts."""
    cells = member.table.text(name)
    sample = cells[:ROWS_SAMPLED]
    return bool(arrow.is_in(cells, sample).sum() > len(arrow.encode([sample])[1]))
