"""What is known about a future test set: from a pilot, or from numbers alone."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from evalaudit.cautions import Caution, caution
from evalaudit.errors import InputError, counted
from evalaudit.inference.comparisons import Matches, family_of
from evalaudit.inference.evidence import units_of
from evalaudit.inference.judged_evidence import JudgedEvidence
from evalaudit.inference.study import ExampleStudy
from evalaudit.metrics.base import Metric, Task
from evalaudit.metrics.scores import Accuracy, Mean
from evalaudit.reading.assembly import Assembly
from evalaudit.results.types import HalfWidthOf, Power
from evalaudit.results.units import Units, percent
from evalaudit.settings.analysis import Inference, Planning
from evalaudit.settings.data import Scoring
from evalaudit.stats.clustering import draw_variances
from evalaudit.stats.contrast import FEWEST_CLUSTERS
from evalaudit.stats.distributions import z_from_p
from evalaudit.stats.power import THIN_PILOT, Design
from evalaudit.stats.spread import Spread
from evalaudit.stats.unseen import FAMILIAR

# Between two models' scores on an example, where nothing says otherwise.
ASSUMED_CORRELATION = 0.5
_PILOT_WARNINGS = (
    "correlated-in-time",
    "hidden-clustering",
    "hidden-time-order",
    "missing-data",
    "rows-skipped",
    "incomplete-run",
    "heavy-tail",
    "cross-validation",
)


@dataclass(frozen=True)
class Plan:
    """`known` describes the difference of two models or, where `is_assumed`, just one model."""

    metric: Metric
    known: Design
    is_assumed: bool
    z: float
    accuracy: float | None = None
    pilot_n: int | None = None
    pilot_clusters: int | None = None
    draw_shares: dict[str, float] = field(default_factory=dict)  # of the variance, by model
    labels: int | None = None  # with human labels: how many there are. The plan then counts them.
    gap: float | None = None  # the difference that they show
    pilots: list[Assembly] = field(default_factory=list)
    cautions: list[Caution] = field(default_factory=list)

    @property
    def units(self) -> Units:
        return units_of(self.metric, self.pilots[0].data.names if self.pilots else ())

    @property
    def precision_of(self) -> HalfWidthOf:
        return "score" if self.is_assumed else "difference"

    def difference(self, delta: float, correlation: float) -> Design:
        known = self.known
        if not self.is_assumed:
            return known
        runs = Spread(2 * known.runs.variance, 2 * known.runs.df)
        if known.accuracy is None:
            return known._replace(variance=2 * (1 - correlation) * known.variance, runs=runs)
        # The weaker model's lone successes shrink from chance to none as the two grow alike.
        weaker, stronger = sorted([known.accuracy, min(max(known.accuracy + delta, 0), 1)])
        upsets = (1 - correlation) * weaker * (1 - stronger)
        return known._replace(accuracy=None, disagreement=abs(delta) + 2 * upsets, runs=runs)

    def largest_deltas(self, n: int) -> list[float]:
        """The largest possible gain; and for an accuracy, which may have little room, loss too."""
        if self.known.accuracy is not None:
            return [1 - self.known.accuracy, -self.known.accuracy]
        span = self.metric.high - self.metric.low
        return [span if math.isfinite(span) else 100 * self.known.half_width(n, self.z)]

    def check_possible(self, delta: float) -> None:
        if self.accuracy is not None and not -1e-12 <= self.accuracy + delta <= 1 + 1e-12:
            raise InputError(
                f"An accuracy of {percent(self.accuracy)} cannot change by "
                f"{self.units.amount(delta)}. Make --delta smaller."
            )
        if abs(delta) > self.metric.high - self.metric.low:
            raise InputError(
                f"--delta is larger than the whole range of {self.units.title}. Make it smaller."
            )
        rate = self.known.disagreement
        if not self.pilots and rate is not None and abs(delta) > rate + 1e-12:
            raise InputError(
                f"Models that disagree on {percent(rate)} of examples cannot differ by more than "
                "that. Raise --disagreement, or lower --delta."
            )

    def remarks(self, answer: Power) -> Iterator[str]:
        rate = None if answer.disagreement is None else percent(answer.disagreement)
        if self.is_assumed and self.accuracy is None and not self.pilots:
            yield "With no --accuracy, this assumes 50%, the case that needs the most examples."
        if self.is_assumed and answer.solved and (answer.sensitivity or answer.solved != "n"):
            means = f", so that they disagree on {rate} of examples" if rate else ""
            remedy = "a second pilot file" if self.pilots else "--disagreement or two pilot files"
            yield (
                "This assumes that the two models' scores correlate at about "
                f"{ASSUMED_CORRELATION}{means}. The answer depends on that, so give {remedy} if "
                "you can."
            )
        elif self.pilots and rate and not self.is_assumed:
            yield (
                f"This assumes that the models disagree on {rate} of examples, a cautious estimate "
                "from the pilot."
            )


def from_numbers(planning: Planning, scoring: Scoring, confidence: float) -> Plan:
    z, accuracy = z_from_p(1 - confidence), planning.accuracy
    for name in ("accuracy", "disagreement", "icc"):
        if not 0 <= (getattr(planning, name) or 0) <= 1:
            raise InputError(f"--{name} must lie from 0 to 1. Write a percentage with %.")
    if (
        (planning.cluster_size is None) != (planning.icc is None)
        or (planning.cluster_size or 1) < 1
        or planning.cluster_size == 0
    ):
        raise InputError("Clusters need both --cluster-size, of 1 or more, and --icc.")
    size = planning.cluster_size or 1.0
    design = Design(cluster_size=size, design_effect=1 + (size - 1) * (planning.icc or 0))
    higher = not scoring.lower_is_better
    if set(scoring.metric) - {"mean" if planning.sd is not None else "accuracy"}:
        raise InputError(
            "Without a pilot file, power covers accuracy, or a mean with --sd. For other metrics, "
            "give a pilot."
        )
    if planning.sd is not None:
        planning.refuse(["accuracy", "disagreement"], "with --sd, which is for real-valued scores")
        if planning.sd <= 0:
            raise InputError("--sd must be more than 0.")
        design = design._replace(variance=planning.sd**2, fewest=math.ceil(FAMILIAR))
        return Plan(Mean(Task(higher_is_better=higher)), design, False, z)
    metric = Accuracy(Task(higher_is_better=higher))
    if planning.disagreement is not None:
        return Plan(metric, design._replace(disagreement=planning.disagreement), False, z, accuracy)
    # With nothing to go on, the accuracy that needs most examples.
    rate = 0.5 if accuracy is None else accuracy
    return Plan(
        metric, design._replace(accuracy=rate, activity=min(rate, 1 - rate)), True, z, accuracy
    )


def from_pilot(pilot: Assembly, matches: Matches, inference: Inference) -> Plan:
    study = ExampleStudy(pilot.data, inference)
    evidence, *others = study.evidence
    if others:
        raise InputError("power answers for one metric at a time. Give one --metric.")
    alone = len(evidence.names) == 1
    contrasts = (
        [evidence.contrast(0)] if alone else [evidence.contrast(*match) for match in matches]
    )
    if obstacle := next((contrast.obstacle for contrast in contrasts if contrast.obstacle), None):
        cause = (
            evidence.metric.undefined_when
            if obstacle == "undefined"
            else f"it has fewer than {FEWEST_CLUSTERS} clusters"
        )
        raise InputError(
            f"This pilot cannot show the spread of {evidence.units.title}, because {cause}. Use a "
            "larger one."
        )
    # With several candidates, plan for the one that is hardest to tell from the baseline.
    contrast = max(contrasts, key=lambda one: one.units.variance)
    subject = (0, None) if alone else matches[contrasts.index(contrast)]
    z = evidence.z if alone else family_of(evidence, matches).critical(evidence.alpha)
    if isinstance(evidence, JudgedEvidence):
        return Plan(
            evidence.metric,
            evidence.label_design(*subject),
            is_assumed=alone,
            z=z,
            pilot_n=evidence.n,
            labels=evidence.labels_in(*subject),
            gap=None if alone else contrast.value,
            pilots=[pilot],
            cautions=[c for c in study.diagnose(matches) if c.code == "labels-not-random"],
        )
    design, n, units = Design.from_pilot(contrast), evidence.n, contrast.sample.units
    if not design.se(1):
        raise InputError(
            "The pilot's scores do not vary, and have no known range, so they say nothing of "
            "their spread. Use a larger pilot, give --range, or use --sd with no file."
        )
    cautions = [
        c for c in [*study.diagnose(matches), *pilot.cautions()] if c.code in _PILOT_WARNINGS
    ]
    events = (
        n if contrast.counts is None else min(contrast.counts) if alone else sum(contrast.counts)
    )
    if min(events, units) < 3 * THIN_PILOT:
        what = (
            counted(units, "cluster")
            if units < min(events, n)
            else counted(events, "informative example")
        )
        message = (
            f"The pilot has only {what}, so the answer is rough, and errs on the side of more "
            "examples. Plan again when there is more data."
        )
        cautions.append(caution("thin-pilot", message, n=n, informative=min(events, units)))
    parts = draw_variances(contrast)
    variance = max(contrast.units.variance + contrast.runs.variance, sum(parts))
    names = [evidence.names[model] for model in subject if model is not None]
    return Plan(
        evidence.metric,
        design,
        is_assumed=alone,
        z=z,
        pilot_n=n,
        pilot_clusters=units if units < n else None,
        draw_shares={
            name: part / variance for name, part in zip(names, parts, strict=True) if part
        },
        pilots=[pilot],
        cautions=cautions,
    )
