"""The columns that a person needs in order to grade an answer, and none that would sway them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evalaudit.arrays import Ints
from evalaudit.errors import InputError, first_few
from evalaudit.io import arrow
from evalaudit.io.table import key
from evalaudit.reading import names
from evalaudit.reading.aligned import Aligned, Holder

_ANSWERS = names.ROLE_NAMES["prediction"] | names.SECOND_NAMES["prediction"] | names.ACTUAL
_ANSWER_WORDS = {"answer", "response", "output", "completion", "reply", "generation", "solution"}
_REFERENCES = names.ROLE_NAMES["label"] | names.EXPECTED | names.REST_OF_INPUT
_MATERIAL_WORDS = {"context", "contexts", "passage", "document", "article", "rubric", "criteria"}
_JUDGING_WORDS = {"eval", "evaluation", "review", "critic", "score", "grade", "verdict"}


class Shown(NamedTuple):
    """`shared` describes the example. Of the columns that are an answer's `own`, one is it."""

    shared: dict[str, list[str]]
    own: list[str]
    answer: str


def _is_needed(name: str) -> bool:
    """Only known names are shown, since any other text may give away the judge or the model."""
    words = names.words(name)
    if names.is_input_or_prompt(name) or key(name) in _REFERENCES:
        return True
    is_judges = names.is_judges(name) or not _JUDGING_WORDS.isdisjoint(words)
    return not is_judges and (is_answer(name) or not _MATERIAL_WORDS.isdisjoint(words[-1:]))


def is_answer(name: str) -> bool:
    return key(name) in _ANSWERS or not _ANSWER_WORDS.isdisjoint(names.words(name)[-1:])


def shown_columns(aligned: Aligned, examples: Ints) -> Shown:
    asked, first = aligned.asked, aligned.models[0].member
    wanted = [
        holders[0].column for name in asked.show for holders in [aligned.holders(name, "--show")]
    ]
    lengths: dict[str, float] = {}
    for member, _ in aligned.everyone:
        for name in member.table.columns:
            cells = member.table.text(name)[:1000].to_pylist()
            lengths.setdefault(name, float(np.mean([len(cell or "") for cell in cells])))
    hidden = {*first.roles.ids, *first.roles.candidates("model"), *first.table.scores}
    chosen = wanted or [name for name in lengths if name not in hidden and _is_needed(name)]
    shared = {
        name: cells
        for name in chosen
        if (cells := _if_shared(aligned.holders(name), examples)) is not None
    }
    differing = [name for name in chosen if name not in shared]
    # A prompt that differs between models is their template, and would tell them apart.
    has_input = any(map(names.is_input_or_prompt, shared))
    own = [n for n in differing if wanted or not (has_input and names.is_input_or_prompt(n))]
    in_models = [name for name in chosen if all(m.table.find(name) for m, _ in aligned.models)]
    answers = (
        [name for name in own if name in in_models and (wanted or is_answer(name))]
        or [name for name in in_models if is_answer(name) and key(name) not in _REFERENCES]
        or (in_models if wanted and len(aligned.models) == 1 else [])
    )
    if not answers or any(name not in in_models for name in own):
        remedy = "Name the columns that people need with --show."
        if wanted:
            remedy = "No column in --show holds each model's own answer, so add the one that does."
        raise InputError(
            "to-label needs each model's answers as text, in a column of one name. "
            f"{remedy} {first.table.name} has "
            f"{first_few(first.table.header, 30)}."
        )
    answer = max([name for name in answers if is_answer(name)] or answers, key=lengths.__getitem__)
    shared.pop(answer, None)
    return Shown(shared, list(dict.fromkeys([*own, answer])), answer)


def _if_shared(holders: list[Holder], examples: Ints) -> list[str] | None:
    """The text for these examples, if every row of each has the same."""
    seen: dict[int, str] = {}
    for holder in holders:
        rows = np.flatnonzero(np.isin(holder.example, examples))
        cells = arrow.take(holder.text, rows).to_pylist()
        for example, cell in zip(holder.example[rows].tolist(), cells, strict=True):
            if seen.setdefault(example, cell or "") != (cell or ""):
                return None
    return [seen.get(example, "") for example in examples.tolist()]
