"""Writes the tables in docs/benchmarks.md. With a pattern, prints only the rows that match it."""

import re
import sys
from pathlib import Path

from benchmarks import goals, growth

PAGE, MARK = Path("docs/benchmarks.md"), "<!-- Written by make bench from here on. -->"
SECTIONS = {
    "Goals against peers": (goals, goals.against_peers),
    "Goals against evalaudit itself": (goals, goals.against_ourselves),
    "Growth in models and classes": (growth, growth.models_and_classes),
    "Commands and designs": (growth, growth.commands),
    "Metrics": (growth, growth.metrics),
    "Readers": (growth, growth.readers),
    "Outputs": (growth, growth.outputs),
}


def main() -> None:
    pattern, lines = sys.argv[1] if len(sys.argv) > 1 else None, []
    for title, (table, rows) in SECTIONS.items():
        lines += ["", f"## {title}", "", table.HEADER, table.ALIGNMENT]
        for row in rows():
            if re.search(pattern or "", f"{title}: {row.name}"):
                lines.append(f"| {' | '.join(row.cells())} |")
                print(lines[-1], flush=True)
    if pattern is None:
        PAGE.write_text("\n".join([PAGE.read_text().partition(MARK)[0] + MARK, *lines, ""]))


main()
