"""What the help says of an option in one command, and the formats that the command can give."""

from evalaudit.render.formats import FORMATS
from evalaudit.results.overall_sentences import joined
from evalaudit.settings.base import GATED, PLOTTED, TO_LABEL, Option


def formats_of(command: str) -> list[str]:
    """The formats in which the command's result can be given."""
    if command == TO_LABEL:
        return ["csv", "json"]
    return [
        name
        for name, one in FORMATS.items()
        if command in (GATED if name == "junit" else PLOTTED)
        or not (one.is_plot or name == "junit")
    ]


def suffixes_of(command: str) -> list[str]:
    """The endings of the files that the command can write."""
    names = ["csv"] if command == TO_LABEL else formats_of(command)
    return [FORMATS[name].suffix for name in names]


def choices_of(option: Option, command: str) -> list[str]:
    """The choices that the command can use, or none if the option takes any value."""
    choices = list(option.kind) if isinstance(option.kind, tuple) else []
    if option.name != "format":
        return choices
    return [name for name in choices if name not in FORMATS or name in formats_of(command)]


def help_of(option: Option, command: str) -> str:
    """With the formats that the command can give."""
    text = option.described_in(command)
    if option.name == "output":
        text += f" Its name must end in {joined(suffixes_of(command), 'or')}."
    if option.name == "format":
        formats = joined(choices_of(option, command), "or")
        text = f"Print the result as {formats}. The default is {option.default}."
    return text
