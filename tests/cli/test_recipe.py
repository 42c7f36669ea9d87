"""The example workflows, run step by step on a local git repository.

Stand-ins play GitHub's parts: its checkout, its store of artifacts, and the `gh` command.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from evalaudit import __version__
from tests.helpers import EXAMPLES, ROOT

EVALUATE = """
import itertools, pathlib, random, sys
SKILL, PRICE = {skill}, {price}
log = pathlib.Path({log!r})
with log.open("a") as runs:
    runs.write("run\\n")
tasks, luck = random.Random(0), random.Random(len(log.read_text()))
with open(sys.argv[2], "w") as output:
    output.write("task_id,passed,cost,latency_ms\\n")
    for task in range(120):
        ease, size = tasks.betavariate(0.6, 0.3), tasks.lognormvariate(0, 0.4)
        cost, latency = (unit * size * luck.lognormvariate(0, 0.1) for unit in (PRICE, 900))
        output.write(f"task-{{task}},{{int(luck.random() < ease * SKILL)}},{{cost}},{{latency}}\\n")
"""
# A wheel's file is named for its project, with underscores in place of hyphens.
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["name"]
WHEEL = f"{PROJECT.replace('-', '_')}-{__version__}-py3-none-any.whl"
GH = """#!/bin/sh
case "$1 $2" in
    "run list") [ ! -d "$ARTIFACTS/baseline" ] || echo 7 ;;
    "run download") [ "$3 $4 $6" = "7 --name --dir" ] && cp -r "$ARTIFACTS/$5" "$7" ;;
    *) exit 1 ;;
esac
"""


class GitHub:
    def __init__(self, root):
        self.root, self.origin, self.jobs = root, root / "origin", 0
        self.log, self.summary = root / "runs.log", root / "summary.md"
        (root / "bin").mkdir()
        for name, script in {"gh": GH, "pip": '#!/bin/sh\n[ -f "$2" ]\n'}.items():
            (root / "bin" / name).write_text(script)
            (root / "bin" / name).chmod(0o755)
        self.origin.mkdir()
        self.git("init", "-b", "main")
        shutil.copy(EXAMPLES / "evalaudit.toml", self.origin)
        (self.origin / ".github").mkdir()
        (self.origin / ".github" / WHEEL).touch()
        self.commit("main")

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        subprocess.run(
            ["git", *identity, *arguments], cwd=self.origin, check=True, capture_output=True
        )

    def commit(self, branch, skill=1, price=0.02):
        self.git("checkout", "-B", branch)
        script = EVALUATE.format(skill=skill, price=price, log=str(self.log))
        (self.origin / "evaluate.py").write_text(script)
        self.git("add", ".")
        self.git("commit", "--allow-empty", "-m", "Change the agent")

    def run(self, workflow, branch):
        """The exit status of the first step that fails, or 0."""
        document = yaml.safe_load((EXAMPLES / workflow).read_text())
        (job,), self.jobs, status = document["jobs"].values(), self.jobs + 1, 0
        self.work, temporary = (self.root / f"{name}{self.jobs}" for name in ("work", "temp"))
        temporary.mkdir()
        folders = [self.root / "bin", Path(sys.executable).parent, os.environ["PATH"]]
        settings = os.environ | {
            "PATH": ":".join(map(str, folders)),
            "ARTIFACTS": str(self.root / "artifacts"),
            "RUNNER_TEMP": str(temporary),
            "GITHUB_BASE_REF": "main",
            "GITHUB_STEP_SUMMARY": str(self.summary),
        }
        for step in job["steps"]:
            if status and step.get("if") != "always()":
                continue
            if "checkout" in step.get("uses", ""):
                self.git("clone", "--branch", branch, ".", str(self.work))
            elif "upload-artifact" in step.get("uses", ""):
                stored = self.root / "artifacts" / step["with"]["name"]
                shutil.copytree(self.work / step["with"]["path"], stored)
            elif "run" in step:
                done = subprocess.run(
                    ["bash", "-e", "-c", step["run"]], cwd=self.work, env=settings
                )
                status = status or done.returncode
        return status


@pytest.mark.parametrize(
    ("change", "failed"),
    [({}, []), ({"skill": 0.6}, ["candidate: passed"]), ({"price": 0.03}, ["candidate: cost"])],
)
def test_a_pull_request_is_gated_against_the_stored_runs(tmp_path, change, failed):
    github = GitHub(tmp_path)
    assert github.run("github-baseline.yml", "main") == 0
    github.commit("change", **change)
    assert github.run("github-workflow.yml", "change") == (3 if failed else 0)
    assert len(github.log.read_text().split()) == 5 + 1
    assert github.summary.read_text().startswith("## Gate failed" if failed else "## Gate passed")
    cases = ElementTree.parse(github.work / "gate.xml").findall("*/testcase")
    assert len(cases) == 3
    assert [case.get("name") for case in cases if case.find("failure") is not None] == failed


def test_without_a_baseline_the_merge_is_blocked(tmp_path):
    github = GitHub(tmp_path)
    assert github.run("github-workflow.yml", "main") == 1
    assert not github.log.exists()


def test_the_gate_needs_nothing_that_a_fork_lacks():
    text = (EXAMPLES / "github-workflow.yml").read_text()
    assert "vars." not in text and "secrets." not in text
    assert set(yaml.safe_load(text)["permissions"].values()) == {"read"}
