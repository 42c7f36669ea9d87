"""How good is each model, give or take what?"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evalaudit.call import Call
from evalaudit.errors import InputError
from evalaudit.inference import gate_trials, gates
from evalaudit.inference.study import Study, study_of
from evalaudit.reading import amounts
from evalaudit.reading.selection import Needs
from evalaudit.results import sentences
from evalaudit.results.types import Group, Result


def run(call: Call) -> Result:
    gating, confidence = call.gating, call.inference.confidence
    # Otherwise each file is scored alone, and is never matched to another by its text.
    holds_together = bool(gating.gate_at or call.design.missing)
    loaded = call.load_or_count(Needs(pairing=holds_together))
    sources, warnings = loaded.sources_apart(holds_together)
    models, units = [], []
    trials: list[gate_trials.Trial] = []
    groups: dict[str, Group] = {}
    for source in sources:
        study = study_of(source.data, call.inference)
        for evidence in study.evidence:
            evidence.check_method()
            models += evidence.models()
        own_groups, group_units, gaps = study.groups()
        for group in own_groups:
            groups.setdefault(group.value, group._replace(models=[])).models.extend(group.models)
        units += [*group_units, *(evidence.units for evidence in study.evidence)]
        trials += _trials(study, gating.gate_at) if gating.gate_at else []
        warnings += [*study.diagnose(), *source.cautions(), *gaps]
    by_name = {own.name: own for own in units}
    summary = [sentences.of_model(model, by_name[model.metric], confidence) for model in models]
    if len(summary) > sentences.MOST_SENTENCES:
        summary = []
    if len(loaded.models) > 1:
        summary.append(
            "To tell whether two models differ, use compare: intervals may overlap even so."
        )
    return Result(
        models=models,
        groups=list(groups.values()),
        summary=summary,
        gate=gates.decide("at", trials, gating.allow_inconclusive) if trials else None,
        **call.fields(sources, units, warnings),
    )


def _trials(study: Study, gate_at: Sequence[str]) -> Iterator[gate_trials.Trial]:
    texts = amounts.for_each_metric(gate_at, "--gate-at", study.metrics)
    for place, evidence in enumerate(study.evidence):
        metric = evidence.metric
        amounts.need_direction(metric, "A gate")
        if metric.name not in texts:
            raise InputError(f"Every metric must pass the gate. Add --gate-at {metric.name}=X.")
        bar = amounts.bar(texts, metric, evidence.estimate(0).value)
        if not metric.low <= bar <= metric.high:
            raise InputError(
                f"--gate-at {texts[metric.name]} is outside the range of this {metric.name}, "
                f"{metric.low:g} to {metric.high:g}. Write a percentage with %, or give a --range."
            )
        yield from gate_trials.of_scores(study, place, bar)
