"""The plain sentences that state a result."""

from collections.abc import Iterable, Iterator, Sequence

from evalaudit.errors import counted, quote
from evalaudit.results.types import Comparison, Gap, Model, Verdict
from evalaudit.results.units import Units, about, p_text, percent

MOST_SENTENCES = 4
MOST_NAMES = 30


def listed(names: Iterable[str], most: int = MOST_NAMES) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (
        f" and {len(names) - most:,} more" if len(names) > most else ""
    )


def of_model(model: Model, units: Units, confidence: float) -> str:
    if model.estimate is None:
        return f"{model.name} has no {model.metric} on this data."
    digits = units.digits(model.estimate, model.low, model.high)
    start = f"{model.name} has {model.metric} {units.score(model.estimate, digits)}"
    if model.low is None or model.high is None:
        return f"{start}, and the data is too little to bound it."
    return (
        f"{start}; the true value lies between {units.score(model.low, digits)} and "
        f"{units.score(model.high, digits)}, with {percent(confidence)} confidence."
    )


def of_comparison(pair: Comparison, units: Units, confidence: float) -> str:
    candidate, baseline, low, high = pair.candidate, pair.baseline, pair.low, pair.high
    if pair.estimate is None:
        return f"{candidate} and {baseline} cannot be compared: {pair.metric} is undefined here."
    digits = units.digits(pair.estimate, low, high)
    size = units.amount(abs(pair.estimate), digits)
    p = f"p {'' if p_text(pair.p_value).startswith('<') else '= '}{p_text(pair.p_value)}"
    evidence = f"({percent(confidence)} interval {units.interval(low, high, digits, True)}, {p})"
    if pair.verdict == "equivalent":
        assert low is not None and high is not None
        margin = units.amount(pair.margin)
        if pair.relative_margin is not None:
            margin = f"{percent(pair.relative_margin)} of {baseline}'s"
        inside = f"inside the margin of {margin} {evidence}"
        if low > 0 or high < 0:
            way = direction_word(pair.estimate, units)
            return (
                f"{candidate} is {way} than {baseline} in {pair.metric} by {size}: real, but too "
                f"small to matter, {inside}."
            )
        return (
            f"{candidate} and {baseline} are equivalent in {pair.metric}: any difference is "
            f"{inside}."
        )
    if pair.verdict != "inconclusive":
        return (
            f"{candidate} is {pair.verdict} than {baseline} in {pair.metric} by {size} {evidence}."
        )
    if low is None or high is None:
        return (
            f"Inconclusive: {candidate} and {baseline} differ in {pair.metric} by {size}, and this "
            "data cannot bound that."
        )

    def end(bound: float) -> str:
        return f"{units.amount(abs(bound), digits)} {direction_word(bound, units)}"

    needed = ""
    if pair.examples_needed:
        goal = (
            "settle a difference of the size seen"
            if pair.estimate
            else "settle it"
            if pair.margin
            else "halve that range"
        )
        needed = f" It would take {about(pair.examples_needed)} examples to {goal}."
    return (
        f"Inconclusive: in {pair.metric}, {candidate} could be anything from {end(low)} to "
        f"{end(high)} than {baseline} ({p}).{needed}"
    )


def direction_word(difference: float, units: Units) -> Verdict:
    if units.higher_is_better is None:
        return "higher" if difference > 0 else "lower"
    return "better" if difference * units.sign > 0 else "worse"


def baseline_of(pairs: Sequence[Comparison]) -> str:
    baselines = {str(pair.baseline) for pair in pairs}
    return baselines.pop() if len(baselines) == 1 else "their namesakes"


def of_comparisons(pairs: Sequence[Comparison], units: Units, confidence: float) -> list[str]:
    """A sentence each for a few; for many, one for each verdict."""
    if len(pairs) <= MOST_SENTENCES:
        return [of_comparison(pair, units, confidence) for pair in pairs]
    sentences = []
    for verdict in dict.fromkeys(pair.verdict for pair in pairs):
        names = [pair.candidate for pair in pairs if pair.verdict == verdict]
        link = {"inconclusive": "against", "equivalent": "to"}.get(verdict, "than")
        sentences.append(
            f"{verdict.capitalize()} {link} {baseline_of(pairs)} in {units.name}: {listed(names)}."
        )
    return sentences


def of_flaky(pairs: Sequence[Comparison]) -> Iterator[str]:
    for pair in [pair for pair in pairs if pair.flaky is not None][:MOST_SENTENCES]:
        assert pair.newly_broken is not None and pair.flaky is not None
        yield (
            f"In {pair.metric}, {pair.candidate} has newly broken "
            f"{counted(pair.newly_broken, 'example')} that {pair.baseline} always passed. "
            f"{pair.baseline} itself both passes and fails {counted(pair.flaky, 'flaky example')}."
        )


def of_gaps(gaps: Sequence[Gap], metrics: Iterable[Units], confidence: float) -> list[str]:
    """A sentence for each model and metric; for many, one that names those with a gap."""
    units, found = {own.name: own for own in metrics}, dict[tuple[str, str], list[Gap]]()
    for gap in gaps:
        found.setdefault((gap.name, gap.metric), []).append(gap)
    if len(found) <= MOST_SENTENCES:
        return [_of_gap(own, units[own[0].metric], confidence) for own in found.values()]
    shown = [f"{name}'s {metric}" for (name, metric), own in found.items() if own[0].is_shown]
    where = f"A gap by {gaps[0].by} shows in {listed(shown)}"
    where = where if shown else f"No gap by {gaps[0].by} shows"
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
        f"{units.interval(gap.low, gap.high, digits, True)}{adjusted})"
    )
    if gap.is_shown:
        return f"{gap.name}'s {gap.metric} differs by {gap.by}: it is {figures}."
    subject = f"{gap.name}'s {gap.metric}"
    return f"No gap by {gap.by} shows in {subject}, but one may exist: it is {figures}."


def of_scope(models: Sequence[Model], pairs: Sequence[Comparison], is_trained: bool) -> str:
    """`is_trained` is whether the input is models' predictions, and not any system's grades."""
    count = len({model.name for model in models})
    if any(model.across_folds for model in models):
        return "This is about the methods, as far as cross-validation can tell."
    if any(model.runs for model in models):
        stuck = any(p.verdict == "inconclusive" and not p.examples_needed for p in pairs)
        advice = " To settle it, add runs." if stuck else ""
        return f"This is about the methods: it allows for the luck of training.{advice}"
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
        return [f"intervals and p-values are adjusted for {count} ({adjusted[0].adjustment})"]
    return [
        f"p-values are adjusted for {count} ({adjusted[0].adjustment}); intervals are unadjusted"
    ]
