"""Which columns of a table are grades: by a whole name, or by a word in it and their contents."""

from __future__ import annotations

from itertools import takewhile

from evalaudit.io import arrow, values
from evalaudit.io.table import FILE, INDEX, key
from evalaudit.reading import grade_names, names
from evalaudit.reading.contents import SOME_ARE_LABELS, Cells
from evalaudit.reading.roles import Roles
from evalaudit.reading.titles import names_a_system, parts, title, word_set

_PASS_OR_FAIL = r"(?i)^([✓✔✅✗✘❌].*|pass(ed)?|fail(ed)?|(in)?correct|wrong|(un)?resolved)\.?$"
_TRUE_OR_FALSE = r"(?i)^(true|false)$"
# What true and false say about the call, or about the example, and not about the answer.
_FLAG_WORDS = word_set(
    "truncated cached retried stream streaming done finished completed enabled use used "
    "answerable train test synthetic active flagged"
)
_TEXT_WORDS = word_set("answer response output summary completion generation reply")
_WHOLE_SETS = word_set("subject dataset")
MOST_REPLICATES = 200
# Seconds since 1970 are larger than this, and lengths of time are not.
LONGEST_TIME = 1e9


def grade_columns(roles: Roles) -> list[str]:
    """The columns that could be a table's grades, the plainest first."""
    table, plain = roles.table, roles.candidates("score")
    free = [n for n in table.columns if n not in (*plain, INDEX, FILE) and not roles.has_role(n)]
    spreads = set(grade_names.aggregates(table.header).values())
    free = [n for n in free if not (n in spreads or _is_no_grade_here(n, table.header))]
    known = [*plain, *filter(names.is_grade, free)]
    numeric = [name for name in known if values.if_numbers(table, name) is not None]
    others = [name for name in free if name not in known]
    found = [] if scores_itself(roles) else _by_words(roles, others, numeric)
    has_answers = roles.has("probability") or (
        roles.has("prediction") and not _written_answers(roles)
    )
    if not (numeric or found or _has_predictions(roles) or _has_short_answers(roles)):
        # With nothing to predict it, a `label` of pass and fail is a judge's.
        found = [
            n
            for n in roles.candidates("label")
            if key(n) == "label" and roles.contents[n].all_match(_PASS_OR_FAIL)
        ]
    if not (numeric or found or roles.has("label") or _has_predictions(roles)):
        found = _of_replicates(roles, others)
    if not (numeric or found or (roles.has("label") and has_answers)):
        found = _by_contents(roles, others)
    return sorted([*numeric, *found] or plain, key=lambda n: key(n) not in names.RIGHT_OR_WRONG)


def _of_replicates(roles: Roles, free: list[str]) -> list[str]:
    """With a row for each fold, run or subject, real numbers are results, and not features."""
    table, cells = roles.table, roles.contents
    units = [*roles.candidates("fold"), *roles.candidates("run")]
    real = [name for name in free if cells[name].is_real]
    if not units:
        # A model's name over shares may also head its probabilities, but not for a whole subject.
        units = [name for name in table.columns if key(name) in _WHOLE_SETS]
        real = real if all(names_a_system(n) and cells[n].is_share for n in real) else []
    if not units or table.rows > MOST_REPLICATES:
        return []
    parts_of_a_row = map(table.text, [*units, *roles.candidates("model")])
    if len(arrow.encode([arrow.concatenated(list(parts_of_a_row))])[1]) < table.rows:
        return []
    varied = (name for name in real if len(cells[name].classes) > table.rows / 2)
    return [n for n in varied if _may_be_anything(n) and not grade_names.is_spending(n)]


def _has_short_answers(roles: Roles) -> bool:
    """A `response` in sentences is what was judged, unless it has the judge's own words."""
    given = (roles.contents[name] for name in roles.candidates("prediction"))
    verdict = r"(?i)\b(pass(ed)?|fail(ed)?|(in)?correct)\b"
    return any(not own.is_prose or own.share_matching(verdict) > SOME_ARE_LABELS for own in given)


def _is_no_grade_here(name: str, header: list[str]) -> bool:
    """Beside `f2` alone, `f1` is a feature. Beside a document's id, `relevance` is the truth."""
    if key(name) not in ("f1", *names.RELEVANCE):
        return False
    keys = set(map(key, header))
    if key(name) == "f1":
        return "f2" in keys and keys.isdisjoint(["precision", "recall", "accuracy"])
    return names.lists_documents(header)


