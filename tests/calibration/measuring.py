"""Coverage, false passes, width and power: for the default interval and the textbook one."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from evalaudit.call import Call
from evalaudit.inference.study import study_of
from evalaudit.io.in_memory import prepared
from evalaudit.io.reader import Files
from evalaudit.reading.selection import Needs
from evalaudit.settings import converted
from evalaudit.stats.distributions import t_from_z
from tests.calibration.judging import at_least, at_most

COVERAGE, FALSE_PASSES, WIDTH = 0.94, 0.035, 1.10
TEXTBOOK_POWER, POWER_LOST, FEWEST_FOR_POWER = 0.7, 0.1, 40
HEADER = [
    "Scenario",
    "Of",
    "Coverage",
    "False passes",
    "Power",
    "Width",
    "Width / normal",
    "Textbook coverage",
    "Textbook width",
    "Goal",
]


class Scenario(NamedTuple):
    """`is_large` holds it to the width goal too. With a reason in `exempt`, it has no goals."""

    name: str
    draw: Callable
    options: dict
    is_large: bool = False
    exempt: str | None = None


def scenario(name, draw, is_large=False, exempt=None, **options):
    return Scenario(name, draw, options, is_large, exempt)


def as_table(columns):
    n = len(next(iter(columns.values())))
    is_examples = not {"fold", "query"} & set(columns) and set(columns) != {"seed", "score"}
    return pa.table(({"id": np.arange(n)} if is_examples else {}) | columns)


def evidence_for(columns, options):
    """What `compare` works from, without the time that the rest of its report takes."""
    inputs, given = prepared(list(map(as_table, columns)), options)
    call = Call("compare", inputs, converted(given), Files())
    return study_of(call.load(Needs(judged=True)).source().data, call.inference).evidence[0]


def _textbook(evidence, columns, baseline):
    """Wald's interval (or t, or DeLong's), blind to clusters, time, seeds and shared folds."""
    value, z = evidence.estimate(1, baseline).value, evidence.z
    if hasattr(evidence, "contrast"):
        contrast = evidence.contrast(1, baseline)
        contrast = contrast if contrast.sample.cluster is None else contrast.with_clusters(None)
        if evidence.metric.is_mean and contrast.counts is None:
            z = t_from_z(z, evidence.n - 1)
        variance = contrast.examples.variance
    else:
        used = evidence.scores if baseline == 0 else evidence.scores[1:]
        used = [used[1] - used[0]] if "fold" in columns[0] and baseline == 0 else used
        variance = sum(scores.var(ddof=1) / len(scores) for scores in used)
    return value - z * math.sqrt(variance), value + z * math.sqrt(variance)


def trial(scenario, rng):
    """For the score and the difference: the estimate and both intervals, less the truth.

    They are turned so that higher is better.
    """
    columns, truths = scenario.draw(rng)
    evidence, found = evidence_for(columns, scenario.options), []
    for baseline, truth in ((None, truths[1]), (0, truths[1] - truths[0])):
        estimate = evidence.estimate(1, baseline)
        ours, book = estimate.interval(evidence.z), _textbook(evidence, columns, baseline)
        sign = evidence.units.sign
        errors = np.array([estimate.value, *ours[::sign], *book[::sign]]) - truth
        found.append([*sign * errors, evidence.n, estimate.method == "mcnemar"])
    return found


def _row(scenario, what, outcomes):
    trials, has_interval = len(outcomes), ~np.isnan(outcomes[:, 1])
    error, low, high, book_low, book_high, n, is_corrected = outcomes[has_interval].T
    covered, book_covered = (low <= 0) & (high >= 0), (book_low <= 0) & (book_high >= 0)
    width = np.median(high - low)
    relative = width / (2 * 1.96 * error.std()) if np.ptp(error) else math.nan
    # The bar is set below the truth by the effect that the textbook finds 70% of the time.
    found = low > np.quantile(book_low, 1 - TEXTBOOK_POWER)
    is_fair = book_covered.mean() >= COVERAGE and n.min() >= FEWEST_FOR_POWER
    is_held = is_fair and not is_corrected.all()
    goals = {
        "coverage": at_least(covered, COVERAGE),
        "false passes": at_most(low > 0, FALSE_PASSES),
        "power": not is_held or at_least(found, TEXTBOOK_POWER - POWER_LOST),
        "width": not scenario.is_large or relative <= WIDTH * (1 + 3 / math.sqrt(2 * trials)),
    }
    misses = [name for name, met in goals.items() if not met]
    goal = scenario.exempt or (f"**missed: {', '.join(misses)}**" if misses else "met")
    if len(low) < trials:
        goal += f" (no interval in {trials - len(low)})"
    cells = [
        f"{covered.mean():.1%}",
        f"{np.mean(low > 0):.1%}",
        f"{found.mean():.0%}{'*' if is_held else ''}",
        f"{width:.3g}",
        f"{relative:.2f}{'*' if scenario.is_large else ''}".replace("nan", ""),
        f"{book_covered.mean():.1%}",
        f"{np.median(book_high - book_low):.3g}",
    ]
    return [scenario.name, what, *cells, goal], bool(scenario.exempt) or not misses


def run(scenario, trials, rng):
    """The table's rows for the score and the difference, each with whether it meets the goals."""
    outcomes = np.array([trial(scenario, rng) for _ in range(trials)], float)
    return [_row(scenario, what, outcomes[:, k]) for k, what in enumerate(("score", "difference"))]
