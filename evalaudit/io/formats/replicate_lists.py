"""JSON that is keyed by model, where each model has its scores for some folds or seeds."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from evalaudit.io.formats.records import Record
from evalaudit.io.selection import Selection

MOST_REPLICATES = 20
_EDGE = r"(?:^|[\W_])(?:{})(?:$|[\W_\d])"
_OF_FOLDS = re.compile(_EDGE.format("cv|folds?|cross.?val[a-z]*"), re.IGNORECASE)
_OF_RUNS = re.compile(_EDGE.format("(per|by).?(seed|run)|(seed|run)(?=.[a-z])"), re.IGNORECASE)
_PER_REPLICATE = re.compile(r"(?i)[._]?(per|by).?(seed|run|fold)$")
_OF_EXAMPLES = re.compile(r"(?i)pred|true|label|target|prob")


def _scores(value: Any) -> dict[Any, Any] | None:
    """Numbers by their fold or seed, from a list or from an object whose keys have numbers."""
    scores = dict(enumerate(value, 1)) if isinstance(value, list) else value
    if not isinstance(scores, dict) or not all(re.search(r"\d", str(name)) for name in scores):
        return None
    return scores if all(isinstance(own, int | float | None) for own in scores.values()) else None


def _is_score(name: str, scores: dict[Any, Any], selection: Selection) -> bool:
    """Whole numbers under a name that is no grade's are sizes, or the seeds themselves."""
    is_real = any(isinstance(score, float) for score in scores.values())
    return (is_real or selection.may_be_scored(name)) and not _OF_EXAMPLES.search(name)


def _lists(record: Record, prefix: str = "") -> Iterator[tuple[str, dict[Any, Any]]]:
    for name, own in record.items():
        if scores := _scores(own):
            yield prefix + name, scores
        elif isinstance(own, dict) and not prefix:
            yield from _lists(own, f"{name}.")


def _rows(models: Record, role: str, mark: re.Pattern[str], selection: Selection) -> list[Record]:
    """Keys with no such lists, as for the tests between the models, may follow the models."""
    rows: list[Record] = []
    found = [
        {
            _PER_REPLICATE.sub("", name) or "value": scores
            for name, scores in _lists(record)
            if mark.search(name) and _is_score(name, scores, selection)
        }
        for record in models.values()
    ]
    count = len(list(takewhile(bool, found)))
    if any(found[count:]) or count < min(len(found), 2):
        return []
    for model, lists in zip(models, found[:count], strict=False):
        places, *others = map(list, lists.values())
        if any(own != places for own in others) or not 1 < len(places) <= MOST_REPLICATES:
            return []
        named = {"model": model} if model else {}
        rows += [{**named, role: at, **{n: own[at] for n, own in lists.items()}} for at in places]
    return rows


def replicates_in(value: Record, selection: Selection) -> list[Record]:
    """A row for each model and fold or run, from fields such as `cv_accuracy` or `per_seed`."""
    if _are_bare_lists(value, selection):
        models = {name: {"per_fold": scores} for name, scores in value.items()}
    elif all(isinstance(own, dict) for own in value.values()):
        models = {} if any(map(_OF_FOLDS.search, value)) else value
    else:
        has_rows = any(
            isinstance(own, list) and len(own) > MOST_REPLICATES for own in value.values()
        )
        models = {} if has_rows else {"": {n: own for n, own in value.items() if _scores(own)}}
    return _rows(models, "fold", _OF_FOLDS, selection) or _rows(models, "run", _OF_RUNS, selection)


def _are_bare_lists(value: Record, selection: Selection) -> bool:
    """Whether it is like `{"SVM": [...], "RF": [...]}`. Folds are the more careful guess."""
    are_lists = all(isinstance(own, list) and _scores(own) for own in value.values())
    is_scored = any(map(selection.may_be_scored, value))
    return are_lists and not is_scored and sum(map(selection.names_a_system, value)) > 1
