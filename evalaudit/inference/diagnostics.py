"""Warnings about a result: what could mislead in it, by how much, and what to do."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from evalaudit.arrays import effective_n, is_binary, total_by
from evalaudit.cautions import Caution, caution
from evalaudit.dataset import Dataset
from evalaudit.errors import counted, flag, quote
from evalaudit.inference.comparisons import Matches, family_of
from evalaudit.inference.evidence import Evidence
from evalaudit.inference.example_evidence import ExampleEvidence
from evalaudit.metrics.median import Quantile
from evalaudit.metrics.operating_point import SensitivityAt
from evalaudit.results.sentences import listed
from evalaudit.results.units import percent
from evalaudit.stats.distributions import z_from_p
from evalaudit.stats.ladder import Ladder
from evalaudit.stats.proportions import wilson

SMALL_SAMPLE = 100
FEW_DISAGREEMENTS = 20
FEW_CLUSTERS = 20
WEAK_CLASS_GAP = 0.2


def of_estimates(evidence: Evidence, models: Sequence[int], matches: Matches) -> Iterator[Caution]:
    """For any kind of study: figures that cannot be had, and differences between seeds."""
    yield from evidence.cautions
    for model, baseline in [*((model, None) for model in models), *matches]:
        if obstacle := evidence.obstacle(model, baseline):
            yield obstacle
    for match in matches:
        yield from _runs(evidence, *match)
    z = family_of(evidence, matches).critical(evidence.alpha) if matches else evidence.z
    for model, baseline in matches:
        if remark := evidence.floor_remark(model, baseline, 0, z):
            name = evidence.names[model]
            message = (
                f"For {name} against {evidence.names[baseline]}, the interval for "
                f"{evidence.units.title} includes zero. {remark} Add examples."
            )
            yield caution("floor-decides", message, candidate=name, metric=evidence.metric.name)


def of_examples(
    dataset: Dataset,
    evidence: ExampleEvidence,
    models: Sequence[int],
    matches: Matches,
    lists_flips: bool,
) -> Iterator[Caution]:
    yield from _unbounded(evidence, models, matches)
    yield from _loose_threshold(evidence, models)
    yield from _size(evidence, models[0], dataset)
    yield from _rare_classes(evidence, models[0], dataset)
    for model in models:
        yield from _shape(evidence, model)
        yield from _classes(evidence, model, dataset)
    for match in matches:
        yield from _differences(evidence, *match, lists_flips)


def _unbounded(
    evidence: ExampleEvidence, models: Sequence[int], matches: Matches
) -> Iterator[Caution]:
    metric, n = evidence.metric, evidence.n
    contrasts = [own for own in map(evidence.contrast, models) if not own.obstacle]
    if not isinstance(metric, Quantile) or not contrasts:
        return
    z = family_of(evidence, matches).critical(evidence.alpha) if matches else evidence.z
    needed = max(Ladder(own.model, metric.q).examples_needed(z) for own in contrasts)
    if needed > n:
        side = "a finite" if metric.q == 0.5 else "an upper" if metric.q > 0.5 else "a lower"
        remedy = "Add examples" if contrasts[0].sample.units == n else "Add clusters"
        remedy += "." if metric.q == 0.5 else ", or use a percentile nearer the median."
        adjusted = f", with {len(matches)} comparisons to allow for" if len(matches) > 1 else ""
        message = (
            f"{counted(n, 'example')} cannot put {side} limit on {evidence.units.title}{adjusted}: "
            f"it may lie beyond every score that was seen. That takes {needed:,} examples. {remedy}"
        )
        yield caution("small-sample", message, n=n, metric=metric.name, examples_needed=needed)


def _loose_threshold(evidence: ExampleEvidence, models: Sequence[int]) -> Iterator[Caution]:
    metric = evidence.metric
    if isinstance(metric, SensitivityAt) and any(
        evidence.profiles[model].by_unit.overshoot for model in models
    ):
        needed = counted(metric.fewest_to_set_threshold, f"{metric.threshold_class} example")
        message = (
            f"A lower bound on {metric.name} takes {needed}: with fewer, the threshold may lie "
            "beyond every score that was seen. Add some, or fix a lower percentage."
        )
        yield caution("small-sample", message, n=evidence.n, metric=metric.name)


def _size(evidence: ExampleEvidence, model: int, dataset: Dataset) -> Iterator[Caution]:
    sample, contrast, n = evidence.sample, evidence.contrast(model), evidence.n
    if contrast.obstacle:
        return
    uniform = evidence.metric.is_mean and sample.is_uniform
    worth = n if uniform else round(effective_n(contrast.mass))
    if sample.weight is not None and worth < n / 2:
        message = (
            f"With these weights, the {n:,} examples are only as precise as about {worth:,} equal "
            "ones. Collect more of the heavily weighted kind."
        )
        yield caution("low-effective-size", message, n=n, effective_n=worth)
    elif n < SMALL_SAMPLE or worth < SMALL_SAMPLE / 2:
        rests = (
            f"There {'is' if n == 1 else 'are'} only {counted(n, 'example')}"
            if n < SMALL_SAMPLE
            else f"{evidence.units.title} depends on only about {counted(worth, 'example')}"
        )
        remedy = f"Loosen {flag('where')}, or add" if dataset.is_filtered else "Add"
        message = (
            f"{rests}, so small differences will not show. {remedy} examples; `evalaudit power` "
            "says how many."
        )
        yield caution("small-sample", message, n=n, effective_n=worth)
    if sample.units < min(FEW_CLUSTERS, n) and dataset.clusters is not None:
        message = (
            f"There are only {sample.units} clusters by {quote(dataset.clusters.column)}, so the "
            "intervals are wide. More clusters narrow them; more examples in each help little."
        )
        yield caution("few-clusters", message, clusters=sample.units)


def _rare_classes(evidence: ExampleEvidence, model: int, dataset: Dataset) -> Iterator[Caution]:
    contrast, classes = evidence.contrast(model), dataset.classes
    if classes is None or not evidence.metric.averages_classes or contrast.rare is None:
        return
    codes, sizes = np.unique(classes.codes[evidence.examples][contrast.rare], return_counts=True)
    rarest = np.argsort(sizes, kind="stable")
    named = [f"{quote(classes.names[codes[k]])} ({counted(sizes[k], 'example')})" for k in rarest]
    share = float(contrast.mass[contrast.rare].sum())
    message = (
        f"{percent(share)} of {evidence.metric.name} rests on {listed(named, 3)}, which widens the "
        "interval. Add examples of rare classes, or see "
        f"{flag('metric', 'weighted-f1')}."
    )
    yield caution("rare-class", message, label=classes.names[codes[rarest[0]]], share=share)


def _shape(evidence: ExampleEvidence, model: int) -> Iterator[Caution]:
    metric, name, n = evidence.metric, evidence.names[model], evidence.n
    if evidence.contrast(model).obstacle or evidence.contrast(model).counts is not None:
        return
    if math.isinf(metric.high - metric.low) and metric.is_smooth:
        squares = evidence.contrast(model).pushes(False) ** 2
        share = float(squares.max() / squares.sum()) if squares.any() else 0.0
        if share > max(0.2, 10 / n):
            remedy = (
                f"or use {flag('metric', 'median')}"
                if metric.needs == "score"
                else "and add examples"
            )
            message = (
                f"One example accounts for {percent(share)} of the variance in {name}'s "
                f"{evidence.units.title}. With rare large values, any interval may be too narrow. "
                f"Look at the extremes, {remedy}."
            )
            yield caution("heavy-tail", message, model=name, share=share)
    has_centre = metric.needs == "score" and metric.counterpart
    if has_centre and not is_binary(scores := evidence.profiles[model].example_scores):
        ordered = np.sort(scores)
        lower, median, upper = np.interp([0.25, 0.5, 0.75], np.linspace(0, 1, n), ordered).tolist()
        mean, steps = float(scores.mean()), np.diff(ordered)
        # Rounded scores put the median up to half a step from the mean.
        rounding = float(steps[steps > 0].min()) / 2 if np.count_nonzero(steps) > 1 else 0.0
        if abs(mean - median) > max(
            0.22 * (upper - lower) * max(1, 10 / math.sqrt(n)), rounding, 1e-9 * abs(mean)
        ):
            units = evidence.units
            digits, of = units.digits(mean, median), units.column or metric.column or "score"
            message = (
                f"{name}'s mean {of} ({units.score(mean, digits)}) is far from its median "
                f"({units.score(median, digits)}): a minority of scores pulls the mean "
                f"{'up' if mean > median else 'down'}. See "
                f"{flag('metric', metric.counterpart)} too."
            )
            yield caution("mean-median-gap", message, model=name, mean=mean, median=median)


def _classes(evidence: ExampleEvidence, model: int, dataset: Dataset) -> Iterator[Caution]:
    name, scores = evidence.names[model], evidence.scores(model)
    if not evidence.metric.hides_classes or dataset.classes is None or scores is None:
        return
    label = dataset.classes.codes[evidence.examples]
    sizes = np.bincount(label)
    if np.count_nonzero(sizes) < 2 or len(sizes) > evidence.n / 2:
        return
    overall, majority = float(scores.mean()), float(sizes.max() / evidence.n)
    names, column = dataset.classes.names, dataset.classes.column
    if wilson(overall, evidence.n, evidence.z)[0] <= majority:
        message = (
            f"{name}'s accuracy, {percent(overall)}, is not clearly better than always guessing "
            f"{quote(names[int(sizes.argmax())])}, which gets {percent(majority)}. See "
            f"{flag('metric', 'balanced-accuracy')}."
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
        shown = dataset.by is not None and dataset.by.column == column
        message = (
            f"{name} is right on {percent(recall[code])} of the {counted(sizes[code], 'example')} "
            f"of class {quote(names[code])}, against {percent(overall)} overall. "
            + (
                "See that class's row."
                if shown
                else f"See {flag('by', column)}, or {flag('metric', 'balanced-accuracy')}."
            )
        )
        yield caution(
            "weak-class", message, model=name, label=names[code], recall=recall[code], n=sizes[code]
        )


def _differences(
    evidence: ExampleEvidence, model: int, baseline: int, lists_flips: bool
) -> Iterator[Caution]:
    names = f"{evidence.names[model]} and {evidence.names[baseline]}"
    fixed, broken = evidence.changes(model, baseline)
    if (
        fixed is not None
        and broken is not None
        and fixed + broken < min(FEW_DISAGREEMENTS, evidence.n)
    ):
        remedy = f"List the changes with compare {flag('flips', 'FILE')}, or add examples."
        message = (
            f"{names} differ on only {counted(fixed + broken, 'example')}, which is little to go "
            f"on. {'Add examples.' if lists_flips else remedy}"
            if fixed + broken
            else f"{names} score the same on every example. Check that these are the right inputs."
        )
        yield caution(
            "few-disagreements",
            message,
            candidate=evidence.names[model],
            fixed=fixed,
            broken=broken,
        )
    estimate = evidence.estimate(model, baseline)
    if (
        evidence.metric.needs == "score"
        and evidence.metric.is_mean
        and fixed is not None
        and broken is not None
    ):
        lead = (fixed - broken) * evidence.units.sign
        if lead * estimate.value < 0 and abs(lead) > 3 * math.sqrt(fixed + broken):
            order = (model, baseline) if fixed < broken else (baseline, model)
            by_mean, by_count = (evidence.names[one] for one in order)
            message = (
                f"The mean favours {by_mean}, but most examples favour {by_count} ({fixed:,} "
                f"fixed, {broken:,} broken): a few large changes decide the mean. See "
                f"{flag('metric', 'median')} too."
            )
            yield caution(
                "mean-median-gap",
                message,
                candidate=evidence.names[model],
                fixed=fixed,
                broken=broken,
            )


def _runs(evidence: Evidence, model: int, baseline: int) -> Iterator[Caution]:
    runs = {evidence.names[one]: evidence.seed_values(one) for one in (model, baseline)}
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
            f"{alone} has one run, and is assumed to vary between seeds as {other} does. Train it "
            "with more seeds."
        )
        yield caution("one-run", message, model=alone)
