"""The folds of a search, scikit-learn's dictionaries, and Optuna's objectives."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, RepeatedKFold, cross_validate

import evalaudit
from evalaudit import InputError
from tests.helpers import TOOLS, asked, codes

DATA, ALPHAS = load_diabetes(return_X_y=True), [1000, 1, 0.1]


@pytest.fixture(scope="module")
def search():
    return GridSearchCV(Ridge(), {"alpha": ALPHAS}).fit(*DATA)


def test_configurations_compare_as_their_cross_validations_do(search, write):
    apart = {str({"alpha": alpha}): cross_validate(Ridge(alpha), *DATA) for alpha in ALPHAS}
    expected, table = evalaudit.compare(apart), pd.DataFrame(search.cv_results_)
    assert [pair.verdict for pair in expected.comparisons] == ["better", "better"]
    as_json = write("a.json", json.dumps(search.cv_results_, default=lambda cells: cells.tolist()))
    for source in (search.cv_results_, table, write("a.csv", table.to_csv()), as_json):
        result = evalaudit.compare(source)
        assert [model.estimate for model in result.models] == approx(list(table.mean_test_score))
        for pair, other in zip(result.comparisons, expected.comparisons, strict=True):
            assert (pair.estimate, pair.se) == approx((other.estimate, other.se))
        assert result.data["rows"][0]["scored"] == 3


def test_a_sweep_has_an_interval_unless_a_bound_is_asked_for(search):
    result = evalaudit.sweep_correct(search.cv_results_)
    winner = result.winner
    assert (winner.name, winner.estimate) == (str(search.best_params_), approx(search.best_score_))
    assert winner.low < winner.corrected <= winner.estimate
    assert str({"alpha": 1000}) not in result.tied_with_best
    bounded = evalaudit.sweep_correct(search.cv_results_, n=442, range="-1:1")
    assert bounded.winner.low is None


def test_a_configuration_that_failed_is_left_out_with_a_warning(search):
    table = pd.DataFrame(search.cv_results_)
    table.loc[0, ["split1_test_score", "mean_test_score"]] = np.nan
    result = evalaudit.summarize(table)
    assert (len(result.models), "missing-data" in codes(result)) == (2, True)
    assert result.data["rows"][0]["left_out"] == {"configurations that failed on a fold": 1}


def test_repeated_folds_are_not_taken_for_more_folds():
    splits = RepeatedKFold(n_splits=5, n_repeats=3, random_state=0)
    results = GridSearchCV(Ridge(), {"alpha": [1]}, cv=splits).fit(*DATA).cv_results_
    scores = [results[f"split{split}_test_score"][0] for split in range(15)]
    (model,) = evalaudit.summarize(results).models
    assert model.se == approx(np.sqrt(np.var(scores, ddof=1) * (1 / 15 + 1 / 4)))


def test_splits_that_do_not_give_the_mean_are_not_used(search):
    table = pd.DataFrame(search.cv_results_).drop(columns="split4_test_score")
    assert evalaudit.sweep_correct(table).winner.estimate == approx(search.best_score_)
    with pytest.raises(InputError, match="trials are not examples"):
        evalaudit.summarize(table)


def test_the_dictionary_from_cross_validate():
    extras = {"return_estimator": True, "return_indices": True, "return_train_score": True}
    found = cross_validate(Ridge(), *DATA, **extras)
    (model,) = evalaudit.summarize(found).models
    assert (model.n, model.estimate) == (5, approx(found["test_score"].mean()))


def test_an_objective_s_name_gives_its_direction():
    table = pd.read_csv(TOOLS / "optuna/named.csv", index_col=0)
    best = evalaudit.sweep_correct(TOOLS / "optuna/named.csv").winner
    assert best.estimate == approx(table.value_accuracy.max())
    losses = table.rename(columns={"value_accuracy": "value_loss"})
    assert evalaudit.sweep_correct(losses).winner.estimate == table.value_accuracy.min()
    with pytest.raises(InputError, match="trials are not examples"):
        evalaudit.summarize(table)


def test_several_objectives_are_asked_about():
    path = TOOLS / "optuna/two.csv"
    offer = asked(evalaudit.sweep_correct, path)[0]
    winner = evalaudit.sweep_correct(path, **offer).winner
    assert winner.estimate == approx(pd.read_csv(path).values_0.max())
