"""A report for a notebook: verdict first.

Styles are inline, because notebooks strip or share style sheets. Text keeps the theme's colour
and tints are translucent, so that both read on light and dark backgrounds.
"""

from collections.abc import Iterable, Iterator
from html import escape

from evalaudit.render import layout
from evalaudit.render.gate_table import gate_grid, headline, shown_reasons
from evalaudit.render.grids import MOST_ROWS, TONED_COLUMNS, WORD_COLUMNS, Grid, Row
from evalaudit.render.text import harmless
from evalaudit.results.types import Result

TINTS = {
    **dict.fromkeys(["better", "pass", "ok", "significant"], "rgba(46,160,67,0.25)"),
    **dict.fromkeys(["worse", "fail", "problem"], "rgba(248,81,73,0.25)"),
    **dict.fromkeys(["inconclusive", "note"], "rgba(210,153,34,0.25)"),
    **dict.fromkeys(["equivalent", "higher", "lower", "chosen"], "rgba(56,139,253,0.25)"),
}
MOST_REASONS = 20
BOLD, FAINT = "font-weight:bold", "opacity:0.75;font-size:0.9em"
CELL = "padding:0.25em 0.7em;border-bottom:1px solid rgba(128,128,128,0.3)"
# These classes stop MathJax 2 and 3 from reading the text between two dollar signs as a formula.
NO_MATH = "tex2jax_ignore mathjax_ignore"


def as_html(result: Result) -> str:
    blocks = [*verdict_blocks(result), *table_blocks(result)]
    return "\n".join([f'<div class="evalaudit {NO_MATH}">', *blocks, "</div>"])


def verdict_blocks(result: Result) -> Iterator[str]:
    if (gate := result.gate) is not None:
        yield _notice(headline(result), shown_reasons(result, MOST_REASONS), TINTS[gate.outcome])
        yield from _table(gate_grid(result))
    yield from (element("p", sentence, BOLD) for sentence in result.summary[:1])
    if context := layout.context(result):
        yield element("p", context, FAINT)


def table_blocks(result: Result, most_rows: int = MOST_ROWS) -> Iterator[str]:
    for grid in layout.grids(result, most_rows):
        yield element("p", grid.title, f"{BOLD};margin:1em 0 0.2em")
        yield from _table(grid)
    yield from (element("p", sentence) for sentence in layout.later_sentences(result))
    if result.warnings:
        warnings = (f"[{code}] {message}" for code, message in layout.shown_warnings(result))
        yield _notice("Warnings", warnings, TINTS["note"])


def element(tag: str, text: str, style: str = "") -> str:
    """All text passes through here, so that none of it is read as markup."""
    # JupyterLab's MathJax may ignore the classes, but no formula reaches across an element.
    content = escape(harmless(text)).replace("$", "<span>$</span>")
    return f'<{tag} style="{style}">{content}</{tag}>' if style else f"<{tag}>{content}</{tag}>"


def _notice(heading: str, items: Iterable[str], tint: str) -> str:
    listed = "".join(element("li", item) for item in items)
    return (
        f'<div style="background:{tint};padding:0.5em 0.8em;margin:0.8em 0;border-radius:4px">'
        f'{element("div", heading, BOLD)}<ul style="margin:0.2em 0">{listed}</ul></div>'
    )


def _table(grid: Grid) -> Iterator[str]:
    yield '<table style="border-collapse:collapse;margin:0;table-layout:auto;color:inherit">'
    yield f"<thead>{_row('th', Row(grid.header), grid)}</thead><tbody>"
    yield from (_row("td", row, grid) for row in grid.rows)
    yield "</tbody></table>"
    if grid.footnote:
        yield element("p", grid.footnote, FAINT)


def _row(tag: str, row: Row, grid: Grid) -> str:
    cells = []
    for place, (heading, cell) in enumerate(zip(grid.header, row.cells, strict=True)):
        is_figure = place >= grid.labels and heading not in WORD_COLUMNS
        style = f"{CELL};text-align:{'right;white-space:nowrap' if is_figure else 'left'}"
        if row.tone in TINTS and (row.tone == "chosen" or heading in TONED_COLUMNS):
            style += f";background:{TINTS[row.tone]}"
        cells.append(element(tag, cell, style))
    return f"<tr>{''.join(cells)}</tr>"
