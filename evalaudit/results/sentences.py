"""The plain sentences that state a result."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from evalaudit.errors import counted, quote
from evalaudit.results.overall_sentences import MOST_IN_A_VERDICT, joined, overall_verdict, some_of
from evalaudit.results.types import Comparison, Gap, Group, Model, Verdict
from evalaudit.results.units import Units, about, by_name, p_stated, p_text, percent

MOST_SENTENCES = 4
MOST_NAMES = 30


def listed(names: Iterable[str], most: int = MOST_NAMES) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (
        f" and {len(names) - most:,} more" if len(names) > most else ""
    )


def of_model(model: Model, units: Units, confidence: float) -> str:
    if model.estimate is None:
        return f"{model.name}'s {units.title} is undefined on this data."
    return f"{model.name} has {units.title} {_score(model, units, confidence)}."


def _score(model: Model, units: Units, confidence: float) -> str:
    digits = units.digits(model.estimate, model.low, model.high)
    doubt = "this data gives no interval"
    if model.low is not None or model.high is not None:
        ends = units.range_in_words(model.low, model.high, digits)
        doubt = f"{percent(confidence)} interval {ends}"
    return f"{units.score(model.estimate, digits)} ({doubt})"


def of_models(models: Sequence[Model], metrics: Iterable[Units], confidence: float) -> list[str]:
    """A sentence that sums up the scores, however many there are."""
    units = by_name(metrics)
    scored = [model for model in models if model.estimate is not None]
    if len(models) == 1:
        return [of_model(models[0], units[models[0].metric], confidence)]
    if not scored:
        return ["No score is defined on this data."]
    if len({model.name for model in models}) == 1:
        parts = [
            f"{units[model.metric].title} {_score(model, units[model.metric], confidence)}"
            for model in scored[:MOST_IN_A_VERDICT]
        ]
        verdict, rest = f"{scored[0].name} has {joined(parts)}.", len(models) - len(parts)
        return [verdict + _in_the_table(rest)]
    first = [model for model in scored if model.metric == scored[0].metric]
    verdict = _of_spread(first, units[first[0].metric], confidence)
    return [verdict + _in_the_table(len({model.metric for model in models}) - 1)]


def _in_the_table(metrics: int) -> str:
    return f" The report has {counted(metrics, 'more metric')}." if metrics else ""


def _of_spread(models: Sequence[Model], units: Units, confidence: float) -> str:
    """It calls no model the best, since that takes a comparison."""
    top, *others = sorted(models, key=lambda model: -(model.estimate or 0) * units.sign)
    if not others:
        return of_model(top, units, confidence)
    first, last = (_score(model, units, confidence) for model in (top, others[-1]))
    if len(others) == 1:
        return f"{top.name} has {units.title} {first}, and {others[0].name} has {last}."
    return (
        f"Across {len(models):,} models, {units.title} runs from {first} for {top.name} to {last} "
        f"for {others[-1].name}."
    )


def of_comparison(
    pair: Comparison, units: Units, confidence: float, period: int | None = None
) -> str:
    candidate, baseline, low, high = pair.candidate, pair.baseline, pair.low, pair.high
    if pair.estimate is None:
        return f"{candidate} and {baseline} cannot be compared: {units.title} is undefined here."
    if pair.verdict == "inconclusive":
        return _of_open_comparison(pair, units, period)
    if pair.verdict != "equivalent":
        return f"{_of_difference(pair, pair.verdict, units, confidence)}."
    assert low is not None and high is not None
    margin = units.amount(pair.margin)
    if pair.relative_margin is not None:
        margin = f"{percent(pair.relative_margin)} of {baseline}'s score"
    if low > 0 or high < 0:
        way = direction_word(low, units)
        return (
            f"{_of_difference(pair, way, units, confidence)}: real, but too small to matter, "
            f"since it is inside the margin of {margin}."
        )
    ends = units.interval(low, high, units.digits(pair.estimate, low, high), True, _margins(pair))
    return (
        f"{candidate} and {baseline} are equivalent in {units.title}: any difference is inside "
        f"the margin of {margin} ({percent(confidence)} interval {ends}{_p(pair, ', {}')})."
    )


def _margins(pair: Comparison) -> list[float]:
    return [] if pair.margin is None else [-pair.margin, pair.margin]


def _p(pair: Comparison, form: str) -> str:
    return "" if pair.p_value is None else form.format(p_stated(p_text(pair.p_value)))


def _of_difference(pair: Comparison, way: Verdict, units: Units, confidence: float) -> str:
    """The size and its interval are both measured in the direction that `way` names."""
    size, low, high = pair.estimate or 0.0, pair.low, pair.high
    if way != direction_word(1, units):
        size, low, high = -size, high and -high, low and -low
    digits, bars = units.digits(size, low, high), [0.0, *_margins(pair)]
    ends = units.range_in_words(low, high, digits, bars=bars)
    amount = units.amount(size, units.digits_beside(size, digits, bars))
    return (
        f"{pair.candidate} is {way} than {pair.baseline} in {units.title} by {amount} "
        f"({percent(confidence)} interval {ends}{_p(pair, ', {}')})"
    )


def _of_open_comparison(pair: Comparison, units: Units, period: int | None) -> str:
    assert pair.estimate is not None
    baseline, low, high = f"{pair.baseline}'s", pair.low, pair.high
    digits = units.digits(pair.estimate, low, high)

    def change(size: float) -> str:
        amount = units.amount(abs(size), units.digits_beside(size, digits, [0.0]))
        return f"{amount} {direction_word(size, units)}"

    # A column such as "resolved" is no noun.
    needs_noun = units.is_rate and units.title.endswith(("ed", "correct"))
    start = f"Inconclusive: {pair.candidate}'s {units.title}{' rate' * needs_noun}"
    seen = f"is {change(pair.estimate)} than" if pair.estimate else "is the same as"
    if low is None or high is None:
        return (
            f"{start} {seen} {baseline} here, but this data cannot show how much of that is luck."
        )
    finding = f"{seen} {baseline} here, but that could be luck"
    # A test that is exact or adjusted may be undecided where the plain interval is not.
    if low < 0 < high:
        worst, best = (low, high)[:: units.sign]
        finding = f"could be anything from {change(worst)} to {change(best)} than {baseline}"
    elif not pair.estimate:
        finding = f"{seen} {baseline} here, but they may still differ"
    needed = ""
    if pair.examples_needed:
        goal = (
            "settle a difference of the size seen"
            if pair.estimate
            else "settle it"
            if pair.margin
            else "halve that range"
        )
        needed = f" {of_examples_needed(pair.examples_needed, period, goal)}"
    return f"{start} {finding}{_p(pair, ' ({})')}.{needed}"


def of_examples_needed(count: int, period: int | None, goal: str) -> str:
    """`period` is how many examples there are now, if they are in time order."""
    longer = ""
    if period:
        times = float(f"{count / period:.2g}")
        longer = f", from a period about {times:,.{int(times < 10)}f} times as long,"
    return f"It would take {about(count)} examples in all{longer} to {goal}."


def direction_word(difference: float, units: Units) -> Verdict:
    if units.higher_is_better is None:
        return "higher" if difference > 0 else "lower"
    return "better" if difference * units.sign > 0 else "worse"


def baseline_of(pairs: Sequence[Comparison]) -> str:
    baselines = {str(pair.baseline) for pair in pairs}
    return baselines.pop() if len(baselines) == 1 else "their namesakes"


def of_metrics(
    pairs: Sequence[Comparison],
    metrics: Iterable[Units],
    confidence: float,
    groups: Sequence[Group] = (),
    periods: Mapping[str, int | None] | None = None,
) -> list[str]:
    """One sentence that sums up all the comparisons, and then at most a few that give figures.

    For examples in time order, `periods` says how many each metric has.
    """
    units, periods, detailed = by_name(metrics), periods or {}, list(pairs)
    if len(pairs) > MOST_SENTENCES:
        is_one_candidate = len({pair.candidate for pair in pairs}) == 1
        shown = [pair for pair in pairs if pair.verdict in ("worse", "better")]
        detailed = shown if is_one_candidate and len(shown) <= MOST_SENTENCES else []
    found = [overall_verdict(pairs, units, baseline_of(pairs))] if len(pairs) > 1 else []
    found += [
        of_comparison(p, units[p.metric], confidence, periods.get(p.metric)) for p in detailed
    ]
    if not (found and any(group.comparisons for group in groups)):
        return found
    verdict, *others = (_as_overall(text, pairs) for text in found)
    return [verdict + _of_worse_groups(pairs, groups, units), *others]


def _as_overall(text: str, pairs: Sequence[Comparison]) -> str:
    if text.startswith("Inconclusive:"):
        return text.replace(":", " overall:", 1)
    starts_with_name = any(text.startswith(f"{pair.candidate} ") for pair in pairs)
    return f"Overall, {text if starts_with_name else text[0].lower() + text[1:]}"


def _of_worse_groups(
    pairs: Sequence[Comparison], groups: Sequence[Group], units: Mapping[str, Units]
) -> str:
    """It names the clearest loss that the overall verdicts would hide, or else the clearest."""
    known = {(pair.candidate, pair.metric) for pair in pairs if pair.verdict == "worse"}
    losses = [(p, own) for own in groups for p in own.comparisons if p.verdict == "worse"]
    found: dict[tuple[str, str], list[str]] = {}
    for pair, group in sorted(losses, key=lambda loss: loss[0].p_value or 0):
        found.setdefault((pair.candidate, pair.metric), []).append(quote(group.value))
    if not found:
        return ""
    name, metric = first = min(found, key=known.__contains__)
    start = f"{name} is also worse" if first in known else f"But {name} is worse"
    named, measure = found[first][:MOST_IN_A_VERDICT], f" in {units[metric].title}"
    rest = len(losses) - len(named)
    more = f", and the report has {counted(rest, 'more such result')}" if rest else ""
    return (
        f" {start}{measure * (len(units) > 1)} where {groups[0].by} is {joined(named, 'or')}{more}."
    )


def of_flaky(pairs: Sequence[Comparison]) -> Iterator[str]:
    has_several = len({pair.metric for pair in pairs}) > 1
    for pair in [pair for pair in pairs if pair.flaky is not None][:MOST_SENTENCES]:
        assert pair.newly_broken is not None and pair.flaky is not None
        flaky = (
            f" {pair.baseline} itself is flaky on {counted(pair.flaky, 'example')}, passing in "
            "some draws and failing in others."
        )
        yield (
            f"{pair.candidate}{f' ({pair.metric})' * has_several} has newly broken "
            f"{counted(pair.newly_broken, 'example')} that {pair.baseline} always passed."
            + (flaky if pair.flaky else "")
        )


def of_gaps(gaps: Sequence[Gap], metrics: Iterable[Units], confidence: float) -> list[str]:
    """A sentence for each model and metric; for many, one that names those with a gap."""
    units, found = by_name(metrics), dict[tuple[str, str], list[Gap]]()
    for gap in gaps:
        found.setdefault((gap.name, gap.metric), []).append(gap)
    if len(found) <= MOST_SENTENCES:
        return [_of_gap(own, units[own[0].metric], confidence) for own in found.values()]
    shown = [f"{name}'s {units[m].title}" for (name, m), own in found.items() if own[0].is_shown]
    where = f"No score is shown to differ by {gaps[0].by}"
    if shown:
        verb = "differs" if len(shown) == 1 else "differ"
        where = f"{len(shown):,} of {len(found):,} scores {verb} by {gaps[0].by}{some_of(shown)}"
    return [f"{where}. The JSON has each gap with its interval."]


def _of_gap(gaps: Sequence[Gap], units: Units, confidence: float) -> str:
    """The clearest gap if one shows, and otherwise the one that could be largest."""
    gap = gaps[0]
    if not gap.is_shown:
        gap = max(gaps, key=lambda own: (own.high is None, own.high or 0))
    digits = units.digits(gap.estimate, gap.low, gap.high)
    adjusted = f", adjusted for {gap.pairs:,} pairs" if gap.pairs > 1 else ""
    figures = (
        f"{units.amount(gap.estimate, digits)} higher for {quote(gap.higher)} than for "
        f"{quote(gap.lower)} ({percent(confidence)} interval "
        f"{units.range_in_words(gap.low, gap.high, digits, True)}{adjusted})"
    )
    subject = f"{gap.name}'s {units.title}"
    if gap.is_shown:
        return f"{subject} differs by {gap.by}: it is {figures}."
    return f"{subject} is not shown to differ by {gap.by}, though it may: here it is {figures}."


def of_scope(models: Sequence[Model], pairs: Sequence[Comparison], is_trained: bool) -> str:
    """`is_trained` is whether the input is models' predictions, and not any system's grades."""
    count = len({model.name for model in models})
    if any(model.across_folds for model in models):
        return "This is about the methods, as far as cross-validation can tell."
    if any(model.runs for model in models):
        stuck = any(p.verdict == "inconclusive" and not p.examples_needed for p in pairs)
        advice = " To settle it, add runs." if stuck else ""
        return f"This is about the methods, and allows for the luck of each training run.{advice}"
    which = "two" if count == 2 else count
    if any(model.draws for model in models):
        return f"This is about these {which} systems, and allows for the luck of each draw."
    if not is_trained:
        return f"This is about these {which} systems, on examples like these."
    return f"This is about these {which} trained models, one run each; retraining could shift it."


def of_adjustment(pairs: Sequence[Comparison], what: str) -> list[str]:
    adjusted = [pair for pair in pairs if pair.adjustment]
    if not adjusted:
        return []
    count = counted(sum(pair.metric == adjusted[0].metric for pair in adjusted), what)
    if adjusted[0].interval_adjusted:
        return [f"intervals and p-values are adjusted for {count}"]
    return [f"p-values are adjusted for {count}; intervals are unadjusted"]
