"""One run of a command: its inputs and options, and the fields that describe them in a result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from evalaudit import __version__
from evalaudit.cautions import Caution
from evalaudit.io.reader import Files, Input, Reader
from evalaudit.options import OPTIONS, Options
from evalaudit.results.units import Units


class Described(Protocol):
    def columns(self) -> dict[str, list[str]]: ...
    def remarks(self) -> list[str]: ...


class Call:
    def __init__(self, inputs: Sequence[Input], options: Options, opened: Files) -> None:
        self.inputs, self.options = inputs, options
        self.reader = Reader(options, opened)
        self.flips: bytes | None = None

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
        options = self.options
        shown = {name: _shown(name, value) for name, value in options.given.items()}
        return {
            "command": options.command,
            "confidence": options.confidence,
            "metrics": list({own.name: own for own in units}.values()),
            "data": {"columns": columns, "notes": list(dict.fromkeys(remarks))},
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
