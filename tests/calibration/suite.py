"""Every scenario by name, each with random draws of its own."""

import zlib
from types import ModuleType
from typing import NamedTuple

import numpy as np

from tests.calibration import (
    audits,
    battles,
    dependence,
    gating,
    group_gaps,
    interquartile,
    intervals,
    judged_battles,
    judges,
    measuring,
    median_wins,
    medians,
    planning,
    ranking,
    scalar_metrics,
    structured,
    sweeps,
)

TRIALS = 2000
# Each module of scenarios, and the module that measures them.
MODULES = {
    intervals: measuring,
    scalar_metrics: measuring,
    dependence: measuring,
    medians: measuring,
    structured: measuring,
    median_wins: median_wins,
    interquartile: measuring,
    group_gaps: group_gaps,
    planning: planning,
    gating: gating,
    judges: judges,
    judged_battles: judged_battles,
    sweeps: sweeps,
    ranking: ranking,
    battles: battles,
    audits: audits,
}


class Case(NamedTuple):
    module: ModuleType
    family: str
    scenario: tuple


CASES = {
    f"{family.partition(':')[0]}: {scenario.name}": Case(measurer, family, scenario)
    for module, measurer in MODULES.items()
    for family, scenarios in module.SCENARIOS.items()
    for scenario in scenarios
}


def run_case(name, trials):
    """The case's rows of its table, each with whether it meets its goals."""
    case = CASES[name]
    found = case.module.run(case.scenario, trials, np.random.default_rng(zlib.crc32(name.encode())))
    return found if isinstance(found, list) else [found]
