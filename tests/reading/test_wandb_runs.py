"""A Weights & Biases table has a row for each run, and none for an example."""

import pandas as pd
import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import TOOLS, codes

SCORES = [0.80, 0.81, 0.82, 0.90, 0.91, 0.95]
SEEDED = {"model": list("aaabbb"), "seed": [1, 2, 3] * 2}
SWEPT = {"model": "a", "lr": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]}
NAMES = [f"run-{number}" for number in range(6)]


def page(last="finished", **columns):
    own = {"Name": NAMES, "State": ["finished"] * 5 + [last], "Notes": "-", "Runtime": 61}
    return pd.DataFrame({**own, "ID": list("uvwxyz"), "Sweep": "", **columns, "val_acc": SCORES})


def recipe(**columns):
    summaries = [{"val_acc": score, "_runtime": 1.5, "_wandb": {"runtime": 1}} for score in SCORES]
    configs = pd.DataFrame(columns).to_dict("records")
    return pd.DataFrame({"summary": summaries, "config": configs, "name": NAMES})


@pytest.fixture(params=["page", "frame", "csv", "json"])
def export(request, write):
    return {
        "page": lambda **columns: write("a.csv", page(**columns)),
        "frame": recipe,
        "csv": lambda **columns: write("a.csv", recipe(**columns).to_csv()),
        "json": lambda **columns: write("a.json", recipe(**columns).to_json(orient="records")),
    }[request.param]


def test_seeds_of_each_model_are_its_runs(export):
    plain = pd.DataFrame({**SEEDED, "val_acc": SCORES})
    expected = evalaudit.compare(plain, score="val_acc")
    result = evalaudit.compare(export(**SEEDED))
    assert [(m.name, m.estimate) for m in result.models] == [
        ("a", approx(0.81)),
        ("b", approx(0.92)),
    ]
    assert result.comparisons == expected.comparisons


def test_a_sweep_is_trials_and_not_repeats(export):
    winner = evalaudit.sweep_correct(export(**SWEPT), higher_is_better=True).winner
    assert (winner.name, winner.estimate) == ("run-5", 0.95)
    with pytest.raises(InputError, match=r"differ in 'lr'.*sweep-correct"):
        evalaudit.summarize(export(**SWEPT))


def test_one_run_of_each_model_is_refused(export):
    with pytest.raises(InputError, match="one run of each model"):
        evalaudit.compare(export(model=list("abcdef")))


def test_runs_with_nothing_to_say_they_are_repeats_are_asked_about():
    with pytest.raises(InputError, match=r"no column names a seed or a model.*run='Name'"):
        evalaudit.summarize(page())
    assert evalaudit.summarize(page(), run="Name").models[0].estimate == approx(sum(SCORES) / 6)


@pytest.mark.parametrize("state", ["crashed", "running"])
def test_an_unfinished_run_is_missing_data(state):
    with pytest.raises(InputError, match=rf"'run-5', whose state is '{state}'.*missing='drop'"):
        evalaudit.compare(page(state, **SEEDED))
    result = evalaudit.compare(page(state, **SEEDED), missing="drop")
    assert (result.models[1].estimate, "missing-data" in codes(result)) == (approx(0.905), True)
    result = evalaudit.sweep_correct(page(state, **SWEPT), higher_is_better=True)
    assert (result.winner.name, "missing-data" in codes(result)) == ("run-4", True)


def test_a_sweep_asks_which_of_several_scores():
    with pytest.raises(InputError, match=r"'loss', 'val_acc'. Choose with score="):
        evalaudit.sweep_correct(page(loss=SCORES, **SWEPT))


def test_a_table_of_people_is_not_one_of_runs():
    table = pd.DataFrame({"Name": list("abcd"), "State": "Ohio", "correct": [1, 0, 1, 1]})
    (model,) = evalaudit.summarize(table).models
    assert (model.metric, model.n) == ("accuracy", 4)


def test_a_sweep_over_settings_of_unknown_names_is_not_repeats():
    with pytest.raises(InputError, match="come from a sweep"):
        evalaudit.summarize(page(model="a", Sweep="x1y2", rank=[1, 2, 4, 8, 16, 32]))


def test_an_export_with_its_state_hidden_is_still_one_of_runs():
    table = page(**SWEPT).drop(columns=["State", "Notes", "Runtime", "ID", "Sweep"])
    assert evalaudit.sweep_correct(table).winner.name == "run-5"
    with pytest.raises(InputError, match="runs differ in 'lr'"):
        evalaudit.summarize(table)


def test_a_logged_table_is_read_as_any_other(write):
    path = TOOLS / "wandb/answers.table.json"
    (model,) = evalaudit.summarize(path).models
    assert (model.n, model.estimate) == (8, 0.75)
    with pytest.raises(InputError, match="row 2: this row has 2 cells"):
        evalaudit.summarize(write("a.json", path.read_text().replace('"q1",', "")))
