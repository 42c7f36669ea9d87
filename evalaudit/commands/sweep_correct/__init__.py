"""After trying many configurations, what survives, and what is the winner really worth?"""

from __future__ import annotations

from typing import cast

import numpy as np

from evalaudit.call import Call
from evalaudit.cautions import Caution, caution
from evalaudit.commands.sweep_correct import tables
from evalaudit.commands.sweep_correct.tables import budget_curve, multiplicity_of
from evalaudit.errors import InputError, counted
from evalaudit.inference.evidence import Evidence
from evalaudit.inference.study import ExampleStudy, study_of
from evalaudit.inference.sweep import Sweep
from evalaudit.reading import amounts
from evalaudit.reading.assembly import Assembly
from evalaudit.reading.holdout import read_holdout
from evalaudit.reading.loading import Loaded, Source
from evalaudit.reading.replicates import NEEDS_EXAMPLES
from evalaudit.reading.selection import Needs
from evalaudit.results import sentences
from evalaudit.results.types import Holdout, SweepResult, Winner, plain
from evalaudit.results.units import percent


def run(call: Call) -> SweepResult:
    files, notes = call.each_file()
    loaded = call.load(Needs(trials=True), files, one_metric=True)
    if (summary_only := tables.without_examples(call, loaded)) is not None:
        return summary_only
    call.planning.refuse(["n"], "with per-example predictions, from which it is read")
    if len(loaded.models) < 2:
        raise InputError(
            f"sweep-correct needs several configurations, and {loaded.tables[0].name} has one. "
            "Give more files or a folder, or name the column of configurations with --model."
        )
    source = loaded.source()
    study, wanted = study_of(source.data, call.inference), call.gating.baseline
    evidence, *others = study.evidence
    if others:
        raise InputError("A sweep has one winner, by one metric. Give one --metric.")
    amounts.need_direction(evidence.metric, "Choosing a winner")
    sweep = Sweep(evidence)
    winner, best, units = sweep.winner(), sweep.best, evidence.units
    correction = call.search.correction or "max-t"
    with_winner = comparisons = sweep.compare(None, correction)
    if wanted is not None:
        comparisons = sweep.compare(loaded.baseline(wanted), correction)
    multiplicity, counts = multiplicity_of(comparisons, correction, evidence.alpha)
    # The comparisons that are reported have the last word, so the ties never contradict them.
    ties = sweep.tied([*with_winner, *comparisons])
    warnings = [*study.diagnose(models=[best]), *source.cautions()]
    summary = [_of_winner(winner, evidence), _of_ties(ties, evidence), counts]
    holdout = None
    if call.search.holdout is not None:
        holdout, overlap = _holdout(call, loaded, source, best)
        warnings += overlap
        score = units.score_with_interval(holdout["estimate"], holdout["low"], holdout["high"])
        start = f"{winner.name} scores {score} on the holdout"
        # A clean holdout gives the figure to report, so it comes before the sweep's own.
        summary.insert(
            1 if overlap else 0,
            f"{start}, but see the warning." if overlap else f"{start}: report that figure.",
        )
    notes += sentences.of_adjustment(comparisons, "comparison")
    if wanted is None and sweep.family.size > 1:
        notes.append("they also allow for the luck of picking the winner")
    result = SweepResult(
        models=evidence.models(),
        comparisons=comparisons,
        winner=winner,
        tied_with_best=ties,
        expected_best=budget_curve(sweep.values[np.isfinite(sweep.values)], units),
        multiplicity=multiplicity,
        holdout=holdout,
        summary=summary,
        **call.fields(
            [source], [units], [*warnings, *sweep.undefined()], [*notes, tables.RANDOM_SEARCH]
        ),
    )
    return result


def _of_winner(winner: Winner, evidence: Evidence) -> str:
    units = evidence.units
    digits = units.digits(winner.estimate, winner.low, winner.high)
    start = (
        f"{winner.name} won, out of {len(evidence.names):,}, with {units.title} "
        f"{units.score(winner.estimate, digits)}"
    )
    if winner.corrected is None:
        return f"{start}; this data cannot say how much of that is luck."
    return (
        f"{start}. Allowing for the luck of being chosen, expect "
        f"{units.score(winner.corrected, digits)} ({percent(evidence.inference.confidence)} "
        f"interval {units.range_in_words(winner.low, winner.high, digits)})."
    )


def _of_ties(ties: list[str], evidence: Evidence) -> str:
    if len(ties) == 1:
        return "It is a clear winner: no other configuration is close enough to be the best."
    return f"{len(ties):,} configurations could be the best: {sentences.listed(ties, 5)}."


def _holdout(call: Call, loaded: Loaded, sweep: Source, best: int) -> tuple[Holdout, list[Caution]]:
    if not isinstance(sweep, Assembly):
        raise InputError(f"--holdout cannot be used {NEEDS_EXAMPLES}.")
    dataset, shared = read_holdout(call.search.holdout, loaded, sweep, best)
    (evidence,), name = ExampleStudy(dataset, call.inference).evidence, sweep.data.names[best]
    count = 0 if shared is None else int(shared.sum())
    fresh = evidence if shared is None else evidence.subset(~shared)
    message = (
        f"The sweep also used {count:,} of the holdout's {counted(dataset.n, 'example')}. "
        + (
            "They are left out of its score."
            if fresh
            else "So it is not a holdout, and its score is as inflated as the sweep's."
        )
    )
    figures = cast(Holdout, {**plain((fresh or evidence).model(0)), "name": name, "shared": count})
    return figures, [caution("holdout-overlap", message, shared=count)] if count else []
