import numpy as np
import pytest
from pytest import approx
from scipy.stats import binom
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import evalaudit
from evalaudit import InputError
from evalaudit.stats.proportions import unpaired_proportions
from tests.helpers import EXAMPLES, codes, span


@pytest.mark.parametrize("counts", [(91, 100, 89, 100), (0, 12, 9, 30), (1200, 1200, 1100, 1319)])
def test_counts_agree_with_statsmodels(counts):
    result = evalaudit.compare("{:,}/{:,}".format(*counts[:2]), "{}/{}".format(*counts[2:]))
    (pair,) = result.comparisons
    assert span(result.models[0]) == approx(proportion_confint(*counts[:2], method="wilson"))
    assert span(pair) == approx(
        confint_proportions_2indep(*counts[2:], *counts[:2], method="newcomb")
    )
    assert [model.n for model in result.models] == [counts[1], counts[3]]
    assert "unpaired" in pair.method and codes(result) == {"no-example-data"}


@pytest.mark.parametrize(
    ("n", "before", "after"), [(20, 0.5, 0.7), (60, 0.9, 0.97), (60, 0.8, 0.8)]
)
def test_the_unpaired_interval_covers(n, before, after):
    ends = np.array(
        [
            [unpaired_proportions((b, n), (a, n)).interval(1.96) for b in range(n + 1)]
            for a in range(n + 1)
        ]
    )
    chance = np.outer(*(binom.pmf(range(n + 1), n, rate) for rate in (before, after)))
    truth = after - before
    assert chance[(ends[..., 0] <= truth) & (truth <= ends[..., 1])].sum() >= 0.94
    assert chance[ends[..., 0] > truth].sum() <= 0.035


def test_counts_take_names_gates_and_a_direction():
    result = evalaudit.compare("old=700/1000", "new=800/1000", "same=700/1000", gate="better")
    assert [pair.verdict for pair in result.comparisons] == ["better", "inconclusive"]
    assert result.exit_status == 4
    assert evalaudit.compare("70/100", "70/100").comparisons[0].p_value == 1
    assert evalaudit.summarize("95/100", gate_at="85%").exit_status == 0
    fewer = evalaudit.compare("80/100", "40/100", lower_is_better=True)
    assert fewer.comparisons[0].verdict == "better"


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (["101/100", "9/10"], {}, "right ones first"),
        (["0/0", "9/10"], {}, "at least 1"),
        (["91.5/100", "9/10"], {}, "two whole numbers"),
        (["9,1/100", "9/10"], {}, "two whole numbers"),
        (["9/10", EXAMPLES / "svm.csv"], {}, "cannot be mixed"),
        (["9/10", "8/10"], {"cluster": "speaker"}, "with counts"),
        (["9/10", "8/10"], {"metric": "f1"}, "give an accuracy"),
        (["9/10"], {}, "needs two models"),
    ],
)
def test_bad_counts_are_refused(inputs, options, message):
    with pytest.raises(InputError, match=message):
        evalaudit.compare(*inputs, **options)


def test_a_file_with_such_a_name_is_still_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "2026").mkdir()
    (tmp_path / "2026/12").write_text("id,correct\na,1\nb,0\n")
    assert evalaudit.summarize("2026/12").models[0].n == 2
