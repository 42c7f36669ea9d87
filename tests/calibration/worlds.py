"""Simulated evaluations. Each takes a generator and returns two models' columns and true values.

Rates are jittered from trial to trial, because the coverage of a count jumps with the true rate.
"""

from functools import cache

import numpy as np
from scipy.special import expit, ndtr, ndtri

SWE_BENCH = (231, 75, 44, 34, 32, 22, 22, 19, 10, 8, 2, 1)


def near(rng, *rates):
    shift = rng.uniform(-0.3, 0.3)
    return [float(expit(np.log(rate / (1 - rate)) + shift)) for rate in rates]


def alike(rng, n, share):
    """Uniform draws for two models, the same on `share` of the examples."""
    common = rng.random(n)
    return common, np.where(rng.random(n) < share, common, rng.random(n))


def cluster_sizes(count, size, unequal=False):
    spread = np.exp(ndtri((np.arange(count) + 0.5) / count) - 0.5) if unequal else np.ones(count)
    return tuple(np.maximum(np.round(size * spread), 1).astype(int))


def accuracy(n, before, after, share=0.6):
    def draw(rng):
        rates = near(rng, before, after)
        return [
            {"correct": u < rate} for u, rate in zip(alike(rng, n, share), rates, strict=True)
        ], rates

    return draw


def clustered(sizes, before, after, icc):
    """Each model has a rate of its own in each cluster."""
    speaker = np.repeat(np.arange(len(sizes)), sizes)

    def draw(rng):
        rates, strength = near(rng, before, after), 1 / icc - 1
        own = [rng.beta(rate * strength, (1 - rate) * strength, len(sizes)) for rate in rates]
        draws = zip(alike(rng, len(speaker), 0.5), own, strict=True)
        return [{"speaker": speaker, "correct": u < rate[speaker]} for u, rate in draws], rates

    return draw


def rare_drops(n, rate, noise):
    def draw(rng):
        own = rate * rng.uniform(0.7, 1.3)
        before = rng.uniform(0.7, 0.9, n)
        after = np.where(rng.random(n) < own, 0, before + rng.uniform(-noise, noise, n))
        return [{"score": before}, {"score": after}], [0.8, 0.8 * (1 - own)]

    return draw


def ratings(n):
    """From 1 to 5, with no range given. The second model's gains are small, its losses large."""
    chances = np.array([0.1, 0.1, 0.2, 0.3, 0.3])

    def draw(rng):
        before, luck, drop = rng.choice(5, n, p=chances) + 1, rng.random(n), rng.uniform(0.02, 0.06)
        after = np.where(luck < drop, 1, np.where(luck > 0.95, np.minimum(before + 1, 5), before))
        return [{"score": before}, {"score": after}], [3.6, 3.6 - 2.6 * drop + 0.05 * 0.7]

    return draw


def lognormal(n, sigma=1.0, median=False, clusters=None):
    group = {"speaker": np.arange(n) % clusters} if clusters else {}

    def draw(rng):
        shared = np.sqrt(0.7) * rng.normal(size=n)
        shared += np.sqrt(0.3) * rng.normal(size=n)[group.get("speaker", slice(None))]
        logs = [
            shift + sigma * (0.95 * shared + np.sqrt(1 - 0.95**2) * rng.normal(size=n))
            for shift in (0, 0.1)
        ]
        centre = 1 if median else np.exp(sigma**2 / 2)
        return [{"latency": 100 * np.exp(log)} | group for log in logs], [
            100 * centre,
            100 * centre * np.exp(0.1),
        ]

    return draw


def normal(n, clusters=None):
    def draw(rng):
        group = np.arange(n) % (clusters or n)
        shared = rng.normal(size=n)
        tables = [
            {"score": mean + shared + rng.normal(size=n) + 0.5 * rng.normal(size=n)[group]}
            | ({"speaker": group} if clusters else {})
            for mean in (50, 50.2)
        ]
        return tables, [50, 50.2]

    return draw


def rare_large(n):
    def draw(rng):
        return [
            {"latency": 100 + rng.normal(size=n) + 300 * (rng.random(n) < 0.02)} for _ in "ab"
        ], [106, 106]

    return draw


