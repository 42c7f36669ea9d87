"""The questions and the models' outputs, for people to read beside a comparison.

They come from a second reading that keeps every column. The first reading alone decides what is
scored, so asking for the texts cannot change a result.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from evalaudit.arrays import Ints
from evalaudit.io import arrow
from evalaudit.io.table import SEGMENT, Table, key, leaf
from evalaudit.reading import names
from evalaudit.reading.aligned import Placed
from evalaudit.reading.assembly import Assembly
from evalaudit.reading.members import Member
from evalaudit.reading.roles import ANSWER_ROLES
from evalaudit.reading.shown import is_answer
from evalaudit.reading.titles import parts, title

Texts = list[tuple[str, str]]
MOST_INPUTS, MOST_SHARED, MOST_OUTPUTS, MOST_DRAWS = 3, 5, 3, 3
MOST_COMPARED, ROWS_SAMPLED = 30, 20
# What a line of a text file is, in a model's file and in the key.
_LINES = "output", "reference"
_REASONS = {"reason", "reasoning", "explanation", "rationale", "feedback", "error", "message"}


class ExampleTexts:
    """`wholes` pairs each table that was scored with the same table read in full."""

    def __init__(self, source: Assembly, wholes: Sequence[tuple[Table, Table]]) -> None:
        self.source, self.aligned = source, source.aligned
        self._wholes = {
            id(table.ledger): whole for table, whole in wholes if _has_same_rows(table, whole)
        }

    def _columns(self, member: Member) -> list[str]:
        whole = self._wholes.get(id(member.table.ledger), member.table)
        return list(dict.fromkeys([*whole.columns, *member.table.columns]))

    def _text(self, member: Member, column: str, rows: Ints) -> list[str]:
        table = member.table
        if column not in table.columns:
            whole = self._wholes[id(table.ledger)]
            table, rows = whole, np.searchsorted(_origins(whole), table.origins(rows))
        cells = list(arrow.as_text(arrow.take(table.columns[column], rows)).to_pylist())
        labels = table.parts.get(column)
        return cells if labels is None else [_by_name(cell, labels) for cell in cells]

    def beside(self, baseline: int, model: int, examples: Ints) -> tuple[list[Texts], ...]:
        """For each example: what describes it, the baseline's output and the model's."""
        pair = self.aligned.models[baseline], self.aligned.models[model]
        alike, unlike = self._compared(pair, examples[:ROWS_SAMPLED])
        # An `answer` that is the same for both models, where their scores differ, is the truth.
        truths = [name for name in alike if leaf(name) in ("answer", "solution")]
        outputs = [self._outputs(placed.member, truths) for placed in pair]
        inputs = self._inputs(pair[0].member) or [n for n in alike if not is_answer(n)][:1]
        named = [*inputs[:MOST_INPUTS], *self._truths(pair[0].member), *truths]
        named = [name for name in dict.fromkeys(named) if name not in outputs[0]][:MOST_SHARED]
        shared = self._cells(pair[0], named, examples, 1)
        for side in self.aligned.everyone[len(self.aligned.models) :]:
            more = [*self._inputs(side.member)[:MOST_INPUTS], *self._truths(side.member)]
            more = [name for name in more if name not in named][:MOST_SHARED]
            for texts, own in zip(shared, self._cells(side, more, examples, 1), strict=True):
                texts += own
        sides = zip(pair, outputs, strict=True)
        return shared, *(
            self._cells(placed, (own or unlike)[:MOST_OUTPUTS], examples, MOST_DRAWS)
            for placed, own in sides
        )

    def _inputs(self, member: Member) -> list[str]:
        """What was asked. promptfoo's `input` only repeats its variables."""
        header = [name for name in self._columns(member) if name not in member.roles.ids]
        named = (name for name in header if names.is_input_or_prompt(name.rpartition(".")[2]))
        variables = [name for name in header if name.startswith("vars.")]
        return variables or [name for name in named if key(name) != "dochash"]

    def _truths(self, member: Member) -> list[str]:
        used, known = self._used("label"), names.EXPECTED | names.ROLE_NAMES["label"]
        return [name for name in self._columns(member) if name in used or leaf(name) in known]

    def _used(self, *roles: str) -> list[str]:
        return [name for role in roles for name in self.source.answers.used.get(role, [])]

    def _compared(self, pair: Sequence[Placed], examples: Ints) -> tuple[list[str], list[str]]:
        """The other texts that the two models share, and those that they do not; longest first."""
        first, second = (self._columns(placed.member) for placed in pair)
        roles, scored, found = pair[0].member.roles, self._used(*ANSWER_ROLES), []
        for name in [n for n in first if n in second and n not in scored][:MOST_COMPARED]:
            ours, theirs = (self._cells(placed, [name], examples, 1) for placed in pair)
            cells = [cell for texts in ours for _, cell in texts]
            is_text = any(" " in cell for cell in cells) and not roles.has_role(name)
            if (is_answer(name) or is_text) and not names.is_quantity(name):
                found.append((-sum(map(len, cells)), name, ours == theirs))
        found.sort()
        return [n for _, n, same in found if same], [n for _, n, same in found if not same]

    def _outputs(self, member: Member, truths: list[str]) -> list[str]:
        """What was scored, then what else the model wrote, then a judge's reasons."""
        header, answers = self._columns(member), self._used("prediction", "probability")
        fixed = [name for name in member.roles.fixed.values() if name in answers]
        scored = [name for name in fixed or answers if name in header]
        taken = {*answers, *truths, *self._truths(member), *self._inputs(member)}
        written = [
            name
            for name in header
            if (is_answer(name) or title(name).is_firmly("prediction"))
            and name not in taken
            and (key(name) in names.ACTUAL or not title(name).is_firmly("truth"))
            and not (title(name).is_amount or title(name).is_about_an_answer)
        ]
        reasons = [name for name in header if not _REASONS.isdisjoint(parts(name)[-1:])]
        others = [name for name in [*written, *reasons] if self._is_of(member, name)]
        return list(dict.fromkeys([*scored, *others]))

    def _is_of(self, member: Member, column: str) -> bool:
        """In a file with a column a model, `ft_response` goes with `ft_correct`."""
        if not self.aligned.shares_rows:
            return True
        others = {w for m, _ in self.aligned.models if m is not member for w in parts(m.name)}
        return not (set(parts(member.name)) - others).isdisjoint(parts(column))

    def _cells(self, placed: Placed, columns: list[str], examples: Ints, most: int) -> list[Texts]:
        """Of each example, the first `most` draws that differ."""
        slot = np.full(self.aligned.n, -1)
        slot[examples] = np.arange(len(examples))
        rows = np.flatnonzero(slot[placed.example] >= 0)
        found: list[Texts] = [[] for _ in examples]
        for column in columns:
            draws: list[dict[str, None]] = [{} for _ in examples]
            cells = self._text(placed.member, column, rows)
            for at, cell in zip(slot[placed.example[rows]].tolist(), cells, strict=True):
                if cell:
                    draws[at][cell] = None
            name = _LINES[placed is self.aligned.key] if column == SEGMENT else column
            for texts, own in zip(found, draws, strict=True):
                is_one = len(own) == 1 or most == 1
                texts += [
                    (name if is_one else f"{name} ({number} of {len(own)} that differ)", cell)
                    for number, cell in enumerate(list(own)[:most], 1)
                ]
        return found


def _by_name(cell: str, labels: Sequence[str]) -> str:
    """A row that was made from a column for each label, with `cat` in place of `[1,0]`."""
    pairs = zip(labels, cell.strip("[]").split(","), strict=False)
    named = [name if value == "1" else f"{name} {value}" for name, value in pairs if value != "0"]
    return ", ".join(named) or "(none)"


def _origins(table: Table) -> Ints:
    return table.origins(np.arange(table.rows))


def _has_same_rows(table: Table, whole: Table) -> bool:
    """A tool's reader puts its rows in an order of its own, which its ids then confirm."""
    roles = table.log.roles.values() if table.log else ()
    keys = [name for name in roles if name in table.columns and name in whole.columns]
    return np.array_equal(_origins(table), _origins(whole)) and all(
        table.text(name).equals(whole.text(name)) for name in keys
    )
