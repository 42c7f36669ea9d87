"""Plain wins are found, and the rules that every interval of a mean keeps."""

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats

import evalaudit
from evalaudit.stats.proportions import wilson
from evalaudit.stats.score_interval import ScoreInterval
from evalaudit.stats.spread import size_pull
from evalaudit.stats.unseen import absent_classes
from tests.calibration import worlds
from tests.calibration.measuring import evidence_for
from tests.helpers import changes, codes, frame, span

SHAPES = [worlds.dice, worlds.judged, worlds.dollars, worlds.retrieved, worlds.data_sets]


def compared(before, after, **options):
    return evalaudit.compare(
        frame(score=before), frame(score=after), higher_is_better=True, **options
    )


def pair(before, after, **options):
    return compared(before, after, **options).comparisons[0]


def all_improved(n=40):
    rng = np.random.default_rng(0)
    before = rng.uniform(0.6, 0.9, n)
    return before, before + rng.uniform(0.005, 0.03, n)


def score_sides(values, z):
    n = len(values)
    return ScoreInterval((values - values.mean()) / np.sqrt(n * (n - 1)), n - 1).sides(z)


@pytest.mark.parametrize("n", [60, 5000])
def test_score_interval_solves_pearsons_equation(n):
    values = np.random.default_rng(n).lognormal(size=n)
    k = stats.t.ppf(stats.norm.cdf(2), n - 1) ** 2 / (n - 1)

    def side(d):
        r = optimize.brentq(lambda r: np.mean(1 / (1 + d / r)) - 1 - k, 1e-9 - d.min(), 1e6)
        return r * k / (1 + k)

    deviations = values - values.mean()
    assert score_sides(values, 2) == approx((side(deviations), side(-deviations)), rel=5e-3)


def test_score_interval_of_zeros_and_ones_is_wilsons():
    down, up = score_sides(np.arange(400) < 380 * np.ones(1), 2)
    assert (0.95 - down, 0.95 + up) == approx(wilson(0.95, 400, 2), abs=3e-4)


def test_forty_scores_that_all_improve_are_a_win():
    result = compared(*all_improved())
    assert result.comparisons[0].verdict == "better"
    assert result.comparisons[0].p_value < 1e-4
    assert "floor-decides" not in codes(result)


def test_a_stated_range_leaves_room_for_a_fall_to_its_end_and_says_so():
    result = compared(*all_improved(), range="0:1", gate="better")
    z2 = stats.norm.ppf(0.975) ** 2
    (found,) = result.comparisons
    assert found.low == approx(found.estimate - z2 / (40 + z2) * (1 + found.estimate), abs=1e-4)
    assert "floor-decides" in codes(result)
    assert "The examples seen would settle it" in result.gate.reasons[0]


def test_a_passed_gate_states_its_blind_spot():
    (*_, line) = compared(*all_improved(), gate="better").gate.reasons
    assert "a set of 40 examples can miss a failure that affects under 7.2% of examples" in line
    assert "--range" in line
    (*_, line) = evalaudit.compare(*changes(300, 40, 2), gate="better").gate.reasons
    assert "0.99%" in line and "--range" not in line
    assert "Blind" not in str(evalaudit.compare(*changes(300, 2, 40), gate="better").gate.reasons)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [12, 40, 400])
@pytest.mark.parametrize("unit", [100, 1000, 7])
def test_a_change_of_units_changes_nothing(shape, n, unit):
    before, after = shape(np.random.default_rng(n), n)
    plain, scaled = pair(before, after), pair(before * unit, after * unit)
    assert (scaled.verdict, scaled.p_value) == (plain.verdict, approx(plain.p_value, rel=1e-3))
    assert np.divide(span(scaled), unit) == approx(span(plain), rel=1e-3)


@pytest.mark.parametrize("counts", [(60, 12, 3, 10), (200, 6, 0, 0), (40, 9, 9, 4)])
def test_right_and_wrong_in_other_units(counts):
    before, after = (table["correct"].to_numpy() for table in changes(*counts))
    plain, scaled = pair(before, after), pair(before * 100, after * 100)
    assert np.divide(span(scaled), 100) == approx(span(plain))


@pytest.mark.parametrize("shape", [*SHAPES, lambda rng, n: rng.random((2, n)) < 0.8])
def test_equal_weights_and_single_draws_change_nothing(shape):
    tables = [frame(score=1.0 * own) for own in shape(np.random.default_rng(1), 50)]
    plain = evalaudit.compare(*tables)
    for other in (
        evalaudit.compare(*(table.assign(w=1) for table in tables), weight="w"),
        evalaudit.compare(*(table.assign(sample=0) for table in tables), repeats=True),
    ):
        assert span(other.comparisons[0]) == approx(span(plain.comparisons[0]))
        assert span(other.models[0]) == approx(span(plain.models[0]))


def graded(rng, n):
    right = rng.random(n) < 0.8
    return [1.0 * right, 1.0 * np.where(rng.random(n) < 0.3, rng.random(n) < 0.9, right)]


