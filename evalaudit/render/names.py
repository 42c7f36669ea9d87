"""Shortening names so that no two come to look the same."""

from collections import Counter
from collections.abc import Iterable

from rich.cells import cell_len

PLACES_TRIED = 12


def shortened(names: Iterable[str], width: int, mark: str = "…") -> dict[str, str]:
    """Each name in `width` columns, with `mark` in place of a part of it.

    Names that no cut tells apart are returned whole, and so are too wide.
    """
    found = {name: name for name in names}
    too_long = waiting = [name for name in found if cell_len(name) > width]
    room = width - cell_len(mark)
    heads = {room * step // PLACES_TRIED for step in range(PLACES_TRIED + 1)}
    # Names mostly differ at their ends, so the cut starts in the middle and moves outwards.
    for head in sorted(heads, key=lambda head: (abs(head - room / 2), head)):
        if not waiting:
            break
        # A cut must fit only its own name, even among those that were cut elsewhere.
        cuts = {name: _cut(name, head, room - head, mark) for name in too_long}
        counts = Counter([*cuts.values(), *found.values()])
        found |= {name: cuts[name] for name in waiting if counts[cuts[name]] == 1}
        waiting = [name for name in waiting if found[name] == name]
    return found


def _cut(name: str, head: int, tail: int, mark: str) -> str:
    return _start(name, head) + mark + _start(name[::-1], tail)[::-1]


def _start(text: str, width: int) -> str:
    text = text[:width]
    while cell_len(text) > width:
        text = text[:-1]
    return text
