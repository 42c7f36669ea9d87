"""The closed list of warnings. docs/warnings.md explains each code."""

from typing import Any, Literal, NamedTuple, get_args

Code = Literal[
    "adaptive-search",
    "blank-predictions",
    "correlated-in-time",
    "cross-validation",
    "different-examples",
    "few-battles",
    "few-clusters",
    "few-disagreements",
    "floor-decides",
    "heavy-tail",
    "hidden-clustering",
    "hidden-time-order",
    "holdout-overlap",
    "incomplete-run",
    "labels-not-random",
    "low-effective-size",
    "mean-median-gap",
    "missing-data",
    "near-misses",
    "no-better-than-majority",
    "no-example-data",
    "no-spread",
    "one-run",
    "other-verdicts",
    "position-bias",
    "rare-class",
    "rows-skipped",
    "seed-noise",
    "small-sample",
    "stray-predictions",
    "textbook-degenerate",
    "thin-pilot",
    "tied-scores",
    "too-few-clusters",
    "undefined-metric",
    "uneven-draws",
    "weak-class",
]
CODES: tuple[str, ...] = get_args(Code)


class Caution(NamedTuple):
    """A warning: its stable code, a message that ends in a remedy, and the numbers behind it."""

    code: Code
    message: str
    numbers: dict[str, Any]


def caution(code: Code, message: str, **numbers: Any) -> Caution:
    return Caution(code, message, numbers)
