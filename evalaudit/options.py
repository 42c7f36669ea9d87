"""Every option, declared once for both the command line and the Python API."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from evalaudit import limits
from evalaudit.errors import InputError, quote, texts

SUMMARIZE, COMPARE, POWER = "summarize", "compare", "power"
CLUSTER, SWEEP, CHECK = "cluster-bootstrap", "sweep-correct", "check"
COMMANDS = (SUMMARIZE, COMPARE, POWER, CLUSTER, SWEEP, CHECK)
GATED = (SUMMARIZE, COMPARE)


class Option(NamedTuple):
    """`kind` is flag, text, table, int, float, list, or a tuple of choices."""

    name: str
    kind: str | tuple[str, ...]
    metavar: str
    help: str
    commands: tuple[str, ...] = COMMANDS
    default: Any = None

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")


# fmt: off
PANELS: dict[str, list[Option]] = {
    "Gate": [
        Option("gate", ("better", "no-worse"), "", "Exit 3 if this fails, 4 if it is unclear.", (COMPARE,)),
        Option("gate_at", "list", "X", "Pass only if the score is surely better than X.", (SUMMARIZE,)),
        Option("margin", "list", "M", "The smallest difference that matters: 1%, 0.01 or METRIC=M.", (COMPARE, POWER, CLUSTER)),
        Option("allow_inconclusive", "flag", "", "Exit 0 when the gate is inconclusive.", GATED),
        Option("baseline", "text", "NAME", "The model to compare the others with.", (COMPARE, POWER, CLUSTER, SWEEP)),
    ],
    "Question": [
        Option("delta", "text", "D", "The true difference to detect, such as 3%.", (POWER,)),
        Option("n", "int", "N", "The number of examples.", (POWER, SWEEP)),
        Option("power", "float", "P", "The chance of detecting it (0.8 unless solved for).", (POWER,)),
        Option("half_width", "text", "H", "The wanted half-width of the interval.", (POWER,)),
        Option("accuracy", "float", "A", "The baseline's accuracy, when there is no pilot.", (POWER,)),
        Option("disagreement", "float", "RATE", "The share of examples that only one model gets right.", (POWER,)),
        Option("sd", "float", "SD", "The standard deviation of per-example differences.", (POWER,)),
        Option("cluster_size", "float", "SIZE", "Examples in each cluster.", (POWER,)),
        Option("icc", "float", "R", "The correlation within clusters.", (POWER,)),
        Option("correction", ("max-t", "holm", "bonferroni", "bh", "by"), "", "How p-values are adjusted (max-t where the data allows).", (SWEEP,)),
        Option("holdout", "table", "FILE", "The winner's predictions on data used for nothing else.", (SWEEP,)),
    ],
    "Checks": [
        Option("train", "table", "FILE", "The training set, with or without predictions.", (CHECK,)),
        Option("corpus", "list", "FILE", "Text or JSON Lines to search for test items.", (CHECK,)),
        Option("text", "text", "COL", "The column with each example's text.", (CHECK,)),
        Option("target", "table", "FILE", "Predictions on unlabelled live data.", (CHECK,)),
        Option("time", "text", "COL", "The column with each example's date or time.", (CHECK,)),
        Option("strict", "flag", "", "Exit 3 if a check finds a problem.", (CHECK,)),
    ],
    "Metric": [
        Option("metric", "list", "NAME", "accuracy, mean, f1, auc, rmse, bleu, ndcg@10 and more. Repeatable."),
        Option("positive", "text", "CLASS", "The positive class, if not 1, true, yes or positive."),
        Option("threshold", "float", "T", "Predict the positive class at this probability or more."),
        Option("range", "text", "LOW:HIGH", "The scale of the scores."),
        Option("higher_is_better", "flag", "", "Higher scores are better."),
        Option("lower_is_better", "flag", "", "Lower scores are better."),
        Option("direction", "list", "COL=WAY", "Whether lower or higher is better in one column. Repeatable."),
        Option("match", ("exact", "loose"), "", "Whether case and the spelling of numbers count in a label."),
        Option("probability_of", "text", "CLASS", "The class whose probability the column gives."),
        Option("bins", "int", "B", "The number of bins for ece.", default=10),
    ],
    "Data": [
        Option("answers", "table", "FILE", "A separate key: a table, TREC qrels or reference text."),
        Option("metadata", "table", "FILE", "More columns, joined by id or by row."),
        Option("where", "list", "COL=A,B", "Keep only matching rows, or with != the others. Repeatable."),
        Option("missing", ("wrong", "drop"), "", "Score missing examples worst, or leave them out."),
        Option("by", "text", "COL", "Also give a result for each group.", (*GATED, CHECK)),
        Option("per_class", "flag", "", "Also give each class's precision, recall and F1.", GATED),
        Option("macro", "text", "COL", "Average over these groups with equal weight."),
        Option("decimal", ("point", "comma"), "", "The decimal mark, where 1.250 could be either."),
        Option("sheet", "text", "NAME", "The worksheet to read."),
    ],
    "Columns (found by name unless given)": [
        Option("id", "list", "COL", "The example's id. Repeat it for an id in several parts."),
        Option("label", "text", "COL", "The true answer."),
        Option("prediction", "list", "COL", "The model's answer. Repeat it for a model a column."),
        Option("probability", "list", "COL", "A probability or ranking score. Repeatable."),
        Option("score", "list", "COL", "A grade already given. Repeatable."),
        Option("model", "text", "COL", "The model's name."),
        Option("cluster", "text", "COL", "Groups of related examples, such as speakers."),
        Option("no_cluster", "flag", "", "Treat examples as independent."),
        Option("sample", "text", "COL", "Numbers the repeated draws of an example."),
        Option("repeats", "flag", "", "Repeated ids are repeated draws."),
        Option("uneven", "flag", "", "Unequal numbers of draws or runs are by design, not failures."),
        Option("run", "text", "COL", "The training run or seed."),
        Option("fold", "text", "COL", "The cross-validation fold."),
        Option("weight", "text", "COL", "Importance weights."),
        Option("ignore", "list", "COL", "Do not use this column of the models' files."),
    ],
    "Statistics": [
        Option("confidence", "float", "C", "The intervals' confidence.", default=0.95),
        Option("method", ("auto", "normal", "bootstrap", "exact"), "", "auto is calibrated; the rest match textbooks.", GATED, "auto"),
        Option("resamples", "int", "B", "Random draws, where a method needs them.", default=10_000),
        Option("seed", "int", "S", "The seed of those draws.", default=0),
    ],
    "Output": [
        Option("output", "list", "FILE", "Also write .json, .md, .csv, .svg or .png. Repeatable."),
        Option("flips", "text", "FILE", "Write the examples that changed, as CSV.", (COMPARE,)),
    ],
}
# fmt: on
OPTIONS = {option.name: option for panel in PANELS.values() for option in panel}


class Condition(NamedTuple):
    """One --where: a column and its comma-separated values, to keep or else to exclude."""

    column: str
    listed: str
    excludes: bool


class Options:
    """One call's options, checked. An option that was not given holds its default."""

    def __init__(self, command: str, given: Mapping[str, Any]) -> None:
        self.command = command
        self.given: dict[str, Any] = {}
        for name, value in given.items():
            option = OPTIONS.get(name)
            if option is None or command not in option.commands:
                raise InputError(f"{command} has no option {quote(name)}. See docs/commands.md.")
            if value is not None and (value := _convert(option, value)) is not None:
                self.given[name] = value
        self._check()

    def __getattr__(self, name: str) -> Any:
        if name not in OPTIONS:
            raise AttributeError(name)
        option = OPTIONS[name]
        return self.given.get(name, () if option.kind == "list" else option.default)

    def but(self, **changes: Any) -> Options:
        merged = {**self.given, **changes}
        return Options(self.command, {name: v for name, v in merged.items() if v is not None})

    def refuse(self, names: Sequence[str], reason: str) -> None:
        for name in names:
            default = OPTIONS[name].default
            if name in self.given and (default is None or self.given[name] != default):
                raise InputError(f"{OPTIONS[name].flag} cannot be used {reason}.")

    def conditions(self) -> Iterator[Condition]:
        for condition in self.where:
            column, equals, listed = condition.partition("=")
            if not equals:
                raise InputError(f"--where {quote(condition)} needs the form COL=A or COL=A,B.")
            yield Condition(column.removesuffix("!").strip(), listed, column.endswith("!"))

    def directions(self) -> Iterator[tuple[str, bool]]:
        """Each --direction as a column, and whether higher is better there."""
        for given in self.direction:
            column, _, way = given.rpartition("=")
            if not column or way not in ("lower", "higher"):
                raise InputError(
                    f"--direction {quote(given)} needs the form COL=lower or COL=higher."
                )
            yield column, way == "higher"

    def _check(self) -> None:
        for name, other in (
            ("higher_is_better", "lower_is_better"),
            ("cluster", "no_cluster"),
            ("by", "per_class"),
        ):
            if other in self.given:
                self.refuse([name], f"with {OPTIONS[other].flag}")
        if len({column for column, _ in self.directions()}) < len(set(self.direction)):
            raise InputError("--direction is given both ways for one column. Keep one.")
        if not 0.5 <= self.confidence <= 0.9999:
            raise InputError("--confidence must lie from 0.5 to 0.9999, as in 0.95 or 95%.")
        limits.RESAMPLES.check(self.resamples, "Lower --resamples.")
        for name, least in (("resamples", 100), ("seed", 0), ("bins", 1), ("n", 2)):
            if self.given.get(name, least) < least:
                raise InputError(f"{OPTIONS[name].flag} must be {least} or more.")
        limits.GROUPS.check(self.bins, "Lower --bins.")
        if self.gate or self.gate_at:
            self.refuse(["method"], "with a gate, which needs the calibrated --method auto")
        else:
            self.refuse(["allow_inconclusive"], "without a gate")


