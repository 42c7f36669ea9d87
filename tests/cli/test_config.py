import json
from pathlib import Path

import pytest

import evalaudit
from evalaudit import InputError
from tests.helpers import changes, figures, frame

# A stored format: this file must give these options in every later release.
STORED = """
[project]
name = "someone-elses"

[tool.evalaudit]
gate = "no-worse"
score = ["correct", "cost"]
margin = { correct = "3%" }
relative-margin = ["cost=10%"]
direction = { cost = "lower" }
where = { split = ["test", "dev"] }
allow_inconclusive = false
no-cluster = true
confidence = 0.9
seed = 3
metadata = "meta.csv"
output = "gate.md"
"""
FLAGS = {
    "gate": "no-worse",
    "score": ["correct", "cost"],
    "margin": "correct=3%",
    "relative_margin": "cost=10%",
    "confidence": 0.9,
    "no_cluster": True,
}


@pytest.fixture
def files(write):
    Path("ci").mkdir()
    costs = [1 + k % 7 for k in range(400)]
    tables = changes(
        400, 12, 6, cost=costs, split=["test", "dev"] * 200, speaker=[k % 6 for k in range(400)]
    )
    for name, table in zip(("a.csv", "b.csv"), tables, strict=True):
        write(name, table)
    write("ci/meta.csv", frame(topic=["x", "y"] * 200))
    Path("ci/pyproject.toml").write_text(STORED)
    return "a.csv", "b.csv"


def configured(text):
    Path("gate.toml").write_text(text)
    return "gate.toml"


def test_a_stored_file_gives_the_result_of_its_flags(files, cli):
    stored = evalaudit.compare(*files, config="ci/pyproject.toml")
    assert figures(stored) == figures(evalaudit.compare(*files, **FLAGS))
    assert Path("ci/gate.md").read_text().startswith("## Gate passed")
    printed = json.loads(cli("compare", *files, "--config", "ci/pyproject.toml", "--json").stdout)
    assert printed["gate"] == stored.to_dict()["gate"]


def test_flags_win_also_over_their_opposites(files, cli):
    result = evalaudit.compare(*files, config="ci/pyproject.toml", gate="better", cluster="speaker")
    assert (result.gate.rule, result.models[0].clusters) == ("better", 6)
    config = configured('\ufeffformat = "markdown"\nscore = "correct"')
    assert cli("compare", *files, "--config", config).stdout.startswith("**")
    assert cli("compare", *files, "--config", config, "--json").stdout.startswith("{")


def test_a_margin_wins_over_the_files_relative_one(files):
    result = evalaudit.compare(*files, config="ci/pyproject.toml", margin=["correct=3%", "cost=1"])
    assert [(rule.bar, rule.is_relative) for rule in result.gate.rules] == [
        (-0.03, False),
        (1, False),
    ]


def test_a_file_is_read_only_when_named(files):
    for name in ("pyproject.toml", "evalaudit.toml"):
        Path(name).write_text(STORED)
    assert evalaudit.compare(*files, score="correct").gate is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('gaet = "better"', "'gaet' is unknown. Did you mean gate"),
        ('config = "other.toml"', "'config' is unknown"),
        ('[gate]\nrule = "better"', "'gate' takes text"),
        ('gate = "beter"', "'gate' is wrong"),
        ('repeats = "true"', "'repeats' takes true or false"),
        ("repeats = 1", "'repeats' takes true or false"),
        ("seed = 1.5", "'seed' takes a whole number"),
        ("seed = true", "'seed' takes a whole number"),
        ('confidence = "high"', "'confidence' takes a number"),
        ("score = [1]", "'score' takes text"),
        ("margin = true", "'margin' takes"),
        ("margin = { a = { b = 1 } }", "'margin' takes"),
        ("range = [0, 1, 2]", "'range' takes two numbers"),
        ("no-cluster = true\nno_cluster = true", "given twice"),
        ('gate-at = "90%"', "'gate-at' is not an option of compare"),
        ('gate = "better"\n[tool.evalaudit]\nseed = 1', "'gate' is outside"),
        ("[tool.ruff]\nfix = true", "no .tool.evalaudit. table"),
        ("gate = better", "not TOML"),
    ],
)
def test_mistakes_are_named(files, text, message):
    with pytest.raises(InputError, match=message):
        evalaudit.compare(*files, config=configured(text))


def test_a_missing_file_is_named(files):
    with pytest.raises(InputError, match=r"absent\.toml"):
        evalaudit.compare(*files, config="absent.toml")
