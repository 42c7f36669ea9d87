"""False alarms of `check` on clean data, its detection of planted faults, and its live scores."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

import evalaudit
from tests.calibration.judging import at_least, at_most, verdict

HEADER = ["Scenario", "Reported", "Coverage of the live score", "Goal"]
CLASSES, GROUPS = np.array([0.5, 0.3, 0.2]), np.array([0.6, 0.3, 0.1])
# The chance of a right answer, by class and group.
SKILL = np.array([0.92, 0.8, 0.7])[:, None] + np.array([0.05, -0.05, -0.15])


class Scenario(NamedTuple):
    """`check` is the one that should report the fault. With none, any problem is a false alarm."""

    name: str
    check: str | None = None
    n: int = 400
    clusters: int | None = None
    live: tuple | None = None


def examples(rng, n, name, classes=CLASSES, groups=GROUPS, clusters=None, decline=0.0):
    """With `clusters`, each speaker has a day, a group, a skill and a favourite class."""
    speaker = np.arange(n) % (clusters or n)
    label, group, day = (
        rng.choice(3, n, p=classes),
        rng.choice(3, n, p=groups)[speaker],
        rng.integers(300, size=n)[speaker],
    )
    label = np.where(rng.random(n) < 0.3, rng.choice(3, n, p=classes)[speaker], label)
    skill = SKILL[label, group] + 0.03 * rng.choice([-1, 1], n)[speaker] - decline * day / 300
    prediction = np.where(rng.random(n) < skill, label, (label + rng.integers(1, 3, n)) % 3)
    text = np.array(
        [" ".join(map(str, row)) for row in rng.zipf(1.3, (n, 16)).tolist()], dtype=object
    )
    columns = {
        "id": rng.permutation(n),
        "text": text,
        "label": label,
        "prediction": prediction,
        "group": group,
        "day": day,
    }
    return columns | (
        {"speaker": np.array([f"{name}{s}" for s in speaker], dtype=object)} if clusters else {}
    )


def trial(scenario, rng, folder):
    n, fault, clusters = scenario.n, scenario.check, scenario.clusters
    test = examples(rng, n, "test", clusters=clusters, decline=0.25 * (fault == "drift"))
    train = examples(rng, 200, "train", clusters=clusters)
    classes = np.array(scenario.live) if fault == "label-shift" else CLASSES
    groups = np.array(scenario.live) if fault == "covariate-shift" else GROUPS
    live = examples(rng, 1000, "live", classes, groups, clusters and 2 * clusters)
    corpus = list(examples(rng, 100, "web")["text"])
    if fault == "leakage" and clusters:
        train["speaker"][0] = test["speaker"][0]
    elif fault == "leakage":
        train["text"][:4] = [f"  {text}." for text in test["text"][:4]]
    elif fault == "contamination":
        corpus += [f"As the saying goes, {text}, and so on." for text in test["text"][:4]]
    elif fault == "duplicates":
        test["text"][: n // 50] = test["text"][-(n // 50) :]
    elif fault == "row-order":
        test = {name: column[np.argsort(test["label"])] for name, column in test.items()}
    elif fault == "overfitting":
        train["prediction"] = np.where(rng.random(200) < 0.7, train["label"], train["prediction"])
    (folder / "corpus.txt").write_text("\n".join(corpus))
    del live["label"], live["text"]
    result = evalaudit.check(
        pa.table(test),
        train=pa.table(train),
        target=pa.table(live),
        corpus=folder / "corpus.txt",
        time="day",
        by="group",
    )
    checks = {check.name: check for check in result.checks}
    if fault is None:
        return any(check.status == "problem" for check in result.checks), np.nan
    wanted = "note" if fault in ("row-order", "overfitting") else "problem"
    expected = checks[fault].scores[-1] if scenario.live and checks[fault].scores else None
    return (
        checks[fault].status == wanted,
        expected.low <= classes @ SKILL @ groups <= expected.high if expected else np.nan,
    )


def run(scenario, trials, rng):
    with tempfile.TemporaryDirectory() as folder:
        reported, covered = np.array(
            [trial(scenario, rng, Path(folder)) for _ in range(trials)], float
        ).T
    covered = covered[~np.isnan(covered)]
    met = (
        at_most(reported, 0.05)
        if scenario.check is None
        else at_least(covered, 0.94)
        if scenario.live
        else at_least(reported, 0.8)
    )
    return [
        scenario.name,
        f"{reported.mean():.1%}",
        f"{covered.mean():.1%}" if scenario.live else "",
        verdict(met),
    ], met


SCENARIOS = {
    "Checks: n=400 unless stated, with every check running": [
        Scenario("clean, n=100", n=100),
        Scenario("clean"),
        Scenario("clean, n=2,000", n=2000),
        Scenario("clean, 20 clusters", clusters=20),
        Scenario("4 examples leaked", "leakage"),
        Scenario("1 speaker leaked", "leakage", clusters=20),
        Scenario("4 examples in the corpus", "contamination"),
        Scenario("2% duplicates", "duplicates"),
        Scenario("sorted by label (a note)", "row-order"),
        Scenario("training 11 points higher (a note)", "overfitting"),
        Scenario("a steady fall of 25 points", "drift"),
        Scenario("a steady fall of 25 points, n=1,000", "drift", n=1000),
        Scenario("classes from 50/30/20 to 30/30/40", "label-shift", live=(0.3, 0.3, 0.4)),
        Scenario("classes to 10/10/80, n=200", "label-shift", n=200, live=(0.1, 0.1, 0.8)),
        Scenario(
            "classes to 30/30/40, 40 clusters", "label-shift", clusters=40, live=(0.3, 0.3, 0.4)
        ),
        Scenario("groups from 60/30/10 to 30/30/40", "covariate-shift", live=(0.3, 0.3, 0.4)),
    ]
}
