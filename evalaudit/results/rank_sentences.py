"""The plain sentences that state a ranking."""

from collections.abc import Sequence

from evalaudit.results.sentences import listed
from evalaudit.results.types import RankedModel
from evalaudit.results.units import Units, percent

MOST_NAMES = 8


def of_first(models: Sequence[RankedModel], units: Units) -> str:
    """`models` are those of one metric, best first."""
    names = [model.name for model in models if model.rank_low == 1]
    if len(names) == 1:
        return f"{names[0]} is first in {units.name}: every other model is shown to be behind."
    if len(names) == len(models):
        which = "Either model" if len(names) == 2 else f"Any of the {len(names):,} models"
        return f"{which} may be first in {units.name}: this data cannot tell them apart."
    return (
        f"{len(names):,} of the {len(models):,} models may be first in {units.name}: "
        f"{listed(names, MOST_NAMES)}."
    )


def of_ranges(confidence: float) -> str:
    return (
        f"The rank ranges hold for all models at once, with {percent(confidence)} confidence. "
        "Each score's interval is for that score alone."
    )
