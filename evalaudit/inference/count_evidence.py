"""The evidence in bare counts, where nothing pairs one model's examples with another's."""

import numpy as np

from evalaudit.arrays import Floats
from evalaudit.dataset import Counts
from evalaudit.inference.evidence import Evidence
from evalaudit.results.types import Figures
from evalaudit.settings.analysis import Inference
from evalaudit.stats.estimate import Estimate
from evalaudit.stats.proportions import proportion, unpaired_proportions


class CountEvidence(Evidence):
    def __init__(self, data: Counts, inference: Inference) -> None:
        fewest = min(total for _, total in data.counts)
        super().__init__(data.metric, data.names, fewest, inference)
        self.counts = data.counts

    def _estimate(self, model: int, baseline: int | None) -> Estimate:
        if baseline is None:
            return proportion(*self.counts[model])
        return unpaired_proportions(self.counts[model], self.counts[baseline])

    def _describe(self, model: int) -> Figures:
        return {"n": self.counts[model][1]}

    def run_values(self, model: int) -> Floats:
        return np.array([self.estimate(model).value])

    def _covariance(self) -> Floats:
        # With one more right and one more wrong, a perfect score still has some noise.
        return np.diag([proportion(right + 1, total + 2).se ** 2 for right, total in self.counts])

    def obstacle(self, model: int, baseline: int | None) -> None:
        return None
