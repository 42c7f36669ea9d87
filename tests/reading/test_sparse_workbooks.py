"""A far cell in a workbook costs nothing, and changes nothing else."""

import zipfile

import pytest
from openpyxl import Workbook

import evalaudit
from evalaudit import InputError
from evalaudit.io.formats import sparse_sheets, workbook
from tests.helpers import estimates

ROWS = [("id", "correct"), *((f"q{k}", int(k % 4 > 0)) for k in range(20))]


@pytest.fixture
def save(tmp_path):
    def save(rows, **cells):
        book = Workbook()
        for row in rows:
            book.active.append(row)
        for place, value in cells.items():
            book.active[place] = value
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


def test_the_space_before_a_stray_cell_is_never_laid_out(save):
    path = save(ROWS, CV900000=" ")
    with zipfile.ZipFile(path) as book:
        compact = sparse_sheets.compacted(book)
    assert (len(compact.rows), len(compact.columns)) == (25, 6)
    assert estimates(evalaudit.summarize(path)) == [0.75]


def test_an_error_names_the_row_as_it_was_saved(save):
    with pytest.raises(InputError, match="row 900000: 'maybe' in column 'correct'"):
        evalaudit.summarize(save(ROWS, A900000="late", B900000="maybe"))


def test_a_column_with_no_name_goes_by_its_place_as_it_was_saved(save):
    with pytest.raises(InputError, match=r"'\(column 5\)', '\(column 100\)'"):
        evalaudit.summarize(save([("id", "other"), ("q", "x")], CV900000=" "))


@pytest.mark.parametrize(
    ("rows", "cells"),
    [
        (ROWS, {"A60": "late", "B60": 1, "Z90": " "}),
        (ROWS, {"Z90": "note"}),
        (ROWS, {"A60": "Summary", "A61": "Accuracy", "B61": 0.75, "Z1": "note", "Z2": 'c r="A9"'}),
        ([("Results",), *[()] * 9, *ROWS], {"Z90": " "}),
        ([(*[None] * 8, *row) for row in ROWS], {"Z90": " "}),
        ([row[1:] for row in ROWS], {"A90": 1}),
    ],
)
def test_the_result_is_that_of_the_whole_sheet(save, monkeypatch, rows, cells):
    def outcome():
        try:
            return evalaudit.summarize(path, missing="wrong").to_dict()
        except InputError as error:
            return str(error)

    path = save(rows, **cells)
    monkeypatch.setattr(sparse_sheets, "_may_be_sparse", lambda *_: True)
    with zipfile.ZipFile(path) as book:
        assert sparse_sheets.compacted(book) is not None
    found = outcome()
    monkeypatch.setattr(workbook, "compacted", lambda _: None)
    assert found == outcome()
