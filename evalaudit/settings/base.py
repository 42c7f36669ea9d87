"""How an option is declared, once for both the command line and Python, and how it is checked."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal, NamedTuple, Self

from evalaudit.errors import InputError, flag, quote, texts

SUMMARIZE, COMPARE, POWER = "summarize", "compare", "power"
CLUSTER, SWEEP, CHECK, RANK = "cluster-bootstrap", "sweep-correct", "check", "rank"
COMMANDS = (SUMMARIZE, COMPARE, RANK, POWER, CLUSTER, SWEEP, CHECK)
TO_LABEL = "to-label"  # it draws examples, and scores nothing
EVERY_COMMAND = (*COMMANDS, TO_LABEL)
GATED = (SUMMARIZE, COMPARE)
JUDGED = (*GATED, RANK, POWER)  # people's grades can correct a judge's in these
PLOTTED = (*GATED, RANK, POWER, CLUSTER, SWEEP)

# Each of these is one value when it is given once, and a tuple when it is repeated.
ONE_OR_SEVERAL = ("label", "answers")

Kind = Literal["flag", "text", "table", "int", "float", "list"] | tuple[str, ...]


class Option(NamedTuple):
    """One option, as a flag and as a keyword.

    Attributes:
        kind: What it takes. A tuple lists its choices.
        commands: The commands that accept it.
        help_in: Its help in the commands for which it means something of their own.
        idle_in: The commands that accept it and have no use for it. Their help leaves it out.
    """

    name: str
    kind: Kind
    metavar: str
    help: str
    commands: tuple[str, ...] = COMMANDS
    default: Any = None
    help_in: Mapping[str, str] | None = None
    idle_in: tuple[str, ...] = ()

    def is_used_by(self, command: str) -> bool:
        return command in self.commands and command not in self.idle_in

    @property
    def is_repeatable(self) -> bool:
        return self.kind == "list" or self.name in ONE_OR_SEVERAL

    @property
    def flag(self) -> str:
        return flag(self.name)

    def described_in(self, command: str) -> str:
        """In the same words on the command line and in Python."""
        if command in self.idle_in:
            return "This command accepts it, and has no use for it."
        text = (self.help_in or {}).get(command, self.help)
        return text if self.default is None else f"{text} The default is {self.default}."

    def is_default(self, value: Any) -> bool:
        if self.kind == "flag":
            return value is False
        return value is None or (isinstance(value, str | int | float) and value == self.default)

    def convert(self, value: Any) -> Any:
        """The value in its one internal form, or None where it was not given."""
        if self.name in ONE_OR_SEVERAL and isinstance(value, list | tuple) and value:
            several = tuple(map(self.convert, value))
            return several if several[1:] else several[0]
        if value is None or self.kind == "table":
            return value
        if self.kind == "flag":
            if value not in (True, False):
                raise InputError(f"{self.name} takes True or False, not {value!r}.")
            return bool(value) or None
        if self.kind == "list":
            items = value if isinstance(value, list | tuple | set) else [value]
            return tuple(one for item in items for one in _listed(item)) or None
        if len(texts(value)) != 1 and self.name != "range":
            raise InputError(f"{self.flag} takes one value, and was given {len(value)}. Keep one.")
        if self.kind in ("int", "float"):
            number = parse_number(value, self.flag)
            if self.kind == "int" and not number.is_integer():
                raise InputError(f"{self.flag} needs a whole number, not {quote(value)}.")
            return int(number) if self.kind == "int" else number
        text = ":".join(texts(value))
        if isinstance(self.kind, tuple) and text not in self.kind:
            raise InputError(f"{self.flag} takes {', '.join(self.kind)}; not {quote(text)}.")
        return text


def _listed(item: Any) -> list[Any]:
    return [item] if callable(item) else texts(item)


def option(
    kind: Kind,
    metavar: str,
    help: str,
    commands: tuple[str, ...] = COMMANDS,
    default: Any = None,
    help_in: Mapping[str, str] | None = None,
    idle_in: tuple[str, ...] = (),
) -> Any:
    """A field of a Settings class that is also a flag and a keyword."""
    unset = {"flag": False, "list": ()}.get(str(kind), default)
    declared = Option("", kind, metavar, help, commands, default, help_in, idle_in)
    return field(default=unset, metadata={"option": declared})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A few options that belong together. `title` heads them in the help."""

    title: ClassVar[str]

    @classmethod
    def options(cls) -> list[Option]:
        return [one.metadata["option"]._replace(name=one.name) for one in fields(cls)]

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        return cls(**{one.name: given[one.name] for one in fields(cls) if one.name in given})

    def refuse(self, names: Iterable[str], reason: str) -> None:
        """Raise an error if any of these options was set. Those of other classes are skipped."""
        defaults = {one.name: one.default for one in fields(self)}
        for name in names:
            value, unset = getattr(self, name, None), defaults.get(name)
            if value is not None if unset is None else value != unset:
                raise InputError(f"{flag(name)} cannot be used {reason}.")


def parse_number(text: object, flag: str) -> float:
    """A finite number, which may be written as a percentage."""
    written = str(text).strip()
    try:
        number = float(written.removesuffix("%")) / (100 if written.endswith("%") else 1)
    except ValueError:
        number = math.nan
    if not abs(number) < 1e100:
        raise InputError(f"{flag} needs a number, such as 0.01 or 1%, not {quote(text)}.")
    return number


def check_at_least(name: str, value: int | None, least: int) -> None:
    if value is not None and value < least:
        raise InputError(f"{flag(name)} must be {least} or more.")
