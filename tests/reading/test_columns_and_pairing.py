import hashlib

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from evalaudit.io.reader import Files, Reader
from evalaudit.reading.selection import ColumnSelection, Needs
from evalaudit.settings.data import Columns, Scoring, Sources
from tests.helpers import codes, frame

WORDS = ["what is two plus two", "name a red fruit", "how deep is the sea", "who wrote this line"]


@pytest.mark.parametrize(
    ("columns", "metric", "value"),
    [
        (
            {"label": list("abab"), "prediction": list("abaa"), "score": [0.9, 0.8, 0.7, 0.6]},
            "accuracy",
            0.75,
        ),
        (
            {"label": list("abab"), "prediction": list("abaa"), "correct": [1, 1, 1, 0]},
            "accuracy",
            0.75,
        ),
        ({"label": list("abab"), "prediction": WORDS, "passed": [1, 0, 0, 0]}, "accuracy", 0.25),
        ({"label": [1, 0, 1, 0], "prediction": ["True", "0.0", "", " 0 "]}, "accuracy", 0.75),
        ({"label": [0.5, 1.5], "prediction": [1.5, 2.5]}, "rmse", 1),
        ({"y_true": [1, 0, 1, 0], "y_prob": [0.9, 0.4, 0.3, 0.1]}, "auc", 0.75),
        ({"y_true": [1, 0, 1, 0], "y_pred": [0.9, 0.4, 0.3, 0.1]}, "auc", 0.75),
        ({"label": ["spam", "ham"], "spam_probability": [0.9, 0.4]}, "auc", 1),
        (
            {"label": list("abc"), "prob_a": [1, 0, 1], "prob_b": [0, 1, 0], "prob_c": [0, 0, 0]},
            "accuracy",
            2 / 3,
        ),
        ({"score": [1, 0, 1, 1]}, "accuracy", 0.75),
        ({"loss": [1.5, 2.5]}, "mean", 2),
    ],
)
def test_default_metric(columns, metric, value):
    (model,) = evalaudit.summarize(frame(**columns)).models
    assert (model.metric, model.estimate) == (metric, approx(value))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (
            {"label": list("abab"), "prediction": list("abaa"), "correct": [1, 1, 1, 1]},
            "(?s)row 4.*score='correct'.*prediction='prediction'",
        ),
        (
            {"label": range(100, 130), "prediction": range(101, 131)},
            "(?s)metric='rmse'.*metric='accuracy'",
        ),
        (
            {"label": [1, 0], "prediction": ["LABEL_1", "LABEL_0"]},
            "none of the predictions, such as 'LABEL_1'",
        ),
        ({"label": ["pos", "neg"], "score": [0.9, 0.8]}, "(?s)probability='score'.*score='score'"),
        ({"prediction": ["pos", "neg"], "score": [0.9, 0.8]}, "no label"),
        (
            {"label": [1, 0], "target": [1, 1], "prediction": [1, 0]},
            "(?s)'label', 'target'.*label='label'.*label='target'",
        ),
        (
            {"speaker": [1, 1], "patient": [1, 1], "correct": [1, 0]},
            "(?s)'speaker', 'patient'.*cluster='speaker'",
        ),
        (
            {"id": ["a", "a"], "correct": [1, 0]},
            "row 2: the id 'a' is also at table 1, row 1.*repeats=True",
        ),
        ({"id": ["a", "a", "b"], "epoch": [1, 2, 1], "correct": [1, 0, 1]}, "sample="),
        (
            {"model": ["old", "OLD", "old"], "correct": [1, 0, 1]},
            "row 2: the model 'OLD' looks like 'old'",
        ),
        ({"speaker": ["a", ""], "correct": [1, 0]}, "row 2: the cluster"),
    ],
)
def test_what_is_never_guessed(columns, message):
    with pytest.raises(InputError, match=message):
        evalaudit.summarize(frame(**columns))


