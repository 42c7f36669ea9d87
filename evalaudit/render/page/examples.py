"""The changed examples as the page's script reads them, with every figure already written out."""

import re
from functools import cache
from typing import Any

from evalaudit.ordering import natural_order
from evalaudit.render.text import harmless
from evalaudit.results.changes import ChangedExample, ChangeList, Changes, Texts
from evalaudit.results.types import Result
from evalaudit.results.units import Units

_LINE = re.compile(r"[^\n\t]+")


def examples_data(result: Result, changes: Changes) -> dict[str, Any]:
    """Each distinct text stands once in `texts`, and the examples give its place."""
    texts: list[str] = []

    @cache
    def place(text: str) -> int:
        lines = text.replace("\r\n", "\n")
        texts.append(lines if lines.isprintable() else _LINE.sub(lambda m: harmless(m[0]), lines))
        return len(texts) - 1

    def placed(side: Texts) -> list[int]:
        return [place(text) for named in side for text in named]

    def listed(own: ChangeList) -> dict[str, Any]:
        units = result.units(own.metric)
        scores = {score for one in own.examples for score in one[2:4]}
        is_verdict = scores <= {0, 1} and units.higher_is_better is True and units.is_rate

        def row(one: ChangedExample) -> list[Any]:
            before, after = _scores(one, units, is_verdict)
            sides = map(placed, (one.shared, one.baseline_output, one.candidate_output))
            groups = list(map(place, one.groups))
            return [place(one.id), int(one.is_better), place(before), place(after), groups, *sides]

        words = ["broken", "fixed"] if is_verdict else ["worse", "better"]
        return {
            "title": harmless(f"{own.candidate} against {own.baseline}, in {units.title}"),
            "models": [harmless(own.baseline), harmless(own.candidate)],
            "words": ["down", "up"] if units.higher_is_better is None else words,
            "n": own.n,
            "counts": [own.worse, own.better],
            "rows": list(map(row, own.examples)),
        }

    def grouping(at: int, column: str) -> dict[str, Any]:
        names = {one.groups[at] for own in changes.lists for one in own.examples}
        groups = list(map(place, sorted(names, key=natural_order)))
        return {"column": harmless(column), "groups": groups}

    return {
        "lists": list(map(listed, changes.lists)),
        "groupings": [grouping(*pair) for pair in enumerate(changes.groupings)],
        "texts": texts,
    }


def _scores(example: ChangedExample, units: Units, is_verdict: bool) -> list[str]:
    scores = example.baseline_score, example.candidate_score
    if is_verdict:
        return ["right" if score else "wrong" for score in scores]
    short = [units.score(score) for score in scores]
    # Two scores that differ must not look the same.
    return (
        short if short[0] != short[1] else [units.score(s, units.digits(*scores)) for s in scores]
    )
