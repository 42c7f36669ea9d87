"""A JSON document may hold its rows under any key, beside a summary."""

import json

import pandas as pd
import pytest

import evalaudit
from tests.helpers import asked, estimates

SUMMARY = {
    "accuracy": 0.1,
    "per_class": {c: {"precision": 0.2, "recall": 0.3} for c in "abcdefghi"},
}


def rows(right, ids=True):
    return [
        {"id": f"q{k}", "correct": k < right} if ids else {"correct": k < right} for k in range(8)
    ]


@pytest.fixture
def saved(write):
    return lambda document: write("a.json", json.dumps(document, indent=1).encode())


@pytest.mark.parametrize(
    "document",
    [
        {"summary": SUMMARY, "details": rows(6)},
        {"run": {"metrics": SUMMARY, "data": {"cases": rows(6)}}},
        {"results": rows(6), "failures": rows(6)[6:]},
        {"passed": rows(6)[:6], "failed": rows(6)[6:]},
        {"results": rows(6), "by_topic": [{"topic": "x", "accuracy": 0.2, "total": 8}]},
        {"results": rows(6), "tools": [{"name": "search"}] * 9},
        {row["id"]: {"correct": row["correct"], "note": "x"} for row in rows(6)},
        {
            "accuracy": 0.1,
            "items": {row["id"]: {"eval": {"passed": row["correct"]}} for row in rows(6)},
        },
        {"accuracy": 0.1, "y_true": [0, 1] * 4, "y_pred": [0, 1] * 3 + [1, 0]},
        [{"topic": "x", "cases": rows(6)[:4]}, {"topic": "y", "cases": rows(6)[4:]}],
    ],
)
def test_the_rows_are_found(saved, document):
    (model,) = evalaudit.summarize(saved(document)).models
    assert (model.n, model.estimate) == (8, 0.75)


@pytest.mark.parametrize(
    "document",
    [
        {"x": rows(4), "y": rows(6)},
        {name: {"accuracy": 0.1, "results": rows(k)} for name, k in (("x", 4), ("y", 6))},
        [{"model": name, "score": 0, "results": rows(k)} for name, k in (("x", 4), ("y", 6))],
    ],
)
def test_a_list_a_model(saved, document):
    result = evalaudit.compare(saved(document))
    assert [(model.name, model.estimate) for model in result.models] == [("x", 0.5), ("y", 0.75)]


def test_lists_that_may_be_models_or_parts_are_asked_about(saved):
    path = saved({"x": rows(4, ids=False), "y": rows(6, ids=False)})
    offers = asked(evalaudit.summarize, path)
    assert [estimates(evalaudit.summarize(path, **own)) for own in offers] == [[0.5, 0.75], [0.625]]


def test_lists_of_different_things_are_asked_about(saved):
    path = saved({"answers": rows(6), "searches": [{"query": k, "recall": 0.5} for k in range(8)]})
    offers = asked(evalaudit.summarize, path)
    assert offers == [{"sheet": "answers"}, {"sheet": "searches"}]
    assert estimates(evalaudit.summarize(path, sheet="searches")) == [0.5]


def test_the_checks_of_an_example_are_not_its_rows(saved):
    checks = [{"passed": False}] * 20
    assert estimates(
        evalaudit.summarize(saved([{**row, "checks": checks} for row in rows(6)]))
    ) == [0.75]


@pytest.mark.parametrize("lines", [False, True])
def test_a_list_of_named_scores_gives_a_grade_for_each_name(write, lines):
    scores = [{"name": "recall", "score": 0.5}, {"name": "tact", "score": 0.25}]
    records = [{"id": k, "metrics": scores} for k in range(4)]
    text = "\n".join(map(json.dumps, records)) if lines else json.dumps(records)
    assert estimates(evalaudit.summarize(write("a.json", text))) == [0.5, 0.25]


def test_a_map_of_overall_figures_is_no_rival_to_the_rows(write):
    metrics = {name: {"value": 0.5, "pass": True} for name in ("macro_f1", "coverage", "speed")}
    cases = [{"id": k, "correct": k < 3} for k in range(4)]
    file = write("a.json", json.dumps({"metrics": metrics, "cases": cases}))
    assert evalaudit.summarize(file).models[0].estimate == 0.75


def test_one_graded_question_is_the_row_and_its_lists_are_not(write):
    row = {"question": "Why?", "score": 0.5, "causes": [{"cause": "rain"}, {"cause": "wind"}]}
    assert evalaudit.summarize(write("a.jsonl", json.dumps(row))).models[0].estimate == 0.5


def test_results_inside_an_overall_section_are_rows(write):
    results = [{"id": k, "pass": k < 3} for k in range(4)]
    file = write("a.json", json.dumps({"overall": {"pass_rate": 75, "results": results}}))
    assert evalaudit.summarize(file).models[0].n == 4


@pytest.mark.parametrize("place", [0, 3, 8])
def test_a_summary_may_stand_anywhere_among_keyed_rows(saved, place):
    entries = [(row["id"], {"correct": row["correct"]}) for row in rows(6)]
    entries.insert(place, ("summary", {"accuracy": 0.1, "total": 8}))
    (model,) = evalaudit.summarize(saved(dict(entries))).models
    assert (model.n, model.estimate) == (8, 0.75)


@pytest.mark.parametrize(
    ("name", "record", "n"),
    [
        ("summarize_text", {"score": 0.9}, 4),
        ("sort_by_date", {"score": 0.9}, 4),
        ("write_summary", {"score": 0.9, "late": False}, 4),
        ("macro_average", {"score": 0.9}, 3),
    ],
)
def test_a_last_example_is_not_taken_for_totals_by_a_part_of_its_name(saved, name, record, n):
    document = {task: record | {"score": k / 4} for k, task in enumerate(["add", "cut", "zip"])}
    assert evalaudit.summarize(saved(document | {name: record})).models[0].n == n


def test_the_index_of_a_split_frame_pairs_its_rows(write):
    table = pd.DataFrame({"correct": [1, 1, 0, 0]}, index=["w", "x", "y", "z"])
    first = write("a.json", table.to_json(orient="split"))
    second = write("b.json", table[::-1].to_json(orient="split"))
    (pair,) = evalaudit.compare(first, second).comparisons
    assert (pair.n, pair.fixed, pair.broken) == (4, 0, 0)
    with pytest.raises(evalaudit.InputError, match="has 4 rows, and its index names 3"):
        evalaudit.summarize(write("c.json", table.to_json(orient="split").replace('"w",', "")))
