"""The examples that changed, with their text. The HTML page shows them, and the JSON does not."""

from typing import NamedTuple

Texts = list[tuple[str, str]]  # each with the name of its column


class ChangedExample(NamedTuple):
    """`groups` has its group in each grouping. `shared` is the text that describes the example."""

    id: str
    is_better: bool
    baseline_score: float
    candidate_score: float
    groups: list[str]
    shared: Texts
    baseline_output: Texts
    candidate_output: Texts


class ChangeList(NamedTuple):
    """Of `n` examples, so many got `worse` and `better`. The `examples` may be only the largest."""

    baseline: str
    candidate: str
    metric: str
    n: int
    worse: int
    better: int
    examples: list[ChangedExample]


class Changes(NamedTuple):
    """`groupings` names the columns that group the examples. `notes` say what was left out."""

    lists: list[ChangeList]
    groupings: list[str]
    notes: list[str]
