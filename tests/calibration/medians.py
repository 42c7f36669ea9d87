"""Medians of tied scores, inside a step and at its very edge; and the tails of latencies."""

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats import multivariate_normal

from tests.calibration.measuring import scenario

# A true median this close to a rounding boundary falls on either side in half of all samples.
EDGE = 1e-3


def ratings(latent):
    """From 1 to 5, with boundaries at whole latent numbers."""
    return np.clip(np.floor(latent) + 3, 1, 5)


def counts(median, sigma):
    """Lognormal whole numbers, with a boundary at a latent 0."""
    return lambda latent: np.floor(median * np.exp(sigma * latent))


def smooth(latent):
    return 100 * np.exp(latent)


def latents(rng, n, correlation, clusters=None, icc=0.2):
    """Two standard normal rows. Clusters bear on what they share, and on how they differ."""
    noise = rng.normal(size=(3, n))
    if clusters:
        effects = rng.normal(size=(3, clusters))[:, np.arange(n) % clusters]
        noise = np.sqrt(1 - icc) * noise + np.sqrt(icc) * effects
    return np.sqrt(correlation) * noise[0] + np.sqrt(1 - correlation) * noise[1:]


def paired(score, n, shifts, correlation=0.8, clusters=None, icc=0.2, weighted=False):
    """`score` never falls as the latent rises, so it takes the latent median to the true one."""

    def draw(rng):
        shared = {"speaker": np.arange(n) % clusters} if clusters else {}
        shared |= {"w": rng.lognormal(0, 0.7, n)} if weighted else {}
        rows = latents(rng, n, correlation, clusters, icc) + np.array(shifts)[:, None]
        return [{"score": score(row)} | shared for row in rows], score(np.array(shifts))

    return draw


def drawn_twice(n, shifts):
    """Whole numbers from two draws of each example, whose means are halves."""
    both = multivariate_normal(cov=[[1, 0.8], [0.8, 1]], seed=0)
    population = both.rvs(400_000)
    truths = [np.median(np.floor(population + shift).mean(axis=1)) for shift in shifts]

    def draw(rng):
        rows = np.sqrt(0.8) * rng.normal(size=n) + np.sqrt(0.2) * rng.normal(size=(2, 2, n))
        shared = {"id": np.tile(np.arange(n), 2), "sample": np.repeat([0, 1], n)}
        scores = np.floor(rows + np.array(shifts)[:, None, None])
        return [{"score": own.ravel()} | shared for own in scores], truths

    return draw


def seeded(score, n, shifts, seeds=3):
    """Training runs that differ only by noise, so that all have the same true median."""

    def draw(rng):
        rows = np.sqrt(0.8) * rng.normal(size=n) + np.sqrt(0.2) * rng.normal(size=(2, seeds, n))
        shared = {"id": np.tile(np.arange(n), seeds), "seed": np.repeat(np.arange(seeds), n)}
        scores = score(rows + np.array(shifts)[:, None, None])
        return [{"score": own.ravel()} | shared for own in scores], score(np.array(shifts))

    return draw


def median(name, draw, **options):
    return scenario(name, draw, metric="median", score="score", higher_is_better=True, **options)


def frames(latent):
    """Multiples of 16, each off by a hair, so that no two scores are equal."""
    return 16 * np.floor(latent + 5) + 0.01 * ndtr(latent)


def spiky(share):
    """About 100 ms, but 20 times that for the slowest `share` of calls."""
    return lambda latent: 100 * np.exp(0.3 * latent) * np.where(latent > ndtri(1 - share), 20, 1)


def latencies(q, score, n, shifts, draws=(1, 1), correlation=0.8, clusters=None, icc=0.2):
    """Every draw has a standard normal latent, of which `correlation` is the example's part."""

    def draw(rng):
        shared, tables = latents(rng, n, 1, clusters, icc)[0], []
        for count, shift in zip(draws, shifts, strict=True):
            noise = rng.normal(size=(count, n))
            rows = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * noise + shift
            example = np.tile(np.arange(n), count)
            table = {"id": example, "latency": score(rows).ravel()}
            table |= {"sample": np.repeat(np.arange(count), n)} if max(draws) > 1 else {}
            tables.append(table | ({"speaker": example % clusters} if clusters else {}))
        return tables, score(ndtri(q) + np.array(shifts))

    return draw


def tail(percent, name, score, n, shifts=(0, 0.1), **design):
    draw = latencies(percent / 100, score, n, shifts, **design)
    options = {"uneven": True} if "draws" in design else {}
    return scenario(f"p{percent}, {name}, n={n:,}", draw, metric=f"p{percent}:latency", **options)


def astride(percent):
    """Shifts that put the two true percentiles on either side of a latent 0."""
    return np.array([EDGE, -EDGE]) - ndtri(percent / 100)


