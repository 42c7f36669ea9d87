"""Array types, and the numpy idioms that every layer uses."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
# More than four threads would only wait for memory, or for Python's lock between numpy's calls.
THREADS = min(os.cpu_count() or 1, 4)
ROWS_AT_ONCE = 1 << 17


def in_parallel(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """For long calls to numpy or Arrow, during which other threads can run."""
    threads = min(len(items), THREADS)
    if threads < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def _in_blocks(work: Callable[[slice], object], rows: int) -> None:
    in_parallel(work, [slice(at, at + ROWS_AT_ONCE) for at in range(0, rows, ROWS_AT_ONCE)])


def looked_up(values: NDArray[Any], places: Ints) -> NDArray[Any]:
    """`values[places]`, on several threads where there are many."""
    found = np.empty((len(places), *values.shape[1:]), values.dtype)
    values = np.ascontiguousarray(values)

    def fill(rows: slice) -> None:
        found[rows] = values.take(places[rows], axis=0)

    _in_blocks(fill, len(places))
    return found


def in_order(values: NDArray[Any], places: Ints) -> NDArray[Any]:
    """Each row at its place, where every place comes once."""
    ordered = np.empty_like(values)

    def fill(rows: slice) -> None:
        ordered[places[rows].astype(np.intp)] = values[rows]

    _in_blocks(fill, len(places))
    return ordered


def total_by(group: Ints | None, values: Floats | Mask, groups: int) -> Floats:
    """Sum rows by group. With no `group`, each row is its own."""
    if group is None:
        return np.asarray(values, dtype=float)
    if values.ndim == 1:
        return np.bincount(group, values, groups).astype(float, copy=False)
    return np.stack([total_by(group, column, groups) for column in values.T], axis=1)


def centred_by(group: Ints, values: Floats) -> Floats:
    """Each value less its group's mean."""
    centred: Floats = values - ratio(np.bincount(group, values), np.bincount(group))[group]
    return centred


def ratio(top: Any, bottom: Any) -> Floats:
    """Divide, giving NaN where the divisor is zero."""
    if np.ndim(bottom) == 0 and bottom:
        return np.asarray(top / bottom, dtype=float)
    undefined = np.full(np.broadcast(top, bottom).shape, np.nan)
    np.divide(top, bottom, out=undefined, where=np.abs(bottom) > 0)
    return undefined


def mean_of_defined(values: Floats, axis: int) -> Floats:
    """Average what is not NaN; NaN where nothing is left."""
    return ratio(np.nansum(values, axis), np.sum(~np.isnan(values), axis))


def renumber(codes: Ints) -> tuple[Ints, Ints]:
    """The distinct codes in order, and each code's place among them."""
    if len(codes) and codes.min() >= 0 and codes.max() < 4 * len(codes) + 1024:
        present = np.bincount(codes) > 0
        return np.flatnonzero(present), (np.cumsum(present) - 1)[codes]
    distinct, places = np.unique(codes, return_inverse=True)
    return distinct, places


def narrowed(codes: Ints) -> Ints:
    """In the smallest signed type, to be kept or looked up at random. Sums may overflow it."""
    return codes.astype(np.min_scalar_type(-int(codes.max(initial=0)) - 1), copy=False)


def marks(places: Ints | slice, count: int) -> Mask:
    """True at each of the places."""
    marked = np.zeros(count, bool)
    marked[places] = True
    return marked


def are_distinct(places: Ints, count: int) -> bool:
    """For places below `count`. Marking them is several times faster than counting each."""
    return len(places) <= count and np.count_nonzero(marks(places, count)) == len(places)


def split_by(group: Ints, groups: int) -> list[Ints]:
    """The rows of each group, in their own order."""
    if np.all(group[1:] >= group[:-1]):
        return list(
            np.split(
                np.arange(len(group)),
                np.searchsorted(group, np.arange(1, groups, dtype=group.dtype)),
            )
        )
    # numpy sorts 16-bit keys by radix, several times faster.
    order = np.argsort(group.astype(np.uint16) if groups < 2**16 else group, kind="stable")
    return np.split(order, np.cumsum(np.bincount(group, minlength=groups))[:-1])


def first_places(codes: Ints, kinds: int) -> Ints:
    """Where each code first comes. Those that never do come after the end."""
    places = np.full(kinds, len(codes))
    np.minimum.at(places, codes, np.arange(len(codes)))
    return places


def has_nan(rows: Floats) -> Mask:
    return np.asarray(np.isnan(rows).any(axis=1))


def shares(amounts: Floats) -> Floats:
    return ratio(amounts, amounts.sum())


def is_binary(values: Floats) -> bool:
    return bool(np.all((values == 0) | (values == 1)))


def effective_n(weights: Floats) -> float:
    """Kish's (1965) (sum w)² / sum w²: how many equal weights would give the same variance."""
    return float(ratio(weights.sum() ** 2, (weights**2).sum()))
