"""Sweeps with no per-example data: a list of p-values, or a table with one score a trial."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from evalaudit.arrays import Floats
from evalaudit.call import Call
from evalaudit.cautions import caution
from evalaudit.errors import InputError, counted
from evalaudit.reading import amounts
from evalaudit.reading.loading import Loaded
from evalaudit.reading.trials import Trials, read_trials
from evalaudit.results.types import (
    Adjustment,
    BudgetPoint,
    Comparison,
    Figures,
    Model,
    Multiplicity,
    SweepResult,
    Winner,
    known,
)
from evalaudit.results.units import Units, percent
from evalaudit.stats import selection
from evalaudit.stats.multiplicity import adjust_p_values

RANDOM_SEARCH = "the expected best by budget assumes random search, not an adaptive one"
EVERY_BUDGET_UP_TO = 2000
_NO_INTERVAL: Figures = {"n": None, "low": None, "high": None, "se": None, "method": "none"}


def budget_curve(signed: Floats, units: Units) -> list[BudgetPoint]:
    count = len(signed)
    budgets = list(range(1, count + 1))
    if count > EVERY_BUDGET_UP_TO:
        budgets = np.unique(np.geomspace(1, count, 200).round().astype(int)).tolist()
    best = selection.expected_best(signed, budgets)
    return [
        {"budget": budget, "estimate": units.sign * value}
        for budget, value in zip(budgets, best, strict=True)
    ]


def multiplicity_of(
    pairs: Sequence[Comparison], correction: Adjustment, alpha: float
) -> tuple[Multiplicity, str]:
    """How many look significant before and after correction, as figures and as a sentence."""
    raw = [pair.p_value if pair.p_unadjusted is None else pair.p_unadjusted for pair in pairs]
    before = sum(p is not None and p < alpha for p in raw)
    after = sum(pair.verdict != "inconclusive" for pair in pairs)
    risk = 1 - (1 - alpha) ** len(pairs)
    figures: Multiplicity = {
        "correction": correction,
        "tests": len(pairs),
        "significant_before": before,
        "significant_after": after,
        "false_win_chance": risk,
    }
    what = counted(len(pairs), "comparison") + (
        f" with {pairs[0].baseline}" if pairs[0].baseline else ""
    )
    return figures, (
        f"Of {what}, {before:,} looked significant before correction and {after:,} after it "
        f"({correction}). Uncorrected, the chance of at least one false win is up to {risk:.0%}."
    )


def without_examples(call: Call, loaded: Loaded) -> SweepResult | None:
    trials = read_trials(loaded, wants_bound=call.planning.n is not None)
    if trials is None:
        return None
    reason = "without per-example predictions"
    call.refuse(
        [
            "holdout",
            "baseline",
            "cluster",
            "time",
            "weight",
            "macro",
            "answers",
            "metadata",
            "threshold",
            "metric",
        ],
        reason,
    )
    return _p_values(call, trials) if trials.are_p_values else _scores(call, trials)


def _p_values(call: Call, trials: Trials) -> SweepResult:
    call.refuse(["n"], "with a list of p-values")
    correction: Adjustment = call.search.correction or "holm"
    alpha = round(1 - call.inference.confidence, 12)
    if correction == "max-t":
        raise InputError(
            "--correction max-t needs per-example predictions. For a list of p-values, use holm."
        )
    adjusted = adjust_p_values(trials.values, correction)
    comparisons = [
        Comparison(
            metric="p-value",
            baseline=None,
            candidate=name,
            estimate=None,
            p_value=known(p),
            p_unadjusted=known(raw),
            adjustment=correction,
            verdict="significant" if p < alpha else "inconclusive",
            **_NO_INTERVAL,
        )
        for name, raw, p in zip(trials.names, trials.values, adjusted, strict=True)
    ]
    multiplicity, counts = multiplicity_of(comparisons, correction, alpha)
    message = (
        "A list of p-values cannot give a winner's score, intervals or ties. For those, give each "
        "configuration's predictions."
    )
    warnings = [caution("no-example-data", message), *trials.table.cautions]
    if undefined := int(np.isnan(trials.values).sum()):
        message = f"Undefined p-values ({undefined}) still count in the family. Rerun those tests."
        warnings.append(caution("missing-data", message, missing=undefined))
    fields = call.fields([trials], [Units("p-value", None, False)], warnings)
    return SweepResult(
        comparisons=comparisons, multiplicity=multiplicity, summary=[counts], **fields
    )


def _scores(call: Call, trials: Trials) -> SweepResult:
    call.refuse(["correction"], "with one score per trial, which gives no p-values")
    metric, n = trials.metric(call.scoring), call.planning.n
    amounts.need_direction(metric, "Choosing a winner")
    units, finished = Units(trials.column, metric.higher_is_better, False), ~np.isnan(trials.values)
    names = [name for name, done in zip(trials.names, finished, strict=True) if done]
    scores = trials.values[finished]
    best = min(
        np.flatnonzero(scores * units.sign == np.max(scores * units.sign)), key=names.__getitem__
    )
    score, inflation, tried = float(scores[best]), None, len(scores) + trials.eliminated
    summary = [
        f"{names[best]} won, out of {tried:,}, with {units.name} {score:.6g}. Expect worse on "
        "fresh data, since part of a winner's lead is luck."
    ]
    if n is not None:
        if math.isinf(metric.high - metric.low):
            raise InputError("A bound on the inflation needs the scores' --range.")
        # The scores nearest the middle of the range can vary most.
        se = math.sqrt(float(np.max((scores - metric.low) * (metric.high - scores))) / n)
        inflation = selection.largest_inflation(se, tried)
        summary.append(
            f"For a mean over {n:,} independent examples, expect an inflation of at most "
            f"{inflation:.2g}. (For AUC or F1, give as --n the size of the smaller class.)"
        )
    message = (
        "With one score per trial there is no corrected score, interval or set of ties. Give each "
        f"trial's predictions{'' if n else ', or --n for a bound on the inflation'}, and test the "
        "winner on fresh data."
    )
    warnings = [caution("no-example-data", message), *trials.table.cautions]
    if trials.is_adaptive:
        message = (
            "The expected best by budget assumes random search. This search may be adaptive, as "
            "Optuna's is by default, and then the curve is too rosy at small budgets."
        )
        warnings.append(caution("adaptive-search", message))
    if unfinished := int(np.sum(~finished)):
        message = (
            f"Left out {counted(unfinished, 'trial')} that failed, got pruned or had no score "
            f"({percent(unfinished / len(finished))})."
        )
        warnings.append(caution("missing-data", message, missing=unfinished))
    return SweepResult(
        models=[
            Model(name=name, metric=units.name, estimate=value, **_NO_INTERVAL)
            for name, value in zip(names, scores.tolist(), strict=True)
        ],
        winner=Winner(names[best], score, None, None, None, inflation),
        expected_best=budget_curve(scores * units.sign, units),
        summary=summary,
        **call.fields([trials], [units], warnings, [RANDOM_SEARCH]),
    )
