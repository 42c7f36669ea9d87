"""The class mix of unlabelled data, from a model's confusion matrix (Lipton et al. 2018)."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalaudit.arrays import Floats, Ints, total_by

# The matrix's weakest direction must stand this many standard errors clear of zero.
CLEAR_OF_SINGULAR = 4.0


@dataclass(frozen=True)
class Confusion:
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

    @cached_property
    def _directions(self) -> tuple[Floats, Floats]:
        """The squared singular values from the least up, and the direction among classes of each.

        This one decomposition serves every solution, and takes a fraction of an SVD's time.
        """
        squares, axes = np.linalg.eigh(self.matrix.T @ self.matrix)
        return squares, axes

    def _solved(self, per_class: Floats) -> Floats:
        """The x for which `matrix.T @ matrix @ x` is this."""
        squares, axes = self._directions
        return axes @ (per_class @ axes / squares)

    def is_near_singular(self) -> bool:
        answers, classes = self.matrix.shape
        if answers < classes:
            return True
        weakest = self._directions[1][:, 0]
        image = self.matrix @ weakest
        if (size := math.sqrt(image @ image)) <= 1e-6:
            return True
        noise = self._noise(image / size, weakest)
        return size <= CLEAR_OF_SINGULAR * math.sqrt(noise @ noise)

    def live_mix(self, live_answer: Ints) -> Floats:
        shares = np.bincount(live_answer, minlength=len(self.matrix)) / len(live_answer)
        mix = np.maximum(self._solved(shares @ self.matrix), 1e-9)
        return np.asarray(mix / mix.sum())

    def mix_pushes(self, mix: Floats, slopes: Floats, live_answer: Ints) -> tuple[Floats, Floats]:
        """How each test and live example moves, through the mix, a score with these slopes."""
        per_answer = self.matrix @ self._solved(slopes)
        live = per_answer[live_answer]
        return -self._noise(per_answer, mix), (live - live.mean()) / len(live)
