"""What an evaluation tool's own file says about its columns, so that nothing is guessed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

# The column that numbers runs or folds where the tool's table does not.
ROW_ORDER = "(row order)"


@dataclass(frozen=True)
class Log:
    """The facts that come with a table from a known tool.

    Attributes:
        roles: The column for each of "id", "model", "sample", "run", "fold" and "cluster", and
            for "macro" where the tool averages over groups with equal weight.
        scores: The columns that the tool offers as scores, its main one first.
        higher_is_better: The direction of each score for which the tool states one.
        refusals: For each score whose mean is not the tool's figure, a sentence that says why.
        unpooled: The columns whose values are separate measurements, and are never mixed.
        undirected: The scores whose names say nothing of their direction, however familiar.
        draws: For each score that already combines an example's draws, and is repeated on each
            of their rows, the column that has the draws' own scores.
        settings: In a table of runs, the columns that say how each run was configured.
    """

    roles: Mapping[str, str]
    scores: Sequence[str]
    higher_is_better: Mapping[str, bool] = field(default_factory=dict)
    refusals: Mapping[str, str] = field(default_factory=dict)
    unpooled: Sequence[str] = ()
    undirected: Sequence[str] = ()
    draws: Mapping[str, str] = field(default_factory=dict)
    settings: Sequence[str] = ()

    @property
    def has_examples(self) -> bool:
        """False for a table with one row a run or fold."""
        return "id" in self.roles

    @classmethod
    def merged(cls, logs: Sequence[Log]) -> Log:
        """For the files of one tool. A direction on which they disagree is unknown."""
        stated = {pair for log in logs for pair in log.higher_is_better.items()}
        undirected = {name for name, way in stated if (name, not way) in stated}
        undirected.update(name for log in logs for name in log.undirected)
        return cls(
            roles={role: name for log in logs for role, name in log.roles.items()},
            scores=list(dict.fromkeys(score for log in logs for score in log.scores)),
            higher_is_better={name: way for name, way in stated if name not in undirected},
            refusals={name: why for log in logs for name, why in log.refusals.items()},
            unpooled=logs[0].unpooled,
            undirected=sorted(undirected),
            draws={name: own for log in logs for name, own in log.draws.items()},
            settings=list(dict.fromkeys(name for log in logs for name in log.settings)),
        )
