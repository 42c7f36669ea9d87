"""lm-eval's scores that exist only for a whole task, and that a sample logs two parts of.

A cell such as `mcc(1, 0)` has the formula and the parts. It is not a number, so nothing can take
its mean by mistake.
"""

import re
from typing import Any

CELL = r"^(?P<formula>[\w-]+)\((?P<first>\S+), (?P<second>\S+)\)$"
# The aggregation that lm-eval registers for each score, and the formula of each aggregation.
_USUAL = {
    "f1": "f1",
    "mcc": "matthews_corrcoef",
    "perplexity": "perplexity",
    "word_perplexity": "weighted_perplexity",
    "byte_perplexity": "weighted_perplexity",
    "bits_per_byte": "bits_per_byte",
}
_OF_PAIRS = {
    "f1": "f1",
    "matthews_corrcoef": "mcc",
    "weighted_perplexity": "perplexity",
    "bits_per_byte": "bits",
}
# Many tasks bring this same function, whose source the results file records.
_AVERAGED_F1 = re.compile(
    r"""fscore = f1_score\(golds, preds, average=["'](macro|weighted)["']\)\s+return fscore\s*$"""
)
_INSTRUCTIONS = re.compile(r"inst_level_(strict|loose)_acc")


def cell_of(score: str, logged: Any, aggregation: str | None) -> str | None:
    """None for a plain score, and for one whose formula is not known."""
    aggregation = aggregation or _USUAL.get(score, "")
    if aggregation == "perplexity" and isinstance(logged, int | float):
        return f"perplexity({logged}, 1)"
    if not (isinstance(logged, list) and all(isinstance(part, int | float) for part in logged)):
        return None
    if _INSTRUCTIONS.fullmatch(score):
        return f"share({sum(logged)}, {len(logged)})"
    averaged = _AVERAGED_F1.search(aggregation)
    formula = f"{averaged[1]}-f1" if averaged else _OF_PAIRS.get(aggregation)
    return f"{formula}({+logged[0]}, {+logged[1]})" if formula and len(logged) == 2 else None
