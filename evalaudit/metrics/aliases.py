"""Other names for the metrics: scikit-learn's functions and scorers, and clinical terms."""

import difflib
import re
from collections.abc import Iterable

_OTHER_NAMES = {
    "accuracy": "acc",
    "precision": "ppv positive-predictive-value",
    "recall": "sensitivity tpr true-positive-rate",
    "specificity": "tnr true-negative-rate",
    "npv": "negative-predictive-value",
    "macro-f1": "f1-macro",
    "micro-f1": "f1-micro",
    "micro-precision": "precision-micro",
    "micro-recall": "recall-micro",
    "macro-precision": "precision-macro",
    "macro-recall": "recall-macro",
    "exact-match": "em subset-accuracy",
    "span-f1": "entity-f1",
    "rouge-1": "rouge1",
    "rouge-2": "rouge2",
    "rouge-l": "rougel",
    "weighted-f1": "f1-weighted",
    "mcc": "matthews-corrcoef matthews-correlation",
    "kappa": "cohen-kappa cohens-kappa",
    "qwk": "quadratic-kappa quadratic-weighted-kappa",
    "auc": "roc-auc roc-auc-ovr auroc auc-roc c-statistic",
    "average-precision": "auprc pr-auc",
    "brier": "brier-score-loss",
    "log-loss": "logloss cross-entropy",
    "mae": "mean-absolute-error",
    "mse": "mean-squared-error",
    "rmse": "root-mean-squared-error",
    "rmsle": "root-mean-squared-log-error",
    "mape": "mean-absolute-percentage-error",
    "pearson": "pearsonr",
    "spearman": "spearmanr",
}
ALIASES = {other: name for name, others in _OTHER_NAMES.items() for other in others.split()}
# scikit-learn's scorers negate these. Here they keep their sign, and lower is better.
_LOSSES = ("brier", "log-loss", "mae", "mse", "rmse", "rmsle", "mape")


def usual_name(typed: str) -> str:
    """In lower case and with hyphens, and as the registry has it if it is another name."""
    name = re.sub(r"[\s_]+", "-", typed.strip().lower()).removesuffix("-score")
    if name.startswith("neg-") and (loss := usual_name(name[4:])) in _LOSSES:
        return loss
    if top := re.fullmatch(r"top-?([0-9]+|k)(-acc(uracy)?)?", name):
        return f"top-{top[1]}"
    return ALIASES.get(name, name)


def nearest(name: str, known: Iterable[str]) -> list[str]:
    """The known names that this is most like, with its own number in place of any K."""
    number = re.search(r"[0-9]+$", name)
    spelled = [re.sub("K$", number[0] if number else "10", own) for own in known]
    close = difflib.get_close_matches(name, [*spelled, *ALIASES], cutoff=0.72)
    return list(dict.fromkeys(ALIASES.get(own, own) for own in close))
