"""Retrieval metrics, as trec_eval defines them. Each is the mean of a score for each query."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, ratio, total_by
from evalaudit.metrics.base import Answers, Needs
from evalaudit.metrics.scores import Mean


class Lists(NamedTuple):
    """The relevance of documents, grouped by query and best ranked first."""

    query: Ints
    relevance: Floats
    queries: int

    def so_far(self, values: Floats) -> Floats:
        """Running totals that start again at each query."""
        totals = self.total(values)
        running: Floats = np.cumsum(values) - (np.cumsum(totals) - totals)[self.query]
        return running

    def total(self, values: Floats) -> Floats:
        return total_by(self.query, values, self.queries)

    def ranks(self) -> Floats:
        return self.so_far(np.ones(len(self.query)))

    def hits(self) -> Floats:
        return (self.relevance >= 1).astype(float)

    def hits_within(self, cutoff: int) -> Floats:
        return self.total(self.hits() * (self.ranks() <= cutoff))


class Rankings(NamedTuple):
    """Each model's lists with the query of each, and the best list for every query."""

    retrieved: Sequence[tuple[Lists, Ints]]
    ideal: Lists


class RankingMetric(Mean):
    """An answer is the number of a list among all the models' rankings."""

    needs: Needs = "ranking"
    low, high = 0.0, 1.0

    @abstractmethod
    def per_query(self, retrieved: Lists, ideal: Lists, query: Ints) -> Floats:
        """A score for each retrieved list. `query` says which ideal list is its own."""

    @cached_property
    def _scores(self) -> Floats:
        """Of every list; and at the end, of the worst and the best that there could be."""
        assert self.task.rankings is not None
        retrieved, ideal = self.task.rankings
        scores = [self.per_query(lists, ideal, query) for lists, query in retrieved]
        return np.concatenate([*scores, [self.low, self.high]])

    def extract(self, answers: Answers) -> Floats:
        return np.take(self._scores, answers.given)[:, None]

    def extreme(self, answers: Answers, best: bool) -> Ints:
        return np.full(len(answers.given), -1 if best else -2)


class NormalisedGain(RankingMetric):
    name = "ndcg@K"

    def per_query(self, retrieved: Lists, ideal: Lists, query: Ints) -> Floats:
        def gain(lists: Lists) -> Floats:
            ranks = lists.ranks()
            within = ranks <= (self.cutoff or 0)
            return lists.total(np.maximum(lists.relevance, 0) * within / np.log2(ranks + 1))

        return np.nan_to_num(ratio(gain(retrieved), gain(ideal)[query]))


class PrecisionAtK(RankingMetric):
    """A list that is shorter than K is still divided by K."""

    name = "precision@K"

    def per_query(self, retrieved: Lists, ideal: Lists, query: Ints) -> Floats:
        return ratio(retrieved.hits_within(self.cutoff or 0), self.cutoff)


class RecallAtK(RankingMetric):
    name = "recall@K"

    def per_query(self, retrieved: Lists, ideal: Lists, query: Ints) -> Floats:
        relevant = ideal.total(ideal.hits())[query]
        return np.nan_to_num(ratio(retrieved.hits_within(self.cutoff or 0), relevant))


class ReciprocalRank(RankingMetric):
    name = "mrr"

    def per_query(self, retrieved: Lists, ideal: Lists, query: Ints) -> Floats:
        hits = retrieved.hits()
        return retrieved.total(hits * (retrieved.so_far(hits) == 1) / retrieved.ranks())


class MeanAveragePrecision(RankingMetric):
    name = "map"

    def per_query(self, retrieved: Lists, ideal: Lists, query: Ints) -> Floats:
        hits = retrieved.hits()
        precisions = retrieved.total(hits * retrieved.so_far(hits) / retrieved.ranks())
        return np.nan_to_num(ratio(precisions, ideal.total(ideal.hits())[query]))
