"""Margins, deltas and thresholds as users type them, in a metric's own units."""

from collections.abc import Collection, Mapping, Sequence

from evalaudit.errors import Doubt, InputError, first_few, quote, reading
from evalaudit.io.table import key, leaf
from evalaudit.metrics.base import Metric
from evalaudit.metrics.registry import find_metric
from evalaudit.settings.analysis import Gating, Margin
from evalaudit.settings.base import parse_number

# Tables print points, so from here up a bare number could be meant as points.
LARGEST_BARE = 0.1


def level(text: str, flag: str, metric: Metric) -> float:
    number = parse_number(text, flag)
    if not text.strip().endswith("%") or metric.runs_to_one:
        return number
    if metric.high == 100:
        return parse_number(text.strip().removesuffix("%"), flag)
    raise InputError(
        f"{flag} {text}: this {metric.name} is not a rate, so a percentage has no plain meaning. "
        "Give a number in the score's own units."
    )


def difference(text: str, flag: str, metric: Metric) -> float:
    number = level(text, flag, metric)
    if metric.runs_to_one and abs(number) >= LARGEST_BARE and "%" not in text:
        raise InputError(
            f"{flag} {text} could mean {number:g} points or {number * 100:g} points. Write "
            f"{number:g}% or {number / 100:g} for the first, and {number * 100:g}% for the second."
        )
    return number


def _named(name: str, metrics: Sequence[Metric]) -> str:
    """A metric may go by the name of its column or its function, if no other does."""
    if name in [metric.name for metric in metrics]:
        return name
    found = [m.name for m in metrics if m.grade and key(name) in (key(m.grade), leaf(m.grade))]
    if not found and (name := find_metric(name).name) == "accuracy":
        is_titled = all(metric.name != name for metric in metrics)
        found = [m.name for m in metrics if is_titled and m.column and m.is_rate]
    if len(found) > 1:
        raise InputError(f"{quote(name)} could be any of {first_few(found)}. Name one of them.")
    return found[0] if found else name


def _texts(given: Sequence[str], flag: str, metrics: Sequence[Metric]) -> dict[str | None, str]:
    """By the metric that each names, and under None the one that names none."""
    texts: dict[str | None, str] = {}
    for item in given:
        name, equals, text = item.rpartition("=")
        target = _named(name, metrics) if equals else None
        if target in texts:
            raise InputError(f"{flag} is given twice for one metric. Keep one.")
        if equals and target not in [metric.name for metric in metrics]:
            raise InputError(
                f"{flag} names {quote(name)}, which is not in use. Add --metric {name}."
            )
        texts[target] = text
    return texts


def for_each_metric(given: Sequence[str], flag: str, metrics: Sequence[Metric]) -> dict[str, str]:
    """From `M`, which serves metrics on one scale, and `METRIC=M`."""
    texts = _texts(given, flag, metrics)
    unnamed = [metric for metric in metrics if metric.name not in texts]
    if None in texts and len(unnamed) > 1 and not all(metric.runs_to_one for metric in unnamed):
        raise InputError(
            f"These metrics have different units. Give each its own, as in {flag} "
            f"{unnamed[0].name}={texts[None]}."
        )
    found = ((metric.name, texts.get(metric.name, texts.get(None))) for metric in metrics)
    return {name: text for name, text in found if text is not None}


def are_all_named(given: Sequence[str]) -> bool:
    """Whether the values of a flag are all of the form `METRIC=M`."""
    return bool(given) and all("=" in item for item in given)


def gate_note(covered: Collection[str], metrics: Sequence[Metric]) -> list[str]:
    """Say so where a gate leaves out some of the grades that are reported."""
    is_partial = 0 < len(covered) < len(metrics)
    return [f"the gate covers only {first_few(covered, len(covered))}"] if is_partial else []


def _with(texts: Mapping[str, str], metric: Metric, text: str) -> list[str]:
    """The values of a flag, with one metric's replaced."""
    changed = {**texts, metric.name: text}
    return [text] if len(changed) == 1 else [f"{name}={own}" for name, own in changed.items()]


def margins(given: Sequence[str], metrics: Sequence[Metric]) -> dict[str, float]:
    texts = for_each_metric(given, "--margin", metrics)
    found = {m.name: difference(texts[m.name], "--margin", m) for m in metrics if m.name in texts}
    if any(margin < 0 for margin in found.values()):
        raise InputError("--margin is a size, and cannot be negative. Leave out the minus sign.")
    for metric in metrics:
        _check_narrower_than_scale(found.get(metric.name, 0), texts, metric)
    return found


