"""Is the difference real, and does it matter?"""

from __future__ import annotations

from evalaudit.call import Call
from evalaudit.errors import InputError
from evalaudit.inference import gates
from evalaudit.inference.study import study_of
from evalaudit.metrics.base import Metric
from evalaudit.reading import amounts
from evalaudit.reading.selection import Needs
from evalaudit.results import sentences
from evalaudit.results.types import Result


def run(call: Call) -> Result:
    loaded, gating = call.load_or_count(Needs()), call.gating
    if len(loaded.models) < 2:
        raise InputError(
            f"compare needs two models, and {call.inputs[0].path or 'the table'} has one. Give a "
            "second file, name the column of model names with --model, or repeat --prediction or "
            "--score."
        )
    matches, source = loaded.pairs(gating.baseline), loaded.source()
    study = study_of(source.data, call.inference)
    baselines = [evidence.estimate(matches[0][1]).value for evidence in study.evidence]
    margins = amounts.margins(gating.margin, study.metrics, baselines)
    comparisons, summary, trials = [], [], list[gates.Trial]()
    for place, evidence in enumerate(study.evidence):
        margin = margins.get(evidence.metric.name)
        own = study.compare(place, matches, margin)
        summary += sentences.of_comparisons(own, evidence.units, call.inference.confidence)
        comparisons += own
        if gating.gate:
            bar = _bar(gating.gate, evidence.metric, margin) * evidence.units.sign
            trials += gates.trials(study, place, matches, own, bar)
    models = [model for evidence in study.evidence for model in evidence.models()]
    groups, units, gaps = study.groups(matches, margins)
    units += [evidence.units for evidence in study.evidence]
    in_groups = [pair for group in groups for pair in group.comparisons]
    notes = sentences.of_adjustment(comparisons, "candidate")
    notes += sentences.of_adjustment(in_groups, "group comparison")
    gate = None
    if gating.gate:
        failures = gates.worse_groups(groups, {own.name: own for own in units})
        gate = gates.decide(gating.gate, trials, failures, gating.allow_inconclusive)
    if call.outputs.flips:
        call.flips = study.flips(matches)
    warnings = study.diagnose(matches, lists_flips=bool(call.outputs.flips))
    return Result(
        models=models,
        comparisons=comparisons,
        groups=groups,
        summary=[*summary, sentences.of_scope(models, comparisons)],
        gate=gate,
        **call.fields([source], units, [*warnings, *source.cautions(), *gaps], notes),
    )


def _bar(rule: str, metric: Metric, margin: float | None) -> float:
    """What the gain must exceed, as if higher were better."""
    amounts.need_direction(metric, "A gate")
    if rule == "better":
        return margin or 0.0
    if margin is None:
        raise InputError(
            f"--gate no-worse needs the largest loss of {metric.name} that you accept, as in "
            f"--margin {'1%' if metric.is_rate else f'{metric.name}=M'}: no test can show a loss "
            "of exactly nothing."
        )
    return -margin
