"""A judge's scores beside the corrected ones, and how well it agrees with people."""

from collections.abc import Iterator, Mapping
from typing import Any

from evalaudit.render import grids
from evalaudit.render.grids import Entry, Grid, as_headed, count_text, usual_digits
from evalaudit.results.judge_sentences import judge_units
from evalaudit.results.types import Result
from evalaudit.results.units import Units

SCORES = ("judge", "corrected", "human labels", "worth")
FIGURES = {
    name.replace("_", " "): name for name in ("agreement", "kappa", "false_passes", "false_fails")
}


def judge_grids(result: Result, most: int) -> Iterator[Grid]:
    entries, metrics = [], []
    for units in result.metrics:
        judged = [model for model in result.models if model.metric == units.name and model.judge]
        digits = usual_digits(judged, units)
        metrics += [units] if judged else []
        for model in judged:
            assert model.judge is not None
            cells = {
                "judge": judge_units(model, units).score(model.judge["estimate"], digits),
                "corrected": units.score(model.estimate, digits),
                "human labels": count_text(model.judge["labelled"]),
                "worth": count_text(model.judge["worth"]),
                **{heading: _cell(model.judge, name) for heading, name in FIGURES.items()},
            }
            entries.append(Entry((units.title, model.name), cells))
    if not entries:
        return
    labels, notes = [grids.metric_label(metrics), "model"], [grids.left_out(len(entries) - most)]
    shown, subject = entries[:most], metrics[0].title if len(metrics) == 1 else "scores"
    title = f"{subject} by the judge, and corrected"
    yield grids.assembled(title, labels, shown, as_headed(*SCORES), notes)
    if any(entry.cells[heading] for entry in shown for heading in FIGURES):
        title = "the judge against people"
        yield grids.assembled(title, labels, shown, as_headed(*FIGURES), notes, major=["kappa"])


def _cell(judge: Mapping[str, Any], name: str) -> str:
    if judge[name] is None:
        return ""
    units, digits = Units(name, None, name != "kappa"), 2 if name == "kappa" else 0
    interval = units.interval(judge[f"{name}_low"], judge[f"{name}_high"], digits)
    return f"{units.score(judge[name], digits)} ({interval})"
