"""The examples that changed, with as much of their text as one page can hold and stay quick."""

from __future__ import annotations

from collections.abc import Sequence

from evalaudit.arrays import Ints
from evalaudit.dataset import Dataset, Groups
from evalaudit.errors import counted, first_few
from evalaudit.inference.comparisons import Matches
from evalaudit.inference.flips import Moves, all_moves
from evalaudit.inference.study import ExampleStudy
from evalaudit.reading.example_texts import ExampleTexts
from evalaudit.results.changes import ChangedExample, ChangeList, Changes, Texts

MOST_LISTS, MOST_EXAMPLES, MOST_GROUPINGS = 200, 20_000, 4
# In characters: of one text, and of all the texts of a page.
LONGEST_TEXT, MOST_TEXT = 4_000, 12_000_000
FIRST_TRIED = 200
# A column of unknown name with more values than this is not offered as a filter.
MOST_GROUPS = 30


def changes_of(study: ExampleStudy, matches: Matches, texts: ExampleTexts) -> Changes:
    found, groupings = list(all_moves(study.evidence, matches)), _groupings(study.dataset)
    notes = []
    scored = {moves.evidence.metric.name for moves in found}
    if unscored := [metric.name for metric in study.metrics if metric.name not in scored]:
        notes.append(
            f"No examples are listed for {first_few(unscored)}, since a single example has no "
            "such score. Add a metric that does: accuracy for classes, brier for probabilities, or "
            "wer for text."
        )
    if rest := len(found[MOST_LISTS:]):
        notes.append(f"No examples are listed for the last {counted(rest, 'comparison')}.")
    found = found[:MOST_LISTS]
    shares = _shares([len(moves.places) for moves in found], MOST_EXAMPLES)
    lists = []
    for moves, share in zip(found, shares, strict=True):
        room = MOST_TEXT * share // max(sum(shares), 1)
        lists.append(_list(study.dataset, moves, share, room, groupings, texts))
    return Changes(lists, [groups.column for groups in groupings], notes)


def _shares(sizes: Sequence[int], total: int) -> list[int]:
    """Equal shares of the total, where what a short list leaves over goes to the others."""
    shares = [0] * len(sizes)
    for done, place in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[place] = min(sizes[place], total // (len(sizes) - done))
        total -= shares[place]
    return shares


def _groupings(dataset: Dataset) -> list[Groups]:
    """Those that the user named come first."""
    named = [dataset.by, dataset.clusters, *dataset.crossed]
    most = min(MOST_GROUPS, dataset.n / 4)
    found = [own for own in dataset.groupings if own.is_plain or len(own.names) <= most]
    found.sort(key=lambda groups: not groups.is_plain)
    usable = {
        groups.column: groups
        for groups in filter(None, [*named, *found, dataset.classes])
        if len(groups.codes) == dataset.n and len(groups.names) > 1
    }
    return list(usable.values())[:MOST_GROUPINGS]


def _list(
    dataset: Dataset,
    moves: Moves,
    most: int,
    room: int,
    groupings: Sequence[Groups],
    texts: ExampleTexts,
) -> ChangeList:
    def examples(count: int) -> list[ChangedExample]:
        return _examples(dataset, moves, moves.largest(count), groupings, texts) if count else []

    # The first few show how many will fit in the room for text, unless the later ones are longer.
    shown = examples(min(most, FIRST_TRIED))
    if (fitting := min(most, _fitting(shown, room))) > len(shown):
        shown = examples(fitting)
    while len(shown) > 1 and (fitting := _fitting(shown, room)) < 0.9 * len(shown):
        shown = examples(max(fitting, 1))
    evidence, better = moves.evidence, len(moves.places) - moves.worse
    baseline, candidate = evidence.names[moves.baseline], evidence.names[moves.model]
    metric = evidence.metric.name
    return ChangeList(baseline, candidate, metric, evidence.n, moves.worse, better, shown)


def _fitting(examples: Sequence[ChangedExample], room: int) -> int:
    """How many examples like these have that many characters."""
    sides = (side for e in examples for side in (e.shared, e.baseline_output, e.candidate_output))
    return room * len(examples) // max(sum(len(text) for side in sides for _, text in side), 1)


def _examples(
    dataset: Dataset, moves: Moves, places: Ints, groupings: Sequence[Groups], texts: ExampleTexts
) -> list[ChangedExample]:
    evidence = moves.evidence
    examples = evidence.examples[places]
    before, after = evidence.scores(moves.baseline), evidence.scores(moves.model)
    assert before is not None and after is not None
    groups = [[own.names[code] for code in own.codes[examples].tolist()] for own in groupings]
    columns = (
        dataset.written.ids(examples),
        ((after[places] - before[places]) * evidence.units.sign > 0).tolist(),
        before[places].tolist(),
        after[places].tolist(),
        [[own[row] for own in groups] for row in range(len(places))],
        *(map(_cut, side) for side in texts.beside(moves.baseline, moves.model, examples)),
    )
    return [ChangedExample(*row) for row in zip(*columns, strict=True)]


def _cut(texts: Texts) -> Texts:
    """The middle goes, since an answer often comes at the end of its reasoning."""
    half = LONGEST_TEXT // 2
    return [
        (name, f"{text[:half]}\n[{over:,} characters left out]\n{text[-half:]}")
        if (over := len(text) - LONGEST_TEXT) > 0
        else (name, text)
        for name, text in texts
    ]