def spending_columns(roles: Roles) -> list[str]:
    """The costs and lengths of time."""
    named = (n for n in roles.table.columns if grade_names.is_spending(n) and not roles.has_role(n))
    cells = (roles.contents[name] for name in named)
    return [c.name for c in cells if len(c.known) and c.within(0, LONGEST_TIME) and not c.is_binary]


def with_neighbours(roles: Roles, grades: list[str]) -> list[str]:
    """With the columns that stand in a row with a grade and share its scale, as in a rubric."""
    is_of_runs = roles.has("run") and not roles.has_own_ids and not _written_answers(roles)
    is_settled = "score" in roles.fixed or is_of_runs or scores_itself(roles)
    if is_settled or any(key(name) in names.RIGHT_OR_WRONG for name in grades):
        return grades
    header, cells, found = roles.table.header, roles.contents, list[str]()

    def scale(name: str) -> tuple[int, bool] | None:
        own = cells[name]
        top = next((top for top in (1, 5, 10) if own.within(0, top)), None)
        is_flag = own.is_binary and len(own.classes) > 1
        is_setting = own.is_real and len(own.classes) == 1
        fits = len(own.known) and not (is_flag or is_setting)
        return (top, top > 1 and own.is_real) if top and fits else None

    anchors = [name for name in grades if not names.is_quantity(name) and key(name) != "score"]
    for grade in (name for name in anchors if not cells[name].is_binary and scale(name)):
        place = header.index(grade)
        for side in (header[place + 1 :], header[:place][::-1]):
            for name in (name for name in side if name not in grades):
                is_free = name in roles.table.columns and not roles.has_role(name)
                if not (is_free and _may_be_anything(name) and scale(name) == scale(grade)):
                    break
                found += [name] * (name not in (*found, INDEX) and not cells[name].is_counter)
    return [*grades, *found, *_checks_beside(roles, [*grades, *found])]


def _checks_beside(roles: Roles, grades: list[str]) -> list[str]:
    """True and false in a row with the grades of an answer, as `contains_answer` is."""
    header, cells = roles.table.header, roles.contents
    grades = [name for name in grades if not names.is_quantity(name)]
    has_verdict = any(cells[name].is_binary for name in grades)
    is_written = bool(_written_answers(roles))
    is_bare = all(key(name) in names.ROLE_NAMES["score"] for name in grades)
    # Short answers are scored by their labels, which a flag must not displace.
    has_answers = roles.has("label") and not (is_written or has_verdict)
    is_asked = any(names.is_input_or_prompt(name.rpartition(".")[2]) for name in header)
    if is_bare or has_answers or not (is_written or is_asked):
        return []

    def is_check(name: str) -> bool:
        is_free = name in roles.table.columns and name != INDEX and not roles.has_role(name)
        if not (is_free and _may_be_anything(name) and cells[name].is_binary):
            return False
        is_status = names.is_evaluation_success(name) or names.is_status(name)
        is_flag = has_verdict or not cells[name].share_matching(r"^\d")
        return is_flag and not is_status and bool(cells[name].known.any())

    found: list[str] = []
    for place in map(header.index, grades):
        for side in (header[place + 1 :], header[:place][::-1]):
            others = (name for name in side if name not in grades)
            found += takewhile(is_check, others)
    return sorted(set(found), key=header.index)


def _may_be_anything(name: str) -> bool:
    """Whether the name does not say that its column is something other than a grade."""
    is_other = names.is_no_grade(name) or grade_names.describes(name) or names.is_failure(name)
    return not (is_other or title(name).is_firm) and _FLAG_WORDS.isdisjoint(parts(name))


def scores_itself(roles: Roles) -> bool:
    """Whether the table has classes or quantities, with predictions that can be held to them."""
    for label in roles.candidates("label"):
        for guess in roles.candidates("prediction"):
            truth, like = roles.contents[label], roles.contents.likeness(label, guess)
            is_plain = like is not None and (truth.is_closed or truth.is_real)
            if is_plain and (truth.is_real or _are_labels(truth, roles.contents[guess])):
                return True
    return False


def _are_labels(truth: Cells, guess: Cells) -> bool:
    return guess.is_share or len(guess.classes & truth.classes) > SOME_ARE_LABELS * len(
        guess.classes
    )


def _has_predictions(roles: Roles) -> bool:
    named = (n for n in roles.table.columns if title(n).is_firm and title(n).side != "truth")
    return any(not roles.contents[name].share_matching(r"^\[") for name in named)


