import csv
import io
import json
import os
import sys
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import evalaudit
from evalaudit import InputError
from evalaudit.render.formats import as_text
from evalaudit.render.terminal import report
from evalaudit.results.units import Units
from tests.calibration import audits
from tests.helpers import EXAMPLES, ROOT, changes, frame

SCHEMA = json.loads((ROOT / "evalaudit/schema.json").read_text())
A, B, SWEEP = (EXAMPLES / f"{name}.csv" for name in ("logistic", "svm", "sweep"))
AUDITED = [
    pd.DataFrame(audits.examples(np.random.default_rng(seed), 300, "s", clusters=30))
    for seed in (0, 1)
]
FOLDS = pd.DataFrame({"model": list("aaabbb"), "fold": [1, 2, 3] * 2, "loss": [3, 4, 5, 2, 4, 3]})
CALLS = {
    "summarize": lambda **more: evalaudit.summarize(A, B, by="label", gate_at="90%", **more),
    "one row": lambda **more: evalaudit.summarize(frame(score=[3.5]), **more),
    "undefined": lambda **more: evalaudit.compare(
        *[frame(label=[0, 0], pred=[0, 0])] * 2, metric="f1", gate="better", **more
    ),
    "open ended": lambda **more: evalaudit.compare(
        frame(loss=[3, 4, 9]), frame(loss=[2, 6, 7]), metric="median", gate="better", **more
    ),
    "compare": lambda **more: evalaudit.compare(
        A, B, A, metric=["accuracy", "mcc"], per_class=True, gate="no-worse", margin="1%", **more
    ),
    "runs": lambda **more: evalaudit.compare(EXAMPLES / "seeds.csv", **more),
    "folds": lambda **more: evalaudit.compare(FOLDS, **more),
    "clusters": lambda **more: evalaudit.cluster_bootstrap(
        EXAMPLES / "speakers_simulated.csv", resamples=200, **more
    ),
    "two clusters": lambda **more: evalaudit.cluster_bootstrap(
        *changes(10, 0, 0, speaker=[1, 2] * 5), resamples=200, **more
    ),
    "power": lambda **more: evalaudit.power(
        accuracy=0.8, delta="3%", cluster_size=5, icc=0.1, **more
    ),
    "power table": lambda **more: evalaudit.power(sd=2, **more),
    "pilot": lambda **more: evalaudit.power(A, B, half_width="1%", **more),
    "sweep": lambda **more: evalaudit.sweep_correct(
        SWEEP, holdout=frame(correct=[1, 0, 1]), **more
    ),
    "trials": lambda **more: evalaudit.sweep_correct(
        pd.DataFrame({"config": list("abc"), "score": [0.7, 0.8, 0.6]}), n=100, **more
    ),
    "p-values": lambda **more: evalaudit.sweep_correct(
        pd.DataFrame({"p": [0.001, np.nan]}), **more
    ),
    "check": lambda **more: evalaudit.check(
        AUDITED[0], train=AUDITED[1], target=AUDITED[1], time="day", by="group", **more
    ),
    "no scores": lambda **more: evalaudit.check(frame(text=["a", "a"]), **more),
}
HOSTILE = [
    "<img src=x onerror=1>",
    "a|b `c` *d* [e](f)",
    "@octocat #12 :smile:",
    "=1+1",
    "$x^2$ & _y_",
    "\x1b[2J\u202e",
    "# big",
    "http://x.example",
]


@pytest.mark.parametrize("name", CALLS)
def test_every_result_in_every_format(write, name):
    plots = [] if name in ("check", "no scores", "p-values") else ["out.svg"]
    result = CALLS[name](output=["out.json", "out.md", "out.csv", *plots])
    jsonschema.validate(json.loads(Path("out.json").read_text()), SCHEMA)
    assert len(pd.read_csv("out.csv")) == len(result.to_frame()) > 0
    assert "|:--|" in Path("out.md").read_text()
    assert max(map(len, report(result, 80, True).plain.splitlines())) <= 80
    assert all(ElementTree.parse(plot).getroot().tag.endswith("svg") for plot in plots)


