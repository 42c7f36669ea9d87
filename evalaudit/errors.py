"""The errors that users are meant to see."""

from __future__ import annotations

import importlib
import os
import shlex
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from types import ModuleType
from typing import Any, NamedTuple

LONGEST_QUOTE, AROUND_A_DIFFERENCE = 60, 20


class InputError(ValueError):
    """Bad usage or input. The message names the place, the cause and the remedy."""


class Reading(NamedTuple):
    """One way to take the input: what it would mean, and the options that choose it."""

    meaning: str
    changes: Mapping[str, Any]

    def then(self, further: Reading) -> Reading:
        meaning = ", and ".join(filter(None, [self.meaning, further.meaning]))
        return Reading(meaning, further.applied_to(self.changes))

    def applied_to(self, options: Mapping[str, Any]) -> dict[str, Any]:
        changed = {**options, **self.changes}
        for name in ("where", "ignore", "direction"):
            if name in self.changes and options.get(name):
                changed[name] = list(dict.fromkeys(texts(options[name]) + texts(changed[name])))
        return changed


def reading(meaning: str, **changes: Any) -> Reading:
    return Reading(meaning, changes)


class Doubt(InputError):
    """The input can be read in several ways, which are listed likeliest first.

    A `topic` is asked about once, however many readings of other doubts raise it. A doubt that
    `is_fault` is reported even where its readings happen to give one result. Where the first
    reading `is_plain`, it is used and the report says so, and only a gate asks.
    """

    def __init__(
        self,
        topic: str,
        message: str,
        readings: Iterable[Reading],
        is_fault: bool = False,
        is_plain: bool = False,
    ) -> None:
        super().__init__(message)
        self.topic, self.readings = topic, list(readings)
        self.is_fault, self.is_plain = is_fault, is_plain


class Question(InputError):
    """Doubts that the data cannot settle, and the readings that are known to work."""

    def __init__(self, doubts: list[str], offers: list[Reading]) -> None:
        super().__init__("\n".join(doubts))
        self.doubts, self.offers = doubts, offers

    def lines(self, spell: Callable[[Reading], str]) -> Iterator[str]:
        """`spell` writes a reading as a whole command."""
        yield from self.doubts
        for offer in self.offers:
            yield ""
            yield f"# If {offer.meaning}:"
            yield spell(offer)
        if self.offers:
            yield ""
            yield "Run the one that you mean." if self.offers[1:] else "If so, run that."


def texts(value: Any) -> list[str]:
    """An option's values as they would be typed. A mapping gives `KEY=A,B`."""
    if isinstance(value, Mapping):
        return [f"{key}={','.join(texts(item))}" for key, item in value.items()]
    items = value if isinstance(value, list | tuple | set) else [value]
    return [str(os.fspath(item) if isinstance(item, os.PathLike) else item) for item in items]


def flag(name: str, value: object = None) -> str:
    """An option as it is typed. The Python API respells it as a keyword in errors."""
    typed = "--" + name.replace("_", "-")
    return typed if value is None else f"{typed} {shlex.quote(str(value))}"


def quote(text: object, longest: int = LONGEST_QUOTE) -> str:
    shown = str(text)
    return f"'{shown}'" if len(shown) <= longest else f"'{shown[:longest]}...'"


def quote_apart(*items: object) -> list[str]:
    """Each item quoted, so that those that differ can be seen to differ."""
    whole = [str(item) for item in items]
    looks = {text: _appearance(text) for text in whole}
    # Where the difference is invisible, as with a no-break space, the characters are spelled out.
    spelled = [
        ascii(text)[1:-1] if list(looks.values()).count(looks[text]) > 1 else text for text in whole
    ]
    return [_with_differences(text, spelled) for text in spelled]


def _appearance(text: str) -> str:
    return "".join(filter(str.isprintable, unicodedata.normalize("NFKC", text)))


def _with_differences(text: str, others: list[str]) -> str:
    """Its beginning, and the words around each later place where it parts from another."""
    starts = (os.path.commonprefix([text, other]) for other in others if other != text)  # noqa: RUF071
    shown, end = "", 0
    for place in sorted({0, *map(len, starts)}):
        start, stop = max(place - AROUND_A_DIFFERENCE, end), place + AROUND_A_DIFFERENCE
        if place >= end:
            stop = max(stop, LONGEST_QUOTE)
            shown, end = shown + "..." * (start > end) + text[start:stop], stop
    return f"'{shown}{'...' * (end < len(text))}'"


def first_few(items: Iterable[object], count: int = 5) -> str:
    shown = quote_apart(*islice(items, count + 1))
    return ", ".join(shown[:count]) + " and more" * (len(shown) > count)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"{purpose} needs the '{extra}' extra. In a clone of evalaudit, run: "
            f'pip install ".[{extra}]"'
        ) from None
