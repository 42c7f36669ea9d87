"""Is the difference real, and does it matter?"""

from __future__ import annotations

from dataclasses import replace

from evalaudit.call import Call
from evalaudit.commands.compare.changes import changes_of
from evalaudit.errors import InputError
from evalaudit.inference import gate_trials, gates
from evalaudit.inference.comparisons import Matches
from evalaudit.inference.study import ExampleStudy, Study, study_of
from evalaudit.metrics.base import Metric
from evalaudit.reading import amounts
from evalaudit.reading.assembly import Assembly
from evalaudit.reading.counts import CountTable
from evalaudit.reading.example_texts import ExampleTexts
from evalaudit.reading.loading import Loaded, Source
from evalaudit.reading.selection import Needs
from evalaudit.results import sentences
from evalaudit.results.changes import Changes
from evalaudit.results.judge_sentences import of_judge
from evalaudit.results.types import Comparison, Result
from evalaudit.settings.analysis import ComparisonRule, Margin


def run(call: Call) -> Result:
    gating = call.gating
    # Margins that name some of a file's grades say which of them the gate covers.
    is_named = (
        call.finds_grades
        and gating.gate == "no-worse"
        and amounts.are_all_named([*gating.margin, *gating.relative_margin])
    )
    loaded = call.load_or_count(
        Needs(two_models=True, judged=True, every_grade=is_named or not gating.gate)
    )
    if len(loaded.models) < 2:
        raise InputError(
            f"compare needs two models, and {call.inputs[0].path or 'the table'} has one. Give a "
            "second file, name the column of model names with --model, or repeat --prediction or "
            "--score."
        )
    matches, source = loaded.pairs(gating.baseline), loaded.source()
    study = study_of(source.data, call.inference)
    margins = amounts.all_margins(gating, study.metrics)
    # Any one comparison can fail this gate, so they all share one error rate.
    is_one_family = gating.gate == "no-regression"
    families = len(study.evidence) * (2 if study.has_groups else 1) if is_one_family else 1
    models, comparisons, summary, trials = [], [], list[str](), list[gate_trials.Trial]()
    stated: list[Comparison] = []
    for place, evidence in enumerate(study.evidence):
        margin = margins.get(evidence.metric.name)
        own = study.compare(place, matches, margin, families)
        comparisons += own
        if gating.gate and not (is_named and margin is None):
            gain = _gain(gating.gate, evidence.metric, margin)
            compared = dict(zip(matches, own, strict=True))
            trials += gate_trials.of_comparisons(study, place, compared, gain, families)
            # The gate gives its own count of the examples needed.
            own = [replace(pair, examples_needed=None) for pair in own]
        stated += own
        models += (scores := evidence.models())
        summary += of_judge(scores, own, evidence.units)
    groups, units, gaps = study.groups(matches, margins, is_one_family)
    units += [evidence.units for evidence in study.evidence]
    summary[:0] = sentences.of_metrics(stated, units, call.inference.confidence)
    in_groups = [pair for group in groups for pair in group.comparisons]
    notes = sentences.of_adjustment(comparisons, "candidate")
    notes += sentences.of_adjustment(in_groups, "group comparison")
    if families > 1:
        count = len(comparisons) + len(in_groups)
        notes = [f"intervals and p-values are adjusted for all {count:,} comparisons (Sidak)"]
    gate = None
    if gating.gate:
        notes += amounts.gate_note(margins, study.metrics) if is_named else []
        covered = [
            group._replace(comparisons=[p for p in group.comparisons if p.metric in margins])
            for group in groups
        ]
        trials += gate_trials.of_worse_groups(
            covered if is_named else groups, {own.name: own for own in units}
        )
        gate = gates.decide(gating.gate, trials, gating.allow_inconclusive)
    summary += sentences.of_flaky(comparisons)
    between = study.group_gaps()
    summary += sentences.of_gaps(between, units, call.inference.confidence)
    is_trained = not {"prediction", "probability"}.isdisjoint(source.columns())
    if call.outputs.flips:
        call.flips = study.flips(matches)
    warnings = study.diagnose(matches, lists_flips=bool(call.outputs.flips))
    return Result(
        models=models,
        comparisons=comparisons,
        groups=groups,
        gaps=between or None,
        summary=[*summary, sentences.of_scope(models, comparisons, is_trained)],
        gate=gate,
        changes=_changes(call, loaded, source, study, matches) if call.writes_page else None,
        **call.fields([source], units, [*warnings, *source.cautions(), *gaps], notes),
    )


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
