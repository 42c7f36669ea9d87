"""A judge's scores beside the corrected ones, and how well it agrees with people."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evalaudit.render.grids import Grid, Row, count_text, pruned, usual_digits
from evalaudit.results.judge_sentences import judge_units
from evalaudit.results.types import Model
from evalaudit.results.units import Units

FIGURES = ("agreement", "kappa", "false_passes", "false_fails")


def judge_grids(models: Sequence[Model], units: Units) -> Iterator[Grid]:
    judged = [(model, model.judge) for model in models if model.judge]
    if not judged:
        return
    digits = usual_digits(models, units)
    rows = [
        Row(
            [
                model.name,
                judge_units(model, units).score(judge["estimate"], digits),
                units.score(model.estimate, digits),
                count_text(judge["labelled"]),
                count_text(judge["worth"]),
            ]
        )
        for model, judge in judged
    ]
    header = ["model", "judge", "corrected", "human labels", "worth"]
    yield Grid(f"{units.name} by the judge, and corrected", header, rows)
    rows = [Row([m.name, *(_cell(judge, name) for name in FIGURES)]) for m, judge in judged]
    if any(any(row.cells[1:]) for row in rows):
        header = ["model", *(name.replace("_", " ") for name in FIGURES)]
        yield pruned(Grid("the judge against people", header, rows))


def _cell(judge: Mapping[str, Any], name: str) -> str:
    if judge[name] is None:
        return ""
    units, digits = Units(name, None, name != "kappa"), 2 if name == "kappa" else 0
    interval = units.interval(judge[f"{name}_low"], judge[f"{name}_high"], digits)
    return f"{units.score(judge[name], digits)} ({interval})"
