"""What the two checks on live data share: two mixes side by side, and the score to expect."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, total_by
from evalaudit.errors import quote
from evalaudit.inference.example_evidence import ExampleEvidence
from evalaudit.results.types import Figures, Model, known
from evalaudit.results.units import p_stated, p_text, percent
from evalaudit.stats.estimate import Estimate, combined

MATERIAL_SHIFT = 0.03


class Mixes(NamedTuple):
    """Each kind's share of the test set and of live data, and the chance of so large a gap."""

    names: Sequence[str]
    tested: Floats
    live: Floats
    p: float

    @property
    def distance(self) -> float:
        """The share of examples that would have to change kind to turn one into the other."""
        return float(np.abs(self.live - self.tested).sum() / 2)

    def figures(self) -> Figures:
        kinds = zip(self.names, self.tested, self.live, strict=True)
        mix = [{"value": name, "test": tested, "live": live} for name, tested, live in kinds]
        return {"p_value": self.p, "distance": self.distance, "mix": mix}

    def sentence(self, subject: str, differs: bool) -> str:
        stated = p_stated(p_text(self.p))
        if not differs:
            return f"{subject} matches the test set's within noise ({stated})."
        place = int(np.argmax(self.live - self.tested))
        return (
            f"{subject} differs: {quote(self.names[place])} is {percent(self.tested[place])} of "
            f"the test set and about {percent(self.live[place])} of live data ({stated})."
        )


def variance_of(pushes: Floats, cluster: Ints | None) -> float:
    totals = total_by(cluster, pushes, 0 if cluster is None else int(cluster.max()) + 1)
    return float(totals @ totals)


def expected_scores(
    tested: ExampleEvidence, live: ExampleEvidence, added_variance: float
) -> tuple[list[Model], str]:
    """The score as tested and as reweighted, allowing for doubt about the mix; and a phrase."""
    estimate = combined(live.estimate(0), Estimate.normal(0, math.sqrt(max(added_variance, 0))))
    (low, high), se = estimate.interval(live.z), known(estimate.se)
    expected = replace(live.model(0), name="expected live", low=known(low), high=known(high), se=se)
    score = live.units.score_with_interval(expected.estimate, expected.low, expected.high)
    scores = [replace(tested.model(0), name="as tested"), expected]
    return scores, f"Expect {live.units.name} {score} there"
