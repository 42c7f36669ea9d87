"""Coverage of ratings, rank ranges and position bias, and of two systems' win rates."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import statsmodels.api as sm
from scipy.special import expit

import evalaudit
from tests.calibration.judging import at_least, verdict
from tests.calibration.measuring import COVERAGE

HEADER = [
    "Scenario",
    "Ratings or win rate",
    "Worst model",
    "All rank ranges",
    "Position bias",
    "Width / normal",
    "Goal",
]
ELO, TIES = 400 / np.log(10), 0.2


class Arena(NamedTuple):
    """A model's strength on a prompt is its own, plus normal noise with the sd `taste`.

    Without `prompts`, each battle has its own. `strong_first` is the chance that the stronger
    model is shown first. The last model has just `rare` battles, on `rare_prompts` prompts.
    """

    name: str
    strengths: tuple
    battles: int
    prompts: int | None = None
    taste: float = 0.0
    bias: float = 0.0
    strong_first: float = 0.5
    both_orders: bool = False
    rare: int = 0
    rare_prompts: int | None = None
    judges: int = 0
    command: str = "rank"

    def draw(self, rng):
        strengths, n = np.array(self.strengths), self.battles
        regulars = len(strengths) - bool(self.rare)
        one = rng.integers(regulars, size=n)
        other = (one + rng.integers(1, regulars, n)) % regulars
        one[: self.rare] = regulars
        prompt = np.arange(n) if self.prompts is None else rng.integers(self.prompts, size=n)
        if self.rare_prompts:
            prompt[: self.rare] %= self.rare_prompts
        is_turned = (one > other) != (rng.random(n) < self.strong_first)
        first, second = np.where(is_turned, other, one), np.where(is_turned, one, other)
        if self.both_orders:
            first, second, prompt = np.r_[first, second], np.r_[second, first], np.tile(prompt, 2)
        columns, groups = {"prompt": prompt}, [prompt]
        if self.judges:
            groups.append(columns.setdefault("judge", rng.integers(self.judges, size=len(prompt))))
        edge = strengths[first] - strengths[second] + self.bias
        for group in groups:
            taste = rng.normal(0, self.taste, (group.max() + 1, len(strengths)))
            edge = edge + taste[group, first] - taste[group, second]
        won = rng.random(len(edge)) < expit(edge)
        # Two games that are split make a tie, so that the expected score is still the chance.
        again = np.where(rng.random(len(edge)) < 2 * TIES, rng.random(len(edge)) < expit(edge), won)
        names = np.array([f"m{model}" for model in range(len(strengths))])
        winner = np.array(["model_b", "tie", "model_a"])[won.astype(int) + again]
        sides = {"model_a": names[first], "model_b": names[second], "winner": winner}
        return pa.table(columns | sides)

    def chances(self, first, second):
        """Over all prompts, by Gauss-Hermite quadrature."""
        strengths, sd = np.array(self.strengths), self.taste * np.sqrt(4 if self.judges else 2)
        nodes, weights = np.polynomial.hermite_e.hermegauss(60)
        edge = strengths[first] - strengths[second] + self.bias
        return expit(edge[:, None] + sd * nodes) @ weights / weights.sum()


@cache
def truth(arena):
    """The ratings and the bias that endless battles would give, by statsmodels."""
    count = len(arena.strengths)
    first, second = np.nonzero(
        np.tri(count, k=-1) if arena.strong_first == 1 else 1 - np.eye(count)
    )
    design = np.c_[(np.eye(count)[first] - np.eye(count)[second])[:, 1:], np.ones(len(first))]
    often = np.where(first > second, arena.strong_first, 1 - arena.strong_first)
    model = sm.GLM(arena.chances(first, second), design, sm.families.Binomial(), var_weights=often)
    *others, bias = model.fit(method="newton", start_params=np.zeros(count), disp=0).params
    strengths = np.r_[0, others]
    return (1000 + ELO * (strengths - strengths.mean())).round(6), ELO * bias


def _rank_trial(arena, rng):
    options = {"cluster": "judge"} if arena.judges else {}
    result = evalaudit.rank(arena.draw(rng), resamples=2000, **options)
    ratings, bias = truth(arena)
    models = sorted(result.models, key=lambda model: int(model.name[1:]))
    # Among equal models, each could be called first or last of them.
    best, worst = 1 + (ratings > ratings[:, None]).sum(1), (ratings >= ratings[:, None]).sum(1)
    holds = all(m.rank_low <= best[k] and worst[k] <= m.rank_high for k, m in enumerate(models))
    errors = np.array([[m.estimate, m.low, m.high] for m in models]) - ratings[:, None]
    return errors, holds, result.position_bias["low"] <= bias <= result.position_bias["high"]


def _compare_trial(arena, rng):
    (pair,) = evalaudit.compare(arena.draw(rng), baseline="m0").comparisons
    ahead, behind = arena.chances(np.array([1, 0]), np.array([0, 1]))
    return np.array([[pair.estimate, pair.low, pair.high]]) - (ahead - behind), True, True


def run(arena, trials, rng):
    trial = _rank_trial if arena.command == "rank" else _compare_trial
    errors, ranges, bias = map(
        np.array, zip(*(trial(arena, rng) for _ in range(trials)), strict=True)
    )
    error, low, high = np.moveaxis(errors, -1, 0)
    covered = (low <= 0) & (high >= 0)
    worst = covered[:, covered.mean(axis=0).argmin()]
    width = np.median(np.median(high - low, axis=0) / (2 * 1.96 * error.std(axis=0)))
    held = [covered.mean(axis=1), covered[:, -1], ranges, bias]
    met = all(at_least(events, COVERAGE) for events in held)
    cells = [f"{np.mean(events):.1%}" for events in (covered, worst, ranges, bias)]
    cells[1:] = cells[1:] if arena.command == "rank" else [""] * 3
    return [arena.name, *cells, f"{width:.2f}", verdict(met)], met


def spread(count, reach=1.0):
    return tuple(np.linspace(-reach, reach, count))


def duel(name, gap, battles, **design):
    return Arena(f"win rate, {name}", (0.0, gap), battles, command="compare", **design)


SCENARIOS = {
    "Battles: the goal is 94% coverage": [
        Arena("8 models, independent battles", spread(8), 1000),
        Arena("8 models, 13 shared prompts", spread(8), 2000, 13, 0.6),
        Arena("8 models, 80 shared prompts", spread(8), 4000, 80, 0.8),
        Arena(
            "8 models, each pair in both orders", spread(8), 600, None, 1.5, 0.4, both_orders=True
        ),
        Arena(
            "position bias, the stronger first in 85%", spread(8), 2000, bias=0.5, strong_first=0.85
        ),
        Arena(
            "position bias, the stronger always first", spread(8), 2000, bias=0.5, strong_first=1
        ),
        Arena("a model with 6 battles", (*spread(7), 0.5), 1000, rare=6),
        Arena("a strong model with 6 battles", (*spread(7), 2.5), 1000, rare=6),
        Arena("a strong model with 30 battles", (*spread(7), 3.0), 1000, rare=30),
        Arena(
            "a model with 150 battles on 2 prompts",
            spread(8),
            2000,
            40,
            0.6,
            rare=150,
            rare_prompts=2,
        ),
        Arena("40 prompts crossed with 15 judges", spread(6), 3000, 40, 0.4, judges=15),
        Arena("10 equal models, independent battles", (0.0,) * 10, 1000),
        Arena("10 equal models, 13 shared prompts", (0.0,) * 10, 2000, 13, 0.6),
        Arena("5 equal models, 6 shared prompts", (0.0,) * 5, 600, 6, 0.8),
        Arena("3 equal models, 30 battles", (0.0,) * 3, 30),
        Arena("30 equal models, 80 shared prompts", (0.0,) * 30, 5000, 80, 0.6),
        duel("40 battles", 0.8, 40),
        duel("a rout in 60 battles", 3.5, 60),
        duel("20 shared prompts", 0.3, 300, prompts=20, taste=0.8),
        duel("both orders", 0.3, 100, taste=1.5, bias=0.6, both_orders=True),
        duel("position bias, one first in 85%", 0.0, 300, bias=0.6, strong_first=0.85),
    ]
}
