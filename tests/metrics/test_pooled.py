"""Intervals for ratios of totals cover the truth, and are not much wider than they must be."""

import math

import numpy as np
import pytest

from evalaudit.dataset import Dataset, ModelRows, Responses
from evalaudit.inference.example_evidence import evidence_of
from evalaudit.metrics.base import Task
from evalaudit.metrics.pooled import BitsPerUnit, Perplexity, PooledShare
from evalaudit.settings.analysis import Inference
from evalaudit.stats.sample import Sample

TRIALS = 400


def last_words(rng):
    return np.column_stack([-rng.gamma(0.5, 4, 50), np.ones(50)])


def articles(rng):
    sizes = np.ceil(rng.lognormal(6, 0.8, 200))
    return np.column_stack([-rng.gamma(25, 2 / 25, 200) * sizes, sizes])


def instructions(rng):
    sizes = rng.integers(1, 4, 300)
    return np.column_stack([rng.binomial(sizes, rng.beta(2.1, 0.9, 300)), sizes])


def interval(kind, parts):
    n = len(parts)
    responses = Responses(kind(Task()), [parts], [np.zeros(n, bool)])
    models = [ModelRows("a", np.arange(n))]
    dataset = Dataset(sample=Sample(n), models=models, responses=[responses], written=None)
    evidence = evidence_of(dataset, responses, Inference())
    return evidence.estimate(0).value, *evidence.estimate(0).interval(evidence.z)


@pytest.mark.parametrize(
    ("kind", "draw", "truth"),
    [
        (Perplexity, last_words, math.exp(2)),
        (Perplexity, articles, math.exp(2)),
        (BitsPerUnit, articles, 2 / math.log(2)),
        (PooledShare, instructions, 0.7),
    ],
)
def test_coverage_on_each_side(kind, draw, truth):
    rng = np.random.default_rng(0)
    value, low, high = np.array([interval(kind, draw(rng)) for _ in range(TRIALS)]).T
    assert max(np.mean(low > truth), np.mean(high < truth)) <= 0.04
    assert np.median(np.log(high / low)) < 1.6 * 2 * 1.96 * np.log(value).std()
