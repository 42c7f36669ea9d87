"""What every panel of a plot shares: its colours, row names and columns of values."""

from __future__ import annotations

import heapq
import textwrap
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import ScaledTranslation

from evalaudit.render.lettering import Lettering
from evalaudit.render.typeset import shortened

BLUE, GREY, ORANGE, GREEN, RED = "#2b5c8a", "#6b6b6b", "#c96a00", "#1a7f4b", "#c0392b"
FAINT = "#eeeeee"
# In characters.
NAME_WIDTH, LONGEST_LABEL = 36, 140
# In points.
COLUMN_GAP, POINTS_PER_INCH = 10, 72
MOST_MEASURED = 5


class Panel(NamedTuple):
    """One pair of axes: how to `draw` in it, its `title`, and the `names` of its rows, if any.

    Panels with the same `scale` share their x axis.
    """

    draw: Callable[[Axes, Lettering], None]
    title: str
    names: Sequence[str] = ()
    scale: Hashable = None


def wrapped(text: str, lettering: Lettering, width: int = NAME_WIDTH) -> str:
    text = lettering.spelled(shortened(text, LONGEST_LABEL))
    wide = sum(unicodedata.east_asian_width(own) in "WF" for own in text)
    fitting = max(width * len(text) // max(len(text) + wide, 1), 1)
    return "\n".join(textwrap.wrap(shortened(text, 2 * LONGEST_LABEL), fitting))


def width_of(texts: Iterable[str], font: FontProperties) -> float:
    """In points, of the widest line. Measuring is slow, so only the longest few are measured."""
    lines = sorted({line for text in texts for line in text.splitlines()})
    return max(
        (
            text_to_path.get_text_width_height_descent(line, font, False)[0]
            for line in heapq.nlargest(MOST_MEASURED, lines, key=len)
        ),
        default=0.0,
    )


def name_rows(axes: Axes, names: Sequence[str], lettering: Lettering) -> None:
    axes.set_yticks(range(len(names)), [wrapped(name, lettering) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(color=FAINT)
    axes.set_axisbelow(True)


def write_columns(axes: Axes, columns: Mapping[str, Sequence[str]]) -> None:
    """Right-aligned columns beside the axes, under their headings. An empty one is left out."""
    right = 0.0
    for heading, cells in columns.items():
        if not any(cells):
            continue
        right += COLUMN_GAP + width_of([heading, *cells], FontProperties())
        axes.annotate(
            heading,
            (1, 1),
            (right, 6),
            xycoords="axes fraction",
            textcoords="offset points",
            ha="right",
            color=GREY,
        )
        shift = ScaledTranslation(right / POINTS_PER_INCH, 0, axes.figure.dpi_scale_trans)
        beside = axes.get_yaxis_transform() + shift
        for place, cell in enumerate(cells):
            # The heading alone makes the room, which spares measuring every cell again.
            axes.text(1, place, cell, transform=beside, ha="right", va="center", in_layout=False)
