"""Each model's rank, and the range of ranks that the data leaves open, for all models at once."""

from __future__ import annotations

import math
from dataclasses import fields

import numpy as np

from evalaudit.arrays import Floats, Mask
from evalaudit.inference.sweep import Sweep
from evalaudit.progress import track
from evalaudit.results.types import Figures, RankedModel
from evalaudit.stats import selection
from evalaudit.stats.multiplicity import Family

# Up to these many pairs, and these many examples over all of them, each gets its own interval.
MOST_PAIRS, MOST_PAIRED_EXAMPLES = 5000, 2e7
# Beyond these many models, Šidák's bound is close to max-t, and far quicker.
MOST_SIMULATED = 500


def ranked_models(sweep: Sweep, ahead: Mask | None = None) -> list[RankedModel]:
    """Best first. A model whose metric is undefined comes last, and has no rank."""
    ahead, defined = shown_ahead(sweep) if ahead is None else ahead, np.isfinite(sweep.values)
    places = {
        "rank": 1 + (sweep.gaps > 0).sum(axis=0),
        "rank_low": 1 + ahead.sum(axis=0),
        "rank_high": defined.sum() - ahead.sum(axis=1),
    }
    found = []
    for model in sweep.ranking:
        scored = sweep.evidence.model(model)
        own = {name: int(at[model]) if defined[model] else None for name, at in places.items()}
        figures: Figures = {one.name: getattr(scored, one.name) for one in fields(scored)}
        figures.update(own)
        found.append(RankedModel(**figures))
    return found


def shown_ahead(sweep: Sweep) -> Mask:
    """Whether the row's model is shown to be better than the column's.

    Pairs are judged by max-t over all of them, after one step down. The sweep has the last word
    on who may be first.
    """
    possible = sweep.gaps > 0
    possible[:, sweep.may_be_first] = False
    alpha, count = sweep.evidence.alpha, len(possible)
    ahead = _judged(sweep, possible, Family(math.comb(count, 2)).critical(alpha))
    if count <= MOST_SIMULATED and (rest := possible & ~ahead).any():
        ahead |= _judged(sweep, rest, _stepped_down(sweep, ahead).critical(alpha))
    for model, leader in sweep.beaten_by.items():
        ahead[leader, model] = True
    return ahead


def _stepped_down(sweep: Sweep, ahead: Mask) -> Family:
    """The claims that could still be made in error: a pair that is settled has one of its two."""
    evidence, count = sweep.evidence, len(ahead)
    size = math.comb(count, 2) - ahead.sum() / 2
    return Family(
        size, np.sort(selection.chance_leads(evidence.covariance, evidence.noise, ~ahead))
    )


def _judged(sweep: Sweep, pairs: Mask, z: float) -> Mask:
    """Which of these pairs have a calibrated interval that is clear of zero."""
    most = min(MOST_PAIRS, MOST_PAIRED_EXAMPLES / max(sweep.evidence.n, 1))
    most = max(most, 2 * len(pairs))
    if pairs.sum() > most:
        pairs = pairs & (sweep.gaps > z * sweep.errors)
    if pairs.sum() > most:
        return _judged_by_neighbours(sweep, pairs, z)
    ahead = np.zeros_like(pairs)
    for leader, model in track(np.argwhere(pairs).tolist(), "Comparing models"):
        ahead[leader, model] = sweep.is_ahead(leader, model, z)
    return ahead


def _judged_by_neighbours(sweep: Sweep, pairs: Mask, z: float) -> Mask:
    """Of too many pairs, two of each model's are calibrated, and bound the lead that the rest need.

    They are its closest call and its pair with the least error. The lead needed grows with the
    standard error, from a floor towards a fixed multiple, so the line between two pairs lies
    above it. A pair must clear the bounds of both its models.
    """
    either, gaps = pairs | pairs.T, np.abs(sweep.gaps)
    needed = np.zeros(pairs.shape)
    for model in track(np.flatnonzero(either.any(axis=1)).tolist(), "Comparing models"):
        others = np.flatnonzero(either[model])
        errors: Floats = sweep.errors[model, others]
        probes = [int(errors.argmin()), int(np.argmax(errors / gaps[model, others]))]
        leads = [sweep.lead_needed(model, int(others[probe]), z) for probe in probes]
        # A pair that has no interval says that the model's others may have none either.
        if not np.isfinite(leads).all():
            needed[model] = np.inf
            continue
        beyond = np.maximum(errors / (errors[probes[1]] or np.inf), 1)
        needed[model, others] = np.interp(errors, errors[probes], leads) * beyond
    return np.asarray(pairs & (gaps > np.maximum(needed, needed.T)))
