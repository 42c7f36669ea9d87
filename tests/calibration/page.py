"""The tables of docs/calibration.md."""

from itertools import groupby
from pathlib import Path

from tests.calibration.suite import CASES

PAGE, MARK = Path("docs/calibration.md"), "<!-- Written by make calibrate from here on. -->"


def line(cells):
    return f"| {' | '.join(cells)} |"


def write_page(results):
    """`results` has each scenario's number of trials and its rows."""
    outcomes = [met for _, rows in results.values() for _, met in rows]
    lines = ["", f"{sum(outcomes)} of {len(outcomes)} rows meet their goals."]
    for family, group in groupby(results, lambda name: CASES[name].family):
        names = list(group)
        header, trials = CASES[names[0]].module.HEADER, min(results[name][0] for name in names)
        lines += ["", f"## {family}", "", f"Each row rests on {trials:,} trials or more.", ""]
        lines += [line(header), line([":--", *["--:"] * (len(header) - 2), ":--"])]
        lines += [line(cells) for name in names for cells, _ in results[name][1]]
    PAGE.write_text("\n".join([PAGE.read_text().partition(MARK)[0] + MARK, *lines, ""]))
