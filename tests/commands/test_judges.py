"""Correcting a judge with human labels. Every label here is simulated."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.proportion import proportion_confint

import evalaudit
from evalaudit import InputError
from tests.calibration import judged_battles
from tests.helpers import asked, codes, figures, frame, span


def judged(n=1000, labels=100, rate=0.6, false_pass=0.3, false_fail=0.05, seed=0, **columns):
    """A table whose first rows have labels, and people's grades on every row."""
    rng = np.random.default_rng(seed)
    truth, luck = rng.random(n) < rate, rng.random(n)
    judge = np.where(truth, luck > false_fail, luck < false_pass)
    human = np.where(np.arange(n) < labels, truth, np.nan)
    return frame(score=1 * judge, human=human, **columns), truth


def test_a_pass_rate_is_the_mean_of_the_labels_within_each_grade():
    table, _ = judged()
    (model,), known = evalaudit.summarize(table).models, table.dropna()
    means, shares = known.groupby("score")["human"].mean(), table["score"].value_counts() / 1000
    assert model.estimate == approx((means * shares).sum())
    within = known.groupby("score")["human"].agg(lambda own: own.var() / len(own))
    between = (shares * (means - model.estimate) ** 2).sum() / 1000
    assert model.se**2 == approx((shares**2 * within).sum() + between, rel=0.05)
    judge = model.judge
    assert (judge["estimate"], judge["labelled"]) == (table["score"].mean(), 100)
    assert judge["kappa"] == approx(cohen_kappa_score(known["human"], known["score"]))
    for name, hits in {
        "agreement": known["human"] == known["score"],
        "false_passes": known["score"][known["human"] == 0] == 1,
        "false_fails": known["score"][known["human"] == 1] == 0,
    }.items():
        ends = proportion_confint(hits.sum(), len(hits), method="wilson")
        assert [judge[name + end] for end in ("", "_low", "_high")] == approx([hits.mean(), *ends])
    alone = np.ptp(proportion_confint(known["human"].sum(), 100, method="wilson"))
    assert judge["worth"] == round(100 * (alone / (model.high - model.low)) ** 2)
    assert not judge["adds_nothing"]


@pytest.mark.parametrize("scale", [1, 20])
def test_ratings_follow_the_line_of_peoples_on_the_judges(scale):
    rng = np.random.default_rng(0)
    human = rng.integers(1, 6, 600)
    judge = np.clip(human + rng.integers(0, 2, 600), 1, 5) * scale
    table = frame(score=judge, human=np.where(np.arange(600) < 80, human, np.nan))
    (model,), line = evalaudit.summarize(table).models, stats.linregress(judge[:80], human[:80])
    assert model.estimate == approx(line.intercept + line.slope * judge.mean())
    assert (model.judge["agreement"] is None) == (scale != 1)


def test_with_every_row_labelled_the_judge_changes_nothing():
    tables = [judged(200, 200, seed=seed)[0] for seed in (0, 1)]
    corrected = evalaudit.compare(*tables, human="human")
    plain = evalaudit.compare(*tables, score="human")
    assert span(corrected.comparisons[0]) == span(plain.comparisons[0])
    assert span(corrected.models[0]) == span(plain.models[0])


def test_a_useless_judge_is_called_so_and_costs_little():
    table, _ = judged(labels=20, false_pass=0.6, false_fail=0.4)
    result, alone = evalaudit.summarize(table), evalaudit.summarize(table.dropna(), score="human")
    assert "The judge adds nothing" in " ".join(result.summary)
    assert np.ptp(span(result.models[0])) <= 1.0901 * np.ptp(span(alone.models[0]))


def test_a_judge_that_never_erred_still_leaves_room_for_mistakes():
    (model,) = evalaudit.summarize(judged(5000, 30, false_pass=0, false_fail=0)[0]).models
    assert model.estimate - model.low > 0.08 and model.high - model.estimate > 0.06


