import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evalaudit.errors import Question

ROOT = Path(__file__).parent.parent
EXAMPLES, TOOLS = ROOT / "examples", ROOT / "tests/fixtures/tools"


def frame(**columns):
    """A table with ids q0, q1, ... unless it is given its own."""
    n = max(len(values) for values in columns.values() if np.ndim(values))
    return pd.DataFrame({"id": [f"q{k}" for k in range(n)], **columns})


def changes(n, fixed, broken, wrong=0, **columns):
    """A baseline and a candidate with these counts, the rest right in both."""
    before = [0] * fixed + [1] * broken + [0] * wrong
    after = [1] * fixed + [0] * broken + [0] * wrong
    return [frame(correct=own + [1] * (n - len(own)), **columns) for own in (before, after)]


def offers(stderr):
    """The commands that an error offers, as arguments."""
    return [shlex.split(line)[1:] for line in stderr.splitlines() if line.startswith("evalaudit ")]


def asked(command, *inputs, **options):
    """The options that each offered reading adds."""
    with pytest.raises(Question) as caught:
        command(*inputs, **options)
    return [dict(offer.changes) for offer in caught.value.offers]


def estimates(result):
    return [model.estimate for model in result.models]


def codes(result):
    return {warning.code for warning in result.warnings}


def span(figure):
    return figure.low, figure.high


def figures(result):
    """Everything that was found, without how it was asked for."""
    found = result.to_dict()
    return {part: found[part] for part in ("models", "comparisons", "groups", "gate")}
