"""The tables of a ranking."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evalaudit.errors import counted
from evalaudit.render.grids import Grid, Row, model_grid, title_of, usual_digits
from evalaudit.render.judge_table import judge_grids
from evalaudit.results.types import RankedModel, RankResult
from evalaudit.results.units import UNKNOWN, Units, percent

MOST_ROWS = 100


def rank_grids(result: RankResult) -> Iterator[Grid]:
    for units in result.metrics:
        models = models_in(result, units)
        if models:
            yield leaderboard(result, models, units)
            yield from judge_grids(models[:MOST_ROWS], units)
        if models and models[0].mean_rank:
            yield _across_data_sets(result, models, units)
        if any(model.metric == units.name for group in result.groups for model in group.models):
            yield _by_group(result, models[:MOST_ROWS], units)


def models_in(result: RankResult, units: Units) -> list[RankedModel]:
    return [model for model in result.models if model.metric == units.name]


def by_mean_rank(models: Sequence[RankedModel]) -> list[tuple[float, RankedModel]]:
    found = [(own["estimate"] or 0.0, model) for model in models if (own := model.mean_rank)]
    return sorted(found, key=lambda pair: pair[0])


def _range(low: int | None, high: int | None) -> str:
    return UNKNOWN if low is None else f"{low}" if low == high else f"{low} to {high}"


def leaderboard(
    result: RankResult, models: Sequence[RankedModel], units: Units, most: int = MOST_ROWS
) -> Grid:
    """A count that is the same for every model goes under the table."""
    shown = models[:most]
    scores = model_grid(result, title_of(units), "model", [(m.name, m) for m in shown], units)
    columns = dict(
        zip(scores.header, zip(*(row.cells for row in scores.rows), strict=True), strict=True)
    )
    shared = {name: columns[name][0] for name in scores.header[3:] if len(set(columns[name])) == 1}
    kept = [name for name in scores.header[1:] if name not in shared]
    rows = [
        Row(
            [m.name, str(m.rank or UNKNOWN), _range(m.rank_low, m.rank_high)]
            + [columns[name][place] for name in kept],
            scores.rows[place].span,
        )
        for place, m in enumerate(shown)
    ]
    notes = [", ".join(f"{name} = {count}" for name, count in shared.items()), scores.footnote]
    if len(models) > most:
        notes.append(f"{len(models) - most:,} more models are in the JSON and the CSV")
    return scores._replace(
        header=["model", "rank", "rank range", *kept],
        rows=rows,
        footnote="; ".join(filter(None, notes)),
        folds=True,
    )


def _across_data_sets(result: RankResult, models: Sequence[RankedModel], units: Units) -> Grid:
    digits, places, rows = usual_digits(models, units), Units("mean rank", False, False), []
    for mean, model in by_mean_rank(models)[:MOST_ROWS]:
        rank, iqm = model.mean_rank, model.iqm
        assert rank is not None and iqm is not None
        cells = [
            model.name,
            places.number(mean, 2),
            places.interval(rank["low"], rank["high"], 2),
            _range(rank["rank_low"], rank["rank_high"]),
            units.score(iqm["estimate"], digits),
            units.interval(iqm["low"], iqm["high"], digits),
        ]
        rows.append(Row(cells))
    interval = f"{percent(result.confidence)} interval"
    return Grid(
        f"over {counted(models[0].n or 0, 'data set')}",
        ["model", "mean rank", interval, "rank range", "iqm", interval],
        rows,
        footnote="The rank range is by mean rank; iqm is the mean of the middle half.",
        folds=True,
    )


def _by_group(result: RankResult, models: Sequence[RankedModel], units: Units) -> Grid:
    """Without `models`, the metric exists only within the groups, as a class's recall does."""
    columns = [
        (group.value, own)
        for group in result.groups
        if (own := {m.name: m for m in group.models if m.metric == units.name})
    ]
    digits = usual_digits([model for _, own in columns for model in own.values()], units)
    overall = {
        m.name: [units.score(m.estimate, digits), units.interval(m.low, m.high, digits)]
        for m in models
    }
    rows = []
    for name in overall or list(columns[0][1])[:MOST_ROWS]:
        scores = (units.score(own[name].estimate, digits) for _, own in columns)
        rows.append(Row([name, *overall.get(name, []), *scores]))
    header = ["model", "overall", f"{percent(result.confidence)} interval"] if models else ["model"]
    header += [value for value, _ in columns]
    return Grid(f"{title_of(units)} by {result.groups[0].by}", header, rows, folds=True)
