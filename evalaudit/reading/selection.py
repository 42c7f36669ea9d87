"""Which row of a file is its header, and which of its columns are worth keeping in memory."""

import re
from collections.abc import Callable, Sequence

from evalaudit import limits
from evalaudit.io.table import INDEX, key, leaf
from evalaudit.io.tools.recognition import needed_columns
from evalaudit.options import CHECK, SUMMARIZE, SWEEP, Options
from evalaudit.reading import names
from evalaudit.reading.names import ROLE_NAMES, SECOND_NAMES

PREVIEW_ROWS = 500
MOST_GROUPINGS = 12
LONGEST_NAME = 200
_COLUMN_OPTIONS = (
    "label",
    "model",
    "cluster",
    "sample",
    "run",
    "fold",
    "weight",
    "by",
    "macro",
    "text",
    "time",
)


class Selection:
    def __init__(self, options: Options) -> None:
        self.options = options
        named = [getattr(options, name) for name in _COLUMN_OPTIONS]
        named += [*options.id, *options.prediction, *options.probability, *options.score]
        named += [condition.column for condition in options.conditions()]
        self.named = frozenset(key(name) for name in named if name)
        is_sweep = options.command == SWEEP
        roles = self.named.union(
            *ROLE_NAMES.values(), names.RELEVANCE, names.P_VALUE, names.TRIAL if is_sweep else ()
        )
        self.known = roles.union(*SECOND_NAMES.values())
        self.kept = roles.union(
            names.QUERY, names.DOCUMENT, [key(INDEX)], names.CONFIGURATION if is_sweep else ()
        )
        # A file that is summarised alone is never matched to another by its text.
        beside = options.given.keys() & {"answers", "metadata", "gate_at", "missing"}
        self.needs_text = options.command != SUMMARIZE or bool(beside)

    def recognised(self, cells: Sequence[str]) -> int:
        """How many of these cells name a column that has a use."""
        return len(self.known.intersection(key(cell) for cell in cells if len(cell) < LONGEST_NAME))

    def _kept_from(self, present: set[str]) -> frozenset[str]:
        kept = self.kept | (names.INPUT_TEXT | names.PROMPT if self.needs_text else frozenset())
        options = self.options
        # Beside a grade, `response` is a model's long output, and not an answer to be scored.
        is_graded = present & ROLE_NAMES["score"] or options.score
        wants_answers = not is_graded or options.given.keys() & {
            "metric",
            "answers",
            "label",
            "per_class",
        }
        for role, second in SECOND_NAMES.items():
            if not present & ROLE_NAMES[role] and (role != "prediction" or wants_answers):
                kept |= second
        return kept

    def choose(
        self, header: Sequence[str], preview: Callable[[int], list[str]], file: str
    ) -> list[int]:
        """`preview` gives a column's first values."""
        limits.COLUMNS.check(len(header), "Remove the columns that are not needed.", file)
        if len(header) <= 2:
            return list(range(len(header)))
        present = set(map(key, header))
        kept, by_leaf = (
            self._kept_from(present),
            self.named | ROLE_NAMES["cluster"] | names.GROUPING,
        )
        # Without ids, a column of text is the only evidence that rows line up.
        lacks_ids = not (present & ROLE_NAMES["id"] or self.options.id)
        texts = 2 * (self.needs_text and (lacks_ids or self.options.command == CHECK))
        chosen, groupings = [], MOST_GROUPINGS
        of_a_tool = needed_columns(header)
        for place, name in enumerate(header):
            if (
                key(name) in kept
                or name in of_a_tool
                or leaf(name) in by_leaf
                or names.class_in_name(name)
                or names.is_search_score(name)
            ):
                chosen.append(place)
            elif (groupings or texts) and not _has_fractions(values := preview(place)):
                if len(set(values)) < len(values) and max(map(len, values)) < LONGEST_NAME:
                    chosen += [place] * bool(groupings)
                    groupings = max(groupings - 1, 0)
                elif texts:
                    chosen.append(place)
                    texts -= 1
        return chosen or [0]


def _has_fractions(values: list[str]) -> bool:
    return any(re.fullmatch(r"-?\d*\.\d+(e.*)?", value) for value in values[:5])
