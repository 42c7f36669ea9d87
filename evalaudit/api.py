"""The commands as Python functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

from evalaudit import outputs
from evalaudit.analyses.call import Call
from evalaudit.errors import Doubt, Reading
from evalaudit.io.reader import Files, as_inputs
from evalaudit.options import CHECK, CLUSTER, COMPARE, POWER, SUMMARIZE, SWEEP, Options
from evalaudit.readings import settle
from evalaudit.results.types import CheckResult, PowerResult, Result, SweepResult

# Whether a reading works, and whether two agree, does not depend on these slow steps.
_QUICKLY = {"corpus": None, "resamples": 100}


def _execute(command: str, items: Sequence[Any], given: Mapping[str, Any]) -> Any:
    name = command.replace("-", "_")
    run: Callable[[Call], Result] = getattr(import_module(f"evalaudit.analyses.{name}"), name)
    options, inputs, opened = Options(command, given), as_inputs(items), Files()
    outputs.check_outputs(options)

    def attempt(reading: Reading) -> Result:
        return run(
            Call(inputs, options.but(**reading.applied_to(options.given) | _QUICKLY), opened)
        )

    def spell(reading: Reading) -> str:
        keywords = (f"{key}={_shown(value)}" for key, value in reading.applied_to(given).items())
        return f"evalaudit.{name}({', '.join([*map(_shown, items), *keywords])})"

    try:
        result = run(call := Call(inputs, options, opened))
    except Doubt as doubt:
        settled = settle(doubt, attempt, spell).applied_to(options.given)
        result = run(call := Call(inputs, options.but(**settled), opened))
    outputs.write_outputs(result, options, list(call.reader.digests), call.flips)
    return result


def _shown(value: Any) -> str:
    """As it would be typed, with a placeholder for data that is in memory."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_shown(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list) and len(value) == 1:
        return _shown(value[0])
    if isinstance(value, list | tuple) and len(value) <= 20:
        return f"[{', '.join(map(_shown, value))}]"
    if hasattr(value, "__fspath__"):
        return repr(str(value))
    return repr(value) if isinstance(value, str | int | float | None) else "..."


def summarize(*inputs: Any, **options: Any) -> Result:
    """Each model's score with its interval.

    Inputs are paths or DataFrames, or a mapping from names to those. Options are the command
    line's flags as keywords: see docs/commands.md. Bad input raises InputError.
    """
    result: Result = _execute(SUMMARIZE, inputs, options)
    return result


def compare(*inputs: Any, **options: Any) -> Result:
    """Each candidate's difference from the baseline, with its interval and a verdict.

    Inputs are paths or DataFrames, or a mapping from names to those. Options are the command
    line's flags as keywords: see docs/commands.md. Bad input raises InputError.
    """
    result: Result = _execute(COMPARE, inputs, options)
    return result


def power(*inputs: Any, **options: Any) -> PowerResult:
    """Solve for whichever of n, delta and power is not given, for the test that compare runs.

    Inputs are optional pilot files or DataFrames. Options are the command line's flags as
    keywords: see docs/commands.md. A question with no answer raises InputError.
    """
    result: PowerResult = _execute(POWER, inputs, options)
    return result


def cluster_bootstrap(*inputs: Any, **options: Any) -> Result:
    """The naive, bootstrap and calibrated intervals side by side, for clustered examples.

    Inputs are paths or DataFrames, or a mapping from names to those. Options are the command
    line's flags as keywords: see docs/commands.md. Bad input raises InputError.
    """
    result: Result = _execute(CLUSTER, inputs, options)
    return result


def sweep_correct(*inputs: Any, **options: Any) -> SweepResult:
    """The winner's score corrected for having been chosen, and which configurations tie with it.

    Inputs are paths, folders or DataFrames, or a mapping from names to those. Options are the
    command line's flags as keywords: see docs/commands.md. Bad input raises InputError.
    """
    result: SweepResult = _execute(SWEEP, inputs, options)
    return result


def check(*inputs: Any, **options: Any) -> CheckResult:
    """Audit a test set for leakage, contamination, duplicates, order, drift and shift.

    Inputs are paths or DataFrames, with or without predictions. Options are the command line's
    flags as keywords: see docs/commands.md. Bad input raises InputError.
    """
    result: CheckResult = _execute(CHECK, inputs, options)
    return result
