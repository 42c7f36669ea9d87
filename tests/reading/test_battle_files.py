"""Battles as people save them, read through the win rate of two systems."""

import json

import numpy as np
import pandas as pd
import pytest

import evalaudit
from evalaudit import InputError
from tests.helpers import asked, codes, estimates, figures, frame

# The first side wins 3, loses 6 and ties 1.
OUTCOMES = [0] * 3 + [1] * 6 + [2]


def battles(words=("model_a", "model_b", "tie"), sides=("model_a", "model_b"), winner="winner"):
    named = dict(zip(sides, ["old", "new"], strict=False))
    return pd.DataFrame({**named, winner: [words[outcome] for outcome in OUTCOMES]})


def rates(*inputs, **options):
    return {model.name: model.estimate for model in evalaudit.summarize(*inputs, **options).models}


@pytest.mark.parametrize(
    "table",
    [
        battles(),
        battles(("model_a", "model_b", "tie (bothbad)")),
        battles(("A", "b", "Draw")),
        battles(("Model A", "Response B", "both_bad")),
        battles(("[[A]]", "[[B]]", "[[C]]"), winner="verdict"),
        battles(("A>>B", "B>A", "A=B"), winner="judge_winner"),
        battles(("old", "new", "tie")),
        battles(("left", "right", "tie"), ("left", "right")),
        battles(("first", "second", "equal"), ("System 1", "System 2"), "result"),
        battles((1, 2, 0), ("model_1", "model_2")),
        battles(("baseline", "candidate", "tie"), ("baseline", "candidate")),
        battles(("old", "new", "tie"), ()),
        pd.get_dummies(battles(), columns=["winner"], dtype=int),
        pd.get_dummies(battles(), columns=["winner"]).drop(columns="winner_tie"),
    ],
)
@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_the_usual_spellings(table, suffix, tmp_path):
    path = tmp_path / f"battles.{suffix}"
    if suffix == "csv":
        table.to_csv(path, index=False)
    else:
        table.to_json(path, orient="records", lines=True)
    assert rates(path) == pytest.approx({"old": 0.35, "new": 0.65})


def test_a_lone_winner_column(tmp_path):
    battles(("A", "B", "tie"), ()).to_csv(path := tmp_path / "votes.csv", index=False)
    assert rates(path) == pytest.approx({"A": 0.35, "B": 0.65})
    with pytest.raises(InputError, match="do not name the models"):
        evalaudit.compare(path, path)


def test_sides_that_hold_answers_are_not_models():
    answers = {
        side: [f"{side} says {k} words" for k in range(10)] for side in ("model_a", "model_b")
    }
    assert rates(battles().assign(**answers)) == pytest.approx({"A": 0.35, "B": 0.65})


def test_a_winner_and_a_loser_have_no_position():
    table = pd.DataFrame({"winner": ["x"] * 30 + ["y"] * 10, "loser": ["y"] * 30 + ["x"] * 10})
    assert rates(table) == {"x": 0.75, "y": 0.25}
    assert evalaudit.rank(table).position_bias is None


def test_files_of_scores_are_not_taken_for_battles():
    assert estimates(evalaudit.summarize(frame(correct=[1, 0], winner=["A", "B"]))) == [0.5]
    assert estimates(evalaudit.summarize(frame(f1=[0.25, 0.75], winner=["A", "B"]))) == [0.5]
    for predicted in ({"correct": [1, 0] * 5}, {"label": "x", "prediction": ["x", "y"] * 5}):
        assert estimates(evalaudit.summarize(battles().assign(**predicted))) == [0.5]
    wide = frame(model_a=[1, 0], model_b=[1, 1], winner=["tie", "model_b"])
    assert estimates(evalaudit.summarize(wide, score=["model_a", "model_b"])) == [0.5, 1]
    graded = frame(verdict=["right", "wrong", "right", "right"] * 3)
    assert evalaudit.summarize(graded, score="verdict").models[0].metric != "win-rate"
    with pytest.raises(InputError, match="needs battles"):
        evalaudit.summarize(frame(correct=[1, 0]), metric="win-rate")


def test_two_columns_of_winners_are_a_question():
    table = battles(winner="judge_winner").assign(human_winner="model_a")
    assert asked(evalaudit.summarize, table) == [{"score": [name]} for name in table.columns[2:]]
    assert rates(table, score="human_winner")["old"] == 1


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (battles(("model_a", "model_b", "maybe")), "row 10: the winner 'maybe'.*cannot be read"),
        (battles(("old", "other", "tie")), "'other'.*6 rows"),
        (battles((1, 0, 0)), "the winner '1'"),
        (battles((0, 1, 2)), "the winner '0'"),
        (battles().assign(model_b=["new"] * 9 + [""]), "'model_b' is blank"),
        (battles().assign(model_b=["new"] * 9 + ["New"]), "spelled another way"),
        (battles(("A", "B", "tie")).assign(model_a="B", model_b="A"), "or the side of that name"),
        (battles(winner="x").assign(winner_model_a=1, winner_model_b=1), "one must be 1"),
        (battles().assign(model_b=["new"] * 9 + ["third"]), "3 models.*evalaudit rank"),
    ],
)
def test_errors_name_their_cause(table, message):
    with pytest.raises(InputError, match=message):
        evalaudit.compare(table)


