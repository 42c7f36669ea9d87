"""The designs and metrics whose intervals are measured."""

import math

import numpy as np

from tests.calibration import worlds as w
from tests.calibration.measuring import scenario
from tests.oracles import ORACLES


def metric(name, detail, make, n, clusters=None, **options):
    draw = w.from_population(make, ORACLES[name], n, clusters)
    size = f"n={n:,}" + (f" in {clusters} clusters" if clusters else "")
    return scenario(
        f"{name}, {size}, {detail}", draw, n >= 2000 and not clusters, metric=name, **options
    )


def clustered(detail, sizes, before, after, icc):
    name = f"{len(sizes)} clusters {detail}, {before} to {after}, ICC {icc}"
    return scenario(name, w.clustered(sizes, before, after, icc), len(sizes) >= 200)


def rare(name, draw, ends, **options):
    """Its failures are absent from over 2.5% of samples, so only a range can allow for them."""
    return [
        scenario(f"{name}, with --range", draw, range=ends, **options),
        scenario(name, draw, exempt="blind spot", **options),
    ]


def function(own, detail, make, n, clusters=None, higher=True):
    """A user's own function, with no range given."""
    draw = w.from_population(
        make, lambda table: own(table["label"], table["prediction"]), n, clusters
    )
    size = f"n={n:,}" + (f" in {clusters} clusters" if clusters else "")
    way = "higher_is_better" if higher else "lower_is_better"
    return scenario(f"{own.__name__}, {size}, {detail}", draw, metric=own, **{way: True})


def kappa(truth, prediction):
    classes = max(truth.max(), prediction.max()) + 1
    shares = [np.bincount(own, minlength=classes) / len(own) for own in (truth, prediction)]
    chance = shares[0] @ shares[1]
    return (np.mean(truth == prediction) - chance) / (1 - chance) if chance < 1 else math.nan


def correlation(truth, prediction):
    return np.corrcoef(truth, prediction)[0, 1]


def median_error(truth, prediction):
    return np.median(np.abs(truth - prediction))