def test_each_model_has_its_own_correction():
    old, new = judged(labels=300, false_pass=0.05)[0], judged(labels=300, false_pass=0.7, seed=1)[0]
    assert evalaudit.compare(old, new, ignore="human", gate="better").exit_status == 0
    result = evalaudit.compare({"old": old, "new": new}, gate="better")
    (pair,) = result.comparisons
    assert (result.exit_status, pair.verdict) == (4, "inconclusive")
    assert pair.judge["favour"] == approx(pair.judge["estimate"] - pair.estimate)
    assert pair.judge["favour_low"] < 0.26 < pair.judge["favour_high"]
    assert "The judge favours new against old" in " ".join(result.summary)
    shuffled = {"old": old[::-1], "new": new.sample(frac=1, random_state=0)}
    assert figures(evalaudit.compare(shuffled, gate="better")) == figures(result)


def test_labels_drawn_within_each_grade_are_weighted_back():
    table, truth = judged(4000, 0, rate=0.9, false_pass=0.2)
    rows = table.groupby("score").head(150).index
    table.loc[rows, "human"] = 1.0 * truth[rows]
    result = evalaudit.summarize(table, gate_at="80%")
    (model,) = result.models
    assert model.low < 0.9 < model.high and result.exit_status == 0
    assert model.judge["agreement"] == approx(np.mean(truth == table["score"]), abs=0.02)


@pytest.mark.parametrize("where", ["score == 0", "topic == 'a'"])
def test_labels_that_are_plainly_not_random_let_no_gate_pass(where):
    table, truth = judged(labels=0, rate=0.8, topic=list("abcd") * 250)
    rows = table.query(where).index[:80]
    table.loc[rows, "human"] = 1.0 * truth[rows]
    result = evalaudit.summarize(table, gate_at="1%", allow_inconclusive=True)
    assert result.exit_status == 4 and "labels-not-random" in codes(result)
    assert evalaudit.compare(table, table, gate="no-regression").exit_status == 4


def test_random_labels_raise_no_alarm():
    tables = (judged(400, 60, seed=seed, topic=np.arange(400) % 7)[0] for seed in range(40))
    assert not any("labels-not-random" in codes(evalaudit.summarize(own)) for own in tables)


def test_missing_examples_count_as_failures_and_not_as_the_judges():
    table, _ = judged(false_fail=0.3)
    gappy = table.assign(score=table["score"].where(table.index < 800))
    wrong, dropped = (
        evalaudit.summarize(gappy, missing=way).models[0].estimate for way in ("wrong", "drop")
    )
    assert wrong == approx(0.8 * dropped)


def test_labels_can_be_in_metadata_or_in_a_column_each():
    old, new = judged()[0], judged(seed=1)[0]
    expected = figures(evalaudit.compare({"old": old, "new": new}))
    bare = {"old": old[["id", "score"]], "new": new[["id", "score"]]}
    labels = pd.concat([old.assign(model="old"), new.assign(model="new")]).dropna()
    assert figures(evalaudit.compare(bare, metadata=labels[["id", "model", "human"]])) == expected
    with pytest.raises(InputError, match="which model's answers"):
        evalaudit.compare(bare, metadata=old[["id", "human"]].dropna())
    wide = frame(old=old["score"], new=new["score"], a=old["human"], b=new["human"])
    options = {"score": ["old", "new"], "higher_is_better": True}
    assert figures(evalaudit.compare(wide, human=["a", "b"], **options)) == expected
    with pytest.raises(InputError, match="which model's answers"):
        evalaudit.compare(wide, human="a", **options)


@pytest.mark.parametrize(
    ("name", "is_used"), [("Human Label", True), ("expert_score", True), ("human_time", False)]
)
def test_a_partly_filled_column_is_found_by_its_name(name, is_used):
    table = judged()[0].rename(columns={"human": name})
    assert (evalaudit.summarize(table).models[0].judge is not None) == is_used


