"""Text columns that are built a batch at a time, so that a long one is never in memory twice."""

import math
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evalaudit.io import arrow
from evalaudit.io.arrow import Column

# Room that is never written to takes up no memory, while too little means a copy.
SPARE = 1.25


class GrowingText:
    """`batches` is about how many batches, each like the first, are to come."""

    def __init__(self, batches: float) -> None:
        self._batches, self._rows = batches, 0
        self._offsets, self._data = np.zeros(1, np.int64), np.zeros(0, np.int8)

    def append(self, text: Column) -> None:
        """For text with no nulls."""
        offsets, size = arrow.offsets_of(text), int(self._offsets[self._rows])
        self._offsets = self._with(self._offsets, self._rows + 1, offsets[1:] + (size - offsets[0]))
        self._data = self._with(self._data, size, arrow.bytes_of(text))
        self._rows += len(text)

    def _with(self, held: NDArray[Any], used: int, added: NDArray[Any]) -> NDArray[Any]:
        if (needed := used + len(added)) > len(held):
            room = math.ceil(needed * (2 if self._rows else SPARE * max(self._batches, 1)))
            held, before = np.empty(room, held.dtype), held
            held[:used] = before[:used]
        held[used:needed] = added
        return held

    def column(self) -> Column:
        offsets = self._offsets[: self._rows + 1]
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(self._data[: offsets[-1]])]
        return pa.Array.from_buffers(arrow.TEXT, self._rows, buffers)
