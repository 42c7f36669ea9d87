"""A folder of promptfoo's outputs: other suites of tests, other models, or both."""

from collections import Counter

from evalaudit.io import arrow
from evalaudit.io.selection import Selection
from evalaudit.io.table import FILE, Table

# Files are of one suite if they share this much of the smaller one's tests.
MOSTLY = 0.5


def completed(table: Table, selection: Selection) -> Table:
    """Each suite is a task. A model that took one suite twice is two models, or with --repeats one.

    promptfoo names a model by its provider, so a rerun may as well be of a changed prompt.
    """
    files, models, tests, inputs = (
        table.text(name).to_pylist() for name in (FILE, "model", "test", "input")
    )
    table = table.without([FILE])
    table.is_folder = False
    if len(set(files)) == 1:
        return table
    # A test is known across files by its variables, and its turn among those that share them.
    identities: dict[str, dict[str, tuple[str, int]]] = {file: {} for file in files}
    turns: Counter[tuple[str, str]] = Counter()
    for file, test, variables in zip(files, tests, inputs, strict=True):
        if test not in identities[file]:
            identities[file][test] = variables, turns[file, variables]
            turns[file, variables] += 1
    suites: dict[str, dict[tuple[str, int], int]] = {}
    suite_of = {}
    for file, own in identities.items():
        held = set(own.values())
        fitting = (
            name
            for name, known in suites.items()
            if len(held & known.keys()) >= MOSTLY * min(len(held), len(known))
        )
        suite_of[file] = next(fitting, file)
        numbers = suites.setdefault(suite_of[file], {})
        for identity in own.values():
            numbers.setdefault(identity, len(numbers))
    columns = {
        "test": [
            str(suites[suite_of[file]][identities[file][test]])
            for file, test in zip(files, tests, strict=True)
        ]
    }
    taken = Counter((suite_of[file], model) for file, model in set(zip(files, models, strict=True)))
    if selection.asked.repeats:
        columns[FILE] = files
    elif max(taken.values()) > 1:
        columns["model"] = [f"{file}/{model}" for file, model in zip(files, models, strict=True)]
    if len(suites) > 1:
        columns["task"] = [suite_of[file] for file in files]
    table = table.with_columns({name: arrow.strings(cells) for name, cells in columns.items()})
    table.is_folder = len(suites) > 1
    return table
