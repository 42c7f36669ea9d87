"""Gaps between groups: whether all of a model's intervals hold at once, and what they find.

The textbook's are Wald's intervals for independent groups, with the same allowance for pairs.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from evalaudit.call import Call
from evalaudit.inference.study import study_of
from evalaudit.io.in_memory import prepared
from evalaudit.io.reader import Files
from evalaudit.reading.selection import Needs
from evalaudit.settings import converted
from evalaudit.stats.multiplicity import Family
from tests.calibration import measuring
from tests.calibration.judging import at_least, at_most
from tests.calibration.measuring import scenario

HEADER = ["Scenario", "All covered", "False passes", "Power", "Textbook coverage", "Goal"]


def rates(sizes, found, clusters=0, opposed=False, runs=1):
    """Half of the examples are positive. Clusters and runs move the groups alike, or apart."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    n, way = len(group), (-1) ** (group * opposed)
    speaker, spread = np.arange(n) % (clusters or 1), 0.5 * bool(clusters) + 0.2 * (runs > 1)

    def draw(rng):
        shifts = rng.normal(size=clusters)[speaker] if clusters else rng.normal(size=(runs, 1))
        centre = (ndtri(found) + rng.uniform(-0.1, 0.1))[group]
        noise = np.sqrt(1 - spread**2) * rng.normal(size=(runs, n))
        label = rng.integers(2, size=n)
        is_right = noise + spread * way * shifts < centre
        shared = {"id": np.arange(n), "group": group, "label": label}
        shared |= {"speaker": speaker} if clusters else {}
        table = {name: np.tile(own, runs) for name, own in shared.items()}
        table["prediction"] = np.where(is_right, label, 1 - label).ravel()
        table |= {"seed": np.repeat(np.arange(runs), n)} if runs > 1 else {}
        return table, ndtr(centre[np.cumsum(sizes) - 1])

    return draw


def trial(scenario, rng):
    """Whether all intervals hold; then the ends for the first group less the second, less truth."""
    table, truths = scenario.draw(rng)
    options = {"by": "group", "metric": "recall", "no_cluster": "speaker" not in table}
    inputs, given = prepared([measuring.as_table(table)], options)
    call = Call("summarize", inputs, converted(given), Files())
    study = study_of(call.load(Needs()).source().data, call.inference)
    errors = {}
    for gap in study.group_gaps():
        a, b = int(gap.higher), int(gap.lower)
        errors[a, b] = np.array([gap.low, gap.high]) - (truths[a] - truths[b])
        errors[b, a] = -errors[a, b][::-1]
    cells = [(table["group"] == k) & (table["label"] == 1) for k in range(len(truths))]
    seen, sizes = np.array([(table["prediction"][own].mean(), own.sum()) for own in cells]).T
    variance, z = seen * (1 - seen) / sizes, Family(len(errors) / 2).critical(0.05)
    book = np.subtract.outer(seen - truths, seen - truths)
    book -= z * np.sqrt(np.add.outer(variance, variance)) * (1 - np.eye(len(seen)))
    return max(low for low, _ in errors.values()) <= 0, errors[0, 1][0], book.max() <= 0, book[0, 1]


def run(scenario, trials, rng):
    covered, low, book_covered, book_low = np.array([trial(scenario, rng) for _ in range(trials)]).T
    found = low > np.quantile(book_low, 1 - measuring.TEXTBOOK_POWER)
    is_held = book_covered.mean() >= measuring.COVERAGE
    goals = {
        "coverage": at_least(covered, measuring.COVERAGE),
        "false passes": at_most(low > 0, measuring.FALSE_PASSES),
        "power": not is_held or at_least(found, measuring.TEXTBOOK_POWER - measuring.POWER_LOST),
    }
    misses = [name for name, met in goals.items() if not met]
    cells = [
        f"{covered.mean():.1%}",
        f"{np.mean(low > 0):.1%}",
        f"{found.mean():.0%}{'*' if is_held else ''}",
        f"{book_covered.mean():.1%}",
        f"**missed: {', '.join(misses)}**" if misses else "met",
    ]
    return [scenario.name, *cells], not misses


SCENARIOS = {
    "Gaps between groups: in recall": [
        scenario("2 groups of 400", rates((400, 400), (0.8, 0.75))),
        scenario("groups of 400 and 40, near 1", rates((400, 40), (0.97, 0.9))),
        scenario("5 equal groups of 60 to 400", rates((400, 200, 100, 80, 60), (0.8,) * 5)),
        scenario("2 groups that 20 clusters move alike", rates((400, 400), (0.8, 0.7), 20)),
        scenario("2 groups that 20 clusters move apart", rates((400, 400), (0.8, 0.7), 20, True)),
        scenario("2 groups that 5 runs move apart", rates((400, 400), (0.8, 0.7), 0, True, 5)),
    ]
}
