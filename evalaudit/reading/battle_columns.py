"""Whether a table holds battles, and which of its columns name the sides, winner and prompt."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from evalaudit.arrays import Mask
from evalaudit.errors import Doubt, first_few, quote, reading
from evalaudit.io import arrow, values
from evalaudit.io.table import Table, key
from evalaudit.reading import names
from evalaudit.reading.battle_winners import Sides, are_verdicts
from evalaudit.reading.roles import Roles
from evalaudit.settings.data import Columns

ROWS_SAMPLED = 500
# With fewer rows than this, names that never recur may still be those of models.
FEWEST_TO_RECUR = 10
# A column with fewer values than this, beside a plainer one, holds templates and not prompts.
FEWEST_PROMPTS = 10

_STEMS = ("model", "modelname", "system", "player", "team", "agent", "llm", "variant", "")
_ENDS = (("a", "b"), ("1", "2"), ("left", "right"), ("first", "second"), ("home", "away"))
_ORDERED = [
    (form.format(stem, one), form.format(stem, other))
    for form in ("{0}{1}", "{1}{0}", "{0}{1}name", "{0}{1}id")
    for stem in _STEMS
    for one, other in _ENDS
    if stem or not one.isdigit()
]
_UNORDERED = [("baseline", "candidate"), ("baselinemodel", "candidatemodel")]
_ONE_HOT = [
    ("winnermodela", "winnermodelb", "winnertie"),
    ("winnera", "winnerb", "winnertie"),
    ("awins", "bwins", "tie"),
]
_WINNER_FIRST = [
    ("winner", "loser"),
    ("winnermodel", "losermodel"),
    ("chosenmodel", "rejectedmodel"),
]
_MT_BENCH = ("model1", "model2", "g1winner", "g2winner")
_ALPACA_EVAL = ("generator1", "generator2", "preference")
_VERDICTS = (
    *("preference", "preferred", "verdict", "vote", "judgment", "judgement"),
    *("judgedecision", "judgechoice", "judgepreference", "judgeverdict"),
)
# These are as often about one answer, so they count only beside two sides.
_LOOSE_VERDICTS = ("choice", "result", "outcome", "label", "decision", "better")
_PROMPTS = (
    *("promptid", "questionid", "queryid", "instructionid", "exampleid", "itemid", "taskid", "qid"),
    *("prompt", "question", "instruction", "query", "input", "id", "uid", "pairid", "battleid"),
)
_SWAPS = ("swapped", "isswapped", "swap", "flipped", "isflipped", "reversed", "switched")
_ORDERS = (*_SWAPS, "order", "position", "ordering", "first", "shownfirst")
_IN_TURN = ("ab", "a", "modela", "afirst", "original", "forward", "normal")
_TURNED = ("ba", "b", "modelb", "bfirst", "swapped", "reversed", "reverse", "flipped", "backward")
_GROUPS = [*_ORDERED, *_UNORDERED, *_ONE_HOT, *_WINNER_FIRST, _MT_BENCH, _ALPACA_EVAL]
_PARTS = {name for group in _GROUPS for name in group} | {*_VERDICTS, *_LOOSE_VERDICTS}

Kind = Literal["winner", "one-hot", "winner-first", "MT-Bench", "AlpacaEval"]


class Layout(NamedTuple):
    """The columns of the two `sides`, if any name them, and those that hold the `verdicts`.

    `is_ordered` is whether the first side is the one that was shown first.
    """

    kind: Kind
    sides: Sequence[str]
    verdicts: Sequence[str]
    is_ordered: bool = False


def needed_columns(header: Sequence[str]) -> set[str]:
    """The columns that must be kept in memory if the table is one of battles."""
    parts = {name for name in header if key(name) in _PARTS or _says_winner(name)}
    has_verdict = any(_says_winner(name) or key(name) in _VERDICTS for name in parts)
    if not has_verdict and not any(_groups(header, _GROUPS)):
        return set()
    return parts | {name for name in header if key(name) in (*_PROMPTS, *_ORDERS, "turn")}


def _says_winner(name: str) -> bool:
    return "winner" in names.words(name)


def _groups(columns: Sequence[str], groups: Sequence[Sequence[str]]) -> Iterator[list[str]]:
    """The groups of which the table has both of the first two columns, under its own names."""
    own = {key(name): name for name in columns}
    for group in groups:
        if group[0] in own and group[1] in own:
            yield [own[name] for name in group if name in own]


def layout_of(table: Table, asked: Columns) -> Layout | None:
    """None for a table that does not hold battles. One --score names the winner's column."""
    if table.log or asked.label or asked.prediction or asked.probability or asked.score[1:]:
        return None
    columns = list(table.columns)
    if not asked.score:
        for found in _groups(columns, [_MT_BENCH]):
            if len(found) == len(_MT_BENCH):
                # Where it graded each answer alone, it writes the scores, and there is no order.
                return Layout("MT-Bench", found[:2], found[2:], "m1_score" not in table.header)
    for found in _groups(columns, [_ALPACA_EVAL]):
        verdicts = [table.require(name, "--score") for name in asked.score] or found[2:]
        if verdicts and key(verdicts[0]).endswith("preference"):
            return Layout("AlpacaEval", found[:2], verdicts)
    ordered = [pair for pair in _groups(columns, _ORDERED) if _are_names(table, pair)]
    unordered = [pair for pair in _groups(columns, _UNORDERED) if _are_names(table, pair)]
    sides = next(iter([*ordered, *unordered]), [])
    if not asked.score and _scores_something_else(Roles(table, asked), bool(sides)):
        return None
    if not (sides or asked.score):
        if asked.model:
            return None
        for pair in _groups(columns, _WINNER_FIRST):
            return Layout("winner-first", pair, pair[:1])
    for found in _groups(columns, _ONE_HOT):
        if not asked.score and "winner" not in map(key, columns):
            return Layout("one-hot", sides, found, bool(ordered))
    winner = _winner(table, sides, asked)
    return Layout("winner", sides, [winner], bool(ordered)) if winner else None


