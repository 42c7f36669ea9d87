"""Is the difference real, and does it matter?"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evalaudit.analyses import amounts, flips
from evalaudit.analyses.call import Call
from evalaudit.analyses.comparing import (
    Matches,
    compare_pairs,
    examples_to_settle,
    family_of,
    pairs_of,
)
from evalaudit.analyses.diagnostics import diagnose
from evalaudit.analyses.evidence import Evidence, ExampleEvidence, gather_evidence
from evalaudit.analyses.groups import group_results
from evalaudit.errors import InputError
from evalaudit.reading.dataset import Dataset
from evalaudit.reading.loading import Study
from evalaudit.reading.scoring import Fill
from evalaudit.render.formats import as_csv
from evalaudit.results import sentences
from evalaudit.results.gate import Trial, decide, is_open, worse_groups
from evalaudit.results.types import Comparison, Result


def compare(call: Call) -> Result:
    settings = call.options
    loaded = call.load()
    if len(loaded.models) < 2:
        raise InputError(
            f"compare needs two models, and {loaded.tables[0].name} has one. Give a second file, "
            "name the column of model names with --model, or repeat --prediction or --score."
        )
    matches, study = loaded.pairs(), loaded.study()
    overall = gather_evidence(study)
    margins = amounts.margins(
        settings.margin,
        [e.metric for e in overall],
        [e.estimate(matches[0][1]).value for e in overall],
    )
    comparisons, summary = [], []
    trials: list[Trial] = []
    for place, evidence in enumerate(overall):
        own = compared(study, evidence, matches, margins.get(evidence.metric.name))
        summary += sentences.of_comparisons(own, evidence.units, settings.confidence)
        trials += _trials(study, place, evidence, matches, own) if settings.gate else []
        comparisons += own
    models = [model for evidence in overall for model in evidence.models()]
    groups, units, gaps = group_results(study, overall, matches, margins)
    units += [evidence.units for evidence in overall]
    in_groups = [pair for group in groups for pair in group.comparisons]
    notes = sentences.of_adjustment(comparisons, "candidate")
    notes += sentences.of_adjustment(in_groups, "group comparison")
    gate = None
    if settings.gate:
        failures = worse_groups(groups, {own.name: own for own in units})
        gate = decide(settings.gate, trials, failures, settings.allow_inconclusive)
    if settings.flips and isinstance(study, Dataset):
        pairs = [pair for evidence in overall for pair in pairs_of(evidence, matches)]
        call.flips = as_csv(flips.all_flips(study, pairs), flips.COLUMNS).encode()
    result = Result(
        models=models,
        comparisons=comparisons,
        groups=groups,
        summary=[*summary, sentences.of_scope(models, comparisons)],
        gate=gate,
        **call.fields([study], units, [*diagnose(study, overall, matches), *gaps], notes),
    )
    return result


def compared(
    study: Study, evidence: Evidence, matches: Matches, margin: float | None
) -> list[Comparison]:
    """Each candidate against the baseline, with what it broke and what would settle a doubt."""
    pairs, family = pairs_of(evidence, matches), family_of(evidence, matches)
    z, results = family.critical(evidence.alpha), []
    for pair, result in zip(pairs, compare_pairs(pairs, family, margin), strict=True):
        if result.verdict == "inconclusive":
            bar = 0 if result.estimate or not margin else -margin
            result = replace(result, examples_needed=examples_to_settle(*pair, bar, z))
        if isinstance(study, Dataset):
            result = replace(result, first_broken=flips.first_broken(study, pair))
        results.append(result)
    return results


def _trials(
    study: Study, place: int, evidence: Evidence, matches: Matches, results: Sequence[Comparison]
) -> Iterator[Trial]:
    metric, units, margin = evidence.metric, evidence.units, results[0].margin
    amounts.need_direction(metric, "A gate")
    if study.options.gate == "no-worse" and margin is None:
        raise InputError(
            f"--gate no-worse needs the largest loss of {metric.name} that you accept, as in "
            f"--margin {'1%' if metric.is_rate else f'{metric.name}=M'}: no test can show a loss "
            "of exactly nothing."
        )
    bar = (margin or 0.0) * units.sign * (1 if study.options.gate == "better" else -1)
    family = family_of(evidence, matches)
    worst_cases: Sequence[Comparison | None] = [None] * len(results)
    is_partial = study.has_gaps or study.is_uneven
    if isinstance(study, Dataset) and is_partial:
        baselines = {baseline for _, baseline in matches}
        fills: list[Fill] = ["best" if m in baselines else "worst" for m in range(len(study.names))]
        if worst := ExampleEvidence.of(study, study.responses[place], fills):
            worst_cases = compare_pairs(pairs_of(worst, matches), family, margin)
    for pair, result, worst_case in zip(
        pairs_of(evidence, matches), results, worst_cases, strict=True
    ):
        needed = (
            examples_to_settle(*pair, bar, family.critical(evidence.alpha))
            if is_open(result, units, bar)
            else None
        )
        same = isinstance(evidence, ExampleEvidence) and evidence.is_unchanged(
            pair.model, pair.baseline
        )
        yield Trial(
            result.candidate,
            result,
            units,
            bar,
            worst_case,
            is_partial,
            needed,
            same and not study.has_gaps,
        )
