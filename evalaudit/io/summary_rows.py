"""Rows of totals or averages at the top or the bottom of a table, which are not examples."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from evalaudit.arrays import Mask, is_binary
from evalaudit.cautions import caution
from evalaudit.errors import counted, first_few
from evalaudit.io import arrow, values
from evalaudit.io.table import INDEX, Table

LONGEST_FOOTER = 12
LONGEST_TITLE = 40
# Spreadsheets show figures rounded.
TOLERANCE = 5e-3
_STATISTICS: dict[str, Callable[[Any], Any]] = {
    r"(sub)?totals?|sum|summe|gesamt\w*|totale|итого|всего|[合总總小][计計]|합계": np.sum,
    r"mean|average|averages|avg|overall|all": np.mean,
    r"mittelwert|durchschnitt|moyenne|promedio|média|среднее|平均[值値分]?|평균": np.mean,
    r"median": np.median,
    r"min|minimum": np.min,
    r"max|maximum": np.max,
    r"std|sd|stdev|stddev|deviation": lambda numbers: np.std(numbers, ddof=1),
    r"count|n|anzahl": len,
}
_SUMMARY_WORD = "|".join(_STATISTICS)
_ASIDE = r"\s[(\[].*[)\]]|\W+n ?= ?\d+|@\d+|\b\d+ (?=[a-z]+s\b)"
_FILLER = (
    r"grand|sub|standard|dev|macro|micro|weighted|final|of|the|rows?|examples?|items?|cases?|"
    r"questions?|tests?|scores?|accuracy|acc|correct|pass|passed|rate|results?|value|summary"
)


def without_rows(table: Table, skipped: Mask) -> Table:
    """Leave out rows of headings or summary figures, with a warning."""
    if not skipped.any():
        return table
    rows = np.flatnonzero(skipped)
    first_cells = (table.cell(next(iter(table.columns)), row) for row in rows.tolist())
    message = (
        f"{table.place(rows[0])}: left out {counted(len(rows), 'row')} of headings or summary "
        f"figures ({first_few(first_cells)}). Rename a row that is real data."
    )
    table.cautions.append(caution("rows-skipped", message, rows=len(rows)))
    return table.keep(~skipped, "headings or summary figures")


def without_summaries(table: Table) -> Table:
    skipped = np.zeros(table.rows, bool)
    for name in list(table.columns)[:3]:
        is_example = _like_the_middle(table, name)
        top = _titled_rows(table, name, range(table.rows), is_example)
        bottom = _titled_rows(table, name, range(table.rows)[::-1], is_example)
        body = slice(len(top), table.rows - len(bottom))
        if body.start < body.stop:
            for block in (top, bottom):
                # The block's inner rows may be examples whose names only sound like statistics.
                while block and not _is_summary(table, name, block[-1], body):
                    block.pop()
                skipped[block] = True
    return without_rows(table, skipped)


def _words(cell: str) -> list[str]:
    """Without an aside, such as `(n=200)`."""
    if len(cell) > LONGEST_TITLE:
        return []
    return re.findall(r"[^\W_]+", re.sub(_ASIDE, " ", cell.lower()))


def _is_summary_title(cell: str) -> bool:
    words = _words(cell)
    return bool(words) and all(re.fullmatch(f"{_SUMMARY_WORD}|{_FILLER}", w) for w in words)


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _like_the_middle(table: Table, name: str) -> Callable[[str], bool]:
    """Where examples are numbered, a name with no number is out of place in any language."""
    if _has_digit(middle := table.cell(name, table.rows // 2)):
        sound_alike = _is_summary_title(middle)
        return lambda c: not c or (_has_digit(c) and (sound_alike or not _is_summary_title(c)))
    return lambda cell: not _is_summary_title(cell)


def _titled_rows(
    table: Table, name: str, rows: range, is_example: Callable[[str], bool]
) -> list[int]:
    """The rows from one end on whose cells in this column could be the titles of figures."""
    found = []
    for row in rows[: min(LONGEST_FOOTER, table.rows - 1)]:
        if is_example(table.cell(name, row)):
            break
        found.append(row)
    return found


def _is_summary(table: Table, name: str, row: int, body: slice) -> bool:
    """A row named `sum` or a label `average` may be real, so its name alone is not enough."""
    title, names = table.cell(name, row), table.text(name)[body]
    if arrow.is_in(names, arrow.strings([title])).any():
        return False
    is_titled = _is_summary_title(title)
    is_numbered = len(names) > 1 and arrow.matches(names, r"\d").all()
    statistics = [
        statistic
        for pattern, statistic in _STATISTICS.items()
        if any(re.fullmatch(pattern, word) for word in _words(title))
    ]
    # Ids that are numbered leave no room for a word, but a column of scores or labels may hold one.
    are_ids = is_numbered and not arrow.matches(names, r"^[-+]?\d*[.,]\d+$").any()
    # An overall verdict may be a plain pass or fail.
    is_graded = "overall" not in _words(title) and _has_own_grade(table, row, body, statistics)
    if (
        is_titled
        and statistics
        and are_ids
        and not is_graded
        and len(arrow.encode([names])[1]) > 2 * (len(names) > 2)
    ):
        return True
    if not (is_titled or is_numbered):
        return False
    for other in [column for column in table.columns if column not in (name, INDEX)]:
        blank, numbers = arrow.is_blank(table.text(other)), values.parsed(table, other).numbers
        known = numbers[body][~np.isnan(numbers[body])]
        is_gap = blank[row] and not blank[body].any() and not len(known)
        if is_titled and statistics and is_gap and not is_graded:
            return True
        if is_graded and numbers[row] in known:
            continue
        is_counter = len(known) > 1 and np.all(np.diff(numbers) == 1)
        if len(known) > 1 and numbers[row] not in (0, 1) and not is_counter:
            # Under any other name, only a figure that no example could have is evidence.
            is_untold = not (is_titled or is_binary(known))
            if is_untold and known.min() <= numbers[row] <= known.max():
                continue
            # A mean lies among its values. A later timestamp is only close to it.
            figures = [known.sum(), 100 * known.mean(), *([] if is_untold else [known.mean()])]
            figures += [statistic(known) for statistic in statistics]
            if np.isclose(numbers[row], figures, TOLERANCE).any():
                return True
    return False


def _has_own_grade(
    table: Table, row: int, body: slice, statistics: list[Callable[[Any], Any]]
) -> bool:
    """Whether the row has a 0 or 1 among zeros and ones, other than the figure in its name."""
    for name in table.columns:
        if values.parse_numbers(table.columns[name].slice(row, 1)).numbers[0] in (0, 1):
            numbers = values.parsed(table, name).numbers
            known = numbers[body][~np.isnan(numbers[body])]
            is_grade = len(known) > 1 and is_binary(known)
            if is_grade and all(statistic(known) != numbers[row] for statistic in statistics):
                return True
    return False
