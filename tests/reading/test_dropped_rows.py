"""Every row of an input is scored, or counted in an exclusion that the report shows."""

import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pytest import approx

import evalaudit
from evalaudit import InputError
from evalaudit.io.ledger import Ledger
from evalaudit.io.table import Table
from tests.helpers import asked, codes, estimates, frame


def rows(pattern, numbers):
    return " / ".join(pattern.format(k) for k in numbers)


@pytest.mark.parametrize("failures", [1, 2, 20])
@pytest.mark.parametrize("name", ["t{}", "{}", "same"])
def test_a_row_of_known_words_is_not_the_header(write, failures, name):
    first = rows(f"{name},timeout,fail", range(failures))
    rest = rows(f"{name},success,pass", range(failures, 200))
    (model,) = evalaudit.summarize(write("a.csv", f"case,status,correct / {first} / {rest}")).models
    assert (model.n, model.estimate) == (200, approx(1 - failures / 200))


@pytest.mark.parametrize("title", ["model,bert", "model,bert / n,4", "Results,final /  / run,7"])
def test_a_title_as_wide_as_the_table_is_not_the_header(write, title):
    path = write("a.csv", f"{title} / id,correct / a,1 / b,0 / c,1 / d,1")
    assert estimates(evalaudit.summarize(path)) == [0.75]


@pytest.mark.parametrize("id_name", ["id", "case"])
@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("", "Total score,15"),
        ("", "Average,0.75 / Count,20"),
        ("Total,15", ""),
        ("Overall accuracy,75%", "N,20"),
        ("", "合计,15"),
        ("", "Accuracy,0.75"),
        ("", "TOTAL (n=20),15"),
        ("", "Mean of 20 items,0.75"),
        ("", "Accuracy@1,0.75"),
        ("", "Min,0 / Max,1 / Mean,0.75"),
        ("", "Overall,FAIL"),
    ],
)
def test_summary_rows_at_either_end(write, id_name, above, below):
    body = " / ".join(f"q{k},{int(k % 4 > 0)}" for k in range(20))
    text = " / ".join(filter(None, [f"{id_name},correct", above, body, below]))
    result = evalaudit.summarize(write("a.csv", text))
    assert (result.models[0].n, estimates(result)) == (20, [0.75])
    assert "rows-skipped" in codes(result)


@pytest.mark.parametrize("title", ["平均", "Итого", "TOTAL (n=4)"])
def test_a_summary_row_below_examples_that_are_not_numbered(title):
    table = frame(id=[*"abcd", title], score=[1, 0, 1, 1, 0.75])
    assert evalaudit.summarize(table).models[0].n == 4


@pytest.mark.parametrize("ids", [["log2", "exp2", "atan2", "log10"], ["add", "neg", "pow", "div"]])
@pytest.mark.parametrize("more", [{}, {"note": [*"aaaaaaa", ""], "tokens": [9, 11, *[10] * 6]}])
def test_examples_named_like_figures_stay_if_they_have_plain_grades(ids, more):
    table = frame(id=[*ids, "mean", "total", "count", "sum"], correct=[1, 0] * 4, **more)
    for rows in (table, table[::-1]):
        assert evalaudit.summarize(rows).models[0].n == 8


def test_a_frames_total_row_is_left_out_too():
    table = pd.DataFrame({"id": [*"abcd", "Total"], "score": [2, 3, 4, 5, 14]})
    assert estimates(evalaudit.summarize(table)) == [3.5]


@pytest.mark.parametrize("last", ["max_flow", "baseline", "sum of digits"])
def test_an_example_with_an_odd_name_stays(last):
    table = frame(id=["q1", "q2", "q3", last], score=[2, 3, 4, 3.5])
    assert evalaudit.summarize(table).models[0].n == 4


@pytest.mark.parametrize(
    ("text", "comma", "point"),
    [
        ("id;score / a;950 / b;1.250 / c;1.400", 1200, 317.55),
        ("id,score / a,950 / b,1.250 / c,1.400", 1200, 317.55),
        ("id;score / a;1,250 / b;1,400", 1.325, 1325),
    ],
)
def test_a_mark_that_could_part_thousands_is_asked_about(write, text, comma, point):
    path = write("a.csv", text)
    assert sorted(offer["decimal"] for offer in asked(evalaudit.summarize, path)) == [
        "comma",
        "point",
    ]
    assert estimates(evalaudit.summarize(path, decimal="comma")) == approx([comma])
    assert estimates(evalaudit.summarize(path, decimal="point")) == approx([point])


