"""One model's value on a sample, and how much each example, cluster and run moves it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, is_binary, split_by, total_by
from evalaudit.stats.sample import Run, Sample
from evalaudit.stats.statistic import Influence, Statistic


class Part(NamedTuple):
    """The rows of one run in one stratum. The model's value is the mean over its parts."""

    data: Floats
    weight: Floats
    example: Ints | None
    value: float

    def units_of(self, unit: Ints | None) -> Ints | None:
        return Run(self.data, self.example).per_row(unit)


class Profile:
    def __init__(self, statistic: Statistic, sample: Sample, runs: Sequence[Run]) -> None:
        self.statistic, self.sample, self.runs = statistic, sample, runs
        self.parts = [part for run in runs for part in self._split(run)]
        values = np.array([part.value for part in self.parts])
        self.run_values: Floats = values.reshape(len(runs), -1).mean(axis=1)
        self.value = float(self.run_values.mean())

    def _split(self, run: Run) -> list[Part]:
        weight, stratum = run.row_weights(self.sample), self.sample.stratum
        if stratum is None:
            return [self._part(run.data, weight, run.example)]
        example = run.examples
        groups = split_by(stratum[example], int(stratum.max()) + 1)
        return [self._part(run.data[rows], weight[rows], example[rows]) for rows in groups]

    def _part(self, data: Floats, weight: Floats, example: Ints | None) -> Part:
        value = self.statistic.value(data, weight) if weight.any() else np.nan
        return Part(data, weight, example, value)

    def take(self, examples: Ints) -> Profile:
        runs = [run.take(examples, self.sample.n) for run in self.runs]
        return Profile(self.statistic, self.sample.take(examples), runs)

    def with_clusters(self, cluster: Ints | None) -> Profile:
        return Profile(self.statistic, self.sample._replace(cluster=cluster), self.runs)

    @cached_property
    def successes(self) -> Floats | None:
        """The 0/1 outcome of each example, where the value is a plain proportion."""
        statistic, scores = self.statistic, self.runs[0].data[:, 0]
        is_rate = statistic.is_mean and (statistic.low, statistic.high) == (0, 1)
        return scores if self.is_plain and is_rate and is_binary(scores) else None

    @property
    def is_plain(self) -> bool:
        """Whether there is one row for each example, and all count equally."""
        return self.sample.is_uniform and len(self.runs) == 1 and self.runs[0].example is None

    @cached_property
    def example_scores(self) -> Floats:
        """The first column, for each example. For a mean or median, that is its score."""
        return self.per_example([run.data[:, 0] for run in self.runs])

    def per_example(self, rows: Sequence[Floats]) -> Floats:
        """Average a value for each row of each run over the draws and runs."""
        averages = [
            run.average(values, self.sample.n) for run, values in zip(self.runs, rows, strict=True)
        ]
        return averages[0] if len(averages) == 1 else np.mean(averages, axis=0)

    @cached_property
    def mass(self) -> Floats:
        return self._pool([self.statistic.mass(p.data, p.weight) for p in self.parts])

    @cached_property
    def room(self) -> tuple[Floats, Floats]:
        down, up = zip(
            *(self.statistic.room(p.data, p.weight, p.value) for p in self.parts), strict=True
        )
        return self._pool(down), self._pool(up)

    def _pool(self, per_part: Sequence[Floats]) -> Floats:
        if len(per_part) == 1:
            return total_by(self.parts[0].example, per_part[0], self.sample.n)
        pooled = np.zeros(self.sample.n)
        for part, values in zip(self.parts, per_part, strict=True):
            if part.example is None:
                pooled += values
            else:
                np.add.at(pooled, part.example, values)
        return pooled / len(per_part)

    @cached_property
    def by_example(self) -> Influence:
        return self._jackknife(None, self.sample.n)

    @cached_property
    def by_unit(self) -> Influence:
        cluster = self.sample.cluster
        return self.by_example if cluster is None else self._jackknife(cluster, self.sample.units)

    def _jackknife(self, cluster: Ints | None, units: int) -> Influence:
        pushes, bias, overshoot, df = np.zeros(units), 0.0, 0.0, math.inf
        for part in () if np.isnan(self.value) else self.parts:
            unit = part.units_of(cluster)
            if units == 1 or (unit is not None and unit.min() == unit.max()):
                # A stratum inside one unit shows no spread of its own: use its distance
                # from the other strata.
                pushes[0 if unit is None else unit[0]] += part.value - self.value
                continue
            found = self.statistic.influence(part.data, part.weight, unit, units)
            pushes[found.units] += found.pushes
            bias, overshoot, df = bias + found.bias, overshoot + found.overshoot, min(df, found.df)
        parts = len(self.parts)
        return Influence(slice(None), pushes / parts, bias / parts, overshoot / parts, df)

    @cached_property
    def run_effect(self) -> float:
        """The variance between runs, less the part that more examples would average away."""
        if len(self.runs) == 1:
            return 0.0
        alone = [Profile(self.statistic, self.sample, [run]).by_unit.pushes for run in self.runs]
        return float(self.run_values.var(ddof=1) - np.var(alone, axis=0, ddof=1).sum())
