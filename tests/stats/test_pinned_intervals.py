"""The values of intervals, pinned so that switching off any one rule in docs/methods.md fails.

These say that a number has not moved; tests/calibration says whether it is right. They use the
public API alone, so they hold while the internals move. After an intended change, run with
UPDATE_GOLDEN=1 and read the diff of pinned_intervals.json.

Only the cases named `chi-squared/...` and `f-tail/...` rest on those two distributions.
"""

import json
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evalaudit import cluster_bootstrap, compare, power, summarize, sweep_correct

PINNED = Path(__file__).with_name("pinned_intervals.json")
FIGURE = (
    *("method", "estimate", "low", "high", "se", "p_value", "p_unadjusted"),
    *("naive", "bootstrap", "design_effect", "effective_n", "icc"),
)
PLAN = ("n", "clusters", "delta", "power", "half_width", "disagreement", "design_effect")


# Data. Each function gives a table a model. RandomState's streams are frozen across numpy's
# versions, and rounding hides the last bits, in which platforms differ.


def table(**columns):
    frame = pd.DataFrame(columns).round(6)
    return frame if "id" in frame else frame.assign(id=np.arange(len(frame)))


def latent(rng, n, models=2):
    """A standard normal for each model and example, mostly shared between the models."""
    return 0.8 * rng.normal(size=n) + 0.6 * rng.normal(size=(models, n))


def graded(n, skills=(0.5, 0.9), seed=1):
    noise = latent(np.random.RandomState(seed), n, len(skills))
    return [table(correct=(z < skill) * 1) for z, skill in zip(noise, skills, strict=True)]


def counts(n, fixed, broken, wrong=0):
    before, after = [0] * fixed + [1] * broken, [1] * fixed + [0] * broken
    rest = [0] * wrong + [1] * (n - fixed - broken - wrong)
    return [table(correct=own + rest) for own in (before, after)]


