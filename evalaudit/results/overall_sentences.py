"""One sentence, of bounded length, that sums up many comparisons."""

from collections.abc import Mapping, Sequence

from evalaudit.results.types import Comparison
from evalaudit.results.units import Units

MOST_IN_A_VERDICT, ROOM_FOR_NAMES = 3, 70
_VERDICTS = ("better", "worse", "higher", "lower", "equivalent", "inconclusive")
# What a candidate is called over several metrics, by the verdicts that decide it.
_STANDINGS = {
    ("better",): "better in at least one",
    ("better", "worse"): "better in some and worse in others",
    ("worse",): "worse in at least one",
    ("higher", "lower"): "different in at least one",
    ("equivalent",): "equivalent in all",
    (): "inconclusive",
}


def joined(parts: Sequence[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def some_of(names: Sequence[str]) -> str:
    """As many of the first names as fit, in brackets after a space."""
    # "And 1 more" is no shorter than the name.
    shown = list(names if len(names) == MOST_IN_A_VERDICT + 1 else names[:MOST_IN_A_VERDICT])
    while sum(map(len, shown)) > ROOM_FOR_NAMES:
        shown.pop()
    rest = len(names) - len(shown)
    return f" ({', '.join(shown)}{f' and {rest:,} more' if rest else ''})" if shown else ""


def overall_verdict(pairs: Sequence[Comparison], units: Mapping[str, Units], baseline: str) -> str:
    by_candidate: dict[str, list[Comparison]] = {}
    for pair in pairs:
        by_candidate.setdefault(pair.candidate, []).append(pair)
    if len(by_candidate) == 1:
        return _of_one_candidate(pairs, units, baseline)
    metrics = {pair.metric for pair in pairs}
    if len(metrics) == 1:
        largest_first = sorted(pairs, key=lambda pair: -abs(pair.estimate or 0))
        kinds = {v: [p.candidate for p in largest_first if p.verdict == v] for v in _VERDICTS}
        measure = units[pairs[0].metric].title
    else:
        standings = {name: _standing(own) for name, own in by_candidate.items()}
        kinds = {
            words: [name for name, own in standings.items() if own == standing]
            for standing, words in _STANDINGS.items()
        }
        measure = f"{len(metrics):,} metrics"
    count, kinds = len(by_candidate), {words: names for words, names in kinds.items() if names}
    if list(kinds) == ["inconclusive"]:
        nobody = "neither candidate" if count == 2 else f"none of the {count:,} candidates"
        return f"Inconclusive: {nobody} is shown to differ from {baseline} in {measure}."
    if len(kinds) == 1:
        everyone = "both" if count == 2 else f"all {count:,}"
        return f"Against {baseline} in {measure}, {everyone} candidates are {next(iter(kinds))}."
    parts = [
        f"{len(names):,} {'is' if len(names) == 1 else 'are'} {words}"
        + some_of(names) * (words != "inconclusive")
        for words, names in kinds.items()
    ]
    return f"Of {count:,} candidates against {baseline} in {measure}, {'; '.join(parts)}."


def _standing(pairs: Sequence[Comparison]) -> tuple[str, ...]:
    verdicts = {pair.verdict for pair in pairs}
    if decided := tuple(verdict for verdict in ("better", "worse") if verdict in verdicts):
        return decided
    if verdicts & {"higher", "lower"}:
        return ("higher", "lower")
    return ("equivalent",) if verdicts == {"equivalent"} else ()


def _of_one_candidate(
    pairs: Sequence[Comparison], units: Mapping[str, Units], baseline: str
) -> str:
    candidate, count = pairs[0].candidate, len(pairs)
    kinds = {v: [units[p.metric].title for p in pairs if p.verdict == v] for v in _VERDICTS}
    kinds = {verdict: titles for verdict, titles in kinds.items() if titles}
    if list(kinds) == ["inconclusive"]:
        metrics = "either metric" if count == 2 else f"any of the {count:,} metrics"
        return f"Inconclusive: {candidate} is not shown to differ from {baseline} in {metrics}."
    if len(kinds) == 1:
        ((verdict, titles),) = kinds.items()
        return (
            f"{candidate} is {verdict} {'to' if verdict == 'equivalent' else 'than'} {baseline} "
            f"in {'both' if count == 2 else f'all {count:,}'} metrics{some_of(titles)}."
        )
    parts = [f"{verdict} in {len(titles):,}{some_of(titles)}" for verdict, titles in kinds.items()]
    return f"Against {baseline} in {count:,} metrics, {candidate} is {joined(parts)}."
