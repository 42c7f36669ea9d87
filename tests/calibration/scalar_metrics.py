"""Clinical metrics, agreement, order and error, and the metrics of agents and retrieval."""

import numpy as np
from scipy.special import expit

from tests.calibration import worlds as w
from tests.calibration.intervals import RARE, metric
from tests.calibration.measuring import scenario


def grades(before, after):
    """Grades from 8 to 12, which sort differently as text, with errors of these sizes."""
    numbers = w.regression(before, after)

    def make(rng, n, group):
        return [
            {name: np.clip(np.round(own + 10.3), 8, 12).astype(int) for name, own in table.items()}
            for table in numbers(rng, n, group)
        ]

    return make


def amounts(before, after):
    """Skewed positive numbers, such as sales, with errors in proportion."""
    logs = w.regression(before, after)

    def make(rng, n, group):
        tables = logs(rng, n, group)
        return [{name: 20 * np.exp(own) for name, own in table.items()} for table in tables]

    return make


def rated(before, after):
    """Scores on a scale of five steps, so that the threshold falls inside a tie."""

    def make(rng, n, group):
        label = (rng.random(n) < 0.4).astype(int)
        return [
            {"label": label, "probability": expit(np.clip(np.round(z + gap * label), -1, 3))}
            for z, gap in zip(w.latent(rng, group), (before, after), strict=True)
        ]

    return make


def reliability(n, draws, k):
    """A task is passed with a chance of u to some power, whose k-th moment is the truth."""

    def draw(rng):
        task, ease = np.repeat(np.arange(n), draws), rng.random(n)
        powers = np.array([1.2, 0.8]) * rng.uniform(0.8, 1.25)  # jittered, as other rates are
        tables = [{"id": task, "correct": rng.random(len(task)) < ease[task] ** p} for p in powers]
        return tables, [1 / (1 + power * k) for power in powers]

    return scenario(f"pass^{k}, {n:,} tasks, {draws} draws", draw, repeats=True, metric=f"pass^{k}")


SCENARIOS = {
    "Clinical metrics": [
        metric("specificity", "near 1", w.classes((8, 2), 0.95, 0.98), 100),
        metric("specificity", "30% positive", w.classes((7, 3), 0.85, 0.9), 300, 10),
        metric("npv", "20% positive", w.classes((8, 2), 0.85, 0.9), 100),
        metric("npv", "30% positive", w.classes((7, 3), 0.85, 0.87), 2000),
        metric("f2", "10% positive", w.classes((9, 1), 0.9, 0.95), 100),
        metric("f2", "30% positive", w.classes((7, 3), 0.85, 0.87), 2000),
        metric("micro-f1", "rare classes", w.classes(RARE, 0.8, 0.85), 200),
    ],
    "A fixed specificity": [
        metric("sensitivity@90", "40% positive", w.probabilities(0.4, 1.2, 1.5), 100),
        metric("sensitivity@90", "near 1", w.probabilities(0.3, 2.8, 3.2), 200),
        metric("sensitivity@90", "80% positive", w.probabilities(0.8, 1.5, 1.7), 400),
        metric("sensitivity@90", "30% positive", w.probabilities(0.3, 1.5, 1.6), 2000),
        metric("sensitivity@90", "30% positive", w.probabilities(0.3, 1.5, 1.7), 400, 12),
        metric("sensitivity@90", "five tied scores", rated(1.3, 1.6), 200),
        metric("sensitivity@99", "too few negatives", w.probabilities(0.5, 2, 2.5), 100),
        metric("sensitivity@99", "50% positive", w.probabilities(0.5, 2, 2.5), 1000),
        metric("specificity@80", "20% positive", w.probabilities(0.2, 1.5, 1.8), 300),
    ],
    "Agreement and order": [
        metric("kappa", "near 1", w.classes((1, 1), 0.95, 0.98), 50),
        metric("kappa", "rare classes", w.classes(RARE, 0.8, 0.85), 200),
        metric("kappa", "30% positive", w.classes((7, 3), 0.85, 0.9), 300, 10),
        metric("qwk", "five grades", grades(0.8, 0.6), 50),
        metric("qwk", "near 1", grades(0.15, 0.1), 100),
        metric("qwk", "five grades", grades(0.6, 0.57), 2000),
        metric("top-2", "6 classes", w.class_probabilities(6), 100),
        metric("pearson", "normal errors", w.regression(1, 0.8), 30),
        metric("pearson", "near 1, heavy tails", w.regression(0.15, 0.1, 5), 100),
        metric("pearson", "normal errors", w.regression(0.5, 0.48), 2000),
        metric("spearman", "normal errors", w.regression(1, 0.8), 50),
        metric("spearman", "near 1", w.regression(0.2, 0.15), 100),
        metric("spearman", "near 1, heavy tails", w.regression(0.15, 0.1, 5), 40),
        metric("spearman", "five tied grades", grades(0.8, 0.6), 200),
        metric("spearman", "normal errors", w.regression(0.8, 0.7), 300, 10),
    ],
    "Sizes of errors": [
        metric("mse", "normal errors", w.regression(0.5, 0.4), 50),
        metric("mse", "heavy tails", w.regression(0.4, 0.5, 5), 200),
        metric("mape", "skewed amounts", amounts(0.4, 0.3), 50),
        metric("smape", "skewed amounts", amounts(0.4, 0.3), 50),
        metric("smape", "skewed amounts", amounts(0.3, 0.29), 2000),
        metric("rmsle", "skewed amounts", amounts(0.4, 0.3), 50),
    ],
    "Agents and retrieval": [
        reliability(50, 4, 4),
        reliability(80, 5, 2),
        metric("recall@5", "near 1", w.ranking(2, 3), 50),
        metric("precision@5", "moderate", w.ranking(1, 1.2), 50),
    ],
}
