"""Writes the tables in docs/calibration.md.

`python -m tests.calibration PATTERN [TRIALS]` prints only the matching scenarios.
"""

import re
import sys
from multiprocessing import Pool
from pathlib import Path

from tests.calibration.suite import CASES, TRIALS, run_case

PAGE, MARK = Path("docs/calibration.md"), "<!-- Written by make calibrate from here on. -->"


def line(cells):
    return f"| {' | '.join(cells)} |"


def main():
    pattern, trials = [*sys.argv[1:2], None][0] or None, int([*sys.argv[2:], TRIALS][0])
    chosen = [name for name in CASES if re.search(pattern or "", name)]
    lines, title, outcomes = [], None, []
    with Pool() as pool:
        for name, job in [(name, pool.apply_async(run_case, (name, trials))) for name in chosen]:
            rows, case = job.get(), CASES[name]
            if case.family != title:
                title, header = case.family, case.module.HEADER
                lines += [
                    "",
                    f"## {title}",
                    "",
                    line(header),
                    line([":--", *["--:"] * (len(header) - 2), ":--"]),
                ]
            for cells, met in rows:
                lines.append(line(cells))
                outcomes.append(met)
                print(lines[-1], flush=True)
    total = f"{sum(outcomes)} of {len(outcomes)} rows meet their goals, at {trials:,} trials each."
    print(total)
    if pattern is None:
        PAGE.write_text(
            "\n".join([PAGE.read_text().partition(MARK)[0] + MARK, "", total, *lines, ""])
        )


if __name__ == "__main__":
    main()
