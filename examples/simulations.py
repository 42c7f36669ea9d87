"""Made-up results for the jobs in docs/jobs.md. No model or person produced any of them."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

import evalaudit

# For each topic: the wording of a question and of its answer, and the sum that solves it.
TOPICS = {
    "billing": ("What do {} seats cost at ${} each?", "${}", lambda a, b: a * b),
    "delivery": (
        "I ordered {} days ago and it takes {}. How long now?",
        "{} days",
        lambda a, b: b - a,
    ),
    "refunds": (
        "What is my refund on {} items at ${} with a $5 fee?",
        "${}",
        lambda a, b: a * b - 5,
    ),
    "storage": ("I use {} GB of {} GB. How much is free?", "{} GB", lambda a, b: b - a),
}


def questions(generator: np.random.Generator, each: int) -> pd.DataFrame:
    """Different questions to a support assistant, each with a right and a wrong answer."""
    rows = []
    for topic, (question, answer, solve) in TOPICS.items():
        for pair in generator.choice(18 * 30, each, replace=False):
            a, b = 2 + pair % 18, 30 + pair // 18
            right, wrong = (answer.format(solve(a, b) + slip) for slip in (0, 5))
            rows.append((topic, question.format(a, b), right, wrong))
    table = pd.DataFrame(rows, columns=["topic", "question", "right", "wrong"])
    table = table.sample(frac=1, random_state=generator, ignore_index=True)
    return table.assign(id=[f"q{number:03}" for number in table.index])


def prompts() -> dict[str, pd.DataFrame]:
    """v2 is better than v1 except on refunds, where it is much worse. v3 repairs that."""
    generator = np.random.default_rng(1)
    asked = questions(generator, 100)
    difficulty = generator.logistic(size=len(asked))
    skills = {"v1": 1.2, "v2": np.where(asked["topic"] == "refunds", 0.2, 3), "v3": 2.6}
    tables = {}
    for name, skill in skills.items():
        passed = generator.normal(skill, 0.9, len(asked)) > difficulty
        tables[f"prompt_{name}"] = asked[["id", "topic", "question"]].assign(
            output=asked["right"].where(passed, asked["wrong"]), passed=passed * 1
        )
    return tables


def judged() -> dict[str, pd.DataFrame]:
    """The chatty model is right less often than the terse one, but the judge is kind to it."""
    generator = np.random.default_rng(2)
    asked = questions(generator, 150)
    difficulty = generator.random(len(asked))
    # The wording, the share of right answers, and the share of wrong ones that the judge passes.
    styles = {"terse": ("{}", 0.78, 0.1), "chatty": ("Happy to help! It is {}.", 0.62, 0.7)}
    tables = {}
    for name, (wording, skill, kindness) in styles.items():
        is_right = generator.normal(skill, 0.08, len(asked)) > difficulty
        passed = generator.random(len(asked)) < np.where(is_right, 0.97, kindness)
        tables[name] = asked[["id", "question"]].assign(
            reference=asked["right"],
            answer=asked["right"].where(is_right, asked["wrong"]).map(wording.format),
            passed=passed * 1,
        )
    return tables


def label_as_people_would(folder: Path) -> None:
    """Draws the sheet for the judged files, and fills in its `human` column with the truth."""
    path = folder / "labels.csv"
    path.unlink(missing_ok=True)
    evalaudit.to_label([folder / "terse.csv", folder / "chatty.csv"], n=100, output=path)
    sheet = pd.read_csv(path, dtype=str)
    stated = sheet["answer"].str.removeprefix("Happy to help! It is ").str.removesuffix(".")
    sheet.assign(human=(stated == sheet["reference"]) * 1).to_csv(path, index=False)


def leaderboard() -> pd.DataFrame:
    """Five models on three benchmarks. The best two are equally good."""
    generator = np.random.default_rng(4)
    benchmark = np.repeat(["code", "math", "reading"], [150, 200, 250])
    difficulty = generator.normal(np.repeat([0.8, 0.4, -0.5], [150, 200, 250]), 2)
    examples = pd.DataFrame({"benchmark": benchmark, "id": range(len(benchmark))})
    skills = {"ash": 1.1, "birch": 2.0, "cedar": 0.1, "elm": 2.0, "fir": 1.2}
    return pd.concat(
        examples.assign(
            model=name, correct=(generator.random(len(examples)) < expit(skill - difficulty)) * 1
        )
        for name, skill in skills.items()
    )


def scans() -> dict[str, pd.DataFrame]:
    """Two models' chances of disease, on one to three scans of each of 400 patients."""
    generator = np.random.default_rng(5)
    patient = np.repeat(np.arange(400), generator.integers(1, 4, 400))
    label = (generator.random(400) < 0.3)[patient] * 1
    appearance = generator.normal(size=400)[patient]
    table = pd.DataFrame({"id": range(len(patient)), "patient": [f"p{p:03}" for p in patient]})
    table["label"] = label
    tables = {}
    for name, separation in (("clinical", 1.3), ("imaging", 1.7)):
        signal = separation * label + 0.8 * appearance + generator.normal(0, 0.6, len(patient))
        log_odds = separation * (signal - separation / 2) + np.log(0.3 / 0.7)
        tables[name] = table.assign(probability=expit(log_odds).round(3))
    return tables


def demand() -> pd.DataFrame:
    """A year of daily orders, and two equally good forecasts whose errors last for days."""
    generator = np.random.default_rng(6)
    days = pd.date_range("2025-01-01", periods=365)
    actual = generator.normal(500 + 80 * (days.day_of_week >= 5), 30).round(1)
    table = pd.DataFrame({"date": days, "actual": actual})
    for name in ("arima", "boosted"):
        errors = lfilter([1], [1, -0.85], generator.normal(0, 15, len(days)))
        table[f"{name}_pred"] = (actual + errors).round(1)
    return table


def write_all(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    single = {"leaderboard": leaderboard(), "demand": demand()}
    for name, table in (prompts() | judged() | scans() | single).items():
        table.to_csv(folder / f"{name}.csv", index=False)
    label_as_people_would(folder)
