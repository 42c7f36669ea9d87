import gzip
import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.stats.proportion import confint_proportions_2indep

import evalaudit
from evalaudit import InputError
from evalaudit.io import corpus
from tests.calibration import audits
from tests.helpers import frame


def checked(name, *inputs, **options):
    return next(check for check in evalaudit.check(*inputs, **options).checks if check.name == name)


def drawn(seed, n=600, **design):
    return pd.DataFrame(audits.examples(np.random.default_rng(seed), n, str(seed), **design))


def test_every_check_reports_and_says_what_it_needs():
    checks = evalaudit.check(frame(correct=[1, 0])).checks
    assert [check.status for check in checks] == ["skipped"] * 8
    assert "--train" in checks[0].message


def test_leakage_by_text_gives_the_score_without_it():
    test = frame(
        text=["What is 2+2?", "What is 2*2?", "Name a fish", "Say hi"], correct=[1, 0, 0, 1]
    )
    check = checked("leakage", test, train=frame(text=["  what is  2+2", "other"]))
    assert (check.status, check.figures["first_ids"]) == ("problem", ["q0"])
    assert [score.estimate for score in check.scores] == approx([0.5, 1 / 3, 1])
    assert [
        evalaudit.check(test, train=test, strict=strict).exit_status for strict in (False, True)
    ] == [0, 3]


@pytest.mark.parametrize(
    ("ids", "status"), [(range(4), "skipped"), (["a7", "b2", "c9", "d4"], "problem")]
)
def test_leakage_by_id_unless_they_are_row_numbers(ids, status):
    assert (
        checked(
            "leakage", frame(id=ids, correct=[1, 0, 1, 1]), train=frame(id=list(ids)[:3])
        ).status
        == status
    )


def test_leakage_of_clusters_needs_no_predictions():
    check = checked(
        "leakage", frame(patient=list("aabb"), label=[1, 0, 1, 0]), train=frame(patient=list("bcc"))
    )
    assert (check.status, check.figures["shared_clusters"], check.figures["count"]) == (
        "problem",
        1,
        2,
    )


LONG = "the quick brown fox jumps over the lazy dog while seven sleepy owls watch from an old oak"
SHORT = "Où est la bibliothèque de l\u2019école s'il vous plaît"
CHINESE = "今天天气很好我们一起去公园散步然后吃饭"


@pytest.mark.parametrize("name", ["web.txt", "web.jsonl", "web.jsonl.gz"])
@pytest.mark.parametrize("offset", [0, corpus.BLOCK // 2 - 30])
def test_contamination(write, name, offset):
    items = [
        LONG,
        SHORT,
        CHINESE,
        LONG.replace("lazy", "idle").replace("the quick", "a quick"),
        "too short",
    ]
    pages = [
        "x" * offset + " " + LONG.upper().replace(" over ", ",\nover ")[4:],
        f"Il dit: {SHORT.upper()}?".replace("\u2019", "'"),
        f"他说“{CHINESE}”。",
        "too short",
    ]
    content = "\n".join(
        pages if name == "web.txt" else (json.dumps({"text": page}) for page in pages)
    ).encode()
    check = checked(
        "contamination",
        frame(text=items, correct=[1, 1, 1, 0, 0]),
        corpus=write(name, gzip.compress(content) if "gz" in name else content),
    )
    assert (check.figures["first_ids"], check.figures["not_searched"]) == (["q0", "q1", "q2"], 1)
    assert [score.estimate for score in check.scores] == [0.6, 0, 1]
    assert "copies, not paraphrases" in check.message


def test_a_shared_template_is_not_contamination(write):
    table = frame(text=[f"{LONG} item{k} a b" for k in range(200)])
    assert checked("contamination", table, corpus=write("web.txt", LONG)).status == "ok"


def test_duplicates_and_conflicts():
    table = frame(
        text=["A cat.", "a cat", "a dog", "A dog", "a hen"], label=list("xxxyx"), prediction="x"
    )
    check = checked("duplicates", table)
    assert (check.status, check.figures["count"], check.figures["conflicts"]) == ("problem", 2, 1)


def test_order_and_the_training_gap_are_only_notes():
    table = drawn(0)
    result = evalaudit.check(
        table.sort_values("label"),
        train=drawn(1).assign(prediction=lambda t: t["label"]),
        strict=True,
    )
    statuses = {check.name: check.status for check in result.checks}
    assert (statuses["row-order"], statuses["overfitting"], result.exit_status) == (
        "note",
        "note",
        0,
    )
    assert "see the notes on row-order and overfitting" in result.summary[0]


def test_the_training_gap_is_newcombes():
    check = checked(
        "overfitting",
        frame(correct=np.arange(200) < 160),
        train=frame(correct=np.arange(300) < 285),
    )
    assert (check.figures["low"], check.figures["high"]) == approx(
        confint_proportions_2indep(285, 300, 160, 200, method="newcomb")
    )


@pytest.mark.parametrize(
    "layout",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y/%m/%d", "%Y-%m-%dT%H:%M:%SZ"],
)
def test_drift_under_any_spelling_of_dates(layout):
    table = drawn(0, decline=0.5)
    dates = (pd.Timestamp("2026-01-01") + pd.to_timedelta(table["day"], "D")).dt.strftime(layout)
    check = checked("drift", table.assign(day=dates), time="day")
    assert (check.status, check.figures) == ("problem", checked("drift", table, time="day").figures)


def test_ambiguous_or_unreadable_dates():
    with pytest.raises(InputError, match="day or the month first"):
        evalaudit.check(frame(day=["01/02/2026", "02/01/2026"], correct=[1, 0]), time="day")
    with pytest.raises(InputError, match="row 2: 'soon'"):
        evalaudit.check(frame(day=["2026-01-01", "soon"], correct=[1, 0]), time="day")


def test_label_shift_recovers_the_live_mix():
    mix = np.array([0.2, 0.2, 0.6])
    check = checked(
        "label-shift", drawn(0, 4000), target=drawn(1, 8000, classes=mix)[["prediction"]]
    )
    assert [part["live"] for part in check.figures["mix"]] == approx(mix, abs=0.04)
    assert (
        check.status == "problem"
        and check.scores[1].low < mix @ audits.SKILL @ audits.GROUPS < check.scores[1].high
    )


@pytest.mark.parametrize("column", ["prediction", "probability"])
def test_label_shift_takes_no_blank_for_a_class(column):
    answers = [0, 1] if column == "prediction" else [0.1, 0.9]
    test = frame(label=[0, 1] * 200, **{column: answers * 180 + answers[::-1] * 20})
    live = frame(**{column: [*answers, None] * 200})
    with pytest.raises(InputError, match=r"row 3: the prediction is blank \(200 rows"):
        evalaudit.check(test, target=live)


def test_label_shift_says_when_it_cannot_tell():
    table = drawn(0).assign(prediction=np.random.default_rng(5).integers(3, size=600))
    check = checked("label-shift", table, target=table[["prediction"]])
    assert (check.figures["near_singular"], check.scores) == (True, [])


def test_covariate_shift_reweights_and_names_what_is_lacking():
    test = frame(region=["n"] * 300 + ["s"] * 100, correct=[1] * 300 + [1, 0] * 50)
    check = checked(
        "covariate-shift",
        test,
        target=frame(region=["n"] * 100 + ["s"] * 300 + ["w"] * 100),
        by="region",
    )
    assert (check.status, check.figures["missing_groups"]) == ("problem", ["w"])
    assert (check.scores[1].estimate, check.figures["effective_n"]) == approx(
        (0.625, 1 / (0.25**2 / 300 + 0.75**2 / 100))
    )
