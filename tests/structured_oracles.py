"""The metrics of sets, spans, retrieved lists and overlapping texts, by independent libraries."""

import json
import re
import string
from collections import Counter

import jiwer
import numpy as np
import pytrec_eval
from sklearn import metrics

SCORES = {
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f1": metrics.f1_score,
}


def _matrices(table):
    return (np.array(list(map(json.loads, table[name]))) for name in ("label", "prediction"))


def _of_sets(function, **settings):
    return lambda t: function(*_matrices(t), sample_weight=t.get("w"), **settings)


def _of_spans(name):
    def score(table):
        import seqeval.metrics

        tags = ([row.split() for row in table[column]] for column in ("label", "prediction"))
        return getattr(seqeval.metrics, f"{name}_score")(*tags)

    return score


def trec_of_lists(measure, table):
    qrels = {str(q): dict.fromkeys(json.loads(ids), 1) for q, ids in enumerate(table["relevant"])}
    run = {
        str(query): {name: -float(rank) for rank, name in enumerate(json.loads(ids))}
        for query, ids in enumerate(table["retrieved"])
    }
    scores = pytrec_eval.RelevanceEvaluator(qrels, {measure}).evaluate(run)
    return np.mean([own[measure] for own in scores.values()])


def _over_references(score):
    def mean(table):
        pairs = zip(table["reference"], table["hypothesis"], strict=True)
        return np.mean([score([own] if isinstance(own, str) else own, str(h)) for own, h in pairs])

    return mean


def _rouge(name):
    def mean(table):
        from rouge_score.rouge_scorer import RougeScorer

        scorer = RougeScorer([name])
        return _over_references(lambda *pair: scorer.score_multi(*pair)[name].fmeasure)(table)

    return mean


def squad_f1(accepted, answer):
    """By precision and recall, as SQuAD defines it."""

    def words(text):
        bare = re.sub(f"[{re.escape(string.punctuation)}]", "", text.lower())
        return [word for word in bare.split() if word not in ("a", "an", "the")]

    def score(true, given):
        if not (true and given):
            return float(true == given)
        same = sum(min(count, given.count(word)) for word, count in Counter(true).items())
        return same and 2 / (len(given) / same + len(true) / same)

    return max(score(words(one), words(answer)) for one in accepted or [""])


OF_SETS = {
    f"{average}-{name}": _of_sets(function, average=average, zero_division=0)
    for average in ("micro", "macro")
    for name, function in SCORES.items()
} | {
    "exact-match": _of_sets(metrics.accuracy_score),
    "micro-auc": _of_sets(metrics.roc_auc_score, average="micro"),
    "macro-auc": _of_sets(metrics.roc_auc_score, average="macro"),
}
OF_SPANS = {f"span-{name}": _of_spans(name) for name in SCORES}
OF_LISTS = {
    name: lambda t, measure=measure: trec_of_lists(measure, t)
    for name, measure in {
        "recall@3": "recall_3",
        "precision@3": "P_3",
        "ndcg@10": "ndcg_cut_10",
        "mrr": "recip_rank",
        "map": "map",
    }.items()
}
OF_TEXTS = {
    "cer": lambda t: jiwer.cer(list(map(str, t["reference"])), list(map(str, t["hypothesis"]))),
    "rouge-1": _rouge("rouge1"),
    "rouge-2": _rouge("rouge2"),
    "rouge-l": _rouge("rougeL"),
    "token-f1": _over_references(squad_f1),
}
ORACLES = OF_SETS | OF_SPANS | OF_LISTS | OF_TEXTS
