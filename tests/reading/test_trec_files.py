"""Runs and judgments, as retrieval toolkits write them."""

import numpy as np
import pytest
import pytrec_eval
from pytest import approx

import evalaudit

RNG = np.random.default_rng(0)
RUN = {f"q{q}": {f"d{d}": float(RNG.random()) for d in range(12)} for q in range(6)}
QRELS = {query: {f"d{d}": int(RNG.integers(3)) for d in range(0, 14, 2)} for query in RUN}


def lines(nested, form):
    return "\n".join(form.format(q, d, v) for q, own in nested.items() for d, v in own.items())


@pytest.mark.parametrize("suffix", ["tsv", "txt"])
@pytest.mark.parametrize("second", ["Q0", "1", "ITER"])
@pytest.mark.parametrize("is_beir", [False, True])
def test_ndcg_is_trec_eval_s(write, suffix, second, is_beir):
    run = write(f"run.{suffix}", lines(RUN, f"{{}}\t{second}\t{{}}\t1\t{{}}\tbm25"))
    judged = lines(QRELS, f"{{}}\t{second}\t{{}}\t{{}}")
    if is_beir:
        judged = "query-id\tcorpus-id\tscore\n" + lines(QRELS, "{}\t{}\t{}")
    expected = pytrec_eval.RelevanceEvaluator(QRELS, {"ndcg_cut.10"}).evaluate(RUN)
    (model,) = evalaudit.summarize(run, answers=write(f"qrels.{suffix}", judged)).models
    assert (model.metric, model.n) == ("ndcg@10", 6)
    assert model.estimate == approx(np.mean([own["ndcg_cut_10"] for own in expected.values()]))


def test_a_table_of_four_columns_is_not_qrels(write):
    path = write("a.tsv", "id\tmodel\ttopic\tcorrect / a\tm\tx\t1 / b\tm\tx\t0")
    assert evalaudit.summarize(path).models[0].estimate == 0.5
