"""Each metric by an independent library, on a mapping of columns."""

import jiwer
import numpy as np
import pytrec_eval
import sacrebleu
from sklearn import metrics

TREC_NAMES = {"ndcg@10": "ndcg_cut_10", "ndcg@3": "ndcg_cut_3", "mrr": "recip_rank", "map": "map"}


def _answers(function, **settings):
    return lambda t: function(t["label"], t["prediction"], sample_weight=t.get("w"), **settings)


def _probabilities(table):
    if "probability" in table:
        return np.asarray(table["probability"])
    return np.column_stack([table[name] for name in table if name.startswith("prob_")])


def _scored(function, **settings):
    return lambda t: function(t["label"], _probabilities(t), sample_weight=t.get("w"), **settings)


def _average_f1(average):
    return lambda t: _answers(
        metrics.f1_score, average=average, labels=np.unique(t["label"]), zero_division=0
    )(t)


def calibration_error(table):
    given, label = _probabilities(table), np.asarray(table["label"])
    confidence, right = (
        (given, label) if given.ndim == 1 else (given.max(1), given.argmax(1) == label)
    )
    weight = np.asarray(table.get("w", np.ones(len(label))))
    place = np.clip(np.ceil(np.round(confidence * 10, 9)) - 1, 0, 9)
    return (
        sum(abs(np.sum(((right - confidence) * weight)[place == b])) for b in range(10))
        / weight.sum()
    )


def trec(name, table):
    run, qrels = {}, {}
    columns = (np.asarray(table[c]).tolist() for c in ("query", "document", "score", "relevance"))
    for query, document, score, relevance in zip(*columns, strict=True):
        run.setdefault(str(query), {})[str(document)] = score
        qrels.setdefault(str(query), {})[str(document)] = relevance
    scores = pytrec_eval.RelevanceEvaluator(qrels, {TREC_NAMES[name]}).evaluate(run)
    return np.mean([own[TREC_NAMES[name]] for own in scores.values()])


ORACLES = {
    "accuracy": _answers(metrics.accuracy_score),
    "balanced-accuracy": _answers(metrics.balanced_accuracy_score),
    "precision": _answers(metrics.precision_score),
    "recall": _answers(metrics.recall_score),
    "f1": _answers(metrics.f1_score),
    "macro-f1": _average_f1("macro"),
    "weighted-f1": _average_f1("weighted"),
    "mcc": _answers(metrics.matthews_corrcoef),
    "auc": _scored(metrics.roc_auc_score, multi_class="ovr"),
    "average-precision": _scored(metrics.average_precision_score),
    "brier": _scored(metrics.brier_score_loss),
    "log-loss": _scored(metrics.log_loss),
    "ece": calibration_error,
    "mae": _answers(metrics.mean_absolute_error),
    "rmse": _answers(metrics.root_mean_squared_error),
    "r2": _answers(metrics.r2_score),
    "bleu": lambda t: sacrebleu.corpus_bleu(list(t["hypothesis"]), [list(t["reference"])]).score,
    "chrf": lambda t: sacrebleu.corpus_chrf(list(t["hypothesis"]), [list(t["reference"])]).score,
    "wer": lambda t: jiwer.wer(list(map(str, t["reference"])), list(map(str, t["hypothesis"]))),
    **{name: lambda t, name=name: trec(name, t) for name in TREC_NAMES},
}
