"""Whether a result passes a gate, and why."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from evalaudit.errors import flag
from evalaudit.inference.gate_trials import Trial, outcome_of
from evalaudit.results.sentences import of_examples_needed
from evalaudit.results.types import Gate, GateRule, Outcome, Rule, known

WORST_FIRST: list[Outcome] = ["fail", "inconclusive", "pass"]


class _Judgment(NamedTuple):
    """`loss` is the largest that the interval allows. `excusable` is for an inconclusive one."""

    outcome: Outcome
    reason: str
    excusable: bool = True
    loss: float | None = None


def _interval(trial: Trial) -> str:
    _, low, high = trial.span
    units, is_pair = trial.units, trial.baseline is not None
    return units.range_in_words(low, high, units.digits(low, high), is_pair, [trial.bar])


def _needed(trial: Trial) -> int:
    """0 where no count is known."""
    return (trial.examples_needed and trial.examples_needed()) or 0


def _judge(trial: Trial, rule: GateRule) -> _Judgment:
    units, span, is_pair = trial.units, trial.span, trial.baseline is not None
    outcome, subject = outcome_of(span, units, trial.bar), f"{trial.candidate} ({units.title})"
    interval = f"the interval{' for the change' * is_pair}, {_interval(trial)},"
    bar = units.amount(trial.bar, signed=True) if is_pair else units.score(trial.bar)
    bar = f"the bar of {bar}" if trial.bar or not is_pair else "zero"
    start = f"{subject}: {interval}"
    good, bad = ("above", "below")[:: units.sign]
    if trial.group is not None:
        reason = f"{subject} is worse where {trial.group}: {interval} lies wholly {bad} {bar}."
        return _Judgment("fail", reason)
    if outcome == "fail":
        return _Judgment("fail", f"{start} lies wholly {bad} {bar}.")
    if trial.outruns:
        beyond = ", by more than the margin" if trial.bar else ""
        reason = f"{subject}: it is shown to be {bad} even {trial.baseline}'s worst score{beyond}."
        return _Judgment("fail", reason)
    if trial.veto:
        return _Judgment("inconclusive", f"{subject}: {trial.veto}", excusable=False)
    worst = trial.worst_case and outcome_of(trial.worst_case, units, trial.bar)
    # A gate that blocks only what is worse minds missing examples only if they could be that.
    must_pass = outcome == "pass" and rule != "no-regression"
    if trial.has_gaps and worst != "pass" and (must_pass or worst != "inconclusive"):
        cause = (
            "it would not pass if they all went against it"
            if worst
            else "this metric sets no limit on how badly they could go"
        )
        reason = f"{subject}: some examples are missing, and {cause}. Rerun them."
        return _Judgment("inconclusive", reason, excusable=worst == "inconclusive")
    unchanged = " No example changed." if trial.unchanged else ""
    # A quantile's interval may be open at both ends, which says only that its tail is thin.
    if span.low is None and span.high is None and trial.outruns is None:
        reason = f"{subject}: there is no interval to judge by.{unchanged}"
        return _Judgment("inconclusive", reason, trial.unchanged and trial.is_tied)
    loss = max(-min(one.oriented(units)[0] for one in (span, trial.worst_case or span)), 0)
    if rule == "no-regression":
        return _Judgment("pass", f"{subject}: {_missed(trial, loss)}{unchanged}", loss=loss)
    if outcome == "pass":
        return _Judgment("pass", f"{start} lies wholly {good} {bar}.")
    reason = f"{start} includes {bar}.{unchanged}"
    if trial.floor_remark:
        reason += f" {trial.floor_remark}"
    if not (trial.unchanged or _needed(trial)):
        reason += " More examples alone may never settle it."
    if not (is_pair and math.isfinite(loss)):
        return _Judgment("inconclusive", reason)
    kind = "a relative margin" if trial.is_relative else "a margin"
    enough = _rounded_up(trial, loss)
    reason += f" This result would pass {flag('gate', 'no-worse')} with {kind} of {enough}."
    return _Judgment("inconclusive", reason, loss=loss)


def _rounded_up(trial: Trial, size: float) -> str:
    digits = trial.units.digits(0, size)
    step = 10.0**-digits / trial.units.scale
    return trial.units.amount((math.floor(size / step) + 1) * step, digits)


def _missed(trial: Trial, loss: float) -> str:
    way = "drop" if trial.units.sign > 0 else "rise"
    if not loss:
        return f"the interval for the change, {_interval(trial)}, rules out any {way}."
    start = "not shown to be worse" + (" by more than the margin" if trial.bar else "")
    if math.isinf(loss):
        return (
            f"{start}. These examples are too few to bound the {way} that could have been missed."
        )
    return f"{start}. A {way} of up to {_rounded_up(trial, loss)} could have been missed."


def _rule(trial: Trial, judgment: _Judgment, rule: GateRule, is_lenient: bool) -> Rule:
    outcome = judgment.outcome
    if rule == "no-regression" and outcome == "inconclusive" and judgment.excusable:
        outcome = "pass"
    is_excused = is_lenient and judgment.excusable
    return Rule(
        metric=trial.units.name,
        candidate=trial.candidate,
        baseline=trial.baseline,
        group=trial.group,
        baseline_value=trial.baseline_value,
        candidate_value=trial.candidate_value,
        **trial.span._asdict(),
        bar=trial.bar + 0.0,
        is_relative=trial.is_relative,
        outcome=outcome,
        blocks=outcome == "fail" or (outcome == "inconclusive" and not is_excused),
        reason=judgment.reason,
        could_miss=None if outcome != "pass" or judgment.loss is None else known(judgment.loss),
    )


def decide(rule: GateRule, trials: Sequence[Trial], allow_inconclusive: bool) -> Gate:
    judged = [_judge(trial, rule) for trial in trials]
    rules = [_rule(t, j, rule, allow_inconclusive) for t, j in zip(trials, judged, strict=True)]
    outcome = next(one for one in WORST_FIRST if any(own.outcome == one for own in rules))
    deciding = [place for place, own in enumerate(rules) if own.outcome == outcome]
    reasons = [rules[place].reason for place in deciding]
    is_open = outcome == "inconclusive" and rule != "no-regression" and not trials[0].veto
    counts = [_needed(trials[place]) if is_open else 0 for place in deciding]
    needed = max(counts) if all(counts) else None
    if needed:
        period = trials[deciding[counts.index(needed)]].period
        reasons.append(of_examples_needed(needed, period, "settle the gate"))
    if outcome == "pass":
        # The longest has the remedy, where there is one.
        reasons += sorted(filter(None, (trial.blind_spot for trial in trials)), key=len)[-1:]
    bars = {(own.bar if rule == "at" else abs(own.bar), own.is_relative) for own in rules}
    bar, is_relative = bars.pop() if len(bars) == 1 else (None, False)
    losses = [judged[place].loss for place in deciding if not trials[place].is_relative]
    return Gate(
        rule=rule,
        margin=None if rule == "at" or is_relative else bar,
        threshold=bar if rule == "at" else None,
        outcome=outcome,
        blocks=any(own.blocks for own in rules),
        reasons=reasons,
        rules=rules,
        examples_needed=needed,
        smallest_margin=known(max((one for one in losses if one is not None), default=math.nan)),
        unchanged=all(trial.unchanged for trial in trials),
    )
