"""Setting a table of plain text as booktabs floats, each of which fits on a page."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evalaudit.render.latex.escaping import FOREIGN, escaped
from evalaudit.render.typeset import shortened

# Widths are in characters. A table that is still wider than the page's text is scaled down.
WIDEST_TABLE, WIDEST_IN_ONE_COLUMN, WIDEST_CELL, GAP = 130, 55, 36, 2
WIDEST_HEADING, CODE_POINT_WIDTH, MOST_LINES = 20, 8, 36
LONGEST_CELL = 500
VARIABLES = {" n = ": " $n$~=~", " column n ": " column $n$ ", " p-values": " $p$-values"}
_UNBROKEN = re.compile(r"\S{15,}")
_PIECE = re.compile(r"[^-_/.:]{1,14}[-_/.:]?|.")


class Column(NamedTuple):
    """`cells` has one for each row. A column that `follows` stays beside the one before it."""

    heading: str
    cells: list[str]
    is_text: bool = False
    follows: bool = False


class Table(NamedTuple):
    """The first of the `columns` names the rows. `sections` gives each row its subheading."""

    title: str
    caption: str
    columns: list[Column]
    sections: Sequence[str] = ()


def floats(table: Table) -> Iterator[str]:
    caption = escaped(table.caption)
    for words, typeset in VARIABLES.items():
        caption = caption.replace(words, typeset)
    for columns in _blocks(table.columns):
        for rows in _pages(columns, table.sections):
            yield _float(table, caption, columns, rows)
            caption = f"{table.title}, continued."


def _width(text: str) -> int:
    return len(text) + (0 if text.isascii() else escaped(text).count(FOREIGN) * CODE_POINT_WIDTH)


def _column_width(column: Column) -> int:
    cells = max(map(_width, column.cells), default=0)
    heading = min(_width(column.heading), WIDEST_HEADING)
    return max(heading, min(cells, WIDEST_CELL) if column.is_text else cells) + GAP


def _blocks(columns: list[Column]) -> list[list[Column]]:
    """Blocks of about equal width, each of which starts with the names."""
    names, rest = columns[0], columns[1:]
    total = sum(map(_column_width, rest))
    share = total / max(math.ceil(total / (WIDEST_TABLE - _column_width(names))), 1)
    blocks, used = [[names]], 0
    for column in rest:
        if not column.follows and used + _column_width(column) / 2 > share * len(blocks):
            blocks.append([names])
        blocks[-1].append(column)
        used += _column_width(column)
    return blocks


def _pages(columns: list[Column], sections: Sequence[str]) -> Iterator[range]:
    count, start, lines = len(columns[0].cells), 0, 0.0
    for row in range(count):
        texts = [shortened(own.cells[row], LONGEST_CELL) for own in columns if own.is_text]
        widest = max(map(_width, texts), default=0)
        height = 1.0 if widest <= WIDEST_CELL else 1 + 1.3 * widest / WIDEST_CELL
        if sections and (row == start or sections[row] != sections[row - 1]):
            height += 1.5
        if row > start and lines + height > MOST_LINES:
            yield range(start, row)
            start, lines = row, 0
        lines += height
    yield range(start, count)


def _cell(text: str, widest: int, place: str = "t", align: str = r"\raggedright") -> str:
    """Text that is too wide wraps, even where it has no spaces."""
    text = shortened(text, LONGEST_CELL)
    if _width(text) <= widest:
        return escaped(text)
    words = (
        r"\allowbreak{}".join(map(escaped, _PIECE.findall(word)))
        if _UNBROKEN.fullmatch(word)
        else escaped(word)
        for word in text.split(" ")
    )
    return rf"\parbox[{place}]{{{widest / 2:g}em}}{{{align} {' '.join(words)}\strut}}"


def _heading(column: Column) -> str:
    if column.heading in ("n", "p"):
        return f"${column.heading}$"
    if column.is_text:
        return _cell(column.heading, WIDEST_CELL, "b")
    return _cell(column.heading, WIDEST_HEADING, "b", r"\raggedleft")


def _body(columns: list[Column], sections: Sequence[str], rows: range) -> Iterator[str]:
    for row in rows:
        if sections and (row == rows.start or sections[row] != sections[row - 1]):
            if row > rows.start:
                yield r"\addlinespace"
            heading = _cell(sections[row], 2 * WIDEST_CELL)
            yield rf"\multicolumn{{{len(columns)}}}{{l}}{{\itshape {heading}}} \\"
        cells = (
            _cell(own.cells[row], WIDEST_CELL) if own.is_text else escaped(own.cells[row])
            for own in columns
        )
        yield (r"\quad{}" if sections else "") + " & ".join(cells) + r" \\"


def _float(table: Table, caption: str, columns: list[Column], rows: range) -> str:
    kind = "table*" if sum(map(_column_width, columns)) > WIDEST_IN_ONE_COLUMN else "table"
    lines = [
        rf"\begin{{{kind}}}[tbp]",
        r"\centering",
        rf"\caption[{table.title}]{{{caption}}}",
        r"\smallskip\small",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join('l' if own.is_text else 'r' for own in columns)}}}",
        r"\toprule",
        " & ".join(map(_heading, columns)) + r" \\",
        r"\midrule",
        *_body(columns, table.sections, rows),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines)
