"""Whatever the figures, a sentence agrees with itself and with its verdict."""

import re
from dataclasses import replace

import numpy as np
import pytest

import evalaudit
from evalaudit.errors import flag
from evalaudit.inference import gates
from evalaudit.inference.example_evidence import ExampleEvidence
from evalaudit.inference.gate_trials import Span, Trial
from evalaudit.results import rank_sentences, sentences
from evalaudit.results.types import Comparison, Group, Model, RankedModel
from evalaudit.results.units import RelativeUnits, Units, by_name
from tests.helpers import changes, frame

NUMBER = r"[-+]?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?"
SIGNED_ZERO = r"(?<![\w.])[-+]0(\.0*)?(?![\d.]*[1-9])"
JUNK = re.compile(rf"{SIGNED_ZERO}|\b(nan|None|inf|n/a)\b|(?<![\d.])1 \w\w+s\b")
ACCURACY, LOSS = Units("accuracy", True, True), Units("loss", False, False)


def value(text):
    return float(text.replace(",", ""))


def random_figures(seed, count=1500):
    """Units, and an estimate with an interval, often with an end that is all but zero."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        units = Units("m", [True, False, None][rng.integers(3)], bool(rng.integers(2)))
        scale = 10.0 ** (rng.integers(-4, 0) if units.is_rate else rng.integers(-11, 8))
        ends = rng.normal(size=2) * [1, 10.0 ** -rng.choice([0, 0, 2, 4, 6])] * scale
        low, high = sorted(ends.tolist())
        estimate = low + rng.uniform(0.2, 0.8) * (high - low)
        low, high = (None if rng.random() < 0.08 else end for end in (low, high))
        yield rng, units, estimate, low, high


def pair(estimate, low, high, verdict, candidate="new", metric="m", **others):
    fields = {"n": 100, "se": None, "method": "", "baseline": "old", "p_value": 0.01} | others
    return Comparison(
        metric=metric,
        estimate=estimate,
        low=low,
        high=high,
        verdict=verdict,
        candidate=candidate,
        **fields,
    )


def test_a_size_and_its_interval_agree_with_the_verdict():
    decided = 0
    for rng, units, estimate, low, high in random_figures(1):
        is_clear = (low or 0) > 0 or (high or 0) < 0
        verdict = sentences.direction_word(estimate, units) if is_clear else "inconclusive"
        margin = None
        if low and high and rng.random() < 0.2:
            margin, verdict = float(f"{max(-low, high) * 1.01:.3g}"), "equivalent"
        p = None if rng.random() < 0.1 else rng.random()
        own = pair(estimate, low, high, verdict, margin=margin, p_value=p)
        text = sentences.of_comparison(own, units, 0.95)
        assert not JUNK.search(text), text
        found = re.search(
            rf"is (\w+) than.* by ({NUMBER}).*interval ({NUMBER})( to ({NUMBER}))?", text
        )
        assert bool(found) == is_clear, text
        if found:
            decided += 1
            size, first, last = value(found[2]), value(found[3]), value(found[5] or "inf")
            assert found[1] == sentences.direction_word(estimate, units)
            assert 0 < first <= last and size > 0, text
            slack = 0.11 * size
            assert first - slack <= size <= last + slack, text
            assert size == pytest.approx(abs(estimate) * units.scale, rel=0.35), text
    assert decided > 400


@pytest.mark.parametrize("rule", ["better", "no-worse", "no-regression", "at"])
def test_a_gates_interval_is_seen_to_be_where_its_reason_says(rule):
    seen = set()
    for rng, units, estimate, low, high in random_figures(2, 800):
        units = units._replace(higher_is_better=bool(units.higher_is_better))
        units = RelativeUnits.of(units) if units.is_rate and rule == "no-worse" else units
        # A bar of three figures is often nearer to an end than the usual digits can show.
        bar = float(f"{low or high or estimate:.3g}") if rng.random() < 0.7 else -0.0
        baseline = None if rule == "at" else "old"
        trial = Trial("new", baseline, 1.0, 1.0, Span(estimate, low, high), units, bar)
        text = gates.decide(rule, [trial], False).rules[0].reason
        assert not JUNK.search(text), text
        claim = rf"({NUMBER})%? to ({NUMBER})%?, \D*(above|below|includes) (zero|\D*?({NUMBER}))"
        if found := re.search(claim, text):
            first, last, shown = value(found[1]), value(found[2]), value(found[5] or "0")
            holds = {"above": first > shown, "below": last < shown}
            assert holds.get(found[3], first <= shown <= last), text
            seen.add(found[3])
    assert seen >= {"above", "below"}


def score(name, metric, estimate, low, high, kind=Model, **others):
    figures = {"estimate": estimate, "low": low, "high": high}
    return kind(name=name, metric=metric, n=9, se=None, method="", **figures, **others)


def test_a_score_claims_only_an_interval():
    for _, units, *figures in random_figures(3, 500):
        text = sentences.of_model(score("a", "m", *figures), units, 0.95)
        assert not JUNK.search(text) and "true" not in text, text
    assert sentences.of_model(score("a", "accuracy", 0.7, 0.604, 0.781), ACCURACY, 0.95) == (
        "a has accuracy 70.0% (95% interval 60.4 to 78.1)."
    )


def test_a_gain_where_lower_is_better_is_written_as_a_gain():
    text = sentences.of_comparison(pair(-0.23, -0.34, -0.12, "better"), LOSS, 0.95)
    assert text == "new is better than old in loss by 0.23 (95% interval 0.12 to 0.34, p = 0.01)."


def test_an_undecided_test_does_not_quote_an_interval_that_looks_decided():
    text = sentences.of_comparison(pair(0.2, 0.1, 0.3, "inconclusive", p_value=0.08), LOSS, 0.95)
    assert text.endswith("is 0.20 worse than old's here, but that could be luck (p = 0.08).")


@pytest.mark.parametrize(
    ("number", "digits", "text"),
    [(-0.0, None, "0"), (-0.001, 1, "0.0"), (0.001, 1, "0.0"), (12345.5, None, "+12,345.5")],
)
def test_zero_has_no_sign_and_a_typed_number_keeps_its_figures(number, digits, text):
    assert LOSS.number(number, digits, signed=True) == text


def verdict_of(**verdicts):
    """Each candidate has a letter for each metric: Better, Worse, Equivalent or Inconclusive."""
    figures = {
        "B": (0.2, 0.1, 0.3, "better"),
        "W": (-0.2, -0.3, -0.1, "worse"),
        "E": (0, -0.1, 0.1, "equivalent"),
        "I": (0.1, -0.1, 0.3, "inconclusive"),
    }
    pairs = [
        pair(*figures[letter], name, f"m{place}", margin=0.15)
        for name, letters in verdicts.items()
        for place, letter in enumerate(letters)
    ]
    return sentences.of_metrics(pairs, [Units(p.metric, True, False) for p in pairs], 0.95)


@pytest.mark.parametrize(
    ("verdicts", "text"),
    [
        ({"a": "BB"}, "a is better than old in both metrics (m0, m1)."),
        ({"a": "III"}, "Inconclusive: a is not shown to differ from old in any of the 3 metrics."),
        (
            {"a": "IWB"},
            "Against old in 3 metrics, a is better in 1 (m2), worse in 1 (m1) and inconclusive in "
            "1 (m0).",
        ),
        ({"a": "W", "b": "W"}, "Against old in m0, both candidates are worse."),
        (
            {"a": "I", "b": "B", "c": "I"},
            "Of 3 candidates against old in m0, 1 is better (b); 2 are inconclusive.",
        ),
        (
            {"a": "EI", "b": "BW", "c": "EE", "d": "IW"},
            "Of 4 candidates against old in 2 metrics, 1 is better in some and worse in others "
            "(b); 1 is worse in at least one (d); 1 is "
            "equivalent in all (c); 1 is inconclusive.",
        ),
    ],
)
def test_the_first_sentence_sums_up_every_comparison(verdicts, text):
    assert verdict_of(**verdicts)[0] == text


def test_the_summary_stays_short_however_much_is_compared():
    rng = np.random.default_rng(4)
    for candidates, metrics, name_length in rng.integers(1, [60, 12, 90], size=(150, 3)).tolist():
        names = [f"c{k}".ljust(name_length, "x") for k in range(candidates)]
        said = verdict_of(**{name: rng.choice(list("BWEI"), metrics) for name in names})
        assert len(said) <= 5 and len(said[0]) < 550 and not JUNK.search(said[0]), said[0]


def test_many_scores_are_summed_up_from_best_to_worst():
    models = [score(name, "loss", k, k - 0.5, k + 0.5) for k, name in enumerate("abcde", 1)]
    assert sentences.of_models(models[::-1], [LOSS], 0.95) == [
        "Across 5 models, loss runs from 1.00 (95% interval 0.50 to 1.50) for a to 5.00 (95% "
        "interval 4.50 to 5.50) for e."
    ]
    alone = [replace(model, name="a", metric=model.name) for model in models]
    (text,) = sentences.of_models(alone, [Units(m.metric, True, False) for m in alone], 0.95)
    assert text.startswith("a has a 1.00 (") and text.endswith("The report has 2 more metrics.")


@pytest.mark.parametrize(
    ("leaders", "start"),
    [
        (("a", "a"), "a is first in both"),
        (("a", "b"), "No model is first in both"),
        (("ab", "a"), "No clear winner: a may be first in both"),
        (("ab", "abc"), "No clear winner: 2 of the 3 models may be first in both"),
    ],
)
def test_a_ranking_in_several_metrics_has_one_verdict(leaders, start):
    models = [
        score(name, f"m{k}", 1, 0, 2, RankedModel, rank=1, rank_low=2 - (name in own), rank_high=3)
        for k, own in enumerate(leaders)
        for name in "abc"
    ]
    assert rank_sentences.of_all_metrics(models)[0].startswith(start)


def test_a_mean_goes_by_its_columns_name_except_in_the_json():
    before = np.linspace(2, 9, 60)
    tables = frame(latency_ms=before), frame(latency_ms=before + np.linspace(0.5, 1, 60))
    result = evalaudit.compare(*tables, score="latency_ms", gate="no-regression")
    assert "in mean latency_ms by" in result.summary[0]
    assert "(mean latency_ms)" in result.gate.reasons[0]
    assert result.to_dict()["metrics"] == [
        {"name": "mean", "higher_is_better": False, "is_rate": False}
    ]


@pytest.mark.parametrize(("gate", "is_counted"), [("no-regression", False), ("no-worse", True)])
def test_only_a_gate_that_shows_the_examples_needed_works_them_out(monkeypatch, gate, is_counted):
    bars, count = [], ExampleEvidence.examples_to_settle

    def spy(self, model, baseline, bar, z):
        bars.append(bar)
        return count(self, model, baseline, bar, z)

    monkeypatch.setattr(ExampleEvidence, "examples_to_settle", spy)
    result = evalaudit.compare(*changes(100, 5, 4), gate=gate, margin="2%")
    assert bars.count(-0.02) == is_counted == bool(result.gate.examples_needed)


def test_a_column_that_is_one_model_does_not_name_the_metric():
    table = frame(knn=np.linspace(2, 9, 30), svm=np.linspace(3, 8, 30))
    assert "svm's mean score" in evalaudit.compare(table, score=["knn", "svm"]).summary[0]


def test_metrics_of_one_name_keep_only_what_they_agree_on():
    reward, latency = Units("mean", True, False, "reward"), Units("mean", False, False, "latency")
    assert by_name([reward, latency, reward]) == {"mean": Units("mean", None, False)}
    assert by_name([reward, reward]) == {"mean": reward}


@pytest.mark.parametrize("baseline", ["a", "c"])
def test_a_warning_says_whom_the_mean_favours(baseline):
    steady = np.linspace(10, 11, 200)
    lucky = steady - 0.1 + 50 * (np.arange(200) < 5)
    tables = {"a": frame(reward=lucky), "c": frame(reward=steady)}
    said = " ".join(one.message for one in evalaudit.compare(tables, baseline=baseline).warnings)
    assert "The mean favours a, but most examples favour c" in said


def test_an_option_in_a_message_can_be_pasted_into_a_shell():
    assert (flag("by", "patient id"), flag("by", "site")) == ("--by 'patient id'", "--by site")


def test_power_is_never_said_to_be_certain():
    assert "over 99.9% of the time" in evalaudit.power(n=10**6, delta="5%").summary[0]


@pytest.mark.parametrize("unlabelled", [0, 1, 5, 200])
def test_a_plan_for_the_labels_in_hand_has_the_interval_that_they_give(unlabelled):
    rng, tables = np.random.default_rng(5), {}
    for name, rate in (("old", 0.5), ("new", 0.7)):
        human = (rng.random(400) < rate).astype(float)
        judge = np.where(rng.random(400) < 0.85, human, 1 - human)
        human[:unlabelled] = np.nan
        tables[name] = frame(correct=judge, human=human)
    (found,) = evalaudit.compare(tables, human="human").comparisons
    plan = evalaudit.power(tables, human="human", n=400 - unlabelled).power
    assert plan.half_width == pytest.approx((found.high - found.low) / 2, rel=0.05)


def test_a_corrected_score_does_not_go_by_the_judges_name():
    grades = np.random.default_rng(6).uniform(1, 5, 80)
    table = frame(judge=grades, human=np.where(np.arange(80) % 2, grades.round(), np.nan))
    result = evalaudit.summarize(table, score="judge", human="human")
    assert "has mean human grade" in result.summary[0]


@pytest.mark.parametrize(
    ("overall", "in_group", "start", "end"),
    [
        ("better", "worse", "Overall, New is better", " But New is worse where topic is 'b'."),
        ("worse", "worse", "Overall, New is worse", " New is also worse where topic is 'b'."),
        ("better", "inconclusive", "Overall, New is better", "p = 0.01)."),
        ("inconclusive", "worse", "Inconclusive overall: ", " is worse where topic is 'b'."),
    ],
)
def test_a_verdict_says_overall_and_names_a_worse_group(overall, in_group, start, end):
    spans = {"better": (2, 1, 3), "worse": (-2, -3, -1), "inconclusive": (1, -1, 3)}
    whole, a, b = (pair(*spans[own], own, "New") for own in (overall, "better", in_group))
    groups = [Group("topic", "a", [], [a]), Group("topic", "b", [], [b])]
    (text,) = sentences.of_metrics([whole], [Units("m", True, False)], 0.95, groups)
    assert text.startswith(start) and text.endswith(end), text


def test_among_many_losses_the_one_that_the_overall_verdict_hides_is_named():
    pairs = [pair(-2, -3, -1, "worse", "a"), pair(2, 1, 3, "better", "b")]
    losses = [pair(-2, -3, -1, "worse", name, p_value=p) for name, p in (("a", 0.001), ("b", 0.02))]
    groups = [Group("topic", value, [], losses) for value in "wxyz"]
    text = sentences.of_metrics(pairs, [Units("m", True, False)], 0.95, groups)[0]
    assert text.startswith("Overall, of 2 candidates") and text.endswith(
        "But b is worse where topic is 'w', 'x' or 'y', and the report has 5 more such results."
    )


@pytest.mark.parametrize("gate", [None, "better"])
def test_examples_in_time_order_are_needed_as_a_longer_period(gate):
    old, new = changes(400, 30, 22)
    order = np.random.default_rng(0).permutation(400)
    old, new = (own.iloc[order] for own in (old, new))
    timed = evalaudit.compare(old, new, time="row", gate=gate)
    needed = timed.gate.examples_needed if gate else timed.comparisons[0].examples_needed
    times = re.search(rf"a period about ({NUMBER}) times as long", " ".join(str(timed).split()))
    assert value(times[1]) == pytest.approx(needed / 400, rel=0.05)
    assert "period" not in str(evalaudit.compare(old, new, gate=gate))


def test_an_open_verdict_reads_as_a_sentence():
    text = sentences.of_comparison(
        pair(0, -1, 1, "inconclusive"), Units("passed", True, True), 0.95
    )
    assert text.startswith("Inconclusive: new's passed rate could be anything from")


def test_the_line_on_how_a_file_was_read_names_no_method():
    pairs = [pair(0, -1, 1, "inconclusive", adjustment="max-t", interval_adjusted=True)] * 2
    assert sentences.of_adjustment(pairs, "candidate") == [
        "intervals and p-values are adjusted for 2 candidates"
    ]