def test_a_sampling_seed_is_not_a_training_run():
    (model,) = evalaudit.summarize(frame(seed=[7, 8, 9], fold=0, correct=[1, 0, 1])).models
    assert (model.n, model.runs) == (3, None)


def test_doc_id_is_a_cluster_only_beside_another_id():
    table = frame(doc_id=np.arange(12) // 2, correct=[1, 0, 1] * 4)
    assert evalaudit.summarize(table).models[0].clusters == 6
    assert (
        evalaudit.summarize(table.drop(columns="id").assign(doc_id=range(12))).models[0].clusters
        is None
    )


def test_long_wide_and_separate_files_agree(write):
    label, a, b = list("xyxyxy"), list("xxxxxy"), list("xyxyyy")
    files = (
        write("a.csv", frame(label=label, prediction=a)),
        write("b.csv", frame(label=label, prediction=b)[::-1]),
    )
    long = pd.concat(
        [frame(model="b", label=label, prediction=b), frame(model="a", label=label, prediction=a)]
    )
    expected = evalaudit.compare(*files).comparisons
    assert (expected[0].fixed, expected[0].broken) == (2, 1)
    assert evalaudit.compare(long, baseline="a").comparisons == expected
    assert (
        evalaudit.compare(frame(label=label, a=a, b=b), prediction=["a", "b"]).comparisons
        == expected
    )


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["x/old.csv", "y/new.csv"], ["old", "new"]),
        (["runs/v1/out.csv", "runs/v2/out.csv"], ["v1", "v2"]),
        (["a/1/p.csv", "a/2/p.csv", "b/1/p.csv"], ["a/1/p", "a/2/p", "b/1/p"]),
        (["a.csv", "a.csv"], ["a", "a (2)"]),
        (["lr=0.1.csv", "lr=0.2.csv"], ["lr=0.1", "lr=0.2"]),
    ],
)
def test_names_come_from_paths(write, paths, names):
    result = evalaudit.compare(*(write(path, frame(correct=[1, 0])) for path in paths))
    assert [model.name for model in result.models] == names


def test_names_given_and_names_that_clash(write):
    paths = [write(name, frame(model="gpt", correct=[1, 0])) for name in ("old.csv", "new.csv")]
    assert [m.name for m in evalaudit.compare(*paths).models] == ["old", "new"]
    assert [m.name for m in evalaudit.compare(f"main={paths[0]}", paths[1]).models] == [
        "main",
        "gpt",
    ]


def test_pairing_by_row(write):
    a, b = write("a.csv", "correct / 1 / 0 / 1"), write("b.csv", ",correct / 0,1 / 1,1 / 2,1")
    result = evalaudit.compare(a, b)
    assert (result.comparisons[0].fixed, result.data["notes"]) == (1, ["paired by row"])
    with pytest.raises(InputError, match=r"a.csv has 3 rows; c.csv has 2 rows"):
        evalaudit.compare(a, write("c.csv", "correct / 1 / 0"), missing="drop")
    with pytest.raises(InputError, match="different order"):
        evalaudit.compare(a, write("d.csv", ",correct / 2,1 / 0,1 / 1,1"))


def test_a_frames_index_pairs_its_rows():
    table = pd.DataFrame({"correct": [1, 0, 0, 1, 1]})
    assert evalaudit.compare(table, table.sample(frac=1, random_state=0)).comparisons[0].fixed == 0
    assert evalaudit.compare(table, table.set_axis(range(5, 10))).comparisons[0].n == 5


@pytest.mark.parametrize("column", ["label", "speaker", "question", "prompt"])
def test_an_index_reset_after_a_shuffle_is_caught(column):
    table = pd.DataFrame({"label": "x", column: WORDS, "prediction": "x"})
    with pytest.raises(InputError, match="reset after a shuffle"):
        evalaudit.compare(table, table[::-1].reset_index(drop=True), metric="accuracy")


