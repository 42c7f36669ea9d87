"""What the commands return. schema.json describes the same fields as JSON."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from evalaudit.cautions import Caution
from evalaudit.errors import import_extra
from evalaudit.results.changes import Changes
from evalaudit.results.details import (
    AcrossRuns,
    Adjustment,
    BootstrapInterval,
    BrokenExample,
    BudgetPoint,
    CheckName,
    CommandName,
    DataDescription,
    Figures,
    GateRule,
    HalfWidthOf,
    Holdout,
    InfluentialCluster,
    InputDigest,
    Interval,
    JudgeDifference,
    JudgeQuality,
    MeanRank,
    Multiplicity,
    Outcome,
    PositionBias,
    PowerPoint,
    PowerRow,
    Provenance,
    RelativeChange,
    RowAccount,
    Score,
    SensitivityRow,
    Solved,
    Spread,
    SquaredError,
    Status,
    TiedSet,
    Verdict,
)
from evalaudit.results.records import (
    Check,
    Comparison,
    Figure,
    Gap,
    Gate,
    Group,
    Model,
    Power,
    RankedModel,
    Rule,
    Winner,
)
from evalaudit.results.serialise import NOT_SERIALISED, OPTIONAL, flat, known, plain
from evalaudit.results.units import Units

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas as pd

__all__ = [
    "FAILED",
    "INCONCLUSIVE",
    "OPTIONAL",
    "SCHEMA_VERSION",
    "AcrossRuns",
    "Adjustment",
    "BootstrapInterval",
    "BrokenExample",
    "BudgetPoint",
    "Caution",
    "Check",
    "CheckName",
    "CheckResult",
    "CommandName",
    "Comparison",
    "DataDescription",
    "Figure",
    "Figures",
    "Gap",
    "Gate",
    "GateRule",
    "Group",
    "HalfWidthOf",
    "Holdout",
    "InfluentialCluster",
    "InputDigest",
    "Interval",
    "JudgeDifference",
    "JudgeQuality",
    "MeanRank",
    "Model",
    "Multiplicity",
    "Outcome",
    "PositionBias",
    "Power",
    "PowerPoint",
    "PowerResult",
    "PowerRow",
    "Provenance",
    "RankResult",
    "RankedModel",
    "RelativeChange",
    "Result",
    "RowAccount",
    "Rule",
    "Score",
    "SensitivityRow",
    "SheetResult",
    "Solved",
    "Spread",
    "SquaredError",
    "Status",
    "SweepResult",
    "TiedSet",
    "Units",
    "Verdict",
    "Winner",
    "flat",
    "known",
    "plain",
]

SCHEMA_VERSION = 1
FAILED, INCONCLUSIVE = 3, 4


# Each subclass needs repr=False too, or dataclass replaces the report with a dump of fields.
@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    """What a command found. It prints as its report, and shows as tables in Jupyter.

    Attributes:
        command: The command that made it.
        confidence: The level of every interval, such as 0.95.
        summary: The findings in plain sentences, with the main one first.
        metrics: Each metric's name, direction and units.
        data: How the inputs were read.
        provenance: What it takes to repeat the result.
        models: A score for each model in each metric.
        comparisons: A difference for each candidate in each metric.
        groups: The same within each group, if groups were asked for.
        gaps: How far apart each model's scores in those groups are, with the clearest gap first.
        gate: The gate's decision, if one was asked for.
        warnings: Reasons for caution, each with a stable code and a remedy.
        changes: The examples that changed, if a comparison was written as an HTML page.
    """

    command: CommandName
    confidence: float
    summary: list[str]
    metrics: list[Units]
    data: DataDescription
    provenance: Provenance
    models: list[Model] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    gaps: list[Gap] | None = field(default=None, metadata=OPTIONAL)
    gate: Gate | None = None
    warnings: list[Caution] = field(default_factory=list)
    changes: Changes | None = field(default=None, metadata=NOT_SERIALISED)

    @property
    def exit_status(self) -> int:
        """The command line's: 0, or 3 for a failed gate, or 4 for an inconclusive one."""
        if self.gate is None or not self.gate.blocks:
            return 0
        return FAILED if self.gate.outcome == "fail" else INCONCLUSIVE

    def units(self, metric: str) -> Units:
        """The direction and units of the metric with this name."""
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
        """The rows of `to_rows`, as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.to_rows())

    def plot(self) -> matplotlib.figure.Figure:
        """The plot that a .pdf, .png or .svg output holds, as a matplotlib Figure.

        A notebook shows it when it is a cell's last value. Elsewhere, call its `savefig`.
        Raises InputError if matplotlib is not installed, or if there is nothing to plot.
        """
        import_extra("matplotlib", "plot", "plot()")
        from evalaudit.render.plots import as_figure

        return as_figure(self)

    def __repr__(self) -> str:
        from evalaudit.render.terminal import plain_report

        return plain_report(self)

    def _repr_html_(self) -> str:
        from evalaudit.render.html import as_html

        return as_html(self)


@dataclass(frozen=True, kw_only=True, repr=False)
class RankResult(Result):
    """A Result whose `models` are sorted best first in each metric, each with its rank range.

    Attributes:
        tied_sets: Over data sets, the sets of models that mean rank cannot tell apart.
        position_bias: For battles that can show it. It is already out of their ratings.
    """

    # A result is frozen, so nothing puts a plain Model in the narrower list.
    models: list[RankedModel] = field(default_factory=list)  # type: ignore[assignment]
    tied_sets: list[TiedSet] = field(default_factory=list)
    position_bias: PositionBias | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class PowerResult(Result):
    """A Result whose `power` holds the size of a test set and what it can detect."""

    power: Power

    def to_rows(self) -> list[Figures]:
        return list(plain(self.power.table))


@dataclass(frozen=True, kw_only=True, repr=False)
class SheetResult(Result):
    """A Result whose `sheet` has a row for each answer that people are to grade."""

    sheet: list[dict[str, str]]

    def to_rows(self) -> list[Figures]:
        return list(self.sheet)


@dataclass(frozen=True, kw_only=True, repr=False)
class SweepResult(Result):
    """A Result for many configurations, corrected for trying them all.

    Attributes:
        winner: The best configuration, or None for a list of p-values.
        tied_with_best: The configurations that cannot be told from the best.
        expected_best: The best raw score to expect from each search budget.
        multiplicity: How many comparisons survive the correction.
        holdout: The winner's score on fresh data, if any was given.
    """

    winner: Winner | None = None
    tied_with_best: list[str] = field(default_factory=list)
    expected_best: list[BudgetPoint] = field(default_factory=list)
    multiplicity: Multiplicity | None = None
    holdout: Holdout | None = None

    def to_rows(self) -> list[Figures]:
        winner = [] if self.winner is None else [{"kind": "winner", **flat(self.winner)}]
        return [*winner, *super().to_rows()]


@dataclass(frozen=True, kw_only=True, repr=False)
class CheckResult(Result):
    """A Result with the findings of the `checks` on a test set.

    If it is `strict`, a problem makes the exit status other than 0.
    """

    checks: list[Check]
    strict: bool

    @property
    def exit_status(self) -> int:
        return FAILED if self.strict and any(c.status == "problem" for c in self.checks) else 0

    def to_rows(self) -> list[Figures]:
        return [flat(check) for check in self.checks]
