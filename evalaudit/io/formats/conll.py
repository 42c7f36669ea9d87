"""CoNLL files: a token a line, with its tags last, and a blank line after each sentence."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalaudit.errors import InputError, quote
from evalaudit.io import arrow
from evalaudit.io.arrow import Column
from evalaudit.io.lists import TAG
from evalaudit.io.table import Table

# conlleval takes -X- for the end of a sentence.
_BOUNDARY = r"^(-DOCSTART-|-X-)(\s|$)"


def is_conll(lines: list[str]) -> bool:
    """Whether every line ends in a tag. Some need a type, since a lone `B` may be an answer."""
    filled = (line for line in lines if line.strip() and not re.match(f"#|{_BOUNDARY}", line))
    # A token may hold a no-break space, as in a French number.
    rows = [re.findall(r"(?a)\S+", line) for line in filled]
    return (
        len(set(map(len, rows))) == 1
        and all(len(row) > 1 and re.fullmatch(TAG, row[-1]) for row in rows)
        and (any(len(row[-1]) > 1 for row in rows) or {row[-1] for row in rows} == {"O"})
    )


def sentences(name: str, lines: Column, has_key: bool) -> Table:
    """A row a sentence. As for conlleval, the last two fields are the true and the predicted tag.

    Beside a key, every file gives just its last field.
    """
    lines = pc.ascii_trim_whitespace(lines)
    fields = pc.ascii_split_whitespace(lines)
    offsets = arrow.to_numpy(fields.offsets)
    (codes,), distinct = arrow.encode([fields.values])
    is_tag = arrow.matches(distinct, f"^({TAG})$")[codes]
    is_comment = arrow.to_numpy(pc.starts_with(lines, "#")) & ~is_tag[offsets[1:] - 1]
    is_break = arrow.is_blank(lines) | arrow.matches(lines, _BOUNDARY)
    tokens = np.flatnonzero(~is_break & ~is_comment)
    if not len(tokens):
        raise InputError(f"{name} has no tokens. It needs a line for each, with its tags last.")
    first, last = offsets[tokens], offsets[tokens + 1] - 1
    has_both = not has_key and np.mean(is_tag[last - 1] & (last > first)) > 0.5
    places = {"label": last - 1, "prediction": last} if has_both else {"label": last}
    for place in places.values():
        if (faulty := ~is_tag[place] | (last - first < np.median(last - first))).any():
            line = int(tokens[faulty.argmax()])
            raise InputError(
                f"{name}, line {line + 1}: {quote(lines[line].as_py())} lacks a field, or does not "
                "end in tags such as B-PER, I-PER or O. Correct the line."
            )
    starts = np.flatnonzero(np.diff(np.cumsum(is_break)[tokens], prepend=-1))
    bounds = arrow.from_numpy(np.append(starts, len(tokens)))
    if np.all(last - first >= len(places)):
        places["text"] = first
    columns = {
        column: pc.binary_join(
            pa.LargeListArray.from_arrays(bounds, arrow.take(fields.values, place)),
            arrow.strings([" "])[0],
        )
        for column, place in places.items()
    }
    document = np.cumsum(arrow.to_numpy(pc.starts_with(lines, "-DOCSTART-")))[tokens[starts]]
    if np.ptp(document):
        columns["document"] = arrow.from_numpy(document)
    table = Table(name, columns, len(starts), lambda row: f"{name}, line {tokens[starts[row]] + 1}")
    table.format = "conll"
    return table
