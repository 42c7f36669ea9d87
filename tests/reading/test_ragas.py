"""A ragas frame has a question and a column for each metric, and no ids."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import TOOLS, asked, estimates

SAVED = TOOLS / "ragas/results.csv"
SHARES = np.arange(40) / 100
NEW = ("user_input", "retrieved_contexts", "response", "reference")
OLD = ("question", "contexts", "answer", "ground_truth")


def result(fields=NEW, **columns):
    samples = {name: [f"The {at} of item {n}" for n in range(40)] for at, name in enumerate(fields)}
    return pd.DataFrame({**samples, **columns})


@pytest.mark.parametrize("given", [SAVED, SAVED.with_suffix(".json"), pd.read_csv(SAVED)])
def test_the_figures_are_those_that_ragas_printed(given):
    assert estimates(evalaudit.summarize(given)) == approx([0.375, 0.6212, 0.75, 0.7906], abs=1e-4)


@pytest.mark.parametrize("fields", [NEW, OLD])
@pytest.mark.parametrize(
    ("metric", "verdict"),
    [("context_entity_recall", "better"), ("noise_sensitivity(mode=relevant)", "worse")],
)
def test_rows_pair_by_question_and_have_a_direction(write, fields, metric, verdict):
    old = write("a.csv", result(fields, **{metric: SHARES}))
    new = write("b.csv", result(fields, **{metric: SHARES + 0.5})[::-1])
    found = evalaudit.compare(old, new).to_dict()["comparisons"][0]
    assert (found["verdict"], min(found["fixed"], found["broken"])) == (verdict, 0)


def test_own_metrics_are_scored_and_costs_are_not():
    given = result(faithfulness=SHARES, politeness=SHARES * 2, latency_s=SHARES / 2, top_k=5)
    assert [m.metric for m in evalaudit.summarize(given).models] == ["faithfulness", "politeness"]


def test_a_question_that_comes_twice_is_two_examples():
    given = result(faithfulness=SHARES).iloc[[0, *range(40)]]
    assert evalaudit.summarize(given).models[0].n == 41


@pytest.mark.parametrize("ids", [{}, {"id": range(80)}])
def test_stacked_systems_are_not_pooled(write, ids):
    parts = [result(faithfulness=SHARES + at / 2, retriever=name) for at, name in enumerate("ab")]
    path = write("a.csv", pd.concat(parts).assign(**ids))
    chosen = next(one for one in asked(evalaudit.summarize, path) if "model" in one)
    assert estimates(evalaudit.summarize(path, **chosen)) == approx([0.195, 0.695])


def test_a_column_of_errors_is_still_noticed():
    given = result(faithfulness=SHARES, judge_error=["API timeout"] + [""] * 39)
    with pytest.raises(InputError, match="judge_error"):
        evalaudit.summarize(given)


@pytest.mark.parametrize("fields", [NEW, OLD])
def test_the_answers_can_still_be_scored(fields):
    given = result(fields, faithfulness=SHARES)
    given[fields[2]] = given[fields[3]]
    assert estimates(evalaudit.summarize(given, metric="chrf")) == [100]