def repeated(n, draws, k=None):
    """`draws` is the fewest and most draws of a question. With `k`, the truth is pass@k."""

    def draw(rng):
        tables, truths, hardness = [], [], rng.random(n)
        for power in (1.5, 1.2):
            question = np.repeat(np.arange(n), rng.integers(draws[0], draws[1] + 1, n))
            tables.append(
                {"id": question, "correct": rng.random(len(question)) < hardness[question] ** power}
            )
            grid = (np.arange(2000) + 0.5) / 2000
            truths.append(float(np.mean(1 - (1 - grid**power) ** (k or 1))))
        return tables, truths

    return draw


def seeds(n, runs, sd, clusters=None):
    """Runs differ in skill by `sd` on the probit scale; 0.1 is about three points."""

    def draw(rng):
        group = np.arange(n) % (clusters or n)
        hardness = np.sqrt(0.6) * rng.normal(size=n) + np.sqrt(0.2) * rng.normal(size=n)[group]
        tables = []
        for count in runs:
            margin = (
                0.84
                - hardness
                + np.sqrt(0.2) * rng.normal(size=(count, n))
                + sd * rng.normal(size=(count, 1))
            )
            table = {
                "id": np.tile(np.arange(n), count),
                "seed": np.repeat(np.arange(count), n),
                "correct": margin.ravel() > 0,
            }
            tables.append(table | ({"speaker": np.tile(group, count)} if clusters else {}))
        return tables, [ndtr(0.84 / np.hypot(1, sd))] * 2

    return draw


def run_scores(runs, sds=(1, 1)):
    def draw(rng):
        return [
            {"seed": np.arange(count), "score": 80 + sd * rng.normal(size=count)}
            for count, sd in zip(runs, sds, strict=True)
        ], [80, 80]

    return draw


def weighted(n, sigma):
    """Importance weights that move the population toward harder examples."""

    def draw(rng):
        hardness = rng.normal(size=n)
        weight = np.exp(sigma * hardness)
        tables = [
            {"w": weight, "correct": hardness + rng.normal(size=n) < skill} for skill in (1.8, 2.0)
        ]
        return tables, [ndtr((skill - sigma) / np.sqrt(2)) for skill in (1.8, 2.0)]

    return draw


def strata(sizes):
    task = np.repeat(np.arange(len(sizes)), sizes)

    def draw(rng):
        rates = [rng.uniform(0.55, 0.97, len(sizes))]
        rates.append(np.minimum(rates[0] + rng.uniform(-0.05, 0.08, len(sizes)), 0.99))
        draws = zip(alike(rng, len(task), 0.6), rates, strict=True)
        return [{"task": task, "correct": u < rate[task]} for u, rate in draws], [
            r.mean() for r in rates
        ]

    return draw


def folds(count, repeats):
    """Real cross-validation of two nearest-mean classifiers, one of which ignores some features."""
    n, shift = 200, np.full(10, 0.3)

    def draw(rng):
        label = rng.permutation(np.arange(n) % 2) * 2 - 1
        features = rng.normal(size=(n, 10)) + label[:, None] * shift
        fold = [rng.permutation(n) % count for _ in range(repeats)]
        tables, truths = [], []
        for used in (7, 10):
            scores, true = [], []
            for held in (own == k for own in fold for k in range(count)):
                direction = (features[~held, :used] * label[~held, None]).mean(axis=0)
                scores.append(np.mean(features[held, :used] @ direction * label[held] > 0))
                true.append(ndtr(direction @ shift[:used] / np.linalg.norm(direction)))
            tables.append(
                {
                    "repeat": np.repeat(np.arange(repeats), count),
                    "fold": np.tile(np.arange(count), repeats),
                    "accuracy": np.array(scores),
                }
            )
            truths.append(np.mean(true))
        return tables, truths

    return draw


def from_population(make, oracle, n, clusters=None):
    """The truth is an independent `oracle`'s value on a very large draw of `make`."""

    @cache
    def truths():
        size = getattr(make, "population", 1_000_000)
        return [oracle(table) for table in make(np.random.default_rng(99), size, np.arange(size))]

    def draw(rng):
        group = np.arange(n) % (clusters or n)
        return [
            table | ({"speaker": group} if clusters else {}) for table in make(rng, n, group)
        ], truths()

    return draw


