"""Every metric, by the name that users type."""

import re
from decimal import Decimal
from typing import NamedTuple

from evalaudit.errors import InputError, quote
from evalaudit.metrics import (
    classification,
    discrimination,
    interquartile,
    median,
    probability,
    ranking,
    regression,
    scores,
    text,
)
from evalaudit.metrics.base import Metric, Task
from evalaudit.metrics.function import FunctionMetric, name_of
from evalaudit.settings.data import MetricFunction

_ALL: list[type[Metric]] = [
    scores.Accuracy,
    scores.Mean,
    median.Median,
    interquartile.InterquartileMean,
    scores.PassAtK,
    classification.BalancedAccuracy,
    classification.Precision,
    classification.Recall,
    classification.F1,
    classification.MacroF1,
    classification.WeightedF1,
    classification.MatthewsCorrelation,
    discrimination.AreaUnderCurve,
    discrimination.AveragePrecision,
    probability.Brier,
    probability.LogLoss,
    probability.CalibrationError,
    regression.MeanAbsoluteError,
    regression.RootMeanSquaredError,
    regression.RSquared,
    text.Bleu,
    text.ChrF,
    text.WordErrorRate,
    ranking.NormalisedGain,
    ranking.ReciprocalRank,
    ranking.MeanAveragePrecision,
]
METRICS = {metric.name: metric for metric in _ALL}
RAREST_PERCENT = Decimal("0.0001")


class Choice(NamedTuple):
    """A metric that has been named, before anything is known about the task."""

    kind: type[Metric]
    cutoff: int | None = None
    column: str | None = None  # for a statistic of one column, as in `median:latency`
    function: MetricFunction | None = None

    @property
    def name(self) -> str:
        if self.function is not None:
            return name_of(self.function)
        name = self.kind.name.replace("@K", f"@{self.cutoff}")
        return f"{name}:{self.column}" if self.column else name

    def build(self, task: Task) -> Metric:
        return self.kind(task._replace(function=self.function), self.cutoff)


def find_metric(name: str | MetricFunction) -> Choice:
    if callable(name):
        return Choice(FunctionMetric, function=name)
    statistic, _, column = name.partition(":")
    if column.strip():
        return find_metric(statistic)._replace(column=column.strip())
    family, at, cutoff = name.strip().lower().replace("_", "-").partition("@")
    if f"{family}@K" in METRICS:
        if not (cutoff.isdecimal() and 0 < int(cutoff) <= 1_000_000):
            raise InputError(f"The metric {quote(name)} needs a whole K, as in {family}@10.")
        return Choice(METRICS[f"{family}@K"], int(cutoff))
    if not at and re.fullmatch(r"p[0-9]+(\.[0-9]+)?", family):
        return Choice(median.percentile(_percent(family[1:], name)))
    if at or family not in METRICS:
        raise InputError(
            f"Unknown metric {quote(name)}. Choose from: {', '.join(METRICS)}, or a percentile "
            "such as p95."
        )
    return Choice(METRICS[family])


def _percent(digits: str, name: str) -> Decimal:
    percent = Decimal(digits).normalize()
    if not RAREST_PERCENT <= percent <= 100 - RAREST_PERCENT:
        raise InputError(
            f"The metric {quote(name)} needs a percentage from {RAREST_PERCENT} to "
            f"{100 - RAREST_PERCENT}, as in p95 or p99.9. No sample can bound a minimum or maximum."
        )
    return percent
