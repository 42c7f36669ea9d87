"""The plots of a ranking: the rank ranges, and which methods cannot be told apart."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from evalaudit.render.forest import Look, plot_points
from evalaudit.render.lettering import Lettering
from evalaudit.render.panels import BLUE, GREY, Panel, write_columns
from evalaudit.render.typeset import rank_range
from evalaudit.results.types import MeanRank, RankedModel, RankResult
from evalaudit.results.units import UNKNOWN, percent

FIRST, BEHIND = Look("may be first", BLUE), Look("shown not to be first", GREY, is_hollow=True)


def look_of(model: RankedModel) -> Look:
    return FIRST if model.rank_low == 1 else BEHIND


def ranges_panel(models: Sequence[RankedModel], metric: str, confidence: float) -> Panel:
    def draw(axes: Axes, _: Lettering) -> None:
        for place, model in enumerate(models):
            if model.rank_low and model.rank_high:
                width, colour = model.rank_high - model.rank_low + 1, look_of(model).colour
                axes.barh(place, width, 0.6, model.rank_low - 0.5, color=colour, alpha=0.25)
        plot_points(axes, [(m.rank, place, look_of(m)) for place, m in enumerate(models) if m.rank])
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.set_xlabel(f"rank, with ranges that all hold at {percent(confidence)} confidence")
        columns = {
            "rank": [str(model.rank or UNKNOWN) for model in models],
            "range": [rank_range(model.rank_low, model.rank_high) for model in models],
        }
        write_columns(axes, columns)

    return Panel(draw, f"rank ranges in {metric}", [model.name for model in models])


def tied_sets_panel(result: RankResult, models: Sequence[RankedModel]) -> Panel:
    """A critical-difference diagram. Each method has a row, with a line from it to the sets' bars.

    A set need not hold every method between its ends, so its bar has a dot at each member.
    """
    ordered = sorted(((m.name, m.mean_rank) for m in models if m.mean_rank), key=_mean_rank)
    ranks = {own[0]: _mean_rank(own) for own in ordered}
    sets = [own["models"] for own in result.tied_sets if own["metric"] == models[0].metric]

    def draw(axes: Axes, _: Lettering) -> None:
        places, values = range(len(ranks)), list(ranks.values())
        axes.vlines(values, places, len(ranks) + len(sets), color="#bbbbbb", linewidth=0.8)
        looks = [FIRST if own["rank_low"] == 1 else BEHIND for _, own in ordered]
        plot_points(axes, list(zip(values, places, looks, strict=True)))
        for place, members in enumerate(sets, len(ranks)):
            at = [ranks[member] for member in members]
            axes.plot(at, [place] * len(at), "-o", color="black", linewidth=2.5, markersize=5)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set_xlabel(
            "mean rank (1 is best); models with no bar\n"
            f"in common differ, at {percent(result.confidence)} confidence"
        )
        columns = {
            "mean rank": [f"{rank:.2f}" for rank in values],
            "range": [rank_range(own["rank_low"], own["rank_high"]) for _, own in ordered],
        }
        write_columns(axes, columns)

    names = [*ranks, *["cannot be told apart"] * len(sets)]
    return Panel(draw, f"mean rank over {models[0].n:,} data sets", names)


def _mean_rank(named: tuple[str, MeanRank]) -> float:
    return named[1]["estimate"] or 0.0
