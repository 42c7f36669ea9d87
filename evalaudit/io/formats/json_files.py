"""JSON and JSON Lines: plain rows, or the log of a tool that is known by its fields."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.json

from evalaudit.errors import InputError
from evalaudit.io import arrow
from evalaudit.io.formats.columnar import flattened
from evalaudit.io.formats.documents import rows_within, unnested, with_named_scores
from evalaudit.io.formats.records import Record, choose_fields, flatten
from evalaudit.io.formats.summary_records import from_rows_and_summaries, summary_test
from evalaudit.io.selection import PREVIEW_ROWS, Selection
from evalaudit.io.source import Source
from evalaudit.io.table import Table, by_number
from evalaudit.io.tools import registry
from evalaudit.io.tools.tool import Rows

_SPACE = re.compile(r"[ \t\r\n]*")
_ARROW_TYPES = {str: arrow.TEXT, bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


def _one_or_more(text: str) -> Any:
    """A document; or a list of the objects that were written one after another, with indents."""
    decoder, found, place = json.JSONDecoder(), list[Any](), _SPACE.match(text)
    while place and (not found or place.end() < len(text)):
        if found and not (isinstance(found[-1], dict) and text[place.end()] == "{"):
            raise json.JSONDecodeError("Extra data", text, place.end())
        value, end = decoder.raw_decode(text, place.end())
        found.append(value)
        place = _SPACE.match(text, end)
    return found if found[1:] else found[0]


def _parse(text: str, name: str, first_line: int = 1, is_a_line: bool = False) -> Any:
    try:
        return json.loads(text) if is_a_line else _one_or_more(text)
    except json.JSONDecodeError as error:
        line = first_line + text.count("\n", 0, min(error.pos, len(text.rstrip())))
        raise InputError(
            f"{name}, line {line}: this is not valid JSON ({error.msg}). Correct it, or remove a "
            "line that was cut short."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{name}, line {first_line}: the JSON is too deep, or a number too long."
        ) from None


def _filled_lines(source: Source) -> Iterator[tuple[int, str]]:
    with source.text(newline=None) as stream:
        for number, line in enumerate(stream, 1):
            if not line.isspace() and not line.startswith("```"):
                yield number, line


def _objects(source: Source) -> Iterator[Record]:
    for number, line in _filled_lines(source):
        record = _parse(line, source.name, number, is_a_line=True)
        if not isinstance(record, dict):
            raise InputError(f"{source.name}, line {number}: each line must be a JSON object.")
        yield record


def read_json(source: Source, selection: Selection) -> Table:
    try:
        return _read(source, selection)
    except RecursionError:  # Python parses deeper JSON than it can then walk
        raise InputError(f"{source.name}: the JSON is too deep. Save its scores as CSV.") from None


def _read(source: Source, selection: Selection) -> Table:
    lines = [line.strip() for _, line in islice(_filled_lines(source), 2)]
    if not lines:
        raise InputError(f"{source.name} is empty. It needs an object for each example.")
    if len(lines) > 1 and lines[0].startswith("{") and lines[0].endswith("}"):
        return _read_lines(source, selection)
    with source.text() as stream:
        document = _parse(stream.read(), source.name)
    remarks: Sequence[str] = ()
    if isinstance(document, dict):
        for tool in registry.suggested_by(document):
            if table := tool.read_document(source, document, selection):
                return table
        # JSON Lines of one row are also one document.
        alone = Rows(source, document, [document], by_number(source.name, "item"))
        if table := _of_a_tool(alone, selection):
            return table
        document, remarks = rows_within(document, source.name, selection)
    if not isinstance(document, list) or not all(isinstance(item, dict) for item in document):
        raise InputError(f"{source.name} must hold a list of JSON objects, one for each example.")
    locate = by_number(source.name, "item")
    if document and (table := _of_a_tool(Rows(source, document[0], document, locate), selection)):
        return table
    rows = map(flatten, unnested(document, selection))
    table = from_rows_and_summaries(source.name, rows, locate, selection)
    table.remarks += remarks
    return table


def _of_a_tool(rows: Rows, selection: Selection) -> Table | None:
    found = (tool.read_rows(rows, selection) for tool in registry.suggested_by(rows.first))
    return next(filter(None, found), None)


def _read_lines(source: Source, selection: Selection) -> Table:
    def locate(row: int) -> str:
        return f"{source.name}, line {next(islice(_filled_lines(source), row, None))[0]}"

    objects = _objects(source)
    head = list(islice(objects, PREVIEW_ROWS))
    if table := _of_a_tool(Rows(source, head[0], chain(head, objects), locate), selection):
        return table
    rows = with_named_scores(every := chain(head, objects), head)
    if len(head) == PREVIEW_ROWS and rows is every:
        flat = list(map(flatten, head))
        names, kept = choose_fields(source.name, flat, selection)
        has_heading = summary_test(flat, selection)(flat[0])
        columns = None if has_heading else _read_uniform(source, head, kept)
        if columns is not None and not _may_end_in_a_summary(columns):
            return Table(source.name, {n: columns[n] for n in kept}, len(columns), locate, names)
    return from_rows_and_summaries(source.name, map(flatten, rows), locate, selection)


def _may_end_in_a_summary(table: pa.Table) -> bool:
    """Whether the last line lacks a field that every other line has."""
    return any(cells.null_count == 1 and not cells[-1].is_valid for cells in table.columns)


def _read_uniform(source: Source, head: list[Record], kept: list[str]) -> pa.Table | None:
    """Arrow reads a long file many times faster, if each field keeps to one type."""

    def fields(records: list[Record], prefix: str) -> Iterator[pa.Field]:
        for name in dict.fromkeys(chain.from_iterable(records)):
            values = [record[name] for record in records if record.get(name) is not None]
            kinds = {type(value) for value in values}
            if kinds == {dict} and (inner := list(fields(values, f"{prefix}{name}."))):
                yield pa.field(name, pa.struct(inner))
            elif prefix + name in kept:
                kind = kinds.pop() if len(kinds) == 1 else float if kinds == {int, float} else str
                yield pa.field(name, _ARROW_TYPES.get(kind, arrow.TEXT))

    try:
        schema = pa.schema(list(fields(head, "")))
        parse = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore")
        table = flattened(pyarrow.json.read_json(source.arrow_stream(), parse_options=parse))
        table.validate(full=True)
    except (pa.ArrowInvalid, UnicodeError):
        return None
    return table if kept and sorted(table.column_names) == sorted(kept) else None
