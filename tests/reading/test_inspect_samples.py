"""Inspect's long inputs, samples scored after an error, and tasks with different scorers."""

import json

import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import TOOLS

LOGS = TOOLS / "inspect"
AWKWARD = LOGS / "awkward.eval"


def test_a_sample_counts_if_the_run_scores_errors():
    result = evalaudit.summarize(AWKWARD)
    assert (result.models[0].n, result.models[0].estimate) == (12, approx(2 / 3))
    assert any("1 sample scored after an error" in note for note in result.data["notes"])


def test_a_score_beside_an_error_is_otherwise_missing(write):
    samples = [{"id": n, "scores": {"match": {"value": "I"}}} for n in range(4)]
    samples[0]["error"] = {"message": "cancelled"}
    with pytest.raises(InputError, match="1 of 4"):
        evalaudit.summarize(
            write("a.json", json.dumps({"eval": {"task": "t", "model": "m"}, "samples": samples}))
        )


def test_inputs_that_summaries_cut_short_are_read_whole():
    assert len(evalaudit.summarize(AWKWARD, by="input").groups) == 12


def test_each_scorer_covers_its_own_tasks(write):
    for name in ("awkward.eval", "epochs.eval"):
        write(f"logs/{name}", (LOGS / name).read_bytes())
    result = evalaudit.summarize("logs")
    assert [(model.metric, model.n, model.estimate) for model in result.models] == [
        ("includes", 12, approx(2 / 3)),
        ("match", 6, approx(0.5)),
    ]
