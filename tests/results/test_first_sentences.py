"""Each command's first sentence is its verdict, however much it covers."""

import numpy as np
import pytest

import evalaudit
from tests.helpers import frame

STEPS = np.linspace(1, 2, 120)
OLD = frame(reward=STEPS, latency=STEPS[::-1], speaker=np.arange(120) // 4)
NEW = OLD.assign(reward=STEPS * 1.3, latency=STEPS[::-1] * 1.3)
BOTH = {"score": ["reward", "latency"]}


@pytest.mark.parametrize(
    ("command", "options", "start"),
    [
        ("compare", BOTH, "Against old in 2 metrics, new is better in 1 (reward) and worse in 1"),
        ("cluster_bootstrap", {"score": "reward"}, "new is better than old in mean reward by"),
        ("rank", BOTH, "No model is first in both metrics"),
        ("summarize", BOTH, "new has reward 1.95"),
    ],
)
def test_the_verdict_comes_first(command, options, start):
    result = getattr(evalaudit, command)({"old": OLD, "new": NEW}, **options)
    assert result.summary[0].startswith(start)


def test_one_files_column_does_not_describe_anothers():
    result = evalaudit.summarize({"a": frame(reward=STEPS), "b": frame(latency=STEPS)})
    assert "has mean score" in result.summary[0]
    assert result.metrics[0].higher_is_better is None
