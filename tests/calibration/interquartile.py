"""The interquartile mean of smooth, skewed and tied scores."""

import numpy as np
from scipy.special import ndtr, ndtri

from tests.calibration.measuring import scenario
from tests.calibration.medians import paired, ratings, seeded, smooth

MIDDLE_HALF = ndtri(np.linspace(0.25, 0.75, 200_001))


def iqm(name, score, n, shifts, design=paired, options=None, **how):
    """`score` never falls as the latent rises, so it keeps the latent's middle half."""
    truths, drawn = (
        [score(MIDDLE_HALF + shift).mean() for shift in shifts],
        design(score, n, shifts, **how),
    )
    options = {"metric": "iqm", "score": "score", "higher_is_better": True} | (options or {})
    return scenario(name, lambda rng: (drawn(rng)[0], truths), **options)


def passes(latent):
    return (latent > 0) * 1.0


SCENARIOS = {
    "Interquartile means": [
        *(iqm(f"normal, n={n:,}", np.asarray, n, (0, 0.2)) for n in (10, 26, 85, 1000)),
        *(iqm(f"lognormal, n={n}", smooth, n, (0, 0.2)) for n in (15, 100)),
        iqm("accuracies, n=85", ndtr, 85, (0.8, 1)),
        iqm("ratings, n=100", ratings, 100, (0.5, 0.8)),
        *(iqm(f"0 or 1, near 75%, n={n}", passes, n, (0.5, 0.6)) for n in (50, 400)),
        iqm("lognormal, 20 clusters of 10", smooth, 200, (0, 0.2), clusters=20),
        iqm(
            "lognormal, weights, n=200",
            smooth,
            200,
            (0, 0.2),
            options={"weight": "w"},
            weighted=True,
        ),
        iqm("accuracies, 3 seeds, n=40", ndtr, 40, (0.8, 1), seeded),
    ]
}
