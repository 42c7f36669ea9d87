"""Which columns are grades. Every model is read from the same ones."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, is_binary
from evalaudit.errors import Doubt, InputError, first_few, quote, reading
from evalaudit.io import arrow, values
from evalaudit.io.table import key
from evalaudit.reading import grade_names, names, rivals
from evalaudit.reading.failures import failed_rows
from evalaudit.reading.false_grades import (
    check_not_aggregates,
    check_not_own_scores,
    check_not_summaries,
)
from evalaudit.reading.found_grades import grade_columns, spending_columns, with_neighbours
from evalaudit.reading.members import Member
from evalaudit.reading.roles import Roles
from evalaudit.reading.selection import Needs
from evalaudit.settings.data import Scoring

MOST_RIVALS = 4
# A `success` that is true this often, in every model, may be a status.
NEARLY_ALWAYS = 0.95


class Grade(NamedTuple):
    """One grade, and each model's column for it."""

    models: Sequence[Member]
    columns: Sequence[str]

    @property
    def name(self) -> str:
        return self.columns[0]

    def pairs(self) -> list[tuple[Member, str]]:
        return list(zip(self.models, self.columns, strict=True))

    def known(self) -> list[Floats]:
        """Each model's numbers without its blanks; none where the column is not of numbers."""
        found = (values.if_numbers(member.table, column) for member, column in self.pairs())
        return [np.zeros(0) if numbers is None else numbers for numbers in found]

    @property
    def is_binary(self) -> bool:
        known = self.known()
        if not any(map(len, known)):
            return key(self.name) in names.RIGHT_OR_WRONG
        return all(map(is_binary, known))

    @property
    def is_tally(self) -> bool:
        """Whether it holds whole numbers, of which most are over 1."""
        pooled = np.concatenate(self.known())
        return len(pooled) > 0 and not np.any(pooled % 1) and bool(np.median(pooled) > 1)

    @property
    def constant(self) -> float | None:
        """The one value that every model has on every row, if there is one."""
        ends = {end for own in self.known() if len(own) for end in (own.min(), own.max())}
        return float(ends.pop()) if len(ends) == 1 else None

    @property
    def may_be_status(self) -> bool:
        """Whether it may say only that the calls to the model returned."""
        return (
            key(self.name) in names.STATUS
            and self.models[0].table.log is None
            and self.is_binary
            and all(len(own) and own.mean() >= NEARLY_ALWAYS for own in self.known())
        )

    def is_copy_of(self, other: Grade) -> bool:
        return all(map(np.array_equal, self.known(), other.known()))

    @property
    def is_alike_in_all_models(self) -> bool:
        first, *others = map(np.sort, self.known())
        return bool(others) and all(np.array_equal(first, other) for other in others)


def named_grade(models: Sequence[Member], column: str, flag: str) -> Grade:
    return Grade(models, [member.table.require(column, flag) for member in models])


def offered_by(member: Member) -> list[str]:
    """The columns that could be this model's grades, the plainest first."""
    roles, table = member.roles, member.table
    if table.log is not None:
        # In a folder, a score may belong only to tasks that --where has left out.
        present = [name for name in table.scores if name in table.columns]
        return [name for name in present if not arrow.is_blank(table.text(name)).all()] or present
    if "score" in roles.fixed:
        return [roles.fixed["score"]]
    costs = (name for name in table.columns if names.is_cost(name) and not roles.has_role(name))
    if grades := grade_columns(roles):
        return grades
    # Grades that are still to be filled in must not leave a latency to pass for the score.
    unfilled = [
        n for n in filter(names.is_grade, table.columns) if not roles.contents[n].filled.any()
    ]
    return unfilled or [name for name in costs if values.if_numbers(table, name) is not None]


