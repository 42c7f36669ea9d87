"""From aligned tables to a Dataset, with a record of how it was read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from evalaudit.arrays import Floats, marks, renumber
from evalaudit.cautions import Caution, caution
from evalaudit.dataset import Dataset, Gaps, Groups, ModelRows, Responses
from evalaudit.errors import Doubt, InputError, counted, first_few, quote, reading
from evalaudit.io.table import INDEX
from evalaudit.metrics.classification import MacroF1
from evalaudit.metrics.ranking import Rankings
from evalaudit.metrics.registry import Choice
from evalaudit.reading import choice, groupings
from evalaudit.reading.aligned import Aligned
from evalaudit.reading.answers import AnswerReader
from evalaudit.reading.draws import layouts_of
from evalaudit.reading.grades import Grades
from evalaudit.reading.human import Correction, People
from evalaudit.reading.label_bias import label_bias
from evalaudit.reading.label_checks import prediction_cautions
from evalaudit.reading.labels import Labels
from evalaudit.reading.patchy import are_patchy
from evalaudit.reading.selection import Needs
from evalaudit.reading.times import find_order
from evalaudit.reading.written import WrittenExamples
from evalaudit.settings.data import Design, Scoring
from evalaudit.stats.sample import Sample


def _has_nothing_to_score(data: Dataset) -> bool:
    scopes = (own.scope for own in data.responses if own.scope is not None)
    return not len(data.kept) or not all(scope[data.kept].any() for scope in scopes)


class Assembly:
    """`data` is the Dataset. `only_one` names a command that answers for a single metric."""

    def __init__(
        self,
        aligned: Aligned,
        chosen: Sequence[Choice],
        scoring: Scoring,
        design: Design,
        only_one: str | None = None,
        rankings: Rankings | None = None,
        needs: Needs | None = None,
        people: People | None = None,
    ) -> None:
        self.aligned, self.asked, self.scoring, self.design = (
            aligned,
            aligned.asked,
            scoring,
            design,
        )
        repeats = self.asked.repeats or any(metric.kind.needs_draws for metric in chosen)
        self.layouts = layouts_of(aligned, repeats, design.uneven)
        self.labels = Labels(aligned, scoring)
        self.answers = AnswerReader(self.labels, rankings, design.per_class)
        self._check_shared_ids()
        self.grades = Grades([member for member, _ in aligned.models], scoring, needs)
        self.requests = choice.requests_for(chosen, self.grades, self.labels, only_one)
        responses = list(map(self.answers.read, self.requests))
        self._check_options_apply(responses)
        models = [
            ModelRows(
                member.name,
                example,
                layout.runs,
                layout.planned,
                layout.possible,
                layout.most_draws == 1 and len(example) == aligned.n * len(layout.runs),
            )
            for (member, example), layout in zip(aligned.models, self.layouts, strict=True)
        ]
        may_part = needs is not None and needs.each_grade_apart and not chosen
        self._are_apart = may_part and are_patchy(
            self.grades, self.answers, models, responses, design
        )
        is_strict = design.missing is None and not self._are_apart
        if is_strict and (gaps := Gaps(aligned.n, models, responses)).exist:
            raise self._missing_error(models, gaps)
        if aligned.pairs_rows and aligned.key is None and "label" not in self.answers.used:
            self.labels.check_agreement()
        correction = people and Correction(people, aligned, models, self.requests, responses)
        self.data = self._dataset(models, correction.responses if correction else responses)
        if correction and correction.place is not None:
            bias = correction.problem or label_bias(self.data, correction.place)
            self.data = replace(self.data, label_bias=bias)
            self.answers.used["human"] = list(correction.people.columns)
            self.answers.remarks.append("scores are what people would say, going by their labels")
        if any(map(_has_nothing_to_score, self.datasets)):
            raise InputError(
                "No example has a score from every model, so --missing drop leaves nothing."
            )

    @property
    def datasets(self) -> list[Dataset]:
        """The data, or the data of each grade where they cover different examples."""
        if not self._are_apart:
            return [self.data]
        return [replace(self.data, responses=[own], missing="drop") for own in self.data.responses]

    def _dataset(self, models: Sequence[ModelRows], responses: Sequence[Responses]) -> Dataset:
        aligned, asked, labels = self.aligned, self.asked, self.labels
        self.clusters, self.dated = groupings.find_clusters(aligned), find_order(aligned)
        clusters, order = self.clusters.first, self.dated.order
        macro = asked.macro or self._declared_macro()
        self.strata = self._groups(macro, "--macro") if macro else None
        weight = self._weights()
        by, by_class = self._groups(asked.by, "--by") if asked.by else None, None
        if self.design.per_class:
            asked.refuse(["macro", "by"], "with --per-class")
            labels.need("--per-class")
            by_class = self.answers.structured.by_class(responses)
            named = by_class and by_class.metric.task.class_names
            by = Groups("label", np.zeros(0, int), named) if named else labels.groups()
        by_label = asked.by and self._is_label(asked.by, "--by")
        if (self.design.per_class and by_class is None) or (
            by_label and any(r.metric.needs == "classes" for r in responses)
        ):
            by_class = self.answers.read(choice.Request(Choice(MacroF1)))
        taken = [own.column for own in self.clusters.use]
        taken += [order.column] if order and order.column else []
        unused = [] if asked.no_cluster else list(groupings.unused(self.answers, taken))
        known = filter(None, [by, self.strata, *unused])
        self.series = order and groupings.find_series(aligned, order, known)
        sample = Sample(
            aligned.n,
            cluster=None if clusters is None else clusters.codes,
            weight=weight,
            stratum=None if self.strata is None else self.strata.codes,
            crossed=tuple(own.codes for own in self.clusters.use[1:]),
            time=None if order is None else order.codes,
            series=None if self.series is None else self.series.codes,
        )
        return Dataset(
            sample=sample,
            models=models,
            responses=responses,
            written=WrittenExamples(aligned, labels if "prediction" in self.answers.used else None),
            missing=None if self._are_apart else self.design.missing,
            clusters=clusters,
            crossed=self.clusters.use[1:],
            order=order,
            may_be_ordered=not (clusters or order or asked.no_cluster),
            by=by,
            by_class=by_class,
            per_class=self.design.per_class,
            classes=self._classes()
            if any(r.metric.hides_classes or r.metric.averages_classes for r in responses)
            else None,
            groupings=unused,
            is_filtered=bool(asked.where),
        )

    def _declared_macro(self) -> str | None:
        """The groups over which a tool takes an equal-weight average."""
        logs = (member.table.log for member, _ in self.aligned.models)
        return next((log.roles["macro"] for log in logs if log and "macro" in log.roles), None)

    def _classes(self) -> Groups | None:
        labels = self.labels
        try:
            is_plain = labels.exist and labels.are_plainly_named and labels.kind == "classes"
            return labels.groups() if "label" in self.answers.used or is_plain else None
        except InputError:
            return None  # the score did not need the labels, so a fault in them must not stop it

    def _check_shared_ids(self) -> None:
        """Files with no id in common are the wrong files, whatever --missing says."""
        first, *others = self.aligned.everyone
        in_first = marks(first.example, self.aligned.n)
        for member, example in () if in_first.all() else others:
            if not in_first[example].any():
                ids = "" if member.ids is None else first_few(member.ids[:3].to_pylist())
                raise InputError(
                    f"{member.name} and {first.member.name} have no id in common: one has "
                    f"{self.aligned.describe(first.example[:3])}, the other {ids or 'others'}. Ids "
                    "are text, so write them alike, or name the right column with --id."
                )

    def _check_options_apply(self, responses: Sequence[Responses]) -> None:
        used, scoring, metrics = self.answers.used, self.scoring, [own.metric for own in responses]
        if not any(metric.takes_scale for metric in metrics) and "score" not in used:
            unused = ["direction"] if scoring.threshold is not None else ["direction", "range"]
            scoring.refuse(unused, "here: it describes a score column, and none is in use")
            for metric in metrics:
                contrary = "lower_is_better" if metric.higher_is_better else "higher_is_better"
                scoring.refuse([contrary], f"with {metric.name}, which has its own direction")
        if "probability" not in used:
            scoring.refuse(["probability_of"], "here: no metric in use takes probabilities")
        if not any(metric.takes_tokenizer for metric in metrics):
            scoring.refuse(["tokenize"], "here: no metric in use cuts text into words")
        if not self.answers.uses_classes and not any(m.needs == "sets" for m in metrics):
            scoring.refuse(["threshold"], "here: no metric in use takes predicted classes")
        for metric in metrics:
            if not metric.allows_strata:
                self.asked.refuse(["macro"], f"with the {metric.name}. Use --by, or --metric mean")

    def _missing_error(self, models: Sequence[ModelRows], gaps: Gaps) -> Doubt:
        place = next(place for place, examples in enumerate(gaps.examples) if len(examples))
        model, lacking, blank = models[place], gaps.examples[place], gaps.blank[place]
        table, n = self.aligned.models[place].member.table, self.aligned.n
        cause = "a blank or unusable score" if blank.any() else "no row"
        readings = [
            reading("a missing score should count as the worst", missing="wrong"),
            reading("the examples with no score should be left out", missing="drop"),
        ]
        if blank.any() and (failed := list(dict.fromkeys(self.answers.failure_columns))):
            cause = f"a failure in column {quote(failed[0])}, or no score,"
            readings.append(reading("those scores stand", ignore=failed))
        elif not blank.any() and all(model.draws(run, n).all() for run in model.runs):
            cause = "fewer draws than it has elsewhere, or than another model has,"
            readings.append(reading("the numbers of draws differ by design", uneven=True))
        run = self.layouts[place].columns.get("run")
        place_name = table.place(int(blank.argmax())) if blank.any() else table.name
        return Doubt(
            "missing",
            f"{'' if place_name == model.name else f'{place_name}: '}{model.name} has "
            f"{cause} for {len(lacking):,} of {counted(n, 'example')} "
            f"({self.aligned.describe(lacking)}){f' in at least one {quote(run)}' if run else ''}.",
            readings,
            is_fault=True,
        )

    def _groups(self, column: str, flag: str) -> Groups:
        if self._is_label(column, flag):
            return self.labels.groups()
        holders = self.aligned.holders(column, flag)
        return self.aligned.groups(holders, f"{flag} group", allow_blank=flag == "--by")

    def _is_label(self, column: str, flag: str) -> bool:
        member, _, name = self.aligned.holders(column, flag)[0]
        in_use = "label" in self.answers.used or name in member.roles.candidates("label")
        return in_use and any(name == own.column for own in self.labels.holders)

    def _weights(self) -> Floats | None:
        if self.asked.weight is None:
            return None
        holders = self.aligned.holders(self.asked.weight, "--weight")
        weights = self.aligned.numbers(holders, "weight")
        if weights.min() < 0:
            holder = next(holder for holder in holders if weights.argmin() in holder.example)
            place, cell = holder.cell(int(weights.argmin()))
            raise InputError(
                f"{place}: the weight {quote(cell)} is negative. Weights must be 0 or more."
            )
        if not weights.any():
            raise InputError(
                f"Every weight in column {quote(holders[0].column)} is 0. Some must be more."
            )
        return weights / float(np.sort(weights).mean())

    def mark_rows(self) -> None:
        """Enter in each input's ledger which of its rows count."""
        for data in self.datasets:
            self._mark_rows(data)

    def _mark_rows(self, data: Dataset) -> None:
        drops = data.missing == "drop"
        if len(data.kept) == data.n and not drops:
            for member, _ in self.aligned.models:
                member.table.mark_scored()
            return
        counts = marks(data.kept, data.n)
        for model, (member, example) in enumerate(self.aligned.models):
            if data.sample.weight is not None:
                weightless = np.flatnonzero(data.sample.weight[example] == 0)
                member.table.leave_out(weightless, "a weight of 0")
            scored = counts[example] & ~(data.gaps.blank[model] & drops)
            member.table.mark_scored(scored, "a score is missing")

    def columns(self) -> dict[str, list[str]]:
        """The columns in use, by role."""
        models = [member for member, _ in self.aligned.models]
        with_ids = [] if self.aligned.by_row else [m for m in models if m.roles.ids]
        used = {
            "id": [" + ".join(m.roles.ids).replace(INDEX, m.table.index_title) for m in with_ids]
        }
        used["model"] = [name for member in models if (name := member.roles.one("model"))]
        used |= self.answers.used
        for layout in self.layouts:
            for role, name in layout.columns.items():
                used.setdefault(role, []).append(name)
        used["cluster"], order = self.data.cluster_columns, self.data.order
        used["time"] = [order.column] if order and order.column else []
        for role, groups in (("series", self.series), ("macro", self.strata)):
            used[role] = [] if groups is None else [groups.column]
        used["weight"] = [self.asked.weight] if self.asked.weight else []
        return {role: list(dict.fromkeys(names)) for role, names in used.items() if names}

    def remarks(self) -> list[str]:
        aligned, found = self.aligned, []
        if aligned.pairs_rows:
            found.append("paired by row" if aligned.by_row else "paired by id")
        found += self._dependence_remarks()
        if (draws := max(layout.most_draws for layout in self.layouts)) > 1:
            found.append(f"up to {draws} draws of an example, which count as one example")
            of_metrics = dict.fromkeys(own.metric.draws_remark for own in self.data.responses)
            found += filter(None, of_metrics)
        if self.strata is not None:
            found.append(f"equal-weight average of {counted(len(self.strata.names), 'group')}")
        of_tables = [remark for member, _ in aligned.everyone for remark in member.table.remarks]
        return [*found, *self.answers.remarks, *self.grades.remarks, *of_tables]

    def _dependence_remarks(self) -> Iterator[str]:
        def described(groups: Groups) -> str:
            count = len(renumber(groups.codes[self.data.kept])[0])
            return f"{counted(count, 'cluster')} by {quote(groups.column)}"

        if self.clusters.use:
            yield " crossed with ".join(map(described, self.clusters.use))
        for groups in self.clusters.inner:
            yield f"{quote(groups.column)} is nested in those"
        if self.data.order is not None:
            series = f", a series for each {quote(self.series.column)}" if self.series else ""
            yield f"{self.dated.remark}{series}, so intervals allow for any correlation in time"
        elif self.dated.remark:
            yield self.dated.remark

    def cautions(self) -> list[Caution]:
        found = [c for member, _ in self.aligned.everyone for c in member.table.cautions]
        lacking = zip(self.data.names, map(len, self.data.gaps.examples), strict=True)
        if self._are_apart:
            sizes = {own.responses[0].metric.name: own.n - len(own.kept) for own in self.datasets}
            lacking = zip(sizes, sizes.values(), strict=True)
        if counts := {name: count for name, count in lacking if count}:
            listed = ", ".join(f"{count:,} for {name}" for name, count in list(counts.items())[:5])
            done = "given the worst score" if self.design.missing == "wrong" else "left out"
            message = (
                f"Missing or blank scores ({listed}) were {done}. Failures are seldom random, so "
                "rerun them if you can."
            )
            found.append(caution("missing-data", message, missing=counts))
        if any("fold" in layout.columns for layout in self.layouts):
            message = (
                "The predictions come from cross-validation. The interval covers the choice of "
                "examples but not the overlap of the training sets, so it may be too narrow. "
                "Confirm a close result on a held-out set."
            )
            found.append(caution("cross-validation", message))
        if any(layout.possible is not None for layout in self.layouts):
            message = (
                "Some examples have fewer draws than others. If failed draws were not saved, the "
                "scores are too high, so a gate counts them as missing. If it is by design, use "
                "--uneven."
            )
            found.append(caution("uneven-draws", message))
        if self.answers.uses_classes and "prediction" in self.answers.used:
            for model in range(len(self.layouts)):
                found += prediction_cautions(self.labels, model)
        return found
