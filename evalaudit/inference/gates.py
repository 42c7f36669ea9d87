"""Whether a result passes a gate, and why."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evalaudit.errors import flag
from evalaudit.inference.comparisons import Matches, compare_pairs, family_of, pairs_of
from evalaudit.inference.study import Study
from evalaudit.results.types import Comparison, Figure, Gate, GateRule, Group, Outcome
from evalaudit.results.units import Units, about
from evalaudit.stats.multiplicity import Family


class Trial(NamedTuple):
    """One figure held against one bar, in the figure's own units.

    `worst_case` is the same figure with missing examples scored against the candidate.
    """

    subject: str
    figure: Figure
    units: Units
    bar: float
    worst_case: Figure | None
    has_gaps: bool
    examples_needed: int | None
    unchanged: bool
    floor_remark: str | None
    blind_spot: str | None


def trials(
    study: Study, place: int, matches: Matches, figures: Sequence[Figure], bar: float
) -> Iterator[Trial]:
    """One metric's figures against a bar: the comparisons of `matches`, or else every model."""
    evidence, worst = study.evidence[place], study.worst_case(place, {b for _, b in matches})
    subjects: Sequence[tuple[int, int | None]] = matches or [(m, None) for m in range(len(figures))]
    family = family_of(evidence, matches) if matches else Family(1)
    worst_cases: Sequence[Figure | None] = [None] * len(figures)
    if worst is not None:
        worst_cases = (
            compare_pairs(pairs_of(worst, matches), family, None) if matches else worst.models()
        )
    for (model, baseline), figure, worst_case in zip(subjects, figures, worst_cases, strict=True):
        needed, z = None, family.critical(evidence.alpha)
        if is_open(figure, evidence.units, bar):
            needed = evidence.examples_to_settle(model, baseline, bar, z)
        is_same = (
            baseline is not None and not study.is_partial and evidence.is_unchanged(model, baseline)
        )
        yield Trial(
            evidence.names[model],
            figure,
            evidence.units,
            bar,
            worst_case,
            study.is_partial,
            needed,
            is_same,
            evidence.floor_remark(model, baseline, bar, z),
            evidence.blind_spot(model, baseline),
        )


def oriented(figure: Figure, units: Units) -> tuple[float, float]:
    """The interval as if higher were better."""
    low = -math.inf if figure.low is None else figure.low
    high = math.inf if figure.high is None else figure.high
    return (low, high) if units.sign > 0 else (-high, -low)


def outcome_of(figure: Figure, units: Units, bar: float) -> Outcome:
    low, high = oriented(figure, units)
    return (
        "pass" if low > bar * units.sign else "fail" if high < bar * units.sign else "inconclusive"
    )


def is_open(figure: Figure, units: Units, bar: float) -> bool:
    """Whether more examples could decide it, if the estimate is the truth."""
    return outcome_of(figure, units, bar) == "inconclusive" and figure.estimate != bar


class _Judgment(NamedTuple):
    outcome: Outcome
    reason: str
    excusable: bool = True
    smallest_margin: float | None = None


def _judge(trial: Trial) -> _Judgment:
    figure, units = trial.figure, trial.units
    outcome, is_pair = outcome_of(figure, units, trial.bar), isinstance(figure, Comparison)
    subject = f"{trial.subject} ({figure.metric})"
    bar = units.amount(trial.bar, signed=True) if is_pair else units.score(trial.bar)
    span = units.interval(figure.low, figure.high, units.digits(figure.low, figure.high), is_pair)
    good, bad = ("above", "below")[:: units.sign]
    if outcome == "fail":
        return _Judgment("fail", f"{subject}: the interval, {span}, lies wholly {bad} {bar}.")
    worst = trial.worst_case and outcome_of(trial.worst_case, units, trial.bar)
    if trial.has_gaps and worst != "pass" and (outcome == "pass" or worst != "inconclusive"):
        cause = "it would not pass with" if worst else "this metric has no bound for"
        reason = f"{subject}: {cause} the missing examples scored against it. Rerun them."
        return _Judgment("inconclusive", reason, excusable=worst == "inconclusive")
    if outcome == "pass":
        return _Judgment("pass", f"{subject}: the interval, {span}, lies wholly {good} {bar}.")
    unchanged = " No example changed." if trial.unchanged else ""
    if figure.low is None and figure.high is None:
        excusable = trial.unchanged and isinstance(figure, Comparison) and figure.p_value == 1
        return _Judgment(
            "inconclusive", f"{subject}: there is no interval to judge by.{unchanged}", excusable
        )
    reason = f"{subject}: the interval, {span}, includes {bar}.{unchanged}"
    if trial.floor_remark:
        reason += f" {trial.floor_remark}"
    if trial.examples_needed:
        reason += f" It would take {about(trial.examples_needed)} examples to settle it."
    elif not trial.unchanged:
        reason += " More examples alone may never settle it."
    least = min(oriented(f, units)[0] for f in (figure, trial.worst_case or figure))
    if not (is_pair and math.isfinite(least)):
        return _Judgment("inconclusive", reason)
    margin = max(-least, 0)
    digits = units.digits(0, margin)
    step = 10.0**-digits / units.scale
    enough = units.amount((math.floor(margin / step) + 1) * step, digits)
    reason += f" This set would pass {flag('gate', 'no-worse')} with a margin of {enough}."
    return _Judgment("inconclusive", reason, smallest_margin=margin)


def worse_groups(groups: Sequence[Group], units: dict[str, Units]) -> list[str]:
    """A reason for each group that is shown to be worse by more than the margin."""
    reasons = []
    for group in groups:
        for pair in group.comparisons:
            own = units[pair.metric]
            if oriented(pair, own)[1] < -(pair.margin or 0):
                span = own.interval(pair.low, pair.high, own.digits(pair.low, pair.high), True)
                reasons.append(
                    f"{pair.candidate} ({pair.metric}) is worse where {group.by} is {group.value}: "
                    f"{span}."
                )
    return reasons


def decide(
    rule: GateRule, trials: Sequence[Trial], failures: Sequence[str], allow_inconclusive: bool
) -> Gate:
    judged = [*map(_judge, trials), *(_Judgment("fail", reason) for reason in failures)]
    order: list[Outcome] = ["fail", "inconclusive", "pass"]
    outcome = next(one for one in order if any(judgment.outcome == one for judgment in judged))
    deciding = [judgment for judgment in judged if judgment.outcome == outcome]
    excused = allow_inconclusive and all(judgment.excusable for judgment in deciding)
    open_trials = [
        t for t, j in zip(trials, judged, strict=False) if j.outcome == outcome == "inconclusive"
    ]
    needed = [trial.examples_needed or 0 for trial in open_trials]
    bars = {trial.bar if rule == "at" else abs(trial.bar) for trial in trials}
    bar = bars.pop() if len(bars) == 1 else None
    margins = [j.smallest_margin for j in deciding if j.smallest_margin is not None]
    reasons = [judgment.reason for judgment in deciding]
    if outcome == "pass":
        # The longest has the remedy, where there is one.
        reasons += sorted(filter(None, (trial.blind_spot for trial in trials)), key=len)[-1:]
    return Gate(
        rule=rule,
        margin=None if rule == "at" else bar,
        threshold=bar if rule == "at" else None,
        outcome=outcome,
        blocks=outcome == "fail" or (outcome == "inconclusive" and not excused),
        reasons=reasons,
        examples_needed=max(needed) if needed and all(needed) else None,
        smallest_margin=max(margins, default=None),
        unchanged=all(trial.unchanged for trial in trials),
    )
