"""The battles of any number of models, as the judgments that ratings are fitted to."""

from __future__ import annotations

import numpy as np

from evalaudit.arrays import Floats, Ints, renumber
from evalaudit.cautions import Caution, caution
from evalaudit.dataset import Battles, Groups
from evalaudit.errors import InputError, counted, first_few, quote
from evalaudit.io import arrow
from evalaudit.metrics.battles import Rating
from evalaudit.reading.aligned import BLANK
from evalaudit.reading.battles import NO_VERDICT, BattleTable, fixed_order
from evalaudit.reading.counts import CountTable
from evalaudit.reading.groupings import outermost
from evalaudit.reading.label_bias import battle_label_bias
from evalaudit.reading.loading import Loaded
from evalaudit.stats import bradley_terry
from evalaudit.stats.bradley_terry import Judgments

MOST_LEAGUES_SHOWN = 3
FEWEST_LABELS = 5


def with_ratings(loaded: Loaded | CountTable) -> Loaded | CountTable | RatingTable:
    """What was loaded, or the judgments in it if it is battles."""
    if isinstance(loaded, CountTable) or loaded.battles is None:
        return loaded
    if set(loaded.scoring.metrics) - {Rating.name}:
        raise InputError("Battles are ranked by their rating, and by no other --metric.")
    if loaded.metadata is not None:
        raise InputError("--metadata cannot be used with ratings. Add its columns to the battles.")
    loaded.design.refuse(["per_class"], "with battles")
    return RatingTable(loaded.battles, loaded.design.missing)


class RatingTable:
    """Stands where loaded files do: it names the models, and is its own source of data."""

    def __init__(self, battles: BattleTable, missing: str | None) -> None:
        battles.asked.refuse(["weight", "macro", "time"], "with ratings")
        self.battles, self._cautions = battles, list[Caution]()
        self._is_scored = ~battles.undecided(missing)
        self._rows = np.flatnonzero(self._is_scored)
        # Models are numbered by name, so that the order of rows changes nothing.
        self.models = sorted(battles.names)
        judgments = self._judgments()
        self._check_all_meet(pairs := judgments.totals())
        if judgments.lead.any() and not self._shows_position(pairs):
            judgments = judgments._replace(lead=judgments.lead * 0)
        found = (own._replace(codes=self._by_judgment(own.codes)) for own in battles.groupings)
        self._clusters = outermost(found).use
        groupings = [own.codes for own in self._clusters] or [self._by_judgment(battles.battle)]
        self.data = Battles(
            self.models, judgments, groupings, not self._is_scored.all(), self._by()
        )
        if battles.human is not None:
            self._add_labels(battles.human)

    def _add_labels(self, human: Floats) -> None:
        self.battles.asked.refuse(["by"], "with ratings that people's labels correct")
        human, judgments = human[self._rows], self.data.judgments
        human = np.append(human, 1 - human) if len(self.battles.scores) > 1 else human
        self.data = self.data._replace(human=human)
        counts = judgments.by_model(*[judgments.weight * ~np.isnan(human)] * 2)
        if counts.min() < FEWEST_LABELS or not bradley_terry.can_be_fitted(self.data.to_fit):
            raise InputError(
                "People's labels are too few to correct every rating: "
                f"{self.models[counts.argmin()]} has {counts.min():.0f}, and each model needs "
                f"{FEWEST_LABELS} or more. Label more battles."
            )
        if bias := battle_label_bias(self.data):
            self._cautions.append(caution("labels-not-random", bias))

    def _by(self) -> Groups | None:
        table, wanted = self.battles.table, self.battles.asked.by
        if wanted is None:
            return None
        column = table.require(wanted, "--by")
        (codes,), distinct = arrow.encode([arrow.composed(table.text(column))])
        names = [name or BLANK for name in distinct.to_pylist()]
        return Groups(column, np.tile(codes[self._rows], len(self.battles.scores)), names)

    def _by_judgment(self, codes: Ints) -> Ints:
        return np.tile(renumber(codes[self._rows])[1], len(self.battles.scores))

    def _judgments(self) -> Judgments:
        battles, rows = self.battles, self._rows
        place = {name: code for code, name in enumerate(self.models)}
        number = np.array([place[name] for name in battles.names])
        first, second = number[battles.first[rows]], number[battles.second[rows]]
        score, *swapped = battles.scores[:, rows]
        weight = 1 / np.bincount(battles.battle)[battles.battle[rows]]
        if swapped:
            # The second game swaps the models, but its winner is named as in the first.
            first, second = np.append(first, second), np.append(second, first)
            score, weight = np.append(score, 1 - swapped[0]), np.tile(weight / 2, 2)
        lead = np.full(len(score), int(battles.layout.is_ordered))
        return Judgments(len(self.models), first, second, score, lead, weight)

    def _check_all_meet(self, judgments: Judgments) -> None:
        league = bradley_terry.leagues(judgments)
        if league.any():
            found = [np.flatnonzero(league == one).tolist() for one in np.unique(league)]
            listed = "; ".join(
                first_few(self.models[model] for model in own)
                for own in sorted(found, key=len)[:MOST_LEAGUES_SHOWN]
            )
            raise InputError(
                f"The models in {self.battles.table.name} fall into {len(found):,} groups that "
                "never meet in a battle with a verdict, so they cannot be rated on one scale "
                f"({listed}). Add battles between the groups, or keep one group with --where."
            )

    def _shows_position(self, judgments: Judgments) -> bool:
        if not bradley_terry.shows_position(judgments):
            self._cautions.append(fixed_order("Each model, or each pair of models, is"))
        elif self.battles.is_sorted_by_outcome:
            message = (
                "One side never wins, so the rows are taken to have the winner in a fixed column, "
                "and no position bias is estimated. If the columns do give the order shown, the "
                "judge goes by position alone: judge each pair in both orders."
            )
            self._cautions.append(caution("position-bias", message))
        return not self._cautions

    def source(self) -> RatingTable:
        return self

    def columns(self) -> dict[str, list[str]]:
        clusters = [groups.column for groups in self._clusters]
        return self.battles.columns() | ({"cluster": clusters} if clusters else {})

    def remarks(self) -> list[str]:
        battles = counted(round(self.data.judgments.weight.sum()), "battle")
        clusters = " crossed with ".join(
            f"{counted(int(own.codes.max()) + 1, 'cluster')} by {quote(own.column)}"
            for own in self._clusters
        )
        found = f"{battles} in {clusters}" if clusters else f"{battles}, taken to be independent"
        return [*self.battles.remarks(), found, *self.battles.table.remarks]

    def cautions(self) -> list[Caution]:
        found = [*self.battles.table.cautions, *self._cautions]
        if lacking := int(np.count_nonzero(~self._is_scored)):
            message = (
                f"Battles with no verdict ({counted(lacking, 'row')}) were left out. Failures are "
                "seldom random, so judge them again if you can."
            )
            found.append(caution("missing-data", message, rows=lacking))
        return found

    def mark_rows(self) -> None:
        self.battles.table.mark_scored(self._is_scored, NO_VERDICT)
