"""Ranks, their ranges, and who may be first."""

import io
import json

import jsonschema
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.linalg import hadamard
from scipy.stats import rankdata, studentized_range, trim_mean

import evalaudit
from evalaudit import InputError
from evalaudit.inference import ranks
from evalaudit.inference.across_data_sets import tied_sets
from evalaudit.render.formats import as_text
from tests.helpers import EXAMPLES, ROOT, asked, codes, estimates, frame, span


def ranges(result):
    return [(m.name, m.rank, m.rank_low, m.rank_high) for m in result.models]


def right(count, n=200):
    return [1] * count + [0] * (n - count)


def long_table(scores, model="model", example="id", run="seed", score="score"):
    """From models by runs by examples."""
    places = np.indices(scores.shape).reshape(3, -1)
    names = [f"m{one}" for one in places[0]]
    columns = {model: names, run: places[1], example: places[2], score: scores.ravel()}
    return pd.DataFrame(columns).drop(columns=[run] * (scores.shape[1] == 1))


def spread_models(count, seed=0, n=200, runs=1):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=n) + rng.normal(size=(count, runs, n))
    return scores + np.linspace(0, 1.5, count)[:, None, None]


def test_models_are_sorted_with_their_ranges():
    result = evalaudit.rank({"c": right(60), "a": right(150), "b": right(149), "d": right(60)})
    assert ranges(result) == [("a", 1, 1, 2), ("b", 2, 1, 2), ("c", 3, 3, 4), ("d", 3, 3, 4)]
    assert (
        result.summary[0] == "No clear winner: 2 of the 4 models may be first in accuracy (a, b)."
    )


def test_each_score_is_the_one_that_summarize_gives():
    ranked, plain = (run(EXAMPLES / "seeds.csv") for run in (evalaudit.rank, evalaudit.summarize))
    assert {m.name: span(m) for m in ranked.models} == {m.name: span(m) for m in plain.models}


@pytest.mark.parametrize("fixed", range(4, 9))
def test_two_models_are_ranked_just_when_compare_has_a_verdict(fixed):
    grades = {"old": right(100), "new": right(100 + fixed)}
    is_better = evalaudit.compare(grades).comparisons[0].verdict == "better"
    assert evalaudit.rank(grades).models[0].rank_high == (1 if is_better else 2)


@pytest.mark.parametrize(("share", "worst"), [(0.95, 8), (1.07, 7)])
def test_the_bar_among_equals_is_tukeys(share, worst):
    gap = share * studentized_range.ppf(0.95, 8, np.inf) / np.sqrt(1024)
    scores = 5 + hadamard(1024)[1:9] + gap * np.array([0.5, 0, 0, 0, 0, 0, 0, -0.5])[:, None]
    assert evalaudit.rank(long_table(scores[:, None])).models[0].rank_high == worst


def test_lower_is_better_mirrors_and_an_unknown_direction_is_asked_about():
    scores = spread_models(8)
    table = long_table(-scores, score="oddness")
    assert len(asked(evalaudit.rank, table, score="oddness")) == 2
    mirrored = evalaudit.rank(table, score="oddness", lower_is_better=True)
    assert ranges(mirrored) == ranges(evalaudit.rank(long_table(scores)))


def test_each_metric_has_its_own_order():
    table = long_table(spread_models(3)).assign(latency=lambda t: t["score"] + 20)
    result = evalaudit.rank(table, score=["score", "latency"])
    assert [m.name for m in result.models] == ["m2", "m1", "m0", "m0", "m1", "m2"]


def test_a_lucky_newcomer_does_not_hide_the_gaps_between_the_others():
    result = evalaudit.rank({"new": "2/2", "good": "900/1000", "fair": "700/1000"})
    assert ranges(result) == [("new", 1, 1, 3), ("good", 2, 1, 2), ("fair", 3, 2, 3)]


def test_whoever_may_be_first_is_among_a_sweeps_ties():
    for seed in range(3):
        scores = spread_models(12, seed) * 0.1
        scores[-1] += 3 * (noise := np.random.default_rng(seed).normal(size=200)) - 3 * noise.mean()
        scores[-1] += 0.05
        ranked, swept = (
            run(long_table(scores)) for run in (evalaudit.rank, evalaudit.sweep_correct)
        )
        # The noisy winner is clear of nobody, but the steady runner-up is clear of some.
        assert {m.name for m in ranked.models if m.rank_low == 1} < set(swept.tied_with_best)


def test_clusters_widen_the_ranges():
    rng, speaker = np.random.default_rng(0), np.arange(400) % 8
    scores = rng.normal(size=(6, 1, 8))[..., speaker] + rng.normal(size=(6, 1, 400))
    table = long_table(scores).assign(speaker=np.tile(speaker, 6))
    clustered, naive = (evalaudit.rank(table, no_cluster=flag).models for flag in (False, True))
    assert (clustered[0].rank_high, naive[0].rank_high < 4) == (6, True)


def test_too_few_clusters_settle_nothing():
    table = long_table(spread_models(4)).assign(speaker=lambda t: t["id"] % 3)
    result = evalaudit.rank(table)
    assert {(m.rank_low, m.rank_high) for m in result.models} == {(1, 4)}
    assert "too-few-clusters" in codes(result)


