"""The manual's commands run as written, and nothing that users can meet is left out of it.

After an intended change of output, `UPDATE_GOLDEN=1 pytest tests/test_docs.py` rewrites the output
that the pages show, and the README's picture. Read the diff.
"""

import json
import re
import shlex
import shutil
from xml.etree import ElementTree

import pytest

from evalaudit import limits
from evalaudit.cautions import CODES
from evalaudit.metrics.registry import METRICS
from evalaudit.outputs import PRINTING
from evalaudit.settings import OPTIONS
from evalaudit.settings.base import EVERY_COMMAND
from examples import make_picture
from tests.helpers import EXAMPLES, ROOT
from tests.manual import PRINTED, TYPED, UPDATING, in_one_shell, with_outputs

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


@pytest.mark.parametrize(
    "path",
    [path for path, text in PAGES.items() if TYPED.search(text) or PRINTED.search(text)],
    ids=lambda path: path.name,
)
def test_shown_output_is_real(beside_examples, capsys, path):
    def printed_by(code):
        exec(code, {})
        return capsys.readouterr().out

    shown = PAGES[path]
    real = with_outputs(shown, TYPED, in_one_shell(typed for typed, _ in TYPED.findall(shown)))
    real = with_outputs(real, PRINTED, [printed_by(code) for code, _ in PRINTED.findall(real)])
    if UPDATING:
        path.write_text(real, encoding="utf-8")
    assert path.read_text(encoding="utf-8") == real


def test_the_picture_is_of_real_output():
    def pieces(svg):
        """The text and its places. The rest of the markup varies with rich's version."""
        texts = ElementTree.fromstring(svg).findall(".//{*}text")
        return [(text.text, text.get("x"), text.get("y")) for text in texts]

    real = make_picture.as_svg()
    if UPDATING:
        make_picture.PICTURE.write_text(real, encoding="utf-8")
    shown = make_picture.PICTURE.read_text(encoding="utf-8")
    assert pieces(shown) == pieces(real) != []
    assert make_picture.COMMAND in PAGES[ROOT / "README.md"]


def test_the_picture_loads_nothing():
    svg = make_picture.PICTURE.read_text(encoding="utf-8")
    assert re.findall(r"url\((?!#)|href|@import|<script", svg) == []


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
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
        return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]

    links = [
        (path.parent / (target or path.name), anchor)
        for path, text in PAGES.items()
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text)
    ]
    assert links and [path for path, _ in links if not path.exists()] == []
    assert [
        (path, anchor) for path, anchor in links if anchor and anchor not in anchors(path)
    ] == []
