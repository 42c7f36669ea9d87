"""Values against scikit-learn, sacrebleu, jiwer and trec_eval; leave-outs by brute force."""

import numpy as np
import pandas as pd
import pytest
import sacrebleu
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.special import comb

import evalaudit
from evalaudit import InputError
from evalaudit.metrics.base import Answers, Task
from evalaudit.metrics.registry import find_metric
from tests.calibration import scalar_metrics, worlds
from tests.helpers import codes, frame
from tests.oracles import ORACLES, TREC_NAMES

BINARY, SEVERAL = worlds.classes((2, 1), 0.7, 0.7), worlds.classes((5, 3, 1, 1), 0.6, 0.6)
SCORED, BY_CLASS = worlds.probabilities(0.4, 1, 1), worlds.class_probabilities(3)
CASES = [
    *((name, BINARY) for name in ("accuracy", "precision", "recall", "f1", "mcc")),
    *((name, SEVERAL) for name in ("balanced-accuracy", "macro-f1", "weighted-f1", "mcc")),
    *(
        (name, make)
        for name in ("auc", "average-precision", "brier", "log-loss", "ece")
        for make in (SCORED, BY_CLASS)
    ),
    *((name, worlds.regression(0.5, 0.5)) for name in ("mae", "rmse", "r2", "mse")),
    *((name, BINARY) for name in ("specificity", "npv", "f2", "kappa")),
    *((name, SEVERAL) for name in ("micro-f1", "kappa")),
    *((name, scalar_metrics.amounts(0.5, 0.5)) for name in ("mape", "smape", "rmsle")),
    ("qwk", scalar_metrics.grades(0.8, 0.8)),
    ("top-2", BY_CLASS),
]
# What a row does to these is linearised, and so is not exactly what leaving it out does.
AT_A_THRESHOLD = [("sensitivity@90", SCORED), ("specificity@80", SCORED)]
SEEDS = st.integers(0, 10**6)


def drawn(make, seed, n):
    return make(np.random.default_rng(seed), n, np.arange(n))[0]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("name", "make"), CASES + AT_A_THRESHOLD)
@settings(max_examples=15)
@given(seed=SEEDS, n=st.integers(25, 80), weighted=st.booleans())
def test_equals_scikit_learn(name, make, seed, n, weighted):
    table = drawn(make, seed, n)
    assume(make is not BY_CLASS or len(set(table["label"])) == 3)
    if "probability" in table:
        table["probability"] = table["probability"].round(1)  # ties, bin edges, and 0 and 1
    table |= {"w": np.random.default_rng(seed).uniform(0.2, 3, n)} if weighted else {}
    (model,) = evalaudit.summarize(
        pd.DataFrame(table), metric=name, weight="w" if weighted else None
    ).models
    assert model.estimate == approx(ORACLES[name](table), abs=1e-9)


@pytest.mark.parametrize("name", ["bleu", "chrf", "wer"])
@given(seed=SEEDS, n=st.integers(1, 12), errors=st.sampled_from([0.05, 0.5, 0.97]))
def test_text_metrics(name, seed, n, errors):
    table = {
        k: [f"{line}, Ok." if seed % 2 else line for line in v.tolist()]
        for k, v in drawn(worlds.text(errors, errors), seed, n).items()
    }
    table["hypothesis"][0] = table["hypothesis"][0][: seed % 9]
    assert evalaudit.summarize(frame(**table), metric=name).models[0].estimate == approx(
        ORACLES[name](table), abs=1e-9
    )


def test_text_files_keep_empty_lines_and_give_the_signature(write):
    reference, output = (
        ["the cat sat on the mat", "", "label, please"],
        ["the cat sat on a mat", "hello", ""],
    )
    paths = write("out.txt", "\n".join(output)), write("ref.txt", "\n".join(reference))
    (model,), scorer = (
        evalaudit.summarize(paths[0], answers=paths[1], metric="bleu").models,
        sacrebleu.BLEU(),
    )
    assert (model.n, model.estimate) == (3, approx(scorer.corpus_score(output, [reference]).score))
    assert model.signature == str(scorer.get_signature())


