"""What an Inspect log's header says of its scorers: directions, clusters and figures."""

import re
from collections.abc import Iterator
from typing import Any

from evalaudit.io.formats.records import Record

# A scorer that is used twice has a number after its name. The grade `C` is no evidence in
# itself, since safety scorers give it to an attack that worked.
_CORRECTNESS = re.compile(
    r"(match|includes|pattern|answer|choice|exact|f1|math|model_graded_(fact|qa))\d*"
)
# With these options, a model grader's `C` means whatever the task's author says.
_REDEFINING = ("instructions", "grade_pattern")
_LOG_LIKELIHOOD = re.compile(r"(target_)?perplexity\d*")


def _results(log: Record) -> list[Record]:
    return list((log.get("results") or {}).get("scores") or [])


def grades_correctness(log: Record, score: str) -> bool:
    if (match := _CORRECTNESS.fullmatch(score)) is None:
        return False
    settings = [s.get("options") for s in log["eval"].get("scorers") or [] if s["name"] == match[1]]
    settings += [s.get("params") for s in _results(log) if s.get("name") == score]
    return not any(own and own.get(option) for own in settings for option in _REDEFINING)


def is_log_likelihood(log: Record, score: str) -> bool:
    """Whether a built-in scorer logged a loss, from which a metric then makes a perplexity."""
    entries = [entry for entry in _results(log) if entry.get("name") == score]
    metrics = [name for entry in entries for name in entry.get("metrics") or {}]
    return bool(_LOG_LIKELIHOOD.fullmatch(score)) and not {"mean", "accuracy"} & set(metrics)


def declared_clusters(log: Record) -> list[str]:
    """The metadata keys that `stderr(cluster=...)` and its like name."""

    def within(part: Any) -> Iterator[str]:
        if isinstance(part, dict):
            for options in (part.get("options"), part.get("params")):
                if isinstance(options, dict) and isinstance(options.get("cluster"), str):
                    yield options["cluster"]
            part = list(part.values())
        for inner in part if isinstance(part, list) else ():
            yield from within(inner)

    spec = log["eval"]
    scorers = [*(spec.get("scorers") or []), *_results(log)]
    return list(dict.fromkeys(within([spec.get("metrics"), *(s.get("metrics") for s in scorers)])))


def reported_mean(log: Record, score: str, reducer: str) -> float | None:
    for entry in _results(log):
        names = (entry.get("name"), f"{entry.get('scorer')}.{entry.get('name')}")
        if score in names and entry.get("reducer") == reducer:
            for metric in ("accuracy", "mean"):
                value = (entry.get("metrics") or {}).get(metric, {}).get("value")
                if isinstance(value, int | float):
                    return float(value)
    return None
