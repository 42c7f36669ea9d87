"""Time order, and nested and crossed clusters, as users meet them."""

import numpy as np
import pandas as pd
import pytest

import evalaudit
from evalaudit.errors import InputError
from tests.calibration import dependence as worlds
from tests.calibration.dependence import START, autoregressive, dates
from tests.helpers import codes, figures, frame, span


def drawn(world, seed=0):
    return [frame(**columns) for columns in world(np.random.default_rng(seed))[0]]


def width(result):
    figure = (result.comparisons or result.models)[0]
    return figure.high - figure.low


def warning(result, code):
    return next(one for one in result.warnings if one.code == code)


def drift(table, **options):
    return next(one for one in evalaudit.check(table, **options).checks if one.name == "drift")


@pytest.fixture
def forecasts():
    return drawn(worlds.forecasters(0.9, 400))


def test_a_date_column_needs_no_flag(forecasts):
    found = evalaudit.compare(*forecasts, metric="mae")
    assert figures(found) == figures(evalaudit.compare(*forecasts, metric="mae", time="date"))
    assert width(found) > 2 * width(evalaudit.compare(*forecasts, metric="mae", no_cluster=True))
    assert found.comparisons[0].method == "block-jackknife"
    assert found.data["columns"]["time"] == ["date"]
    assert "close in 'date'" in warning(found, "correlated-in-time").message


@pytest.mark.parametrize("command", ["summarize", "compare", "cluster_bootstrap", "sweep_correct"])
def test_rows_in_order_give_what_dates_do(forecasts, command):
    run, undated = getattr(evalaudit, command), [own.drop(columns="date") for own in forecasts]
    by_row, by_date = run(*undated, metric="mae", time="row"), run(*forecasts, metric="mae")
    assert span(by_row.models[0]) == span(by_date.models[0])
    assert by_row.models[0].method == "block-jackknife"


def test_power_and_check_take_the_order(forecasts):
    ordered, plain = (
        evalaudit.power(*forecasts, metric="mae", delta=0.1, **options).power.n
        for options in ({"time": "row"}, {"no_cluster": True})
    )
    assert ordered > 3 * plain
    assert drift(frame(correct=[1] * 150 + [0, 1] * 75), time="row").status == "problem"


@pytest.mark.parametrize("method", ["normal", "bootstrap", "exact"])
def test_textbook_methods_allow_for_time_and_mirror(forecasts, method):
    models, options = dict(zip("ab", forecasts, strict=True)), {"metric": "mae", "method": method}
    own, turned = (evalaudit.compare(models, baseline=name, **options) for name in "ab")
    plain = evalaudit.compare(models, no_cluster=True, **options)
    assert own.comparisons[0].p_value > plain.comparisons[0].p_value
    assert own.comparisons[0].p_value == pytest.approx(turned.comparisons[0].p_value, abs=0.02)


@pytest.mark.parametrize(
    "written",
    [
        lambda day: day.dt.strftime("%d/%m/%Y"),
        lambda day: day.dt.strftime("%b %d, %Y"),
        lambda day: day.dt.strftime("%Y%m%d"),
        lambda day: day,
    ],
)
def test_dates_are_found_in_any_layout_and_order(forecasts, written):
    table = forecasts[0]
    other = table.assign(date=written(pd.to_datetime(table["date"]))).sample(frac=1, random_state=0)
    assert figures(evalaudit.summarize(other, metric="mae")) == figures(
        evalaudit.summarize(table, metric="mae")
    )


def test_time_can_be_an_array():
    scores = autoregressive(np.random.default_rng(0), 0.9, 300)
    order = np.random.default_rng(1).permutation(300)
    shuffled = evalaudit.summarize(scores[order], time=order)
    assert span(shuffled.models[0]) == span(evalaudit.summarize(scores, time="row").models[0])


def test_independent_errors_lose_next_to_nothing():
    pairs = (drawn(worlds.scores_in_time(0, 300), seed) for seed in range(40))
    ratios = [
        width(evalaudit.compare(*pair)) / width(evalaudit.compare(*pair, no_cluster=True))
        for pair in pairs
    ]
    assert np.median(ratios) == 1 and np.mean(ratios) < 1.04


