"""What to offer where nothing in a file is plainly a grade or a prediction."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from evalaudit.errors import Doubt, Reading, quote, reading
from evalaudit.reading import names, rivals
from evalaudit.reading.contents import MOST_PAIRED, TELLING_ROWS
from evalaudit.reading.found_answers import SOME_SKILL
from evalaudit.reading.members import Member
from evalaudit.reading.titles import title

MOST_PAIRS, MOST_GRADES = 2, 4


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
            yield reading(
                f"{quote(guess)} predicts {quote(truth)}", label=truth, prediction=[guess]
            )
