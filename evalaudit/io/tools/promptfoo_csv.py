"""promptfoo's CSV export, which has a row a test, and columns for each prompt and provider."""

import json
import re
from collections.abc import Iterator, Sequence

from evalaudit.errors import quote
from evalaudit.io import arrow
from evalaudit.io.formats.records import Record
from evalaudit.io.table import Table, key

_TITLE = re.compile(r"(?s)(?:\[(.+?)\] )?(.*?)(?: \(copy \d+\))?")
# Older versions put the verdict and the scores before the output, in its own cell.
_VERDICT = r"^\[(PASS|FAIL|ERROR)\](?: \((-?\d+\.\d\d)(?:, (.*))?\)(?:\s|$))?"
_FIELDS = ["status", "score", "namedscores"]
# promptfoo's ResultFailureReason for each verdict. A blank cell is a test that was not run.
_REASONS = {"PASS": 0, "FAIL": 1, "ERROR": 2, "": 2}


def may_be_export(header: Sequence[str]) -> bool:
    return bool(_with_fields(header)) or any(re.match(r"\[.+?\] ", name) for name in header)


def _with_fields(header: Sequence[str]) -> list[int]:
    keys = list(map(key, header))
    return [place for place in range(len(keys)) if keys[place + 1 : place + 4] == _FIELDS]


def results_in(table: Table) -> list[Record]:
    """The results as promptfoo's JSON has them, or none if the table is something else."""
    header = list(table.columns)
    with_fields = _with_fields(header)
    places = with_fields or [p for p, name in enumerate(header) if _has_verdicts(table, name)]
    if not places:
        return []
    given = {name: table.text(name).to_pylist() for name in header[: places[0]]}
    descriptions = given.pop("Description", None) or [""] * table.rows
    results = []
    for prompt, place in enumerate(places):
        title = _TITLE.fullmatch(header[place])
        assert title is not None
        if with_fields:
            grades = _from_fields(table, header[place + 1 : place + 4])
        else:
            grades = _from_cells(table, header[place])
        outputs = table.text(header[place]).to_pylist()
        for row, (verdict, score, named) in enumerate(grades):
            if verdict not in _REASONS:
                raise table.error(
                    row,
                    f"{quote(verdict)} is not PASS, FAIL or ERROR, as promptfoo writes them. "
                    "Export the results again.",
                )
            variables = {name: cells[row] for name, cells in given.items()}
            results.append(
                {
                    "promptIdx": prompt,
                    "testIdx": row,
                    "provider": {"label": title[1]},
                    "prompt": {"label": title[2]},
                    "success": verdict == "PASS",
                    "failureReason": _REASONS[verdict],
                    "score": score,
                    "namedScores": named,
                    "vars": variables,
                    # In the older layout, the cell begins with the verdict.
                    "response": {"output": re.sub(_VERDICT, "", outputs[row], count=1).lstrip()},
                    # With nothing to show that two rows are one test, each is its own.
                    "testCase": {"description": descriptions[row] or ("" if given else row)},
                }
            )
    return results


def _has_verdicts(table: Table, name: str) -> bool:
    return name.startswith("[") and bool(arrow.matches(table.text(name), _VERDICT).any())


def _from_fields(table: Table, names: Sequence[str]) -> Iterator[tuple[str, str, Record]]:
    columns = (table.text(name).to_pylist() for name in names)
    for row, (verdict, score, text) in enumerate(zip(*columns, strict=True)):
        try:
            named = json.loads(text or "{}")
        except (ValueError, RecursionError):
            named = None
        if not isinstance(named, dict):
            raise table.error(row, "the named scores are not a JSON object. Export them again.")
        yield verdict, score, named


def _from_cells(table: Table, name: str) -> Iterator[tuple[str, str, Record]]:
    for cell in table.text(name).to_pylist():
        if match := re.match(_VERDICT, cell):
            yield match[1], match[2], dict(re.findall(r"(.+?): (\S+?)(?:, |$)", match[3] or ""))
        else:
            yield cell, "", {}
