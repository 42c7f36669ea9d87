"""Who is really first?"""

from __future__ import annotations

from evalaudit.call import Call
from evalaudit.commands.rank import benchmarks, data_sets
from evalaudit.errors import InputError
from evalaudit.inference import across_data_sets
from evalaudit.inference.battle_evidence import position_bias
from evalaudit.inference.example_evidence import ExampleEvidence
from evalaudit.inference.ranks import ranked_models
from evalaudit.inference.study import ExampleStudy, study_of
from evalaudit.inference.sweep import Sweep
from evalaudit.reading import amounts
from evalaudit.reading.battle_ratings import with_ratings
from evalaudit.reading.data_sets import are_data_sets
from evalaudit.results import battle_sentences, rank_sentences
from evalaudit.results.judge_sentences import of_judge
from evalaudit.results.types import RankResult, TiedSet


def run(call: Call) -> RankResult:
    loaded, confidence = with_ratings(data_sets.load(call)), call.inference.confidence
    if len(loaded.models) < 2:
        raise InputError(
            f"rank needs several models, and {call.inputs[0].path or 'the table'} has one. Give "
            "more files (for a folder with a file for each model, as in FOLDER/*), name the column "
            "of model names with --model, or repeat --prediction or --score."
        )
    source = loaded.source()
    study = study_of(source.data, call.inference)
    for metric in study.metrics:
        amounts.need_direction(metric, "A ranking")
    groups, units, gaps = study.groups()
    overall = benchmarks.weigh_equally(study) if isinstance(study, ExampleStudy) else []
    models, summary, tied_sets = [], [], list[TiedSet]()
    for evidence in study.evidence:
        ranked = ranked_models(Sweep(evidence, "model"))
        summary.append(rank_sentences.of_first(ranked, evidence.units))
        if (
            isinstance(evidence, ExampleEvidence)
            and are_data_sets(source.columns())
            and across_data_sets.has_scores_to_rank(evidence)
        ):
            ranked, sets = across_data_sets.with_other_views(ranked, evidence)
            summary.append(rank_sentences.of_mean_ranks(ranked))
            tied_sets += sets
        summary += of_judge(ranked, [], evidence.units)
        models += ranked
    place = {(model.metric, model.name): at for at, model in enumerate(models)}
    for group in groups:
        group.models.sort(key=lambda model: place.get((model.metric, model.name), len(place)))
    units = [*(evidence.units for evidence in study.evidence), *units]
    bias = position_bias(study.evidence[0])
    summary += battle_sentences.of_position(bias, confidence)
    verdict = rank_sentences.of_all_metrics(models)
    return RankResult(
        position_bias=bias,
        models=models,
        groups=groups,
        tied_sets=tied_sets,
        summary=[*verdict, *summary, *overall, rank_sentences.of_ranges(confidence)],
        **call.fields([source], units, [*study.diagnose(), *source.cautions(), *gaps]),
    )
