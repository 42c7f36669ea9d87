import csv

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import changes, frame, span


@pytest.mark.parametrize(
    ("counts", "margin", "verdict", "said"),
    [
        ((100, 8, 0), None, "better", "better than model 1 in accuracy by 8.0 points"),
        ((100, 0, 8), None, "worse", "worse than model 1"),
        ((100, 3, 5), None, "inconclusive", "anything from 9.9 points worse to 5.5 points better"),
        ((5000, 20, 20), "1%", "equivalent", "any difference is inside the margin of 1 point"),
        ((5000, 30, 5), 0.01, "equivalent", "real, but too small to matter"),
    ],
)
def test_verdicts(counts, margin, verdict, said):
    result = evalaudit.compare(*changes(*counts), margin=margin)
    assert result.comparisons[0].verdict == verdict
    assert said in result.summary[0]
    assert "these two systems" in result.summary[1]


@pytest.mark.parametrize(
    ("column", "options", "verdict", "fixed"),
    [
        ("reward", {}, "better", 60),
        ("latency_ms", {}, "worse", 0),
        ("toxic", {}, "higher", 60),
        ("toxic", {"lower_is_better": True}, "worse", 0),
    ],
)
def test_direction(column, options, verdict, fixed):
    before = np.linspace(2, 9, 60)
    tables = frame(**{column: before}), frame(**{column: before + np.linspace(0.5, 1, 60)})
    (pair,) = evalaudit.compare(*tables, score=column, **options).comparisons
    assert (pair.verdict, pair.fixed, pair.estimate) == (verdict, fixed, approx(0.75))


@pytest.mark.parametrize(
    ("counts", "options", "outcome", "status"),
    [
        ((100, 8, 0), {"gate": "better"}, "pass", 0),
        ((100, 8, 0), {"gate": "better", "margin": "5%"}, "inconclusive", 4),
        ((100, 8, 0), {"gate": "better", "margin": "20%"}, "fail", 3),
        ((60, 0, 6), {"gate": "no-worse", "margin": "1%"}, "inconclusive", 4),
        ((60, 0, 20), {"gate": "no-worse", "margin": "1%", "allow_inconclusive": True}, "fail", 3),
        ((20, 0, 0), {"gate": "no-worse", "margin": "1%"}, "inconclusive", 4),
        (
            (20, 0, 0),
            {"gate": "no-worse", "margin": "1%", "allow_inconclusive": True},
            "inconclusive",
            0,
        ),
        ((1000, 0, 0), {"gate": "no-worse", "margin": "1%"}, "pass", 0),
        ((100, 0, 8), {"gate": "better", "lower_is_better": True}, "pass", 0),
    ],
)
def test_gate(counts, options, outcome, status):
    result = evalaudit.compare(*changes(*counts), **options)
    assert (result.gate.outcome, result.exit_status) == (outcome, status)


def test_an_inconclusive_gate_says_what_would_settle_it():
    gate = evalaudit.compare(*changes(100, 0, 0), gate="no-worse", margin="1%").gate
    assert gate.unchanged and "No example changed" in gate.reasons[0]
    for n, margin in ((gate.examples_needed, 0.01), (100, gate.smallest_margin + 1e-9)):
        assert (
            evalaudit.compare(*changes(n, 0, 0), gate="no-worse", margin=margin).gate.outcome
            == "pass"
        )


def test_examples_needed_is_the_plan_for_the_figures_seen():
    needed = evalaudit.compare(*changes(400, 30, 22)).comparisons[0].examples_needed
    assert needed == evalaudit.power(disagreement=52 / 400, delta=0.02).power.n


@pytest.mark.parametrize(("bar", "status"), [("70%", 0), (0.79, 4), (0.9, 3)])
def test_gate_at(bar, status):
    assert (
        evalaudit.summarize(frame(correct=[1] * 160 + [0] * 40), gate_at=bar).exit_status == status
    )
    mirrored = evalaudit.summarize(
        frame(error=[0] * 160 + [1] * 40),
        score="error",
        gate_at={"70%": 0.3, 0.79: 0.21, 0.9: 0.1}[bar],
    )
    assert mirrored.exit_status == status


