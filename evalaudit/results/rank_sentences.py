"""The plain sentences that state a ranking."""

from collections import Counter
from collections.abc import Sequence

from evalaudit.results.sentences import listed
from evalaudit.results.types import RankedModel
from evalaudit.results.units import Units, percent

MOST_NAMES = 8


def of_first(models: Sequence[RankedModel], units: Units) -> str:
    """`models` are those of one metric, best first."""
    names = [model.name for model in models if model.rank_low == 1]
    count = sum(model.rank is not None for model in models)
    return _of_contest(names, count, "mean score" if units.title == "mean" else units.title)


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
        return [f"Only {names[0]} may be first in {metrics}, though others may be first in some."]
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
        which = "Either model" if count == 2 else f"Any of the {count:,} models"
        return f"{which} may be first in {measure}: this data cannot tell them apart."
    return (
        f"{len(names):,} of the {count:,} models may be first in {measure}: "
        f"{listed(names, MOST_NAMES)}."
    )


def of_ranges(confidence: float) -> str:
    return (
        f"The rank ranges hold for all models at once, with {percent(confidence)} confidence. "
        "Each score's interval is for that score alone."
    )
