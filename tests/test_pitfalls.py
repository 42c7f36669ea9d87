"""Faults that other tools have had, each with its right value."""

import json

import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import changes, codes, frame, span


@pytest.mark.parametrize(
    ("text", "options", "n", "right"),
    [
        ("label,pred / NA,NA / None,None / low,low / None,low", {}, 4, 0.75),
        ("id,correct / 007,1 / 7,0 / 1.10,1 / 1.1,1", {}, 4, 0.75),
        ("label,pred / 1,1 / 0,0 / 1,1 / 0,refused", {}, 4, 0.75),
        ("label,pred / 1,1.0 / 0,0.0", {}, 2, 1),
        ("id,score / w,1 / x, / y, / z,", {"missing": "wrong"}, 4, 0.25),
        ("label,pred / a,a / a,a / b,b / b,junk", {"metric": "macro-f1"}, 4, 5 / 6),
    ],
)
def test_scores(write, text, options, n, right):
    (model,) = evalaudit.summarize(write("a.csv", text), **options).models
    assert (model.n, model.estimate) == (n, approx(right))


def test_skipping_is_not_rewarded():
    pair = frame(correct=[1, 1, 1, 0]), frame(correct=[1, 1])
    with pytest.raises(InputError, match="2 of 4 examples"):
        evalaudit.compare(*pair)
    assert [m.estimate for m in evalaudit.compare(*pair, missing="wrong").models] == [0.75, 0.5]


def test_errored_rows_do_not_vanish(write):
    with pytest.raises(InputError, match=r"line 3.*3 of 4 examples"):
        evalaudit.summarize(write("a.csv", "id,score / w,1 / x, / y, / z,"))


@pytest.mark.parametrize(("right", "n", "ends"), [(20, 20, (0.8389, 1)), (1, 12, (0.0149, 0.3539))])
def test_extreme_rates_get_real_intervals(right, n, ends):
    (model,) = evalaudit.summarize(frame(correct=[1] * right + [0] * (n - right))).models
    assert span(model) == approx(ends, abs=5e-5)


def test_repeats_are_not_examples():
    table = frame(id=sorted("wxyz" * 5), sample=list(range(5)) * 4, correct=[1] * 10 + [0] * 10)
    (model,) = evalaudit.summarize(table).models
    assert (model.n, model.se) == (4, approx(0.29, abs=0.005))


def test_exact_test_keeps_ties():
    pair = frame(score=[0.6, 0.8, 0.5, 0.1]), frame(score=[0.1, 0.6, 0.3, 0.3])
    assert evalaudit.compare(*pair, method="exact").comparisons[0].p_value == 0.5


def test_p_is_never_above_one():
    assert evalaudit.compare(*changes(50, 3, 3), method="exact").comparisons[0].p_value == 1


def test_pairing_is_used():
    (pair,) = evalaudit.compare(*changes(100, 8, 0, wrong=22)).comparisons
    assert pair.p_value == approx(0.0133, abs=5e-5)


def test_no_verdict_from_a_handful():
    result = evalaudit.compare(frame(score=[0.5, 0.5, 0.5]), frame(score=[0.6, 0.7, 0.8]))
    assert result.comparisons[0].verdict == "inconclusive"


@pytest.mark.parametrize("question", [{"delta": 0}, {"delta": "-2%", "margin": "1%"}])
def test_power_refuses_questions_with_no_answer(question):
    with pytest.raises(InputError, match="number of examples"):
        evalaudit.power(accuracy=0.8, **question)


@pytest.mark.parametrize("order", ["abcd", "dcba", "badc"])
def test_tied_ranks_ignore_row_order(write, order):
    rows = " / ".join(f"q,{document},1.0,{int(document == 'a')}" for document in order)
    path = write("a.csv", f"query,document,score,relevance / {rows}")
    assert evalaudit.summarize(path, metric="mrr").models[0].estimate == 0.25


def test_sentences_are_not_scored_by_exact_match():
    table = frame(
        reference=["the cat sat down", "a dog ran off"], hypothesis=["the cat sat down", "dogs run"]
    )
    with pytest.raises(InputError, match="bleu, chrf or wer"):
        evalaudit.summarize(table)


def test_names_print_whole_and_as_typed(write, cli):
    names = ["bert[base]", "[/INST]", "x" * 90 + "-one", "x" * 90 + "-two"]
    path = write(
        "a.csv", "model,id,correct / " + " / ".join(f"{n},{k},1" for n in names for k in "ab")
    )
    printed = cli("compare", path).stdout
    assert all(f"\n{name}" in printed for name in names)


def test_one_row_gives_null_and_a_warning():
    result = evalaudit.summarize(frame(score=[3.5]))
    (model,) = json.loads(json.dumps(result.to_dict(), allow_nan=False))["models"]
    assert (model["low"], model["high"], model["spread"]["sd"]) == (None, None, None)
    assert "no-spread" in codes(result)


def test_a_huge_cell_is_read(write):
    table = frame(rationale=['She said, "no".\n' * 140_000, "short"], correct=[1, 0])
    assert evalaudit.summarize(write("a.csv", table)).models[0].estimate == 0.5
