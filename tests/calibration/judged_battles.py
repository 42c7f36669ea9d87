"""Battles judged with a favourite, and corrected by simulated human labels on some of them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import expit

import evalaudit
from tests.calibration.judging import at_least, verdict
from tests.calibration.measuring import COVERAGE

HEADER = ["Scenario", "Coverage", "Worst model", "The judge's own coverage", "Goal"]
ELO = 400 / np.log(10)


class Scenario(NamedTuple):
    """The judge errs on a tenth of the battles, and gives its favourite `favour` of its losses."""

    models: int
    labels: int
    favour: float = 0.3
    battles: int = 3000

    @property
    def name(self):
        kind = "partial" if self.favour else "fair"
        return f"{self.models} models, {self.labels} labels, a {kind} judge"


def draw(scenario, rng):
    """The battles, and the models' true strengths."""
    strengths, n = np.linspace(-0.5, 0.5, scenario.models), scenario.battles
    first = rng.integers(scenario.models, size=n)
    second = (first + rng.integers(1, scenario.models, n)) % scenario.models
    won = rng.random(n) < expit(strengths[first] - strengths[second])
    judged, is_swayed = won != (rng.random(n) < 0.1), rng.random(n) < scenario.favour
    judged = np.where(is_swayed & (first * second == 0), first == 0, judged)
    words, names = np.array(["model_b", "model_a"]), np.char.add("m", np.arange(n).astype(str))
    human = np.where(np.arange(n) < scenario.labels, words[1 * won], "")
    columns = {"model_a": names[first], "model_b": names[second], "winner": words[1 * judged]}
    return pa.table(columns | {"human": human}), strengths


def trial(scenario, rng):
    table, strengths = draw(scenario, rng)
    if scenario.models == 2:
        models, truths = evalaudit.summarize(table).models, expit(2 * strengths)
    else:
        models, truths = evalaudit.rank(table, resamples=500).models, 1000 + ELO * strengths
    return [
        [model.low <= truth <= model.high, model.judge["low"] <= truth <= model.judge["high"]]
        for model, truth in zip(sorted(models, key=lambda one: one.name), truths, strict=True)
    ]


def run(scenario, trials, rng):
    ours, judges = np.array([trial(scenario, rng) for _ in range(trials)]).T
    met = all(at_least(own, COVERAGE) for own in ours)
    shares = ours.mean(), ours.mean(axis=1).min(), judges.mean()
    return [scenario.name, *(f"{share:.1%}" for share in shares), verdict(met)], met


SCENARIOS = {
    "Judged battles: 3,000 of them, and simulated labels": [
        Scenario(2, 20),
        Scenario(2, 100),
        Scenario(5, 60),
        Scenario(5, 300),
        Scenario(5, 100, favour=0),
    ]
}
