"""A judge corrected by simulated human labels: coverage, and width against the labels alone."""

from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from tests.calibration.judging import at_least, at_most
from tests.calibration.measuring import COVERAGE, FALSE_PASSES, evidence_for

HEADER = ["Scenario", "Of", "Coverage", "False passes", "Width / labels alone"]
HEADER += ["ppi-python's coverage", "Its width / labels alone", "Goal"]
WIDEST, WIDEST_IF_GOOD = 1.1, 0.7
# How often each judge passes a fail and fails a pass, for the baseline and for the candidate.
MISTAKES = {
    "good": [(0.05, 0.05)] * 2,
    "lenient": [(0.4, 0.02)] * 2,
    "useless": [(0.6, 0.4)] * 2,
    "partial": [(0.05, 0.05), (0.4, 0.05)],
}


class Scenario(NamedTuple):
    """With `by_grade`, half of the labels go to the judge's failures."""

    judge: str
    labels: int
    rate: float = 0.6
    is_rating: bool = False
    clusters: int | None = None
    draws: int = 1
    by_grade: bool = False
    n: int = 2000

    @property
    def name(self):
        details = {
            "ratings": self.is_rating,
            f"{self.rate:.0%} pass": self.rate != 0.6,
            f"{self.clusters} clusters": self.clusters,
            f"{self.draws} draws": self.draws > 1,
            "drawn by grade": self.by_grade,
        }
        shown = [text for text, applies in details.items() if applies]
        return ", ".join([f"{self.judge} judge", f"{self.labels} labels", *shown])


def grades(scenario, model, quality, rate, rng):
    """The judge's grades, people's, and the true mean of people's."""
    luck, (false_pass, false_fail) = rng.random(len(quality)), MISTAKES[scenario.judge][model]
    if not scenario.is_rating:
        human = quality < ndtri(rate + 0.04 * model)
        judge = np.where(human, luck > false_fail, luck < false_pass)
        return 1.0 * judge, 1.0 * human, rate + 0.04 * model
    centre = 3.5 + 0.2 * model
    human = np.clip(np.round(centre + 1.1 * quality), 1, 5)
    judge = np.clip(human + (luck < 2 * false_pass) - (luck > 1 - 2 * false_fail), 1, 5)
    judge = rng.permutation(judge) if scenario.judge == "useless" else judge
    return judge, human, 1 + sum(ndtr((centre - step) / 1.1) for step in (1.5, 2.5, 3.5, 4.5))


def draw(scenario, rng):
    n, rate = scenario.n, scenario.rate + rng.uniform(-0.03, 0.03)
    example, group = np.tile(np.arange(n), scenario.draws), np.arange(n) % (scenario.clusters or n)
    shared = (0.7 * rng.normal(size=n) + 0.4 * rng.normal(size=n)[group])[example]
    rows, tables, truths = rng.permutation(n)[: scenario.labels], [], []
    for model in range(2):
        own = 0.3 * rng.normal(size=n)[group][example] + np.sqrt(0.26) * rng.normal(
            size=len(example)
        )
        judge, human, truth = grades(scenario, model, shared + own, rate, rng)
        if scenario.by_grade:
            each = (rng.permutation(np.flatnonzero(judge == grade)) for grade in (0, 1))
            rows = np.concatenate([found[: scenario.labels // 2] for found in each])
        labels = np.full(len(example), np.nan)
        labels[rows] = human[rows]
        table = {"id": example, "score": judge, "human": labels}
        tables.append(table | ({"speaker": group[example]} if scenario.clusters else {}))
        truths.append(truth)
    return tables, truths


def _peer(judge, human):
    if find_spec("ppi_py") is None or np.isnan(human).all():
        return np.nan, np.nan
    from ppi_py import ppi_mean_ci

    known = ~np.isnan(human)
    with np.errstate(all="ignore"):
        return np.ravel(ppi_mean_ci(human[known], judge[known], judge[~known], alpha=0.05))


def trial(scenario, rng):
    """For the score and the difference: our ends, ppi-python's, and the labels' own width."""
    tables, truths = draw(scenario, rng)
    options = {"score": "score", "repeats": True}
    evidence, found = evidence_for(tables, options | {"human": "human"}), []
    known = ~np.isnan(tables[1]["human"])
    labelled = [{name: own[known] for name, own in table.items()} for table in tables]
    alone = None if scenario.by_grade else evidence_for(labelled, options | {"score": "human"})
    for baseline in (None, 0):
        truth = truths[1] - (0 if baseline is None else truths[0])
        pair = [
            tables[1][name] - (0 if baseline is None else tables[0][name])
            for name in ("score", "human")
        ]
        ends = [*evidence.estimate(1, baseline).interval(evidence.z), *_peer(*pair)]
        width = sum(alone.estimate(1, baseline).sides(evidence.z)) if alone else np.nan
        found.append([*np.subtract(ends, truth), width])
    return found


def _row(scenario, what, outcomes):
    low, high, peer_low, peer_high, alone = outcomes.T
    covered, relative = (low <= 0) & (high >= 0), np.median((high - low) / alone)
    is_good = scenario.judge == "good" and scenario.labels >= 50 and what == "score"
    goals = {
        "coverage": at_least(covered, COVERAGE),
        "false passes": at_most(low > 0, FALSE_PASSES),
        "width": not relative > (WIDEST_IF_GOOD if is_good else WIDEST),
    }
    misses = [name for name, met in goals.items() if not met]
    peer = ["", ""]
    if not np.isnan(peer_low).all():
        peer_width = (
            np.nanmedian((peer_high - peer_low) / alone) if not scenario.by_grade else np.nan
        )
        peer = [f"{np.mean((peer_low <= 0) & (peer_high >= 0)):.1%}", f"{peer_width:.2f}"]
    cells = [f"{covered.mean():.1%}", f"{np.mean(low > 0):.1%}", f"{relative:.2f}", *peer]
    goal = f"**missed: {', '.join(misses)}**" if misses else "met"
    return [scenario.name, what, *(cell.replace("nan", "") for cell in cells), goal], not misses


def run(scenario, trials, rng):
    outcomes = np.array([trial(scenario, rng) for _ in range(trials)], float)
    return [_row(scenario, what, outcomes[:, k]) for k, what in enumerate(("score", "difference"))]


SCENARIOS = {
    "Judges: 2,000 examples, and simulated labels": [
        *(Scenario(judge, labels) for judge in MISTAKES for labels in (20, 50, 300)),
        Scenario("good", 50, rate=0.9),
        Scenario("lenient", 100, rate=0.9),
        *(Scenario(judge, 20, is_rating=True) for judge in ("good", "useless")),
        *(Scenario(judge, 100, is_rating=True) for judge in ("good", "partial")),
        Scenario("lenient", 100, clusters=25),
        Scenario("partial", 100, draws=3, n=700),
        Scenario("lenient", 100, rate=0.8, by_grade=True),
    ]
}
