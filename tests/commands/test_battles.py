"""Ratings through `rank`, and the win rate of two systems through the other commands."""

import json

import jsonschema
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import evalaudit
from evalaudit import InputError
from tests.calibration.battles import Arena, spread, truth
from tests.helpers import ROOT, codes, estimates, span

SWAP = {"model_a": "model_b", "model_b": "model_a", "tie": "tie"}


def drawn(arena):
    return arena.draw(np.random.default_rng(0)).to_pandas()


def record(first, second, wins, losses, ties=0):
    winner = ["model_a"] * wins + ["model_b"] * losses + ["tie"] * ties
    return pd.DataFrame({"model_a": first, "model_b": second, "winner": winner})


def swapped(table):
    return table.assign(model_a=table.model_b, model_b=table.model_a, winner=table.winner.map(SWAP))


def width(figure):
    return figure.high - figure.low


def test_ratings_are_on_the_elo_scale_with_position_bias_removed():
    arena = Arena("", spread(4), 20_000, bias=0.6, strong_first=0.85)
    result, (ratings, bias) = evalaudit.rank(drawn(arena)), truth(arena)
    assert [(m.metric, m.rank_low, m.rank_high) for m in result.models] == [
        ("rating", place, place) for place in (1, 2, 3, 4)
    ]
    assert np.mean(estimates(result)) == pytest.approx(1000)
    assert estimates(result) == pytest.approx(ratings[::-1], abs=10)
    assert bias - 15 < result.position_bias["low"] < bias < result.position_bias["high"] < bias + 15
    assert "shown first is worth +10" in " ".join(result.summary)
    jsonschema.validate(result.to_dict(), json.loads((ROOT / "evalaudit/schema.json").read_text()))


def test_prompts_are_clusters_unasked_and_row_order_changes_nothing():
    table = drawn(Arena("", spread(4), 2000, 15, 0.8))
    clustered, alone = evalaudit.rank(table), evalaudit.rank(table, no_cluster=True)
    assert clustered.models[0].clusters == 15
    assert width(clustered.models[0]) > 2 * width(alone.models[0])
    assert span(evalaudit.rank(table[::-1]).models[0]) == pytest.approx(span(clustered.models[0]))
    # An id for each row does not hide the prompts.
    assert evalaudit.rank(table.assign(question_id=range(2000))).models[0].clusters == 15


def test_too_few_prompts_give_no_interval():
    result = evalaudit.rank(drawn(Arena("", spread(3), 300, 3)))
    assert [(m.low, m.rank_low, m.rank_high) for m in result.models] == [(None, 1, 3)] * 3
    assert "too-few-clusters" in codes(result)


@pytest.mark.parametrize("has_prompts", [True, False])
@pytest.mark.parametrize(("command", "models"), [(evalaudit.rank, 4), (evalaudit.compare, 2)])
def test_a_pair_in_both_orders_counts_once(command, models, has_prompts):
    once = drawn(Arena("", spread(models), 400))
    twice = pd.concat([once, swapped(once)]).sort_index(kind="stable")
    ours = command(twice if has_prompts else twice.drop(columns="prompt")).models[0]
    plain = command(once).models[0]
    assert ours.n == plain.n
    assert width(ours) == pytest.approx(width(plain), rel=0.05)


def test_an_unbeaten_newcomer_gets_a_wide_interval():
    table = drawn(Arena("", spread(4), 2000)).drop(columns="prompt")
    result = evalaudit.rank(pd.concat([table, record("new", "m1", 5, 0)]))
    new = next(model for model in result.models if model.name == "new")
    assert new.low < 1000 and width(new) > 800 and (new.rank_low, new.rank_high) == (1, 5)
    assert "few-battles" in codes(result)
    # A long run of wins over the best of the rest is a plain first place.
    assert evalaudit.rank(pd.concat([table, record("new", "m3", 25, 0)])).models[0].rank_high == 1


def test_groups_that_never_meet_are_named():
    with pytest.raises(InputError, match=r"2 groups that never meet.*'p', 'q'; 'x', 'y'"):
        evalaudit.rank(pd.concat([record("p", "q", 3, 2), record("x", "y", 3, 2)]))


def test_a_baseline_that_is_always_first_shows_no_position_bias():
    table = pd.concat([record("base", "x", 300, 100), record("base", "y", 100, 100)])
    result = evalaudit.rank(table)
    ratings = {model.name: model.estimate for model in result.models}
    assert ratings["base"] - ratings["x"] == pytest.approx(400 * np.log10(3), abs=2)
    assert result.position_bias is None and "position-bias" in codes(result)


