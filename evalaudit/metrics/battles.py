"""The metrics of battles. The input calls for them, so they are not in the registry."""

from evalaudit.metrics.base import Task
from evalaudit.metrics.scores import Accuracy, Mean


class WinRate(Accuracy):
    """The mean of 1 for a win, a half for a tie and 0 for a loss."""

    name = "win-rate"
    hides_classes = False

    def __init__(self, task: Task, cutoff: int | None = None) -> None:
        # Room for an unseen example at either end would miss wins that the sign test finds.
        super().__init__(task._replace(has_stated_range=False), cutoff)


class Rating(Mean):
    """A strength on the Elo scale. It is fitted to all models at once, and scores no example."""

    name = "rating"