def parse_number(text: object, flag: str) -> float:
    """A finite number, which may be written as a percentage."""
    written = str(text).strip()
    try:
        number = float(written.removesuffix("%")) / (100 if written.endswith("%") else 1)
    except ValueError:
        number = math.nan
    if not abs(number) < 1e100:
        raise InputError(f"{flag} needs a number, such as 0.01 or 1%, not {quote(text)}.")
    return number


def _convert(option: Option, value: Any) -> Any:
    """The value in its one internal form, or None for 'not given'."""
    if option.kind == "flag":
        if value not in (True, False):
            raise InputError(f"{option.name} takes True or False, not {value!r}.")
        return bool(value) or None
    if option.kind == "table":
        return value
    if option.kind == "list":
        return tuple(texts(value)) or None
    if len(texts(value)) != 1 and option.name != "range":
        raise InputError(f"{option.flag} takes one value, and was given {len(value)}. Keep one.")
    if option.kind in ("int", "float"):
        number = parse_number(value, option.flag)
        if option.kind == "int" and not number.is_integer():
            raise InputError(f"{option.flag} needs a whole number, not {quote(value)}.")
        return int(number) if option.kind == "int" else number
    text = ":".join(texts(value))
    if isinstance(option.kind, tuple) and text not in option.kind:
        raise InputError(f"{option.flag} takes {', '.join(option.kind)}; not {quote(text)}.")
    return text