def test_a_cost_is_left_as_it_is_and_two_judges_are_asked_about():
    table, _ = judged(cost=np.arange(1000) % 7)
    quality, cost = evalaudit.compare(table, table, score=["score", "cost"]).comparisons
    assert quality.judge is not None and cost.judge is None
    two = table.assign(passed=1 - table["score"])
    assert len(asked(evalaudit.compare, two, two, score=["score", "passed"])) == 2


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (
            lambda own: own.replace({"human": {1: np.nan, 0: np.nan}}),
            {},
            "fewer than 2 human labels",
        ),
        (lambda own: own.assign(human=own["human"].mask(own.index == 3, 11)), {}, "far outside"),
        (lambda own: own, {"metric": "median"}, "mean of a judge's grades"),
        (lambda own: own, {"method": "normal"}, "with human labels"),
        (lambda own: own.drop(columns="human"), {}, "no column 'human'"),
    ],
)
def test_what_cannot_be_corrected_is_refused(change, options, message):
    with pytest.raises(InputError, match=message):
        evalaudit.summarize(change(judged()[0]), human="human", **options)


def test_power_counts_the_labels_that_reach_a_width():
    table, truth = judged(5000, 150)
    answer = evalaudit.power(table, half_width="3%").power
    assert answer.more_labels == answer.n - 150 > 0
    table["human"] = np.where(table.index < answer.n, truth, np.nan)
    assert np.ptp(span(evalaudit.summarize(table).models[0])) / 2 == approx(0.03, rel=0.15)


def test_power_says_how_many_more_labels_settle_a_comparison_or_that_none_would():
    old, new = judged(4000, 100)[0], judged(4000, 100, rate=0.7, seed=1)[0]
    result = evalaudit.power(old, new, delta="8%")
    assert result.summary[0].startswith(f"Label {result.power.more_labels} more examples")
    assert "No number of labels is enough" in evalaudit.power(old, new, delta="1%").summary[0]
    assert (
        evalaudit.power(old, new).power.delta == evalaudit.compare(old, new).comparisons[0].estimate
    )


def test_rank_goes_by_what_people_would_say():
    tables = {
        "good": judged(labels=300, rate=0.7, false_pass=0.05)[0],
        "flattered": judged(labels=300, rate=0.5, false_pass=0.8, seed=1)[0],
    }
    assert evalaudit.rank(tables, ignore="human").models[0].name == "flattered"
    first = evalaudit.rank(tables).models[0]
    assert (first.name, first.rank_high, first.judge["labelled"]) == ("good", 1, 300)


def battles(models, labels):
    scenario = judged_battles.Scenario(models, labels, favour=0.7)
    return judged_battles.draw(scenario, np.random.default_rng(0))[0].to_pandas()


def test_the_win_rate_of_a_judges_favourite_is_corrected():
    table = battles(2, 200)
    assert evalaudit.compare(table, baseline="m0", ignore="human").comparisons[0].verdict == "worse"
    result = evalaudit.compare(table, baseline="m0", gate="better")
    (pair,) = result.comparisons
    assert (pair.metric, result.exit_status) == ("win-rate", 0)
    assert pair.low < np.tanh(0.5) < pair.high and pair.judge["favour_high"] < 0
    assert sum(model.estimate for model in result.models) == approx(1)


def test_ratings_are_corrected_too():
    table = battles(4, 600)
    assert evalaudit.rank(table, ignore="human").models[0].name == "m0"
    last = evalaudit.rank(table).models[-1]
    assert last.name == "m0" and last.judge["low"] > last.high
    whole = battles(4, 3000)
    by_people = evalaudit.rank(whole.assign(winner=whole["human"]).drop(columns="human"))
    corrected = evalaudit.rank(whole, human="human")
    assert [span(m) for m in corrected.models] == [approx(span(m)) for m in by_people.models]
    with pytest.raises(InputError, match="too few to correct"):
        evalaudit.rank(battles(4, 6))
    is_first = table["winner"] == "model_a"
    skewed = evalaudit.rank(table.assign(human=table["human"].where(is_first, "")))
    assert "labels-not-random" in codes(skewed)


def test_labels_that_were_filled_in_only_for_passes_are_noticed():
    table, truth = judged()
    result = evalaudit.summarize(table.assign(human=np.where(truth, 1, np.nan)), gate_at="50%")
    assert result.exit_status == 4 and "labels-not-random" in codes(result)


def test_labels_are_never_passed_over_in_silence():
    with pytest.raises(InputError, match="ignore='human'"):
        evalaudit.summarize(judged()[0], metric="median")
    notes = evalaudit.summarize(judged(labels=1000)[0], score="score").data["notes"]
    assert "'human' is not used to correct a judge without --human" in notes
