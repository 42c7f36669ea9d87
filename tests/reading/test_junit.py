"""In a JUnit report a test is an example, and a skipped one is missing."""

import gzip

import pytest
from pytest import approx

import evalaudit
from evalaudit import InputError, limits
from tests.helpers import TOOLS, asked

FAILS, GO = "<failure/>", '<properties><property name="go.version" value="1"/></properties>'


def case(name, inside="", more='classname="c"'):
    return f'<testcase name="{name}" {more}>{inside}</testcase>'


def suite(*cases, name="s"):
    return f'<testsuite name="{name}">{"".join(cases)}</testsuite>'


def counts(path, **options):
    model = evalaudit.summarize(path, **options).models[0]
    return round(model.estimate * model.n, 6), model.n


@pytest.mark.parametrize(
    ("tool", "expected"), [("pytest", (5, 8)), ("jest", (4, 5)), ("gotestsum", (4, 5))]
)
def test_each_runners_own_report(tool, expected):
    assert counts(TOOLS / f"junit/{tool}.xml", missing="drop") == expected


def test_a_skipped_test_is_neither_a_pass_nor_a_failure():
    assert asked(evalaudit.summarize, TOOLS / "junit/jest.xml") == [
        {"missing": "wrong"},
        {"missing": "drop"},
    ]
    assert counts(TOOLS / "junit/jest.xml", missing="wrong") == (4, 6)


def test_a_recorded_property_can_be_the_score():
    assert counts(TOOLS / "junit/pytest.xml", score="closeness", missing="drop") == (4.5, 6)


@pytest.mark.parametrize(
    ("inside", "more", "expected"),
    [
        ("<error/>", "", (1, 2)),
        ("<skipped/><failure/>", "", (1, 2)),
        ("<flakyFailure><stackTrace/></flakyFailure>", "", (2, 2)),
        ("<failure/><rerunFailure/>", "", (1, 2)),
        ("<system-out>&lt;failure/&gt;</system-out>", "", (2, 2)),
        ("", 'status="failed"', (1, 2)),
        ("", 'status="notrun" result="suppressed"', (1, 1)),
    ],
)
def test_outcomes(write, inside, more, expected):
    report = write("a.xml", suite(case("a"), case("b", inside, more)))
    assert counts(report, missing="drop") == expected


def test_tests_pair_by_name_in_any_order(write):
    old = write("old.xml", suite(case("a", FAILS), case("b"), case("c", FAILS)))
    new = write("new.xml", suite(case("c", FAILS), case("a"), case("b"), name="renamed"))
    found = evalaudit.compare(old, new).to_dict()["comparisons"][0]
    assert (found["fixed"], found["broken"]) == (1, 0)


def test_namesakes_in_other_suites_are_other_tests(write):
    both = suite(case("a"), name="one") + suite(case("a", FAILS), name="two")
    assert counts(write("a.xml", f"<testsuites>{both}</testsuites>")) == (1, 2)


def test_pytests_reruns_are_one_test(write):
    report = suite(case("a"), case("a"), case("a", FAILS), case("b"), name="pytest")
    assert counts(write("a.xml", report)) == (1, 2)


def test_a_go_test_that_fails_by_itself_is_kept(write):
    assert counts(write("a.xml", suite(GO, case("T", FAILS), case("T/a"), case("T/b")))) == (2, 3)


def test_go_reruns_of_failures_are_not_taken_for_draws(write):
    report = write("a.xml", suite(GO, case("A", FAILS), case("A"), case("B")))
    with pytest.raises(InputError, match="'c::A' is also at"):
        evalaudit.summarize(report)


def test_a_folder_of_reports_is_one_run(write):
    write("out/TEST-A.xml", suite(case("a"), case("b", FAILS), name="A"))
    write("out/TEST-B.xml", suite(case("a", more='classname="B"'), name="B"))
    write("out/A.txt", "Tests run: 2")
    write("out/testng-results.xml", "<testng-results/>")
    assert counts("out") == (2, 3)
    write("out/TEST-C.xml", "")
    with pytest.raises(InputError, match=r"TEST-C\.xml.*not valid XML"):
        evalaudit.summarize("out")


def test_two_runs_in_a_folder_are_not_more_tests(write):
    for name in "ab":
        write(f"out/{name}.xml", suite(case("a"), case("b", FAILS)))
    assert {"repeats": True} in asked(evalaudit.summarize, "out")
    assert counts("out", repeats=True) == (1, 2)


def test_xml_beside_a_table_is_not_data(write):
    write("out/a.csv", "id,correct / 1,1 / 2,0 / 3,0")
    write("out/junit.xml", suite(case("a")))
    assert evalaudit.summarize("out").models[0].estimate == approx(1 / 3)


@pytest.mark.parametrize(
    "pack", [lambda text: text.encode("utf-16"), lambda t: gzip.compress(t.encode())]
)
def test_a_report_is_known_by_its_opening(write, pack):
    report = '<?xml version="1.0" encoding="UTF-16"?>' + suite(case("é"), case("b", FAILS))
    assert counts(write("report", pack(report))) == (1, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE a [<!ENTITY e "x">]>' + suite(case("&e;")), "DOCTYPE is not read"),
        ('<!DOCTYPE a SYSTEM "own.dtd">' + suite(case("a")), "DOCTYPE is not read"),
        (suite(case("&e;")), "undefined entity"),
        (suite(case("a"))[:-5], "not valid XML"),
        ("<coverage/>", "not a JUnit report"),
        ("<testsuites/>", "lists no tests"),
    ],
)
def test_bad_reports(write, text, cause):
    with pytest.raises(InputError, match=cause):
        evalaudit.summarize(write("a.xml", text))


def test_a_tag_has_the_limit_of_a_row_and_output_has_none(write, monkeypatch):
    monkeypatch.setattr(limits, "ROW_BYTES", limits.ROW_BYTES._replace(most=1 << 20))
    long = "x" * (3 << 20)
    assert counts(write("a.xml", suite(case("a", f"<system-out>{long}</system-out>")))) == (1, 1)
    with pytest.raises(InputError, match="over the limit"):
        evalaudit.summarize(write("b.xml", suite(case(long))))
