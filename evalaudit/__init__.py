"""Tells you whether a model's score, or its win over another model, is real.

Each command is a function: summarize, compare, rank, power, cluster_bootstrap, sweep_correct,
check and to_label. They take paths, DataFrames or arrays, and return a result that prints as its
report.
"""

from evalaudit.api import (
    check,
    cluster_bootstrap,
    compare,
    power,
    rank,
    summarize,
    sweep_correct,
    to_label,
)
from evalaudit.cautions import Caution
from evalaudit.errors import InputError
from evalaudit.results.types import (
    Adjustment,
    BrokenExample,
    Check,
    CheckName,
    CheckResult,
    Comparison,
    Figure,
    Gate,
    GateRule,
    Group,
    Model,
    Outcome,
    Power,
    PowerResult,
    RankedModel,
    RankResult,
    Result,
    Rule,
    SheetResult,
    Status,
    SweepResult,
    Units,
    Verdict,
    Winner,
)

__version__ = "0.2.0"
__all__ = [
    "Adjustment",
    "BrokenExample",
    "Caution",
    "Check",
    "CheckName",
    "CheckResult",
    "Comparison",
    "Figure",
    "Gate",
    "GateRule",
    "Group",
    "InputError",
    "Model",
    "Outcome",
    "Power",
    "PowerResult",
    "RankResult",
    "RankedModel",
    "Result",
    "Rule",
    "SheetResult",
    "Status",
    "SweepResult",
    "Units",
    "Verdict",
    "Winner",
    "check",
    "cluster_bootstrap",
    "compare",
    "power",
    "rank",
    "summarize",
    "sweep_correct",
    "to_label",
]
