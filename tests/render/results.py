"""Results of every size and shape, for the tests of how they are laid out."""

from dataclasses import replace

import numpy as np
import pandas as pd

import evalaudit
from evalaudit.results.types import Group
from tests.helpers import changes


def systems(names, n=200, seed=0, **columns):
    """The later a model's name, the worse it is."""
    rng, rates = np.random.default_rng(seed), np.linspace(0.8, 0.1, len(names))
    return pd.concat(
        pd.DataFrame({"model": name, "id": range(n), "correct": rng.random(n) < rate, **columns})
        for name, rate in zip(names, rates, strict=True)
    )


def by_topic(*topics, **options):
    before, after = changes(4 * len(topics), 2, 3, topic=list(topics) * 4)
    return evalaudit.compare(before, after, by="topic", **options)


def with_candidates(names, worse=(), **options):
    """A real comparison, copied for each name. Those in `worse` get a clear loss."""
    even, lost = (evalaudit.compare(*changes(200, 5, k), **options) for k in (5, 60))
    sources = {name: lost if name in worse else even for name in names}
    models = [replace(own.models[1], name=name) for name, own in sources.items()]
    pairs = [replace(own.comparisons[0], candidate=name) for name, own in sources.items()]
    base = lost if worse else even
    gate = base.gate
    if gate:
        rules = [
            own.gate.rules[0]._replace(candidate=name, reason=f"{name} is {own.gate.outcome}.")
            for name, own in sources.items()
        ]
        reasons = [rule.reason for rule in rules if rule.outcome == gate.outcome]
        gate = gate._replace(rules=rules, reasons=reasons)
    return replace(base, models=[base.models[0], *models], comparisons=pairs, gate=gate)


def with_groups(values, worse=()):
    even, lost = (evalaudit.compare(*changes(200, 5, broken)) for broken in (5, 60))
    sources = {value: lost if value in worse else even for value in values}
    groups = [Group("topic", value, own.models, own.comparisons) for value, own in sources.items()]
    return replace(even, groups=groups)
