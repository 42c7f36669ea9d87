"""The Typer application, built from the one table of options."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import typer

from evalaudit import __version__
from evalaudit.outputs import PRINTING
from evalaudit.settings import GROUPS
from evalaudit.settings.analysis import Outputs
from evalaudit.settings.base import CHECK, CLUSTER, COMPARE, POWER, RANK, SUMMARIZE, SWEEP, TO_LABEL

Runner = Callable[[str, dict[str, Any]], int]


class Command(NamedTuple):
    question: str
    files: str
    example: str


COMMANDS = {
    SUMMARIZE: Command(
        "How good is each model, give or take what?", "FILE...", "a.csv --by subject"
    ),
    COMPARE: Command(
        "Is the difference real, and does it matter?",
        "BASELINE CANDIDATE...",
        "a.csv b.csv --gate no-worse --margin 1%",
    ),
    RANK: Command("Who is really first?", "FILE...", "results.csv --by benchmark"),
    POWER: Command(
        "How many examples do I need? What can this set detect?",
        "[FILE...]",
        "--accuracy 80% --delta 3%",
    ),
    CLUSTER: Command(
        "What does the interval become when examples come in groups?",
        "FILE...",
        "a.csv b.csv --cluster speaker",
    ),
    SWEEP: Command(
        "After trying many configurations, what is the winner really worth?",
        "FILE...",
        "runs/ --baseline default",
    ),
    CHECK: Command(
        "Is this test set a fair sample at all?",
        "FILE...",
        "test.csv --train train.csv --text question",
    ),
    TO_LABEL: Command(
        "Which answers should people grade, to correct a judge?",
        "FILE...",
        "a.csv b.csv --n 100 --output todo.csv",
    ),
}


def _parameter(name: str, kind: Any, declaration: Any) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=declaration, annotation=kind
    )


def _completer(choices: Iterable[str]) -> Callable[[], list[str]]:
    return lambda: list(choices)


def _parameters(command: str) -> Iterator[inspect.Parameter]:
    about = "Prediction files, folders, NAME=path, or - for standard input."
    files = typer.Argument(
        None if command == POWER else ...,
        metavar=COMMANDS[command].files,
        help=about,
        show_default=False,
    )
    yield _parameter("files", list[str], files)
    for group in GROUPS:
        for option in [*(PRINTING if group is Outputs else ()), *group.options()]:
            if command in option.commands:
                # Values arrive as text, so that the API's one parser can read `3%`; and in a
                # list, so that a second value is refused and does not replace the first.
                kind = bool if option.kind == "flag" else list[str]
                choices = "|".join(option.kind) if isinstance(option.kind, tuple) else None
                declaration = typer.Option(
                    False if kind is bool else None,
                    option.flag,
                    metavar=option.metavar or choices,
                    help=option.help,
                    autocompletion=_completer(option.kind) if choices else None,
                    rich_help_panel=group.title,
                    show_default=option.default is not None and str(option.default),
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
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    def root(
        version: bool = typer.Option(
            False,
            "--version",
            callback=_show_version,
            is_eager=True,
            help="Show the version and exit.",
        ),
    ) -> None:
        """Tells you whether a model's score, or its win over another model, is real."""

    app.callback(epilog="Example: evalaudit compare a.csv b.csv")(root)
    for name, command in COMMANDS.items():
        epilog = f"Example: evalaudit {name} {command.example}"
        app.command(name, help=command.question, epilog=epilog)(_callback(name, run))
    return app
