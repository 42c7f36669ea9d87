"""What is timed, against which alternative, and with what goal."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import data

BIN = Path(sys.executable).parent


class Case(NamedTuple):
    """`speedup` is the goal for the peer's time over ours, and `memory` for our memory over its."""

    name: str
    command: str
    files: list[str]
    options: dict[str, Any]
    peer: list[str] | None = None
    speedup: float | None = None
    memory: float | None = None

    @property
    def arguments(self) -> list[str]:
        flags = [part for name, value in self.options.items() for part in (f"--{name}", str(value))]
        return [str(BIN / "evalaudit"), self.command, *self.files, *flags]


def script(name: str, *files: str) -> list[str]:
    return [sys.executable, str(Path(__file__).with_name("peers.py")), name, *files]


def _compare(
    name: str,
    files: list[str],
    peer: str | None,
    speedup: float | None = 2,
    memory: float | None = None,
    **options: Any,
) -> Case:
    return Case(
        name,
        "compare",
        files,
        options,
        script(peer, *files) if peer else None,
        speedup if peer else None,
        memory,
    )


def _bleu(name: str, reference: str, *systems: str) -> Case:
    peer = [
        str(BIN / "sacrebleu"),
        reference,
        "-i",
        *systems,
        "-m",
        "bleu",
        "--paired-bs",
        "--paired-bs-n",
        "10000",
        "-f",
        "text",
    ]
    return Case(
        name, "compare", list(systems), {"answers": reference, "metric": "bleu"}, peer, 3, 0.25
    )


SCALAR_METRICS = {
    "binary": ("specificity", "f2"),
    "probabilities": ("sensitivity@90",),
    "classes": ("kappa",),
    "grades": ("qwk",),
    "class-scores": ("top-5",),
    "numbers": ("pearson", "spearman", "smape"),
    "draws": ("pass^3",),
    "rankings": ("recall@10",),
}
LISTED_METRICS = {
    "label-sets": ("micro-f1", "macro-recall"),
    "label-scores": ("macro-auc", "micro-auc"),
    "tags": ("span-f1",),
    "retrieved": ("recall@3",),
}


def _beside_macro_f1(metric: str, kind: str) -> Case:
    """The goal is to take at most twice the time of our own macro-F1, on as many rows."""
    peer = Case("", "compare", data.pair(10**5), {"metric": "macro-f1"}).arguments
    name = f"{metric} beside macro-F1, 100,000 rows"
    return Case(name, "compare", data.pair(10**5, kind), {"metric": metric}, peer, 0.5)


def goals() -> Iterator[Case]:
    small = data.long(2, 1000)
    errorbars = [str(BIN / "errorbars"), "compare", small, "--model-a", "m0", "--model-b", "m1"]
    yield Case("compare, 1,000 rows", "compare", [small], {}, errorbars, 1 / 2.5)
    yield Case("--help", "compare", ["--help"], {}, errorbars, 1 / 2.5)
    yield _compare("compare, 100,000 rows", data.pair(10**5), "accuracy", 3)
    yield _compare("compare, 1,000,000 rows", data.pair(10**6), "accuracy", 3, 1)
    yield _compare("macro-F1, 100,000 rows", data.pair(10**5), "macro_f1", 40, metric="macro-f1")
    yield _bleu("BLEU, 3 systems, 2,000 simulated segments", *data.translations(2000))
    if folder := os.environ.get("WMT22"):
        texts = [*Path(folder).glob("*.ref.A.fr"), *sorted(Path(folder).glob("*.hyp.*.fr"))]
        yield _bleu("BLEU, 3 systems, WMT22 German-French", *map(str, texts))
    clustered = data.pair(10**6, "clustered", groups=10**4)
    yield Case(
        "cluster-bootstrap, 1,000,000 rows, 10,000 clusters",
        "cluster-bootstrap",
        clustered,
        {},
        script("clusters", *clustered),
        2,
    )
    sweep = data.long(200, 10**4)
    yield Case(
        "sweep-correct, 200 x 10,000", "sweep-correct", [sweep], {}, script("sweep", sweep), 2
    )
    battles = data.battles(10**6, 100, 10**4)
    # arena-rank brings JAX, so it has an environment of its own, whose Python is named here.
    python = os.environ.get("ARENA_RANK_PYTHON")
    peer = [python, *script("arena", battles)[1:]] if python else None
    yield Case("rank, 1,000,000 battles, 100 models", "rank", [battles], {}, peer, 5)


