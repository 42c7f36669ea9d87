"""The best of many configurations: what it is really worth, and which others may be best."""

from __future__ import annotations

import numpy as np

from evalaudit.arrays import Floats, Mask
from evalaudit.cautions import Caution, caution
from evalaudit.errors import InputError, first_few
from evalaudit.inference.evidence import Evidence
from evalaudit.results.types import Winner, known
from evalaudit.stats import selection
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
        self.deficits = selection.chance_deficits(evidence.covariance, evidence.noise)

    def all_pairs(self) -> Family:
        """The winner might have been any of them, so the family is every pair."""
        count = len(self.values)
        return Family(count * (count - 1) / 2, np.sort(self.deficits.max(axis=0)).astype(float))

    def tied(self) -> Mask:
        """Those that no rival leads by more than luck would, were they the best (Hsu's method)."""
        evidence, defined = self.evidence, np.isfinite(self.values)
        filled = np.where(defined, self.values, self.values[defined].min())
        rivals = selection.strongest_rivals(filled, evidence.covariance)
        critical = np.quantile(self.deficits, 1 - evidence.alpha, axis=1).tolist()
        tied = defined.copy()
        for model in np.flatnonzero(self.values < self.values[self.best]).tolist():
            for rival in dict.fromkeys([self.best, int(rivals[model])]):
                if tied[model] and defined[rival]:
                    z = max(critical[model], selection.one_sided_z(evidence.alpha))
                    tied[model] = not evidence.estimate(model, rival).excludes_zero(z)
        return tied

    def winner(self, tied: Mask) -> Winner:
        evidence, estimate = self.evidence, self.evidence.estimate(self.best)
        name = evidence.names[self.best]
        if estimate.bounds is None:
            return Winner(name, estimate.value, None, None, None)
        defined = np.isfinite(self.values)
        order = [model for model in evidence.by_name if defined[model]]
        corrected = self.sign * selection.corrected_best(self.values[order], evidence.noise[order])
        luck = selection.luckiest_z(evidence.covariance, evidence.noise, tied, evidence.alpha / 2)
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
