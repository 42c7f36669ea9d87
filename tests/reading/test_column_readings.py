"""A column's name proposes its part, and its contents decide."""

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import evalaudit
from evalaudit import InputError
from tests.helpers import asked, codes, estimates, frame

SCORES = np.linspace(0.8, 1, 20)


def metrics(result):
    return [(model.metric, round(model.estimate, 6)) for model in result.models]


@pytest.mark.parametrize(
    "columns",
    [
        {"expected": "baab", "actual": "aaab", "response": "aaab"},
        {"expected": "baab", "actual": "aaab"},
        {"correct_answer": "baab", "answer": "aaab"},
        {"label": "wxyz", "expected_output": "baab", "output": "aaab"},
        {"actual": "baab", "predicted": "aaab"},
    ],
)
def test_what_was_expected_is_the_truth(columns):
    table = frame(**{name: list(cells) for name, cells in columns.items()})
    assert estimates(evalaudit.summarize(table)) == [0.75]


def test_two_columns_that_could_be_the_truth_are_asked_about():
    table = frame(expected=list("baab"), label=list("aaab"), prediction=list("aaab"))
    assert asked(evalaudit.summarize, table) == [{"label": "expected"}, {"label": "label"}]


def test_correct_may_be_the_correct_answer():
    table = frame(correct=[1, 0, 0, 0], predicted=[1, 0, 0, 1])
    assert asked(evalaudit.summarize, table) == [{"label": "correct"}, {"score": ["correct"]}]
    letters = frame(correct=list("abcd"), predicted=list("abca"))
    assert asked(evalaudit.summarize, letters) == [{"label": "correct"}]
    assert estimates(evalaudit.summarize(table.assign(predicted=list("abcd")))) == [0.25]


def test_a_constant_status_gives_way_to_a_grade_that_varies():
    pair = [frame(success=True, score=SCORES - drop) for drop in (0, 0.8)]
    assert metrics(evalaudit.compare(*pair)) == [("mean", 0.9), ("mean", 0.1)]
    unnamed = [table.rename(columns={"score": "overlap"}) for table in pair]
    assert asked(evalaudit.compare, *unnamed) == [{"score": ["overlap"]}, {"score": ["success"]}]
    assert estimates(evalaudit.summarize(frame(correct=1, latency_ms=SCORES))) == [1]


def test_all_inputs_are_read_from_the_same_column():
    result = evalaudit.compare(frame(passed=np.arange(20) % 2, score=SCORES), frame(score=SCORES))
    assert (
        estimates(result) == approx([0.9, 0.9]) and "not scored: 'passed'" in result.data["notes"]
    )
    with pytest.raises(InputError, match="scores are different things"):
        evalaudit.compare(frame(reward=SCORES), frame(score=SCORES))
    assert estimates(evalaudit.compare(frame(passed=[1, 0]), frame(correct=[1, 1]))) == [0.5, 1]


def test_several_grades_are_all_reported():
    table = frame(exact_match=0, llm_score=SCORES)
    assert metrics(evalaudit.summarize(table)) == [("exact_match", 0), ("llm_score", 0.9)]
    assert asked(evalaudit.power, table.assign(exact_match=[0, 1] * 10)) == [
        {"score": ["exact_match"]},
        {"score": ["llm_score"]},
    ]


@pytest.mark.parametrize("top", [1, 100])
def test_a_confidence_in_the_prediction_is_turned_into_a_probability(top):
    rng = np.random.default_rng(0)
    label = rng.integers(2, size=200)
    p = 1 / (1 + np.exp(2 - 4 * label + rng.normal(size=200)))
    table = frame(
        label=label, prediction=(p > 0.5).astype(int), probability=top * np.maximum(p, 1 - p)
    )
    for own in (table, table.assign(probability=p)):
        assert estimates(evalaudit.summarize(own, metric="auc")) == approx(
            [roc_auc_score(label, p)]
        )


