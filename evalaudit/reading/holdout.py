"""A sweep's winner on fresh data."""

from __future__ import annotations

from dataclasses import replace

from evalaudit.arrays import Mask
from evalaudit.dataset import Dataset
from evalaudit.errors import InputError, first_few
from evalaudit.io.reader import as_inputs
from evalaudit.reading.assembly import Assembly
from evalaudit.reading.loading import Loaded
from evalaudit.reading.overlap import example_texts, shared_examples
from evalaudit.reading.roles import ANSWER_ROLES
from evalaudit.settings.data import Sources


def read_holdout(
    given: object, loaded: Loaded, sweep: Assembly, best: int
) -> tuple[Dataset, Mask | None]:
    """The winner's data, and which of its examples the sweep had too, if that can be told."""
    winner = sweep.aligned.models[best].member
    asked = replace(loaded.asked, where=())
    for role in set(ANSWER_ROLES) & winner.roles.fixed.keys():
        asked = asked.with_only(role, winner.roles.fixed[role])
    inputs = as_inputs([given])
    fresh = Loaded(
        inputs, loaded.reader, Sources(), asked, loaded.scoring, loaded.design, loaded.only_one
    )
    fresh.chosen = [sweep.requests[0].choice]
    named = [member for member in fresh.models if member.name == winner.name]
    if not named and (len(fresh.models) > 1 or fresh.models[0].name in sweep.data.names):
        raise InputError(
            f"--holdout has {first_few(m.name for m in fresh.models)}, and not the winner, "
            f"{winner.name}. Give the winner's predictions."
        )
    aligned = fresh.align(named or fresh.models)
    overlap = shared_examples(aligned, example_texts(aligned), winner)
    return fresh.assembled(aligned).data, overlap.mask
