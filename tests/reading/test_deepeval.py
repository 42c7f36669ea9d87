"""deepeval's test runs give a verdict and each metric's score for every test case."""

import json

import numpy as np
import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import TOOLS, asked, estimates

OLD, NEW = TOOLS / "deepeval/20270104_140000", TOOLS / "deepeval/flipped.json"


def by_metric(result):
    return {model.metric: model.estimate for model in result.models}


def case(number, score, name="Tone", threshold=0.5, is_lower=False, strict=False, **fields):
    passes = score <= threshold if is_lower else score >= threshold
    metric = {"name": name, "score": score, "threshold": threshold, "success": passes}
    own = {"name": f"test_case_{number}", "input": f"Question {number}", "success": passes}
    return {**own, "metricsData": [{**metric, "strictMode": strict}], **fields}


@pytest.fixture
def save(write):
    return lambda name, cases, **more: write(
        name, json.dumps({"testCases": cases, "metricsScores": [], **more})
    )


def test_a_run_from_the_results_folder():
    expected = {"success": 4 / 8, "Hallucination": 2 / 8, "Overlap": 3.5 / 8}
    assert by_metric(evalaudit.summarize(OLD)) == approx(expected)


def test_the_figures_are_deepevals_own():
    totals = json.loads(NEW.read_text())["testRunData"]["metricsScores"]
    for name, own in zip(["Hallucination-free", "Overlap"], totals, strict=True):
        result = evalaudit.summarize(NEW, score=name, missing="drop")
        assert estimates(result) == approx([np.mean(own["scores"])])


def test_a_judges_crash_is_missing_and_not_a_failure():
    assert {"missing": "drop"} in asked(evalaudit.summarize, NEW)
    found = by_metric(evalaudit.summarize(NEW, missing="drop"))
    assert (found["success"], found["Hallucination-free"]) == approx((3 / 7, 5 / 7))


def test_scores_of_opposite_meaning_are_never_compared():
    assert set(by_metric(evalaudit.compare(OLD, NEW, missing="drop"))) == {"success", "Overlap"}


@pytest.mark.parametrize(
    ("name", "is_lower", "column", "verdict"),
    [
        ("Bias", True, "Bias", "worse"),
        ("Bias", False, "Bias-free", "better"),
        ("Rudeness", True, "Rudeness", "worse"),
        ("Hallucination [GEval]", False, "Hallucination [GEval]", "better"),
    ],
)
def test_the_passing_side_of_the_threshold_is_better(save, name, is_lower, column, verdict):
    files = [
        save(f"{rise}.json", [case(n, n / 100 + rise, name, 0.5, is_lower) for n in range(40)])
        for rise in (0, 0.5)
    ]
    assert evalaudit.compare(*files, score=column).comparisons[0].verdict == verdict


@pytest.mark.parametrize(("best", "column"), [(0, "Toxicity"), (1, "Toxicity-free")])
def test_a_strict_threshold_shows_the_direction(save, best, column):
    path = save("a.json", [case(n, best, "Toxicity", best, not best, True) for n in range(4)])
    assert estimates(evalaudit.summarize(path, score=column)) == [best]


def test_cases_with_default_names_pair_by_their_input(save):
    old = [case(n, n % 2) for n in range(6)]
    new = [{**one, "name": f"test_case_{n}"} for n, one in enumerate(reversed(old))]
    found = evalaudit.compare(save("a.json", old), save("b.json", new)).to_dict()["comparisons"]
    assert {(one["fixed"], one["broken"]) for one in found} == {(0, 0)}


def test_one_input_about_many_passages_is_many_examples(save):
    cases = [case(n, n % 2, input="Summarise.", context=[f"Passage {n}"]) for n in range(6)]
    assert evalaudit.summarize(save("a.json", cases)).models[0].n == 6


def test_repeated_cases_are_not_more_examples(save):
    path = save("a.json", [case(n, n % 2, input=f"Question {n // 2}") for n in range(6)])
    assert {"repeats": True} in asked(evalaudit.summarize, path)
    assert evalaudit.summarize(path, repeats=True).models[0].n == 3


def test_conversations_count_and_rare_metrics_wait_to_be_named(save):
    talk = case(9, 0.1, "Role", input=None, turns=[{"role": "user", "content": "Hello"}])
    path = save("a.json", [case(n, 0.9) for n in range(3)], conversationalTestCases=[talk])
    assert estimates(evalaudit.summarize(path, score="success")) == [0.75]
    assert "Role" not in by_metric(evalaudit.summarize(path, missing="drop"))
    assert estimates(evalaudit.summarize(path, score="Role", missing="drop")) == [0.1]


def test_the_field_names_of_version_0_21(save):
    cases = [
        {"name": f"t{n}", "success": True, "metricsMetadata": [{"metric": "Tone", "score": n / 4}]}
        for n in range(4)
    ]
    assert estimates(evalaudit.summarize(save("a.json", cases), score="Tone")) == [0.375]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"testRunLink": "a link"}, "only a link"),
        ({"testRunData": {"testCases": []}}, "no rows"),
        ({"testRunData": 1}, "where deepeval writes an object"),
        ({"testRunData": {"testCases": [{"name": "a", "metricsData": [{"score": "x"}]}]}}, "score"),
    ],
)
def test_bad_runs(write, document, cause):
    with pytest.raises(InputError, match=cause):
        evalaudit.summarize(write("a.json", json.dumps(document)))
