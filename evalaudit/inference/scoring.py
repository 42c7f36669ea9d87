"""From a dataset's answers to each model's profile, with its gaps dropped or filled."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from evalaudit.arrays import Ints, in_order, is_binary
from evalaudit.dataset import Dataset, Responses, Rows
from evalaudit.metrics.base import Answers
from evalaudit.progress import track
from evalaudit.stats.profile import Profile
from evalaudit.stats.sample import Run, canonical_order, sort_draws

Fill = Literal["worst", "best"]


def profiles(
    dataset: Dataset, responses: Responses, fills: Sequence[Fill] | None = None
) -> tuple[list[Profile], Ints] | None:
    """Each model's profile, and the examples in their order.

    `fills` says how to score all that each model may lack, in place of the dataset's own rule.
    None comes back if the metric has no such score.
    """
    metric, n, is_worst_case = responses.metric, dataset.n, fills is not None
    examples = np.arange(n) if is_worst_case else dataset.kept
    if responses.scope is not None:
        examples = examples[responses.scope[examples]]
    sample = dataset.sample if len(examples) == n else dataset.sample.take(examples)
    if sample.weight is not None and not np.ptp(sample.weight):
        sample = sample._replace(weight=None)
    if fills is None and dataset.missing == "wrong":
        fills = ["worst"] * len(dataset.models)
    metric.prepare(_whole_answers(dataset, responses))
    models: list[list[Run]] = []
    for place, model in enumerate(track(dataset.models, f"Scoring {metric.name}")):
        models.append([])
        planned = model.possible if is_worst_case and model.possible is not None else model.planned
        for rows in model.runs:
            run = _run(dataset, responses, place, rows, planned, fills[place] if fills else None)
            if run is None:
                return None
            run = run if sample.n == n else run.take(examples, n)
            run = run.plain_if_single(sample.n)
            models[-1].append(metric.collapse(sort_draws(run), sample.n))
    by_name = [run for model in np.argsort(dataset.names) for run in models[model]]
    is_plain = metric.is_mean and sample.is_uniform and len(by_name) == len(models)
    is_plain = is_plain and sample.cluster is None
    # Counts add up the same in any order; other sums need one fixed order to round alike.
    if not (is_plain and all(run.example is None and is_binary(run.data) for run in by_name)):
        order = canonical_order(sample, by_name)
        models = [[sort_draws(run.take(order, sample.n)) for run in runs] for runs in models]
        sample, examples = sample.take(order), examples[order]
    return [Profile(metric, sample, runs) for runs in models], examples


def _whole_answers(dataset: Dataset, responses: Responses) -> Iterator[Answers]:
    for model, given, blank in zip(dataset.models, responses.given, responses.blank, strict=True):
        truth = responses.truth
        yield Answers(given[~blank], None if truth is None else truth[model.example[~blank]])


def _run(
    dataset: Dataset,
    responses: Responses,
    model: int,
    rows: Rows,
    planned: Ints | int,
    fill: Fill | None,
) -> Run | None:
    n, example, metric = dataset.n, dataset.models[model].example[rows], responses.metric
    given, truth, is_whole = responses.given[model][rows], responses.truth, True
    if dataset.is_partial:
        usable = ~responses.blank[model][rows]
        lacking = np.maximum(np.maximum(planned, 1) - np.bincount(example, minlength=n), 0)
        gaps, stand_in = np.append(example[~usable], np.repeat(np.arange(n), lacking)), given[:1]
        given, example = given[usable], example[usable]
        is_whole = fill is not None or not len(gaps)
        if fill is not None and len(gaps):
            answers = Answers(stand_in[gaps * 0], None if truth is None else truth[gaps])
            if (extreme := metric.extreme(answers, best=fill == "best")) is None:
                return None
            given, example = np.concatenate([given, extreme]), np.append(example, gaps)
    if len(example) != n or not is_whole:
        return Run(
            metric.extract(Answers(given, None if truth is None else truth[example])), example
        )
    return Run(metric.extract(Answers(in_order(given, example), truth)))
