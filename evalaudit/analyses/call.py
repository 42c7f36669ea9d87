"""One run of a command: its inputs and options, and the fields that describe them in a result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from evalaudit import __version__
from evalaudit.cautions import Caution
from evalaudit.errors import counted
from evalaudit.io.ledger import Ledger
from evalaudit.io.reader import Files, Input, Reader
from evalaudit.options import OPTIONS, Options
from evalaudit.reading.loading import Loaded
from evalaudit.reading.selection import Selection
from evalaudit.results.units import Units


class Described(Protocol):
    def columns(self) -> dict[str, list[str]]: ...
    def remarks(self) -> list[str]: ...
    def mark_rows(self) -> None: ...


class Call:
    def __init__(self, inputs: Sequence[Input], options: Options, opened: Files) -> None:
        self.inputs, self.options = inputs, options
        self.reader = Reader(options, Selection.of(options, inputs), opened)
        self._ledgers: list[Ledger] = []
        self.flips: bytes | None = None

    def load(self, inputs: Sequence[Input] | None = None) -> Loaded:
        """The models in the call's inputs, whose rows must then all be accounted for."""
        loaded = Loaded(inputs or self.inputs, self.options, self.reader)
        self._ledgers = [table.ledger for table in loaded.tables]
        return loaded

    def fields(
        self,
        studies: Sequence[Described],
        units: Iterable[Units],
        warnings: Iterable[Caution],
        notes: Iterable[str] = (),
    ) -> dict[str, Any]:
        """The fields that every result has."""
        columns: dict[str, list[str]] = {}
        for study in studies:
            for role, names in study.columns().items():
                columns[role] = list(dict.fromkeys([*columns.get(role, []), *names]))
        remarks = [*(remark for study in studies for remark in study.remarks()), *notes]
        for study in studies:
            study.mark_rows()
        accounts = [ledger.close() for ledger in self._ledgers] if studies else []
        left_out = sum((Counter(account.left_out) for account in accounts), Counter[str]())
        remarks += [f"{counted(count, 'row')} left out: {why}" for why, count in left_out.items()]
        options = self.options
        shown = {name: _shown(name, value) for name, value in options.given.items()}
        return {
            "command": options.command,
            "confidence": options.confidence,
            "metrics": list({own.name: own for own in units}.values()),
            "data": {"columns": columns, "notes": list(dict.fromkeys(remarks)), "rows": accounts},
            "warnings": list({warning.message: warning for warning in warnings}.values()),
            "provenance": {
                "version": __version__,
                "seed": options.seed,
                "options": {name: v for name, v in shown.items() if v != OPTIONS[name].default},
                "inputs": [{"path": p, "sha256": d} for p, d in self.reader.digests.items()],
            },
        }


def _shown(name: str, value: Any) -> Any:
    if OPTIONS[name].kind != "table":
        return value
    return str(value) if isinstance(value, str) or hasattr(value, "__fspath__") else "(a table)"
