"""Is the difference real, and does it matter?"""

from __future__ import annotations

from dataclasses import replace

from evalaudit.call import Call
from evalaudit.commands.compare.changes import changes_of
from evalaudit.commands.compare.gate_plan import GatePlan
from evalaudit.errors import InputError
from evalaudit.inference.comparisons import Matches
from evalaudit.inference.study import ExampleStudy, Study, study_of
from evalaudit.reading import amounts
from evalaudit.reading.assembly import Assembly
from evalaudit.reading.counts import CountTable
from evalaudit.reading.example_texts import ExampleTexts
from evalaudit.reading.loading import Loaded, Source
from evalaudit.reading.selection import Needs
from evalaudit.results import sentences
from evalaudit.results.changes import Changes
from evalaudit.results.judge_sentences import of_judge
from evalaudit.results.types import Comparison, Group, Result


def run(call: Call) -> Result:
    plan, confidence = GatePlan(call.gating, call.finds_grades), call.inference.confidence
    loaded = call.load_or_count(Needs(two_models=True, judged=True, every_grade=plan.every_grade))
    if len(loaded.models) < 2:
        raise InputError(
            f"compare needs two models, and {call.inputs[0].path or 'the table'} has one. Give a "
            "second file, or name the column of model names with --model. In a file with no such "
            "column (or with --ignore on it), each repeat of --prediction or --score is a model."
        )
    matches, source = loaded.pairs(call.gating.baseline), loaded.source()
    study = study_of(source.data, call.inference)
    margins, families = amounts.all_margins(call.gating, study.metrics), plan.families(study)
    models, comparisons, stated, of_judges = [], [], [], list[str]()
    for place, evidence in enumerate(study.evidence):
        margin = margins.get(evidence.metric.name)
        own = study.compare(place, matches, margin, families)
        comparisons += own
        if plan.covers(margin):
            plan.try_metric(study, place, dict(zip(matches, own, strict=True)), margin)
            # The gate gives its own count of the examples needed.
            own = [replace(pair, examples_needed=None) for pair in own]
        stated += own
        models += (scores := evidence.models())
        of_judges += of_judge(scores, own, evidence.units)
    groups, units, gaps = study.groups(matches, margins, plan.is_one_family)
    units += [evidence.units for evidence in study.evidence]
    notes = _of_adjustment(comparisons, groups, families)
    notes += amounts.gate_note(margins, study.metrics) if plan.names_its_grades else []
    between = study.group_gaps()
    periods = {own.units.name: own.n for own in study.evidence if study.is_in_time_order}
    is_trained = not {"prediction", "probability"}.isdisjoint(source.columns())
    if call.outputs.flips:
        call.flips = study.flips(matches)
    warnings = study.diagnose(matches, lists_flips=bool(call.outputs.flips))
    return Result(
        models=models,
        comparisons=comparisons,
        groups=groups,
        gaps=between or None,
        summary=[
            *sentences.of_metrics(stated, units, confidence, groups, periods),
            *of_judges,
            *sentences.of_flaky(comparisons),
            *sentences.of_gaps(between, units, confidence),
            sentences.of_scope(models, comparisons, is_trained),
        ],
        gate=plan.decide(groups, units, margins),
        changes=_changes(call, loaded, source, study, matches) if call.writes_page else None,
        **call.fields([source], units, [*warnings, *source.cautions(), *gaps], notes),
    )


def _of_adjustment(overall: list[Comparison], groups: list[Group], families: int) -> list[str]:
    in_groups = [pair for group in groups for pair in group.comparisons]
    if families > 1:
        count = len(overall) + len(in_groups)
        return [f"intervals and p-values are adjusted for all {count:,} comparisons"]
    of_candidates = sentences.of_adjustment(overall, "candidate")
    return [*of_candidates, *sentences.of_adjustment(in_groups, "group comparison")]


def _changes(
    call: Call,
    loaded: Loaded | CountTable,
    source: Source | CountTable,
    study: Study,
    matches: Matches,
) -> Changes | None:
    """None for counts, runs and folds, which have no examples."""
    if isinstance(loaded, CountTable) or not isinstance(source, Assembly):
        return None
    assert isinstance(study, ExampleStudy)
    return changes_of(study, matches, ExampleTexts(source, call.read_whole(loaded)))