def gains(n, *fixed):
    """A baseline that is half right, then candidates that each fix so many and break 2."""
    return [table(correct=np.arange(n) < n // 2)] + [
        table(correct=(np.arange(n) >= 2) & (np.arange(n) < n // 2 + count)) for count in fixed
    ]


def scores(n, shape=lambda z: 50 + 5 * z, seed=2):
    before, after = latent(np.random.RandomState(seed), n)
    return [table(score=shape(before)), table(score=shape(after + 0.3))]


def listed(*models):
    return [table(score=np.array(own, float)) for own in models]


def skewed(z):
    return 100 * np.exp(z)


def unit(z):
    return 1 / (1 + np.exp(-z - 2))


def stars(z):
    return np.clip(np.round(4.3 + z), 1, 5)


def outliers(n, rare):
    before, after = scores(n)
    after.loc[: rare - 1, "score"] += 200
    return [before, after]


def classes(n, shares, skills=(0.7, 1.1), seed=3):
    rng, count = np.random.RandomState(seed), len(shares)
    label = rng.choice(count, n, p=np.divide(shares, sum(shares)))
    wrong = (label + rng.randint(1, count, n)) % count
    return [
        table(label=label, prediction=np.where(z < skill, label, wrong))
        for z, skill in zip(latent(rng, n), skills, strict=True)
    ]


def probabilities(n, prevalence=0.3, gaps=(1.2, 1.8), sharpness=1.0, seed=4):
    rng = np.random.RandomState(seed)
    label = (rng.rand(n) < prevalence) * 1
    logits = [
        gap * (z + gap * (label - 0.5)) + np.log(prevalence / (1 - prevalence))
        for z, gap in zip(latent(rng, n), gaps, strict=True)
    ]
    return [table(label=label, probability=1 / (1 + np.exp(-sharpness * x))) for x in logits]


def class_probabilities(n):
    rng = np.random.RandomState(5)
    label = rng.randint(3, size=n)
    odds = [np.exp(rng.normal(size=(3, n)) + gap * np.eye(3)[:, label]) for gap in (2, 3.5)]
    return [table(label=label, **{f"prob_{k}": o[k] / o.sum(0) for k in range(3)}) for o in odds]


def numbers(n):
    rng = np.random.RandomState(6)
    label = rng.normal(size=n)
    errors = latent(rng, n) * [[0.6], [0.4]]
    return [table(label=label, prediction=label + error) for error in errors]


def sentences(n, rates=(0.3, 0.2)):
    rng = np.random.RandomState(7)
    words = [a + b + c for a in "bdklmst" for b in "aeiou" for c in "nrt"]
    said = [rng.choice(words, length) for length in rng.randint(4, 15, n)]

    def heard(line, rate):
        return " ".join(np.where(rng.rand(len(line)) < rate, rng.choice(words, len(line)), line))

    return [
        table(reference=[" ".join(s) for s in said], hypothesis=[heard(s, rate) for s in said])
        for rate in rates
    ]


def rankings(n):
    rng = np.random.RandomState(8)
    query, document = np.divmod(np.arange(n * 8), 8)
    relevance = (rng.rand(n * 8) < 0.2) * rng.randint(1, 3, n * 8) + (document == 0)
    columns = {"query": query, "document": document, "relevance": relevance}
    return [
        pd.DataFrame(columns | {"score": (gap * relevance + z).round(6)})
        for z, gap in zip(latent(rng, n * 8), (0.4, 0.9), strict=True)
    ]


def clustered(sizes, shape=None, skills=(0.5, 0.9), seed=9):
    """Each model has an effect of its own in each cluster. With `shape`, scores, not grades."""
    rng, speaker = np.random.RandomState(seed), np.repeat(np.arange(len(sizes)), sizes)
    noise = 0.7 * latent(rng, len(speaker)) + 0.7 * latent(rng, len(sizes))[:, speaker]
    return [
        table(speaker=speaker, **{"score": shape(z + skill)} if shape else {"correct": z < skill})
        for z, skill in zip(noise, skills, strict=True)
    ]


def dealt(tables, clusters):
    return [own.assign(speaker=np.arange(len(own)) % clusters) for own in tables]


def in_tasks(tables, sizes):
    return [own.assign(task=np.repeat(list("uvwxyz")[: len(sizes)], sizes)) for own in tables]


def weighted(tables, sigma=1.0):
    weight = np.exp(sigma * np.random.RandomState(10).normal(size=len(tables[0]))).round(6)
    return [own.assign(w=weight) for own in tables]


def draws(n, fewest, most):
    rng, tables = np.random.RandomState(11), []
    ease = rng.rand(n)
    for exponent in (1.5, 0.9):
        question = np.repeat(np.arange(n), rng.randint(fewest, most + 1, n))
        right = rng.rand(len(question)) < ease[question] ** exponent
        tables.append(table(id=question, correct=right * 1))
    return tables


def runs(n, each, sd=0.25, seed=12):
    rng, tables = np.random.RandomState(seed), []
    hardness = rng.normal(size=n)
    for model, count in enumerate(each):
        skill = 0.6 + 0.3 * model + sd * rng.normal(size=(count, 1))
        right = hardness + 0.5 * rng.normal(size=(count, n)) < skill
        run, example = np.divmod(np.arange(count * n), n)
        tables.append(table(id=example, seed=run, correct=right.ravel() * 1))
    return tables


def run_scores(each, sds):
    rng = np.random.RandomState(13)
    return [
        pd.DataFrame({"seed": range(count), "score": (80 + m + sd * rng.randn(count)).round(3)})
        for m, (count, sd) in enumerate(zip(each, sds, strict=True))
    ]


def fold_scores(folds, repeats, models=2, first_gain=0.0):
    repeat, fold = np.divmod(np.arange(folds * repeats), folds)
    values = 0.8 + 0.02 * latent(np.random.RandomState(14), len(fold), models)
    values[1:, :2] += first_gain
    return [
        pd.DataFrame({"repeat": repeat, "fold": fold, "accuracy": (own + 0.01 * m).round(4)})
        for m, own in enumerate(values)
    ]


# Cases


def case(command, tables=(), **options):
    inputs = [dict(zip("abcdefghijkl", tables, strict=False))] if tables else []
    return command, inputs, options


def pair(tables, **options):
    """A comparison holds each model's own interval too."""
    return case(compare, tables, **options)


def sweep(tables, **options):
    return case(sweep_correct, tables, resamples=2000, **options)


UNEQUAL = (40, 20, 12, 8, 6, 5, 4, 3, 2)
LADDER = (0.0, 0.45, 0.6, 0.7, 0.75, 0.8)
BY_SPEAKER = {"cluster": "speaker"}
MEDIAN, BOOTSTRAP = {"metric": "median"}, {"method": "bootstrap", "resamples": 400}
OF_CLASSES = ["balanced-accuracy", "macro-f1", "weighted-f1", "mcc"]
OF_POSITIVES, OF_RANKS = ["precision", "recall", "f1"], ["auc", "average-precision"]
OF_PROBABILITIES, OF_NUMBERS = ["brier", "log-loss", "ece"], ["mae", "rmse", "r2"]
PERFECT = (9, 9)

CASES = {
    "counts/wilson-and-continuity-corrected-tango": pair(counts(100, 12, 4, 15)),
    "counts/all-right-and-no-disagreement": pair(counts(20, 0, 0)),
    "counts/confidence-of-99": pair(counts(60, 9, 1, 3), confidence=0.99),
    "mean/symmetric": pair(scores(40)),
    "mean/large-sample": pair(scores(400)),
    "mean/stretch-toward-long-upper-tail": pair(scores(60, skewed)),
    "mean/stretch-toward-long-lower-tail": pair(scores(60, lambda z: -skewed(z))),
    "mean/growth-capped-on-small-sample": pair(scores(8, skewed)),
    "mean/growth-from-closed-end": pair(scores(30, skewed), range="0:inf"),
    "mean/heavy-tail-degrees-of-freedom-at-floor": pair(outliers(80, 1)),
    "mean/heavy-tail-degrees-of-freedom": pair(outliers(120, 6)),
    "mean/wilson-shape-in-range": pair(scores(30, lambda z: unit(3 * z)), range="0:1"),
    "mean/unseen-floor": pair(scores(40, lambda z: 0.8 + z / 100), range="0:1"),
    "mean/ratings-show-own-range": pair(listed([1, 2] + [5] * 38, [2, 2] + [5] * 38)),
    "mean/ratings-of-11-values": pair(listed(np.arange(44) % 11, np.r_[1, 1:44] % 11)),
    "mean/12-values-are-not-ratings": pair(listed(np.arange(48) % 12, np.r_[1, 1:48] % 12)),
    "mean/values-that-do-not-recur-are-not-ratings": pair(
        listed([2, 3, 4, 5, 6, 7, 8, 9], [3, 3, 4, 5, 6, 7, 8, 9])
    ),
    "mean/constant-in-range": pair(listed([7] * 12, [7] * 12), range="0:10"),
    "mean/constant-with-no-range": pair(listed([7] * 12, [7] * 12)),
    "mean/constant-difference": pair(listed(np.arange(20) * 1.1, np.arange(20) * 1.1 + 0.3)),
    "median/order-statistics-and-doubt": pair(scores(60, skewed), **MEDIAN),
    "median/too-few-to-bound": pair(scores(5, skewed), **MEDIAN),
    "median/ties": pair(scores(60, lambda z: stars(z + 1)), **MEDIAN),
    "median/opposed-models": pair(scores(40)[:1] + scores(40, lambda z: 50 - z)[:1], **MEDIAN),
    "median/design-effect-and-cluster-doubt": pair(
        clustered([8] * 25, skewed, (0, 0.2)), **MEDIAN, **BY_SPEAKER
    ),
    "median/never-narrower-than-independent": pair(
        dealt([own.sort_values("score") for own in listed(range(90), range(3, 93))], 10),
        **MEDIAN,
        **BY_SPEAKER,
    ),
    "median/weights": pair(weighted(scores(80, skewed)), **MEDIAN, weight="w"),
    "classes/positive-class": pair(classes(120, (3, 1)), metric=OF_POSITIVES),
    "classes/positive-class-unseen-floor": pair(classes(60, (5, 1), PERFECT), metric=OF_POSITIVES),
    "classes/averages": pair(classes(120, (6, 3, 1)), metric=OF_CLASSES),
    "classes/rare-class-unseen-floor": pair(classes(80, (12, 6, 1), (1.8, 9)), metric=OF_CLASSES),
    "classes/bias-allowance-with-many-rare-classes": pair(
        classes(100, 1 / np.arange(1, 21)), metric="macro-f1"
    ),
    "classes/clusters": pair(
        dealt(classes(120, (3, 1)), 10), metric=["f1", "macro-f1", "mcc"], **BY_SPEAKER
    ),
    "classes/weights": pair(
        weighted(classes(100, (3, 1))), metric=["f1", "balanced-accuracy"], weight="w"
    ),
    "ranks/fixed-classes": pair(probabilities(100), metric=OF_RANKS),
    "ranks/unseen-floor-when-separated": pair(probabilities(60, 0.15, (3, 6)), metric=OF_RANKS),
    "ranks/40-clusters-left-out-exactly": pair(
        dealt(probabilities(120), 40), metric=OF_RANKS, **BY_SPEAKER
    ),
    "ranks/41-clusters-add-up": pair(dealt(probabilities(123), 41), metric=OF_RANKS, **BY_SPEAKER),
    "ranks/one-heavy-weight": pair(weighted(probabilities(40, 0.1), 2), metric="auc", weight="w"),
    "ranks/class-that-weighs-under-two-rows": pair(
        [own.assign(w=1 - 0.95 * own.label) for own in probabilities(80)],
        metric=OF_RANKS,
        weight="w",
    ),
    "probabilities/calibrated": pair(probabilities(200), metric=OF_PROBABILITIES),
    "probabilities/log-loss-room": pair(probabilities(40, gaps=(4, 5)), metric="log-loss"),
    "probabilities/ece-overshoot": pair(probabilities(500, sharpness=3), metric="ece"),
    "probabilities/ece-overshoot-with-clusters": pair(
        dealt(probabilities(400, sharpness=0.3), 20), metric="ece", **BY_SPEAKER
    ),
    "probabilities/three-classes": pair(class_probabilities(60), metric=["auc", *OF_PROBABILITIES]),
    "regression/plain": pair(numbers(50), metric=OF_NUMBERS),
    "regression/clusters": pair(dealt(numbers(60), 10), metric=OF_NUMBERS, **BY_SPEAKER),
    "text/bleu-and-chrf": pair(sentences(25), metric=["bleu", "chrf"]),
    "text/wer": pair(sentences(40), metric="wer"),
    "text/wer-room-past-half": pair(sentences(15, (0.98, 0.9)), metric="wer"),
    "text/unseen-floor": pair(sentences(20, (0.02, 0.01)), metric=["wer", "bleu", "chrf"]),
    "retrieval/plain": pair(rankings(25), metric=["ndcg@5", "mrr", "map"]),
    "clusters/equal": pair(clustered([8] * 15), **BY_SPEAKER),
    "clusters/unequal-bell-mccaffrey": pair(clustered(UNEQUAL), **BY_SPEAKER),
    "clusters/never-narrower-than-independent": pair(
        dealt(counts(120, 20, 10, 30), 10), **BY_SPEAKER
    ),
    "clusters/bad-cluster-near-100": pair(dealt(counts(160, 2, 0), 8), **BY_SPEAKER),
    "clusters/open-scores": pair(clustered(UNEQUAL, skewed), **BY_SPEAKER),
    "clusters/four-give-no-interval": pair(clustered([10] * 4), **BY_SPEAKER),
    "clusters/five-give-an-interval": pair(clustered([10] * 5), **BY_SPEAKER),
    "clusters/those-without-positives-do-not-count": pair(
        dealt([table(label=([1] * 3 + [0] * 7) * 3, prediction=[1, 0] * 15)] * 2, 10),
        metric="recall",
        **BY_SPEAKER,
    ),
    "clusters/beside-naive-and-bootstrap": case(
        cluster_bootstrap, clustered(UNEQUAL), resamples=400, **BY_SPEAKER
    ),
    "draws/equal": pair(draws(40, 4, 4), repeats=True),
    "draws/unequal": pair(draws(40, 2, 7), repeats=True, uneven=True),
    "draws/pass-at-k": pair(draws(40, 5, 5), repeats=True, metric="pass@3"),
    "runs/one-model": case(summarize, runs(60, [4]), run="seed"),
    "runs/equal": pair(runs(80, (3, 3)), run="seed"),
    "runs/unequal": pair(runs(80, (2, 6)), run="seed", uneven=True),
    "runs/one-run-varies-as-the-others": pair(runs(80, (1, 4)), run="seed", uneven=True),
    "runs/with-clusters": pair(dealt(runs(60, (3, 3)), 10), run="seed", **BY_SPEAKER),
    "weights/mild": pair(weighted(graded(100), 0.4), weight="w"),
    "weights/heavy-unseen-floor": pair(weighted(graded(80, (1.8, 2.5)), 1.5), weight="w"),
    "macro/unequal-groups": pair(in_tasks(graded(100), (60, 30, 10)), macro="task"),
    "macro/group-inside-one-cluster": pair(
        in_tasks(clustered([10] * 9), (50, 30, 10)), macro="task", **BY_SPEAKER
    ),
    "run-table/welch-for-equal-counts": pair(run_scores((5, 5), (1, 2))),
    "run-table/unequal-counts-harmonic": pair(run_scores((4, 9), (2, 1))),
    "run-table/unequal-counts-capped-near-the-smaller": pair(run_scores((3, 10), (0.1, 2))),
    "run-table/one-run-varies-as-the-others": pair(run_scores((1, 5), (1, 1))),
    "run-table/no-spread": pair(run_scores((3, 3), (0, 0))),
    "fold-table/nadeau-bengio": pair(fold_scores(5, 3)),
    "fold-table/5x2cv": pair(fold_scores(2, 5)),
    "fold-table/5x2cv-holds-its-estimate": pair(fold_scores(2, 5, first_gain=0.15)),
    "candidates/max-t": pair(graded(150, (0.3, 0.5, 0.6, 0.8)), resamples=2000),
    "candidates/max-t-with-runs": pair(runs(60, (3, 3, 3), 0.4), run="seed", resamples=2000),
    "candidates/max-t-on-run-table": pair(run_scores((4, 4, 6, 5), (1, 1, 2, 1)), resamples=2000),
    "candidates/runs-that-add-nothing": pair(
        runs(60, (3, 3, 3), 0, seed=1), run="seed", resamples=2000
    ),
    # With so few draws, these seeds put the simulated critical value beyond each bound.
    "candidates/max-t-at-most-sidak": pair(graded(150, (0.3, 0.5, 0.6)), resamples=100, seed=1),
    "candidates/max-t-at-least-unadjusted": pair(
        [*counts(100, 12, 5, 10), counts(100, 12, 5, 10)[1]], resamples=100, seed=2
    ),
    "groups/sidak": pair(in_tasks(graded(150), (70, 50, 30)), by="task"),
    "groups/one-model": case(summarize, in_tasks(scores(60)[:1], (40, 20)), by="task"),
    "groups/per-class": case(summarize, classes(90, (3, 2, 1))[:1], per_class=True),
    "textbook/wald": pair(graded(60), method="normal"),
    "textbook/student": pair(scores(20), method="normal"),
    "textbook/delong": pair(probabilities(60), metric="auc", method="normal"),
    "textbook/clopper-pearson-and-exact-mcnemar": pair(counts(50, 9, 2, 5), method="exact"),
    "textbook/sign-flip-enumerated": pair(scores(12), method="exact"),
    "textbook/sign-flip-drawn": pair(scores(30), method="exact", resamples=400),
    "textbook/bootstrap": pair(scores(40), **BOOTSTRAP),
    "textbook/bootstrap-of-counts": pair(counts(200, 20, 10, 30), **BOOTSTRAP),
    "textbook/bootstrap-of-runs": pair(runs(40, (3, 3)), run="seed", **BOOTSTRAP),
    "textbook/bootstrap-leaves-out-undefined": pair(
        probabilities(20, 0.2, (0.3, 0.6)), metric="auc", **BOOTSTRAP
    ),
    "textbook/no-width-gives-way-to-calibrated": pair(counts(20, 0, 0), method="normal"),
    "sweep/accuracy": sweep(graded(150, LADDER)),
    "sweep/clear-winner": sweep(graded(150, (-0.5, 0, 1.5))),
    "sweep/kept-though-behind-a-rival-that-is-not-the-winner": sweep(
        [*gains(100, 16), table(correct=np.arange(100) >= 35)]
    ),
    "sweep/tie-at-least-one-sided": case(sweep_correct, gains(100, 8), resamples=100, seed=0),
    "sweep/lower-is-better": sweep(scores(40) + scores(40, seed=3), lower_is_better=True),
    "sweep/runs": sweep(runs(50, (3, 3, 3), 0.4), run="seed"),
    "sweep/fold-table": sweep(fold_scores(5, 2, models=4)),
    **{
        f"sweep/{name}": sweep(gains(100, 6, 10, 10, 15), baseline="a", correction=name)
        for name in ("holm", "bonferroni", "bh", "by")
    },
    "sweep/bonferroni-on-p-values-alone": (
        sweep_correct,
        [pd.DataFrame({"model": list("abcd"), "p_value": [0.004, 0.02, 0.021, 0.4]})],
        {"correction": "bonferroni"},
    ),
    "sweep/inflation-bound-from-scores-alone": (
        sweep_correct,
        [pd.DataFrame({"model": list("abcde"), "accuracy": [0.8, 0.82, 0.79, 0.84, 0.83]})],
        {"n": 500},
    ),
    "power/enumerated": case(power, disagreement=0.1, delta=0.05, n=200),
    "power/examples-for-many-changes": case(power, disagreement=0.3, delta=0.01),
    "power/margin": case(power, disagreement=0.2, margin=0.01),
    "power/assumed-correlation": case(power, accuracy=0.8, delta=0.005),
    "power/normal-half-width": case(power, accuracy=0.95, half_width=0.01),
    "power/wilson-half-width": case(power, accuracy=0.99, half_width=0.04),
    "power/detectable-mean": case(power, sd=2, n=30),
    "power/clusters": case(power, disagreement=0.1, delta=0.06, cluster_size=20, icc=0.05),
    "power/five-clusters-at-least": case(power, sd=1, delta=5, cluster_size=10, icc=0.1),
    "power/five-clusters-for-any-half-width": case(
        power, sd=1, half_width=3, cluster_size=10, icc=0.1
    ),
    "power/thin-pilot-of-counts": case(power, counts(80, 4, 2, 10), delta=0.01),
    "power/ample-pilot-of-counts": case(power, counts(200, 30, 20, 10), delta=0.01),
    "power/pilot-of-one-accuracy": case(power, counts(80, 4, 2, 3)[:1], half_width=0.005),
    "power/pilot-with-unseen-floor": case(
        power, weighted(scores(40, lambda z: 0.8 + z / 100)), range="0:1", weight="w", delta="10%"
    ),
    "power/pilot-design-effect-at-least-1": case(
        power, dealt(counts(120, 0, 0, 40)[:1], 10), half_width="1%", **BY_SPEAKER
    ),
    "chi-squared/pilot-of-heavy-tails": case(power, outliers(60, 2), delta=5),
    "chi-squared/pilot-of-clusters": case(power, clustered(UNEQUAL), delta="10%", **BY_SPEAKER),
    "chi-squared/pilot-of-runs": case(power, runs(80, (4, 4), 0.15), run="seed", delta="20%"),
    "chi-squared/pilot-of-draws": case(power, draws(40, 4, 4), repeats=True, delta="5%"),
    "f-tail/hidden-clustering": case(
        summarize, [clustered([10] * 15)[0].rename(columns={"speaker": "batch"})]
    ),
}


def picked(found, names):
    """Those that are given, with nested figures under joined names."""
    row = {}
    for name in names:
        if isinstance(value := found.get(name), dict):
            row |= {f"{name}_{part}": figure for part, figure in value.items()}
        elif value is not None:
            row[name] = value
    return row


def figures(found, place=""):
    for model in found["models"]:
        yield f"{place}{model['metric']} of {model['name']}", picked(model, FIGURE)
        for rank, cluster in enumerate(model.get("influential", ())):
            yield f"influence {rank} on {model['name']}", picked(cluster, ("n", "shift"))
    for one in found["comparisons"]:
        name = f"{place}{one['metric']} of {one['candidate']} - {one['baseline']}"
        yield name, picked(one, FIGURE)


def pins(name):
    """A case's figures. Wording and `examples_needed`, a plan from a pilot, are left out."""
    command, inputs, options = CASES[name]
    found = command(*inputs, **options).to_dict()
    rows = list(figures(found))
    for group in found["groups"]:
        rows += figures(group, f"{group['value']}: ")
    if plan := found.get("power"):
        rows.append(("plan", picked(plan, PLAN)))
        rows += [(f"with {row['n']}", picked(row, PLAN)) for row in plan["table"]]
    if winner := found.get("winner"):
        rows.append(
            ("winner", picked(winner, winner) | {"tied": " ".join(found["tied_with_best"])})
        )
        rows += [(f"expected best {k}", row) for k, row in enumerate(found["expected_best"])]
    if name.endswith("pilot-of-draws"):
        # This figure is given in a sentence alone.
        (limit,) = re.findall(r"unlimited draws\D*([\d,]+)", " ".join(found["summary"]))
        rows.append(("with unlimited draws", {"n": int(limit.replace(",", ""))}))
    if name.startswith("f-tail/"):
        (warning,) = (w for w in found["warnings"] if w["code"] == "hidden-clustering")
        rows.append(("warning", picked(warning["numbers"], ("widening", "clusters"))))
    assert len(dict(rows)) == len(rows) > 0
    return dict(rows)


def written(pinned):
    """A figure a line, to 12 digits, so that a diff shows what moved and little else."""

    def line(label, row):
        short = {k: float(f"{v:.12g}") if isinstance(v, float) else v for k, v in row.items()}
        return f"    {json.dumps(label)}: {json.dumps(short, allow_nan=False)}"

    blocks = (
        f'  "{name}": {{\n' + ",\n".join(line(*row) for row in pinned[name].items()) + "\n  }"
        for name in CASES
        if name in pinned
    )
    return "{\n" + ",\n".join(blocks) + "\n}\n"


def near(field, value):
    # Rounding may leave a trace where a figure is zero, but a tiny p-value is no trace.
    trace = 0 if field.startswith("p_") else 1e-12
    return pytest.approx(value, rel=1e-9, abs=trace) if isinstance(value, float) else value


@pytest.fixture(scope="module")
def pinned():
    values = json.loads(PINNED.read_text(encoding="utf-8")) if PINNED.exists() else {}
    yield values
    if os.environ.get("UPDATE_GOLDEN"):
        PINNED.write_text(written(values), encoding="utf-8")


@pytest.mark.parametrize("name", CASES)
def test_figures_have_not_moved(pinned, name):
    found = pins(name)
    if os.environ.get("UPDATE_GOLDEN"):
        pinned[name] = found
    assert found.keys() == pinned[name].keys()
    for label, row in pinned[name].items():
        assert found[label] == {field: near(field, value) for field, value in row.items()}, label


@pytest.mark.skipif(bool(os.environ.get("UPDATE_GOLDEN")), reason="the file is being rewritten")
def test_every_pin_has_a_case(pinned):
    assert pinned.keys() == CASES.keys()
