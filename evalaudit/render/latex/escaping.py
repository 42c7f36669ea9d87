"""Any text as LaTeX that pdflatex prints as it was typed, in the OT1 or the T1 font encoding."""

import re
import unicodedata

from evalaudit.render.text import harmless

# pdflatex stops at a character that it has no font for, so this macro prints its code point.
FOREIGN = r"\evalauditchar"
FOREIGN_DEFINITION = (
    "% pdflatex has no font for some characters here, so each prints as its code point.\n"
    "% With XeLaTeX or LuaLaTeX and a font that has them, define the command as {#2} instead.\n"
    rf"\providecommand{{{FOREIGN}}}[2]{{{{\scriptsize[U+#1]}}\allowbreak}}"
)

_GREEK = {
    unicodedata.lookup(f"GREEK {case} LETTER {name.replace('ambda', 'amda')}"): f"$\\{name}$"
    for case, names in {
        "SMALL": "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi "
        "rho sigma tau upsilon phi chi psi omega",
        "CAPITAL": "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega",
    }.items()
    for name in names.split()
}
_LETTERS = dict(
    zip("ßæÆœŒøØłŁ\u0131", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L", "i"], strict=True)
)
_SYMBOLS = {
    **{special: f"\\{special}" for special in "_%$#&{}"},
    **{letter: f"{{\\{name}}}" for letter, name in _LETTERS.items()},
    **_GREEK,
    # At the start of a row, a bare one would be an argument of the line break before it.
    "[": "{[}",
    "*": "{*}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\`{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "\N{NO-BREAK SPACE}": "~",
    "\N{MINUS SIGN}": "$-$",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
    "\N{HORIZONTAL ELLIPSIS}": r"\dots{}",
    "\N{LEFT SINGLE QUOTATION MARK}": "{`}",
    "\N{RIGHT SINGLE QUOTATION MARK}": "{'}",
    "\N{LEFT DOUBLE QUOTATION MARK}": "{``}",
    "\N{RIGHT DOUBLE QUOTATION MARK}": "{''}",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "∞": r"$\infty$",
    "±": r"$\pm$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "→": r"$\rightarrow$",
    "°": r"$^\circ$",
    "²": "$^2$",
    "³": "$^3$",
    "\N{MICRO SIGN}": r"$\mu$",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
# Fonts join these pairs into one glyph: a longer dash, or a quotation mark.
_LIGATURE = re.compile(r"(?<=[-\u2013\u2014])(?=[-\u2013\u2014])|(?<=')(?=')|(?<=,)(?=,)")


def escaped(text: str) -> str:
    parts = _LIGATURE.split(unicodedata.normalize("NFC", harmless(text)))
    return "{}".join("".join(map(_character, part)) for part in parts)


def _character(character: str) -> str:
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if character.isascii():
        return character
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        accent = _ACCENTS[marks[0]]
        letter = r"\i" if base == "i" and accent != "d" else base
        return f"\\{accent}{{{letter}}}"
    return rf"\protect{FOREIGN}{{{ord(character):04X}}}{{{character}}}"
