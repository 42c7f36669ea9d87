"""Work that has a goal: most of it against what a user could run in evalaudit's place."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import data
from benchmarks.timing import BIN, Cost, Work, api_seconds, measure, work

MOST_RUNS, ENOUGH_SECONDS = 5, 5
HEADER = "| Work | Command, s | API, s | MB | Peer, s | Peer, MB | Speed-up | Goal |"
ALIGNMENT = "|:--|--:|--:|--:|--:|--:|--:|:--|"


class Goal(NamedTuple):
    """`time` and `memory` are the most that we may take, as multiples of what the peer takes.

    Without a peer, `seconds` is the most.
    """

    name: str
    work: Work
    peer: list[str] | None = None
    time: float | None = None
    memory: float | None = None
    seconds: float | None = None

    def cells(self) -> list[str]:
        commands = [self.work.arguments, *filter(None, [self.peer])]
        own, *peer = measure(commands, MOST_RUNS, ENOUGH_SECONDS)
        api = "" if "--help" in self.work.files else f"{api_seconds(self.work)[0]:.3f}"
        cells = [self.name, f"{own.seconds:.2f}", api, f"{own.megabytes:,.0f}"]
        if peer:
            return cells + self._against(own, *peer)
        if self.seconds is None:
            return [*cells, "", "", "", "The peer was not run"]
        return [*cells, "", "", "", _verdict(f"Under {self.seconds} s", own.seconds < self.seconds)]

    def _against(self, own: Cost, peer: Cost) -> list[str]:
        goal = f"{1 / self.time:g}x as fast" if self.time < 1 else f"{self.time:g}x its time"
        is_met = own.seconds <= self.time * peer.seconds
        if self.memory:
            goal += f", {self.memory:g}x its memory"
            is_met &= own.megabytes <= self.memory * peer.megabytes
        return [
            f"{peer.seconds:.2f}",
            f"{peer.megabytes:,.0f}",
            f"{peer.seconds / own.seconds:.2f}x",
            _verdict(goal, is_met),
        ]


def _verdict(goal: str, is_met: bool) -> str:
    return f"{goal}: {'met' if is_met else '**missed**'}"


def _script(name: str, *arguments: str, python: str = sys.executable) -> list[str]:
    return [python, str(Path(__file__).with_name(name)), *arguments]


def _against_script(
    name: str, own: Work, peer: str, speedup: float = 2, memory: float | None = None
) -> Goal:
    return Goal(name, own, _script("peers.py", peer, *own.files), 1 / speedup, memory)


def _bleu(name: str, reference: str, *systems: str) -> Goal:
    peer = [str(BIN / "sacrebleu"), reference, "-i", *systems]
    peer += ["-m", "bleu", "--paired-bs", "--paired-bs-n", "10000", "-f", "text"]
    return Goal(
        name, work("compare", *systems, answers=reference, metric="bleu"), peer, 1 / 3, 0.25
    )


def against_peers() -> Iterator[Goal]:
    small = data.long(2, 1000)
    errorbars = [str(BIN / "errorbars"), "compare", small, "--model-a", "m0", "--model-b", "m1"]
    yield Goal("compare, 1,000 rows", work("compare", small), errorbars, 2.5)
    yield Goal("--help", work("compare", "--help"), errorbars, 2.5)
    for rows, memory in ((10**5, None), (10**6, 1)):
        own = work("compare", *data.pair(rows))
        yield _against_script(f"compare, {rows:,} rows", own, "accuracy", 3, memory)
    for rows, memory in ((10**6, None), (10**7, 1.5)):
        own = work("compare", *data.pair(rows))
        query = _script("bare_query.py", *own.files)
        yield Goal(f"compare, {rows:,} rows, against DuckDB", own, query, 1.5, memory)
    for name, files, peer in (
        ("100,000 wide rows with 2 kB of text", data.pair(10**5, "wide"), "accuracy"),
        ("1,000,000 real scores", data.pair(10**6, "scores"), "mean"),
        ("1,000,000 rows of JSON Lines", data.pair(10**6, suffix="jsonl"), "accuracy"),
        ("1,000,000 rows of Parquet", data.pair(10**6, suffix="parquet"), "accuracy"),
    ):
        yield _against_script(name, work("compare", *files), peer)
    own = work("compare", *data.pair(10**6, groups=1000), by="subject")
    yield _against_script("--by 1,000 groups, 1,000,000 rows", own, "groups")
    own = work("compare", *data.pair(10**5), metric="macro-f1")
    yield _against_script("macro-F1, 100,000 rows", own, "macro_f1", 40)
    yield _bleu("BLEU, 3 systems, 2,000 simulated segments", *data.translations(2000))
    if folder := os.environ.get("WMT22"):
        texts = [*Path(folder).glob("*.ref.A.fr"), *sorted(Path(folder).glob("*.hyp.*.fr"))]
        yield _bleu("BLEU, 3 systems, WMT22 German-French", *map(str, texts))
    own = work("cluster-bootstrap", *data.pair(10**6, "clustered", groups=10**4))
    yield _against_script("cluster-bootstrap, 1,000,000 rows, 10,000 clusters", own, "clusters")
    own = work("sweep-correct", data.long(200, 10**4))
    yield _against_script("sweep-correct, 200 x 10,000", own, "sweep")
    battles = data.battles(10**6, 100, 10**4)
    # arena-rank brings JAX, so it has an environment of its own, whose Python is named here.
    python = os.environ.get("ARENA_RANK_PYTHON")
    arena = _script("peers.py", "arena", battles, python=python) if python else None
    yield Goal("rank, 1,000,000 battles, 100 models", work("rank", battles), arena, 1 / 5)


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


def against_ourselves() -> Iterator[Goal]:
    for metric, kind in (("auc", "probabilities"), ("median", "scores")):
        for clusters in (100, 2000):
            files = data.pair(10**4, kind, groups=clusters)
            options = {"metric": metric, "cluster": "subject"}
            name = f"cluster-bootstrap beside compare: {metric}, 10,000 rows, {clusters:,} clusters"
            peer = work("compare", *files, **options).arguments
            yield Goal(name, work("cluster-bootstrap", *files, **options), peer, 4)
    name = "A workbook of 20 rows, with a stray cell at CV900000"
    yield Goal(name, work("summarize", data.stray_workbook()), seconds=1)
    macro_f1 = work("compare", *data.pair(10**5), metric="macro-f1").arguments
    for kind, metrics in (SCALAR_METRICS | LISTED_METRICS).items():
        for metric in metrics:
            own = work("compare", *data.pair(10**5, kind), metric=metric)
            yield Goal(f"{metric} beside macro-F1, 100,000 rows", own, macro_f1, 2)
