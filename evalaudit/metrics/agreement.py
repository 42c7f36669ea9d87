"""How far two sets of classes agree, beyond chance."""

import numpy as np

from evalaudit.arrays import Floats, ratio
from evalaudit.metrics.classification import MatthewsCorrelation


class Kappa(MatthewsCorrelation):
    """Cohen's kappa has the numerator of Matthews' correlation, over 1 less chance agreement."""

    name = "kappa"
    undefined_when = "the labels and the predictions are all one class"

    def from_terms(self, sums: Floats) -> Floats:
        hits, total, crossed, _, _ = np.moveaxis(sums, -1, 0)
        room = np.where(crossed < total**2 * (1 - 1e-12), total**2 - crossed, 0)
        return ratio(hits * total - crossed, room)
