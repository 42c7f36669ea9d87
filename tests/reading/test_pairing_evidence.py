"""Rows are paired, and counted, by what the files' contents show."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import asked, codes, estimates, frame

RIGHT = np.random.default_rng(0).integers(2, size=40)


@pytest.mark.parametrize(
    ("name", "in_key", "cells"),
    [
        ("PassengerId", "PassengerId", range(892, 932)),
        ("idx", "idx", range(40)),
        ("image_id", "image", [f"{k}.jpg" for k in range(40)]),
        ("filename", "id", [f"{k}.wav" for k in range(40)]),
        ("accession", "accession", [f"P{k}" for k in range(40)]),
        ("zip", "zip", range(10_000, 10_040)),
    ],
)
def test_a_unique_column_pairs_a_submission_with_its_key(write, name, in_key, cells):
    table = pd.DataFrame({name: cells, "Survived": RIGHT})
    key = write("key.csv", table[::-1].rename(columns={name: in_key}))
    result = evalaudit.summarize(write("a.csv", table), answers=key)
    assert (estimates(result), result.data["columns"]["id"]) == ([1], [name])


@pytest.mark.parametrize("name", ["image_id", "shot", "node_id"])
@pytest.mark.parametrize("more", [{}, {"id": range(40)}])
def test_other_examples_are_not_paired_by_row(write, name, more):
    paths = [
        write(
            f"{part}.csv",
            pd.DataFrame({**more, name: [f"{part}_{k}.jpg" for k in range(40)], "correct": RIGHT}),
        )
        for part in ("val", "train")
    ]
    with pytest.raises(InputError, match=r"no id in common|not the same example"):
        evalaudit.compare(*paths)


def test_columns_of_a_models_own_do_not_stop_pairing_by_row(write):
    def saved(name, seed):
        rng = np.random.default_rng(seed)
        columns = {
            "correct": RIGHT,
            "request_id": [f"r{k}" for k in rng.integers(10**9, size=40)],
            "tokens": rng.permutation(400)[:40],
            "rank": rng.permutation(40),
            "finished": [f"2027-01-0{seed} 10:00:{k:02}" for k in range(40)],
            "rationale": [f"because of {k} things" for k in rng.integers(10**9, size=40)],
        }
        return write(name, pd.DataFrame(columns))

    result = evalaudit.compare(saved("a.csv", 1), saved("b.csv", 2))
    assert (result.comparisons[0].fixed, result.data["notes"]) == (0, ["paired by row"])


def five_runs(write, **columns):
    for name, right in (("old", 10), ("new", 12)):
        for run in range(5):
            own = {key: cells(run) if callable(cells) else cells for key, cells in columns.items()}
            write(f"{name}/run{run}.csv", frame(correct=np.arange(20) < right, **own))


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({}, {"repeats": True}),
        ({"question": [f"what is {k} and {k}" for k in range(20)]}, {}),
        ({"label": list("abcd" * 5)}, {}),
        ({"seed": lambda run: run}, {}),
    ],
)
def test_a_folder_of_runs_is_draws_of_the_same_examples(write, columns, options):
    five_runs(write, **columns)
    (pair,) = evalaudit.compare("old", "new", **options).comparisons
    assert (pair.n, pair.verdict) == (20, "inconclusive")


def test_a_folder_with_nothing_to_tell_is_asked_about(write):
    five_runs(write)
    assert asked(evalaudit.compare, "old", "new") == [{"repeats": True}, {"id": ["task", "id"]}]
    assert evalaudit.compare("old", "new", id=["task", "id"]).comparisons[0].n == 100


def test_a_folder_of_tasks_with_a_few_runs_each(write):
    five_runs(write, question=lambda run: [f"what is {k} and {run // 3}" for k in range(20)])
    assert evalaudit.compare("old", "new").comparisons[0].n == 40


def test_files_given_one_name_are_draws(write):
    runs = [write(f"{k}.csv", frame(model=f"try {k}", correct=[1, k % 2])) for k in range(4)]
    by_flag = evalaudit.compare(
        *(f"{name}={path}" for name, path in zip("aabb", runs, strict=True))
    )
    by_mapping = evalaudit.compare({"a": runs[:2], "b": runs[2:]})
    assert [(m.name, m.n, m.estimate) for m in by_flag.models] == [("a", 2, 0.75), ("b", 2, 0.75)]
    assert by_mapping.models == by_flag.models


def rag(faithfulness):
    rng = np.random.default_rng(0)
    return frame(
        recall=rng.uniform(0.3, 0.5, 300), faithfulness=faithfulness - rng.random(300) / 50
    )


@pytest.mark.parametrize("named", [["recall", "faithfulness"], None])
def test_several_scores_are_compared_like_with_like(named):
    result = evalaudit.compare(rag(0.95), rag(0.6), score=named, gate="no-worse", margin="2%")
    assert [(pair.metric, pair.estimate) for pair in result.comparisons] == [
        ("recall", 0),
        ("faithfulness", approx(-0.35)),
    ]
    assert result.exit_status == 3


def test_each_score_can_have_its_own_direction_margin_and_statistic():
    old, new = (rag(0.9).assign(wait=np.arange(300) + late) for late in (0, 50))
    options = {"score": "recall", "metric": "median:wait", "gate": "no-worse"}
    options["margin"] = ["recall=2%", "median:wait=1"]
    assert asked(evalaudit.compare, old, new, **options) == [
        {"direction": ["wait=higher"]},
        {"direction": ["wait=lower"]},
    ]
    result = evalaudit.compare(old, new, direction={"wait": "lower"}, **options)
    assert [(p.metric, p.verdict) for p in result.comparisons] == [
        ("recall", "equivalent"),
        ("median:wait", "worse"),
    ]


def providers(**right):
    parts = [frame(model=name, correct=np.arange(200) < count) for name, count in right.items()]
    return pd.concat(parts, ignore_index=True)


def test_each_model_is_compared_with_its_namesake():
    inputs = {"main": providers(a=100, b=190), "pr": providers(b=150, a=100)}
    result = evalaudit.compare(inputs, gate="no-worse", margin="5%")
    assert [(p.baseline, p.candidate, p.estimate) for p in result.comparisons] == [
        ("main/a", "pr/a", 0),
        ("main/b", "pr/b", approx(-0.2)),
    ]
    assert result.exit_status == 3
    assert evalaudit.compare(inputs, baseline="pr").comparisons[0].estimate == approx(0.2)
    assert len(evalaudit.compare(inputs, baseline="main/a").comparisons) == 3


def test_a_namesake_that_is_absent_is_asked_about():
    inputs = {"main": providers(a=100, b=190), "pr": providers(a=100)}
    assert asked(evalaudit.compare, inputs) == [{"where": ["model=a"]}, {"baseline": "main/a"}]


def test_an_id_in_two_parts():
    table = pd.DataFrame({"a": [1, 1, 2], "b": [1, 2, 1], "score": [0.2, 0.4, 0.9]})
    assert evalaudit.compare(table, table[::-1], id=["a", "b"]).comparisons[0].fixed == 0


@pytest.mark.parametrize(("others", "groups"), [(15, 30), (0, 600)])
def test_hidden_clustering_is_found_wherever_its_column_and_rows_stand(write, others, groups):
    rng, shard = np.random.default_rng(0), np.arange(6000) % groups
    columns = {f"flag{k}": rng.integers(3, size=6000) for k in range(others)}
    table = frame(**columns, shard=shard, correct=rng.random(6000) < rng.random(groups)[shard])
    assert "hidden-clustering" in codes(evalaudit.summarize(write("a.csv", table)))


QUESTIONS = [f"what is {k} and {k}" for k in range(80)]


def saved_pair(write, columns):
    """`columns` gives the columns of run 0 or 1. Run 1 fixes every example."""
    tables = (pd.DataFrame({**columns(run), "correct": RIGHT | run}) for run in (0, 1))
    return [write(f"{run}.csv", table) for run, table in enumerate(tables)]


@pytest.mark.parametrize("name", ["user_input", "instruction", "inputs.question", "eval_id"])
@pytest.mark.parametrize("shift", [5, 40])
def test_other_inputs_are_not_paired_by_row(write, name, shift):
    paths = saved_pair(write, lambda run: {name: QUESTIONS[run * shift :][:40]})
    with pytest.raises(InputError, match=r"no id in common|not the same example|has no row"):
        evalaudit.compare(*paths)


@pytest.mark.parametrize("name", ["customer_id", "node_id", "filename"])
def test_other_records_are_not_paired_by_ids_that_count_rows(write, name):
    paths = saved_pair(write, lambda run: {"id": range(40), name: np.arange(40) + 100 * run})
    assert {"ignore": [name]} in asked(evalaudit.compare, *paths)


def test_text_of_any_name_that_has_moved_is_asked_about(write):
    paths = saved_pair(write, lambda run: {"n": 1, "riddle": QUESTIONS[run * 5 :][:40]})
    assert {"ignore": ["riddle"]} in asked(evalaudit.compare, *paths)


OF_THE_RUN = {
    "prompt_id": lambda run: f"v{run}",
    "eval_id": lambda run: f"e{run}",
    "instruction": lambda run: f"Answer in {run + 1} words.",
    "gpu_id": lambda run: (np.arange(40) + run) % 8,
    "thread_id": lambda run: [f"t{run}x{k}" for k in range(40)],
    "started": lambda run: [f"2027010{run + 1}T1000{k:02}" for k in range(40)],
}
OF_EITHER = {
    "chunk_id": lambda run: np.random.default_rng(run).integers(900, size=40),
    "file": lambda run: [f"out/{run}/{k}.json" for k in range(40)],
    "hash": lambda run: [f"a{run}f{k}" for k in range(40)],
    "index": lambda run: np.arange(40) + 40 * run,
    "ts": lambda run: np.arange(40) + 10**9 + 100 * run,
}


@pytest.mark.parametrize(
    ("name", "shared"),
    [
        *((name, {}) for name in OF_THE_RUN),
        *((name, {"id": range(40)}) for name in OF_THE_RUN | OF_EITHER),
        *((name, {"question": QUESTIONS[:40]}) for name in OF_THE_RUN | OF_EITHER),
    ],
)
def test_columns_of_the_run_need_not_agree(write, name, shared):
    paths = saved_pair(write, lambda run: {name: (OF_THE_RUN | OF_EITHER)[name](run), **shared})
    (pair,) = evalaudit.compare(*paths).comparisons
    assert (pair.n, pair.fixed, pair.broken) == (40, 40 - RIGHT.sum(), 0)


@pytest.mark.parametrize("name", ["file", "hash", "index"])
def test_a_doubtful_id_with_nothing_to_confirm_it_can_be_ignored(write, name):
    paths = saved_pair(write, lambda run: {name: OF_EITHER[name](run)})
    assert {"ignore": [name]} in asked(evalaudit.compare, *paths)


def test_ids_of_calls_give_way_to_questions_that_line_up(write):
    def columns(run, shift=0):
        return {"uuid": OF_EITHER["hash"](run), "question": QUESTIONS[run * shift :][:40]}

    assert evalaudit.compare(*saved_pair(write, columns)).data["notes"] == ["paired by row"]
    with pytest.raises(InputError, match="no id in common"):
        evalaudit.compare(*saved_pair(write, lambda run: columns(run, 40)))