@pytest.mark.parametrize("command", [evalaudit.compare, evalaudit.rank])
def test_every_row_is_scored_or_left_out_for_a_reason(command):
    odd = {"model_a": "old", "model_b": ["old", "new", "new"], "winner": ["tie", "", "tie"]}
    table = pd.concat([battles().assign(split="test"), pd.DataFrame(odd).assign(split="test")])
    table.iloc[-1, -1] = "dev"
    assert asked(command, table, where="split=test") == [{"missing": "drop"}]
    result = command(table, where="split=test", missing="drop")
    (account,) = result.data["rows"]
    assert (account["read"], account["scored"]) == (13, 10)
    assert list(account["left_out"].values()) == [1, 1, 1]
    assert "missing-data" in codes(result)


def test_one_order_without_a_verdict_leaves_out_the_other():
    table = battles().assign(id=range(10))
    swapped = table.assign(model_a="new", model_b="old", winner=["error"] + ["model_a"] * 9)
    result = evalaudit.compare(pd.concat([table, swapped]), missing="drop")
    assert (result.models[0].n, result.data["rows"][0]["scored"]) == (9, 18)


def saved(path, records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def mt_bench(games, **more):
    """In both games, MT-Bench names the winner by the row's own `model_1` and `model_2`."""
    return [
        {
            "question_id": row // 2,
            "model_1": "old",
            "model_2": "new",
            "g1_winner": one,
            "g2_winner": other,
            "judge": ["gpt-4", "pair-v2"],
            "turn": row % 2 + 1,
            "tstamp": 1.7e9 + row,
            **more,
        }
        for row, (one, other) in enumerate(games)
    ]


def test_mt_bench_gives_its_own_win_rate_and_shows_position_bias(tmp_path):
    games = [
        ("model_2", "model_2"),
        ("model_1", "model_2"),
        ("model_2", "tie"),
        ("model_1", "model_2"),
    ]
    path = saved(tmp_path / "gpt-4_pair.jsonl", mt_bench(games * 10))
    new = evalaudit.compare(path).models[1]
    assert (new.name, new.estimate, new.n, new.clusters) == ("new", 0.625, 40, 20)
    ranked = evalaudit.rank(path)
    assert (ranked.models[0].name, ranked.models[0].n) == ("new", 40)
    assert ranked.position_bias["low"] > 0


def test_mt_bench_has_no_position_where_it_graded_each_answer_alone(tmp_path):
    games = [("model_2", "model_2"), ("model_1", "model_1")] * 10
    path = saved(tmp_path / "pair.jsonl", mt_bench(games, m1_score=7.5, m2_score=8.5))
    assert evalaudit.rank(path).position_bias is None


def alpaca_eval(path, name, preferences):
    records = [
        {
            "instruction": f"Question {row}. " + "Explain at length. " * 20,
            "output_1": "One answer.",
            "generator_1": "reference",
            "dataset": "koala",
            "output_2": "Another.",
            "generator_2": name,
            "preference": preference,
        }
        for row, preference in enumerate(preferences)
    ]
    path.write_text(json.dumps(records, indent=2))
    return path


def test_alpaca_eval_has_shares_of_a_win_and_no_position(tmp_path):
    one = alpaca_eval(tmp_path / "one.json", "one", [1.0001, 1.9, 1.5, 0, 1.2] * 8)
    assert rates(one)["one"] == pytest.approx((0.0001 + 0.9 + 0.5 + 0.5 + 0.2) / 5)
    other = alpaca_eval(tmp_path / "other.json", "other", [2, 2, 1, 2, 2] * 8)
    result = evalaudit.rank(one, other)
    assert [model.name for model in result.models] == ["other", "reference", "one"]
    assert result.data["columns"]["cluster"] == ["instruction"]
    assert result.position_bias is None and not result.warnings
    assert figures(evalaudit.rank(tmp_path)) == figures(result)
    with pytest.raises(InputError, match="AlpacaEval writes 1 to 2"):
        evalaudit.summarize(alpaca_eval(one, "one", np.arange(5).tolist()))


@pytest.mark.parametrize("names", [["1.0", "1.1", "1.2"], [f"Big Model ({k}B)" for k in range(29)]])
def test_versions_and_long_names_are_models(names):
    sides = {"model_a": np.resize(names, 30), "model_b": np.resize(np.roll(names, 1), 30)}
    table = pd.DataFrame(sides | {"winner": ["A", "B", "tie"] * 10})
    assert {model.name for model in evalaudit.rank(table).models} == set(names)


def test_a_winner_under_an_unknown_name_is_offered():
    assert asked(evalaudit.rank, battles(winner="gpt4")) == [{"score": ["gpt4"]}]


@pytest.mark.parametrize("sides", [{}, {"model_a": "A", "model_b": "B"}])
@pytest.mark.parametrize("order", [{"order": ["AB", "BA"]}, {"swapped": [False, True]}])
def test_a_column_may_give_the_order_shown(sides, order):
    # Half the pairs go to whichever is shown first, and half to B.
    table = pd.DataFrame({"id": np.arange(80) // 2, **sides, "winner": list("ABBB") * 20})
    table = table.assign(**{name: cells * 40 for name, cells in order.items()})
    result = evalaudit.compare(table)
    assert (estimates(result), result.models[0].n) == ([0.25, 0.75], 40)
    assert "position-bias" not in codes(result)
    assert evalaudit.rank(table).position_bias["estimate"] > 100


def test_shuffled_sides_leave_a_model_called_old_as_the_baseline():
    turned = battles().rename(columns={"model_a": "model_b", "model_b": "model_a"})
    assert evalaudit.compare(pd.concat([turned, battles()])).comparisons[0].baseline == "old"
    assert evalaudit.compare(turned).comparisons[0].baseline == "new"
