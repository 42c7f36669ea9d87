"""Which of promptfoo's results are one model, and which are one test."""

import json

import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import TOOLS

LINES = TOOLS / "promptfoo/outputs.jsonl"


def results():
    return list(map(json.loads, LINES.read_text().splitlines()))


@pytest.fixture
def save(write):
    return lambda name, records: write(name, "\n".join(map(json.dumps, records)))


def single_run(outputs):
    """One provider and no repeats, with these recorded outputs."""
    first = results()[0]
    return [
        first
        | {"testIdx": index, "success": output == "yes"}
        | {"testCase": first["testCase"] | {"providerOutput": output}}
        for index, output in enumerate(outputs)
    ]


def test_json_lines_are_split_by_provider():
    found = [(m.name, m.n, m.estimate) for m in evalaudit.compare(LINES).models]
    assert found == [("one", 4, 0.5), ("two", 4, 0.5)]


def test_json_lines_read_as_the_json_does(save):
    path = TOOLS / "promptfoo/repeats.json"
    lines = save("a.jsonl", json.loads(path.read_text())["results"]["results"])
    assert evalaudit.compare(lines).models == evalaudit.compare(path).models


def test_files_with_different_recorded_outputs_pair(save):
    before = save("a.jsonl", single_run(["yes", "no", "yes", "no", "no"]))
    after = save("b.jsonl", single_run(["yes", "yes", "yes", "yes", "maybe"]))
    result = evalaudit.compare(before, after)
    assert [(m.n, m.estimate) for m in result.models] == [(5, 0.4), (5, 0.8)]
    assert (result.comparisons[0].fixed, result.comparisons[0].broken) == (2, 0)


def test_a_stated_number_of_repeats_beats_a_coincidence(write):
    output = {"results": {"results": single_run(["yes", "yes", "no", "no"])}}
    path = write("a.json", json.dumps(output | {"runtimeOptions": {"repeat": 1}}))
    assert evalaudit.summarize(path).models[0].n == 4


@pytest.mark.parametrize("part", ["threshold", "options", "metadata"])
def test_tests_that_differ_in_any_part_are_not_repeats(save, part):
    records = single_run(["yes"] * 3)
    for index, record in enumerate(records):
        record["testCase"] = {part: index if part == "threshold" else {"prefix": str(index)}}
    assert evalaudit.summarize(save("a.jsonl", records)).models[0].n == 3


def test_a_scenario_is_no_cluster(save):
    records = single_run("abcdef")
    for record in records:
        record["testCase"]["metadata"] = {"conversationId": "__scenario_0__"}
    assert evalaudit.summarize(save("a.jsonl", records)).models[0].high is not None


@pytest.mark.parametrize("score", ["cost", "latencyMs"])
def test_a_failed_call_is_not_a_cheap_one(save, score):
    records = [record | {score: 20} for record in single_run("abc")]
    records[0] |= {score: 0, "failureReason": 2}
    with pytest.raises(InputError, match="1 of 3 examples"):
        evalaudit.summarize(save("a.jsonl", records), score=score)
    result = evalaudit.summarize("a.jsonl", score=score, missing="drop")
    assert result.models[0].estimate == approx(20)


@pytest.mark.parametrize("score", ["cost", "latencyMs"])
def test_cost_and_latency_are_better_lower(save, score):
    for name, step in (("a.jsonl", 2), ("b.jsonl", 3)):
        records = single_run("abcdefghijklmnopqrst")
        save(name, [r | {score: 50 * step + step * r["testIdx"]} for r in records])
    assert evalaudit.compare("a.jsonl", "b.jsonl", score=score).comparisons[0].verdict == "worse"
