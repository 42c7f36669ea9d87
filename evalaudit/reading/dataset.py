"""Aligned predictions with their design: the sample, each model's runs, and what is missing."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from evalaudit.arrays import Floats, Ints, Mask, renumber
from evalaudit.cautions import Caution, caution
from evalaudit.errors import Doubt, InputError, counted, first_few, quote, reading
from evalaudit.io.table import leaf
from evalaudit.metrics.registry import Choice
from evalaudit.metrics.scores import PassAtK
from evalaudit.reading import choice
from evalaudit.reading.aligned import Aligned, Groups, Holder
from evalaudit.reading.answers import AnswerReader
from evalaudit.reading.draws import layouts_of
from evalaudit.reading.grades import Grades
from evalaudit.reading.label_checks import prediction_cautions
from evalaudit.reading.labels import Labels
from evalaudit.reading.roles import INDEPENDENT
from evalaudit.stats.sample import Sample


def find_clusters(aligned: Aligned) -> Groups | None:
    """From --cluster, or from a column with a cluster's name that really groups the examples."""
    options, column = aligned.options, aligned.options.cluster
    if column is None and not options.no_cluster:
        found = {leaf(name): name for m, _ in aligned.everyone if (name := m.roles.one("cluster"))}
        # Groups that are averaged over are fixed, not a sample of clusters.
        found.pop(leaf(options.macro or ""), None)
        if len(found) > 1:
            readings = [reading(f"the cluster is {quote(n)}", cluster=n) for n in found.values()]
            message = f"The cluster could be any of {first_few(found.values())}."
            raise Doubt("cluster", message, [*readings, INDEPENDENT])
        column = next(iter(found.values()), None)
    if column is None:
        return None
    groups = aligned.groups(aligned.holders(column, "--cluster"), "cluster")
    return groups if len(groups.names) < aligned.n or options.cluster else None


def _declared_macro(aligned: Aligned) -> str | None:
    """The groups over which a tool takes an equal-weight average."""
    logs = (member.table.log for member, _ in aligned.models)
    return next((log.roles["macro"] for log in logs if log and "macro" in log.roles), None)


