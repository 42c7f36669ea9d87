"""Grades that are written out, as `PARTIAL`, `FAIL: too long` and `4/5` are.

They are rewritten as plain verdicts and numbers, and the report says how. A column with a word
of unknown meaning is left as it is.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from evalaudit.arrays import Floats, is_binary
from evalaudit.cautions import caution
from evalaudit.errors import counted, first_few, quote
from evalaudit.io import arrow, values
from evalaudit.io.table import Table, key
from evalaudit.reading import grade_names, names
from evalaudit.reading.found_grades import grade_columns, scores_itself
from evalaudit.reading.roles import Roles
from evalaudit.reading.titles import title
from evalaudit.settings.data import Columns

Kind = Literal["pass", "fail", "short", "absent"]

ROWS_SAMPLED = 200
_PLAIN = "pass(ed)?|fail(ed)?|(in)?correct|wrong"
# These are verdicts only under a name that says so. Elsewhere they may be classes.
_GOOD = (
    "pass(ed)?|correct[oa]?|right|yes|s[ií]|oui|ja|sim|success(ful)?|succeeded|(re)?solved|good|"
    "relevant|faithful|grounded|supported|accurate|match(ed)?|hit|safe|正确|是"
)
_BAD = (
    "fail(ed|ure)?|wrong|no|non|nein|não|bad|poor|miss(ed)?|mismatch|错误|否|"
    f"(not |non |no |un|in|ir)({_GOOD})"
)
_SHORT = (
    r"part(ial(ly)?|ly)|\b(wrong|incorrect|incomplete|not attempted|no answer)\b|"
    "hallucinat|fabricat|refus|abst[ae]|^warn(ing)?$"
)
# The judge gave no verdict, or it is open whose fault that was.
_UNDECIDED = (
    r"unsure|unknown|unclear|uncertain|ungraded|review|time(d )?out|rate.?limit|quota|"
    r"\b(api|judge|grader|connection|server|pars(e|ing))\b.{0,12}(error|fail)|^error"
)
_HEDGED = r"\b(but|part(ial(ly)?|ly)|mostly)\b"
# Under these names, yes is the bad verdict.
_FAULTS = re.compile(r"(?i)halluc|toxic|harm|bias|\berr|refus|jailb|unsafe")
_MARK = re.compile(r"(\d{1,4}(?:\.\d+)?) ?(?:/|out of) ?([1-9]\d{0,3}(?:\.0)?)")

_FIELD = re.compile(r"(?i)[^:]{1,20}:\W*(?:(true|yes|1)|false|no|0)\W*?(?:$|[,;\n]|\. )")
_HEADING = r"[\s*#]*(?:(?:final|overall|total) )?(?:score|rating|grade)[\s*]*[:=][\s*]*"
_HEADED = re.compile(
    rf"(?is)(?:{_HEADING}\[*|\[\[)(\d+(?:\.\d+)?(?: ?(?:/|out of) ?\d+)?)[\]*]*"
    r"\.?(?:\s*$|\s*\n|[.,;]? +[-(]? ?(?!(?:or|to|out|of|and)\b)[^\W\d])"
)


def with_plain_grades(tables: Sequence[Table], asked: Columns, has_key: bool) -> list[Table]:
    """The tables, with their written grades as plain ones."""
    every = [Roles(_without_headings(Roles(table, asked)), asked) for table in tables]
    marks = [dict(_marks(roles)) for roles in every]
    tops: dict[str, set[float]] = {}
    for name, (_, full) in (item for own in marks for item in own.items()):
        tops.setdefault(key(name), set()).update(np.unique(full[~np.isnan(full)]).tolist())
    found = []
    for roles, own in zip(every, marks, strict=True):
        table = _with_verdicts(roles)
        if not has_key and (label := _judges_label(roles)):
            table = _respelled(table, label)
        for name, (given, full) in own.items():
            # Marks out of different totals can be averaged only as shares, in every input.
            is_share = len(tops[key(name)]) > 1 or grade_names.is_verdict(name)
            table = table.with_columns(
                {name: arrow.from_numpy(given / full if is_share else given)}
            )
            how = "as a share of its full marks" if is_share else f"out of {np.nanmax(full):g}"
            table.remarks.append(f"{quote(name)} is read {how}")
        found.append(table)
    return found


def _may_be_grades(roles: Roles) -> Iterator[tuple[str, set[str]]]:
    """The columns of text that have no other part, each with its first few values."""
    table, asked = roles.table, roles.asked
    if not table.is_plain:
        return
    grouped = [asked.by, asked.macro, *(condition.column for condition in asked.conditions)]
    kept = set(map(table.find, filter(None, grouped)))
    scores = roles.candidates("score")
    for name in scores if asked.score else table.columns:
        is_free = name in scores or not (roles.has_role(name) or title(name).is_firm)
        if is_free and name not in kept and table.columns[name].type == arrow.TEXT:
            yield name, set(table.columns[name][:ROWS_SAMPLED].to_pylist()) - {"", None}


def _without_headings(roles: Roles) -> Table:
    """`Score: 4` and `[[4]]` as 4, where every cell that is filled begins so."""
    table = roles.table
    for name, head in _may_be_grades(roles):
        if not (any(map(_HEADED.match, head)) and _is_a_judges(roles, name)):
            continue
        (codes,), distinct = arrow.encode([table.text(name)])
        written, is_odd = distinct.to_pylist(), values.parse_numbers(distinct).unreadable
        found = list(map(_HEADED.match, written))
        if all(
            match and not re.search(rf"(?i)\b{_HEADING}\[*\d|\[\[\d", cell[match.end(1) :])
            for match, cell, odd in zip(found, written, is_odd, strict=True)
            if odd
        ):
            plain = [m[1] if m else cell for m, cell in zip(found, written, strict=True)]
            table = table.with_columns({name: arrow.take(arrow.strings(plain), codes)})
            table.remarks.append(f"{quote(name)} is read as the number that each cell begins with")
    return table


def _is_a_judges(roles: Roles, name: str) -> bool:
    return _is_named(roles, name) or names.is_judges(name) or key(name) in ("feedback", "critique")


def _judges_label(roles: Roles) -> str | None:
    """A `label` of correct, incorrect and more, which nothing in the table predicts."""
    table, cells, found = roles.table, roles.contents, roles.candidates("label")
    names_it = [name for name in found if key(name) == "label" and not roles.asked.label]
    if not names_it or not table.is_plain:
        return None
    name, classes = names_it[0], cells[names_it[0]].classes
    if len(classes) < 3 or sum(bool(re.fullmatch(_PLAIN, word)) for word in classes) < 2:
        return None
    others = [other for other in table.columns if other != name]
    is_predicted = roles.has("probability") or any(
        title(other).side == "probability" or cells[other].classes & classes for other in others
    )
    is_told = roles.asked.prediction or roles.asked.score
    return None if is_predicted or is_told or grade_columns(roles) else name


def _is_named(roles: Roles, name: str) -> bool:
    return bool(roles.asked.score) or names.is_grade(name) or grade_names.may_judge(name)


def _marks(roles: Roles) -> Iterator[tuple[str, tuple[Floats, Floats]]]:
    """For each column of marks, every row's mark and what it is out of."""
    for name, head in _may_be_grades(roles):
        if not (any(map(_MARK.fullmatch, head)) and _is_named(roles, name)):
            continue
        (codes,), distinct = arrow.encode([roles.table.text(name)])
        found = map(_MARK.fullmatch, distinct.to_pylist())
        given, full = np.array([m.groups() if m else (np.nan, np.nan) for m in found], float).T
        parsed = values.parse_numbers(distinct)
        is_absent = np.isnan(parsed.numbers) & ~parsed.unreadable
        if np.all((given <= full) | is_absent):
            yield name, (given[codes], full[codes])


