"""The one error that users are meant to see."""

import importlib
from collections.abc import Iterable
from itertools import islice
from types import ModuleType


class InputError(ValueError):
    """Bad usage or input. The message names the place, the cause and the remedy."""


def quote(text: object, longest: int = 60) -> str:
    shown = str(text)
    return f"'{shown}'" if len(shown) <= longest else f"'{shown[:longest]}...'"


def first_few(items: Iterable[object], count: int = 5) -> str:
    shown = [quote(item) for item in islice(items, count + 1)]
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
