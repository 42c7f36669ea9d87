"""Grades inside a cell: in JSON, after a heading, or under the name `label`."""

import json

import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import asked, estimates
from tests.reading.test_written_grades import N, judged

MARKS = [5, 4, 2, 3]
REASON = "It is a fair answer. " * 15


@pytest.mark.parametrize(
    "form",
    [
        '{{"score": {}, "reason": "REASON"}}',
        '```json\n{{"score": {}}}\n```',
        "{{'score': {}, 'reason': 'fair'}}",
        "Score: {}",
        "**Score:** {}/5\nREASON",
        "Rating: [[{}]]",
    ],
)
def test_a_judges_mark_inside_a_cell(write, form):
    cells = [form.format(mark).replace("REASON", REASON) for mark in MARKS]
    path = write("a.csv", judged("judge_output", cells, id=range(N)))
    assert estimates(evalaudit.summarize(path)) == [3.5]


@pytest.mark.parametrize("form", ["{{'correct': {}}}", "Correct: {}"])
def test_the_value_is_the_verdict_and_not_the_fields_name(write, form):
    cells = [form.format(value) for value in (True, False, False, False)]
    assert estimates(evalaudit.summarize(write("a.csv", judged("evaluation", cells)))) == [0.25]


@pytest.mark.parametrize(
    "odd", ["Score: 3-4", "Score: 3 or 4", "Score: 3\nFinal score: 4", "None given"]
)
def test_a_cell_with_no_one_mark_is_not_guessed(write, odd):
    with pytest.raises(InputError):
        evalaudit.summarize(
            write("a.csv", judged("judge", ["Score: 4", "Score: 2", "Score: 5", odd]))
        )


def test_broken_json_is_missing_data_and_a_field_can_be_named(write):
    path = write("a.csv", judged("judge", [*(json.dumps({"score": m}) for m in MARKS[:3]), '{"sc']))
    assert {"missing": "drop"} in asked(evalaudit.summarize, path)
    result = evalaudit.summarize(path, score="judge.score", missing="drop")
    assert estimates(result) == [approx(11 / 3)]


def test_a_models_own_json_is_no_grade(write):
    with pytest.raises(InputError):
        evalaudit.summarize(write("a.csv", judged("output", [f'{{"score": {m}}}' for m in MARKS])))


def test_three_verdicts_under_label_are_a_grade_unless_they_are_predicted(write):
    cells = ["correct", "partial", "incorrect", "correct"]
    assert estimates(evalaudit.summarize(write("a.csv", judged("label", cells)))) == [0.5]
    table = judged("label", cells, prediction=["correct", "incorrect", "incorrect", "correct"] * 5)
    assert estimates(evalaudit.summarize(write("b.csv", table))) == [0.75]
