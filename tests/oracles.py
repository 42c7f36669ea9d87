"""Each metric by an independent library, on a mapping of columns."""

import jiwer
import numpy as np
import pytrec_eval
import sacrebleu
from scipy import stats
from sklearn import metrics

TREC_NAMES = {"ndcg@10": "ndcg_cut_10", "ndcg@3": "ndcg_cut_3", "mrr": "recip_rank", "map": "map"}
TREC_NAMES |= {"recall@5": "recall_5", "precision@5": "P_5", "precision@20": "P_20"}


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


def _correlation(function):
    """Whole weights repeat their rows."""

    def value(table):
        columns = (np.repeat(table[c], table.get("w", 1)) for c in ("label", "prediction"))
        return function(*columns).statistic

    return value


def symmetric_percentage_error(table):
    label, prediction = np.asarray(table["label"]), np.asarray(table["prediction"])
    errors = 200 * np.abs(label - prediction) / (np.abs(label) + np.abs(prediction))
    return np.average(errors, weights=table.get("w")) / 100


def on_roc_curve(table, rate, positive=1):
    """The curve's height at this rate of false positives; the top, where it is vertical."""
    scores = _probabilities(table) * (1 if positive else -1)
    across, up, _ = metrics.roc_curve(
        table["label"], scores, pos_label=positive, sample_weight=table.get("w")
    )
    return np.interp(rate + 1e-13, across, up)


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
    "specificity": _answers(metrics.recall_score, pos_label=0),
    "npv": _answers(metrics.precision_score, pos_label=0),
    "f2": _answers(metrics.fbeta_score, beta=2),
    "micro-f1": _answers(metrics.f1_score, average="micro"),
    "kappa": _answers(metrics.cohen_kappa_score),
    "qwk": _answers(metrics.cohen_kappa_score, weights="quadratic"),
    "top-2": _scored(metrics.top_k_accuracy_score, k=2),
    "sensitivity@90": lambda t: on_roc_curve(t, 0.1),
    "sensitivity@99": lambda t: on_roc_curve(t, 0.01),
    "specificity@80": lambda t: on_roc_curve(t, 0.2, positive=0),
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
    "mse": _answers(metrics.mean_squared_error),
    "mape": _answers(metrics.mean_absolute_percentage_error),
    "smape": symmetric_percentage_error,
    "rmsle": _answers(metrics.root_mean_squared_log_error),
    "pearson": _correlation(stats.pearsonr),
    "spearman": _correlation(stats.spearmanr),
    "r2": _answers(metrics.r2_score),
    "bleu": lambda t: sacrebleu.corpus_bleu(list(t["hypothesis"]), [list(t["reference"])]).score,
    "chrf": lambda t: sacrebleu.corpus_chrf(list(t["hypothesis"]), [list(t["reference"])]).score,
    "wer": lambda t: jiwer.wer(list(map(str, t["reference"])), list(map(str, t["hypothesis"]))),
    **{name: lambda t, name=name: trec(name, t) for name in TREC_NAMES},
}
