"""Columns that have a grade's name, and do not grade an example."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from evalaudit.errors import Doubt, Reading, quote, reading
from evalaudit.io.table import key
from evalaudit.reading import grade_names, names
from evalaudit.reading.contents import Cells
from evalaudit.reading.data_sets import DATA_SET
from evalaudit.reading.found_answers import predicts
from evalaudit.reading.members import Member
from evalaudit.reading.titles import parts, system_in, title, word_set
from evalaudit.reading.yes_and_no import FEWEST_ROWS, marks_outliers

MOST_TRUTHS = 2
_STEPS = word_set("epoch epochs step globalstep iteration iter")
# No single example has one of these.
_OF_A_SET = word_set("auc auroc r mcc balanced macro kappa win rmse")


def check_not_aggregates(member: Member, grades: Sequence[str]) -> None:
    """A row with a mean and its spread sums up a system, unless it says which example it is."""
    table, roles = member.table, member.roles
    spreads = grade_names.aggregates(table.header)
    if (
        table.log is not None
        or table.rows == 1
        or not (means := [n for n in grades if n in spreads])
    ):
        return
    is_judged = any(roles.contents[name].is_binary for name in grades)
    if is_judged or _has_examples(member):
        return
    raise _not_examples(
        f"{table.name}: each row has a {quote(means[0])} and a {quote(spreads[means[0]])}, so it "
        "may sum up a model or a setting, and such rows cannot be averaged as examples. Give the "
        "scores behind them, with a row for each model and fold, run or example.",
        grades,
    )


def check_not_summaries(member: Member, grades: Sequence[str]) -> None:
    """The rows of a leaderboard or of a training log are not examples, and have no mean."""
    table, roles, cells = member.table, member.roles, member.roles.contents
    if table.log is not None or table.rows == 1 or _has_examples(member):
        return
    if any(cells[name].is_binary and len(cells[name].classes) > 1 for name in grades):
        return
    distinct = [n for n in table.columns if len(cells[n].classes) == len(cells[n].keys)]
    # A run that was resumed logs some of its epochs twice.
    steps = [n for n in table.columns if key(n) in _STEPS and not cells[n].is_closed]
    texts = [n for n in distinct if cells[n].numbers is None and not cells[n].is_prose]
    systems = [n for n in texts if _is_a_models_name(n) or _names_systems(cells[n], grades)]
    if steps and not roles.has_own_ids and any(map(_is_of_training, table.header)):
        what, column = "a point in training", steps[0]
    elif systems:
        what, column = "a model's overall score", systems[0]
    else:
        return
    raise _not_examples(
        f"{table.name}: by the column {quote(column)}, each row is {what}, and such rows cannot "
        "be averaged as examples. Give the scores behind them, with a row for each example, fold "
        "or run, or give counts such as 91/100.",
        grades,
    )


def _not_examples(message: str, grades: Sequence[str]) -> Doubt:
    as_examples = reading("each row is one example of one model", score=list(grades))
    return Doubt("aggregates", message, [as_examples], is_fault=True)


def _has_examples(member: Member) -> bool:
    """Whether an option or a column says which example, data set, run or fold a row is."""
    roles = member.roles
    if roles.asked.id or roles.has("run") or roles.has("fold"):
        return True
    tests = names.is_example_id, names.is_input_or_prompt, lambda name: key(name) in DATA_SET
    return any(test(name) for name in member.table.header for test in tests)


def _is_a_models_name(name: str) -> bool:
    return parts(name) in [("model", word) for word in ("id", "key", "label", "type")]


def _is_of_training(name: str) -> bool:
    return not {"train", "training", "val", "lr"}.isdisjoint(parts(name))


def _names_systems(cells: Cells, grades: Sequence[str]) -> bool:
    """Names that differ only in a number, as `model_1` and `model_2` do, may be examples'."""
    if len({re.sub(r"\d+", "0", name) for name in cells.classes}) <= len(cells.classes) / 2:
        return False
    known = list(filter(None, map(system_in, cells.text.to_pylist())))
    # One name in every row, as in `baseline/cat.png`, says whose examples they are.
    if len(known) > 1 == len(set(known)):
        return False
    is_of_a_set = any(not _OF_A_SET.isdisjoint(parts(name)) for name in grades)
    return 2 * len(known) > len(cells.text) or (bool(known) and is_of_a_set)


def check_not_own_scores(member: Member, grades: Sequence[str]) -> None:
    """A detector's score, or one that its prediction is a cut of, does not say what was right."""
    table, cells = member.table, member.roles.contents
    if table.log is not None or any(names.is_higher_better(name) is not None for name in grades):
        return
    guesses = [name for name in table.columns if title(name).is_firmly("prediction")]
    guesses = [name for name in guesses if len(cells[name].classes) == 2]

    def is_own(name: str) -> bool:
        is_cut = any(_is_a_cut(cells[guess], cells[name]) for guess in guesses)
        return cells[name].is_real and (is_cut or names.is_about_outliers(name))

    if not all(map(is_own, grades)):
        return
    score = cells[grades[0]]
    truths = [
        cells[name]
        for name in table.columns
        if name not in (*guesses, *grades) and len(cells[name].classes) == 2
    ]
    truths = [own for own in truths if not _is_a_cut(own, score)] or truths
    truths.sort(key=lambda own: title(own.name).side != "truth" and bool(title(own.name).stem))
    readings = [
        one for own in truths[:MOST_TRUTHS] for one in _against(member, own, score, guesses)
    ]
    raise Doubt(
        "score",
        f"{table.name}: {quote(score.name)} may be the model's own score, and not a grade of its "
        "answer. If so, name the truth with --label, or give it with --answers.",
        [*readings, reading("the score is a grade", score=[score.name])],
        is_fault=True,
    )


def _is_a_cut(classes: Cells, score: Cells) -> bool:
    """Whether a threshold on the score parts the two classes."""
    if score.numbers is None or len(score.known) < max(len(score.numbers), FEWEST_ROWS):
        return False
    first, second = (score.numbers[classes.keys == name] for name in classes.classes)
    return bool(first.max() <= second.min() or second.max() <= first.min())


def _against(
    member: Member, truth: Cells, score: Cells, guesses: Sequence[str]
) -> Iterator[Reading]:
    for guess in guesses[:1]:
        given = member.roles.contents[guess]
        if given.classes == truth.classes or marks_outliers(truth, given):
            yield predicts(truth.name, guess)
    numbers = score.numbers
    assert numbers is not None
    # Some detectors give outliers the high scores, and some the low ones.
    high = max(sorted(truth.classes), key=lambda c: np.nanmean(numbers[truth.keys == c]))
    yield reading(
        f"a high {quote(score.name)} stands for {quote(high)} in {quote(truth.name)}",
        label=truth.name,
        probability=[score.name],
        positive=high,
    )