def test_documents_become_clusters(write):
    lines = [f"line number {k} of the text" for k in range(24)]
    documents = write("de-fr.docs", "\n".join(f"news\tdoc{k // 4}" for k in range(24)))
    result = evalaudit.summarize(
        write("a.fr", "\n".join(lines[::-1])),
        answers=write("ref.fr", "\n".join(lines)),
        metadata=documents,
        metric="chrf",
    )
    assert result.models[0].clusters == 6


@pytest.mark.parametrize("name", TREC_NAMES)
@given(seed=SEEDS)
def test_ranking_equals_trec_eval(name, seed):
    table = drawn(worlds.ranking(0.5, 0.5), seed, 6)
    table["score"] = table["score"].round()
    table["relevance"] = table["relevance"] * (table["query"] > 0)
    assert evalaudit.summarize(pd.DataFrame(table), metric=name).models[0].estimate == approx(
        ORACLES[name](table), abs=1e-9
    )


def test_trec_files_and_a_missing_query(write):
    qrels = write("qrels", "1 0 a 1 / 1 0 b 0 / 1 0 z 1 / 2 0 a 1")
    run = write("run", "1 Q0 b 1 2.0 sys more words / 1\tQ0\ta\t2\t1.5\tsys / 9 Q0 a 1 1 sys")
    with pytest.raises(InputError, match="1 of 2 examples"):
        evalaudit.summarize(run, answers=qrels, metric="map")
    for missing, expected in (("wrong", 0.125), ("drop", 0.25)):
        assert (
            evalaudit.summarize(run, answers=qrels, metric="map", missing=missing)
            .models[0]
            .estimate
            == expected
        )


def test_omitting_a_relevant_document_is_not_rewarded(write):
    full = write("a.csv", "query,doc_id,score,relevance / q,x,3,1 / q,y,2,0 / q,z,1,1")
    short = write("b.csv", "query,doc_id,score,relevance / q,x,3,1")
    assert [m.estimate for m in evalaudit.compare(full, short, metric="map").models] == approx(
        [5 / 6, 0.5]
    )


def test_pass_at_k():
    draws, right = np.array([5, 8, 3, 10]), np.array([0, 2, 3, 1])
    table = frame(
        id=np.repeat(list("abcd"), draws),
        correct=np.concatenate([np.arange(n) < c for n, c in zip(draws, right, strict=True)]),
    )
    (model,) = evalaudit.summarize(table, repeats=True, metric="pass@3").models
    assert model.estimate == approx(np.mean(1 - comb(draws - right, 3) / comb(draws, 3)))
    with pytest.raises(InputError, match="1 example had fewer"):
        evalaudit.summarize(table, repeats=True, metric="pass@4")


@pytest.mark.parametrize(("name", "make"), [*CASES[1:], ("pearson", worlds.regression(1, 1))])
@pytest.mark.parametrize("clusters", [None, 7])
def test_leaving_out_matches_recomputing(name, make, clusters):
    table, n = drawn(make, 1, 70), 70
    given = table.get(
        "prediction", np.column_stack([v for k, v in table.items() if k != "label"]).round(2)
    )
    metric = find_metric(name).build(Task(4, None if make is BY_CLASS else 1))
    data, unit = metric.extract(Answers(given, table["label"])), np.arange(n) % (clusters or n)
    whole = metric.value(data, np.ones(n))
    expected = [
        whole - metric.value(data[unit != one], np.ones(np.sum(unit != one)))
        for one in range(clusters or n)
    ]
    assert metric.changes(data, np.ones(n), clusters and unit, clusters or n) == approx(
        expected, abs=1e-10
    )
    counts = np.random.default_rng(0).integers(1, 4, (1, clusters or n)).astype(float)
    resampled = metric.resampler(data, np.ones(n), clusters and unit, clusters or n)(counts)
    assert resampled == approx([metric.value(data, counts[0, unit])])


