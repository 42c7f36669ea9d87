"""Who is really first?"""

from __future__ import annotations

from evalaudit.call import Call
from evalaudit.errors import InputError
from evalaudit.inference.ranks import ranked_models
from evalaudit.inference.study import study_of
from evalaudit.inference.sweep import Sweep
from evalaudit.reading import amounts
from evalaudit.reading.selection import Needs
from evalaudit.results import rank_sentences
from evalaudit.results.types import RankResult


def run(call: Call) -> RankResult:
    loaded, confidence = call.load_or_count(Needs()), call.inference.confidence
    if len(loaded.models) < 2:
        raise InputError(
            f"rank needs several models, and {call.inputs[0].path or 'the table'} has one. Give "
            "more files, name the column of model names with --model, or repeat --prediction or "
            "--score."
        )
    source = loaded.source()
    study = study_of(source.data, call.inference)
    for metric in study.metrics:
        amounts.need_direction(metric, "A ranking")
    models, summary = [], []
    for evidence in study.evidence:
        ranked = ranked_models(Sweep(evidence, "model"))
        models += ranked
        summary.append(rank_sentences.of_first(ranked, evidence.units))
    units = [evidence.units for evidence in study.evidence]
    return RankResult(
        models=models,
        summary=[*summary, rank_sentences.of_ranges(confidence)],
        **call.fields([source], units, [*study.diagnose(), *source.cautions()]),
    )
