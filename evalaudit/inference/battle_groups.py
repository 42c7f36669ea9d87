"""Ratings within each group of battles, each from a fit of its own."""

from __future__ import annotations

import numpy as np

from evalaudit import limits
from evalaudit.arrays import Ints, renumber, split_by
from evalaudit.cautions import caution
from evalaudit.dataset import Battles
from evalaudit.errors import first_few, quote
from evalaudit.inference.battle_evidence import METHOD, BattleEvidence
from evalaudit.inference.groups import Grouped
from evalaudit.metrics.battles import Rating
from evalaudit.ordering import natural_order
from evalaudit.results.types import Group, Model
from evalaudit.settings.analysis import Inference
from evalaudit.stats import bradley_terry


def rated_groups(data: Battles, inference: Inference) -> Grouped:
    by, found, partial, rough = data.by, Grouped([], [], []), [], []
    if by is None:
        return found
    limits.GROUPS.check(
        len(by.names), "Group by a coarser column.", f"The column {quote(by.column)}"
    )
    members = dict(zip(by.names, split_by(by.codes, len(by.names)), strict=True))
    for value in sorted((name for name, rows in members.items() if len(rows)), key=natural_order):
        evidence = BattleEvidence(_largest_league(data, members[value]), inference)
        rated = {model.name: model for model in evidence.models()}
        models = [rated.get(name) or _unrated(name) for name in data.names]
        found.groups.append(Group(by.column, value, models, []))
        partial += [value] * (len(rated) < len(models))
        rough += [value] * (evidence.obstacle(0, None) is not None)
    if partial:
        message = (
            f"In {first_few(partial)}, some models have no battles that link them to the rest, and "
            "so no rating. The mean of 1000 is then that of the others, so compare ratings only "
            "within a group."
        )
        found.cautions.append(caution("undefined-metric", message, groups=len(partial)))
    if rough:
        message = f"Too few clusters for an interval in {first_few(rough)}. Collect more."
        found.cautions.append(caution("too-few-clusters", message, groups=len(rough)))
    return found


def _unrated(name: str) -> Model:
    return Model(
        name=name,
        metric=Rating.name,
        n=None,
        estimate=None,
        low=None,
        high=None,
        se=None,
        method=METHOD,
    )


def _largest_league(data: Battles, rows: Ints) -> Battles:
    league = bradley_terry.leagues(data.judgments.take(rows))
    is_in = league == np.bincount(league).argmax()
    rows, number = rows[is_in[data.judgments.first[rows]]], np.cumsum(is_in) - 1
    own = data.judgments.take(rows)
    own = own._replace(models=int(is_in.sum()), first=number[own.first], second=number[own.second])
    if not bradley_terry.shows_position(own):
        own = own._replace(lead=own.lead * 0)
    names = [data.names[model] for model in np.flatnonzero(is_in)]
    return Battles(names, own, [renumber(codes[rows])[1] for codes in data.groupings])
