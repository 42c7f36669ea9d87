"""The manual's commands run as written, and nothing that users can meet is left out of it."""

import json
import re
import shlex
import shutil

import pytest

from evalaudit import limits
from evalaudit.cautions import CODES
from evalaudit.metrics.registry import METRICS
from evalaudit.outputs import PRINTING
from evalaudit.settings import OPTIONS
from evalaudit.settings.base import EVERY_COMMAND
from tests.helpers import EXAMPLES, ROOT

PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
MANUAL = "\n".join(PAGES.values())


def page(name):
    return PAGES[ROOT / f"docs/{name}.md"]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.S)


@pytest.fixture
def beside_examples(write):
    shutil.copytree(EXAMPLES, "examples")


@pytest.mark.parametrize(
    "line",
    [line for block in blocks("sh") for line in block.splitlines() if line.startswith("evalaudit")],
)
def test_commands_run(beside_examples, cli, line):
    done = cli(*shlex.split(line)[1:])
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("block", blocks("console"), ids=lambda block: block.partition("\n")[0])
def test_shown_output_is_real(beside_examples, cli, block):
    line, _, shown = block.partition("\n")
    assert cli(*shlex.split(line)[2:]).stdout == shown


@pytest.mark.parametrize("block", blocks("python"), ids=lambda _: "example")
def test_python_runs(beside_examples, block):
    names = {}
    exec(block, names)
    assert names["result"].summary


def test_every_option_command_and_metric_is_documented():
    reference = page("commands") + page("inputs") + page("gating")
    names = [option.flag for option in [*OPTIONS.values(), *PRINTING]] + [*EVERY_COMMAND, *METRICS]
    assert [name for name in names if not re.search(rf"`{re.escape(name)}[` ]", reference)] == []


def test_the_warning_codes_are_the_documented_ones():
    schema = json.loads((ROOT / "evalaudit/schema.json").read_text())
    assert sorted(re.findall(r"^\| `([a-z-]+)`", page("warnings"), re.M)) == sorted(CODES)
    assert schema["properties"]["warnings"]["items"]["properties"]["code"]["enum"] == list(CODES)


def test_every_limit_is_documented():
    stated = [
        f"| {limit.most:,} | {limit.what}"
        for limit in vars(limits).values()
        if isinstance(limit, limits.Limit)
    ]
    assert stated and [row for row in stated if row not in page("inputs")] == []


def test_links_lead_somewhere():
    links = [
        path.parent / link
        for path, text in PAGES.items()
        for link in re.findall(r"\]\(([^)#]+)", text)
    ]
    assert links and [link for link in links if not link.exists()] == []
