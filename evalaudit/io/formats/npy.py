"""numpy's .npy files: grades, or beside --answers, predictions and class probabilities."""

from __future__ import annotations

import math
import os
import re
import sys
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from evalaudit import limits
from evalaudit.arrays import is_binary
from evalaudit.errors import InputError
from evalaudit.io import arrow, values
from evalaudit.io.in_memory import UNNAMED, as_columns, classes_of_columns
from evalaudit.io.log import Log
from evalaudit.io.reader import as_inputs
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.table import INDEX, Table, by_number, column_names, key

# The format of a table whose columns are for classes that only the answers can name.
MATRIX = "npy matrix"
_NOT_GRADES = re.compile(
    r"(?i)(?<![a-z])(y|gt|y?(pred|prob|logit|label|target|true|truth|output)[a-z]*|oof)(?![a-z])"
)


def _load(source: Source) -> NDArray[Any]:
    """The header is checked first, since numpy sets aside whatever memory it asks for."""
    with source.open() as stream:
        try:
            is_first = npy.read_magic(stream) == (1, 0)
            shape, _, kind = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(
                stream
            )
            if kind.hasobject:
                raise InputError(
                    f"{source.name} holds pickled Python objects, which can run code and are never "
                    "loaded. Save it again after .astype(float) or .astype(str)."
                )
            limits.ROWS.check(max(shape, default=0), "Split it, or take a sample.", source.name)
            start = stream.tell()
            if stream.seek(0, os.SEEK_END) - start != math.prod(shape) * kind.itemsize:
                raise ValueError("its size is not that of the one array which its header describes")
            stream.seek(0)
            cells: NDArray[Any] = npy.read_array(stream, allow_pickle=False)
            _check_text(cells)
        except InputError:
            raise
        except (ValueError, EOFError, SyntaxError, TokenError, TypeError) as error:
            raise InputError(
                f"{source.name} is a damaged .npy file ({error}). Save it again with numpy.save."
            ) from None
    return cells[:, 0] if cells.shape[1:] == (1,) else cells


def _check_text(cells: NDArray[Any]) -> None:
    """numpy takes any four bytes for a character, and text made from the wrong ones is unusable."""
    for field in cells.dtype.names or ():
        _check_text(cells[field])
    if cells.dtype.kind == "U":
        codes = np.frombuffer(cells.tobytes(), f"{cells.dtype.byteorder}u4")
        if codes.max(initial=0) > sys.maxunicode:
            raise ValueError("its text is not Unicode")


def _is_given_as(source: Source, option: Any) -> bool:
    """Whether the option names this file, or the folder that it is in."""
    paths = [] if option is None else [one.path for one in as_inputs([option])]
    return any(path and Path(source.path).is_relative_to(path) for path in paths)


def read_npy(source: Source, selection: Selection) -> Table:
    cells, sources, asked = _load(source), selection.sources, selection.asked
    is_key, is_plain = _is_given_as(source, sources.answers), cells.dtype.kind in "biuf"
    if is_key and cells.ndim == 2 and is_plain and is_binary(cells) and np.all(cells.sum(1) == 1):
        cells = cells.argmax(1)
    kind, log = "npy", None
    if cells.ndim == 1 and (fields := cells.dtype.names):
        if any(cells[name].ndim > 1 for name in fields):
            raise InputError(f"{source.name} has a field that is an array. Give one value a row.")
        columns = dict(zip(column_names(fields), (cells[name] for name in fields), strict=True))
    elif cells.ndim == 2 and is_plain and sources.answers is not None and not is_key:
        limits.COLUMNS.check(cells.shape[1], "Save each row's predicted class.", source.name)
        kind, columns = MATRIX, {f"prob_{at}": own for at, own in enumerate(cells.T)}
    elif cells.ndim != 1:
        raise InputError(
            f"{source.name} has the shape {cells.shape}. Give one value a row, or with --answers, "
            "a probability for each class."
        )
    elif is_key:
        columns = {next(iter(asked.labels), "label"): cells}
    elif _is_given_as(source, sources.metadata):
        columns = {Path(source.path).name.partition(".")[0]: cells}
    elif named := [*asked.score, *asked.probability, *asked.prediction]:
        columns = {named[0]: cells}
    elif sources.answers is not None or asked.label:
        columns = {"prediction": cells}
    else:
        name = _grades_name(source, cells)
        # An array has examples, and no column of ids.
        columns, log = {name: cells}, Log({"id": INDEX}, [name]) if name == UNNAMED else None
    table = Table(source.name, as_columns(columns), len(cells), by_number(source.name, "row"))
    table.format, table.log = kind, log
    return table


def _grades_name(source: Source, cells: NDArray[Any]) -> str:
    """The mean of a model's predictions must not pass for its score."""
    if _NOT_GRADES.search(Path(source.path).stem):
        raise InputError(
            f"By its name, {source.name} holds predictions or labels, and not grades. Give the "
            "predictions as the input and the true labels with --answers. If it does hold grades, "
            "give them a name, as in --score correct."
        )
    numbers = values.parse_numbers(as_columns({UNNAMED: cells})[UNNAMED]).numbers
    return "correct" if is_binary(numbers[~np.isnan(numbers)]) else UNNAMED


def with_class_names(matrix: Table, answers: Table, selection: Selection) -> Table:
    """The matrix, with each column named for its class among the answers' labels."""
    keys = selection.names_for("label")
    named = (name for known in keys for name in answers.columns if key(name) in known)
    label = answers.find(selection.asked.labels[0]) if selection.asked.label else next(named, None)
    if label is None:
        return matrix  # scoring it says what the answers lack
    distinct = arrow.encode([answers.text(label)])[1]
    texts = [text for text in distinct.to_pylist() if text]
    are_whole = all(re.fullmatch(r"-?\d{1,18}(\.0*)?", text) for text in texts)
    labels = [int(text.partition(".")[0]) for text in texts] if are_whole else texts
    classes = classes_of_columns(labels, len(matrix.columns), matrix.name, answers.name)
    columns = dict(zip((f"prob_{one}" for one in classes), matrix.columns.values(), strict=True))
    table = Table(matrix.name, columns, matrix.rows, matrix.place)
    table.format = "npy"
    return table
