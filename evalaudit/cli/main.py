"""The entry point: one error boundary, and the exit statuses."""

from __future__ import annotations

import errno
import gc
import io
import os
import sys
from typing import TYPE_CHECKING, Any, NoReturn, TextIO

from evalaudit.cli import arguments
from evalaudit.cli.commands import build
from evalaudit.cli.progress_bar import progress_bar
from evalaudit.errors import InputError, Question
from evalaudit.outputs import PRINTING
from evalaudit.render.text import harmless
from evalaudit.settings import OPTIONS

if TYPE_CHECKING:
    from evalaudit.results.types import Result

BUG, BAD_INPUT, INTERRUPTED = 1, 2, 130


def run(command: str, flags: dict[str, Any]) -> int:
    files = flags.pop("files") or []
    try:
        given = arguments.single_values(flags)
        if "config" in given:
            from evalaudit.config import with_config

            given = with_config(command, given, [*OPTIONS.values(), *PRINTING])
        kind = arguments.printed_format(given)
        options = {name: value for name, value in given.items() if name in OPTIONS}
        with progress_bar():
            from evalaudit.io.reader import as_inputs
            from evalaudit.running import execute

            result = execute(command, as_inputs(files), options, kind)
        _write(sys.stdout, _rendered(result, kind))
    except InputError as error:
        lines = [str(error)]
        if isinstance(error, Question):
            lines = list(
                error.lines(lambda one: arguments.typed(command, files, one.applied_to(given)))
            )
        _write(sys.stderr, "error: " + "".join(f"{harmless(line)}\n" for line in lines))
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        _write(sys.stderr, "error: Out of memory. Select fewer rows or models, or free some.\n")
        return BAD_INPUT
    except Exception:
        import traceback

        _write(
            sys.stderr, f"{traceback.format_exc()}This is a bug in evalaudit, not in your input.\n"
        )
        return BUG
    return int(result.exit_status)


def _rendered(result: Result, kind: str) -> str:
    from evalaudit.render.formats import as_text

    if kind != "table":
        return as_text(result, kind)
    from rich.console import Console

    from evalaudit.render.terminal import report

    console = Console()
    page = report(result, max(console.width, 80), console.encoding.startswith("utf"))
    if console.color_system is None:
        return page.plain
    with console.capture() as captured:
        console.print(page, soft_wrap=True, end="")
    return captured.get()


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        # A reader that has seen enough does not change the result. Windows calls that EINVAL.
        if error.errno not in (errno.EPIPE, errno.EINVAL) and stream is sys.stdout:
            raise InputError(f"Cannot write the output: {error.strerror}.") from None


def main() -> None:
    # The process is one short run. Collecting garbage, starting idle BLAS threads and tearing the
    # interpreter down would add a tenth of a second to it, and change nothing.
    gc.disable()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    def run_and_exit(command: str, given: dict[str, Any]) -> NoReturn:
        os._exit(run(command, given))

    build(run_and_exit)(prog_name="evalaudit")
