"""The commands as Python functions. Their keywords are the command line's flags."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeVar, cast

from evalaudit.errors import InputError
from evalaudit.keywords import respell
from evalaudit.results.types import (
    CheckResult,
    PowerResult,
    RankResult,
    Result,
    SheetResult,
    SweepResult,
)
from evalaudit.settings import OPTIONS
from evalaudit.settings.analysis import ComparisonRule, Correction, Method
from evalaudit.settings.data import MetricFunction, Missing


class _HasArray(Protocol):
    def __array__(self) -> Any: ...


class _HasArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Path = str | os.PathLike[str]
Paths = Path | Sequence[Path]
Array = _HasArray | Sequence[Any]
Table = Path | _HasArray | _HasArrowStream
Input = Table | Array | Mapping[str, Table | Array]
Column = str | Array
Class = str | int | bool
Amount = float | str
Amounts = Amount | Sequence[Amount] | Mapping[str, Amount]
Metrics = str | MetricFunction | Sequence[str | MetricFunction]
Conditions = str | Sequence[str] | Mapping[str, Any]
Directions = str | Sequence[str] | Mapping[str, Literal["lower", "higher"]]

_Function = TypeVar("_Function", bound=Callable[..., Result])
_INPUTS = (
    "An input is a path, a DataFrame, an Arrow table or an array, and a mapping gives inputs "
    "names. An array, Series or list holds predictions if `label` is given, and grades if not. "
    "Any option that names a column also takes an array."
)


def _wrapped(entries: Iterable[str]) -> str:
    indents = {"initial_indent": " " * 8, "subsequent_indent": " " * 12}
    return "\n".join(textwrap.fill(entry, 96, **cast(Any, indents)) for entry in entries)


def _documented(function: _Function) -> _Function:
    """Describe each keyword in the docstring, in the words of the command line's help."""
    command, names = function.__name__.replace("_", "-"), function.__kwdefaults__ or ()
    keywords = (f"{name}: {OPTIONS[name].described_in(command)}" for name in names)
    described = _wrapped([f"    {_INPUTS}", *keywords])
    function.__doc__ = (function.__doc__ or "").replace(
        "\n\n    Returns:", f"\n{described}\n\n    Returns:"
    )
    return function


def _execute(name: str, arguments: Mapping[str, Any]) -> Any:
    # numpy and the readers load on first use, so that importing evalaudit stays quick.
    from evalaudit.config import with_config
    from evalaudit.io.in_memory import prepared
    from evalaudit.outputs import PRINTING
    from evalaudit.running import execute

    given = {
        keyword: value
        for keyword, value in arguments.items()
        if keyword in OPTIONS and not OPTIONS[keyword].is_default(value)
    }
    try:
        # A file may say how the command line prints, which means nothing here.
        given = with_config(name.replace("_", "-"), given, [*OPTIONS.values(), *PRINTING])
        given = {keyword: value for keyword, value in given.items() if keyword in OPTIONS}
        return execute(name.replace("_", "-"), *prepared(arguments["inputs"], given))
    except InputError as error:
        respell(error, name, arguments["inputs"], given)
        raise


@_documented
def summarize(
    *inputs: Input,
    metric: Metrics | None = None,
    label: Column | None = None,
    gate_at: Amounts | None = None,
    allow_inconclusive: bool = False,
    positive: Class | None = None,
    threshold: Amount | None = None,
    probability_of: Class | None = None,
    match: Literal["exact", "loose"] | None = None,
    range: str | tuple[float, float] | None = None,
    higher_is_better: bool = False,
    lower_is_better: bool = False,
    direction: Directions | None = None,
    tokenize: str | None = None,
    bins: int = 10,
    missing: Missing | None = None,
    uneven: bool = False,
    per_class: bool = False,
    answers: Table | Sequence[Table] | None = None,
    metadata: Table | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    id: Column | None = None,
    prediction: Column | None = None,
    probability: Column | None = None,
    score: Column | None = None,
    human: Column | None = None,
    model: Column | None = None,
    cluster: Column | None = None,
    no_cluster: bool = False,
    sample: Column | None = None,
    repeats: bool = False,
    run: Column | None = None,
    fold: Column | None = None,
    weight: Column | None = None,
    by: Column | None = None,
    macro: Column | None = None,
    time: Column | None = None,
    where: Conditions | None = None,
    ignore: str | Sequence[str] | None = None,
    confidence: Amount = 0.95,
    method: Method = "auto",
    resamples: int = 10000,
    seed: int = 0,
    output: Paths | None = None,
    config: Path | None = None,
) -> Result:
    """Each model's score, with its interval.

    Args:
        *inputs: One input for each model, or one that holds several.

    Returns:
        A Result, whose `models` have each score and interval.

    Raises:
        InputError: The input is faulty, or can be read in several ways.

    Example:
        >>> result = evalaudit.summarize([1, 1, 1, 0] * 25)
        >>> model = result.models[0]
        >>> model.estimate, round(model.low, 3), round(model.high, 3)
        (0.75, 0.657, 0.825)
    """
    return cast(Result, _execute("summarize", locals()))


