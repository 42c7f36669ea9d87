"""The examples' ids and answers as the files have them, fetched only when they are to be shown."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from evalaudit.arrays import Ints
from evalaudit.io import arrow
from evalaudit.reading.aligned import Aligned, Holder
from evalaudit.reading.labels import Labels


class WrittenExamples(NamedTuple):
    """There are `labels` where the models' own answers are what is scored."""

    aligned: Aligned
    labels: Labels | None = None

    def ids(self, examples: Ints) -> list[str]:
        return list(self.aligned.ids(examples).to_pylist())

    def first_by_id(self, examples: Ints, most: int) -> Ints:
        keys = self.aligned.ids(examples) if self.aligned.has_ids else arrow.from_numpy(examples)
        return arrow.to_numpy(pc.bottom_k_unstable(keys, most)).astype(np.intp)

    def answers(self, model: int, baseline: int, examples: Ints) -> dict[str, list[str]]:
        if self.labels is None:
            return {}
        n = self.aligned.n
        found = {"label": self.labels.holders[0].by_example(n, examples).to_pylist()}
        for name, place in (("baseline_answer", baseline), ("candidate_answer", model)):
            member, example = self.aligned.models[place]
            found[name] = [""] * len(examples)
            # With several draws or runs there is no one answer to show.
            if len(example) <= n:
                own = Holder(member, example, self.labels.need_answer(member))
                found[name] = own.by_example(n, examples).to_pylist()
        return found
