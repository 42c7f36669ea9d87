import pytest

import evalaudit
from evalaudit.render.terminal import report
from tests.helpers import changes
from tests.render.test_outputs import CALLS, A, B


def by_topic(*topics):
    return evalaudit.compare(*changes(8, 2, 3, topic=list(topics) * 4), by="topic")


@pytest.mark.parametrize("name", ["compare", "check", "power", "sweep", "open ended"])
def test_no_line_ends_in_a_space(name):
    lines = report(CALLS[name](), 80, True).plain.splitlines()
    assert [line for line in lines if line.endswith(" ")] == []


@pytest.mark.parametrize("length", [60, 95])
def test_a_long_name_prints_whole_on_a_line_of_its_own(length):
    name = "x" * length
    lines = report(by_topic("short", name), 80, True).plain.splitlines()
    assert "%" in lines[lines.index(name) + 1]
    assert max(len(line) for line in lines if name not in line) <= 80


def test_columns_line_up_after_wide_characters_and_markup():
    lines = report(by_topic("日本語", "[bold]"), 80, True).plain.splitlines()
    wide, marked = (next(x for x in lines if x.startswith(name)) for name in ("日本語", "[bold]"))
    assert wide.index("%") + 3 == marked.index("%")


def test_a_verdict_and_its_bar_are_coloured_and_the_figures_are_not():
    page = report(evalaudit.compare(A, B), 120, True)
    verdict, bar = (page.plain[s.start : s.end] for s in page.spans if str(s.style) == "green")
    assert verdict == "better" and "●" in bar


def test_the_size_of_the_real_terminal_does_not_matter(monkeypatch):
    result = CALLS["compare"]()
    usual = report(result, 80, True).plain
    for name, value in {"COLUMNS": "20", "LINES": "2", "TERM": "dumb", "FORCE_COLOR": "1"}.items():
        monkeypatch.setenv(name, value)
    assert report(result, 80, True).plain == usual
