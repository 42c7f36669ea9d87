"""Percentiles as users meet them: their names, their draws and their small samples."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import evalaudit
from evalaudit.errors import InputError
from evalaudit.metrics.registry import find_metric
from tests.helpers import frame, span


def latencies(*shape, sigma=1.0, seed=0):
    return 100 * np.random.default_rng(seed).lognormal(0, sigma, shape)


def drawn(rows, column="latency"):
    """From a row of scores for each draw."""
    draws, n = np.shape(rows)
    places = {"id": np.tile(np.arange(n), draws), "sample": np.repeat(np.arange(draws), n)}
    return pd.DataFrame(places | {column: np.ravel(rows)})


def model(table, metric, **options):
    return evalaudit.summarize(table, metric=metric, **options).models[0]


def examples_needed(result):
    found = [own.numbers.get("examples_needed") for own in result.warnings]
    return [count for count in found if count]


@pytest.mark.parametrize("n", [80, 333, 2000])
@pytest.mark.parametrize("percent", ["0.5", "5", "50", "90", "95", "99", "99.9"])
def test_the_value_is_numpys(percent, n):
    scores, q = latencies(n), round(float(percent) / 100, 9)
    found = model(frame(latency=scores), f"p{percent}")
    assert found.metric == f"p{percent}"
    assert found.estimate == approx(np.quantile(scores, q, method="averaged_inverted_cdf"))


@pytest.mark.parametrize(
    ("typed", "name"), [("P90", "p90"), ("p05", "p5"), ("p99.90:ms", "p99.9:ms"), ("p10", "p10")]
)
def test_each_percentile_has_one_name(typed, name):
    assert find_metric(typed).name == name and find_metric(typed) == find_metric(name)


@pytest.mark.parametrize("name", ["p0", "p100", "p999", "p", "p95@3", "p-5", "p9.5.1"])
def test_a_bad_percentile_is_refused(name):
    with pytest.raises(InputError, match="p95"):
        find_metric(name)


@pytest.mark.parametrize("n", [72, 80, 150, 400, 2000])
@pytest.mark.parametrize("percent", [5, 90, 95])
def test_the_interval_is_the_exact_binomial_one(percent, n):
    scores = latencies(n)
    expected = stats.quantile_test(scores, p=percent / 100).confidence_interval()
    assert span(model(frame(latency=scores), f"p{percent}")) == approx(tuple(expected))


def test_a_column_gives_its_direction():
    before = frame(latency_ms=latencies(400), correct=np.arange(400) % 2)
    after = before.assign(latency_ms=before.latency_ms / 2)
    (pair,) = evalaudit.compare(before, after, metric="p95:latency_ms").comparisons
    assert (pair.metric, pair.verdict) == ("p95:latency_ms", "better") and pair.high < 0


@pytest.mark.parametrize(("metric", "q"), [("median", 0.5), ("p95", 0.95)])
def test_amounts_are_over_draws_and_grades_over_examples(metric, q):
    rows = latencies(5, 101)
    for column, scores, note in [
        ("latency", rows, "over all draws"),
        ("tokens", rows, "over all draws"),
        ("rating", rows.mean(axis=0), "over examples"),
    ]:
        result = evalaudit.summarize(drawn(rows, column), metric=f"{metric}:{column}")
        assert result.models[0].estimate == approx(np.quantile(scores, q, method="inverted_cdf"))
        assert note in " ".join(str(result).split())
    assert "quantiles" not in str(evalaudit.summarize(frame(latency=rows[0]), metric=metric))


def test_an_example_with_more_draws_has_no_more_weight():
    table = drawn(latencies(4, 101))
    table = table[(table["sample"] == 0) | (table.latency > 150)]
    weights = 1 / table.groupby("id").latency.transform("size")
    expected = np.quantile(table.latency, 0.9, weights=weights, method="inverted_cdf")
    assert model(table, "p90", uneven=True).estimate == approx(expected)


def test_five_draws_against_one_show_no_difference():
    rows = latencies(6, 4000)
    result = evalaudit.compare(drawn(rows[:5]), drawn(rows[5:]), metric="p95", uneven=True)
    assert result.comparisons[0].low < 0 < result.comparisons[0].high
    assert [own.estimate for own in result.models] == approx([518, 518], rel=0.06)


def test_copied_draws_add_nothing_and_fresh_ones_narrow_the_interval():
    rows = latencies(5, 1000)
    one, copies, fresh = (span(model(drawn(own), "p95")) for own in (rows[:1], rows[[0] * 5], rows))
    assert copies == approx(one, rel=0.01)
    assert np.ptp(fresh) < 0.7 * np.ptp(one)


@pytest.mark.parametrize(("percent", "fewest"), [(90, 36), (95, 72), (99, 368)])
@pytest.mark.parametrize("draws", [1, 10])
def test_the_report_says_how_many_examples_a_bound_takes(percent, fewest, draws):
    short, enough = (
        evalaudit.summarize(drawn(latencies(draws, n)), metric=f"p{percent}")
        for n in (fewest - 1, fewest)
    )
    assert short.models[0].high is None and short.models[0].low is not None
    assert examples_needed(short) == [fewest] and f"takes {fewest} examples" in str(short)
    assert enough.models[0].high is not None and not examples_needed(enough)


def test_an_open_side_stops_at_the_end_of_the_range():
    assert model(frame(score=np.linspace(3, 4, 50)), "p99", range=(1, 5)).high == 5
    assert span(model(frame(score=np.full(20, 4.0)), "p5", range=(1, 5))) == (1, 4)


def test_a_gate_on_a_tail_that_has_no_bound_is_inconclusive():
    before = frame(latency=latencies(50))
    after = before.assign(latency=before.latency / 2)
    gate = evalaudit.compare(before, after, metric="p99", gate="no-worse", margin=1e6).gate
    assert gate.outcome == "inconclusive" and gate.blocks
    gate = evalaudit.summarize(before, metric="p99", gate_at=1e6).gate
    assert gate.outcome == "inconclusive" and gate.examples_needed >= 368
    assert evalaudit.summarize(before, metric="p99", gate_at=10).gate.outcome == "fail"


def test_a_doubling_of_80_latencies_is_shown_to_be_worse():
    for seed in range(6):
        before = frame(latency=latencies(80, sigma=0.8, seed=seed))
        after = before.assign(latency=2 * before.latency)
        (pair,) = evalaudit.compare(before, after, metric="p95").comparisons
        assert pair.verdict == "worse" and 0 < pair.low < pair.estimate < pair.high


def test_a_slight_gain_on_every_example_is_no_win_in_a_tail():
    # Unseen timeouts in 2% of examples would outweigh it.
    before = frame(latency=latencies(80))
    after = before.assign(latency=0.97 * before.latency)
    assert evalaudit.compare(before, after, metric="p95").comparisons[0].verdict == "inconclusive"


def test_clusters_that_differ_in_the_middle_are_taken_to_differ_in_the_tail():
    cluster = np.arange(400) // 20
    scores = cluster + latencies(400) / 1e4
    scores[::20] += 100
    table = frame(latency=scores, site=cluster)
    result = evalaudit.summarize(table, metric="p95", cluster="site")
    assert result.models[0].high is None and examples_needed(result)[0] > 1000


@pytest.mark.parametrize("percent", [10, 95])
@pytest.mark.parametrize("step", [1e-6, 30])
@pytest.mark.parametrize("design", [{}, {"cluster": "site"}, {"weight": "w"}, {"by": "half"}])
def test_a_swap_mirrors_the_result_and_the_p_value_agrees_with_it(percent, step, design):
    rows = latencies(300) * latencies(4, 300, sigma=0.3, seed=1) / 100
    rows[3] *= 1.5
    before, after = (
        drawn(step * np.ceil(own / step)).assign(
            site=lambda t: t.id % 100, w=lambda t: 1 + t.id % 3, half=lambda t: t.id % 2
        )
        for own in (rows[:3], rows[3:])
    )
    pair, swapped = (
        evalaudit.compare(*tables, metric=f"p{percent}:latency", uneven=True, **design).comparisons[
            0
        ]
        for tables in ((before, after), (after, before))
    )
    assert pair.low <= pair.estimate <= pair.high
    assert (-swapped.high, -swapped.low) == approx(span(pair))
    assert (pair.p_value < 0.05) == (pair.verdict != "inconclusive")


@pytest.mark.parametrize("question", [{"half_width": 1e6}, {"delta": 1e6}])
def test_a_plan_has_enough_examples_to_bound_the_percentile(question):
    pilots = (frame(latency=row) for row in latencies(2, 200))
    result = evalaudit.power(*pilots, metric="p99", **question)
    assert result.power.n == 368 and "You need 368 examples" in str(result)
    assert min(row["n"] for row in [*result.power.table, *result.power.curve]) == 368


def test_a_plan_for_too_few_examples_says_how_many_it_takes():
    with pytest.raises(InputError, match=r"100 examples cannot bound p99.*368"):
        evalaudit.power(frame(latency=latencies(200)), metric="p99", n=100)
