"""Whether the rows that people labelled look like a random draw."""

import math

import numpy as np

from evalaudit.arrays import Floats, Ints, Mask

# A judge with more distinct grades than this is taken in so many bands of equal size.
MOST_GRADES, BANDS = 11, 5
# Labels are plainly uneven where a random draw would be so uneven less often than this.
PLAIN = 1e-3


def grades_of(judge: Floats) -> Ints:
    distinct, codes = np.unique(judge, return_inverse=True)
    if len(distinct) <= MOST_GRADES:
        return codes
    edges = np.quantile(judge, np.arange(1, BANDS) / BANDS)
    return np.unique(np.searchsorted(edges, judge), return_inverse=True)[1]


def odd_group(group: Ints, labelled: Mask, chance: Floats, draws: int | None = None) -> int | None:
    """The group whose count of labels is furthest from what each row's `chance` gives, if plain.

    It uses Chernoff's bound on a binomial tail, exp(-m·KL), over all the groups and both tails.
    `draws` is m, where labels come in clusters and so are fewer draws than rows.
    """
    total = int(labelled.sum())
    expected = np.bincount(group, chance) / chance.sum()
    seen = np.bincount(group, labelled) / total
    with np.errstate(divide="ignore", invalid="ignore"):
        terms = [a * np.log(a / b) for a, b in ((seen, expected), (1 - seen, 1 - expected))]
    divergence = (draws or total) * np.nan_to_num(terms, posinf=0).sum(axis=0)
    is_plain = divergence.max() > math.log(len(expected) / PLAIN)
    return int(divergence.argmax()) if is_plain else None


def chances(judge: Floats, labelled: Mask) -> Floats:
    """Each row's chance of a label: the same for all, unless it plainly goes by the grade."""
    even, grade = np.full(len(judge), labelled.mean()), grades_of(judge)
    if not labelled.any() or odd_group(grade, labelled, even) is None:
        return even
    return chances_by_grade(grade, labelled)


def chances_by_grade(grade: Ints, labelled: Mask) -> Floats:
    """For each row, the share of the rows of its grade that have a label."""
    return np.asarray((np.bincount(grade, labelled) / np.bincount(grade))[grade])


def unlabelled_grades(judge: Floats, labelled: Mask) -> Mask:
    """The rows of the grades that have no label, if a random draw would surely have had one."""
    grade = grades_of(judge)
    lacking = (np.bincount(grade, labelled) == 0)[grade]
    share, grades = float(lacking.mean()), int(grade.max()) + 1
    return np.asarray(lacking & ((1 - share) ** int(labelled.sum()) * grades < PLAIN))


def corrected_verdicts(judge: Floats, human: Floats) -> Floats:
    """A stand-in for people's verdict on every battle, whose mean over any set of them is right.

    It is the judge's verdict, shrunk toward a tie by least squares, plus each label's residual over
    its chance of being labelled.
    """
    labelled = ~np.isnan(human)
    lead, weight = judge - 0.5, 1 / chances(judge, labelled)[labelled]
    spread = float(weight @ lead[labelled] ** 2)
    slope = float(weight @ (lead[labelled] * (human[labelled] - 0.5))) / spread if spread else 0.0
    corrected = 0.5 + min(max(slope, 0), 1) * lead
    corrected[labelled] += weight * (human[labelled] - corrected[labelled])
    return corrected
