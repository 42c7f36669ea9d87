"""Any function of the truth and the predictions is a metric."""

from functools import partial

import numpy as np
import pytest
from pytest import approx
from scipy.stats import spearmanr
from sklearn import metrics

import evalaudit
from evalaudit import InputError
from tests.helpers import estimates, frame, span


def answers(n, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=n)
    return y, *(np.where(rng.random(n) < rate, y, 1 - y) for rate in (0.7, 0.85))


@pytest.mark.parametrize("cluster", [None, np.arange(300) // 10])
def test_it_gets_the_interval_of_the_same_built_in_metric(cluster):
    y, old, new = answers(300)
    options = {"label": y, "cluster": cluster}
    (ours,) = evalaudit.compare(old, new, metric="mcc", **options).comparisons
    (theirs,) = evalaudit.compare(
        old, new, metric=metrics.matthews_corrcoef, range=(-1, 1), **options
    ).comparisons
    assert (theirs.estimate, theirs.se) == approx((ours.estimate, ours.se))
    assert span(theirs) == approx(span(ours), rel=0.02)


def test_a_gate_needs_its_direction():
    y, old, new = answers(300)
    options = {"label": y, "metric": metrics.cohen_kappa_score, "gate": "better"}
    with pytest.raises(InputError, match="higher_is_better=True"):
        evalaudit.compare(old, new, **options)
    result = evalaudit.compare(old, new, higher_is_better=True, **options)
    assert (result.exit_status, result.comparisons[0].metric) == (0, "cohen_kappa_score")
    assert result.to_dict()["provenance"]["options"]["metric"] == ["cohen_kappa_score"]


def test_it_is_given_the_values_as_they_were_written(write):
    path = write("a.csv", frame(label=["no", "yes", "yes", "no"], pred=["no", "yes", "no", "no"]))
    recall = partial(metrics.recall_score, pos_label="yes")
    assert estimates(evalaudit.summarize(path, metric=recall)) == [0.5]
    result = evalaudit.summarize([1.5, 2.5, 2, 9], label=[1, 2, 3, 4], metric=spearmanr)
    assert estimates(result) == approx([0.8])


def test_large_inputs_leave_out_blocks():
    rng, calls = np.random.default_rng(0), []
    y = rng.normal(size=100_000)
    old, new = (y + sd * rng.normal(size=len(y)) for sd in (0.5, 0.49))

    def error(truth, prediction):
        calls.append(len(truth))
        return np.abs(truth - prediction).mean()

    (ours,) = evalaudit.compare(old, new, label=y, metric="mae").comparisons
    (theirs,) = evalaudit.compare(old, new, label=y, metric=error).comparisons
    assert theirs.estimate == approx(ours.estimate) and theirs.se == approx(ours.se, rel=0.2)
    assert sum(size > 1000 for size in calls) < 220


def test_a_median_is_not_left_to_the_plain_jackknife():
    def middle(truth, prediction):
        return np.median(prediction - truth)

    errors = [
        evalaudit.summarize(rng.normal(size=101), label=np.linspace(0, 1e-9, 101), metric=middle)
        .models[0]
        .se
        for rng in map(np.random.default_rng, range(20))
    ]
    # The true standard error is 1.25 / sqrt(n). The plain jackknife's ranges over a factor of 30.
    assert 0.06 < min(errors) < max(errors) < 0.25


def test_a_perfect_sample_still_leaves_room_for_failures():
    y = np.arange(40) % 2
    (model,) = evalaudit.summarize(y, label=y, metric=metrics.cohen_kappa_score).models
    assert model.low < 0.92


def test_weights_reach_a_function_that_takes_them():
    y, old, _ = answers(50)
    weight = np.linspace(1, 3, 50)
    result = evalaudit.summarize(old, label=y, weight=weight, metric=metrics.accuracy_score)
    assert estimates(result) == approx([metrics.accuracy_score(y, old, sample_weight=weight)])
    with pytest.raises(InputError, match="no sample_weight argument"):
        evalaudit.summarize(old, label=y, weight=weight, metric=lambda a, b: np.mean(a == b))


def test_its_own_faults_are_not_hidden():
    with pytest.raises(ZeroDivisionError):
        evalaudit.summarize([1, 0], label=[1, 1], metric=lambda a, b: 1 / 0)
    with pytest.raises(InputError, match="must return one number"):
        evalaudit.summarize([1, 0], label=[1, 1], metric=lambda a, b: a == b)


def test_it_works_in_the_other_commands():
    y, old, new = answers(120)
    options = {"label": y, "metric": lambda a, b: np.mean(a == b), "higher_is_better": True}
    assert evalaudit.sweep_correct({"old": old, "new": new}, **options).winner.name == "new"
    assert evalaudit.power(old, new, delta=0.1, **options).power.n > 120
    view = evalaudit.cluster_bootstrap(new, cluster=np.arange(120) // 4, resamples=300, **options)
    assert view.models[0].bootstrap["se"] == approx(view.models[0].se, rel=0.15)
