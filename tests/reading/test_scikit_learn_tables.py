"""Our winner and our mean equal scikit-learn's own."""

import json

import pandas as pd
import pytest
from pytest import approx
from sklearn.datasets import load_diabetes
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, cross_validate

import evalaudit
from evalaudit import InputError
from tests.helpers import codes

DATA, GRID = load_diabetes(return_X_y=True), {"alpha": [0.01, 0.1, 1, 10, 100, 1000]}
RMSE = {"rmse": "neg_root_mean_squared_error"}


@pytest.fixture(scope="module")
def search():
    return GridSearchCV(Ridge(), GRID, scoring=RMSE, refit="rmse").fit(*DATA)


def folds(alpha=1.0, **options):
    return pd.DataFrame(cross_validate(Ridge(alpha), *DATA, **options))


def test_a_negated_loss_is_better_higher(search, write):
    table = pd.DataFrame(search.cv_results_)
    for source in (table, write("a.csv", table), table[["params", "mean_test_rmse"]]):
        assert evalaudit.sweep_correct(source).winner.estimate == approx(search.best_score_)


def test_a_positive_loss_is_asked_about_unless_the_ranks_settle_it(search):
    table = pd.DataFrame(search.cv_results_)
    table["mean_test_rmse"] *= -1
    assert evalaudit.sweep_correct(table).winner.estimate == approx(-search.best_score_)
    table["rank_test_rmse"] = table["mean_test_rmse"].rank(ascending=False)
    for source in (table, table.drop(columns="rank_test_rmse")):
        with pytest.raises(InputError, match=r"(?s)lower_is_better=True.*higher_is_better=True"):
            evalaudit.sweep_correct(source)
    winner = evalaudit.sweep_correct(table, lower_is_better=True).winner
    assert winner.estimate == approx(-search.best_score_)


def test_a_score_that_contradicts_its_ranks_is_asked_about(search):
    table = pd.DataFrame(search.cv_results_).rename(columns=lambda n: n.replace("rmse", "score"))
    table["mean_test_score"] *= -1
    with pytest.raises(InputError, match="lower_is_better=True"):
        evalaudit.sweep_correct(table)


def test_a_halving_search_is_won_in_its_last_round(write):
    search = HalvingGridSearchCV(Ridge(), GRID, factor=2, random_state=0).fit(*DATA)
    table = pd.DataFrame(search.cv_results_)
    table.loc[5, "mean_test_score"] = 0.99  # luck, on the first round's few examples
    result = evalaudit.sweep_correct(write("a.csv", table))
    assert (result.winner.name, result.winner.estimate) == (
        str(search.best_params_),
        approx(search.best_score_),
    )
    (skipped,) = (warning for warning in result.warnings if warning.code == "rows-skipped")
    assert skipped.numbers == {"rows": sum(search.n_candidates_[:-1])}
    assert "out of 6" in result.summary[0]


def test_cross_validate_is_a_table_of_folds(write):
    table = folds()
    (expected,) = evalaudit.summarize(
        pd.DataFrame({"fold": range(5), "score": table.test_score})
    ).models
    as_json = write("a.json", json.dumps(table.to_dict("list")))
    for source in (table, write("a.csv", table), write("b.csv", table.to_csv()), as_json):
        result = evalaudit.summarize(source)
        (model,) = result.models
        assert (model.estimate, model.se) == approx((table.test_score.mean(), expected.se))
        assert "cross-validation" in codes(result)


def test_folds_of_a_negated_loss_are_better_higher():
    result = evalaudit.compare(folds(1000, scoring=RMSE), folds(0.1, scoring=RMSE))
    assert result.comparisons[0].verdict == "better"


def test_stacked_folds_are_not_one_model_s():
    both = pd.concat([folds(alpha).assign(alpha=alpha) for alpha in (0.1, 10)])
    with pytest.raises(InputError, match="model='alpha'"):
        evalaudit.summarize(both)
    expected = [(5, approx(folds(alpha).test_score.mean())) for alpha in (0.1, 10)]
    for result in (
        evalaudit.compare(both, model="alpha"),
        evalaudit.compare(both.rename(columns={"alpha": "model"})),
    ):
        assert [(model.n, model.estimate) for model in result.models] == expected


def test_a_folder_of_folds_is_not_one_model(write):
    write("cv/a.csv", folds(0.1))
    write("cv/b.csv", folds(10))
    with pytest.raises(InputError, match="one by one"):
        evalaudit.summarize("cv")
    assert evalaudit.sweep_correct("cv").winner.name == "a"


def test_an_index_that_starts_again_is_asked_about(write):
    with pytest.raises(InputError, match="index starts again"):
        evalaudit.summarize(write("a.csv", pd.concat([folds(0.1), folds(10)]).to_csv()))
