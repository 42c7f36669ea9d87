"""The test run that deepeval saves, in its results folder or as `.latest_test_run.json`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from evalaudit.errors import InputError, counted, first_few
from evalaudit.io import shapes
from evalaudit.io.formats.records import Record, cell_text, flatten, from_records
from evalaudit.io.log import Log
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.table import Table
from evalaudit.io.tools.examples import MOST, identified_by, numbered
from evalaudit.io.tools.tool import Tool

# These once scored the share of faults, and now score the share without. The names stayed.
_FLIPPED = {"Hallucination", "Bias", "Toxicity", "Misuse"}
_COSTS = {"completionTime": False, "tokenCost": False}
_METRIC = {
    "name?": str,
    "metric?": str,
    "score?": int | float,
    "threshold?": int | float,
    "success?": bool,
}
_CASE = {
    "name": str,
    "success?": bool,
    "metricsData?": [_METRIC],
    "metricsMetadata?": [_METRIC],
    "metadata?": dict,
    "additionalMetadata?": dict,
    "turns?": [dict],
}
_RUN = {"testCases": [_CASE], "conversationalTestCases?": [_CASE]}
_DEFAULT_NAME = re.compile(r"(conversational_)?test_case_\d+")


class Deepeval(Tool):
    def read_document(self, source: Source, document: Record, selection: Selection) -> Table | None:
        if document.keys() == {"testRunLink"}:
            raise InputError(
                f"{source.name} holds only a link to a deepeval run. Set DEEPEVAL_RESULTS_FOLDER, "
                "run the tests again, and give the file that deepeval saves there."
            )
        run = document.get("testRunData", document)
        if "testRunData" not in document and not run.keys() & {"metricsScores", "testPassed"}:
            return None
        shapes.check(run, _RUN, source.name, "deepeval")
        cases = [*run["testCases"], *(run.get("conversationalTestCases") or ())]
        return _read(source.name, cases, selection)


def _metrics(case: Record) -> dict[str, Record]:
    """One metric may be used twice on a case, with different settings."""
    found = case.get("metricsData") or case.get("metricsMetadata") or []
    names = numbered([one.get("name") or one.get("metric") or "metric" for one in found])
    return dict(zip(names, found, strict=True))


def _direction(name: str, results: Sequence[Record]) -> bool | None:
    """The side of the threshold that passes. The file does not say which version wrote it."""
    judged = [
        one
        for one in results
        if None not in (one.get("score"), one.get("threshold"), one.get("success"))
        and not one.get("error")
    ]
    ways = {
        (one["score"] > one["threshold"]) == one["success"]
        for one in judged
        if one["score"] != one["threshold"]
    }
    if not ways and name in _FLIPPED:
        # In strict mode the threshold is the best score.
        ways = {one["threshold"] == 1 for one in judged if one.get("strictMode")}
    elif not ways:
        return True
    return ways.pop() if len(ways) == 1 else None


def _question(case: Record) -> str:
    opening = next(
        (turn.get("content") or turn.get("input") for turn in case.get("turns") or ()), ""
    )
    return cell_text(case.get("input") or case.get("scenario") or opening)


def _to_read(case: Record, metrics: dict[str, Record]) -> Record:
    reasons = (f"{name}: {one['reason']}" for name, one in metrics.items() if one.get("reason"))
    return {
        "expected_output": case.get("expectedOutput"),
        "actual_output": case.get("actualOutput"),
        "reason": "\n".join(reasons),
    }


def _read(name: str, cases: list[Record], selection: Selection) -> Table:
    measured = list(map(_metrics, cases))
    results: dict[str, list[Record]] = {}
    for own in measured:
        for metric, result in own.items():
            results.setdefault(metric, []).append(result)
    ways = {metric: _direction(metric, own) for metric, own in results.items()}
    # A name of its own keeps the new score from being compared with the old one.
    columns = {m: f"{m}-free" if m in _FLIPPED and way else m for m, way in ways.items()}
    columns = {m: f"{c} (metric)" if c in ("test", "success") else c for m, c in columns.items()}
    titles = [case["name"] for case in cases]
    # Default names only count the cases, and pytest gives one name to all of a test's cases.
    are_ids = len(set(titles)) == len(titles) and not any(map(_DEFAULT_NAME.fullmatch, titles))
    rows, errored = [], 0
    for case, own in zip(cases, measured, strict=True):
        # deepeval fails a case whose judge crashed, which says nothing about the answer.
        has_error = any(one.get("error") and not one.get("flaky") for one in own.values())
        errored += has_error
        rows.append(
            {
                "test": case["name"] if are_ids else _question(case),
                "success": None if has_error else case.get("success"),
                **{columns[metric]: result.get("score") for metric, result in own.items()},
                **{cost: case[cost] for cost in _COSTS if cost in case},
                **flatten(
                    {"metadata": case.get("metadata") or case.get("additionalMetadata") or {}}
                ),
                "name": case["name"],
                "expected": [case.get("expectedOutput"), case.get("context")],
                **({"input": _question(case)} if are_ids else {}),
                **(_to_read(case, own) if selection.needs.every_column else {}),
            }
        )
    kept = ["test", "success", *columns.values(), "expected"]
    table = from_records(name, rows, lambda row: f"{name}, {titles[row]}", selection, kept)
    table = identified_by(table, "test", ["expected"], selection).without(["expected"])
    table.header.remove("expected")
    scores = [columns[m] for m, own in results.items() if len(own) > MOST * len(cases)]
    directions = {columns[metric]: way for metric, way in ways.items() if way is not None}
    table.format = "deepeval"
    table.log = Log(
        {"id": "test"},
        ["success", *scores],
        {"success": True, **_COSTS, **directions},
        undirected=[columns[metric] for metric, way in ways.items() if way is None],
    )
    if not selection.asked.score and (rare := [c for c in columns.values() if c not in scores]):
        table.remarks.append(f"not scored, as most test cases lack them: {first_few(rare)}")
    if errored:
        table.remarks.append(f"{name}: a metric raised an error on {counted(errored, 'test case')}")
    return table
