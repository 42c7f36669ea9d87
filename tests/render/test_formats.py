import subprocess
import sys

import pytest

from evalaudit import InputError
from evalaudit.render.formats import FORMAT_OF_SUFFIX, FORMATS, Format, as_text
from tests.helpers import ROOT
from tests.render.test_outputs import CALLS

STARTS = {".json": b"{", ".md": b"**", ".csv": b"kind,", ".svg": b"<?xml", ".png": b"\x89PNG"}


@pytest.mark.parametrize("suffix", STARTS)
def test_a_suffix_finds_its_renderer(suffix):
    assert FORMAT_OF_SUFFIX[suffix].as_bytes(CALLS["folds"]()).startswith(STARTS[suffix])


def test_a_new_output_is_a_function_and_a_line(tmp_path, monkeypatch):
    (tmp_path / "shout.py").write_text("def as_shout(result): return result.command.upper()")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(FORMATS, "shout", Format(".shout", "shout:as_shout"))
    assert as_text(CALLS["folds"](), "shout") == "COMPARE"


def test_only_plots_need_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = CALLS["folds"]()
    assert FORMATS["json"].as_bytes(result)
    with pytest.raises(InputError, match=r"A \.png file needs the 'plot' extra"):
        FORMATS["png"].as_bytes(result)


def test_the_registry_loads_no_renderer_that_is_slow_to_import():
    code = "import sys, evalaudit.render.formats; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"matplotlib", "rich", "evalaudit.render.layout"} & set(loaded)
