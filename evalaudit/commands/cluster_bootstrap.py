"""What does the interval become when examples come in groups?"""

from __future__ import annotations

from dataclasses import replace
from typing import TypeVar

import numpy as np

from evalaudit.arrays import renumber
from evalaudit.call import Call
from evalaudit.dataset import Groups
from evalaudit.errors import InputError, first_few
from evalaudit.inference.example_evidence import ExampleEvidence
from evalaudit.inference.study import ExampleStudy
from evalaudit.reading import amounts
from evalaudit.reading.selection import Needs
from evalaudit.results import sentences
from evalaudit.results.types import Figure, Interval, Model, Result, known
from evalaudit.settings.analysis import Margin
from evalaudit.stats import clustering
from evalaudit.stats.calibrated import calibrated
from evalaudit.stats.dependence import Dependent

F = TypeVar("F", bound=Figure)
MOST_INFLUENTIAL = 3


def run(call: Call) -> Result:
    call.columns.refuse(["no_cluster"], "with cluster-bootstrap. Use summarize or compare")
    loaded = call.load(Needs())
    matches, source = loaded.pairs(call.gating.baseline), loaded.examples(call.command)
    dataset = source.data
    if dataset.clusters is None and dataset.order is None:
        raise InputError(
            f"{loaded.tables[0].name} has no column that is named like a cluster and groups its "
            "examples. Name one with --cluster; its columns are "
            f"{first_few(loaded.tables[0].header, 20)}."
        )
    study = ExampleStudy(dataset, call.inference)
    margins = {
        name: Margin(size)
        for name, size in amounts.margins(call.gating.margin, study.metrics).items()
    }
    models, comparisons, summary = [], [], []
    for place, evidence in enumerate(study.evidence):
        own = [
            _beside(evidence.model(m), evidence, dataset.clusters, m, None)
            for m in range(len(dataset.names))
        ]
        models += own
        shown = own[: sentences.MOST_SENTENCES]
        summary += [_worth(model, evidence.units.title) for model in shown if model.effective_n]
        if matches:
            pairs = study.compare(place, matches, margins.get(evidence.metric.name))
            pairs = [
                _beside(p, evidence, dataset.clusters, *match)
                for p, match in zip(pairs, matches, strict=True)
            ]
            comparisons += pairs
    units, confidence = [evidence.units for evidence in study.evidence], call.inference.confidence
    summary[:0] = (
        sentences.of_metrics(comparisons, units, confidence)
        if matches
        else sentences.of_models(models, units, confidence)
    )
    summary.append(
        "Report the calibrated interval: the other two are narrower than the data allows when "
        "clusters are few or unequal."
    )
    warnings = [*study.diagnose(matches), *source.cautions()]
    notes = [f"calibrated {note}" for note in sentences.of_adjustment(comparisons, "candidate")]
    fields = call.fields([source], units, warnings, notes)
    return Result(models=models, comparisons=comparisons, summary=summary, **fields)


def _beside(
    figure: F, evidence: ExampleEvidence, clusters: Groups | None, model: int, baseline: int | None
) -> F:
    evidence, model, baseline = evidence.narrowed(model, baseline)
    contrast, cluster = evidence.contrast(model, baseline), evidence.sample.cluster

    def ends(interval: tuple[float, float]) -> Interval:
        low, high = map(known, interval) if interval[0] < interval[1] else (None, None)
        return {"low": low, "high": high}

    resampled = evidence.bootstrap(model, baseline)
    figure = replace(
        figure,
        naive=ends(calibrated(contrast.with_clusters(None)).interval(evidence.z)),
        bootstrap={**ends(resampled.interval(evidence.z)), "se": known(resampled.se)},
    )
    if contrast.obstacle == "undefined":
        return figure
    # Both variances hold any weights, so their own loss of examples comes on top.
    effect, worth = clustering.design_effect(contrast), figure.effective_n or evidence.n
    figure = replace(figure, design_effect=known(effect), effective_n=known(worth / max(effect, 1)))
    if clusters is None or cluster is None:
        return figure
    shifts = clustering.cluster_shifts(
        contrast.plain if isinstance(contrast, Dependent) else contrast
    )
    present, sizes = renumber(clusters.codes[evidence.examples])[0], np.bincount(cluster)
    largest = np.argsort(-np.abs(shifts), kind="stable")[:MOST_INFLUENTIAL]
    return replace(
        figure,
        icc=known(clustering.resemblance(contrast.pushes(False), cluster).icc),
        influential=[
            {"cluster": clusters.names[int(present[c])], "n": sizes[c], "shift": shifts[c]}
            for c in largest
            if shifts[c]
        ],
    )


def _worth(model: Model, metric: str) -> str:
    design = f"{model.clusters:,} clusters" if model.clusters else "time order"
    return (
        f"For {model.name}'s {metric}, the {model.n:,} examples in {design} "
        f"are worth about {model.effective_n:,.0f} independent ones."
    )
