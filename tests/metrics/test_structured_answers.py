"""Sets of labels, tag sequences, retrieved lists and several references, from file to figure."""

import json

import numpy as np
import pandas as pd
import pytest
import sacrebleu
import seqeval.metrics
from pytest import approx
from sklearn import metrics

import evalaudit
from evalaudit.errors import InputError
from evalaudit.io import arrow, lists
from evalaudit.metrics import sets, tokens
from evalaudit.metrics.base import Answers, Task
from tests import structured_oracles as oracles
from tests.calibration import structured as worlds
from tests.helpers import asked, codes, estimates, span

NAMES = np.array(["ant", "big cat", "cow", "dog", "eel"])


def frame(**columns):
    table = pd.DataFrame(columns)
    return table.assign(id=[f"q{k}" for k in table.index])


def drawn(make, n=80, seed=0):
    return make(np.random.default_rng(seed), n, np.arange(n))


def matrices(as_scores=False):
    a, b = drawn(worlds.label_sets(worlds.COMMON, 2, 3, as_scores))
    cells = a["label"], a["prediction"], b["prediction"]
    return [np.array(list(map(json.loads, own))) for own in cells]


def score(*inputs, **options):
    return estimates(evalaudit.summarize(*inputs, **options))[0]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", oracles.OF_SETS)
def test_sets_agree_with_scikit_learn(name, weighted):
    table = drawn(worlds.label_sets(worlds.COMMON, 2, 3, "auc" in name))[0]
    table |= {"w": np.linspace(0.2, 3, 80)} if weighted else {}
    found = score(frame(**table), metric=name, weight="w" if weighted else None)
    assert found == approx(oracles.OF_SETS[name](table))


@pytest.mark.parametrize("kind", [sets.MacroF1, sets.MacroPrecision, sets.MacroRecall])
@pytest.mark.parametrize("repeats", [False, True])
def test_leaving_an_example_out_is_exact(kind, repeats):
    rng = np.random.default_rng(0)
    true, given = (np.where(rng.random((30, 9)) < 0.4, np.arange(9), -1) for _ in "ab")
    metric = kind(Task(3 if repeats else 9, repeats_classes=repeats))
    data, weight = metric.extract(Answers(given, true)), rng.uniform(1, 2, 30)
    without = [metric.value(np.delete(data, k, 0), np.delete(weight, k)) for k in range(30)]
    expected = metric.value(data, weight) - np.array(without)
    assert metric.changes(data, weight, None, 30) == approx(expected)


WRITERS = {
    "json": lambda row: json.dumps(NAMES[row == 1].tolist()),
    "python": lambda row: str(NAMES[row == 1].tolist()[::-1]),
    "numpy": lambda row: str(NAMES[row == 1]),
    "set": lambda row: str(set(NAMES[row == 1].tolist())),
    "places": lambda row: str(np.flatnonzero(row).tolist()),
    "multi-hot": lambda row: str(row),
    "floats": lambda row: str(row.astype(float)),
    "booleans": lambda row: str((row == 1).tolist()),
    "bars": lambda row: "|".join(NAMES[row == 1]),
    "commas": lambda row: ", ".join(NAMES[row == 1]),
}


@pytest.mark.parametrize("form", WRITERS)
def test_every_way_to_write_a_set(form, tmp_path):
    true, given, _ = matrices()
    cells = [list(map(WRITERS[form], own)) for own in (true, given)]
    frame(labels=cells[0], predictions=cells[1]).to_csv(path := tmp_path / "a.csv", index=False)
    (model,) = evalaudit.summarize(path).models
    assert (model.metric, model.n) == ("micro-f1", 80)
    assert model.estimate == approx(metrics.f1_score(true, given, average="micro"))
    assert score(path, metric="accuracy") == approx(metrics.accuracy_score(true, given))


def test_files_may_write_the_same_labels_in_different_ways_but_not_different_labels():
    true, *given = matrices()
    a, b = (
        frame(label=list(map(WRITERS[form], true)), prediction=list(map(WRITERS[form], own)))
        for form, own in zip(("json", "python"), given, strict=True)
    )
    expected = [metrics.f1_score(true, own, average="macro") for own in given]
    assert estimates(evalaudit.compare(a, b[::-1], metric="f1_macro")) == approx(expected)
    b.loc[3, "label"] = "['yak']"
    with pytest.raises(InputError, match=r"label of example 'q3' is .*yak"):
        evalaudit.compare(a, b)


