"""The same questions twice are not twice as many examples."""

import numpy as np
import pandas as pd
import pytest

import evalaudit
from tests.helpers import asked, estimates

QUESTIONS = [f"what is {k} and {k}, {'all told, ' * 25}?" for k in range(20)]
CORRECT = np.r_[np.arange(20) < 10, np.arange(20) < 15]
PROVIDERS = np.repeat(["a", "b"], 20)


@pytest.mark.parametrize("text", ["question", "prompt", "user_input"])
@pytest.mark.parametrize("index", [False, True])
def test_the_column_that_parts_the_repeats_is_offered_first(write, text, index):
    table = pd.DataFrame({"provider": PROVIDERS, text: QUESTIONS * 2, "correct": CORRECT})
    path = write("a.csv", table.to_csv(index=index).encode())
    offers = asked(evalaudit.summarize, path)
    assert offers == [{"model": "provider"}, {"id": [text], "repeats": True}, {"ignore": [text]}]
    assert estimates(evalaudit.summarize(path, **offers[0])) == [0.5, 0.75]
    assert estimates(evalaudit.summarize(path, where="provider=b")) == [0.75]


@pytest.mark.parametrize("ids", [range(40), [*range(20)] * 2])
def test_it_is_offered_first_beside_ids_too(ids):
    table = pd.DataFrame(
        {"id": ids, "provider": PROVIDERS, "question": QUESTIONS * 2, "correct": CORRECT}
    )
    table["question"] = table["question"].str[:30]
    first = asked(evalaudit.summarize, table)[0]
    assert estimates(evalaudit.summarize(table, **first)) == [0.5, 0.75]


def test_repeats_that_no_column_parts_are_offered_as_draws():
    table = pd.DataFrame({"question": QUESTIONS * 2, "correct": CORRECT})
    first = asked(evalaudit.summarize, table)[0]
    assert evalaudit.summarize(table, **first).models[0].n == 20


@pytest.mark.parametrize(
    "columns",
    [
        {"question": [f"what is {k % 38} and one" for k in range(40)]},
        {"question": QUESTIONS * 2, "image": np.repeat(["a.jpg", "b.jpg"], 20)},
        {"question": QUESTIONS * 2, "label": PROVIDERS},
        {"prompt": QUESTIONS[:5] * 8, "input": [f"case {k}" for k in range(40)]},
        {"premise": QUESTIONS * 2, "hypothesis": [f"claim {k}" for k in range(40)]},
        {"source": ["web", "news"] * 20},
    ],
)
def test_examples_that_only_share_some_text_are_not_asked_about(columns):
    assert evalaudit.summarize(pd.DataFrame({**columns, "correct": CORRECT})).models[0].n == 40
