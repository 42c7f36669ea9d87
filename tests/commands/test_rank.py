"""Ranks, their ranges, and who may be first."""

import evalaudit


def ranges(result):
    return [(m.name, m.rank, m.rank_low, m.rank_high) for m in result.models]


def right(count, n=200):
    return [1] * count + [0] * (n - count)


def test_models_are_sorted_with_their_ranges():
    result = evalaudit.rank({"c": right(60), "a": right(150), "b": right(149), "d": right(60)})
    assert ranges(result) == [("a", 1, 1, 2), ("b", 2, 1, 2), ("c", 3, 3, 4), ("d", 3, 3, 4)]
    assert result.summary[0] == "2 of the 4 models may be first in accuracy: a, b."
