"""What to offer where nothing in a file is plainly a grade or a prediction."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from evalaudit.errors import Doubt, InputError, Reading, quote, reading
from evalaudit.reading import names, rivals
from evalaudit.reading.contents import MOST_PAIRED, TELLING_ROWS, Cells
from evalaudit.reading.found_answers import SOME_SKILL, predicts
from evalaudit.reading.members import Member
from evalaudit.reading.titles import title

MOST_PAIRS, MOST_GRADES = 2, 4
# Two columns are offered as a pair if, row by row, they have this share of their words in common.
SOME_WORDS, ROWS_COMPARED = 0.1, 100


def check_no_candidates(models: Sequence[Member]) -> None:
    """Ask about the columns whose contents could make them an answer or a grade."""
    member = models[0]
    if member.table.rows < TELLING_ROWS or member.roles.has("probability"):
        return
    cells = member.roles.contents
    unused = [
        n for n in rivals.unused_columns(models) if not (names.is_id(n) or cells[n].is_counter)
    ]
    grades = [
        name
        for name in unused
        if names.may_be_grade(name)
        and not title(name).is_firm
        and len(cells[name].known)
        and len(cells[name].classes) > 1
        and cells[name].within(-1, 100)
    ]
    grades.sort(key=lambda name: not cells[name].within(0, 1))
    readings = list(_pairs(member, unused))[:MOST_PAIRS]
    # Beside a truth or a prediction alone, other numbers are features, unless they judge text.
    given = [n for role in ("label", "prediction") for n in member.roles.candidates(role)]
    if all(cells[name].is_prose for name in given):
        readings += [reading(f"{quote(n)} is the grade", score=[n]) for n in grades[:MOST_GRADES]]
    if readings:
        raise Doubt(
            "columns",
            f"{member.table.name} has no column that is named like a grade, and no pair that is "
            f"named like a label and a prediction; its columns are {member.table.listed_columns}. "
            "Name them with --score, or with --label and --prediction. If the truth is in another "
            "file, give it with --answers.",
            readings,
            is_fault=True,
        )


def _pairs(member: Member, unused: list[str]) -> Iterator[Reading]:
    """The columns that agree best, with the earlier one as the truth unless a name says so."""
    roles = member.roles
    labels, guesses = roles.candidates("label"), roles.candidates("prediction")
    pairs = list(combinations(unused[-MOST_PAIRED:], 2))
    if labels or guesses:
        pairs = [(truth, guess) for truth in labels or unused for guess in guesses or unused]
    likes = {pair: like for pair in pairs if (like := roles.contents.likeness(*pair))}
    for truth, guess in sorted(likes, key=lambda pair: -likes[pair].skill):
        if SOME_SKILL <= likes[truth, guess].skill < 1 and not (labels and guesses):
            yield predicts(truth, guess)


def with_last_resort(error: InputError, models: Sequence[Member]) -> InputError:
    """The refusal, with whatever readings the contents allow. None of them is used unasked."""
    member = models[0]
    roles, cells = member.roles, member.roles.contents
    if isinstance(error, Doubt) or roles.asked.prediction or roles.asked.probability:
        return error
    unused = [
        name
        for name in rivals.unused_columns(models)[-MOST_PAIRED:]
        if not (names.is_id(name) or names.is_input_or_prompt(name))
        and len(cells[name].classes) > 1
    ]
    labels = roles.candidates("label") or [n for n in unused if title(n).is_firmly("truth")]
    guesses = [*roles.candidates("prediction"), *roles.candidates("probability")]
    guesses = guesses or [name for name in unused if title(name).is_firmly("prediction")]
    pairs = [(t, g) for t in labels or unused for g in guesses or unused if t != g]
    if not (labels or guesses):
        pairs = list(combinations(unused, 2))
    words = {name: _words(cells[name]) for name in {name for pair in pairs for name in pair}}
    shared = {pair: _overlap(*map(words.__getitem__, pair)) for pair in pairs}
    readings = [
        predicts(truth, guess)
        for truth, guess in sorted(pairs, key=lambda pair: -shared[pair])[:MOST_PAIRS]
        if SOME_WORDS <= shared[truth, guess] < 1
    ]
    readings += [
        reading(
            f"{quote(guess)} ranks the classes of {quote(truth)}", label=truth, probability=[guess]
        )
        for truth, guess in pairs
        if guess in guesses and len(cells[truth].classes) == 2 < len(set(cells[guess].known))
    ][:MOST_PAIRS]
    readings += [
        predicts(truth, guess)
        for truth, guess in pairs
        if labels and guesses and cells[truth].is_real and cells[guess].is_real
    ][:MOST_PAIRS]
    if all(cells[name].is_prose for name in [*labels, *guesses]):
        numbers = [n for n in unused if len(cells[n].known) and names.may_be_grade(n)]
        numbers = [
            n for n in numbers if member.table.rows < TELLING_ROWS or not cells[n].is_counter
        ]
        numbers.sort(key=lambda name: not cells[name].within(0, 1))
        readings += [reading(f"{quote(n)} is the grade", score=[n]) for n in numbers[:MOST_GRADES]]
    return Doubt("columns", str(error), readings, is_fault=True) if readings else error


def _words(cells: Cells) -> list[set[str]]:
    """Of rows spread over the table. Numbers have none, since they match by chance."""
    if cells.numbers is not None:
        return []
    texts = cells.text.to_pylist()[:: len(cells.text) // ROWS_COMPARED + 1]
    return [set(re.findall(r"\w[\w-]*", text[:1000].lower())) for text in texts]


def _overlap(truth: list[set[str]], guess: list[set[str]]) -> float:
    shares = [len(a & b) / len(a | b) for a, b in zip(truth, guess, strict=False) if a | b]
    return sum(shares) / max(len(shares), 1)
