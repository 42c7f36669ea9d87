"""Each quick route to a figure, against the plain calculation that it stands for."""

import math

import numpy as np
import pytest
from pytest import approx

from evalaudit.stats import multiplicity, selection, shift
from evalaudit.stats.distributions import boundary, last_positive
from evalaudit.stats.shift import Confusion


def covariance_of(models, examples):
    """With unequal spreads, families of near copies, an exact copy and a constant model."""
    generator = np.random.default_rng(models)
    pushes = generator.normal(size=(models, examples)) * generator.uniform(0.5, 2, (models, 1))
    pushes[::3] = pushes[0] + 0.02 * pushes[::3]
    pushes[1], pushes[-1] = pushes[0], 0
    return pushes @ pushes.T / examples


@pytest.mark.parametrize("models", [2, 5, 60])
@pytest.mark.parametrize("share", [0.1, 1])
def test_the_largest_gap_is_that_of_all_pairs(models, share):
    covariance, generator = covariance_of(models, 100), np.random.default_rng(0)
    noise = multiplicity.normal_draws(covariance, 300, 0)
    leads = (noise[:, None] - noise) * multiplicity.inverse_errors(covariance)[..., None]
    among, claims = generator.random(models) < share, generator.random((models, models)) < share
    gaps = np.abs(leads[among]).max(axis=(0, 1), initial=0)
    assert selection.chance_gaps(covariance, noise, among) == approx(gaps, abs=1e-4)
    largest = leads[claims].max(axis=0, initial=0)
    assert selection.chance_leads(covariance, noise, claims) == approx(largest, abs=1e-4)


@pytest.mark.parametrize("examples", [20, 2000])
def test_many_models_noise_has_their_covariance(examples):
    covariance = covariance_of(multiplicity.MOST_FOR_SYMMETRIC_ROOT + 1, examples)
    root = multiplicity._root(covariance)
    assert not np.triu(root, 1).any()
    assert np.abs(root @ root.T - covariance).max() < 1e-8


@pytest.mark.parametrize(
    ("excess", "most_steps"),
    [
        (lambda z: 1.3 - z, 5),
        (lambda z: 0.8 - math.hypot(z * z / (9 + z * z), z / 2), 14),
        (lambda z: 1.0 if z < 0.7 else -1.0, 130),
        (lambda z: 2 - z if z < 1.1 else 0.0, 50),
        (lambda z: 1 - z if z < 0.4 else -math.inf, 50),
        (lambda z: 1 - z if z < 0.4 else math.nan, 50),
        (lambda z: -z, 1),
    ],
)
def test_false_position_ends_where_bisection_does(excess, most_steps):
    tried = []
    found = last_positive(lambda z: tried.append(z) or excess(z), 0, 3)
    assert found == approx(boundary(lambda z: excess(z) > 0, 0, 3), abs=1e-12)
    assert len(tried) <= most_steps


def test_the_live_mix_is_that_of_least_squares():
    generator = np.random.default_rng(0)
    label = generator.integers(6, size=3000)
    answer = np.where(generator.random(3000) < 0.6, label, generator.integers(8, size=3000))
    confusion, live = Confusion.of(label, answer, np.ones(3000), 8), answer[label != 2][:900]
    mix = np.maximum(np.linalg.lstsq(confusion.matrix, np.bincount(live) / 900)[0], 1e-9)
    assert not confusion.is_near_singular()
    assert confusion.live_mix(live) == approx(mix / mix.sum())
    slopes = generator.normal(size=6)
    moved = np.linalg.lstsq(confusion.matrix.T, slopes)[0][live]
    assert confusion.mix_pushes(mix, slopes, live)[1] == approx((moved - moved.mean()) / 900)


@pytest.mark.parametrize(
    ("accuracy", "per_class", "has_twins", "is_singular"),
    [(0.8, 60, False, False), (1, 3, False, False), (0.8, 60, True, True), (0.02, 60, False, True)],
)
def test_many_classes_give_what_few_would(accuracy, per_class, has_twins, is_singular, monkeypatch):
    generator, classes = np.random.default_rng(0), shift.MOST_DENSE_CLASSES + 1
    label = np.repeat(np.arange(classes), per_class)
    wrong = generator.integers(classes, size=len(label))
    answer = np.where(generator.random(len(label)) < accuracy, label, wrong)
    if has_twins:
        answer[label == 1] = answer[label == 0]
    live, found = answer[label % 3 > 0], []
    for most in (classes - 1, classes):
        monkeypatch.setattr(shift, "MOST_DENSE_CLASSES", most)
        confusion = Confusion.of(label, answer, np.ones(len(label)), classes)
        assert confusion.is_near_singular() == is_singular
        weakest = np.linalg.norm(confusion.matrix @ confusion._gram.weakest())
        assert weakest == approx(np.linalg.svd(confusion.matrix)[1][-1], abs=1e-7)
        found.append(0 if is_singular else confusion.live_mix(live))
    assert found[0] == approx(found[1], abs=1e-10)


def test_the_expected_best_of_many_needs_only_the_top_values():
    values, budgets = np.random.default_rng(0).normal(size=900), [1, 30, 200, 900]
    chances = np.diff((np.arange(901) / 900) ** np.array(budgets)[:, None])
    assert selection.expected_best(values, budgets) == approx(chances @ np.sort(values), rel=1e-12)
