"""How good is each model, give or take what?"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from evalaudit.analyses import amounts
from evalaudit.analyses.call import Call
from evalaudit.analyses.comparing import examples_to_settle
from evalaudit.analyses.diagnostics import diagnose
from evalaudit.analyses.evidence import Evidence, ExampleEvidence, gather_evidence
from evalaudit.analyses.groups import group_results
from evalaudit.cautions import Caution, caution
from evalaudit.errors import InputError
from evalaudit.io import arrow
from evalaudit.reading.dataset import Dataset
from evalaudit.reading.loading import Loaded, Study
from evalaudit.results import sentences
from evalaudit.results.gate import Trial, decide, is_open
from evalaudit.results.types import Group, Result


def summarize(call: Call) -> Result:
    loaded = call.load()
    studies, warnings = _studies(loaded)
    models, units = [], []
    trials: list[Trial] = []
    groups: dict[str, Group] = {}
    for study in studies:
        overall = gather_evidence(study)
        models += [model for evidence in overall for model in evidence.models()]
        own_groups, group_units, gaps = group_results(study, overall)
        for group in own_groups:
            groups.setdefault(group.value, group._replace(models=[])).models.extend(group.models)
        units += [*group_units, *(evidence.units for evidence in overall)]
        trials += _trials(study, overall) if call.options.gate_at else []
        warnings += [*diagnose(study, overall), *gaps]
    by_name = {own.name: own for own in units}
    summary = [sentences.of_model(m, by_name[m.metric], call.options.confidence) for m in models]
    if len(summary) > sentences.MOST_SENTENCES:
        summary = []
    if len(loaded.models) > 1:
        summary.append(
            "To tell whether two models differ, use compare: intervals may overlap even so."
        )
    result = Result(
        models=models,
        groups=list(groups.values()),
        summary=summary,
        gate=decide("at", trials, [], call.options.allow_inconclusive) if trials else None,
        **call.fields(studies, units, warnings),
    )
    return result


def _studies(loaded: Loaded) -> tuple[list[Study], list[Caution]]:
    """Models on the same examples go together. So do any that a gate or --missing holds to them."""
    models, options = loaded.models, loaded.options
    sizes = [member.table.rows for member in models]
    ids = [member.ids for member in models if member.ids is not None]
    differ = len(set(sizes)) > 1 and not any(member.roles.has("run") for member in models)
    if len(ids) == len(models) > 1:
        codes, distinct = arrow.encode(ids)
        sizes = [int(np.count_nonzero(np.bincount(code))) for code in codes]
        differ = min(sizes) < len(distinct)
        if differ and sum(sizes) > len(distinct) and (options.gate_at or options.missing):
            return [loaded.study()], []
    if differ and not ids and options.gate_at:
        return [loaded.study()], []
    if not differ and len({member.table.name for member in models}) == 1:
        return [loaded.study()], []
    message = (
        f"The models were not scored on the same examples (from {min(sizes):,} to {max(sizes):,} "
        "each), so their scores are not comparable. Use --missing to hold them to one set."
    )
    found = [caution("different-examples", message, fewest=min(sizes), most=max(sizes))]
    return [loaded.study([member]) for member in models], found * (differ and not options.where)


def _trials(study: Study, overall: Sequence[Evidence]) -> Iterator[Trial]:
    texts = amounts.for_each_metric(study.options.gate_at, "--gate-at", [e.metric for e in overall])
    for place, evidence in enumerate(overall):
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
        worst, is_partial = None, study.has_gaps or study.is_uneven
        if isinstance(study, Dataset) and is_partial:
            worst = ExampleEvidence.of(study, study.responses[place], ["worst"] * len(study.names))
        for model, figure in enumerate(evidence.models()):
            needed = (
                examples_to_settle(evidence, model, None, bar, evidence.z)
                if is_open(figure, evidence.units, bar)
                else None
            )
            yield Trial(
                figure.name,
                figure,
                evidence.units,
                bar,
                worst.model(model) if worst else None,
                is_partial,
                needed,
            )
