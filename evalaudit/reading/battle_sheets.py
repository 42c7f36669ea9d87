"""Battles in a sheet for people: both answers side by side, in an order that hides their models."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from evalaudit.arrays import Floats, Ints
from evalaudit.errors import InputError, first_few
from evalaudit.io import arrow
from evalaudit.io.table import Table, key
from evalaudit.reading import battle_winners, names
from evalaudit.reading.sheets import KEY, Sheet, example_key, row_key

_STEMS = ("response", "answer", "output", "completion", "conversation", "text")
_ENDS = (("a", "b"), ("1", "2"), ("left", "right"))


class Pairs:
    """A battle is known by its prompt and its two answers, whichever side each is on."""

    def __init__(self, table: Table, prompt_columns: Sequence[str]) -> None:
        own = {key(name): name for name in table.columns}
        forms = ([stem + end for end in ends] for stem in _STEMS for ends in _ENDS)
        if (found := next((form for form in forms if set(form) <= own.keys()), None)) is None:
            raise InputError(
                "People need both answers of a battle as text, in columns such as response_a and "
                f"response_b. {table.name} has {first_few(table.header, 30)}."
            )
        self.table = table
        self.answers = list(
            zip(*(table.text(own[name]).to_pylist() for name in found), strict=True)
        )
        prompts = [table.text(name).to_pylist() for name in prompt_columns]
        self.ids = [
            "\0".join([*prompt, *sorted(" ".join(text.split()) for text in pair)])
            for pair, *prompt in zip(self.answers, *prompts, strict=True)
        ]

    def _is_turned(self, row: int) -> bool:
        first, second = (row_key(self.ids[row], "side", text) for text in self.answers[row])
        return first > second

    def sheet_row(self, row: int, shown: Sequence[str]) -> dict[str, str]:
        columns = [self.table.require(name, "--show") for name in shown]
        columns = columns or list(filter(names.is_input_or_prompt, self.table.columns))
        first, second = self.answers[row][:: -1 if self._is_turned(row) else 1]
        prompt = {name: self.table.cell(name, row) for name in columns}
        return {KEY: row_key(self.ids[row], "pair", ""), **prompt, "A": first, "B": second}

    def verdicts(self, sheet: Sheet, column: str, battle: Ints) -> Floats:
        """What each row's first answer earned. Of battles with the same text, one was shown."""
        sides = battle_winners.Sides.of([arrow.strings([side] * len(sheet.keys)) for side in "AB"])
        written = battle_winners.winner_scores(
            sheet.table, sheet.table.require(column, "--human"), sides
        )
        by_key, scores = sheet.by_key(written), np.full(len(self.ids), np.nan)
        shown: dict[str, int] = {}
        for row, own in enumerate(self.ids):
            if (
                example_key(own) in sheet.examples
                and shown.setdefault(own, battle[row]) == battle[row]
            ):
                earned = by_key.get(row_key(own, "pair", ""), np.nan)
                scores[row] = 1 - earned if self._is_turned(row) else earned
        if np.isnan(scores).all():
            raise InputError(
                f"No label in {sheet.table.name} is about a battle in {self.table.name}. Fill in "
                "the sheet, or draw a new one from this file with to-label."
            )
        return scores
