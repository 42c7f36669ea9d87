"""MLflow's tables have a row for each example, and its runs a row for each run."""

import ast
import json
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import TOOLS, estimates

SAVED = TOOLS / "mlflow"
MEANS = {"small": 0.81, "large": 0.92}


def means(result):
    return {model.name: model.estimate for model in result.models}


@pytest.fixture
def store(write):
    with tarfile.open(SAVED / "mlruns.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            write(member.name, archive.extractfile(member).read())
    return "mlruns"


@pytest.fixture
def runs():
    return pd.read_csv(SAVED / "search_runs.csv")


def page(runs, **columns):
    own = {"Run ID": runs.run_id, "Name": runs["tags.mlflow.runName"], "Source Type": "LOCAL"}
    own |= {"Source Name": "train.py", "User": "me", "Status": runs.status}
    return pd.DataFrame({**own, "model": runs["params.model"], **columns})


def test_a_logged_table_is_read_like_any_other():
    assert estimates(evalaudit.summarize(SAVED / "logged.json")) == [0.75]


def test_a_row_of_another_length_is_refused(write):
    path = write("a.json", json.dumps({"columns": ["id", "correct"], "data": [[1, 1], [2]]}))
    with pytest.raises(InputError, match="row 2"):
        evalaudit.summarize(path)


def test_an_evaluations_table():
    assert estimates(evalaudit.summarize(SAVED / "eval_results_table.json")) == [0.875]


@pytest.mark.parametrize(
    ("metric", "verdict"), [("toxicity/v1/score", "worse"), ("rougeL/v1/score", "better")]
)
def test_directions_are_mlflows(metric, verdict):
    old = pd.DataFrame([{"inputs": f"Question {n}", metric: n / 100} for n in range(40)])
    new = old.assign(**{metric: old[metric] + 0.5})[::-1].reset_index(drop=True)
    found = evalaudit.compare(old, new).to_dict()["comparisons"][0]
    assert (found["verdict"], min(found["fixed"], found["broken"])) == (verdict, 0)


@pytest.mark.parametrize("form", ["csv", "frame", "json"])
def test_scorers_are_scores_and_expectations_are_not(write, form):
    given = SAVED / "genai.csv.gz"
    if form != "csv":
        given = pd.read_csv(given)
        for name in ("assessments", "request"):
            given[name] = given[name].map(ast.literal_eval)
    if form == "json":
        given = write("a.json", given.to_json(orient="records"))
    found = evalaudit.summarize(given, missing="drop")
    assert [model.metric for model in found.models] == ["matches/value", "is_small/value"]
    assert found.models[1].estimate == approx(2 / 7)
    assert estimates(evalaudit.summarize(given, score="matches/value")) == [0.75]


def test_runs_in_every_form(runs, store, write):
    export = page(runs, lr=0.01, seed=runs["params.seed"], val_acc=runs["metrics.val/accuracy"])
    (experiment,) = {file.parent.parent for file in Path(store).glob("*/*/params")}
    for given in (SAVED / "search_runs.csv", runs, store, experiment, write("a.csv", export)):
        assert means(evalaudit.compare(given)) == approx(MEANS)


def test_a_store_is_one_input_of_a_sweep_and_starts_with_its_earliest_model(store):
    assert evalaudit.sweep_correct(store).winner.name == "large"
    assert list(means(evalaudit.compare(store))) == ["small", "large"]


def test_a_column_goes_by_either_name(runs):
    for score, model in (("metrics.val/accuracy", "params.model"), ("val/accuracy", "model")):
        assert means(evalaudit.compare(runs, score=score, model=model)) == approx(MEANS)


def test_a_run_that_failed_has_no_score(runs):
    runs.loc[0, "status"] = "FAILED"
    with pytest.raises(InputError, match="'large-2', whose status is 'FAILED'"):
        evalaudit.summarize(runs)
    assert means(evalaudit.summarize(runs, missing="drop"))["large"] == approx(0.905)


def test_a_run_that_only_groups_others_is_left_out(runs):
    parent = pd.DataFrame([{"run_id": "p", "status": "FINISHED"}])
    assert means(evalaudit.summarize(pd.concat([runs, parent]))) == approx(MEANS)


def test_a_sweep_is_not_repeats(runs):
    alphas, scores = [0.1, 0.2, 0.3] * 2, runs["metrics.val/accuracy"]
    for given in (runs.assign(**{"params.alpha": alphas}), page(runs, alpha=alphas, acc=scores)):
        with pytest.raises(InputError, match="differ in 'alpha'"):
            evalaudit.summarize(given)
        assert evalaudit.sweep_correct(given).winner.name == "large-2"


def test_the_pages_escaped_minus_signs(runs):
    given = page(runs, r2=[f"'-{score}" for score in runs["metrics.val/accuracy"]])
    assert means(evalaudit.summarize(given))["small"] == approx(-0.81)


def test_a_damaged_metric_file(store):
    for file in Path(store).glob("*/*/metrics/val/accuracy"):
        file.write_text("1 0.5 0\n17\n")
    with pytest.raises(InputError, match="line 2: this is not a time"):
        evalaudit.summarize(store)
