"""Files with a column of grades for each model."""

from evalaudit.errors import Doubt, first_few, reading
from evalaudit.reading import grade_names, titles
from evalaudit.reading.found_answers import Found
from evalaudit.reading.roles import Roles
from evalaudit.reading.titles import parts, title

MOST_OFFERED = 4


def wide_grades(roles: Roles, grades: list[str], needs_two: bool) -> Found:
    """Grades with a shared prefix or suffix, whose other words name the models.

    Where they may as well name parts of one answer, a command that `needs_two` models asks.
    """
    if len(grades) < 2:
        return Found()
    answered = {title(name).stem for name in roles.table.header if title(name).side == "prediction"}
    shared, own = titles.shared_ends(grades)
    are_systems = [titles.names_a_system(" ".join(words)) for words in own]
    are_answered = all(words in answered for words in own)
    # `a_f1` and `a_recall` share a model, and not a measure.
    is_one_measure = not any(grade_names.may_judge("_".join(words)) for words in own)
    if is_one_measure and all(are_systems):
        return Found({"measure": "_".join(shared)} if shared else {}, "score", grades)
    if is_one_measure and shared and needs_two and (are_answered or any(are_systems)):
        return Found({"measure": "_".join(shared)}, "score", grades)
    if not needs_two:
        return Found()
    families: dict[str, list[str]] = {}
    for name in grades:
        for end in dict.fromkeys(parts(name)[-1:] + parts(name)[:1]):
            families.setdefault(end, []).append(name)
    offered = [own for end, own in families.items() if own[1:] and not titles.names_a_system(end)]
    if not offered:
        return Found()
    raise Doubt(
        "wide",
        f"{roles.table.name} has no column of models. Its grades ({first_few(grades)}) may be "
        "several models', or several grades of one model, which needs a second file.",
        [
            reading(f"each of {first_few(own)} is a model", score=own)
            for own in offered[:MOST_OFFERED]
        ],
        is_fault=True,
    )
