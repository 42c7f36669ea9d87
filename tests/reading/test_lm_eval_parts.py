"""Scores that lm-eval works out over a whole task, and folders whose tasks have different ones."""

import json
import shutil
from pathlib import Path

import pytest
from pytest import approx
from sklearn.metrics import f1_score

import evalaudit
from evalaudit import InputError
from tests.helpers import TOOLS, frame

PARTS = TOOLS / "lm-eval/parts"
FIGURES = {
    label.removesuffix(",none"): figure
    for task in json.loads(next(PARTS.glob("x_*")).read_text())["results"].values()
    for label, figure in task.items()
    if isinstance(figure, float)
}


@pytest.fixture
def run(write):
    return Path(shutil.copytree(PARTS, "run"))


def file(folder, task):
    return next(folder.glob(f"samples_{task}_*"))


def samples(path):
    return list(map(json.loads, path.read_text().splitlines()))


def change(path, **fields):
    """Gives every sample these fields."""
    path.write_text("\n".join(json.dumps(sample | fields) for sample in samples(path)))


def test_each_score_is_lm_eval_s_figure_over_its_own_task():
    result = evalaudit.summarize(PARTS, by="task")
    assert len(FIGURES) == 9
    assert {model.metric: model.estimate for model in result.models} == approx(FIGURES)
    # F1 rests on the three examples that are labelled or predicted positive.
    assert all(model.n == (3 if "f1" in model.metric else 6) for model in result.models)
    assert {group.value: len(group.models) for group in result.groups} == {
        "last_word": 1,
        "orders": 2,
        "pairs": 3,
        "rolling": 3,
    }


def test_one_score_leaves_out_the_other_tasks():
    result = evalaudit.summarize(PARTS, score="acc")
    assert [(model.n, model.estimate) for model in result.models] == [(6, approx(FIGURES["acc"]))]
    assert "acc covers 'pairs'" in result.data["notes"]
    assert result.data["rows"][0]["scored"] == 6


@pytest.mark.parametrize("metric", ["f1", "mcc"])
def test_pairs_have_the_interval_of_labels_and_predictions(metric):
    path = file(PARTS, "pairs")
    label, prediction = zip(*(sample[metric] for sample in samples(path)), strict=True)
    (plain,) = evalaudit.summarize(frame(label=label, prediction=prediction), metric=metric).models
    for option in ("metric", "score"):
        (model,) = evalaudit.summarize(path, **{option: metric}).models
        assert (model.estimate, model.low, model.high) == approx(
            (FIGURES[metric], plain.low, plain.high)
        )


def test_a_task_s_own_macro_f1_is_known_by_its_source(run):
    path = next(run.glob("x_*"))
    results = json.loads(path.read_text())
    declared = results["configs"]["pairs"]["metric_list"][1]
    source = (
        'def f(items):\n    fscore = f1_score(golds, preds, average="macro")\n    return fscore'
    )
    declared["aggregation"] = source
    path.write_text(json.dumps(results))
    pairs = zip(*(sample["f1"] for sample in samples(file(run, "pairs"))), strict=True)
    (model,) = evalaudit.summarize(run, score="f1").models
    assert model.estimate == approx(f1_score(*pairs, average="macro"))
    declared["aggregation"] = f"{source} ** 2"
    path.write_text(json.dumps(results))
    with pytest.raises(InputError, match="a formula that evalaudit does not have"):
        evalaudit.summarize(run, score="f1")


def test_a_higher_perplexity_is_worse(run):
    change(file(run, "last_word"), perplexity=-9.0)
    (pair,) = evalaudit.compare(PARTS, run, score="perplexity").comparisons
    assert pair.verdict == "worse"


def test_parts_have_no_median():
    with pytest.raises(InputError, match="whole task, so it has no median"):
        evalaudit.summarize(PARTS, score="perplexity", metric="median")


def test_two_tasks_perplexities_are_not_pooled(run):
    path = file(run, "last_word")
    change(Path(shutil.copy(path, str(path).replace("last_word", "other"))), perplexity=0.0)
    with pytest.raises(InputError, match="each task alone"):
        evalaudit.summarize(run, score="perplexity")
    one = evalaudit.summarize(run, score="perplexity", where="task=last_word")
    both = evalaudit.summarize(run, score="perplexity", macro="task")
    assert one.models[0].estimate == approx(FIGURES["perplexity"])
    assert both.models[0].estimate == approx((FIGURES["perplexity"] + 1) / 2)


def test_a_task_that_one_model_lacks_is_missing_data(run):
    file(run, "pairs").unlink()
    for inputs in ([run], [PARTS, run]):
        with pytest.raises(InputError, match="'pairs' has no samples file"):
            evalaudit.summarize(*inputs, score="acc", gate_at="1%")
    with pytest.raises(InputError, match="'pairs' has no samples file"):
        evalaudit.compare(PARTS, run, gate="better")


def test_a_score_that_one_model_lacks_is_missing_data(run):
    change(file(run, "pairs"), mcc=None)
    change(file(run, "orders"), mcc=[1, 1])
    with pytest.raises(InputError, match="blank or unusable"):
        evalaudit.compare(PARTS, run, score="mcc")


def test_equal_scores_of_different_tasks_are_both_reported(write):
    for task, score in (("a", "acc"), ("b", "exact_match")):
        rows = [{"doc_id": n, "filtered_resps": [], score: n % 2} for n in range(4)]
        write(f"run/samples_{task}_2027-01-01T00-00-00.0.jsonl", "\n".join(map(json.dumps, rows)))
    assert [model.metric for model in evalaudit.summarize("run").models] == ["acc", "exact_match"]
