"""A resampler gives what its metric gives when each row is weighted by how often it was drawn."""

import numpy as np
import pytest
from pytest import approx

from evalaudit.metrics import base, median
from evalaudit.metrics.base import Answers, Task
from evalaudit.metrics.registry import find_metric

ROWS, RESAMPLES = 90, 120


def resampled(name, answers, clusters, is_weighted):
    generator, metric = np.random.default_rng(1), find_metric(name).build(Task(2, 1))
    data, unit = metric.extract(answers), np.arange(ROWS) % (clusters or ROWS)
    weight = generator.uniform(0.2, 3, ROWS) if is_weighted else np.full(ROWS, 0.1)
    counts = generator.poisson(1, (RESAMPLES, clusters or ROWS)).astype(float)
    found = metric.resampler(data, weight, clusters and unit, clusters or ROWS)(counts)
    return found, [
        metric.value(data, own[unit] * weight) if own.any() else np.nan for own in counts
    ]


@pytest.mark.parametrize("name", ["auc", "average-precision", "sensitivity@90", "specificity@50"])
@pytest.mark.parametrize("decimals", [0, 1, 9])
@pytest.mark.parametrize("positives", [0, 0.03, 0.5, 1])
@pytest.mark.parametrize(("clusters", "is_weighted"), [(None, False), (3, False), (30, True)])
def test_metrics_of_ranks(name, decimals, positives, clusters, is_weighted, monkeypatch):
    monkeypatch.setattr(base, "CACHED_CELLS", 50 * ROWS)
    generator = np.random.default_rng(0)
    label = (np.arange(ROWS) < positives * ROWS).astype(int)
    scores = (label + generator.normal(size=ROWS)).round(decimals)
    found, expected = resampled(name, Answers(scores[:, None], label), clusters, is_weighted)
    assert found == approx(expected, nan_ok=True, abs=1e-10)


@pytest.mark.parametrize("name", ["median", "p90", "p1", "iqm"])
@pytest.mark.parametrize("decimals", [0, 9])
@pytest.mark.parametrize("near", [0, 0.5, median.NEAR])
@pytest.mark.parametrize(("clusters", "is_weighted"), [(None, False), (3, False), (30, True)])
def test_quantiles_however_far_they_stray(name, decimals, near, clusters, is_weighted, monkeypatch):
    monkeypatch.setattr(median, "NEAR", near)
    scores = np.random.default_rng(0).normal(size=ROWS).round(decimals)
    found, expected = resampled(name, Answers(scores), clusters, is_weighted)
    assert found == approx(expected, nan_ok=True)