def _by_words(roles: Roles, free: list[str], known: list[str]) -> list[str]:
    cells = roles.contents
    # `result` beside `predicted_result` is the truth.
    predicted = {title(n).stem for n in roles.table.columns if title(n).is_firmly("prediction")}
    if any(cells[n].all_match(_PASS_OR_FAIL) for n in roles.table.columns if title(n).is_firm):
        free = [name for name in free if grade_names.is_verdict(name)]
    free = [name for name in free if not (title(name).stem and title(name).stem in predicted)]
    verdicts = [name for name in free if _is_verdict(cells[name])]
    if any(key(name) in names.STATUS for name in known) and len(known) == 1:
        return verdicts  # whether `success` is the grade or a status is asked where it matters
    rest = [n for n in free if n not in verdicts and len(cells[n].known) and not title(n).is_firm]
    rest = [name for name in rest if not cells[name].is_counter or roles.table.rows < 20]
    measures = list(filter(grade_names.is_measure, rest))
    if not known and _has_numeric_predictions(roles):
        return verdicts  # the other numbers may be features, or the target
    opinions = [n for n in rest if grade_names.is_opinion(n) and _is_rating(cells[n])]
    opinions += [n for n in rest if grade_names.is_verdict(n) and cells[n].is_share]
    errors = [n for n in rest if grade_names.is_error(n) and cells[n].is_real]
    errors = [name for name in errors if cells[name].within(0, values.LARGEST)]
    found = {*verdicts, *measures, *opinions, *errors}
    return [name for name in free if name in found]


def _has_numeric_predictions(roles: Roles) -> bool:
    columns = (n for n in roles.table.columns if title(n).is_firm and not title(n).is_amount)
    return any(title(n).side != "truth" and roles.contents[n].is_real for n in columns)


def _is_verdict(cells: Cells) -> bool:
    name = cells.name
    if names.is_evaluation_success(name) or names.is_evaluation_failure(name):
        return False
    if grade_names.is_verdict(name):
        return cells.is_binary
    if title(name).side in ("truth", "prediction") and title(name).is_firm:
        return False
    is_judged = cells.is_binary and not grade_names.describes(name)
    # A `judge_status` of `ok` says that the judge answered.
    is_of_the_call = names.is_failure(name) or parts(name)[-1:] == ("status",)
    is_named = grade_names.is_opinion(name) and not is_of_the_call
    return is_judged and (is_named or _mostly(cells, _PASS_OR_FAIL))


def _mostly(cells: Cells, pattern: str) -> bool:
    """Of the cells that are not missing."""
    return int(arrow.matches(cells.text, pattern).sum()) == len(cells.known)


def _is_rating(cells: Cells) -> bool:
    return cells.within(0, 100) and not cells.is_binary


def _by_contents(roles: Roles, free: list[str]) -> list[str]:
    """Where no name says anything: true and false, a match of two columns, or ratings of text."""
    cells, header = roles.contents, roles.table.header
    free = [name for name in free if _may_be_anything(name) and len(cells[name].known)]
    if matches := [name for name in free if cells.is_match_of_others(name)]:
        return matches
    if _has_predictions(roles) and not _written_answers(roles):
        return []
    flags = [name for name in free if cells[name].all_match(_TRUE_OR_FALSE)]
    if not _written_answers(roles):
        # Among numbers of unknown meaning, true and false are one more feature.
        is_asked = any(map(names.is_input_or_prompt, header))
        has_truth = any(title(name).side == "truth" for name in header)
        is_alone = len(flags) == len(free) or (is_asked and not any(cells[n].is_real for n in free))
        return flags if is_alone and not has_truth else []
    first = min(header.index(name) for name in _written_answers(roles))
    return [
        name
        for name in free
        if header.index(name) > first
        and not cells[name].is_counter
        and (name in flags or cells[name].within(0, 10))
    ]


def _written_answers(roles: Roles) -> list[str]:
    """The columns that hold a model's answers as free text, whether or not they were kept."""
    table = roles.table
    named = [name for name in table.header if not _TEXT_WORDS.isdisjoint(parts(name)[-1:])]
    named = [name for name in named if not title(name).is_firmly("truth")]
    named += [n for n in table.columns if title(n).is_firmly("prediction")]
    return [n for n in named if n not in table.columns or roles.contents[n].is_prose]
