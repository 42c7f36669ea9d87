"""Finding the truth and the predictions where no column has one of their usual names.

The words of a name propose a part, and the contents must bear it out.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalaudit.errors import Doubt, Reading, first_few, quote, reading
from evalaudit.io import values
from evalaudit.io.table import FILE, INDEX, key
from evalaudit.reading import grade_names, names, titles
from evalaudit.reading.contents import TELLING_ROWS
from evalaudit.reading.found_grades import grade_columns
from evalaudit.reading.roles import CLASS_PREFIX, Roles
from evalaudit.reading.titles import title

# A column whose name says nothing is an answer only if it beats chance by this much.
SOME_SKILL = 0.2
# Numbers this far below chance are on the scale of the truth, and no more.
ON_SCALE = -1.5
MOST_OFFERED = 6
_EARLIER = titles.word_set("lagged previous prev")


class Found(NamedTuple):
    """The columns that are `fixed` for every model; and, in a wide file, each model's column.

    Where those columns predict different targets, `truths` has the label of each.
    """

    fixed: Mapping[str, str] = {}
    role: str = ""
    each: Sequence[str] = ()
    truths: Mapping[str, str] = {}

    @property
    def columns(self) -> list[str]:
        return [*self.fixed.values(), *self.each]


def predicts(truth: str, guess: str, named: Sequence[str] = ()) -> Reading:
    """The reading of two columns as a pair. Any predictions that were `named` stay so."""
    meaning = f"{quote(guess)} predicts {quote(truth)}"
    return reading(meaning, label=truth, prediction=list(named or [guess]))


def _found(fixed: dict[str, str], role: str, columns: Sequence[str]) -> Found:
    return Found(fixed, role, columns) if columns[1:] else Found(fixed | {role: columns[0]})


def _are_targets(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether each truth and its prediction are named for a target of their own."""
    stems = {title(truth).stem for truth, guess in pairs if title(truth).stem == title(guess).stem}
    are_firm = all(title(guess).is_firm for _, guess in pairs)
    return (
        are_firm
        and len(stems) == len(pairs)
        and all(stems)
        and not any(map(titles.is_a_form, stems))
    )


