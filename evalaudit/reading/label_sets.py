"""Sets of labels, and the spans that tags mark, as the rows of codes that their metrics take."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalaudit import limits
from evalaudit.arrays import Floats, Ints, Mask, has_nan, is_binary, renumber
from evalaudit.cautions import caution
from evalaudit.errors import Doubt, InputError, counted, first_few, quote, reading
from evalaudit.io import arrow, lists, values
from evalaudit.metrics.sets import NOTHING, padded
from evalaudit.reading.listed import LABEL_SEPARATORS, TAG_SEPARATORS, Listed, ListedAnswers
from evalaudit.reading.members import Member
from evalaudit.reading.probabilities import check_threshold
from evalaudit.reading.several_labels import SHARED_COLUMNS


class Sets(NamedTuple):
    """The truth and each model's answers, as matrices of one width; and the classes' names."""

    truth: np.ndarray
    given: list[np.ndarray]
    blank: list[Mask]
    names: Sequence[str]


class _Coded(NamedTuple):
    row: Ints
    code: Ints
    blank: Mask


def _as_matrices(columns: Sequence[_Coded], names: Sequence[str]) -> Sets:
    """The first column is the truth. An item that a row has twice counts once."""
    room, matrices = max(int(own.code.max(initial=0)) for own in columns) + 1, []
    longest = max(int(np.bincount(own.row).max(initial=1)) for own in columns)
    for own in columns:
        limits.SET_CELLS.check(longest * len(own.blank), "Split the longest examples.")
        keys = own.row.astype(np.int64) * room + own.code
        if np.any(keys[1:] <= keys[:-1]):
            keys = np.sort(keys)
            keys = keys[np.diff(keys, prepend=-1) > 0]
        matrix = padded(*np.divmod(keys, room), len(own.blank))
        matrices.append(
            np.pad(matrix, [(0, 0), (0, longest - matrix.shape[1])], constant_values=NOTHING)
        )
    return Sets(matrices[0], matrices[1:], [own.blank for own in columns[1:]], names)


class SetReader:
    def __init__(self, answers: ListedAnswers) -> None:
        self.answers, self.models, self.labels = answers, answers.models, answers.labels
        self.truth = answers.truth(LABEL_SEPARATORS)
        self.hot = self.truth.matrix()
        if self.hot is not None and (faulty := ~np.isin(self.hot, (0, 1)).all(axis=1)).any():
            problem = "the labels '{}' are not all 0 or 1. Correct them, or remove the row."
            raise answers.error(int(faulty.argmax()), problem)
        self.given = [answers.given(member, LABEL_SEPARATORS) for member in self.models]
        if self.labels.asked.prediction == (SHARED_COLUMNS,):
            self._check_all_are_labels()

    def _places(self, width: int) -> list[str]:
        """The names of the labels that have a column or a place each."""
        holder = self.labels.holders[0]
        return holder.member.table.parts.get(holder.column) or list(map(str, range(width)))

    def _matrix(self, member: Member, given: Listed) -> Floats | None:
        matrix = given.matrix()
        if self.hot is None:
            # Beside lists of labels, [0, 1] is the labels 0 and 1.
            is_pair = matrix is not None and given.width == 2 and is_binary(matrix[~given.blank])
            return None if is_pair else matrix
        width = self.hot.shape[1]
        is_ragged = given.repeats().any() if matrix is None else given.width != width
        if is_ragged:
            row = int(np.argmax((given.sizes != width) & ~given.blank))
            problem = f"the answer needs a 0 or 1, or a score, for each of the {width} labels."
            raise member.table.error(row, problem)
        return matrix

    def _called(self, member: Member, matrix: Floats) -> Mask:
        scoring = self.labels.scoring
        if scoring.threshold is not None:
            check_threshold(member, [matrix.reshape(-1, 1)], scoring)
            return np.asarray(matrix >= scoring.threshold)
        if not is_binary(matrix[~np.isnan(matrix)]):
            raise Doubt(
                "threshold",
                f"{member.table.name} has a score for each label, and this metric needs "
                "predictions. Turn them into predictions with --threshold, or use --metric auc.",
                [reading("a score of 0.5 or more gives the label", threshold=0.5)],
            )
        return np.asarray(matrix == 1)

    def _by_place(self, marks: Mask, blank: Mask) -> Listed:
        row, place = np.nonzero(marks)
        return Listed(row, place, arrow.strings(self._places(marks.shape[1])), blank)

    def sets(self) -> Sets:
        truth = self.truth if self.hot is None else self._by_place(self.hot == 1, self.truth.blank)
        columns, has_scores = [truth], False
        for member, given in zip(self.models, self.given, strict=True):
            if (matrix := self._matrix(member, given)) is not None:
                given, has_scores = (
                    self._by_place(self._called(member, matrix), has_nan(matrix)),
                    True,
                )
            columns.append(given)
        if not has_scores:
            self.labels.scoring.refuse(["threshold"], "here: the answers are labels, not scores")
        # A column a label is its own class, however its name is spelled.
        spell = values.exact_key if self.hot is not None else self.labels.spell
        found = values.classes([own.names for own in columns], spell)
        coded = [
            _Coded(own.row, codes[own.code], own.blank)
            for own, codes in zip(columns, found.codes, strict=True)
        ]
        names = [min(spellings, key=len) for spellings in found.spellings]
        if not names:
            raise InputError("Every list of labels is empty, so there is nothing to score.")
        declared = found.codes[0] if self.hot is not None else coded[0].code
        _check_classes(self.models, declared, [own.code for own in coded[1:]], names)
        return _as_matrices(coded, names)

    def _check_all_are_labels(self) -> None:
        """Beside one column with mistakes, those that only repeat the key may be features."""
        assert self.hot is not None
        is_wrong = np.zeros(self.hot.shape[1], bool)
        for (member, example), given in zip(self.labels.aligned.models, self.given, strict=True):
            if (matrix := self._matrix(member, given)) is not None:
                is_wrong |= (np.abs(matrix - self.hot[example]) > 0).any(axis=0)
        if is_wrong.sum() == 1:
            names = self._places(len(is_wrong))
            only = names[int(is_wrong.argmax())]
            raise Doubt(
                "labels",
                f"Of the columns {first_few(names)}, only {quote(only)} ever differs from the key.",
                [
                    reading(f"{quote(only)} alone is the label", label=only),
                    reading("each is a label", label=names),
                ],
            )

    def scores(self) -> Sets:
        """With a column a label: the truth's 0 or 1, and each model's score."""
        matrices = []
        for member, given in zip(self.models, self.given, strict=True):
            if (matrix := self._matrix(member, given)) is None:
                raise InputError(
                    f"AUC needs a score for every label, and {member.table.name} has only the "
                    "labels that were chosen. Give each row a list of scores, or use micro-f1."
                )
            matrices.append(matrix)
        width, hot = matrices[0].shape[1], self.hot
        if hot is None:
            places = self.truth.numbers()
            is_even = all(own.shape[1] == width for own in matrices)
            if places is None or not (is_even and np.isin(places, np.arange(width)).all()):
                raise InputError(
                    "Nothing says which label each score is for. Give the labels as rows of 0 "
                    f"and 1 in the same order, or as places from 0 to {width - 1}."
                )
            hot = np.zeros((len(self.truth.blank), width))
            hot[self.truth.row, places[self.truth.code].astype(np.intp)] = 1
        return Sets(hot, matrices, list(map(has_nan, matrices)), self._places(width))


def _check_classes(
    models: Sequence[Member], true: Ints, given: Sequence[Ints], names: Sequence[str]
) -> None:
    """A class that no example has may be another spelling of one that some do."""
    is_true = np.bincount(true, minlength=len(names)) > 0
    for member, codes in zip(models, given, strict=True):
        if not len(strays := codes[~is_true[codes]]) or not is_true.any():
            continue
        listed = first_few(names[code] for code in np.unique(strays).tolist())
        if len(strays) == len(codes):
            known = first_few(names[code] for code in np.flatnonzero(is_true).tolist())
            raise InputError(
                f"{member.table.name}: no predicted class ({listed}) is among the true ones "
                f"({known}). Write them alike, or check that these are the right columns."
            )
        message = (
            f"{member.name} has {counted(len(strays), 'prediction')} that no label matches "
            f"({listed}), counted as wrong. If they are labels spelled another way, correct them."
        )
        found = caution("stray-predictions", message, model=member.name, count=len(strays))
        member.table.cautions.append(found)


def read_spans(answers: ListedAnswers) -> Sets:
    """Spans as conlleval finds them: an I tag that continues nothing begins one."""
    truth = answers.truth(TAG_SEPARATORS, is_ordered=True)
    columns = [truth, *(answers.given(member, TAG_SEPARATORS) for member in answers.models)]
    lengths = truth.sizes
    for own, placed in zip(columns, [None, *answers.aligned.models], strict=True):
        if (strays := ~arrow.matches(own.names, f"^({lists.TAG}|)$")[own.code]).any():
            row, name = own.row[strays.argmax()], own.names[int(own.code[strays.argmax()])].as_py()
            problem = f"{quote(name)} is not a tag such as B-PER, I-PER or O. Correct it."
            raise (placed.member.table.error if placed else answers.error)(int(row), problem)
        if placed is not None:
            sizes, expected = own.sizes, lengths[placed.example]
            own.blank[(sizes == 0) & (expected > 0)] = True
            if (differs := (sizes != expected) & ~own.blank).any():
                row = differs.argmax()
                raise placed.member.table.error(
                    int(row),
                    f"the sentence has {counted(sizes[row], 'predicted tag')} and "
                    f"{counted(expected[row], 'true tag')}. Give one of each for every token.",
                )
    tags = [own.names.to_pylist() for own in columns]
    names = sorted({tag[2:] for own in tags for tag in own if tag not in ("O", "")}) or [""]
    longest = int(lengths.max())
    coded = [_spans(own, known, names, longest) for own, known in zip(columns, tags, strict=True)]
    true, *given = (own.code % len(names) for own in coded)
    _check_classes(answers.models, renumber(true)[0], given, names)
    return _as_matrices(coded, [name or "span" for name in names])


def _spans(column: Listed, tags: Sequence[str], types: Sequence[str], longest: int) -> _Coded:
    def begins_with(letters: str) -> Mask:
        return np.array([tag[:1] in letters for tag in tags], bool)[column.code]

    place = {name: code for code, name in enumerate(types)}
    kind = np.array([-1 if t == "O" else place.get(t[2:], -1) for t in tags], np.int32)[column.code]
    is_cut = np.ones(len(kind) + 1, bool)
    is_cut[1:-1] = (kind[1:] != kind[:-1]) | (column.row[1:] != column.row[:-1])
    is_cut[:-1] |= begins_with("BSU")
    is_cut[1:] |= begins_with("ESLU")
    first, last = (np.flatnonzero(cuts & (kind >= 0)) for cuts in (is_cut[:-1], is_cut[1:]))
    row, sizes = column.row[first], column.sizes
    # Every span has a length of at least 1, so the lowest codes are left for no span at all.
    bounds = (first - (np.cumsum(sizes) - sizes)[row]) * (longest + 1) + last - first + 1
    return _Coded(row, bounds * len(types) + kind[first], column.blank)
