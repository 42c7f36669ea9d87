"""Tables of battles: who met whom on which prompt, who won, and which rows are one battle."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from evalaudit import limits
from evalaudit.arrays import Floats, Ints, Mask, first_places, ratio
from evalaudit.cautions import Caution, caution
from evalaudit.dataset import Groups
from evalaudit.errors import Doubt, InputError, counted, first_few, quote, quote_apart, reading
from evalaudit.io import arrow, folders
from evalaudit.io.arrow import Column
from evalaudit.io.selection import Selection
from evalaudit.io.table import Table, key
from evalaudit.metrics.battles import Rating, WinRate
from evalaudit.reading import battle_winners as winners
from evalaudit.reading.battle_columns import Layout, layout_of, prompt_columns, swapped_rows
from evalaudit.reading.battle_sheets import Pairs
from evalaudit.reading.conditions import NOT_SELECTED, matching_rows
from evalaudit.reading.names import is_human_grade
from evalaudit.reading.roles import Roles
from evalaudit.reading.sheets import HUMAN, Sheet
from evalaudit.settings.data import Columns, Scoring
from evalaudit.stats.dependence import cells_of

# Where pairs with as many verdicts in each order make up this share of the rows, it is by design.
MOSTLY = 0.7
LONG_FILE, SAMPLED_PROMPT = 100_000, 31
BASELINES = ("baseline", "base", "old", "control", "reference", "before", "current", "a")
NO_VERDICT = "there is no verdict"
BATTLE_METRICS = (WinRate.name, "win_rate", Rating.name)


def battles_in(
    tables: Sequence[Table], selection: Selection, scoring: Scoring, sheet: Sheet | None = None
) -> BattleTable | None:
    """The battles of all the inputs together, or None if they hold something else."""
    asked = selection.asked
    given, tables = tables, [table.without(map(table.find, asked.ignore)) for table in tables]
    human = _peoples_column(tables[0], asked)
    layouts = [layout_of(table.without([human]), asked) for table in tables]
    if (layout := next(filter(None, layouts), None)) is None:
        if named := [name for name in BATTLE_METRICS if name in scoring.metrics]:
            raise InputError(
                f"--metric {named[0]} needs battles, with the columns model_a, model_b and winner. "
                f"The columns of {tables[0].name} are {first_few(tables[0].header, 20)}."
            )
        return None
    selection.sources.refuse(["answers"], "with battles")
    unused = [option.name for option in Scoring.options() if option.name != "metric"]
    scoring.refuse(unused, "with battles")
    for name in asked.ignore:
        if key(name) not in map(key, given[0].header):
            raise given[0].lacks(name, "--ignore")
    whole = tables[0]
    if len(tables) > 1:
        names = [table.name for table in tables]
        if any(other != layout for other in layouts):
            raise InputError(
                f"{first_few(names)} do not all hold battles in the same columns. Give them the "
                "same columns, or give one at a time."
            )
        if not layout.sides:
            raise InputError(
                f"{first_few(names)} do not name the models that met, so their battles cannot be "
                "joined. Add the columns model_a and model_b, or give one file at a time."
            )
        whole = folders.stacked(" + ".join(dict.fromkeys(names)), tables, names, selection)
        whole.remarks.append(f"the battles of {len(tables)} inputs are joined")
    if asked.human and not (human or sheet):
        raise whole.lacks(asked.human[0], "--human")
    return BattleTable(whole, layout, asked, sheet or human)


def _peoples_column(table: Table, asked: Columns) -> str | None:
    """From --human, or a partly filled column with such a name."""
    if asked.human:
        return table.find(asked.human[0])
    named = (
        n for n in table.columns if is_human_grade(n) and n not in map(table.find, asked.score)
    )
    return next((n for n in named if 0 < arrow.is_blank(table.text(n)).mean() < 1), None)


class BattleTable:
    """The selected rows. `first` and `second` give each row's models, as places in `names`."""

    def __init__(
        self, table: Table, layout: Layout, asked: Columns, labels: Sheet | str | None = None
    ) -> None:
        self._labels = labels
        asked.refuse(["model", "sample", "run", "fold"], "with battles")
        self.layout, self.asked = layout, asked
        if (keep := matching_rows(table, asked)) is not None:
            table = table.keep(keep, NOT_SELECTED)
        self.table = table
        if not table.rows:
            raise InputError("No row passes every --where condition. Loosen one.")
        (first, second), distinct = arrow.encode(self._sides())
        if (is_mirror := first == second).any():
            if is_mirror.all():
                raise InputError(f"In every row of {table.name}, a model meets itself.")
            self.table = table.keep(~is_mirror, "a model meets itself")
            (first, second), distinct = arrow.encode(self._sides())
        limits.MODELS.check(len(distinct), "Select some with --where.", table.name)
        self.first, self.second, self.names = first, second, list[str](distinct.to_pylist())
        self._check_spellings()
        self._written = winners.Sides(first, second, self.names, layout.sides)
        # Where no pair of models is written both ways round, another column may give the order.
        self._swaps = swapped_rows(self.table) if layout.kind in ("winner", "one-hot") else None
        if self._swaps and self._has_pairs_both_ways():
            self._swaps = None
        if self._swaps:
            self.first, self.second = np.where(self._swaps[1], [second, first], [first, second])
            self.layout = layout._replace(is_ordered=True)

    def _has_pairs_both_ways(self) -> bool:
        met = np.zeros((len(self.names),) * 2, bool)
        met[self._written.first, self._written.second] = True
        return bool(np.any(met & met.T))

    def _as_shown(self, scores: Floats) -> Floats:
        return np.where(self._swaps[1], 1 - scores, scores) if self._swaps else scores

    @property
    def baseline(self) -> int:
        """The first model named; or where the sides change places, one with a baseline's name."""
        named = [code for code, name in enumerate(self.names) if key(name) in BASELINES]
        return named[0] if len(named) == 1 and self._has_pairs_both_ways() else 0

    def _sides(self) -> list[Column]:
        table = self.table
        if not self.layout.sides:
            pair = arrow.strings(self._unnamed_sides())
            return [arrow.take(pair, np.full(table.rows, side)) for side in (0, 1)]
        sides = [arrow.composed(table.text(name)) for name in self.layout.sides]
        for name, cells in zip(self.layout.sides, sides, strict=True):
            if (blank := arrow.is_blank(cells)).any():
                problem = f"the model in column {quote(name)} is blank. Fill it in."
                raise table.error(int(blank.argmax()), problem)
        return sides

    def _unnamed_sides(self) -> list[str]:
        """A lone winner column may give two names. Otherwise the sides are called A and B."""
        if self.layout.kind == "winner":
            found = winners.names_among(self.table.text(self.layout.verdicts[0]))
            if len(found) == 2:
                return sorted(found, key=lambda name: (key(name) not in BASELINES, name))
        return ["A", "B"]

    def _check_spellings(self) -> None:
        seen: dict[str, str] = {}
        for code, name in enumerate(self.names):
            if (other := seen.setdefault(name.casefold(), name)) != name:
                ours, theirs = quote_apart(name, other)
                raise self.table.error(
                    int(np.argmax((self.first == code) | (self.second == code))),
                    f"the model {ours} looks like {theirs} spelled another way. Write "
                    "them alike, or rename one if they are two models.",
                )

    def scores_in(self, column: str) -> Floats:
        """What each row's first model earned by this column of winners. It is NaN where blank."""
        if self.layout.kind == "AlpacaEval" and key(column).endswith("preference"):
            return winners.preference_scores(self.table, column)
        return self._as_shown(winners.winner_scores(self.table, column, self._written))

    @cached_property
    def scores(self) -> Floats:
        """The same by the table's own verdicts: MT-Bench has two a row, and the others one."""
        kind, verdicts = self.layout.kind, self.layout.verdicts
        if kind == "winner-first":
            return np.ones((1, self.table.rows))
        if kind == "one-hot":
            return self._as_shown(winners.one_hot_scores(self.table, verdicts))[None]
        return np.array([self.scores_in(column) for column in verdicts])

    @cached_property
    def human(self) -> Floats | None:
        """The same by people's verdicts, where there are any. Both orders of a pair share one."""
        if self._labels is None:
            return None
        if isinstance(self._labels, str):
            scores = self.scores_in(self._labels)
        else:
            column = next(iter(self.asked.human), HUMAN)
            pairs = Pairs(self.table, self.prompt_columns)
            scores = self._as_shown(pairs.verdicts(self._labels, column, self.battle))
        is_known, is_turned = ~np.isnan(scores), self.first > self.second
        oriented = np.where(is_known, np.where(is_turned, 1 - scores, scores), 0)
        shared = ratio(np.bincount(self.battle, oriented), np.bincount(self.battle, is_known))
        return np.where(is_turned, 1 - shared[self.battle], shared[self.battle])

    def _codes(self, column: str, what: str) -> Ints:
        (codes,), distinct = arrow.encode([self.table.columns[column]])
        if (blank := arrow.is_blank(arrow.as_text(distinct))).any():
            raise self.table.error(
                int(blank[codes].argmax()),
                f"the {what} in column {quote(column)} is blank. Fill it in, or remove the row.",
            )
        return codes

    @cached_property
    def prompt_columns(self) -> list[str]:
        return prompt_columns(self.table, self.asked)

    @cached_property
    def prompt(self) -> Ints:
        """Without a column for it, two rows share a prompt only if each is followed by its swap."""
        if self.prompt_columns:
            return cells_of([self._codes(name, "prompt") for name in self.prompt_columns])
        first, second, rows = self.first, self.second, np.arange(self.table.rows)
        in_twos = np.array_equal(first[::2], second[1::2]) and np.array_equal(
            second[::2], first[1::2]
        )
        return rows // 2 if in_twos and self.layout.is_ordered else rows

    @cached_property
    def battle(self) -> Ints:
        """Each row's battle. A verdict in one order shares it with a verdict in the other."""
        rows, table = np.arange(self.table.rows), self.table
        if not self.layout.is_ordered or self.layout.kind == "MT-Bench":
            return rows
        if self.prompt.max() + 1 == table.rows:
            return rows
        is_turned = self.first > self.second
        apart = [table.find(name) for name in ("turn", self.asked.by, self.asked.macro) if name]
        parts = [arrow.encode([table.columns[name]])[0][0] for name in apart if name]
        pair = np.minimum(self.first, self.second), np.maximum(self.first, self.second)
        # Some of a long file's prompts are enough to show its design.
        is_long = table.rows > LONG_FILE and self.prompt.max() > SAMPLED_PROMPT**2
        some = np.flatnonzero(self.prompt % SAMPLED_PROMPT == 0) if is_long else rows
        cell = cells_of([codes[some] for codes in (*pair, self.prompt, *parts)])
        is_balanced = (2 * np.bincount(cell, is_turned[some]) == np.bincount(cell))[cell]
        if is_balanced.mean() < MOSTLY:
            return rows
        cell = cells_of([*pair, self.prompt, *parts]) if is_long else cell
        return cells_of([cell, places_within(2 * cell + is_turned)])

    @cached_property
    def in_both_orders(self) -> Mask:
        """Whether each row's battle was judged both ways round."""
        if self.layout.kind == "MT-Bench":
            return np.full(self.table.rows, self.layout.is_ordered)
        return np.asarray(np.bincount(self.battle)[self.battle] > 1)

    def undecided(self, missing: str | None) -> Mask:
        """The rows of battles that lack a verdict. One order alone would bring in position bias."""
        if missing == "wrong":
            raise InputError("--missing wrong cannot be used with battles, since both cannot lose.")
        blank = np.isnan(self.scores).any(axis=0)
        if blank.all():
            raise InputError(f"No battle in {self.table.name} has a verdict. Fill some in.")
        if blank.any() and missing is None:
            error = self.table.error(
                int(blank.argmax()),
                f"the winner in {first_few(self.layout.verdicts)} is blank or an error "
                f"({counted(int(blank.sum()), 'row')} in all).",
            )
            drop = reading("battles with no verdict are to be left out", missing="drop")
            raise Doubt("missing", str(error), [drop], is_fault=True)
        return np.asarray(np.bincount(self.battle, blank)[self.battle] > 0)

    @cached_property
    def groupings(self) -> list[Groups]:
        """The prompts, and the clusters that are named or found, where they group the battles."""
        asked, table = self.asked, self.table
        if asked.no_cluster:
            return []
        named = [table.require(name, "--cluster") for name in asked.cluster]
        found = [(" + ".join(self.prompt_columns), self.prompt)] * bool(self.prompt_columns)
        others = named or Roles(table, asked).candidates("cluster")
        found += [(n, self._codes(n, "cluster")) for n in others if n not in self.prompt_columns]
        battles = int(self.battle.max()) + 1
        return [
            Groups(name, codes, [], name in named)
            for name, codes in found
            if codes.max() + 1 < battles
        ]

    @cached_property
    def first_rows(self) -> Ints:
        """The first row of each battle."""
        return first_places(self.battle, int(self.battle.max()) + 1)

    @property
    def is_sorted_by_outcome(self) -> bool:
        """Whether the same side always won, as it does where the winner is written first."""
        scores = self.scores[0]
        is_one_sided = bool(np.any(scores > winners.TIE) != np.any(scores < winners.TIE))
        return is_one_sided and not self.in_both_orders.any()

    def columns(self) -> dict[str, list[str]]:
        used = {"model": list(self.layout.sides), "score": list(self.layout.verdicts)}
        if self._labels is not None:
            used["human"] = [self._labels if isinstance(self._labels, str) else HUMAN]
        return {role: names for role, names in used.items() if names}

    def remarks(self) -> list[str]:
        kind = self.layout.kind
        found = [f"read as {kind}'s battles" if kind[0].isupper() else "read as battles"]
        if not self.layout.sides and self.names == ["A", "B"]:
            found.append("no columns name the systems, so A and B are taken to be the two")
        if self._swaps:
            found.append(f"{quote(self._swaps[0])} gives the order shown, and changes no winner")
        if both := int(self.in_both_orders[self.first_rows].sum()):
            found.append(f"{counted(both, 'pair')} judged in both orders, each counted once")
        return found


def places_within(group: Ints) -> Ints:
    """How many earlier rows are in each row's group."""
    order, sizes = np.argsort(group, kind="stable"), np.bincount(group)
    places = np.empty(len(group), np.intp)
    places[order] = np.arange(len(group)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return places


def fixed_order(subject: str) -> Caution:
    message = (
        f"{subject} on the same side in all or nearly all battles, so a liking for that side "
        "cannot be told from a better answer. Unless the order was shuffled before judging, "
        "judge each pair in both orders."
    )
    return caution("position-bias", message)
