"""The gaps between one model's scores in the groups of --by."""

import jsonschema
import numpy as np
import pandas as pd
from pytest import approx

import evalaudit
from tests.helpers import frame, span
from tests.render.test_outputs import SCHEMA


def counts(**groups):
    """Each group has so many right answers of so many."""
    correct = np.concatenate([np.arange(n) < right for right, n in groups.values()])
    return frame(correct=correct, sex=np.repeat(list(groups), [n for _, n in groups.values()]))


def test_two_rates_have_newcombes_published_interval():
    result = evalaudit.summarize({"m": counts(f=(48, 80), m=(56, 70))}, by="sex")
    (gap,) = result.gaps
    assert (gap.name, gap.by, gap.higher, gap.lower, gap.pairs) == ("m", "sex", "m", "f", 1)
    assert (gap.estimate, *span(gap)) == approx((0.2, 0.0524, 0.3339), abs=5e-5)
    assert result.summary[-1] == (
        "m's accuracy differs by sex: it is 20.0 points higher for 'm' than for 'f' "
        "(95% interval +5.2 to +33.4)."
    )
    jsonschema.validate(result.to_dict(), SCHEMA)


def test_the_intervals_allow_for_every_pair():
    two = {"a": (48, 80), "b": (56, 70)}
    result = evalaudit.summarize(counts(**two, c=(7, 10), d=(7, 10), e=(7, 10)), by="sex")
    (alone,) = evalaudit.summarize(counts(**two), by="sex", confidence=0.95**0.1).gaps
    assert len(result.gaps) == 10 and span(result.gaps[0]) == approx(span(alone))
    assert (
        "is not shown to differ by sex" in result.summary[-1] and "10 pairs" in result.summary[-1]
    )


def test_of_many_groups_the_clearest_gap_is_found_though_it_is_not_the_widest():
    usual = {f"g{k}": (35, 50) for k in range(10)}
    table = counts(**usual, top=(900, 1000), low=(500, 1000), one=(1, 1), none=(0, 1))
    gaps = evalaudit.summarize(table, by="sex").gaps
    assert (gaps[0].higher, gaps[0].lower, gaps[0].pairs) == ("top", "low", 91)
    assert gaps[0].low > 0.3 and max(gap.estimate for gap in gaps) == 1 and len(gaps) <= 3


def test_shared_clusters_narrow_or_widen_the_gap():
    rng, speaker, sex = np.random.default_rng(0), np.arange(400) // 10, np.arange(400) % 2
    effect, noise = 3 * rng.normal(size=40)[speaker], 50 + rng.normal(size=400)

    def width(way, speaker):
        table = frame(score=noise + effect * way**sex, speaker=speaker, sex=sex)
        (gap,) = evalaudit.summarize(table, by="sex").gaps
        return gap.high - gap.low

    apart = width(1, speaker + 100 * sex)
    assert width(1, speaker) < 0.5 * apart and width(-1, speaker) > 1.3 * apart


def test_runs_that_trade_one_group_for_another_widen_the_gap():
    sex, noise = np.arange(100) % 2, np.random.default_rng(0).normal(50, 1, 100)

    def width(way):
        runs = [frame(score=noise + run * way**sex, sex=sex, seed=run) for run in range(-2, 3)]
        (gap,) = evalaudit.summarize(pd.concat(runs), by="sex").gaps
        return gap.high - gap.low

    assert width(-1) > 1.5 * width(1)


def test_a_group_with_no_score_takes_no_part():
    table = frame(label=[1, 0] * 10 + [0] * 10, prediction=[1, 0, 0] * 10, sex=np.arange(30) // 10)
    result = evalaudit.compare({"a": table, "b": table}, by="sex", metric="recall")
    assert [(gap.name, gap.pairs) for gap in result.gaps] == [("a", 1), ("b", 1)]


def test_classes_and_single_groups_have_no_gaps():
    table = frame(label=[1, 0] * 6, prediction=[1, 0, 0] * 4, sex="f")
    for options in ({"per_class": True}, {"by": "label"}, {"by": "sex"}, {}):
        assert "gaps" not in evalaudit.summarize(table, **options).to_dict()
