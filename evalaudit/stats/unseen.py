"""The floor under each side of an interval, for a kind of example too rare to have been seen."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints
from evalaudit.stats.estimate import Sides

# From this many deviations on, the next is taken to be no larger than those seen. Until then it may
# be as large as the span of the scores, and one in either direction could come next in the other.
FAMILIAR = 10.0
# A deviation under this share of the most possible counts only in part, so that a tiny change to
# one score moves the floor only a little.
TINY = 1e-3
# Absent classes are rarer still than those seen once, and so this many times as far from average.
ABSENT_DISTANCE = 1.8


class Unseen(NamedTuple):
    """If the `count` examples with most room hold `stake` between them, Wilson's bound on an event
    that was never seen leaves stake · z² / (count + z²).

    Where the data sets the floor, the largest deviation on this side is `near` of the most that is
    possible, the largest on either side is `far` of it, and `deviations` were seen in all.
    """

    stakes: tuple[float, ...]
    counts: tuple[float, ...]
    near: float = 1.0
    far: float = 1.0
    deviations: float = 0.0

    @classmethod
    def of(cls, room: Floats, grain: float) -> Unseen:
        if room.min() == room.max():
            return cls((float(room.sum()),), (len(room) / grain,))
        stakes = np.cumsum(np.sort(room)[::-1])
        counts = np.unique(np.geomspace(1, len(room), 32).round().astype(int))
        return cls(tuple(stakes[counts - 1].tolist()), tuple((counts / grain).tolist()))

    def reach(self, growth: float = 1.0) -> float:
        """The share of the room that an unseen example takes: all of it, until some deviate."""
        seen = self.deviations * growth
        largest = self.near + (self.far - self.near) * min(FAMILIAR / max(seen, 1e-9), 1)
        return largest + max(1 - largest, 0) * unfamiliar(seen)

    def side(self, z: float, growth: float = 1.0) -> float:
        """`growth` is for a sample that many times as large."""
        pairs = zip(self.stakes, self.counts, strict=True)
        most = max(stake * z * z / (count * growth + z * z) for stake, count in pairs)
        return most * self.reach(growth)

    def per_example(self, n: int) -> Unseen:
        """For a sample of one, so that `growth` is the size of a sample."""
        counts = tuple(count / n for count in self.counts)
        return self._replace(counts=counts, deviations=self.deviations / n)

    def from_data(self, shares: Floats, deviations: float) -> Unseen:
        """`shares` has each example's deviation toward this side, as a share of its room."""
        near, far = max(float(shares.max()), 0), float(np.abs(shares).max())
        return self._replace(near=near, far=far, deviations=deviations)


def unfamiliar(deviations: float) -> float:
    """How far beyond the largest of so many deviations the next may lie, from 1 down to 0."""
    return max(1 - deviations / FAMILIAR, 0) ** 2


def count_deviations(shares: Floats) -> float:
    """`shares` are deviations as shares of the most that is possible."""
    return float(np.minimum(np.abs(shares) / TINY, 1).sum())


def span_of(scores: list[Floats], whole: float, is_certain: bool) -> float:
    """The span of the scores seen. While hardly any deviate, it tends to the `whole` range.

    If that range `is_certain`, one nearly constant model is enough for that.
    """
    span = float(max(map(np.max, scores)) - min(map(np.min, scores)))
    if math.isinf(whole) or span == whole:
        return span
    counts = [count_deviations((own - np.median(own)) / span) if span else 0.0 for own in scores]
    seen = min(counts) if is_certain else max(counts)
    return span + (whole - span) * max(1 - (seen / FAMILIAR) ** 2, 0)


def absent_classes(label: Ints, deviations: Floats) -> Sides:
    """How far down, and up, the classes that a sample lacks could move an average over classes.

    With f1 classes seen once and f2 seen twice, about f1(f1 - 1) / 2(f2 + 1) are absent (Chao's
    estimator). Their scores are judged by the `deviations` of those seen once from the average.
    """
    sizes = np.bincount(label)
    alone = deviations[sizes[label] == 1]
    absent = len(alone) * (len(alone) - 1) / (2 * (np.count_nonzero(sizes == 2) + 1))
    if not absent:
        return 0.0, 0.0
    share = absent / (absent + np.count_nonzero(sizes))
    usual, doubt = float(alone.mean()), float(alone.std()) / math.sqrt(len(alone))
    down, up = (share * ABSENT_DISTANCE * max(doubt + way * usual, 0) for way in (-1, 1))
    return down, up
