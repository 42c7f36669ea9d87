"""A progress bar on standard error: only on a terminal, and only once work has taken a second."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from evalaudit import progress

DELAY, REFRESH = 1.0, 0.1


@contextmanager
def progress_bar() -> Iterator[None]:
    if sys.stderr is None or not sys.stderr.isatty():
        yield
        return
    finished = threading.Event()
    latest: tuple[str, float, float | None] = ("Working", 0, None)

    def listen(label: str, done: float, total: float | None) -> None:
        nonlocal latest
        latest = label, done, total

    def draw() -> None:
        if finished.wait(DELAY):
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            shown, task = None, bar.add_task("")
            while not finished.is_set():
                label, done, total = latest
                if (label, total) != shown:
                    bar.remove_task(task)
                    shown, task = (label, total), bar.add_task(label, total=total)
                bar.update(task, completed=done)
                finished.wait(REFRESH)

    token, thread = progress.listener.set(listen), threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
        progress.listener.reset(token)
