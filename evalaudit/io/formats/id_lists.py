"""Reports that list the ids of each outcome, as SWE-bench's harness writes them."""

from evalaudit.errors import InputError, counted
from evalaudit.io.formats.records import Record

# SWE-bench counts each of these as not resolved. An error is often a patch that did not apply.
_NOT_RESOLVED = ("unresolved_ids", "empty_patch_ids", "error_ids")


def is_id_report(document: Record) -> bool:
    return all(isinstance(document.get(name), list) for name in ("resolved_ids", "unresolved_ids"))


def instances_in(document: Record, name: str) -> tuple[list[Record], list[str]]:
    """A row for each instance, and a remark. One that was never submitted has no grade."""

    def ids(field: str) -> list[str]:
        listed = document.get(field, [])
        if not isinstance(listed, list) or not all(isinstance(own, str) for own in listed):
            raise InputError(f"{name}: '{field}' must be a list of ids.")
        return listed

    grades: dict[str, bool | None] = dict.fromkeys(ids("incomplete_ids"))
    grades |= {own: False for field in _NOT_RESOLVED for own in ids(field)}
    if both := [own for own in ids("resolved_ids") if own in grades]:
        raise InputError(f"{name} lists '{both[0]}' both as resolved and as not. Keep one.")
    grades |= dict.fromkeys(ids("resolved_ids"), True)
    if (total := document.get("total_instances", len(grades))) != len(grades):
        raise InputError(
            f"{name} lists the outcomes of {counted(len(grades), 'instance')}, and its "
            f"'total_instances' is {total}. Add the others to 'incomplete_ids'."
        )
    errors = counted(len(ids("error_ids")), "instance")
    remarks = [f"{name}: an error counts as not resolved ({errors})"] * bool(ids("error_ids"))
    return [{"instance_id": own, "resolved": grades[own]} for own in sorted(grades)], remarks