def metrics() -> Iterator[Case]:
    for kind, names in (SCALAR_METRICS | LISTED_METRICS).items():
        for metric in names:
            yield _beside_macro_f1(metric, kind)


def shapes() -> Iterator[Case]:
    yield _compare("100,000 wide rows with 2 kB of text", data.pair(10**5, "wide"), "accuracy")
    yield _compare("1,000,000 real scores", data.pair(10**6, "scores"), "mean")
    yield _compare("1,000,000 rows of JSON Lines", data.pair(10**6, suffix="jsonl"), "accuracy")
    yield _compare("1,000,000 rows of Parquet", data.pair(10**6, suffix="parquet"), "accuracy")
    yield _compare(
        "--by 1,000 groups, 1,000,000 rows", data.pair(10**6, groups=1000), "groups", by="subject"
    )
    yield _compare(
        "macro-F1, 1,000 classes, 100,000 rows",
        data.pair(10**5, classes=1000),
        None,
        metric="macro-f1",
    )
    for metric in ("auc", "average-precision", "ece", "log-loss"):
        yield _compare(
            f"{metric}, 100,000 rows", data.pair(10**5, "probabilities"), None, metric=metric
        )
    for metric in ("cer", "rouge-l", "token-f1"):
        yield _compare(f"{metric}, 100,000 rows", data.pair(10**5, "texts"), None, metric=metric)
    yield _compare("50 models, 10,000 rows", [data.long(50, 10**4)], None)
    for rows in (10**3, 10**6):
        yield Case(f"summarize, {rows:,} rows", "summarize", data.pair(rows)[:1], {})
        yield Case(f"power from a pilot of {rows:,}", "power", data.pair(rows), {"delta": "1%"})
    yield Case("power from numbers", "power", [], {"accuracy": 0.8, "delta": "3%"})
    yield Case(
        "cluster-bootstrap, 1,000 rows",
        "cluster-bootstrap",
        data.pair(1000, "clustered", groups=50),
        {},
    )
    yield Case("sweep-correct, 10 x 1,000", "sweep-correct", [data.long(10, 1000)], {})
    for rows in (10**3, 10**5):
        test, train = data.audit(rows)
        yield Case(
            f"check, {rows:,} rows",
            "check",
            [test],
            {"train": train, "target": train, "time": "day"},
        )
    for suffix in ("txt", "jsonl"):
        yield Case(
            f"check, 1 GB corpus (.{suffix})",
            "check",
            data.audit(10**4)[:1],
            {"corpus": data.corpus(1000, suffix)},
        )


def tenfold() -> Iterator[Case]:
    yield _compare("compare, 10,000,000 rows", data.pair(10**7), None)
    yield _compare("macro-F1, 1,000,000 rows", data.pair(10**6), None, metric="macro-f1")
    reference, *systems = data.translations(20_000)
    yield _compare(
        "BLEU, 3 systems, 20,000 simulated segments",
        systems,
        None,
        answers=reference,
        metric="bleu",
    )
    yield Case(
        "cluster-bootstrap, 10,000,000 rows, 100,000 clusters",
        "cluster-bootstrap",
        data.pair(10**7, "clustered", groups=10**5),
        {},
    )
    yield Case("sweep-correct, 200 x 100,000", "sweep-correct", [data.long(200, 10**5)], {})


SECTIONS = {
    "Goals": goals,
    "Metrics beside macro-F1": metrics,
    "Other shapes and commands": shapes,
    "Ten times the size": tenfold,
}
