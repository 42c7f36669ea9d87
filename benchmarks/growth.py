"""Work that is timed at a usual size, and at ten times that size."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from benchmarks import data
from benchmarks.timing import Work, api_seconds, measure, work

MOST_RUNS, ENOUGH_SECONDS = 3, 0.6
HEADER = "| Work | Size | Command, s | API, s | 10x: command, s | API, s | MB | Growth |"
ALIGNMENT = "|:--|--:|--:|--:|--:|--:|--:|--:|"


class Growth(NamedTuple):
    """`at` gives the work for a size, which is a number of `unit`."""

    name: str
    size: int
    unit: str
    at: Callable[[int], Work]

    def cells(self) -> list[str]:
        works = self.at(self.size), self.at(10 * self.size)
        usual, large = measure([own.arguments for own in works], MOST_RUNS, ENOUGH_SECONDS)
        usual_api, large_api = map(api_seconds, works)
        return [
            self.name,
            f"{self.size:,} {self.unit}",
            f"{usual.seconds:.2f}",
            f"{usual_api:.3f}",
            f"{large.seconds:.2f}",
            f"{large_api:.3f}",
            f"{large.megabytes:,.0f}",
            f"{large_api / usual_api:.1f}x",
        ]


def models_and_classes() -> Iterator[Growth]:
    yield Growth(
        "--per-class, 20,000 rows",
        200,
        "classes",
        lambda n: work("compare", *data.pair(20_000, classes=n), per_class=True),
    )
    yield Growth(
        "sweep-correct, 1,000 rows",
        200,
        "models",
        lambda n: work("sweep-correct", data.long(n, 1000)),
    )

    def check(classes: int) -> Work:
        test, live = data.pair(100_000, classes=classes)
        return work("check", test, target=live)

    yield Growth("check --target, 100,000 rows", 200, "classes", check)
