"""Runs the README's command, and draws what it prints as docs/compare.svg."""

import io
import os
import shlex
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

ROOT = Path(__file__).resolve().parent.parent
PICTURE = ROOT / "docs/compare.svg"
COMMAND = "evalaudit compare examples/logistic.csv examples/svm.csv"
WIDTH = 100

BACKGROUND, FOREGROUND = (22, 27, 34), (230, 237, 243)
RED, GREEN, YELLOW = (255, 123, 114), (86, 211, 100), (227, 179, 65)
BLUE, MAGENTA, CYAN = (121, 192, 255), (210, 168, 255), (86, 212, 221)
THEME = TerminalTheme(
    BACKGROUND, FOREGROUND, [BACKGROUND, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, FOREGROUND]
)
# rich's own template fetches a font from the network. This one names fonts that readers have.
TEMPLATE = """\
<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
text {{ font-family: Menlo, "DejaVu Sans Mono", Consolas, monospace; font-size: {char_height}px }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{matrix}</g>
</svg>
"""


def printed() -> str:
    """The command's output, with the colours that it has in a terminal."""
    settings = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    settings |= {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": str(WIDTH), "PYTHONUTF8": "1"}
    command = [sys.executable, "-m", *shlex.split(COMMAND)]
    return subprocess.check_output(command, cwd=ROOT, env=settings, encoding="utf-8")


def as_svg() -> str:
    console = Console(file=io.StringIO(), width=WIDTH, record=True)
    console.print(Text.assemble(("$ ", "dim"), COMMAND))
    console.print(Text.from_ansi(printed().rstrip("\n")))
    return console.export_svg(title="", theme=THEME, code_format=TEMPLATE, unique_id="terminal")


if __name__ == "__main__":
    PICTURE.write_text(as_svg(), encoding="utf-8")
