"""The Typer application, built from the one table of options."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from evalaudit import __version__
from evalaudit.cli.guides import GUIDES
from evalaudit.cli.help_screens import command_screen, first_screen
from evalaudit.cli.option_help import choices_of, help_of
from evalaudit.outputs import PRINTING
from evalaudit.settings import OPTIONS
from evalaudit.settings.base import POWER

Runner = Callable[[str, dict[str, Any]], int]


class _Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [GUIDES[str(self.name)].files, "[OPTIONS]"]

    def get_help(self, ctx: Any) -> str:
        return command_screen(str(self.name))


class _Commands(TyperGroup):
    def get_help(self, ctx: Any) -> str:
        return first_screen()


def _parameter(name: str, kind: Any, declaration: Any) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=declaration, annotation=kind
    )


def _completer(choices: Iterable[str]) -> Callable[[], list[str]]:
    return lambda: list(choices)


def _parameters(command: str) -> Iterator[inspect.Parameter]:
    files = typer.Argument(None if command == POWER else ..., metavar=GUIDES[command].files)
    yield _parameter("files", list[str], files)
    for option in [*OPTIONS.values(), *PRINTING]:
        if command in option.commands:
            # Values arrive as text, so that the API's one parser can read `3%`; and in a list, so
            # that a second value is refused and does not replace the first.
            kind = bool if option.kind == "flag" else list[str]
            choices = choices_of(option, command)
            declaration = typer.Option(
                False if kind is bool else None,
                option.flag,
                help=help_of(option, command),
                autocompletion=_completer(choices) if choices else None,
                hidden=not option.is_used_by(command),
            )
            yield _parameter(option.name, kind, declaration)


def _callback(command: str, run: Runner) -> Callable[..., None]:
    def callback(**given: Any) -> None:
        raise typer.Exit(run(command, given))

    parameters = list(_parameters(command))
    callback.__dict__["__signature__"] = inspect.Signature(parameters)
    callback.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return callback


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"evalaudit {__version__}")
        raise typer.Exit


def build(run: Runner) -> typer.Typer:
    app = typer.Typer(
        cls=_Commands,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @app.callback()
    def root(
        version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True),
    ) -> None:
        """Its one option acts as it is read."""

    for name, guide in GUIDES.items():
        app.command(name, cls=_Command, help=guide.question)(_callback(name, run))
    return app
