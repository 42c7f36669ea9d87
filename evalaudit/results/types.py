"""What the commands return. schema.json describes the same fields as JSON."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from evalaudit.cautions import Caution
from evalaudit.results.units import Units

if TYPE_CHECKING:
    import pandas as pd

SCHEMA_VERSION = 1
FAILED, INCONCLUSIVE = 3, 4
Outcome = Literal["pass", "fail", "inconclusive"]
Status = Literal["ok", "note", "problem", "skipped"]
Figures = dict[str, Any]


# Marks a field that is left out of the JSON while it is None.
OPTIONAL = {"optional": True}


def known(number: float) -> float | None:
    return float(number) + 0.0 if math.isfinite(number) else None


@dataclass(frozen=True, kw_only=True)
class Figure:
    """An estimate with its interval. None stands for what the data cannot give."""

    metric: str
    n: int | None
    estimate: float | None
    low: float | None
    high: float | None
    se: float | None
    method: str
    naive: Figures | None = field(default=None, metadata=OPTIONAL)
    bootstrap: Figures | None = field(default=None, metadata=OPTIONAL)
    design_effect: float | None = field(default=None, metadata=OPTIONAL)
    effective_n: float | None = field(default=None, metadata=OPTIONAL)
    icc: float | None = field(default=None, metadata=OPTIONAL)
    influential: list[Figures] | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True, kw_only=True)
class Model(Figure):
    name: str
    clusters: int | None = None
    runs: int | None = None
    spread: Figures | None = field(default=None, metadata=OPTIONAL)
    across_runs: Figures | None = field(default=None, metadata=OPTIONAL)
    across_folds: Figures | None = field(default=None, metadata=OPTIONAL)
    squared_error: Figures | None = field(default=None, metadata=OPTIONAL)
    signature: str | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True, kw_only=True)
class Comparison(Figure):
    """The estimate is the candidate's value minus the baseline's."""

    baseline: str | None
    candidate: str
    p_value: float | None
    verdict: str
    fixed: int | None = None
    broken: int | None = None
    margin: float | None = field(default=None, metadata=OPTIONAL)
    p_unadjusted: float | None = field(default=None, metadata=OPTIONAL)
    adjustment: str | None = field(default=None, metadata=OPTIONAL)
    interval_adjusted: bool | None = field(default=None, metadata=OPTIONAL)
    examples_needed: int | None = field(default=None, metadata=OPTIONAL)
    first_broken: list[Figures] | None = field(default=None, metadata=OPTIONAL)


class Group(NamedTuple):
    by: str
    value: str
    models: list[Model]
    comparisons: list[Comparison]


class Gate(NamedTuple):
    """`blocks` is whether the exit status is other than 0."""

    rule: str
    margin: float | None
    threshold: float | None
    outcome: Outcome
    blocks: bool
    reasons: list[str]
    examples_needed: int | None = None
    smallest_margin: float | None = None
    unchanged: bool = False


class Power(NamedTuple):
    n: int | None
    clusters: int | None
    delta: float | None
    power: float | None
    half_width: float | None
    half_width_of: str
    margin: float | None
    solved: str | None
    disagreement: float | None
    design_effect: float | None
    table: list[Figures]
    sensitivity: list[Figures]
    curve: list[Figures]


class Winner(NamedTuple):
    name: str
    estimate: float
    corrected: float | None
    low: float | None
    high: float | None
    largest_inflation: float | None = None


class Check(NamedTuple):
    """`figures` sit beside the name in the JSON. `scores` show what the fault does to the score."""

    name: str
    status: Status
    message: str
    figures: Figures
    scores: list[Model]


@dataclass(frozen=True, kw_only=True)
class Result:
    command: str
    confidence: float
    summary: list[str]
    metrics: list[Units]
    data: Figures
    provenance: Figures
    models: list[Model] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    gate: Gate | None = None
    warnings: list[Caution] = field(default_factory=list)

    @property
    def exit_status(self) -> int:
        if self.gate is None or not self.gate.blocks:
            return 0
        return FAILED if self.gate.outcome == "fail" else INCONCLUSIVE

    def units(self, metric: str) -> Units:
        return next(units for units in self.metrics if units.name == metric)

    def to_dict(self) -> dict[str, Any]:
        """The JSON output."""
        return {"schema_version": SCHEMA_VERSION, **plain(self)}

    def to_rows(self) -> list[Figures]:
        """A flat row for each model and comparison, overall and then by group."""
        rows = []
        for group in [Group("", "", self.models, self.comparisons), *self.groups]:
            place = {"by": group.by or None, "value": group.value or None} if self.groups else {}
            rows += [{"kind": "model", **place, **flat(model)} for model in group.models]
            rows += [{"kind": "comparison", **place, **flat(pair)} for pair in group.comparisons]
        return rows

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.to_rows())


@dataclass(frozen=True, kw_only=True)
class PowerResult(Result):
    power: Power

    def to_rows(self) -> list[Figures]:
        return list(plain(self.power.table))


@dataclass(frozen=True, kw_only=True)
class SweepResult(Result):
    winner: Winner | None = None
    tied_with_best: list[str] = field(default_factory=list)
    expected_best: list[Figures] = field(default_factory=list)
    multiplicity: Figures | None = None
    holdout: Figures | None = None

    def to_rows(self) -> list[Figures]:
        winner = [] if self.winner is None else [{"kind": "winner", **flat(self.winner)}]
        return [*winner, *super().to_rows()]


@dataclass(frozen=True, kw_only=True)
class CheckResult(Result):
    checks: list[Check]
    strict: bool

    @property
    def exit_status(self) -> int:
        return FAILED if self.strict and any(c.status == "problem" for c in self.checks) else 0

    def to_rows(self) -> list[Figures]:
        return [flat(check) for check in self.checks]


def plain(value: Any) -> Any:
    """As JSON holds it, with None for any number that is not finite."""
    if isinstance(value, float):
        return known(value)
    if value is None or isinstance(value, str | int):
        return value
    if is_dataclass(value):
        pairs = [(f, getattr(value, f.name)) for f in fields(value)]
        kept = {f.name: item for f, item in pairs if item is not None or not f.metadata}
        names = {name: kept[name] for name in ("name", "baseline", "candidate") if name in kept}
        return plain(names | kept)
    if hasattr(value, "_asdict"):
        members = value._asdict()
        figures = members.pop("figures", {})
        return plain(members | figures)
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return plain(value.item())


def flat(value: Any) -> Figures:
    """Nested figures get joined names; lists are left to the JSON."""
    row: Figures = {}
    for name, item in plain(value).items():
        if isinstance(item, dict):
            row |= {f"{name}_{part}": figure for part, figure in item.items()}
        elif not isinstance(item, list):
            row[name] = item
    return row