class AnswerFinder:
    """`wants_answers` where the metric needs them, even if the rows are already graded.

    With `each_target`, a file with several targets is scored on each.
    """

    def __init__(self, roles: Roles, wants_answers: bool, each_target: bool = False) -> None:
        self.each_target = each_target
        self.roles, self.table, self.asked = roles, roles.table, roles.asked
        self.cells = roles.contents
        is_told = wants_answers or self.asked.label or self.asked.prediction
        graded = [] if is_told or self.asked.probability else grade_columns(roles)
        self.targets = list(filter(self._may_be_predicted, graded))
        # `format_ok` says that there is an answer, and not that it is right.
        checks = [name for name in graded if grade_names.is_check(name)]
        self.grades = [name for name in graded if name not in (*self.targets, *checks)]

    def _may_be_predicted(self, name: str) -> bool:
        """Whether a column with a grade's name is the truth, as `score` is beside `pred_score`."""
        firm = [n for n in self.table.columns if title(n).is_firmly("prediction")]
        if any(title(other).is_firmly("truth") for other in self.table.columns):
            return False
        if any(title(guess).stem == title(name).stem != () for guess in firm):
            return True
        if self.roles.has("label") or self.table.rows < TELLING_ROWS or key(name) == "correct":
            return False
        if self.cells[name].is_binary:
            # An `outcome` of 0 and 1 is what was predicted, while `correct` judges the prediction.
            is_judged = names.is_grade(name) or grade_names.is_verdict(name)
            answers = [n for n in self.table.columns if title(n).is_firm]
            return not is_judged and any(self.cells.likeness(name, guess) for guess in answers)
        if any(self.cells.confirms(name, guess) for guess in firm):
            return True
        likes = (self.cells.likeness(name, guess) for guess in firm)
        return any(like and like.kind != "text" and like.skill >= SOME_SKILL for like in likes)

    @cached_property
    def free(self) -> list[str]:
        """The columns that could hold an answer."""
        roles = self.roles
        others = [role for role in names.ROLE_NAMES if role not in ("label", "prediction")]
        taken = {INDEX, FILE, *self.grades, *roles.taken}
        taken.update(n for role in others if role != "probability" for n in roles.candidates(role))
        return [name for name in self.table.columns if name not in taken or name in self.targets]

    def _on_side(self, side: str) -> list[str]:
        found = (name for name in self.free if title(name).side == side)
        # `actual_max` beside `predicted_max` is a truth, while `predicted_max` alone is a bound.
        sides = [
            {title(n).stem for n in self.free if title(n).is_firmly(own)}
            for own in ("truth", "prediction")
        ]
        paired = sides[0] & sides[1]
        return [n for n in found if not title(n).is_about_an_answer or title(n).stem in paired]

    def _is_usual(self, name: str, role: str) -> bool:
        return key(name) in names.ROLE_NAMES[role] or bool(self.roles.flagged(role))

    @cached_property
    def guesses(self) -> list[str]:
        usual = self.roles.candidates("prediction")
        if self.asked.prediction or self.asked.probability:
            return usual * bool(self.asked.prediction)
        worded = [name for name in self._on_side("prediction") if key(name) != "hypothesis"]
        # Beside what was expected, what is `actual` is the model's answer.
        expected = {title(name).stem for name in self.free if titles.is_expected(name)}
        actual = [n for n in self.free if "actual" in titles.parts(n) and title(n).stem in expected]
        found = list(dict.fromkeys([*usual, *worded]))
        is_firm = any(title(name).is_firm for name in found)
        return found if is_firm else list(dict.fromkeys([*found, *actual]))

    @cached_property
    def truths(self) -> list[str]:
        usual = self.roles.candidates("label")
        worded = [] if self.asked.label else self._on_side("truth")
        worded = [name for name in worded if key(name) not in names.ROLE_NAMES["label"]]
        return [name for name in dict.fromkeys([*usual, *worded]) if name not in self.guesses]

    @cached_property
    def unnamed(self) -> list[str]:
        """The columns whose names give them no part."""
        return [
            name
            for name in self.free
            if title(name).side is None
            and (titles.names_a_system(name) or not title(name).is_about_an_answer)
            and not (names.is_id(name) and names.words(name)[0] not in ("class", "category"))
        ]

    def beside_a_key(self) -> Found:
        """With the truth in another file, only the words can show a prediction."""
        firm = [name for name in self.guesses if title(name).is_firm and not title(name).is_amount]
        if len(firm) != 1 or self.grades or self.roles.has("prediction") or self.roles.has("label"):
            return Found()
        return Found({"prediction": firm[0]})

    def find(self) -> Found:
        usual = [self.roles.candidates(role) for role in ("label", "prediction")]
        is_usual = all(usual) and {*self.guesses, *self.truths} <= {*usual[0], *usual[1]}
        if not all(usual) and (found := self._expected_behaviour()):
            return found
        if any(self.cells[name].is_binary for name in self.grades):
            return Found()
        if found := self._label_as_answer():
            return found
        if (
            usual[0][1:]
            and sum(any(self._fits(n, guess) for guess in self.guesses) for n in usual[0]) > 1
        ):
            return Found()  # which of two usual names is the truth is asked where it matters
        found = Found() if is_usual and len(usual[0]) == 1 else self._pairs() or Found()
        if found.truths:
            return found
        if self._is_one_of_bare_models(found):
            found = self._bare_models() or found
        label = found.fixed.get("label") or (usual[0][0] if len(usual[0]) == 1 else None)
        if found.columns or all(usual):
            return found._replace(fixed={**found.fixed, **(self._by_class(label) if label else {})})
        if (label := self._main_truth()) and (by_class := self._by_class(label)):
            return Found({"label": label, **by_class})
        if self.grades and list(map(key, self.grades)) != ["score"]:
            return Found()
        return self._probabilities() or (None if self.grades else self._bare_models()) or Found()

    def _is_one_of_bare_models(self, found: Found) -> bool:
        """Whether a word such as `decision` made a prediction of just one of several models."""
        guesses = [name for name in found.columns if name != found.fixed.get("label")]
        if not guesses or any(title(n).is_firm or not titles.names_a_system(n) for n in guesses):
            return False
        label = found.fixed["label"]
        others = [*filter(titles.names_a_system, self.unnamed), *self._like_the_truth(label)]
        return any(self.cells.likeness(label, name) for name in others)

    def _like_the_truth(self, label: str) -> list[str]:
        """Beside `y_observed`, a `y_loocv` that follows it closely is some model's."""
        return [
            name
            for name in self.truths
            if title(label).is_firm
            and titles.parts(name)[0] == "y"
            and not (title(name).is_firm or title(name).is_about_an_answer)
            and not titles.is_a_form(title(name).stem)
            and (like := self.cells.likeness(label, name))
            and SOME_SKILL <= like.skill < 1
        ]

    def _expected_behaviour(self) -> Found | None:
        """Beside `should_refuse`, `refused` is the model's answer, and not a grade."""
        if self.asked.label or self.asked.prediction or self.asked.probability:
            return None
        verbs = {n: own[-1][:5] for n in [*self.free, *self.grades] if (own := titles.parts(n))}
        wanted = [n for n in verbs if titles.parts(n)[0] in ("should", "expect", "expected")]
        pairs = [
            (truth, guess)
            for truth in wanted
            for guess, verb in verbs.items()
            if guess not in wanted
            and verb == verbs[truth]
            and not grade_names.is_verdict(guess)
            and set(self.grades) <= {guess}
            and self.cells[truth].is_binary
            and self.cells[guess].is_binary
        ]
        return Found({"label": pairs[0][0], "prediction": pairs[0][1]}) if len(pairs) == 1 else None

    def _label_as_answer(self) -> Found | None:
        """Beside `true_class` and no prediction, a plain `class` or `label` is the model's."""
        firm = [name for name in self.truths if title(name).is_firm and "target" not in key(name)]
        is_answered = any(title(name).is_firm or self._truths_of(name) for name in self.guesses)
        if len(firm) != 1 or is_answered or self.asked.probability or self.asked.prediction:
            return None
        plain = [
            name
            for name in self.free
            if not title(name).is_firm
            and title(name).stem in ((), title(firm[0]).stem)
            and (like := self.cells.likeness(firm[0], name))
            and 0 < like.skill < 1
            and (like.kind == "classes" or (like.kind == "numbers" and bool(title(name).stem)))
            and (not self.grades or self.cells[firm[0]].is_closed)
        ]
        return Found({"label": firm[0], "prediction": plain[0]}) if len(plain) == 1 else None

    def _fits(self, truth: str, guess: str) -> bool:
        like = self.cells.likeness(truth, guess)
        if like is None or not self.grades:
            is_sure = title(guess).is_firm or self._is_usual(guess, "prediction")
            return like is not None and (is_sure or like.kind != "probability")
        # Open-ended answers are left to the grades that they already have.
        is_plain = self.cells[truth].is_closed or like.kind == "numbers"
        is_answer = title(guess).is_firm and not self._is_a_tally(guess)
        return is_plain and is_answer and like.kind != "text"

    def _is_a_tally(self, guess: str) -> bool:
        """Beside `dice` or `bleu`, `pred_voxels` and `pred_n_words` only measure the answer."""
        own = self.cells[guess]
        is_count = title(guess).is_amount or (len(own.known) > 0 and not own.is_real)
        return (
            is_count
            and bool(title(guess).stem)
            and (title(guess).is_amount or not own.is_closed)
            and any(map(grade_names.is_overlap, self.grades))
        )

    def _truths_of(self, guess: str) -> list[str]:
        """The columns that this one most plainly predicts."""
        stem = title(guess).stem
        bare = [] if self.asked.label else self.unnamed
        same = [name for name in [*self.truths, *bare] if stem and title(name).stem == stem]
        is_firm = title(guess).is_firm or bool(self.asked.prediction)
        others = [n for n in self.truths if not title(n).is_amount and not title(guess).is_amount]
        ranks = [
            [name for name in same if title(name).side and title(name).is_firm],
            [name for name in others if self._is_usual(name, "label")],
            same * is_firm,
            [name for name in others if title(name).is_firm and not title(name).stem],
            [name for name in others if title(name).is_firm],
            [name for name in others if not title(name).stem],
            others * is_firm,
        ]
        fitting = ([name for name in rank if self._fits(name, guess)] for rank in ranks)
        found = next(filter(None, fitting), [])
        # Of several, one with just the predicted classes is meant, and not a finer division.
        same_classes = [n for n in found if self.cells[n].classes == self.cells[guess].classes]
        return same_classes or found

    def _pairs(self) -> Found | None:
        truths = {guess: own for guess in self.guesses if (own := self._truths_of(guess))}
        plain = [name for name in self.guesses if self._is_usual(name, "prediction")]
        if not truths.keys() >= set(plain) and self.roles.has("label"):
            return None  # a column that is plainly named is the prediction, even if never right
        if not truths:
            return self._bare_truth() or self._off_scale()
        pairs = [(truth, guess) for guess, own in truths.items() for truth in own]
        kinds = {pair: like.kind for pair in pairs if (like := self.cells.likeness(*pair))}
        for is_better in (
            lambda pair: not (title(pair[1]).is_amount or title(pair[1]).is_about_an_answer),
            lambda pair: kinds[pair] != "text" or title(pair[1]).is_firm or pair[1] in plain,
            lambda pair: title(pair[1]).is_firm or titles.names_a_system(pair[1]),
            lambda pair: kinds[pair] in ("classes", "numbers") or pair[1] in plain,
            lambda pair: not titles.is_a_form(title(pair[1]).stem),
            lambda pair: _EARLIER.isdisjoint(titles.parts(pair[0])),
            lambda pair: self._is_usual(pair[0], "label"),
        ):
            if not self.asked.prediction:
                pairs = list(filter(is_better, pairs)) or pairs
        labels, guesses = (list(dict.fromkeys(side)) for side in zip(*pairs, strict=True))
        if len(labels) == 1 and (self.asked.prediction or self._are_models(guesses)):
            return self._with(labels[0], guesses)
        are_usual = set(guesses) <= set(self.roles.candidates("prediction"))
        if self.roles.has("label") and (plain or are_usual):
            return None
        if len(confirmed := [pair for pair in pairs if self.cells.confirms(*pair)]) == 1:
            return self._with(confirmed[0][0], [confirmed[0][1]])
        if self.each_target and _are_targets(pairs):
            return Found({}, "prediction", guesses, {guess: truth for truth, guess in pairs})
        raise self._doubt(pairs, is_fault=False)

    def _with(self, label: str, guesses: Sequence[str]) -> Found:
        fixed = {"label": label}
        return Found(fixed) if self.asked.prediction else _found(fixed, "prediction", guesses)

    def _are_models(self, guesses: Sequence[str]) -> bool:
        """Whether each column is another model's, and not another form of one answer."""
        stems = [title(name).stem for name in guesses]
        if len(guesses) == 1:
            return True
        if len(set(stems)) < len(stems):
            return False
        if all(title(name).is_firm for name in guesses) and all(stems):
            return not any(titles.is_a_form(stem) for stem in stems)
        pairs = zip(guesses, stems, strict=True)
        return all(titles.names_a_system(n) or (title(n).is_firm and not own) for n, own in pairs)

    def _doubt(self, pairs: Sequence[tuple[str, str]], is_fault: bool) -> Doubt:
        labels, guesses = (dict.fromkeys(side) for side in zip(*pairs, strict=True))
        return Doubt(
            "answers",
            f"{self.table.name}: the truth may be in {first_few(labels)}, and the model's answer "
            f"in {first_few(guesses)}.",
            [predicts(*pair, self.asked.prediction) for pair in pairs[:MOST_OFFERED]],
            is_fault=is_fault,
        )

    def _bare_truth(self) -> Found | None:
        """A target under its own name, such as `price`, beside `pred`. The rest are features."""
        guesses = [n for n in self.guesses if title(n).is_firm or self.asked.prediction]
        guesses = [name for name in guesses if not title(name).is_amount] or guesses
        is_graded = any(
            names.is_higher_better(n) is not None for n in self.grades if key(n) != "score"
        )
        if not guesses or self.roles.has("label") or self.asked.label:
            return None
        likes = {
            name: max(found, key=lambda like: like.skill)
            for name in self.unnamed
            if not (self.cells[name].is_counter or self._is_a_models(name, guesses))
            and (found := list(filter(None, (self.cells.likeness(name, g) for g in guesses))))
        }
        ranked = sorted(likes, key=lambda name: -likes[name].skill)
        if not (ranked := [name for name in ranked if likes[name].kind != "text"]):
            return None
        best, skill = ranked[0], likes[ranked[0]].skill
        rivals = [name for name in ranked[1:] if likes[name].skill > max(skill / 2, 0)]
        places = [self.table.header.index(name) for name in self.table.header if name in guesses]
        is_next = min(abs(self.table.header.index(best) - place) for place in places) == 1
        # A feature of 0 and 1 can foretell a prediction well, in a file that has no truth.
        is_telling = is_next or (len(ranked) == 1 and not self.cells[best].is_binary)
        is_clear = skill >= SOME_SKILL and not rivals and is_telling
        confirmed = [n for n in ranked[:MOST_OFFERED] if self.cells.confirms(n, guesses[0])]
        if is_graded and len(confirmed) != 1:
            return None
        if len(confirmed) == 1 or (is_clear and self.table.rows >= TELLING_ROWS):
            best = confirmed[0] if len(confirmed) == 1 else best
            fitting = [name for name in guesses if self.cells.likeness(best, name)]
            if self.asked.prediction or self._are_models(fitting):
                return self._with(best, fitting)
        if self.grades and skill < SOME_SKILL:
            return None
        doubt = self._doubt([(name, guesses[0]) for name in ranked[:3]], is_fault=True)
        doubt.args = (f"{doubt} If the truth is in another file, give it with --answers.",)
        raise doubt

    def _is_a_models(self, name: str, guesses: Sequence[str]) -> bool:
        """Whether a column that is named for a model repeats a prediction, or describes one."""
        copies = (self.cells[name].text.equals(self.cells[guess].text) for guess in guesses)
        return titles.names_a_system(name) and (title(name).is_about_an_answer or any(copies))

    def _off_scale(self) -> Found | None:
        """`pred_lstm` and `pred_gru` predict the one `target`, however far from it they are."""
        label = self._main_truth()
        guesses = [name for name in self.guesses if title(name).is_firm]
        if label is None or self.grades or not guesses or not self._are_models(guesses):
            return None
        are_real = all(self.cells[name].is_real for name in [label, *guesses])
        if not (are_real and any(map(titles.names_a_system, guesses))):
            return None
        remark = f"the predictions are far from {quote(label)}, and may be on another scale"
        self.table.remarks.append(remark)
        return self._with(label, guesses)

    def _main_truth(self) -> str | None:
        firm = [name for name in self.truths if title(name).is_firm and not title(name).is_amount]
        found = (
            self.roles.candidates("label") or firm or [n for n in self.truths if not title(n).stem]
        )
        return found[0] if len(found) == 1 else None

    def _by_class(self, label: str) -> dict[str, str]:
        """A column for each class, named for it, whose shares add up to 1."""
        classes = self.cells[label].classes
        usual = set(map(values.class_key, self.roles.class_probabilities))
        if self.asked.probability or usual & classes or len(classes) < 2:
            return {}
        families: dict[tuple[str, ...], dict[str, str]] = {}
        by_words = {titles.parts(name): name for name in classes}
        for column in [*self.free, *self.grades]:
            words = titles.parts(column)
            for cut in range(len(words)):
                for own, rest in ((words[cut:], words[:cut]), (words[: cut + 1], words[cut + 1 :])):
                    if own in by_words:
                        families.setdefault(rest, {})[by_words[own]] = column
        found = []
        for family in families.values():
            cells = [self.cells[column] for column in family.values()]
            numbers = [own.numbers for own in cells if own.numbers is not None]
            are_shares = len(numbers) == len(classes) and any(own.is_share for own in cells)
            if are_shares and np.mean(np.abs(np.sum(numbers, axis=0) - 1) < 0.03) > 0.5:
                found.append(family)
        return {CLASS_PREFIX + c: n for c, n in found[0].items()} if len(found) == 1 else {}

    def _probabilities(self) -> Found | None:
        label = self._main_truth()
        flagged = self.roles.candidates("probability") if self.asked.probability else []
        columns = flagged or [n for n in self._on_side("probability") if self.cells[n].is_share]
        stems = [title(name).stem for name in columns]
        if label is None:
            named = [n for n in [*self.truths, *self.unnamed] if title(n).stem in {*stems, ()}]
            named = [name for name in named if self.cells[name].is_closed and columns]
            if len(named) != 1:
                return None
            label = named[0]
        fixed, classes = {"label": label}, self.cells[label].classes
        said = {values.class_key(word) for stem in stems for word in (*stem, " ".join(stem))}
        is_usual = self.roles.has("probability") and len(columns) == 1
        are_models = len(columns) > 1 and all(map(titles.names_a_system, columns))
        if flagged or is_usual or not columns or (said & classes and not are_models):
            return Found(fixed) if columns or self.grades else None
        likes = [self.cells.likeness(label, name) for name in columns]
        # One that falls on the positive class is the other class's.
        if not all(like and like.kind == "probability" and like.skill > 0 for like in likes):
            return None
        return _found(fixed, "probability", columns) if len(set(stems)) == len(stems) else None

    def _bare_models(self) -> Found | None:
        """Columns named only for their models, beside a truth."""
        label = self._main_truth()
        if label is None or self.asked.prediction or self.asked.probability:
            return None
        possible = {*self.unnamed, *self.guesses, *self._like_the_truth(label)}
        likes = {
            name: like
            for name in self.table.columns
            if name in possible
            and not self.cells[name].is_counter
            and not titles.names_a_person(name)
            and (like := self.cells.likeness(label, name))
            and like.kind != "text"
        }
        # `y_true` implies predictions, while `label` or `target` may stand among features.
        implies = title(label).is_firm and "target" not in titles.parts(label)
        has_words = self.cells[label].numbers is None
        systems = [name for name in likes if titles.names_a_system(name)]
        skilled = [name for name, like in likes.items() if like.skill >= SOME_SKILL]
        # Beside a model's column, a poor one on the truth's own scale is another model's.
        poor = [n for n, like in likes.items() if like.kind == "numbers" and like.skill > ON_SCALE]
        # So is one that stands between two models' columns, however badly it does.
        places = [list(likes).index(name) for name in systems] or [0]
        poor += list(likes)[min(places) : max(places)]
        columns = [name for name in likes if name in (*systems, *skilled, *poor * bool(systems))]
        if not columns:
            return None
        kinds = {likes[name].kind == "probability" for name in columns}
        role = "probability" if kinds == {True} else "prediction"
        is_whole = len(columns) == len(likes) and self.table.rows >= TELLING_ROWS
        is_clear = columns == systems or (is_whole and (implies or has_words or bool(systems)))
        if is_clear and len(kinds) == 1:
            return _found({"label": label}, role, columns)
        raise Doubt(
            "answers",
            f"{self.table.name} has no column that is named like a prediction of {quote(label)}. "
            f"The columns {first_few(likes)} could be predictions, or features.",
            [
                reading(f"the predictions are in {first_few(own)}", label=label, **{role: own})
                for own in (columns, list(likes))
            ],
            is_fault=True,
        )
