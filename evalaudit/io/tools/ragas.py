"""The frame that ragas returns from `to_pandas()`, in whatever format it was saved."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import numpy as np

from evalaudit.io import values
from evalaudit.io.selection import Selection
from evalaudit.io.table import Table
from evalaudit.io.tools.examples import added_roles, is_no_grade, scored_table
from evalaudit.io.tools.tool import Tool

# A sample's fields. ragas 0.2 renamed `question`, `contexts`, `answer` and `ground_truth`.
_REFERENCES = ("reference", "ground_truth", "ground_truths")
_FIELDS = re.compile(
    r"user_input|question|contexts|(retrieved|reference)_context(s|_ids)|response|answer"
    r"|multi_responses|reference(_tool_calls|_topics)?|ground_truths?|rubrics(\..*)?"
)
_MODE = r"(\(mode=\w+\))?"
_HIGHER = re.compile(
    r"(faithfulness(_with_hhem)?|faithful_rate|relevance_rate|multi_modal_(faithfulness|relevance)"
    r"|answer_(relevancy|correctness|similarity|accuracy)|(semantic|non_llm_string)_similarity"
    r"|((non_)?llm_|id_based_)?context_(precision|recall)(_with(out)?_reference)?"
    r"|context_(entity_recall|utilization|relevanc[ey])|factual_correctness|response_groundedness"
    r"|nv_(accuracy|context_relevance|response_groundedness)|topic_adherence|agent_goal_accuracy"
    r"|tool_call_(accuracy|f1)|(bleu|chrf|rouge|summary|data_compare)_score|exact_match"
    r"|string_present|quoted_spans_alignment|llm_sql_equivalence_with_reference"
    rf"|sql_semantic_equivalence|coherence|conciseness|correctness){_MODE}"
)
_LOWER = re.compile(rf"(noise_sensitivity(_(ir)?relevant)?|harmfulness|maliciousness){_MODE}")
# A rubric's author chooses its scale, and which end is good.
_RUBRIC = re.compile(r"\w+_rubrics(_score)?|rubrics_score_with(out)?_reference")


class Ragas(Tool):
    def needed_columns(self, header: Sequence[str]) -> Iterable[str]:
        """All but the passages and answers, which are long."""
        if not (question := _question(header)):
            return ()
        return [n for n in header if n in (question, *_REFERENCES) or not _FIELDS.fullmatch(n)]

    def read_table(self, table: Table, selection: Selection) -> Table | None:
        question = _question(table.header)
        if question not in table.columns or question is None:
            return None
        roles = added_roles(table, selection, ["id", "model", "run", "sample", "fold"]).values()
        last_field = max(at for at, name in enumerate(table.header) if _FIELDS.fullmatch(name))
        scores = [
            name
            for at, name in enumerate(table.header)
            if name in table.columns
            and name not in roles
            and (_is_metric(name) or (at > last_field and _is_own_metric(table, name)))
        ]
        if not scores:
            return None
        directions = {name: True for name in scores if _HIGHER.fullmatch(name)}
        directions |= {name: False for name in scores if _LOWER.fullmatch(name)}
        rest = [name for name in _REFERENCES if name in table.columns]
        return scored_table(table, selection, "ragas", question, rest, scores, directions)


def _is_metric(name: str) -> bool:
    return any(pattern.fullmatch(name) for pattern in (_HIGHER, _LOWER, _RUBRIC))


def _question(header: Sequence[str]) -> str | None:
    """The column of questions, if these are the columns of a ragas result."""
    has_metric = any(map(_is_metric, header))
    if "user_input" in header and (has_metric or "retrieved_contexts" in header):
        return "user_input"
    return "question" if has_metric and {"question", "contexts"} <= set(header) else None


def _is_own_metric(table: Table, name: str) -> bool:
    """A metric that the user named follows the sample's fields, and runs from 0 to 1."""
    numbers = values.if_numbers(table, name)
    if numbers is None or is_no_grade(name):
        return False
    return bool(np.all((numbers >= 0) & (numbers <= 1)))
