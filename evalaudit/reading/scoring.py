"""From a dataset's answers to each model's profile, with its gaps dropped or filled."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from evalaudit.arrays import Ints, is_binary
from evalaudit.metrics.base import Answers
from evalaudit.progress import track
from evalaudit.reading.answers import Responses
from evalaudit.reading.dataset import Dataset
from evalaudit.reading.draws import Rows
from evalaudit.stats.profile import Profile
from evalaudit.stats.sample import Run, canonical_order, sort_draws

Fill = Literal["worst", "best"]


def profiles(
    dataset: Dataset, responses: Responses, fills: Sequence[Fill] | None = None
) -> tuple[list[Profile], Ints] | None:
    """Each model's profile, and the examples in their order.

    `fills` says how to score each model's gaps, in place of --missing. None comes back if the
    metric has no such score.
    """
    metric, n = responses.metric, dataset.aligned.n
    examples = dataset.kept if fills is None else np.arange(n)
    sample = dataset.sample if len(examples) == n else dataset.sample.take(examples)
    is_worst_case = fills is not None
    if fills is None and dataset.options.missing == "wrong":
        fills = ["worst"] * len(dataset.names)
    models: list[list[Run]] = []
    for model, layout in enumerate(track(dataset.layouts, f"Scoring {metric.name}")):
        models.append([])
        planned = (
            layout.possible if is_worst_case and layout.possible is not None else layout.planned
        )
        for rows in layout.runs:
            if (
                run := _run(
                    dataset, responses, model, rows, planned, fills[model] if fills else None
                )
            ) is None:
                return None
            run = run if sample.n == n else run.take(examples, n)
            models[-1].append(metric.collapse(sort_draws(run), sample.n))
    by_name = [run for model in np.argsort(dataset.names) for run in models[model]]
    is_plain = metric.is_mean and sample.is_uniform and len(by_name) == len(models)
    # Counts add up the same in any order; other sums need one fixed order to round alike.
    if not (is_plain and all(run.example is None and is_binary(run.data) for run in by_name)):
        order = canonical_order(sample, by_name)
        models = [[sort_draws(run.take(order, sample.n)) for run in runs] for runs in models]
        sample, examples = sample.take(order), examples[order]
    return [Profile(metric, sample, runs) for runs in models], examples


def _run(
    dataset: Dataset,
    responses: Responses,
    model: int,
    rows: Rows,
    planned: Ints | int,
    fill: Fill | None,
) -> Run | None:
    n, example = dataset.aligned.n, dataset.aligned.models[model].example[rows]
    given, truth, is_whole = responses.given[model][rows], responses.truth, True
    if len(dataset.gaps[model]) or (fill is not None and dataset.is_uneven):
        usable = ~responses.blank[model][rows]
        lacking = np.maximum(planned - np.bincount(example, minlength=n), 0)
        absent = np.repeat(np.arange(n), lacking)
        gaps, stand_in = np.append(example[~usable], absent), given[:1]
        given, example = given[usable], example[usable]
        is_whole = fill is not None or not len(gaps)
        if fill is not None and len(gaps):
            answers = Answers(stand_in[gaps * 0], None if truth is None else truth[gaps])
            if (extreme := responses.metric.extreme(answers, best=fill == "best")) is None:
                return None
            given, example = np.concatenate([given, extreme]), np.append(example, gaps)
    if len(example) != n or not is_whole:
        answers = Answers(given, None if truth is None else truth[example])
        return Run(responses.metric.extract(answers), example)
    in_order = np.empty_like(given)
    in_order[example] = given
    return Run(responses.metric.extract(Answers(in_order, truth)))
