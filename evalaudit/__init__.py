"""Tells you whether a model's score, or its win over another model, is real."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evalaudit.errors import InputError

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "check",
    "cluster_bootstrap",
    "compare",
    "power",
    "summarize",
    "sweep_correct",
]

if TYPE_CHECKING:
    from evalaudit.api import check, cluster_bootstrap, compare, power, summarize, sweep_correct
else:

    def __getattr__(name: str) -> Any:
        # Each command is imported on first use, so that --help does not wait for numpy.
        if name not in __all__:
            raise AttributeError(f"module 'evalaudit' has no attribute {name!r}")
        return getattr(import_module("evalaudit.api"), name)
