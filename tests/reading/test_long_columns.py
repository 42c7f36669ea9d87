"""The ways of reading and numbering long columns give what the plain ways give."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evalaudit
from evalaudit import InputError, arrays
from evalaudit.io import arrow, first_copies
from evalaudit.io.formats import delimited
from evalaudit.io.growing import GrowingText
from tests.helpers import estimates, frame

CELLS = st.one_of(st.text("ab\0é", max_size=3), st.text("ab", min_size=7, max_size=18))
COLUMNS = st.lists(st.lists(CELLS, max_size=30), min_size=1, max_size=4).filter(lambda c: c[0])
HASHES = {
    "real": first_copies._hashes,
    "all alike": lambda words: np.zeros(len(words), np.uint64),
    "four in all": lambda words: words[:, 0] << np.uint64(62),
}


def assert_numbered_in_order(columns):
    numbers = {}
    expected = [[numbers.setdefault(cell, len(numbers)) for cell in own] for own in columns]
    # A slice of a longer array does not start where its buffers do.
    codes, distinct = arrow.encode([arrow.strings(["x", *own])[1:] for own in columns])
    assert [own.tolist() for own in codes] == expected
    assert distinct.to_pylist() == list(numbers)


@pytest.mark.parametrize("hashes", HASHES)
@given(COLUMNS)
def test_cells_are_equal_by_their_bytes_whatever_their_hashes(hashes, columns):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(arrow, "MANY_ROWS", 1)
        patch.setattr(arrow, "_seldom_repeats", lambda _: True)
        patch.setattr(first_copies, "BLOCK", 7)
        patch.setattr(first_copies, "_hashes", HASHES[hashes])
        assert_numbered_in_order(columns)
        assert_numbered_in_order([["a", "a\0", ""], ["a\0", "\0", "a"]])


@given(COLUMNS)
def test_values_that_threads_numbered_apart_are_merged_in_order(columns):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(arrow, "MANY_ROWS", 1)
        patch.setattr(arrow, "THREADS", 4)
        assert_numbered_in_order(columns)


@pytest.mark.parametrize("form", ["{}", "images/val/{:030}.jpg", "x" * 130 + "{}"])
def test_many_ids_with_some_absent_and_some_repeated(form):
    generator = np.random.default_rng(0)
    drawn = generator.integers(2 * arrow.MANY_ROWS, size=(2, arrow.MANY_ROWS)).tolist()
    assert_numbered_in_order([list(map(form.format, own)) for own in drawn])


@given(COLUMNS, st.floats(0, 5))
def test_a_column_grows_past_the_room_that_was_expected(batches, expected):
    column = GrowingText(expected)
    for cells in batches:
        column.append(arrow.strings(["x", *cells])[1:])
    column.column().validate(full=True)
    assert column.column().to_pylist() == [cell for cells in batches for cell in cells]


@pytest.mark.parametrize("many_columns", [1, delimited.MANY_COLUMNS])
def test_a_fault_in_a_late_batch_is_found(write, monkeypatch, many_columns):
    monkeypatch.setattr(delimited, "MANY_COLUMNS", many_columns)
    monkeypatch.setattr(delimited, "BLOCK", 256)
    text = frame(correct=[1, 1, 1, 0] * 200).to_csv(index=False)
    assert estimates(evalaudit.summarize(write("a.csv", text.encode()))) == [0.75]
    with pytest.raises(InputError, match="line 802: this row has 3 cells"):
        evalaudit.summarize(write("b.csv", text + "late,1,1"))


def test_a_row_longer_than_a_small_block_is_still_read_by_arrow(write, monkeypatch):
    monkeypatch.delattr(delimited, "from_records")
    rows = frame(correct=[1, 1, 1, 0], note=["x", "y" * (delimited.BLOCK * 3 // 4), "x", "x"])
    assert estimates(evalaudit.summarize(write("a.csv", rows))) == [0.75]


def test_labels_of_more_classes_than_fit_a_byte_are_told_apart(write):
    labels = [f"c{k:03}" for k in range(300)] * 3
    write("a.csv", frame(label=labels, prediction=labels))
    write("b.csv", frame(label=["c256", *labels[1:]], prediction=labels))
    with pytest.raises(InputError, match="the label of example 'q0' is 'c256', but 'c000'"):
        evalaudit.compare("a.csv", "b.csv")


def test_a_grade_with_numbers_for_only_a_later_model_is_not_passed_over(write):
    rows = frame(
        id=[f"q{k}" for k in range(20)] * 3,
        model=np.repeat(["a", "b", "c"], 20),
        f1=np.linspace(0, 1, 60),
        recall=["see the log"] * 40 + list(np.linspace(0, 1, 20)),
    )
    with pytest.raises(InputError, match="'see the log' in column 'recall' is not a number"):
        evalaudit.compare(write("a.csv", rows))


def test_rows_are_looked_up_and_put_in_order_across_blocks():
    generator, rows = np.random.default_rng(0), 2 * arrays.ROWS_AT_ONCE + 5
    values, places = generator.random((rows, 2)), generator.permutation(rows).astype(np.int32)
    assert np.array_equal(arrays.looked_up(values, places), values[places])
    assert np.array_equal(arrays.in_order(values, places), values[np.argsort(places)])


def test_metadata_is_parsed_once(write, monkeypatch):
    parsed, read = [], delimited._read_regular

    def counted(source, *more):
        parsed.append(source.name)
        return read(source, *more)

    monkeypatch.setattr(delimited, "_read_regular", counted)
    write("a.csv", frame(correct=[1, 0, 1, 1] * 10))
    write("about.csv", frame(subject=["x", "y"] * 20))
    result = evalaudit.summarize("a.csv", metadata="about.csv", by="subject")
    assert len(result.groups) == 2
    assert sorted(parsed) == ["a.csv", "about.csv"]