def latent(rng, group):
    """A standard normal for each of two models: mostly shared, and partly a group's own."""
    n = len(group)
    shared = np.sqrt(0.6) * rng.normal(size=n) + np.sqrt(0.1) * rng.normal(size=n)[group]
    return [
        shared + np.sqrt(0.25) * rng.normal(size=n) + np.sqrt(0.05) * rng.normal(size=n)[group]
        for _ in "ab"
    ]


def classes(prevalence, before, after):
    def make(rng, n, group):
        count = len(prevalence)
        label = rng.choice(count, n, p=np.array(prevalence) / sum(prevalence))
        wrong = (label + rng.integers(1, count, n)) % count
        return [
            {"label": label, "prediction": np.where(ndtr(z) < rate, label, wrong)}
            for z, rate in zip(latent(rng, group), (before, after), strict=True)
        ]

    return make


def probabilities(prevalence, before, after, sharpness=1.0):
    """Calibrated scores with these separations; the second model's logits are then sharpened."""

    def make(rng, n, group):
        label = (rng.random(n) < prevalence).astype(int)
        tables = []
        for z, gap, sharp in zip(latent(rng, group), (before, after), (1, sharpness), strict=True):
            logit = gap * (z + gap * label) - gap**2 / 2 + np.log(prevalence / (1 - prevalence))
            tables.append({"label": label, "probability": expit(sharp * logit)})
        return tables

    return make


def similar_scores():
    """The second model's scores are the first's, a little sharper and a little disturbed."""

    def make(rng, n, group):
        label = (rng.random(n) < 0.4).astype(int)
        before = rng.normal(size=n) + 1.2 * label
        after = before + 0.06 * label + 0.12 * rng.normal(size=n)
        return [{"label": label, "probability": expit(own)} for own in (before, after)]

    return make


def class_probabilities(count):
    def make(rng, n, group):
        label, shared = rng.integers(count, size=n), rng.normal(size=(n, count))
        tables = []
        for gap in (1.5, 1.8):
            odds = np.exp(
                gap
                * (0.8 * shared + 0.6 * rng.normal(size=(n, count)) + gap * np.eye(count)[label])
            )
            tables.append(
                {"label": label}
                | {f"prob_{k}": odds[:, k] / odds.sum(axis=1) for k in range(count)}
            )
        return tables

    return make


def regression(before, after, df=None):
    def make(rng, n, group):
        label, scale = rng.normal(size=n), np.sqrt(df / rng.chisquare(df, n)) if df else 1
        return [
            {"label": label, "prediction": label + sd * scale * z}
            for z, sd in zip(latent(rng, group), (before, after), strict=True)
        ]

    return make


def text(before, after):
    """Segments of 3 to 14 words, each with an error rate of its own."""
    vocabulary = np.array([f"{a}{b}{c}" for a in "bdfgklmnprst" for b in "aeiou" for c in "nrslt"])

    def make(rng, n, group):
        said, lengths = rng.choice(vocabulary, (n, 14)), rng.integers(3, 15, n).tolist()

        def lines(words):
            return np.array(
                [" ".join(row[:k]) for row, k in zip(words.tolist(), lengths, strict=True)]
            )

        tables = []
        for z, rate in zip(latent(rng, group), (before, after), strict=True):
            wrong = rng.random((n, 14)) < ndtr(ndtri(rate) + 0.5 * z)[:, None]
            tables.append(
                {
                    "reference": lines(said),
                    "hypothesis": lines(np.where(wrong, rng.choice(vocabulary, (n, 14)), said)),
                }
            )
        return tables

    make.population = 100_000
    return make


def ranking(before, after):
    def make(rng, n, group):
        query, document = np.divmod(np.arange(n * 12), 12)
        relevance = (rng.random(n * 12) < 0.2) * rng.integers(1, 3, n * 12) + (document == 0)
        noise = rng.normal(size=n * 12)
        return [
            {
                "query": query,
                "document": document,
                "relevance": relevance,
                "score": gap * relevance + 0.8 * noise + 0.6 * rng.normal(size=n * 12),
            }
            for gap in (before, after)
        ]

    make.population = 100_000
    return make