def test_a_swing_that_both_models_share_costs_their_difference_nothing():
    rng = np.random.default_rng(0)
    swing = 5 * autoregressive(rng, 0.95, 300)
    pair = [frame(score=swing + rng.normal(size=300), **dates(300)) for _ in range(2)]
    result = evalaudit.compare(*pair)
    assert result.models[0].method == "block-jackknife"
    assert width(result) == pytest.approx(width(evalaudit.compare(*pair, no_cluster=True)))


def test_many_short_series_are_found_among_the_ids():
    pair = [own.drop(columns="id") for own in drawn(worlds.scores_in_time(0.8, 6, 80))]
    result = evalaudit.compare(pair[0], pair[1][::-1], id=["store", "date"])
    by_store = evalaudit.compare(*pair, cluster="store", ignore="date")
    assert result.data["columns"]["series"] == ["store"]
    assert 0.99 < width(result) / width(by_store) < 1.4


def test_each_group_allows_for_time():
    table = drawn(worlds.scores_in_time(0.8, 200, 3))[0]
    group = evalaudit.summarize(table, by="store").groups[1].models[0]
    alone = evalaudit.summarize(table[table["store"] == 1]).models[0]
    assert group.method == "block-jackknife" and span(group) == pytest.approx(span(alone))


def test_the_times_at_which_models_ran_are_no_order(forecasts):
    later = forecasts[1].assign(date=(START + 900 + np.arange(400)).astype(str))
    assert "time" not in evalaudit.compare(forecasts[0], later, metric="mae").data["columns"]


def test_a_faulty_date_is_an_error_only_when_asked_for(forecasts):
    table = forecasts[0].copy()
    table.loc[300, "date"] = "soon"
    with pytest.raises(InputError, match="'soon' in column 'date' is not a date"):
        evalaudit.summarize(table, metric="mae", time="date")
    result = evalaudit.summarize(table, metric="mae")
    assert "'date' gives no time order" in " ".join(result.data["notes"])
    assert "hidden-time-order" in codes(result)


def test_a_few_times_that_differ_give_no_interval():
    result = evalaudit.summarize(drawn(worlds.days(3, 200, 0.5))[0], time="date")
    assert result.models[0].low is None
    assert "Too few times" in warning(result, "too-few-clusters").message


def test_alike_neighbours_get_a_warning_that_can_be_followed(forecasts):
    pair = [own.drop(columns="date") for own in forecasts]
    result = evalaudit.compare(*pair, metric="mae")
    found = warning(result, "hidden-time-order")
    widening = width(evalaudit.compare(*pair, metric="mae", time="row")) / width(result)
    assert "--time row" in found.message and f"{widening:.1f} times" in found.message
    assert "hidden-time-order" not in codes(evalaudit.compare(*pair, metric="mae", no_cluster=True))


def test_independent_rows_seldom_get_that_warning():
    rng = np.random.default_rng(0)
    makers = (lambda: rng.lognormal(size=150), lambda: (rng.random(150) < 0.95).astype(int))
    results = (evalaudit.compare(make(), make()) for make in makers for _ in range(75))
    assert sum("hidden-time-order" in codes(result) for result in results) <= 1


@pytest.mark.parametrize("keys", [["score"], ["rival"], ["gap"], ["topic"], ["topic", "score"]])
def test_a_sorted_file_is_no_time_series(keys):
    rng, topic = np.random.default_rng(0), np.arange(600) % 12
    score = rng.normal(size=12)[topic] + rng.normal(size=600)
    rival = score + rng.normal(size=12)[topic] + rng.normal(size=600)
    table = frame(topic=topic, score=score, rival=rival, gap=rival - score).sort_values(keys)
    pair = [
        table[["id", "topic", name]].rename(columns={name: "score"}) for name in table.columns[2:4]
    ]
    assert "hidden-time-order" not in codes(evalaudit.compare(*pair))


