"""A gate acts only on a scale and a direction that are known."""

import numpy as np
import pytest
import sacrebleu
from pytest import approx

import evalaudit
from evalaudit import InputError
from tests.helpers import asked, codes, estimates, frame

NOISE = np.random.default_rng(0).uniform(0.95, 1.05, 200)


@pytest.mark.parametrize("name", ["cost", "cost_usd", "latency_s", "loss", "spent"])
def test_a_percentage_of_an_amount_is_asked_about(name):
    pair = [frame(**{name: size * NOISE}) for size in (0.002, 0.02)]
    options = {"score": name, "lower_is_better": True, "gate": "no-worse"}
    relative, absolute = asked(evalaudit.compare, *pair, margin="5%", **options)
    assert relative == {"margin": None, "relative_margin": ["5%"]}
    assert absolute == {"margin": ["0.05"]}


def test_a_tenfold_cost_fails_with_no_other_flag():
    pair = [frame(cost=size * NOISE) for size in (0.002, 0.02)]
    assert evalaudit.compare(*pair, gate="no-worse", margin=0.0001).exit_status == 3


@pytest.mark.parametrize("top", [1.0000001, 1.02])
def test_one_score_over_one_does_not_let_a_bare_margin_through(top):
    pair = [frame(score=[top, *size * NOISE]) for size in (0.9, 0.2)]
    with pytest.raises(InputError, match="could mean 1 points or 100 points"):
        evalaudit.compare(*pair, gate="no-worse", margin=1)
    assert evalaudit.compare(*pair, gate="no-worse", margin="1%").exit_status == 3


def test_a_bar_on_another_scale_is_asked_about():
    speech = frame(reference=["a b c d"] * 50, hypothesis=["a x y d"] * 50)
    assert asked(evalaudit.summarize, speech, metric="wer", gate_at=10)[0] == {"gate_at": ["10%"]}
    assert asked(evalaudit.summarize, frame(accuracy=40 * NOISE), gate_at=0.8) == [
        {"gate_at": ["80"]}
    ]


@pytest.mark.parametrize(
    ("name", "sizes"), [("score", (0.9, 40)), ("score", (8, 70)), ("latency", (0.9, 950))]
)
def test_scores_on_two_scales_are_asked_about(name, sizes):
    pair = [frame(**{name: size * NOISE}) for size in sizes]
    (offer,) = asked(evalaudit.compare, *pair)
    assert evalaudit.compare(*pair, **offer).comparisons[0].estimate > 0


@pytest.mark.parametrize(("scale", "threshold", "meant"), [(100, "50%", 50), (1, 50, 0.5)])
def test_a_threshold_on_another_scale_is_asked_about(scale, threshold, meant):
    table = frame(label=[1, 1, 0, 0], probability=np.array([0.99, 0.3, 0.2, 0.01]) * scale)
    offered = asked(evalaudit.summarize, table, metric="recall", threshold=threshold)
    assert offered[0] == {"threshold": meant}


@pytest.mark.parametrize(
    ("names", "way"),
    [
        ("toxicity_score hallucination_score attack_success not_correct", None),
        ("brier_score error_free errors_fixed cost_savings toxicity.score", None),
        ("f1_score test_accuracy metrics.recall neg_log_loss ndcg@10 is_correct", True),
        ("latency_ms latencyMs val_loss total_cost WER", False),
    ],
)
def test_a_direction_comes_only_from_a_whole_name(names, way):
    for name in names.split():
        result = evalaudit.summarize(frame(**{name: NOISE / 2}), score=name)
        assert result.metrics[0].higher_is_better is way, name


def test_a_more_toxic_model_does_not_pass_unasked():
    pair = [frame(toxicity_score=size * NOISE) for size in (0.1, 0.6)]
    assert asked(evalaudit.compare, *pair, gate="better") == [
        {"higher_is_better": True},
        {"lower_is_better": True},
    ]


@pytest.mark.parametrize(
    ("said", "heard", "tokenizer"),
    [
        ("今天天气很好我们去公园", "今天天气很好我们去学校", "zh"),
        ("今日はとてもいい天気ですね", "今日はとてもいい天気でした", "ja-mecab"),
        ("วันนี้อากาศดีมากเลย", "วันนี้อากาศดีมากนะ", "char"),
    ],
)
def test_bleu_for_text_without_spaces(said, heard, tokenizer):
    table = frame(reference=[said] * 2, hypothesis=[said, heard])
    oracle = sacrebleu.corpus_bleu([said, heard], [[said] * 2], tokenize=tokenizer).score
    assert estimates(evalaudit.summarize(table, metric="bleu")) == approx([oracle]) and oracle > 50
    with pytest.raises(InputError, match="no spaces"):
        evalaudit.summarize(table, metric="wer")


