"""Finding fonts for names in scripts that matplotlib's own font lacks."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font


class Lettering(NamedTuple):
    """The font `families` to fall back on, and the characters that are `missing` from them all."""

    families: tuple[str, ...] = ()
    missing: frozenset[str] = frozenset()

    def spelled(self, text: str) -> str:
        """A missing character would be a box, and its code point at least tells names apart."""
        return "".join(
            f"[{' '.join(f'U+{ord(own):04X}' for own in run)}]" if is_missing else "".join(run)
            for is_missing, run in groupby(text, self.missing.__contains__)
        )


def lettering_for(text: str) -> Lettering:
    default = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    drawn = {own for own in text if not own.isascii() and unicodedata.category(own) != "Cc"}
    missing = frozenset(own for own in drawn if not default.get_char_index(ord(own)))
    return _search(missing) if missing else Lettering()


class _Offer(NamedTuple):
    path: str
    family: str
    characters: frozenset[str]
    merit: tuple[bool, ...]


@lru_cache(maxsize=16)
def _search(missing: frozenset[str]) -> Lettering:
    offers = [
        _Offer(path, font.family_name, found, _merit(font))
        for path, font in _installed()
        if (found := frozenset(own for own in missing if font.get_char_index(ord(own))))
    ]
    families = []
    while offers := [own for own in offers if own.characters & missing]:
        # The most characters first, so that a name tends to be in one font.
        best = max(offers, key=lambda own: (len(own.characters & missing), own.merit))
        if all(entry.fname != best.path for entry in font_manager.fontManager.ttflist):
            font_manager.fontManager.addfont(best.path)
        families.append(best.family)
        missing -= best.characters
    return Lettering(tuple(families), missing)


def _merit(font: FT2Font) -> tuple[bool, ...]:
    """TrueType outlines embed best in a PDF, and a plain face matches the other text."""
    profile = font.get_sfnt_table("maxp")
    is_truetype = profile is not None and profile["version"] == (1, 0)
    return is_truetype, "Serif" not in font.family_name, font.style_name in ("Regular", "Book")


def _installed() -> Iterator[tuple[str, FT2Font]]:
    """From the system, because matplotlib's own list lacks the fonts that were added after it."""
    for path in sorted(font_manager.findSystemFonts()):
        # matplotlib cannot open a font of coloured bitmaps, as most emoji fonts are.
        with suppress(OSError, RuntimeError):
            font = FT2Font(path)
            if font.scalable and "LastResort" not in font.family_name.replace(" ", ""):
                yield path, font
