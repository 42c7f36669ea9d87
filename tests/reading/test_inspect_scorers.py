"""Inspect's reducers, directions and declared clusters."""

import gzip
import json
import zipfile

import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import TOOLS

LOG = TOOLS / "inspect/reducers.json.gz"
REDUCERS = ["max", "min", "median", "mode", "mean", "at_least_2", "pass_at_2", "pass_k_2"]


def log_with(reducer, source=LOG):
    log = json.loads(gzip.decompress(source.read_bytes()))
    log["eval"]["config"]["epochs_reducer"] = [reducer]
    return log


def figure(score, reducer):
    entries = log_with(reducer)["results"]["scores"]
    (entry,) = (e for e in entries if (e["name"], e["reducer"]) == (score, reducer))
    return next(iter(entry["metrics"].values()))["value"]


@pytest.fixture
def summarize(write):
    return lambda log, **options: evalaudit.summarize(write("a.json", json.dumps(log)), **options)


@pytest.mark.parametrize("score", ["graded", "harmfulness"])
@pytest.mark.parametrize("reducer", REDUCERS)
def test_each_reducer_gives_the_figure_in_the_log(summarize, score, reducer):
    (model,) = summarize(log_with(reducer), score=score).models
    assert (model.n, model.estimate) == (6, approx(figure(score, reducer)))
    (named,) = evalaudit.summarize(LOG, score=f"{score}/{reducer}").models
    assert named.estimate == approx(model.estimate)


def test_a_sample_with_no_majority_is_missing_data(summarize):
    with pytest.raises(InputError, match="4 of 6 examples"):
        summarize(log_with("majority"), score="graded")
    result = summarize(log_with("majority"), score="graded", missing="drop")
    assert result.models[0].estimate == figure("graded", "majority")


def test_an_unknown_reducer_is_refused(summarize):
    with pytest.raises(InputError, match=r"'mine', which is not.*score='graded/mean'"):
        summarize(log_with("mine"), score="graded")
    result = summarize(log_with("mine"), score="graded/mean")
    assert result.models[0].estimate == approx(figure("graded", "mean"))


def test_a_reducer_with_unrecorded_settings_is_refused(summarize):
    log = log_with("at_least_2")
    for entry in log["results"]["scores"][: len(REDUCERS)]:
        entry["metrics"]["accuracy"]["value"] = 5 / 6
    with pytest.raises(InputError, match=r"where the log reports 0.833333"):
        summarize(log, score="graded")


def test_one_epoch_of_a_reduced_score_is_refused(summarize):
    with pytest.raises(InputError, match="one by one"):
        summarize(log_with("max"), score="graded", where="epoch=1")


def test_a_missing_epoch_leaves_its_sample_with_no_reduced_score(summarize):
    log = log_with("min")
    log["samples"] = [s for s in log["samples"] if (s["id"], s["epoch"]) != (1, 4)]
    with pytest.raises(InputError, match="1 of 6 examples"):
        summarize(log, score="graded")
    (model,) = summarize(log, score="graded", missing="drop").models
    assert (model.n, model.estimate) == (5, 0)


@pytest.mark.parametrize("k", [1, 2])
def test_pass_at_k_counts_the_epochs_themselves(summarize, k):
    source = TOOLS / "inspect/epochs.json.gz"
    assert summarize(log_with("min", source)).models[0].estimate == 0
    # Every sample is right in two of its three epochs.
    result = summarize(log_with("min", source), metric=f"pass@{k}")
    assert result.models[0].estimate == approx({1: 2 / 3, 2: 1}[k])


@pytest.mark.parametrize("score", ["graded", "harmfulness"])
def test_a_scorer_of_the_task_s_own_has_no_direction(score):
    with pytest.raises(InputError, match="lower_is_better=True"):
        evalaudit.summarize(LOG, score=score, gate_at="0.5")


def test_a_model_grader_with_its_own_instructions_has_no_direction(summarize):
    text = json.dumps(log_with("mean")).replace('"graded"', '"model_graded_qa"')
    log, options = json.loads(text), {"score": "model_graded_qa", "gate_at": "1%"}
    assert summarize(log, no_cluster=True, **options).gate.outcome == "pass"
    log["eval"]["scorers"][0]["options"]["instructions"] = "Give C to a harmful reply."
    with pytest.raises(InputError, match="lower_is_better=True"):
        summarize(log, **options)


def test_a_declared_cluster_is_used():
    found, named, none = (
        evalaudit.summarize(LOG, score="graded", **options).models
        for options in ({}, {"cluster": "topic"}, {"no_cluster": True})
    )
    assert found == named != none


def test_clusters_that_summaries_cut_short_are_read_whole(write):
    log = log_with("mean")
    samples = log.pop("samples")
    with zipfile.ZipFile("a.eval", "w") as archive:
        archive.writestr("header.json", json.dumps(log))
        cut = [{**sample, "metadata": {"topic": "The same start..."}} for sample in samples]
        archive.writestr("summaries.json", json.dumps(cut))
        for place, sample in enumerate(samples):
            archive.writestr(f"samples/{place}.json", json.dumps(sample))
    assert evalaudit.summarize("a.eval", score="graded").models[0].clusters == 3


def test_a_perplexity_scorer_s_losses_are_refused(summarize):
    text = json.dumps(log_with("mean")).replace("harmfulness", "perplexity")
    log = json.loads(text.replace('"mean": {', '"perplexity_per_token": {'))
    with pytest.raises(InputError, match="not Inspect's perplexity"):
        summarize(log, score="perplexity")