def hostile(**options):
    before, after = changes(8, 0, 8, topic=HOSTILE, id=HOSTILE)
    return evalaudit.compare(
        {"base": before} | dict.fromkeys(HOSTILE[:4], after), by="topic", **options
    )


def test_text_stays_text_in_markdown():
    html = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .render(as_text(hostile(), "markdown"))
    )
    assert not any(
        live in html
        for live in (
            "<img",
            "<em>",
            "<a ",
            "<h1>",
            "<code>c",
            "@octocat",
            "#12",
            ":smile:",
            "http://",
            "\x1b",
        )
    )
    assert '<td style="text-align:left">a|b `c` *d* [e](f)</td>' in html


def test_markdown_leads_with_the_verdict_and_folds_broken_examples():
    text = as_text(evalaudit.compare(B, A, gate="better"), "markdown")
    assert text.startswith("## Gate failed\n\n| rule |")
    assert text.index("**logistic is worse than svm") < text.index("####")
    assert "<details><summary>First 10 of 27 broken examples</summary>" in text


def test_text_stays_text_in_a_spreadsheet_and_a_terminal():
    rows = list(csv.DictReader(io.StringIO(as_text(hostile(), "csv"))))
    assert {"'=1+1", "'@octocat #12 :smile:", "\\x1b[2J\\u202e"} <= {row["value"] for row in rows}
    assert "-1.0" in {row["estimate"] for row in rows}
    assert "\x1b" not in report(hostile(), 80, True).plain


def test_text_stays_text_in_a_plot(write):
    hostile(output="out.svg")
    assert {HOSTILE[0], HOSTILE[4]} <= set(ElementTree.parse("out.svg").getroot().itertext())


def test_a_failed_gate_still_writes_its_outputs(write, cli):
    assert (
        cli(
            "compare", B, A, "--gate", "better", "--output", "a.png", "--output", "a.json"
        ).returncode
        == 3
    )
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads(Path("a.json").read_text())["gate"]["outcome"] == "fail"


@pytest.mark.parametrize("option", ["output", "flips"])
@pytest.mark.parametrize("target", ["a.csv", "./link.csv", "new/x.csv", "key.csv"])
def test_an_input_is_never_written_over(write, option, target):
    paths = (
        write("a.csv", "id,pred / 1,x"),
        write("new/x.csv", "id,pred / 1,x"),
        write("key.csv", "id,label / 1,x"),
    )
    os.symlink("a.csv", "link.csv")
    with pytest.raises(InputError, match="is an input"):
        evalaudit.compare(*paths[:2], answers=paths[2], **{option: target})
    assert Path(target).read_text().startswith("id,")


def test_a_failed_write_leaves_the_old_file_whole(write, monkeypatch):
    def fail(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    write("out.json", "old")
    monkeypatch.setattr(Path, "write_bytes", fail)
    with pytest.raises(InputError, match="No space left"):
        evalaudit.summarize(A, output="out.json")
    assert (os.listdir(), Path("out.json").read_text()) == (["out.json"], "old\n")


def test_a_missing_extra_gives_the_install_command(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(InputError, match=r'pip install "\.\[plot\]"'):
        evalaudit.summarize(A, output="out.svg")


@pytest.mark.parametrize(
    ("is_rate", "numbers", "text"),
    [
        (True, (0.7, 0.604, 0.781), "70.0% (60.4 to 78.1)"),
        (True, (0.80004, 0.79925, 0.80082), "80.004% (79.925 to 80.082)"),
        (False, (1234.5, 1100.2, 1390.9), "1,234 (1,100 to 1,391)"),
        (False, (2e-12, 1e-12, 3e-12), "2e-12 (1e-12 to 3e-12)"),
    ],
)
def test_digits_fit_the_interval(is_rate, numbers, text):
    assert Units("m", True, is_rate).score_with_interval(*numbers) == text
