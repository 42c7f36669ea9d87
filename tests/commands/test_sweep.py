import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import studentized_range
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier
from statsmodels.stats.multitest import multipletests

import evalaudit
from evalaudit import InputError
from tests.calibration import sweeps
from tests.helpers import codes, frame


def sweep(rates, n=500, **design):
    table = sweeps.predictions(
        sweeps.Scenario("", rates, n, **design), np.random.default_rng(0)
    ).to_pandas()
    return table.assign(id="x" + (table["id"] * 3).astype(str))


def test_equal_configurations():
    result = evalaudit.sweep_correct(sweep((0.8,) * 40))
    assert result.winner.estimate > 0.83 and result.winner.corrected == approx(0.8, abs=0.025)
    assert len(result.tied_with_best) > 30
    assert result.multiplicity["significant_before"] > result.multiplicity["significant_after"] == 0
    curve = [point["estimate"] for point in result.expected_best]
    assert curve[0] == approx(np.mean([m.estimate for m in result.models])) and curve == sorted(
        curve
    )


def test_a_clear_winner_stands_alone_and_keeps_its_score():
    result = evalaudit.sweep_correct(sweep((0.6,) * 20 + (0.9,)))
    assert (result.tied_with_best, result.winner.corrected) == (
        ["20"],
        approx(result.winner.estimate, abs=1e-3),
    )
    assert result.multiplicity["false_win_chance"] == approx(0.64, abs=0.005)


def graded_sweep(seed):
    """Scores that trail off from the best, with a close but worse twin of each configuration."""
    rng = np.random.default_rng(seed)
    own = rng.normal(size=(5, 60)) * rng.uniform(0.5, 1.5, (5, 1)) + rng.uniform(0, 0.9, (5, 1))
    scores = np.vstack([own, own + rng.normal(-0.05, 0.1, own.shape)])
    return {f"c{number}": frame(score=row) for number, row in enumerate(scores)}


@pytest.mark.parametrize("baseline", [None, "c0", "winner"])
@pytest.mark.parametrize("correction", ["max-t", "bonferroni", "holm", "bh"])
def test_may_be_best_just_when_inconclusive_against_the_winner(correction, baseline):
    seen = set()
    for seed in range(8):
        tables = graded_sweep(seed)
        winner = max(tables, key=lambda name: tables[name]["score"].mean())
        options = {"baseline": winner if baseline == "winner" else baseline}
        result = evalaudit.sweep_correct(
            tables, higher_is_better=True, correction=correction, **options
        )
        assert result.tied_with_best[0] == winner
        for pair in result.comparisons:
            if winner in (names := {pair.baseline, pair.candidate}):
                is_tied = names <= set(result.tied_with_best)
                assert is_tied == (pair.verdict == "inconclusive")
                seen.add(is_tied)
    assert seen == {True, False}


def test_a_baseline_changes_no_other_configurations_standing():
    for seed in range(4):
        free, named = (
            evalaudit.sweep_correct(graded_sweep(seed), higher_is_better=True, baseline=baseline)
            for baseline in (None, "c9")
        )
        assert free.winner == named.winner and free.winner.name != "c9"
        assert set(free.tied_with_best) ^ set(named.tied_with_best) <= {"c9"}


@pytest.mark.parametrize("lead", [0, 1])
def test_the_family_is_tukeys_among_equals_and_dunnetts_behind_a_clear_winner(lead):
    # Uncorrelated scores of equal spread, whose means differ only by the lead.
    noise = np.random.default_rng(0).normal(size=(1024, 8))
    scores = (
        32 * np.linalg.qr(noise - noise.mean(axis=0))[0].T + lead * (np.arange(8) == 0)[:, None]
    )
    tables = {f"c{number}": frame(score=row * np.pi) for number, row in enumerate(scores)}
    pair = evalaudit.sweep_correct(tables, higher_is_better=True).comparisons[0]
    # Dunnett's two-sided 5% point for 7 comparisons is 2.61.
    expected = 2.61 if lead else studentized_range.ppf(0.95, 8, np.inf) / np.sqrt(2)
    assert (pair.high - pair.low) / 2 / pair.se == approx(expected, abs=0.06)


def test_lower_is_better_mirrors():
    table = sweep((0.8, 0.81, 0.7, 0.79))
    up, down = (
        evalaudit.sweep_correct(table),
        evalaudit.sweep_correct(table.assign(error=~table["correct"]), score="error"),
    )
    assert down.tied_with_best == up.tied_with_best
    assert 1 - np.array(down.winner[1:5]) == approx(
        np.array(up.winner[1:5])[[0, 1, 3, 2]], abs=1e-3
    )