@pytest.mark.parametrize("missing", ["wrong", "drop"])
def test_missing_examples_count_against_the_candidate(missing):
    before, after = changes(300, 20, 0)
    options = {"gate": "better", "missing": missing}
    assert evalaudit.compare(before[:-1], after, **options).gate.outcome == "pass"
    same = evalaudit.compare(after[:-30], after, **options)
    assert same.gate.outcome == "inconclusive"
    skipping = evalaudit.compare(before, after[:-100], allow_inconclusive=True, **options)
    assert skipping.exit_status in (3, 4)


def test_a_worse_group_fails_the_gate_without_changing_the_overall_interval():
    tables = changes(1000, 100, 30, topic=["art"] * 100 + ["law"] * 100 + ["art"] * 800)
    overall, grouped = (
        evalaudit.compare(*tables, gate="no-worse", margin="1%", by=by) for by in (None, "topic")
    )
    assert (overall.gate.outcome, grouped.gate.outcome) == ("pass", "fail")
    assert "topic is law" in grouped.gate.reasons[0]
    assert grouped.comparisons == overall.comparisons
    assert grouped.groups[1].comparisons[0].adjustment == "sidak"


def test_every_metric_must_pass():
    label = [1] * 50 + [0] * 950
    before = frame(label=label, prediction=[1] * 150 + [0] * 850)
    after = frame(label=label, prediction=[1] * 20 + [0] * 980)
    options = {"gate": "no-worse", "metric": ["accuracy", "recall"]}
    assert (
        evalaudit.compare(
            before, after, margin={"accuracy": "1%", "recall": "5%"}, **options
        ).gate.outcome
        == "fail"
    )
    assert (
        evalaudit.compare(before, after, margin=["1%", "recall=90%"], **options).gate.outcome
        == "pass"
    )


def test_several_candidates_are_adjusted_together():
    before, after = changes(200, 14, 4)
    (alone,) = evalaudit.compare(before, after).comparisons
    result = evalaudit.compare(before, after, after.assign(correct=np.roll(after["correct"], 50)))
    pair = result.comparisons[0]
    assert (
        pair.low < alone.low
        and alone.p_value == pair.p_unadjusted < pair.p_value <= 2 * alone.p_value
    )
    assert "adjusted for 2 candidates" in result.data["notes"][-1]
    exact = evalaudit.compare(before, after, before, method="exact").comparisons[0]
    assert (exact.adjustment, exact.interval_adjusted, span(exact)) == ("holm", False, span(alone))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"margin": 0.5}, "0.5 points or 50 points"),
        ({"margin": "-1%"}, "negative"),
        ({"margin": "f1=1%"}, "not in use"),
        ({"gate": "no-worse"}, "margin='1%'"),
        ({"gate": "better", "method": "normal"}, "method='auto'"),
        ({"allow_inconclusive": True}, "without a gate"),
        ({"confidence": 95}, "0.95 or 95%"),
        ({"resamples": 10**9}, "over the limit"),
        ({"metric": "f7"}, "Unknown metric"),
        ({"baseline": "nobody"}, "not one of the models"),
        ({"label": "truth"}, "no column 'truth' for label="),
        ({"by": "topic"}, "no column 'topic'"),
        ({"threshold": 0.5}, "no label column"),
        ({"metric": "median", "macro": "id"}, "macro= cannot be used with the median"),
        ({"metric": "median", "method": "exact"}, "method='exact' cannot be used"),
    ],
)
def test_bad_usage(options, message):
    with pytest.raises(InputError, match=message):
        evalaudit.compare(*changes(20, 2, 1), **options)


def test_a_gate_asks_for_the_direction():
    with pytest.raises(InputError, match="higher_is_better=True"):
        evalaudit.compare(frame(toxic=[0, 1]), frame(toxic=[1, 1]), score="toxic", gate="better")


def test_flips(write):
    before = frame(id=["a", "=b()", "c"], label=list("xxy"), prediction=list("yxy"))
    evalaudit.compare(before, before.assign(prediction=list("xyy")), flips="flips.csv")
    with open("flips.csv") as stream:
        rows = [
            (r["id"], r["change"], r["label"], r["candidate_answer"])
            for r in csv.DictReader(stream)
        ]
    assert rows == [("'=b()", "broken", "x", "y"), ("a", "fixed", "x", "x")]


def test_to_frame():
    table = evalaudit.compare(*changes(100, 8, 0)).to_frame()
    assert isinstance(table, pd.DataFrame)
    assert table["estimate"].tolist() == [0.92, 1, 0.08]
