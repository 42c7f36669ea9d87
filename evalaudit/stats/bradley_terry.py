"""Bradley-Terry strengths from pairwise judgments, with their errors. All is in log-odds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, renumber, total_by
from evalaudit.stats.dependence import cells_of

# Each model gets this many virtual ties with an average one, so that an unbeaten one stays finite.
VIRTUAL_TIES = 0.5
# A cluster that is all that a model has cannot show its own error, however it is scaled.
MOST_LEVERAGE = 0.75
# Up to these many cells for each judgment, a whole table of clusters by models is the quickest.
DENSE_CELLS = 3
MOST_STEPS, LONGEST_STEP, TOLERANCE = 200, 1.0, 1e-7


class Judgments(NamedTuple):
    """Verdicts on pairs of models, which are numbered from 0 to `models` - 1.

    Attributes:
        first: One model of each pair.
        second: The other.
        score: What `first` earned: 1 for a win, a half for a tie and 0 for a loss.
        lead: 1 where `first` was shown first, and 0 where the order is not known.
        weight: The share of a battle that each judgment is.
    """

    models: int
    first: Ints
    second: Ints
    score: Floats
    lead: Ints
    weight: Floats

    def take(self, rows: Ints) -> Judgments:
        parts = self.first[rows], self.second[rows], self.score[rows], self.lead[rows]
        return Judgments(self.models, *parts, self.weight[rows])

    def by_model(self, own: Floats, other: Floats) -> Floats:
        """Each model's total of `own` where it is first, and of `other` where it is second."""
        return total_by(self.first, own, self.models) + total_by(self.second, other, self.models)

    def totals(self) -> Judgments:
        """With one entry for each pair and order, which is all that a fit needs."""
        pairs = self.first.astype(np.int64) * self.models + self.second
        cells, cell = renumber(2 * pairs + self.lead)
        weight = total_by(cell, self.weight, len(cells))
        score = total_by(cell, self.weight * self.score, len(cells)) / weight
        first, second = np.divmod(cells // 2, self.models)
        return Judgments(self.models, first, second, score, cells % 2, weight)

    def chances(self, parameters: Floats) -> Floats:
        """Of `first` winning. The parameters are the strengths, and then the position bias."""
        edge = parameters[self.first] - parameters[self.second] + parameters[-1] * self.lead
        return _logistic(edge)

    def products(self, amounts: Floats) -> Floats:
        """XᵀDX, for the design matrix X and these amounts on the diagonal of D."""
        k, led = self.models, amounts * self.lead
        met = total_by(self.first.astype(np.int64) * k + self.second, amounts, k * k).reshape(k, k)
        matrix = np.zeros((k + 1, k + 1))
        matrix[:k, :k] = np.diag(self.by_model(amounts, amounts)) - met - met.T
        matrix[k, :k] = matrix[:k, k] = self.by_model(led, -led)
        matrix[k, k] = led.sum()
        return matrix


def _logistic(edge: Floats) -> Floats:
    return np.asarray((1 + np.tanh(edge / 2)) / 2)


def leagues(judgments: Judgments) -> Ints:
    """For each model, the first of the models that a chain of battles links it to."""
    pairs, league = judgments.totals(), np.arange(judgments.models)
    while np.any(league[pairs.first] != league[pairs.second]):
        np.minimum.at(league, pairs.first, league[pairs.second])
        np.minimum.at(league, pairs.second, league[pairs.first])
        league = league[league]
    return league


def shows_position(judgments: Judgments) -> bool:
    """Whether any position bias could be told from the strengths, given who was shown first."""
    pairs = judgments.totals()
    matrix = pairs.products(np.ones(len(pairs.first)))
    # Adding 1 fixes the strengths' free level, and changes no difference between them.
    explained = matrix[-1, :-1] @ np.linalg.solve(matrix[:-1, :-1] + 1, matrix[-1, :-1])
    return bool(matrix[-1, -1] - explained > 1e-6)


def _maximise(pairs: Judgments) -> tuple[Floats, Floats]:
    """The parameters by Newton's method, and the information about them."""
    parameters = np.zeros(pairs.models + 1)
    for _ in range(MOST_STEPS):
        chance, virtual = pairs.chances(parameters), _logistic(parameters)
        excess = pairs.weight * (pairs.score - chance)
        slope = np.append(pairs.by_model(excess, -excess), excess @ pairs.lead)
        information = pairs.products(pairs.weight * chance * (1 - chance))
        information += np.diag(VIRTUAL_TIES * virtual * (1 - virtual))
        step = np.linalg.solve(information, slope + VIRTUAL_TIES * (0.5 - virtual))
        if (length := np.abs(step).max()) < TOLERANCE:
            return parameters + step, information
        parameters = parameters + step * min(1, LONGEST_STEP / length)
    raise RuntimeError("The Bradley-Terry fit did not converge.")


def can_be_fitted(judgments: Judgments) -> bool:
    """Corrected verdicts can give a model fewer than no wins, and then no strength fits."""
    try:
        _maximise(judgments.totals())
    except (RuntimeError, np.linalg.LinAlgError):
        return False
    return True


class Scatter(NamedTuple):
    """The covariance of the likelihood's slope, and how many `clusters` bear on each parameter."""

    matrix: Floats
    clusters: Floats


def _scatter(judgments: Judgments, chance: Floats, cluster: Ints) -> Scatter:
    """Σuuᵀ, where u is a cluster's summed slope.

    The fit leans towards a cluster that holds a share h of what is known of a model, so its
    residuals are scaled by 1/√(1 - h). For G equal clusters that is the usual G/(G - 1).
    """
    size, n, count = judgments.models + 1, len(cluster), int(cluster.max()) + 1
    start = cluster.astype(np.int64) * size
    first: Ints = start + judgments.first
    second: Ints = start + judgments.second
    bias: Ints = np.arange(1, count + 1) * size - 1
    if is_dense := count * size <= DENSE_CELLS * n:
        cells: Ints = np.arange(count * size)
    else:
        cells, places = renumber(np.concatenate([first, second, bias]))
        first, second, bias = np.split(places, [n, 2 * n])

    def by_cell(amounts: Floats, sign: int) -> Floats:
        totals = total_by(first, amounts, len(cells)) + sign * total_by(second, amounts, len(cells))
        totals[bias] = total_by(cluster, amounts * judgments.lead, count)
        return totals

    parameter = cells % size
    held = by_cell(judgments.weight * chance * (1 - chance), 1)
    share = held / np.maximum(total_by(parameter, held, size), 1e-300)[parameter]
    leverage = np.minimum(np.maximum(share[first], share[second]), MOST_LEVERAGE)
    slopes = by_cell(judgments.weight * (judgments.score - chance) / np.sqrt(1 - leverage), -1)
    clusters = 1 / np.maximum(total_by(parameter, share**2, size), 1 / n)
    if is_dense:
        return Scatter(slopes.reshape(count, size).T @ slopes.reshape(count, size), clusters)
    from scipy.sparse import csr_array

    summed = csr_array((slopes, (cells // size, parameter)), shape=(count, size))
    return Scatter((summed.T @ summed).toarray(), clusters)


def _crossed_scatter(judgments: Judgments, chance: Floats, groupings: Sequence[Ints]) -> Scatter:
    """Each further grouping adds what it shows beyond the cells that it shares with the first."""
    first, *others = groupings
    matrix, clusters = _scatter(judgments, chance, first)
    for other in others:
        cells = cells_of([first, other])
        own = _scatter(judgments, chance, other)
        sizes, axes = np.linalg.eigh(own.matrix - _scatter(judgments, chance, cells).matrix)
        matrix = matrix + (axes * np.maximum(sizes, 0)) @ axes.T
        clusters = np.minimum(clusters, own.clusters)
    return Scatter(matrix, clusters)


class Fit(NamedTuple):
    """Each array but the last two has an entry for each model, and then one for position bias.

    Attributes:
        values: The strengths, which have mean 0, and the bias.
        response: How far each value (a row) moves for one more win by each model (a column).
        seen: The values' covariance, from the spread between clusters.
        clusters: How many equal clusters each value's evidence is worth.
        edge: Each model's log-odds against the opponents that say most about it.
        streak: 1 for a model that won every judgment, -1 for one that lost them all, or else 0.
    """

    values: Floats
    response: Floats
    seen: Floats
    clusters: Floats
    edge: Floats
    streak: Ints

    @property
    def unseen(self) -> Floats:
        """The covariance from one more even battle for each model, which no sample rules out."""
        return self.response @ self.response.T / 4


def fit(judgments: Judgments, groupings: Sequence[Ints]) -> Fit:
    """P(first wins) = logistic(its strength - the other's + bias), with a sandwich covariance.

    Each of the `groupings` gives every judgment's cluster. The models must form one league.
    """
    pairs, k = judgments.totals(), judgments.models
    parameters, information = _maximise(pairs)
    centring = np.eye(k + 1)
    centring[:k, :k] -= 1 / k
    response = centring @ np.linalg.inv(information)
    scatter = _crossed_scatter(judgments, judgments.chances(parameters), groupings)
    chance = pairs.chances(parameters)
    known = pairs.weight * chance * (1 - chance)
    won = pairs.by_model(known * chance, known * (1 - chance))
    lost = pairs.by_model(known * (1 - chance), known * chance)
    has_won = pairs.by_model(pairs.score, 1 - pairs.score) > 0
    has_lost = pairs.by_model(1 - pairs.score, pairs.score) > 0
    return Fit(
        values=centring @ parameters,
        response=response,
        seen=response @ scatter.matrix @ response.T,
        clusters=scatter.clusters,
        edge=np.log(won / lost),
        streak=has_won.astype(int) - has_lost,
    )
