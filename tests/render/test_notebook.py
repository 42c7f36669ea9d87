import io
import sys
from xml.etree import ElementTree

import pytest

import evalaudit
from evalaudit.render import layout
from evalaudit.render.gate_table import gate_grid, headline
from evalaudit.results.types import Result
from tests.helpers import ROOT
from tests.render.test_outputs import CALLS, HOSTILE, A, B, hostile


def texts(page, tag):
    return ["".join(element.itertext()) for element in page.iter(tag)]


def test_a_result_prints_as_the_command_line_does():
    result = evalaudit.compare(A, B, gate="no-worse", margin="1%")
    golden = (ROOT / "tests/cli/golden/compare.txt").read_text(encoding="utf-8")
    assert f"{result}\n" == f"{result!r}\n" == golden


def test_every_kind_of_result_prints_as_its_report():
    assert {kind.__repr__ for kind in Result.__subclasses__()} == {Result.__repr__}


def test_a_result_prints_where_there_are_no_box_characters(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    text = str(evalaudit.summarize(A))
    assert text.isascii() and "-o-" in text


@pytest.mark.parametrize("name", CALLS)
def test_html_shows_the_verdict_tables_warnings_and_gate(name):
    result = CALLS[name]()
    page = ElementTree.fromstring(result._repr_html_())
    grids = [*([gate_grid(result)] if result.gate else []), *layout.grids(result)]
    cells = [cell for grid in grids for row in grid.rows for cell in row.cells]
    assert texts(page, "td") == cells
    assert [text for text in texts(page, "p") if text in result.summary] == result.summary
    assert result.gate or texts(page, "p")[:1] == result.summary[:1]
    warnings = [f"[{code}] {message}" for code, message in layout.shown_warnings(result)]
    assert texts(page, "li") == [*(result.gate.reasons if result.gate else []), *warnings]
    assert result.gate is None or texts(page[0], "div")[1] == headline(result)


def test_text_stays_text_in_html():
    html = hostile(gate="better")._repr_html_()
    page = ElementTree.fromstring(html)
    assert {*HOSTILE[:5], "\\x1b[2J\\u202e"} <= set(texts(page, "td"))
    assert "<img" not in html and "$x^2$" not in html
