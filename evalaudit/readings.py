"""Settling a doubt about the input: try each reading, and ask only where they differ."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from evalaudit.errors import Doubt, InputError, Question, Reading
from evalaudit.results.types import Result, plain

# Each try runs the whole command, so a file with many doubts gets only its likeliest readings.
MOST_TRIES, MOST_OFFERS = 40, 8

Attempt = Callable[[Reading], Result]


class _Outcome(NamedTuple):
    reading: Reading
    findings: Mapping[str, Any]


class _Search:
    """Follows every reading of a doubt, and of the doubts that each of those raises."""

    def __init__(self, attempt: Attempt) -> None:
        self.attempt, self.tries = attempt, 0
        self.doubts: dict[str, str] = {}
        self.outcomes: list[_Outcome] = []
        self.failures: list[InputError] = []
        self.may_settle = True

    def follow(self, doubt: Doubt, so_far: Reading) -> None:
        self.doubts.setdefault(doubt.topic, str(doubt))
        self.may_settle &= len(doubt.readings) > 1 and not doubt.is_fault
        for reading in map(so_far.then, doubt.readings):
            self.tries += 1
            if self.tries > MOST_TRIES or reading.changes == so_far.changes:
                self.may_settle = False
                continue
            try:
                self.outcomes.append(_Outcome(reading, _findings(self.attempt(reading))))
            except Doubt as further:
                self.follow(further, reading)
            except InputError as error:
                # The reading that fails may be the true one, so the others do not win by default.
                self.may_settle = False
                self.failures.append(error)

    def distinct(self) -> list[Reading]:
        """The first reading to give each result."""
        found: list[_Outcome] = []
        for outcome in self.outcomes:
            if all(outcome.findings != earlier.findings for earlier in found):
                found.append(outcome)
        return [outcome.reading for outcome in found]


def _findings(result: Result) -> Mapping[str, Any]:
    about_the_call = ("data", "provenance", "warnings", "summary")
    return {name: part for name, part in plain(result).items() if name not in about_the_call}


def presume(doubt: Doubt, attempt: Attempt) -> Reading | None:
    """The plain reading of a doubt and of those that follow it, if that gives a result."""
    reading = Reading("", {})
    while doubt.is_plain and (longer := reading.then(doubt.readings[0])).changes != reading.changes:
        reading = longer
        try:
            warnings = attempt(reading).warnings
        except Doubt as further:
            doubt = further
        except InputError:
            break
        else:
            # Leaving out unlabelled rows is plain, but must not take a model's failures with it.
            drops_scores = any(warning.code == "missing-data" for warning in warnings)
            return None if drops_scores and "missing" in reading.changes else reading
    return None


def settle(doubt: Doubt, attempt: Attempt) -> Reading:
    """The reading to use where all give one result. Otherwise it raises a Question."""
    search = _Search(attempt)
    search.follow(doubt, Reading("", {}))
    offers, doubts = search.distinct(), list(search.doubts.values())
    if search.may_settle and len(offers) == 1:
        return offers[0]
    if search.failures and not offers:
        doubts.append(f"No way of reading it works. The likeliest stops here: {search.failures[0]}")
    raise Question(doubts, offers[:MOST_OFFERS]) from None
