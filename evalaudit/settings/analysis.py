"""The options that say what to work out from the data, and where to write it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from evalaudit import limits
from evalaudit.errors import InputError
from evalaudit.settings.base import (
    CHECK,
    CLUSTER,
    COMPARE,
    EVERY_COMMAND,
    GATED,
    POWER,
    SUMMARIZE,
    SWEEP,
    TO_LABEL,
    Settings,
    check_at_least,
    option,
)

Method = Literal["auto", "normal", "bootstrap", "exact"]
ComparisonRule = Literal["better", "no-worse", "no-regression"]
Correction = Literal["max-t", "holm", "bonferroni", "bh", "by"]


@dataclass(frozen=True, kw_only=True)
class Inference(Settings):
    title = "Statistics"

    confidence: float = option("float", "C", "The intervals' confidence.", default=0.95)
    method: Method = option(
        ("auto", "normal", "bootstrap", "exact"),
        "",
        "auto is calibrated; the rest match textbooks.",
        GATED,
        "auto",
    )
    resamples: int = option("int", "B", "Random draws, where a method needs them.", default=10_000)
    seed: int = option("int", "S", "The seed of random draws.", EVERY_COMMAND, 0)

    def __post_init__(self) -> None:
        if not 0.5 <= self.confidence <= 0.9999:
            raise InputError("--confidence must lie from 0.5 to 0.9999, as in 0.95 or 95%.")
        limits.RESAMPLES.check(self.resamples, "Lower --resamples.")
        check_at_least("resamples", self.resamples, 100)
        check_at_least("seed", self.seed, 0)


class Margin(NamedTuple):
    """A size in the metric's own units or, if it `is_relative`, a share of the baseline's value."""

    size: float
    is_relative: bool = False


@dataclass(frozen=True, kw_only=True)
class Gating(Settings):
    title = "Gate"

    gate: ComparisonRule | None = option(
        get_args(ComparisonRule), "", "Exit 3 if this fails, 4 if it is unclear.", (COMPARE,)
    )
    gate_at: tuple[str, ...] = option(
        "list", "X", "Pass only if the score is surely better than X.", (SUMMARIZE,)
    )
    margin: tuple[str, ...] = option(
        "list",
        "M",
        "The smallest difference that matters: 1%, 0.01 or METRIC=M.",
        (COMPARE, POWER, CLUSTER),
    )
    relative_margin: tuple[str, ...] = option(
        "list", "N%", "A margin as a share of the baseline's value: 5% or METRIC=5%.", (COMPARE,)
    )
    allow_inconclusive: bool = option("flag", "", "Exit 0 when the gate is inconclusive.", GATED)
    baseline: str | None = option(
        "text", "NAME", "The model to compare the others with.", (COMPARE, POWER, CLUSTER, SWEEP)
    )

    def __post_init__(self) -> None:
        if not self.is_set:
            self.refuse(["allow_inconclusive"], "without a gate")

    @property
    def is_set(self) -> bool:
        return bool(self.gate or self.gate_at)


@dataclass(frozen=True, kw_only=True)
class Planning(Settings):
    title = "Question"

    delta: str | None = option("text", "D", "The true difference to detect, such as 3%.", (POWER,))
    n: int | None = option("int", "N", "The number of examples.", (POWER, SWEEP, TO_LABEL))
    power: float | None = option(
        "float", "P", "The chance of detecting it (0.8 unless solved for).", (POWER,)
    )
    half_width: str | None = option("text", "H", "The wanted half-width of the interval.", (POWER,))
    accuracy: float | None = option(
        "float", "A", "The baseline's accuracy, when there is no pilot.", (POWER,)
    )
    disagreement: float | None = option(
        "float", "RATE", "The share of examples that only one model gets right.", (POWER,)
    )
    sd: float | None = option(
        "float", "SD", "The standard deviation of per-example differences.", (POWER,)
    )
    cluster_size: float | None = option("float", "SIZE", "Examples in each cluster.", (POWER,))
    icc: float | None = option("float", "R", "The correlation within clusters.", (POWER,))

    def __post_init__(self) -> None:
        check_at_least("n", self.n, 2)


@dataclass(frozen=True, kw_only=True)
class Search(Settings):
    title = "Sweep"

    correction: Correction | None = option(
        ("max-t", "holm", "bonferroni", "bh", "by"),
        "",
        "How p-values are adjusted (max-t where the data allows).",
        (SWEEP,),
    )
    holdout: Any = option(
        "table", "FILE", "The winner's predictions on data used for nothing else.", (SWEEP,)
    )


@dataclass(frozen=True, kw_only=True)
class Checking(Settings):
    title = "Checks"

    train: Any = option("table", "FILE", "The training set, with or without predictions.", (CHECK,))
    corpus: tuple[str, ...] = option(
        "list", "FILE", "Text or JSON Lines to search for test items.", (CHECK,)
    )
    target: Any = option("table", "FILE", "Predictions on unlabelled live data.", (CHECK,))
    strict: bool = option("flag", "", "Exit 3 if a check finds a problem.", (CHECK,))


@dataclass(frozen=True, kw_only=True)
class Stored(Settings):
    title = "Stored options"

    config: str | None = option(
        "text", "FILE", "A TOML file of options. Flags win over it.", EVERY_COMMAND
    )


@dataclass(frozen=True, kw_only=True)
class Outputs(Settings):
    title = "Output"

    output: tuple[str, ...] = option(
        "list",
        "FILE",
        "Also write .json, .md, .csv, .xml, .svg or .png. Repeatable.",
        EVERY_COMMAND,
    )
    flips: str | None = option(
        "text", "FILE", "Write the examples that changed, as CSV.", (COMPARE,)
    )
