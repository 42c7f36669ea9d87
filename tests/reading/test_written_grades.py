"""Verdicts in other words, and marks such as 4/5."""

import pandas as pd
import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import asked, codes, estimates, frame

N = 20
QUESTIONS = [f"what is the capital of country {k}?" for k in range(N)]
REPLIES = [f"I believe that it is city number {k}." for k in range(N)]


def judged(name, cells, **more):
    graded = {name: cells * (N // len(cells))}
    return pd.DataFrame({"question": QUESTIONS, "response": REPLIES, **graded, **more})


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("verdict", ["PASS", "PARTIAL", "FAIL", "PASS"]),
        ("grade", ["CORRECT", "NOT_ATTEMPTED", "INCORRECT", "CORRECT"]),
        ("correct", ["yes", "partially", "no", "yes"]),
        ("relevance", ["RELEVANT", "PARTLY_RELEVANT", "NON_RELEVANT", "RELEVANT"]),
        ("category", ["correct", "fabricated", "hedged_wrong", "correct"]),
    ],
)
def test_a_third_verdict_is_not_right_and_is_warned_of(write, name, cells):
    result = evalaudit.summarize(write("a.csv", judged(name, cells)))
    assert estimates(result) == [0.5] and "other-verdicts" in codes(result)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Result", ["PASS ✅", "FAIL ❌", "PASS ✅", "PASS ✅"]),
        ("result", ["PASS", "FAIL: wrong city", "PASS (close)", "PASS"]),
        ("rating", ["good", "bad", "good", "good"]),
        ("judge_label", ["safe", "unsafe", "safe", "safe"]),
        ("correcta", ["Sí", "No", "Sí", "Sí"]),
        ("Correct? (Y/N)", ["Y", "N", "Y", "Y"]),
    ],
)
def test_two_verdicts_in_other_words(write, name, cells):
    result = evalaudit.summarize(write("a.csv", judged(name, cells)))
    assert estimates(result) == [0.75] and "other-verdicts" not in codes(result)


@pytest.mark.parametrize("cell", ["unsure", "JUDGE_ERROR", "FAIL: rate limit"])
def test_no_verdict_is_missing_data(cell):
    table = judged("verdict", ["PASS", cell, "FAIL", "PASS"])
    assert {"missing": "drop"} in asked(evalaudit.summarize, table)
    assert estimates(evalaudit.summarize(table, missing="drop")) == approx([2 / 3])


@pytest.mark.parametrize(
    ("name", "cell"),
    [("correct", "nearly"), ("correct", "yes, but late"), ("hallucination", "partial")],
)
def test_a_verdict_of_unknown_meaning_is_refused(name, cell):
    with pytest.raises(InputError, match="not a number"):
        evalaudit.summarize(judged(name, ["yes", cell, "no", "yes"]), score=name)


def test_verdicts_that_were_predicted_stay_classes():
    truth = ["pass", "partial", "fail", "pass"] * 5
    table = frame(result=truth, predicted_result=["pass", "fail", "fail", "pass"] * 5)
    assert estimates(evalaudit.summarize(table)) == [0.75]


def test_marks_out_of_one_total_keep_their_scale():
    assert estimates(evalaudit.summarize(judged("score", ["4/5", "5 / 5"]))) == [4.5]


def test_marks_out_of_different_totals_are_shares_in_every_input():
    tables = [judged("score", ["4/5", "5/5"]), judged("score", ["4/10", "6/10"])]
    assert estimates(evalaudit.summarize(*tables)) == approx([0.9, 0.5])
    assert estimates(evalaudit.summarize(judged("tests_passed", ["1/2", "4/4"]))) == [0.75]


def test_a_mark_over_its_total_is_refused():
    with pytest.raises(InputError, match="not a number"):
        evalaudit.summarize(judged("score", ["4/5", "7/5"]))


def test_a_judges_status_marks_failures_and_is_no_grade():
    table = judged("score", [0] + [4] * 19, judge_status=["failed: parse error"] + ["ok"] * 19)
    assert {"missing": "drop"} in asked(evalaudit.summarize, table)
    assert estimates(evalaudit.summarize(table, missing="drop")) == [4]
