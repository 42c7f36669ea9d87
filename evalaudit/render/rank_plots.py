"""The plots of a ranking: the rank ranges, and which methods cannot be told apart."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from evalaudit.results.types import RankedModel


def draw_ranges(
    axes: Axes, models: Sequence[RankedModel], labels: Sequence[str], colours: Sequence[str]
) -> None:
    for place, (model, colour) in enumerate(zip(models, colours, strict=True)):
        if model.rank and model.rank_low and model.rank_high:
            width = model.rank_high - model.rank_low + 1
            axes.barh(place, width, 0.6, model.rank_low - 0.5, color=colour, alpha=0.3)
            axes.plot(model.rank, place, "o", color=colour, markersize=5)
    _name_rows(axes, labels)


def draw_tied_sets(
    axes: Axes,
    ranks: Sequence[float],
    labels: Sequence[str],
    sets: Sequence[Sequence[int]],
    colour: str,
) -> None:
    """A critical-difference diagram. Each method has a row, with a line from it to the sets' bars.

    A set need not hold every method between its ends, so its bar has a dot at each member.
    """
    floor = len(ranks) + len(sets) - 0.3
    for place, rank in enumerate(ranks):
        axes.plot([rank, rank], [place, floor], color="#bbbbbb", linewidth=0.8)
        axes.plot(rank, place, "o", color=colour, markersize=5)
        axes.annotate(f"{rank:.2f}", (rank, place), (6, 0), textcoords="offset points", va="center")
    for place, members in enumerate(sets, len(ranks)):
        at = [ranks[member] for member in members]
        axes.plot(at, [place] * len(at), "-o", color="black", linewidth=2.5, markersize=5)
    _name_rows(axes, [*labels, *["cannot be told apart"] * len(sets)])
    axes.margins(x=0.08)


def _name_rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.3, -0.7)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y", color="#eeeeee")
    axes.set_axisbelow(True)
