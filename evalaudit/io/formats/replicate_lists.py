"""JSON that is keyed by model, where each model has its scores for some folds or seeds."""

import re
from typing import Any

from evalaudit.io.formats.records import Record
from evalaudit.io.selection import Selection

MOST_REPLICATES = 20
_EDGE = r"(?:^|[\W_])(?:{})(?:$|[\W_\d])"
_OF_FOLDS = re.compile(_EDGE.format("cv|folds?|cross.?val[a-z]*"), re.IGNORECASE)
_OF_RUNS = re.compile(_EDGE.format("(per|by).?(seed|run)|(seed|run)(?=.[a-z])"), re.IGNORECASE)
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


def _rows(models: Record, role: str, mark: re.Pattern[str], selection: Selection) -> list[Record]:
    rows = []
    for model, record in models.items():
        lists = {
            _OF_RUNS.sub("", name) or "value": scores
            for name, own in record.items()
            if mark.search(name) and (scores := _scores(own)) and _is_score(name, scores, selection)
        }
        places, *others = [list(scores) for scores in lists.values()] or [[]]
        if any(own != places for own in others) or not 1 < len(places) <= MOST_REPLICATES:
            return []
        for place in places:
            rows.append({"model": model, role: place, **{n: s[place] for n, s in lists.items()}})
    return rows


def replicates_in(value: Record, selection: Selection) -> list[Record]:
    """A row for each model and fold or run, from fields such as `cv_accuracy` or `per_seed`."""
    are_models = all(isinstance(own, dict) for own in value.values())
    if not are_models or any(map(_OF_FOLDS.search, value)):
        return []
    return _rows(value, "fold", _OF_FOLDS, selection) or _rows(value, "run", _OF_RUNS, selection)
