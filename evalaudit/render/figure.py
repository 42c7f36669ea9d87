"""A matplotlib figure that looks the same wherever and whenever it is drawn."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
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
    "svg.fonttype": "none",
    "svg.hashsalt": "evalaudit",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


@contextmanager
def plot_settings() -> Iterator[None]:
    with matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


class ResultFigure(Figure):
    """matplotlib makes tick labels as late as drawing, so the settings apply again then.

    pyplot does not know of this figure. A notebook therefore shows it once, as a cell's value.
    """

    def draw(self, renderer: RendererBase) -> None:
        with plot_settings():
            # Names are on the y axes, whose ticks a caller's edits may have made afresh.
            for axes in self.axes:
                for tick in axes.yaxis.majorTicks:
                    tick.label1.set_parse_math(False)
            super().draw(renderer)

    def as_bytes(self, kind: str) -> bytes:
        image = io.BytesIO()
        metadata = {"Date": None, "Creator": None} if kind == "svg" else {"Software": None}
        self.savefig(image, format=kind, dpi=DOTS_PER_INCH, metadata=metadata)
        return image.getvalue()

    def _repr_png_(self) -> bytes:
        """Jupyter cannot show a plain Figure until pyplot has been used."""
        return self.as_bytes("png")
