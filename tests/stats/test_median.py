"""Differences of quantiles, above all on tied scores."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import evalaudit
from evalaudit.metrics.base import Task
from evalaudit.metrics.median import Quantile
from evalaudit.stats import median
from evalaudit.stats.estimate import difference_sides
from evalaudit.stats.ladder import Ladder
from evalaudit.stats.median import _least_lead, quantile_sides
from evalaudit.stats.profile import Profile
from evalaudit.stats.sample import Run, Sample
from tests.calibration import medians
from tests.calibration.judging import at_most
from tests.helpers import frame, span

Z = 1.959964


def profile(scores, q=0.5, **design):
    metric = type("Percentile", (Quantile,), {"name": "percentile", "q": q})(Task())
    return Profile(metric, Sample(len(scores), **design), [Run(np.array(scores, float)[:, None])])


def interval(before, after, q=0.5, z=Z, **design):
    ours, theirs = profile(after, q, **design), profile(before, q, **design)
    down, up = quantile_sides([ours, theirs], q)(z)
    return ours.value - theirs.value - down, ours.value - theirs.value + up


def compared(before, after, columns=None, **options):
    tables = (frame(score=scores, **columns or {}) for scores in (before, after))
    result = evalaudit.compare(*tables, metric="median", higher_is_better=True, **options)
    return result.comparisons[0]


def tied_pairs(count):
    """From coarse steps to fine ones, with and without a real difference."""
    for seed in range(count):
        rng = np.random.default_rng(seed)
        rows = medians.latents(rng, rng.choice([8, 30, 200]), rng.choice([0, 0.8, 0.99]))
        yield np.floor(rng.choice([1, 4, 12]) * (rows + np.array([[0], [rng.choice([0, 0.5, 2])]])))


@pytest.mark.parametrize(
    ("score", "n", "correlation"),
    [(medians.ratings, 200, 0), (medians.STEPS, 500, 0.95), (medians.frames, 200, 0.8)],
)
def test_few_false_passes_astride_a_rounding_boundary(score, n, correlation):
    rng, draw = np.random.default_rng(0), medians.paired(score, n, medians.ASTRIDE, correlation)
    passes = []
    for _ in range(600):
        (before, after), truths = draw(rng)
        passes.append(interval(before["score"], after["score"])[0] > truths[1] - truths[0] + 0.1)
    assert at_most(passes, 0.035)


@pytest.mark.parametrize("score", [medians.smooth, medians.ratings, medians.STEPS])
@pytest.mark.parametrize("q", [0.1, 0.95])
def test_other_quantiles_are_covered(q, score):
    rng, shifts = np.random.default_rng(0), np.array(medians.ASTRIDE)
    truth, found = np.diff(score(shifts))[0], []
    for _ in range(300):
        rows = medians.latents(rng, 400, 0.8) - stats.norm.ppf(q) + shifts[:, None]
        found.append(interval(*score(rows), q))
    low, high = np.transpose(found)
    assert np.isfinite(found).all()
    assert np.mean(low > truth) <= 0.035 and np.mean(high < truth) <= 0.035


@pytest.mark.parametrize("q", [0.1, 0.5, 0.95])
def test_a_quantile_and_its_interval_are_scipys_to_within_a_rank(q):
    ranks = np.arange(401.0)
    found = profile(ranks, q)
    down, up = Ladder(found, q).sides(Z)
    assert found.value == profile(ranks, q, weight=1 + 1e-9 * ranks).value == approx(400 * q)
    expected = stats.quantile_test(ranks, p=q).confidence_interval()
    assert (found.value - down, found.value + up) == approx(expected, abs=1)
    assert np.linalg.norm(found.by_unit.pushes) == approx(np.sqrt(401 * q * (1 - q)), rel=0.06)


@pytest.mark.parametrize("correlation", [-0.6, 0, 0.9])
def test_the_least_lead_is_that_of_a_search_around_the_ellipse(correlation):
    angle = np.linspace(0, 2 * np.pi, 20_000)
    for before, after in tied_pairs(20):
        shares = 0.5 + 1.1 / np.sqrt(len(before)) * np.cos([angle, angle + np.arccos(correlation)])
        own, other = (
            np.quantile(scores, share, method="inverted_cdf")
            for scores, share in zip((after, before), shares, strict=True)
        )
        ladders = (Ladder(profile(scores), 0.5) for scores in (after, before))
        assert _least_lead(*ladders, 2.2, correlation) == np.min(own - other)


@pytest.mark.parametrize("q", [0.5, 0.85])
def test_the_ellipse_is_the_documented_one(q, monkeypatch):
    n, asked = 400, []
    monkeypatch.setattr(median, "_least_lead", lambda *given: asked.append(given[2:]) or 0.0)
    scores = np.floor(3 * medians.latents(np.random.default_rng(0), n, 0.9))
    interval(*scores, q)
    # Each example's chance of being under the quantile, if ties are broken at random.
    lowest, highest = (stats.rankdata(scores, way, axis=1) for way in ("min", "max"))
    under = np.clip((n * q - lowest + 1) / (highest - lowest + 1), 0, 1)
    correlation = (np.mean(under[0] * under[1]) - q * q - Z * Z / (4 * n)) / (q * (1 - q))
    steps = [np.ptp(stats.quantile_test(row, p=q).confidence_interval(0.9545)) for row in scores]
    coarseness = np.mean(1 / np.maximum(steps, 1))
    radius = np.sqrt(Z * Z + coarseness * (stats.chi2.ppf(0.95, 2) - Z * Z))
    radius += coarseness / (2 * np.sqrt(n * q * (1 - q)))
    assert asked[0] == approx((radius, correlation))
    # The same scores in 10 clusters need Student's t.
    interval(*scores, q, cluster=np.arange(n) % 10)
    assert asked[-1][0] > 1.1 * radius


def test_continuous_scores_keep_the_narrower_mover_interval():
    before, after = medians.smooth(medians.latents(np.random.default_rng(0), 300, 0.9))
    agreement = np.corrcoef(before < np.median(before), after < np.median(after))[0, 1]
    sides = []
    for scores in (after, before):
        low, high = stats.quantile_test(scores).confidence_interval()
        sides.append((np.median(scores) - low, high - np.median(scores)))
    down, up = difference_sides(*sides, agreement - Z * Z / 300)
    pair = compared(before, after)
    assert span(pair) == approx((pair.estimate - down, pair.estimate + up))


def test_the_interval_moves_gradually_as_scores_gather_into_ties():
    scores = 12 * medians.latents(np.random.default_rng(1), 300, 0.9)
    steps = np.linspace(0, 1, 101)[:, None, None]
    bounds = [interval(*rows) for rows in (1 - steps) * scores + steps * np.floor(scores)]
    assert np.abs(np.diff(bounds, axis=0)).max() < 0.1 < np.ptp(bounds, axis=0).max()


def test_agreement_among_ties_says_nothing_of_how_they_would_break():
    # Both medians lie a little way inside a step, and the models agree on every example.
    scores = np.repeat([1, 2, 3], [91, 18, 91])
    assert Ladder(profile(scores), 0.5).untied == approx(0.91)
    scores = np.repeat([1, 2], [88, 112])
    assert interval(scores, scores) == (-1, 1)


@pytest.mark.parametrize(
    "before", [np.repeat([2, 3], 20), np.repeat([1, 2, 3, 4], [5, 14, 15, 6]), np.arange(200) // 5]
)
def test_one_more_on_every_example_is_a_win(before):
    pair = compared(before, before + 1)
    assert (pair.verdict, pair.estimate) == ("better", 1) and 0 < pair.low < 1


def test_a_gain_that_rests_on_a_few_heavy_examples_is_no_win():
    before = np.tile([2.0, 3.0], 20)
    weight = np.where(np.arange(40) < 4, 100.0, 1.0)
    assert interval(before, before + 1)[0] > 0
    assert compared(before, before + 1.9, {"w": weight}, weight="w", range=(2, 5)).low <= 0


def test_a_gain_too_small_for_a_win_does_not_narrow_the_interval():
    before = np.repeat([2, 3], 20)
    assert interval(before, before + 0.01) == approx(np.add(interval(before, before), 0.01))


def test_ratings_at_the_end_of_the_scale_need_not_move_for_a_win():
    before = np.repeat([3, 4, 5], [20, 17, 3])
    after = np.minimum(before + 1, 5)
    assert compared(before, after).verdict == "better"
    assert compared(6 - before, 6 - after).verdict == "worse"
    # With half at the top already, the median may have been there all along.
    before = np.repeat([4, 5], [22, 18])
    assert compared(before, np.full(40, 5)).verdict == "inconclusive"


def test_medians_well_inside_their_steps_differ_by_a_whole_step():
    rows = medians.latents(np.random.default_rng(0), 400, 0.5) + np.array([[0.5], [1.5]])
    pair = compared(*medians.ratings(rows))
    assert (pair.verdict, span(pair)) == ("better", (1, 1))


def test_a_median_that_barely_crosses_a_boundary_is_no_win():
    pair = compared(np.repeat([3, 4], [103, 97]), np.repeat([3, 4], [97, 103]))
    assert (pair.estimate, pair.verdict) == (1, "inconclusive") and pair.low <= 0


def test_clusters_that_are_copies_count_once():
    before, after = np.repeat([2, 3, 4], [4, 12, 4]), np.repeat([3, 4, 5], [8, 8, 4])
    copies = np.repeat([before, after], 20, axis=1)
    assert interval(*copies)[0] == 1
    assert interval(*copies, cluster=np.arange(400) // 20)[0] <= interval(before, after)[0] <= 0


def test_each_further_run_is_another_chance_to_leave_a_step():
    scores = np.repeat([3.0, 4.0], [81, 119])
    one = profile(scores)
    three = Profile(one.statistic, one.sample, one.runs * 3)
    assert (Ladder(one, 0.5).ends(2.2), Ladder(three, 0.5).ends(2.2)) == ((4, 4), (3, 4))
    fixed = profile(np.full(200, 3))
    assert [quantile_sides([own, fixed], 0.5)(Z)[0] for own in (one, three)] == [0, 1]


def test_the_region_has_woodruffs_half_step():
    fixed = np.full(100, 3)
    # 63 of 100 is 2.6 standard errors from a half, and the region's radius is 2.45 + 0.1.
    assert interval(fixed, np.repeat([3, 4], [37, 63]))[0] == 1
    assert interval(fixed[:64], np.repeat([3, 4], [22, 42]))[0] == 0


def test_five_changed_examples_give_no_verdict():
    assert compared([1, 1, 1, 1, 2], [5] * 5, range=(1, 5)).verdict == "inconclusive"
    for n in (7, 10, 21, 100):
        for under in range(max(n // 2 - 1, 5), min(n // 2 + 6, n)):
            before, after = (np.arange(n) >= count for count in (under, under - 5))
            assert interval(before, after)[0] <= 0


def test_intervals_on_ratings_nest_and_hold_their_estimate():
    rng = np.random.default_rng(0)
    for n in rng.integers(30, 200, 40):
        before, after = medians.ratings(medians.latents(rng, n, 0.8) + rng.random((2, 1)))
        low, high = np.transpose([interval(before, after, z=z) for z in np.geomspace(1e-3, 37, 25)])
        assert np.all(low[1:] <= low[:-1]) and np.all(high[1:] >= high[:-1])
        assert low[0] <= np.median(after) - np.median(before) <= high[0]


@pytest.mark.parametrize("design", ["plain", "clusters", "weights"])
def test_the_rules_of_every_interval_hold_on_ties(design):
    verdicts = set()
    for before, after in tied_pairs(12):
        rows = np.arange(len(before))
        columns, options = {
            "plain": ({}, {}),
            "clusters": ({"site": rows // 2 % 15}, {"cluster": "site"}),
            "weights": ({"w": 1.0 + rows % 3}, {"weight": "w"}),
        }[design]
        if len(rows) < 10 and design == "clusters":
            continue
        pair, swapped, rescaled, itself = (
            compared(*scores, columns, **options)
            for scores in [
                (before, after),
                (after, before),
                (0.037 * before + 11, 0.037 * after + 11),
                (before, before),
            ]
        )
        verdicts.add(pair.verdict)
        assert (itself.estimate, itself.p_value) == (0, 1)
        assert (pair.p_value < 0.05) == (pair.verdict != "inconclusive")
        assert (rescaled.verdict, rescaled.p_value) == (pair.verdict, approx(pair.p_value))
        assert swapped.p_value == approx(pair.p_value)
        if pair.low is not None:
            assert -swapped.high == approx(pair.low)
            assert rescaled.low == approx(0.037 * pair.low)
    assert {"better", "inconclusive"} <= verdicts


@pytest.mark.parametrize("q", [0.05, 0.6, 0.95, 0.99])
@pytest.mark.parametrize("score", [medians.smooth, medians.STEPS])
def test_intervals_in_a_tail_nest_and_hold_their_estimate(q, score):
    rng, levels = np.random.default_rng(0), np.geomspace(1e-3, 37, 15)
    for n in (1, 2, 20, 80, 333):
        before, after = score(medians.latents(rng, n, rng.choice([0.8, 1])) + rng.random((2, 1)))
        ours, theirs = profile(after, q), profile(before, q)
        for sides in (quantile_sides([ours], q), quantile_sides([ours, theirs], q)):
            found = np.array([sides(z) for z in levels])
            assert found.min() >= 0 and np.all(found[1:] >= found[:-1])
