"""Writing output files, whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from evalaudit.errors import InputError
from evalaudit.render.formats import FORMAT_OF_SUFFIX, FORMATS, as_csv
from evalaudit.results.types import Figures, Result
from evalaudit.settings.analysis import Outputs
from evalaudit.settings.base import EVERY_COMMAND, Option

PRINTED_FORMATS = ("table", *(name for name, one in FORMATS.items() if not one.is_plot))
# The command line's own options.
PRINTING = [
    Option("format", PRINTED_FORMATS, "", "What to print.", EVERY_COMMAND, "table"),
    Option("json", "flag", "", "Print the result as JSON.", EVERY_COMMAND),
]
FLIP_COLUMNS = [
    "id",
    "change",
    "baseline",
    "candidate",
    "metric",
    "baseline_score",
    "candidate_score",
]


def _paths(outputs: Outputs) -> list[str]:
    return [*outputs.output, *filter(None, [outputs.flips])]


def has_page(outputs: Outputs, printed: str | None) -> bool:
    """Whether an HTML page is wanted, which needs the examples' texts."""
    suffixes = (Path(path).suffix.lower() for path in outputs.output)
    return printed == "html" or FORMATS["html"].suffix in suffixes


def check_outputs(outputs: Outputs, has_plot: bool) -> None:
    """Before any work, so that a mistyped path costs no time."""
    usable = {end: one for end, one in FORMAT_OF_SUFFIX.items() if has_plot or not one.is_plot}
    for path in outputs.output:
        if (suffix := Path(path).suffix.lower()) not in usable:
            start = "This command has no plot, so " if suffix in FORMAT_OF_SUFFIX else ""
            raise InputError(f"{start}--output {path} must end in {', '.join(usable)}.")
        usable[suffix].check_installed(f"--output {path}")
    paths = _paths(outputs)
    for path in paths:
        if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
            raise InputError(
                f"Cannot write {path}: give the name of a file in a folder that exists."
            )
        if os.path.islink(os.path.realpath(path)):
            raise InputError(f"Cannot write {path}: it is a link that leads back to itself.")
    if len(set(map(os.path.realpath, paths))) < len(paths):
        raise InputError("Two outputs have the same path. Give each its own.")


def write_outputs(
    result: Result, outputs: Outputs, inputs: Sequence[str], flips: Sequence[Figures] | None
) -> None:
    for path in filter(os.path.exists, _paths(outputs)):
        if any(_is_within(path, source) for source in inputs):
            raise InputError(f"{path} is an input, and is never written over. Choose another name.")
        if result.command != "to-label" and _is_sheet(path):
            raise InputError(
                f"{path} is a sheet for human labels, and is never written over. To use its "
                "labels, give it as --metadata."
            )
    contents = {outputs.flips: as_csv(flips or [], FLIP_COLUMNS).encode()} if outputs.flips else {}
    for path in outputs.output:
        contents[path] = FORMAT_OF_SUFFIX[Path(path).suffix.lower()].as_bytes(result)
    for path, content in contents.items():
        try:
            _replace(path, content)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _is_sheet(path: str) -> bool:
    """By the column of keys in its header, in UTF-8 or UTF-16."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return b"label_key" in file.readline(65_536).replace(b"\0", b"")


def _is_within(path: str, source: str) -> bool:
    if source == "-":
        return os.path.samestat(os.stat(path), os.fstat(0))
    if os.path.isdir(source):
        return Path(path).resolve().is_relative_to(Path(source).resolve())
    return os.path.exists(source) and os.path.samefile(path, source)


def _replace(path: str, content: bytes) -> None:
    if os.path.exists(path) and not os.path.isfile(path):
        Path(path).write_bytes(content)  # a pipe or a device cannot be swapped for a file
        return
    target = Path(path).resolve()
    draft = target.with_name(f".evalaudit-{os.urandom(8).hex()}.tmp")
    try:
        draft.touch(target.stat().st_mode if target.exists() else 0o666, exist_ok=False)
        draft.write_bytes(content)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
