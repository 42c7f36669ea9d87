"""The examples that a candidate fixed or broke."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple, cast

import numpy as np

from evalaudit.arrays import Ints, Mask
from evalaudit.dataset import Written
from evalaudit.errors import InputError, flag
from evalaudit.inference.comparisons import Matches
from evalaudit.inference.example_evidence import ExampleEvidence
from evalaudit.results.types import BrokenExample, Figures

FIRST_BROKEN = 10
LONGEST_ANSWER = 200
PAIR_COLUMNS = ["change", "baseline", "candidate", "metric"]
ANSWER_COLUMNS = ["label", "baseline_answer", "candidate_answer"]


def first_broken(
    written: Written, evidence: ExampleEvidence, model: int, baseline: int
) -> list[BrokenExample] | None:
    if (gains := evidence.gains(model, baseline)) is None:
        return None
    rows = _steady_first(written, evidence, (model, baseline), gains < 0, FIRST_BROKEN)
    shown = [
        {
            name: row[name][:LONGEST_ANSWER] if name in ANSWER_COLUMNS else row[name]
            for name in row
            if name not in PAIR_COLUMNS
        }
        for row in rows
    ]
    return cast(list[BrokenExample], shown)


def all_flips(
    written: Written, overall: Sequence[ExampleEvidence], matches: Matches
) -> list[Figures]:
    rows, is_possible = [], False
    for evidence in overall:
        for match in matches:
            if (gains := evidence.gains(*match)) is not None:
                is_possible = True
                for changed in (gains < 0, gains > 0):
                    rows += _steady_first(written, evidence, match, changed, evidence.n)
    if not is_possible:
        raise InputError(
            f"{flag('flips')} needs a score for each example, and {overall[0].metric.name} has "
            "none. Add a metric that does, such as accuracy, brier or wer."
        )
    return rows


class Moves(NamedTuple):
    """The examples whose score changed in one metric: the worse first, each by size of change."""

    evidence: ExampleEvidence
    model: int
    baseline: int
    places: Ints
    worse: int

    def largest(self, most: int) -> Ints:
        """Up to half from each side, and what one side leaves over goes to the other."""
        better = len(self.places) - self.worse
        of_worse = min(self.worse, max(most - most // 2, most - better))
        sides = self.places[:of_worse], self.places[self.worse :][: most - of_worse]
        return np.concatenate(sides)


def all_moves(overall: Sequence[ExampleEvidence], matches: Matches) -> Iterator[Moves]:
    for evidence, (model, baseline) in product(overall, matches):
        if (gains := evidence.gains(model, baseline)) is not None:
            places = np.flatnonzero(np.abs(gains) > 0)
            order = np.lexsort([-np.abs(gains[places]), gains[places] > 0])
            yield Moves(evidence, model, baseline, places[order], int(np.sum(gains < 0)))


def _steady_first(
    written: Written, evidence: ExampleEvidence, match: tuple[int, int], changed: Mask, most: int
) -> list[Figures]:
    """Where the baseline had several tries, the examples on which it was flaky come last."""
    if (flaky := evidence.flaky(*match)) is None:
        return _rows(written, evidence, match, np.flatnonzero(changed), most)
    rows = []
    for is_flaky in (False, True):
        places = np.flatnonzero(changed & (flaky == is_flaky))
        for row in _rows(written, evidence, match, places, most):
            rows.append(row | {"kind": "flaky" if is_flaky else f"newly {row['change']}"})
    return rows[:most]


def _rows(
    written: Written, evidence: ExampleEvidence, match: tuple[int, int], places: Ints, most: int
) -> list[Figures]:
    """The first `most` of these examples, in order of id."""
    if not len(places):
        return []
    model, baseline = match
    places = places[written.first_by_id(evidence.examples[places], most)]
    examples = evidence.examples[places]
    before, after = evidence.scores(baseline), evidence.scores(model)
    assert before is not None and after is not None
    improved = (after[places] - before[places]) * evidence.units.sign > 0
    columns = {
        "id": written.ids(examples),
        "change": np.where(improved, "fixed", "broken").tolist(),
        "baseline": [evidence.names[baseline]] * len(places),
        "candidate": [evidence.names[model]] * len(places),
        "metric": [evidence.metric.name] * len(places),
        "baseline_score": before[places].tolist(),
        "candidate_score": after[places].tolist(),
        **written.answers(model, baseline, examples),
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
