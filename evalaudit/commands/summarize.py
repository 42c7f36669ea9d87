"""How good is each model, give or take what?"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from evalaudit.call import Call
from evalaudit.dataset import Counts, Dataset, Replicates
from evalaudit.errors import Doubt, InputError, first_few, quote, reading
from evalaudit.inference import gate_trials, gates
from evalaudit.inference.study import Study, study_of
from evalaudit.reading import amounts
from evalaudit.reading.assembly import Assembly
from evalaudit.reading.counts import CountTable
from evalaudit.reading.loading import Source
from evalaudit.reading.selection import Needs
from evalaudit.results import sentences
from evalaudit.results.judge_sentences import of_judge
from evalaudit.results.types import Gap, Group, Result
from evalaudit.results.units import by_name


def run(call: Call) -> Result:
    gating, confidence = call.gating, call.inference.confidence
    # Otherwise each file is scored alone, and is never matched to another by its text.
    holds_together = bool(gating.gate_at or call.design.missing)
    is_broad = not gating.gate_at or amounts.are_all_named(gating.gate_at)
    loaded = call.load_or_count(
        Needs(
            pairing=holds_together,
            judged=True,
            every_grade=is_broad,
            spending=is_broad and call.design.missing != "wrong",
            each_grade_apart=not gating.gate_at,
        )
    )
    sources, warnings = loaded.sources_apart(holds_together)
    models, units, notes = [], [], list[str]()
    trials: list[gate_trials.Trial] = []
    groups: dict[str, Group] = {}
    between: list[Gap] = []
    for source, data in [(own, data) for own in sources for data in _datasets(own)]:
        study = study_of(data, call.inference)
        for evidence in study.evidence:
            evidence.check_method()
            models += evidence.models()
        own_groups, group_units, gaps = study.groups()
        for group in own_groups:
            groups.setdefault(group.value, group._replace(models=[])).models.extend(group.models)
        between += study.group_gaps()
        units += [*group_units, *(evidence.units for evidence in study.evidence)]
        if gating.gate_at:
            texts = _bars(study, call, source)
            trials += _trials(study, texts)
            notes += amounts.gate_note(texts, study.metrics)
        warnings += [*study.diagnose(), *source.cautions(), *gaps]
    summary = sentences.of_models(models, units, confidence)
    for name, own in by_name(units).items():
        summary += of_judge([model for model in models if model.metric == name], [], own)
    summary += sentences.of_gaps(between, units, confidence)
    if len(loaded.models) > 1:
        summary.append(
            "To tell whether two models differ, use compare: overlap alone does not settle it."
        )
    return Result(
        models=models,
        groups=list(groups.values()),
        gaps=between or None,
        summary=summary,
        gate=gates.decide("at", trials, gating.allow_inconclusive) if trials else None,
        **call.fields(sources, units, warnings, notes),
    )


def _datasets(source: Source | CountTable) -> Sequence[Dataset | Replicates | Counts]:
    return source.datasets if isinstance(source, Assembly) else [source.data]


def _bars(study: Study, call: Call, source: Source | CountTable) -> dict[str, str]:
    """The bar of each metric under the gate. Of a file's own grades, it covers those it names."""
    given, titles = call.gating.gate_at, [metric.name for metric in study.metrics]
    is_of_a_tool = isinstance(source, Assembly) and source.grades.models[0].table.log is not None
    if (
        call.finds_grades
        and len(titles) > 1
        and len(given) == 1
        and "=" not in given[0]
        and not is_of_a_tool
    ):
        each = [f"{title}={given[0]}" for title in titles]
        raise Doubt(
            "gate",
            f"There are several grades ({first_few(titles, 20)}), and --gate-at names none.",
            [
                reading("every grade must pass", gate_at=each),
                *(
                    reading(f"only {quote(t)} must pass", gate_at=[own])
                    for t, own in zip(titles, each, strict=True)
                ),
            ],
            is_fault=True,
        )
    texts = amounts.for_each_metric(given, "--gate-at", study.metrics)
    for title in () if call.finds_grades else titles:
        if title not in texts:
            raise InputError(f"Every metric must pass the gate. Add --gate-at {title}=X.")
    return texts


def _trials(study: Study, texts: Mapping[str, str]) -> Iterator[gate_trials.Trial]:
    for place, evidence in enumerate(study.evidence):
        metric = evidence.metric
        if metric.name not in texts:
            continue
        amounts.need_direction(metric, "A gate")
        bar = amounts.bar(texts, metric, evidence.estimate(0).value)
        if not metric.low <= bar <= metric.high:
            raise InputError(
                f"--gate-at {texts[metric.name]} is outside the range of this {metric.name}, "
                f"{metric.low:g} to {metric.high:g}. Write a percentage with %, or give a --range."
            )
        yield from gate_trials.of_scores(study, place, bar)
