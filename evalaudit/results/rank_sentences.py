"""The plain sentences that state a ranking."""

from collections import Counter
from collections.abc import Sequence

from evalaudit.results.overall_sentences import some_of
from evalaudit.results.types import RankedModel
from evalaudit.results.units import Units, percent


def of_first(models: Sequence[RankedModel], units: Units) -> str:
    """`models` are those of one metric, best first."""
    names = [model.name for model in models if model.rank_low == 1]
    count = sum(model.rank is not None for model in models)
    return _of_contest(names, count, units.title)


def of_all_metrics(models: Sequence[RankedModel]) -> list[str]:
    """Who may be first in every metric, if there are several."""
    count = len({model.metric for model in models})
    if count == 1:
        return []
    leads = Counter(model.name for model in models if model.rank_low == 1)
    names = [name for name, led in leads.items() if led == count]
    metrics = "both metrics" if count == 2 else f"all {count:,} metrics"
    if not names:
        return [f"No model is first in {metrics}: the winner depends on the metric."]
    if len(leads) == 1:
        return [f"{names[0]} is first in {metrics}."]
    if len(names) == 1:
        return [f"No clear winner: {names[0]} may be first in {metrics}, and others in some."]
    return [_of_contest(names, len({model.name for model in models}), metrics)]


def of_mean_ranks(models: Sequence[RankedModel]) -> str:
    ranks = sorted(
        (own["estimate"], m.name, own["rank_low"]) for m in models if (own := m.mean_rank)
    )
    names = [name for _, name, low in ranks if low == 1]
    return _of_contest(names, len(models), f"mean rank over the {models[0].n:,} data sets")


def _of_contest(names: list[str], count: int, measure: str) -> str:
    if count == 1:
        return f"Only {names[0]} has a value of {measure}, so there is nothing to rank."
    if len(names) == 1:
        return f"{names[0]} is first in {measure}: every other model is shown to be behind."
    if len(names) == count:
        which = "either model" if count == 2 else f"any of the {count:,} models"
        return f"No clear winner: {which} may be first in {measure}."
    return (
        f"No clear winner: {len(names):,} of the {count:,} models may be first in {measure}"
        f"{some_of(names)}."
    )


def of_ranges(confidence: float) -> str:
    return (
        f"With {percent(confidence)} confidence, all the models' ranks are within their ranges. "
        "Each score's interval is for that score alone."
    )
