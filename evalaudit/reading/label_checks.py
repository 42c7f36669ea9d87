"""Labels and predictions that would be scored wrongly if they were taken for plain classes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from evalaudit.cautions import Caution, caution
from evalaudit.errors import Doubt, counted, first_few, quote, quote_apart, reading
from evalaudit.io import arrow, values
from evalaudit.io.arrow import Column
from evalaudit.reading.aligned import Placed
from evalaudit.reading.members import Member
from evalaudit.settings.data import Scoring

if TYPE_CHECKING:
    from evalaudit.reading.labels import Labels

ROWS_SAMPLED = 2000
# What people write for padding, or for a label that is withheld.
NO_LABEL = ("-100", "-1", "-99", "-999", "-9999", "255", "999")
# A stray answer that falls on one class this often, and never on another, is that class's name.
FEWEST_RESPELLED = 5
LISTS, TAGS, SEVERAL = "lists", "sequences of tags", "several labels a cell"
QUOTED_LIST = r"""(?s)^[\[({]\s*(["'].*["'],?)\s*[\])}]$"""
AS_WRITTEN = reading("each cell is one answer, to be matched as written", match="exact")


def check_not_lists(member: Member, column: str, truth: Column | None = None) -> None:
    """A column of predictions comes with the `truth`, and a column of labels without."""
    cells = member.table.text(column)[:ROWS_SAMPLED]
    is_several = joins_labels(cells) if truth is None else reorders(cells, truth[:ROWS_SAMPLED])
    if kind := kind_of_list(cells) or (SEVERAL if is_several else None):
        raise Doubt(
            "lists",
            f"{member.table.name}: the column {quote(column)} holds {kind}, and this metric takes "
            "one answer for an example. For sets of labels use micro-f1, and for tags span-f1.",
            [AS_WRITTEN, reading("each cell is a set of labels", metric=["micro-f1"])],
        )


def check_one_text(member: Member, cells: Column, scoring: Scoring) -> None:
    """Brackets and quotes must not be scored as part of what a model wrote."""
    if scoring.match != "exact" and arrow.matches(cells[:ROWS_SAMPLED], QUOTED_LIST).mean() > 0.5:
        raise Doubt(
            "lists",
            f"{member.table.name}: the predictions are lists, and a metric for text takes one "
            "answer a row. Give each a row of its own, with --repeats.",
            [AS_WRITTEN],
        )


def _parts(cells: Column, separators: str) -> dict[str, frozenset[str]]:
    """The cells that are a few short names with one of these separators between them."""
    # RE2 takes a tenth of a second to compile the whole pattern, so it only finds the separators.
    found = arrow.take(cells, np.flatnonzero(arrow.matches(cells, f"[{separators}]")))
    name = r"[^\W_][\w ./-]{0,39}"
    pattern = re.compile(rf"{name}([{separators}] ?{name})+")
    joined = set(filter(pattern.fullmatch, set(found.to_pylist())))
    return {cell: frozenset(re.split(rf"\s*[{separators}]\s*", cell)) for cell in joined}


def joins_labels(cells: Column, separators: str = "|;") -> bool:
    """However rare it is, `cat|dog` is two labels where `cat` is one. A comma shows less."""
    distinct = set(cells.to_pylist())
    return any(parts & distinct for parts in _parts(cells, separators).values())


def reorders(cells: Column, truth: Column) -> bool:
    """Whether some answer that is no label has a label's parts in another order."""
    labels, answers = _parts(truth, "|;,"), _parts(cells, "|;,")
    # The order of numbers matters, as in a pair of coordinates.
    sets = {parts for cell, parts in labels.items() if not re.fullmatch(r"[\d\s.,;-]+", cell)}
    written = {"".join(cell.split()) for cell in labels}
    return any(
        own in sets and "".join(cell.split()) not in written for cell, own in answers.items()
    )


def kind_of_list(cells: Column) -> str | None:
    if arrow.matches(cells, QUOTED_LIST).mean() > 0.1:
        return LISTS
    if arrow.matches(cells, r"(?s)^\[([\s\d.,+\-\[\]e]*|[^\[\]]*,[^\[\]]*)\]$").mean() > 0.5:
        return LISTS
    tag = r"(O|[BIESLU]-\S+)"
    if arrow.matches(cells, rf"^{tag}([ ,;|]+{tag})+$").mean() > 0.5:
        return TAGS
    if arrow.matches(cells, rf"{arrow.LETTER}\s*[;|,]\s*{arrow.LETTER}").any():
        distinct = set(cells.to_pylist())
        several = [parts for cell in distinct if len(parts := re.split(r"\s*[;|,]\s*", cell)) > 1]
        vocabulary = {part for parts in several for part in parts}
        # The parts of a long name, such as `tench, Tinca tinca`, belong to it alone.
        is_combined = len(vocabulary) < len(several) or vocabulary <= distinct
        if is_combined and arrow.matches(cells, "[;|,]").mean() > 0.1:
            return SEVERAL
    return None


def check_one_spelling(member: Member, column: str, found: values.Classes) -> None:
    """Labels that differ only in spelling may be one class, or two."""
    for name, spellings in zip(found.keys, found.spellings, strict=True):
        if len(spellings) > 1 and not (name in ("0", "1") and len(found.keys) <= 2):
            held = arrow.is_in(arrow.strings(spellings), member.table.text(column))
            own = {
                " ".join(values.exact_key(s).split()) for s in np.array(spellings)[held].tolist()
            }
            if len(own) > 1:
                raise Doubt(
                    "match",
                    f"{member.table.name}: the labels {first_few(sorted(own))} could be one "
                    "class or several.",
                    [
                        reading("they are one class", match="loose"),
                        reading("they are different classes", match="exact"),
                    ],
                )


def check_classes(labels: Labels, predicted: list[np.ndarray]) -> None:
    """Classes that no model ever predicts may not be classes, or may go by another name."""
    count = len(labels.keys)
    is_called = np.zeros(labels.first_stray + len(labels.strays), bool)
    for codes in predicted:
        # The first rows mostly show every class already.
        for part in (codes[:ROWS_SAMPLED], codes):
            if not is_called[:count].all():
                is_called[part] = True
    holder = labels.holders[0]
    for code in np.flatnonzero(~is_called[:count]).tolist():
        name, others = labels.keys[code], [k for k in labels.keys if k != labels.keys[code]]
        is_apart = not name.lstrip("-").isdecimal() or all(
            not k.lstrip("-").isdecimal() or 0 <= int(k) < abs(int(name)) - 1 or name == "-1"
            for k in others
        )
        if name in NO_LABEL and is_apart and len(others) > 1 and (name != "-1" or "0" in others):
            rows = counted(int(np.sum(labels.codes == code)), "example")
            raise Doubt(
                "padding",
                f"{holder.member.table.name}: the label {quote(name)} ({rows}) is never "
                "predicted, and usually stands for no label.",
                [
                    reading(
                        "it stands for no label", where=[f"{holder.column}!={labels.names[code]}"]
                    ),
                    reading("it is a real class", match="loose"),
                ],
            )
    for placed, own in zip(labels.aligned.models, predicted, strict=True):
        _check_not_respelled(labels, placed, own)


def _check_not_respelled(labels: Labels, placed: Placed, predicted: np.ndarray) -> None:
    if predicted.max() < labels.first_stray or predicted.min() >= labels.first_stray:
        return
    count, member, truth = len(labels.keys), placed.member, labels.codes[placed.example]
    sizes, called = np.bincount(truth, minlength=count), np.bincount(predicted, minlength=count)
    for code in np.flatnonzero((called[:count] == 0) & (sizes >= FEWEST_RESPELLED))[:50].tolist():
        answers = np.bincount(predicted[truth == code])
        stray = int(answers.argmax())
        if stray < labels.first_stray or not (written := labels.strays[stray - labels.first_stray]):
            continue
        if answers[stray] >= max(FEWEST_RESPELLED, sizes[code] / 2, called[stray] / 2):
            raise Doubt(
                "respelled",
                f"{member.table.name} never predicts {quote(labels.names[code])}, and mostly says "
                f"{quote(written)} on those rows, which is no label. If the two are one class, "
                "write them alike.",
                [reading(f"{quote(written)} is a wrong answer", match="loose")],
            )


def _bare(answer: str) -> str:
    """Without currency signs, thousands commas, brackets, quotes and emphasis."""
    inner = re.sub(r"^\\boxed|[$€£¥%*_`\"'()\[\]{}]|(?<=\d)[, ](?=\d{3})", "", answer)
    return values.class_key(inner.strip())


def prediction_cautions(labels: Labels, model: int) -> Iterator[Caution]:
    """About the predictions that are counted as wrong without being another class."""
    member, example = labels.aligned.models[model]
    predicted, first = labels.predicted(model), labels.first_stray
    wrong = np.flatnonzero(predicted >= first)
    written = [*labels.names, *[""] * (first - len(labels.names)), *labels.strays]
    pairs, counts = np.unique(
        predicted[wrong].astype(np.int64) * first + labels.codes[example[wrong]], return_counts=True
    )
    order = np.argsort(-counts, kind="stable")
    strays: dict[str, int] = {}
    near: dict[str, int] = {}
    for pair, count in zip(pairs[order].tolist(), counts[order].tolist(), strict=True):
        answer, label = written[pair // first], written[pair % first]
        strays[answer] = strays.get(answer, 0) + count
        if answer and _bare(answer) == _bare(label):
            near[" for ".join(quote_apart(answer, label))] = count
    if blanks := strays.pop("", 0):
        message = (
            f"{member.name} has {counted(blanks, 'blank prediction')}, counted as wrong. Rerun "
            "any that failed."
        )
        yield caution("blank-predictions", message, model=member.name, count=blanks)
    if total := sum(near.values()):
        message = (
            f"{member.name} has {counted(total, 'prediction')} counted as wrong for formatting "
            f"alone ({', '.join(list(near)[:3])}). If they are right, "
            "write them as the labels are written."
        )
        yield caution("near-misses", message, model=member.name, count=total)
    # Where answers are open-ended, most wrong ones are no label.
    if (total := sum(strays.values())) and 10 * len(labels.keys) <= max(labels.aligned.n, 50):
        message = (
            f"{member.name} has {counted(total, 'prediction')} that no label matches "
            f"({first_few(strays)}), counted as wrong. If they are labels spelled another way, "
            "correct them."
        )
        yield caution("stray-predictions", message, model=member.name, count=total)
