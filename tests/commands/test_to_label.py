"""The sheet for people to fill in. Every label here is simulated."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evalaudit
from evalaudit import InputError
from tests.helpers import codes, frame

FILES = "alpha.csv", "bravo.csv"


@pytest.fixture
def files(write):
    rng = np.random.default_rng(0)
    for name in FILES:
        is_good = rng.random(300) < 0.6
        replies = [f"{'good' if own else 'bad'} reply,\n{rng.random()} é" for own in is_good]
        write(
            name,
            frame(
                id=[f"{k:04}" for k in range(300)],
                question=[f"=What is {k} squared?" for k in range(300)],
                prompt=f"You are {name}, a helpful assistant.",
                response=replies,
                score=1 * (is_good | (rng.random(300) < 0.2)),
                judge_reasoning="The reply is plainly right.",
                latency_ms=rng.random(300),
            ),
        )
    return FILES


def filled(path="todo.csv"):
    sheet = pd.read_csv(path)
    return sheet.assign(human=np.where(sheet["response"].str.startswith("good"), "pass", "fail"))


def labelled(result):
    return [model.judge["labelled"] for model in result.models]


def test_the_sheet_has_the_text_and_hides_the_judge_and_the_model(files, cli):
    assert cli("to-label", *files, "--n", "40", "--output", "todo.csv").returncode == 0
    text, sheet = Path("todo.csv").read_text(encoding="utf-8"), pd.read_csv("todo.csv")
    assert list(sheet) == ["label_key", "id", "question", "response", "human"]
    assert text.startswith("\ufeff") and "alpha" not in text
    assert sheet["human"].isna().all() and set(sheet["id"].value_counts()) == {2}
    assert len(sheet) == 80 and sheet["question"].str.startswith("'=").all()
    is_first = sheet["response"][::2].isin(pd.read_csv(files[0])["response"])
    assert 10 < is_first.sum() < 30


def test_the_draw_is_random_and_does_not_depend_on_order(files):
    drawn = [set(evalaudit.to_label(files[0], n=60, seed=s).to_frame()["id"]) for s in range(40)]
    assert len(set().union(*drawn)) >= 298
    backwards = pd.read_csv(files[0], dtype=str)[::-1]
    assert set(evalaudit.to_label(backwards, n=60).to_frame()["id"]) == drawn[0]


@pytest.mark.parametrize(
    "save",
    [
        lambda sheet: sheet.to_csv("back.csv", index=False, sep=";", encoding="cp1252"),
        lambda sheet: sheet[["human", "label_key"]].assign(notes="ok").to_csv("back.csv"),
        lambda sheet: sheet.sort_values("human").to_excel("back.xlsx", index=False),
    ],
)
def test_it_comes_back_as_a_spreadsheet_saves_it(files, save):
    evalaudit.to_label(*files, n=50, output="todo.csv")
    save(sheet := filled())
    (back,) = Path().glob("back.*")
    result = evalaudit.compare({"x": files[0], "y": files[1]}, metadata=back)
    table = pd.read_csv(files[1]).merge(sheet[["response", "human"]], how="left")
    assert labelled(result) == [50, 50] and "labels-not-random" not in codes(result)
    assert result.models[1].estimate == evalaudit.summarize(table).models[0].estimate
    assert labelled(evalaudit.summarize(files[1], metadata=back)) == [50]


def test_a_second_round_adds_to_the_first(files):
    evalaudit.to_label(*files, n=30, output="todo.csv")
    (first := filled().assign(notes="sure")).to_csv("todo.csv", index=False)
    evalaudit.to_label(*files, n=20, output="todo.csv")
    both = pd.read_csv("todo.csv")
    assert both[:60].equals(first) and both["id"].nunique() == 50 and len(both) == 100
    assert labelled(evalaudit.compare(*files, metadata="todo.csv")) == [30, 30]
    before = Path("todo.csv").read_bytes()
    evalaudit.to_label(*files, n=5, metadata="todo.csv", output="next.csv")
    assert len(pd.read_csv("next.csv")) == 110 and Path("todo.csv").read_bytes() == before


def test_no_other_file_is_written_over(files):
    Path("notes.csv").write_text("id,human\n1,pass\n")
    for path in ("notes.csv", files[0]):
        before = Path(path).read_bytes()
        with pytest.raises(InputError, match="not a to-label sheet"):
            evalaudit.to_label(*files, output=path)
        assert Path(path).read_bytes() == before


def test_labels_of_answers_that_have_changed_do_not_count(files):
    evalaudit.to_label(*files, n=50, output="todo.csv")
    filled().to_csv("todo.csv", index=False)
    table = pd.read_csv(files[1], dtype=str)
    table.loc[:150, "response"] += " again"
    result = evalaudit.compare(files[0], table, metadata="todo.csv", gate="no-regression")
    assert result.exit_status == 4 and "labels-not-random" in codes(result)
    with pytest.raises(InputError, match="No label in"):
        evalaudit.compare(files[0], table.assign(response="new"), metadata="todo.csv")


def test_one_draw_of_each_example_is_labelled_once():
    table = frame(id=np.arange(120) // 3, response=["yes", "yes", "no"] * 40, score=[1, 1, 0] * 40)
    sheet = evalaudit.to_label(table, n=30).to_frame()
    assert len(sheet) == 30 and set(sheet["response"]) == {"yes", "no"}
    sheet["human"] = 1 * (sheet["response"] == "yes")
    assert labelled(evalaudit.summarize(table, metadata=sheet, repeats=True)) == [30]


def test_files_with_nothing_to_read_are_refused():
    with pytest.raises(InputError, match="answers as text"):
        evalaudit.to_label(frame(score=[0, 1] * 9), frame(score=[1, 1] * 9))


def test_a_stored_sheet_still_opens(write):
    """These keys are part of a stored format, and must never change."""
    rows = ["k341c0a3e67c3-d74183a2,q0,Paris,1", "kc75de8c1b7c3-d965bcb6,q1,Lyon,0"]
    write("todo.csv", "\n".join(["label_key,id,response,human", *rows]))
    table = frame(response=["Paris", "Lyon", "Nice"], score=[1, 1, 1])
    assert evalaudit.summarize(table, metadata="todo.csv").models[0].estimate == 0.5


def test_battles_are_shown_in_a_blind_order_and_come_back():
    rng = np.random.default_rng(0)
    new_wins = rng.random(300) < 0.7
    answers = [
        [f"{'good' if won else 'bad'} {k}" for k, won in enumerate(own)]
        for own in (~new_wins, new_wins)
    ]
    table = pd.DataFrame(
        {"question": [f"Why {k}?" for k in range(300)], "model_a": "old", "model_b": "new"}
        | {"response_a": answers[0], "response_b": answers[1]}
        | {"winner": rng.choice(["model_a", "model_b"], 300)}
    )
    sheet = evalaudit.to_label(table, n=80).to_frame()
    assert list(sheet) == ["label_key", "question", "A", "B", "human"]
    assert 25 < sheet["A"].isin(answers[0]).sum() < 55
    sheet["human"] = np.where(sheet["A"].str.startswith("good"), "A", "B")
    truth = np.where(new_wins, "model_b", "model_a")
    direct = table.assign(human=np.where(table["question"].isin(sheet["question"]), truth, ""))
    (pair,) = evalaudit.compare(table, metadata=sheet).comparisons
    assert pair.estimate == evalaudit.compare(direct).comparisons[0].estimate
    labelled = new_wins[table["question"].isin(sheet["question"])]
    assert pair.estimate == pytest.approx(2 * labelled.mean() - 1, abs=0.03)


def test_the_labelled_draw_does_not_depend_on_the_other_models_answer():
    rng, example = np.random.default_rng(0), np.arange(2000) // 5
    # The draws are sorted, and the other model always gives the answer that comes first.
    right = np.sort(rng.random((400, 5)) < 0.5)[:, ::-1].ravel()
    tables = [
        frame(id=example, response=np.where(own, "yes", "no"), score=rng.integers(2, size=2000))
        for own in (np.ones(2000, bool), right)
    ]
    sheet = evalaudit.to_label(*tables, n=400).to_frame()
    sheet["human"] = 1 * (sheet["response"] == "yes")
    model = evalaudit.compare(*tables, metadata=sheet, repeats=True).models[1]
    assert model.low < 0.5 < model.high < 0.6


def test_text_of_unknown_name_is_not_shown(files):
    telling = dict.fromkeys(["reasoning", "eval_output", "run_name"], "a long and telling text")
    sheet = evalaudit.to_label(pd.read_csv(files[0]).assign(**telling)).to_frame()
    assert list(sheet) == ["label_key", "id", "question", "prompt", "response", "human"]
    with pytest.raises(InputError, match="answers as text"):
        evalaudit.to_label(pd.read_csv(files[0]).drop(columns="response"))


def test_a_column_a_model_is_refused():
    wide = frame(gpt_response="a", gpt_score=[0, 1] * 9, claude_response="b", claude_score=1)
    with pytest.raises(InputError, match="several models in each row"):
        evalaudit.to_label(wide)


def test_labels_in_any_column_are_kept_by_every_command(files):
    evalaudit.to_label(*files, n=10, output="todo.csv")
    sheet = pd.read_csv("todo.csv")
    sheet.insert(2, "second_opinion", "pass")
    sheet.to_csv("todo.csv", index=False)
    evalaudit.to_label(*files, n=10, output="todo.csv")
    for output in ({"output": "todo.csv"}, {"flips": "todo.csv"}):
        with pytest.raises(InputError, match="never written over"):
            evalaudit.compare(*files, **output)
    assert pd.read_csv("todo.csv")["second_opinion"].count() == 20
