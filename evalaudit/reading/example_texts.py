"""The questions and the models' outputs, for people to read beside a comparison.

They come from a second reading that keeps every column. The first reading alone decides what is
scored, so asking for the texts cannot change a result.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from evalaudit.arrays import Ints
from evalaudit.io import arrow
from evalaudit.io.table import Table, key, leaf
from evalaudit.reading import names
from evalaudit.reading.aligned import Placed
from evalaudit.reading.assembly import Assembly
from evalaudit.reading.members import Member
from evalaudit.reading.shown import _is_answer as is_answer
from evalaudit.reading.titles import parts, title

Texts = list[tuple[str, str]]
MOST_SHARED, MOST_OUTPUTS, MOST_DRAWS = 4, 3, 3
MOST_COMPARED, ROWS_SAMPLED = 30, 20
_REASONS = {"reason", "reasoning", "explanation", "rationale", "feedback", "error", "message"}


class ExampleTexts:
    """`wholes` pairs each table that was scored with the same table read in full."""

    def __init__(self, source: Assembly, wholes: Sequence[tuple[Table, Table]]) -> None:
        self.source, self.aligned = source, source.aligned
        self._wholes = {
            id(table.ledger): whole
            for table, whole in wholes
            if table.rows == whole.rows and np.array_equal(_origins(table), _origins(whole))
        }

    def _whole(self, member: Member) -> tuple[Table, Ints]:
        """The table with every column, and the place in it of each of the member's rows."""
        table = member.table
        if (whole := self._wholes.get(id(table.ledger))) is None:
            return table, np.arange(table.rows)
        return whole, np.searchsorted(_origins(whole), _origins(table))

    def beside(self, baseline: int, model: int, examples: Ints) -> tuple[list[Texts], ...]:
        """For each example: what describes it, the baseline's output and the model's."""
        pair = self.aligned.models[baseline], self.aligned.models[model]
        outputs = [self._output_columns(placed.member) for placed in pair]
        named = self._describing_columns(pair[0].member, outputs[0])
        alike, unlike = self._other_texts(pair, [*named, *outputs[0]], examples[:ROWS_SAMPLED])
        if not any(names.is_input_or_prompt(name.rpartition(".")[2]) for name in named):
            named = [*alike[:1], *named]
        shared = self._cells(pair[0], named[:MOST_SHARED], examples, 1)
        for side in self.aligned.everyone[len(self.aligned.models) :]:
            more = self._describing_columns(side.member, [])
            more = [name for name in more if key(name) not in map(key, named)][:MOST_SHARED]
            for texts, own in zip(shared, self._cells(side, more, examples, 1), strict=True):
                texts += own
        sides = zip(pair, outputs, strict=True)
        return shared, *(
            self._cells(placed, (own or unlike)[:MOST_OUTPUTS], examples, MOST_DRAWS)
            for placed, own in sides
        )

    def _describing_columns(self, member: Member, outputs: list[str]) -> list[str]:
        """What was asked, and what the true answer is."""
        header = [name for name in self._whole(member)[0].columns if name not in outputs]
        inputs = [name for name in header if names.is_input_or_prompt(name.rpartition(".")[2])]
        inputs = [
            name for name in inputs if name not in member.roles.ids and leaf(name) != "dochash"
        ]
        truths = names.EXPECTED | names.ROLE_NAMES["label"]
        labels = [name for name in header if name in self._labels or leaf(name) in truths]
        return list(dict.fromkeys([*inputs[:2], *labels]))

    def _other_texts(
        self, pair: Sequence[Placed], known: list[str], examples: Ints
    ) -> tuple[list[str], list[str]]:
        """Text of unknown name that the two models share, and that they do not; longest first."""
        first, second = (self._whole(placed.member)[0] for placed in pair)
        roles, found = pair[0].member.roles, []
        for name in list(first.columns)[:MOST_COMPARED]:
            if name in second.columns and name not in known and not roles.has_role(name):
                ours, theirs = (self._cells(placed, [name], examples, 1) for placed in pair)
                cells = [cell for texts in ours for _, cell in texts]
                if any(" " in cell for cell in cells) and not names.is_quantity(name):
                    found.append((-sum(map(len, cells)), name, ours == theirs))
        found.sort()
        return [n for _, n, same in found if same], [n for _, n, same in found if not same]

    @property
    def _labels(self) -> list[str]:
        return self.source.answers.used.get("label", [])

    def _output_columns(self, member: Member) -> list[str]:
        whole, used = self._whole(member)[0], self.source.answers.used
        answers = [*used.get("prediction", []), *used.get("probability", [])]
        fixed = [name for name in member.roles.fixed.values() if name in answers]
        scored = [name for name in fixed or answers if name in whole.columns]
        written = [
            name
            for name in whole.columns
            if (is_answer(name) or title(name).is_firmly("prediction"))
            and not (name in answers or name in self._labels or title(name).is_firmly("truth"))
            and not (title(name).is_amount or title(name).is_about_an_answer)
        ]
        reasons = [name for name in whole.columns if not _REASONS.isdisjoint(parts(name)[-1:])]
        others = [name for name in [*written, *reasons] if self._is_of(member, name)]
        return list(dict.fromkeys([*scored, *others]))

    def _is_of(self, member: Member, column: str) -> bool:
        """In a file with a column a model, `ft_response` goes with `ft_correct`."""
        if not self.aligned.shares_rows:
            return True
        others = {w for m, _ in self.aligned.models if m is not member for w in parts(m.name)}
        return not (set(parts(member.name)) - others).isdisjoint(parts(column))

    def _cells(self, placed: Placed, columns: list[str], examples: Ints, most: int) -> list[Texts]:
        whole, places = self._whole(placed.member)
        slot = np.full(self.aligned.n, -1)
        slot[examples] = np.arange(len(examples))
        rows = np.flatnonzero(slot[placed.example] >= 0)
        found: list[Texts] = [[] for _ in examples]
        for name in columns:
            draws: list[dict[str, None]] = [{} for _ in examples]
            cells = arrow.as_text(arrow.take(whole.columns[name], places[rows])).to_pylist()
            for at, cell in zip(slot[placed.example[rows]].tolist(), cells, strict=True):
                if cell:
                    draws[at][cell] = None
            for texts, own in zip(found, draws, strict=True):
                is_one = len(own) == 1 or most == 1
                texts += [
                    (name if is_one else f"{name} ({number} of {len(own)} that differ)", cell)
                    for number, cell in enumerate(list(own)[:most], 1)
                ]
        return found


def _origins(table: Table) -> Ints:
    return table.origins(np.arange(table.rows))
