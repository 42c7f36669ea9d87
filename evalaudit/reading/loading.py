"""The way in: from what the user passed to data that is ready for inference."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from evalaudit.cautions import Caution, caution
from evalaudit.errors import Doubt, InputError, first_few, quote, reading
from evalaudit.io import arrow
from evalaudit.io.reader import Input, Reader
from evalaudit.metrics.ranking import Rankings
from evalaudit.metrics.registry import find_metric
from evalaudit.progress import report
from evalaudit.reading import rankings
from evalaudit.reading.agreement import check_pairing
from evalaudit.reading.aligned import Aligned
from evalaudit.reading.assembly import Assembly
from evalaudit.reading.battle_duels import Duel
from evalaudit.reading.battles import BATTLE_METRICS, battles_in
from evalaudit.reading.grades import offered_by
from evalaudit.reading.human import find_people
from evalaudit.reading.identifiers import with_found_ids
from evalaudit.reading.inferred import Purpose
from evalaudit.reading.listed import holds_rankings
from evalaudit.reading.members import Member, check_named, side_member, split_models
from evalaudit.reading.metric_column import check_one_metric
from evalaudit.reading.packed_grades import with_unpacked_grades
from evalaudit.reading.repeated_inputs import have_no_question_in_common
from evalaudit.reading.replicates import (
    NEEDS_EXAMPLES,
    ReplicateTable,
    has_one_score_a_replicate,
)
from evalaudit.reading.search_folds import by_fold
from evalaudit.reading.selection import Needs
from evalaudit.reading.several_files import joined_by_name, with_tasks
from evalaudit.reading.several_labels import gathered
from evalaudit.reading.sheets import Sheet
from evalaudit.reading.wrapped_numbers import with_bare_numbers
from evalaudit.settings.data import Columns, Design, Scoring, Sources

Source = Assembly | ReplicateTable


def place_of_baseline(names: Sequence[str], wanted: str | None) -> int:
    if wanted is not None and wanted not in names:
        wanted = unicodedata.normalize("NFC", wanted)  # as the names in a model column are
    if wanted is not None and wanted not in names:
        raise InputError(
            f"--baseline {quote(wanted, 200)} is not one of the models: {first_few(names, 30)}."
        )
    return 0 if wanted is None else names.index(wanted)


def _has_no_verdict(member: Member) -> bool:
    """Whether its rows need their labels to be scored."""
    cells, grades = member.roles.contents, offered_by(member)
    has_answers = member.roles.has("prediction") or member.roles.has("probability")
    is_open = any(cells[name].is_prose for name in member.roles.candidates("label"))
    return not grades or (
        has_answers and not is_open and not any(cells[n].is_binary for n in grades)
    )


class Loaded:
    """The models in some inputs, with their key and metadata, before they are lined up.

    `only_one` names a command that answers for a single metric.
    """

    def __init__(
        self,
        inputs: Sequence[Input],
        reader: Reader,
        sources: Sources,
        asked: Columns,
        scoring: Scoring,
        design: Design,
        only_one: str | None = None,
        needs: Needs | None = None,
        sheet: Sheet | None = None,
    ) -> None:
        self.needs, self.sheet = needs or Needs(), sheet
        self.inputs, self.reader, self.only_one = inputs, reader, only_one
        self.asked, self.scoring, self.design = asked, scoring, design
        of_examples = [one for one in scoring.metrics if one not in BATTLE_METRICS]
        self.chosen = list(dict.fromkeys(map(find_metric, of_examples)))
        if len({one.name for one in self.chosen}) < len(self.chosen):
            raise InputError("Two functions in --metric have one name. Rename one of them.")
        self._rankings: Rankings | None = None
        tables = [with_tasks(table, asked) for table in reader.read_all(self.inputs)]
        tables = [with_unpacked_grades(with_bare_numbers(table), asked) for table in tables]
        self.inputs, self.tables = joined_by_name(self.inputs, tables, reader.selection)
        several = sources.answers if isinstance(sources.answers, tuple) else [sources.answers]
        sides = [reader.read_side(one, "answers") for one in several]
        # A sheet has been read already. Its rows are found by their keys, and not by pairing.
        reader.note_read({} if sheet is None else sheet.digests)
        sides.append(reader.read_side(sources.metadata, "metadata") if sheet is None else None)
        sides = [side and with_tasks(side, asked) for side in sides]
        self.battles = battles_in(self.tables, reader.selection, scoring, sheet)
        self.people = None
        if self.needs.judged and not self.battles:
            self.people = find_people([*self.tables, *filter(None, sides)], asked, sheet)
        if self.people is not None:
            self.asked = asked = replace(asked, human=self.people.columns)
        check_named([*self.tables, *filter(None, sides)], asked, scoring.directions)
        keys = list(filter(None, sides[:-1]))
        self.tables, key, self.asked = gathered(self.tables, keys, asked, self.chosen)
        self.key, self.metadata = (side_member(table, self.asked) for table in (key, sides[-1]))
        self.tables = [self.battles.table] if self.battles else self.tables

    @cached_property
    def _duel(self) -> Duel | None:
        return Duel(self.battles, self.scoring, self.design) if self.battles else None

    @cached_property
    def models(self) -> list[Member]:
        if self._duel:
            return self._duel.members
        tables = [by_fold(table, self.asked) for table in self.tables]
        needs = {one.kind.needs for one in self.chosen} - {"score", "grade"}
        purpose = Purpose(
            wants_answers=bool(
                needs or self.design.per_class or self.scoring.threshold is not None
            ),
            has_key=self.key is not None,
            needs_two=self.needs.two_models,
            as_written=bool(self.scoring.match or self.scoring.positive),
            each_target=self.needs.each_grade_apart,
        )
        models = split_models(self.inputs, tables, self.asked, purpose)
        check_one_metric(models)
        if self.design.missing == "drop" and self.key is not None:
            self.key = self.key.without_unlabelled()
        elif self.design.missing == "drop" and (
            purpose.wants_answers or _has_no_verdict(models[0])
        ):
            models = [member.without_unlabelled() for member in models]
        if not self.chosen and rankings.is_ranking(models[0], self.key):
            self.chosen = [find_metric("ndcg@10")]
        ranked = [metric.kind.needs == "ranking" for metric in self.chosen]
        if any(ranked) and not holds_rankings(models[0]):
            if not all(ranked):
                raise InputError(
                    "Ranking metrics cannot share a call with other metrics. Run them separately."
                )
            models, self.key, self._rankings = rankings.per_query(models, self.key)
        elif self.key is not None or not any(map(has_one_score_a_replicate, models)):
            found = iter(with_found_ids([*models, *filter(None, [self.key, self.metadata])]))
            models = [next(found) for _ in models]
            self.key, self.metadata = (side and next(found) for side in (self.key, self.metadata))
        return models

    def align(self, models: Sequence[Member] | None = None) -> Aligned:
        report("Pairing examples")
        models = models or self.models
        asked = self._duel.asked if self._duel else self.asked
        aligned = Aligned(models, self.key, self.metadata, asked)
        check_pairing(aligned)
        return aligned

    def assembled(self, aligned: Aligned) -> Assembly:
        if self._duel:
            return self._duel.assembled(aligned)
        return Assembly(
            aligned,
            self.chosen,
            self.scoring,
            self.design,
            self.only_one,
            self._rankings,
            self.needs,
            people=self.people,
        )

    def source(self, models: Sequence[Member] | None = None) -> Source:
        """The data of these models, or of all: a row an example, or one score a run or fold."""
        models = models or self.models
        if self.key is not None or not any(map(has_one_score_a_replicate, models)):
            return self.assembled(self.align(models))
        if self.people is not None and not self.people.is_found:
            raise InputError(f"--human cannot be used {NEEDS_EXAMPLES}.")
        if self.metadata is not None:
            raise InputError(f"--metadata cannot be used {NEEDS_EXAMPLES}.")
        return ReplicateTable(
            models, self.chosen, self.scoring, self.design, self.only_one, self.needs
        )

    def examples(self, command: str) -> Assembly:
        if not isinstance(source := self.source(), Assembly):
            raise InputError(
                f"{command} needs a row for each example, and {self.models[0].table.name} has one "
                "score a run or fold. Use summarize or compare."
            )
        return source

    def sources_apart(self, holds_together: bool) -> tuple[list[Source], list[Caution]]:
        """Models of one file go together. With `holds_together`, so do any that share examples."""
        models = self.models
        if len({m.roles.fixed.get("label") for m in models}) > 1 == len(self.tables):
            return [self.source([member]) for member in models], []  # each has its own target
        sizes = [member.table.rows for member in models]
        ids = [member.ids for member in models if member.ids is not None]
        differ = len(set(sizes)) > 1 and not any(member.roles.has("run") for member in models)
        overlap = not ids
        if len(ids) == len(models) > 1:
            codes, distinct = arrow.encode(ids)
            sizes = [int(np.count_nonzero(np.bincount(code))) for code in codes]
            differ, overlap = min(sizes) < len(distinct), sum(sizes) > len(distinct)
        is_one_file = len({member.table.name for member in models}) == 1
        differ = differ or (is_one_file and have_no_question_in_common(models))
        if (overlap and holds_together) if differ else is_one_file:
            return [self.source()], []
        apart = [self.source([member]) for member in models]
        if not differ or self.asked.where:
            return apart, []
        each = f"from {min(sizes):,} to {max(sizes):,}" if np.ptp(sizes) else f"{sizes[0]:,}"
        message = (
            f"The models were not scored on the same examples ({each} each), so their scores are "
            "not comparable. Use --missing to hold them to one set."
        )
        return apart, [caution("different-examples", message, fewest=min(sizes), most=max(sizes))]

    def baseline(self, wanted: str | None) -> int:
        return place_of_baseline([member.name for member in self.models], wanted)

    def pairs(self, wanted: str | None) -> list[tuple[int, int]]:
        """Each candidate with its baseline: one for all, or its namesake in the first input."""
        places: dict[str, dict[str, int]] = {}
        for place, member in enumerate(self.models):
            places.setdefault(member.origin.input, {})[member.origin.model] = place
        first = places.get(wanted or next(iter(places)), {})
        others = [own for own in places.values() if own is not first]
        is_one_model = wanted in [member.name for member in self.models]
        common = [name for name in first if others and all(name in own for own in others)]
        if is_one_model or not common or max(map(len, places.values())) == 1:
            baseline = self.baseline(wanted)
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
