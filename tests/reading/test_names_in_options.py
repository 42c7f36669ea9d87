"""What a grade answers to in an option, and what the report calls an index."""

import pandas as pd
import pytest

import evalaudit
from evalaudit import InputError
from tests.helpers import figures, frame

PASSED, F1 = [1, 1, 1, 0] * 10, [0.9, 0.8, 0.7, 0.1] * 10


def test_a_lone_grade_answers_to_its_column():
    table = frame(passed=PASSED)
    bars = [figures(evalaudit.summarize(table, gate_at=f"{n}=50%")) for n in ("passed", "accuracy")]
    assert bars[0] == bars[1]
    for flag in ("margin", "relative_margin"):
        by_column, by_metric = (
            figures(evalaudit.compare(table, table, gate="no-worse", **{flag: f"{name}=5%"}))
            for name in ("passed", "accuracy")
        )
        assert by_column == by_metric


def test_the_only_right_or_wrong_grade_answers_to_accuracy():
    table = frame(passed=PASSED, f1=F1)
    bars = [figures(evalaudit.summarize(table, gate_at=f"{n}=50%")) for n in ("passed", "accuracy")]
    assert bars[0] == bars[1]
    with pytest.raises(InputError, match="could be any of 'passed', 'exact_match'"):
        evalaudit.summarize(frame(passed=PASSED, exact_match=PASSED[::-1]), gate_at="accuracy=50%")


@pytest.mark.parametrize(
    "kind", [pd.Series, lambda own, index: pd.DataFrame({"correct": own}, index)]
)
def test_an_index_is_called_one(kind):
    result = evalaudit.summarize(kind(PASSED, [f"q{k}" for k in range(40)]))
    assert result.to_dict()["data"]["columns"]["id"] == ["(index)"]
