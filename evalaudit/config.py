"""Options from a TOML file, whose keys are the flags' names.

People keep these files, so whatever this accepts today it must accept in every later release.
"""

import difflib
import os
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from evalaudit.errors import InputError, quote, texts
from evalaudit.settings.base import Option

_PATH_LISTS = ("corpus", "output")
# Their values may be written as a table, such as margin = { accuracy = "1%" }.
_TABLES = ("margin", "relative_margin", "gate_at", "direction", "where")
# A flag on one side also overrides the file's keys on the other.
_RIVALS = [
    ("cluster", "no_cluster"),
    ("higher_is_better", "lower_is_better"),
    ("format", "json"),
]


def with_config(
    command: str, given: Mapping[str, Any], options: Iterable[Option]
) -> dict[str, Any]:
    """The options that were `given`, over those in the file that their `config` names."""
    rest = {name: value for name, value in given.items() if name != "config"}
    if given.get("config") is None:
        return rest
    path = Path(given["config"])
    known = {option.name: option for option in options if option.name != "config"}
    stored: dict[str, Any] = {}
    for key, value in _keys(path).items():
        name, where = key.replace("-", "_"), f"In {path}, the key {quote(key)}"
        if name not in known:
            close = difflib.get_close_matches(name, known, 1)
            advice = f"Did you mean {known[close[0]].flag[2:]}?" if close else "Keys are flags."
            raise InputError(f"{where} is unknown. {advice}")
        if command not in known[name].commands:
            raise InputError(f"{where} is not an option of {command}.")
        if name in stored:
            raise InputError(f"{where} is given twice. Keep one.")
        stored[name] = _checked(known[name], value, where, path.parent)
    for rivals in _RIVALS:
        if not rest.keys().isdisjoint(rivals):
            stored = {name: value for name, value in stored.items() if name not in rivals}
    for own, other in (("margin", "relative_margin"), ("relative_margin", "margin")):
        if own in rest and other in stored:
            named = {text.rpartition("=")[0] for text in texts(rest[own])}
            stored[other] = [text for text in stored[other] if text.rpartition("=")[0] not in named]
    return {name: value for name, value in stored.items() if value is not False} | rest


def _keys(path: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the --config file {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from None
    if "tool" not in document and path.name != "pyproject.toml":
        return document
    tools = document.get("tool")
    own = tools.get("evalaudit") if isinstance(tools, dict) else None
    if not isinstance(own, dict):
        raise InputError(f"{path} has no [tool.evalaudit] table.")
    # The other tables are other tools', but a plain key up there can only be meant for us.
    if stray := [key for key, value in document.items() if not isinstance(value, dict)]:
        raise InputError(f"In {path}, the key {quote(stray[0])} is outside [tool.evalaudit].")
    return own


def _checked(option: Option, value: Any, where: str, folder: Path) -> Any:
    """The value as it would be typed, with any path made relative to `folder`."""
    wanted, fits = _type_of(option, value)
    if not fits:
        raise InputError(f"{where} takes {wanted}, not {value!r}.")
    if option.kind == "flag":
        return value
    typed = texts(value)
    if option.kind == "table" or option.name in (*_PATH_LISTS, "flips"):
        typed = [os.path.join(folder, os.path.expanduser(path)) for path in typed]
    is_list = option.kind == "list" or (option.is_repeatable and len(typed) > 1)
    try:
        option.convert(typed if is_list else ":".join(typed))
    except InputError as error:
        raise InputError(f"{where} is wrong: {error}") from None
    return typed if is_list else ":".join(typed)


def _type_of(option: Option, value: Any) -> tuple[str, bool]:
    """What the option takes, and whether the value is that."""
    is_text, is_number = isinstance(value, str), type(value) in (int, float)
    if option.kind == "flag":
        return "true or false", isinstance(value, bool)
    if option.kind == "int":
        return "a whole number", type(value) is int
    if option.kind == "float":
        return 'a number, or a percentage such as "95%"', is_number or (is_text and "%" in value)
    if option.name == "range" and isinstance(value, list):
        return "two numbers", [type(end) in (int, float) for end in value] == [True, True]
    if not option.is_repeatable:
        takes_numbers = option.metavar in ("CLASS", "D", "H")
        return "text", is_text or (takes_numbers and is_number)
    items = value if isinstance(value, list) else [value]
    if option.name not in _TABLES:
        return "text, or a list of text", all(isinstance(item, str) for item in items)
    if isinstance(value, dict):
        items = [one for own in value.values() for one in (own if isinstance(own, list) else [own])]
    return "a value, a list or a table", all(type(item) in (str, int, float) for item in items)
