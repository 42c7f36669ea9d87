"""One run of a command: its inputs and settings, and the fields that describe them in a result."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol

from evalaudit import __version__
from evalaudit.cautions import Caution
from evalaudit.errors import InputError, Reading, counted
from evalaudit.io.folders import inputs_in
from evalaudit.io.ledger import Ledger
from evalaudit.io.reader import Files, Input, Reader
from evalaudit.io.table import Table
from evalaudit.reading.counts import CountTable, is_count
from evalaudit.reading.loading import Loaded
from evalaudit.reading.replicates import check_no_run_is_absent
from evalaudit.reading.selection import ColumnSelection, Needs
from evalaudit.reading.several_files import joined_by_name
from evalaudit.reading.sheets import Sheet, read_sheet
from evalaudit.results.types import Figures
from evalaudit.results.units import Units, by_name
from evalaudit.settings import OPTIONS
from evalaudit.settings.analysis import Checking, Gating, Inference, Outputs, Planning, Search
from evalaudit.settings.data import Columns, Design, Scoring, Sources


class Described(Protocol):
    def columns(self) -> dict[str, list[str]]: ...
    def remarks(self) -> list[str]: ...
    def mark_rows(self) -> None: ...


class Call:
    """Only commands see a Call. They hand on the settings that each step uses."""

    def __init__(
        self, command: str, inputs: Sequence[Input], given: Mapping[str, Any], opened: Files
    ) -> None:
        self.command, self.inputs, self._given, self._opened = command, inputs, given, opened
        self.sources, self.columns = Sources.of(given), Columns.of(given)
        self.design, self.scoring = Design.of(given), Scoring.of(given)
        self.inference, self.gating = Inference.of(given), Gating.of(given)
        self.planning, self.search = Planning.of(given), Search.of(given)
        self.checking, self.outputs = Checking.of(given), Outputs.of(given)
        if self.gating.is_set:
            self.inference.refuse(
                ["method"], "with a gate, which needs the calibrated --method auto"
            )
        self.writes_page = False
        self.presumed: Reading | None = None
        self.flips: list[Figures] | None = None
        self._reader: Reader | None = None
        self._ledgers: list[Ledger] = []

    @property
    def digests(self) -> dict[str, str | None]:
        """The SHA-256 of each file that was read."""
        return {} if self._reader is None else self._reader.digests

    @property
    def finds_grades(self) -> bool:
        """Whether the files decide what is scored, since no option does."""
        return not (self.columns.score or self.scoring.metric)

    def refuse(self, names: Sequence[str], reason: str) -> None:
        groups = (self.sources, self.columns, self.design, self.scoring, self.inference)
        for settings in (*groups, self.gating, self.planning, self.search, self.checking):
            settings.refuse(names, reason)

    def each_file(self) -> tuple[list[Input], list[str]]:
        """The inputs, with each file of an unnamed folder on its own; and remarks on the rest."""
        inputs, remarks = [], []
        for item in self.inputs:
            if item.path is None or item.name is not None or not os.path.isdir(item.path):
                inputs.append(item)
                continue
            listing = inputs_in(item.path)
            inputs += [item._replace(item=str(path), folder=item.path) for path in listing.files]
            remarks += listing.remarks
        return inputs, remarks

    @staticmethod
    def has_content(path: str) -> bool:
        return os.path.isfile(path) and os.path.getsize(path) > 0

    def read_sheet(self, given: Any) -> Sheet | None:
        return None if given is None else read_sheet(given, self.sources, self._opened)

    def load_or_count(self, needs: Needs) -> Loaded | CountTable:
        """For a command that can also work from counts such as 91/100."""
        if not any(map(is_count, self.inputs)):
            return self.load(needs)
        unused = [option.name for group in (Sources, Columns, Design) for option in group.options()]
        kept = ("metric", "higher_is_better", "lower_is_better")
        unused += [option.name for option in Scoring.options() if option.name not in kept]
        self.refuse(unused, "with counts, which have no columns")
        return CountTable(self.inputs, self.scoring)

    def load(
        self, needs: Needs, inputs: Sequence[Input] | None = None, one_metric: bool = False
    ) -> Loaded:
        """The models in the call's inputs, whose rows must then all be accounted for."""
        if not (inputs := inputs or self.inputs):
            raise InputError(f"{self.command} needs a file of predictions.")
        if any(map(is_count, inputs)):
            raise InputError(
                f"{self.command} needs files. Counts serve summarize, compare and rank."
            )
        has_key, names = self.sources.answers is not None, [one.name for one in inputs if one.name]
        joins = len(set(names)) < len(names) or any(os.path.isdir(one.path or "") for one in inputs)
        needs = needs._replace(
            pairing=needs.pairing or joins or has_key or self.sources.metadata is not None,
            answers=bool(
                has_key or self.scoring.metric or self.columns.label or self.design.per_class
            ),
        )
        sheet = self.read_sheet(self.sources.metadata)
        if sheet is not None and not (needs.judged or needs.every_column):
            raise InputError(f"{self.command} cannot use a sheet of human labels.")
        needs = needs._replace(every_column=needs.every_column or sheet is not None)
        selection = ColumnSelection(self.columns, self.sources, self.scoring, needs)
        self._reader = Reader(selection, self._opened)
        only_one = self.command if one_metric else None
        loaded = Loaded(
            inputs,
            self._reader,
            self.sources,
            self.columns,
            self.scoring,
            self.design,
            only_one,
            needs,
            sheet=sheet,
        )
        self._ledgers = [table.ledger for table in loaded.tables]
        if self.gating.is_set and not self.design.uneven:
            check_no_run_is_absent(loaded.models)
        return loaded

    def read_whole(self, loaded: Loaded) -> list[tuple[Table, Table]]:
        """Each of the models' tables beside the same table with every column."""
        needs = loaded.needs._replace(every_column=True)
        selection = ColumnSelection(self.columns, self.sources, self.scoring, needs)
        tables = Reader(selection, self._opened).read_all(self.inputs)
        return list(
            zip(loaded.tables, joined_by_name(self.inputs, tables, selection)[1], strict=False)
        )

    def fields(
        self,
        sources: Sequence[Described],
        units: Iterable[Units],
        warnings: Iterable[Caution],
        notes: Iterable[str] = (),
    ) -> dict[str, Any]:
        """The fields that every result has."""
        columns: dict[str, list[str]] = {}
        for source in sources:
            source.mark_rows()
            for role, names in source.columns().items():
                columns[role] = list(dict.fromkeys([*columns.get(role, []), *names]))
        remarks = [*(remark for source in sources for remark in source.remarks()), *notes]
        if self.presumed:
            remarks.insert(0, f"taking it that {self.presumed.meaning}")
        accounts = [ledger.close() for ledger in self._ledgers] if sources else []
        left_out = sum((Counter(account.left_out) for account in accounts), Counter[str]())
        remarks += [f"{counted(count, 'row')} left out: {why}" for why, count in left_out.items()]
        rows = [account._asdict() for account in accounts]
        return {
            "command": self.command,
            "confidence": self.inference.confidence,
            "metrics": list(by_name(units).values()),
            "data": {"columns": columns, "notes": list(dict.fromkeys(remarks)), "rows": rows},
            "warnings": list({warning.message: warning for warning in warnings}.values()),
            "provenance": {
                "version": __version__,
                "seed": self.inference.seed,
                "options": {name: _shown(name, value) for name, value in self._given.items()},
                "inputs": [{"path": p, "sha256": d} for p, d in self.digests.items()],
            },
        }


def _shown(name: str, value: Any) -> Any:
    if OPTIONS[name].kind == "table" and isinstance(value, tuple):
        return tuple(_shown(name, item) for item in value)
    if OPTIONS[name].kind == "table":
        return str(value) if isinstance(value, str | os.PathLike) else "(a table)"
    if OPTIONS[name].kind == "list":
        return tuple(
            getattr(item, "__name__", "(a function)") if callable(item) else item for item in value
        )
    return value
