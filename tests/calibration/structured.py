"""Scenarios for sets of labels, spans, retrieved lists and the overlap of texts."""

import json

import numpy as np
from scipy.special import expit, ndtr, ndtri

from tests.calibration import worlds as w
from tests.calibration.measuring import scenario
from tests.structured_oracles import ORACLES

COMMON, RARE = (0.4, 0.3, 0.2, 0.15, 0.1), (0.3, 0.1, 0.05, 0.03, 0.02, 0.02)


def metric(name, detail, make, n, clusters=None):
    size = f"n={n:,}" + (f" in {clusters} clusters" if clusters else "")
    draw = w.from_population(make, ORACLES[name], n, clusters)
    return scenario(f"{name}, {size}, {detail}", draw, metric=name)


def _cells(rows):
    return np.array(list(map(json.dumps, rows)))


def label_sets(prevalence, before, after, as_scores=False):
    """Labels that tend to come together. An example that is hard is so for all its labels."""

    def make(rng, n, group):
        shape = n, len(prevalence)
        tendency = 0.5 * rng.normal(size=(n, 1)) + np.sqrt(0.75) * rng.normal(size=shape)
        hot, shared, tables = ndtr(tendency) < prevalence, rng.normal(size=shape), []
        for z, gap in zip(w.latent(rng, group), (before, after), strict=True):
            noise = 0.8 * shared + 0.6 * rng.normal(size=shape)
            logit = (gap + 0.5 * z[:, None]) * (hot - 0.5) + noise - 0.4
            given = expit(logit).round(4) if as_scores else (logit > 0).astype(int)
            label = hot.astype(int).tolist()
            tables.append({"label": _cells(label), "prediction": _cells(given.tolist())})
        return tables

    make.population = 150_000
    return make


def tagged(before, after, density=0.2, shortest=3):
    """Sentences of up to 20 tokens, each with a rate of wrong tags of its own."""
    tags = np.array(["O", "B-PER", "B-LOC", "B-ORG", "I-PER", "I-LOC", "I-ORG"])

    def make(rng, n, group):
        true = (rng.random((n, 20)) < density) * rng.integers(1, 4, (n, 20))
        goes_on = (true[:, :-1] > 0) & (rng.random((n, 19)) < 0.4)
        true[:, 1:] = np.where(goes_on, true[:, :-1] + 3, true[:, 1:])
        lengths, shared = rng.integers(shortest, 21, n).tolist(), rng.random((n, 20))

        def lines(codes):
            rows = zip(tags[codes].tolist(), lengths, strict=True)
            return np.array([" ".join(row[:length]) for row, length in rows])

        tables, label, other = [], lines(true), rng.integers(7, size=(n, 20))
        for z, rate in zip(w.latent(rng, group), (before, after), strict=True):
            luck = np.where(rng.random((n, 20)) < 0.6, shared, rng.random((n, 20)))
            wrong = luck < ndtr(ndtri(rate) + 0.5 * z)[:, None]
            tables.append({"label": label, "prediction": lines(np.where(wrong, other, true))})
        return tables

    make.population = 60_000
    return make


def retrieved(before, after):
    """Eight of twenty documents are retrieved, and one to three are relevant."""

    def make(rng, n, group):
        counts, shared = rng.integers(1, 4, n), rng.normal(size=(n, 20))
        relevant = _cells([[f"d{k}" for k in range(count)] for count in counts.tolist()])
        names, tables = np.array([f"d{k}" for k in range(20)]), []
        for z, gap in zip(w.latent(rng, group), (before, after), strict=True):
            lift = (np.arange(20) < counts[:, None]) * (gap + 0.5 * z[:, None])
            order = np.argsort(-(lift + 0.8 * shared + 0.6 * rng.normal(size=(n, 20))))
            tables.append({"relevant": relevant, "retrieved": _cells(names[order[:, :8]].tolist())})
        return tables

    make.population = 60_000
    return make


def text(before, after):
    make = w.text(before, after)
    make.population = 40_000
    return make


SCENARIOS = {
    "Sets of labels": [
        metric("micro-f1", "5 labels", label_sets(COMMON, 2.5, 2.7), 100),
        metric("micro-f1", "rare labels, near 1", label_sets(RARE, 5, 6), 60),
        metric("micro-f1", "5 labels", label_sets(COMMON, 2.5, 2.7), 400, 20),
        metric("micro-precision", "rare labels", label_sets(RARE, 3, 3.2), 200),
        metric("micro-recall", "5 labels", label_sets(COMMON, 2.5, 2.7), 100),
        metric("macro-f1", "5 labels", label_sets(COMMON, 2.5, 2.7), 200),
        metric("macro-f1", "rare labels", label_sets(RARE, 3.5, 4), 100),
        metric("macro-precision", "5 labels", label_sets(COMMON, 2.5, 2.7), 200),
        metric("macro-recall", "rare labels", label_sets(RARE, 3, 3.2), 300),
        metric("exact-match", "5 labels", label_sets(COMMON, 2.5, 2.7), 100),
        metric("macro-auc", "5 labels", label_sets(COMMON, 1.5, 1.7, True), 150),
        metric("macro-auc", "rare labels", label_sets(RARE, 2.5, 2.7, True), 200),
        metric("micro-auc", "5 labels", label_sets(COMMON, 1.5, 1.7, True), 100),
    ],
    "Spans": [
        metric("span-f1", "moderate errors", tagged(0.06, 0.05), 100),
        metric("span-f1", "near 1", tagged(0.004, 0.002), 50),
        metric("span-f1", "moderate errors", tagged(0.06, 0.05), 400, 20),
        metric("span-precision", "few spans", tagged(0.02, 0.015, 0.04), 200),
        metric("span-recall", "moderate errors", tagged(0.1, 0.08), 200),
    ],
    "Retrieved lists and the overlap of texts": [
        metric("recall@3", "lists of ids", retrieved(1.5, 1.7), 60),
        metric("precision@3", "lists of ids", retrieved(1.5, 1.7), 100),
        metric("cer", "near 0", text(0.01, 0.02), 30),
        metric("cer", "moderate errors", text(0.2, 0.18), 100),
        metric("rouge-1", "moderate errors", text(0.3, 0.25), 50),
        metric("rouge-2", "moderate errors", text(0.5, 0.45), 100, 10),
        metric("rouge-l", "near 1", text(0.02, 0.01), 40),
        metric("token-f1", "moderate errors", text(0.3, 0.25), 100),
    ],
}
