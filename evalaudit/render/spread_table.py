"""How scores vary across examples, training runs and folds."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from evalaudit.render import grids
from evalaudit.render.grids import Entry, Grid, usual_digits
from evalaudit.results.types import Model, Result
from evalaudit.results.units import Units

# These tables are an aside, so they stay short beside the main one.
MOST_ROWS = 12
Reader = Callable[[Model, Units], Mapping[str, Any] | None]


def _across_examples(model: Model, units: Units) -> Mapping[str, Any] | None:
    if model.spread is None or units.higher_is_better is None:
        return model.spread
    worst, best = (model.spread["min"], model.spread["max"])[:: units.sign]
    return {
        "median": model.spread["median"],
        "sd": model.spread["sd"],
        "worst": worst,
        "best": best,
    }


READERS: dict[str, Reader] = {
    "across examples": _across_examples,
    "across training runs": lambda model, _: model.across_runs,
    "across folds": lambda model, _: model.across_folds,
    "squared error": lambda model, _: model.squared_error,
}


def spread_grids(result: Result, most: int) -> Iterator[Grid]:
    most, units = min(most, MOST_ROWS), {own.name: own for own in result.metrics}
    has_metrics = len({model.metric for model in result.models}) > 1
    has_models = len({model.name for model in result.models}) > 1
    labels = ["metric" if has_metrics else "", "model" if has_models or not has_metrics else ""]
    # A table says "worst" and "best" only if that is known of all its metrics.
    if any(
        model.spread and units[model.metric].higher_is_better is None for model in result.models
    ):
        units = {name: own._replace(higher_is_better=None) for name, own in units.items()}
    for title, read in READERS.items():
        found = [(m, figures) for m in result.models if (figures := read(m, units[m.metric]))]
        entries, headings = [], dict[str, str]()
        for model, figures in found[:most]:
            own = units[model.metric]
            digits = usual_digits([m for m, _ in found[:most] if m.metric == own.name], own)
            cells = {name: own.score(value, digits) for name, value in figures.items()}
            entries.append(Entry((own.title, model.name), cells))
            headings |= {name: name.replace("_", " ") for name in figures}
        if entries:
            yield grids.assembled(
                title, labels, entries, headings, [grids.left_out(len(found) - most)]
            )
