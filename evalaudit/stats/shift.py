"""The class mix of unlabelled data, from a model's confusion matrix (Lipton et al. 2018)."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalaudit.arrays import Floats, Ints, total_by

# The matrix's weakest direction must stand this many standard errors clear of zero.
CLEAR_OF_SINGULAR = 4.0
# With more classes than this, most cells are empty and iterating beats decomposing.
MOST_DENSE_CLASSES = 400


class _Gram:
    """MᵀM for a matrix M, whose one decomposition answers every question."""

    def __init__(self, matrix: Floats) -> None:
        self.matrix = matrix

    @cached_property
    def _eigen(self) -> tuple[Floats, Floats]:
        squares, axes = np.linalg.eigh(self.matrix.T @ self.matrix)
        return squares, axes

    def weakest(self) -> Floats:
        """The unit vector that M shrinks most."""
        return self._eigen[1][:, 0]

    def solved(self, target: Floats) -> Floats:
        """The x for which MᵀMx is the target."""
        squares, axes = self._eigen
        return axes @ (target @ axes / squares)


class _SparseGram(_Gram):
    """The same answers in time that grows with M's filled cells, wherever the iteration settles."""

    def __init__(self, matrix: Floats) -> None:
        from scipy.sparse import csr_array
        from scipy.sparse.linalg import aslinearoperator

        super().__init__(matrix)
        sparse = csr_array(matrix)
        self.product = aslinearoperator(sparse.T) @ aslinearoperator(sparse)

    def weakest(self) -> Floats:
        from scipy.sparse import eye_array
        from scipy.sparse.linalg import ArpackError, aslinearoperator, eigsh

        size = self.matrix.shape[1]
        start = np.random.default_rng(0).normal(size=size)
        # The tolerance is relative, so an eigenvalue of 0 has to be moved away from 0.
        shifted = self.product + aslinearoperator(eye_array(size))
        try:
            _, axes = eigsh(shifted, 1, which="SA", v0=start, tol=1e-13, maxiter=100)
        except ArpackError:
            return super().weakest()
        return np.asarray(axes[:, 0])

    def solved(self, target: Floats) -> Floats:
        from scipy.sparse.linalg import cg

        found, has_failed = cg(self.product, target, rtol=1e-13, maxiter=1000)
        return super().solved(target) if has_failed else np.asarray(found)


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
    def _gram(self) -> _Gram:
        is_large = self.matrix.shape[1] > MOST_DENSE_CLASSES
        return _SparseGram(self.matrix) if is_large else _Gram(self.matrix)

    def is_near_singular(self) -> bool:
        answers, classes = self.matrix.shape
        if answers < classes:
            return True
        weakest = self._gram.weakest()
        image = self.matrix @ weakest
        if (size := math.sqrt(image @ image)) <= 1e-6:
            return True
        noise = self._noise(image / size, weakest)
        return size <= CLEAR_OF_SINGULAR * math.sqrt(noise @ noise)

    def live_mix(self, live_answer: Ints) -> Floats:
        shares = np.bincount(live_answer, minlength=len(self.matrix)) / len(live_answer)
        mix = np.maximum(self._gram.solved(shares @ self.matrix), 1e-9)
        return np.asarray(mix / mix.sum())

    def mix_pushes(self, mix: Floats, slopes: Floats, live_answer: Ints) -> tuple[Floats, Floats]:
        """How each test and live example moves, through the mix, a score with these slopes."""
        per_answer = self.matrix @ self._gram.solved(slopes)
        live = per_answer[live_answer]
        return -self._noise(per_answer, mix), (live - live.mean()) / len(live)