@_documented
def compare(
    *inputs: Input,
    metric: Metrics | None = None,
    label: Column | None = None,
    gate: ComparisonRule | None = None,
    margin: Amounts | None = None,
    relative_margin: Amounts | None = None,
    allow_inconclusive: bool = False,
    baseline: str | None = None,
    positive: Class | None = None,
    threshold: Amount | None = None,
    probability_of: Class | None = None,
    match: Literal["exact", "loose"] | None = None,
    range: str | tuple[float, float] | None = None,
    higher_is_better: bool = False,
    lower_is_better: bool = False,
    direction: Directions | None = None,
    tokenize: str | None = None,
    bins: int = 10,
    missing: Missing | None = None,
    uneven: bool = False,
    per_class: bool = False,
    answers: Table | Sequence[Table] | None = None,
    metadata: Table | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    id: Column | None = None,
    prediction: Column | None = None,
    probability: Column | None = None,
    score: Column | None = None,
    human: Column | None = None,
    model: Column | None = None,
    cluster: Column | None = None,
    no_cluster: bool = False,
    sample: Column | None = None,
    repeats: bool = False,
    run: Column | None = None,
    fold: Column | None = None,
    weight: Column | None = None,
    by: Column | None = None,
    macro: Column | None = None,
    time: Column | None = None,
    where: Conditions | None = None,
    ignore: str | Sequence[str] | None = None,
    confidence: Amount = 0.95,
    method: Method = "auto",
    resamples: int = 10000,
    seed: int = 0,
    output: Paths | None = None,
    config: Path | None = None,
    flips: Path | None = None,
) -> Result:
    """Each candidate's difference from the baseline, with its interval and a verdict.

    Args:
        *inputs: The baseline, and then each candidate.

    Returns:
        A Result, whose `comparisons` have each difference and verdict, and whose `gate` has the
        outcome of any gate.

    Raises:
        InputError: The input is faulty, or can be read in several ways.

    Example:
        >>> truth = ["cat", "dog"] * 50
        >>> old, new = truth[:70] + ["cat"] * 30, truth
        >>> result = evalaudit.compare({"old": old, "new": new}, label=truth, gate="better")
        >>> result.comparisons[0].verdict, result.gate.outcome
        ('better', 'pass')
    """
    return cast(Result, _execute("compare", locals()))


@_documented
def rank(
    *inputs: Input,
    metric: Metrics | None = None,
    label: Column | None = None,
    positive: Class | None = None,
    threshold: Amount | None = None,
    probability_of: Class | None = None,
    match: Literal["exact", "loose"] | None = None,
    range: str | tuple[float, float] | None = None,
    higher_is_better: bool = False,
    lower_is_better: bool = False,
    direction: Directions | None = None,
    tokenize: str | None = None,
    bins: int = 10,
    missing: Missing | None = None,
    uneven: bool = False,
    answers: Table | Sequence[Table] | None = None,
    metadata: Table | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    id: Column | None = None,
    prediction: Column | None = None,
    probability: Column | None = None,
    score: Column | None = None,
    human: Column | None = None,
    model: Column | None = None,
    cluster: Column | None = None,
    no_cluster: bool = False,
    sample: Column | None = None,
    repeats: bool = False,
    run: Column | None = None,
    fold: Column | None = None,
    weight: Column | None = None,
    by: Column | None = None,
    macro: Column | None = None,
    time: Column | None = None,
    where: Conditions | None = None,
    ignore: str | Sequence[str] | None = None,
    confidence: Amount = 0.95,
    resamples: int = 10000,
    seed: int = 0,
    output: Paths | None = None,
    config: Path | None = None,
) -> RankResult:
    """The models from best to worst, each with the range of ranks that it could truly have.

    Args:
        *inputs: One input for each model, or one that holds several.

    Returns:
        A RankResult, whose `models` each have `rank`, `rank_low` and `rank_high`.

    Raises:
        InputError: The input is faulty, or can be read in several ways.

    Example:
        >>> grades = {f"model {k}": [1] * k + [0] * (100 - k) for k in (50, 79, 80)}
        >>> [(m.name, m.rank_low, m.rank_high) for m in evalaudit.rank(grades).models]
        [('model 80', 1, 2), ('model 79', 1, 2), ('model 50', 3, 3)]
    """
    return cast(RankResult, _execute("rank", locals()))


