"""The options that say what the input is: its sources, columns, design and scoring."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from evalaudit import limits
from evalaudit.errors import InputError, quote
from evalaudit.settings.base import (
    CHECK,
    CLUSTER,
    COMMANDS,
    COMPARE,
    EVERY_COMMAND,
    GATED,
    JUDGED,
    POWER,
    RANK,
    SWEEP,
    TO_LABEL,
    Settings,
    check_at_least,
    option,
)

Missing = Literal["wrong", "drop"]
MetricFunction = Callable[[Any, Any], Any]

_METRICS = (
    "Choose the metric, such as accuracy, mean, f1, auc, rmse, bleu or ndcg@10. Without it, the "
    "columns decide."
)


class Condition(NamedTuple):
    """One --where: a column and its comma-separated values, to keep or else to exclude."""

    column: str
    listed: str
    excludes: bool


@dataclass(frozen=True, kw_only=True)
class Sources(Settings):
    title = "Reading files"

    answers: Any = option(
        "table",
        "FILE",
        "Read the true answers from this table, TREC qrels file or text. Repeat it for several "
        "references.",
    )
    metadata: Any = option(
        "table",
        "FILE",
        "Add this file's columns, matched by id or by row.",
        EVERY_COMMAND,
        help_in=dict.fromkeys(
            (*JUDGED, TO_LABEL),
            "Add this file's columns, matched by id or by row. It can also be a filled-in sheet "
            "from to-label.",
        ),
    )
    sheet: str | None = option(
        "text", "NAME", "Read this worksheet, or this list in a JSON file.", EVERY_COMMAND
    )
    decimal: str | None = option(
        ("point", "comma"),
        "",
        "Say which is the decimal mark, where 1.250 could be read both ways.",
    )


@dataclass(frozen=True, kw_only=True)
class Columns(Settings):
    title = "Columns (those with usual names are found without these options)"

    id: tuple[str, ...] = option(
        "list",
        "COL",
        "Name the examples' ids. Repeat it for an id in several parts.",
        EVERY_COMMAND,
    )
    label: str | tuple[str, ...] | None = option(
        "text",
        "COL",
        "Name the true answers. Repeat it if there are several references, or each label has a "
        "column.",
    )
    prediction: tuple[str, ...] = option(
        "list", "COL", "Name the model's answers. Repeat it if each model has a column."
    )
    probability: tuple[str, ...] = option(
        "list", "COL", "Name the model's probabilities or ranking scores. You can repeat it."
    )
    score: tuple[str, ...] = option(
        "list", "COL", "Name the grades that the answers already have. You can repeat it."
    )
    human: tuple[str, ...] = option(
        "list",
        "COL",
        "Name people's grades of some rows, to correct a judge's grades with them.",
        JUDGED,
    )
    show: tuple[str, ...] = option(
        "list",
        "COL",
        "Show people this column, in place of the usual ones. Repeat it for each.",
        (TO_LABEL,),
    )
    model: str | None = option(
        "text", "COL", "Name the column that says whose answer a row is.", EVERY_COMMAND
    )
    cluster: tuple[str, ...] = option(
        "list",
        "COL",
        "Name groups of related examples, such as speakers. Repeat it for several groupings.",
    )
    no_cluster: bool = option(
        "flag",
        "",
        "Treat examples as independent, even if a column seems to group or date them.",
        tuple(one for one in COMMANDS if one != CLUSTER),
    )
    sample: str | None = option(
        "text", "COL", "Name the column that numbers a model's several answers to one example."
    )
    repeats: bool = option(
        "flag", "", "Take rows with one id as several answers to one example.", EVERY_COMMAND
    )
    run: str | None = option(
        "text", "COL", "Name the column of training runs or seeds.", EVERY_COMMAND
    )
    fold: str | None = option("text", "COL", "Name the column of cross-validation folds.")
    weight: str | None = option("text", "COL", "Weight each example by this column.")
    by: str | None = option(
        "text",
        "COL",
        "Also give a result for each group in this column.",
        (*GATED, RANK, CHECK),
        help_in={
            COMPARE: "Also give a result for each group in this column. A no-regression gate then "
            "checks the groups too, and needs more proof of an overall drop.",
            RANK: "Also give a score for each group in this column, such as each benchmark.",
            CHECK: "Compare the mix of these groups in the test set and in the live data.",
        },
    )
    macro: str | None = option("text", "COL", "Give each group in this column an equal weight.")
    text: str | None = option(
        "text", "COL", "Name the column that has each example's text.", (CHECK,)
    )
    time: str | None = option(
        "text",
        "COL",
        "Name the column of dates or times, or give 'row' if the rows are in time order.",
        help_in={
            CHECK: "Look for drift along this column of dates or times. Give 'row' if the rows "
            "are in time order."
        },
    )
    where: tuple[str, ...] = option(
        "list",
        "COL=A,B",
        "Keep the rows that have these values, or with COL!=A,B the others. You can repeat it.",
        EVERY_COMMAND,
    )
    ignore: tuple[str, ...] = option(
        "list", "COL", "Do not use this column. You can repeat it.", EVERY_COMMAND
    )

    def __post_init__(self) -> None:
        if self.no_cluster:
            self.refuse(["cluster"], "with --no-cluster")
        for condition in self.where:
            if "=" not in condition:
                raise InputError(f"--where {quote(condition)} needs the form COL=A or COL=A,B.")

    @property
    def labels(self) -> tuple[str, ...]:
        return (self.label,) if isinstance(self.label, str) else self.label or ()

    @property
    def conditions(self) -> list[Condition]:
        parts = (condition.partition("=") for condition in self.where)
        return [
            Condition(column.removesuffix("!").strip(), listed, column.endswith("!"))
            for column, _, listed in parts
        ]

    def without(self, names: Iterable[str]) -> Columns:
        """As if these options of one column had not been given."""
        unset: dict[str, Any] = dict.fromkeys(names)
        return replace(self, **unset)

    def with_only(self, name: str, column: str) -> Columns:
        """With a repeatable option given just once."""
        return replace(self, **dict[str, Any]({name: (column,)}))

    @property
    def named(self) -> list[str]:
        """Every column that is named for a use."""
        single = [*self.labels, self.model, self.sample, self.run, self.fold]
        single += [self.weight, self.by, self.macro, self.text, self.time]
        several = [
            *self.id,
            *self.prediction,
            *self.probability,
            *self.score,
            *self.human,
            *self.show,
            *self.cluster,
        ]
        return [*filter(None, single), *several, *(one.column for one in self.conditions)]


@dataclass(frozen=True, kw_only=True)
class Design(Settings):
    title = "Missing data"

    missing: Missing | None = option(
        ("wrong", "drop"),
        "",
        "Give missing answers the worst score, or leave those examples out for every model.",
    )
    uneven: bool = option(
        "flag",
        "",
        "Say that unequal numbers of answers or runs are intended, and are not failures.",
    )
    per_class: bool = option("flag", "", "Also give each class's precision, recall and F1.", GATED)


@dataclass(frozen=True, kw_only=True)
class Scoring(Settings):
    title = "Metric"

    metric: tuple[str | MetricFunction, ...] = option(
        "list",
        "NAME",
        f"{_METRICS} You can repeat it.",
        help_in=dict.fromkeys((POWER, SWEEP, CHECK), _METRICS),
    )
    positive: str | None = option(
        "text", "CLASS", "Name the positive class, if it is not 1, true, yes or positive."
    )
    threshold: float | None = option(
        "float", "T", "Predict the positive class at this probability or more."
    )
    probability_of: str | None = option(
        "text", "CLASS", "Say which class the probabilities are for, if it is not the positive one."
    )
    match: str | None = option(
        ("exact", "loose"),
        "",
        "Match answers to labels as they are written, or whatever their case and the spelling of "
        "numbers.",
    )
    range: str | None = option(
        "text", "LOW:HIGH", "Give the lowest and highest possible score, as in 1:5."
    )
    higher_is_better: bool = option("flag", "", "Say that higher scores are better.")
    lower_is_better: bool = option("flag", "", "Say that lower scores are better.")
    direction: tuple[str, ...] = option(
        "list",
        "COL=WAY",
        "Say which way is better for one column, as in cost=lower. You can repeat it.",
    )
    tokenize: str | None = option(
        "text",
        "NAME",
        "Cut text into words with this tokeniser of sacrebleu's, such as 13a, zh, char or none.",
    )
    bins: int = option("int", "B", "Use this many bins for the calibration error, ece.", default=10)

    def __post_init__(self) -> None:
        if self.lower_is_better:
            self.refuse(["higher_is_better"], "with --lower-is-better")
        check_at_least("bins", self.bins, 1)
        limits.GROUPS.check(self.bins, "Lower --bins.")
        for given in self.direction:
            column, _, way = given.rpartition("=")
            if not column or way not in ("lower", "higher"):
                raise InputError(
                    f"--direction {quote(given)} needs the form COL=lower or COL=higher."
                )
        if len(self.directions) < len(set(self.direction)):
            raise InputError("--direction is given both ways for one column. Keep one.")

    @property
    def directions(self) -> dict[str, bool]:
        """For each column that is named, whether higher is better."""
        parts = (given.rpartition("=") for given in self.direction)
        return {column: way == "higher" for column, _, way in parts}

    @property
    def stated_direction(self) -> bool | None:
        """Whether higher is better, where a flag says so for every score."""
        return self.higher_is_better if self.higher_is_better or self.lower_is_better else None

    @property
    def metrics(self) -> list[str | MetricFunction]:
        """With each comma-separated name on its own."""
        parts = ([one] if callable(one) else one.split(",") for one in self.metric)
        return [one for part in parts for one in part]
