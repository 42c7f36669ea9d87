"""After trying many configurations, what survives, and what is the winner really worth?"""

from __future__ import annotations

import os

import numpy as np

from evalaudit.analyses import amounts, sweep_tables
from evalaudit.analyses.call import Call
from evalaudit.analyses.comparing import all_against, compare_pairs, family_of, pairs_of
from evalaudit.analyses.diagnostics import diagnose
from evalaudit.analyses.evidence import Evidence, example_evidence, gather_evidence
from evalaudit.analyses.sweep_tables import budget_curve, multiplicity_of
from evalaudit.arrays import Floats, Mask
from evalaudit.cautions import Caution, caution
from evalaudit.errors import InputError, counted, first_few
from evalaudit.io.folders import data_files
from evalaudit.io.reader import Input
from evalaudit.reading.dataset import Dataset
from evalaudit.reading.loading import Loaded
from evalaudit.reading.overlap import example_texts, shared_examples
from evalaudit.results import sentences
from evalaudit.results.types import Figures, SweepResult, Winner, known, plain
from evalaudit.results.units import percent
from evalaudit.stats import selection
from evalaudit.stats.multiplicity import Family


def sweep_correct(call: Call) -> SweepResult:
    settings = call.options
    notes: list[str] = []
    loaded = call.load([file for item in call.inputs for file in _files_of(item, notes)])
    if (summary_only := sweep_tables.without_examples(call, loaded)) is not None:
        return summary_only
    settings.refuse(["n"], "with per-example predictions, from which it is read")
    if len(loaded.models) < 2:
        raise InputError(
            f"sweep-correct needs several configurations, and {loaded.tables[0].name} has one. "
            "Give more files or a folder, or name the column of configurations with --model."
        )
    study = loaded.study()
    evidence, *others = gather_evidence(study)
    if others:
        raise InputError("A sweep has one winner, by one metric. Give one --metric.")
    amounts.need_direction(evidence.metric, "Choosing a winner")
    sweep = Sweep(evidence)
    tied = sweep.tied()
    winner, best, units = sweep.winner(tied), sweep.best, evidence.units
    baseline = best if settings.baseline is None else loaded.baseline()
    matches = all_against(baseline, len(evidence.names))
    family = sweep.all_pairs() if settings.baseline is None else family_of(evidence, matches)
    comparisons = compare_pairs(
        pairs_of(evidence, matches), family, None, settings.correction or "max-t"
    )
    multiplicity, counts = multiplicity_of(
        comparisons, settings.correction or "max-t", evidence.alpha
    )
    ties = [evidence.names[model] for model in sweep.ranking if tied[model]]
    warnings = diagnose(study, [evidence], models=[best])
    summary = [_of_winner(winner, evidence), _of_ties(ties, evidence), counts]
    holdout = None
    if settings.holdout is not None and isinstance(study, Dataset):
        holdout, overlap = _holdout(call, study, best, study.requests[0].choice.name)
        warnings += overlap
        score = units.score_with_interval(holdout["estimate"], holdout["low"], holdout["high"])
        summary.insert(
            1,
            f"On the holdout it scores {score}"
            + (", but see the warning." if overlap else ": report that figure."),
        )
    notes += sentences.of_adjustment(comparisons, "comparison")
    notes += ["they also allow for the winner's having been chosen"] * (
        settings.baseline is None and family.size > 1
    )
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
            [study], [units], [*warnings, *sweep.undefined()], [*notes, sweep_tables.RANDOM_SEARCH]
        ),
    )
    return result


def _files_of(item: Input, notes: list[str]) -> list[Input]:
    """In a sweep, each file of a folder is a configuration."""
    if item.path is None or item.name is not None or not os.path.isdir(item.path):
        return [item]
    files, remarks = data_files(item.path)
    notes += remarks
    return [Input(str(path), folder=item.path) for path in files]


