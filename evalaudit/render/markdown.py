"""A report for a pull-request comment or a job summary: verdict first."""

from collections.abc import Iterator, Sequence

from evalaudit.render import layout
from evalaudit.render.gate_table import gate_grid
from evalaudit.render.grids import WORD_COLUMNS, Grid
from evalaudit.render.text import markdown_text
from evalaudit.results.types import Comparison, Result

MOST_BROKEN_LISTS = 5


def as_markdown(result: Result) -> str:
    return "\n\n".join(_blocks(result)) + "\n"


def _blocks(result: Result) -> Iterator[str]:
    if result.gate is not None:
        yield from _grid(gate_grid(result), "##")
        yield "\n".join(f"- {markdown_text(reason)}" for reason in result.gate.reasons)
    for place, sentence in enumerate(map(markdown_text, result.summary)):
        yield sentence if place else f"**{sentence}**"
    for grid in layout.grids(result):
        yield from _grid(grid, "####")
    if result.warnings:
        yield "#### Warnings"
        yield "\n".join(
            f"- `{code}`: {markdown_text(text)}" for code, text in layout.shown_warnings(result)
        )
    for pair in [pair for pair in result.comparisons if pair.first_broken][:MOST_BROKEN_LISTS]:
        yield from _broken(pair)
    if context := layout.context(result):
        yield markdown_text(context)


def _grid(grid: Grid, heading: str) -> Iterator[str]:
    yield f"{heading} {markdown_text(grid.title)}"
    yield _table(grid.header, [row.cells for row in grid.rows])
    if grid.footnote:
        yield markdown_text(grid.footnote)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], numeric: bool = True) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(markdown_text(cell, in_line=True) for cell in cells)} |"

    rule = "|".join(
        "--:" if numeric and place and name not in WORD_COLUMNS else ":--"
        for place, name in enumerate(header)
    )
    return "\n".join([line(header), f"|{rule}|", *map(line, rows)])


def _broken(pair: Comparison) -> Iterator[str]:
    rows = pair.first_broken or []
    yield f"<details><summary>First {len(rows)} of {pair.broken:,} broken examples</summary>"
    yield markdown_text(f"{pair.candidate} against {pair.baseline}, in {pair.metric}:")
    cells = [
        [cell if isinstance(cell, str) else f"{cell:g}" for cell in row.values()] for row in rows
    ]
    yield _table([name.replace("_", " ") for name in rows[0]], cells, numeric=False)
    yield "</details>"
