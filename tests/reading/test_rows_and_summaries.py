"""Summaries that are saved with the rows, and rows that are saved in other shapes."""

import json

import pytest

import evalaudit
from evalaudit import InputError
from evalaudit.io.selection import PREVIEW_ROWS
from tests.helpers import codes, estimates

CSV = "id,topic,question,is_correct\n" + "".join(
    f"{k},t{k % 2},what is {k}?,{'no' if k % 4 == 1 else 'yes'}\n" for k in range(20)
)


def rows(n=20, **more):
    return [{**more, "id": k, "correct": k % 4 != 1} for k in range(n)]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def summarize(tmp_path):
    def summarize(name, text):
        (tmp_path / name).write_text(text)
        return evalaudit.summarize(tmp_path / name)

    return summarize


@pytest.mark.parametrize("n", [20, 4 * PREVIEW_ROWS])
@pytest.mark.parametrize(("name", "saved"), [("a.jsonl", lines), ("a.json", json.dumps)])
@pytest.mark.parametrize(
    ("first", "last"),
    [
        ([], [{"summary": {"accuracy": 0.75}}]),
        ([{"type": "config", "model": "m"}], [{"type": "summary", "correct": 15}]),
    ],
)
def test_summary_objects_are_left_out_and_counted(summarize, n, name, saved, first, last):
    result = summarize(name, saved([*first, *rows(n, type="result"), *last]))
    assert estimates(result) == [0.75] and "rows-skipped" in codes(result)
    (account,) = result.to_dict()["data"]["rows"]
    assert (account["read"], account["scored"]) == (n + len(first) + 1, n)


@pytest.mark.parametrize("last", [{"id": 20, "total_tokens": 0}, {"error": "timeout"}])
def test_a_last_example_that_failed_is_no_summary(summarize, last):
    with pytest.raises(InputError, match="line 21"):
        summarize("a.jsonl", lines([*rows(), last]))


def test_a_summary_between_rows_is_not_hidden(summarize):
    with pytest.raises(InputError, match="line 11"):
        summarize("a.jsonl", lines([*rows()[:10], {"summary": "one run"}, *rows()[10:]]))


@pytest.mark.parametrize(
    "footer",
    [
        "\nTotal questions,20\nAccuracy,75%\n",
        ",,,\nSUMMARY,,,\nModel,m,,\n",
        "\n# SUMMARY BY TOPIC\ntopic,correct,accuracy\nt0,10,100%\nt1,5,50%\n",
    ],
)
def test_a_block_of_figures_under_the_rows(summarize, footer):
    result = summarize("a.csv", CSV + footer)
    assert estimates(result) == [0.75] and "rows-skipped" in codes(result)


@pytest.mark.parametrize("footer", ["\n20,t0\n", "\nTotal,20\n20,t0,what is 20?,yes\n"])
def test_examples_after_an_empty_row_are_no_footer(summarize, footer):
    with pytest.raises(InputError, match="line 23"):
        summarize("a.csv", CSV + footer)


def test_a_verdict_under_each_id(summarize):
    document = {f"task_{row['id']}": row["correct"] for row in rows()}
    assert estimates(summarize("a.json", json.dumps(document))) == [0.75]


def test_each_example_holds_its_models_or_its_draws(summarize):
    def nested(field, values):
        return [
            {"id": k, "runs": [{field: v, "passed": k % 4 > j} for j, v in enumerate(values)]}
            for k in range(20)
        ]

    assert estimates(summarize("a.json", json.dumps(nested("model", "ab")))) == [0.75, 0.5]
    assert estimates(summarize("b.json", json.dumps(nested("trial", [1, 2])))) == [0.625]


def test_humaneval_samples_are_draws_unless_two_files_were_joined(summarize):
    def sample(task, draw):
        passed = task % 4 > draw
        return {"task_id": f"T/{task}", "completion": "x", "result": "", "passed": passed}

    result = summarize("a.jsonl", lines(sample(k, j) for k in range(20) for j in range(2)))
    assert estimates(result) == [0.625] and result.models[0].n == 20
    with pytest.raises(InputError, match="repeated id"):
        summarize("b.jsonl", lines(sample(k, j) for j in range(2) for k in range(20)))


def test_indented_objects_one_after_another(summarize):
    text = "".join(json.dumps(row, indent=2) + "\n" for row in rows())
    assert estimates(summarize("a.json", text)) == [0.75]
    with pytest.raises(InputError, match="not valid JSON"):
        summarize("b.json", text + '{\n"id": 20,')


def test_a_timestamp_near_the_mean_does_not_make_a_summary_row(write):
    rows = [f"question {k},{1776778975 + 60 * k},0.{k + 1}" for k in range(8)]
    file = write("a.csv", " / ".join(["question,timestamp,score", "Why?,1776778900,0.9", *rows]))
    assert evalaudit.summarize(file).models[0].n == 9