def test_rows_with_the_winner_first_are_not_position_bias():
    table = pd.concat([record("x", "y", 90, 0), record("y", "x", 30, 0)])
    result = evalaudit.rank(table)
    assert np.ptp(estimates(result)) == pytest.approx(400 * np.log10(3), abs=3)
    assert result.position_bias is None
    assert estimates(evalaudit.compare(table)) == [0.75, 0.25]


def test_a_judge_that_always_picks_the_first_finds_no_winner():
    table = pd.concat([record(*pair, 50, 0).assign(id=range(50)) for pair in ("xy", "yx")])
    assert evalaudit.rank(table).position_bias["low"] > 0
    assert evalaudit.compare(table).comparisons[0].estimate == 0


@pytest.mark.parametrize(
    ("wins", "losses", "ties"), [(5, 0, 0), (6, 0, 10), (15, 5, 0), (50, 30, 20), (12, 9, 9)]
)
def test_a_comparison_agrees_with_the_sign_test(wins, losses, ties):
    (pair,) = evalaudit.compare(record("old", "new", losses, wins, ties)).comparisons
    assert (pair.metric, pair.baseline, pair.fixed, pair.broken) == (
        "win-rate",
        "old",
        wins,
        losses,
    )
    assert pair.estimate == pytest.approx((wins - losses) / (wins + losses + ties))
    assert (pair.verdict == "better") == (binomtest(wins, wins + losses).pvalue < 0.05)


def test_a_lopsided_order_is_balanced_and_an_even_one_is_left():
    lopsided = pd.concat([record("x", "y", 280, 120), record("y", "x", 70, 30)])
    assert estimates(evalaudit.compare(lopsided)) == pytest.approx([0.5, 0.5])
    assert "weight" not in evalaudit.compare(lopsided).data["columns"]
    even = pd.concat([record("x", "y", 77, 33), record("y", "x", 63, 27)])
    assert evalaudit.compare(even).models[0].estimate == pytest.approx(104 / 200)
    assert "position-bias" in codes(evalaudit.compare(record("x", "y", 30, 20)))


def test_groups_clusters_gates_and_power(tmp_path):
    table = drawn(Arena("", (0.0, 1.0), 600, 60, 0.3))
    table = table.assign(topic=table.prompt % 2, author=table.prompt // 3)
    options = {"baseline": "m0", "gate": "better"}
    result = evalaudit.compare(table, by="topic", flips=tmp_path / "flips.csv", **options)
    assert (result.exit_status, result.models[0].clusters, len(result.groups)) == (0, 60, 2)
    alone = evalaudit.compare(table, where="topic=1", baseline="m0").comparisons[0]
    assert result.groups[1].comparisons[0].estimate == pytest.approx(alone.estimate)
    assert evalaudit.compare(table, cluster="author").models[0].clusters == 20
    assert evalaudit.compare(table, baseline="m1", gate="no-regression").exit_status == 3
    assert evalaudit.summarize(table, gate_at="50%").exit_status == 3
    assert evalaudit.power(table, delta="5%").power.n > 600


def test_metadata_joins_on_the_prompts_id():
    table = record("x", "y", 10, 10).assign(id=[f"q{k}" for k in range(20)])
    topics = pd.DataFrame({"id": table.id, "topic": ["a"] * 10 + ["b"] * 10})[::-1]
    result = evalaudit.compare(table, metadata=topics, by="topic")
    assert [group.comparisons[0].estimate for group in result.groups] == [-1, 1]


def test_a_gate_counts_battles_with_no_verdict_against_the_candidate():
    table = record("old", "new", 5, 25)
    assert evalaudit.compare(table, gate="better").exit_status == 0
    lacking = pd.concat([table, table.assign(winner="")])
    assert evalaudit.compare(lacking, gate="better", missing="drop").exit_status == 4


def test_each_group_is_rated_alone_and_may_lack_a_model():
    table = drawn(Arena("", spread(4), 1000, 50, 0.3))
    table = table.assign(dataset=np.where(table.prompt % 2, "code", "chat"))
    table = table[(table.dataset == "chat") | ((table.model_a != "m0") & (table.model_b != "m0"))]
    result = evalaudit.rank(table, by="dataset")
    assert estimates(result) == estimates(evalaudit.rank(table))
    for group in result.groups:
        alone = evalaudit.rank(table, where=f"dataset={group.value}").models
        rated = {model.name: span(model) for model in group.models if model.estimate}
        assert rated == {model.name: pytest.approx(span(model)) for model in alone}
    assert result.groups[1].models[-1].estimate is None and "undefined-metric" in codes(result)
    assert "rating, overall and by dataset" in repr(result)


def test_a_long_file_in_both_orders_counts_each_pair_once():
    table = Arena("", spread(3), 60_000, both_orders=True).draw(np.random.default_rng(0))
    assert sum(model.n for model in evalaudit.rank(table).models) == 2 * 60_000