def test_models_probabilities_of_different_classes_are_refused():
    pair = [frame(label=["cat", "dog"], **{f"prob_{name}": [0.9, 0.2]}) for name in ("cat", "dog")]
    with pytest.raises(InputError, match="probabilities of different classes"):
        evalaudit.compare(*pair)


def test_naming_the_other_class_positive_does_not_turn_the_probability():
    table = frame(label=[0, 0, 0, 0, 1, 1], p=[0.1, 0.2, 0.25, 0.6, 0.7, 0.9])
    options = {"probability": "p", "threshold": 0.3, "metric": "recall", "positive": 0}
    assert asked(evalaudit.summarize, table, **options)[0] == {"probability_of": "1"}
    assert estimates(evalaudit.summarize(table, probability_of=1, **options)) == [0.75]


@pytest.mark.parametrize(
    "box", [{"bbox": "[1, 2, 3, 4]"}, dict.fromkeys(["x1", "y1", "x2", "y2"], 0.5)]
)
def test_detections_are_refused(write, box):
    table = frame(category_id=1, score=SCORES, **box).rename(columns={"id": "image_id"})
    with pytest.raises(InputError, match="lists detections"):
        evalaudit.summarize(write("a.csv", table))


@pytest.mark.parametrize(
    ("label", "prediction", "kind", "usual"),
    [
        ('["cat","dog"]', '["dog","cat"]', "sets of labels", 1),
        ("[0, 1, 1]", "[0, 1, 0]", "sets of labels", 2 / 3),
        ("O B-PER I-PER", "O B-PER O", "sequences of tags", 0),
        (["cat;dog", "dog", "cat"], ["dog;cat", "dog", "cat"], "sets of labels", 1),
    ],
)
def test_lists_are_scored_as_lists_or_refused_by_name(label, prediction, kind, usual):
    table = frame(label=label, prediction=prediction, other=range(3))
    assert estimates(evalaudit.summarize(table)) == [usual]
    for metric in ("mcc", "bleu"):
        with pytest.raises(InputError, match=f"'label' holds {kind}"):
            evalaudit.summarize(table, metric=metric)


@pytest.mark.parametrize(
    "labels", [["[A]", "[B]"], ["tench, Tinca tinca", "hen, fowl"], ["1,000", "2"]]
)
def test_labels_that_only_look_like_lists(labels):
    assert estimates(evalaudit.summarize(frame(label=labels, pred=labels), metric="accuracy")) == [
        1
    ]


@pytest.mark.parametrize("stray", ["ERROR", "nan", ""])
def test_an_answer_that_is_no_class_is_no_right_negative(stray):
    table = frame(label=[1, 1, 0, 0, 0], prediction=["1", "1", stray, stray, "0"])
    assert estimates(evalaudit.summarize(table, metric="f1")) == approx([2 / 3])


@pytest.mark.parametrize("two", [("a", "A"), ("250", "250.0"), ("3.1", "3.10")])
def test_two_spellings_among_the_labels(two):
    table = frame(label=[*two, "7", "7"], prediction=[*two[::-1], "7", "7"])
    assert asked(evalaudit.summarize, table, metric="accuracy") == [
        {"match": "loose"},
        {"match": "exact"},
    ]
    assert len(asked(evalaudit.summarize, table)) > 1
    found = [evalaudit.summarize(table, metric="accuracy", match=way) for way in ("loose", "exact")]
    assert list(map(estimates, found)) == [[1], [0.5]]
    right = table.assign(prediction=table["label"])
    assert estimates(evalaudit.summarize(right, metric="accuracy")) == [1]


def test_a_raised_digit_is_not_a_digit():
    table = frame(label=["2³", "x", "y"], prediction=["23", "\uff58", "x"])
    assert estimates(evalaudit.summarize(table, metric="accuracy")) == approx([1 / 3])


