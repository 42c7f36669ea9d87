"""The class mix of unlabelled data, from a model's confusion matrix (Lipton et al. 2018)."""

import math
from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Floats, Ints, total_by

# The matrix's weakest direction must stand this many standard errors clear of zero.
CLEAR_OF_SINGULAR = 4.0


class Confusion(NamedTuple):
    """`matrix[answer, label]` is how often that label draws that answer."""

    label: Ints
    answer: Ints
    weight: Floats
    matrix: Floats

    @classmethod
    def of(cls, label: Ints, answer: Ints, weight: Floats, answers: int) -> "Confusion":
        classes = int(label.max()) + 1
        within = weight / np.bincount(label, weight)[label]
        matrix = total_by(answer * classes + label, within, answers * classes)
        return cls(label, answer, within, matrix.reshape(answers, classes))

    def _noise(self, per_answer: Floats, per_class: Floats) -> Floats:
        """Each example's push on `per_answer @ matrix @ per_class`."""
        centred = per_answer[self.answer] - (per_answer @ self.matrix)[self.label]
        pushes: Floats = centred * self.weight * per_class[self.label]
        return pushes

    def is_near_singular(self) -> bool:
        answers, classes = self.matrix.shape
        if answers < classes:
            return True
        left, sizes, right = np.linalg.svd(self.matrix, full_matrices=False)
        noise = self._noise(left[:, -1], right[-1])
        return bool(sizes[-1] <= max(CLEAR_OF_SINGULAR * math.sqrt(noise @ noise), 1e-6))

    def live_mix(self, live_answer: Ints) -> Floats:
        shares = np.bincount(live_answer, minlength=len(self.matrix)) / len(live_answer)
        mix = np.maximum(np.linalg.lstsq(self.matrix, shares)[0], 1e-9)
        return np.asarray(mix / mix.sum())

    def mix_pushes(self, mix: Floats, slopes: Floats, live_answer: Ints) -> tuple[Floats, Floats]:
        """How each test and live example moves, through the mix, a score with these slopes."""
        per_answer = np.linalg.lstsq(self.matrix.T, slopes)[0]
        live = per_answer[live_answer]
        return -self._noise(per_answer, mix), (live - live.mean()) / len(live)