def test_arrays_and_lists_in_python():
    from scipy.sparse import csr_array

    true, *given = matrices()
    expected = [metrics.f1_score(true, own, average="micro") for own in given]
    for form in (
        np.asarray,
        csr_array,
        np.ndarray.tolist,
        lambda m: [set(NAMES[r == 1]) for r in m],
    ):
        result = evalaudit.compare(*map(form, given), label=form(true))
        assert estimates(result) == approx(expected)
    true, scores, _ = matrices(as_scores=True)
    assert score(scores, label=true) == approx(metrics.roc_auc_score(true, scores))
    assert score(scores, label=true, threshold=0.4) == approx(
        metrics.f1_score(true, scores >= 0.4, average="micro")
    )
    assert asked(evalaudit.summarize, scores, label=true, metric="macro-f1") == [{"threshold": 0.5}]


def test_a_column_a_label_gives_each_label_what_it_would_get_alone():
    key, *models = (pd.DataFrame(own, columns=NAMES) for own in matrices())
    result = evalaudit.compare(*models, answers=key, per_class=True)
    assert [group.value for group in result.groups] == NAMES.tolist()
    for group in result.groups:
        true, given = key[group.value], models[1][group.value]
        found = {own.metric: own for own in group.models if own.name == "model 2"}
        assert list(found) == ["precision", "recall", "specificity", "f1"]
        assert found["f1"].estimate == approx(metrics.f1_score(true, given))
        for name, own in found.items():
            (alone,) = evalaudit.summarize(given, label=true, metric=name).models
            assert (own.estimate, own.n, *span(own)) == approx(
                (alone.estimate, alone.n, *span(alone))
            )
    assert score(models[0], answers=key, metric="recall", positive="cow") == approx(
        metrics.recall_score(key["cow"], models[0]["cow"])
    )
    assert asked(evalaudit.summarize, models[0], answers=key, metric="f1") == [
        {"metric": ["micro-f1"]},
        {"metric": ["macro-f1"]},
    ]


def test_label_is_repeated_for_a_column_a_label(cli, tmp_path):
    true, scores, _ = matrices(as_scores=True)
    columns = {
        "cat": true[:, 0],
        "dog": true[:, 1],
        "dog_prob": scores[:, 1],
        "cat_prob": scores[:, 0],
    }
    frame(**columns).to_csv(path := tmp_path / "a.csv", index=False)
    result = evalaudit.summarize(path, label=["cat", "dog"], per_class=True)
    expected = metrics.roc_auc_score(true[:, :2], scores[:, :2], average=None)
    assert [estimates(group)[0] for group in result.groups] == approx(expected)
    printed = cli("summarize", path, "--label", "cat", "--label", "dog", "--json")
    assert json.loads(printed.stdout)["models"][0]["estimate"] == approx(expected.mean())
    with pytest.raises(InputError, match="needs 2 columns"):
        evalaudit.summarize(path, label=["cat", "dog"], probability="cat_prob")


def test_a_missing_set_is_not_an_empty_one():
    table = frame(label=['["a"]', '["a", "b"]', '["c"]'], prediction=['["a"]', "[]", ""])
    assert asked(evalaudit.summarize, table) == [{"missing": "wrong"}, {"missing": "drop"}]
    assert score(table, missing="drop") == approx(2 / 4)
    assert score(table, missing="wrong") == approx(2 / 7)  # it says a and b, and misses c


def test_labels_that_no_example_has():
    table = frame(label=['["a"]', '["a", "b"]'], prediction=['["A", "z"]', '["a"]'])
    result = evalaudit.summarize(table, metric=["micro-precision", "macro-f1"])
    assert estimates(result) == approx([2 / 3, 1 / 2])
    assert "stray-predictions" in codes(result)
    assert any("leaves out" in note and "'z'" in note for note in result.to_dict()["data"]["notes"])
    with pytest.raises(InputError, match="no predicted class"):
        evalaudit.summarize(table.assign(prediction=["[0]", "[0, 2]"]))