def all_margins(gating: Gating, metrics: Sequence[Metric]) -> dict[str, Margin]:
    """Each metric's own margin, absolute or relative, or else the one that names no metric."""
    absolute = _texts(gating.margin, "--margin", metrics)
    relative = _texts(gating.relative_margin, "--relative-margin", metrics)
    if absolute.keys() & relative.keys():
        raise InputError(
            "--margin and --relative-margin both apply to one metric. Give each metric one of "
            "them, as METRIC=M."
        )
    shares = {
        metric.name: Margin(_share(text), True)
        for metric in metrics
        if metric.name not in absolute and (text := relative.get(metric.name, relative.get(None)))
    }
    rest = [metric for metric in metrics if metric.name not in shares]
    _check_percentages(gating, absolute, rest)
    return shares | {name: Margin(size) for name, size in margins(gating.margin, rest).items()}


def _share(text: str) -> float:
    share = parse_number(text, "--relative-margin")
    if share < 0 or (share >= 1 and not text.strip().endswith("%")):
        raise InputError(
            f"--relative-margin takes a share of the baseline, as in 5%; not {quote(text)}."
        )
    return share


def _check_percentages(
    gating: Gating, texts: Mapping[str | None, str], metrics: Sequence[Metric]
) -> None:
    """A percentage of a cost, a time or an error may be relative or absolute."""
    each = {m.name: own.strip() for m in metrics if (own := texts.get(m.name, texts.get(None)))}
    for metric in metrics:
        text = each.get(metric.name, "")
        if not text.endswith("%") or metric.runs_to_one or metric.high == 100:
            continue
        others = [f"{name}={own}" for name, own in each.items() if name != metric.name]
        prefix = "" if len(metrics) == 1 and not gating.relative_margin else f"{metric.name}="
        share = parse_number(text, "--margin")
        readings = [
            reading(
                f"it is {text} of the baseline's {metric.name}",
                margin=others or None,
                relative_margin=[*gating.relative_margin, prefix + text],
            ),
            reading(
                f"it is {share:g} in the score's own units", margin=[*others, f"{prefix}{share:g}"]
            ),
        ]
        message = (
            f"--margin {text}: this {metric.name} is not a rate, so a percentage has no plain "
            "meaning."
        )
        raise Doubt(f"margin {metric.name}", message, readings, is_fault=True)


def _check_narrower_than_scale(margin: float, texts: Mapping[str, str], metric: Metric) -> None:
    """A margin as large as the scale of a grade would pass anything."""
    if metric.task.seen is None or not metric.takes_scale:
        return
    # Scores that lie close together show little of their scale, which starts at 1 or below.
    low, high = min(metric.task.seen[0], 1), metric.task.seen[1]
    if margin >= high - low > 0:
        share = _with(texts, metric, f"{margin / 100 * (high - low):.4g}")
        raise Doubt(
            "margin",
            f"--margin {texts[metric.name]} spans all the scores of this {metric.name}, which go "
            f"up to {high:g}, so any model would be within it. Give it in the score's own units, "
            "or give a wider scale with --range.",
            [reading(f"it is {margin:g}% of the scale from {low:g} to {high:g}", margin=share)],
        )


def bar(texts: Mapping[str, str], metric: Metric, estimate: float) -> float:
    """The value of --gate-at. One that is on another scale than the score would pass anything."""
    text = texts[metric.name]
    number = level(text, "--gate-at", metric)
    if "%" in text:
        return number
    if metric.runs_to_one and number >= 1 and metric.high > 1:
        choices = {"it is a percentage": f"{number:g}%", "it is a ratio": f"{number * 100:g}%"}
    elif metric.higher_is_better and 0 < number < 1 and 10 < estimate <= 100:
        choices = {"it is a share": f"{number * 100:g}"}
        if metric.high == 100:
            choices["it is in the score's own units"] = f"{number:g}%"
    elif metric.higher_is_better and (seen := metric.task.seen) and 0 < number < 1 <= seen[0]:
        choices = {f"it is a share of the top score, {seen[1]:g}": f"{number * seen[1]:.4g}"}
    else:
        return number
    raise Doubt(
        "bar",
        f"--gate-at {text} seems to be on another scale than this {metric.name}, which is "
        f"{estimate:.4g}.",
        [reading(meaning, gate_at=_with(texts, metric, own)) for meaning, own in choices.items()],
        is_fault=True,
    )


def need_direction(metric: Metric, purpose: str) -> None:
    if metric.higher_is_better is not None:
        return
    readings = [
        reading(f"{way} is better", **{f"{way}_is_better": True})
        if metric.column is None
        else reading(
            f"a {way} {quote(metric.column)} is better", direction=[f"{metric.column}={way}"]
        )
        for way in ("higher", "lower")
    ]
    subject = "the score's name" if metric.column is None else quote(metric.column)
    message = f"{purpose} must know which way is better, and {subject} does not say."
    raise Doubt(f"direction {metric.column}", message, readings, is_fault=True)
