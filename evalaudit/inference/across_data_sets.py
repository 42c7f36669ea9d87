"""Other views of methods on many data sets, which no one data set's scale can dominate."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from evalaudit.arrays import Floats, Mask, is_binary
from evalaudit.inference.example_evidence import ExampleEvidence
from evalaudit.inference.ranks import ranked_models, shown_ahead
from evalaudit.inference.sweep import Sweep
from evalaudit.metrics.base import Task
from evalaudit.metrics.interquartile import InterquartileMean
from evalaudit.metrics.scores import Mean
from evalaudit.results.types import MeanRank, RankedModel, Score, TiedSet, known
from evalaudit.stats.profile import Profile
from evalaudit.stats.sample import Run


def has_scores_to_rank(evidence: ExampleEvidence) -> bool:
    """Right and wrong answers are examples, whatever their column is called."""
    rows = (run.data for profile in evidence.profiles for run in profile.runs)
    return evidence.metric.needs == "score" and not all(map(is_binary, rows))


def with_other_views(
    models: list[RankedModel], evidence: ExampleEvidence
) -> tuple[list[RankedModel], list[TiedSet]]:
    """Each model's mean rank and interquartile mean, and the sets that mean rank leaves tied."""
    sweep = Sweep(_of_ranks(evidence))
    ahead = shown_ahead(sweep)
    ranks = {
        m.name: MeanRank(
            estimate=m.estimate, low=m.low, high=m.high, rank_low=m.rank_low, rank_high=m.rank_high
        )
        for m in ranked_models(sweep, ahead)
    }
    middles = _interquartile_means(evidence)
    order = np.array(sweep.ranking)
    sets = tied_sets(~(ahead | ahead.T)[np.ix_(order, order)])
    return (
        [replace(m, mean_rank=ranks[m.name], iqm=middles[m.name]) for m in models],
        [
            TiedSet(metric=evidence.metric.name, models=[evidence.names[m] for m in order[own]])
            for own in sets
        ],
    )


def _of_ranks(evidence: ExampleEvidence) -> ExampleEvidence:
    """Models are ranked on each data set by their mean over its runs."""
    scores = np.array([profile.example_scores for profile in evidence.profiles])
    metric = Mean(Task(scale=(1, len(scores)), higher_is_better=False))
    ranks = _midranks(-evidence.units.sign * scores)
    profiles = [Profile(metric, evidence.sample, [Run(own[:, None])]) for own in ranks]
    return ExampleEvidence(metric, evidence.names, profiles, evidence.examples, evidence.inference)


def _midranks(scores: Floats) -> Floats:
    """Down each column, from 1 for the lowest. Scores that differ only by rounding are tied."""
    ranks = np.empty(scores.shape)
    for model, own in enumerate(scores):
        gaps = own - scores
        ranks[model] = np.sign(gaps * (np.abs(gaps) > 1e-13 * np.abs(own))).sum(axis=0)
    return (ranks + len(scores) + 1) / 2


def _interquartile_means(evidence: ExampleEvidence) -> dict[str, Score]:
    metric, found = InterquartileMean(evidence.metric.task), {}
    profiles = [
        Profile(
            metric,
            p.sample._replace(stratum=None),
            [metric.collapse(run, evidence.n) for run in p.runs],
        )
        for p in evidence.profiles
    ]
    middle = ExampleEvidence(
        metric, evidence.names, profiles, evidence.examples, evidence.inference
    )
    for model, name in enumerate(middle.names):
        estimate = middle.estimate(model)
        low, high = estimate.interval(middle.z)
        found[name] = Score(estimate=known(estimate.value), low=known(low), high=known(high))
    return found


def tied_sets(tied: Mask) -> list[list[int]]:
    """Sets in which every pair is tied, and which between them hold every tied pair."""
    left, sets = np.triu(tied, 1), []
    for first in range(len(tied)):
        while left[first].any():
            members = np.zeros(len(tied), bool)
            members[[first, left[first].argmax()]] = True
            while (joiners := tied[members].all(axis=0) & ~members).any():
                members[joiners.argmax()] = True
            left[np.ix_(members, members)] = False
            sets.append(np.flatnonzero(members).tolist())
    return sorted(sets)
