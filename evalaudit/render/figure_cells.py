"""A score or a difference as the cells of a row."""

from collections.abc import Iterable

from evalaudit.render.grids import count_text
from evalaudit.results.types import Comparison, Model
from evalaudit.results.units import Units, p_text

COUNTS = ("n", "clusters", "runs", "effective n")
CHANGES = ("fixed", "broken", "up", "down")
SCORE_INTERVAL = "each score's interval"
GATE_NEEDS = "what the gate needs"


def score_cells(
    model: Model, units: Units, digits: int, bars: tuple[float, ...] = ()
) -> dict[str, str]:
    counts = model.n, model.clusters, model.runs, model.effective_n
    return {
        "score": units.score(model.estimate, digits),
        SCORE_INTERVAL: units.interval(model.low, model.high, digits, bars=bars),
        **dict(zip(COUNTS, map(count_text, counts), strict=True)),
    }


def difference_cells(pair: Comparison, units: Units, digits: int) -> dict[str, str]:
    gained, lost = CHANGES[2:] if units.higher_is_better is None else CHANGES[:2]
    return {
        "change": units.number(pair.estimate, digits, True),
        "interval": units.interval(pair.low, pair.high, digits, True, margins_of(pair)),
        "p": p_text(pair.p_value),
        gained: count_text(pair.fixed),
        lost: count_text(pair.broken),
        "verdict": pair.verdict,
    }


def margins_of(pair: Comparison) -> tuple[float, ...]:
    return (-pair.margin, pair.margin) if pair.margin else ()


def signatures(models: Iterable[Model]) -> list[str]:
    """The settings that reproduce each text metric."""
    found = {model.metric: model.signature for model in models if model.signature}
    return [f"The signature of {metric} is '{text}'." for metric, text in found.items()]