def _are_names(table: Table, pair: Sequence[str]) -> bool:
    """Columns called `model_a` and `model_b` may hold each side's answer or score instead."""
    cells = [table.text(name)[:ROWS_SAMPLED] for name in pair]
    distinct, rows = arrow.encode(cells)[1], len(cells[0])
    # Models that are all linked by battles cannot much outnumber them.
    if rows < FEWEST_TO_RECUR or len(distinct) <= 1.5 * rows:
        return True
    return bool(arrow.matches(distinct, r"\S\s+\S|^-?\d*\.\d+$").mean() < 0.5)


def _scores_something_else(roles: Roles, has_sides: bool) -> bool:
    """Such as how well winners were predicted. Beside two sides, a `score` may be a margin."""
    if roles.has("label") and (roles.has("prediction") or roles.has("probability")):
        return True
    if has_sides:
        return any(key(name) in names.RIGHT_OR_WRONG - names.STATUS for name in roles.table.columns)
    return roles.has("score") or roles.has("model") or any(map(names.is_grade, roles.table.columns))


def _winner(table: Table, sides: Sequence[str], asked: Columns) -> str | None:
    def is_readable(name: str) -> bool:
        head = [table.text(column)[:ROWS_SAMPLED] for column in (name, *sides)]
        return name not in sides and are_verdicts(head[0], Sides.of(head[1:]) if sides else None)

    if asked.score:
        name = table.find(asked.score[0])
        return name if name and (is_readable(name) or (sides and _says_winner(name))) else None
    if plain := [name for name in table.columns if key(name) == "winner"]:
        return table.find("winner") or plain[0]
    known = (*_VERDICTS, *(_LOOSE_VERDICTS if sides else ()))
    named = [name for name in table.columns if _says_winner(name) or key(name) in known]
    found = list(filter(is_readable, named))
    if len(found) > 1:
        raise Doubt(
            "winner",
            f"{table.name}: the winner could be in any of the columns {first_few(found)}.",
            [reading(f"the winner is in {quote(name)}", score=[name]) for name in found],
        )
    if not found and sides:
        # Reading it names the value that is at fault.
        found = [name for name in named if _says_winner(name) or key(name) == "preference"]
    if not found and sides and (others := list(filter(is_readable, table.columns))):
        raise Doubt(
            "winner",
            f"{table.name} names two sides, and has no column that is named as their winner.",
            [reading(f"the winner is in {quote(name)}", score=[name]) for name in others],
            is_fault=True,
        )
    return next(iter(found), None)


def swapped_rows(table: Table) -> tuple[str, Mask] | None:
    """A column that says in which rows the second side was shown first, and those rows."""
    for name in (name for name in table.columns if key(name) in _ORDERS):
        meant = dict.fromkeys(_IN_TURN, False) | dict.fromkeys(_TURNED, True)
        if key(name) in _SWAPS:
            meant |= {"0": False, "no": False, "1": True, "yes": True}
        (codes,), distinct = arrow.encode([table.text(name)])
        found = [meant.get(key(values.class_key(cell))) for cell in distinct[:3].to_pylist()]
        if len(found) <= 2 and None not in found:
            return name, np.array(found)[codes]
    return None


def prompt_columns(table: Table, asked: Columns) -> list[str]:
    """Those that together name the prompt: from --id, or else the plainest whose values recur."""
    if asked.id:
        return [table.require(name, "--id") for name in asked.id]
    own = {key(name): name for name in table.columns}
    found = [own[name] for name in _PROMPTS if name in own]
    for name in found:
        distinct = len(arrow.encode([table.columns[name]])[1])
        if (2 if name == found[0] else FEWEST_PROMPTS) <= distinct < table.rows:
            return [name]
    return found[:1]
