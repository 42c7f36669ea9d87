"""Our score equals the tool's own, on logs that the tools wrote."""

import gzip
import json
import shutil
import zipfile

import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import TOOLS, codes

LM, INSPECT, PROMPTFOO = TOOLS / "lm-eval", TOOLS / "inspect", TOOLS / "promptfoo/repeats.json"


def reported(folder):
    return next(iter(json.loads(next(folder.rglob("results_*")).read_text())["results"].values()))


def samples(folder):
    return list(map(json.loads, next(folder.rglob("samples_*")).read_text().splitlines()))


def lines(records):
    return "\n".join(map(json.dumps, records))


def inspect_log():
    return json.loads(gzip.decompress((INSPECT / "epochs.json.gz").read_bytes()))


def test_lm_eval_folders_and_files():
    result = evalaudit.compare(LM / "seed1", LM / "seed2", by="topic")
    assert [m.estimate for m in result.models] == [
        reported(LM / seed)["acc,none"] for seed in ("seed1", "seed2")
    ]
    assert [group.value for group in result.groups] == ["products", "sums", "words"]
    (model,) = evalaudit.summarize(next((LM / "seed1").rglob("samples_*")), score="acc_norm").models
    assert (model.metric, model.estimate) == ("accuracy", reported(LM / "seed1")["acc_norm,none"])


@pytest.mark.parametrize("named", [True, False])
def test_lm_eval_filters_are_never_pooled(write, named):
    shutil.copytree(LM / "filters", "run")
    if not named:
        path = next(LM.glob("filters/*/samples_*")).relative_to(LM / "filters")
        write(
            f"run/{path}",
            lines({k: v for k, v in s.items() if k != "filter"} for s in samples(LM / "filters")),
        )
    with pytest.raises(InputError, match=r"(?s)'digits', 'whole'.*filter=digits"):
        evalaudit.summarize("run", repeats=True)
    for name in ("digits", "whole"):
        assert (
            evalaudit.summarize("run", where=f"filter={name}").models[0].estimate
            == reported(LM / "filters")[f"exact_match,{name}"]
        )


def test_lm_eval_runs_are_never_pooled(write):
    for seed in ("seed1", "seed2"):
        shutil.copytree(next((LM / seed).iterdir()), "both", dirs_exist_ok=True)
    with pytest.raises(InputError, match="several runs"):
        evalaudit.summarize("both")


def test_lm_eval_old_layout(write):
    for model in "ab":
        old = [
            {k: s[k] for k in ("doc_id", "doc", "target", "filtered_resps", "acc")}
            for s in samples(LM / "seed1")
        ]
        write(f"{model}/pretrained__{model}_pick_one.jsonl", json.dumps(old, indent=2))
        write(f"{model}/results.json", json.dumps({"results": {}, "configs": {"pick_one": {}}}))
    assert evalaudit.compare("a", "b").models[1].estimate == reported(LM / "seed1")["acc,none"]


def test_lm_eval_different_questions(write):
    changed = samples(LM / "seed1")
    changed[2]["doc_hash"] = "0" * 64
    with pytest.raises(InputError, match="line 3: the 'doc_hash'"):
        evalaudit.compare(
            write("a.jsonl", lines(samples(LM / "seed1"))), write("b.jsonl", lines(changed))
        )


def test_inspect_epochs_are_repeats():
    result = evalaudit.compare(INSPECT / "epochs.eval", INSPECT / "epochs.json.gz", by="topic")
    own = inspect_log()["results"]["scores"][0]["metrics"]
    assert [(m.n, m.estimate) for m in result.models] == [
        (6, approx(0.5)),
        (6, approx(own["accuracy"]["value"])),
    ]
    assert result.models[0].se == approx(0.07453559924999299)  # the stderr in that log's header
    assert len(result.groups) == 3


def test_inspect_errors_are_missing_data():
    with pytest.raises(InputError, match=r"sample 2, epoch 1.*1 of 6 examples"):
        evalaudit.summarize(INSPECT / "errored.eval")
    assert evalaudit.summarize(INSPECT / "errored.eval", missing="drop").models[0].estimate == 0.4


def test_inspect_reports_each_scorer():
    result = evalaudit.summarize(INSPECT / "two_scorers.eval")
    assert [model.metric for model in result.models] == ["match", "includes"]
    assert (
        evalaudit.summarize(INSPECT / "two_scorers.eval", score="includes").models[0].estimate == 1
    )


def test_inspect_killed_run_in_a_deflated_archive(write):
    log = inspect_log()
    with zipfile.ZipFile("a.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_journal/start.json", json.dumps({"eval": log["eval"]}))
        for sample in (s for s in log["samples"] if s["id"] < 5):
            archive.writestr(
                f"samples/{sample['id']}_epoch_{sample['epoch']}.json", json.dumps(sample)
            )
    with pytest.raises(InputError, match=r"status 'started'.*2 of 6 examples"):
        evalaudit.summarize("a.eval")
    assert "incomplete-run" in codes(evalaudit.summarize("a.eval", missing="drop"))


def test_inspect_partial_credit(write):
    log = inspect_log()
    for sample in log["samples"]:
        sample["scores"]["match"]["value"] = "P"
    result = evalaudit.summarize(write("a.json", json.dumps(log)))
    assert result.models[0].estimate == 0.5


@pytest.mark.parametrize("marks_repeats", [True, False])
def test_promptfoo(write, marks_repeats):
    output = json.loads(PROMPTFOO.read_text())
    for row in output["results"]["results"] * (not marks_repeats):
        del row["repeatGroupId"], row["repeatIndex"]
    result = evalaudit.compare(write("a.json", json.dumps(output)), by="topic")
    own = [(p["label"], 4, p["metrics"]["testPassCount"] / 8) for p in output["results"]["prompts"]]
    assert [(m.name, m.n, m.estimate) for m in result.models] == own


def test_promptfoo_provider_errors_are_missing_data(write):
    output = json.loads(PROMPTFOO.read_text())
    output["results"]["results"][0]["failureReason"] = 2
    with pytest.raises(InputError, match="1 of 4 examples"):
        evalaudit.compare(write("a.json", json.dumps(output)))


def test_lm_eval_tasks_with_different_scores_are_not_pooled(write):
    for name, folder in (("pick", "seed1"), ("say", "filters")):
        write(f"run/samples_{name}_2027-01-01T00-00-00.0.jsonl", lines(samples(LM / folder)))
    result = evalaudit.summarize("run", where="filter=whole")
    assert [(model.metric, model.n) for model in result.models] == [("acc", 6), ("exact_match", 6)]
    assert evalaudit.summarize("run", where=["task=say", "filter=whole"]).models[
        0
    ].estimate == approx(1 / 6)


def test_a_folder_of_promptfoo_outputs(write):
    write("run/a.json", PROMPTFOO.read_bytes())
    assert evalaudit.summarize("run").models == evalaudit.summarize(PROMPTFOO).models
    write("run/b.json", PROMPTFOO.read_bytes())
    assert [model.n for model in evalaudit.summarize("run").models] == [4] * 4
