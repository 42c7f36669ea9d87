"""Solving a plan for whichever of n, the difference and the power is not given."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from evalaudit.commands.power.plans import ASSUMED_CORRELATION, Plan
from evalaudit.errors import InputError, counted
from evalaudit.reading import amounts
from evalaudit.results.overall_sentences import joined
from evalaudit.results.types import Figures, Power, PowerPoint, PowerRow, SensitivityRow, Solved
from evalaudit.results.units import percent
from evalaudit.settings.analysis import Planning
from evalaudit.stats.power import LARGEST_N, PLANNED_POWER, Design, smallest_delta

CURVE_POINTS, HUGE = 30, 10_000
# From this share of the variance, drawing again is worth as much as half the gain of new examples.
DRAWS_MATTER = 0.5
CORRELATIONS = (0.9, 0.75, ASSUMED_CORRELATION, 0.25, 0.0)


class Question:
    """`gain` is the true difference as if higher were better, and `bar` what it must clear."""

    noun = "example"

    def __init__(
        self, plan: Plan, planning: Planning, margin: Sequence[str], confidence: float
    ) -> None:
        self.plan, self.planning, metric = plan, planning, plan.metric
        self.confidence = confidence
        self.margin = amounts.margins(margin, [metric]).get(metric.name)
        self.delta, self.half_width = (
            None if text is None else amounts.difference(text, flag, metric)
            for text, flag in ((planning.delta, "--delta"), (planning.half_width, "--half-width"))
        )
        self.wanted = PLANNED_POWER if planning.power is None else planning.power
        self.bar = -(self.margin or 0.0)
        self.gain: float | None = None if self.delta is None else abs(self.delta)
        if self.margin is not None:
            if self.delta:
                amounts.need_direction(metric, "A --margin with a --delta")
            self.gain = (self.delta or 0.0) * plan.units.sign
        self.n: int | None = planning.n
        self._check()

    def _check(self) -> None:
        planning, plan = self.planning, self.plan
        if not 1 - self.confidence < self.wanted < 1:
            least = percent(1 - self.confidence)
            raise InputError(f"--power must be over {least} and under 100%, as in 0.8 or 80%.")
        if self.n is not None and self.n > LARGEST_N:
            raise InputError(f"--n is over the limit of {LARGEST_N:,}.")
        if self.half_width is not None:
            planning.refuse(["n"], "with --half-width, which is solved for n")
            if self.gain is not None:
                planning.refuse(
                    ["power"], "with both --half-width and a difference, which settle it"
                )
            if self.half_width <= 0:
                raise InputError(
                    "No test set gives an interval of no width. Make --half-width more than 0."
                )
        if self.gain is not None and self.n is not None:
            planning.refuse(
                ["power"], "with both --n and a difference: leave out the one to solve for"
            )
        if self.gain is not None and self.gain <= self.bar:
            if self.gain == 0:
                raise InputError(
                    "No number of examples can detect a difference of 0. Give a --delta, or a "
                    "--margin over 0 to show that a model is no worse."
                )
            raise InputError(
                "A model that truly loses the margin or more should not pass the gate, on any "
                "number of examples. Make the loss in --delta smaller than --margin."
            )
        plan.check_possible(self.delta or 0.0)

    def _design(self, gain: float, correlation: float = ASSUMED_CORRELATION) -> Design:
        return self.plan.difference(gain if self.delta is None else self.delta, correlation)

    def power_at(self, n: float, gain: float, correlation: float = ASSUMED_CORRELATION) -> float:
        return self._design(gain, correlation).power(n, gain, self.bar, self.plan.z)

    def detectable(self, n: int, correlation: float = ASSUMED_CORRELATION) -> float | None:
        def power_at(delta: float) -> float:
            return self.plan.difference(delta, correlation).power(n, abs(delta), 0, self.plan.z)

        found = (
            smallest_delta(power_at, self.wanted, most) for most in self.plan.largest_deltas(n)
        )
        return next((abs(delta) for delta in found if delta is not None), None)

    def needed(self, design: Design) -> int | None:
        if self.half_width is not None:
            wanted = self.half_width
            return design.smallest_n(lambda n: design.half_width(n, self.plan.z) <= wanted)
        assert self.gain is not None
        return design.examples_for(self.wanted, self.gain, self.bar, self.plan.z)

    @property
    def _solving(self) -> Design:
        return self.plan.known if self.half_width is not None else self._design(self.gain or 0)

    def row(self, n: int, correlation: float = ASSUMED_CORRELATION) -> PowerRow:
        size = self.plan.known.cluster_size
        return {
            "n": n,
            "clusters": math.ceil(n / size - 1e-9) if size > 1 else None,
            "half_width": self.plan.known.half_width(n, self.plan.z),
            "delta": self.detectable(n, correlation),
            "power": None if self.gain is None else self.power_at(n, self.gain, correlation),
        }

    def answer(self) -> Power:
        plan, n = self.plan, self.n
        solved: Solved = "power" if self.gain is not None else "delta"
        if n is None and (self.gain is not None or self.half_width is not None):
            n, solved = self.needed(self._solving), "n"
            if n is None:
                runs = (
                    "the spread between training runs is too large. Add runs"
                    if self._solving.runs.variance
                    else f"it would take over {LARGEST_N:,}. Ask for less"
                )
                raise InputError(f"No number of examples is enough: {runs}.")
        n = n or plan.pilot_n
        if n is not None and n < plan.known.bounded_from:
            raise InputError(
                f"{counted(n, 'example')} cannot bound {plan.units.title}. Give an --n of at least "
                f"{plan.known.bounded_from}, or use a percentile nearer the median."
            )
        row: Figures = {} if n is None else dict(self.row(n))
        if solved == "delta" and n is not None and row["delta"] is None:
            raise InputError(
                f"With {counted(n, self.noun)}, no possible difference is detected "
                f"{percent(self.wanted)} of the time. Give a larger --n, or a --delta to solve for "
                "n."
            )
        design = self._design(self.gain or row.get("delta") or 0)
        by_power = solved == "n" and self.half_width is None
        return Power(
            n=n,
            clusters=row.get("clusters"),
            delta=row.get("delta") if self.gain is None else self.delta or 0.0,
            power=self.wanted if by_power or self.gain is None else row["power"],
            half_width=self.half_width or row.get("half_width"),
            half_width_of=plan.precision_of,
            margin=self.margin,
            solved=None if n is None else solved,
            disagreement=design.disagreement and max(design.disagreement, abs(self.gain or 0)),
            design_effect=design.design_effect if design.cluster_size > 1 else None,
            table=[self.row(size) for size in self._sizes(n)],
            curve=list(
                self._curve(
                    n, row.get("delta") if solved == "delta" and not self.half_width else self.gain
                )
            ),
            sensitivity=[]
            if n is None or self.half_width
            else list(self._sensitivity(n, by_power)),
        )

    def _sizes(self, n: int | None) -> list[int]:
        size = self.plan.known.cluster_size
        if n is None or (self.gain is None and self.half_width is None and not self.plan.pilots):
            sizes = [100, 1_000, 10_000, 100_000]
        else:
            sizes = [math.ceil(math.ceil(n * factor / size) * size) for factor in (0.25, 0.5, 2, 4)]
        least = max(2 * size, self.plan.known.bounded_from)
        return sorted({one for one in sizes if one >= least} | ({n} if n else set()))

    def _curve(self, n: int | None, gain: float | None) -> Iterator[PowerPoint]:
        sizes = (
            np.geomspace(100, 100_000, CURVE_POINTS)
            if n is None
            else np.geomspace(max(n / 10, 2, self.plan.known.bounded_from), n * 4, CURVE_POINTS)
        )
        for size in sorted(set(sizes.round().astype(int).tolist())):
            power = None if gain is None else self.power_at(size, gain)
            yield {
                "n": size,
                "power": power,
                "half_width": self.plan.known.half_width(size, self.plan.z),
            }

    def _sensitivity(self, n: int, solve_n: bool) -> Iterator[SensitivityRow]:
        for correlation in CORRELATIONS if self.plan.is_assumed else ():
            row = self.row(n, correlation)
            design = self._design(self.gain or row["delta"] or 0, correlation)
            needed = self.needed(design) if solve_n else n
            if needed is not None:
                row = row if needed == n else self.row(needed, correlation)
                yield {
                    "correlation": correlation,
                    "disagreement": design.disagreement,
                    "n": row["n"],
                    "clusters": row["clusters"],
                    "delta": row["delta"],
                    "power": row["power"],
                }

    def sentences(self, answer: Power) -> Iterator[str]:
        units = self.plan.units
        if answer.n is None:
            found = [(row["n"], delta) for row in answer.table if (delta := row["delta"])]
            sizes = [f"{units.amount(d, units.digits(d))} with {n:,} examples" for n, d in found]
            if sizes:
                yield (
                    f"You can detect a true difference in {units.title} of {joined(sizes[:3])}, "
                    f"{percent(self.wanted)} of the time."
                )
            yield "Give --delta, --n, --half-width or --margin for an exact answer."
            return
        size = counted(answer.n, self.noun) + (
            f" in {answer.clusters:,} clusters" if answer.clusters else ""
        )
        chance = answer.power or 0
        often = (
            "over 99.9%" if chance > 0.999 else "under 0.1%" if chance < 0.001 else percent(chance)
        )
        what = "one model's score" if answer.half_width_of == "score" else "the difference"
        if self.half_width is not None:
            yield f"You need {size} to measure {what} to within {units.amount(self.half_width)}."
            return
        is_solved = answer.solved == "n"
        if self.margin is not None:
            truth = (
                f"that truly differs by {units.amount(self.delta, signed=True)}"
                if self.delta
                else "of unchanged quality"
            )
            start = f"You need {size} for" if is_solved else f"With {size},"
            yield (
                f"{start} a model {truth} {'to pass' if is_solved else 'passes'} the no-worse gate "
                f"{often} of the time, with a margin of {units.amount(self.margin)}."
            )
        else:
            digits = None if self.delta else units.digits(answer.delta)
            gap = units.amount(abs(answer.delta or 0), digits)
            start = f"You need {size} to" if is_solved else f"With {size}, you would"
            yield (
                f"{start} detect a true difference of {gap} in {units.title} {often} of the time."
            )
        if not is_solved:
            width = units.amount(answer.half_width, units.digits(answer.half_width))
            yield f"The interval for {what} reaches about {width} each way."

    def cluster_limit(self, answer: Power) -> Iterator[str]:
        """What growing the clusters cannot do."""
        design, in_pilot = self._solving, self.plan.pilot_clusters
        if answer.solved != "n" or not answer.clusters or design.design_effect == 1:
            return
        # Huge clusters leave only the variance between them.
        icc = min((design.design_effect - 1) / (design.cluster_size - 1), 1)
        size = HUGE * design.cluster_size
        least = self.needed(design._replace(cluster_size=size, design_effect=1 + (size - 1) * icc))
        fewest = min(math.ceil((least or LARGEST_N) / size), answer.clusters)
        start = f"However large the clusters, it takes at least {fewest:,} of them"
        if in_pilot and in_pilot < fewest:
            yield f"{start}: more examples in the pilot's {in_pilot:,} clusters cannot get there."
        else:
            yield f"{start}; with fewer, more examples in each cannot get there."

    def draw_limit(self, answer: Power) -> Iterator[str]:
        """Whether more draws of each example would help, or more examples."""
        design, shares, in_pilot = self._solving, self.plan.draw_shares, self.plan.pilot_n
        if not shares or not in_pilot:
            return
        share, name = sum(shares.values()), max(shares, key=shares.__getitem__)
        by_draws, by_examples = (1 - math.sqrt(1 - part / 2) for part in (shares[name], 1))
        advice = "More draws would help" if share > DRAWS_MATTER else "Add examples, not draws"
        yield (
            f"{advice}: {share:.0%} of the variance is the luck of the draw. Twice the draws of "
            f"{name} would narrow the interval by {by_draws:.0%}, and twice the examples by "
            f"{by_examples:.0%}."
        )
        if answer.solved != "n":
            return
        least = self.needed(design._replace(variance=design.variance * (1 - share))) or LARGEST_N
        start = f"With unlimited draws of each example it would take about {least:,} examples"
        if least > in_pilot:
            yield f"{start}: more draws of the pilot's {in_pilot:,} cannot get there."
        else:
            yield f"{start}, so more draws could get there too."
