"""Examples that depend on each other: in time, in nested clusters and in crossed ones."""

import math

import numpy as np
from scipy.signal import lfilter
from scipy.stats import norm

from tests.calibration.measuring import scenario

START = np.datetime64("2020-01-01")
MEAN_ABSOLUTE = math.sqrt(2 / math.pi)


def autoregressive(rng, phi, n, series=1):
    """Stationary AR(1) series with variance 1, one after another."""
    noise = rng.normal(size=(series, n))
    noise[:, 1:] *= math.sqrt(1 - phi**2)
    return lfilter([1], [1, -phi], noise).ravel()


def dates(n, series=1):
    columns = {"date": np.tile(START + np.arange(n), series).astype(str)}
    return columns | ({"store": np.repeat(np.arange(series), n)} if series > 1 else {})


def shuffled(rng, tables):
    order = rng.permutation(len(next(iter(tables[0].values()))))
    return [{name: column[order] for name, column in table.items()} for table in tables]


def scores_in_time(phi, n, series=1, shared=0.0, noise=0.0):
    """`shared` is the share of the variance that all series have in common on a date."""

    def one(rng):
        common = np.tile(autoregressive(rng, phi, n), series)
        own = autoregressive(rng, phi, n, series)
        slow = math.sqrt(shared) * common + math.sqrt(1 - shared) * own
        return slow + noise * rng.normal(size=n * series)

    def draw(rng):
        both = one(rng)
        tables = [{"score": 50 + both + one(rng), **dates(n, series)} for _ in range(2)]
        return shuffled(rng, tables), (50, 50)

    return draw


def forecasters(phi, n):
    """Two equally good forecasts of one series, each with errors that persist."""

    def draw(rng):
        actual = 20 + rng.normal(size=n).cumsum()
        tables = [
            {"label": actual, "prediction": actual + autoregressive(rng, phi, n), **dates(n)}
            for _ in range(2)
        ]
        return tables, (MEAN_ABSOLUTE, MEAN_ABSOLUTE)

    return draw


def right_in_time(phi, n, rate=0.8):
    def draw(rng):
        right = [autoregressive(rng, phi, n) < norm.ppf(rate) for _ in range(2)]
        return [{"correct": own.astype(int), **dates(n)} for own in right], (rate, rate)

    return draw


def days(count, size, icc):
    """Many examples a day, which share that day's effect and nothing else."""
    day = np.repeat(np.arange(count), size)
    return grouped({"date": day}, [icc], as_dates=True)


def grouped(columns, shares, rate=None, as_dates=False):
    """Each column's groups have an effect on each model, with that share of the variance."""
    n = len(next(iter(columns.values())))
    written = {k: (START + v).astype(str) for k, v in columns.items()} if as_dates else columns

    def one(rng):
        latent = math.sqrt(1 - sum(shares)) * rng.normal(size=n)
        for codes, share in zip(columns.values(), shares, strict=True):
            latent += math.sqrt(share) * rng.normal(size=codes.max() + 1)[codes]
        if rate is None:
            return {"score": 50 + latent, **written}
        return {"correct": (latent < norm.ppf(rate)).astype(int), **written}

    return lambda rng: ([one(rng), one(rng)], (rate or 50, rate or 50))


def nested(sites, speakers, size, shares, rate=None):
    speaker = np.repeat(np.arange(sites * speakers), size)
    return grouped({"site": speaker // speakers, "speaker": speaker}, shares, rate)


def crossed(speakers, templates, shares, rate=None):
    speaker, template = np.divmod(np.arange(speakers * templates), templates)
    return grouped({"speaker": speaker, "template": template}, shares, rate)


IN_SITES, BY_TEMPLATE = ["speaker", "site"], ["speaker", "template"]
SCENARIOS = {
    "Time order": [
        *(
            scenario(f"φ={phi}, n={n:,}", scores_in_time(phi, n), n == 1000 and phi == 0)
            for phi in (0, 0.5, 0.8, 0.9)
            for n in (100, 300, 1000)
        ),
        scenario("φ=0.2, n=100", scores_in_time(0.2, 100)),
        scenario("φ=0.9 under as much noise, n=300", scores_in_time(0.9, 300, noise=1)),
        scenario("φ=0.95 under 4 times the noise, n=1,000", scores_in_time(0.95, 1000, noise=2)),
        *(
            scenario(f"equal forecasters, {name}, φ={phi}, n={n}", draw, metric=name)
            for name, phi, n in (("mae", 0.9, 100), ("mae", 0.9, 300), ("mae", 0.5, 300))
            for draw in [forecasters(phi, n)]
        ),
        scenario("accuracy, φ=0, n=300", right_in_time(0, 300)),
        scenario("accuracy, φ=0.9, n=300", right_in_time(0.9, 300)),
        scenario("5 series of 200, φ=0", scores_in_time(0, 200, 5)),
        scenario("5 series of 200, φ=0.8", scores_in_time(0.8, 200, 5)),
        scenario("12 series of 100, φ=0.8, half shared", scores_in_time(0.8, 100, 12, 0.5)),
        scenario("50 series of 14, φ=0.8", scores_in_time(0.8, 14, 50)),
        scenario("30 series of 60, φ=0.5, a fifth shared", scores_in_time(0.5, 60, 30, 0.2)),
        scenario("30 days of 20 examples, ICC 0.1", days(30, 20, 0.1)),
    ],
    "Nested and crossed clusters": [
        scenario("12 sites of 5 speakers", nested(12, 5, 10, [0.1, 0.1]), cluster=IN_SITES),
        scenario(
            "12 sites of 5 speakers, accuracy", nested(12, 5, 10, [0.1, 0.1], 0.8), cluster=IN_SITES
        ),
        *(
            scenario(
                f"{speakers} speakers by {templates} templates, ICC {shares[0]} and {shares[1]}"
                + (", accuracy" if rate else ""),
                crossed(speakers, templates, shares, rate),
                cluster=BY_TEMPLATE,
            )
            for speakers, templates, shares, rate in (
                (30, 20, [0.15, 0.15], None),
                (30, 20, [0.15, 0.15], 0.8),
                (30, 20, [0, 0], None),
                (60, 8, [0.2, 0.02], None),
                (8, 8, [0.2, 0.2], None),
            )
        ),
    ],
}