def test_answers_that_only_formatting_makes_wrong_are_counted():
    table = frame(
        label=["2400", "17", "B", "5", "6"], prediction=["2,400", "$17.00", "(B)", "5", "7"]
    )
    result = evalaudit.summarize(table)
    (warning,) = (w for w in result.warnings if w.code == "near-misses")
    assert (estimates(result), warning.numbers["count"]) == ([0.2], 3)


def test_a_class_that_goes_by_another_name_is_asked_about():
    table = frame(label=["pos", "neutral"] * 10, prediction=["positive", "neutral"] * 10)
    assert asked(evalaudit.summarize, table) == [{"match": "loose"}]


def test_padding_labels_are_asked_about():
    table = frame(label=[0, 1, 2, -100, -100], prediction=[0, 1, 1, 0, 2])
    assert asked(evalaudit.summarize, table) == [{"where": ["label!=-100"]}, {"match": "loose"}]
    assert estimates(evalaudit.summarize(frame(label=[-1, 1], prediction=[1, 1]))) == [0.5]


@pytest.mark.parametrize(
    ("name", "usual", "odd"),
    [
        ("accuracy", [0, 1], 7),
        ("accuracy", [0, 1], -1),
        ("score", [0, 1], 7),
        ("score", [3, 5], -1),
    ],
)
def test_a_score_that_does_not_fit_is_asked_about(name, usual, odd):
    offered = asked(evalaudit.summarize, frame(**{name: [*usual * 10, odd]}))
    assert offered[0] == {"where": [f"{name}!={odd}"]} and "range" in offered[1]


@pytest.mark.parametrize("columns", [{"score": [0, 1, 1, 1, 2]}, {"reward": [0, 1, 1, 1, -1]}])
def test_small_scales_are_not_asked_about(columns):
    assert evalaudit.summarize(frame(**columns)).models[0].n == 5


@pytest.mark.parametrize(
    "flag", [{"judge_failed": [False] * 3 + [True]}, {"error": ["", "", "", "Rate limit"]}]
)
def test_a_zero_from_a_failed_judge_is_missing_data(flag):
    table = frame(score=[0.8, 0.7, 0.9, 0], **flag)
    assert {"missing": "drop"} in asked(evalaudit.summarize, table)
    assert estimates(evalaudit.summarize(table, missing="drop")) == approx([0.8])
    assert estimates(evalaudit.summarize(table, ignore=list(flag))) == approx([0.6])


def test_the_reason_for_each_wrong_answer_is_not_a_failure():
    result = evalaudit.summarize(frame(passed=[1, 0, 1], error=["", "AssertionError", ""]))
    assert result.models[0].n == 3 and "missing-data" not in codes(result)


@pytest.mark.parametrize("beside", [{"recall": SCORES}, {"label": "a", "prediction": "a"}])
def test_a_grade_that_one_model_leaves_blank_is_missing_data(write, beside):
    old = frame(**beside, faithfulness=SCORES)
    paths = write("a.csv", old), write("b.csv", old.assign(faithfulness=""))
    for pair in (paths, paths[::-1]):
        assert asked(evalaudit.compare, *pair) == [{"missing": "wrong"}]
    assert metrics(evalaudit.compare(*paths, missing="wrong"))[-1] == ("faithfulness", 0)
    assert metrics(evalaudit.compare(old, old.assign(faithfulness=0)))[-1] == ("faithfulness", 0)


@pytest.mark.parametrize("cost", ["latency_ms", "cost"])
@pytest.mark.parametrize("cells", [[1, 0], ["yes", "no"], [0.75, 0.25]])
def test_a_cost_is_not_the_grade_while_another_column_could_be(write, cost, cells):
    old, new = (
        write(f"{right}.csv", frame(mine=np.repeat(cells, [right, 20 - right]), **{cost: SCORES}))
        for right in (18, 10)
    )
    for command, inputs in ((evalaudit.compare, [old, new]), (evalaudit.summarize, [old])):
        assert asked(command, *inputs) == [{"score": ["mine"]}, {"score": [cost]}]


