"""Every metric, by the name that users type."""

import re
from decimal import Decimal
from typing import NamedTuple

from evalaudit.errors import InputError, quote
from evalaudit.metrics import (
    agreement,
    aliases,
    classification,
    correlation,
    discrimination,
    interquartile,
    median,
    operating_point,
    probability,
    ranking,
    regression,
    scores,
    sets,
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
    scores.PassAllK,
    classification.BalancedAccuracy,
    classification.Precision,
    classification.Recall,
    classification.Specificity,
    classification.NegativePredictiveValue,
    classification.F1,
    classification.F2,
    classification.MicroF1,
    classification.MacroF1,
    classification.WeightedF1,
    classification.MatthewsCorrelation,
    agreement.Kappa,
    correlation.QuadraticKappa,
    discrimination.AreaUnderCurve,
    discrimination.AveragePrecision,
    probability.TopK,
    probability.Brier,
    probability.LogLoss,
    probability.CalibrationError,
    regression.MeanAbsoluteError,
    regression.RootMeanSquaredError,
    regression.MeanSquaredError,
    regression.RootMeanSquaredLogError,
    regression.PercentageError,
    regression.SymmetricPercentageError,
    regression.RSquared,
    correlation.Pearson,
    correlation.Spearman,
    text.Bleu,
    text.ChrF,
    text.WordErrorRate,
    text.CharacterErrorRate,
    text.Rouge1,
    text.Rouge2,
    text.RougeL,
    text.TokenF1,
    sets.MicroPrecision,
    sets.MicroRecall,
    sets.MacroPrecision,
    sets.MacroRecall,
    sets.MicroAuc,
    sets.MacroAuc,
    sets.ExactMatch,
    sets.SpanPrecision,
    sets.SpanRecall,
    sets.SpanF1,
    ranking.NormalisedGain,
    ranking.RecallAtK,
    ranking.PrecisionAtK,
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
        name = self.kind.name_with(self.cutoff)
        return f"{name}:{self.column}" if self.column else name

    def build(self, task: Task) -> Metric:
        return self.kind(task._replace(function=self.function), self.cutoff)


def find_metric(name: str | MetricFunction) -> Choice:
    if callable(name):
        return Choice(FunctionMetric, function=name)
    statistic, _, column = name.partition(":")
    if column.strip():
        return find_metric(statistic)._replace(column=column.strip())
    usual = aliases.usual_name(name)
    if usual in METRICS:
        return Choice(METRICS[usual])
    family, _, cutoff = usual.partition("@")
    if family in operating_point.KINDS:
        return Choice(operating_point.at_fixed(family, _fixed_rate(cutoff, family, name)))
    for kind in METRICS.values():
        stem = kind.name.removesuffix("K")
        if stem != kind.name and (usual.startswith(stem) or usual == stem[:-1]):
            cutoff = usual[len(stem) :]
            if not (cutoff.isdecimal() and 0 < int(cutoff) <= 1_000_000):
                raise InputError(f"The metric {quote(name)} needs a whole K, as in {stem}10.")
            return Choice(kind, int(cutoff))
    if re.fullmatch(r"p[0-9]+(\.[0-9]+)?", usual):
        return Choice(median.percentile(_percent(usual[1:], name)))
    close = aliases.nearest(usual, [*METRICS, *(f"{own}@K" for own in operating_point.KINDS)])
    guess = f" Did you mean {' or '.join(close)}?" if close else ""
    raise InputError(
        f"Unknown metric {quote(name)}.{guess} Choose from: {', '.join(METRICS)}, a percentile "
        "such as p95, or sensitivity at a fixed specificity such as sensitivity@90."
    )


def _fixed_rate(text: str, family: str, name: str) -> Decimal:
    """A number up to 1 is refused, since it may be meant as a share."""
    if not (re.fullmatch(r"[0-9]+(\.[0-9]+)?%?", text) and 1 < float(text.rstrip("%")) < 100):
        raise InputError(
            f"The metric {quote(name)} needs a percentage over 1 and under 100, as in {family}@90."
        )
    return Decimal(text.rstrip("%")).normalize()


def _percent(digits: str, name: str) -> Decimal:
    percent = Decimal(digits).normalize()
    if not RAREST_PERCENT <= percent <= 100 - RAREST_PERCENT:
        raise InputError(
            f"The metric {quote(name)} needs a percentage from {RAREST_PERCENT} to "
            f"{100 - RAREST_PERCENT}, as in p95 or p99.9. No sample can bound a minimum or maximum."
        )
    return percent
