"""A new format or tool is one module and one line, and costs nothing until it is met."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest

import evalaudit
from evalaudit.io import arrow
from evalaudit.io.formats import registry as formats
from evalaudit.io.log import Log
from evalaudit.io.table import Table, by_number
from evalaudit.io.tools import registry as tools
from evalaudit.io.tools.tool import Tool
from tests.helpers import EXAMPLES, ROOT, TOOLS

MARKS = "1101"


def table_of(name, marks, column="correct"):
    columns = {"id": arrow.strings(list("abcd")), column: arrow.strings(list(marks))}
    return Table(name, columns, len(marks), by_number(name, "mark"))


def log_of(name, marks):
    table = table_of(name, marks, "zork")
    table.log = Log({"id": "id"}, ["zork"])
    return table


def add_module(monkeypatch, package, **contents):
    module = ModuleType(f"evalaudit.io.{package}.toy")
    vars(module).update(contents)
    monkeypatch.setitem(sys.modules, module.__name__, module)


@pytest.mark.parametrize(("opening", "encoding"), [(b"TOY", "ascii"), ("TOY", "utf-16")])
def test_a_new_format_is_found_by_suffix_by_opening_and_in_a_folder(
    write, monkeypatch, opening, encoding
):
    def read(source, _):
        return table_of(source.name, source.head(100).decode()[-4:])

    add_module(monkeypatch, "formats", read=read)
    line = formats.Format("toy:read", {".toy"}, opening)
    monkeypatch.setattr(formats, "FORMATS", [line, *formats.FORMATS])
    by_suffix = write("run/a.toy", MARKS.encode(encoding))
    by_opening = write("b", f"TOY{MARKS}".encode(encoding))
    for path in (by_suffix, by_opening, "run"):
        assert evalaudit.summarize(path).models[0].estimate == 0.75


class Toy(Tool):
    def read_document(self, source, document, selection):
        return log_of(source.name, document["toy"])

    def read_rows(self, rows, selection):
        return log_of(rows.source.name, [record["toy"] for record in rows.records])

    def needed_columns(self, header):
        return header

    def read_table(self, table, selection):
        return log_of(table.name, table.text("toy").to_pylist())

    def read_folder(self, folder, selection):
        return log_of(folder.path, folder.open(folder.files[0]).head(4).decode())


@pytest.fixture
def toy_tool(monkeypatch):
    add_module(monkeypatch, "tools", Toy=Toy)
    monkeypatch.setitem(tools.TOOLS, "toy:Toy", "toy")


@pytest.mark.usefixtures("toy_tool")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps({"toy": MARKS})),
        ("a.json", json.dumps([{"toy": mark} for mark in MARKS])),
        ("a.jsonl", " / ".join(json.dumps({"toy": mark}) for mark in MARKS)),
        ("a.csv", " / ".join(["toy", *MARKS])),
        ("run/metrics/toy", MARKS),
    ],
)
def test_a_new_tool_is_found_in_whatever_it_writes(write, name, content):
    result = evalaudit.summarize(write(name, content).partition("/")[0])
    assert result.models[0].estimate == 0.75
    assert hashlib.sha256(Path(name).read_bytes()).hexdigest() in json.dumps(result.to_dict())


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        (min(EXAMPLES.glob("*.csv")), set()),
        (TOOLS / "promptfoo/repeats.json", {"json_files", "promptfoo"}),
        (TOOLS / "inspect/epochs.eval", {"archives", "inspect_logs"}),
    ],
)
def test_only_the_readers_that_a_file_needs_are_imported(path, wanted):
    code = "import sys, evalaudit; evalaudit.summarize(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, path], cwd=ROOT, text=True)
    names = {name.rpartition(".")[2] for name in loaded.split() if name.startswith("evalaudit.io")}
    readers = {"json_files", "archives", "workbook", "inspect_logs", "lm_eval", "promptfoo"}
    assert names & readers == wanted
