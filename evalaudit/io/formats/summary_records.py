"""Objects of settings or totals before or after the rows of a JSON file, which are not examples."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

import numpy as np

from evalaudit.cautions import caution
from evalaudit.errors import counted
from evalaudit.io.formats.records import Record, from_records
from evalaudit.io.selection import PREVIEW_ROWS, Selection
from evalaudit.io.table import Table

FEWEST_ROWS = 3
_ABOUT_THE_RUN = re.compile(
    r"(?i)(^|[\W_])(summary|aggregates?|overall|totals?|average|avg|mean|accuracy|config|meta|"
    r"metadata|header|settings)($|[\W_])"
)
_KIND_OF_RECORD = re.compile(r"(?i)_*(record_?|row_?)?(type|kind|event|record)_*")


def summary_test(head: list[Record], selection: Selection) -> Callable[[Record], bool]:
    """A test of whether a flat record is about the whole run, given the first ones."""
    counts = Counter(chain.from_iterable(head))
    usual = {field for field, count in counts.items() if 2 * count > len(head)}
    middle = head[len(head) // 2] if head else {}
    kinds = set(filter(_KIND_OF_RECORD.fullmatch, usual))
    # An example that failed may lack everything else, but it still says which example it is.
    own = {
        field
        for field in usual - kinds
        if not selection.may_be_scored(field)
        and len({str(record.get(field)) for record in head}) > len(head) / 10 + 2
        and not isinstance(middle.get(field), float)
        and not re.search(r"(?i)time|date|^ts$", field)
    }

    def is_summary(record: Record) -> bool:
        if record.keys() >= usual or len(head) <= FEWEST_ROWS or not own.isdisjoint(record):
            return False
        said = [str(record[f]) for f in kinds if f in record and record[f] != middle.get(f)]
        return any(map(_ABOUT_THE_RUN.search, [*said, *(record.keys() - usual)]))

    return is_summary


def from_rows_and_summaries(
    name: str, records: Iterable[Record], locate: Callable[[int], str], selection: Selection
) -> Table:
    """A table of flat records, without any summaries at either end."""
    records = iter(records)
    head = list(islice(records, PREVIEW_ROWS))
    is_summary, skipped = summary_test(head, selection), list[int]()

    def rows() -> Iterator[Record]:
        # An empty record keeps a summary's place, and its fields out of the table.
        held: list[Record] = []
        place = -1
        for place, record in enumerate(chain(head, records)):
            if not is_summary(record):
                if held:
                    yield from held  # between rows it may part two runs, so it is not hidden
                    held = []
                yield record
            elif place == len(skipped):
                skipped.append(place)
                yield {}
            else:
                held.append(record)
        skipped.extend(range(place + 1 - len(held), place + 1))
        yield from ({} for _ in held)

    table = from_records(name, rows(), locate, selection)
    if not skipped:
        return table
    message = (
        f"{locate(skipped[0])}: left out {counted(len(skipped), 'object')} of settings or summary "
        "figures. Give an object that is real data the fields of the others."
    )
    table.cautions.append(caution("rows-skipped", message, rows=len(skipped)))
    return table.keep(~np.isin(np.arange(table.rows), skipped), "headings or summary figures")
