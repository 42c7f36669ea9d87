"""A doubt is one message, whose commands run as printed."""

import json

import pytest

import evalaudit
from evalaudit import InputError
from tests.helpers import asked, frame, offers


def test_one_message_covers_every_doubt_and_its_commands_run(write, cli):
    table = frame(label=list("abab"), gold=list("abbb"), pred=list("abaa"))
    write("it's a.csv", table), write("b.csv", table[:3])
    done = cli("compare", "it's a.csv", "b.csv", "--json")
    assert done.returncode == 2
    assert "'label', 'gold'" in done.stderr and "1 of 4 examples" in done.stderr
    found = [
        json.loads(cli(*offer).stdout)["models"][1]["estimate"] for offer in offers(done.stderr)
    ]
    assert found == [3 / 4, 1, 2 / 4, 2 / 3]


def test_readings_that_agree_need_no_question():
    table = frame(label=list("abab"), gold=list("ABAB"), pred=list("abaa"))
    assert evalaudit.summarize(table).models[0].estimate == 0.75


def test_a_reading_that_fails_is_not_offered_and_does_not_hand_the_other_a_win():
    table = frame(label=list("1212"), gold=list("1x12"), pred=list("1211"))
    assert asked(evalaudit.summarize, table, metric="rmse") == [{"label": "label"}]


def test_standard_input_is_read_once_for_all_readings(cli):
    done = cli("summarize", "-", input="id,correct\na,1\nb,\n")
    assert [offer[-1] for offer in offers(done.stderr)] == ["wrong", "drop"]


def test_trying_readings_writes_no_file(write, tmp_path):
    asked(evalaudit.summarize, write("a.csv", "id,correct / a,1 / b,"), output="out.json")
    assert not (tmp_path / "out.json").exists()


@pytest.mark.parametrize("flag", ["--by", "--metadata", "--confidence", "--missing", "--format"])
def test_a_flag_of_one_value_cannot_be_given_twice(cli, flag):
    done = cli("summarize", "a.csv", flag, "x", flag, "y")
    assert done.returncode == 2 and f"{flag} takes one value" in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": ["x", "y"]}, "by= has 2 values"),
        ({"metadata": [frame(label=[1]), frame(label=[0])]}, "takes one table"),
        ({"gate_at": 0.5, "allow_inconclusive": "false"}, "True or False"),
    ],
)
def test_python_values_are_not_dropped_or_coerced(options, message):
    with pytest.raises(InputError, match=message):
        evalaudit.summarize(frame(correct=[1]), **options)
