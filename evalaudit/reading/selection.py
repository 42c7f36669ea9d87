"""Which row of a file is its header, and which of its columns are worth keeping in memory."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from evalaudit import limits
from evalaudit.io.table import INDEX, SECTION, key, leaf
from evalaudit.io.tools.registry import needed_columns
from evalaudit.reading import battle_columns, grade_names, names, titles
from evalaudit.reading.names import ROLE_NAMES, SECOND_NAMES
from evalaudit.settings.data import Columns, Scoring, Sources

# Unused columns are kept as evidence, up to these many of each kind.
MOST_SHORT, MOST_FRACTIONS, MOST_RIVALS, MOST_TEXTS = 100, 12, 3, 2
LONGEST_ID, LONGEST_NAME = 80, 200


class Needs(NamedTuple):
    """What a command uses beyond ids, labels and grades.

    Attributes:
        pairing: The columns that show whether the rows of several files line up.
        text: Long text, even beside ids.
        answers: A model's answers, even beside a grade.
        trials: The columns of a table of trials.
        two_models: At least two models, which may be the columns of one file.
        every_grade: The lesser grades too, which no gate is to cover unasked.
        spending: The costs and times, beside several grades.
        each_grade_apart: Each of several grades on the examples that have it.
        judged: People's grades, which correct a judge's.
        every_column: All the columns, which people may have to read.
    """

    pairing: bool = True
    text: bool = False
    answers: bool = False
    trials: bool = False
    two_models: bool = False
    every_grade: bool = False
    spending: bool = False
    each_grade_apart: bool = False
    judged: bool = False
    every_column: bool = False


class ColumnSelection:
    """The Selection that the readers are given."""

    def __init__(self, asked: Columns, sources: Sources, scoring: Scoring, needs: Needs) -> None:
        self.asked, self.sources, self.needs = asked, sources, needs
        of_metrics = [one.partition(":")[2] for one in scoring.metrics if isinstance(one, str)]
        self.named = frozenset(
            map(key, filter(None, [*asked.named, *of_metrics, *scoring.directions]))
        )
        roles = self.named.union(
            *ROLE_NAMES.values(),
            names.RELEVANCE,
            names.P_VALUE,
            names.TRIAL if needs.trials else (),
        )
        self.known = roles.union(*SECOND_NAMES.values())
        self.kept = roles.union(
            names.RELEVANT | names.RETRIEVED | names.LISTED_TRUTH,
            names.QUERY,
            names.DOCUMENT,
            names.METRIC,
            names.FULL_MARKS,
            names.SAMPLING,
            [key(INDEX), key(SECTION)],
            names.CONFIGURATION if needs.trials else (),
        )

    def names_for(self, role: str) -> Sequence[frozenset[str]]:
        return ROLE_NAMES[role], SECOND_NAMES.get(role, frozenset())

    def recognised(self, cells: Sequence[str]) -> int:
        return len(self.known.intersection(key(cell) for cell in cells if len(cell) < LONGEST_NAME))

    def is_telling(self, name: str) -> bool:
        return _has_a_known_name(name) or grade_names.may_judge(name)

    def may_be_scored(self, name: str) -> bool:
        is_usual = any(key(name) in ROLE_NAMES[role] for role in ("label", "score"))
        is_grade = names.is_grade(name) or grade_names.may_judge(name)
        return is_usual or is_grade or titles.title(name).is_firm or key(name) in self.named

    def names_a_system(self, name: str) -> bool:
        return titles.names_a_system(name)

    def _has_a_telling_word(self, name: str, seeks_answers: bool) -> bool:
        return (
            grade_names.may_judge(name)
            or (self.needs.spending and grade_names.is_spending(name))
            or (seeks_answers and titles.title(name).side is not None)
        )

    def _kept_from(self, present: set[str], is_doubted: bool) -> frozenset[str]:
        kept = self.kept
        # Beside a grade, `response` is a model's long output, and not an answer to be scored.
        is_graded = self.asked.score or (present & ROLE_NAMES["score"] and not is_doubted)
        wants_answers = self.needs.answers or not is_graded
        for role, second in SECOND_NAMES.items():
            if not present & ROLE_NAMES[role] and (role != "prediction" or wants_answers):
                kept |= second
        return kept | names.EXPECTED | (names.ACTUAL | {"answer"} if wants_answers else set())

    def choose(
        self, header: Sequence[str], preview: Callable[[int], list[str]], file: str
    ) -> list[int]:
        limits.COLUMNS.check(len(header), "Remove the columns that are not needed.", file)
        if len(header) <= 2 or self.needs.every_column:
            return list(range(len(header)))
        present = set(map(key, header))
        grades = [place for place, name in enumerate(header) if names.is_grade(name)]
        # Beside a status, or a cost alone, any other column may be the real grade.
        has_status = bool(grades) and all(
            key(header[place]) in names.STATUS and _hardly_varies(preview(place))
            for place in grades
        )
        is_doubted = has_status or (
            all(len(set(preview(place))) == 1 for place in grades)
            and (bool(grades) or any(map(names.is_cost, header)))
        )
        kept, by_leaf = (
            self._kept_from(present, has_status),
            self.named | ROLE_NAMES["cluster"] | names.GROUPING,
        )
        ids = [place for place, name in enumerate(header) if key(name) in ROLE_NAMES["id"]]
        lacks_ids = not (ids or self.asked.id)
        # Without ids, only the text shows that an example comes twice.
        wants_inputs = self.needs.pairing or lacks_ids
        of_a_tool = needed_columns(header) | battle_columns.needed_columns(header)
        has_verdict = bool(present & names.RIGHT_OR_WRONG or self.asked.score)
        seeks_answers = self.needs.answers or not has_verdict
        has_pair = all(present & ROLE_NAMES[role] for role in ("label", "prediction"))
        # Where the usual names find nothing to score, any number may be an answer or a grade.
        has_guess = any(titles.title(name).is_firmly("prediction") for name in header)
        answered = systems_with_answers(header)
        is_open = not (has_pair or has_verdict or (grades and not has_guess))
        chosen = [
            place
            for place, name in enumerate(header)
            if key(name) in kept
            or name in of_a_tool
            or leaf(name) in by_leaf
            or names.class_in_name(name)
            or _has_a_known_name(name)
            or (self.needs.judged and (names.is_human_grade(name) or names.is_judges(name)))
            or (wants_inputs and names.is_input_or_prompt(name))
        ]
        chosen += [
            place
            for place, name in enumerate(header)
            if place not in chosen
            and self._has_a_telling_word(name, seeks_answers)
            # Long text is no grade, and beside a grade it is no answer to be scored.
            and (_kind(preview(place)) != "text" or (not grades and titles.title(name).side))
        ]
        chosen += [
            place
            for place, name in enumerate(header)
            if place not in chosen
            and not (has_pair or present & names.RIGHT_OR_WRONG)
            and _may_be_judged_in(name, answered)
            and (
                holds_judgments(name, preview(place), answered)
                or _begins_with_a_score(preview(place))
            )
        ]
        # Without ids, the other columns are the only evidence that rows line up.
        is_numbered = self.needs.pairing and any(counts_rows(preview(place)) for place in ids)
        is_evidence = self.needs.pairing and (lacks_ids or self.needs.text)
        has_neighbours = self.needs.every_grade and not (has_pair or has_verdict)
        room = {
            "short": MOST_SHORT,
            "fractions": MOST_SHORT
            if is_open
            else MOST_FRACTIONS * (is_evidence or is_numbered or is_doubted or has_neighbours),
            "rivals": MOST_RIVALS if self.needs.pairing and not self.asked.score else 0,
            "text": MOST_TEXTS if is_evidence else 0,
        }
        for place in sorted(set(range(len(header))) - set(chosen)):
            if not any(room.values()):
                break
            kind = _kind(preview(place))
            # These may be grades that we do not know by name, which the report is to mention.
            if kind == "fractions" and not room[kind] and names.may_be_grade(header[place]):
                kind = "rivals"
            if room[kind]:
                room[kind] -= 1
                chosen.append(place)
        return sorted(chosen) or [0]


def _has_a_known_name(name: str) -> bool:
    tests = names.is_search_score, names.is_grade, names.is_cost, names.is_id, names.is_failure
    return any(test(name) for test in (*tests, names.ends_in_grade, names.is_retrieved))


def systems_with_answers(header: Sequence[str]) -> set[str]:
    """The keys of the names that stand beside a word for an answer, as in `answer_baseline`."""
    nouns = {"answer", "response"}
    named = (own for own in map(names.words, header) if own[1:] and nouns & {own[0], own[-1]})
    found = {"".join(word for word in own if word not in nouns) for own in named}
    return found if len(found) > 1 and any(map(titles.names_a_system, found)) else set()


def _may_be_judged_in(name: str, answered: set[str]) -> bool:
    return names.is_judges(name) or grade_names.may_judge(name) or key(name) in answered


def holds_judgments(name: str, cells: Sequence[str | None], answered: set[str]) -> bool:
    """Whether a judge's column mostly holds objects, such as `{"score": 4}`."""
    if not _may_be_judged_in(name, answered):
        return False
    filled = list(filter(None, cells))
    return 2 * sum(bool(re.match(r"(```\w*\s*)?\{\s*[\"']", c)) for c in filled) > len(filled)


def _begins_with_a_score(cells: Sequence[str]) -> bool:
    return any(re.match(r"(?i)\W*(\w+ )?(score|rating|grade)\W+\d|\[\[\d", cell) for cell in cells)


def counts_rows(ids: Sequence[str]) -> bool:
    """Whether the first ids run 0, 1, 2 or 1, 2, 3, perhaps after a prefix."""
    found = [re.fullmatch(r"\D*([0-9]{1,9})", cell) for cell in ids[:20]]
    numbers = [int(match[1]) if match else -1 for match in found]
    return any(numbers == list(range(first, first + len(numbers))) for first in (0, 1))


def _hardly_varies(cells: list[str]) -> bool:
    """Loosely, since the first rows may hold more than their share of exceptions."""
    return max(map(cells.count, set(cells)), default=0) >= 0.75 * len(cells)


def _kind(cells: list[str]) -> str:
    if any(re.fullmatch(r"-?\d*\.\d+(e.*)?", cell) for cell in cells[:5]):
        return "fractions"
    longest, is_distinct = max(map(len, cells), default=0), len(set(cells)) == len(cells)
    return "text" if longest >= (LONGEST_ID if is_distinct else LONGEST_NAME) else "short"
