"""MLflow's tables of examples: those of `log_table`, and the results of its evaluations."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from evalaudit.io import arrow, values
from evalaudit.io.log import ROW_ORDER
from evalaudit.io.selection import Selection
from evalaudit.io.table import INDEX, Table
from evalaudit.io.tools.examples import scored_table
from evalaudit.io.tools.tool import Tool

_QUESTIONS = ("request", "inputs", "input", "question", "questions", "query")
_REFERENCES = ("targets", "target", "ground_truth", "expected_response/value", "context")
_LONG = re.compile(r".+/(justification|rationale)|trace|spans|response|outputs|request_time")
# MLflow's own metrics, by their `greater_is_better`.
_LOWER = re.compile(r"(toxicity|flesch_kincaid_grade_level|ari_grade_level)(/v\d+)?/score")
_HIGHER = re.compile(
    r"(exact_match|rouge(1|2|L|Lsum)|bleu|answer_(similarity|correctness|relevance)|faithfulness"
    r"|relevance|(precision|recall|ndcg)_at_\d+)(/v\d+)?/score"
)


class MlflowTables(Tool):
    def needed_columns(self, header: Sequence[str]) -> Iterable[str]:
        return [name for name in header if not _LONG.fullmatch(name)] if _results(header) else ()

    def read_table(self, table: Table, selection: Selection) -> Table | None:
        found = [name for name in _results(table.header) if name in table.columns]
        if not found:
            return None
        expected = _expectations(table, found)
        # A scorer may also return a category, which MLflow does not average.
        scores = [n for n in found if n not in expected and values.if_numbers(table, n) is not None]
        if not scores:
            return None
        directions = {n: True for n in scores if _HIGHER.fullmatch(n) or _is_verdict(table, n)}
        directions |= {name: False for name in scores if _LOWER.fullmatch(name)}
        table, question = _with_question(table.without(["assessments", INDEX]))
        rest = [name for name in table.columns if name in _REFERENCES or name in expected]
        return scored_table(table, selection, "MLflow", question, rest, scores, directions)


def _results(header: Sequence[str]) -> list[str]:
    """The columns of metrics or scorers, if an MLflow evaluation wrote this header."""
    if "trace_id" in header:
        return [name for name in header if name.endswith("/value")]
    marks = re.compile(r"outputs|token_count|.+/justification|.+/v\d+/score")
    is_marked = any(map(marks.fullmatch, header))
    return [name for name in header if is_marked and name.endswith("/score")]


def _with_question(table: Table) -> tuple[Table, str]:
    """A request that was saved as JSON is spread over a column for each of its fields."""
    for name in _QUESTIONS:
        if name in table.columns:
            return table, name
        if parts := [table.text(part) for part in table.columns if part.startswith(f"{name}.")]:
            return table.with_columns({name: arrow.concatenated(parts)}), name
    numbers = arrow.strings([str(row + 1) for row in range(table.rows)])
    return table.with_columns({ROW_ORDER: numbers}), ROW_ORDER


def _is_verdict(table: Table, name: str) -> bool:
    """For MLflow, a scorer's yes or true is a pass."""
    words = arrow.matches(table.text(name), r"(?i)^(yes|no|true|false|)$")
    return name.endswith("/value") and bool(words.all())


def _expectations(table: Table, columns: Sequence[str]) -> set[str]:
    """The true answers have `/value` columns too. Only `assessments` tells them from scores."""
    is_feedback: dict[str, bool] = {}
    for cell in arrow.Texts(table.text("assessments")) if "assessments" in table.columns else ():
        for one in _listed(cell):
            if isinstance(one, dict):
                name = f"{one.get('assessment_name')}/value"
                is_feedback[name] = is_feedback.get(name, False) or not one.get("expectation")
        if is_feedback.keys() >= set(columns):
            break
    return {n for n in columns if not is_feedback.get(n, not n.startswith("expected_"))}


def _listed(cell: str) -> list[Any]:
    """A list as JSON or Python writes it."""
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return found if isinstance(found := parse(cell), list) else []
    return []
