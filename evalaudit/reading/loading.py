"""The way in: from what the user passed to data that is ready for inference."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from evalaudit.errors import InputError, first_few, quote
from evalaudit.io.reader import Reader, as_inputs
from evalaudit.metrics.registry import find_metric
from evalaudit.options import Options
from evalaudit.progress import report
from evalaudit.reading import rankings
from evalaudit.reading.agreement import check_pairing
from evalaudit.reading.aligned import Aligned
from evalaudit.reading.dataset import Dataset
from evalaudit.reading.members import Member, check_named, side_member, split_models
from evalaudit.reading.replicates import Replicates, has_one_score_a_replicate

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
        self.tables = self.reader.read_all(self.inputs)
        sides = [self.reader.read_option(name) for name in ("answers", "metadata")]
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
        return models

    def align(self, models: Sequence[Member] | None = None) -> Aligned:
        report("Pairing examples")
        aligned = Aligned(models or self.models, self.key, self.metadata, self.options)
        check_pairing(aligned)
        return aligned

    def study(self, models: Sequence[Member] | None = None) -> Study:
        models = models or self.models
        if self.key is None and any(map(has_one_score_a_replicate, models)):
            return Replicates(models, self.options)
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
