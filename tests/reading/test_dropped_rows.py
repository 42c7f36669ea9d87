"""Every row of an input is scored, or counted in an exclusion that the report shows."""

import pandas as pd
import pytest
from pytest import approx

import evalaudit
from tests.helpers import asked, codes, estimates, frame


def rows(pattern, numbers):
    return " / ".join(pattern.format(k) for k in numbers)


@pytest.mark.parametrize("failures", [1, 2, 20])
@pytest.mark.parametrize("name", ["t{}", "{}", "same"])
def test_a_row_of_known_words_is_not_the_header(write, failures, name):
    first = rows(f"{name},timeout,fail", range(failures))
    rest = rows(f"{name},success,pass", range(failures, 200))
    (model,) = evalaudit.summarize(write("a.csv", f"case,status,correct / {first} / {rest}")).models
    assert (model.n, model.estimate) == (200, approx(1 - failures / 200))


@pytest.mark.parametrize("title", ["model,bert", "model,bert / n,4", "Results,final /  / run,7"])
def test_a_title_as_wide_as_the_table_is_not_the_header(write, title):
    path = write("a.csv", f"{title} / id,correct / a,1 / b,0 / c,1 / d,1")
    assert estimates(evalaudit.summarize(path)) == [0.75]


@pytest.mark.parametrize("id_name", ["id", "case"])
@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("", "Total score,15"),
        ("", "Average,0.75 / Count,20"),
        ("Total,15", ""),
        ("Overall accuracy,75%", "N,20"),
        ("", "合计,15"),
        ("", "Accuracy,0.75"),
    ],
)
def test_summary_rows_at_either_end(write, id_name, above, below):
    body = " / ".join(f"q{k},{int(k % 4 > 0)}" for k in range(20))
    text = " / ".join(filter(None, [f"{id_name},correct", above, body, below]))
    result = evalaudit.summarize(write("a.csv", text))
    assert (result.models[0].n, estimates(result)) == (20, [0.75])
    assert "rows-skipped" in codes(result)


def test_a_frames_total_row_is_left_out_too():
    table = pd.DataFrame({"id": [*"abcd", "Total"], "score": [2, 3, 4, 5, 14]})
    assert estimates(evalaudit.summarize(table)) == [3.5]


@pytest.mark.parametrize("last", ["max_flow", "baseline", "sum of digits"])
def test_an_example_with_an_odd_name_stays(last):
    table = frame(id=["q1", "q2", "q3", last], score=[2, 3, 4, 3.5])
    assert evalaudit.summarize(table).models[0].n == 4


@pytest.mark.parametrize(
    ("text", "comma", "point"),
    [
        ("id;score / a;950 / b;1.250 / c;1.400", 1200, 317.55),
        ("id,score / a,950 / b,1.250 / c,1.400", 1200, 317.55),
        ("id;score / a;1,250 / b;1,400", 1.325, 1325),
    ],
)
def test_a_mark_that_could_part_thousands_is_asked_about(write, text, comma, point):
    path = write("a.csv", text)
    assert sorted(offer["decimal"] for offer in asked(evalaudit.summarize, path)) == [
        "comma",
        "point",
    ]
    assert estimates(evalaudit.summarize(path, decimal="comma")) == approx([comma])
    assert estimates(evalaudit.summarize(path, decimal="point")) == approx([point])


@pytest.mark.parametrize("text", ["id,score / a,1.250 / b,1.400", "id;score / a;0.750 / b;1.900"])
def test_plain_decimals_are_not_asked_about(write, text):
    assert estimates(evalaudit.summarize(write("a.csv", text))) == approx([1.325])


def test_where_can_exclude():
    table = frame(topic=["law", "art", "law"], correct=[1, 0, 1])
    assert estimates(evalaudit.summarize(table, where="topic!=art")) == [1]
