"""The parts of a result: scores, comparisons, groups, the gate and each command's answer."""

from dataclasses import dataclass, field
from typing import NamedTuple

from evalaudit.results.details import (
    AcrossRuns,
    Adjustment,
    BootstrapInterval,
    BrokenExample,
    CheckName,
    Figures,
    GateRule,
    HalfWidthOf,
    InfluentialCluster,
    Interval,
    JudgeDifference,
    JudgeQuality,
    MeanRank,
    Outcome,
    PowerPoint,
    PowerRow,
    RelativeChange,
    Score,
    SensitivityRow,
    Solved,
    Spread,
    SquaredError,
    Status,
    Verdict,
)
from evalaudit.results.serialise import OPTIONAL


@dataclass(frozen=True, kw_only=True)
class Figure:
    """An estimate with its interval. None stands for what the data cannot give.

    Attributes:
        metric: The metric's name. A rate is held as a fraction, not in percent.
        n: The number of examples, or of runs or folds where each has only one score.
        estimate: The value on this data.
        low: The interval's lower end.
        high: The interval's upper end.
        se: The estimate's standard error.
        method: How the interval was made.
        naive: The interval that ignores clusters, from cluster_bootstrap.
        bootstrap: The interval from resampling clusters, from cluster_bootstrap.
        design_effect: The variance with clusters over the variance without them.
        effective_n: How many independent, equally weighted examples the data is worth.
        icc: The intra-cluster correlation.
        influential: The clusters that move the estimate most.
    """

    metric: str
    n: int | None
    estimate: float | None
    low: float | None
    high: float | None
    se: float | None
    method: str
    naive: Interval | None = field(default=None, metadata=OPTIONAL)
    bootstrap: BootstrapInterval | None = field(default=None, metadata=OPTIONAL)
    design_effect: float | None = field(default=None, metadata=OPTIONAL)
    effective_n: float | None = field(default=None, metadata=OPTIONAL)
    icc: float | None = field(default=None, metadata=OPTIONAL)
    influential: list[InfluentialCluster] | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True, kw_only=True)
class Model(Figure):
    """One model's score in one metric, with the fields of a Figure.

    Attributes:
        name: The model's name.
        clusters: The number of clusters, if the examples come in clusters.
        runs: The number of training runs, if there are several.
        draws: The mean number of draws of an example in one run, if some have several.
        spread: How the examples' own scores vary, unless they are all 0 or 1.
        across_runs: How the score varies between training runs.
        across_folds: How the score varies between the folds of a cross-validation.
        squared_error: The parts of the squared error, for regression with several runs.
        signature: The settings that reproduce a text metric, such as BLEU.
        judge: What a judge says and how good it is, where people's labels corrected it.
    """

    name: str
    clusters: int | None = None
    runs: int | None = None
    draws: float | None = field(default=None, metadata=OPTIONAL)
    spread: Spread | None = field(default=None, metadata=OPTIONAL)
    across_runs: AcrossRuns | None = field(default=None, metadata=OPTIONAL)
    across_folds: AcrossRuns | None = field(default=None, metadata=OPTIONAL)
    squared_error: SquaredError | None = field(default=None, metadata=OPTIONAL)
    signature: str | None = field(default=None, metadata=OPTIONAL)
    judge: JudgeQuality | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True, kw_only=True)
class RankedModel(Model):
    """A Model with its place among the others. It has none if its metric is undefined.

    Attributes:
        rank: Its place on this data, from 1. Equal scores share the better place.
        rank_low: The best place that it could truly have.
        rank_high: The worst. The ranges hold for all models at once.
        mean_rank: Its mean rank over the examples, where each is a data set.
        iqm: Its interquartile mean over those data sets.
    """

    rank: int | None
    rank_low: int | None
    rank_high: int | None
    mean_rank: MeanRank | None = field(default=None, metadata=OPTIONAL)
    iqm: Score | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True, kw_only=True)
class Comparison(Figure):
    """The estimate is the candidate's value minus the baseline's.

    Attributes:
        baseline: The baseline's name, or None for a bare p-value.
        candidate: The candidate's name.
        p_value: The p-value for no difference, after any adjustment.
        verdict: What the data shows about the candidate.
        fixed: How many examples the candidate does better on.
        broken: How many examples it does worse on.
        margin: The largest difference that is too small to matter.
        relative_margin: The same, as a share of the baseline's value.
        relative: The difference as such a share, where the margin is one.
        flaky: With several draws, how many examples the baseline both passes and fails.
        newly_broken: How many of the broken examples the baseline passed in every draw.
        judge: What a judge says, where people's labels corrected it.
        p_unadjusted: The p-value before the adjustment.
        adjustment: The correction for making several comparisons.
        interval_adjusted: Whether that correction also widened the interval.
        examples_needed: About how many examples would settle an inconclusive verdict.
        first_broken: The first few broken examples, in order of id, with the flaky ones last.
    """

    baseline: str | None
    candidate: str
    p_value: float | None
    verdict: Verdict
    fixed: int | None = None
    broken: int | None = None
    margin: float | None = field(default=None, metadata=OPTIONAL)
    relative_margin: float | None = field(default=None, metadata=OPTIONAL)
    relative: RelativeChange | None = field(default=None, metadata=OPTIONAL)
    flaky: int | None = field(default=None, metadata=OPTIONAL)
    newly_broken: int | None = field(default=None, metadata=OPTIONAL)
    judge: JudgeDifference | None = field(default=None, metadata=OPTIONAL)
    p_unadjusted: float | None = field(default=None, metadata=OPTIONAL)
    adjustment: Adjustment | None = field(default=None, metadata=OPTIONAL)
    interval_adjusted: bool | None = field(default=None, metadata=OPTIONAL)
    examples_needed: int | None = field(default=None, metadata=OPTIONAL)
    first_broken: list[BrokenExample] | None = field(default=None, metadata=OPTIONAL)


