"""A report for the terminal: verdict first, and whole at 80 columns, piped, and without colour."""

from __future__ import annotations

import sys

from rich.text import Text

from evalaudit.render import layout
from evalaudit.render.bars import BOXES, PLAIN
from evalaudit.render.gate_table import gate_grid, headline, rules_beside_figures, shown_reasons
from evalaudit.render.grids import Grid, joined_notes
from evalaudit.render.terminal_grid import INDENT, STYLES, fits, fitted, wrapped
from evalaudit.results.types import Result

PLAIN_WIDTH, WIDEST_TEXT = 80, 100


def report(result: Result, width: int, can_draw: bool) -> Text:
    """`can_draw` is whether the terminal has box-drawing characters."""
    page, gate, glyphs = Text(), result.gate, BOXES if can_draw else PLAIN

    def say(text: str, style: str = "", indent: str = "") -> None:
        if text:
            page.append("\n".join(wrapped(text, min(width, WIDEST_TEXT), indent)) + "\n", style)

    def pause() -> None:
        page.append("\n" if len(page) else "")

    def show(grid: Grid) -> None:
        pause()
        say(grid.title, "bold")
        lines, notes = fitted(grid, width, glyphs)
        for line in lines:
            page.append_tokens([*line, ("\n", "")])
        say(joined_notes([*notes, grid.footnote]), "dim")

    sentences = [*result.summary[:1], *layout.later_sentences(result)]
    if gate is not None:
        say(f"{headline(result)}.", f"bold {STYLES[gate.outcome]}")
        first, *others = shown_reasons(result)
        say(first)
        sentences = [*others, *sentences]
    elif sentences:
        say(sentences.pop(0), "bold")
    say(layout.context(result), "dim")
    if gate is not None and not rules_beside_figures(result):
        show(gate_grid(result)._replace(title="gate"))
    for grid in layout.grids(result):
        for part in grid.parts if grid.parts and not fits(grid, width, glyphs) else [grid]:
            show(part)
    if sentences:
        pause()
    for sentence in sentences:
        say(sentence)
    for code, message in layout.shown_warnings(result):
        pause()
        say(f"warning [{code}]: {message}", "yellow", INDENT)
    if gate is not None:
        # The end of a CI log is what people see first.
        pause()
        say(f"{headline(result)}.", f"bold {STYLES[gate.outcome]}")
    return page


def plain_report(result: Result) -> str:
    """For print(), which adds the last newline and fails on characters that stdout lacks."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return report(result, PLAIN_WIDTH, encoding.lower().startswith("utf")).plain.rstrip("\n")
