"""Margins, deltas and thresholds as users type them, in a metric's own units."""

from collections.abc import Sequence

from evalaudit.errors import InputError, quote
from evalaudit.metrics.base import Metric
from evalaudit.metrics.registry import find_metric
from evalaudit.options import parse_number

# Tables print points, so from here up a bare number could be meant as points.
LARGEST_BARE = 0.1


def _runs_to_one(metric: Metric) -> bool:
    return metric.is_rate or metric.high == 1


def level(text: str, flag: str, metric: Metric) -> float:
    number = parse_number(text, flag)
    if not text.strip().endswith("%") or _runs_to_one(metric):
        return number
    if metric.high == 100:
        return parse_number(text.strip().removesuffix("%"), flag)
    raise InputError(
        f"{flag} {text}: this {metric.name} is not a rate, so a percentage has no plain meaning. "
        "Give a number in the score's own units."
    )


def difference(text: str, flag: str, metric: Metric) -> float:
    number = level(text, flag, metric)
    if _runs_to_one(metric) and abs(number) >= LARGEST_BARE and "%" not in text:
        raise InputError(
            f"{flag} {text} could mean {number:g} points or {number * 100:g} points. Write "
            f"{number:g}% or {number / 100:g} for the first, and {number * 100:g}% for the second."
        )
    return number


def for_each_metric(given: Sequence[str], flag: str, metrics: Sequence[Metric]) -> dict[str, str]:
    """From `M`, which serves metrics on one scale, and `METRIC=M`."""
    texts: dict[str | None, str] = {}
    for item in given:
        name, equals, text = item.rpartition("=")
        target = find_metric(name).name if equals else None
        if target in texts:
            raise InputError(f"{flag} is given twice for one metric. Keep one.")
        if equals and target not in [metric.name for metric in metrics]:
            raise InputError(
                f"{flag} names {quote(name)}, which is not in use. Add --metric {name}."
            )
        texts[target] = text
    unnamed = [metric for metric in metrics if metric.name not in texts]
    if None in texts and len(unnamed) > 1 and not all(map(_runs_to_one, unnamed)):
        raise InputError(
            f"These metrics have different units. Give each its own, as in {flag} "
            f"{unnamed[0].name}={texts[None]}."
        )
    found = ((metric.name, texts.get(metric.name, texts.get(None))) for metric in metrics)
    return {name: text for name, text in found if text is not None}


def margins(given: Sequence[str], metrics: Sequence[Metric]) -> dict[str, float]:
    texts = for_each_metric(given, "--margin", metrics)
    found = {m.name: difference(texts[m.name], "--margin", m) for m in metrics if m.name in texts}
    if any(margin < 0 for margin in found.values()):
        raise InputError("--margin is a size, and cannot be negative. Leave out the minus sign.")
    return found


def need_direction(metric: Metric, purpose: str) -> None:
    if metric.higher_is_better is None:
        raise InputError(
            f"{purpose} must know which way is better, and the score column's name does not say. "
            "Use --higher-is-better or --lower-is-better."
        )