def test_a_model_with_no_value_has_no_rank():
    label = right(50, 100)
    answers = {"none": right(0, 100), "all": right(100, 100), "true": label}
    result = evalaudit.rank(answers, label=label, metric="precision")
    assert ranges(result) == [("true", 1, 1, 1), ("all", 2, 2, 2), ("none", None, None, None)]


def test_one_model_is_refused():
    with pytest.raises(InputError, match="needs several models"):
        evalaudit.rank(right(5))


@pytest.mark.parametrize("shape", [np.asarray, np.exp, lambda scores: (scores > 1) * 1])
def test_bounding_most_pairs_gives_nearly_the_ranges_of_calibrating_all(monkeypatch, shape):
    table = long_table(shape(spread_models(25)))
    exact = np.array([own[2:] for own in ranges(evalaudit.rank(table))])
    monkeypatch.setattr(ranks, "MOST_PAIRS", 0)
    bounded = np.array([own[2:] for own in ranges(evalaudit.rank(table))])
    widening = (bounded - exact) * [-1, 1]
    assert widening.min() >= -1 and 0 <= widening.mean() < 2


def benchmarks():
    sizes, rates = {"big": 1000, "small": 100}, {"a": (0.8, 0.2), "b": (0.7, 0.9)}
    return pd.concat(
        frame(model=model, benchmark=name, correct=right(round(rate * n), n))
        for model, own in rates.items()
        for (name, n), rate in zip(sizes.items(), own, strict=True)
    )


def test_benchmarks_count_equally_and_may_number_their_own_examples():
    result = evalaudit.rank(benchmarks(), by="benchmark")
    macro = evalaudit.summarize(benchmarks(), id=["id", "benchmark"], macro="benchmark")
    assert estimates(result) == approx([0.8, 0.5]) and "weighted equally" in result.summary[1]
    assert span(result.models[0]) == approx(span(macro.models[1]))
    (row,) = (line for line in as_text(result, "markdown").splitlines() if line.startswith("| b |"))
    assert row.startswith("| b | 1 | 1 | 80.0% | ") and row.endswith("| 70.0% | 90.0% |")


def test_what_cannot_be_averaged_is_pooled_and_says_so():
    table = long_table(spread_models(2)).assign(topic=lambda t: t["id"] % 3)
    result = evalaudit.rank(table, by="topic", metric="median")
    assert estimates(result) == estimates(evalaudit.rank(table, metric="median"))
    assert "over all examples" in result.summary[1]


def test_many_benchmarks_fit_the_terminal():
    table = long_table(spread_models(3)).assign(
        topic=lambda t: "topic " + (t["id"] % 20).astype(str)
    )
    text = str(evalaudit.rank(table, by="topic"))
    assert max(map(len, text.splitlines())) <= 80 and "topic 19" in text


@pytest.mark.parametrize("runs", [1, 3])
def test_methods_on_data_sets_need_no_flags(runs):
    scores = spread_models(5, n=30, runs=runs).round(0) + 10
    result = evalaudit.rank(long_table(scores, "classifier_name", "dataset_name", "iteration"))
    mean_ranks = rankdata(-scores.mean(axis=1), axis=0).mean(axis=1)
    middles = trim_mean(scores, 0.25, axis=2).mean(axis=1)
    for model in result.models:
        place = int(model.name[1:])
        assert model.mean_rank["estimate"] == approx(mean_ranks[place])
        assert model.iqm["estimate"] == approx(middles[place])
    for model in result.models:
        tied = {
            name
            for own in result.tied_sets
            if model.name in own["models"]
            for name in own["models"]
        }
        assert max(len(tied), 1) == model.mean_rank["rank_high"] - model.mean_rank["rank_low"] + 1


def test_a_column_for_each_method_is_offered():
    table = pd.DataFrame(spread_models(3)[:, 0].T, columns=["svm", "knn", "tree"])
    table.insert(0, "dataset", [f"d{k}" for k in range(200)])
    (offer,) = asked(evalaudit.rank, table, higher_is_better=True)
    assert offer == {"id": ["dataset"], "score": ["svm", "knn", "tree"]}


def test_tied_sets_hold_every_tied_pair_and_no_other():
    upper = np.triu(np.random.default_rng(0).random((12, 12)) < 0.5, 1)
    tied, covered = upper | upper.T | np.eye(12, dtype=bool), np.eye(12, dtype=bool)
    for members in tied_sets(tied):
        covered[np.ix_(members, members)] = True
    assert np.array_equal(covered, tied)


@pytest.mark.parametrize("example", ["id", "dataset"])
def test_every_output_has_the_ranks(example):
    result = evalaudit.rank(long_table(spread_models(4), example=example))
    schema = json.loads((ROOT / "evalaudit/schema.json").read_text())
    jsonschema.validate(json.loads(as_text(result, "json")), schema)
    rows = pd.read_csv(io.StringIO(as_text(result, "csv")))
    assert list(rows["rank_high"]) == [model.rank_high for model in result.models]
    assert "rank range" in as_text(result, "markdown") and "rank range" in result._repr_html_()
    title = result.plot().axes[1].get_title("left")
    assert title.startswith("mean rank" if example == "dataset" else "rank ranges")