@_documented
def power(
    *inputs: Input,
    metric: Metrics | None = None,
    label: Column | None = None,
    margin: Amounts | None = None,
    baseline: str | None = None,
    delta: Amount | None = None,
    n: int | None = None,
    power: Amount | None = None,
    half_width: Amount | None = None,
    accuracy: Amount | None = None,
    disagreement: Amount | None = None,
    sd: Amount | None = None,
    cluster_size: Amount | None = None,
    icc: Amount | None = None,
    positive: Class | None = None,
    threshold: Amount | None = None,
    probability_of: Class | None = None,
    match: Literal["exact", "loose"] | None = None,
    range: str | tuple[float, float] | None = None,
    higher_is_better: bool = False,
    lower_is_better: bool = False,
    direction: Directions | None = None,
    tokenize: str | None = None,
    bins: int = 10,
    missing: Missing | None = None,
    uneven: bool = False,
    answers: Table | Sequence[Table] | None = None,
    metadata: Table | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    id: Column | None = None,
    prediction: Column | None = None,
    probability: Column | None = None,
    score: Column | None = None,
    human: Column | None = None,
    model: Column | None = None,
    cluster: Column | None = None,
    no_cluster: bool = False,
    sample: Column | None = None,
    repeats: bool = False,
    run: Column | None = None,
    fold: Column | None = None,
    weight: Column | None = None,
    macro: Column | None = None,
    time: Column | None = None,
    where: Conditions | None = None,
    ignore: str | Sequence[str] | None = None,
    confidence: Amount = 0.95,
    resamples: int = 10000,
    seed: int = 0,
    output: Paths | None = None,
    config: Path | None = None,
) -> PowerResult:
    """Solve for whichever of n, delta and power is not given, for the test that compare runs.

    Args:
        *inputs: A pilot of one or two models. Without one, describe the test set in numbers.

    Returns:
        A PowerResult, whose `power` has the answer.

    Raises:
        InputError: The input is faulty, or can be read in several ways.

    Example:
        >>> evalaudit.power(accuracy=0.9, half_width="1%").power.n
        3458
    """
    return cast(PowerResult, _execute("power", locals()))


@_documented
def cluster_bootstrap(
    *inputs: Input,
    metric: Metrics | None = None,
    label: Column | None = None,
    margin: Amounts | None = None,
    baseline: str | None = None,
    positive: Class | None = None,
    threshold: Amount | None = None,
    probability_of: Class | None = None,
    match: Literal["exact", "loose"] | None = None,
    range: str | tuple[float, float] | None = None,
    higher_is_better: bool = False,
    lower_is_better: bool = False,
    direction: Directions | None = None,
    tokenize: str | None = None,
    bins: int = 10,
    missing: Missing | None = None,
    uneven: bool = False,
    answers: Table | Sequence[Table] | None = None,
    metadata: Table | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    id: Column | None = None,
    prediction: Column | None = None,
    probability: Column | None = None,
    score: Column | None = None,
    model: Column | None = None,
    cluster: Column | None = None,
    sample: Column | None = None,
    repeats: bool = False,
    run: Column | None = None,
    fold: Column | None = None,
    weight: Column | None = None,
    macro: Column | None = None,
    time: Column | None = None,
    where: Conditions | None = None,
    ignore: str | Sequence[str] | None = None,
    confidence: Amount = 0.95,
    resamples: int = 10000,
    seed: int = 0,
    output: Paths | None = None,
    config: Path | None = None,
) -> Result:
    """The naive, bootstrap and calibrated intervals side by side, for clustered examples.

    Args:
        *inputs: One input for each model, or one that holds several.

    Returns:
        A Result, whose `models` and `comparisons` also have `naive`, `bootstrap` and
        `effective_n`.

    Raises:
        InputError: The input is faulty, or can be read in several ways.

    Example:
        >>> speaker = [row // 10 for row in range(200)]
        >>> right = [int(one % 4 > 0) for one in speaker]
        >>> round(evalaudit.cluster_bootstrap(right, cluster=speaker).models[0].effective_n)
        19
    """
    return cast(Result, _execute("cluster_bootstrap", locals()))


