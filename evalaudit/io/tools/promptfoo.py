"""What `promptfoo eval --output results.json` writes."""

from collections import Counter

from evalaudit.io.formats.records import Record, cell_text, flatten, from_records
from evalaudit.io.log import Log
from evalaudit.io.table import Table
from evalaudit.reading.selection import Selection

# promptfoo's ResultFailureReason. Its `error` field is also set when an assertion fails.
_PROVIDER_ERROR = 2


def is_output(document: Record) -> bool:
    results = document.get("results")
    return isinstance(results, dict) and isinstance(results.get("results"), list)


def read_output(name: str, document: Record, selection: Selection) -> Table:
    results = sorted(document["results"]["results"], key=lambda r: (r["promptIdx"], r["testIdx"]))
    models = _model_names(results)
    # Each repeat has a testIdx of its own, so a test is known by its group or its content.
    tests = {result["testIdx"]: _identity(result) for result in results}
    in_order = dict.fromkeys(tests[index] for index in sorted(tests))
    number = {identity: place for place, identity in enumerate(in_order)}
    drawn: Counter[tuple[int, int]] = Counter()
    rows = []
    for result in results:
        test = number[tests[result["testIdx"]]]
        drawn[result["promptIdx"], test] += 1
        grades = {"success": result["success"], "score": result.get("score")}
        grades |= flatten({"namedScores": result.get("namedScores") or {}})
        case = result.get("testCase") or {}
        rows.append(
            {
                **flatten(
                    {"metadata": case.get("metadata") or {}, "vars": result.get("vars") or {}}
                ),
                **({} if _errored(result) else grades),
                "latencyMs": result.get("latencyMs"),
                "cost": result.get("cost"),
                "test": test,
                "repeat": drawn[result["promptIdx"], test],
                "model": models[result["promptIdx"]],
                "input": cell_text(case.get("vars") or result.get("vars")),
            }
        )
    places = [(result["testIdx"], models[result["promptIdx"]]) for result in results]

    def locate(row: int) -> str:
        return f"{name}, test {places[row][0]} of {places[row][1]}"

    table = from_records(name, rows, locate, selection, ["success", "test", "repeat", "model"])
    table.format = "promptfoo"
    roles = {"id": "test", "sample": "repeat", "model": "model"}
    table.log = Log(roles, ["success"], {"success": True})
    return table


def _identity(result: Record) -> str:
    case = result.get("testCase") or {}
    content = [case.get("vars") or result.get("vars"), case.get("assert"), case.get("description")]
    return result.get("repeatGroupId") or cell_text(content)


def _errored(result: Record) -> bool:
    if "failureReason" in result:
        return bool(result["failureReason"] == _PROVIDER_ERROR)
    return bool(result.get("error")) and not result.get("gradingResult")


def _model_names(results: list[Record]) -> dict[int, str]:
    """The provider, the prompt, or both: whichever varies."""
    parts = {
        result["promptIdx"]: (
            result["provider"].get("label") or result["provider"]["id"],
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
