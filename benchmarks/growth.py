"""Work that is timed at a usual size, and at ten times that size."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from benchmarks import data, logs
from benchmarks.timing import Work, api_seconds, measure, work
from evalaudit.render.formats import FORMAT_OF_SUFFIX

MOST_RUNS, ENOUGH_SECONDS = 3, 0.5
ROWS = 10_000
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
        usual_api, large_api = api_seconds(*works)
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


def _of_pair(name: str, command: str, kind: str, size: int = ROWS, **options: Any) -> Growth:
    return Growth(name, size, "rows", lambda n: work(command, *data.pair(n, kind), **options))


def _of_design(name: str, command: str, **options: Any) -> Growth:
    return Growth(name, ROWS, "rows", lambda n: work(command, *data.designed(n), **options))


def _checked(rows: int) -> Work:
    test, train = data.audit(rows)
    return work("check", test, train=train, target=train, time="day")


def _shifted(classes: int) -> Work:
    test, live = data.pair(100_000, classes=classes)
    return work("check", test, target=live)


def _searched(suffix: str, megabytes: int) -> Work:
    return work("check", data.audit(ROWS)[0], corpus=data.corpus(megabytes, suffix))


def _many_models(command: str, models: int) -> Work:
    return work(command, data.long(models, 1000))


def models_and_classes() -> Iterator[Growth]:
    yield Growth(
        "--per-class, 20,000 rows",
        200,
        "classes",
        lambda n: work("compare", *data.pair(20_000, classes=n), per_class=True),
    )
    yield Growth(
        "macro-F1, 100,000 rows",
        100,
        "classes",
        lambda n: work("compare", *data.pair(100_000, classes=n), metric="macro-f1"),
    )
    yield Growth("check --target, 100,000 rows", 200, "classes", _shifted)
    for command, models in (("sweep-correct", 200), ("compare", 20), ("rank", 20)):
        yield Growth(f"{command}, 1,000 rows", models, "models", partial(_many_models, command))
    yield Growth(
        "rank, 100,000 battles", 30, "models", lambda n: work("rank", data.battles(10**5, n, 10**4))
    )
    yield Growth("rank, 10 methods", 30, "data sets", lambda n: work("rank", data.data_sets(10, n)))
    yield Growth(
        "summarize --by, with gaps, 100,000 rows",
        20,
        "groups",
        lambda n: work("summarize", *data.pair(10**5, groups=n), by="subject"),
    )


def commands() -> Iterator[Growth]:
    yield Growth("summarize", 10**5, "rows", lambda n: work("summarize", data.pair(n)[0]))
    yield _of_pair("power from a pilot", "power", "classes", 10**5, delta="1%")
    yield Growth("power from numbers", 1000, "rows", lambda n: work("power", accuracy=0.8, n=n))
    yield Growth(
        "cluster-bootstrap, 100 rows a cluster",
        ROWS,
        "rows",
        lambda n: work("cluster-bootstrap", *data.pair(n, "clustered", groups=n // 100)),
    )
    for command, models in (("sweep-correct", 200), ("rank", 24)):
        yield Growth(
            f"{command}, {models} models",
            1000,
            "rows",
            lambda n, command=command, models=models: work(command, data.long(models, n)),
        )
    yield Growth(
        "rank, 100 models", 10**5, "battles", lambda n: work("rank", data.battles(n, 100, 10**4))
    )
    yield _of_design("rank --by", "rank", score="correct", by="subject")
    yield Growth("check --train --target --time", ROWS, "rows", _checked)
    for suffix in ("txt", "jsonl"):
        yield Growth(f"check --corpus, .{suffix}", 10, "MB", partial(_searched, suffix))
    yield _of_pair("to-label", "to-label", "judged", ignore="human")
    for command in ("summarize", "compare"):
        yield _of_pair(f"{command} --human", command, "judged", human="human")
    yield _of_design("--gate no-regression", "compare", score="correct", gate="no-regression")
    yield _of_design(
        "--gate no-worse, on quality and p95 latency",
        "compare",
        score="correct",
        metric=["accuracy", "p95:latency_ms"],
        gate="no-worse",
        margin="accuracy=5%",
        relative_margin="p95:latency_ms=50%",
    )
    yield _of_design("--gate-at", "summarize", score="correct", gate_at="50%")
    yield _of_design("--time", "compare", score="correct", time="step")
    yield _of_design("Crossed clusters", "compare", score="correct", cluster=["writer", "topic"])
    yield _of_design("compare --by", "compare", score="correct", by="subject")


METRICS = {
    "classes": "accuracy balanced-accuracy macro-f1 weighted-f1 mcc kappa",
    "binary": "precision recall specificity npv f1 f2",
    "grades": "qwk",
    "scores": "mean median p95 iqm",
    "draws": "pass@3 pass^3",
    "probabilities": "auc average-precision sensitivity@90 specificity@90 brier log-loss ece",
    "class-scores": "top-5",
    "numbers": "mae mse rmse rmsle mape smape r2 pearson spearman",
    "label-sets": "micro-precision micro-recall micro-f1 macro-precision macro-recall exact-match",
    "label-scores": "micro-auc macro-auc",
    "tags": "span-precision span-recall span-f1",
    "rankings": "ndcg@10 recall@10 precision@10 mrr map",
    "texts": "bleu chrf wer cer rouge-1 rouge-2 rouge-l token-f1",
}


def metrics() -> Iterator[Growth]:
    for kind, names in METRICS.items():
        for metric in names.split():
            yield _of_pair(
                metric, "compare", kind, 2000 if kind == "texts" else ROWS, metric=metric
            )


def readers() -> Iterator[Growth]:
    for name, (size, unit, at) in logs.READERS.items():
        yield Growth(name, size, unit, at)


def outputs() -> Iterator[Growth]:
    """Each is a comparison in 20 groups, of files that hold the models' answers."""
    options = {"by": "subject", "score": "correct", "ignore": "human"}
    for suffix in FORMAT_OF_SUFFIX:
        path = str(data.FOLDER / f"report{suffix}")
        gate = {"gate": "no-regression"} if suffix == ".xml" else {}
        yield _of_pair(suffix, "compare", "judged", output=path, **options, **gate)
    yield _of_pair("--flips", "compare", "judged", flips=str(data.FOLDER / "flips.csv"), **options)
