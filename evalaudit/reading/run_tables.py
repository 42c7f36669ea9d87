"""Whether the runs in a tracker's table are repeats of one configuration."""

from __future__ import annotations

from collections.abc import Sequence

from evalaudit.errors import InputError, quote
from evalaudit.io import arrow, values
from evalaudit.io.log import ROW_ORDER
from evalaudit.io.table import Table
from evalaudit.io.tools.wandb import title_column
from evalaudit.reading.members import Member

_REMEDY = (
    "Name the column that tells configurations apart with --model, keep one with --where, or rank "
    "the runs with sweep-correct. If they are repeats of one configuration, use --run {title}."
)


def _distinct(table: Table, column: str) -> int:
    return len(arrow.encode([table.text(column)])[1])


def why_not_repeats(member: Member) -> str | None:
    """The evidence that one model's runs differ in more than their seed, if there is any."""
    table, roles = member.table, member.roles
    run = roles.need("run", "a table of runs")
    if _distinct(table, run) < table.rows:
        return f"some runs have the same {quote(run)}"
    if roles.flagged("run"):
        return None
    for column in table.log.settings if table.log else ():
        count = _distinct(table, column) if column in table.columns else 1
        # Text that differs in every run, such as an output folder, is a label and not a setting.
        if count > 1 and (count < table.rows or values.if_numbers(table, column) is not None):
            return f"the runs differ in {quote(column)}"
    if run == ROW_ORDER and not roles.has("model"):
        return "no column names a seed or a model"
    is_swept = "Sweep" in table.columns and set(table.text("Sweep").to_pylist()) - {"", "-"}
    if run == ROW_ORDER and is_swept and table.rows > 1:
        return "they come from a sweep, and no column names a seed"
    return None


def check_repeats(models: Sequence[Member]) -> None:
    """An interval over runs speaks of chance, so they must not be a sweep's configurations."""
    tracked = [member for member in models if member.table.format == "tracked runs"]
    for member in tracked:
        if cause := why_not_repeats(member):
            remedy = _REMEDY.format(title=title_column(member.table))
            raise InputError(
                f"{member.table.name} is a table of runs that may not be repeats, since {cause}. "
                f"{remedy}"
            )
    if tracked and all(member.table.rows == 1 for member in models):
        raise InputError(
            f"{tracked[0].table.name} has one run of each model, and one score has no interval. "
            "Add runs with other seeds, name the column that groups them with --model, or rank "
            "the runs of one table with sweep-correct."
        )
