"""The examples that a candidate fixed or broke."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from evalaudit.analyses.comparing import Pair
from evalaudit.analyses.evidence import ExampleEvidence
from evalaudit.arrays import Ints
from evalaudit.errors import InputError
from evalaudit.io import arrow
from evalaudit.reading.aligned import Holder
from evalaudit.reading.dataset import Dataset
from evalaudit.results.types import Figures

FIRST_BROKEN = 10
LONGEST_ANSWER = 200
PAIR_COLUMNS = ["change", "baseline", "candidate", "metric"]
ANSWER_COLUMNS = ["label", "baseline_answer", "candidate_answer"]
COLUMNS = ["id", *PAIR_COLUMNS, "baseline_score", "candidate_score"]


def first_broken(dataset: Dataset, pair: Pair) -> list[Figures] | None:
    evidence = pair.evidence
    assert isinstance(evidence, ExampleEvidence)
    if (gains := evidence.gains(pair.model, pair.baseline)) is None:
        return None
    rows = _rows(dataset, pair, np.flatnonzero(gains < 0), FIRST_BROKEN)
    return [
        {
            name: row[name][:LONGEST_ANSWER] if name in ANSWER_COLUMNS else row[name]
            for name in row
            if name not in PAIR_COLUMNS
        }
        for row in rows
    ]


def all_flips(dataset: Dataset, pairs: Sequence[Pair]) -> list[Figures]:
    rows, possible = [], False
    for pair in pairs:
        assert isinstance(pair.evidence, ExampleEvidence)
        if (gains := pair.evidence.gains(pair.model, pair.baseline)) is not None:
            possible = True
            for places in (np.flatnonzero(gains < 0), np.flatnonzero(gains > 0)):
                rows += _rows(dataset, pair, places, len(places))
    if not possible:
        raise InputError(
            f"--flips needs a score for each example, and {pairs[0].evidence.metric.name} has "
            "none. Add a metric that does, such as accuracy, brier or wer."
        )
    return rows


def _rows(dataset: Dataset, pair: Pair, places: Ints, most: int) -> list[Figures]:
    """The first `most` of these examples, in order of id."""
    evidence, aligned = pair.evidence, dataset.aligned
    assert isinstance(evidence, ExampleEvidence)
    if not len(places):
        return []
    examples = evidence.examples[places]
    keys = aligned.ids(examples) if aligned.has_ids else arrow.from_numpy(examples)
    places = places[arrow.to_numpy(pc.bottom_k_unstable(keys, most)).astype(np.intp)]
    examples = evidence.examples[places]
    before, after = evidence.scores(pair.baseline), evidence.scores(pair.model)
    assert before is not None and after is not None
    improved = (after[places] - before[places]) * evidence.units.sign > 0
    columns = {
        "id": aligned.ids(examples).to_pylist(),
        "change": np.where(improved, "fixed", "broken").tolist(),
        "baseline": [evidence.names[pair.baseline]] * len(places),
        "candidate": [evidence.names[pair.model]] * len(places),
        "metric": [evidence.metric.name] * len(places),
        "baseline_score": before[places].tolist(),
        "candidate_score": after[places].tolist(),
    }
    if "prediction" in dataset.answers.used:
        columns["label"] = dataset.labels.holders[0].by_example(aligned.n, examples).to_pylist()
        for name, model in (("baseline_answer", pair.baseline), ("candidate_answer", pair.model)):
            member, example = aligned.models[model]
            answers = Holder(member, example, dataset.labels.need_prediction(member))
            # With several draws or runs there is no one answer to show.
            several = len(example) > aligned.n
            columns[name] = (
                [""] * len(places)
                if several
                else answers.by_example(aligned.n, examples).to_pylist()
            )
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
