"""The runs of characters that pairs of texts share, counted for many pairs at once."""

from collections.abc import Sequence

import numpy as np

from evalaudit.arrays import Floats, Ints, renumber, total_by

# A slice of about this many characters is sorted within the processor's cache.
CHARACTERS_AT_ONCE = 40_000


def shared_ngrams(ones: Sequence[str], others: Sequence[str], longest: int) -> Floats:
    """Pairs by lengths, from 1 to `longest`. A run counts as often as both texts have it."""
    sizes = np.cumsum([len(one) + len(other) + 1 for one, other in zip(ones, others, strict=True)])
    if not len(sizes):
        return np.zeros((0, longest))
    starts = np.flatnonzero(np.diff(sizes // CHARACTERS_AT_ONCE, prepend=-1)).tolist()
    parts = map(slice, starts, [*starts[1:], None])
    return np.concatenate([_shared([*ones[part], *others[part]], longest) for part in parts])


def _shared(texts: list[str], longest: int) -> Floats:
    """The first half of the texts is paired with the second."""
    pairs, lengths = len(texts) // 2, np.array(list(map(len, texts)))
    encoded = "".join(texts).encode("utf-32-le", "surrogatepass")
    alphabet, letter = renumber(np.frombuffer(encoded, "<u4").astype(np.intp))
    is_second, pair = np.divmod(np.repeat(np.arange(len(texts)), lengths), pairs)
    end, start = np.repeat(np.cumsum(lengths), lengths), np.arange(len(letter))
    # A run's number stands for its pair and its characters so far.
    run: Ints = pair
    shared = np.zeros((pairs, longest))
    for last in range(longest):
        runs, run = renumber(run * len(alphabet) + letter[start + last])
        tallies = np.bincount(2 * run + is_second[start], minlength=2 * len(runs))
        common, owner = np.minimum(tallies[::2], tallies[1::2]), np.empty(len(runs), np.intp)
        owner[run] = pair[start]
        shared[:, last] = total_by(owner, common, pairs)
        # Only a shared run can grow into a longer one that is shared.
        goes_on = (common[run] > 0) & (start + last + 1 < end[start])
        start, run = start[goes_on], run[goes_on]
    return shared