@pytest.mark.parametrize("text", ["id,score / a,1.250 / b,1.400", "id;score / a;0.750 / b;1.900"])
def test_plain_decimals_are_not_asked_about(write, text):
    assert estimates(evalaudit.summarize(write("a.csv", text))) == approx([1.325])


def test_where_can_exclude():
    table = frame(topic=["law", "art", "law"], correct=[1, 0, 1])
    assert estimates(evalaudit.summarize(table, where="topic!=art")) == [1]


def test_the_report_accounts_for_every_row(write):
    text = "id,topic,score / a,x,1 / b,x, / c,y,0 / d,x,0 / id,topic,score / e,x,1"
    result = evalaudit.summarize(write("a.csv", text), where="topic=x", missing="drop")
    left_out = {"headings or summary figures": 1, "not selected": 1, "a score is missing": 1}
    assert result.to_dict()["data"]["rows"] == [
        {"input": "a.csv", "read": 6, "scored": 3, "left_out": left_out}
    ]
    assert "1 row left out: not selected" in result.data["notes"]


def test_a_row_that_is_neither_scored_nor_excluded_is_a_bug(monkeypatch):
    monkeypatch.setattr(Table, "keep", lambda self, kept, _: self.take(np.flatnonzero(kept)))
    with pytest.raises(RuntimeError, match="1 rows of table 1 were neither"):
        evalaudit.summarize(pd.DataFrame({"id": [*"abc", "Total"], "score": [2, 3, 4, 9]}))


def test_a_ledger_follows_merged_rows():
    ledger = Ledger("a", 4)
    ledger.merge(np.arange(4), np.array([0, 0, 0, 3]))
    ledger.score(np.array([0])), ledger.leave_out(np.array([3]), "unjudged")
    assert ledger.close() == ("a", 4, 3, {"unjudged": 1})


def draws(correct, **more):
    n, k = correct.shape
    return frame(id=np.repeat(np.arange(n), k), correct=correct.ravel().astype(int), **more)


def test_omitted_draws_are_missing_data():
    right = np.random.default_rng(0).random((40, 5)) < 0.8
    right[:, 0] = True
    whole = draws(right, sample=np.tile(range(5), 40))
    pair = whole, whole[whole["correct"] == 1]
    assert {"missing": "wrong"} in asked(evalaudit.compare, *pair, gate="better")
    assert estimates(evalaudit.compare(*pair, missing="wrong")) == approx([right.mean()] * 2)
    assert evalaudit.compare(*pair, missing="drop", gate="better").exit_status == 4
    assert evalaudit.compare(*pair, uneven=True, gate="better").exit_status == 0


def test_draws_that_are_uneven_alike_or_fewer_throughout_need_no_flag():
    uneven = frame(id=list("aaabbc"), correct=[1, 0, 1, 1, 0, 1])
    assert not codes(evalaudit.compare(uneven, uneven, repeats=True)) & {"uneven-draws"}
    pair = draws(np.ones((4, 5))), draws(np.ones((4, 2)))
    assert evalaudit.compare(*pair, repeats=True).comparisons[0].n == 4


def test_a_gate_asks_about_skipped_seeds():
    runs = pd.DataFrame({"seed": range(6), "score": [80, 60, 81, 61, 82, 80]})
    kept = runs[runs["score"] > 70]
    assert asked(evalaudit.compare, runs, kept, gate="better") == [{"uneven": True}]


def test_where_cannot_drop_a_whole_input(write):
    main = write("main.csv", frame(id=list("xyxy"), model=list("aabb"), correct=[0, 0, 1, 1]))
    with pytest.raises(InputError, match=r"No row of pr\.csv passes"):
        evalaudit.compare(
            main, write("pr.csv", frame(model="c", correct=[0, 0])), where="model=a,b"
        )


def test_linked_subfolders_are_read_and_other_files_are_named(write):
    write("run/law.csv", "id,correct / a,1"), write("elsewhere/art.csv", "id,correct / b,0")
    write("run/history.xls", "old")
    os.symlink("../elsewhere", "run/more"), os.symlink("../run", "elsewhere/back")
    result = evalaudit.summarize("run")
    assert (estimates(result), result.data["notes"]) == (
        [0.5],
        ["run: not read as data: 'history.xls'"],
    )
    os.symlink("gone.csv", "run/lost.csv")
    with pytest.raises(InputError, match=r"lost\.csv is a link that leads nowhere"):
        evalaudit.summarize("run")


def test_a_corpus_is_followed_through_links_and_may_not_be_empty(write):
    text = "one two three four five six seven eight nine"
    os.mkdir("corpus")
    with pytest.raises(InputError, match="holds no text"):
        evalaudit.check(frame(text=[text, "b"]), corpus="corpus")
    write("elsewhere/a.txt", text), os.symlink("../elsewhere", "corpus/more")
    assert evalaudit.check(frame(text=[text, "b"]), corpus="corpus").checks[1].status == "problem"


