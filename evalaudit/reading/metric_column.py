"""Long tables, in which a `metric` column says what each row's `score` measures."""

from collections.abc import Sequence

from evalaudit.errors import Doubt, first_few, quote, reading
from evalaudit.io import arrow, values
from evalaudit.io.table import key
from evalaudit.reading import names
from evalaudit.reading.members import Member

MOST_OFFERED = 7


def _metric_column(member: Member) -> str | None:
    table = member.table
    for name in table.columns if table.log is None else ():
        if key(name) in names.METRIC and values.if_numbers(table, name) is None:
            return name
    return None


def _metrics_in(member: Member, column: str) -> list[str]:
    cells = member.table.text(column)
    if member.keep is not None:
        cells = cells.filter(arrow.from_mask(member.keep))
    return list(filter(None, arrow.encode([cells])[1].to_pylist()))


def measured(member: Member, score: str) -> list[str]:
    """The names of what a score column measures: its own, unless a `metric` column has them."""
    if "measure" in member.roles.fixed:
        return [member.roles.fixed["measure"]]
    column = _metric_column(member) if key(score) in names.BARE_SCORE else None
    return (_metrics_in(member, column) if column else []) or [score]


def check_one_metric(models: Sequence[Member]) -> None:
    """Different metrics are neither pooled nor compared, unless the user groups by them."""
    found: dict[str, tuple[str, str]] = {}
    for member in models:
        roles, asked = member.roles, member.roles.asked
        is_bare = any(key(name) in names.BARE_SCORE for name in roles.candidates("score"))
        if is_bare and (column := _metric_column(member)):
            groups = map(member.table.find, filter(None, [asked.by, asked.macro, asked.model]))
            if column not in groups:
                found |= {key(name): (column, name) for name in _metrics_in(member, column)}
    if len(found) > 1:
        readings = [
            reading(f"{quote(name)} is meant", where=[f"{column}={name}"])
            for column, name in list(found.values())[:MOST_OFFERED]
        ]
        holder = next(iter(found.values()))[0]
        raise Doubt(
            "metric column",
            f"The column {quote(holder)} names different metrics "
            f"({first_few(name for _, name in found.values())}), which it would be wrong to "
            "average together or compare.",
            [*readings, reading("they are all one measure", ignore=[holder])],
            is_fault=True,
        )
