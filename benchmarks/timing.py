"""Times a command as a whole process, and the same call through the Python API."""

import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

BIN = Path(sys.executable).parent
# A child starts with its parent's peak memory, so a small process in between does the measuring.
TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
run = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
seconds = time.perf_counter() - start
if run.returncode:
    sys.exit(f"{' '.join(sys.argv[1:])} exited with {run.returncode}: {run.stderr}")
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))
"""
# The first call pays for the imports that it needs, which only matters if the call is short.
API_TIMER = """
import json, statistics, sys, time, evalaudit

def seconds(command, files, options):
    start = time.perf_counter()
    getattr(evalaudit, command.replace("-", "_"))(*files, **options)
    return time.perf_counter() - start

def typical(call):
    runs = []
    while len(runs) < 5 and sum(runs) < 0.2:
        runs.append(seconds(*call))
    return statistics.median(runs)

first, *others = json.loads(sys.argv[1])
cold = seconds(*first)
print(cold if cold > 3 else typical(first), *map(typical, others))
"""


class Work(NamedTuple):
    """One use of evalaudit. `options` are keywords of the Python API."""

    command: str
    files: list[str]
    options: dict[str, Any]

    @property
    def arguments(self) -> list[str]:
        arguments = [str(BIN / "evalaudit"), self.command, *self.files]
        for name, given in self.options.items():
            flag = f"--{name.replace('_', '-')}"
            for value in given if isinstance(given, list) else [given]:
                arguments += [flag] if value is True else [flag, str(value)]
        return arguments


def work(command: str, *files: str, **options: Any) -> Work:
    return Work(command, list(files), options)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def _figures(program: str, *arguments: str) -> list[float]:
    printed = subprocess.check_output([sys.executable, "-c", program, *arguments], text=True)
    return list(map(float, printed.split()))


def measure(commands: list[list[str]], most_runs: int, enough_seconds: float) -> list[Cost]:
    """The median cost of each command. They take turns, to share any noise."""
    runs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(most_runs):
        for command, own in zip(commands, runs, strict=True):
            if sum(cost.seconds for cost in own) < enough_seconds:
                own.append(Cost(*_figures(TIMER, *command)))
    return [Cost(*map(statistics.median, zip(*own, strict=True))) for own in runs]


def api_seconds(*calls: Work) -> list[float]:
    """In one process, in which the first call has already been made."""
    return _figures(API_TIMER, json.dumps(calls))
