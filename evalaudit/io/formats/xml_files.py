"""XML as a stream of tags. Text is never kept, and no entity is ever defined or expanded."""

from collections.abc import Iterator
from typing import NamedTuple, NoReturn
from xml.parsers import expat

from evalaudit import limits
from evalaudit.errors import InputError
from evalaudit.io.source import BLOCK, Source


class Tag(NamedTuple):
    """An opening tag. The root has a `depth` of 0, and `name` has no namespace prefix."""

    name: str
    attributes: dict[str, str]
    depth: int
    line: int


def tags(source: Source) -> Iterator[Tag]:
    """`source` is UTF-8, whatever its first line says."""
    parser, depth, size = expat.ParserCreate("utf-8"), 0, 0
    found: list[Tag] = []

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        found.append(Tag(name.rpartition(":")[2], attributes, depth, parser.CurrentLineNumber))
        depth += 1

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    def refuse(*_: object) -> NoReturn:
        raise InputError(
            f"{source.name}, line {parser.CurrentLineNumber}: XML with a DOCTYPE is not read, "
            "since its entities can fill the memory or name other files. Remove the DOCTYPE."
        )

    parser.StartElementHandler, parser.EndElementHandler = start, end
    # Entities can be defined only inside a DOCTYPE.
    parser.StartDoctypeDeclHandler = refuse
    with source.open() as stream:
        while True:
            block = stream.read(BLOCK)
            try:
                parser.Parse(block, not block)
            except expat.ExpatError as error:
                raise InputError(
                    f"{source.name}, line {error.lineno}: this is not valid XML "
                    f"({expat.ErrorString(error.code)}). Correct it, or write the report again."
                ) from None
            yield from found
            found.clear()
            if not block:
                return
            size += len(block)
            place = f"{source.name}, line {parser.CurrentLineNumber}"
            limits.ROW_BYTES.check(size - parser.CurrentByteIndex, "Shorten this tag.", place)
