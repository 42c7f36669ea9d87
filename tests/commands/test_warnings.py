import numpy as np
import pandas as pd
import pytest

import evalaudit
from tests.calibration import worlds
from tests.helpers import changes, codes, frame

ROWS = np.arange(500)
RUNS = pd.DataFrame({"seed": range(4), "score": [80, 84, 82, 86]})
CASES = {
    "small-sample": lambda: evalaudit.summarize(frame(correct=[1, 0] * 10)),
    "few-disagreements": lambda: evalaudit.compare(*changes(500, 5, 2)),
    "weak-class": lambda: evalaudit.summarize(
        frame(label=np.minimum(ROWS // 220, 2), prediction=np.minimum(ROWS // 220, 1))
    ),
    "no-better-than-majority": lambda: evalaudit.summarize(
        frame(label=ROWS < 25, prediction=ROWS < 2)
    ),
    "mean-median-gap": lambda: evalaudit.summarize(frame(loss=1.05 ** (ROWS / 4))),
    "heavy-tail": lambda: evalaudit.summarize(frame(loss=[*(ROWS % 7), 900])),
    "few-clusters": lambda: evalaudit.summarize(frame(speaker=ROWS % 8, correct=ROWS % 3 > 0)),
    "low-effective-size": lambda: evalaudit.summarize(
        frame(correct=ROWS % 2, w=1.05**ROWS), weight="w"
    ),
    "missing-data": lambda: evalaudit.summarize(frame(correct=[1, None, 0]), missing="drop"),
    "uneven-draws": lambda: evalaudit.summarize(frame(id=list("aab"), correct=1), repeats=True),
    "stray-predictions": lambda: evalaudit.summarize(
        frame(label=list("abab"), prediction=["a", "b", "a", "no idea"])
    ),
    "textbook-degenerate": lambda: evalaudit.summarize(frame(correct=[1] * 20), method="normal"),
    "seed-noise": lambda: evalaudit.compare(RUNS, RUNS.assign(score=[81, 85, 83, 86])),
    "one-run": lambda: evalaudit.compare(
        frame(correct=[1, 0]), frame(id=["q0", "q1"] * 2, seed=[1, 1, 2, 2], correct=[1, 0, 1, 1])
    ),
    "no-example-data": lambda: evalaudit.summarize(RUNS),
}


@pytest.mark.parametrize("code", CASES)
def test_is_given(code):
    assert code in codes(CASES[code]())


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "make",
    [
        worlds.classes((2, 2, 1), 0.8, 0.82),
        worlds.probabilities(0.4, 1, 1.2),
        worlds.regression(0.5, 0.4),
    ],
)
def test_a_clean_ample_file_gives_none(make, seed):
    tables = make(np.random.default_rng(seed), 1000, np.arange(1000))
    assert evalaudit.compare(*(frame(**columns) for columns in tables)).warnings == []


def test_the_remedy_fits_the_flags_in_use(write):
    def remedy(**options):
        return evalaudit.compare(*changes(500, 5, 2), **options).warnings[0].message

    assert "--flips" in remedy()
    assert "--flips" not in remedy(flips="flips.csv")
