import os
import subprocess
import sys

import pytest
from hypothesis import settings

from tests.helpers import ROOT

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in the working folder. In text, ` / ` separates lines."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if hasattr(content, "to_csv"):
            content.to_csv(path, index=False)
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_text(content.replace(" / ", "\n") + "\n", encoding="utf-8")
        return name

    return write


@pytest.fixture
def cli():
    """Runs the real command line, 80 columns wide."""

    def run(*arguments, env=(), **more):
        inherited = {
            k: v for k, v in os.environ.items() if "COLOR" not in k and k != "GITHUB_ACTIONS"
        }
        settings = (
            inherited | {"COLUMNS": "80", "PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"} | dict(env)
        )
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | more
        command = [sys.executable, "-m", "evalaudit", *map(str, arguments)]
        return subprocess.run(command, env=settings, encoding="utf-8", timeout=120, **streams)

    return run
