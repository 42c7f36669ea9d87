"""The tables of a ranking."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evalaudit.render.grids import Grid, Row, model_grid, title_of
from evalaudit.results.types import RankedModel, RankResult
from evalaudit.results.units import UNKNOWN, Units

MOST_ROWS = 100


def rank_grids(result: RankResult) -> Iterator[Grid]:
    for units in result.metrics:
        if models := [model for model in result.models if model.metric == units.name]:
            yield leaderboard(result, models, units)


def range_text(model: RankedModel) -> str:
    if model.rank_low is None:
        return UNKNOWN
    is_settled = model.rank_low == model.rank_high
    return f"{model.rank_low}" if is_settled else f"{model.rank_low} to {model.rank_high}"


def leaderboard(result: RankResult, models: Sequence[RankedModel], units: Units) -> Grid:
    shown = models[:MOST_ROWS]
    scores = model_grid(result, title_of(units), "model", [(m.name, m) for m in shown], units)
    rows = [
        Row([m.name, str(m.rank or UNKNOWN), range_text(m), *row.cells[1:]], row.span)
        for m, row in zip(shown, scores.rows, strict=True)
    ]
    return scores._replace(header=["model", "rank", "rank range", *scores.header[1:]], rows=rows)
