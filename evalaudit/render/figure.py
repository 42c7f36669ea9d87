"""A matplotlib figure that looks the same wherever and whenever it is drawn."""

import io
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import matplotlib
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure

DOTS_PER_INCH = 130
# Names are text, never formulas; and the same result gives the same file.
SETTINGS: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.formatter.useoffset": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "evalaudit",
    # TrueType, because journals refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None},
    "png": {"Software": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}
# These say that a fallback font has no bold, or has tables that a PDF does not need.
FONT_LOGS = ("matplotlib.font_manager", "fontTools")


@contextmanager
def plot_settings(fallbacks: Sequence[str] = ()) -> Iterator[None]:
    """`fallbacks` are the font families for the characters that the usual font lacks."""
    families = list(dict.fromkeys([*matplotlib.rcParams["font.family"], *fallbacks]))
    with (
        matplotlib.rc_context(SETTINGS | {"font.family": families}),
        warnings.catch_warnings(),
        ExitStack() as restore,
    ):
        # An SVG keeps such characters, since whatever shows it has fonts of its own.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for log in map(logging.getLogger, FONT_LOGS):
            restore.callback(log.setLevel, log.level)
            log.setLevel(logging.ERROR)
        yield


class ResultFigure(Figure):
    """matplotlib makes tick labels as late as drawing, so the settings apply again then.

    pyplot does not know of this figure. A notebook therefore shows it once, as a cell's value.
    """

    fallbacks: Sequence[str] = ()

    def draw(self, renderer: RendererBase) -> None:
        with plot_settings(self.fallbacks):
            # Names are on the y axes, whose ticks a caller's edits may have made afresh.
            for axes in self.axes:
                for tick in axes.yaxis.majorTicks:
                    tick.label1.set_parse_math(False)
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        """A PDF's fonts are embedded after the drawing."""
        with plot_settings(self.fallbacks):
            super().savefig(*arguments, **options)

    def as_bytes(self, kind: str) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format=kind, dpi=DOTS_PER_INCH, metadata=UNDATED[kind])
        return image.getvalue()

    def _repr_png_(self) -> bytes:
        """Jupyter cannot show a plain Figure until pyplot has been used."""
        return self.as_bytes("png")
