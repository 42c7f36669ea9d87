import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

import evalaudit
from evalaudit.cautions import CODES, caution
from evalaudit.render.markdown import SHORTENED, as_markdown
from evalaudit.render.text import markdown_text
from tests.helpers import changes
from tests.render.results import by_topic, systems, with_candidates, with_groups
from tests.render.test_outputs import A, B

GITHUB_LIMIT = 65_536
# Each of these characters grows when it is escaped.
SWELLING = "@a<&日" * 300


def as_html(text):
    return MarkdownIt("commonmark").enable("table").render(text)


def long_names(count):
    return [f"{SWELLING}{k}{SWELLING}" for k in range(count)]


def every_warning(result):
    warnings = [caution(code, f"{SWELLING} {k}.") for code in CODES for k in range(5)]
    return replace(result, warnings=warnings)


LARGE = {
    "models": lambda: with_candidates([f"m{k}" for k in range(2000)], ["m1999"], gate="better"),
    "groups": lambda: with_groups([f"g{k}" for k in range(10_000)]),
    "long models": lambda: with_candidates(long_names(150), gate="no-regression"),
    "long groups": lambda: with_groups(long_names(150)),
    "warnings": lambda: every_warning(with_groups(long_names(20))),
}


@pytest.mark.parametrize("name", LARGE)
def test_any_result_fits_in_a_comment_and_says_what_it_left_out(name):
    result = LARGE[name]()
    text = as_markdown(result)
    assert len(text) <= GITHUB_LIMIT and text.count("<details>") == text.count("</details>")
    assert text.startswith("## Gate " if result.gate else "**Inconclusive")
    assert "only in the JSON" in text or SHORTENED in text
    assert name == "warnings" or "|:--|" in text


def test_the_rule_that_failed_is_first_among_thousands():
    assert as_markdown(LARGE["models"]()).splitlines()[4].startswith("| m1999: accuracy |")


def test_long_names_that_differ_only_in_the_middle_stay_apart():
    rows = re.findall(r"^\| (@.*?) \|", as_markdown(with_groups(long_names(30))), re.M)
    assert len(set(rows)) == len(rows) > 1


def test_a_long_table_is_folded_under_the_verdict_and_a_short_one_is_not():
    seen, _, folded = as_markdown(evalaudit.rank(systems([f"m{k}" for k in range(40)]))).partition(
        "<details>"
    )
    assert seen.startswith("**") and "Columns: " in seen and "|" not in seen
    assert as_html(f"<details>{folded}").count("<tr>") == 41
    assert "| svm | 98.78% |" in as_markdown(evalaudit.compare(A, B)).partition("<details>")[0]


def test_our_commands_are_code_and_a_users_backticks_are_text():
    text = as_markdown(evalaudit.compare(*changes(20, 2, 3)))
    assert "<code>evalaudit power</code>" in as_html(text) and "\\`" not in text
    assert as_html(markdown_text("a ` b `evalaudit power` `c_*`")) == (
        "<p>a ` b <code>evalaudit power</code> `c_*`</p>\n"
    )


def test_the_title_of_a_fold_shows_no_backslash_and_no_markup():
    result = by_topic("x", "y", gate="better")
    named = replace(result, groups=[group._replace(by="_a* <b>") for group in result.groups])
    title = re.search("<summary>(.*?)</summary>", as_markdown(named))[1]
    assert "_a* &lt;b&gt;" in title and "\\" not in title
