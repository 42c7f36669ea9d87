"""Running a command from start to end, for the command line and for Python alike."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

from evalaudit import outputs
from evalaudit.call import Call
from evalaudit.errors import Doubt, Reading
from evalaudit.io.reader import Files, Input
from evalaudit.readings import presume, settle
from evalaudit.results.types import Result
from evalaudit.settings import converted
from evalaudit.settings.analysis import Gating, Outputs
from evalaudit.settings.base import PLOTTED

# Whether a reading works, and whether two agree, does not depend on these slow steps.
_QUICKLY = {"corpus": None, "resamples": 100}


def execute(
    command: str, inputs: Sequence[Input], options: Mapping[str, Any], printed: str | None = None
) -> Result:
    """Settle any doubt about the input, and write the files that were asked for.

    `printed` is the format in which the caller will print the result.
    """
    module = import_module(f"evalaudit.commands.{command.replace('-', '_')}")
    run: Callable[[Call], Result] = module.run
    given, opened = converted(options), Files()
    outputs.check_outputs(Outputs.of(given), has_plot=command in PLOTTED)

    def call_with(changed: Mapping[str, Any]) -> Call:
        return Call(command, inputs, converted(changed), opened)

    def attempt(reading: Reading) -> Result:
        return run(call_with(reading.applied_to(given) | _QUICKLY))

    def in_full(changed: Mapping[str, Any], presumed: Reading | None) -> tuple[Call, Result]:
        call = call_with(changed)
        call.presumed, call.writes_page = presumed, outputs.has_page(call.outputs, printed)
        return call, run(call)

    try:
        call, result = in_full(given, None)
    except Doubt as doubt:
        presumed = None if Gating.of(given).is_set else presume(doubt, attempt)
        call, result = in_full((presumed or settle(doubt, attempt)).applied_to(given), presumed)
    outputs.write_outputs(result, call.outputs, list(call.digests), call.flips)
    return result
