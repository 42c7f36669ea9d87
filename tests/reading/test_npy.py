"""A .npy file holds grades, or beside the answers, predictions or probabilities."""

import io

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

import evalaudit
from evalaudit import InputError
from tests.helpers import estimates, frame

RANDOM = np.random.default_rng(0)
TRUTH, CHANCES = RANDOM.integers(3, size=60), RANDOM.dirichlet([1, 1, 1], 60)


@pytest.fixture
def save(write):
    def save(name, cells):
        np.save(stream := io.BytesIO(), cells)
        return write(f"{name}.npy", stream.getvalue())

    return save


@pytest.mark.parametrize("kind", [bool, "u1", ">i4", "f2"])
def test_zeros_and_ones_are_grades(save, kind):
    result = evalaudit.summarize(save("a", np.array([[1], [0], [1], [1]], kind)))
    assert (result.models[0].metric, estimates(result)) == ("accuracy", [0.75])


def test_other_grades_have_no_direction_until_named(save):
    files = [save("a", CHANCES[:, 0]), save("b", CHANCES[:, 0] / 2)]
    assert estimates(evalaudit.summarize(files[0])) == approx([CHANCES[:, 0].mean()])
    assert evalaudit.compare(*files).comparisons[0].verdict not in ("better", "worse")
    assert evalaudit.compare(*files, score="loss").comparisons[0].verdict == "better"


@pytest.mark.parametrize("name", ["y_pred", "test_preds", "ypred2", "labels", "val-probs"])
def test_predictions_alone_are_not_averaged(save, name):
    path = save(name, [0, 1, 1, 1])
    with pytest.raises(InputError, match="true labels with answers="):
        evalaudit.summarize(path)
    assert estimates(evalaudit.summarize(path, score="correct")) == [0.75]


@pytest.mark.parametrize("classes", [[0, 1, 2], [1, 2, 3], [2, 10, 11], ["ant", "bee", "cat"]])
@pytest.mark.parametrize("form", ["npy", "csv", "frame"])
def test_columns_are_the_classes_in_sorted_order(save, write, classes, form):
    labels = np.array(classes)[TRUTH]
    answers = {
        "npy": save("y", labels),
        "csv": write("y.csv", frame(label=labels)),
        "frame": frame(label=labels),
    }[form]
    path = save("a", np.asfortranarray(CHANCES))
    result = evalaudit.summarize(path, answers=answers, metric=["accuracy", "log-loss"])
    expected = [np.mean(CHANCES.argmax(1) == TRUTH), metrics.log_loss(TRUTH, CHANCES)]
    assert estimates(result) == approx(expected)


def test_predictions_against_one_hot_labels(save):
    guesses = CHANCES.argmax(1)
    result = evalaudit.summarize(save("a", guesses), answers=save("y", np.eye(3)[TRUTH]))
    assert estimates(result) == approx([np.mean(guesses == TRUTH)])


def test_predictions_beside_labels_in_memory(save):
    assert estimates(evalaudit.summarize(save("a", [0, 1, 1, 1]), label=[0, 1, 0, 0])) == [0.5]


def test_one_probability(save):
    path, answers = save("a", CHANCES[:, 0]), save("y", TRUTH == 0)
    result = evalaudit.summarize(path, answers=answers, metric="auc")
    assert estimates(result) == approx([metrics.roc_auc_score(TRUTH == 0, CHANCES[:, 0])])


def test_fields_are_columns(save):
    cells = np.array([(1, 1), (0, 1), (2, 2), (0, 0)], [("label", int), ("prediction", int)])
    assert estimates(evalaudit.summarize(save("a", cells))) == [0.75]


def test_metadata_is_named_for_its_file(save):
    sites = save("site", ["x", "x", "y", "y"])
    result = evalaudit.summarize(save("a", [1, 0, 1, 1]), metadata=sites, by="site")
    assert len(result.groups) == 2


def test_an_array_beside_a_table_is_not_data(save, write):
    write("out/a.csv", "id,correct / 1,1 / 2,0")
    save("out/embeddings", CHANCES)
    assert estimates(evalaudit.summarize("out")) == [0.5]


@pytest.mark.parametrize(
    ("cells", "labels", "cause"),
    [
        (np.array([1, None]), None, "pickled"),
        (CHANCES, None, r"shape \(60, 3\)"),
        (np.float64(1), None, r"shape \(\)"),
        (np.zeros(0), None, "no rows"),
        (CHANCES, TRUTH % 2 + 5, "3 columns.*2 classes"),
        (TRUTH, TRUTH[1:], "counts differ"),
        (CHANCES, np.ones((60, 3)), "shape"),
    ],
)
def test_arrays_that_do_not_fit(save, cells, labels, cause):
    options = {} if labels is None else {"answers": save("y", labels)}
    with pytest.raises(InputError, match=cause):
        evalaudit.summarize(save("a", cells), **options)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-1],
        lambda data: data[:20],
        lambda data: data + data,
        lambda data: b"text",
        lambda data: data.replace(b"(60,), }      ", b"(9999,9999), }"),
    ],
)
def test_a_damaged_file(write, damage):
    np.save(stream := io.BytesIO(), TRUTH)
    with pytest.raises(InputError, match=r"damaged \.npy"):
        evalaudit.summarize(write("a.npy", damage(stream.getvalue())))
