"""The closed sets of words in a result, and the shapes of its dictionaries.

None stands for a number that the data cannot give.
"""

from typing import Any, Literal, NotRequired, TypedDict

CommandName = Literal[
    "summarize",
    "compare",
    "rank",
    "power",
    "cluster-bootstrap",
    "sweep-correct",
    "check",
    "to-label",
]
# A metric with no direction is "higher" or "lower". A bare p-value is "significant".
Verdict = Literal["better", "worse", "higher", "lower", "equivalent", "inconclusive", "significant"]
# How a family of comparisons was corrected for their number.
Adjustment = Literal["max-t", "sidak", "holm", "bonferroni", "bh", "by"]
# "at" holds each score against a threshold. The others hold a difference against a margin.
GateRule = Literal["better", "no-worse", "no-regression", "at"]
Outcome = Literal["pass", "fail", "inconclusive"]
Solved = Literal["n", "delta", "power"]
HalfWidthOf = Literal["score", "difference"]
CheckName = Literal[
    "leakage",
    "contamination",
    "duplicates",
    "row-order",
    "overfitting",
    "drift",
    "label-shift",
    "covariate-shift",
]
Status = Literal["ok", "note", "problem", "skipped"]
# For the few places whose keys vary: a flat row, or one check's own numbers.
Figures = dict[str, Any]


class RowAccount(TypedDict):
    """What became of the rows of one `input`.

    `left_out` counts rows by reason. With the `scored` rows, they add up to those `read`.
    """

    input: str
    read: int
    scored: int
    left_out: dict[str, int]


class DataDescription(TypedDict):
    """How the inputs were read.

    `columns` maps each role, such as "label", to the columns that filled it. `notes` are the
    choices made on the way, in words. `rows` accounts for each input's rows.
    """

    columns: dict[str, list[str]]
    notes: list[str]
    rows: list[RowAccount]


class InputDigest(TypedDict):
    """An input's `path`, and the `sha256` of its content where one was taken."""

    path: str
    sha256: str | None


class Provenance(TypedDict):
    """What it takes to repeat a result.

    That is evalaudit's `version`, the random `seed`, the `options` that differ from their
    defaults, and the `inputs`.
    """

    version: str
    seed: int
    options: dict[str, Any]
    inputs: list[InputDigest]


class Interval(TypedDict):
    """The `low` and `high` ends of an interval."""

    low: float | None
    high: float | None


class RelativeChange(Interval):
    """A difference as a share of the baseline's value: its `estimate`, from `low` to `high`."""

    estimate: float | None


class PositionBias(Interval):
    """What being shown first is worth, in rating points: its `estimate`, from `low` to `high`."""

    estimate: float


class BootstrapInterval(Interval):
    """A percentile interval from `low` to `high`. `se` is the resamples' standard deviation."""

    se: float | None


class InfluentialCluster(TypedDict):
    """A `cluster` of `n` examples, and the `shift` in the estimate when it is left out."""

    cluster: str
    n: int
    shift: float


class Spread(TypedDict):
    """The examples' own scores: their `median`, standard deviation `sd`, `min` and `max`."""

    median: float
    sd: float | None
    min: float
    max: float


class AcrossRuns(TypedDict):
    """The scores of runs or folds: their `mean`, standard deviation `sd`, `worst` and `best`."""

    mean: float | None
    sd: float | None
    worst: float | None
    best: float | None


class SquaredError(TypedDict):
    """The mean squared error, `mse`, in two parts.

    `run_variance` comes from the runs' disagreement, and `bias2_plus_noise` is the rest.
    """

    mse: float
    run_variance: float
    bias2_plus_noise: float


