"""The tables of a ranking."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evalaudit.errors import counted
from evalaudit.ordering import group_order
from evalaudit.render import grids
from evalaudit.render.figure_cells import COUNTS, SCORE_INTERVAL, score_cells, signatures
from evalaudit.render.grids import MOST_ROWS, Axis, Entry, Grid, as_headed, span_of, usual_digits
from evalaudit.render.judge_table import judge_grids
from evalaudit.render.typeset import rank_range
from evalaudit.results.types import RankedModel, RankResult
from evalaudit.results.units import UNKNOWN, Units

MOST_GROUPS, MANY_GROUPS = 24, 7
Board = tuple[Units, Sequence[RankedModel]]


def rank_grids(result: RankResult, most: int = MOST_ROWS) -> Iterator[Grid]:
    boards = [(units, own) for units in result.metrics if (own := models_in(result, units))]
    board = _leaderboard(result, boards, max(most // len(boards), 1))
    in_groups = {model.metric for group in result.groups for model in group.models}
    is_one_table = in_groups == {units.name for units, _ in boards}
    yield _with_groups(board, result, most) if is_one_table else board
    yield from judge_grids(result, most)
    if ranked := [(units, models) for units, models in boards if models[0].mean_rank]:
        yield _across_data_sets(result, ranked, max(most // len(ranked), 1))
    if in_groups and not is_one_table:
        yield _by_group(result, most)


def models_in(result: RankResult, units: Units) -> list[RankedModel]:
    return [model for model in result.models if model.metric == units.name]


def by_mean_rank(models: Sequence[RankedModel]) -> list[tuple[float, RankedModel]]:
    found = [(own["estimate"] or 0.0, model) for model in models if (own := model.mean_rank)]
    return sorted(found, key=lambda pair: pair[0])


def _leaderboard(result: RankResult, boards: Sequence[Board], most: int) -> Grid:
    """The `most` best in each metric. A count that every row shares goes under the table."""
    entries, metrics = [], [units for units, _ in boards]
    for units, models in boards:
        digits = usual_digits(models[:most], units)
        for m in models[:most]:
            cells = {
                "rank": str(m.rank or UNKNOWN),
                "rank range": rank_range(m.rank_low, m.rank_high, " to "),
            }
            cells |= score_cells(m, units, digits)
            entries.append(Entry((units.title, m.name), cells, span_of(m), axis=Axis(units)))
    varied = [key for key in COUNTS if len({entry.cells[key] for entry in entries}) > 1]
    first = entries[0].cells
    shared = ", ".join(
        f"{key} = {first[key]}" for key in COUNTS if key not in varied and first[key]
    )
    notes = [
        shared and f"{shared}.",
        *signatures(models[0] for _, models in boards),
        grids.direction_note(metrics),
        _hidden(boards, most),
    ]
    headings = as_headed("rank", "rank range", "score")
    headings |= {SCORE_INTERVAL: grids.interval_heading(result), **as_headed(*varied)}
    title = grids.title_of(metrics[0]) if len(metrics) == 1 else "ranks"
    labels = [grids.metric_label(metrics), "model"]
    return grids.assembled(title, labels, entries, headings, notes, COUNTS[::-1])


def _hidden(boards: Sequence[Board], most: int) -> str:
    count = sum(len(models[most:]) for _, models in boards)
    return grids.left_out(count, "model" if len(boards) == 1 else "row")


def _across_data_sets(result: RankResult, boards: Sequence[Board], most: int) -> Grid:
    places, entries = Units("mean rank", False, False), []
    for units, models in boards:
        digits = usual_digits(models, units)
        for mean, model in by_mean_rank(models)[:most]:
            rank, iqm = model.mean_rank, model.iqm
            assert rank is not None and iqm is not None
            cells = {
                "mean rank": places.number(mean, 2),
                "interval": places.interval(rank["low"], rank["high"], 2),
                "rank range": rank_range(rank["rank_low"], rank["rank_high"], " to "),
                "iqm": units.score(iqm["estimate"], digits),
                "the iqm's interval": units.interval(iqm["low"], iqm["high"], digits),
            }
            entries.append(Entry((units.title, model.name), cells))
    interval = grids.interval_heading(result)
    return grids.assembled(
        f"over {counted(boards[0][1][0].n or 0, 'data set')}",
        [grids.metric_label([units for units, _ in boards]), "model"],
        entries,
        {key: interval if key.endswith("interval") else key for key in entries[0].cells},
        [
            "The rank range is by mean rank; iqm is the mean of the middle half.",
            _hidden(boards, most),
        ],
        ["the iqm's interval"],
    )


def _with_groups(board: Grid, result: RankResult, most: int) -> Grid:
    """The leaderboard, with the groups' scores as its last columns."""
    groups = _by_group(result, most)
    count, cells = groups.group_columns, {row.path: row.cells for row in groups.rows}
    return board._replace(
        title=f"{board.title}, overall and by {result.groups[0].by}",
        header=[*board.header, *groups.header[-count:]],
        rows=[row._replace(cells=[*row.cells, *cells[row.path][-count:]]) for row in board.rows],
        footnote=grids.joined_notes([board.footnote, _hidden_groups(result)]),
        group_columns=count,
        parts=(board, _by_group(result, most, len(result.groups) >= MANY_GROUPS)),
    )


def _hidden_groups(result: RankResult) -> str:
    hidden = grids.left_out(len(result.groups) - MOST_GROUPS, "group")
    return hidden and f"{hidden} The largest are here."


def _by_group(result: RankResult, most: int, is_tight: bool = False) -> Grid:
    """A column for each of the largest groups. A class's recall, for one, has no overall score.

    One that `is_tight` has no overall scores, and rates in whole percent if their intervals are
    over a point wide.
    """
    groups = sorted(result.groups, key=lambda own: -max((m.n or 0 for m in own.models), default=0))
    kept = {group.value: group for group in groups[:MOST_GROUPS]}
    columns = {
        f"group {value}": {(m.metric, m.name): m for m in kept[value].models}
        for value in sorted(kept, key=group_order)
    }
    present = dict.fromkeys(key for own in columns.values() for key in own)
    metrics = [units for units in result.metrics if any(units.name == own for own, _ in present)]
    headings = {} if is_tight else as_headed("overall")
    headings |= {key: key.removeprefix("group ") for key in columns}
    in_percent = is_tight and all(units.is_rate for units in metrics)
    columns["overall"] = {(m.metric, m.name): m for m in result.models}
    entries, each = [], max(most // len(metrics), 1)
    for units in metrics:
        keys = [key for key in {**columns["overall"], **present} if key[0] == units.name][:each]
        scores = {key: {c: own[key] for c, own in columns.items() if key in own} for key in keys}
        digits = usual_digits([model for own in scores.values() for model in own.values()], units)
        write = units.number if in_percent else units.score
        digits = 0 if in_percent and digits == 1 else digits
        for (_, name), own in scores.items():
            cells = {column: write(model.estimate, digits) for column, model in own.items()}
            entries.append(Entry((units.title, name), cells))
    notes = [
        grids.direction_note(metrics),
        grids.left_out(len(present) - len(entries)),
        _hidden_groups(result),
    ]
    subject = grids.title_of(metrics[0]) if len(metrics) == 1 else "scores"
    labels = [grids.metric_label(metrics), "model"]
    title = f"{subject} by {groups[0].by}{', in percent' * in_percent}"
    grid = grids.assembled(title, labels, entries, headings, notes)
    has_overall = not is_tight and any("overall" in entry.cells for entry in entries)
    return grid._replace(group_columns=len(grid.header) - grid.labels - has_overall)