# The baseline's median is just over a boundary and the candidate's just under: the worst case.
ASTRIDE, TOKENS, STEPS, MILLISECONDS = (
    (EDGE, -EDGE),
    counts(200, 0.5),
    counts(8, 0.5),
    counts(40, 0.3),
)
SCENARIOS = {
    "Medians: tied scores, with the two medians astride a rounding boundary unless stated": [
        *(median(f"ratings, n={n:,}", paired(ratings, n, ASTRIDE)) for n in (15, 40, 200, 2000)),
        median("ratings, unrelated models, n=200", paired(ratings, 200, ASTRIDE, 0)),
        median("ratings, near twins, n=200", paired(ratings, 200, ASTRIDE, 0.995)),
        median(
            "ratings, one step, edge to edge, n=200", paired(ratings, 200, (EDGE, 1 - EDGE), 0.95)
        ),
        median("ratings, inside their steps, n=100", paired(ratings, 100, (0.4, 1.4))),
        median("steps, n=60", paired(STEPS, 60, ASTRIDE)),
        median("steps, n=500", paired(STEPS, 500, ASTRIDE, 0.95)),
        median("milliseconds, n=100", paired(MILLISECONDS, 100, ASTRIDE)),
        median("milliseconds, n=300", paired(MILLISECONDS, 300, ASTRIDE, 0.95)),
        median("milliseconds, 10% apart, n=1,000", paired(MILLISECONDS, 1000, (0.03, 0.36), 0.95)),
        median("tokens, n=200", paired(TOKENS, 200, ASTRIDE)),
        median("tokens, n=1,000", paired(TOKENS, 1000, ASTRIDE, 0.98)),
        median("tokens, n=5,000", paired(TOKENS, 5000, ASTRIDE, 0.95)),
        median("near ties, n=200", paired(frames, 200, ASTRIDE)),
        median("ratings, 10 clusters of 20", paired(ratings, 200, ASTRIDE, clusters=10)),
        median("ratings, 30 clusters of 10, ICC 0.8", paired(ratings, 300, ASTRIDE, 0.95, 30, 0.8)),
        median("milliseconds, 40 clusters of 10", paired(MILLISECONDS, 400, ASTRIDE, clusters=40)),
        median("ratings, weights, n=200", paired(ratings, 200, ASTRIDE, weighted=True), weight="w"),
        median("steps, weights, n=500", paired(STEPS, 500, ASTRIDE, weighted=True), weight="w"),
        median("whole numbers, 2 draws, n=200", drawn_twice(200, (0.25, 0.23))),
        median("ratings, 3 seeds, n=200", seeded(ratings, 200, ASTRIDE)),
        median("milliseconds, 3 seeds, n=300", seeded(MILLISECONDS, 300, ASTRIDE)),
        *(median(f"no ties, n={n:,}", paired(smooth, n, (0, 0.1))) for n in (40, 200, 1000)),
        median("no ties, 40 clusters of 10", paired(smooth, 400, (0, 0.1), clusters=40)),
    ],
    "Tails: percentiles of latency, where a side with too few examples is unbounded": [
        *(
            tail(percent, name, score, n)
            for percent in (95, 99)
            for name, score in (("lognormal", smooth), ("3% spikes", spiky(0.03)))
            for n in (80, 300, 2000)
        ),
        tail(95, "5% spikes, astride their edge", spiky(0.05), 80, (EDGE, -EDGE)),
        tail(95, "5% spikes, astride their edge", spiky(0.05), 300, (-EDGE, EDGE)),
        tail(95, "unrelated models", smooth, 300, correlation=0),
        tail(95, "near twins", smooth, 300, correlation=0.99),
        tail(50, "5 draws against 1", smooth, 80, draws=(5, 1)),
        *(tail(95, "5 draws against 1", smooth, n, draws=(5, 1)) for n in (80, 300, 2000)),
        tail(99, "5 draws against 1", smooth, 2000, draws=(5, 1)),
        tail(95, "1 draw against 5, 3% spikes", spiky(0.03), 300, draws=(1, 5)),
        tail(95, "5 unrelated draws each", smooth, 300, draws=(5, 5), correlation=0),
        tail(95, "5 close draws each", smooth, 80, draws=(5, 5), correlation=0.95),
        tail(95, "30 clusters", smooth, 300, clusters=30),
        tail(95, "20 clusters, ICC 0.5", smooth, 2000, clusters=20, icc=0.5),
        tail(95, "100 clusters, ICC 0.8", smooth, 2000, clusters=100, icc=0.8),
        tail(99, "100 clusters", smooth, 2000, clusters=100),
        *(tail(95, "whole milliseconds", MILLISECONDS, n, astride(95)) for n in (80, 300, 2000)),
        tail(99, "whole milliseconds", MILLISECONDS, 2000, astride(99)),
        tail(95, "a few whole steps", counts(4, 0.3), 300, astride(95)),
        tail(5, "lognormal", smooth, 300),
    ],
}
