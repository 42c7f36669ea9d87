"""Writing output files, whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from evalaudit.errors import InputError, import_extra
from evalaudit.options import CHECK, Options
from evalaudit.render.formats import as_text
from evalaudit.results.types import Result

TEXT_FORMATS = {".json": "json", ".md": "markdown", ".csv": "csv"}
PLOT_FORMATS = (".svg", ".png")


def _paths(options: Options) -> list[str]:
    return [*options.output, *filter(None, [options.flips])]


def check_outputs(options: Options) -> None:
    """Before any work, so that a mistyped path costs no time."""
    for path in options.output:
        suffix = Path(path).suffix.lower()
        if suffix not in (*TEXT_FORMATS, *PLOT_FORMATS):
            raise InputError(
                f"--output {path} must end in {', '.join([*TEXT_FORMATS, *PLOT_FORMATS])}."
            )
        if suffix in PLOT_FORMATS:
            if options.command == CHECK:
                raise InputError(f"check has no plot. Write --output as {', '.join(TEXT_FORMATS)}.")
            import_extra("matplotlib", "plot", f"--output {path}")
    paths = _paths(options)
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
    result: Result, options: Options, inputs: Sequence[str], flips: bytes | None
) -> None:
    for path in filter(os.path.exists, _paths(options)):
        if any(_is_within(path, source) for source in inputs):
            raise InputError(f"{path} is an input, and is never written over. Choose another name.")
    contents = {} if flips is None else {options.flips: flips}
    for path in options.output:
        suffix = Path(path).suffix.lower()
        if suffix in PLOT_FORMATS:
            from evalaudit.render.plots import as_image

            contents[path] = as_image(result, suffix[1:])
        else:
            contents[path] = as_text(result, TEXT_FORMATS[suffix]).encode()
    for path, content in contents.items():
        try:
            _replace(path, content)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None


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
