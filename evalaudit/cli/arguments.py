"""From the flags as they were typed to options, and back to a command."""

import os
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from evalaudit.errors import InputError, first_few, flag, quote, texts
from evalaudit.outputs import PRINTED_FORMATS
from evalaudit.settings import OPTIONS


def single_values(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that were given. One that takes a single value may be given only once."""
    given = {name: value for name, value in flags.items() if value}
    for name, values in given.items():
        if values is not True and not (name in OPTIONS and OPTIONS[name].kind == "list"):
            if len(values) > 1 and name in OPTIONS and OPTIONS[name].is_repeatable:
                continue
            if len(values) > 1:
                raise InputError(
                    f"{flag(name)} takes one value, and is given {len(values)} times "
                    f"({first_few(values)}). Keep one."
                )
            given[name] = values[0]
    return given


def printed_format(given: Mapping[str, Any]) -> str:
    kind: str = given.get("format", "table")
    if kind not in PRINTED_FORMATS:
        raise InputError(f"--format takes {', '.join(PRINTED_FORMATS)}; not {quote(kind)}.")
    if "json" in given and kind not in ("table", "json"):
        raise InputError(
            f"--json cannot be used with --format {kind}. To get both, write one with --output."
        )
    return "json" if "json" in given else kind


def typed(command: str, files: Sequence[str], given: Mapping[str, Any]) -> str:
    """The whole command, quoted for the shell."""
    words = ["evalaudit", command, *(f"./{f}" if f[:1] == "-" and f != "-" else f for f in files)]
    for name, value in given.items():
        if value is True:
            words.append(flag(name))
        elif value is not None:
            words += [word for text in texts(value) for word in (flag(name), text)]
    if os.name == "nt":
        from subprocess import list2cmdline

        return list2cmdline(words)
    return shlex.join(words)