class Group(NamedTuple):
    """The examples whose column `by` has this `value`.

    `models` and `comparisons` are worked out on those examples alone.
    """

    by: str
    value: str
    models: list[Model]
    comparisons: list[Comparison]


class Gap(NamedTuple):
    """One model's score in one group, less its score in another.

    Attributes:
        name: The model's name.
        metric: The metric's name.
        by: The column that holds the groups.
        higher: The group with the higher score on this data.
        lower: The other group.
        estimate: The gap on this data.
        low: The lower end of an interval that holds for all pairs of groups at once.
        high: That interval's upper end.
        pairs: How many pairs of groups the interval allows for.
    """

    name: str
    metric: str
    by: str
    higher: str
    lower: str
    estimate: float
    low: float | None
    high: float | None
    pairs: int

    @property
    def is_shown(self) -> bool:
        """Whether the interval excludes zero."""
        return (self.low or 0) > 0


class Rule(NamedTuple):
    """One figure that a gate holds against one bar.

    Attributes:
        metric: The metric's name.
        candidate: The model that is judged.
        baseline: The model that it is compared with, if any.
        group: The group, as "column is value", where the rule is about one group that is worse.
        baseline_value: The baseline's own score.
        candidate_value: The candidate's own score.
        estimate: The change from the baseline, or the score where there is no baseline.
        low: The lower end of its interval.
        high: The upper end of its interval.
        bar: What the interval is held against.
        is_relative: Whether those four are shares of the baseline's value.
        outcome: Whether the rule is met.
        blocks: Whether this rule alone would make the exit status other than 0.
        reason: The outcome in a sentence.
        could_miss: The largest loss that a passed "no-regression" rule could have missed.
    """

    metric: str
    candidate: str
    baseline: str | None
    group: str | None
    baseline_value: float | None
    candidate_value: float | None
    estimate: float | None
    low: float | None
    high: float | None
    bar: float
    is_relative: bool
    outcome: Outcome
    blocks: bool
    reason: str
    could_miss: float | None = None


class Gate(NamedTuple):
    """Whether the result clears the bar that was set for it.

    Attributes:
        rule: What has to be shown.
        margin: The absolute margin of a comparison's rule, if all metrics share one.
        threshold: The bar of an "at" rule, if all metrics share one.
        outcome: The worst outcome over all models and metrics.
        blocks: Whether the exit status is other than 0.
        reasons: A sentence for each figure that decided the outcome.
        rules: Each figure that was held against a bar.
        examples_needed: About how many examples would settle an inconclusive gate.
        smallest_margin: The margin above which an undecided result would pass "no-worse".
        unchanged: Whether no example changed between the baseline and any candidate.
    """

    rule: GateRule
    margin: float | None
    threshold: float | None
    outcome: Outcome
    blocks: bool
    reasons: list[str]
    rules: list[Rule]
    examples_needed: int | None = None
    smallest_margin: float | None = None
    unchanged: bool = False


class Power(NamedTuple):
    """The size of a test set, and what it can detect.

    Attributes:
        n: The number of examples or, with human labels, of the labelled ones.
        clusters: The number of clusters that they come in.
        delta: The true difference between the models.
        power: The chance of detecting it or, with a margin, of passing the no-worse gate.
        half_width: How far the interval reaches each way.
        half_width_of: Whether that interval is for one score or for a difference.
        margin: The margin of the no-worse gate that is planned for.
        solved: The field that was solved for, or None if there is only the table.
        disagreement: The share of examples on which the models differ.
        design_effect: The factor by which clusters raise the variance.
        table: The answer at a few sizes.
        sensitivity: The answer at other correlations, where the correlation was assumed.
        curve: The points that the plot draws.
        more_labels: With human labels, how many more examples need them to reach `n`.
    """

    n: int | None
    clusters: int | None
    delta: float | None
    power: float | None
    half_width: float | None
    half_width_of: HalfWidthOf
    margin: float | None
    solved: Solved | None
    disagreement: float | None
    design_effect: float | None
    table: list[PowerRow]
    sensitivity: list[SensitivityRow]
    curve: list[PowerPoint]
    more_labels: int | None = None


class Winner(NamedTuple):
    """The best configuration of a sweep.

    Attributes:
        name: The configuration's name.
        estimate: Its raw score, which being chosen inflates.
        corrected: The score to expect on fresh data.
        low: The lower end of an interval that allows for the choice.
        high: That interval's upper end.
        largest_inflation: A bound on the expected inflation, where a trial has only one score.
    """

    name: str
    estimate: float
    corrected: float | None
    low: float | None
    high: float | None
    largest_inflation: float | None = None


class Check(NamedTuple):
    """One check of the test set.

    Attributes:
        name: Which check this is.
        status: What it found, or "skipped" if it lacked an input.
        message: The finding in words.
        figures: Its numbers, which differ by check. In the JSON they sit beside the name.
        scores: What the fault does to the score.
    """

    name: CheckName
    status: Status
    message: str
    figures: Figures
    scores: list[Model]