def _offered_by_each(models: Sequence[Member]) -> list[list[str]]:
    """Where a long table's first model has the grades of the whole table, the others do too."""
    settled: dict[Roles, list[str] | None] = {}
    offered = []
    for member in models:
        whole = member.whole if member.table.log is None else None
        offered.append(own := (whole and settled.get(whole)) or offered_by(member))
        if whole is not None and whole not in settled:
            # A column that is named like a grade may have numbers for only some models.
            is_complete = set(filter(names.is_grade, whole.table.columns)) <= set(own)
            settled[whole] = own if is_complete and own == grade_columns(whole) else None
    return offered


class Grades:
    def __init__(
        self, models: Sequence[Member], scoring: Scoring, needs: Needs | None = None
    ) -> None:
        self.needs = needs or Needs()
        self.spent: list[str] = []
        self.models, self.asked, self.scoring = models, models[0].roles.asked, scoring
        self.are_named = bool(self.asked.score)
        self.remarks: list[str] = []

    @cached_property
    def _offered(self) -> list[list[str]]:
        offered = _offered_by_each(self.models)
        if not self.needs.every_grade or self.models[0].table.log is not None:
            return offered
        pairs = zip(self.models, offered, strict=True)
        return [with_neighbours(member.roles, own) for member, own in pairs]

    @property
    def exist(self) -> bool:
        return self.are_named or any(self._offered)

    @cached_property
    def shared(self) -> list[Grade]:
        """The grades that every model has."""
        if "score" in self.models[0].roles.fixed:
            return [Grade(self.models, [member.roles.fixed["score"] for member in self.models])]
        if self.are_named:
            named = [named_grade(self.models, name, "--score") for name in self.asked.score]
            return list({grade.name: grade for grade in named}.values())
        # What is a grade in one model is one in all, even where its cells are blank or faulty.
        by_key = [
            {key(name): name for name in [*member.table.columns, *own]}
            for member, own in zip(self.models, self._offered, strict=True)
        ]
        offered = {key(name): name for own in self._offered for name in own}
        found = [
            Grade(self.models, [own[name] for own in by_key])
            for name in offered
            if all(name in own for own in by_key)
        ]
        if not found and all(len(own) == 1 for own in self._offered):
            # `correct` and `passed` are one thing under two names. Other scores may not be.
            synonyms = Grade(self.models, [own[0] for own in self._offered])
            if synonyms.is_binary and all(map(names.is_higher_better, synonyms.columns)):
                return [synonyms]
        return found

    @property
    def right_or_wrong(self) -> Grade | None:
        return next((grade for grade in self.shared if grade.is_binary), None)

    def to_score(self) -> list[Grade]:
        """The grades to report, each as a metric."""
        if self.are_named:
            return self.shared
        if not self.shared:
            raise self._nothing_shared()
        self.check_not_detections()
        grades = self._telling(self.shared)
        for check in (check_not_aggregates, check_not_summaries, check_not_own_scores):
            check(self.models[0], [grade.name for grade in grades])
        self._check_no_rival(grades)
        self._check_not_similarities(grades)
        self.note_unused(grades)
        return grades

    def spending(self, grades: Sequence[Grade]) -> list[Grade]:
        """The costs and times to report after several grades, if every row has them."""
        is_described = self.scoring.range or self.scoring.stated_direction is not None
        if not self.needs.spending or self.are_named or is_described or len(grades) < 2:
            return []

        def is_whole(member: Member, name: str) -> bool:
            if member.table.log is not None or name not in spending_columns(member.roles):
                return False
            numbers = values.parsed(member.table, name).numbers
            return not (np.isnan(numbers).any() or any(failed_rows(member, name, numbers, False)))

        self.spent = [
            name
            for name in spending_columns(self.models[0].roles)
            if name not in (grade.name for grade in grades)
            and all(is_whole(member, name) for member in self.models)
        ]
        return [Grade(self.models, [name] * len(self.models)) for name in self.spent]

    def note_unused(self, used: Sequence[Grade], others: Sequence[str] = ()) -> None:
        """Name what looks like a grade and is not scored. The `others` have another use."""
        of_metrics = [one.partition(":")[2] for one in self.scoring.metrics if isinstance(one, str)]
        columns = [column for grade in used for column in grade.columns]
        scored = set(map(key, [*columns, *others, *of_metrics]))
        offered = [name for own in self._offered for name in own if not names.is_cost(name)]
        alike = [*rivals.like_grades(self.models), *rivals.siblings(self.models, columns)]
        found = [name for name in [*offered, *alike] if key(name) not in scored]
        self.remarks = [f"not scored: {first_few(dict.fromkeys(found))}"] if found else []

    def _telling(self, grades: list[Grade]) -> list[Grade]:
        """Without copies, and without columns that only sound like grades beside the others."""
        first, log = grades[0], self.models[0].table.log
        # Scores of different tasks, or those that are logged in parts, only look like copies.
        is_apart = log is not None and (
            self.models[0].table.is_folder or not all(len(g.known()[0]) for g in grades)
        )
        has_verdict = any(
            key(grade.name) in names.RIGHT_OR_WRONG and grade.constant is None for grade in grades
        )
        outranks = log is None and any(
            names.is_rate(g.name) and g.is_binary and g.constant is None and not g.may_be_status
            for g in grades
        )
        is_judged = log is None and any(grade.is_binary for grade in grades)
        kept: list[Grade] = []
        for grade in grades:
            name = grade.name
            # A summary shows a perfect `passed`, while a gate must not rest on it alone.
            statuses = names.STATUS if self.needs.each_grade_apart else names.RIGHT_OR_WRONG
            is_status = key(name) in statuses and grade.constant == 1
            # Beside a verdict, a `passed` of 3 counts the checks.
            is_tally = key(name) in names.RIGHT_OR_WRONG and is_judged and grade.is_tally
            is_variant = (
                log is not None
                and name.removesuffix("_norm") in log.scores
                and name.endswith("_norm")
            )
            is_feature = (
                names.is_higher_better(name) is None
                and log is None
                and grade.is_alike_in_all_models
                and not (self.needs.every_grade and grade_names.is_measure(name))
            )
            if not (
                (is_status and not is_apart and any(other.constant is None for other in grades))
                or (log is not None and name in log.refusals)
                or (has_verdict and names.is_quantity(name))
                or (outranks and not (self.is_second_opinion(grade) or self._is_wanted(grade)))
                or (self._is_unfilled(grade) and not all(map(self._is_unfilled, grades)))
                or is_tally
                or is_variant
                or is_feature
                or (not is_apart and any(self._repeats(grade, other) for other in kept))
            ):
                kept.append(grade)
        return kept or [first]

    def _is_wanted(self, grade: Grade) -> bool:
        """Whether a grade of unknown direction is to be reported beside right and wrong."""
        is_named = names.is_grade(grade.name) or grade.is_binary
        is_feature = key(grade.name) in names.GRADE_OR_FEATURE
        return self.needs.every_grade and is_named and not is_feature

    def _is_unfilled(self, grade: Grade) -> bool:
        """Whether a lesser grade is blank for some model, as one that does not apply to it is."""
        is_lesser = self.models[0].table.log is None and key(grade.name) not in names.RIGHT_OR_WRONG
        is_filled = all if self.needs.each_grade_apart else any
        return self.needs.every_grade and is_lesser and not is_filled(map(len, grade.known()))

    def _repeats(self, first: Grade, second: Grade) -> bool:
        """Two measures may agree on every row, while an equal `score` only repeats `correct`."""
        bare = names.ROLE_NAMES["score"] - {"accuracy"}
        is_bare = key(first.name) in bare or (
            key(second.name) in bare and not grade_names.is_measure(first.name)
        )
        are_known = names.is_rate(first.name) and names.is_rate(second.name)
        is_variant = self.models[0].table.log is not None and not are_known
        may_repeat = is_bare or is_variant or not self.needs.every_grade
        return may_repeat and first.is_copy_of(second)

    def is_second_opinion(self, grade: Grade) -> bool:
        """Whether a grade is to be scored even where right and wrong are already known."""
        table = self.models[0].table
        if grade.name in map(table.find, self.scoring.directions):
            return True
        if key(grade.name) in names.GRADE_OR_FEATURE:
            return len(self.models) > 1 and not grade.is_alike_in_all_models
        return names.is_higher_better(grade.name) is not None

    def _nothing_shared(self) -> InputError:
        for member, own in zip(self.models, self._offered, strict=True):
            if not own:
                return InputError(
                    f"{member.table.name} has no score column, which this needs. Name one with "
                    f"--score; its columns are {member.table.listed_columns}."
                )
        listed = "; ".join(
            f"{member.name} has {first_few(own)}"
            for member, own in list(zip(self.models, self._offered, strict=True))[:3]
        )
        return InputError(
            f"The models' scores are different things: {listed}. If they are one thing, give the "
            "columns one name."
        )

    def check_not_detections(self) -> None:
        for member, own in zip(self.models, self._offered, strict=True):
            if own == [name for name in own if key(name) == "score"] and names.has_boxes(
                member.table.header
            ):
                raise InputError(
                    f"{member.table.name} lists detections, whose {quote(own[0])} is a confidence "
                    "and not a grade. Match them to the truth first, and give a row for each image "
                    "with its own score."
                )

    def _check_not_similarities(self, grades: Sequence[Grade]) -> None:
        """A retriever's own score for what it found does not say that this was right."""
        member, name = self.models[0], grades[0].name
        are_own = all(names.is_retrievers_score(grade.name) for grade in grades)
        if are_own and member.table.log is None and member.roles.contents[name].is_real:
            found = [*islice(rivals.rivals(self.models, True), MOST_RIVALS), name]
            raise Doubt(
                "grade",
                f"{member.table.name}: {quote(name)} may be the retriever's own score for what it "
                "found, and not a grade.",
                [reading(f"the grade is {quote(n)}", score=[n]) for n in found],
                is_fault=True,
            )

    def _check_no_rival(self, grades: Sequence[Grade]) -> None:
        """A cost, or a column that hardly varies, is the grade only if no other could be."""
        are_costs = all(names.is_cost(grade.name) for grade in grades)
        if not (are_costs or all(g.constant is not None or g.may_be_status for g in grades)):
            return
        if not (found := list(islice(rivals.rivals(self.models, are_costs), MOST_RIVALS))):
            return
        name = grades[0].name
        if are_costs:
            why = "says what an answer cost, and not whether it was good"
        else:
            rows = "nearly every" if grades[0].constant is None else "every"
            why = f"is the same in {rows} row, so it may be a status"
        message = (
            f"{self.models[0].table.name}: {quote(name)} {why}. The grade may be in "
            f"{first_few(found)} instead."
        )
        if not all(rivals.has_numbers(self.models, rival) for rival in found):
            message += " To be scored, a grade must be a number, or a word such as pass or fail."
        # Whole numbers such as `turns` more often count something than outrank a plain verdict.
        is_plain = key(name) in names.RIGHT_OR_WRONG - names.STATUS and not any(
            map(self._may_outrank, found)
        )
        likeliest = [name, *found] if is_plain else [*found, name]
        readings = [reading(f"the grade is {quote(n)}", score=[n]) for n in likeliest]
        raise Doubt("grade", message, readings, is_plain=is_plain)

    def _may_outrank(self, rival: str) -> bool:
        cells = self.models[0].roles.contents[rival]
        is_count = len(cells.known) > 0 and not (cells.is_real or cells.is_binary)
        return len(self.models) > 1 or grade_names.may_judge(rival) or not is_count
