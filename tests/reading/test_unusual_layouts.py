"""Layouts that only the contents explain, and what is offered where nothing does."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import evalaudit
from tests.helpers import asked, estimates

N = 40
TRUTH = np.random.default_rng(0).normal(50, 10, N).round(2)
HALVES = [approx(TRUTH[:20].mean()), approx(TRUTH[20:].mean())]


@pytest.fixture
def table(write):
    return lambda **columns: write("a.csv", pd.DataFrame(columns))


def test_episodes_show_that_a_policy_is_a_model(table):
    columns = {"episode": [*range(20)] * 2, "reward": TRUTH}
    who = np.repeat(["pid", "mpc"], 20)
    assert estimates(evalaudit.summarize(table(policy=who, **columns))) == HALVES
    assert asked(evalaudit.summarize, table(driver=who, **columns))[0]["model"] == "driver"


@pytest.mark.parametrize(
    ("name", "cells"), [("prompt_category", ["terse", "polite"]), ("group", ["baseline", "hints"])]
)
def test_other_columns_that_name_systems(table, name, cells):
    path = table(id=[*range(20)] * 2, score=TRUTH, **{name: np.repeat(cells, 20)})
    assert estimates(evalaudit.summarize(path)) == HALVES


def test_a_style_is_part_of_the_example_where_the_models_are_columns(table):
    images, styles = np.repeat([f"{k}.jpg" for k in range(20)], 2), ["ink", "oil"] * 20
    path = table(image=images, style=styles, baseline_ssim=TRUTH / 100, improved_ssim=TRUTH / 90)
    assert estimates(evalaudit.summarize(path)) == approx([TRUTH.mean() / 100, TRUTH.mean() / 90])


def test_a_batch_is_no_id_beside_numbered_samples(table):
    path = table(sample_idx=range(N), batch_idx=np.arange(N) // 8, is_correct=[1, 1, 1, 0] * 10)
    assert estimates(evalaudit.summarize(path)) == [0.75]


def test_a_copy_of_a_prediction_is_not_the_truth(table):
    path = table(price=TRUTH, pred_ridge=TRUTH + 1, pred_lgbm=TRUTH + 2, lgbm_p50=TRUTH + 2)
    assert estimates(evalaudit.summarize(path)) == approx([1, 2])


def test_models_far_from_the_target_are_still_its_predictions(table):
    path = table(target=TRUTH + 500, pred_lstm=TRUTH, pred_mine=TRUTH + 1)
    assert estimates(evalaudit.summarize(path)) == approx([500, 499])


def test_unobserved_counts_can_be_left_out(table):
    counts = np.arange(N) * 7
    path = table(observed=["NA", *counts[1:]], pred_mean=counts + 0.5, pred_lo90=counts - 3.5)
    assert asked(evalaudit.summarize, path, gate_at="1") == [{"missing": "drop"}]
    for options in ({}, {"missing": "drop"}):
        assert estimates(evalaudit.summarize(path, **options)) == approx([0.5])


def test_a_grade_that_few_runs_have_does_not_stop_the_summary(table):
    path = table(run_id=range(N), success=[1, 0] * 20, repair_success=[None, 1, None, 0] * 10)
    assert estimates(evalaudit.summarize(path)) == [0.5]


def test_a_top_list_is_a_ranking(table):
    path = table(qid=range(N), top3=['["d1", "d2", "d3"]'] * N, gold=['["d2"]'] * N)
    assert estimates(evalaudit.summarize(path)) == approx([1 / np.log2(3)])


@pytest.mark.parametrize(
    ("columns", "offer"),
    [
        ({"gain": TRUTH * 10}, {"score": ["gain"]}),
        (
            {"mood": ["up", "down"] * 20, "tone": ["up", "up", "down", "down"] * 10},
            {"label": "mood", "prediction": ["tone"]},
        ),
        (
            {"is_scam": [0, 1] * 20, "prediction": TRUTH},
            {"label": "is_scam", "probability": ["prediction"]},
        ),
        (
            {"actual": TRUTH, "pred_price": TRUTH / 1000},
            {"label": "actual", "prediction": ["pred_price"]},
        ),
    ],
)
def test_the_last_resort_is_a_whole_command(table, columns, offer):
    path = table(name=[f"n{k}" for k in range(N)], **columns)
    assert asked(evalaudit.summarize, path)[0] == offer