@pytest.mark.parametrize(
    ("name", "columns", "why"),
    [
        ("auc", {"label": [1, 1, 1], "probability": [0.2, 0.6, 0.9]}, "all one class"),
        ("recall", {"label": [0, 0, 0], "prediction": [0, 1, 0]}, "no label is the positive"),
        ("f1", {"label": [0, 0, 0], "prediction": [0, 1, 0]}, "no label is the positive"),
        ("precision", {"label": [0, 1, 0], "prediction": [0, 0, 0]}, "never predicts"),
        ("r2", {"label": [2.5, 2.5, 2.5], "prediction": [1.5, 2.5, 3.5]}, "all the same"),
    ],
)
def test_an_undefined_metric_says_why_and_blocks_the_gate(name, columns, why):
    result = evalaudit.summarize(
        frame(**columns), metric=name, gate_at=0.5, allow_inconclusive=True
    )
    assert (result.models[0].estimate, result.exit_status) == (None, 4)
    assert why in next(w.message for w in result.warnings if w.code == "undefined-metric")


def test_only_probability_metrics_need_probabilities():
    table = frame(label=[0, 1, 1, 0], probability=[-2.0, 3.5, 0.2, 0.1])
    assert evalaudit.summarize(table, metric="auc").models[0].estimate == 1
    with pytest.raises(InputError, match=r"row 1.*outside 0 to 1"):
        evalaudit.summarize(table, metric="brier")


def test_a_calibrated_model_is_not_called_miscalibrated():
    lows = [
        evalaudit.summarize(pd.DataFrame(drawn(SCORED, seed, 500)), metric="ece").models[0].low
        for seed in range(40)
    ]
    assert lows.count(0) >= 38


def test_threshold_and_several_metrics():
    table = drawn(SCORED, 0, 200)
    result = evalaudit.summarize(pd.DataFrame(table), metric=["f1", "auc"], threshold=0.3)
    expected = (
        ORACLES["f1"](table | {"prediction": table["probability"] >= 0.3}),
        ORACLES["auc"](table),
    )
    assert [model.estimate for model in result.models] == approx(expected)


def test_squared_error_splits_across_runs():
    table = frame(
        id=list("ab") * 2, seed=[0, 0, 1, 1], label=[1.5, 2.5] * 2, prediction=[2.5, 2.5, 4.5, 2.5]
    )
    assert evalaudit.summarize(table).models[0].squared_error == {
        "mse": 2.5,
        "run_variance": 0.5,
        "bias2_plus_noise": 2,
    }


def test_per_class_rows():
    table = drawn(SEVERAL, 0, 300)
    result = evalaudit.summarize(pd.DataFrame(table), per_class=True)
    by_label = evalaudit.summarize(pd.DataFrame(table), metric="macro-f1", by="label")
    for code, (group, recall) in enumerate(zip(result.groups, by_label.groups, strict=True)):
        own = {name: column == code for name, column in table.items()}
        assert [m.estimate for m in group.models] == approx(
            [ORACLES[m](own) for m in ("precision", "recall", "f1")]
        )
        assert (recall.models[0].metric, recall.models[0].estimate) == (
            "recall",
            approx(ORACLES["recall"](own)),
        )
    assert "undefined-metric" not in codes(result)


def test_a_blank_prediction_is_wrong_for_precision_too():
    table = frame(label=[1, 0, 0, 1], prediction=["1", "", "0", ""])
    result = evalaudit.summarize(table, metric=["precision", "recall"])
    assert [model.estimate for model in result.models] == [0.5, 0.5]


def test_a_group_where_the_metric_is_undefined_says_why():
    table = frame(label=[1, 0, 1, 1], probability=[0.9, 0.2, 0.6, 0.7], site=list("aabb"))
    (message,) = (
        w.message
        for w in evalaudit.summarize(table, by="site").warnings
        if w.code == "undefined-metric"
    )
    assert "'b'" in message and "all one class" in message
