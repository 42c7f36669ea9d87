"""Writes the tables in docs/calibration.md.

`python -m tests.calibration PATTERN [TRIALS]` prints only the matching scenarios.
"""

import re
import sys
from multiprocessing import Pool

from tests.calibration.page import line, write_page
from tests.calibration.suite import CASES, TRIALS, run_case


def main():
    pattern, trials = [*sys.argv[1:2], None][0] or None, int([*sys.argv[2:], TRIALS][0])
    chosen, results = [name for name in CASES if re.search(pattern or "", name)], {}
    with Pool() as pool:
        for name, job in [(name, pool.apply_async(run_case, (name, trials))) for name in chosen]:
            results[name] = trials, job.get()
            for cells, _ in results[name][1]:
                print(line(cells), flush=True)
    if pattern is None:
        write_page(results)


if __name__ == "__main__":
    main()
