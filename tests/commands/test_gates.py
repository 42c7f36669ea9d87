"""The no-regression gate, relative margins, flaky examples and the gate's own reports."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import evalaudit
from evalaudit import InputError
from evalaudit.render.formats import as_text
from tests.helpers import asked, changes, frame


def gated(*tables, **options):
    return evalaudit.compare(*tables, gate="no-regression", **options)


@pytest.mark.parametrize(
    ("counts", "status"), [((80, 5, 8), 0), ((80, 0, 0), 0), ((80, 1, 14), 3), ((80, 20, 0), 0)]
)
def test_no_regression_blocks_only_what_is_shown_to_be_worse(counts, status):
    result = gated(*changes(*counts))
    (rule,), (pair,) = result.gate.rules, result.comparisons
    assert (result.exit_status, result.gate.outcome) == (status, "fail" if status else "pass")
    assert rule.could_miss == (None if status else max(-pair.low, 0))
    assert ("could have been missed" in rule.reason) == (not status and pair.low < 0)
    assert "would take" not in str(result)


def test_no_regression_allows_its_margin():
    assert gated(*changes(1000, 0, 30)).exit_status == 3
    assert gated(*changes(1000, 0, 30), margin="3%").exit_status == 0


def test_no_regression_shares_its_error_rate_between_metrics_and_groups():
    tables = changes(400, 6, 18, topic=np.arange(400) % 4, passed=np.arange(400) % 2)
    alone = gated(*tables, score="correct")
    assert alone.exit_status == 3
    together = gated(*tables, score=["correct", "passed"], by="topic")
    assert together.exit_status == 0
    p = alone.comparisons[0].p_value
    assert together.comparisons[0].p_value == approx(1 - (1 - p) ** 4)
    pair = together.groups[0].comparisons[0]
    assert pair.p_value == approx(1 - (1 - pair.p_unadjusted) ** 16)


def test_no_regression_fails_on_one_group_that_is_worse():
    result = gated(*changes(400, 30, 30, topic=np.arange(400) // 30), by="topic")
    assert [(rule.group, rule.outcome) for rule in result.gate.rules] == [
        (None, "pass"),
        ("topic is 1", "fail"),
    ]


def test_what_blocks_allow_inconclusive_blocks_no_regression():
    before, after = changes(200, 3, 3)
    assert gated(before, after[:198], missing="drop").exit_status == 0
    assert gated(before, after[:150], missing="drop").exit_status == 4
    few = changes(200, 3, 3, speaker=np.arange(200) % 3)
    assert gated(*few).exit_status == gated(*few, allow_inconclusive=True).exit_status == 4


def costs(n=400, factor=1.05, seed=0):
    rng = np.random.default_rng(seed)
    before = rng.normal(10, 2, n)
    return before, factor * before + rng.normal(0, 1, n)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("factor", [0.5, 1.05, 3])
def test_a_relative_change_is_fiellers_interval(factor, sign):
    before, after = (sign * own for own in costs(4000, factor))
    tables = frame(score=before), frame(score=after)
    (pair,) = evalaudit.compare(*tables, relative_margin="10%").comparisons
    (a, ab), (_, b) = np.cov(before, after) * stats.t.ppf(0.975, 3999) ** 2 / 4000
    x, y = before.mean(), after.mean()
    ends = sorted(sign * (np.roots([x * x - a, -2 * (x * y - ab), y * y - b]) - 1))
    found = pair.relative
    assert found["estimate"] == approx(sign * (y / x - 1))
    assert [found["low"], found["high"]] == approx(ends, abs=0.04 * (ends[1] - ends[0]))
    assert (pair.verdict == "equivalent") == (factor == 1.05)


@pytest.mark.parametrize(("factor", "status"), [(1.05, 0), (1.1, 4), (1.15, 3)])
def test_a_relative_margin_gates_a_cost(factor, status):
    tables = [frame(cost=own) for own in costs(factor=factor)]
    assert evalaudit.compare(*tables, gate="no-worse", relative_margin="10%").exit_status == status


def test_a_baseline_that_may_be_zero_leaves_the_share_open():
    before, after = costs()
    tables = frame(cost=before - before.mean() + 0.01), frame(cost=after)
    result = gated(*tables, relative_margin="5%")
    assert (result.gate.rules[0].high, result.exit_status) == (None, 3)
    assert 10 / 0.3 < result.gate.rules[0].low < 10 / 0.1
    assert gated(frame(cost=before * 0), tables[1], relative_margin="5%").exit_status == 4


def two_metrics():
    tables = changes(400, 10, 4)
    return [table.assign(cost=own) for table, own in zip(tables, costs(), strict=True)]


def test_each_metric_has_its_own_kind_of_margin():
    options = {"score": ["correct", "cost"], "gate": "no-worse"}
    for margins in (
        {"margin": "correct=2%", "relative_margin": "10%"},
        {"margin": "2%", "relative_margin": {"cost": "10%"}},
    ):
        rules = evalaudit.compare(*two_metrics(), **options, **margins).gate.rules
        assert [(r.bar, r.is_relative, r.outcome) for r in rules] == [
            (-0.02, False, "pass"),
            (0.1, True, "pass"),
        ]
    first = asked(evalaudit.compare, *two_metrics(), **options, margin="2%")[0]
    assert first == {"margin": ["correct=2%"], "relative_margin": ["cost=2%"]}
    with pytest.raises(InputError, match="both apply"):
        evalaudit.compare(*two_metrics(), **options, margin="cost=1", relative_margin="cost=5%")
    with pytest.raises(InputError, match="as in 5%"):
        evalaudit.compare(*two_metrics(), **options, relative_margin=5)


def stored_runs():
    """The baseline is flaky on q0 and q1, and always passes the rest but q2."""
    runs = [frame(correct=[run, 1 - run % 2, 0, *[1] * 7]) for run in (0, 1, 1)]
    return {"old": runs, "new": frame(correct=[0, 1, 1, *[1] * 5, 0, 0])}


def test_newly_broken_examples_come_before_flaky_ones(write):
    result = evalaudit.compare(stored_runs(), flips="flips.csv")
    (pair,) = result.comparisons
    assert (pair.flaky, pair.newly_broken, pair.broken, pair.fixed) == (2, 2, 3, 2)
    assert [row["id"] for row in pair.first_broken] == ["q8", "q9", "q0"]
    assert pd.read_csv("flips.csv")[["id", "kind"]].to_numpy().tolist() == [
        ["q8", "newly broken"],
        ["q9", "newly broken"],
        ["q0", "flaky"],
        ["q2", "newly fixed"],
        ["q1", "flaky"],
    ]
    assert "newly broken 2 examples" in " ".join(result.summary)
    assert "flaky" not in evalaudit.compare(*changes(50, 2, 2)).to_dict()["comparisons"][0]


def test_only_one_run_of_predictions_is_called_trained_models():
    predictions = [frame(label=[0, 1] * 20, prediction=own * 20) for own in ([0, 1], [1, 1])]
    inputs = [predictions, changes(50, 2, 2), [stored_runs()], ["9/10", "5/10"]]
    said = ["trained models" in evalaudit.compare(*own).summary[-1] for own in inputs]
    assert said == [True, False, False, False]


@pytest.mark.parametrize(("flakiness", "advice"), [(1, "More draws would help"), (0, "not draws")])
def test_power_says_whether_draws_or_examples_would_help(flakiness, advice):
    rng = np.random.default_rng(0)
    chances = [flakiness / 2 + (1 - flakiness) * rng.choice([0.01, 0.99], 200) for _ in "ab"]
    old = [frame(correct=rng.random(200) < chances[0]) for _ in range(4)]
    new = frame(correct=rng.random(200) < chances[1])
    (sentence,) = [
        one for one in evalaudit.power({"old": old, "new": new}).summary if "luck" in one
    ]
    assert advice in sentence
    # One draw has four times the noise of the mean of four, and halving that leaves 0.6 of it all.
    assert not flakiness or "draws of new would narrow the interval by 2" in sentence


def test_the_gate_leads_the_report_with_one_count_of_examples():
    result = evalaudit.compare(
        *two_metrics(),
        score=["correct", "cost"],
        gate="better",
        relative_margin="cost=0%",
        direction="cost=higher",
        margin="correct=1%",
    )
    for text in (str(result), as_text(result, "markdown")):
        assert re.match(r"(## )?Gate inconclusive", text)
        assert re.search(r"rule\W+baseline\W+candidate\W+change", text)
        assert len(re.findall(r"would take about", " ".join(text.split()))) == 1
    pair, row = result.comparisons[0], str(result).partition("outcome\n")[2].splitlines()[0]
    change = f"+1.5 ({100 * pair.low:+.1f} to {100 * pair.high:+.1f})"
    assert re.split(" {2,}", row) == [
        "correct",
        "97.5%",
        "99.0%",
        change,
        "above +1",
        "inconclusive",
    ]


@pytest.mark.parametrize(
    ("counts", "allowed", "tag"),
    [
        ((400, 30, 0), False, "system-out"),
        ((400, 0, 30), True, "failure"),
        ((400, 3, 3), False, "failure"),
        ((400, 3, 3), True, "skipped"),
    ],
)
def test_junit_has_a_case_for_each_rule(write, counts, allowed, tag):
    tables = dict(zip(("old", "<b>&\x1b é"), changes(*counts), strict=True))
    evalaudit.compare(tables, gate="better", allow_inconclusive=allowed, output="gate.xml")
    suite = ElementTree.parse("gate.xml").find("testsuite")
    (case,) = suite
    assert (case.get("name"), case[0].tag) == ("<b>&\\x1b é: accuracy", tag)
    assert (suite.get("tests"), suite.get("failures")) == ("1", str(int(tag == "failure")))


def test_junit_needs_a_gate(write):
    with pytest.raises(InputError, match="rule of a gate"):
        evalaudit.compare(*changes(50, 2, 2), output="gate.xml")
    assert not Path("gate.xml").exists()


def test_a_relative_change_in_a_quantile_is_the_difference_of_logs():
    before, after = np.round(np.random.default_rng(0).lognormal(4, 0.5, (2, 300)))
    options = {"metric": "p90", "lower_is_better": True}
    (pair,) = evalaudit.compare(before, after, relative_margin="5%", **options).comparisons
    (logs,) = evalaudit.compare(np.log(before) - 4, np.log(after) - 4, **options).comparisons
    ends = [pair.relative["low"], pair.relative["high"]]
    assert ends == approx(np.expm1([logs.low, logs.high]))


@pytest.mark.parametrize("margin", [{}, {"relative_margin": "20%"}])
@pytest.mark.parametrize(("factor", "status"), [(1, 0), (100, 3)])
def test_a_tail_too_thin_to_bound_blocks_only_a_plain_regression(margin, factor, status):
    before, after = np.random.default_rng(0).lognormal(6, 0.5, (2, 50))
    result = gated(frame(latency=before), frame(latency=factor * after), metric="p95", **margin)
    assert (result.comparisons[0].low, result.comparisons[0].high) == (None, None)
    assert result.exit_status == status


def test_a_drop_that_passes_only_beside_other_comparisons_is_named():
    files = changes(400, fixed=10, broken=23, topic=list("abcd") * 100)
    assert evalaudit.compare(*files, gate="no-regression").gate.outcome == "fail"
    gate = evalaudit.compare(*files, gate="no-regression", by="topic").gate
    assert gate.outcome == "pass" and "Tested alone, model 2 would be shown" in gate.reasons[1]
    mirrored = evalaudit.compare(*files[::-1], gate="no-regression", by="topic").gate
    assert "Tested alone" not in " ".join(mirrored.reasons)
