"""Keeping users' text as text, wherever it is shown."""

import html
import re

# Control characters, line separators, lone surrogates, and marks that reorder what follows.
_CONTROL = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d*)([-+=#.)])")
# GitHub links these even when they are escaped, but not across an invisible joiner.
_LINKED = re.compile(r"[@#](?=\w)|:(?=[\w/+-])|(?<=www)(?=\.)|(?<=GH)(?=-\d)", re.I)
_JOINER = "&#8288;"
# Our own sentences set a command in backticks. Any other backtick is a user's, and stays text.
_COMMAND = re.compile(r"(`evalaudit(?: [\w-]+)+`)")


def harmless(text: str) -> str:
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def summary_text(text: str) -> str:
    """For a line of HTML within Markdown, where a backslash escapes nothing."""
    return _LINKED.sub(rf"\g<0>{_JOINER}", html.escape(harmless(text), quote=False))


def markdown_cell(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", summary_text(text))


def markdown_text(text: str) -> str:
    """A sentence, which may start a line, where more characters have a meaning."""
    parts = _COMMAND.split(text.lstrip())
    parts[::2] = map(markdown_cell, parts[::2])
    return _BLOCK_START.sub(r"\1\\\2", "".join(parts))


def spreadsheet_text(text: str) -> str:
    """A leading apostrophe stops a cell from running as a formula. Plain numbers need none."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    text = "'" + text if is_formula and not re.fullmatch(r"[-+]?\d+\.?\d*", text) else text
    return _CONTROL.sub(lambda match: match[0] if match[0] in "\n\t" else harmless(match[0]), text)
