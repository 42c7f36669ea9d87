"""Texts that differ must be seen to differ in a message."""

import pandas as pd
import pytest

import evalaudit
from evalaudit.errors import InputError, first_few, quote_apart
from tests.helpers import frame

START = "Read the passage below with care, and then answer the question that follows it. "


def test_long_texts_are_quoted_where_they_part():
    assert quote_apart(f"{START}Who won?", f"{START}Who lost?") == [
        f"'{START[:60]}...hat follows it. Who won?'",
        f"'{START[:60]}...hat follows it. Who lost?'",
    ]


def test_texts_that_part_in_several_places_all_look_different():
    texts = [f"{START}{run}{START}{k}" for run in "ab" for k in range(3)]
    assert len(set(quote_apart(*texts))) == 6


@pytest.mark.parametrize("length", range(55, 66))
def test_texts_that_part_near_the_cut_look_different(length):
    start = START[:length]
    assert len(set(quote_apart(start, f"{start}a{START}", f"{start}b{START}"))) == 3


def test_invisible_differences_are_spelled_out():
    assert quote_apart("a b", "a\u00a0b", "caf\u00e9") == ["'a b'", r"'a\xa0b'", "'caf\u00e9'"]
    assert quote_apart("caf\u00e9", "cafe\u0301") == [r"'caf\xe9'", r"'cafe\u0301'"]


def test_texts_that_differ_early_or_not_at_all_are_quoted_from_the_start():
    assert quote_apart("cat", "dog", "dog") == ["'cat'", "'dog'", "'dog'"]
    assert quote_apart(START, START) == [f"'{START[:60]}...'"] * 2


def test_a_list_keeps_its_items_apart():
    assert len(set(first_few(f"{START}{k}" for k in range(3)).split("', '"))) == 3


def test_a_disagreement_between_files_shows_the_difference():
    old = frame(question=[f"{START}Is {k} odd?" for k in range(30)], correct=[0, 1] * 15)
    new = old.assign(question=old.question.str.replace("Is 7 odd", "Is 7 even"))
    with pytest.raises(InputError, match=r"Is 7 even\?', but '.*Is 7 odd\?'"):
        evalaudit.compare(old, new)


def test_ids_with_nothing_in_common_show_the_difference():
    old, new = (
        pd.DataFrame({"image_id": [f"{START}{run}{START}{k}" for k in range(30)], "correct": 1})
        for run in ("old", "new")
    )
    with pytest.raises(InputError, match=r"no id in common.*it\. newRead.*it\. oldRead"):
        evalaudit.compare(old, new)
