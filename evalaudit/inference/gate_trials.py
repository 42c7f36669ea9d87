"""The figures that a gate holds against its bars."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from evalaudit.inference.comparisons import Matches, compare_pairs, family_of, pairs_of
from evalaudit.inference.study import Study
from evalaudit.results.types import Comparison, Figure, Group, Outcome, known
from evalaudit.results.units import RelativeUnits, Units
from evalaudit.settings.analysis import Margin


class Span(NamedTuple):
    estimate: float | None
    low: float | None
    high: float | None

    @classmethod
    def of(cls, figure: Figure) -> Span:
        """A comparison with a relative margin is judged by its relative change."""
        if isinstance(figure, Comparison) and figure.relative is not None:
            return cls(**figure.relative)
        return cls(figure.estimate, figure.low, figure.high)

    def oriented(self, units: Units) -> tuple[float, float]:
        """The interval as if higher were better."""
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        return (low, high) if units.sign > 0 else (-high, -low)


def outcome_of(span: Span, units: Units, bar: float) -> Outcome:
    (low, high), bar = span.oriented(units), bar * units.sign
    return "pass" if low > bar else "fail" if high < bar else "inconclusive"


class Trial(NamedTuple):
    """One figure held against one bar, both in `units`.

    `worst_case` is the same figure with missing examples scored against the candidate. A figure
    `is_tied` if the test found no difference at all. `examples_needed` is slow, so it is
    called only by a gate that shows it.
    """

    candidate: str
    baseline: str | None
    candidate_value: float | None
    baseline_value: float | None
    span: Span
    units: Units
    bar: float
    is_relative: bool = False
    group: str | None = None
    worst_case: Span | None = None
    has_gaps: bool = False
    examples_needed: Callable[[], int | None] | None = None
    period: int | None = None  # how many examples there are, if they are in time order
    unchanged: bool = False
    is_tied: bool = False
    floor_remark: str | None = None
    blind_spot: str | None = None
    veto: str | None = None
    outruns: bool | None = None  # for a quantile, as in Evidence


def _with_doubts(
    trial: Trial, study: Study, place: int, subject: tuple[int, int | None], z: float
) -> Trial:
    """With what the test set could miss, and what would settle a trial that is open."""
    evidence = study.evidence[place]
    trial = trial._replace(
        has_gaps=study.is_partial, veto=study.veto, blind_spot=evidence.blind_spot(*subject)
    )
    if outcome_of(trial.span, trial.units, trial.bar) != "inconclusive":
        return trial
    bar = trial.bar * abs(trial.baseline_value or 0) if trial.is_relative else trial.bar
    if (baseline := subject[1]) is not None and trial.bar * trial.units.sign <= 0:
        trial = trial._replace(outruns=evidence.outruns(subject[0], baseline, bar, z))
    is_on_bar = trial.span.estimate == trial.bar
    return trial._replace(
        examples_needed=None
        if is_on_bar
        else cache(partial(evidence.examples_to_settle, *subject, bar, z)),
        period=evidence.n if study.is_in_time_order else None,
        floor_remark=evidence.floor_remark(*subject, bar, z),
    )


def of_scores(study: Study, place: int, bar: float) -> Iterator[Trial]:
    """Each model's score in one metric."""
    evidence, worst = study.evidence[place], study.worst_case(place, ())
    for model, score in enumerate(evidence.models()):
        trial = Trial(score.name, None, score.estimate, None, Span.of(score), evidence.units, bar)
        trial = trial._replace(worst_case=Span.of(worst.model(model)) if worst else None)
        yield _with_doubts(trial, study, place, (model, None), evidence.z)


def _of_pair(pair: Comparison, values: Sequence[float | None], units: Units, gain: float) -> Trial:
    """`gain` is what the candidate's gain must exceed, as if higher were better."""
    is_relative = pair.relative is not None
    return Trial(
        pair.candidate,
        pair.baseline,
        values[0],
        values[1],
        Span.of(pair),
        RelativeUnits.of(units) if is_relative else units,
        gain * units.sign,
        is_relative,
        is_tied=pair.p_value == 1,
    )


def of_comparisons(
    study: Study,
    place: int,
    compared: Mapping[tuple[int, int], Comparison],
    gain: Margin,
    families: int,
) -> Iterator[Trial]:
    """Each candidate's difference from its baseline in one metric."""
    matches: Matches = list(compared)
    evidence, worst = study.evidence[place], study.worst_case(place, {b for _, b in matches})
    family = family_of(evidence, matches, families)
    worst_cases = worst and compare_pairs(pairs_of(worst, matches), family, gain)
    for order, (match, pair) in enumerate(compared.items()):
        values = [known(evidence.estimate(model).value) for model in match]
        trial = _of_pair(pair, values, evidence.units, gain.size)._replace(
            worst_case=Span.of(worst_cases[order]) if worst_cases else None,
            unchanged=not study.is_partial and evidence.is_unchanged(*match),
        )
        yield _with_doubts(trial, study, place, match, family.critical(evidence.alpha))


def of_worse_groups(groups: Sequence[Group], units: Mapping[str, Units]) -> Iterator[Trial]:
    """The groups that are shown to be worse by more than the margin."""
    for group in groups:
        scores = {(model.metric, model.name): model.estimate for model in group.models}
        for pair in group.comparisons:
            values = [scores[pair.metric, str(name)] for name in (pair.candidate, pair.baseline)]
            margin = pair.margin or pair.relative_margin or 0.0
            trial = _of_pair(pair, values, units[pair.metric], -margin)
            if outcome_of(trial.span, trial.units, trial.bar) == "fail":
                yield trial._replace(group=f"{group.by} is {group.value}")
