"""A result's panels, put together as one figure with a key."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Annotation

from evalaudit.errors import InputError
from evalaudit.render.figure import ResultFigure, plot_settings
from evalaudit.render.lettering import Lettering, lettering_for
from evalaudit.render.panels import POINTS_PER_INCH, Panel, name_rows, width_of, wrapped
from evalaudit.render.plot_layout import MOST_PLOTTED, panels
from evalaudit.results.types import Result

# In inches. A panel's frame is its title, its x axis and the gap under it.
WIDTH, NARROWEST_AXES, MARGINS, PADDING = 8.5, 3.6, 0.3, 0.07
ROW_HEIGHT, LINE_HEIGHT, CURVE_HEIGHT, FRAME_HEIGHT, KEY_HEIGHT = 0.22, 0.15, 2.6, 0.8, 0.2
# In characters.
TITLE_WIDTH, KEY_WIDTH = 60, 110
TITLE_SIZE = 10


def as_figure(
    result: Result,
    if_empty: str = "Print it instead.",
    if_too_long: str = "Select fewer with where=, or use to_frame().",
    keeps_characters: bool = False,
) -> ResultFigure:
    """`if_empty` and `if_too_long` are the remedies to offer when there can be no plot.

    Unless it `keeps_characters`, those that no installed font has are written as code points.
    """
    found = list(panels(result))
    if not found:
        raise InputError(f"This result has no scores to plot. {if_empty}")
    if sum(len(panel.names) for panel in found) > MOST_PLOTTED:
        raise InputError(f"A plot has a limit of {MOST_PLOTTED} rows. {if_too_long}")
    lettering = lettering_for(
        "".join(own for panel in found for own in (panel.title, *panel.names))
    )
    if keeps_characters:
        lettering = lettering._replace(missing=frozenset())
    with plot_settings(lettering.families):
        return _drawn(found, lettering)


def _height(panel: Panel, lettering: Lettering) -> float:
    if not panel.names:
        return CURVE_HEIGHT
    breaks = max(wrapped(name, lettering).count("\n") for name in panel.names)
    return (len(panel.names) + 0.2) * (ROW_HEIGHT + breaks * LINE_HEIGHT)


def _drawn(found: Sequence[Panel], lettering: Lettering) -> ResultFigure:
    heights = [_height(panel, lettering) for panel in found]
    titles = [wrapped(panel.title, lettering, TITLE_WIDTH) for panel in found]
    frames = sum(FRAME_HEIGHT + title.count("\n") * LINE_HEIGHT for title in titles)
    engine = ConstrainedLayoutEngine(h_pad=PADDING, w_pad=PADDING, hspace=0)
    figure = ResultFigure((WIDTH, sum(heights) + frames), layout=engine)
    figure.fallbacks = lettering.families
    column = figure.subplots(len(found), squeeze=False, height_ratios=heights)[:, 0]
    leaders: dict[Hashable, Axes] = {}
    for axes, panel, title in zip(column, found, titles, strict=True):
        panel.draw(axes, lettering)
        axes.set_title(title, loc="left", fontweight="bold", fontsize=TITLE_SIZE, y=1)
        if panel.names:
            name_rows(axes, panel.names, lettering)
        if panel.scale is not None and leaders.setdefault(panel.scale, axes) is not axes:
            axes.sharex(leaders[panel.scale])
    for leader in leaders.values():
        leader.autoscale(axis="x")
    _widen(figure, titles)
    _add_key(figure)
    return figure


def _widen(figure: ResultFigure, titles: Sequence[str]) -> None:
    """Long names widen the figure, so that the axes keep their room and their titles fit."""
    names = [label.get_text() for axes in figure.axes for label in axes.get_yticklabels()]
    headings = [own for axes in figure.axes for own in axes.texts if isinstance(own, Annotation)]
    beside = width_of(names, FontProperties()) + max(
        (own.xyann[0] for own in headings if own.get_text()), default=0
    )
    over = width_of(titles, FontProperties(weight="bold", size=TITLE_SIZE)) / POINTS_PER_INCH
    needed = beside / POINTS_PER_INCH + max(over, NARROWEST_AXES) + MARGINS
    figure.set_figwidth(max(WIDTH, needed))


def _add_key(figure: ResultFigure) -> None:
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if not entries:
        return
    # Each entry also takes about eight characters for its symbol and the gap after it.
    across = len(entries)
    if sum(len(label) + 8 for label in entries) > KEY_WIDTH:
        across = max(KEY_WIDTH // (max(map(len, entries)) + 8), 1)
    figure.legend(
        entries.values(), entries, loc="outside upper center", ncols=across, frameon=False
    )
    rows = -(-len(entries) // across)
    figure.set_figheight(figure.get_figheight() + (rows + 0.5) * KEY_HEIGHT)


def as_image(result: Result, kind: str) -> bytes:
    figure = as_figure(
        result,
        if_empty="Write --output as .json, .md, .tex or .csv.",
        if_too_long="Select fewer with --where, or write .csv.",
        keeps_characters=kind == "svg",
    )
    return figure.as_bytes(kind)


def as_svg(result: Result) -> bytes:
    return as_image(result, "svg")


def as_png(result: Result) -> bytes:
    return as_image(result, "png")


def as_pdf(result: Result) -> bytes:
    return as_image(result, "pdf")
