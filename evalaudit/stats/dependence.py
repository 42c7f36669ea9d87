"""A contrast whose variance allows for time order and for crossed clusters.

Both come down to one set of clusters, with a factor on its variance and a limit on its degrees of
freedom, so every kind of interval, test and plan that takes clusters takes these too. They are
chosen for each contrast: two scores can share a slow swing that their difference lacks.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Ints, renumber, total_by
from evalaudit.stats import serial
from evalaudit.stats.contrast import FEWEST_CLUSTERS, Contrast
from evalaudit.stats.profile import Profile
from evalaudit.stats.statistic import Influence


class Grouping(NamedTuple):
    """Clusters, a factor on the variance between them, and its most degrees of freedom.

    `expected` is that factor without its noise, for use on finer clusters.
    """

    codes: Ints
    inflation: float = 1.0
    expected: float = 1.0
    df: float = math.inf

    @property
    def units(self) -> int:
        return int(self.codes.max()) + 1


class Regrouped(Profile):
    """The `plain` profile, with the influence of the clusters of a `grouping`."""

    def __init__(self, plain: Profile, grouping: Grouping) -> None:
        super().__init__(plain.statistic, plain.sample._replace(cluster=grouping.codes), plain.runs)
        self.plain, self.grouping = plain, grouping

    def take(self, examples: Ints) -> Profile:
        codes = renumber(self.grouping.codes[examples])[1]
        return Regrouped(self.plain.take(examples), self.grouping._replace(codes=codes))

    @cached_property
    def by_example(self) -> Influence:
        return self.plain.by_example

    @cached_property
    def by_unit(self) -> Influence:
        found = self.plain.with_clusters(self.grouping.codes).by_unit
        return found._replace(
            pushes=found.pushes * math.sqrt(self.grouping.inflation),
            df=min(found.df, self.grouping.df),
        )


class Dependent(Contrast):
    """`blocks` is how many blocks of time there are, if the errors are correlated in time."""

    def __init__(self, plain: Contrast, grouping: Grouping, blocks: int | None) -> None:
        super().__init__(*(Regrouped(profile, grouping) for profile in plain.profiles))
        self.plain, self.grouping, self.blocks = plain, grouping, blocks


def with_dependence(contrast: Contrast) -> Contrast:
    """It comes back as it is where the sample's one set of clusters, or none, is enough."""
    sample = contrast.sample
    if (sample.time is None and not sample.crossed) or contrast.obstacle:
        return contrast
    clusters = [] if sample.cluster is None else [Grouping(sample.cluster)]
    # Within one group of a crossed column, that column no longer varies.
    further = [Grouping(codes) for codes in sample.crossed if codes.any()]
    blocks, series = _in_time(contrast)
    further += filter(None, [series, blocks])
    if not further:
        return contrast
    return Dependent(contrast, multiway(contrast, clusters + further), blocks and blocks.units)


def _in_time(contrast: Contrast) -> tuple[Grouping | None, Grouping | None]:
    """Blocks of time if errors are correlated in time; and the series, if they say more."""
    time, series = contrast.sample.time, contrast.sample.series
    if time is None or not (pushes := contrast.pushes(False)).any():
        return None, None
    pushes = pushes - pushes.mean()
    totals = total_by(time, pushes, int(time.max()) + 1)
    found = serial.shown(totals)
    within = None if series is None or not series.any() else serial.within(pushes, time, series)
    persists = within is not None and within.z > serial.HINT
    if within is not None and persists:
        found.append(within)
    is_short = len(totals) < FEWEST_CLUSTERS
    # Too few times to be clusters leave no interval, so that takes proof.
    is_shared = serial.same_time_z(pushes, totals) > (serial.PROOF if is_short else serial.HINT)
    if not (found or is_shared):
        return None, None
    block, inflation, expected = serial.blocks_of(totals, np.bincount(time), found)
    blocks = Grouping(block[time], inflation, expected)
    # Many short series show the variance far better than their few blocks of time can.
    has_many = series is not None and series.max() + 1 >= max(2 * blocks.units, FEWEST_CLUSTERS)
    return (
        blocks if is_shared or not is_short else None,
        Grouping(series) if series is not None and persists and has_many else None,
    )


def cells_of(groupings: Sequence[Ints]) -> Ints:
    """A code for each combination of groups that occurs."""
    cells = groupings[0]
    for codes in groupings[1:]:
        cells = renumber(cells.astype(np.int64) * (int(codes.max()) + 1) + codes)[1]
    return cells


def is_nested(inner: Ints, outer: Ints) -> bool:
    """Whether each inner group lies within one outer group."""
    owner = np.zeros(int(inner.max()) + 1, outer.dtype)
    owner[inner] = outer
    return bool(np.array_equal(owner[inner], outer))


def multiway(contrast: Contrast, groupings: Sequence[Grouping]) -> Grouping:
    """The variance between cells, plus whatever each grouping adds to it.

    For two groupings that each add something, this is V₁ + V₂ - V₁₂ (Cameron, Gelbach and Miller
    2011). It is never less than one grouping alone gives.
    Its degrees of freedom are Satterthwaite's, but at least the coarsest grouping's.
    """
    coarsest = min(groupings, key=lambda grouping: grouping.units)
    if len(groupings) == 1 or coarsest.units < FEWEST_CLUSTERS:
        return coarsest
    cells = cells_of([grouping.codes for grouping in groupings])
    is_single = cells.max() + 1 == len(cells)
    shared = contrast.examples if is_single else contrast.with_clusters(cells).units
    spreads = [contrast.with_clusters(grouping.codes).units for grouping in groupings]
    # Each variance with its coefficient in the sum.
    terms, overlap = [], 0.0
    for grouping, spread in zip(groupings, spreads, strict=True):
        if grouping.inflation * spread.variance > grouping.expected * shared.variance:
            terms.append((grouping.inflation, spread))
            overlap += grouping.expected
    terms.append((1 - overlap, shared))
    variance = sum(factor * spread.variance for factor, spread in terms)
    alone = (own.inflation * one.variance for own, one in zip(groupings, spreads, strict=True))
    variance = max(variance, *alone)
    largest = int(np.argmax([spread.variance for spread in spreads]))
    if not spreads[largest].variance:
        return coarsest
    noise = sum((factor * spread.variance / variance) ** 2 / spread.df for factor, spread in terms)
    df = max(1 / noise, min(spread.df for spread in spreads))
    return Grouping(groupings[largest].codes, variance / spreads[largest].variance, df=df)
