"""HELM's statistics for each instance give the figures in its own stats.json."""

import gzip
import json

import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import TOOLS, asked, estimates

INSTANCES = TOOLS / "helm/per_instance_stats.json.gz"


def helms_own(split, perturbation=None):
    stats = json.loads(gzip.decompress((TOOLS / "helm/stats.json.gz").read_bytes()))
    return [
        stat["mean"]
        for stat in stats
        if (stat["name"]["name"], stat["name"]["split"]) == ("exact_match", split)
        if (change := stat["name"].get("perturbation", {})).get("name") == perturbation
        if change.get("computed_on", "perturbed") == "perturbed"
    ]


def entry(number, value, name="exact_match", split="test", count=1, **fields):
    stat = {"name": {"name": name, "split": split}, "count": count, "sum": value * count}
    return {"instance_id": f"id{number}", "train_trial_index": 0, "stats": [stat], **fields}


@pytest.fixture
def save(write):
    def save(task, model, entries):
        name = f"{task},model={model}"
        spec = {"name": name, "adapter_spec": {"model": f"org/{model}"}}
        write(f"suite/{name}/run_spec.json", json.dumps(spec))
        write(f"suite/{name}/stats.json", "[]")
        return write(f"suite/{name}/per_instance_stats.json", json.dumps(entries))

    return save


def test_the_figures_are_helms_own():
    plain = evalaudit.summarize(INSTANCES)
    assert (estimates(plain), plain.models[0].n) == (approx(helms_own("test")), 10)
    lowered = evalaudit.summarize(INSTANCES, where="perturbation=lowercase")
    assert estimates(lowered) == approx(helms_own("test", "lowercase"))


def test_splits_and_perturbations_are_not_pooled(save):
    typos = entry(0, 0, perturbation={"name": "typos"})
    path = save("qa:x=1", "a", [entry(0, 1), entry(1, 0), entry(2, 0, split="valid"), typos])
    assert estimates(evalaudit.summarize(path)) == [0.5]
    assert estimates(evalaudit.summarize(path, where="split=valid")) == [0]
    assert evalaudit.summarize(path, where="perturbation=typos").models[0].n == 1


def test_a_scenario_with_no_test_split(save):
    path = save("qa:x=1", "a", [entry(n, n, split="valid") for n in range(2)])
    assert estimates(evalaudit.summarize(path)) == [0.5]


def test_a_suite_holds_models_and_tasks(save):
    for subject in ("law", "art"):
        for model, right in (("a", 5), ("b", 18)):
            save(f"mmlu:subject={subject}", model, [entry(n, int(n < right)) for n in range(20)])
    found = [(m.name, m.estimate, m.n) for m in evalaudit.compare("suite").models]
    assert found == [("org/a", 0.25, 40), ("org/b", 0.9, 40)]
    assert evalaudit.sweep_correct("suite").winner.name == "org/b"
    assert evalaudit.compare("suite", where="task=mmlu:subject=law").models[0].n == 20


def test_a_statistic_with_no_values_is_missing(save):
    path = save("qa:x=1", "a", [entry(0, 1), entry(1, 1), entry(2, 0, count=0)])
    assert {"missing": "drop"} in asked(evalaudit.summarize, path)


def test_a_statistic_that_helm_weights_is_refused(save):
    path = save("qa:x=1", "a", [entry(0, 1, count=3), entry(1, 0)])
    with pytest.raises(InputError, match="not HELM's figure"):
        evalaudit.summarize(path)


def test_directions_are_helms(save):
    for model, rise in (("a", 0), ("b", 0.5)):
        save("qa:x=1", model, [entry(n, n / 100 + rise, "toxic_frac") for n in range(40)])
    assert evalaudit.compare("suite").comparisons[0].verdict == "worse"


def test_damaged_runs(save, write):
    save("qa:x=1", "a", [entry(0, 1)])
    write("suite/b/run_spec.json", "{}")
    with pytest.raises(InputError, match="no per_instance_stats"):
        evalaudit.summarize("suite")
    with pytest.raises(InputError, match=r"'stats\[0\].name' is missing"):
        evalaudit.summarize(save("qa:x=1", "a", [entry(0, 1, stats=[{}])]))
