"""Reading the manual's code blocks, and running them as a reader would."""

import os
import re
import shlex
import subprocess
import sys

from tests.helpers import ROOT

UPDATING = bool(os.environ.get("UPDATE_GOLDEN"))
# A typed command, which a backslash continues, and the lines that are shown under it.
TYPED = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ |```).*\n)*)", re.M)
PRINTED = re.compile(r"```python\n((?:(?!```).*\n)*)```\n\n```output\n((?:(?!```).*\n)*)")
GAP = "...\n"


def in_one_shell(commands):
    """What each command prints, 80 columns wide. `cd` and `$?` carry over from one to the next."""
    script = [
        f'evalaudit() {{ {shlex.quote(sys.executable)} -m evalaudit "$@"; }}',
        'part() { status=$?; printf "\\0"; return $status; }',
        *(f"{command}\npart" for command in commands),
    ]
    settings = {k: v for k, v in os.environ.items() if "COLOR" not in k and k != "GITHUB_ACTIONS"}
    done = subprocess.run(
        ["bash", "-c", "\n".join(script)],
        env=settings | {"COLUMNS": "80", "PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.stderr == ""
    return done.stdout.split("\0")[:-1]


def abridged(printed, shown):
    """If `shown` ends in a line of `...`, as many paragraphs of `printed` as it has."""
    paragraphs, count = printed.split("\n\n"), shown.count("\n\n") + 1
    if not shown.endswith(GAP) or count >= len(paragraphs):
        return printed
    return "\n\n".join(paragraphs[:count]) + "\n" + GAP


def with_outputs(text, pattern, outputs):
    """`text` with an output in place of the second group of each match."""
    remaining = iter(outputs)

    def refreshed(match):
        return text[match.start() : match.start(2)] + abridged(next(remaining), match[2])

    return pattern.sub(refreshed, text)
