"""A result as LaTeX tables, in a file that compiles alone or inside a paper."""

import textwrap

from evalaudit.render.latex.escaping import FOREIGN, FOREIGN_DEFINITION
from evalaudit.render.latex.floats import floats
from evalaudit.render.latex.tables import tables
from evalaudit.render.text import harmless
from evalaudit.results.types import Result

# Only a document class defines \thetable, so the preamble is skipped inside a paper.
START = r"""% This file compiles alone. A paper that loads booktabs and graphicx can \input it.
\ifdefined\thetable\else
  \documentclass{article}\usepackage[margin=2cm]{geometry}\usepackage{booktabs,graphicx}
  \begin{document}\def\evalauditend{\end{document}}
\fi"""
END = r"\csname evalauditend\endcsname"
# LaTeX stops when too many floats are waiting for a page.
MOST_WAITING = 12


def as_latex(result: Result) -> str:
    found = [own for table in tables(result) for own in floats(table)]
    for place in range(MOST_WAITING, len(found), MOST_WAITING):
        found[place] = f"\\clearpage\n{found[place]}"
    definitions = [FOREIGN_DEFINITION] if any(FOREIGN in own for own in found) else []
    return "\n\n".join([START, _comments(result), *definitions, *found, END]) + "\n"


def _comments(result: Result) -> str:
    """What the author should know and the paper need not print."""
    warnings = [f"Warning [{code}]: {message}" for code, message, _ in result.warnings]
    reasons = [] if result.gate is None else result.gate.reasons
    return "\n".join(
        textwrap.fill(harmless(text), 100, initial_indent="% ", subsequent_indent="%   ")
        for text in (*result.summary, *reasons, *warnings)
    )
