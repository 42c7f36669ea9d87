"""Data goes one way, so a package imports only from those before it."""

import ast
import re

import pytest

from tests.helpers import ROOT

BASICS = {"arrays", "cautions", "errors", "limits", "ordering", "progress"}
CORE = {"settings", "stats", "metrics", "dataset"}
MAY_IMPORT = {
    "settings": set(),
    "stats": set(),
    "results": set(),
    "io": {"settings"},
    "metrics": {"settings", "stats"},
    "dataset": CORE,
    "reading": CORE | {"io"},
    "inference": CORE | {"results"},
    "render": {"results"},
    "commands": CORE | {"call", "reading", "inference", "results"},
}
PACKAGE = ROOT / "evalaudit"


def files(layer):
    return sorted(PACKAGE.glob(f"{layer}/**/*.py")) or [PACKAGE / f"{layer}.py"]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{name.name}" for name in node.names)
        elif isinstance(node, ast.Import):
            yield from (name.name for name in node.names)


@pytest.mark.parametrize("layer", [*MAY_IMPORT, *sorted(BASICS)])
def test_imports_go_one_way(layer):
    allowed = {layer} | BASICS | MAY_IMPORT.get(layer, set())
    wrong = [
        f"{path.name}: {name}"
        for path in files(layer)
        for name in imported(path)
        if name.startswith("evalaudit.")
        and name.split(".")[1] not in allowed
        # A result shows itself by calling render, when it is asked to.
        and not (path == PACKAGE / "results/types.py" and name.startswith("evalaudit.render"))
    ]
    assert wrong == []


@pytest.mark.parametrize("layer", ["dataset", "metrics", "stats", "inference", "commands"])
def test_nothing_after_reading_sees_arrow_or_a_file(layer):
    used = {name.split(".")[0] for path in files(layer) for name in imported(path)}
    assert not used & {"pyarrow", "pandas", "pathlib", "os"}


@pytest.mark.parametrize("layer", ["dataset", "metrics", "stats", "inference"])
def test_the_core_spells_no_flag(layer):
    spelled = [p.name for p in files(layer) if re.search(r"--[a-z]", p.read_text(encoding="utf-8"))]
    assert spelled == []
