"""Errors that are correlated in time: what that did to an interval, or would do to it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from evalaudit.arrays import Floats, Ints, centred_by, first_places, looked_up, marks, renumber
from evalaudit.cautions import Caution, caution
from evalaudit.dataset import Dataset
from evalaudit.errors import flag, quote
from evalaudit.inference.example_evidence import ExampleEvidence
from evalaudit.inference.hidden_clusters import MATERIAL_WIDENING, Contrasts, whose, widening_of
from evalaudit.stats import serial
from evalaudit.stats.dependence import Dependent

# The first rows are enough to show whether neighbours are alike.
ROWS_SAMPLED = 50_000
# As a normal score. Independent rows pass it about once in 1,000 times.
PROOF_IN_ROWS = 3.1
# Scores that change this seldom down the file were sorted, or made by hand.
FEWEST_CHANGES = 10


def time_order(
    dataset: Dataset, evidence: ExampleEvidence, contrasts: Contrasts
) -> Iterator[Caution]:
    if dataset.order is not None:
        yield from _allowed_for(dataset.order.column, evidence, contrasts)
    elif dataset.may_be_ordered:
        yield from _in_rows(dataset, evidence, contrasts)


def _allowed_for(
    column: str | None, evidence: ExampleEvidence, contrasts: Contrasts
) -> Iterator[Caution]:
    for pair in contrasts:
        contrast = evidence.contrast(*pair)
        if not isinstance(contrast, Dependent) or contrast.blocks is None:
            continue
        if (widening := widening_of(contrast, contrast.plain, evidence.z)) >= MATERIAL_WIDENING:
            message = (
                f"Examples that are close in {quote(column) if column else 'row order'} have "
                f"similar errors. Allowing for that, with {contrast.blocks:,} blocks of time as "
                f"clusters, made the interval for {whose(evidence, *pair)} {widening:.1f} times as "
                "wide. A longer period narrows it; more examples from this period help little."
            )
            yield caution(
                "correlated-in-time",
                message,
                column=column,
                widening=widening,
                blocks=contrast.blocks,
            )
            return


def _in_rows(
    dataset: Dataset, evidence: ExampleEvidence, contrasts: Contrasts
) -> Iterator[Caution]:
    example = dataset.models[0].example
    early, first_row = np.unique(example[:ROWS_SAMPLED], return_index=True)
    head = np.flatnonzero(looked_up(marks(early, dataset.n), evidence.examples))
    row = first_row[np.searchsorted(early, evidence.examples[head])]
    head, stretch = head[np.argsort(row)], None
    for pair in contrasts:
        errors = _errors(evidence, *pair, head)
        if evidence.contrast(*pair).obstacle or serial.robust_z(errors) < PROOF_IN_ROWS:
            continue
        if stretch is None:
            stretch = _stretches(dataset, evidence.examples[head])
            if any(_is_sorted(key, stretch) for key in _keys(dataset, evidence, contrasts, head)):
                return
        if np.count_nonzero(np.diff(errors)) < FEWEST_CHANGES:
            continue
        if serial.robust_z(centred_by(stretch, errors)) < PROOF_IN_ROWS:
            continue
        time = renumber(first_places(example, dataset.n)[evidence.examples])[1]
        ordered = evidence.redesigned(evidence.sample._replace(time=time)).contrast(*pair)
        widening = widening_of(ordered, evidence.contrast(*pair), evidence.z)
        if widening >= MATERIAL_WIDENING:
            message = (
                "Neighbouring rows have similar errors. If they are in time order, the interval "
                f"for {whose(evidence, *pair)} should be {widening:.1f} times as wide: use "
                f"{flag('time', 'row')}. If they come in groups, such as documents, name those "
                f"with {flag('cluster')}. If they are only sorted, use {flag('no_cluster')}."
            )
            yield caution("hidden-time-order", message, widening=widening)
            return


def _errors(evidence: ExampleEvidence, model: int, baseline: int | None, places: Ints) -> Floats:
    """How each example moves the value, in any units. Plain scores cost least to get."""
    scores = evidence.scores(model) if evidence.metric.is_mean else None
    if scores is None:
        return evidence.contrast(model, baseline).pushes(False)[places]
    errors: Floats = scores[places].astype(float)
    return errors if baseline is None else errors - _errors(evidence, baseline, None, places)


def _stretches(dataset: Dataset, examples: Ints) -> Ints:
    """Number the stretches of rows that share every group by which the file is sorted."""
    known = filter(None, [dataset.by, dataset.classes, *dataset.groupings])
    columns = [groups.codes[examples] for groups in known]
    columns += [] if dataset.sample.stratum is None else [dataset.sample.stratum[examples]]
    starts = np.zeros(len(examples) - 1, bool)
    for codes in columns:
        changes = np.diff(codes) != 0
        if np.count_nonzero(changes) < len(renumber(codes)[0]):
            starts |= changes
    return np.concatenate([[0], np.cumsum(starts)])


def _keys(
    dataset: Dataset, evidence: ExampleEvidence, contrasts: Contrasts, places: Ints
) -> Iterator[Floats]:
    """What a file may have been sorted by: a score, a difference, the label or an answer."""
    models: Sequence[tuple[int, None]] = [(model, None) for model in range(len(evidence.names))]
    yield from (_errors(evidence, *pair, places) for pair in [*contrasts, *models])
    responses, examples = dataset.responses[0], evidence.examples[places]
    columns = [] if responses.truth is None else [responses.truth[examples]]
    for model, given in zip(dataset.models, responses.given, strict=True):
        rows = first_places(model.example, dataset.n)[examples]
        columns.append(given[np.minimum(rows, len(given) - 1)])
    for column in columns:
        if column.dtype.kind in "biuf":
            yield column.reshape(len(column), -1)[:, -1].astype(float)


def _is_sorted(key: Floats, stretch: Ints) -> bool:
    """Whether it varies, and within each stretch only rises or only falls."""
    steps = np.diff(key)[np.diff(stretch) == 0]
    return bool(np.any(steps > 0) != np.any(steps < 0))
