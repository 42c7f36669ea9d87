"""Families of comparisons: their adjusted intervals and p-values, and their verdicts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalaudit.inference.evidence import Evidence
from evalaudit.results.sentences import direction_word
from evalaudit.results.types import Comparison, Verdict, known
from evalaudit.settings.analysis import Margin
from evalaudit.stats.multiplicity import Family, adjust_p_values


class Pair(NamedTuple):
    evidence: Evidence
    model: int
    baseline: int


Matches = Sequence[tuple[int, int]]  # each candidate, with its baseline


def all_against(baseline: int, models: int) -> Matches:
    return [(model, baseline) for model in range(models) if model != baseline]


def pairs_of(evidence: Evidence, matches: Matches) -> list[Pair]:
    return [Pair(evidence, *match) for match in matches]


def family_of(evidence: Evidence, matches: Matches, families: int = 1) -> Family:
    """`families` is how many such sets of comparisons share one error rate."""
    if len(matches) == 1 or families > 1:
        return Family(len(matches) * families)
    return Family.of_pairs(matches, evidence.covariance, evidence.noise)


def compare_pairs(
    pairs: Sequence[Pair], family: Family, margin: Margin | None, correction: str | None = None
) -> list[Comparison]:
    """Adjusted together: by the family's own intervals, or by a `correction` of the p-values."""
    first = pairs[0].evidence
    by_p = first.inference.method == "exact" or correction not in (None, "max-t", "bonferroni")
    if correction == "bonferroni":
        family = Family(family.size, additive=True)
    z = first.z if by_p else family.critical(first.alpha)
    estimates = [pair.evidence.estimate(pair.model, pair.baseline) for pair in pairs]
    raw = np.array([estimate.p_value(z) for estimate in estimates])
    if by_p:
        # A family may be larger than the pairs in hand, when the baseline was itself chosen.
        adjusted = adjust_p_values(raw * family.size / len(pairs), correction or "holm").tolist()
    else:
        adjusted = [family.adjust(p) for p in raw.tolist()]
    name = correction or ("holm" if by_p else "sidak" if family.maxima is None else "max-t")
    results = []
    for (evidence, model, baseline), estimate, p, p_raw in zip(
        pairs, estimates, adjusted, raw, strict=True
    ):
        figure = evidence.figure(estimate, z)
        figure["n"] = evidence.count(model, baseline)
        low, high = estimate.interval(z)
        verdict: Verdict = "inconclusive"
        held = low, high
        if margin is not None and margin.is_relative:
            change = evidence.relative_change(model, baseline)
            held = change.interval(z)
            shares = {"estimate": change.value, "low": held[0], "high": held[1]}
            figure["relative"] = {name: known(share) for name, share in shares.items()}
        if margin is not None:
            figure["relative_margin" if margin.is_relative else "margin"] = margin.size
        if margin is not None and -margin.size < held[0] and held[1] < margin.size:
            verdict = "equivalent"
        elif p < first.alpha if by_p else (low > 0 or high < 0):
            verdict = direction_word(
                estimate.value if by_p else low if low > 0 else high, evidence.units
            )
        fixed, broken = evidence.changes(model, baseline)
        if family.size > 1:
            figure |= {
                "p_unadjusted": known(p_raw),
                "adjustment": name,
                "interval_adjusted": not by_p,
            }
        figure |= {"baseline": evidence.names[baseline], "candidate": evidence.names[model]}
        results.append(
            Comparison(
                p_value=known(p),
                verdict=verdict,
                fixed=fixed,
                broken=broken,
                **evidence.particulars(model, baseline),
                **figure,
            )
        )
    return results