@pytest.mark.parametrize(("name", "cells"), [("hit", [1, 0]), ("mine", ["PASS", "FAIL"])])
def test_a_cost_gives_way_to_a_plain_verdict(name, cells):
    pair = [frame(**{name: np.repeat(cells, [k, 20 - k])}, cost=SCORES) for k in (18, 10)]
    assert estimates(evalaudit.compare(*pair)) == [0.9, 0.5]


def test_a_cost_beside_facts_about_the_examples_is_the_grade():
    pair = [
        frame(level=range(20), pages=SCORES, tokens=k * SCORES, cost=k * SCORES) for k in (1, 2)
    ]
    assert estimates(evalaudit.compare(*pair)) == approx([0.9, 1.8])


@pytest.mark.parametrize("failures", [0, 1])
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("abs_error", [0.1, 0.2], [0.9, 0.8]),
        ("rating", [4, 5], [1, 2]),
        ("grade", ["A", "A"], ["C", "F"]),
        ("verdict", ["good", "good"], ["good", "poor"]),
    ],
)
def test_a_status_does_not_beat_the_real_grade(write, failures, name, old, new):
    paths = [
        write(path, frame(success=np.arange(200) >= failures, **{name: cells * 100}))
        for path, cells in (("a.csv", old), ("b.csv", new))
    ]
    with pytest.raises(InputError, match=f"may be a status. The grade may be in '{name}'"):
        evalaudit.compare(*paths)


def test_a_status_does_not_beat_the_answers(write):
    expected = [f"the answer is {'very ' * 20}long {k}" for k in range(20)]
    path = write("a.csv", frame(success=True, expected=expected, output=[*expected[:15], *"abcde"]))
    offered = asked(evalaudit.summarize, path)
    assert offered[-1] == {"score": ["success"]}
    assert estimates(evalaudit.summarize(path, metric="accuracy", ignore="success")) == [0.75]


def test_side_columns_do_not_block_a_gate_on_right_and_wrong():
    right = np.arange(200) % 10 > 0
    wines = frame(quality=3 + np.arange(200) % 6, label=1, prediction=right.astype(int))
    result = evalaudit.summarize(wines, gate_at="60%")
    assert (metrics(result), result.exit_status) == ([("accuracy", 0.9)], 0)
    pair = [frame(correct=right, similarity_score=np.linspace(0, top, 200)) for top in (1, 0.5)]
    gate = {"gate": "no-worse", "margin": "5%"}
    result = evalaudit.compare(*pair, **gate)
    assert result.exit_status == 0 and "not scored: 'similarity_score'" in result.data["notes"]
    directed = evalaudit.compare(*pair, direction={"similarity_score": "higher"}, **gate)
    assert directed.exit_status == 3


@pytest.mark.parametrize("beside", [{"correct": [0, 1] * 10}, {"label": "a", "prediction": "a"}])
def test_what_may_be_a_grade_and_is_not_scored_is_named(write, beside):
    old = frame(**beside, safety=SCORES, pages=range(20), tokens=range(20), answer_f1=SCORES)
    new = old.assign(safety=SCORES / 9, tokens=7)[::-1]
    notes = evalaudit.compare(write("a.csv", old), write("b.csv", new)).data["notes"]
    assert "not scored: 'answer_f1', 'safety'" in notes
    assert "not scored: 'answer_f1'" in evalaudit.summarize("a.csv").data["notes"]