def test_a_folder_a_long_file_and_any_order_agree(write):
    table = sweep((0.8, 0.81, 0.7, 0.79))
    for name, own in table.groupby("config"):
        write(f"runs/{name}.csv", own.drop(columns="config"))
    expected = evalaudit.sweep_correct(table).winner
    for source in ("runs", table.sample(frac=1, random_state=0)):
        assert evalaudit.sweep_correct(source).winner[1:5] == approx(expected[1:5], abs=1e-9)


@pytest.mark.parametrize("correction", ["holm", "bonferroni", "bh", "by"])
def test_corrections_against_a_baseline(correction):
    pairs = evalaudit.sweep_correct(
        sweep((0.75, 0.8, 0.82, 0.76, 0.85)), baseline="0", correction=correction
    ).comparisons
    method = f"fdr_{correction}" if len(correction) == 2 else correction
    rejected, adjusted, *_ = multipletests([pair.p_unadjusted for pair in pairs], method=method)
    assert [pair.p_value for pair in pairs] == approx(adjusted)
    assert [pair.verdict == "better" for pair in pairs] == rejected.tolist()


def test_seeds_are_averaged_not_maximised():
    table = pd.DataFrame(
        {
            "config": list("aaabbb"),
            "seed": [1, 2, 3] * 2,
            "accuracy": [0.7, 0.95, 0.72, 0.84, 0.85, 0.86],
        }
    )
    winner = evalaudit.sweep_correct(table).winner
    assert (winner.name, winner.estimate) == ("b", approx(0.85))


def test_an_undefined_configuration_cannot_win():
    label = np.arange(200) % 2
    tables = {
        "silent": frame(label=label, prediction=0),
        "a": frame(label=label, prediction=1),
        "b": frame(label=label, prediction=label),
    }
    result = evalaudit.sweep_correct(tables, metric="precision")
    assert (result.tied_with_best, "undefined-metric" in codes(result)) == (["b"], True)


def test_holdout():
    table = sweep((0.6, 0.9))
    fresh = frame(correct=[1] * 70 + [0] * 30)
    result = evalaudit.sweep_correct(table, holdout=fresh)
    assert result.holdout["estimate"] == 0.7 and "70.0%" in result.summary[0]
    result = evalaudit.sweep_correct(
        table, holdout=pd.concat([fresh, frame(id=["x0", "x3"], correct=[1, 1])])
    )
    assert (
        result.holdout["shared"],
        result.holdout["estimate"],
        "holdout-overlap" in codes(result),
    ) == (2, 0.7, True)
    with pytest.raises(InputError, match="not the winner"):
        evalaudit.sweep_correct(table, holdout=fresh.assign(config=0))


def test_a_list_of_p_values(write):
    result = evalaudit.sweep_correct(write("p.csv", "name,p_value / a,0.001 / b,nan / c,0.03"))
    assert [(pair.candidate, pair.p_value) for pair in result.comparisons] == [
        ("a", approx(0.003)),
        ("b", None),
        ("c", approx(0.06)),
    ]
    with pytest.raises(InputError, match="not a p-value"):
        evalaudit.sweep_correct(write("q.csv", "p / 0.2 / 1.5"))


def test_optuna_trials(write):
    path = write(
        "trials.csv",
        "number,value,params_depth,state / 0,0.81,3,COMPLETE / 1,0.99,9,PRUNED / "
        "2,0.85,5,COMPLETE / 3,,4,FAIL",
    )
    with pytest.raises(InputError, match="higher_is_better=True"):
        evalaudit.sweep_correct(path)
    result = evalaudit.sweep_correct(path, higher_is_better=True, n=400)
    assert result.winner[:3] == ("trial 2", 0.85, None)
    assert result.winner.largest_inflation == approx(np.sqrt(0.81 * 0.19 / 400 * 2 * np.log(2)))
    assert codes(result) == {"adaptive-search", "no-example-data", "missing-data"}


def test_cv_results(write):
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), {"max_depth": [1, 2, 3]}).fit(
        *load_iris(return_X_y=True)
    )
    for source in (
        pd.DataFrame(search.cv_results_),
        write("cv.csv", pd.DataFrame(search.cv_results_)),
    ):
        winner = evalaudit.sweep_correct(source).winner
        assert ("max_depth" in winner.name, winner.estimate) == (True, approx(search.best_score_))