@_documented
def sweep_correct(
    *inputs: Input,
    metric: Metrics | None = None,
    label: Column | None = None,
    baseline: str | None = None,
    n: int | None = None,
    correction: Correction | None = None,
    holdout: Table | None = None,
    positive: Class | None = None,
    threshold: Amount | None = None,
    probability_of: Class | None = None,
    match: Literal["exact", "loose"] | None = None,
    range: str | tuple[float, float] | None = None,
    higher_is_better: bool = False,
    lower_is_better: bool = False,
    direction: Directions | None = None,
    tokenize: str | None = None,
    bins: int = 10,
    missing: Missing | None = None,
    uneven: bool = False,
    answers: Table | Sequence[Table] | None = None,
    metadata: Table | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    id: Column | None = None,
    prediction: Column | None = None,
    probability: Column | None = None,
    score: Column | None = None,
    model: Column | None = None,
    cluster: Column | None = None,
    no_cluster: bool = False,
    sample: Column | None = None,
    repeats: bool = False,
    run: Column | None = None,
    fold: Column | None = None,
    weight: Column | None = None,
    macro: Column | None = None,
    time: Column | None = None,
    where: Conditions | None = None,
    ignore: str | Sequence[str] | None = None,
    confidence: Amount = 0.95,
    resamples: int = 10000,
    seed: int = 0,
    output: Paths | None = None,
    config: Path | None = None,
) -> SweepResult:
    """The winner's score corrected for having been chosen, and the configurations that tie it.

    Args:
        *inputs: One input for each configuration, a folder of them, or a table of trials.

    Returns:
        A SweepResult, with the `winner` and those `tied_with_best`.

    Raises:
        InputError: The input is faulty, or can be read in several ways.

    Example:
        >>> trials = {f"depth {k}": [1] * (80 + k) + [0] * (20 - k) for k in (1, 2, 3)}
        >>> winner = evalaudit.sweep_correct(trials).winner
        >>> winner.name, winner.corrected <= winner.estimate
        ('depth 3', True)
    """
    return cast(SweepResult, _execute("sweep_correct", locals()))


@_documented
def check(
    *inputs: Input,
    metric: Metrics | None = None,
    label: Column | None = None,
    train: Table | None = None,
    corpus: Paths | None = None,
    target: Table | None = None,
    strict: bool = False,
    positive: Class | None = None,
    threshold: Amount | None = None,
    probability_of: Class | None = None,
    match: Literal["exact", "loose"] | None = None,
    range: str | tuple[float, float] | None = None,
    higher_is_better: bool = False,
    lower_is_better: bool = False,
    direction: Directions | None = None,
    tokenize: str | None = None,
    bins: int = 10,
    missing: Missing | None = None,
    uneven: bool = False,
    answers: Table | Sequence[Table] | None = None,
    metadata: Table | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    id: Column | None = None,
    prediction: Column | None = None,
    probability: Column | None = None,
    score: Column | None = None,
    model: Column | None = None,
    cluster: Column | None = None,
    no_cluster: bool = False,
    sample: Column | None = None,
    repeats: bool = False,
    run: Column | None = None,
    fold: Column | None = None,
    weight: Column | None = None,
    by: Column | None = None,
    macro: Column | None = None,
    text: Column | None = None,
    time: Column | None = None,
    where: Conditions | None = None,
    ignore: str | Sequence[str] | None = None,
    confidence: Amount = 0.95,
    resamples: int = 10000,
    seed: int = 0,
    output: Paths | None = None,
    config: Path | None = None,
) -> CheckResult:
    """Audit a test set for leakage, contamination, duplicates, order, drift and shift.

    Args:
        *inputs: The test set, with or without predictions.

    Returns:
        A CheckResult, whose `checks` each have a status and a finding.

    Raises:
        InputError: The input is faulty, or can be read in several ways.

    Example:
        >>> result = evalaudit.check([1, 0, 1], text=["same", "same", "other"])
        >>> [check.name for check in result.checks if check.status == "problem"]
        ['duplicates']
    """
    return cast(CheckResult, _execute("check", locals()))


@_documented
def to_label(
    *inputs: Input,
    n: int | None = None,
    show: str | Sequence[str] | None = None,
    metadata: Table | None = None,
    sheet: str | None = None,
    id: Column | None = None,
    model: Column | None = None,
    repeats: bool = False,
    run: Column | None = None,
    where: Conditions | None = None,
    ignore: str | Sequence[str] | None = None,
    seed: int = 0,
    output: Paths | None = None,
    config: Path | None = None,
) -> SheetResult:
    """A sheet of answers for people to grade, drawn at random. `metadata` brings it back.

    Args:
        *inputs: One input for each model, or one that holds several.

    Returns:
        A SheetResult, whose `to_frame()` is the sheet.

    Raises:
        InputError: The input is faulty, or has no text that a person could grade.

    Example:
        >>> import pandas as pd
        >>> answers = pd.DataFrame({"id": range(50), "response": "Paris", "judge_score": 1})
        >>> list(evalaudit.to_label(answers, n=10).to_frame())
        ['label_key', 'id', 'response', 'human']
    """
    return cast(SheetResult, _execute("to_label", locals()))
