"""Which of a comparison's figures its gate covers, and the bar for each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from evalaudit.errors import InputError
from evalaudit.inference import gate_trials, gates
from evalaudit.inference.evidence import Evidence
from evalaudit.inference.study import Study
from evalaudit.metrics.base import Metric
from evalaudit.reading import amounts
from evalaudit.results.types import Comparison, Gate, Group, Units
from evalaudit.results.units import p_stated, p_text
from evalaudit.settings.analysis import ComparisonRule, Gating, Margin


class GatePlan:
    """It covers nothing where no gate was asked for. With `finds_grades`, the files choose them."""

    def __init__(self, gating: Gating, finds_grades: bool) -> None:
        self.gating, self.rule = gating, gating.gate
        # Margins that name some of a file's grades say which of them the gate covers.
        are_named = amounts.are_all_named([*gating.margin, *gating.relative_margin])
        self.names_its_grades = finds_grades and self.rule == "no-worse" and are_named
        self.every_grade = self.names_its_grades or not self.rule
        # Any one comparison can fail this gate, so they all share one error rate.
        self.is_one_family = self.rule == "no-regression"
        self._trials: list[gate_trials.Trial] = []
        self._near_misses: list[str] = []

    def families(self, study: Study) -> int:
        return len(study.evidence) * (2 if study.has_groups else 1) if self.is_one_family else 1

    def covers(self, margin: Margin | None) -> bool:
        return self.rule is not None and not (self.names_its_grades and margin is None)

    def try_metric(
        self,
        study: Study,
        place: int,
        compared: dict[tuple[int, int], Comparison],
        margin: Margin | None,
    ) -> None:
        assert self.rule is not None
        gain = _gain(self.rule, study.evidence[place].metric, margin)
        self._trials += gate_trials.of_comparisons(
            study, place, compared, gain, self.families(study)
        )

        evidence = study.evidence[place]
        self._near_misses += [
            f"Tested alone, {pair.candidate} would be shown to be worse in {evidence.units.title} "
            f"({p_stated(p_text(pair.p_unadjusted))}). Among several comparisons that can be "
            "chance, so this gate lets it pass. To hold it to the stricter test, gate on it alone, "
            "with no groups and no other metric or candidate."
            for pair in compared.values()
            if self.is_one_family and margin is None and _is_worse_alone(pair, evidence)
        ]

    def decide(
        self, groups: Sequence[Group], units: Sequence[Units], margins: Mapping[str, Margin]
    ) -> Gate | None:
        """On the metrics that were tried, and on any group in which one of them is worse."""
        if self.rule is None:
            return None
        covered = [
            group._replace(
                comparisons=[p for p in group.comparisons if self.covers(margins.get(p.metric))]
            )
            for group in groups
        ]
        of_groups = gate_trials.of_worse_groups(covered, {own.name: own for own in units})
        gate = gates.decide(self.rule, [*self._trials, *of_groups], self.gating.allow_inconclusive)
        if gate.outcome != "pass":
            return gate
        first, *others = gate.reasons
        return gate._replace(reasons=[first, *self._near_misses[:1], *others])


def _is_worse_alone(pair: Comparison, evidence: Evidence) -> bool:
    is_drop = (pair.estimate or 0) * evidence.units.sign < 0
    return is_drop and pair.p_unadjusted is not None and pair.p_unadjusted < evidence.alpha


def _gain(rule: ComparisonRule, metric: Metric, margin: Margin | None) -> Margin:
    """The bar for the candidate's gain, as if higher were better."""
    amounts.need_direction(metric, "A gate")
    if margin is None and rule == "no-worse":
        example = "--margin 1%" if metric.is_rate else f"--relative-margin {metric.name}=5%"
        raise InputError(
            f"--gate no-worse needs the largest loss of {metric.name} that you accept, as in "
            f"{example}: no test can show a loss of exactly nothing. To block only what is shown "
            "to be worse, use --gate no-regression."
        )
    size, is_relative = margin or Margin(0.0)
    return Margin(size if rule == "better" else -size, is_relative)
