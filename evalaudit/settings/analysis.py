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

    confidence: float = option("float", "C", "Set the confidence of intervals.", default=0.95)
    method: Method = option(
        ("auto", "normal", "bootstrap", "exact"),
        "",
        "Choose how intervals are made. auto keeps its stated confidence on small samples too, "
        "and the others match textbooks.",
        GATED,
        "auto",
    )
    resamples: int = option(
        "int",
        "B",
        "Use this many random draws where a method needs them.",
        default=10_000,
        idle_in=(CHECK,),
    )
    seed: int = option(
        "int",
        "S",
        "Seed those random draws.",
        EVERY_COMMAND,
        0,
        help_in={TO_LABEL: "Give another seed to draw other examples."},
        idle_in=(CHECK,),
    )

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
    title = "Comparisons and gates"

    gate: ComparisonRule | None = option(
        get_args(ComparisonRule),
        "",
        "Pass or fail a CI job. better needs a sure gain, no-worse needs any loss to be surely "
        "within the margin, and no-regression blocks only a sure loss. The exit status is 3 if "
        "the gate fails, and 4 if the data cannot tell.",
        (COMPARE,),
    )
    gate_at: tuple[str, ...] = option(
        "list",
        "X",
        "Pass a CI job only if the score is surely better than X, such as 95%. The exit status is "
        "3 if it is surely worse, and 4 if the data cannot tell.",
        (SUMMARIZE,),
    )
    margin: tuple[str, ...] = option(
        "list",
        "M",
        "Give the smallest difference that matters, such as 1% for one point of accuracy. For "
        "several metrics, repeat it as METRIC=M.",
        (COMPARE, POWER, CLUSTER),
        help_in={POWER: "Plan to show that a model is no more than this much worse, such as 1%."},
    )
    relative_margin: tuple[str, ...] = option(
        "list",
        "N%",
        "Give the margin as a share of the baseline's score, such as 5% or cost=5%.",
        (COMPARE,),
    )
    allow_inconclusive: bool = option(
        "flag", "", "Exit with status 0 if the data cannot settle the gate.", GATED
    )
    baseline: str | None = option(
        "text",
        "NAME",
        "Compare the others with this model, and not the first.",
        (COMPARE, POWER, CLUSTER, SWEEP),
        help_in={SWEEP: "Compare the others with this configuration, and not with the winner."},
    )

    def __post_init__(self) -> None:
        if not self.is_set:
            self.refuse(["allow_inconclusive"], "without a gate")

    @property
    def is_set(self) -> bool:
        return bool(self.gate or self.gate_at)


@dataclass(frozen=True, kw_only=True)
class Planning(Settings):
    title = "Planning"

    delta: str | None = option(
        "text", "D", "Give the true difference that you want to detect, such as 3%.", (POWER,)
    )
    n: int | None = option(
        "int",
        "N",
        "Give the number of examples, to learn what they can detect.",
        (POWER, SWEEP, TO_LABEL),
        help_in={
            SWEEP: "Give the size of the test set, if your table has only one score for each "
            "trial.",
            TO_LABEL: "Draw this many examples. The default is 100.",
        },
    )
    power: float | None = option(
        "float", "P", "Set how often the difference must be detected. The default is 80%.", (POWER,)
    )
    half_width: str | None = option(
        "text", "H", "Plan for an interval that reaches this far each way, such as 1%.", (POWER,)
    )
    accuracy: float | None = option(
        "float", "A", "Give the baseline's accuracy, such as 80%.", (POWER,)
    )
    disagreement: float | None = option(
        "float",
        "RATE",
        "Give the share of examples that just one of the two models gets right.",
        (POWER,),
    )
    sd: float | None = option(
        "float",
        "SD",
        "For a mean score, give the standard deviation of the differences between the two models.",
        (POWER,),
    )
    cluster_size: float | None = option(
        "float", "SIZE", "If examples come in groups, give the size of a group.", (POWER,)
    )
    icc: float | None = option(
        "float", "R", "Give the correlation between the examples of a group.", (POWER,)
    )

    def __post_init__(self) -> None:
        check_at_least("n", self.n, 2)


@dataclass(frozen=True, kw_only=True)
class Search(Settings):
    title = "Sweep"

    correction: Correction | None = option(
        ("max-t", "holm", "bonferroni", "bh", "by"),
        "",
        "Choose how p-values allow for the many comparisons. The default is max-t, or holm for a "
        "table of p-values.",
        (SWEEP,),
    )
    holdout: Any = option(
        "table",
        "FILE",
        "Also score the winner's predictions on fresh data, which the search never saw.",
        (SWEEP,),
    )


@dataclass(frozen=True, kw_only=True)
class Checking(Settings):
    title = "Checks"

    train: Any = option(
        "table",
        "FILE",
        "Look for test examples in this training set. If it has predictions, also measure "
        "overfitting.",
        (CHECK,),
    )
    corpus: tuple[str, ...] = option(
        "list",
        "FILE",
        "Look for test examples in this text, JSON Lines or folder. You can repeat it.",
        (CHECK,),
    )
    target: Any = option(
        "table",
        "FILE",
        "See whether live data is like the test set, from the predictions on it. It needs no "
        "labels.",
        (CHECK,),
    )
    strict: bool = option("flag", "", "Exit with status 3 if a check finds a problem.", (CHECK,))


@dataclass(frozen=True, kw_only=True)
class Stored(Settings):
    title = "Stored options"

    config: str | None = option(
        "text",
        "FILE",
        "Read options from this TOML file. Those that you give here override it.",
        EVERY_COMMAND,
    )


@dataclass(frozen=True, kw_only=True)
class Outputs(Settings):
    title = "Output"

    output: tuple[str, ...] = option(
        "list",
        "FILE",
        "Also write the report to this file, in the format that its ending names. "
        "You can repeat it.",
        EVERY_COMMAND,
        help_in={TO_LABEL: "Write the sheet to this file, or add to the sheet that is there."},
    )
    flips: str | None = option(
        "text", "FILE", "Write the examples that changed to this CSV file.", (COMPARE,)
    )
