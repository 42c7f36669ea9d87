"""The way in: from what the user passed to data that is ready for inference."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from evalaudit.errors import Doubt, InputError, first_few, quote, reading
from evalaudit.io.reader import Reader, as_inputs
from evalaudit.metrics.registry import find_metric
from evalaudit.options import Options
from evalaudit.progress import report
from evalaudit.reading import rankings
from evalaudit.reading.agreement import check_pairing
from evalaudit.reading.aligned import Aligned
from evalaudit.reading.dataset import Dataset
from evalaudit.reading.identifiers import with_found_ids
from evalaudit.reading.members import Member, check_named, side_member, split_models
from evalaudit.reading.replicates import (
    Replicates,
    check_no_run_is_absent,
    has_one_score_a_replicate,
)
from evalaudit.reading.several_files import joined_by_name, with_tasks

Study = Dataset | Replicates


class Loaded:
    """The models in some inputs, with their key and metadata, before they are lined up."""

    def __init__(self, items: Sequence[Any], options: Options, reader: Reader) -> None:
        self.options, self.reader = options, reader
        names = [part for listed in options.metric for part in listed.split(",")]
        self.chosen = list(dict.fromkeys(map(find_metric, names)))
        self.inputs = as_inputs(items)
        if not self.inputs:
            raise InputError(f"{options.command} needs a file of predictions.")
        tables = [with_tasks(table, options) for table in reader.read_all(self.inputs)]
        self.inputs, self.tables = joined_by_name(self.inputs, tables, reader.selection)
        sides = [self.reader.read_option(name) for name in ("answers", "metadata")]
        sides = [side and with_tasks(side, options) for side in sides]
        check_named([*self.tables, *filter(None, sides)], options)
        self.key, self.metadata = (side_member(table, options) for table in sides)

    @cached_property
    def models(self) -> list[Member]:
        models = split_models(self.inputs, self.tables, self.options)
        if not self.chosen and rankings.is_ranking(models[0], self.key):
            self.chosen = [find_metric("ndcg@10")]
        ranked = [metric.kind.needs == "ranking" for metric in self.chosen]
        if any(ranked):
            if not all(ranked):
                raise InputError(
                    "Ranking metrics cannot share a call with other metrics. Run them separately."
                )
            models, self.key = rankings.per_query(models, self.key, self.chosen)
        elif self.key is not None or not any(map(has_one_score_a_replicate, models)):
            found = iter(with_found_ids([*models, *filter(None, [self.key, self.metadata])]))
            models = [next(found) for _ in models]
            self.key, self.metadata = (side and next(found) for side in (self.key, self.metadata))
        return models

    def align(self, models: Sequence[Member] | None = None) -> Aligned:
        report("Pairing examples")
        models = models or self.models
        aligned = Aligned(models, self.key, self.metadata, self.options)
        check_pairing(aligned)
        return aligned

    def study(self, models: Sequence[Member] | None = None) -> Study:
        models = models or self.models
        if self.options.gate and not self.options.uneven:
            check_no_run_is_absent(models)
        if self.key is None and any(map(has_one_score_a_replicate, models)):
            return Replicates(models, self.chosen, self.options)
        return Dataset(self.align(models), self.chosen)

    def dataset(self) -> Dataset:
        study = self.study()
        if isinstance(study, Replicates):
            raise InputError(
                f"{self.options.command} needs a row for each example, and "
                f"{self.models[0].table.name} has one score a run or fold. Use summarize or "
                "compare."
            )
        return study

    def baseline(self) -> int:
        names, wanted = [member.name for member in self.models], self.options.baseline
        if wanted is not None and wanted not in names:
            raise InputError(
                f"--baseline {quote(wanted, 200)} is not one of the models: {first_few(names, 30)}."
            )
        return 0 if wanted is None else names.index(wanted)

    def pairs(self) -> list[tuple[int, int]]:
        """Each candidate with its baseline: one for all, or its namesake in the first input."""
        places: dict[str, dict[str, int]] = {}
        for place, member in enumerate(self.models):
            places.setdefault(member.origin.input, {})[member.origin.model] = place
        wanted = self.options.baseline
        first = places.get(wanted or next(iter(places)), {})
        others = [own for own in places.values() if own is not first]
        is_one_model = wanted in [member.name for member in self.models]
        common = [name for name in first if others and all(name in own for own in others)]
        if is_one_model or not common or max(map(len, places.values())) == 1:
            baseline = self.baseline()
            return [(model, baseline) for model in range(len(self.models)) if model != baseline]
        if any(own.keys() != first.keys() for own in others):
            raise self._different_models(common, [name for own in places.values() for name in own])
        return [(own[name], place) for own in others for name, place in first.items()]

    def _different_models(self, common: list[str], everyone: list[str]) -> Doubt:
        baseline, column = self.models[0].name, self.models[0].roles.one("model")
        readings = [reading(f"every model is compared with {quote(baseline)}", baseline=baseline)]
        if column:
            meaning = "only the models in every input are compared, each with its namesake"
            readings.insert(0, reading(meaning, where=[f"{column}={','.join(common)}"]))
        odd = dict.fromkeys(name for name in everyone if name not in common)
        message = f"The inputs hold some of the same models, but not all hold {first_few(odd)}."
        return Doubt("models", message, readings, is_fault=True)
