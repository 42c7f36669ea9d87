"""The best of many configurations: what it is really worth, and which others may be best."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from evalaudit.arrays import Floats, Mask
from evalaudit.cautions import Caution, caution
from evalaudit.errors import InputError, first_few
from evalaudit.inference.comparisons import all_against, compare_pairs, family_of, pairs_of
from evalaudit.inference.evidence import Evidence
from evalaudit.results.types import Comparison, Winner, known
from evalaudit.stats import selection
from evalaudit.stats.distributions import z_from_p
from evalaudit.stats.multiplicity import Family


class Sweep:
    """`values` are signed so that higher is better; an undefined one is minus infinity."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.sign = evidence, evidence.units.sign
        signed = [
            self.sign * evidence.estimate(model).value for model in range(len(evidence.names))
        ]
        self.values: Floats = np.where(np.isnan(signed), -np.inf, signed)
        self.ranking = sorted(evidence.by_name, key=lambda model: -self.values[model])
        self.best = self.ranking[0]
        if np.isinf(self.values[self.best]):
            raise InputError(
                f"{evidence.metric.name} is undefined for every configuration, because "
                f"{evidence.metric.undefined_when}."
            )

    @cached_property
    def contenders(self) -> Mask:
        """Those that might have won on other examples: not behind by Bonferroni's bound."""
        evidence, count = self.evidence, len(self.values)
        z = z_from_p(evidence.alpha / (count - 1))
        return np.array(
            [
                model == self.best or not evidence.estimate(model, self.best).excludes_zero(z)
                for model in range(count)
            ]
        )

    @cached_property
    def family(self) -> Family:
        """Any contender might have been the winner, so it is every pair that includes one."""
        evidence, among = self.evidence, self.contenders
        size = math.comb(len(among), 2) - math.comb(int(np.sum(~among)), 2)
        gaps = selection.chance_gaps(evidence.covariance, evidence.noise, among)
        return Family(size, np.sort(gaps))

    def compare(self, baseline: int | None, correction: str) -> list[Comparison]:
        """Each configuration with a baseline that was named beforehand, or else with the winner."""
        evidence = self.evidence
        matches = all_against(self.best if baseline is None else baseline, len(self.values))
        family = self.family if baseline is None else family_of(evidence, matches)
        return compare_pairs(pairs_of(evidence, matches), family, None, correction)

    def tied(self, comparisons: Iterable[Comparison]) -> list[str]:
        """From best to worst, those that no comparison shows to be behind the winner.

        Of two comparisons of the same pair, the later one counts.
        """
        names = self.evidence.names
        winner, is_behind = names[self.best], {}
        for pair in comparisons:
            if winner in (pair.baseline, pair.candidate):
                other = pair.baseline if pair.candidate == winner else pair.candidate
                is_behind[other] = pair.verdict != "inconclusive"
        defined = (names[model] for model in self.ranking if np.isfinite(self.values[model]))
        return [name for name in defined if not is_behind.get(name)]

    def winner(self) -> Winner:
        evidence, estimate = self.evidence, self.evidence.estimate(self.best)
        name = evidence.names[self.best]
        if estimate.bounds is None:
            return Winner(name, estimate.value, None, None, None)
        defined = np.isfinite(self.values)
        order = [model for model in evidence.by_name if defined[model]]
        corrected = self.sign * selection.corrected_best(self.values[order], evidence.noise[order])
        luck = selection.luckiest_z(
            evidence.covariance, evidence.noise, self.contenders, evidence.alpha / 2
        )
        cautious, usual = estimate.interval(max(luck, evidence.z)), estimate.interval(evidence.z)
        low, high = (cautious[0], usual[1]) if self.sign > 0 else (usual[0], cautious[1])
        return Winner(name, estimate.value, min(max(corrected, low), high), known(low), known(high))

    def undefined(self) -> list[Caution]:
        names = [self.evidence.names[model] for model in np.flatnonzero(np.isinf(self.values))]
        metric = self.evidence.metric
        message = (
            f"{metric.name} is undefined for {first_few(names)}, because {metric.undefined_when}. "
            "They cannot win, and still count as tried."
        )
        return [caution("undefined-metric", message, configurations=len(names))] if names else []
