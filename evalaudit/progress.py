"""Where long work reports how far it has come. Nothing listens unless the command line does."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, float, float | None], None]

listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(label: str, done: float = 0, total: float | None = None) -> None:
    if (listen := listener.get()) is not None:
        listen(label, done, total)


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    total = len(items) if isinstance(items, Sized) else total
    report(label, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        report(label, done, total)