class JudgeQuality(TypedDict):
    """The judge's own `estimate`, from `low` to `high`, and how it does on the `labelled` rows.

    `agreement` is how often it gives people's grade, and `kappa` is Cohen's. `false_passes` is the
    share of people's fails that it passes, and `false_fails` the reverse. Their intervals are
    `agreement_low` to `agreement_high`, `kappa_low` to `kappa_high`, `false_passes_low` to
    `false_passes_high` and `false_fails_low` to `false_fails_high`. The corrected score is `worth`
    so many labels with no judge. The judge `adds_nothing` if that is hardly more than there are.
    """

    estimate: float | None
    low: float | None
    high: float | None
    labelled: int
    agreement: float | None
    agreement_low: float | None
    agreement_high: float | None
    kappa: float | None
    kappa_low: float | None
    kappa_high: float | None
    false_passes: float | None
    false_passes_low: float | None
    false_passes_high: float | None
    false_fails: float | None
    false_fails_low: float | None
    false_fails_high: float | None
    worth: int | None
    adds_nothing: bool


class JudgeDifference(TypedDict):
    """The difference that the judge alone finds: its `estimate`, from `low` to `high`.

    `favour` is how far that exceeds what people would find, from `favour_low` to `favour_high`.
    """

    estimate: float | None
    low: float | None
    high: float | None
    favour: float | None
    favour_low: float | None
    favour_high: float | None


class BrokenExample(TypedDict):
    """An example, by `id`, whose `candidate_score` is worse than its `baseline_score`.

    The `label`, `baseline_answer` and `candidate_answer` are there if predictions were scored.
    Where the baseline had several tries, `kind` is "newly broken" or "flaky".
    """

    id: str
    baseline_score: float
    candidate_score: float
    label: NotRequired[str]
    baseline_answer: NotRequired[str]
    candidate_answer: NotRequired[str]
    kind: NotRequired[str]


class PowerRow(TypedDict):
    """What `n` examples, in that many `clusters`, can do.

    `half_width` is how far the interval reaches each way, `delta` the smallest difference that is
    detected at the wanted power, and `power` the chance of detecting the difference asked about.
    """

    n: int
    clusters: int | None
    half_width: float
    delta: float | None
    power: float | None


class SensitivityRow(TypedDict):
    """The answer if the models' scores had this `correlation`.

    `disagreement` is the share of examples on which they would then differ. `n`, `clusters`,
    `delta` and `power` are as in a PowerRow.
    """

    correlation: float
    disagreement: float | None
    n: int
    clusters: int | None
    delta: float | None
    power: float | None


class PowerPoint(TypedDict):
    """A point on the power curve: the `power` and the interval's `half_width` at `n` examples."""

    n: int
    power: float | None
    half_width: float


class BudgetPoint(TypedDict):
    """The `estimate` of the best raw score that a random search of `budget` trials finds."""

    budget: int
    estimate: float


class Multiplicity(TypedDict):
    """What the `correction` did to this many `tests`.

    `significant_before` and `significant_after` count them on each side of it.
    `false_win_chance` bounds the chance of at least one false win with no correction.
    """

    correction: Adjustment
    tests: int
    significant_before: int
    significant_after: int
    false_win_chance: float


class Holdout(TypedDict):
    """The winner's score on fresh data, with the fields of a Model.

    `shared` counts the holdout's examples that the sweep also used.
    """

    name: str
    metric: str
    n: int | None
    estimate: float | None
    low: float | None
    high: float | None
    se: float | None
    method: str
    clusters: int | None
    runs: int | None
    shared: int
    effective_n: NotRequired[float]
    spread: NotRequired[Spread]
    across_runs: NotRequired[AcrossRuns]
    squared_error: NotRequired[SquaredError]
    signature: NotRequired[str]


class Score(TypedDict):
    """A further figure for a model: its `estimate`, with an interval from `low` to `high`."""

    estimate: float | None
    low: float | None
    high: float | None


class MeanRank(Score):
    """A model's mean rank over data sets: its `estimate`, with an interval from `low` to `high`.

    By mean rank, its true place lies from `rank_low` to `rank_high`.
    """

    rank_low: int | None
    rank_high: int | None


class TiedSet(TypedDict):
    """Some `models` of which no two can be told apart, by their mean rank in this `metric`."""

    metric: str
    models: list[str]
