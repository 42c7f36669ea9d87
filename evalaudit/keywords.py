"""Errors as Python callers should read them: with keywords in place of flags."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from evalaudit.errors import InputError, Question, Reading
from evalaudit.settings import OPTIONS
from evalaudit.settings.base import Option

# Quoted text is the user's own, and is left as it is.
_FLAG = re.compile(
    r"(?<!\w)'[^']*'|(?<![\w/-])--(?P<name>[a-z][a-z-]*[a-z]|n)\b"
    r"(?: (?P<value>'[^']*'|[^\s,;:']*[^\s,;:.'](?::[^\s,;.]+)?))?"
)
_PLAIN_WORDS = re.compile(
    r"and|or|if|to|for|in|with|is|are|as|it|of|on|the|a|an|at|that|which|names?|needs|takes|must|"
    r"cannot|has|leaves|changes|more|smaller|says?|could|seems|over|than|from|too|holds|gives"
)


def _is_value(option: Option, word: str) -> bool:
    """Whether the word after a flag is its value, and not the rest of the sentence."""
    if isinstance(option.kind, tuple):
        return word in option.kind
    if option.metavar in ("COL", "NAME", "CLASS", "FILE"):
        return not (_PLAIN_WORDS.fullmatch(word) or word.startswith("("))
    return not re.fullmatch(r"[a-z]+", word)


def _keyword(match: re.Match[str]) -> str:
    name, value = (match["name"] or "").replace("-", "_"), match["value"]
    if name not in OPTIONS:
        return match[0]
    if OPTIONS[name].kind == "flag":
        return f"{name}=True {value}" if value else f"{name}=True"
    if value is None or not _is_value(OPTIONS[name], value):
        return f"{name}= {value}" if value else f"{name}="
    is_literal = re.fullmatch(r"'.*'|-?[\d.]+", value)
    return f"{name}={value if is_literal else repr(value)}"


def respell(
    error: InputError, function: str, inputs: Sequence[Any], options: Mapping[str, Any]
) -> None:
    """Rewrite the error's message, with any readings that it offers as calls of `function`."""

    def as_call(reading: Reading) -> str:
        keywords = (
            f"{name}={_shown(value)}" for name, value in reading.applied_to(options).items()
        )
        return f"evalaudit.{function}({', '.join([*map(_shown, inputs), *keywords])})"

    if isinstance(error, Question):
        error.doubts = [_FLAG.sub(_keyword, doubt) for doubt in error.doubts]
        error.args = ("\n".join(error.lines(as_call)),)
    else:
        error.args = (_FLAG.sub(_keyword, str(error)),)


def _shown(value: Any) -> str:
    """As it would be typed, with a placeholder for data that is in memory."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_shown(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list) and len(value) == 1:
        return _shown(value[0])
    if isinstance(value, list | tuple) and len(value) <= 20:
        return f"[{', '.join(map(_shown, value))}]"
    if hasattr(value, "__fspath__"):
        return repr(str(value))
    if isinstance(value, str | int | float | None):
        return repr(value)
    return str(value.__name__) if callable(value) and hasattr(value, "__name__") else "..."
