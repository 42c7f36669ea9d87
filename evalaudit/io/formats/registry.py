"""Every file format, and how a file is matched to one. A reader is imported when it is needed."""

import re
from pkgutil import resolve_name
from typing import Any, NamedTuple

from evalaudit.io.selection import Selection
from evalaudit.io.source import JSON, Source
from evalaudit.io.table import Table

_OPENING_SIZE = 4096


class Format(NamedTuple):
    """A file is of the first format whose suffix or opening it has.

    Attributes:
        reader: `module:function` in this package, from a Source and a Selection to a Table.
        suffixes: The endings of its files' names. A folder's files are data if they have one.
        opening: A pattern for how its files begin: bytes for a binary format, which gets the file
            as it is, and text for one that gets it as UTF-8.
    """

    reader: str
    suffixes: set[str]
    opening: bytes | str | None = None


FORMATS = [
    Format("columnar:read_parquet", {".parquet"}, b"PAR1"),
    Format("archives:read_zip", {".xlsx", ".eval"}, b"PK\3\4"),
    Format("npy:read_npy", {".npy"}, b"\x93NUMPY"),
    Format("workbook:refuse_old", set(), b"\xd0\xcf\x11\xe0"),
    Format("json_files:read_json", JSON, r'\s*(\[\s*)?\{\s*"'),
    Format("delimited:read_delimited", {".csv", ".psv"}),
    Format("plain_text:read_tabbed", {".tsv", ".tab"}),
    Format("junit:read_junit", {".xml"}, r"\s*<(\?xml|testsuites?)[\s>]"),
    Format("plain_text:read_conll", {".conll", ".iob", ".iob2", ".bio"}),
    # The last one also reads whatever matches no other.
    Format("plain_text:read_text", {".txt", ".run", ".trec"}),
]
# In a folder, files of each of these kinds are data only if nothing is left without them.
LESSER_SUFFIXES = (".xml", ".npy", ".txt")


def data_suffixes() -> set[str]:
    return {suffix for kind in FORMATS for suffix in kind.suffixes}


def read(source: Source, selection: Selection) -> Table:
    source = source.unpacked()
    kind = _match(source.suffix, source.head(_OPENING_SIZE))
    if kind is None:
        source = source.as_utf8()
        with source.text(newline=None) as stream:
            kind = _match(source.suffix, stream.read(_OPENING_SIZE)) or FORMATS[-1]
    table: Table = resolve_name(f"{__package__}.{kind.reader}")(source, selection)
    return table


def _match(suffix: str, head: Any) -> Format | None:
    """Among the binary formats if `head` is bytes, and otherwise among those of text."""
    for kind in FORMATS:
        if isinstance(kind.opening, bytes) == isinstance(head, bytes) and (
            suffix in kind.suffixes or (kind.opening and re.match(kind.opening, head))
        ):
            return kind
    return None