def from_shape(make, n):
    """Resamples of a large population of two models' scores, which `make` draws."""

    @cache
    def population():
        return make(np.random.default_rng(7), 200_000)

    def draw(rng):
        rows = rng.integers(200_000, size=n)
        tables = [{make.column: own[rows]} for own in population()]
        return tables, [own.mean() for own in population()]

    return draw


def shape(column):
    def named(make):
        make.column = column
        return make

    return named


@shape("dice")
def dice(rng, n):
    """Overlaps near 0.85 with a long tail of poor cases, on which two models differ most."""
    logit = 1.9 - rng.gamma(1.5, 0.45, n) + 0.5 * rng.normal(size=n)
    return [expit(logit + gain + 0.2 * rng.normal(size=n)) for gain in (0.5, 0.6)]


@shape("score")
def judged(rng, n):
    """Ratings from 1 to 5, heaped at 4 and 5, and equal for two models about half the time."""
    quality = rng.normal(size=n)
    return [
        np.clip(np.round(mean + quality + 0.6 * rng.normal(size=n)), 1, 5) for mean in (3.8, 4.1)
    ]


@shape("cost")
def dollars(rng, n):
    size = rng.normal(size=n)
    return [0.01 * np.exp(shift + 0.8 * size + 0.2 * rng.normal(size=n)) for shift in (0, -0.1)]


@shape("ndcg")
def retrieved(rng, n):
    """A tenth of the queries score 0 and some score 1. A third are ranked alike by both models."""
    ease, is_same = rng.normal(size=n), rng.random(n) < 0.33
    before, after = (
        np.clip(mean + 0.3 * ease + 0.1 * rng.normal(size=n), 0, 1) for mean in (0.42, 0.48)
    )
    return [before, np.where(is_same, before, after)]


@shape("accuracy")
def data_sets(rng, n):
    """Accuracies on many data sets, where the weaker method now and then fails to train."""
    after = rng.beta(5, 1.5, n)
    loss = 0.04 * rng.normal(size=n) + rng.exponential(0.04, n)
    loss += (rng.random(n) < 0.12) * rng.uniform(0.1, 0.5, n)
    return [np.clip(after - loss, 0.02, 1), after]


def agents(n, draws):
    """Most tasks are always passed or always failed, and the rest are flaky."""
    grid = ndtri((np.arange(2000) + 0.5) / 2000)

    def draw(rng):
        task, hardness = np.repeat(np.arange(n), draws), rng.normal(size=n)
        chances = [ndtr(skill - 2 * hardness + 0.7 * rng.normal(size=n)) for skill in (0, 0.3)]
        tables = [{"id": task, "correct": rng.random(len(task)) < own[task]} for own in chances]
        return tables, [np.mean(ndtr((skill - 2 * grid) / np.hypot(1, 0.7))) for skill in (0, 0.3)]

    return draw


def sized_by_score(count, slope):
    """Larger clusters are easier or harder, so the truth weighs each by its size."""

    def clusters(rng, count):
        size = rng.normal(size=count)
        rates = [ndtr(0.6 + own * size + 0.25 * rng.normal(size=count)) for own in (0, slope)]
        return np.ceil(8 * np.exp(size)).astype(int), rates

    @cache
    def truths():
        sizes, rates = clusters(np.random.default_rng(7), 2_000_000)
        return [np.average(rate, weights=sizes) for rate in rates]

    def draw(rng):
        sizes, rates = clusters(rng, count)
        speaker = np.repeat(np.arange(count), sizes)
        draws = zip(alike(rng, len(speaker), 0.5), rates, strict=True)
        return [{"speaker": speaker, "correct": u < rate[speaker]} for u, rate in draws], truths()

    return draw


def long_tail(count, n, exponent):
    """Classes in Zipf's proportions. The rarer a class, the less often it is found."""
    prevalence = np.arange(1, count + 1) ** -float(exponent)
    recalls = [np.linspace(0.9, worst, count) for worst in (0.3, 0.45)]

    def draw(rng):
        label = rng.choice(count, n, p=prevalence / prevalence.sum())
        wrong = np.where(label == 0, 1, 0)
        tables = [
            {"label": label, "prediction": np.where(u < recall[label], label, wrong)}
            for u, recall in zip(alike(rng, n, 0.6), recalls, strict=True)
        ]
        return tables, [recall.mean() for recall in recalls]

    return draw
