"""The one description of a test set, and of what each model did on it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, Ints, renumber, split_by, total_by


class Sample(NamedTuple):
    """`n` examples. Without `cluster`, each is a cluster of one.

    `crossed` has any further clusters, which cut across those. `time` numbers the distinct times
    in order, and `series` tells apart the examples of one time.
    """

    n: int
    cluster: Ints | None = None
    weight: Floats | None = None
    stratum: Ints | None = None
    crossed: tuple[Ints, ...] = ()
    time: Ints | None = None
    series: Ints | None = None

    @property
    def units(self) -> int:
        """How many independent things were drawn."""
        return self.n if self.cluster is None else int(self.cluster.max(initial=-1)) + 1

    @property
    def is_uniform(self) -> bool:
        return self.weight is None and self.stratum is None

    def take(self, examples: Ints) -> Sample:
        def codes(group: Ints | None) -> Ints | None:
            return None if group is None else renumber(group[examples])[1]

        weight = None if self.weight is None else self.weight[examples]
        crossed = tuple(renumber(own[examples])[1] for own in self.crossed)
        cluster, stratum, time, series = map(
            codes, (self.cluster, self.stratum, self.time, self.series)
        )
        return Sample(len(examples), cluster, weight, stratum, crossed, time, series)


class Run(NamedTuple):
    """One trained model's statistics, a row a draw. Without `example`, row i is example i."""

    data: Floats
    example: Ints | None = None

    @property
    def examples(self) -> Ints:
        return np.arange(len(self.data)) if self.example is None else self.example

    def take(self, examples: Ints, n: int) -> Run:
        if self.example is None:
            return Run(self.data[examples])
        place = np.full(n, -1)
        place[examples] = np.arange(len(examples))
        example = place[self.example]
        return Run(self.data[example >= 0], example[example >= 0])

    def plain_if_single(self, n: int) -> Run:
        """One draw of each of the `n` examples is no draws at all: row i becomes example i."""
        if self.example is None or len(self.example) != n:
            return self
        return Run(self.data[np.argsort(self.example)])

    def split(self, group: Ints, members: Sequence[Ints]) -> list[Run]:
        """As `take` for each group's `members`, in one pass over the rows."""
        if self.example is None:
            return [Run(self.data[examples]) for examples in members]
        place = np.empty(len(group), np.intp)
        for examples in members:
            place[examples] = np.arange(len(examples))
        draws = split_by(group[self.example], len(members))
        return [Run(self.data[rows], place[self.example[rows]]) for rows in draws]

    def average(self, values: Floats, n: int) -> Floats:
        """Over each example's draws."""
        if self.example is None:
            return values
        return total_by(self.example, values, n) / np.bincount(self.example, minlength=n)

    def per_row(self, values: Ints | None) -> Ints | None:
        """Spread a code for each example over its draws."""
        if values is None or self.example is None:
            return self.example if values is None else values
        return values[self.example]

    def row_weights(self, sample: Sample) -> Floats:
        """An example's draws share its weight, which averages them."""
        weight = np.broadcast_to(1.0, sample.n) if sample.weight is None else sample.weight
        if self.example is None:
            return weight
        shared: Floats = weight[self.example] / np.bincount(self.example)[self.example]
        return shared


Hashes = NDArray[np.uint64]


def _mix(hashes: Hashes, values: Floats | Hashes) -> Hashes:
    """Fold values into hashes, with the finaliser of SplitMix64."""
    bits = values if values.dtype == np.uint64 else (values + 0.0).view(np.uint64)
    mixed: Hashes = (hashes + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed += bits.astype(np.uint64, copy=False)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def _row_hashes(data: Floats) -> Hashes:
    hashes = np.zeros(len(data), np.uint64)
    for column in data.T:
        hashes = _mix(hashes, column)
    return hashes


def pool_hashes(hashes: Hashes, group: Ints | None, groups: int) -> Hashes:
    """One hash a group, whatever the order of its members."""
    if group is None:
        return hashes
    pooled = np.zeros(groups, np.uint64)
    np.add.at(pooled, group, hashes)
    return pooled


def fingerprints(sample: Sample, runs: Sequence[Run]) -> Hashes:
    """A hash for each example, equal where the examples are interchangeable."""
    hashes = np.zeros(sample.n, np.uint64)
    for values in (sample.weight, sample.stratum):
        if values is not None:
            hashes = _mix(hashes, values.astype(float))
    for run in runs:
        hashes = _mix(hashes, pool_hashes(_row_hashes(run.data), run.example, sample.n))
    return hashes


def canonical_order(sample: Sample, runs: Sequence[Run]) -> Ints:
    """An order of examples that depends on their content alone, so sums round the same way."""
    hashes = fingerprints(sample, runs)
    for codes in (sample.cluster, *sample.crossed, sample.time, sample.series):
        if codes is not None:
            hashes = _mix(hashes, codes.astype(float))
    return np.argsort(hashes)


def sort_draws(run: Run) -> Run:
    if run.example is None:
        return run
    order = np.lexsort((_row_hashes(run.data), run.example))
    return Run(run.data[order], run.example[order])