RARE, ZIPF = (60, 25, 8, 4, 3), tuple(1 / np.arange(1, 51))
SCENARIOS = {
    "Accuracy": [
        scenario(f"n={n:,}, {before} to {after}", w.accuracy(n, before, after), n >= 2000)
        for n, before, after in (
            (15, 0.5, 0.5),
            (15, 0.9, 0.99),
            (60, 0.9, 0.8),
            (100, 0.99, 0.96),
            (300, 0.97, 0.99),
            (2000, 0.8, 0.82),
        )
    ],
    "Real-valued scores": [
        *rare("bounded, tied, 6% drop to 0, n=50", w.rare_drops(50, 0.06, 0), "0:1"),
        scenario("bounded, 2% drop to 0, n=200", w.rare_drops(200, 0.02, 0.02)),
        *rare("bounded, noisy, 0.3% drop to 0, n=1,000", w.rare_drops(1000, 0.003, 0.1), "0:1"),
        *rare("bounded, noisy, 3% drop to 0, n=50", w.rare_drops(50, 0.03, 0.05), "0:1"),
        *rare("ratings from 1 to 5, mostly tied, n=60", w.ratings(60), "1:5"),
        scenario("normal, n=15", w.normal(15)),
        scenario("normal, n=2,000", w.normal(2000), True),
        scenario("lognormal, n=30", w.lognormal(30), score="latency"),
        scenario("lognormal, n=100", w.lognormal(100), score="latency"),
        *rare("2% huge values, n=100", w.rare_large(100), "0:500", score="latency"),
        scenario(
            "median, lognormal, n=15",
            w.lognormal(15, median=True),
            score="latency",
            metric="median",
        ),
        scenario(
            "median, lognormal, n=2,000",
            w.lognormal(2000, median=True),
            True,
            score="latency",
            metric="median",
        ),
    ],
    "Shapes of real scores": [
        scenario("Dice, n=40", w.from_shape(w.dice, 40)),
        scenario("ratings from 1 to 5, n=50", w.from_shape(w.judged, 50)),
        scenario("cost in dollars, n=50", w.from_shape(w.dollars, 50)),
        scenario("cost in dollars, n=300", w.from_shape(w.dollars, 300)),
        scenario("nDCG, 50 queries", w.from_shape(w.retrieved, 50)),
        scenario("accuracies on 40 data sets", w.from_shape(w.data_sets, 40)),
        scenario("80 tasks, 5 repeats", w.agents(80, 5), repeats=True),
    ],
    "Clusters": [
        scenario("30 clusters, larger ones easier", w.sized_by_score(30, 0.4)),
        scenario("100 clusters, larger ones harder", w.sized_by_score(100, -0.3)),
        clustered("of 20", w.cluster_sizes(5, 20), 0.8, 0.8, 0.1),
        clustered("of 40", w.cluster_sizes(12, 40), 0.5, 0.55, 0.1),
        clustered("of 231 down to 1", w.SWE_BENCH, 0.7, 0.7, 0.1),
        clustered("of 231 down to 1", w.SWE_BENCH, 0.9, 0.95, 0.3),
        clustered("of 25", w.cluster_sizes(8, 25), 0.99, 0.95, 0.3),
        clustered("of 50", w.cluster_sizes(12, 50), 0.98, 0.9, 0.2),
        clustered("of 4 to 150", w.cluster_sizes(30, 30, True), 0.99, 0.96, 0.3),
        clustered("of 100", w.cluster_sizes(50, 100), 0.97, 0.99, 0.2),
        clustered("of 10", w.cluster_sizes(200, 10), 0.8, 0.82, 0.1),
        clustered("of 1 to 100", w.cluster_sizes(200, 10, True), 0.9, 0.9, 0.1),
        scenario(
            "median, 15 clusters of 20",
            w.lognormal(300, median=True, clusters=15),
            score="latency",
            metric="median",
        ),
        scenario("normal scores, 6 clusters of 10", w.normal(60, 6)),
    ],
    "Draws, runs, weights and folds": [
        scenario("20 questions, 5 draws", w.repeated(20, (5, 5)), repeats=True),
        scenario("200 questions, 1 to 10 draws", w.repeated(200, (1, 10)), repeats=True),
        scenario(
            "pass@5, 30 questions, 10 draws",
            w.repeated(30, (10, 10), 5),
            repeats=True,
            metric="pass@5",
        ),
        scenario(
            "pass@2, 2,000 questions, 2 to 4 draws",
            w.repeated(2000, (2, 4), 2),
            True,
            repeats=True,
            metric="pass@2",
        ),
        scenario("2 seeds, n=1,000, large seed effect", w.seeds(1000, (2, 2), 0.15)),
        scenario("3 seeds, n=500", w.seeds(500, (3, 3), 0.1)),
        scenario("10 seeds, n=200", w.seeds(200, (10, 10), 0.05)),
        scenario("10 seeds against 2, n=300", w.seeds(300, (10, 2), 0.15)),
        scenario("1 seed against 5, n=500", w.seeds(500, (1, 5), 0.1)),
        scenario("4 seeds, n=300 in 15 clusters", w.seeds(300, (4, 4), 0.1, 15)),
        scenario("one score a run, 5 runs", w.run_scores((5, 5))),
        scenario("one score a run, 10 steady runs against 2", w.run_scores((10, 2), (1, 3))),
        scenario("weights, n=100", w.weighted(100, 1.0), weight="w"),
        scenario("weights, n=2,000", w.weighted(2000, 0.5), True, weight="w"),
        scenario("macro over groups of 3 to 200", w.strata((3, 5, 10, 40, 200)), macro="task"),
        scenario("macro over 57 groups of 5", w.strata((5,) * 57), macro="task"),
        scenario("10-fold cross-validation", w.folds(10, 1), exempt="no promise"),
        scenario("5x2 cross-validation", w.folds(2, 5), exempt="no promise"),
    ],
    "Classification": [
        metric("f1", "near 0.98", w.classes((1, 1), 0.95, 0.98), 50),
        metric("f1", "10% positive", w.classes((9, 1), 0.9, 0.95), 100),
        metric("f1", "30% positive", w.classes((7, 3), 0.85, 0.87), 2000),
        metric("f1", "30% positive", w.classes((7, 3), 0.85, 0.9), 300, 10),
        metric("precision", "20% positive", w.classes((8, 2), 0.9, 0.95), 60),
        metric("recall", "20% positive", w.classes((8, 2), 0.95, 0.9), 60),
        metric("mcc", "20% positive", w.classes((8, 2), 0.85, 0.95), 50),
        metric("mcc", "5 classes", w.classes(RARE, 0.8, 0.82), 2000),
        metric("balanced-accuracy", "rare classes", w.classes(RARE, 0.9, 0.8), 50),
        scenario(
            "balanced-accuracy, n=500, 200 long-tailed classes",
            w.long_tail(200, 500, 1),
            metric="balanced-accuracy",
        ),
        scenario(
            "balanced-accuracy, n=500, 200 very long-tailed classes",
            w.long_tail(200, 500, 1.3),
            metric="balanced-accuracy",
        ),
        metric("weighted-f1", "rare classes", w.classes(RARE, 0.8, 0.9), 50),
        metric("macro-f1", "rare classes", w.classes(RARE, 0.8, 0.9), 50),
        metric("macro-f1", "rare classes, near 1", w.classes(RARE, 0.99, 0.96), 200),
        metric("macro-f1", "50 classes with a long tail", w.classes(ZIPF, 0.7, 0.8), 300),
        metric("macro-f1", "5 classes", w.classes((3, 2, 2, 2, 1), 0.8, 0.82), 2000),
        metric("macro-f1", "rare classes", w.classes(RARE, 0.85, 0.85), 400, 12),
    ],
    "Probabilities": [
        metric("auc", "near 0.95", w.probabilities(0.5, 2.0, 2.33), 50),
        metric("auc", "similar models", w.similar_scores(), 100),
        metric("auc", "10% positive", w.probabilities(0.1, 1.3, 1.0), 100),
        metric("auc", "30% positive", w.probabilities(0.3, 1.2, 1.3), 2000),
        metric("auc", "30% positive", w.probabilities(0.3, 1.5, 1.5), 300, 10),
        metric("auc", "4 classes", w.class_probabilities(4), 60),
        metric("average-precision", "10% positive", w.probabilities(0.1, 1.5, 2.0), 100),
        metric("average-precision", "near 1", w.probabilities(0.5, 3.0, 2.5), 50),
        metric("average-precision", "30% positive", w.probabilities(0.3, 1.2, 1.3), 2000),
        metric("brier", "near 0", w.probabilities(0.3, 2.0, 3.0), 50),
        metric("brier", "4 classes", w.class_probabilities(4), 2000),
        metric("log-loss", "overconfident", w.probabilities(0.3, 3.0, 3.0, 2), 100),
        metric("log-loss", "calibrated", w.probabilities(0.3, 1.5, 1.7), 2000),
        metric("ece", "calibrated", w.probabilities(0.3, 1.5, 1.5), 100),
        metric("ece", "calibrated", w.probabilities(0.3, 1.5, 1.5), 2000),
        metric("ece", "overconfident", w.probabilities(0.3, 1.5, 1.5, 2), 300),
    ],
    "Regression, text and ranking": [
        metric("mae", "normal errors", w.regression(0.5, 0.4), 20),
        metric("rmse", "normal errors", w.regression(0.4, 0.5), 20),
        metric("rmse", "heavy tails", w.regression(0.4, 0.5, 5), 100),
        metric("rmse", "normal errors", w.regression(0.5, 0.48), 2000),
        metric("r2", "normal errors", w.regression(0.4, 0.5), 20),
        metric("r2", "near 1, heavy tails", w.regression(0.1, 0.15, 5), 100),
        metric("bleu", "moderate errors", w.text(0.25, 0.2), 20),
        metric("bleu", "near 100", w.text(0.01, 0.02), 60),
        metric("bleu", "moderate errors", w.text(0.25, 0.24), 300, 20),
        metric("chrf", "moderate errors", w.text(0.2, 0.25), 20),
        metric("wer", "near 0", w.text(0.01, 0.02), 30),
        metric("wer", "moderate errors", w.text(0.2, 0.19), 2000),
        metric("ndcg@10", "near 1", w.ranking(3, 2), 25),
        metric("mrr", "moderate", w.ranking(1, 1.2), 50),
        metric("map", "moderate", w.ranking(1, 1.1), 2000),
    ],
    "Your own function": [
        function(kappa, "near 1", w.classes((1, 1), 0.95, 0.98), 50),
        function(kappa, "rare classes", w.classes(RARE, 0.8, 0.85), 200),
        function(kappa, "in blocks", w.classes((7, 3), 0.85, 0.87), 2000),
        function(kappa, "30% positive", w.classes((7, 3), 0.85, 0.9), 300, 10),
        function(correlation, "normal errors", w.regression(0.5, 0.4), 40),
        function(median_error, "normal errors", w.regression(0.5, 0.4), 100, higher=False),
    ],
}
