"""The registry of outputs. A new one is a function from a result to text or bytes, and a line."""

from pkgutil import resolve_name
from typing import NamedTuple

from evalaudit.errors import import_extra
from evalaudit.render.data import as_csv
from evalaudit.results.types import Result

__all__ = ["FORMATS", "FORMAT_OF_SUFFIX", "Format", "as_csv", "as_text"]


class Format(NamedTuple):
    """`renderer` is "module:function", which is imported only when the format is used.

    A format that `is_plot` gives bytes and needs matplotlib. The others give text.
    """

    suffix: str
    renderer: str
    is_plot: bool = False

    def check_installed(self, purpose: str) -> None:
        """`purpose` starts the message that says what to install."""
        if self.is_plot:
            import_extra("matplotlib", "plot", purpose)

    def as_bytes(self, result: Result) -> bytes:
        """The content of a file in this format."""
        self.check_installed(f"A {self.suffix} file")
        content: str | bytes = resolve_name(self.renderer)(result)
        return content.encode() if isinstance(content, str) else content


FORMATS = {
    "json": Format(".json", "evalaudit.render.data:as_json"),
    "markdown": Format(".md", "evalaudit.render.markdown:as_markdown"),
    "csv": Format(".csv", "evalaudit.render.data:result_as_csv"),
    "junit": Format(".xml", "evalaudit.render.junit:as_junit"),
    "html": Format(".html", "evalaudit.render.page:as_page"),
    "latex": Format(".tex", "evalaudit.render.latex:as_latex"),
    "svg": Format(".svg", "evalaudit.render.plots:as_svg", is_plot=True),
    "png": Format(".png", "evalaudit.render.plots:as_png", is_plot=True),
    "pdf": Format(".pdf", "evalaudit.render.plots:as_pdf", is_plot=True),
}
FORMAT_OF_SUFFIX = {entry.suffix: entry for entry in FORMATS.values()}


def as_text(result: Result, kind: str) -> str:
    """`kind` is the name of a format that is not a plot."""
    return FORMATS[kind].as_bytes(result).decode()
