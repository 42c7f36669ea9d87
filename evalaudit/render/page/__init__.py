"""A report as one HTML page that needs no network."""

import base64
import hashlib
import json
from collections.abc import Iterator
from importlib.resources import files

from evalaudit.errors import InputError
from evalaudit.render import html
from evalaudit.render.formats import FORMATS
from evalaudit.render.page.examples import examples_data
from evalaudit.results.types import CheckResult, Result, SheetResult

MOST_ROWS = 1000
_LINK = '<p><a href="#changes">Go to the examples that changed</a></p>'


def as_page(result: Result) -> str:
    style, script = (_asset(name) for name in ("page.css", "page.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    # Whatever the examples hold, the browser then fetches nothing and runs only our script.
    policy = (
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
        f"script-src 'sha256-{digest}'"
    )
    lines = [
        "<!doctype html>",
        '<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>evalaudit {result.command}</title>",
        f"<style>{style}</style></head><body><main>",
        *html.verdict_blocks(result),
        *([_LINK] if result.changes and result.changes.lists else []),
        *_plot(result),
        *html.table_blocks(result, MOST_ROWS),
        *_examples(result, script),
        html.element("footer", f"evalaudit {result.provenance['version']}, {result.command}"),
        "</main></body></html>",
    ]
    return "\n".join(lines) + "\n"


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _plot(result: Result) -> Iterator[str]:
    if isinstance(result, CheckResult | SheetResult):
        return
    try:
        drawing = base64.b64encode(FORMATS["svg"].as_bytes(result)).decode()
    except InputError as error:
        yield html.element("p", f"The plot is left out. {error}", html.FAINT)
    else:
        about = "A plot of the figures in the tables below"
        yield f'<img id="plot" alt="{about}" src="data:image/svg+xml;base64,{drawing}">'


def _examples(result: Result, script: str) -> Iterator[str]:
    if (changes := result.changes) is None:
        return
    yield '<section id="changes"><h2>Examples that changed</h2>'
    yield from (html.element("p", note, html.FAINT) for note in changes.notes)
    if changes.lists:
        data = json.dumps(examples_data(result, changes), ensure_ascii=False, separators=(",", ":"))
        # Without a `<`, nothing in the text can close the element that holds it.
        inert = data.replace("<", "\\u003c")
        yield _asset("examples.html")
        yield f'<script id="data" type="application/json">{inert}</script>'
        yield f"<script>{script}</script>"
    yield "</section>"