class Dataset:
    def __init__(self, aligned: Aligned, chosen: Sequence[Choice]) -> None:
        self.aligned, self.options = aligned, aligned.options
        self.names = [member.name for member, _ in aligned.models]
        repeats = self.options.repeats or any(metric.kind is PassAtK for metric in chosen)
        self.layouts = layouts_of(aligned, repeats)
        self.labels = Labels(aligned)
        self.answers = AnswerReader(self.labels)
        self._check_shared_ids()
        self.grades = Grades([member for member, _ in aligned.models])
        self.requests = choice.requests_for(chosen, self.grades, self.labels)
        self.responses = list(map(self.answers.read, self.requests))
        self._check_options_apply()
        self.blank = [
            np.any(rows, axis=0) for rows in zip(*(r.blank for r in self.responses), strict=True)
        ]
        self.gaps = [self._gaps(model) for model in range(len(self.names))]
        self.has_gaps = any(len(gaps) for gaps in self.gaps)
        self.is_uneven = any(layout.possible is not None for layout in self.layouts)
        if self.has_gaps and self.options.missing is None:
            raise self._missing_error()
        if aligned.pairs_rows and aligned.key is None and "label" not in self.answers.used:
            self.labels.check_agreement()
        self.clusters = find_clusters(aligned)
        macro = self.options.macro or _declared_macro(aligned)
        self.strata = self.groups(macro, "--macro") if macro else None
        self.sample = Sample(
            aligned.n,
            None if self.clusters is None else self.clusters.codes,
            self._weights(),
            None if self.strata is None else self.strata.codes,
        )

    def _check_shared_ids(self) -> None:
        """Files with no id in common are the wrong files, whatever --missing says."""
        first, *others = self.aligned.everyone
        in_first = np.zeros(self.aligned.n, bool)
        in_first[first.example] = True
        for member, example in others:
            if not in_first[example].any():
                ids = "" if member.ids is None else first_few(member.ids[:3].to_pylist())
                raise InputError(
                    f"{member.name} and {first.member.name} have no id in common: one has "
                    f"{self.aligned.describe(first.example[:3])}, the other {ids or 'others'}. Ids "
                    "are text, so write them alike, or name the right column with --id."
                )

    def _check_options_apply(self) -> None:
        used, options = self.answers.used, self.options
        if "score" not in used:
            unused = ["direction"] if options.threshold is not None else ["direction", "range"]
            options.refuse(unused, "here: it describes a score column, and none is in use")
            for own in self.responses:
                contrary = "lower_is_better" if own.metric.higher_is_better else "higher_is_better"
                options.refuse([contrary], f"with {own.metric.name}, which has its own direction")
        if "probability" not in used:
            options.refuse(["probability_of"], "here: no metric in use takes probabilities")
        if not self.answers.uses_classes:
            options.refuse(["threshold"], "here: no metric in use takes predicted classes")
        for own in self.responses:
            if own.metric.is_median:
                options.refuse(["macro"], "with the median. Use --by, or --metric mean")

    def _gaps(self, model: int) -> Ints:
        """The examples that this model lacks in some run, or on which a draw is blank."""
        example = self.aligned.models[model].example
        gaps = ~self._covered(model)
        gaps[example[self.blank[model]]] = True
        layout = self.layouts[model]
        for rows in layout.runs if np.any(layout.planned > 1) else ():
            gaps |= np.bincount(example[rows], minlength=self.aligned.n) < layout.planned
        return np.flatnonzero(gaps)

    def _covered(self, model: int, usable: Mask | None = None) -> Mask:
        example, covered = self.aligned.models[model].example, np.ones(self.aligned.n, bool)
        for rows in self.layouts[model].runs:
            seen = np.zeros(self.aligned.n, bool)
            seen[example[rows] if usable is None else example[rows][usable[rows]]] = True
            covered &= seen
        return covered

    def _missing_error(self) -> InputError:
        model = next(model for model, gaps in enumerate(self.gaps) if len(gaps))
        table, gaps, blank = (
            self.aligned.models[model].member.table,
            self.gaps[model],
            self.blank[model],
        )
        place = table.place(int(blank.argmax())) if blank.any() else table.name
        cause = "a blank or non-finite score, or none," if blank.any() else "no row"
        readings = [
            reading("what is missing counts as the worst score", missing="wrong"),
            reading("what is missing is to be left out", missing="drop"),
        ]
        if blank.any() and (failed := list(dict.fromkeys(self.answers.failure_columns))):
            cause = f"a score of 0 with {quote(failed[0])} set, or no score,"
            readings.append(reading("those scores stand", ignore=failed))
        elif not blank.any() and self._covered(model).all():
            cause = "fewer draws than it has elsewhere, or than another model has,"
            readings.append(reading("the numbers of draws differ by design", uneven=True))
        run = self.layouts[model].columns.get("run")
        return Doubt(
            "missing",
            f"{place}: {self.names[model]} has {cause} for {len(gaps):,} of "
            f"{counted(self.aligned.n, 'example')} "
            f"({self.aligned.describe(gaps)}){f' in at least one {quote(run)}' if run else ''}.",
            readings,
            is_fault=True,
        )

    def groups(self, column: str, flag: str) -> Groups:
        holders = self.aligned.holders(column, flag)
        if self.is_label(holders[0]):
            return self.labels.groups()
        return self.aligned.groups(holders, f"{flag} group", allow_blank=flag == "--by")

    def is_label(self, holder: Holder) -> bool:
        in_use = "label" in self.answers.used or holder.column in holder.member.roles.candidates(
            "label"
        )
        return in_use and any(holder.column == own.column for own in self.labels.holders)

    def _weights(self) -> Floats | None:
        if self.options.weight is None:
            return None
        holders = self.aligned.holders(self.options.weight, "--weight")
        weights = self.aligned.numbers(holders, "weight")
        if weights.min() < 0:
            place, cell = next(h for h in holders if weights.argmin() in h.example).cell(
                int(weights.argmin())
            )
            raise InputError(
                f"{place}: the weight {quote(cell)} is negative. Weights must be 0 or more."
            )
        if not weights.any():
            raise InputError(
                f"Every weight in column {quote(holders[0].column)} is 0. Some must be more."
            )
        return weights / float(np.sort(weights).mean())

    @cached_property
    def kept(self) -> Ints:
        """The examples that count: all, less any that are dropped or have no weight."""
        kept = (
            np.ones(self.aligned.n, bool) if self.sample.weight is None else self.sample.weight > 0
        )
        if self.has_gaps and self.options.missing == "drop":
            for model, blank in enumerate(self.blank):
                kept &= self._covered(model, ~blank)
        if not kept.any():
            raise InputError(
                "No example has a score from every model, so --missing drop leaves nothing."
            )
        return np.flatnonzero(kept)

    def mark_rows(self) -> None:
        """Enter in each input's ledger which of its rows count."""
        counts = np.zeros(self.aligned.n, bool)
        counts[self.kept] = True
        for (member, example), blank in zip(self.aligned.models, self.blank, strict=True):
            if len(self.kept) == self.aligned.n and not (
                self.options.missing == "drop" and blank.any()
            ):
                member.table.mark_scored()
                continue
            if self.sample.weight is not None:
                weightless = np.flatnonzero(self.sample.weight[example] == 0)
                member.table.leave_out(weightless, "a weight of 0")
            scored = counts[example] & ~(blank & (self.options.missing == "drop"))
            member.table.mark_scored(scored, "a score is missing")

    def columns(self) -> dict[str, list[str]]:
        """The columns in use, by role."""
        models = [member for member, _ in self.aligned.models]
        used = {
            "id": [
                " + ".join(m.roles.ids) for m in models if m.roles.ids and not self.aligned.by_row
            ]
        }
        used["model"] = [name for member in models if (name := member.roles.one("model"))]
        used |= self.answers.used
        for layout in self.layouts:
            for role, name in layout.columns.items():
                used.setdefault(role, []).append(name)
        for role, groups in (("cluster", self.clusters), ("macro", self.strata)):
            used[role] = [] if groups is None else [groups.column]
        used["weight"] = [self.options.weight] if self.options.weight else []
        return {role: list(dict.fromkeys(names)) for role, names in used.items() if names}

    def remarks(self) -> list[str]:
        aligned, found = self.aligned, []
        if aligned.pairs_rows:
            found.append("paired by row" if aligned.by_row else "paired by id")
        if self.clusters is not None:
            count = len(renumber(self.clusters.codes[self.kept])[0])
            found.append(f"{counted(count, 'cluster')} by {quote(self.clusters.column)}")
        if (draws := max(layout.most_draws for layout in self.layouts)) > 1:
            found.append(f"up to {draws} draws of an example, which count as one example")
        if self.strata is not None:
            found.append(f"equal-weight average of {counted(len(self.strata.names), 'group')}")
        return [
            *found,
            *self.answers.remarks,
            *self.grades.remarks,
            *(r for m, _ in aligned.everyone for r in m.table.remarks),
        ]

    def cautions(self) -> list[Caution]:
        found = [c for member, _ in self.aligned.everyone for c in member.table.cautions]
        counts = {
            name: len(gaps) for name, gaps in zip(self.names, self.gaps, strict=True) if len(gaps)
        }
        if counts:
            listed = ", ".join(f"{count:,} for {name}" for name, count in list(counts.items())[:5])
            done = "given the worst score" if self.options.missing == "wrong" else "left out"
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
        if self.is_uneven:
            message = (
                "Some examples have fewer draws than others. If failed draws were not saved, the "
                "scores are too high, so a gate counts them as missing. If it is by design, use "
                "--uneven."
            )
            found.append(caution("uneven-draws", message))
        if self.answers.uses_classes and "prediction" in self.answers.used:
            for model in range(len(self.names)):
                found += prediction_cautions(self.labels, model)
        return found
