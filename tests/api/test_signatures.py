"""The Python functions are typed and documented, and take what the command line takes."""

import doctest
import inspect
import pydoc
import subprocess
import sys

import pytest

import evalaudit
from evalaudit import InputError, api
from evalaudit.settings import OPTIONS
from evalaudit.settings.base import EVERY_COMMAND
from tests.helpers import ROOT, frame


@pytest.mark.parametrize("command", EVERY_COMMAND)
def test_keywords_are_the_flags(command):
    function = getattr(evalaudit, command.replace("-", "_"))
    inputs, *keywords = inspect.signature(function).parameters.values()
    flags = {
        name: False if option.kind == "flag" else option.default
        for name, option in OPTIONS.items()
        if command in option.commands
    }
    assert {keyword.name: keyword.default for keyword in keywords} == flags
    assert {keyword.kind for keyword in keywords} == {inspect.Parameter.KEYWORD_ONLY}
    assert all(f"\n        {name}: " in function.__doc__ for name in flags)
    assert "Any" not in str([one.annotation for one in (inputs, *keywords)])
    assert f"    {function.__name__}(*inputs" in pydoc.plain(pydoc.render_doc(evalaudit))


def test_the_examples_in_the_docstrings_run():
    failed, tried = doctest.testmod(api, extraglobs={"evalaudit": evalaudit})
    assert (failed, tried > 10) == (0, True)


def test_mypy_accepts_right_calls_and_catches_wrong_ones(tmp_path):
    lines = [
        "import evalaudit, numpy as np",
        "result = evalaudit.compare({'a': np.ones(3), 'b': [1, 0, 1]}, label=['x'], margin=0.1)",
        "verdict: evalaudit.Verdict = result.comparisons[0].verdict",
        "evalaudit.compare('a.csv', 'b.csv', gaet='better')",
        "evalaudit.compare('a.csv', 'b.csv', gate='beter')",
        "print(verdict == 'beter')",
    ]
    (script := tmp_path / "use.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", script]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in printed.splitlines() if "error:" in line] == [
        "4",
        "5",
        "6",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gate": "no-worse"}, "^gate='no-worse' needs .* as in margin='1%'"),
        ({"allow_inconclusive": True}, "^allow_inconclusive=True cannot be used"),
        ({"confidence": 2}, "^confidence= must lie"),
        ({"score": "--label"}, "no column '--label' for score="),
    ],
)
def test_errors_name_keywords(options, message):
    with pytest.raises(InputError, match=message):
        evalaudit.compare(frame(correct=[1, 0]), frame(correct=[1, 1]), **options)


def test_an_offered_call_runs(write):
    with pytest.raises(InputError) as caught:
        evalaudit.summarize(write("a.csv", "id,correct / a,1 / b,"), confidence=0.9)
    calls = [line for line in str(caught.value).splitlines() if line.startswith("evalaudit.")]
    assert [eval(call).models[0].estimate for call in calls] == [0.5, 1]