class Sweep:
    """`values` are signed so that higher is better; an undefined one is minus infinity."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.sign = evidence, evidence.units.sign
        signed = [
            self.sign * evidence.estimate(model).value for model in range(len(evidence.names))
        ]
        self.values: Floats = np.where(np.isnan(signed), -np.inf, signed)
        self.ranking = sorted(evidence.by_name, key=lambda model: -self.values[model])
        self.best = self.ranking[0]
        if np.isinf(self.values[self.best]):
            raise InputError(
                f"{evidence.metric.name} is undefined for every configuration, because "
                f"{evidence.metric.undefined_when}."
            )
        self.deficits = selection.chance_deficits(evidence.covariance, evidence.noise)

    def all_pairs(self) -> Family:
        """The winner might have been any of them, so the family is every pair."""
        count = len(self.values)
        return Family(count * (count - 1) / 2, np.sort(self.deficits.max(axis=0)).astype(float))

    def tied(self) -> Mask:
        """Those that no rival leads by more than luck would, were they the best (Hsu's method)."""
        evidence, defined = self.evidence, np.isfinite(self.values)
        filled = np.where(defined, self.values, self.values[defined].min())
        rivals = selection.strongest_rivals(filled, evidence.covariance)
        critical = np.quantile(self.deficits, 1 - evidence.alpha, axis=1).tolist()
        tied = defined.copy()
        for model in np.flatnonzero(self.values < self.values[self.best]).tolist():
            for rival in dict.fromkeys([self.best, int(rivals[model])]):
                if tied[model] and defined[rival]:
                    z = max(critical[model], selection.one_sided_z(evidence.alpha))
                    tied[model] = not evidence.estimate(model, rival).excludes_zero(z)
        return tied

    def winner(self, tied: Mask) -> Winner:
        evidence, estimate = self.evidence, self.evidence.estimate(self.best)
        name = evidence.names[self.best]
        if estimate.bounds is None:
            return Winner(name, estimate.value, None, None, None)
        defined = np.isfinite(self.values)
        order = [model for model in evidence.by_name if defined[model]]
        corrected = self.sign * selection.corrected_best(self.values[order], evidence.noise[order])
        luck = selection.luckiest_z(evidence.covariance, evidence.noise, tied, evidence.alpha / 2)
        cautious, usual = estimate.interval(max(luck, evidence.z)), estimate.interval(evidence.z)
        low, high = (cautious[0], usual[1]) if self.sign > 0 else (usual[0], cautious[1])
        return Winner(name, estimate.value, min(max(corrected, low), high), known(low), known(high))

    def undefined(self) -> list[Caution]:
        names = [self.evidence.names[model] for model in np.flatnonzero(np.isinf(self.values))]
        metric = self.evidence.metric
        message = (
            f"{metric.name} is undefined for {first_few(names)}, because {metric.undefined_when}. "
            "They cannot win, and still count as tried."
        )
        return [caution("undefined-metric", message, configurations=len(names))] * bool(names)


def _of_winner(winner: Winner, evidence: Evidence) -> str:
    units = evidence.units
    digits = units.digits(winner.estimate, winner.low, winner.high)
    start = (
        f"{winner.name} won, out of {len(evidence.names):,}, with {units.name} "
        f"{units.score(winner.estimate, digits)}"
    )
    if winner.corrected is None:
        return f"{start}; this data cannot say how much of that is luck."
    return (
        f"{start}. Allowing for the luck of being chosen, expect "
        f"{units.score(winner.corrected, digits)} ({percent(evidence.options.confidence)} interval "
        f"{units.interval(winner.low, winner.high, digits)})."
    )


def _of_ties(ties: list[str], evidence: Evidence) -> str:
    if len(ties) == 1:
        return "It stands alone: every other configuration is shown not to be the best."
    return (
        f"{len(ties):,} configurations cannot be told from the best: {sentences.listed(ties, 5)}."
    )


def _holdout(call: Call, sweep: Dataset, best: int, metric: str) -> tuple[Figures, list[Caution]]:
    options, name = (
        call.options.but(answers=None, metadata=None, where=None, metric=metric),
        sweep.names[best],
    )
    if column := next(
        (c for c in sweep.aligned.models[best].member.roles.fixed.items() if c[0] != "id"), None
    ):
        options = options.but(**{column[0]: column[1]})
    loaded = Loaded([options.holdout], options, call.reader)
    named = [member for member in loaded.models if member.name == name]
    if not named and (len(loaded.models) > 1 or loaded.models[0].name in sweep.names):
        raise InputError(
            f"--holdout has {first_few(m.name for m in loaded.models)}, and not the winner, "
            f"{name}. Give the winner's predictions."
        )
    dataset = Dataset(loaded.align(named or loaded.models), loaded.chosen)
    (evidence,) = example_evidence(dataset)
    texts = example_texts(dataset.aligned)
    shared = shared_examples(dataset.aligned, texts, sweep.aligned.models[best].member).mask
    count = 0 if shared is None else int(shared.sum())
    fresh = evidence if shared is None else evidence.subset(~shared)
    message = (
        f"{counted(count, 'example')} of the holdout's {dataset.aligned.n:,} were also used in the "
        "sweep. "
        + (
            "They are left out of its score."
            if fresh
            else "It is no holdout: its score is as inflated as the sweep's."
        )
    )
    figures = {**plain((fresh or evidence).model(0)), "name": name, "shared": count}
    return figures, [caution("holdout-overlap", message, shared=count)] * bool(count)
