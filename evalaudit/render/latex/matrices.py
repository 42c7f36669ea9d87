"""Tables whose cells are scores or differences, laid out by model, metric and group."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evalaudit.ordering import group_order
from evalaudit.render.grids import span_of
from evalaudit.render.latex import captions
from evalaudit.render.latex.floats import Column, Table
from evalaudit.render.typeset import column_digits, metric_name, shortened, with_interval
from evalaudit.results.types import Comparison, Figure, Model, Result
from evalaudit.results.units import Units, p_text

MOST_MODEL_COLUMNS = 4
Cells = Sequence[Figure | None]


class Entry(NamedTuple):
    """One figure, with the model or candidate and the group that it belongs to."""

    name: str
    figure: Figure
    group: str = ""


def as_fraction(units: Units) -> Units:
    """Papers write a rate as 0.849, so that it matches the AUC beside it."""
    return units._replace(is_rate=False)


def paper_digits(result: Result, metric: str, figures: Sequence[Figure]) -> int:
    spans = [span_of(figure) for figure in figures if figure.metric == metric]
    return column_digits(result, spans, as_fraction(result.units(metric)))


def figure_column(result: Result, heading: str, cells: Cells, among: Sequence[Figure]) -> Column:
    """`cells` are of one metric, and share their precision with its figures `among` these."""
    first = next(filter(None, cells))
    units = as_fraction(result.units(first.metric))
    digits, signed = paper_digits(result, first.metric, among), isinstance(first, Comparison)
    texts = [with_interval(span_of(own), units, digits, signed) if own else "" for own in cells]
    return Column(heading, texts)


def size_columns(cells: Cells) -> list[Column]:
    counts = ["" if own is None or own.n is None else f"{own.n:,}" for own in cells]
    return [Column("n", counts, follows=True)] if any(counts) else []


def p_column(heading: str, values: Sequence[float | None]) -> Column:
    return Column(heading, [p_text(p).replace(" ", "") for p in values], follows=True)


def _columns(result: Result, headed: Sequence[tuple[str, Cells]]) -> Iterator[Column]:
    """n goes in the caption if it is constant, or else in one column if that is enough."""
    figures = [own for _, cells in headed for own in cells if own]
    rows = [list(filter(None, row)) for row in zip(*(cells for _, cells in headed), strict=True)]
    varies_in_a_row = any(len({own.n for own in row}) > 1 for row in rows)
    if not varies_in_a_row and len({own.n for own in figures}) > 1:
        yield from size_columns([row[0] for row in rows])
    for heading, cells in headed:
        yield figure_column(result, heading, cells, figures)
        if isinstance(figures[0], Comparison):
            yield p_column("p", [getattr(own, "p_value", None) for own in cells])
        if varies_in_a_row:
            yield from size_columns(cells)


def _matrix(result: Result, entries: Sequence[Entry], by: str | None, what: str) -> Table:
    """Models by metrics, with a section for each group.

    The groups are the rows instead where there is one model, or one metric and a few models.
    """
    names = list(dict.fromkeys(entry.name for entry in entries))
    metrics = {
        own: metric_name(result, result.units(own))
        for own in dict.fromkeys(entry.figure.metric for entry in entries)
    }
    figures = [entry.figure for entry in entries]
    found = {(e.group, e.name, e.figure.metric): e.figure for e in entries}
    sections: list[str] = []
    about, headed = "", list[tuple[str, Cells]]()
    if by is not None and len(names) <= (MOST_MODEL_COLUMNS if len(metrics) == 1 else 1):
        groups = list(dict.fromkeys(entry.group for entry in entries))
        first = Column(by, groups, is_text=True)
        for name, metric in dict.fromkeys(key[1:] for key in found):
            cells = [found.get((group, name, metric)) for group in groups]
            headed.append((metrics[metric] if len(names) == 1 else name, cells))
        about = f" of {names[0]}" if len(names) == 1 else f" in {metrics[figures[0].metric]}"
    else:
        rows = list(dict.fromkeys(key[:2] for key in found))
        first = Column(what, [name for _, name in rows], is_text=True)
        headed += [(metrics[own], [found.get((*row, own)) for row in rows]) for own in metrics]
        sections = [] if by is None else [f"{by}: {group}" for group, _ in rows]
    pairs = [own for own in figures if isinstance(own, Comparison)]
    title = "Differences" if pairs else "Scores"
    subject = title + shortened(about, 80)
    if pairs:
        subject += f" from {captions.of_baselines(pairs)}"
    if by is not None:
        subject += f", by {shortened(by, 80)}"
    caption = captions.caption(
        captions.of_figures(subject, figures, result.confidence),
        "Each is the model's score minus the baseline's." * bool(pairs),
        captions.of_adjustment(pairs),
        captions.of_metrics(result, figures),
    )
    return Table(title, caption, [first, *_columns(result, headed)], sections)


def _entries(figures: Sequence[Model | Comparison], group: str = "") -> list[Entry]:
    return [
        Entry(own.name if isinstance(own, Model) else own.candidate, own, group) for own in figures
    ]


def overall(
    result: Result, figures: Sequence[Model | Comparison], what: str = "Model"
) -> Iterator[Table]:
    if figures:
        yield _matrix(result, _entries(figures), None, what)


def by_group(result: Result) -> Iterator[Table]:
    groups = sorted(result.groups, key=lambda group: group_order(group.value))
    scores = [own for group in groups for own in _entries(group.models, group.value)]
    pairs = [own for group in groups for own in _entries(group.comparisons, group.value)]
    for entries in filter(None, (scores, pairs)):
        yield _matrix(result, entries, result.groups[0].by, "Model")
