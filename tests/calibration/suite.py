"""Every scenario by name, each with random draws of its own."""

import zlib
from types import ModuleType
from typing import NamedTuple

import numpy as np

from tests.calibration import audits, intervals, planning, sweeps

TRIALS = 2000


class Case(NamedTuple):
    module: ModuleType
    family: str
    scenario: tuple


CASES = {
    f"{family.partition(':')[0]}: "
    f"{scenario.name}{', paired' * getattr(scenario, 'paired', False)}": Case(
        module, family, scenario
    )
    for module in (intervals, planning, sweeps, audits)
    for family, scenarios in module.SCENARIOS.items()
    for scenario in scenarios
}


def run_case(name, trials):
    """A row of the case's table, and whether it meets its goals."""
    case = CASES[name]
    return case.module.run(case.scenario, trials, np.random.default_rng(zlib.crc32(name.encode())))
