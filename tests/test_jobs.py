"""Each decision in docs/jobs.md follows from what the job's own commands give.

tests/test_docs.py checks the output that the page shows, and can refresh it. These tests cannot be
refreshed, so a changed verdict or figure fails here until the page's sentences are put right.
"""

import json
import re
import shlex
import shutil

import pandas as pd
import pytest
from scipy.stats import ttest_rel

from examples import simulations
from tests.helpers import EXAMPLES, ROOT
from tests.manual import PRINTED, TYPED

PAGE = (ROOT / "docs/jobs.md").read_text(encoding="utf-8")


class Job:
    def __init__(self, heading, cli):
        self.cli = cli
        self.text = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        self.prose = " ".join(re.sub(r"```.*?```|\n>", " ", self.text, flags=re.S).split())

    def reports(self, *more, statuses):
        """The JSON of each evalaudit command in the job."""
        lines = [typed.replace("\\\n", "") for typed, _ in TYPED.findall(self.text)]
        commands = [shlex.split(line.partition(" | ")[0]) for line in lines]
        runs = [
            self.cli(*words[1:], *more, "--json") for words in commands if words[0] == "evalaudit"
        ]
        assert [run.returncode for run in runs] == statuses
        return [json.loads(run.stdout) for run in runs]

    def says(self, *phrases):
        assert [phrase for phrase in phrases if phrase not in self.prose] == []


@pytest.fixture
def job(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "examples"))
    return lambda heading: Job(heading, cli)


def points(share):
    return f"{100 * abs(share):.1f}"


def by_group(report):
    return {group["value"]: group["comparisons"][0] for group in report["groups"]}


def test_a_prompt_change_in_ci(job):
    job = job("A prompt change in CI")
    blocked, repaired = job.reports(statuses=[3, 0])
    overall, refunds = blocked["comparisons"][0], by_group(blocked)["refunds"]
    assert (overall["verdict"], refunds["verdict"]) == ("better", "worse")
    assert [one["verdict"] for one in by_group(blocked).values()].count("worse") == 1
    assert all(one["estimate"] > 0 for one in by_group(repaired).values())
    job.says(
        f"do not merge.** The new prompt gains {points(overall['estimate'])} points",
        f"loses {points(refunds['estimate'])} points on refunds",
        f"the {refunds['broken']} refund questions that broke",
        f"merge.** This version gains {points(repaired['comparisons'][0]['estimate'])} points",
    )


def test_an_llm_judge(job):
    job = job("An LLM judge")
    judged, _, corrected = job.reports(statuses=[0, 0, 0])
    (before,), (after,) = judged["comparisons"], corrected["comparisons"]
    assert (after["candidate"], before["verdict"], after["verdict"]) == (
        "chatty",
        "better",
        "worse",
    )
    drawn, filled = pd.read_csv("todo.csv"), pd.read_csv("simulated/labels.csv")
    assert drawn.drop(columns="human").equals(filled.drop(columns="human"))
    terse, chatty = (model["judge"]["false_passes"] for model in corrected["models"])
    job.says(
        f"puts `chatty` {points(before['estimate'])} points ahead",
        "Decision: keep `terse`",
        f"`chatty` is {points(after['estimate'])} points worse",
        f"passes {chatty:.0%} of `chatty`'s wrong answers, and only {terse:.0%} of `terse`'s",
    )


def test_a_leaderboard(job):
    job = job("A leaderboard")
    (report,) = job.reports(statuses=[0])
    first, second, *_ = report["models"]
    assert [model["rank_low"] for model in report["models"]] == [1, 1, 3, 3, 5]
    job.says(
        f"call `{first['name']}` and `{second['name']}` joint first",
        f"scored {first['estimate']:.1%} and `{second['name']}` {second['estimate']:.1%}",
    )


def test_a_clinical_model_for_a_paper(job):
    job = job("A clinical model for a paper")
    (report,) = job.reports(statuses=[0])
    auc, sensitivity = report["comparisons"]
    assert auc["candidate"] == "imaging"
    assert auc["verdict"] == sensitivity["verdict"] == "better"
    for metric in ("auc", "sensitivity@90"):
        clinical, imaging = (model for model in report["models"] if model["metric"] == metric)
        assert imaging["low"] < clinical["high"]
    estimate, low, high = (points(sensitivity[key]) for key in ("estimate", "low", "high"))
    job.says(
        f"the {imaging['clusters']} patients",
        "AUC was higher by {estimate:.3f} (95% CI {low:.3f} to {high:.3f})".format(**auc),
        f"higher by {estimate} points (95% CI {low} to {high})",
    )


def test_a_forecast(job):
    job = job("A forecast")
    (report,), (dateless,) = job.reports(statuses=[0]), job.reports("--no-cluster", statuses=[0])
    (change,) = report["comparisons"]
    assert (change["verdict"], dateless["comparisons"][0]["verdict"]) == ("inconclusive", "worse")
    days = pd.read_csv("simulated/demand.csv")
    errors = [(days[f"{name}_pred"] - days["actual"]).abs() for name in ("boosted", "arima")]
    assert ttest_rel(*errors).confidence_interval().low > 0
    job.says(
        "do not choose on this evidence",
        f"off by {change['estimate']:.1f} more orders",
        f"from {change['high']:.1f} worse to {-change['low']:.1f} better",
    )


def test_a_sweep(job):
    job = job("A sweep")
    report, confirmed = job.reports(statuses=[0, 0])
    winner, holdout = report["winner"], confirmed["holdout"]
    assert len(report["tied_with_best"]) == len(report["models"]) == 12
    assert points(holdout["estimate"]) == points(winner["estimate"])
    job.says(
        "keep the winner, but do not report its score",
        f"`{winner['name']}` scored {winner['estimate']:.1%}",
        f"the estimate is {winner['corrected']:.1%}",
        f"interval of {points(holdout['low'])} to {points(holdout['high'])}",
    )


def test_a_notebook(job):
    job, names = job("A notebook"), {}
    exec(PRINTED.search(job.text)[1], names)
    (change,) = names["result"].comparisons
    assert change.verdict == "inconclusive"
    job.says(
        f"`{change.candidate}` is {points(change.estimate)} points ahead",
        f"only {change.fixed + change.broken} of the {change.n} examples",
        f"a split of {change.fixed} to {change.broken}",
        f"about {round(change.examples_needed, -1)} examples",
    )


def test_the_simulated_files_come_from_their_script(tmp_path):
    def contents(folder):
        return {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.csv")}

    simulations.write_all(tmp_path)
    assert contents(tmp_path) == contents(EXAMPLES / "simulated") != {}
