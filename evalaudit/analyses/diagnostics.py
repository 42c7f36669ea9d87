"""Warnings about a result: what could mislead in it, by how much, and what to do."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from evalaudit.analyses.evidence import Evidence, ExampleEvidence, ReplicateEvidence
from evalaudit.analyses.hidden_clusters import hidden_clustering
from evalaudit.arrays import is_binary, total_by
from evalaudit.cautions import Caution, caution
from evalaudit.errors import InputError, counted, quote
from evalaudit.metrics.scores import Mean
from evalaudit.reading.dataset import Dataset
from evalaudit.reading.loading import Study
from evalaudit.results.units import percent
from evalaudit.stats.contrast import FEWEST_CLUSTERS
from evalaudit.stats.distributions import z_from_p
from evalaudit.stats.proportions import wilson

SMALL_SAMPLE = 100
FEW_DISAGREEMENTS = 20
FEW_CLUSTERS = 20
WEAK_CLASS_GAP = 0.2


def diagnose(
    study: Study,
    overall: Sequence[Evidence],
    pairs: Sequence[tuple[int, int]] = (),
    models: Sequence[int] | None = None,
) -> list[Caution]:
    """`models` limits the warnings about single models to some of them."""
    found = []
    for evidence in overall:
        shown = range(len(evidence.names)) if models is None else models
        found += evidence.cautions
        for model, other in [*((model, None) for model in shown), *pairs]:
            found += obstacles(evidence, model, other)
        for pair in pairs:
            found += _runs(evidence, *pair)
        if isinstance(evidence, ExampleEvidence) and isinstance(study, Dataset):
            found += _size(evidence, shown[0], study)
            for model in shown:
                found += [*_shape(evidence, model), *_classes(evidence, model, study)]
            for pair in pairs:
                found += _differences(evidence, *pair)
            if evidence is overall[0]:
                found += hidden_clustering(
                    study, evidence, [*pairs[:3], *((m, None) for m in shown[:2])]
                )
    return [*found, *study.cautions()]


def obstacles(evidence: Evidence, model: int, baseline: int | None) -> Iterator[Caution]:
    obstacle, name, metric = (
        evidence.estimate(model, baseline).obstacle,
        evidence.names[model],
        evidence.metric,
    )
    if obstacle == "undefined" and baseline is None:
        where = (
            " (in at least one group or run)"
            if evidence.options.macro or len(evidence.run_values(model)) > 1
            else ""
        )
        message = (
            f"{metric.name} is undefined for {name}, because {metric.undefined_when}{where}. Check "
            "the labels, or use another metric."
        )
        yield caution("undefined-metric", message, model=name, metric=metric.name)
    elif obstacle == "too-few-clusters":
        assert isinstance(evidence, ExampleEvidence)
        message = (
            f"Too few clusters for any conclusion: there are {evidence.sample.units}, and an "
            f"interval needs {FEWEST_CLUSTERS} that bear on {metric.name}. Collect more, or use "
            f"{'--by in place of --cluster' if evidence.options.cluster else '--no-cluster'} to "
            "speak of just these."
        )
        yield caution("too-few-clusters", message, clusters=evidence.sample.units)
    elif obstacle == "no-spread":
        what = (
            f"{name}'s {metric.name}"
            if baseline is None
            else f"The difference between {name} and {evidence.names[baseline]}"
        )
        remedy = (
            "Add runs"
            if isinstance(evidence, ReplicateEvidence)
            else "Add examples" + ", or give the scores' --range" * (metric.needs == "score")
        )
        yield caution(
            "no-spread",
            f"{what} does not vary and has no known range, so it has no interval. {remedy}.",
            model=name,
        )


def _size(evidence: ExampleEvidence, model: int, study: Dataset) -> Iterator[Caution]:
    sample, contrast, n = evidence.sample, evidence.contrast(model), evidence.n
    if contrast.obstacle:
        return
    uniform = evidence.metric.is_mean and sample.is_uniform
    worth = n if uniform else round(1 / float((contrast.mass**2).sum()))
    if sample.weight is not None and worth < n / 2:
        message = (
            f"The weights leave {n:,} examples worth about {worth:,}. Collect more of the heavily "
            "weighted kind."
        )
        yield caution("low-effective-size", message, n=n, effective_n=worth)
    elif n < SMALL_SAMPLE or worth < SMALL_SAMPLE / 2:
        rests = (
            f"Only {counted(n, 'example')}"
            if n < SMALL_SAMPLE
            else f"{evidence.metric.name} rests on about {worth} examples"
        )
        remedy = "Loosen --where, or add" if evidence.options.where else "Add"
        message = (
            f"{rests}, so only a large difference can show. {remedy} examples; `evalaudit power` "
            "says how many."
        )
        yield caution("small-sample", message, n=n, effective_n=worth)
    if sample.units < min(FEW_CLUSTERS, n) and study.clusters is not None:
        message = (
            f"Only {sample.units} clusters by {quote(study.clusters.column)}, so the intervals are "
            "wide. More clusters narrow them; more examples in each help little."
        )
        yield caution("few-clusters", message, clusters=sample.units)


def _shape(evidence: ExampleEvidence, model: int) -> Iterator[Caution]:
    metric, name, n = evidence.metric, evidence.names[model], evidence.n
    if evidence.contrast(model).obstacle or evidence.contrast(model).counts is not None:
        return
    if math.isinf(metric.high - metric.low) and not metric.is_median:
        squares = evidence.contrast(model).pushes(False) ** 2
        share = float(squares.max() / squares.sum()) if squares.any() else 0.0
        if share > max(0.2, 10 / n):
            remedy = "or use --metric median" if metric.needs == "score" else "and add examples"
            message = (
                f"One example makes {percent(share)} of the variance in {name}'s {metric.name}. "
                "With rare large values, any interval may be too narrow. Look at the extremes, "
                f"{remedy}."
            )
            yield caution("heavy-tail", message, model=name, share=share)
    if metric.needs == "score" and not is_binary(scores := evidence.profiles[model].example_scores):
        ordered = np.sort(scores)
        lower, median, upper = np.interp([0.25, 0.5, 0.75], np.linspace(0, 1, n), ordered).tolist()
        mean, steps = float(scores.mean()), np.diff(ordered)
        # Rounded scores put the median up to half a step from the mean.
        rounding = float(steps[steps > 0].min()) / 2 if np.count_nonzero(steps) > 1 else 0.0
        if abs(mean - median) > max(
            0.22 * (upper - lower) * max(1, 10 / math.sqrt(n)), rounding, 1e-9 * abs(mean)
        ):
            other = "mean" if metric.is_median else "median"
            message = (
                f"For {name} the mean ({mean:.4g}) and the median ({median:.4g}) tell different "
                f"stories: a minority of scores pulls the mean. See --metric {other} too."
            )
            yield caution("mean-median-gap", message, model=name, mean=mean, median=median)


def _classes(evidence: ExampleEvidence, model: int, study: Dataset) -> Iterator[Caution]:
    name, scores = evidence.names[model], evidence.scores(model)
    if (
        evidence.metric.name not in ("accuracy", "weighted-f1")
        or not study.labels.exist
        or scores is None
    ):
        return
    try:
        is_used = "label" in study.answers.used
        if not (is_used or (study.labels.are_plainly_named and study.labels.kind == "classes")):
            return
        label = study.labels.codes[evidence.examples]
    except InputError:
        return  # the score did not need the labels, so a fault in them must not stop it
    sizes = np.bincount(label)
    if np.count_nonzero(sizes) < 2 or len(sizes) > evidence.n / 2:
        return
    overall, majority = float(scores.mean()), float(sizes.max() / evidence.n)
    names, column = study.labels.names, study.labels.holders[0].column
    if wilson(overall, evidence.n, evidence.z)[0] <= majority:
        message = (
            f"{name}'s accuracy, {percent(overall)}, is not clearly better than always guessing "
            f"{quote(names[sizes.argmax()])}, which gets {percent(majority)}. See --metric "
            "balanced-accuracy."
        )
        yield caution(
            "no-better-than-majority", message, model=name, accuracy=overall, majority=majority
        )
    recall = total_by(label, scores, len(sizes)) / np.maximum(sizes, 1)
    z = z_from_p(0.05 / len(sizes))
    suspects = np.flatnonzero((recall < overall - WEAK_CLASS_GAP) & (sizes > 0))
    weak = [
        code
        for code in suspects.tolist()
        if wilson(recall[code], sizes[code], z)[1] < overall - WEAK_CLASS_GAP / 4
    ]
    if weak:
        code = min(weak, key=recall.__getitem__)
        shown = evidence.options.per_class or evidence.options.by == column
        message = (
            f"{name} gets {percent(recall[code])} of the {sizes[code]:,} {quote(names[code])} "
            f"examples right, against {percent(overall)} overall. "
            + (
                "See that class's row."
                if shown
                else f"See --by {column}, or --metric balanced-accuracy."
            )
        )
        yield caution(
            "weak-class", message, model=name, label=names[code], recall=recall[code], n=sizes[code]
        )


def _differences(evidence: ExampleEvidence, model: int, baseline: int) -> Iterator[Caution]:
    names = f"{evidence.names[model]} and {evidence.names[baseline]}"
    fixed, broken = evidence.changes(model, baseline)
    if (
        fixed is not None
        and broken is not None
        and fixed + broken < min(FEW_DISAGREEMENTS, evidence.n)
    ):
        message = (
            f"{names} differ on "
            f"{'only ' * bool(fixed + broken)}{counted(fixed + broken, 'example')}, and the "
            "comparison rests on those. "
            + (
                "Check that these are the right files."
                if not fixed + broken
                else "Add examples."
                if evidence.options.flips
                else "Read them (compare --flips FILE), or add examples."
            )
        )
        yield caution(
            "few-disagreements",
            message,
            candidate=evidence.names[model],
            fixed=fixed,
            broken=broken,
        )
    estimate = evidence.estimate(model, baseline)
    if type(evidence.metric) is Mean and fixed is not None and broken is not None:
        lead = (fixed - broken) * evidence.units.sign
        if lead * estimate.value < 0 and abs(lead) > 3 * math.sqrt(fixed + broken):
            message = (
                f"Between {names}, the mean favours one and most examples the other ({fixed:,} "
                f"fixed, {broken:,} broken): a few large changes decide it. See --metric median "
                "too."
            )
            yield caution(
                "mean-median-gap",
                message,
                candidate=evidence.names[model],
                fixed=fixed,
                broken=broken,
            )


def _runs(evidence: Evidence, model: int, baseline: int) -> Iterator[Caution]:
    if isinstance(evidence, ReplicateEvidence) and evidence.table.folds:
        return
    runs = {evidence.names[one]: evidence.run_values(one) for one in (model, baseline)}
    spreads = [float(values.std(ddof=1)) for values in runs.values() if len(values) > 1]
    difference, units = abs(evidence.estimate(model, baseline).value), evidence.units
    if spreads and difference < max(spreads):
        digits = units.digits(max(spreads))
        message = (
            f"The difference between {' and '.join(runs)}, {units.amount(difference, digits)}, is "
            f"smaller than the spread between seeds (sd {units.amount(max(spreads), digits)}). One "
            "run of each could rank them either way: pick by the mean of several."
        )
        yield caution("seed-noise", message, difference=difference, sd=max(spreads))
    if len(spreads) == 1:
        alone, other = sorted(runs, key=lambda name: len(runs[name]))
        message = (
            f"{alone} has one run, and is taken to vary between seeds as {other} does. Train it "
            "with more seeds."
        )
        yield caution("one-run", message, model=alone)
