"""The battles of two systems as ordinary scores: an example a battle, and a score for each side."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from evalaudit.arrays import Floats, Ints
from evalaudit.cautions import Caution
from evalaudit.errors import InputError, first_few
from evalaudit.io import arrow, values
from evalaudit.io.arrow import Column
from evalaudit.io.log import Log
from evalaudit.metrics.battles import WinRate
from evalaudit.metrics.registry import Choice
from evalaudit.reading.aligned import Aligned
from evalaudit.reading.assembly import Assembly
from evalaudit.reading.battle_winners import TIE
from evalaudit.reading.battles import BattleTable, fixed_order, places_within
from evalaudit.reading.human import People
from evalaudit.reading.members import Member
from evalaudit.settings.data import Design, Scoring

BATTLE, SCORE, BALANCE = "(each battle)", "(win, tie or loss)", "(balances the orders)"
PEOPLES = "(people's verdict)"
# Orders that are this many standard errors from even were not drawn by lot.
LOPSIDED = 3.0
# With fewer battles than this in one order, its win rate is too rough to carry half the weight.
FEWEST_IN_AN_ORDER = 10


class Duel:
    """`members` are the two systems, and `asked` has the columns that their battles call for."""

    def __init__(self, battles: BattleTable, scoring: Scoring, design: Design) -> None:
        if len(battles.names) > 2:
            raise InputError(
                f"{battles.table.name} holds the battles of {len(battles.names):,} models "
                f"({first_few(battles.names, 3)}). Use `evalaudit rank` to rate them, or keep two "
                "with --where for a win rate."
            )
        if set(scoring.metrics) - {WinRate.name, "win_rate"}:
            raise InputError(
                "The battles of two systems give a win-rate, and no other --metric. For ratings, "
                "use `evalaudit rank`."
            )
        self.battles, self.design = battles, design
        self.remarks, self.cautions = battles.remarks(), list[Caution]()
        battles.undecided(design.missing)
        table, rows = battles.table, battles.first_rows
        scores = self.by_battle(self._verdicts())
        added = {BATTLE: self._ids()}
        clusters = [groups.column for groups in battles.groupings]
        if prompts := battles.prompt_columns:
            added[" + ".join(prompts)] = arrow.concatenated(list(map(table.text, prompts)))
        others = np.flatnonzero(rows[battles.battle] != np.arange(table.rows))
        table.ledger.merge(table.origins(others), table.origins(rows[battles.battle[others]]))
        table = table.with_columns(added).take(rows)
        weight = battles.asked.weight
        if (balance := self._balance(scores)) is not None:
            own = values.numbers(table, table.require(weight, "--weight")) if weight else 1
            table, weight = table.with_columns({BALANCE: arrow.from_numpy(balance * own)}), BALANCE
        self.asked = replace(
            battles.asked,
            id=(),
            score=(),
            human=(PEOPLES,),
            where=(),
            weight=weight,
            cluster=tuple(clusters),
        )
        # These describe a side, or a verdict, and not the prompt.
        table = table.without(
            name
            for name in (
                *battles.layout.sides,
                *battles.layout.verdicts,
                *battles.columns().get("human", ()),
            )
            if name not in map(table.find, self.asked.named)
        )
        table.log, table.is_folder = Log({"id": BATTLE}, [SCORE], {SCORE: True}), False
        earned = {SCORE: scores}
        if battles.human is not None:
            earned[PEOPLES] = self.by_battle(battles.human)
        sides = [
            {name: arrow.from_numpy(1 - own if side else own) for name, own in earned.items()}
            for side in (0, 1)
        ]
        self.members = [
            Member(name, table.with_columns(own), self.asked)
            for name, own in zip(battles.names, sides, strict=True)
        ][:: -1 if battles.baseline else 1]

    def _verdicts(self) -> Floats:
        verdicts = self.battles.scores
        if len(verdicts) == 1:
            return np.asarray(verdicts[0])
        self.remarks.append("two verdicts that differ are a tie, as in MT-Bench's own win rate")
        return np.where(np.abs(verdicts[0] - verdicts[1]) > 0, TIE, verdicts.mean(axis=0))

    def by_battle(self, scores: Floats) -> Floats:
        """What the first system earned in each battle, from what each row's first side earned."""
        battle = self.battles.battle
        own = np.where(self.battles.first == 0, scores, 1 - scores)
        return np.asarray(np.bincount(battle, own) / np.bincount(battle))

    def _ids(self) -> Column:
        """The prompt, with a count where it has several battles; or else the row's number."""
        battles, table = self.battles, self.battles.table
        if not battles.prompt_columns:
            return arrow.as_text(arrow.from_numpy(table.origins(np.arange(table.rows)) + 1))
        parts = list(map(table.text, battles.prompt_columns))
        if (earlier := places_within(battles.prompt[battles.first_rows])).any():
            parts.append(arrow.as_text(arrow.from_numpy(earlier[battles.battle] + 1)))
        return arrow.concatenated(parts)

    def _balance(self, scores: Floats) -> Floats | None:
        """Weights that give each order half of the say, where one is far more common."""
        battles, rows = self.battles, self.battles.first_rows
        if not battles.layout.is_ordered:
            return None
        is_single = ~battles.in_both_orders[rows] & ~np.isnan(scores)
        leader: Ints = battles.first[rows]
        counts = np.bincount(leader[is_single], minlength=2)
        excess = abs(int(counts[0] - counts[1]))
        if counts.all() and battles.is_sorted_by_outcome:
            return None
        if counts.min() and excess <= LOPSIDED * math.sqrt(counts.sum()):
            return None
        if counts.min() < FEWEST_IN_AN_ORDER:
            if excess > len(rows) / 10:
                self.cautions.append(fixed_order(f"{battles.names[counts.argmax()]} is"))
            return None
        self.remarks.append(
            f"{battles.names[counts.argmax()]} is first in {counts.max():,} of {counts.sum():,} "
            "battles, so each order gets half the weight, which removes position bias"
        )
        return np.where(is_single, counts.mean() / counts[leader], 1.0)

    def assembled(self, aligned: Aligned) -> Assembly:
        return _DuelAssembly(self, aligned)


class _DuelAssembly(Assembly):
    """It names the columns that the file has, in place of those made from them."""

    def __init__(self, duel: Duel, aligned: Aligned) -> None:
        # The range says that both sides are on one scale, however little one of them wins.
        people = None if duel.battles.human is None else People((PEOPLES,) * 2)
        super().__init__(
            aligned, [Choice(WinRate)], Scoring(range="0:1"), duel.design, people=people
        )
        self.duel = duel

    def columns(self) -> dict[str, list[str]]:
        battles = self.duel.battles
        own = {"id": battles.prompt_columns, **battles.columns()}
        used = super().columns() | own | {"weight": list(filter(None, [battles.asked.weight]))}
        return {role: names for role, names in used.items() if names}

    def remarks(self) -> list[str]:
        others = [remark for remark in super().remarks() if remark != "paired by id"]
        return [*self.duel.remarks, "a tie is half a win", *others]

    def cautions(self) -> list[Caution]:
        return [*super().cautions(), *self.duel.cautions]
