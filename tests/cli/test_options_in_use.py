"""Each option in a command's help does something: some input gives another result with it."""

import json
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pytest

import evalaudit
from evalaudit import InputError
from evalaudit.settings import OPTIONS
from evalaudit.settings.base import EVERY_COMMAND

N, MODELS = 120, 3
RANDOM = np.random.default_rng(0)
EXAMPLE = np.tile(np.arange(N), MODELS)
LABEL = (RANDOM.random(N) < 0.5).astype(int)[EXAMPLE]
CHANCE = np.clip(0.3 + 0.4 * LABEL + RANDOM.normal(0, 0.2, N * MODELS), 0.01, 0.99).round(3)
GUESS = (CHANCE > 0.5).astype(int)
RIGHT = (GUESS == LABEL).astype(int)
GROUP = np.array([f"g{k * k % 7}" for k in EXAMPLE])
WORDS = np.array(["no", "yes"])
ROWS = pd.DataFrame(
    {
        "model": np.repeat(["a", "b", "c"], N),
        "id": [f"q{k}" for k in EXAMPLE],
        "speaker": [f"s{k % 30}" for k in EXAMPLE],
        "question": [f"Which is number {k} of them?" for k in EXAMPLE],
        "response": [f"It is this {k}." for k in range(N * MODELS)],
    }
)
GRADED = ROWS.assign(correct=RIGHT)
CLASSES = ROWS.assign(label=LABEL, prediction=GUESS)
CHANCES = ROWS.assign(label=LABEL, probability=CHANCE)
SCORED = ROWS.assign(score=CHANCE)
ONE = CLASSES[:N].drop(columns="model")
TWICE = pd.concat([GRADED.assign(x=1), GRADED.assign(x=2, correct=RIGHT[::-1])])
SENTENCES = ROWS.drop(columns="response").assign(
    label="it is a cat, or a dog.",
    prediction=np.where(RIGHT, "it is a cat, or a dog", "it is a cow"),
)
# Many models in small steps, so that some pair lies close to the line between ranks.
STAIRS = pd.DataFrame(
    [
        {"model": f"m{step}", "id": f"q{k}", "score": step / 20 + RANDOM.normal()}
        for step in range(30)
        for k in range(N)
    ]
)


class Trial(NamedTuple):
    """A value of an option, and a file and other options with which it should matter."""

    value: Any
    table: Any = GRADED
    others: dict[str, Any] = {}  # noqa: RUF012


