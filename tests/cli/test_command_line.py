import errno
import io
import json
import os
import pty
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

import evalaudit
from evalaudit import progress, running
from evalaudit.cli import main, progress_bar
from tests.helpers import EXAMPLES

A, B = EXAMPLES / "logistic.csv", EXAMPLES / "svm.csv"
GOLDEN = {
    "compare": "compare logistic.csv svm.csv --gate no-worse --margin 1%",
    "groups": "summarize logistic.csv --by label",
    "seeds": "compare seeds.csv",
    "clusters": "cluster-bootstrap speakers_simulated.csv",
    "power": "power --accuracy 80% --delta 3%",
    "sweep": "sweep-correct sweep.csv",
    "check": "check logistic.csv --train logistic_train.csv",
    "markdown": "compare svm.csv logistic.csv --gate no-worse --margin 1% --format markdown",
}


@pytest.mark.parametrize("name", GOLDEN)
def test_golden_output(cli, name):
    """After an intended change, run with UPDATE_GOLDEN=1 and read the diff."""
    printed, path = (
        cli(*GOLDEN[name].split(), cwd=EXAMPLES).stdout,
        Path(__file__).parent / f"golden/{name}.txt",
    )
    if os.environ.get("UPDATE_GOLDEN"):
        path.write_text(printed, encoding="utf-8")
    assert printed == path.read_text(encoding="utf-8")
    assert name == "markdown" or max(map(len, printed.splitlines())) <= 80


@pytest.mark.parametrize(
    ("arguments", "status"),
    [((A, B), 0), ((B, A), 3), ((A, A), 4), ((A, "absent.csv"), 2), ((A, B, "--nope"), 2)],
)
def test_exit_status_even_when_the_pipe_is_closed(cli, arguments, status):
    reader, writer = os.pipe()
    os.close(reader)
    done = cli("compare", *arguments, "--gate", "better", stdout=writer)
    os.close(writer)
    assert (done.returncode, "Traceback" in done.stderr, bool(done.stderr)) == (
        status,
        False,
        status == 2,
    )


def test_a_bug_exits_with_1(monkeypatch, capsys):
    monkeypatch.setattr(running, "execute", lambda *_, **__: 1 / 0)
    assert main.run("compare", {"files": [], "format": None, "json": False}) == 1
    assert "bug in evalaudit" in capsys.readouterr().err


def test_json_is_the_apis_result_and_alone_on_standard_output(cli):
    assert (
        json.loads(cli("compare", A, B, "--margin", "1%", "--json").stdout)
        == evalaudit.compare(A, B, margin="1%").to_dict()
    )


def test_standard_input(cli):
    result = json.loads(cli("compare", A, "new=-", "--json", input=B.read_text()).stdout)
    assert (result["comparisons"][0]["candidate"], result["comparisons"][0]["fixed"]) == ("new", 27)


def test_errors_are_one_harmless_line(cli, write):
    done = cli("summarize", write("a.csv", "id,score / a,1 / b,\x1b[2J"))
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert "a.csv, line 3: '\\x1b[2J'" in done.stderr


def test_colour_only_on_a_terminal_and_not_with_no_color(cli):
    assert "\x1b" not in cli("compare", A, B).stdout
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm"}
    assert "\x1b[32mbetter" in cli("compare", A, B, env=terminal).stdout
    assert "\x1b[32m" not in cli("compare", A, B, env=terminal | {"NO_COLOR": "1"}).stdout


def test_an_ascii_terminal(cli, write):
    done = cli(
        "summarize",
        write("a.csv", "model,correct / café,1 / café,0"),
        env={"PYTHONIOENCODING": "ascii"},
    )
    assert done.returncode == 0 and "-o-" in done.stdout and "caf\\xe9" in done.stdout


def test_version_and_completion(cli):
    assert cli("--version").stdout == f"evalaudit {evalaudit.__version__}\n"
    words = {
        "_EVALAUDIT_COMPLETE": "complete_bash",
        "COMP_WORDS": "evalaudit compare --ga",
        "COMP_CWORD": "2",
    }
    assert cli(env=words).stdout.split() == ["--gate"]


def test_a_plain_comparison_imports_nothing_heavy(cli):
    imported = {
        line.split("|")[-1].strip()
        for line in cli("compare", A, B, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()
    }
    assert "numpy" in imported and not imported & {
        "pandas",
        "scipy",
        "matplotlib",
        "ftfy",
    }


@pytest.mark.parametrize("is_slow", [False, True])
def test_the_progress_bar_waits_for_slow_work(monkeypatch, is_slow):
    screen, terminal = pty.openpty()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress_bar, "DELAY", 0 if is_slow else 60)
    shown = b""
    with open(terminal, "w") as stream:
        monkeypatch.setattr(sys, "stderr", stream)
        with progress_bar.progress_bar():
            progress.report("Resampling", 1, 2)
            deadline = time.monotonic() + 30
            while is_slow and b"50%" not in shown and time.monotonic() < deadline:
                shown += os.read(screen, 4096)
        print("end", file=stream, flush=True)
        shown += os.read(screen, 65536)
    os.close(screen)
    assert (b"Resampling" in shown) == is_slow


def test_ctrl_c_ends_a_wait_for_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    command = [sys.executable, "-m", "evalaudit", "compare", A, pipe]
    # Opening the pipe returns only once the command has opened it too.
    # A shell's background jobs ignore Ctrl-C, and so would their children.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=heed) as process,
        open(pipe, "w"),
    ):
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (130, b"")


def test_running_out_of_memory_is_not_called_a_bug(monkeypatch, capsys):
    monkeypatch.setattr(running, "execute", lambda *_, **__: bytearray(2**62))
    assert main.run("compare", {"files": []}) == 2
    assert "Out of memory" in capsys.readouterr().err


def test_a_closed_pipe_on_windows_keeps_the_status(monkeypatch):
    class Closed(io.StringIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", Closed())
    assert main.run("compare", {"files": [str(A), str(B)], "gate": ["better"]}) == 0


def test_outputs_inside_an_input_folder_do_not_break_the_next_run(cli, write):
    write("old/a.csv", "id,correct / a,1 / b,0"), write("new/a.csv", "id,correct / a,0 / b,1")
    outputs = ["--output", "new/r.json", "--output", "new/r.csv", "--flips", "new/f.csv"]
    first, second = (cli("compare", "old", "new", "--format", "csv", *outputs) for _ in "12")
    assert (second.returncode, second.stdout) == (0, first.stdout)


def test_an_output_that_links_to_itself(cli, write):
    os.symlink("loop.json", "loop.json")
    done = cli("summarize", A, "--output", "loop.json")
    assert done.returncode == 2 and "leads back to itself" in done.stderr
