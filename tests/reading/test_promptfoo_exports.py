"""promptfoo's CSV export, and folders of its outputs."""

import pandas as pd
import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import TOOLS

OUTPUTS = TOOLS / "promptfoo"


def found(result):
    return [(model.name, model.n, model.estimate) for model in result.models]


def export(provider, words, passed):
    """In the older layout, which has each verdict in the output's cell."""
    cells = [f"[{'PASS' if word in passed else 'FAIL'}] (0.50, tone: 0.25)\n\nhi" for word in words]
    return pd.DataFrame({"word": list(words), f"[{provider}] Say it": cells})


@pytest.mark.parametrize("score", ["success", "score"])
@pytest.mark.parametrize("twin", ["repeats.json", "scenarios.jsonl"])
def test_the_csv_reads_as_the_json_does(twin, score):
    sheet = (OUTPUTS / twin).with_suffix(".csv")
    ours, theirs = (evalaudit.summarize(path, score=score) for path in (sheet, OUTPUTS / twin))
    assert ours.models == theirs.models


@pytest.mark.parametrize("name", ["scenarios.csv", "scenarios.jsonl"])
@pytest.mark.parametrize("options", [{}, {"score": "letters"}])
def test_a_scenario_s_tests_are_examples(name, options):
    (model,) = evalaudit.summarize(OUTPUTS / name, **options).models
    assert (model.n, model.clusters, model.estimate) == (6, None, approx(5 / 6))


def test_verdicts_in_the_output_s_cell(write):
    path = write("a.csv", export("one", "abcda", "a"))
    assert found(evalaudit.summarize(path)) == [("one", 5, 0.4)]
    assert evalaudit.summarize(path, score="tone").models[0].estimate == 0.25


@pytest.mark.parametrize(
    ("cell", "cause"), [("[ERROR] 429", "1 of 4"), ("", "1 of 4"), ("hi", "line .*not PASS")]
)
def test_a_test_with_no_verdict_is_not_a_failure(write, cell, cause):
    table = export("one", "abcd", "a")
    table.iloc[2, 1] = cell
    with pytest.raises(InputError, match=cause):
        evalaudit.summarize(write("a.csv", table))


def test_a_bracket_in_a_name_is_not_enough(write):
    path = write("a.csv", "id,[mg] dose,correct / a,1,1 / b,2,0")
    assert found(evalaudit.summarize(path)) == [("a", 2, 0.5)]


def test_a_folder_of_providers_pairs_tests_by_their_variables(write):
    write("run/a.csv", export("one", "abcd", "ab"))
    write("run/b.csv", export("two", "dcba", "abc"))
    (pair,) = evalaudit.compare("run").comparisons
    assert (pair.baseline, pair.candidate, pair.fixed, pair.broken) == ("one", "two", 1, 0)


def test_a_folder_of_suites_is_one_model(write):
    write("run/a.csv", export("one", "abcd", "ab"))
    write("run/b.csv", export("one", "wx", "wx"))
    result = evalaudit.summarize("run", by="task")
    assert found(result) == [("one", 6, approx(4 / 6))]
    assert [(group.value, group.models[0].n) for group in result.groups] == [("a", 4), ("b", 2)]


def test_reruns_are_pooled_only_if_asked(write):
    write("run/a.csv", export("one", "abcd", "ab"))
    write("run/b.csv", export("one", "abcd", "abcd"))
    assert found(evalaudit.compare("run")) == [("a/one", 4, 0.5), ("b/one", 4, 1)]
    assert found(evalaudit.summarize("run", repeats=True)) == [("one", 4, 0.75)]