def test_blank_answers_are_counted():
    answers = [f"answer{k}" for k in range(100)]
    result = evalaudit.summarize(frame(label=answers, prediction=answers[:50] + [""] * 50))
    (warning,) = (w for w in result.warnings if w.code == "blank-predictions")
    assert (estimates(result), warning.numbers["count"]) == ([0.5], 50)


def laid_out(layout, table, name, write):
    """The inputs and options for one system's draws, which have an id, a draw and a grade."""
    table = table.assign(id="q" + table["id"].astype(str))
    first = table[table["draw"] == 0].drop(columns="draw")
    if layout in ("sample", "seed"):
        return table.rename(columns={"draw": layout}), {}
    if layout == "renumbered":
        return table.assign(sample=table.groupby("id").cumcount()).drop(columns="draw"), {}
    if layout == "repeats":
        return table.drop(columns="draw"), {"repeats": True}
    if layout == "files":
        return [own.drop(columns="draw") for _, own in table.groupby("draw")], {}
    if layout == "folder":
        for draw, own in table.groupby("draw"):
            write(f"{name}/run{draw}.csv", own.drop(columns="draw"))
        return name, {"repeats": True}
    if layout == "tasks":
        for task, own in first.groupby(first["id"].str[-1]):
            write(f"{name}/task{task}.csv", own)
        return name, {}
    if layout == "no ids":
        return write(f"{name}.csv", first[["correct"]]), {}
    return first.rename(columns={"id": layout}).reset_index(drop=True), {}


LAYOUTS = [
    "id",
    "image_id",
    "no ids",
    "sample",
    "renumbered",
    "repeats",
    "seed",
    "files",
    "folder",
    "tasks",
]
FRESH = {"suppress_health_check": [HealthCheck.function_scoped_fixture], "max_examples": 15}


def outcome(command, inputs, **options):
    try:
        return command(inputs, **options)
    except InputError:
        return None


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(**FRESH)
@given(
    seed=st.integers(0, 10**6),
    share=st.sampled_from([0.5, 0.9, 1]),
    missing=st.sampled_from([None, "drop", "wrong"]),
)
def test_removing_failures_never_makes_a_gate_pass(write, layout, seed, share, missing):
    rng, name = np.random.default_rng(seed), f"{seed}-{share}-{missing}"
    old, new = (draws(rng.random((60, 4)) < p, draw=np.tile(range(4), 60)) for p in (0.7, 0.68))
    trimmed = new[(new["correct"] == 1) | (rng.random(len(new)) >= share)]
    baseline, options = laid_out(layout, old, f"old{name}", write)
    statuses = []
    for place, table in enumerate((new, trimmed)):
        inputs = {"old": baseline, "new": laid_out(layout, table, f"new{name}{place}", write)[0]}
        result = outcome(evalaudit.compare, inputs, gate="better", missing=missing, **options)
        statuses.append(2 if result is None else result.exit_status)
    assert statuses[0] != 2 and (statuses[0] == 0 or statuses[1] != 0)


@pytest.mark.parametrize(
    "key", ["id", "PassengerId", "filename", "idx", "code", "question", "fare"]
)
@pytest.mark.parametrize("has_row_numbers", [False, True])
@settings(**FRESH)
@given(seed=st.integers(0, 10**6))
def test_shuffling_a_file_never_changes_a_result_without_an_error(
    write, key, has_row_numbers, seed
):
    rng = np.random.default_rng(seed)
    cells = {
        "filename": [f"img_{k}.jpg" for k in range(30)],
        "code": [f"X{k}-{k * k}" for k in range(30)],
        "question": [f"what is {k} and {k}" for k in range(30)],
        "fare": rng.random(30).round(4),
    }.get(key, np.arange(30) + 800 * (key == "PassengerId"))
    old, new = (pd.DataFrame({"correct": rng.integers(2, size=30), key: cells}) for _ in "ab")

    def compared(table):
        files = {}
        for name, own in (("old", old), ("new", table)):
            numbered = own.assign(id=range(30)) if has_row_numbers and key != "id" else own
            files[name] = write(f"{name}.csv", numbered)
        return outcome(evalaudit.compare, files)

    before, after = compared(new), compared(new.sample(frac=1, random_state=seed))
    counts = [(r.comparisons[0].fixed, r.comparisons[0].broken) for r in (before, after or before)]
    assert counts[0] == counts[1]
