"""The help opens with examples that run, and offers only what the command can use."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from evalaudit.cli import main
from evalaudit.cli.commands import build
from evalaudit.cli.guides import GUIDES
from evalaudit.cli.option_help import help_of
from evalaudit.outputs import PRINTED_FORMATS, PRINTING
from evalaudit.render.formats import FORMAT_OF_SUFFIX
from evalaudit.settings import OPTIONS
from evalaudit.settings.base import COMPARE, EVERY_COMMAND, SUMMARIZE, TO_LABEL
from tests.helpers import frame

APP, N = build(main.run), 300


def typed(*words, columns=80):
    return CliRunner().invoke(APP, list(words), env={"COLUMNS": str(columns)})


def screen(*command):
    return typed(*command, "--help").stdout


def examples(*command):
    return [shlex.split(line) for line in re.findall(r"(?m)^  evalaudit (.*)", screen(*command))]


def answers(accuracy, first=0):
    """A model that is right on the easier examples."""
    random, numbers = np.random.default_rng(first), np.arange(first, first + N)
    label, ease = random.integers(3, size=N), random.random(N)
    return frame(
        id=[f"q{k}" for k in numbers],
        question=[f"Which of the three kinds of animal is shown in picture {k}?" for k in numbers],
        response=[f"Picture {k} is of this kind, at {accuracy}." for k in numbers],
        subject=np.array(["birds", "fish"])[numbers % 2],
        speaker=[f"s{first + k % 31}" for k in numbers],
        label=label,
        prediction=np.where(ease < accuracy, label, (label + 1) % 3),
    )


@pytest.fixture
def files(write):
    """Those that the examples name."""
    models = {"default": answers(0.8), "wide": answers(0.85), "deep": answers(0.92)}
    for letter, (name, table) in zip("abc", models.items(), strict=True):
        write(f"runs/{name}.csv", table), write(f"{letter}.csv", table)
    write("old.csv", models["default"]), write("new.csv", models["deep"])
    write("test.csv", models["deep"]), write("train.csv", answers(0.95, N))
    write("fresh.csv", answers(0.9, 2 * N))
    write("live.csv", answers(0.9, 3 * N).drop(columns="label"))
    write("corpus.jsonl", '{"text": "Nothing here is about animals."}')
    stacked = pd.concat(table.assign(model=name) for name, table in models.items())
    write("results.csv", stacked.rename(columns={"subject": "benchmark"}))
    votes = ["a,b,model_a", "b,c,model_a", "c,a,model_b", "b,a,tie", "a,c,model_b"]
    write("battles.csv", " / ".join(["model_a,model_b,winner", *votes * 10]))


@pytest.mark.parametrize("command", [(), *zip(EVERY_COMMAND)], ids=" ".join)
def test_the_examples_run(files, command):
    assert 2 <= len(examples(*command)) <= 4
    for words in examples(*command):
        done = typed(*words)
        assert (words, done.exit_code, done.stderr) == (words, 0, "")
        assert words[: len(command)] == list(command) and done.stdout


@pytest.mark.parametrize("command", EVERY_COMMAND)
def test_examples_and_main_options_come_first_and_then_each_usable_option_once(command):
    shown = screen(command)
    assert re.findall(r"(?m)^(\S.*):$", shown)[:3] == ["Examples", "Input", "Main options"]
    flags = re.findall(r"(?m)^  (--[a-z-]+)(?: [^ ]+)?(?:  |$)", shown.partition("Main opt")[2])
    usable = [one.flag for one in [*OPTIONS.values(), *PRINTING] if one.is_used_by(command)]
    assert sorted(flags) == sorted(usable)
    main_flags = [OPTIONS[name].flag for name in GUIDES[command].main_options]
    assert flags[: len(main_flags)] == main_flags
    assert {word for words in examples(command) for word in words if word[:2] == "--"} <= {
        *main_flags
    }


@pytest.mark.parametrize("command", EVERY_COMMAND)
def test_the_formats_shown_are_those_that_work(files, command):
    """The last example of summarize and of compare has the gate that JUnit needs."""
    words = examples(command)[-1 if command in (SUMMARIZE, COMPARE) else 0]
    words = words[: words.index("--output")] if "--output" in words else words
    said = " ".join(screen(command).split())
    endings = re.findall(r"\.\w+", re.search(r"must end in (.*?\w)\. ", f"{said} ")[1])
    for ending in FORMAT_OF_SUFFIX:
        status = typed(*words, "--output", f"out{ending}").exit_code
        assert (ending, status) == (ending, 0 if ending in endings else 2)
        assert Path(f"out{ending}").exists() == (ending in endings)
    kinds = re.split(", | or ", re.search(r"Print the result as (.*?)\.", said)[1])
    for kind in PRINTED_FORMATS:
        done = typed(*words, "--format", kind)
        # to-label's result is its sheet, which a format must hold to be of use.
        works = done.exit_code == 0 and (command != TO_LABEL or "label_key" in done.stdout)
        assert (kind, works or kind == "table") == (kind, kind in kinds)


def test_the_first_screen_says_where_to_start_and_lists_every_command(cli):
    shown = cli("--help").stdout
    assert "Start with compare" in shown and cli("-h").stdout == shown
    assert re.findall(r"(?m)^  ([a-z][a-z-]+)  +[A-Z]", shown) == list(EVERY_COMMAND)
    bare = cli()
    assert (bare.returncode, bare.stdout + bare.stderr) == (2, shown)
    flags = re.findall(r"(?m)^  (--[a-z-]+)", shown)
    words = {
        "_EVALAUDIT_COMPLETE": "complete_bash",
        "COMP_WORDS": "evalaudit --",
        "COMP_CWORD": "1",
    }
    assert sorted(cli(env=words).stdout.split()) == sorted([*flags, "--help"])


@pytest.mark.parametrize("command", EVERY_COMMAND)
def test_help_is_whole_sentences_that_fit_the_terminal(command):
    assert max(map(len, screen(command).splitlines())) <= 80 and screen(command).isascii()
    narrow = typed(command, "--help", columns=70).stdout.splitlines()
    assert max(len(line) for line in narrow if not line.startswith("  evalaudit")) <= 70
    for option in OPTIONS.values():
        assert re.fullmatch(r"[A-Z].*\.", help_of(option, command))


def test_an_idle_option_is_still_accepted(files):
    done = typed("check", "test.csv", "--seed", "1", "--resamples", "500")
    assert (done.exit_code, done.stdout) == (0, typed("check", "test.csv").stdout)
    assert "--seed" not in screen("check")


def test_help_imports_nothing_heavy(cli):
    timed = cli("compare", "--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.split("|")[-1].strip() for line in timed.splitlines()}
    assert "typer" in imported and not imported & {"numpy", "pyarrow", "matplotlib"}