TRIALS = {
    "gate": [Trial("better")],
    "gate_at": [Trial("50%")],
    "margin": [Trial("30%")],
    "relative_margin": [Trial("50%")],
    "allow_inconclusive": [
        Trial(True, others={"gate": "better"}),
        Trial(True, others={"gate_at": "84%"}),
    ],
    "baseline": [
        Trial("b"),
        Trial("b", GRADED.assign(correct=np.sort(RIGHT)), {"margin": "9%"}),
        Trial("b", CHANCES, {"metric": "auc"}),
    ],
    "delta": [Trial("10%")],
    "n": [
        Trial(50),
        Trial(
            50,
            pd.DataFrame(
                {
                    "number": range(4),
                    "value": [0.7, 0.8, 0.9, 0.6],
                    "state": "COMPLETE",
                    "params_depth": range(4),
                }
            ),
            {"higher_is_better": True},
        ),
    ],
    "power": [Trial("90%")],
    "half_width": [Trial("1%")],
    "accuracy": [Trial("90%", None)],
    "disagreement": [Trial("10%", None)],
    "sd": [Trial(2, None)],
    "cluster_size": [Trial(10, None, {"icc": 0.1})],
    "icc": [Trial(0.1, None, {"cluster_size": 10})],
    "correction": [Trial("holm")],
    "holdout": [Trial(GRADED[:N].drop(columns="model").assign(id=range(N)))],
    "train": [Trial(ONE[:50], ONE)],
    "corpus": [Trial("corpus.txt")],
    "target": [Trial(ONE.drop(columns="label"), ONE)],
    "strict": [Trial(True)],
    "metric": [Trial("f1", CLASSES)],
    "positive": [Trial(0, CLASSES, {"metric": "f1"})],
    "threshold": [Trial(0.7, CHANCES, {"metric": "accuracy"})],
    "probability_of": [Trial(0, CHANCES, {"metric": "auc"})],
    "match": [
        Trial(
            "exact",
            ROWS.assign(label=WORDS[LABEL], prediction=np.where(CHANCE < 0.8, WORDS[GUESS], "Yes")),
        )
    ],
    "range": [Trial("0:100", SCORED)],
    "higher_is_better": [Trial(True, ROWS.assign(x=CHANCE), {"score": "x"})],
    "lower_is_better": [Trial(True, SCORED)],
    "direction": [Trial("score=lower", SCORED)],
    "tokenize": [Trial("char", SENTENCES, {"metric": "wer"})],
    "bins": [Trial(3, CHANCES, {"metric": "ece"})],
    "missing": [Trial("wrong", GRADED.assign(correct=[None, *RIGHT[1:]]))],
    "uneven": [Trial(True, TWICE[:-40], {"sample": "x"})],
    "per_class": [Trial(True, CLASSES)],
    "answers": [Trial(ONE[["id", "label"]], CLASSES.drop(columns="label"))],
    "metadata": [Trial(ONE[["id"]].assign(x=GROUP[:N]), others={"where": "x=g1"})],
    "sheet": [
        Trial(
            "new",
            {
                "new": GRADED.to_dict("records"),
                "old": [{"item": k, "score": k} for k in range(400)],
            },
        )
    ],
    "decimal": [Trial("comma", ROWS.assign(score=[f"1,{k + 101}" for k in range(N * MODELS)]))],
    "id": [
        Trial(
            "x",
            GRADED.drop(columns=["id", "question"])
            .assign(x=EXAMPLE)
            .sample(frac=1, random_state=0),
        )
    ],
    "label": [Trial("x", CLASSES.assign(x=1 - LABEL))],
    "prediction": [Trial("x", CLASSES.assign(x=1 - GUESS))],
    "probability": [Trial("x", CHANCES.assign(x=1 - CHANCE), {"metric": "auc"})],
    "score": [Trial("x", GRADED.assign(x=CHANCE), {"higher_is_better": True})],
    "human": [Trial("x", GRADED.assign(x=np.where(EXAMPLE % 2, RIGHT ^ (EXAMPLE % 7 == 0), None)))],
    "show": [Trial(["speaker", "response"])],
    "model": [
        Trial("x", GRADED.assign(x=GRADED["model"].str.upper()).drop(columns="model")),
        Trial("x", TWICE.drop(columns="model").assign(x=np.repeat(range(6), N))),
    ],
    "cluster": [Trial("x", GRADED.assign(x=EXAMPLE // 10))],
    "no_cluster": [Trial(True)],
    "sample": [Trial("x", TWICE)],
    "repeats": [Trial(True, TWICE.drop(columns="x")), Trial(True, "draws")],
    "run": [Trial("x", TWICE), Trial("x", TWICE.assign(response=range(len(TWICE))))],
    "fold": [
        Trial("x", GRADED.assign(x=EXAMPLE % 5)),
        Trial(
            "x",
            pd.DataFrame(
                {"model": np.repeat([*"ab"], 5), "x": [*range(5)] * 2, "accuracy": CHANCE[:10]}
            ),
        ),
    ],
    "weight": [Trial("x", GRADED.assign(x=1 + EXAMPLE % 5))],
    "by": [
        Trial("x", GRADED.assign(x=GROUP)),
        Trial(
            "x", ONE.assign(x=GROUP[:N]), {"target": ONE.assign(x=GROUP[:N]).drop(columns="label")}
        ),
    ],
    "macro": [Trial("x", GRADED.assign(x=GROUP))],
    "text": [Trial("x", GRADED.assign(x=GROUP))],
    "time": [
        Trial("x", GRADED.assign(x=EXAMPLE, correct=RIGHT * (EXAMPLE > 30)).drop(columns="speaker"))
    ],
    "where": [Trial("speaker!=s1")],
    "ignore": [Trial("speaker"), Trial("question"), Trial("correct", GRADED.assign(score=CHANCE))],
    "confidence": [Trial("80%")],
    "method": [Trial("normal")],
    "resamples": [
        Trial(200),
        Trial(200, others={"method": "bootstrap"}),
        Trial(1000, STAIRS),
        Trial(200, SCORED, {"metric": "median"}),
        Trial(200, CHANCES, {"metric": "ece"}),
    ],
    "seed": [
        Trial(1),
        Trial(1, others={"method": "bootstrap"}),
        Trial(1, STAIRS, {"resamples": 1000}),
        Trial(1, SCORED, {"metric": "median"}),
        Trial(1, CHANCES, {"metric": "ece"}),
    ],
}
# They say where options come from and where results go, and have tests of their own.
ABOUT_FILES = {"config", "output", "flips"}


def findings(command, table, options):
    """Everything but the record of what was asked, or None for an error."""
    function = getattr(evalaudit, command.replace("-", "_"))
    try:
        result = function(*([] if table is None else [table]), **options)
    except InputError:
        return None
    found = result.to_dict() | {"status": result.exit_status}
    return {part: own for part, own in found.items() if part not in ("provenance", "data")}


def matters(write, command, name):
    write("corpus.txt", "Some text.")
    for draw in "12":
        write(f"draws/{draw}.csv", GRADED[:N][["id", "response", "correct"]].assign(response=draw))
    for value, table, others in TRIALS[name]:
        if not all(command in OPTIONS[other].commands for other in others):
            continue
        if isinstance(table, dict):
            table = write("lists.json", json.dumps(table))
        given = findings(command, table, others | {name: value})
        if given is not None and given != findings(command, table, others):
            return True
    return False


@pytest.mark.parametrize("command", EVERY_COMMAND)
def test_each_option_in_the_help_changes_some_result(write, command):
    shown = [name for name, option in OPTIONS.items() if option.is_used_by(command)]
    idle = [n for n in shown if n not in ABOUT_FILES and not matters(write, command, n)]
    assert not idle, ", ".join(idle)


@pytest.mark.parametrize(
    ("command", "name"), [(c, name) for name, option in OPTIONS.items() for c in option.idle_in]
)
def test_an_idle_option_is_accepted_and_changes_nothing(write, command, name):
    assert findings(command, GRADED, {name: TRIALS[name][0].value}) is not None
    assert not matters(write, command, name)
