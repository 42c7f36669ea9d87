"""A seeded subset of `make calibrate`, on fewer trials."""

import numpy as np
import pytest

import evalaudit
from tests.calibration import measuring
from tests.calibration.suite import CASES, run_case
from tests.helpers import span

QUICK = {
    "Accuracy: n=60, 0.9 to 0.8": 300,
    "Real-valued scores: bounded, tied, 6% drop to 0, n=50, with --range": 300,
    "Shapes of real scores: nDCG, 50 queries": 300,
    "Real-valued scores: lognormal, n=100": 300,
    "Clusters: 12 clusters of 231 down to 1, 0.7 to 0.7, ICC 0.1": 200,
    "Clusters: 8 clusters of 25, 0.99 to 0.95, ICC 0.3": 200,
    "Clusters: 200 clusters of 10, 0.8 to 0.82, ICC 0.1": 200,
    "Draws, runs, weights and folds: 3 seeds, n=500": 200,
    "Tails: p95, 5 draws against 1, n=300": 150,
    "Rises in a tail: p95, doubled and rerun, n=80": 100,
    "Time order: φ=0.8, n=300": 200,
    "Time order: 50 series of 14, φ=0.8": 100,
    "Nested and crossed clusters: 30 speakers by 20 templates, ICC 0.15 and 0.15": 100,
    "Classification: macro-f1, n=50, rare classes": 200,
    "Probabilities: auc, n=50, near 0.95": 1000,
    "Sets of labels: micro-f1, n=100, 5 labels": 100,
    "A fixed specificity: sensitivity@90, n=100, 40% positive": 150,
    "Gaps between groups: 2 groups that 20 clusters move apart": 150,
    "Your own function: kappa, n=50, near 1": 200,
    "Power: 10 points, 20% disagree": 400,
    "Power: 4 points, clusters of 20, ICC 0.05": 200,
    "The no-regression gate: unchanged, 80 tasks, 3 metrics": 150,
    "The no-regression gate: 20 points worse, 80 tasks": 100,
    "Judges: good judge, 50 labels": 150,
    "Judges: useless judge, 20 labels": 150,
    "Sweeps: 10 equal, 20 clusters": 100,
    "Rank ranges: two tiers of 5, normal scores, n=200": 60,
    "Rank ranges: 10 equal, 20 clusters": 60,
    "Interquartile means: normal, n=85": 200,
    "Battles: 8 models, 13 shared prompts": 80,
    "Battles: a model with 150 battles on 2 prompts": 80,
    "Battles: win rate, position bias, one first in 85%": 100,
    "Checks: clean": 100,
    "Checks: classes from 50/30/20 to 30/30/40": 100,
}


@pytest.mark.parametrize("name", QUICK)
def test_meets_its_goals(name):
    for cells, met in run_case(name, QUICK[name]):
        assert met, dict(zip(CASES[name].module.HEADER, cells, strict=True))


@pytest.mark.parametrize("name", [name for name in QUICK if CASES[name].module is measuring])
def test_what_is_measured_is_what_compare_reports(name):
    scenario = CASES[name].scenario
    columns, _ = scenario.draw(np.random.default_rng(0))
    result = evalaudit.compare(*map(measuring.as_table, columns), **scenario.options)
    evidence = measuring.evidence_for(columns, scenario.options)
    assert span(result.comparisons[0]) == evidence.estimate(1, 0).interval(evidence.z)
    assert span(result.models[1]) == evidence.estimate(1).interval(evidence.z)
