"""Columns that have a grade's name, and do not grade an example."""

from collections.abc import Sequence

from evalaudit.errors import Doubt, quote, reading
from evalaudit.io.table import key
from evalaudit.reading import grade_names, names
from evalaudit.reading.data_sets import DATA_SET
from evalaudit.reading.members import Member


def check_not_aggregates(member: Member, grades: Sequence[str]) -> None:
    """A row with a mean and its spread sums up a system, unless it says which example it is."""
    table, roles = member.table, member.roles
    spreads = grade_names.aggregates(table.header)
    if table.log is not None or table.rows == 1 or not (means := [n for n in grades if n in spreads]):
        return
    is_judged = any(roles.contents[name].is_binary for name in grades)
    if is_judged or roles.asked.id or roles.has("run") or roles.has("fold"):
        return
    tests = names.is_example_id, names.is_input_or_prompt, lambda name: key(name) in DATA_SET
    if any(test(name) for name in table.header for test in tests):
        return
    raise Doubt(
        "aggregates",
        f"{table.name}: each row has a {quote(means[0])} and a {quote(spreads[means[0]])}, so it "
        "may sum up a model or a setting, and such rows cannot be averaged as examples. Give the "
        "scores behind them, with a row for each model and fold, run or example.",
        [reading("each row is one example of one model", score=list(grades))],
        is_fault=True,
    )
