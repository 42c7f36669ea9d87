"""What `promptfoo eval --output results.json` writes, and the same as JSON Lines or CSV."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from evalaudit.io import shapes
from evalaudit.io.formats.records import Record, cell_text, flatten, from_records
from evalaudit.io.ledger import Ledger
from evalaudit.io.log import Log
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.table import Table
from evalaudit.io.tools import promptfoo_csv, promptfoo_folders
from evalaudit.io.tools.tool import Rows, Tool

# promptfoo's ResultFailureReason. Its `error` field is also set when an assertion fails.
_PROVIDER_ERROR = 2
_HIGHER_IS_BETTER = {"success": True, "score": True, "cost": False, "latencyMs": False}
_RESULT = {
    "promptIdx": int,
    "testIdx": int,
    "provider": {"id?": str, "label?": str},
    "prompt": dict,
    "failureReason?": int,
    "repeatGroupId?": str,
    "vars?": dict,
    "namedScores?": dict,
    "testCase?": {"vars?": dict, "metadata?": dict, "options?": {"repeat?": int}},
}
_OUTPUT = {"results": {"results": [_RESULT]}, "runtimeOptions?": {"repeat?": int}}


class Promptfoo(Tool):
    def read_document(self, source: Source, document: Record, selection: Selection) -> Table | None:
        summary = document.get("results")
        if not isinstance(summary, dict) or not (
            isinstance(summary.get("results"), list) or "evalId" in document
        ):
            return None
        shapes.check(document, _OUTPUT, source.name, "promptfoo")
        repeats = (document.get("runtimeOptions") or {}).get("repeat")
        return _read(source.name, summary["results"], selection, repeats)

    def read_rows(self, rows: Rows, selection: Selection) -> Table | None:
        is_placed = rows.first.keys() >= {"promptIdx", "testIdx", "success", "prompt"}
        if not (is_placed and isinstance(rows.first.get("provider"), dict)):
            return None
        results = shapes.checked(rows.records, _RESULT, rows.locate, "promptfoo")
        return _read(rows.source.name, results, selection)

    def read_table(self, table: Table, selection: Selection) -> Table | None:
        if not (results := promptfoo_csv.results_in(table)):
            return None
        read = _read(table.name, results, selection, has_whole_tests=False)
        read.cautions, read.remarks = table.cautions, table.remarks
        read.ledger = Ledger(table.name, read.rows, table.ledger.left_out())
        return read

    def needed_columns(self, header: Sequence[str]) -> Iterable[str]:
        return header if promptfoo_csv.may_be_export(header) else ()

    def completed(self, stacked: Table, selection: Selection) -> Table:
        return promptfoo_folders.completed(stacked, selection)


def _read(
    name: str,
    records: Iterable[Record],
    selection: Selection,
    repeats: int | None = None,
    has_whole_tests: bool = True,
) -> Table:
    results = sorted(records, key=lambda r: (r["promptIdx"], r["testIdx"]))
    models, numbers = _model_names(results), _test_numbers(results, repeats, has_whole_tests)
    drawn: Counter[tuple[int, int]] = Counter()
    rows = []
    for result in results:
        test = numbers[result["testIdx"]]
        drawn[result["promptIdx"], test] += 1
        grades = {score: result.get(score) for score in _HIGHER_IS_BETTER}
        grades |= flatten({"namedScores": result.get("namedScores") or {}})
        case = _case(result)
        rows.append(
            {
                **flatten({"metadata": _own_metadata(case), "vars": result.get("vars") or {}}),
                **(dict.fromkeys(grades) if _errored(result) else grades),
                "test": test,
                "repeat": drawn[result["promptIdx"], test],
                "model": models[result["promptIdx"]],
                "input": cell_text(case.get("vars") or result.get("vars")),
                **(_to_read(result) if selection.needs.every_column else {}),
            }
        )
    places = [(result["testIdx"], models[result["promptIdx"]]) for result in results]

    def locate(row: int) -> str:
        return f"{name}, test {places[row][0]} of {places[row][1]}"

    table = from_records(
        name, rows, locate, selection, ["success", "test", "repeat", "model", "input"]
    )
    table.format = "promptfoo"
    roles = {"id": "test", "sample": "repeat", "model": "model"}
    table.log = Log(roles, ["success"], _HIGHER_IS_BETTER)
    return table


def _to_read(result: Record) -> Record:
    return {
        "output": shapes.at(result, "response", "output"),
        "reason": shapes.at(result, "gradingResult", "reason"),
    }


def _test_numbers(
    results: list[Record], repeats: int | None, has_whole_tests: bool
) -> dict[int, int]:
    """Each testIdx's test. A repeat has a testIdx of its own, and the same group or content.

    Tests are numbered in order, so that two files pair even where their recorded outputs differ.
    """
    tests = dict(sorted({result["testIdx"]: result for result in results}.items()))
    identities = {index: _identity(result) for index, result in tests.items()}
    own_repeats = {
        index: (_case(result).get("options") or {}).get("repeat") for index, result in tests.items()
    }
    copies = Counter(identity for index, identity in identities.items() if not own_repeats[index])
    repeats = repeats or math.gcd(*copies.values())
    seen: Counter[str] = Counter()
    numbers: dict[tuple[str, int], int] = {}
    found = {}
    for index, identity in identities.items():
        # Separate tests may have recorded the same output, and then look alike in this file alone.
        # So do tests with the same variables, where the file leaves out their assertions.
        is_doubtful = not has_whole_tests or (
            "providerOutput" in _case(tests[index]) and "repeatGroupId" not in tests[index]
        )
        turn = seen[identity] // (own_repeats[index] or repeats) if is_doubtful else 0
        seen[identity] += 1
        found[index] = numbers.setdefault((identity, turn), len(numbers))
    return found


def _case(result: Record) -> Record:
    return result.get("testCase") or {}


def _identity(result: Record) -> str:
    case = _case(result)
    given = case.get("vars") or result.get("vars") or {}
    # promptfoo's own variables, such as __repeatIndex, differ between the repeats of a test.
    variables = {name: value for name, value in given.items() if not name.startswith("__")}
    return result.get("repeatGroupId") or cell_text({**case, "vars": variables})


def _own_metadata(case: Record) -> Record:
    """promptfoo gives all of a scenario's tests a conversationId, which makes no cluster."""
    metadata = dict(case.get("metadata") or {})
    if re.fullmatch(r"__scenario_\d+__", str(metadata.get("conversationId"))):
        del metadata["conversationId"]
    return metadata


def _errored(result: Record) -> bool:
    if result.get("failureReason") is not None:
        return bool(result["failureReason"] == _PROVIDER_ERROR)
    return bool(result.get("error")) and not result.get("gradingResult")


def _model_names(results: list[Record]) -> dict[int, str]:
    """The provider, the prompt, or both: whichever varies."""
    parts = {
        result["promptIdx"]: (
            result["provider"].get("label") or result["provider"].get("id") or "provider",
            " ".join(str(result["prompt"].get("label", "")).split())[:60],
        )
        for result in results
    }
    providers, prompts = (len({pair[side] for pair in parts.values()}) for side in (0, 1))
    names = {
        index: provider if prompts == 1 else prompt if providers == 1 else f"{provider}: {prompt}"
        for index, (provider, prompt) in parts.items()
    }
    uses = Counter(names.values())
    return {index: f"{n} ({index + 1})" if uses[n] > 1 else n for index, n in names.items()}
