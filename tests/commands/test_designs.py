"""Clusters, training runs, folds, weights and macro averages."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.calibration import worlds
from tests.helpers import changes, codes, frame, span


def speakers(count=20, size=30, icc=0.2, seed=0):
    draw = worlds.clustered((size,) * count, 0.7, 0.7, icc)
    return [frame(**columns) for columns in draw(np.random.default_rng(seed))[0]]


def test_a_cluster_column_is_used_without_being_asked():
    result, ignored = (evalaudit.compare(*speakers(), no_cluster=off) for off in (False, True))
    assert (result.models[0].clusters, result.data["columns"]["cluster"]) == (20, ["speaker"])
    assert np.ptp(span(result.comparisons[0])) > 2 * np.ptp(span(ignored.comparisons[0]))


@pytest.mark.parametrize("count", [1, 2, 4])
@pytest.mark.parametrize("fixed", [0, 300])
def test_too_few_clusters_never_pass(count, fixed):
    result = evalaudit.compare(
        *changes(400, fixed, 0, speaker=np.arange(400) % count),
        gate="better",
        allow_inconclusive=True,
    )
    assert (result.comparisons[0].verdict, result.exit_status) == ("inconclusive", 4)
    assert "too-few-clusters" in codes(result)


def test_clusters_of_one_change_nothing():
    tables = changes(100, 8, 0, own=range(100))
    assert span(evalaudit.compare(*tables, cluster="own").comparisons[0]) == span(
        evalaudit.compare(*tables).comparisons[0]
    )


def test_cluster_bootstrap():
    table = speakers(60, 20)[0]
    table.loc[table["speaker"] == 7, "correct"] = False
    (model,) = evalaudit.cluster_bootstrap(table).models
    assert span(model) == span(evalaudit.summarize(table).models[0])
    assert tuple(model.naive.values()) == span(
        evalaudit.summarize(table, no_cluster=True).models[0]
    )
    rates = table.groupby("speaker")["correct"].mean()
    assert model.bootstrap["se"] == approx(rates.std(ddof=0) / np.sqrt(60), rel=0.03)
    assert model.design_effect == approx(1 + 19 * model.icc, rel=0.02)
    assert model.effective_n == approx(1200 / model.design_effect)
    assert model.influential[0] == {
        "cluster": "7",
        "n": 20,
        "shift": approx(rates.drop(7).mean() - rates.mean()),
    }
    with pytest.raises(InputError, match="cluster="):
        evalaudit.cluster_bootstrap(table.drop(columns="speaker"))


@pytest.mark.parametrize("name", ["repo", "shard"])
def test_hidden_clustering_is_found(name):
    tables = [table.rename(columns={"speaker": name}) for table in speakers()]
    (warning,) = evalaudit.compare(*tables).warnings
    assert warning.code == "hidden-clustering" and warning.numbers["widening"] > 2
    assert f"--cluster {name}" in warning.message and f"--by {name}" in warning.message
    assert not evalaudit.compare(*tables, by=name).warnings


def test_hidden_clustering_is_quiet_on_unrelated_columns_and_on_answers():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        label = rng.integers(8, size=600)
        prediction = np.where(rng.random(600) < 0.7 + label / 30, label, (label + 1) % 8)
        fault = np.where(label == prediction, 0, rng.integers(1, 6, 600))
        table = frame(
            label=label,
            prediction=prediction,
            label_name=label + 100,
            fault=fault,
            batch=rng.integers(12, size=600),
            topic=rng.integers(30, size=600),
        )
        assert "hidden-clustering" not in codes(evalaudit.summarize(table))


def test_unequal_draws_are_averaged_within_their_example():
    table = frame(id=list("aaaab"), correct=[1, 1, 1, 1, 0])
    assert evalaudit.summarize(table, repeats=True).models[0].estimate == 0.5


@pytest.mark.parametrize(
    ("scores", "sd", "worst"), [([88, 87, 89, 88, 88], 0.71, 87), ([95, 78, 92, 80, 95], 8.34, 78)]
)
def test_one_score_a_run(scores, sd, worst):
    (model,) = evalaudit.summarize(pd.DataFrame({"seed": range(5), "accuracy": scores})).models
    assert model.across_runs == {
        "mean": 88,
        "sd": approx(sd, abs=0.005),
        "worst": worst,
        "best": max(scores),
    }


def test_runs_widen_the_interval_and_change_the_wording():
    tables = [
        pd.DataFrame(columns)
        for columns in worlds.seeds(800, (4, 4), 0.2)(np.random.default_rng(1))[0]
    ]
    result, blind = (
        evalaudit.compare(*tables),
        evalaudit.compare(*tables, ignore="seed", repeats=True),
    )
    by_seed = tables[0].groupby("seed")["correct"].mean()
    assert result.models[0].across_runs == approx(
        {"mean": by_seed.mean(), "sd": by_seed.std(), "worst": by_seed.min(), "best": by_seed.max()}
    )
    # The two-way analysis of variance: the noise of examples within runs is counted once.
    grid = tables[0].pivot(index="id", columns="seed", values="correct").to_numpy(float)
    residuals = grid - grid.mean(axis=0) - grid.mean(axis=1, keepdims=True) + grid.mean()
    effect = by_seed.var() - (residuals**2).sum() / (799 * 3) / 800
    assert result.models[0].se ** 2 == approx(blind.models[0].se ** 2 + effect / 4)
    assert "about the methods" in result.summary[-1]


def test_a_run_that_lacks_examples_is_missing_data():
    with pytest.raises(InputError, match="in at least one 'seed'"):
        evalaudit.summarize(frame(id=list("aba"), seed=[1, 1, 2], correct=[1, 0, 1]))


def test_out_of_fold_predictions_carry_the_caveat():
    result = evalaudit.summarize(frame(fold=np.arange(200) % 5, correct=np.arange(200) % 7 > 0))
    assert (result.models[0].n, result.models[0].method, codes(result)) == (
        200,
        "wilson",
        {"cross-validation"},
    )


def test_weights():
    table = frame(correct=[1, 0, 0, 1], w=[3, 1, 1, 0])
    (model,) = evalaudit.summarize(table, weight="w").models
    assert (model.estimate, model.effective_n) == approx((0.6, 25 / 11))
    assert span(
        evalaudit.summarize(table.assign(w=table["w"] * 1e6), weight="w").models[0]
    ) == approx(span(model))
    with pytest.raises(InputError, match="row 2: the weight '-1' is negative"):
        evalaudit.summarize(table.assign(w=[1, -1, 1, 1]), weight="w")


def test_macro_is_stratified():
    rng = np.random.default_rng(0)
    task = np.repeat([0, 1, 2], [20, 50, 400])
    table = frame(task=task, score=10 * task + rng.normal(size=470))
    (model,), groups = (
        evalaudit.summarize(table, macro="task").models,
        table.groupby("task")["score"],
    )
    assert (model.estimate, model.se) == approx(
        (groups.mean().mean(), np.sqrt(np.sum(groups.sem() ** 2)) / 3)
    )


@pytest.mark.parametrize("option", ["by", "weight", "macro", "cluster"])
def test_what_a_table_of_runs_cannot_do_is_refused_by_name(option):
    with pytest.raises(InputError, match=f"{option}= cannot be used with one score per run"):
        evalaudit.summarize(
            pd.DataFrame({"seed": [1, 2], "score": [3, 4], "x": 1}), **{option: "x"}
        )


def test_time_is_refused_where_there_are_no_examples():
    runs = pd.DataFrame({"seed": range(5), "score": [80, 81, 79, 80.5, 82]})
    with pytest.raises(InputError, match="time"):
        evalaudit.summarize(runs, time="row")