@pytest.mark.parametrize(("scores", "is_tied"), [([1, 1, 1], True), ([3, 1, 1], False)])
def test_ties_that_decide_a_ranking_are_warned_of(scores, is_tied):
    table = frame(query="q", document=list("abc"), score=scores, relevance=[1, 0, 0])
    assert ("tied-scores" in codes(evalaudit.summarize(table.drop(columns="id")))) == is_tied


def test_a_metric_column_says_what_the_score_is():
    def long(faithfulness):
        scores = np.concatenate([NOISE / 2, faithfulness * NOISE])
        metric = np.repeat(["recall", "faithfulness"], 200)
        return frame(id=[*range(200)] * 2, metric=metric, score=scores)

    pair, gate = [long(0.9), long(0.6)], {"gate": "no-worse", "margin": "5%"}
    recall, faithfulness, *_ = asked(evalaudit.compare, *pair, **gate)
    assert faithfulness == {"where": ["metric=faithfulness"]}
    found = [evalaudit.compare(*pair, **gate, **own).exit_status for own in (recall, faithfulness)]
    assert found == [0, 3]
    with pytest.raises(InputError, match="names different metrics"):
        evalaudit.compare(pair[0][:200], pair[0][200:])


@pytest.mark.parametrize(("metric", "way"), [("toxicity", None), ("wer", False), ("f1", True)])
def test_a_metric_column_gives_the_direction(metric, way):
    result = evalaudit.summarize(frame(metric=metric, score=NOISE / 2))
    assert result.metrics[0].higher_is_better is way


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"score": 0.9 * NOISE}, {"score": [1, 1, 2, 1, 4] * 40}),
        ({"score": [8, 9, 10, 9] * 50}, {"score": [10, 20, 15, 60, 20] * 40}),
        ({"score": [4, 5] * 100, "max_score": 5}, {"score": [5, 6] * 100, "max_score": 10}),
    ],
)
def test_scales_that_overlap_are_asked_about(old, new):
    with pytest.raises(InputError, match=r"one (to the other's|scale)"):
        evalaudit.compare(frame(**old), frame(**new), gate="better")
    assert evalaudit.compare(frame(**new), frame(**new)).comparisons[0].estimate == 0


def test_a_code_for_no_score_is_asked_about_however_common():
    table = frame(score=[4, 5, -1] * 20)
    offer, _ = asked(evalaudit.summarize, table)
    assert estimates(evalaudit.summarize(table, **offer)) == [4.5]
    assert estimates(evalaudit.summarize(frame(score=[1, 0, -1] * 20))) == [0]


def test_an_unknown_score_that_is_better_lower_is_no_share():
    pair = [frame(spent=[0.6, *size * NOISE]) for size in (0.002, 0.02)]
    options = {"score": "spent", "lower_is_better": True, "gate": "no-worse", "margin": "5%"}
    relative, _ = asked(evalaudit.compare, *pair, **options)
    assert evalaudit.compare(*pair, **options | relative).exit_status == 3
    assert evalaudit.compare(*pair, range="0:1", **options).exit_status == 0


def test_a_margin_as_wide_as_the_ratings_is_asked_about():
    pair = [frame(score=[low, low + 1] * 100) for low in (4, 1)]
    assert asked(evalaudit.compare, *pair, gate="no-worse", margin=5) == [{"margin": ["0.2"]}]
    assert evalaudit.compare(*pair, gate="no-worse", margin=5, range="0:100").exit_status == 0
    close = frame(score=80 + NOISE), frame(score=80 + NOISE[::-1])
    assert evalaudit.compare(*close, gate="no-worse", margin=5).exit_status == 0


def test_a_bar_below_the_scale_of_the_ratings_is_asked_about():
    table = frame(score=[1, 2, 3] * 50)
    assert asked(evalaudit.summarize, table, gate_at=0.8) == [{"gate_at": ["2.4"]}]
    assert evalaudit.summarize(table, gate_at=0.8, range="0:3").exit_status == 0
    assert evalaudit.summarize(frame(score=[4, 5] * 50), gate_at=3).exit_status == 0
