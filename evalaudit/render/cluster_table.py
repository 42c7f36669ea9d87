"""The tables of cluster-bootstrap: three intervals for each figure, and what the clusters cost."""

from collections.abc import Iterator

from evalaudit.render import grids
from evalaudit.render.figure_cells import CHANGES, difference_cells, margins_of
from evalaudit.render.grids import Axis, Entry, Grid, Span, as_headed, count_text, span_of
from evalaudit.render.score_table import score_grid
from evalaudit.results.types import Comparison, Figure, Result
from evalaudit.results.units import UNKNOWN, Units

# Beyond the most figures, the usual table leads, and only a few get three intervals.
MOST_FIGURES, FEW_FIGURES = 12, 6
COSTS = ("design effect", "ICC", "effective n")
MOVES = "largest shifts"


def three_intervals(figure: Figure) -> list[tuple[str, Span]]:
    naive, resampled = figure.naive, figure.bootstrap
    assert naive is not None and resampled is not None
    return [
        ("ignoring clusters", (naive["low"], figure.estimate, naive["high"])),
        ("cluster bootstrap", (resampled["low"], figure.estimate, resampled["high"])),
        ("calibrated", span_of(figure)),
    ]


def cluster_grids(result: Result, most: int) -> Iterator[Grid]:
    every: list[tuple[Units, str, Figure]] = []
    for units in result.metrics:
        every += [
            (units, model.name, model) for model in result.models if model.metric == units.name
        ]
        every += [
            (units, f"{pair.candidate} - {pair.baseline}", pair)
            for pair in result.comparisons
            if pair.metric == units.name
        ]
    shown, metrics, hidden = every, result.metrics, ""
    if len(every) > min(most, MOST_FIGURES):
        yield score_grid(result, most)
        by_effect = sorted(every, key=lambda own: -(own[2].design_effect or 0))
        shown = [own for own in every if own in by_effect[:FEW_FIGURES]]
        hidden = grids.left_out(len(every) - len(shown), "figure")
        hidden += " Those here have the largest design effects." if hidden else ""
    labels = [grids.metric_label(metrics), "model"]
    in_points = any(units.is_rate and isinstance(own, Comparison) for units, _, own in shown)
    yield grids.assembled(
        f"{grids.title_of(metrics[0]) if len(metrics) == 1 else 'scores'}, with three intervals",
        [*labels, "method"],
        [entry for own in shown for entry in _intervals(*own)],
        {
            "estimate": "estimate",
            "interval": grids.interval_heading(result),
            **as_headed("p", *CHANGES, "verdict"),
        },
        [grids.direction_note(metrics), "Differences in rates are in points." * in_points, hidden],
        (*CHANGES, "p"),
    )
    entries = [_costs(*own) for own in shown]
    notes = ["ICC is the intra-cluster correlation."]
    if any(entry.cells[MOVES] for entry in entries):
        notes.append("A shift is the change on leaving out a cluster, whose size is in brackets.")
    headings = as_headed(*COSTS, MOVES)
    yield grids.assembled("what the clusters cost", labels, entries, headings, [*notes, hidden])


def _intervals(units: Units, name: str, figure: Figure) -> Iterator[Entry]:
    digits = units.digits(*span_of(figure))
    axis, own, tone = Axis(units), {"estimate": units.score(figure.estimate, digits)}, ""
    if isinstance(figure, Comparison):
        axis, tone = Axis(units, True, margins_of(figure)), figure.verdict
        own = difference_cells(figure, units, digits)
        own["estimate"] = own["change"]
    for way, span in three_intervals(figure):
        cells = {"interval": units.interval(span[0], span[2], digits, axis.zero, axis.marks)}
        if way == "calibrated":
            yield Entry((units.title, name, way), own | cells, span, tone, axis)
        else:
            yield Entry((units.title, name, way), cells, span, axis=axis)


def _costs(units: Units, name: str, figure: Figure) -> Entry:
    digits = units.digits(*span_of(figure))
    facts = [UNKNOWN if at is None else f"{at:.2f}" for at in (figure.design_effect, figure.icc)]
    cells = dict(zip(COSTS, [*facts, count_text(figure.effective_n) or UNKNOWN], strict=True))
    cells[MOVES] = ", ".join(
        f"{own['cluster']} ({own['n']:,}) {units.number(own['shift'], digits, True)}"
        for own in figure.influential or []
    )
    return Entry((units.title, name), cells)