def test_prompts_may_differ_and_any_column_can_be_ignored():
    a = frame(prompt=WORDS, text=WORDS, correct=[1, 0, 1, 0])
    b = a.assign(prompt="Think. " + a["prompt"], text="an answer")
    assert evalaudit.compare(a, b, ignore="text").comparisons[0].n == 4


def test_rows_sorted_by_score_are_not_paired_by_position(write):
    scores = np.random.default_rng(0).random((2, 30))
    paths = [
        write(name, pd.DataFrame({"score": own}))
        for name, own in (("a.csv", scores[0]), ("b.csv", np.sort(scores[1])))
    ]
    with pytest.raises(InputError, match=r"b.csv is sorted by 'score'"):
        evalaudit.compare(*paths)


def test_ids_with_nothing_in_common_are_refused_even_with_missing():
    with pytest.raises(InputError, match="no id in common"):
        evalaudit.compare(
            frame(id=["1", "2"], correct=[1, 0]),
            frame(id=["1.0", "2.0"], correct=[1, 0]),
            missing="wrong",
        )


def test_answers(write):
    key, given = (
        write("key.csv", "id,target / a,1 / b,0 / c,1"),
        write("a.csv", "id,target / c,1 / a,1 / b,1"),
    )
    assert evalaudit.summarize(given, answers=key).models[0].estimate == approx(2 / 3)
    with pytest.raises(InputError, match="1 of 3 examples"):
        evalaudit.summarize(write("b.csv", "id,target / a,1 / b,0"), answers=key)
    with pytest.raises(InputError, match=r"key.csv has no label for 1 example"):
        evalaudit.summarize(write("c.csv", "id,target / a,1 / b,0 / c,1 / d,1"), answers=key)
    with pytest.raises(InputError, match="same as the key"):
        evalaudit.summarize(
            write("d.csv", "id,target,prob / a,1,0.9 / b,0,0.6 / c,1,0.2"), answers=key
        )


def test_one_of_several_columns_against_a_key_by_row(write):
    key, given = (
        write("key.csv", "AF,SB / 1,0 / 0,0 / 1,1"),
        write("a.csv", ",AF,SB / 0,1,1 / 1,1,1 / 2,1,1"),
    )
    for options in ({"label": "AF"}, {"prediction": "AF"}, {"label": "AF", "prediction": "AF"}):
        assert evalaudit.summarize(given, answers=key, **options).models[0].estimate == approx(
            2 / 3
        )


def test_where():
    table, topics = frame(correct=[1, 0, 1, 1]), frame(topic=["law", "law", "art", "maths"])
    assert evalaudit.summarize(table, metadata=topics, where="topic=law,art").models[0].n == 3
    assert (
        evalaudit.compare(table.assign(topic=topics["topic"]), table, where={"topic": "law"})
        .comparisons[0]
        .n
        == 2
    )
    with pytest.raises(InputError, match="no row has 'lwa'"):
        evalaudit.summarize(table, metadata=topics, where="topic=lwa")
    with pytest.raises(InputError, match="1 of 4 examples"):
        evalaudit.compare(
            table.assign(status="ok"),
            table.assign(status=["ok", "crash", "ok", "ok"]),
            where="status=ok",
        )


def test_a_folder_is_one_model(write):
    for model, answer in (("old", 0), ("new", 1)):
        write(f"{model}/law.csv", f"id,correct / 1,1 / 2,{answer}")
        write(f"{model}/art.csv", "ID,Correct / 1,0")
        write(f"{model}/notes.txt", "not data")
    result = evalaudit.compare("old", "new", by="task")
    assert [(g.value, g.comparisons[0].n, g.comparisons[0].fixed) for g in result.groups] == [
        ("art", 1, 0),
        ("law", 2, 1),
    ]