@pytest.mark.parametrize(
    ("columns", "mean"),
    [
        ({"latency": [1, 2, 3, 0.01], "error": ["", "", "", "connection refused"]}, 2),
        ({"score": [0.8, 0.7, 0.9, 0], "status": ["ok", "ok", "ok", "judge_error"]}, 0.8),
        ({"score": [0.8, 0.7, 0.9, 0], "error_type": ["", "", "", "RateLimitError"]}, 0.8),
        ({"score": [0.8, 0.7, 0.9, 0], "error": ["", "", "", "KeyError: 'choices'"]}, 0.8),
        ({"score": [0.8, 0.7, 0.9, 0], "judge_ok": [True, True, True, False]}, 0.8),
        ({"score": [3, 4, 5, 1], "judge_failed": [False, False, False, True]}, 4),
        ({"passed": [1, 0, 0, 0], "error": ["", "AssertionError", "", "timed out"]}, 1 / 3),
    ],
)
def test_only_rows_on_which_the_evaluation_failed_are_missing(write, columns, mean):
    path = write("a.csv", frame(**columns))
    assert {"missing": "drop"} in asked(evalaudit.summarize, path)
    (model,) = evalaudit.summarize(path, missing="drop").models
    assert (model.n, model.estimate) == (3, approx(mean))


@pytest.mark.parametrize("grade", ["passed", "score"])
@pytest.mark.parametrize(
    "reason",
    [
        {"error": ["", "", "", "NameError: x"]},
        {"tests_failed": [0, 0, 1, 3]},
        {"error_analysis": ["", "", "bad sign", "off by 500"]},
        {"failure_reason": ["", "", "the capital is another", "missed fact"]},
        {"status": ["success", "success", "timeout", "error"]},
        {"failure_reason": ["", "", "did not call the API", "used the wrong API"]},
        {"timeout": 30},
    ],
)
def test_reasons_for_wrong_answers_are_not_missing_data(grade, reason):
    assert estimates(evalaudit.summarize(frame(**{grade: [1, 1, 0, 0]}, **reason))) == [0.5]


@pytest.mark.parametrize(
    ("label", "prediction"),
    [
        (["cat|dog", "cat", "bird"], ["cat", "cat", "bird"]),
        (["cat|dog", "bird|fish"], ["dog|cat", "bird|fish"]),
        (["cat, dog", "bird"], ["dog, cat", "bird"]),
        (["1;2", *"12" * 20], ["1", *"12" * 20]),
    ],
)
def test_several_labels_a_cell_are_noticed_however_few(label, prediction):
    table = frame(label=label, prediction=prediction)
    result = evalaudit.summarize(table)
    assert result.models[0].metric == "micro-f1"
    assert estimates(result) > estimates(evalaudit.summarize(table, match="exact"))


def test_a_name_with_a_comma_and_a_hedged_answer_are_single_answers():
    label = ["Paris, Texas", *["Paris", "Rome"] * 9, "Rome"]
    table = frame(label=label, prediction=[*label[:-1], "Paris|Rome"])
    assert estimates(evalaudit.summarize(table)) == [0.95]


@pytest.mark.parametrize("box", ["x y w h", "left top width height", "cx cy w h", "x0 y0 x1 y1"])
def test_detections_are_refused_however_their_boxes_are_written(box):
    table = frame(**dict.fromkeys(box.split(), (3, 4)), score=[0.9, 0.4])
    with pytest.raises(InputError, match="lists detections"):
        evalaudit.summarize(table)


@pytest.mark.parametrize("name", ["sentiment", "class", "predicted_intent", "topic"])
def test_a_classifiers_confidence_is_not_taken_for_a_grade(name):
    table = frame(text=list("wxyz"), **{name: list("abab")}, score=[0.99, 0.6, 0.8, 0.7])
    assert asked(evalaudit.summarize, table) == [{"score": ["score"]}]
    # The same classes for two models describe the examples, and ratings are no confidences.
    assert evalaudit.compare(table, table.assign(score=0.9)).models[1].estimate == approx(0.9)
    assert estimates(evalaudit.summarize(table.assign(score=[1, 2, 4, 5]))) == [3]


@pytest.mark.parametrize("truth", ["label", "gt", "true"])
def test_a_hypothesis_beside_a_premise_is_no_prediction(truth):
    columns = {"premise": list("pqrs"), "hypothesis": list("wxyz"), truth: list("abab")}
    assert estimates(evalaudit.summarize(frame(**columns, pred=list("abaa")))) == [0.75]
