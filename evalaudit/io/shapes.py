"""Checks that nested data has the fields that a reader uses, so that the reader can trust them.

A shape is written like the data that it describes:

- `str`, or `int | str`, is a value of that type.
- `[shape]` is a list of such values.
- `{"id": shape}` is an object with that field, and perhaps others. The field `"id?"` may be absent
  or null, and `"*"` stands for every field.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from types import UnionType
from typing import Any, TypeAlias, TypeVar, get_args

from evalaudit.errors import InputError, quote

T = TypeVar("T")
Shape: TypeAlias = "type | UnionType | list[Any] | Mapping[str, Any]"
_KINDS = {
    dict: "an object",
    list: "a list",
    str: "text",
    int: "a whole number",
    float: "a decimal number",
    bool: "true or false",
    type(None): "null",
}
_ABSENT = object()


def check(value: Any, shape: Shape, place: str, tool: str) -> None:
    """Raise an InputError that names the first field which is not as the tool writes it."""
    for _ in checked([value], shape, lambda _: place, tool):
        pass


def checked(
    records: Iterable[T], shape: Shape, locate: Callable[[int], str], tool: str
) -> Iterator[T]:
    """The records, each one checked as it passes."""
    for row, record in enumerate(records):
        for path, found, kinds in _faults(record, shape, ""):
            subject = f"the field {quote(path.removeprefix('.'), 200)}" if path else "the content"
            raise InputError(
                f"{locate(row)}: {subject} is {_KINDS.get(type(found), 'missing')}, where {tool} "
                f"writes {' or '.join(_KINDS[kind] for kind in kinds)}. Restore the file as "
                f"{tool} wrote it, or save its scores as CSV."
            )
        yield record


def _faults(value: Any, shape: Shape, path: str) -> Iterator[tuple[str, Any, tuple[type, ...]]]:
    """Each wrong field's path, its value, and the types that it may have."""
    kinds: Any = (type(shape),) if isinstance(shape, list | dict) else get_args(shape) or (shape,)
    # The type must be exact, since Python takes true and false for whole numbers.
    if type(value) not in kinds:
        yield path, value, kinds
    elif isinstance(shape, list):
        for place, item in enumerate(value):
            yield from _faults(item, shape[0], f"{path}[{place}]")
    elif isinstance(shape, dict):
        for label, inner in shape.items():
            name = label.removesuffix("?")
            for field in value if name == "*" else (name,):
                if name == label or value.get(field) is not None:
                    yield from _faults(value.get(field, _ABSENT), inner, f"{path}.{field}")


def at(value: Any, *path: str | int) -> Any:
    """A field that is only shown, and so may be absent or of any shape. None if it is not there."""
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return value