@pytest.mark.parametrize(
    "cells", [["[3, 7]", "[2, 9]"], ["[0, 3, 0, 0]", "[1, 1]"], ["[[1, 2]]"] * 2]
)
def test_points_and_sequences_of_numbers_are_not_taken_for_sets(cells):
    offers = asked(evalaudit.summarize, frame(label=cells, prediction=cells))
    assert offers[0]["match"] == "exact"


def test_averages_of_single_labels():
    true, given = np.random.default_rng(0).integers(3, size=(2, 60))
    for name in ("precision", "recall"):
        expected = oracles.SCORES[name](true, given, average="macro")
        assert score(given, label=true, metric=f"{name}_macro") == approx(expected)
    assert score(given / 2, label=true % 2, metric="macro-auc") == approx(
        metrics.roc_auc_score(true % 2, given)
    )


@pytest.mark.parametrize("items", [["a, b", 'say "c"', "it's", "é\n", "[x]"], ["a", "b c"], []])
@pytest.mark.parametrize("write", [json.dumps, str, lambda own: str(np.array(own))])
def test_items_keep_their_commas_and_quotes(items, write):
    found = lists.split(arrow.strings([write(items)]))
    assert arrow.take(found.names, found.code).to_pylist() == items


@pytest.mark.parametrize("letters", ["BI", "BIES"])
def test_spans_agree_with_seqeval_on_any_tags(letters):
    rng = np.random.default_rng(1)
    tags = ["O", "O", *(f"{letter}-{kind}" for letter in letters for kind in ("PER", "LOC-X"))]
    true = [rng.choice(tags, length).tolist() for length in rng.integers(1, 9, 200)]
    given = [[tag if rng.random() < 0.8 else str(rng.choice(tags)) for tag in own] for own in true]
    result = evalaudit.summarize(
        given, label=true, metric=["precision", "recall", "f1", "macro-f1"], per_class=True
    )
    report = seqeval.metrics.classification_report(true, given, output_dict=True)
    parts = ("precision", "recall", "f1-score")
    expected = [*map(report["micro avg"].get, parts), report["macro avg"]["f1-score"]]
    assert estimates(result) == approx(expected)
    assert [group.value for group in result.groups] == ["LOC-X", "PER"]
    for group in result.groups:
        assert estimates(group) == approx([report[group.value][part] for part in parts])


def conll(path, *columns, separator=" ", start=""):
    sentences = (zip(*map(str.split, row), strict=True) for row in zip(*columns, strict=True))
    lines = (
        "".join(separator.join(["#", "NN", *tags]) + "\n" for tags in own) for own in sentences
    )
    path.write_text(start + "\n".join(lines).replace("#", "word", 3))
    return path


@pytest.mark.parametrize(("name", "separator"), [("a.txt", " "), ("a.tsv", "\t"), ("a.conll", " ")])
def test_conll_files(name, separator, tmp_path):
    table = drawn(worlds.tagged(0.1, 0.1), 30)[0]
    expected = oracles.OF_SPANS["span-f1"](table)
    path = conll(
        tmp_path / name, *table.values(), separator=separator, start="-DOCSTART- -X- O O\n\n"
    )
    (model,) = evalaudit.summarize(path).models
    assert (model.metric, model.n, model.estimate) == ("span-f1", 30, approx(expected))
    key = conll(tmp_path / "key.txt", table["prediction"], table["label"])
    assert score(conll(path, table["prediction"]), answers=key) == approx(expected)


def test_faulty_tags_are_named(tmp_path):
    (path := tmp_path / "a.conll").write_text("a B-X B-X\nb O O\n\nc B-X\nd O O\n")
    with pytest.raises(InputError, match="line 4"):
        evalaudit.summarize(path)
    path.write_text("EU NNP B-NP B-ORG\nrejects VBZ B-VP O\n")
    with pytest.raises(InputError, match="no predicted class"):
        evalaudit.summarize(path)
    for given, fault in (("B-X O O", "3 predicted tags and 2 true"), ("X O", "'X' is not a tag")):
        with pytest.raises(InputError, match=f"row 2: .*{fault}"):
            evalaudit.summarize(frame(label=["B-X O"] * 2, prediction=["B-X O", given]))


