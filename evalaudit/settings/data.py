"""The options that say what the input is: its sources, columns, design and scoring."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from evalaudit import limits
from evalaudit.errors import InputError, quote
from evalaudit.settings.base import (
    CHECK,
    EVERY_COMMAND,
    GATED,
    POWER,
    RANK,
    TO_LABEL,
    Settings,
    check_at_least,
    option,
)

Missing = Literal["wrong", "drop"]
MetricFunction = Callable[[Any, Any], Any]


class Condition(NamedTuple):
    """One --where: a column and its comma-separated values, to keep or else to exclude."""

    column: str
    listed: str
    excludes: bool


@dataclass(frozen=True, kw_only=True)
class Sources(Settings):
    title = "Files"

    answers: Any = option(
        "table",
        "FILE",
        "A separate key: a table, TREC qrels or reference text. Repeat it for several references.",
    )
    metadata: Any = option("table", "FILE", "More columns, joined by id or by row.", EVERY_COMMAND)
    sheet: str | None = option(
        "text", "NAME", "The worksheet, or the list in a JSON file, to read.", EVERY_COMMAND
    )
    decimal: str | None = option(
        ("point", "comma"), "", "The decimal mark, where 1.250 could be either."
    )


@dataclass(frozen=True, kw_only=True)
class Columns(Settings):
    title = "Columns (found by name unless given)"

    id: tuple[str, ...] = option(
        "list", "COL", "The example's id. Repeat it for an id in several parts.", EVERY_COMMAND
    )
    label: str | tuple[str, ...] | None = option(
        "text", "COL", "The true answer. Repeat it for several references, or a column a label."
    )
    prediction: tuple[str, ...] = option(
        "list", "COL", "The model's answer. Repeat it for a model a column."
    )
    probability: tuple[str, ...] = option(
        "list", "COL", "A probability or ranking score. Repeatable."
    )
    score: tuple[str, ...] = option("list", "COL", "A grade already given. Repeatable.")
    human: tuple[str, ...] = option(
        "list",
        "COL",
        "People's grades on some rows, which correct a judge's.",
        (*GATED, RANK, POWER),
    )
    show: tuple[str, ...] = option(
        "list", "COL", "A column that people need to see. Repeatable.", (TO_LABEL,)
    )
    model: str | None = option("text", "COL", "The model's name.", EVERY_COMMAND)
    cluster: tuple[str, ...] = option(
        "list",
        "COL",
        "Groups of related examples, such as speakers. Repeat it if nested or crossed.",
    )
    no_cluster: bool = option("flag", "", "Treat examples as independent.")
    sample: str | None = option("text", "COL", "Numbers the repeated draws of an example.")
    repeats: bool = option("flag", "", "Repeated ids are repeated draws.", EVERY_COMMAND)
    run: str | None = option("text", "COL", "The training run or seed.", EVERY_COMMAND)
    fold: str | None = option("text", "COL", "The cross-validation fold.")
    weight: str | None = option("text", "COL", "Importance weights.")
    by: str | None = option(
        "text", "COL", "Also give a result for each group.", (*GATED, RANK, CHECK)
    )
    macro: str | None = option("text", "COL", "Average over these groups with equal weight.")
    text: str | None = option("text", "COL", "The column with each example's text.", (CHECK,))
    time: str | None = option(
        "text", "COL", "Each example's date or time, or 'row' if the rows are in time order."
    )
    where: tuple[str, ...] = option(
        "list",
        "COL=A,B",
        "Keep only matching rows, or with != the others. Repeatable.",
        EVERY_COMMAND,
    )
    ignore: tuple[str, ...] = option(
        "list", "COL", "Do not use this column of the models' files.", EVERY_COMMAND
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
    title = "Data"

    missing: Missing | None = option(
        ("wrong", "drop"), "", "Score missing examples worst, or leave them out."
    )
    uneven: bool = option(
        "flag", "", "Unequal numbers of draws or runs are by design, not failures."
    )
    per_class: bool = option("flag", "", "Also give each class's precision, recall and F1.", GATED)


@dataclass(frozen=True, kw_only=True)
class Scoring(Settings):
    title = "Metric"

    metric: tuple[str | MetricFunction, ...] = option(
        "list", "NAME", "accuracy, mean, f1, auc, rmse, bleu, ndcg@10 and more. Repeatable."
    )
    positive: str | None = option(
        "text", "CLASS", "The positive class, if not 1, true, yes or positive."
    )
    threshold: float | None = option(
        "float", "T", "Predict the positive class at this probability or more."
    )
    probability_of: str | None = option(
        "text", "CLASS", "The class whose probability the column gives."
    )
    match: str | None = option(
        ("exact", "loose"), "", "Whether case and the spelling of numbers count in a label."
    )
    range: str | None = option("text", "LOW:HIGH", "The scale of the scores.")
    higher_is_better: bool = option("flag", "", "Higher scores are better.")
    lower_is_better: bool = option("flag", "", "Lower scores are better.")
    direction: tuple[str, ...] = option(
        "list", "COL=WAY", "Whether lower or higher is better in one column. Repeatable."
    )
    tokenize: str | None = option(
        "text", "NAME", "sacrebleu's tokeniser for text: 13a, zh, ja-mecab, char, none and more."
    )
    bins: int = option("int", "B", "The number of bins for ece.", default=10)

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
