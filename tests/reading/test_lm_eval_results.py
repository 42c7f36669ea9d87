"""What lm-eval's results file says of directions, aggregations, groups and sizes."""

import json
import shutil
from pathlib import Path

import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import TOOLS, codes

GROUPS = next((TOOLS / "lm-eval/groups").iterdir())
FIGURES = json.loads(next(GROUPS.glob("results_*")).read_text())["results"]


@pytest.fixture
def run(write):
    return Path(shutil.copytree(GROUPS, "run"))


def file(folder, start):
    return next(folder.glob(f"{start}_*"))


def estimate(source, **options):
    return evalaudit.summarize(source, **options).models[0].estimate


def test_a_lower_is_better_score_fails_a_gate_that_a_higher_one_would_pass():
    many = file(GROUPS, "samples_many")
    assert evalaudit.summarize(many, score="score", gate_at="0.01").gate.outcome == "fail"
    assert evalaudit.summarize(many, score="score", gate_at="0.99").gate.outcome == "pass"


def test_with_no_results_file_only_registered_names_have_a_direction(run):
    file(run, "results").unlink()
    assert evalaudit.summarize(run, score="acc", gate_at="1%").gate.outcome == "pass"
    with pytest.raises(InputError, match="lower_is_better=True"):
        evalaudit.summarize(run, score="score", gate_at="0.01")


def test_tasks_that_disagree_on_a_direction_have_none(run):
    results = json.loads(file(run, "results").read_text())
    results["higher_is_better"]["few"]["score"] = True
    file(run, "results").write_text(json.dumps(results))
    with pytest.raises(InputError, match="lower_is_better=True"):
        evalaudit.summarize(run, score="score", gate_at="0.01")


@pytest.mark.parametrize(
    ("score", "cause"), [("middle", "by 'median'"), ("curved", r"gives 0.5 for 'curved'.* is 0.25")]
)
def test_other_aggregations_are_refused(score, cause):
    with pytest.raises(InputError, match=cause):
        estimate(GROUPS, score=score)


def test_tiny_benchmarks_are_refused_with_no_results_file(run):
    tiny = file(run, "samples_many").rename("samples_tinyMMLU_2027-01-01T00-00-00.0.jsonl")
    with pytest.raises(InputError, match="'tinyMMLU' with a model"):
        estimate(tiny, score="acc")


@pytest.mark.parametrize("has_results", [True, False])
def test_minus_one_for_another_length_is_no_score(run, has_results):
    if not has_results:
        file(run, "results").unlink()
    many = file(run, "samples_many")
    with pytest.raises(InputError, match=r"-1 for another length.*3 of 6"):
        estimate(many, score="4096")
    assert estimate(many, score="4096", missing="drop") == FIGURES["many"]["4096,none"]


@pytest.mark.parametrize("score", ["acc", "score"])
def test_a_group_is_weighted_as_lm_eval_weights_it(score):
    assert estimate(GROUPS, score=score) == approx(FIGURES["evenly"][f"{score},none"])
    assert estimate(GROUPS, score=score, where="task=many") == approx(
        FIGURES["many"][f"{score},none"]
    )


def test_an_equal_weight_group_is_not_pooled_with_other_tasks(run):
    many = file(run, "samples_many")
    shutil.copy(many, str(many).replace("many", "more"))
    with pytest.raises(InputError, match="equal weight, and the folder has other tasks"):
        estimate(run, score="acc")
    assert estimate(run, score="acc", where="task=few,many") == FIGURES["evenly"]["acc,none"]
    assert estimate(run, score="acc", macro="task") == approx(2 / 3)


def test_a_task_with_no_samples_file_is_missing_data(run):
    file(run, "samples_many").unlink()
    with pytest.raises(InputError, match=r"'many' has no samples file.*6 of 8"):
        estimate(run, score="acc")
    result = evalaudit.summarize(run, score="acc", missing="drop")
    assert (result.models[0].estimate, "incomplete-run" in codes(result)) == (1, True)
    assert estimate(run, score="acc", missing="wrong") == 0.5


def test_documents_cut_from_a_samples_file_are_missing_data(run):
    many = file(run, "samples_many")
    many.write_text("\n".join(many.read_text().splitlines()[:3]))
    with pytest.raises(InputError, match=r"lacks documents.*3 of 6"):
        estimate(many, score="acc")
    assert estimate(many, score="acc", missing="wrong") == FIGURES["many"]["acc,none"]


def test_a_group_figure_that_no_weighting_gives_is_refused(run):
    results = json.loads(file(run, "results").read_text())
    results["results"]["evenly"]["acc,none"] = 0.9
    file(run, "results").write_text(json.dumps(results))
    with pytest.raises(InputError, match="neither by size nor equally"):
        estimate(run, score="acc")


def test_a_results_file_named_by_output_path_is_found(run):
    results = file(run, "results")
    results.rename(results.with_name(results.name.replace("results", "mine")))
    assert estimate(run, score="acc") == FIGURES["evenly"]["acc,none"]
    many = file(run, "samples_many")
    assert evalaudit.summarize(many, score="score", gate_at="0.01").gate.outcome == "fail"
