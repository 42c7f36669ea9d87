"""A report for a pull-request comment or a job summary: verdict first, and detail folded."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from evalaudit.errors import counted
from evalaudit.render import layout
from evalaudit.render.gate_table import gate_grid, headline, shown_reasons
from evalaudit.render.grids import MOST_ROWS, WORD_COLUMNS, Grid
from evalaudit.render.names import shortened
from evalaudit.render.text import markdown_cell, markdown_text, summary_text
from evalaudit.results.types import Comparison, Result

# GitHub refuses a comment of over 65,536 characters. The rest is for what a workflow adds to it.
MOST_BYTES = 64_000
MOST_UNFOLDED_ROWS, MOST_UNFOLDED_WARNINGS = 30, 3
MOST_REASONS = 5
SHORTENED = "This report is shortened to fit in a comment. The JSON has all of it."


class _Size(NamedTuple):
    """The most rows in a table, characters in a cell and in a sentence, and lists of examples."""

    rows: int
    cell: int
    sentence: int
    lists: int


SIZES = [
    _Size(MOST_ROWS, 400, 4000, 5),
    _Size(60, 120, 1500, 3),
    _Size(20, 80, 800, 1),
    _Size(5, 60, 400, 0),
]


def as_markdown(result: Result) -> str:
    """With as much detail as fits."""
    for size in SIZES:
        text = _joined([*_blocks(result, size), *[SHORTENED] * (size != SIZES[0])])
        if len(text.encode()) <= MOST_BYTES:
            return text
    gate = [f"## {headline(result)}"] if result.gate else []
    verdict = [f"**{_sentence(text, SIZES[-1])}**" for text in result.summary[:1]]
    warned = [f"There are {counted(len(result.warnings), 'warning')}."] * bool(result.warnings)
    return _joined([*gate, *verdict, *warned, SHORTENED])


def _joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _blocks(result: Result, size: _Size) -> Iterator[str]:
    grids = list(layout.grids(result, size.rows))
    if result.gate is not None:
        yield f"## {headline(result)}"
        yield from _grid(gate_grid(result, min(size.rows, MOST_UNFOLDED_ROWS)), size)
        reasons = shown_reasons(result, MOST_REASONS)
        yield "\n".join(f"- {_sentence(reason, size)}" for reason in reasons)
    yield from (f"**{_sentence(text, size)}**" for text in result.summary[:1])
    yield _sentence(layout.context(result), size)
    if grids and result.gate is None and len(grids[0].rows) <= MOST_UNFOLDED_ROWS:
        yield from _titled([grids.pop(0)], size)
    yield from (_sentence(text, size) for text in layout.later_sentences(result))
    yield from _warnings(result, size)
    if grids:
        titles = _clipped("; ".join(grid.title for grid in grids), size.cell)
        yield from _folded(f"Table{'s' * (len(grids) > 1)}: {titles}", _titled(grids, size))
    broken = [pair for pair in result.comparisons if pair.first_broken]
    # The candidates that are shown to be worse are the ones to look into.
    for pair in sorted(broken, key=lambda pair: pair.verdict != "worse")[: size.lists]:
        yield from _broken(pair, size)
    if len(broken) > size.lists:
        rest = counted(len(broken) - size.lists, "more comparison" if size.lists else "comparison")
        yield f"The JSON lists the first broken examples of {rest}."


def _folded(summary: str, blocks: Iterable[str]) -> Iterator[str]:
    yield f"<details><summary>{summary_text(summary)}</summary>"
    yield from blocks
    yield "</details>"


def _warnings(result: Result, size: _Size) -> Iterator[str]:
    warnings = dict(layout.shown_warnings(result))
    listed = "\n".join(f"- `{code}`: {_sentence(text, size)}" for code, text in warnings.items())
    if len(warnings) > MOST_UNFOLDED_WARNINGS:
        yield from _folded(f"Warnings: {', '.join(warnings)}", [listed])
    elif warnings:
        yield from ("#### Warnings", listed)


def _titled(grids: Iterable[Grid], size: _Size) -> Iterator[str]:
    for grid in grids:
        yield f"#### {_sentence(grid.title, size)}"
        yield from _grid(grid, size)


def _grid(grid: Grid, size: _Size) -> Iterator[str]:
    yield _table(grid.header, [row.cells for row in grid.rows], size, grid.labels)
    yield _sentence(grid.footnote, size)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], size: _Size, labels: int) -> str:
    """The first `labels` columns hold text, and so do those that are known by their headings."""
    short = shortened((cell for row in (header, *rows) for cell in row), size.cell)
    # No cut tells these apart, so a number does.
    alike = [cell for cell, cut in short.items() if len(cut) > size.cell]
    short |= {cell: f"{_clipped(cell, size.cell)} [{k}]" for k, cell in enumerate(alike, 1)}

    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(markdown_cell(short[cell]) for cell in cells)} |"

    rule = "|".join(
        ":--" if place < labels or name in WORD_COLUMNS else "--:"
        for place, name in enumerate(header)
    )
    return "\n".join([line(header), f"|{rule}|", *map(line, rows)])


def _clipped(text: str, length: int) -> str:
    """A sentence ends in its figures or its remedy, so it loses its middle."""
    return text if len(text) <= length else f"{text[: length // 2]} … {text[-length // 2 :]}"


def _sentence(text: str, size: _Size) -> str:
    return markdown_text(_clipped(text, size.sentence))


def _broken(pair: Comparison, size: _Size) -> Iterator[str]:
    rows = pair.first_broken or []
    cells = [
        [cell if isinstance(cell, str) else f"{cell:g}" for cell in row.values()] for row in rows
    ]
    header = [name.replace("_", " ") for name in rows[0]]
    yield from _folded(
        f"First {len(rows)} of {pair.broken:,} broken examples"
        + ", by the judge's grades" * bool(pair.judge),
        [
            _sentence(f"{pair.candidate} against {pair.baseline}, in {pair.metric}:", size),
            _table(header, cells, size, len(header)),
        ],
    )
