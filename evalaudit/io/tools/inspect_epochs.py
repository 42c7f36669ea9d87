"""An Inspect scorer's epochs as columns: its own values, and what each reducer makes of them."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from evalaudit.errors import quote
from evalaudit.io.formats.records import Record
from evalaudit.io.table import key
from evalaudit.io.tools.inspect_reducers import GRADES, find_reducer, reduced
from evalaudit.io.tools.inspect_scorers import reported_mean

_SAME_FOR_ONE_EPOCH = ("max", "min", "median", "mode", "majority")


class ScoreColumns:
    """The column `match` follows the log's first reducer, as Inspect's headline does.

    `match/mean` has the epochs' own values, and `match/max` and its like follow the log's other
    reducers. A reduced score stands on the row of each epoch. `places` has each row's sample and
    epoch, and `named` the keys of the columns that the user asked for.
    """

    def __init__(
        self, log: Record, places: Sequence[tuple[str, int]], named: Collection[str]
    ) -> None:
        self._log, self._places, self._named = log, places, named
        self._rows_of: dict[str, list[int]] = defaultdict(list)
        for row in sorted(range(len(places)), key=places.__getitem__):
            self._rows_of[places[row][0]].append(row)
        self.reducers: list[str] = (log["eval"].get("config") or {}).get("epochs_reducer") or [
            "mean"
        ]
        self.cells: dict[str, list[Any]] = {}
        self.scorers: dict[str, str] = {}
        self.refusals: dict[str, str] = {}
        self.draws: dict[str, str] = {}

    def add(self, score: str, values: list[Any]) -> None:
        own = [GRADES.get(str(value), value) for value in values]
        named = {f"{score}/{name}": name for name in [*self.reducers, "mean"]}
        wanted = {column: name for column, name in named.items() if key(column) in self._named}
        has_one_epoch = len(self._rows_of) == len(values)
        for column, name in {score: self.reducers[0], **wanted}.items():
            self.scorers[column], self.cells[column] = score, own
            if name == "mean" or (has_one_epoch and name in _SAME_FOR_ONE_EPOCH):
                continue
            if cause := self._reduce(column, name, values):
                self.refusals[column] = (
                    f"{cause} To average the epochs instead, use --score {score}/mean."
                )
            self.draws[column] = column
            if self.cells[column] != own:
                self.draws[column] = f"{score}/mean"
                self.scorers[f"{score}/mean"], self.cells[f"{score}/mean"] = score, own

    def _reduce(self, column: str, name: str, values: list[Any]) -> str | None:
        """Fill in the column, and return the cause if it is not Inspect's own score."""
        score, reducer = self.scorers[column], find_reducer(name)
        start = f"The epochs of {quote(score)} are combined by {quote(name)}"
        if reducer is None:
            return f"{start}, which is not a reducer that evalaudit can apply."
        if "epoch" in self._named:
            return f"{start}, so they cannot be picked or grouped one by one."
        by_sample = {
            sample: reduced(reducer, [values[row] for row in rows])
            for sample, rows in self._rows_of.items()
        }
        self.cells[column] = [by_sample[sample] for sample, _ in self._places]
        # The log has a reducer's name, but not settings such as the value that counts as right.
        mean = sum(by_sample.values()) / len(by_sample)
        figure = reported_mean(self._log, score, name)
        if figure is not None and math.isfinite(mean) and not math.isclose(mean, figure):
            return (
                f"{start}, which gives {mean:.6g} where the log reports {figure:.6g}, so it had "
                "settings that the log does not record."
            )
        return None