def test_columns_of_tags_are_found_by_name(tmp_path):
    table = drawn(worlds.tagged(0.1, 0.1, shortest=20), 30)[0]
    true, given = ([row.split() for row in own] for own in table.values())
    rows = frame(tokens=[["word"] * 20] * 30, ner_tags=true, pred_tags=given)
    rows.to_json(path := tmp_path / "a.jsonl", orient="records", lines=True)
    assert score(path) == approx(oracles.OF_SPANS["span-f1"](table))


@pytest.mark.parametrize("name", oracles.OF_LISTS)
def test_retrieved_lists_agree_with_trec_eval(name):
    tables = drawn(worlds.retrieved(1, 2))
    result = evalaudit.compare(frame(**tables[0]), frame(**tables[1])[::-1], metric=name)
    assert estimates(result) == approx(list(map(oracles.OF_LISTS[name], tables)))


def test_repeated_ids_and_queries_with_nothing_to_find():
    table = frame(retrieved=[["a", "a", "c"], ["b"], []], relevant=[["a", "b"], [], ["c"]])
    (model,) = evalaudit.summarize(table, metric="recall@2").models
    assert (model.estimate, model.n) == (0.25, 2)
    assert evalaudit.summarize(table).models[0].metric == "ndcg@10"
    assert score(table.assign(relevant=["c", "b", "c"]), metric="mrr") == approx(4 / 9)


def texts():
    a, b = drawn(worlds.text(0.3, 0.3), 40)
    given = [f"The {line.title()}, too." for line in a["hypothesis"]]
    return given, a["reference"].tolist(), b["hypothesis"].tolist()


@pytest.mark.parametrize("name", oracles.OF_TEXTS)
def test_text_metrics_agree_with_their_libraries(name):
    given, first, second = texts()
    several = [
        [one, other][: 1 + k % 2] for k, (one, other) in enumerate(zip(first, second, strict=True))
    ]
    for references in (first, several)[: 1 if name == "cer" else 2]:
        table = {"hypothesis": ["", *given[1:]], "reference": references}
        assert score(frame(**table), metric=name) == approx(oracles.OF_TEXTS[name](table))


@pytest.mark.parametrize("name", ["bleu", "chrf"])
def test_several_references(name, cli, tmp_path):
    given, first, second = texts()
    given, oracle = [line.lower() for line in given], getattr(sacrebleu, f"corpus_{name}")
    for file, lines in (("out", given), ("ref1", first), ("ref2", second)):
        (tmp_path / f"{file}.txt").write_text("\n".join(lines) + "\n")
    keys = ["--answers", tmp_path / "ref1.txt", "--answers", tmp_path / "ref2.txt"]
    printed = cli("summarize", tmp_path / "out.txt", *keys, "--metric", name, "--json")
    (model,) = json.loads(printed.stdout)["models"]
    assert model["estimate"] == approx(oracle(given, [first, second]).score)
    assert "nrefs:2" in model["signature"]
    second[:20] = [None] * 20
    table = frame(hypothesis=given, a=first, b=second)
    assert score(table, label=["a", "b"], metric=name) == approx(
        oracle(given, [first, second]).score
    )
    with pytest.raises(InputError, match="one reference"):
        score(table, label=["a", "b"], metric="wer")


def test_accepted_answers():
    table = frame(
        answers=[["Paris", "the city of Paris"], ["1, 2"], []], prediction=["paris", "2", ""]
    )
    assert {"metric": ["token-f1"]} in asked(evalaudit.summarize, table)
    assert score(table, metric="exact-match") == approx(2 / 3)
    assert score(table, metric="token-f1") == approx((1 + 2 / 3 + 1) / 3)


LANGUAGES = {
    "zh": ("今天的天气非常好,我们去公园散步吧。", "今天天气很好,我们去公园散步。"),
    "ja-mecab": (
        "今日はとても天気が良いので公園へ行きます。",
        "今日は天気が良いので公園に行きます。",
    ),
    "ko-mecab": (
        "오늘은 날씨가 아주 좋아서 공원에 갑니다.",
        "오늘은 날씨가 좋아서 공원으로 갑니다.",
    ),
}