@pytest.mark.parametrize("key", ["label", "prediction"])
def test_nor_is_one_sorted_by_its_answers(key):
    rng = np.random.default_rng(0)
    label = rng.lognormal(size=600)
    numbers = frame(label=label, prediction=label * rng.lognormal(0, 0.3, 600))
    label = rng.integers(4, size=600)
    classes = frame(label=label, prediction=np.where(rng.random(600) < label / 4, 0, label))
    for table, metric in ((numbers, "mae"), (classes, "accuracy")):
        result = evalaudit.summarize(table.sort_values(key), metric=metric)
        assert "hidden-time-order" not in codes(result)


def asked_each_week(fall, seed=0):
    rng, (week, question) = np.random.default_rng(seed), np.divmod(np.arange(1200), 100)
    right = rng.uniform(0.3, 1, 100)[question] - fall * week / 11 > rng.random(1200)
    return frame(id=question, date=(START + 7 * week).astype(str), correct=right.astype(int))


def test_drift_follows_questions_that_are_asked_again():
    found = drift(asked_each_week(0.25), repeats=True)
    assert (found.status, found.figures["periods"]) == ("problem", 6)
    steady = [drift(asked_each_week(0, seed), repeats=True).status for seed in range(30)]
    assert steady.count("ok") >= 28


def test_drift_counts_draws_of_one_day_as_one_example():
    rng = np.random.default_rng(0)
    once = frame(correct=(rng.random(300) < np.linspace(0.9, 0.5, 300)).astype(int), **dates(300))
    thrice = drift(pd.concat([once] * 3), repeats=True)
    assert thrice.status == "problem" and thrice.figures == pytest.approx(drift(once).figures)


def test_short_swings_are_not_drift():
    tables = (drawn(worlds.scores_in_time(0.7, 600), seed)[0] for seed in range(30))
    assert sum(drift(table).status != "ok" for table in tables) <= 2


def test_nested_clusters_use_the_outer_one():
    pair = drawn(worlds.nested(12, 5, 10, [0.2, 0.1]))
    both = evalaudit.compare(*pair, cluster=["speaker", "site"])
    assert figures(both) == figures(evalaudit.compare(*pair, cluster="site"))
    assert "'speaker' is nested in those" in both.data["notes"]
    assert "hidden-clustering" not in codes(both)


def test_crossed_clusters_are_wider_than_either_in_any_order():
    pair, names = drawn(worlds.crossed(30, 20, [0.2, 0.2])), ["speaker", "template"]
    both = evalaudit.compare(*pair, cluster=names)
    assert figures(both) == figures(evalaudit.compare(*pair, cluster=names[::-1]))
    assert all(width(both) > 1.1 * width(evalaudit.compare(*pair, cluster=n)) for n in names)
    assert span(evalaudit.cluster_bootstrap(*pair, cluster=names).models[0]) == span(both.models[0])


def test_a_group_of_one_crossed_column_is_clustered_by_the_other():
    table = drawn(worlds.crossed(30, 20, [0.2, 0.2]))[0]
    table = pd.concat([table, table.assign(id=table["id"] + "b")])
    for by, other in (("speaker", "template"), ("template", "speaker")):
        both = evalaudit.summarize(table, cluster=[by, other], by=by).groups[0].models[0]
        alone = evalaudit.summarize(table, cluster=other, by=by).groups[0].models[0]
        assert span(both) == pytest.approx(span(alone))


@pytest.mark.parametrize(
    ("make", "remedy"),
    [
        (lambda share: worlds.nested(12, 5, 10, [share, 0.2]), "use --cluster site. To"),
        (
            lambda share: worlds.crossed(30, 20, [0.2, share]),
            "--cluster speaker --cluster template",
        ),
    ],
)
def test_the_search_goes_on_beside_clusters_in_use(make, remedy):
    assert remedy in warning(evalaudit.compare(*drawn(make(0.3))), "hidden-clustering").message
    quiet = (evalaudit.compare(*drawn(make(0), seed)) for seed in range(20))
    assert not any("hidden-clustering" in codes(result) for result in quiet)


def test_days_as_clusters_still_allow_for_their_order():
    table = drawn(worlds.scores_in_time(0.8, 200, 4, shared=0.8))[0].drop(columns="store")
    by_day, ordered = (evalaudit.summarize(table, cluster=c).models[0] for c in ("date", None))
    assert by_day.method == "block-jackknife" and by_day.se == pytest.approx(ordered.se)