def test_folders_without_ids_must_have_equal_files(write):
    write("old/a.csv", "correct / 1 / 0"), write("old/b.csv", "correct / 1")
    write("new/a.csv", "correct / 1"), write("new/b.csv", "correct / 1 / 0")
    with pytest.raises(InputError, match="old lacks 'b/row 2'"):
        evalaudit.compare("old", "new", missing="drop")


def test_summarize_allows_different_sets_but_a_gate_does_not():
    tables = frame(correct=[1, 0, 1]), frame(correct=[1, 1])
    assert "different-examples" in codes(evalaudit.summarize(*tables))
    with pytest.raises(InputError, match="missing='wrong'"):
        evalaudit.summarize(*tables, gate_at=0.5)


def test_missing_needs_a_worst_score():
    table = frame(latency=[3.0, np.nan, 5.0])
    with pytest.raises(InputError, match="range="):
        evalaudit.summarize(table, score="latency", missing="wrong")
    assert (
        evalaudit.summarize(table, score="latency", missing="wrong", range="0:10")
        .models[0]
        .estimate
        == 6
    )
    assert evalaudit.summarize(table, score="latency", missing="drop").models[0].estimate == 4


def test_unused_columns_are_not_kept(write):
    table = frame(
        **{name: [f"long {k} " * 50 for k in range(9)] for name in ("notes", "prompt", "response")},
        feature=np.arange(9) / 7,
        topic=list("abc") * 3,
        correct=[1, 0, 1] * 3,
    )
    selection = ColumnSelection(Columns(), Sources(), Scoring(), Needs(pairing=False))
    assert list(Reader(selection, Files()).read(write("a.csv", table), "").columns) == [
        "id",
        "topic",
        "correct",
    ]


def test_labels_must_agree_even_when_the_score_is_already_given():
    table = frame(label=list("abcd"), answer=list("aacc"), correct=[1, 0, 1, 0])
    with pytest.raises(InputError, match="the label of example 'q0'"):
        evalaudit.compare(table, table.assign(label=list("dcba")))
    unlabelled = table.drop(columns="label")
    assert evalaudit.compare(unlabelled, unlabelled.assign(answer="a")).comparisons[0].n == 4


def test_a_sorted_wide_file_needs_no_ids():
    table = pd.DataFrame({"a": np.arange(40) / 40, "b": 0.5, "split": ["dev", "test"] * 20})
    assert evalaudit.compare(table, score=["a", "b"], where="split=dev").comparisons[0].n == 20


def test_provenance_lists_every_file_in_order(write):
    for path in ("new/b.csv", "new/a.csv", "old/b.csv", "old/a.csv"):
        write(path, "id,correct / 1,1")
    inputs = evalaudit.compare("old", "new", repeats=True).provenance["inputs"]
    assert [entry["path"] for entry in inputs] == [
        "old/a.csv",
        "old/b.csv",
        "new/a.csv",
        "new/b.csv",
    ]
    assert inputs[0]["sha256"] == hashlib.sha256(b"id,correct\n1,1\n").hexdigest()


@pytest.mark.parametrize("first", ["Success", "Hello, model", "label, please"])
def test_a_first_line_of_text_is_not_a_header(write, first):
    path = write("ref.txt", f"{first} / and a second line")
    assert evalaudit.summarize(path, answers=path, metric="wer").models[0].n == 2


def test_a_named_run_column_makes_a_table_of_runs():
    assert (
        evalaudit.summarize(frame(trial=[1, 2, 3], score=[80, 82, 84]), run="trial").models[0].runs
        == 3
    )


def test_accents_and_spaces_in_another_form_change_nothing():
    model, text = ["né", "ne\u0301", "b", "b"], ["a b", "c d", "a\u00a0b", "c  d"]
    result = evalaudit.compare(frame(model=model, id=list("xyxy"), text=text, correct=[1, 0, 1, 1]))
    assert [(m.name, m.n) for m in result.models] == [("né", 2), ("b", 2)]
