"""Writes the tables in docs/benchmarks.md. With a pattern, prints only the cases that match it."""

import json
import re
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.cases import SECTIONS, Case

PAGE, MARK = Path("docs/benchmarks.md"), "<!-- Written by make bench from here on. -->"
MOST_RUNS, ENOUGH_SECONDS = 7, 12
# A child starts with its parent's peak memory, so a small process in between does the measuring.
TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start, peak / (2**20 if sys.platform == "darwin" else 2**10))
"""
API_TIMER = """
import json, sys, time, evalaudit
command, files, options = json.loads(sys.argv[1])
call = getattr(evalaudit, command.replace("-", "_"))
for _ in range(2):
    start = time.perf_counter()
    call(*files, **options)
    if (seconds := time.perf_counter() - start) > 3:
        break
print(seconds)
"""


def figures(program: str, *arguments: str) -> list[float]:
    printed = subprocess.check_output([sys.executable, "-c", program, *arguments], text=True)
    return list(map(float, printed.split()))


def measure(commands: list[list[str]]) -> list[tuple[float, float]]:
    """The median seconds and megabytes of each command. They take turns, to share any noise."""
    runs: list[list[list[float]]] = [[] for _ in commands]
    for _ in range(MOST_RUNS):
        for command, own in zip(commands, runs, strict=True):
            if sum(seconds for seconds, _ in own) < ENOUGH_SECONDS:
                own.append(figures(TIMER, *command))
    return [tuple(map(statistics.median, zip(*own, strict=True))) for own in runs]


def row(case: Case) -> str:
    (seconds, megabytes), *peer = measure([case.arguments, *filter(None, [case.peer])])
    call = json.dumps([case.command, case.files, case.options])
    api = "" if "--help" in case.files else f"{figures(API_TIMER, call)[0]:.3f}"
    cells = [case.name, f"{seconds:.2f}", api, f"{megabytes:,.0f}", "", "", "", ""]
    if peer:
        speedup, memory = peer[0][0] / seconds, megabytes / peer[0][1]
        met = speedup >= case.speedup and memory <= (case.memory or memory)
        goal = f"{case.speedup:g}x" + (f", memory {case.memory:g}x" if case.memory else "")
        cells[4:] = (
            f"{peer[0][0]:.2f}",
            f"{peer[0][1]:,.0f}",
            f"{speedup:.2f}x",
            f"{goal}: {'met' if met else '**missed**'}",
        )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    pattern, lines = sys.argv[1] if len(sys.argv) > 1 else None, []
    for title, cases in SECTIONS.items():
        lines += ["", f"## {title}", ""]
        lines += [
            "| Work | Command, s | API, s | MB | Peer, s | Peer, MB | Speed-up | Goal |",
            "|:--|--:|--:|--:|--:|--:|--:|:--|",
        ]
        for case in cases():
            if re.search(pattern or "", f"{title}: {case.name}"):
                lines.append(row(case))
                print(lines[-1], flush=True)
    if pattern is None:
        PAGE.write_text("\n".join([PAGE.read_text().partition(MARK)[0] + MARK, *lines, ""]))


main()
