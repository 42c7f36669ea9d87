"""Metrics that sum a term over classes or bins, at a cost that does not grow with their number."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, renumber, total_by
from evalaudit.metrics.base import Metric
from evalaudit.stats.statistic import Resampler


class Entries(NamedTuple):
    """What rows add to bins. A row may have several entries."""

    row: Ints
    bin: Ints
    amounts: Floats
    bins: int

    def totals(self) -> Floats:
        return total_by(self.bin, self.amounts, self.bins)

    def pooled(self, unit: Ints | None) -> "Entries":
        """One entry for each unit and bin, with the unit in place of the row."""
        if unit is None:
            return self
        cells, place = renumber(unit[self.row].astype(np.int64) * self.bins + self.bin)
        amounts = total_by(place, self.amounts, len(cells))
        return Entries(cells // self.bins, cells % self.bins, amounts, self.bins)


class BinnedMetric(Metric):
    adds_up = True

    @abstractmethod
    def entries(self, data: Floats, weight: Floats) -> Entries:
        """No row may have two entries for one bin."""

    @abstractmethod
    def terms(self, totals: Floats) -> Floats:
        """What a bin contributes, from its totals. Both lie along the last axis."""

    @abstractmethod
    def from_terms(self, sums: Floats) -> Floats: ...

    def totals(self, data: Floats, weight: Floats) -> Floats:
        return self.entries(data, weight).totals()

    def value(self, data: Floats, weight: Floats) -> float:
        return float(self.from_terms(self.terms(self.totals(data, weight)).sum(axis=0)))

    def resampler(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Resampler:
        from scipy.sparse import csr_array

        entries = self.entries(data, weight).pooled(unit)
        places, shape = (entries.bin, entries.row), (entries.bins, units)
        matrices = [csr_array((column, places), shape) for column in entries.amounts.T]

        def values(counts: Floats) -> Floats:
            totals = np.stack([matrix @ counts.T for matrix in matrices], axis=-1)
            return self.from_terms(self.terms(totals).sum(axis=0))

        return values

    def changes(self, data: Floats, weight: Floats, unit: Ints | None, units: int) -> Floats:
        entries = self.entries(data, weight).pooled(unit)
        return self._left_out(entries, entries.totals(), units)

    def _left_out(self, entries: Entries, totals: Floats, units: int) -> Floats:
        terms, before = self.terms(totals), totals[entries.bin]
        after = before - entries.amounts
        after[np.abs(after) < 1e-12 * np.abs(before)] = 0
        change = total_by(entries.row, self.terms(after) - terms[entries.bin], units)
        return self.from_terms(terms.sum(axis=0)) - self.from_terms(terms.sum(axis=0) + change)
