"""The best of many configurations: what it is really worth, and which others may be best."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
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
from evalaudit.stats.estimate import Estimate
from evalaudit.stats.multiplicity import Family

# A model that the winner does not beat is tried against these many of its strongest rivals.
MOST_RIVALS = 3


class Sweep:
    """`values` are signed so that higher is better; an undefined one is minus infinity."""

    def __init__(self, evidence: Evidence, what: str = "configuration") -> None:
        self.evidence, self.sign = evidence, evidence.units.sign
        signed = [
            self.sign * evidence.estimate(model).value for model in range(len(evidence.names))
        ]
        self.values: Floats = np.where(np.isnan(signed), -np.inf, signed)
        self.ranking = sorted(evidence.by_name, key=lambda model: -self.values[model])
        self.best = self.ranking[0]
        if np.isinf(self.values[self.best]):
            raise InputError(
                f"{evidence.metric.name} is undefined for every {what}, because "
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

    @cached_property
    def critical(self) -> float:
        return self.family.critical(self.evidence.alpha)

    @cached_property
    def gaps(self) -> Floats:
        """How far the row's model leads the column's; 0 if only by rounding, or if undefined."""
        values = np.where(np.isfinite(self.values), self.values, np.nan)
        gaps = np.subtract.outer(values, values)
        return np.where(np.abs(gaps) > 1e-13 * np.add.outer(abs(values), abs(values)), gaps, 0.0)

    @cached_property
    def errors(self) -> Floats:
        """The standard error of each of those gaps."""
        covariance = self.evidence.covariance
        total = np.add.outer(covariance.diagonal(), covariance.diagonal())
        return np.asarray(np.sqrt(np.maximum(total - 2 * covariance, 0)))

    def _difference(self, model: int, leader: int) -> Estimate:
        estimate = self.evidence.estimate(model, leader)
        if leader != self.best:
            self.evidence.forget(model, leader)
        return estimate

    def is_ahead(self, leader: int, model: int, z: float) -> bool:
        """Whether the calibrated interval shows that a lead is real."""
        low, high = self._difference(model, leader).interval(z)
        return high < 0 if self.sign > 0 else low > 0

    def lead_needed(self, one: int, other: int, z: float) -> float:
        """How far the calibrated interval for this pair's gap reaches towards zero."""
        model, leader = (other, one) if self.gaps[one, other] > 0 else (one, other)
        return self._difference(model, leader).sides(z)[self.sign > 0]

    @cached_property
    def beaten_by(self) -> dict[int, int]:
        """Each model that is shown not to be first, with a contender that is shown to beat it."""
        found, z = {}, self.critical
        for model in np.flatnonzero(self.gaps[self.best] > 0).tolist():
            for leader in self._rivals(model):
                if self.is_ahead(leader, model, z):
                    found[model] = leader
                    break
        return found

    def _rivals(self, model: int) -> Iterator[int]:
        """The winner, and then the contenders whose lead over this model is plainest."""
        yield self.best
        gaps, errors = self.gaps[:, model], self.errors[:, model]
        ahead = self.contenders & (gaps > self.critical * errors)
        rivals = [one for one in np.flatnonzero(ahead).tolist() if one != self.best]
        rivals.sort(key=lambda one: (errors[one] / gaps[one], self.evidence.names[one]))
        yield from rivals[:MOST_RIVALS]

    @cached_property
    def may_be_first(self) -> list[int]:
        defined = np.isfinite(self.values)
        return [model for model in self.ranking if defined[model] and model not in self.beaten_by]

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