@pytest.mark.parametrize("shape", [*SHAPES, graded])
@pytest.mark.parametrize("n", [40, 150])
@pytest.mark.parametrize("seed", range(4))
def test_a_tiny_change_moves_an_interval_only_a_little(shape, n, seed):
    before, after = shape(np.random.default_rng(seed), n)
    nudged = after.copy()
    nudged[after.argmax()] *= 1 - 1e-6
    plain, moved = compared(before, after), compared(before, nudged)
    for old, new in zip(
        [plain.comparisons[0], plain.models[1]],
        [moved.comparisons[0], moved.models[1]],
        strict=True,
    ):
        # Zeros and ones have intervals of their own, which the general one only comes close to.
        share = 0.1 if shape is graded else 1e-3
        assert span(new) == approx(span(old), abs=share * (old.high - old.low))


@pytest.mark.parametrize(("changed", "verdict"), [(5, "inconclusive"), (6, "better")])
def test_no_verdict_from_fewer_changes_than_the_sign_test_needs(changed, verdict):
    before = np.linspace(0, 0.01, changed)
    assert pair(before, before + np.linspace(1, 1.01, changed)).verdict == verdict


def with_a_lone_class():
    label = np.append(np.arange(1000) % 2, 2)
    before = np.where(np.arange(1001) < 300, 1 - label, label)
    return [frame(label=label, prediction=own) for own in (before, label)]


@pytest.mark.parametrize("metric", ["macro-f1", "balanced-accuracy"])
def test_a_rare_class_widens_an_average_by_no_more_than_its_share(metric):
    tables = with_a_lone_class()
    result = evalaudit.compare(*tables, metric=metric)
    (whole,) = result.comparisons
    (rest,) = evalaudit.compare(*(table[:1000] for table in tables), metric=metric).comparisons
    assert whole.low >= 2 / 3 * rest.low - 1 / 3 - 1e-9
    assert whole.high <= 2 / 3 * rest.high + 1 / 3 + 1e-9
    (warning,) = [one for one in result.warnings if one.code == "rare-class"]
    assert warning.numbers == {"label": "2", "share": approx(1 / 3)}


def test_examples_needed_are_about_what_settles_it():
    before, after = worlds.dice(np.random.default_rng(5), 30)
    after = np.clip(after - 0.011, 0, 1)
    first = pair(before, after)
    differences = after - before
    textbook = (2.8 * differences.std(ddof=1) / differences.mean()) ** 2
    assert first.verdict == "inconclusive"
    assert first.examples_needed == approx(textbook, rel=0.2)


def test_a_score_that_goes_with_cluster_size_leaves_room_for_larger_clusters():
    share = np.geomspace(1, 100, 30) / np.geomspace(1, 100, 30).sum()
    scores = 0.1 * (np.log(share) - share @ np.log(share))
    added = 2 * share.max()
    expected = scores.max() * added / (1 + added)
    assert size_pull(scores * share / (1 - share), share) == approx(expected)
    shuffled = np.random.default_rng(0).permutation(scores)
    assert size_pull(shuffled * share / (1 - share), share) == 0
    tables, _ = worlds.sized_by_score(100, -0.3)(np.random.default_rng(0))
    down, up = evidence_for(tables, {}).contrast(1).allowance
    assert down > 0.005 and up == 0


def test_absent_classes_widen_the_side_where_the_rarest_ones_lie():
    # Six classes are seen once and two twice, so about 6·5/6 = 5 are absent, beside 9 seen.
    label = np.array([0, 1, 2, 3, 4, 5, 6, 6, 7, 7, 8, 8, 8])
    assert absent_classes(label, np.where(label < 6, -0.2, 0.4)) == approx((1.8 * 5 / 14 * 0.2, 0))
    tables, truths = worlds.long_tail(200, 500, 1.3)(np.random.default_rng(0))
    contrast = evidence_for(tables, {"metric": "balanced-accuracy"}).contrast(0)
    assert contrast.value - truths[0] > 0.05
    assert contrast.allowance[0] > 1.5 * contrast.model.by_example.bias > 0


def test_a_nearly_perfect_ranker_leaves_room_for_a_bad_query():
    tables = worlds.ranking(3, 2)(np.random.default_rng(4), 25, None)
    contrast = evidence_for(tables, {"metric": "ndcg@10"}).contrast(1, 0)
    assert contrast.changed >= 10 and contrast.unseen[0].deviations < 10
    assert contrast.unseen[0].stakes[-1] > 1.2 * np.ptp(
        [p.example_scores for p in contrast.profiles]
    )


def test_a_tail_that_ends_at_zero_goes_no_further():
    once = frame(correct=[1, 1, 1, 1, 0])
    (model,) = evalaudit.summarize({"twice": [once, once]}).models
    assert 0.2 < model.low < wilson(0.8, 5, 1.96)[0]
    (model,) = evalaudit.summarize(frame(correct=[1, 1, 1, 1, 0, None]), missing="drop").models
    assert (model.method, span(model)) == ("wilson", approx(wilson(0.8, 5, stats.norm.ppf(0.975))))
