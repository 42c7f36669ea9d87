"""How many more human labels would settle the question, on the examples that there are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evalaudit.commands.power.plans import Plan
from evalaudit.commands.power.question import Question
from evalaudit.errors import counted
from evalaudit.results.types import Power
from evalaudit.settings.analysis import Planning


class LabelQuestion(Question):
    """Its sizes count labelled examples. With nothing asked, it is about the difference seen."""

    noun = "labelled example"

    def __init__(
        self, plan: Plan, planning: Planning, margin: Sequence[str], confidence: float
    ) -> None:
        assert plan.labels is not None and plan.pilot_n is not None
        self.labels, self.examples = plan.labels, plan.pilot_n
        is_open = not (planning.delta or planning.half_width or planning.n)
        super().__init__(plan, planning, margin, confidence)
        # A stated difference is supposed. The one seen may lie on either side of a margin.
        if is_open and plan.gap is not None:
            gain = abs(plan.gap) if self.margin is None else plan.gap * plan.units.sign
            if gain > self.bar:
                self.gain, self.delta = gain, plan.gap
        self.is_hopeless = False
        if self.n is None and (self.gain is not None or self.half_width is not None):
            needed = self.needed(self._solving)
            self.is_hopeless = needed is None or needed > self.examples
        if self.is_hopeless:
            self.n, self.half_width = self.examples, None
            self.planning = replace(planning, power=None)
        elif self.n is None and self.gain is None and self.half_width is None:
            self.n = self.labels

    def _sizes(self, n: int | None) -> list[int]:
        sizes = {self.labels, 2 * self.labels, 4 * self.labels, self.examples, n or self.labels}
        return sorted(size for size in sizes if size <= self.examples or size == n)

    def answer(self) -> Power:
        answer = super().answer()
        return answer._replace(more_labels=max((answer.n or 0) - self.labels, 0))

    def sentences(self, answer: Power) -> Iterator[str]:
        if self.is_hopeless:
            yield (
                f"No number of labels is enough on these {counted(self.examples, 'example')}. Add "
                "examples as well."
            )
        elif answer.solved == "n" and answer.more_labels:
            yield (
                f"Label {counted(answer.more_labels, 'more example')}, beside the {self.labels:,} "
                "that have labels. `evalaudit to-label` draws them."
            )
        elif answer.solved == "n":
            yield f"The {self.labels:,} labelled examples that you have are enough."
        yield from super().sentences(answer)
