"""A result for other programs to read: JSON and CSV."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from itertools import chain

from evalaudit.render.text import spreadsheet_text
from evalaudit.results.types import Figures, Result


def as_json(result: Result) -> str:
    return json.dumps(result.to_dict(), indent=2, allow_nan=False) + "\n"


def result_as_csv(result: Result) -> str:
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    start = "\ufeff" if result.command == "to-label" else ""
    return start + as_csv(result.to_rows())


def as_csv(rows: Sequence[Figures], first_columns: Iterable[str] = ()) -> str:
    text = io.StringIO()
    columns = list(dict.fromkeys(chain(first_columns, *rows)))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow(
            {k: spreadsheet_text(v) if isinstance(v, str) else v for k, v in row.items()}
        )
    return text.getvalue()
