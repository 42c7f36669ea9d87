"""The text of --help, made from the guides and the one table of options."""

import shutil
import textwrap
from collections.abc import Iterable, Iterator, Mapping

from evalaudit.cli.guides import GUIDES
from evalaudit.cli.option_help import choices_of, help_of
from evalaudit.outputs import PRINTING
from evalaudit.settings import GROUPS, OPTIONS
from evalaudit.settings.analysis import Outputs
from evalaudit.settings.base import Option

NARROWEST, WIDEST, TERM_WIDTH = 60, 100, 22
_OWN_OPTIONS = {
    "-h, --help": "Show this help.",
    "--version": "Show the version.",
    "--install-completion": "Set up Tab completion in this shell.",
    "--show-completion": "Print the script that does so.",
}


def first_screen() -> str:
    start = {
        "Start with compare, if you have two models' answers to the same examples.": (
            "compare old.csv new.csv"
        ),
        "If you have one model, start with summarize.": "summarize new.csv",
    }
    questions = {name: guide.question for name, guide in GUIDES.items()}
    return _screen(
        ["Usage: evalaudit COMMAND [FILE...] [OPTIONS]"],
        [_wrapped("evalaudit tells you whether a model's score, or a win over another, is real.")],
        ["Examples:", *_examples(start)],
        ["Commands:", *_definitions(questions)],
        ["Options:", *_definitions(_OWN_OPTIONS)],
        [_wrapped("For a command's examples and options, run: evalaudit COMMAND --help")],
    )


def command_screen(command: str) -> str:
    guide = GUIDES[command]
    examples = {question: f"{command} {words}" for question, words in guide.examples.items()}
    sections = {"Main options": [OPTIONS[name] for name in guide.main_options]}
    for group in GROUPS:
        sections[group.title] = [
            option
            for option in [*(PRINTING if group is Outputs else ()), *group.options()]
            if option.is_used_by(command) and option.name not in guide.main_options
        ]
    return _screen(
        [f"Usage: evalaudit {command} {guide.files} [OPTIONS]"],
        [_wrapped(guide.question)],
        ["Examples:", *_examples(examples)],
        ["Input:", _wrapped(guide.about_files, "  ")],
        *(
            [f"{title}:", *_definitions({_term(o, command): help_of(o, command) for o in options})]
            for title, options in sections.items()
            if options
        ),
    )


def _term(option: Option, command: str) -> str:
    # The formats are too many to stand here, so the option's help lists them.
    value = "KIND" if option.name == "format" else "|".join(choices_of(option, command))
    return f"{option.flag} {option.metavar or value}".rstrip()


def _screen(*paragraphs: Iterable[str]) -> str:
    return "\n\n".join(map("\n".join, paragraphs))


def _examples(examples: Mapping[str, str]) -> Iterator[str]:
    """A question is a comment and a command is never wrapped, so both can be pasted in a shell."""
    for question, words in examples.items():
        yield _wrapped(question, "  # ")
        yield f"  evalaudit {words}"


def _definitions(meanings: Mapping[str, str]) -> Iterator[str]:
    for term, meaning in meanings.items():
        start, text = f"  {term}  ", _wrapped(meaning, " " * (TERM_WIDTH + 2))
        fits = text[: len(start)].isspace()
        yield start + text[len(start) :] if fits else f"  {term}\n{text}"


def _wrapped(text: str, indent: str = "") -> str:
    width = min(max(shutil.get_terminal_size().columns, NARROWEST), WIDEST)
    return textwrap.fill(
        text, width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
