"""The sentences of a caption, which say what a table's intervals are and what they rest on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from evalaudit.render.typeset import metric_name, shortened
from evalaudit.results.types import Comparison, Figure, Model, Result
from evalaudit.results.units import percent

MOST_NAMED = 4
METHODS = {
    "wilson": "Wilson",
    "mcnemar": "Tango, with McNemar's test",
    "exact-mcnemar": "Tango, with McNemar's exact test",
    "newcombe-unpaired": "Newcombe, unpaired",
    "clopper-pearson": "Clopper-Pearson",
    "nadeau-bengio": "Nadeau-Bengio",
    "bradley-terry": "Bradley-Terry",
    "normal": "normal approximation",
    "t": "Student's t",
    "cluster-jackknife": "jackknife over clusters",
    "block-jackknife": "jackknife over blocks of time",
    "welch": "Welch's t",
}
ADJUSTMENTS = {
    "max-t": "max-t",
    "sidak": "Šidák",
    "holm": "Holm",
    "bonferroni": "Bonferroni",
    "bh": "Benjamini-Hochberg",
    "by": "Benjamini-Yekutieli",
}
COUNTED = {"bradley-terry": " battles", "nadeau-bengio": " folds", "5x2cv": " folds"}


def caption(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _listed(names: Iterable[str], link: str = ", ") -> str:
    distinct = [shortened(name, 80) for name in dict.fromkeys(names)]
    return link.join(distinct[:MOST_NAMED]) + " and others" * (len(distinct) > MOST_NAMED)


def _has_interval(figure: Figure) -> bool:
    return figure.low is not None or figure.high is not None


def of_figures(subject: str, figures: Sequence[Figure], confidence: float) -> str:
    """`subject` starts the sentence."""
    methods = [
        METHODS.get(method, method) + ", allowing for training runs" * bool(runs)
        for method, _, runs in (own.method.partition("+") for own in figures if _has_interval(own))
    ]
    interval = f"{percent(confidence)} confidence intervals in brackets ({_listed(methods, '; ')})"
    text = f"{subject}, with {interval}" if methods else subject
    text += f"{_of_size(figures)}."
    if len({own.n for own in figures} - {None}) > 1:
        text += " The column n gives the size of the sample that each value rests on."
    if any(own.estimate is not None and not _has_interval(own) for own in figures):
        text += " The data gives no interval" + " where there are no brackets" * bool(methods) + "."
    if any(own.estimate is None for own in figures):
        text += " A value that the data cannot give is n/a."
    return text


def _of_size(figures: Sequence[Figure]) -> str:
    """Only the counts that are the same throughout. A varying n has a column."""
    models, first = [own for own in figures if isinstance(own, Model)], figures[0]
    parts = []
    if first.n is not None and all(own.n == first.n for own in figures):
        parts.append(f"n = {first.n:,}{COUNTED.get(first.method, '')}")
    for noun, counts in {
        "clusters": {own.clusters for own in models},
        "training runs": {own.runs for own in models},
    }.items():
        if len(counts) == 1 and (count := counts.pop()):
            parts.append(f"{count:,} {noun}")
    return f"; {', '.join(parts)}" if parts else ""


def of_metrics(result: Result, figures: Sequence[Figure]) -> str:
    """How to read the metrics for which a bare number would mislead."""
    shown = {own.metric for own in figures}
    lower = [own for own in result.metrics if own.name in shown and own.higher_is_better is False]
    is_judged = any(getattr(own, "judge", None) for own in figures)
    signatures = {own.metric: own.signature for own in figures if isinstance(own, Model)}
    return caption(
        f"Lower is better in {_listed(metric_name(result, own) for own in lower)}." * bool(lower),
        "Rates are fractions, not percentages." * any(own.is_rate for own in lower),
        "The judge's grades are corrected with human labels." * is_judged,
        *(f"The signature of {name} is {own}." for name, own in signatures.items() if own),
    )


def of_baselines(pairs: Sequence[Comparison]) -> str:
    baselines = {str(pair.baseline) for pair in pairs}
    return _listed(baselines) if len(baselines) == 1 else "each model's baseline"


def of_adjustment(pairs: Sequence[Comparison]) -> str:
    adjusted = [pair for pair in pairs if pair.adjustment]
    if not adjusted:
        return ""
    names = _listed(ADJUSTMENTS[pair.adjustment] for pair in adjusted if pair.adjustment)
    how = f"adjusted for multiple comparisons ({names})"
    if all(pair.interval_adjusted for pair in adjusted):
        return f"Intervals and p-values are {how}."
    return (
        f"The p-values are {how}{', and the intervals are not' * any(map(_has_interval, pairs))}."
    )