@pytest.mark.parametrize("tokenizer", LANGUAGES)
def test_the_tokeniser_suits_the_language(tokenizer, monkeypatch):
    true, given = ([line] * 3 for line in LANGUAGES[tokenizer])
    table = frame(reference=true, hypothesis=given)
    bleu = {
        t: sacrebleu.corpus_bleu(given, [true], tokenize=t).score
        for t in (tokenizer, "char", "intl")
    }
    assert score(table, metric="bleu") == approx(bleu[tokenizer])
    assert score(table, metric="bleu", tokenize="intl") == approx(bleu["intl"])
    assert 0.5 < score(table, metric="rouge-l") < 1
    assert 0 < score(table, metric="wer", tokenize=tokenizer) < 0.5
    if tokenizer != "zh":
        monkeypatch.setattr(tokens, "find_spec", lambda name: None)
        result = evalaudit.summarize(table, metric="bleu")
        assert estimates(result) == approx([bleu["char"]])
        assert any(tokenizer in note for note in result.to_dict()["data"]["notes"])


def test_tokenize_is_checked():
    table = frame(reference=["a b c"], hypothesis=["a b"])
    with pytest.raises(InputError, match="13a"):
        score(table, metric="bleu", tokenize="moses")
    with pytest.raises(InputError, match="no metric in use"):
        score(table, metric="chrf", tokenize="zh")


def test_one_hot_labels_beside_predicted_classes():
    true, given = np.random.default_rng(0).integers(3, size=(2, 40))
    assert score(given, label=np.eye(3)[true], metric="accuracy") == approx(np.mean(true == given))


def test_two_keys_of_zeros_and_ones_are_not_a_row_of_labels():
    keys = [frame(label=[1, 0, 0]), frame(label=[0, 0, 1])]
    offers = asked(evalaudit.summarize, frame(prediction=[1, 1, 1]), answers=keys)
    assert offers[0] == {"metric": ["exact-match"]}


def test_a_feature_that_the_key_shares_is_not_taken_for_a_label():
    key = frame(survived=[0, 1, 1, 0], male=[1, 1, 0, 0])
    offers = asked(evalaudit.summarize, key.assign(survived=[0, 1, 0, 0]), answers=key)
    assert offers == [{"label": "survived"}, {"label": ["survived", "male"]}]


def test_specificity_of_one_label_and_of_all():
    key, given, _ = (pd.DataFrame(own, columns=NAMES) for own in matrices())
    options = {"answers": key, "metric": "specificity"}
    for more, part in (({"positive": "cow"}, ["cow"]), ({"per_class": True}, NAMES)):
        cells = (own[part].to_numpy().ravel() for own in (key, given))
        assert score(given, **options, **more) == approx(metrics.recall_score(*cells, pos_label=0))


def test_an_exact_match_that_the_file_has_is_used():
    table = frame(label=["The Hague", "Rome"], prediction=["Hague", "Oslo"], exact_match=[1, 0])
    assert score(table, metric="exact-match") == 0.5
    assert score(table, metric="exact-match", prediction="prediction") == 0


def test_squad_answers(tmp_path):
    answers = [{"text": ["New York", "NYC"], "answer_start": [3, 9]}] * 2
    rows = frame(answers=answers, prediction=["york", "nyc"])
    rows.to_json(path := tmp_path / "a.jsonl", orient="records", lines=True)
    assert score(path, metric="token-f1") == approx((2 / 3 + 1) / 2)


def test_lists_that_are_all_empty():
    with pytest.raises(InputError, match="nothing to score"):
        evalaudit.summarize(frame(label=["[]"] * 3, prediction=["[]"] * 3), per_class=True)


def test_a_semicolon_among_sentences_makes_no_set():
    given, true, _ = texts()
    table = frame(reference=["Yes; sir", "Yes", *true], hypothesis=["Yes", "Yes", *given])
    assert asked(evalaudit.summarize, table)[0]["match"] == "exact"
    assert score(table, metric="cer") == approx(oracles.OF_TEXTS["cer"](table))


def test_an_example_is_fixed_or_broken_by_its_own_score():
    true, *given = matrices()
    before, after = (
        np.array([metrics.f1_score(*rows, zero_division=1) for rows in zip(true, own, strict=True)])
        for own in given
    )
    for name in ("micro-f1", "macro-f1"):
        (pair,) = evalaudit.compare(*given, label=true, metric=name).comparisons
        assert (pair.fixed, pair.broken) == (sum(after > before), sum(after < before))