def _opening(cell: str) -> str:
    """A verdict's own words, without a symbol beside them or a reason after them."""
    first = re.split(r"[:(,;.\n]|\s[-\u2013\u2014]\s", cell[:80].lower())[0]
    return " ".join(re.findall(r"[^\W_]+", first))


def _kind(cell: str) -> Kind | None:
    words = _opening(cell)
    if cell.startswith("{"):
        return None
    if re.fullmatch(_GOOD, words) and (field := _FIELD.match(cell)):
        # In `correct: false` the verdict is the value, and not the field's name.
        return "pass" if field[1] else "fail"
    if re.fullmatch(_GOOD, words):
        return None if re.search(_HEDGED, cell[:40].lower()) else "pass"
    if re.search(_UNDECIDED, words):
        return "absent"
    if re.fullmatch(_BAD, words):
        return "absent" if re.search(_UNDECIDED, cell.lower()) else "fail"
    return "short" if len(words.split()) <= 4 and re.search(_SHORT, words) else None


def _with_verdicts(roles: Roles) -> Table:
    table = roles.table
    for name, head in _may_be_grades(roles):
        pattern = f"{_GOOD}|{_BAD}" if _is_named(roles, name) else _PLAIN
        openings = map(_opening, sorted(head)[:: len(head) // 20 + 1])
        if any(re.fullmatch(pattern, words) for words in openings) and _is_a_verdict(roles, name):
            table = _respelled(table, name)
    return table


def _is_a_verdict(roles: Roles, name: str) -> bool:
    """Whether words like a verdict's are not classes, and not the status of a graded row."""
    if _FAULTS.search(name):
        return False
    if roles.asked.score:
        return True
    table, cells = roles.table, roles.contents
    answers = {*roles.candidates("label"), *roles.candidates("prediction")}
    answers.update(other for other in table.columns if title(other).is_firm)
    if any(cells[other].classes & cells[name].classes for other in answers):
        return False
    if key(name) in names.RIGHT_OR_WRONG:
        return True
    if scores_itself(roles) or (
        key(name) in names.RELEVANCE and names.lists_documents(table.header)
    ):
        return False
    grades = grade_columns(roles)
    others = [other for other in grades if other != name]
    if others and (names.is_status(name) or names.is_failure(name)):
        # Its messages show which of the other grades stand in for a failed evaluation.
        written = arrow.encode([table.text(name)])[1].to_pylist()
        kinds = {_kind(cell) for cell in written if cell}
        if "short" not in kinds or not kinds <= {"pass", "fail", "short"}:
            return False
    elif name not in grades and not _is_named(roles, name):
        return not others and title(name).side != "prediction"
    return name in grades or not any(key(other) in names.RIGHT_OR_WRONG for other in others)


def _respelled(table: Table, name: str) -> Table:
    (codes,), distinct = arrow.encode([table.text(name)])
    plain, is_odd, _ = values.parse_numbers(distinct)
    written = distinct.to_pylist()
    kinds = {int(code): _kind(written[code]) for code in np.flatnonzero(is_odd)}
    if not kinds or None in kinds.values() or not is_binary(plain[~np.isnan(plain)]):
        return table
    spelled = ["" if np.isnan(number) else "pass" if number else "fail" for number in plain]
    for code, kind in kinds.items():
        spelled[code] = {"pass": "pass", "absent": ""}.get(str(kind), "fail")
    table = table.with_columns({name: arrow.take(arrow.strings(spelled), codes)})
    passes = {
        _opening(cell) or cell for cell, s in zip(written, spelled, strict=True) if s == "pass"
    }
    if passes:
        verb = "counts" if len(passes) == 1 else "count"
        table.remarks.append(f"in {quote(name)}, {first_few(sorted(passes))} {verb} as right")
    if short := [code for code, kind in kinds.items() if kind == "short"]:
        rows = int(np.isin(codes, short).sum())
        message = (
            f"{table.name}: in {quote(name)}, {first_few(written[code] for code in short)} "
            f"({counted(rows, 'row')}) {'count' if short[1:] else 'counts'} as wrong. To give part "
            "of the credit, write the grades as numbers."
        )
        table.cautions.append(caution("other-verdicts", message, rows=rows))
    return table
