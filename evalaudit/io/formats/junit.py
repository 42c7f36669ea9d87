"""JUnit XML reports. A test is an example, and one that was skipped has no score."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evalaudit import limits
from evalaudit.errors import InputError, counted, quote
from evalaudit.io.formats.records import from_records
from evalaudit.io.formats.xml_files import Tag, tags
from evalaudit.io.ledger import Ledger
from evalaudit.io.log import Log
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.table import Table
from evalaudit.io.tools.examples import numbered

ROOTS = ("testsuites", "testsuite")
# A suite's name is copied to each of its tests.
_LONGEST_NAME = 300
_FAILED = {"failure", "error", "failed", "fail", "xfail"}
_NOT_RUN = {"skipped", "disabled", "notrun", "suppressed", "ignored", "pending"}
_REMARKS = {
    "error": "ended in an error, which counts as a failure",
    "xfail": "failed as expected, which counts as a failure",
    "flakyFailure": "passed after a failed try, which counts as a pass",
}


class _Suite(NamedTuple):
    """`number` tells apart the suites of one name. `host` is the browser in Playwright's."""

    file: str
    number: int
    name: str
    host: str


@dataclass
class _Case:
    """`marks` are the names of the tags within the test, and the status that it states."""

    suite: _Suite
    line: int
    classname: str
    name: str
    time: str
    is_go: bool
    marks: set[str]
    properties: dict[str, str] = field(default_factory=dict)

    @property
    def passed(self) -> bool | None:
        return False if self.marks & _FAILED else None if self.marks & _NOT_RUN else True

    @property
    def title(self) -> str:
        owner = self.classname or self.suite.name
        return self.name if owner in ("", self.name) else f"{owner}::{self.name}"

    def add(self, tag: Tag) -> None:
        if tag.name == "property":
            self.properties[tag.attributes.get("name", "")] = tag.attributes.get("value", "")
        elif tag.attributes.get("type") == "pytest.xfail":
            self.marks.add("xfail")
        elif tag.attributes.get("message", "").startswith("failed on teardown"):
            self.marks |= {"teardown", tag.name}
        else:
            self.marks.add("flakyFailure" if tag.name == "flakyError" else tag.name)


def read_junit(source: Source, selection: Selection) -> Table:
    return read_reports(source.name, [source], selection)


def _cases(source: Source) -> Iterator[_Case]:
    suites: list[tuple[int, _Suite]] = []
    case, case_depth, is_go = None, 0, False
    for number, tag in enumerate(tags(source)):
        given = tag.attributes
        if not tag.depth and tag.name not in ROOTS:
            raise InputError(
                f"{source.name} is XML that opens with {quote(tag.name)}, and so is not a JUnit "
                "report. Have the test runner write JUnit XML, or save the scores as CSV."
            )
        if case and tag.depth > case_depth:
            case.add(tag)
            continue
        if case:
            yield case
            case = None
        while suites and suites[-1][0] >= tag.depth:
            suites.pop()
        if tag.name in ROOTS:
            name, host = (given.get(part, "")[:_LONGEST_NAME] for part in ("name", "hostname"))
            suites.append((tag.depth, _Suite(source.name, number, name, host)))
        elif tag.name == "property" and given.get("name") == "go.version":
            is_go = True
        elif tag.name == "testcase":
            classname, name, time, *marks = (
                given.get(part, "").strip()
                for part in ("classname", "name", "time", "status", "result")
            )
            stated = {mark.lower() for mark in marks}
            case = _Case(suites[-1][1], tag.line, classname, name or "test", time, is_go, stated)
            case_depth = tag.depth
    if case:
        yield case


def _once_each(sources: Sequence[Source]) -> list[_Case]:
    """pytest lists a test again if its teardown fails too, and for each try of a rerun."""
    cases: list[_Case] = []
    for source in sources:
        latest: dict[tuple[_Suite, str], _Case] = {}
        for case in _cases(source):
            earlier = latest.setdefault((case.suite, case.title), case)
            if earlier is not case and (case.suite.name == "pytest" or "teardown" in case.marks):
                earlier.marks |= case.marks
                earlier.properties |= case.properties
            else:
                cases.append(case)
                limits.ROWS.check(len(cases), "Split it.", source.name)
    return cases


def _without_parents(cases: list[_Case]) -> list[_Case]:
    """A Go test repeats the outcome of its subtests, unless it fails where none of them does."""
    parents: dict[tuple[_Suite, str], bool] = {}
    for case in cases:
        name = case.name if case.is_go else ""
        while name := name.rpartition("/")[0][:_LONGEST_NAME]:
            parents[case.suite, name] = parents.get((case.suite, name)) or case.passed is False
    return [
        case
        for case in cases
        if (has_failed := parents.get((case.suite, case.name))) is None
        or (case.passed is False and not has_failed)
    ]


def _ids(cases: list[_Case]) -> list[str]:
    """Go repeats a name when it runs a test again. Elsewhere, a suite's namesakes are distinct."""
    homes = Counter(title for title, _ in {(case.title, case.suite.name) for case in cases})
    titles = [f"{c.suite.name}::{c.title}" if homes[c.title] > 1 else c.title for c in cases]
    return numbered(titles, [row if c.is_go else c.suite for row, c in enumerate(cases)])


def read_reports(name: str, sources: Sequence[Source], selection: Selection) -> Table:
    listed = _once_each(sources)
    cases = _without_parents(listed)
    if not cases:
        raise InputError(f"{name} lists no tests. Check that the run found some.")
    ids, rows = _ids(cases), []
    # Reruns of failures alone are no fair draws, so only even repeats are taken as draws.
    are_draws = all(case.is_go for case in cases) and len(set(Counter(ids).values())) == 1
    seen: Counter[str] = Counter()
    for test, case in zip(ids, cases, strict=True):
        seen[test] += 1
        row = {"test": test, "passed": case.passed, "time": case.time}
        row |= {"classname": case.classname, "suite": case.suite.name, "host": case.suite.host}
        row |= {"repeat": str(seen[test])} if are_draws else {}
        rows.append(row | {k: v for k, v in case.properties.items() if k and k not in row})

    def locate(row: int) -> str:
        place = f"{cases[row].suite.file}, line {cases[row].line}"
        return f"{place} (a skipped test)" if cases[row].passed is None else place

    roles = {"id": "test", **({"sample": "repeat"} if are_draws else {})}
    table = from_records(name, rows, locate, selection, [*roles.values(), "passed"])
    table.format = "JUnit"
    table.log = Log(roles, ["passed"], {"passed": True, "time": False})
    parents = Counter({"tests that only group subtests": len(listed) - len(cases)})
    table.ledger = Ledger(name, table.rows, +parents)
    for mark, meaning in _REMARKS.items():
        if count := sum(mark in case.marks for case in cases):
            table.remarks.append(f"{name}: {counted(count, 'test')} {meaning}")
    return table
