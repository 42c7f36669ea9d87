"""Arrays give what the same data gives as a table."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pytest import approx
from sklearn.metrics import log_loss

import evalaudit
from evalaudit import InputError
from tests.helpers import estimates, frame, span

RNG = np.random.default_rng(0)
Y, PATIENT = RNG.integers(2, size=300), np.arange(300) // 10
OLD, NEW = (np.where(RNG.random(300) < rate, Y, 1 - Y) for rate in (0.7, 0.9))


@pytest.mark.parametrize(
    "kind",
    [
        np.asarray,
        list,
        tuple,
        pd.Series,
        pa.array,
        lambda a: pd.Series(a, dtype="Int64"),
        lambda a: a[:, None],
        lambda a: a.astype(">i4"),
        lambda a: a.astype(">f8"),
        lambda a: a.astype(np.longdouble),
    ],
)
def test_predictions_beside_labels(kind):
    tables = [frame(label=Y, prediction=own, patient=PATIENT) for own in (OLD, NEW)]
    (expected,) = evalaudit.compare(*tables, metric="f1").comparisons
    inputs = {"old": kind(OLD), "new": kind(NEW)}
    result = evalaudit.compare(inputs, label=kind(Y), metric="f1", cluster=kind(PATIENT))
    assert span(result.comparisons[0]) == approx(span(expected))
    assert [(model.name, model.clusters) for model in result.models] == [("old", 30), ("new", 30)]


def test_text_answers_and_groups():
    result = evalaudit.summarize(["cat", "dog", None], label=["cat", "cat", "dog"], by=list("xxy"))
    assert [group.models[0].estimate for group in result.groups] == [0.5, 0]


@pytest.mark.parametrize(
    ("grades", "metric", "direction"),
    [
        ([True, False], "accuracy", True),
        (["pass", "fail"], "accuracy", True),
        (np.array([0.25, 0.75], np.float32), "mean", None),
        (pd.Series([0.25, 0.75], name="loss"), "mean", False),
    ],
)
def test_grades_without_labels(grades, metric, direction):
    result = evalaudit.summarize(grades)
    assert (estimates(result), result.metrics[0][:2]) == ([0.5], (metric, direction))


def test_a_missing_grade_is_missing_data():
    with pytest.raises(InputError, match="1 of 3 examples"):
        evalaudit.summarize([1, None, 0])
    assert estimates(evalaudit.summarize(np.array([1, np.nan, 0]), missing="drop")) == [0.5]


def test_a_gap_does_not_change_how_the_other_numbers_match():
    label = np.array([0.1, 0.2, 0.3, 0.3], np.float32)
    prediction = np.array([0.1, 0.2, 0.3, np.nan], np.float32)
    assert estimates(evalaudit.summarize(prediction, label=label, metric="accuracy")) == [0.75]


def test_a_missing_date_is_blank_and_not_one_more_cluster():
    days = np.datetime64("2024-01-01") + PATIENT
    days[7] = np.datetime64("NaT", "D")
    with pytest.raises(InputError, match=r"row 8.*blank"):
        evalaudit.summarize(OLD, cluster=days)


@pytest.mark.parametrize("classes", [np.arange(12), np.array(list("cab"))])
def test_a_matrix_has_the_classes_probabilities_in_sorted_order(classes):
    label, p = np.tile(classes, 10), RNG.dirichlet(np.ones(len(classes)), 10 * len(classes))
    for metric in ("log-loss", log_loss):
        result = evalaudit.summarize(p, label=label, metric=metric)
        assert estimates(result) == approx([log_loss(label, p)])


def test_series_line_up_by_index_and_else_by_position():
    y = pd.Series(Y, index=RNG.permutation(1000)[:300])
    for prediction in (y.sample(frac=1, random_state=0), pd.Series(Y), Y):
        assert estimates(evalaudit.summarize(prediction, label=y)) == [1]
    with pytest.raises(InputError, match="by index or by position"):
        evalaudit.summarize(pd.Series(Y), label=pd.Series(Y, index=RNG.permutation(300)))


NAMED = pd.Series(Y, index=[f"q{k}" for k in range(300)])


@pytest.mark.parametrize(
    ("inputs", "label", "message"),
    [
        ([NAMED[10:]], NAMED[:-10], r"do not match one to one \(input 1, label=\)"),
        ([NAMED[10:].to_frame("prediction")], NAMED[:-10], "share rows"),
        ([NAMED.set_axis(PATIENT)[::-1]], NAMED.set_axis(PATIENT), "share rows"),
        ([Y, NAMED[::-1]], NAMED, "either could be the order of input 1"),
        ([pd.Series(Y), NAMED[::-1]], NAMED, "either could be the order of input 1"),
    ],
)
def test_series_are_not_paired_by_position_against_their_indexes(inputs, label, message):
    with pytest.raises(InputError, match=message):
        evalaudit.summarize(*inputs, label=label)


def test_parts_of_one_long_table_pair_by_position():
    long = pd.Series(np.r_[0, OLD == Y, NEW == Y])
    (pair,) = evalaudit.compare(long[1:301], long[301:]).comparisons
    assert pair.fixed == np.sum((OLD != Y) & (NEW == Y))


def test_an_array_is_a_column_of_a_file_or_frame(write):
    table = frame(prediction=NEW)
    for source in (table, write("a.csv", table)):
        assert estimates(evalaudit.summarize(source, label=Y)) == [np.mean(Y == NEW)]


def test_several_arrays_under_one_name_are_draws():
    (model,) = evalaudit.summarize({"old": [OLD, NEW]}, label=Y).models
    assert (model.n, model.estimate) == (300, approx(np.mean([Y == OLD, Y == NEW])))


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        ([OLD[:-1]], {"label": Y}, "label= has 300 values, and table 1 has 299 rows"),
        ([np.ones((3, 2))], {}, r"has the shape \(3, 2\)"),
        ([np.ones((3, 2))], {"label": list("abc")}, "2 columns, and label= has 3 classes"),
        ([OLD], {"weight": np.ones((300, 2))}, "one value for each row"),
        ([[]], {}, "no rows"),
        ([OLD], {"label": (y for y in Y)}, "was given a generator"),
        ([OLD], {"by": [Y, NEW]}, r"was given the shape \(2, 300\)"),
        ([[{"id": "q1", "correct": True}]], {}, r"'correct' names one number.*DataFrame\(rows\)"),
        ([{"label": Y, "prediction": OLD}], {}, "'label' would be scored as one"),
    ],
)
def test_arrays_of_the_wrong_shape(inputs, options, message):
    with pytest.raises(InputError, match=message):
        evalaudit.summarize(*inputs, **options)


def test_sorted_arrays_still_pair_by_position():
    (pair,) = evalaudit.compare([1] * 80 + [0] * 20, [1] * 90 + [0] * 10).comparisons
    assert (pair.fixed, pair.broken) == (10, 0)
